//! A material's `metallic` and `roughness` maps as the one texture that Unity's shaders take.

use butai_formats::{Shared, Texture};
use butai_link::{Map, Material, Mirror};
use butai_scene::Reference;

use crate::texture::png;

/// The roles that go into it. The first that a material has gives the tiling and the sampling.
pub const ROLES: [&str; 2] = ["roughness", "metallic"];

pub fn leading_map(material: &Material) -> Option<&Map> {
    ROLES.into_iter().find_map(|role| material.maps.get(role))
}

/// All that the texture is made of.
pub struct Finish {
    /// Roughness is in green, and metal in blue.
    source: Shared<Texture>,
    metallic: f32,
    roughness: f32,
}

impl Finish {
    /// None if neither map has an image that can be decoded.
    pub fn of(mirror: &Mirror, material: Reference) -> Option<Self> {
        let material = mirror.decoded_material(material)?;
        let source = material.texture("pbrMetallicRoughness.metallicRoughnessTexture")?.texture.get().ok()?;
        Some(Self { source, metallic: material.metallic, roughness: material.roughness })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Shared::is_same(&self.source, &other.source)
            && (self.metallic, self.roughness) == (other.metallic, other.roughness)
    }

    /// Metal is in the colour, and smoothness in alpha. Unity has no factor on the metal or the roughness of a map, so
    /// those are applied here.
    pub fn png(&self) -> Option<Vec<u8>> {
        let scaled = |level: u8, factor: f32| (f32::from(level) * factor).round() as u8;
        let pixels = self.source.pixels().as_chunks::<4>().0.iter().map(|&[_, rough, metal, _]| {
            let metal = scaled(metal, self.metallic);
            [metal, metal, metal, 255 - scaled(rough, self.roughness)]
        });
        png(pixels.collect::<Vec<_>>().as_flattened(), self.source.width(), self.source.height())
    }

    /// As glTF has it, where the material keeps its factors.
    pub fn gltf_png(&self) -> Option<Vec<u8>> {
        png(self.source.pixels(), self.source.width(), self.source.height())
    }
}
