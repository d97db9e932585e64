//! Materials, as modelling programs have them in common.

use std::collections::BTreeMap;

use butai_scene::{Color, Reference, Transparency};

use crate::mirror::ids;
use crate::wire::{self, Number};

/// A linked material.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Material {
    /// The name.
    pub name: String,
    /// The colour and opacity, by which the `base` map is multiplied.
    pub base_color: Color,
    /// From 0 to 1 for bare metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// The light that it gives, by which the `emission` map is multiplied.
    pub emission: Color,
    /// The factor on the x and y of the `normal` map.
    pub normal_scale: f32,
    /// What its alpha does.
    pub transparency: Transparency,
    /// Whether the backs of triangles are drawn too.
    pub double_sided: bool,
    /// Whether it ignores lights.
    pub unlit: bool,
    /// The textures, by role: `base`, `normal`, `emission`, `metallic`, `roughness`, `occlusion` or any other.
    pub maps: BTreeMap<String, Map>,
}

/// A texture as one material uses it.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct Map {
    /// The texture, for [`Mirror::texture`](crate::Mirror::texture).
    pub texture: Reference,
    /// Which of the mesh's sets of coordinates it takes. A mesh may lack that set.
    pub uv_set: usize,
    /// With these as `[a, b, c]`, the texture is read at `a * u + b * v + c`.
    pub transform: [[f32; 2]; 3],
}

impl Material {
    pub(crate) fn read(sent: &wire::Material) -> Self {
        let map = |map: &wire::Map| Map {
            texture: ids::texture(&map.texture),
            uv_set: map.uv_set.into(),
            transform: map.transform.map_or([[1.0, 0.0], [0.0, 1.0], [0.0; 2]], |it| it.map(|it| it.map(Number::get))),
        };
        Self {
            name: sent.name.clone(),
            base_color: sent.base_color.map_or(Color::WHITE, |it| Color::from_linear(it.map(Number::get))),
            metallic: sent.metallic.get().clamp(0.0, 1.0),
            roughness: sent.roughness.map_or(0.5, Number::get).clamp(0.0, 1.0),
            emission: opaque(sent.emission),
            normal_scale: sent.normal_scale.map_or(1.0, Number::get),
            transparency: match sent.transparency {
                wire::Transparency::Opaque => Transparency::Opaque,
                wire::Transparency::Cutout => Transparency::Cutout(sent.cutoff.map_or(0.5, Number::get)),
                wire::Transparency::Blend => Transparency::Blend,
                wire::Transparency::Additive => Transparency::Additive,
            },
            double_sided: sent.double_sided,
            unlit: sent.unlit,
            maps: sent.maps.iter().map(|(role, it)| (role.clone(), map(it))).collect(),
        }
    }
}

pub(crate) fn opaque([r, g, b]: [Number; 3]) -> Color {
    Color::from_linear([r.get(), g.get(), b.get(), 1.0])
}
