//! The shapes and pictures that come with the renderer.

use std::sync::{Arc, LazyLock};

use butai_formats::{Linked, Material, Texture, TextureSlot, Transparency};
use butai_scene::{Color, Mesh};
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

/// `paint` gives the colour at each place from -1 to 1.
fn painted(paint: fn(Vec2) -> [f32; 4]) -> Linked<Texture> {
    const SIDE: u32 = 64;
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
