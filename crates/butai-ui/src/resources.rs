//! What a layout must know of sprites and fonts.

use std::sync::Arc;

use butai_formats::{Sprite, Sprites};
use butai_runtime::Assets;
use butai_scene::{Node, Reference};
use glam::Vec2;

use crate::{Font, FontAsset};

/// Gives what the node `user` refers to.
pub trait Resources {
    /// `None` if the sprite cannot be had.
    fn sprite(&mut self, user: Node<'_>, sprite: Reference) -> Option<SpriteSize>;

    /// The [stand-in](Font::stand_in) if the font cannot be had.
    fn font(&mut self, user: Node<'_>, font: Reference) -> Arc<Font>;
}

/// The measures of a sprite, in its pixels.
#[derive(Clone, Copy, Debug)]
pub struct SpriteSize {
    /// The width and the height.
    pub size: Vec2,
    /// Left, bottom, right and top.
    pub border: [f32; 4],
    /// The pixels in one of Unity's units.
    pub pixels_per_unit: f32,
}

impl From<&Sprite> for SpriteSize {
    fn from(sprite: &Sprite) -> Self {
        Self {
            size: Vec2::from_slice(&sprite.rect[2..]),
            border: sprite.border,
            pixels_per_unit: sprite.pixels_per_unit,
        }
    }
}

/// The sprites of uGUI's default skin, which are part of the editor.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "they bear Unity's names")]
pub enum BuiltInSprite {
    Checkmark,
    UiSprite,
    Background,
    InputFieldBackground,
    Knob,
    DropdownArrow,
    UiMask,
}

impl BuiltInSprite {
    /// The one that a reference names.
    pub fn of(sprite: Reference) -> Option<Self> {
        Some(match sprite.asset().filter(|(asset, _)| asset.is_built_in())?.1.0 {
            10901 => Self::Checkmark,
            10905 => Self::UiSprite,
            10907 => Self::Background,
            10911 => Self::InputFieldBackground,
            10913 => Self::Knob,
            10915 => Self::DropdownArrow,
            10917 => Self::UiMask,
            _ => return None,
        })
    }

    /// Its measures.
    pub fn size(self) -> SpriteSize {
        let (side, border) = match self {
            Self::Checkmark | Self::Knob | Self::DropdownArrow => (40.0, 0.0),
            _ => (32.0, 10.0),
        };
        SpriteSize { size: Vec2::splat(side), border: [border; 4], pixels_per_unit: 200.0 }
    }
}

/// It opens the assets when one is first needed, and blocks until that has loaded. They must be in Unity's space.
impl<F: FnMut() -> Option<Assets>> Resources for F {
    fn sprite(&mut self, _: Node<'_>, sprite: Reference) -> Option<SpriteSize> {
        BuiltInSprite::of(sprite).map(BuiltInSprite::size).or_else(|| {
            let (asset, id) = sprite.asset().filter(|(asset, _)| !asset.is_built_in())?;
            Some(self()?.load::<Sprites>(asset).wait().ok()?.get(id)?.into())
        })
    }

    fn font(&mut self, _: Node<'_>, font: Reference) -> Arc<Font> {
        let asset = font.asset().filter(|(asset, _)| !asset.is_built_in());
        let loaded = asset.and_then(|(asset, _)| self()?.load::<FontAsset>(asset).wait().ok());
        loaded.map_or_else(Font::stand_in, |font| font.0.clone())
    }
}
