//! Sprites in a scene.

use super::{Draft, Fields};
use crate::{Color, Node, NodeId, Object, PropertiesBuilder, Reference};

/// How large a sprite is drawn. Sizes are a width and a height in the scene's unit.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub enum SpriteDrawing {
    /// At its own size.
    Simple,
    /// With the part inside its border stretched to fill a size.
    Sliced([f32; 2]),
    /// With that part repeated.
    Tiled([f32; 2]),
}

/// What a SpriteRenderer shows. The picture stands upright on its node, and reads rightly when seen along the
/// node's [forward](crate::Space::forward).
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct SpriteView {
    /// Whether the renderer is switched on.
    pub enabled: bool,
    /// The sprite, within its image.
    pub sprite: Reference,
    /// The material.
    pub material: Reference,
    /// The tint.
    pub color: Color,
    /// Whether it is mirrored about its pivot, sideways and vertically.
    pub flip: [bool; 2],
    /// How large it is drawn.
    pub drawing: SpriteDrawing,
    /// The position of its sorting layer, relative to the default one, when the scene was saved.
    pub sorting_layer: i32,
    /// Within a layer, greater numbers are drawn on top.
    pub sorting_order: i32,
}

impl Node<'_> {
    /// The sprite that the node shows.
    pub fn sprite(self) -> Option<SpriteView> {
        let renderer = Fields::first(self, "SpriteRenderer")?;
        let size = renderer.get("m_Size").and_then(|size| size.numbers(["x", "y"]));
        Some(SpriteView {
            enabled: renderer.is_enabled(),
            sprite: renderer.reference("m_Sprite"),
            material: renderer.references("m_Materials").next().unwrap_or(Reference::Null),
            color: renderer.color("m_Color", Color::WHITE),
            flip: ["m_FlipX", "m_FlipY"].map(|key| renderer.flag(key, false)),
            drawing: match (renderer.parse("m_DrawMode", 0), size) {
                (1, Some(size)) => SpriteDrawing::Sliced(size),
                (2, Some(size)) => SpriteDrawing::Tiled(size),
                _ => SpriteDrawing::Simple,
            },
            sorting_layer: renderer.parse("m_SortingLayer", 0),
            sorting_order: renderer.parse("m_SortingOrder", 0),
        })
    }
}

impl SpriteView {
    /// A sprite as it is in its image.
    pub fn new(sprite: Reference) -> Self {
        Self {
            enabled: true,
            sprite,
            material: Reference::Null,
            color: Color::WHITE,
            flip: [false; 2],
            drawing: SpriteDrawing::Simple,
            sorting_layer: 0,
            sorting_order: 0,
        }
    }

    /// The component from which [`Node::sprite`] reads this.
    pub fn to_component(&self, id: NodeId, builder: &mut PropertiesBuilder) -> Object {
        let (mode, size) = match self.drawing {
            SpriteDrawing::Simple => (0, [1.0; 2]),
            SpriteDrawing::Sliced(size) => (1, size),
            SpriteDrawing::Tiled(size) => (2, size),
        };
        Draft::new(builder)
            .flag("m_Enabled", self.enabled)
            .references("m_Materials", &[self.material])
            .text("m_SortingLayer", self.sorting_layer)
            .text("m_SortingOrder", self.sorting_order)
            .reference("m_Sprite", self.sprite)
            .color("m_Color", self.color)
            .flag("m_FlipX", self.flip[0])
            .flag("m_FlipY", self.flip[1])
            .text("m_DrawMode", mode)
            .numbers("m_Size", ["x", "y"], size)
            .finish(id, "SpriteRenderer")
    }
}
