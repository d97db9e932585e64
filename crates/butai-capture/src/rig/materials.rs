//! Linked materials as glTF's, with their images in the file.

use butai_link::{Map, Material, Mirror, Texture, Transparency, Wrap};
use butai_scene::Reference;
use foldhash::HashMap;
use serde_json::{Value, json};

use crate::finish::{self, Finish};
use crate::glb::Glb;
use crate::{material, model, texture};

const TRANSFORM: &str = "KHR_texture_transform";
const STRENGTH: &str = "KHR_materials_emissive_strength";
const UNLIT: &str = "KHR_materials_unlit";

/// A text that differs whenever the material would be written otherwise.
pub fn look(mirror: &Mirror, material: Reference) -> String {
    let material = mirror.material(material);
    let textures =
        material.iter().flat_map(|material| material.maps.values()).filter_map(|map| mirror.texture(map.texture));
    let textures =
        textures.map(|texture| (texture.revision(), texture.is_srgb(), texture.wrap(), texture.is_nearest()));
    format!("{material:?} {:?}", Vec::from_iter(textures))
}

#[derive(Default)]
pub struct Materials {
    materials: Vec<Value>,
    /// Each has the image and the sampler of its own number.
    textures: Vec<Value>,
    images: Vec<Value>,
    samplers: Vec<Value>,
    /// The number of each material and texture so far.
    known: HashMap<Reference, Option<usize>>,
}

/// glTF has only PNG and JPEG.
fn image(source: &Texture) -> Option<Vec<u8>> {
    match texture::extension(source)? {
        "png" | "jpg" => source.bytes().ok().map(Into::into),
        _ => source.decoded().get().ok().and_then(|image| texture::png(image.pixels(), image.width(), image.height())),
    }
}

fn slot(map: &Map, texture: usize) -> Value {
    let (mut slot, [[wide, _], [_, high], [u, v]]) = (json!({"index": texture}), map.transform);
    if [wide, high, u, v] != [1.0, 1.0, 0.0, 0.0] {
        // glTF's v grows downwards.
        slot["extensions"][TRANSFORM] = json!({"scale": [wide, high], "offset": [u, 1.0 - high - v]});
    }
    slot
}

impl Materials {
    /// The material's number in the file.
    pub fn add(&mut self, glb: &mut Glb, mirror: &Mirror, used: Reference) -> usize {
        if let Some(&Some(known)) = self.known.get(&used) {
            return known;
        }
        let made =
            mirror.material(used).map_or_else(model::plain_material, |source| self.written(glb, mirror, used, source));
        self.known.insert(used, Some(self.materials.len()));
        self.materials.push(made);
        self.materials.len() - 1
    }

    fn written(&mut self, glb: &mut Glb, mirror: &Mirror, used: Reference, source: &Material) -> Value {
        let ([r, g, b, _], base) =
            (source.emission.to_linear(), source.base_color.to_linear().map(|part| part.clamp(0.0, 1.0)));
        let strength = r.max(g).max(b).max(1.0);
        let mut made = json!({
            "name": source.name, "doubleSided": source.double_sided,
            "emissiveFactor": ([r, g, b].map(|part| (part / strength).max(0.0))),
            "pbrMetallicRoughness": {
                "baseColorFactor": base, "metallicFactor": source.metallic, "roughnessFactor": source.roughness,
            },
        });
        match source.transparency {
            Transparency::Opaque => {}
            Transparency::Cutout(cutoff) => (made["alphaMode"], made["alphaCutoff"]) = ("MASK".into(), cutoff.into()),
            _ => made["alphaMode"] = "BLEND".into(),
        }
        if strength > 1.0 {
            made["extensions"][STRENGTH] = json!({"emissiveStrength": strength});
        }
        if source.unlit {
            made["extensions"][UNLIT] = json!({});
        }
        for role in material::roles() {
            let Some(map) = source.maps.get(role) else { continue };
            let Some(mut slot) = self.shared(glb, mirror, map).map(|texture| slot(map, texture)) else { continue };
            match role {
                "base" => made["pbrMetallicRoughness"]["baseColorTexture"] = slot,
                "normal" => {
                    slot["scale"] = source.normal_scale.into();
                    made["normalTexture"] = slot;
                }
                "emission" => made["emissiveTexture"] = slot,
                _ => made["occlusionTexture"] = slot,
            }
        }
        if let Some(map) = finish::leading_map(source)
            && let Some((bytes, leader)) =
                Finish::of(mirror, used).and_then(|packed| packed.gltf_png()).zip(mirror.texture(map.texture))
        {
            made["pbrMetallicRoughness"]["metallicRoughnessTexture"] = slot(map, self.texture(glb, leader, bytes));
        }
        made
    }

    fn shared(&mut self, glb: &mut Glb, mirror: &Mirror, map: &Map) -> Option<usize> {
        if !self.known.contains_key(&map.texture) {
            let source = mirror.texture(map.texture)?;
            let number = image(source).map(|bytes| self.texture(glb, source, bytes));
            self.known.insert(map.texture, number);
        }
        self.known[&map.texture]
    }

    fn texture(&mut self, glb: &mut Glb, source: &Texture, bytes: Vec<u8>) -> usize {
        let [u, v] = source.wrap().map(|wrap| match wrap {
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
            _ => 10497,
        });
        let (number, kind) =
            (self.textures.len(), if bytes.starts_with(b"\x89PNG") { "image/png" } else { "image/jpeg" });
        self.samplers.push(json!({"wrapS": u, "wrapT": v, "magFilter": if source.is_nearest() { 9728 } else { 9729 }}));
        self.images.push(json!({"bufferView": glb.view(bytes), "mimeType": kind}));
        self.textures.push(json!({"source": number, "sampler": number}));
        number
    }

    pub fn finish(self) -> [(&'static str, Vec<Value>); 5] {
        let text = Value::from(self.materials.as_slice()).to_string();
        let used = [TRANSFORM, STRENGTH, UNLIT].into_iter().filter(|name| text.contains(name)).map(Value::from);
        let Self { materials, textures, images, samplers, .. } = self;
        [
            ("materials", materials),
            ("textures", textures),
            ("images", images),
            ("samplers", samplers),
            ("extensionsUsed", used.collect()),
        ]
    }
}
