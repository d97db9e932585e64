//! Lays out uGUI and TextMeshPro as Unity's editor would. It is for Butai's other crates, and promises nothing.
//!
//! Unity saves as zero whatever a canvas, layout group, fitter or slider sets, so a file alone does not say where an
//! element is. A [`Layout`] works that out for a whole scene. Where a size follows from a sprite or a text, it asks
//! its [`Resources`]. A [`Text`] breaks its lines and places its letters, with the measures of a [`Font`].
//!
//! Nothing here draws, and all is in Unity's space.

mod fields;
mod font;
mod layout;
mod resources;
mod text;

pub use fields::Fields;
pub use font::{AtlasGlyph, Font, FontAsset, FontFile, Glyph, GlyphSource};
pub use layout::{Layout, Placed, Rect, ScreenCanvas};
pub use resources::{BuiltInSprite, Resources, SpriteSize};
pub use text::{Letter, Style, Text};
