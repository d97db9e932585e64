//! Properties, one at a time or as a flattened tree.

use butai_scene::{Object, Property, Shape, closest};

use crate::boundary::{Failure, Items, Out, Result, Text, butai_result, list};
use crate::data::butai_data;
use crate::values::{butai_bool, butai_id, butai_reference, butai_string};

pub const BUTAI_SHAPE_TEXT: i32 = 1;
pub const BUTAI_SHAPE_REFERENCE: i32 = 2;
pub const BUTAI_SHAPE_MAP: i32 = 3;
pub const BUTAI_SHAPE_LIST: i32 = 4;

#[repr(C)]
pub struct butai_property {
    key: butai_string,
    text: butai_string,
    number: f64,
    reference: butai_reference,
    shape: i32,
    is_number: butai_bool,
    children: u32,
    depth: u32,
}

impl butai_property {
    fn new(property: Property<'_>, depth: usize) -> Self {
        let number = property.number();
        Self {
            key: property.key().unwrap_or("").into(),
            text: property.text().unwrap_or("").into(),
            number: number.unwrap_or(0.0),
            reference: property.reference().map(Into::into).unwrap_or_default(),
            shape: match property.shape() {
                Shape::Text(_) => BUTAI_SHAPE_TEXT,
                Shape::Reference(_) => BUTAI_SHAPE_REFERENCE,
                Shape::Map => BUTAI_SHAPE_MAP,
                Shape::List => BUTAI_SHAPE_LIST,
                _ => 0,
            },
            is_number: number.is_some().into(),
            children: property.children().count() as u32,
            depth: depth as u32,
        }
    }
}

/// Lists each root, and after it all that is within it.
pub(super) fn flatten<'a>(roots: impl IntoIterator<Item = Property<'a>>, items: &mut Items<butai_property>) -> Result {
    let mut open = Vec::new();
    for root in roots {
        items.push(|| butai_property::new(root, 0));
        open.push(root.children());
        while let Some(children) = open.last_mut() {
            match children.next() {
                Some(child) => {
                    items.push(|| butai_property::new(child, open.len()));
                    open.push(child.children());
                }
                None => drop(open.pop()),
            }
        }
    }
    Ok(())
}

fn find<'a>(object: &'a Object, path: &str) -> Result<Property<'a>> {
    object.properties().get(path).ok_or_else(|| {
        let failure = Failure::not_found(format_args!("the {} has no property `{path}`", object.object_type().name()));
        match closest(path, object.properties().fields().filter_map(Property::key)) {
            Some(near) => failure.hint(format!("did you mean `{near}`?")),
            None => failure.hint("`butai show` lists an object's properties"),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_property(
    scene: butai_data,
    object: butai_id,
    path: Text,
    property: Out<butai_property>,
) -> butai_result {
    property.fill(|| Ok(butai_property::new(find(scene.get()?.object(object)?.object(), path.get("path")?)?, 0)))
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_properties(
    scene: butai_data,
    object: butai_id,
    path: Text,
    properties: Out<butai_property>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(properties, capacity, count, |items| {
        let datum = scene.get()?;
        let object = datum.object(object)?.object();
        match path.optional("path")?.unwrap_or("") {
            "" => flatten(object.properties().fields(), items),
            path => flatten(find(object, path)?.children(), items),
        }
    })
}
