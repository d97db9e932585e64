//! The shapes and pictures that come with the renderer.

use std::sync::{Arc, LazyLock};

use butai_formats::{Linked, Material, Texture, TextureSlot, Transparency};
use butai_scene::{Color, Mesh};
use butai_ui::BuiltInSprite;
use glam::Vec2;

/// The square from (0, 0) to (1, 1), of which sprites, tiles, particles and markers are made.
pub(super) static QUAD: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    let (mut quad, corners) = (Mesh::default(), [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]]);
    (quad.positions, quad.normals) = (corners.map(|[x, y]| [x, y, 0.0]).into(), vec![[0.0, 0.0, -1.0]; 4]);
    (quad.uv_sets, quad.indices) = (vec![corners.into()], vec![0, 1, 2, 0, 2, 3]);
    quad.into()
});

/// Like Unity's default particle.
pub(super) static DOT: LazyLock<Linked<Texture>> =
    LazyLock::new(|| painted(|at| [1.0, 1.0, 1.0, (1.0 - at.length_squared()).max(0.0).powi(3)]));

static DIAMOND: LazyLock<Linked<Texture>> = LazyLock::new(|| {
    painted(|at| match at.abs().element_sum() {
        ..0.72 => [1.0, 0.0, 1.0, 1.0],
        ..0.95 => [0.25, 0.0, 0.25, 1.0],
        _ => [0.0; 4],
    })
});

/// A pale plate with a frame.
pub(super) static ABSENT_SPRITE: LazyLock<Linked<Texture>> =
    LazyLock::new(|| painted(|at| [1.0, 1.0, 1.0, if at.abs().max_element() > 0.94 { 0.8 } else { 0.35 }]));

/// The side of these pictures, in pixels.
pub(super) const SIDE: u32 = 64;

/// A picture of our own that looks much like one of uGUI's.
pub(super) fn built_in_sprite(sprite: BuiltInSprite) -> Linked<Texture> {
    // Each shape is a distance from its outline, which is negative inside.
    let rounded = |at: Vec2, half: f32, radius: f32| {
        let beyond = at.abs() - (half - radius);
        beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - radius
    };
    let stroke = |at: Vec2, corners: [[f32; 2]; 3]| {
        let to_line = |from: Vec2, to: Vec2| {
            at.distance(from.lerp(to, ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
        };
        corners.windows(2).map(|pair| to_line(pair[0].into(), pair[1].into())).fold(f32::MAX, f32::min) - 0.09
    };
    painted(|at| {
        let (distance, fill, rim) = match sprite {
            BuiltInSprite::UiSprite => (rounded(at, 0.94, 0.45), 1.0, 0.6),
            BuiltInSprite::Background => (rounded(at, 0.94, 0.45), 0.9, 0.75),
            BuiltInSprite::InputFieldBackground => (rounded(at, 0.94, 0.25), 1.0, 0.55),
            BuiltInSprite::UiMask => (rounded(at, 0.88, 0.3), 1.0, 1.0),
            BuiltInSprite::Knob => (at.length() - 0.85, 1.0, 0.65),
            BuiltInSprite::Checkmark => (stroke(at, [[-0.45, 0.0], [-0.13, 0.33], [0.45, -0.38]]), 0.2, 0.2),
            BuiltInSprite::DropdownArrow => (stroke(at, [[-0.38, -0.15], [0.0, 0.22], [0.38, -0.15]]), 0.2, 0.2),
        };
        let (inside, opacity) = (
            |by: f32| (0.5 - (distance + by) * SIDE as f32 / 2.0).clamp(0.0, 1.0),
            if sprite == BuiltInSprite::UiMask { 0.02 } else { 1.0 },
        );
        let grey = rim + (fill - rim) * inside(0.09);
        [grey, grey, grey, inside(0.0) * opacity]
    })
}

/// `paint` gives the colour at each place from -1 to 1, with y down.
fn painted(paint: impl Fn(Vec2) -> [f32; 4]) -> Linked<Texture> {
    let place = |at: u32| (glam::uvec2(at % SIDE, at / SIDE).as_vec2() + 0.5) * 2.0 / SIDE as f32 - 1.0;
    let pixels = (0..SIDE * SIDE).flat_map(|at| paint(place(at))).map(|part| (part * 255.0).round() as u8);
    Linked::part(Texture::from_pixels(SIDE, SIDE, pixels.collect(), true))
}

/// A picture that ignores lights and has no back.
pub(super) fn flat(map: Option<TextureSlot>, color: Color, is_additive: bool) -> Material {
    let mut material = Material::default();
    (material.base_map, material.base_color, material.unlit, material.double_sided) = (map, color, true, true);
    material.transparency = if is_additive { Transparency::Additive } else { Transparency::Blend };
    material
}

pub(super) fn marker() -> Material {
    flat(Some(TextureSlot::new(DIAMOND.clone())), Color::WHITE, false)
}

/// For a material that is missing, or still loading.
pub(super) fn plain() -> Material {
    let mut material = Material::default();
    (material.base_color, material.roughness) = (Color::from_srgb([0.75, 0.75, 0.75, 1.0]), 0.7);
    material
}
