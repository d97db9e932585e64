//! Taking a whole scene to another space.

use crate::{
    Conversion, Object, Properties, PropertiesBuilder, Property, Scene, SceneBuilder, Shape, Space, Transform,
};

/// The fields of each class that the typed views read as distances.
const LENGTHS: [(&str, &[&str]); 4] = [
    ("Light", &["m_Range"]),
    ("Camera", &["near clip plane", "far clip plane", "orthographic size"]),
    ("AudioSource", &["MinDistance", "MaxDistance"]),
    ("SpriteRenderer", &["m_Size"]),
];

impl Scene {
    /// The same scene in other axes and units, with the same ids.
    ///
    /// Transforms change, and the distances of the typed views. Other properties stay as they are, since a file
    /// does not say which of them are points or lengths; [`Space::to`] converts those that you know.
    pub fn into_space(self, target: Space) -> Scene {
        if self.space() == target {
            return self;
        }
        let conversion = self.space().to(target);
        let mut scene = SceneBuilder::new(target);
        scene.reserve(self.nodes().len());
        for (node, local) in self.nodes().zip(self.local_transforms()) {
            let convert = |component: &Object| {
                let (class, fields) = (component.object_type().class(), component.properties());
                let converted = match LENGTHS.iter().find(|(known, _)| *known == class) {
                    Some((_, keys)) => replaced(fields, |new| scale_lengths(new, fields, keys, &conversion)),
                    None if matches!(class, "Transform" | "RectTransform") => replaced(fields, |new| {
                        place(new, fields, conversion.transform(local));
                        crate::shear::convert(new, fields, &conversion);
                    }),
                    None => fields.clone(),
                };
                Object::new(component.id(), component.object_type().clone(), converted)
            };
            let components = node.components().iter().map(convert).collect();
            scene.add_node(node.depth(), node.object().clone(), components, node.instance().cloned());
        }
        self.loose_objects().for_each(|loose| scene.add_loose(loose.object().clone()));
        scene.finish()
    }
}

fn replaced(fields: &Properties, write: impl FnOnce(&mut PropertiesBuilder)) -> Properties {
    let mut new = PropertiesBuilder::new(fields.origin().shared_file());
    new.start(fields.origin().line());
    write(&mut new);
    fields.with_fields(&new.finish())
}

/// Gives what follows the origin of `old`, and returns its line.
fn inherit(new: &mut PropertiesBuilder, old: Property<'_>) -> u32 {
    new.set_origin(&old.origin().shared_file(), old.origin().is_override());
    old.origin().line()
}

fn place(new: &mut PropertiesBuilder, fields: &Properties, transform: Transform) {
    transform.each_field(|key, parts| {
        let line = fields.field(key).map_or(0, |old| inherit(new, old));
        new.vector(key, line, parts);
    });
}

fn scale_lengths(new: &mut PropertiesBuilder, fields: &Properties, keys: &[&str], conversion: &Conversion) {
    let scale = |new: &mut PropertiesBuilder, old: Property<'_>| match old.number() {
        Some(length) => {
            let line = inherit(new, old);
            new.text(old.key().unwrap_or(""), line, &conversion.length(length as f32).to_string());
        }
        None => new.copy(old.key().unwrap_or(""), old),
    };
    for old in keys.iter().filter_map(|key| fields.field(key)) {
        if old.shape() == Shape::Map {
            let line = inherit(new, old);
            new.open_map(old.key().unwrap_or(""), line);
            old.children().for_each(|part| scale(new, part));
            new.close();
        } else {
            scale(new, old);
        }
    }
}
