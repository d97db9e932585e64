//! Reading a component's fields, with a default for what is absent or malformed.

use std::str::FromStr;

use butai_scene::{Object, Property, Reference};
use glam::{Vec2, Vec4};

/// The fields of one component. A path may have dots.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a Object);

impl<'a> Fields<'a> {
    /// The value at `path`.
    pub fn get(self, path: &str) -> Option<Property<'a>> {
        let mut keys = path.split('.');
        let first = self.0.properties().field(keys.next()?)?;
        keys.try_fold(first, |value, key| value.field(key))
    }

    /// A whole number.
    pub fn integer<T: FromStr>(self, path: &str, default: T) -> T {
        self.get(path).and_then(|value| value.text()?.parse().ok()).unwrap_or(default)
    }

    /// A finite number.
    pub fn number(self, path: &str, default: f32) -> f32 {
        Some(self.integer(path, default)).filter(|number| number.is_finite()).unwrap_or(default)
    }

    /// A switch.
    pub fn flag(self, path: &str, default: bool) -> bool {
        self.integer(path, i32::from(default)) != 0
    }

    /// A vector, whose absent parts are those of `default`.
    pub fn vector(self, path: &str, default: Vec4) -> Vec4 {
        self.parts(path, ["x", "y", "z", "w"], default)
    }

    /// Its first two parts.
    pub fn pair(self, path: &str, default: f32) -> Vec2 {
        self.vector(path, Vec4::splat(default)).truncate().truncate()
    }

    /// A colour in sRGB, which is white by default.
    pub fn color(self, path: &str) -> Vec4 {
        let packed = self.get(path).and_then(|color| color.field("rgba")?.text()?.parse::<u32>().ok());
        let unpacked = packed.map(|rgba| Vec4::from(rgba.to_le_bytes().map(f32::from)) / 255.0);
        unpacked.unwrap_or_else(|| self.parts(path, ["r", "g", "b", "a"], Vec4::ONE))
    }

    /// The numbers under four keys of a map.
    pub fn parts(self, path: &str, keys: [&str; 4], default: Vec4) -> Vec4 {
        let value = self.get(path);
        let part = |at: usize| Some(value?.field(keys[at])?.number()? as f32).filter(|number| number.is_finite());
        Vec4::from(std::array::from_fn(|at| part(at).unwrap_or(default[at])))
    }

    /// A reference.
    pub fn reference(self, path: &str) -> Reference {
        self.get(path).and_then(Property::reference).unwrap_or(Reference::Null)
    }

    /// The items of a list.
    pub fn items(self, path: &str) -> impl Iterator<Item = Property<'a>> + use<'a> {
        self.get(path).into_iter().flat_map(Property::children)
    }
}
