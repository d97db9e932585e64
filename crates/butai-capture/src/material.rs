//! A material for Unity's built-in shaders, or for those of its Universal Render Pipeline.

use butai_link::{Map, Material, Transparency};
use butai_scene::{Color, Reference};
use butai_unity::compose as yaml;

use crate::finish;

pub const IMPORTER: &str = "NativeFormatImporter:\n  externalObjects: {}\n  mainObjectFileID: 2100000\n  userData: \n  \
    assetBundleName: \n  assetBundleVariant: \n";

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
    material.maps.iter().filter_map(|(role, map)| {
        let [[_, b], [c, _], _] = map.transform;
        let is_apart = |it: &Map| (it.uv_set, it.transform) != (map.uv_set, map.transform);
        match roles().chain(finish::ROLES).any(|it| it == role) {
            false => Some(format!("its `{role:.40}` map")),
            true if role == "metallic" && finish::leading_map(material).is_some_and(is_apart) => {
                Some("a tiling of its `metallic` map that differs from that of its `roughness` map".into())
            }
            true if map.uv_set != 0 => Some(format!("the UV set of its `{role}` map")),
            true => (b.abs().max(c.abs()) > 1e-6).then(|| format!("the rotation of its `{role}` map")),
        }
    })
}

fn shader(material: &Material, is_universal: bool) -> String {
    let built_in = |id: u32| format!("{{fileID: {id}, guid: 0000000000000000f000000000000000, type: 0}}");
    let universal = |guid: &str| format!("{{fileID: 4800000, guid: {guid}, type: 3}}");
    match (is_universal, material.unlit) {
        (true, true) => universal("650dd9526735d5b46b79224bc6e94025"),
        (true, false) => universal("933532a4fcc9baf4fa0491de14d08ed7"),
        // Standard can be neither unlit nor additive, and its two twins for particles can.
        (false, true) => built_in(211),
        (false, false) => built_in(if material.transparency == Transparency::Additive { 210 } else { 46 }),
    }
}

/// `texture` gives the saved texture for a linked one, and `packed` is that for metal and smoothness.
pub fn text(
    material: &Material,
    name: &str,
    is_universal: bool,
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
    ];
    let mut keywords: Vec<_> = keywords.into_iter().flatten().map(String::from).collect();
    keywords.sort();
    let slot = |name: &str, map: Option<&Map>, saved: Option<Reference>| {
        let [[wide, _], [_, high], [x, y]] = map.map_or([[1.0, 0.0], [0.0, 1.0], [0.0; 2]], |it| it.transform);
        format!(
            "{name}:\n        m_Texture: {}\n        m_Scale: {{x: {wide}, y: {high}}}\n        \
             m_Offset: {{x: {x}, y: {y}}}",
            yaml::reference(saved.unwrap_or(Reference::Null)),
        )
    };
    let mut slots = Vec::from(SLOTS.map(|(role, names)| {
        let map = material.maps.get(role);
        slot(names[usize::from(is_universal)], map, map.map(|it| texture(it.texture)))
    }));
    slots.push(slot("_MetallicGlossMap", finish::leading_map(material), packed));
    slots.sort();
    // URP marks its emission as HDR, and Unity does not decode such colours.
    let emission = if is_universal { material.emission.to_linear() } else { material.emission.to_srgb() };
    let colors = [
        (if is_universal { "_BaseColor" } else { "_Color" }, material.base_color.to_srgb()),
        ("_EmissionColor", emission),
    ];
    [
        yaml::HEADER.into(),
        yaml::object(21, 2_100_000, "Material").replacen("  m_Object", "  serializedVersion: 8\n  m_Object", 1),
        format!("{}  m_Shader: {}\n", yaml::name(name), shader(material, is_universal)),
        yaml::list("  ", "m_ValidKeywords", keywords),
        // Unity switches emission off under the flag 4, which says that it is black.
        format!("  m_LightmapFlags: {}\n", if material.emission == Color::BLACK { 4 } else { 2 }),
        format!("  m_CustomRenderQueue: {queue}\n  stringTagMap:\n    RenderType: {render_type}\n"),
        "  m_SavedProperties:\n    serializedVersion: 3\n".into(),
        yaml::list("    ", "m_TexEnvs", slots),
        "    m_Ints: []\n".into(),
        yaml::list("    ", "m_Floats", numbers.iter().map(|(name, number)| format!("{name}: {number}"))),
        yaml::list(
            "    ",
            "m_Colors",
            colors.map(|(name, [r, g, b, a])| format!("{name}: {{r: {r}, g: {g}, b: {b}, a: {a}}}")),
        ),
    ]
    .concat()
}
