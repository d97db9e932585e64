//! Typed views of the components that a renderer or a game acts on.
//!
//! A view is plain data, read from a node's components. It can also be written as components, in Unity's
//! spelling, so a scene from a glTF file or a linked program is the same thing as one from Unity: it is diffed,
//! patched, stored and saved by the same code.

mod camera;
mod collider;
mod light;
mod mesh;
mod playing;
mod sprite;
mod tilemap;

pub use camera::{CameraView, Projection};
pub use collider::{ColliderShape, ColliderView};
pub use light::{LightShape, LightView};
pub use mesh::MeshView;
pub use playing::{AudioView, EffectView};
pub use sprite::{SpriteDrawing, SpriteView};
pub use tilemap::{CellLayout, TileView, TilemapView};

use crate::{Color, Node, NodeId, Object, ObjectType, PropertiesBuilder, Property, Reference, Transform};

/// Reads a component's fields. One that is absent or malformed has Unity's default.
#[derive(Clone, Copy)]
struct Fields<'a> {
    component: &'a Object,
    metres_per_unit: f64,
}

impl<'a> Fields<'a> {
    fn each(node: Node<'a>) -> impl Iterator<Item = Self> {
        let metres_per_unit = node.scene().space().metres_per_unit;
        node.components().iter().map(move |component| Self { component, metres_per_unit })
    }

    fn first(node: Node<'a>, class: &str) -> Option<Self> {
        Self::each(node).find(|it| it.class() == class)
    }

    fn class(self) -> &'a str {
        self.component.object_type().class()
    }

    fn get(self, key: &str) -> Option<Property<'a>> {
        self.component.properties().field(key)
    }

    fn parse<T: std::str::FromStr>(self, key: &str, default: T) -> T {
        self.get(key).and_then(|it| it.text()?.parse().ok()).unwrap_or(default)
    }

    fn length(self, key: &str, default_metres: f64) -> f32 {
        self.parse(key, (default_metres / self.metres_per_unit) as f32)
    }

    fn flag(self, key: &str, default: bool) -> bool {
        self.parse(key, i32::from(default)) != 0
    }

    fn is_enabled(self) -> bool {
        self.flag("m_Enabled", true)
    }

    fn color(self, key: &str, default: Color) -> Color {
        self.get(key).and_then(Property::color).unwrap_or(default)
    }

    fn reference(self, key: &str) -> Reference {
        self.get(key).and_then(Property::reference).unwrap_or(Reference::Null)
    }

    fn references(self, key: &str) -> impl Iterator<Item = Reference> + use<'a> {
        self.get(key).into_iter().flat_map(Property::children).map(|it| it.reference().unwrap_or(Reference::Null))
    }
}

/// A part that is absent, as z is in 2D, has its default.
fn vector(value: Option<Property<'_>>, default: [f32; 3]) -> [f32; 3] {
    let part = |axis: usize| Some(value?.field(["x", "y", "z"][axis])?.number()? as f32);
    std::array::from_fn(|axis| part(axis).unwrap_or(default[axis]))
}

/// Writes one component, which has no lines.
struct Draft<'a>(&'a mut PropertiesBuilder);

impl<'a> Draft<'a> {
    fn new(builder: &'a mut PropertiesBuilder) -> Self {
        builder.start(0);
        Self(builder)
    }

    fn text(self, key: &str, value: impl ToString) -> Self {
        self.0.text(key, 0, &value.to_string());
        self
    }

    fn flag(self, key: &str, flag: bool) -> Self {
        self.text(key, u8::from(flag))
    }

    fn numbers<const N: usize>(self, key: &str, keys: [&str; N], parts: [f32; N]) -> Self {
        self.0.open_map(key, 0);
        keys.iter().zip(parts).for_each(|(key, part)| self.0.text(key, 0, &part.to_string()));
        self.0.close();
        self
    }

    fn color(self, key: &str, color: Color) -> Self {
        self.numbers(key, ["r", "g", "b", "a"], color.to_srgb())
    }

    fn reference(self, key: &str, target: Reference) -> Self {
        self.0.reference(key, 0, target);
        self
    }

    fn references(self, key: &str, targets: &[Reference]) -> Self {
        self.0.open_list(key, 0);
        targets.iter().for_each(|&target| self.0.reference("", 0, target));
        self.0.close();
        self
    }

    fn finish(self, id: NodeId, class: &str) -> Object {
        Object::new(id, ObjectType::new(class), self.0.finish())
    }
}

impl Transform {
    /// The component from which [`Node::local_transform`] reads this. `builder` gives it its origin.
    pub fn to_component(&self, id: NodeId, builder: &mut PropertiesBuilder) -> Object {
        let draft = Draft::new(builder);
        self.each_field(|key, parts| draft.0.vector(key, 0, parts));
        draft.finish(id, "Transform")
    }
}

impl Object {
    /// The object of a node, for [`SceneBuilder::add_node`](crate::SceneBuilder::add_node). `builder` gives it its
    /// origin.
    pub fn for_node(id: NodeId, name: &str, is_active: bool, builder: &mut PropertiesBuilder) -> Object {
        Draft::new(builder).text("m_Name", name).flag("m_IsActive", is_active).finish(id, "GameObject")
    }

    /// A scene's render settings, with light of one colour from everywhere and no sky.
    #[doc(hidden)]
    pub fn for_ambient(id: NodeId, color: Color, builder: &mut PropertiesBuilder) -> Object {
        const FLAT: u8 = 3;
        let draft = Draft::new(builder).color("m_AmbientSkyColor", color).text("m_AmbientMode", FLAT);
        draft.reference("m_SkyboxMaterial", Reference::Null).finish(id, "RenderSettings")
    }
}
