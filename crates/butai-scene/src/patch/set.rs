//! The patch that sets one property, and values made of plain data.

use std::mem::discriminant;

use super::{Change, Edit, Patch, PatchError, Value};
use crate::{Object, Origin, PropertiesBuilder, Property, PropertyPath, Reference, Shape};

impl Patch {
    /// The patch that sets the property at `path`, such as `m_IsActive` or `m_LocalPosition.x`, of `object` as it
    /// is now. The property must exist and be of the same [`Shape`] as `value`, and it keeps its origin.
    ///
    /// ```
    /// # use butai_scene::*;
    /// # let mut fields = PropertiesBuilder::new("Harbour.unity".into());
    /// # fields.start(1);
    /// # fields.text("m_Name", 2, "Boat");
    /// # fields.text("m_IsActive", 3, "1");
    /// # let boat = Object::new(NodeId::own(ObjectId(7)), ObjectType::new("GameObject"), fields.finish());
    /// # let mut builder = SceneBuilder::new(Space::UNITY);
    /// # builder.add_node(0, boat, Vec::new(), None);
    /// # let mut scene = builder.finish();
    /// let hide = Patch::set(scene.find("Boat")?.object(), "m_IsActive", false)?;
    /// scene.apply(&hide)?;
    /// assert!(scene.nodes().all(|node| !node.is_active()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set(object: &Object, path: &str, value: impl Into<Value>) -> Result<Patch, PatchError> {
        let (value, refuse) = (value.into(), |problem| PatchError { object: object.id(), problem });
        let (path, old) =
            PropertyPath::locate(path, object.properties().fields()).ok_or(refuse("has no such property"))?;
        if discriminant(&old.shape()) != discriminant(&value.get().shape()) {
            return Err(refuse("holds another sort of value there"));
        }
        let origin = old.origin();
        let mut new = PropertiesBuilder::new(origin.shared_file());
        new.start(origin.line());
        new.set_origin(&origin.shared_file(), origin.is_override());
        restate(&mut new, old.key().unwrap_or(""), value.get(), origin);
        Ok(Patch(vec![Change::Edit(object.id(), Edit::Set(path, old.into(), Value(new.finish())))]))
    }
}

fn restate(builder: &mut PropertiesBuilder, key: &str, value: Property<'_>, origin: Origin<'_>) {
    match value.shape() {
        Shape::Text(text) => return builder.text(key, origin.line(), text),
        Shape::Reference(target) => return builder.reference(key, origin.line(), target),
        Shape::Map => builder.open_map(key, origin.line()),
        Shape::List => builder.open_list(key, origin.line()),
    }
    value.children().for_each(|child| restate(builder, child.key().unwrap_or(""), child, origin));
    builder.close();
}

impl Value {
    fn made(write: impl FnOnce(&mut PropertiesBuilder)) -> Self {
        let mut builder = PropertiesBuilder::new("".into());
        builder.start(0);
        write(&mut builder);
        Self(builder.finish())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::made(|builder| builder.text("", 0, text))
    }
}

/// Written as Unity writes it: 1 or 0.
impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        i32::from(flag).into()
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Value {
            fn from(number: $number) -> Self {
                number.to_string().as_str().into()
            }
        }
    )*};
}
numbers!(i32, i64, u32, u64, f32, f64);

impl From<Reference> for Value {
    fn from(target: Reference) -> Self {
        Self::made(|builder| builder.reference("", 0, target))
    }
}

impl From<mint::Vector3<f32>> for Value {
    fn from(vector: mint::Vector3<f32>) -> Self {
        Self::made(|builder| builder.vector("", 0, &<[f32; 3]>::from(vector)))
    }
}

impl From<mint::Quaternion<f32>> for Value {
    fn from(rotation: mint::Quaternion<f32>) -> Self {
        Self::made(|builder| builder.vector("", 0, &<[f32; 4]>::from(rotation)))
    }
}
