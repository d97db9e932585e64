//! Linked materials and textures as the kinds that a game loads from files, so that its code serves for both.

use butai_formats::{Linked, MaterialValue, Sampling, TextureSlot};
use butai_runtime::Error;
use butai_scene::Reference;

use crate::{Map, Mirror, Texture};

impl Texture {
    /// The pixels, or why there are none. The first call decodes them; later ones share the result.
    pub fn decoded(&self) -> Linked<butai_formats::Texture> {
        let decode = || {
            let name = if self.path().is_empty() { self.name() } else { self.path() };
            let bytes = self.bytes().map_err(Error::invalid);
            let texture =
                bytes.and_then(|it| butai_formats::Texture::decode(it, name)).map_err(|it| it.in_asset(name))?;
            match self.is_srgb() {
                true => Ok(texture),
                false => butai_formats::Texture::from_pixels(
                    texture.width(),
                    texture.height(),
                    texture.pixels().into(),
                    false,
                ),
            }
        };
        self.decoded.get_or_init(|| Linked::part(decode())).clone()
    }
}

impl Mirror {
    /// A material with its textures [decoded](Texture::decoded). Every map is among its properties, under its role.
    ///
    /// The green of the `roughness` map and the blue of the `metallic` one are also there as one texture, as a glTF
    /// material has them: `pbrMetallicRoughness.metallicRoughnessTexture`.
    pub fn decoded_material(&self, material: Reference) -> Option<butai_formats::Material> {
        let (source, mut made) = (self.material(material)?, butai_formats::Material::default());
        let maps =
            source.maps.iter().filter_map(|(role, map)| Some((role.clone(), MaterialValue::Texture(self.slot(map)?))));
        let finish = crate::finish::of(self, source).and_then(|(map, packed)| {
            let mut slot = self.slot(map)?;
            slot.texture = packed;
            Some((crate::finish::PROPERTY.into(), MaterialValue::Texture(slot)))
        });
        made.properties = maps.chain(finish).collect();
        [made.base_map, made.normal_map, made.emission_map] =
            ["base", "normal", "emission"].map(|it| made.texture(it).cloned());
        (made.name, made.base_color, made.emission) = (source.name.clone(), source.base_color, source.emission);
        (made.metallic, made.roughness, made.normal_scale) = (source.metallic, source.roughness, source.normal_scale);
        (made.double_sided, made.unlit) = (source.double_sided, source.unlit);
        made.transparency = source.transparency;
        Some(made)
    }

    fn slot(&self, map: &Map) -> Option<TextureSlot> {
        let (texture, mut sampling) = (self.texture(map.texture)?, Sampling::default());
        (sampling.wrap, sampling.nearest) = (texture.wrap(), texture.is_nearest());
        let mut slot = TextureSlot::new(texture.decoded());
        (slot.uv_set, slot.transform, slot.sampling) = (map.uv_set, map.transform, Some(sampling));
        Some(slot)
    }
}
