//! Materials on the device. Those that look alike are one, so that their objects are drawn together.

use std::sync::{Arc, LazyLock};

use butai_formats::{Linked, Material, Sampling, Shared, Texture, TextureSlot, Transparency};
use butai_scene::Reference;

use super::Gpu;
use super::texture::{GpuTexture, Role};
use super::uniforms::MaterialData;

/// What a material asks of its pipeline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub(crate) struct Style {
    pub is_blended: bool,
    pub is_cutout: bool,
    pub is_lit: bool,
    pub is_two_sided: bool,
    /// Whether it has a base map, and whether it has any other.
    pub is_textured: bool,
    pub is_detailed: bool,
    /// Whether the base map's red is a distance from an outline.
    pub is_distance_field: bool,
    pub writes_depth: bool,
    pub ignores_depth: bool,
}

/// What a shader says of a material, beyond its properties.
#[derive(Clone, Copy, Default)]
pub(crate) struct Finish {
    pub blending: Blending,
    /// By default, it does unless it blends.
    pub writes_depth: Option<bool>,
    pub ignores_depth: bool,
    pub distance_field: Option<DistanceField>,
}

/// What a material that blends does with its colour.
#[derive(Clone, Copy, PartialEq, Default)]
pub(crate) enum Blending {
    /// It is multiplied by alpha.
    #[default]
    Weighted,
    /// It is taken as it is.
    Unweighted,
    /// It darkens what is behind.
    Multiplied,
}

#[derive(Clone, Copy)]
pub(crate) struct DistanceField {
    /// The value on the outline.
    pub edge: f32,
    /// The pixels of the texture over which the value goes from 0 to 1.
    pub range: f32,
}

pub(crate) struct GpuMaterial {
    pub(super) group: wgpu::BindGroup,
    pub style: Style,
    /// Unity's number for the order of drawing.
    pub queue: i32,
    pub glows: bool,
    _textures: [Arc<GpuTexture>; 4],
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    data: Vec<u8>,
    maps: [(usize, Sampling); 4],
    style: Style,
    queue: i32,
}

/// It fills the slots that a material leaves empty.
static BLANK: LazyLock<Shared<Texture>> = LazyLock::new(|| {
    Linked::part(Texture::from_pixels(1, 1, vec![255; 4], false)).get().expect("the pixels fit the size")
});

const GLTF_SURFACE: &str = "pbrMetallicRoughness.metallicRoughnessTexture";

impl GpuMaterial {
    /// The base, normal and emission maps, and the one for metal and roughness.
    pub fn maps(material: &Material) -> [Option<&TextureSlot>; 4] {
        let is_on = material.keywords.iter().any(|it| it == "_METALLICGLOSSMAP" || it == "_METALLICSPECGLOSSMAP");
        let surface = material.texture(GLTF_SURFACE).or(material.texture("_MetallicGlossMap").filter(|_| is_on));
        let [normal, surface] = [material.normal_map.as_ref(), surface].map(|it| it.filter(|_| !material.unlit));
        [material.base_map.as_ref(), normal, material.emission_map.as_ref(), surface]
    }
}

