//! Small scenes.

use butai_scene::{NodeId, Object, ObjectId, ObjectType, PropertiesBuilder, Scene, SceneBuilder, Space};

/// An object whose fields are vectors.
pub fn object(class: &str, name: &str, vectors: &[(&str, &[f64])]) -> Object {
    let mut fields = PropertiesBuilder::new("Main.unity".into());
    fields.start(1);
    fields.text("m_Name", 2, name);
    for (key, parts) in vectors {
        fields.open_map(key, 3);
        ["x", "y", "z", "w"].iter().zip(*parts).for_each(|(axis, part)| fields.text(axis, 3, &part.to_string()));
        fields.close();
    }
    Object::new(NodeId::own(ObjectId(1)), ObjectType::new(class), fields.finish())
}

/// Each node is a depth, a name and its components.
pub fn scene(nodes: Vec<(usize, &str, Vec<Object>)>, loose: Vec<Object>) -> Scene {
    let mut scene = SceneBuilder::new(Space::UNITY);
    for (depth, name, components) in nodes {
        scene.add_node(depth, object("GameObject", name, &[]), components, None);
    }
    loose.into_iter().for_each(|object| scene.add_loose(object));
    scene.finish()
}
