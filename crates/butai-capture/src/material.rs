//! A material for Unity's built-in shaders, or for those of its Universal Render Pipeline.

use butai_link::{Map, Material, Transparency};
use butai_scene::{AssetId, Color, ObjectId, Reference};
use butai_unity::edit::{Map as Fields, NewObject, Value};
use butai_unity::objects::SLOT_TEXTURE;
use butai_unity::schema::field;
use butai_unity::{FileRef, compose};

use crate::finish;

/// The end of a material's meta.
pub fn importer() -> String {
    let blank = ["userData", "assetBundleName", "assetBundleVariant"].into_iter().map(|key| (key, "")).collect();
    let settings =
        Fields::new().with("externalObjects", Fields::new()).with("mainObjectFileID", compose::MATERIAL_ID.0);
    compose::meta(Fields::new().with("NativeFormatImporter", settings.and(blank)))
}

/// The roles that have a slot, and its name in the built-in shaders and in URP's.
const SLOTS: [(&str, [&str; 2]); 4] = [
    ("base", ["_MainTex", "_BaseMap"]),
    ("normal", ["_BumpMap"; 2]),
    ("emission", ["_EmissionMap"; 2]),
    ("occlusion", ["_OcclusionMap"; 2]),
];

/// The roles of the maps that are saved as they are.
pub fn roles() -> impl Iterator<Item = &'static str> {
    SLOTS.into_iter().map(|it| it.0)
}

/// What of the material these shaders cannot show.
pub fn losses(material: &Material) -> impl Iterator<Item = String> {
    let base = material.maps.get("base").map(|map| map.transform);
    material.maps.iter().filter_map(move |(role, map)| {
        let [[_, b], [c, _], _] = map.transform;
        let is_apart = |it: &Map| (it.uv_set, it.transform) != (map.uv_set, map.transform);
        match roles().chain(finish::ROLES).any(|it| it == role) {
            false => Some(format!("its `{role:.40}` map")),
            true if role == "metallic" && finish::leading_map(material).is_some_and(is_apart) => {
                Some("a tiling of its `metallic` map that differs from that of its `roughness` map".into())
            }
            true if map.uv_set != 0 => Some(format!("the UV set of its `{role}` map")),
            true if base.is_some_and(|base| base != map.transform) => {
                Some(format!("a tiling of its `{role}` map that differs from that of its `base` map"))
            }
            true => (b.abs().max(c.abs()) > 1e-6).then(|| format!("the rotation of its `{role}` map")),
        }
    })
}

fn shader(material: &Material, is_universal: bool) -> FileRef {
    let shader = |guid: u128, id, import_type| {
        FileRef::external(AssetId::from_bytes(guid.to_be_bytes()), ObjectId(id), import_type)
    };
    let built_in = |id| shader(0x0000_0000_0000_0000_f000_0000_0000_0000, id, 0);
    let universal = |guid| shader(guid, 4_800_000, 3);
    match (is_universal, material.unlit) {
        (true, true) => universal(0x650d_d952_6735_d5b4_6b79_224b_c6e9_4025),
        (true, false) => universal(0x9335_32a4_fcc9_baf4_fa04_91de_14d0_8ed7),
        // Standard can be neither unlit nor additive, and its two twins for particles can.
        (false, true) => built_in(211),
        (false, false) => built_in(if material.transparency == Transparency::Additive { 210 } else { 46 }),
    }
}