impl Gpu {
    /// A texture that is not there, or not yet, is left out.
    pub fn material(&self, material: &Material, finish: Finish) -> Arc<GpuMaterial> {
        let (is_blended, cutoff) = match material.transparency {
            Transparency::Blend | Transparency::Additive => (true, None),
            Transparency::Cutout(cutoff) => (false, Some(cutoff)),
            _ => (false, None),
        };
        let slots = GpuMaterial::maps(material);
        let found = slots.map(|slot| slot.and_then(|slot| Some((slot, slot.texture.get().ok()?))));
        let style = Style {
            is_blended,
            is_cutout: cutoff.is_some(),
            is_lit: !material.unlit,
            is_two_sided: material.double_sided,
            is_textured: found[0].is_some(),
            is_detailed: found[1..].iter().any(Option::is_some),
            is_distance_field: finish.distance_field.is_some(),
            writes_depth: finish.writes_depth.unwrap_or(!is_blended),
            ignores_depth: finish.ignores_depth,
        };
        let is_lost = |at: usize| slots[at].is_some() && found[at].is_none();
        let is_gltf = material.texture(GLTF_SURFACE).is_some();
        let mut data = MaterialData {
            color: material.base_color.to_linear(),
            emission: if is_lost(2) { [0.0; 4] } else { material.emission.to_linear() },
            metallic: material.metallic.clamp(0.0, 1.0),
            roughness: material.roughness.clamp(0.0, 1.0),
            normal_scale: material.normal_scale,
            cutoff: cutoff.unwrap_or(0.0),
            covers: f32::from(material.transparency != Transparency::Additive),
            vertex_colors: f32::from(takes_vertex_colors(material)),
            surface_layout: f32::from(!is_gltf),
            blending: f32::from(finish.blending as u8),
            maps: found.each_ref().map(|it| it.as_ref().map_or([[0.0; 4]; 2], |(slot, _)| rows(slot))),
        };
        if let Some(DistanceField { edge, range }) = finish.distance_field {
            (data.cutoff, data.normal_scale) = (edge, range);
        } else if is_gltf && is_lost(3) {
            // The factors alone are mostly 1, which would be a dull metal.
            (data.metallic, data.roughness) = (data.metallic * 0.3, data.roughness * 0.6);
        } else if let Some(scale) = material.number("_GlossMapScale").filter(|_| found[3].is_some()) {
            data.roughness = 1.0 - material.number("_Smoothness").unwrap_or(scale).clamp(0.0, 1.0);
        }
        let maps: [_; 4] = std::array::from_fn(|at| match &found[at] {
            Some((slot, texture)) => {
                let is_premultiplied =
                    at == 0 && (style.is_blended || style.is_cutout) && finish.blending == Blending::Weighted;
                let role = Role { is_srgb: matches!(at, 0 | 2) && texture.is_srgb(), is_premultiplied };
                (self.texture(texture, role), slot.sampling.unwrap_or(texture.sampling()))
            }
            None => (self.texture(&BLANK, Role { is_srgb: false, is_premultiplied: false }), Sampling::default()),
        });
        let queue = material.render_queue.unwrap_or(if is_blended { 3000 } else { 2000 });
        let addresses = maps.each_ref().map(|(texture, sampling)| (Arc::as_ptr(texture) as usize, *sampling));
        let key = Key { data: bytemuck::bytes_of(&data).into(), maps: addresses, style, queue };
        self.materials.get_or_make(key, || {
            use wgpu::BindingResource::{Sampler, TextureView};
            let buffer = self.filled(bytemuck::bytes_of(&data), wgpu::BufferUsages::UNIFORM);
            let samplers = maps.each_ref().map(|(_, sampling)| self.pipelines.sampler(*sampling));
            let pairs =
                maps.iter().zip(&samplers).flat_map(|((it, _), sampler)| [TextureView(&it.view), Sampler(sampler)]);
            let group = self.bind(&self.pipelines.material, [buffer.as_entire_binding()].into_iter().chain(pairs));
            let glows = data.emission[..3].iter().any(|&part| part > 0.0);
            GpuMaterial { group, style, queue, glows, _textures: maps.map(|(texture, _)| texture) }
        })
    }
}

fn rows(slot: &TextureSlot) -> [[f32; 4]; 2] {
    let [a, b, c] = slot.transform;
    [[a[0], b[0], c[0], f32::from(slot.uv_set > 0)], [a[1], b[1], c[1], 1.0]]
}

/// glTF's materials do. Unity's shaders mostly ignore them, so in its files and in FBX they are often masks.
fn takes_vertex_colors(material: &Material) -> bool {
    let is_fbx = material.properties.contains_key("DiffuseColor");
    (material.shader == Reference::Null && !is_fbx) || material.keywords.iter().any(|it| it.contains("VERTEX_COLOR"))
}