/// `texture` gives the saved texture for a linked one, and `packed` is that for metal and smoothness. With
/// `is_on_colors`, a mesh that has it has colours of its own.
pub fn text(
    material: &Material,
    name: &str,
    is_universal: bool,
    is_on_colors: bool,
    texture: impl Fn(Reference) -> Reference,
    packed: Option<Reference>,
) -> String {
    const SOURCE_ALPHA: f32 = 5.0;
    let (mode, blend, queue, render_type, keyword) = match material.transparency {
        Transparency::Cutout(_) => (1.0, [1.0, 0.0], 2450, "TransparentCutout", Some("_ALPHATEST_ON")),
        Transparency::Blend => (2.0, [SOURCE_ALPHA, 10.0], 3000, "Transparent", Some("_ALPHABLEND_ON")),
        Transparency::Additive => (4.0, [SOURCE_ALPHA, 1.0], 3000, "Transparent", Some("_ALPHABLEND_ON")),
        _ => (0.0, [1.0, 0.0], -1, "Opaque", None),
    };
    let (flag, is_blended) = (|it: bool| f32::from(u8::from(it)), mode > 1.0);
    let mut numbers = vec![
        ("_BumpScale", material.normal_scale),
        ("_Cull", if material.double_sided { 0.0 } else { 2.0 }),
        ("_Cutoff", if let Transparency::Cutout(cutoff) = material.transparency { cutoff } else { 0.5 }),
        ("_DstBlend", blend[1]),
        ("_Metallic", material.metallic),
        ("_SrcBlend", blend[0]),
        ("_ZWrite", flag(!is_blended)),
    ];
    match is_universal {
        true => numbers.extend([
            ("_AlphaClip", flag(mode == 1.0)),
            ("_Blend", 2.0 * flag(mode == 4.0)),
            // Under a map, this is a factor on it.
            ("_Smoothness", if packed.is_some() { 1.0 } else { 1.0 - material.roughness }),
            ("_Surface", flag(is_blended)),
        ]),
        false => numbers.extend([("_GlossMapScale", 1.0), ("_Glossiness", 1.0 - material.roughness), ("_Mode", mode)]),
    }
    numbers.sort_by_key(|it| it.0);

    let keywords = [
        if is_universal && is_blended { Some("_SURFACE_TYPE_TRANSPARENT") } else { keyword },
        (material.emission != Color::BLACK).then_some("_EMISSION"),
        packed.map(|_| if is_universal { "_METALLICSPECGLOSSMAP" } else { "_METALLICGLOSSMAP" }),
        material.maps.contains_key("normal").then_some("_NORMALMAP"),
        (is_universal && material.maps.contains_key("occlusion")).then_some("_OCCLUSIONMAP"),
        // Butai's renderer heeds this, and Unity's own shaders do not.
        is_on_colors.then_some("_VERTEX_COLOR"),
    ];
    let mut keywords: Vec<_> = keywords.into_iter().flatten().collect();
    keywords.sort();
    let slot = |name: &'static str, map: Option<&Map>, saved: Option<Reference>| {
        let [[wide, _], [_, high], offset] = map.map_or([[1.0, 0.0], [0.0, 1.0], [0.0; 2]], |map| map.transform);
        let texture = Fields::new().with(SLOT_TEXTURE, compose::reference(saved.unwrap_or(Reference::Null)));
        (name, texture.with("m_Scale", vector(["x", "y"], [wide, high])).with("m_Offset", vector(["x", "y"], offset)))
    };
    let mut slots = Vec::from(SLOTS.map(|(role, names)| {
        let map = material.maps.get(role);
        slot(names[usize::from(is_universal)], map, map.map(|it| texture(it.texture)))
    }));
    slots.push(slot("_MetallicGlossMap", finish::leading_map(material), packed));
    slots.sort_by_key(|(name, _)| *name);
    // URP marks its emission as HDR, and Unity does not decode such colours.
    let emission = if is_universal { material.emission.to_linear() } else { material.emission.to_srgb() };
    let colors = [
        (if is_universal { "_BaseColor" } else { "_Color" }, material.base_color.to_srgb()),
        ("_EmissionColor", emission),
    ];
    let tables = Fields::new()
        .with(field::VERSION, 3)
        .with("m_TexEnvs", table(slots))
        .with("m_Ints", Value::EMPTY_LIST)
        .with("m_Floats", table(numbers))
        .with("m_Colors", table(colors.map(|(name, color)| (name, vector(["r", "g", "b", "a"], color)))));
    let fields = Fields::new()
        .with(field::VERSION, 8)
        .and(compose::common_fields())
        .with(field::NAME, name)
        .with("m_Shader", shader(material, is_universal))
        .with("m_ValidKeywords", Value::list(keywords))
        // Unity switches emission off under the flag 4, which says that it is black.
        .with("m_LightmapFlags", if material.emission == Color::BLACK { 4 } else { 2 })
        .with("m_CustomRenderQueue", queue)
        .with("stringTagMap", Fields::new().with("RenderType", render_type))
        .with(field::MATERIAL_TABLES, tables);
    compose::file(&[NewObject::new(21, "Material", compose::MATERIAL_ID, fields)])
}

fn vector<const N: usize>(keys: [&'static str; N], parts: [f32; N]) -> Value<'static> {
    keys.into_iter().zip(parts).collect::<Fields<'_>>().inline()
}

fn table<'a>(rows: impl IntoIterator<Item = (&'a str, impl Into<Value<'a>>)>) -> Value<'a> {
    Value::list(rows.into_iter().map(|(name, value)| Fields::new().with(name, value)))
}
