//! What a Unity material's properties mean, without reading its shader.
//!
//! A material keeps the properties of every shader that it ever had. So for the shaders of Unity and URP, only
//! that shader's own names are heeded; for others, the usual names are tried in turn.

use butai_scene::{Color, Reference, Transparency};

use super::{Material, TextureSlot};

#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// Standard and its particle twins, in which `_Mode` says how they blend.
    Standard,
    /// An older built-in shader, which always blends in one way.
    Fixed(Transparency),
    Universal,
    Unknown,
}

const UNLIT_COLOR: i64 = 10755;

/// The shader's family, and whether it ignores lights.
fn family(shader: Reference) -> (Family, bool) {
    use {Family::*, Transparency::*};
    let Some((asset, id)) = shader.asset() else { return (Unknown, false) };
    if asset.is_built_in() {
        return match id.0 {
            // Standard; Particles/Standard; the old particle shaders; Unlit, Sprites and UI; Transparent.
            45..=47 | 210 => (Standard, false),
            211 => (Standard, true),
            200..=202 | 10720 => (Fixed(Additive), true),
            203 | 10721 | 10750 | 10753 | 10760 | 10770 => (Fixed(Blend), true),
            30..=34 => (Fixed(Blend), false),
            10751 => (Fixed(Cutout(0.5)), true),
            10752 | UNLIT_COLOR => (Fixed(Opaque), true),
            _ => (Unknown, false),
        };
    }
    match u128::from_be_bytes(asset.to_bytes()) {
        // Lit, ComplexLit, SimpleLit, ParticlesLit, ParticlesSimpleLit
        0x933532a4fcc9baf4fa0491de14d08ed7
        | 0xee7e4c9a5f6364b688a332c67fc32cca
        | 0x8d2bb70cbf9db8d4da26e15b26e74248
        | 0xb7839dad95683814aa64166edc107ae2
        | 0x8516d7a69675844a7a0b7095af7c46af => (Universal, false),
        // Unlit, ParticlesUnlit, BakedLit
        0x650dd9526735d5b46b79224bc6e94025
        | 0x0406db5a14f94604a8c57ccfbc9f3b46
        | 0x0ca6dca7396eb48e5849247ffd444914 => (Universal, true),
        // Sprite-Lit-Default, Sprite-Unlit-Default
        0xe260cfa7296ee7642b167f1eb5be5023 | 0x13c02b14c4d048fa9653293d54f6e0e1 => (Fixed(Blend), true),
        _ => (Unknown, false),
    }
}

/// Fills the fields that most shaders share from the material's properties.
pub(super) fn interpret(material: Material, render_type: Option<&str>) -> Material {
    let (family, unlit) = family(material.shader);
    let (colors, maps): (&[&str], &[&str]) = match family {
        Family::Universal => (&["_BaseColor"], &["_BaseMap"]),
        Family::Standard | Family::Fixed(_) => (&["_Color"], &["_MainTex"]),
        Family::Unknown => (
            &["_BaseColor", "_MainColor", "_AlbedoColor", "_Color", "_TintColor", "_Tint"],
            &["_BaseMap", "_BaseColorMap", "_MainTex", "_MainTexture", "_AlbedoMap", "_Albedo", "_DiffuseMap"],
        ),
    };
    let [colors, maps] = [colors, maps].map(|names| match family {
        Family::Unknown => names.iter().flat_map(|name| spellings(&material, name)).collect(),
        _ => names.to_vec(),
    });
    let color = |names: &[&str]| names.iter().find_map(|name| material.vector(name));
    let number = |names: &[&str]| names.iter().find_map(|name| material.number(name));
    let map = |names: &[&str]| names.iter().find_map(|name| material.texture(name)).cloned();
    let built_in = material.shader.asset().filter(|(asset, _)| asset.is_built_in()).map(|(_, id)| id.0);
    let base_color = match built_in {
        // The old particle shaders double their tint, and these others have no colour.
        Some(200 | 203) => {
            color(&["_TintColor"]).map(|tint| Color::from_linear(Color::from_srgb(tint).to_linear().map(|it| it * 2.0)))
        }
        Some(10720 | 10721 | 10750..=10752) => None,
        _ => color(&colors).map(Color::from_srgb),
    };
    let base_map = map(&maps).filter(|_| built_in != Some(UNLIT_COLOR));

    // Unity's own shaders read every map at the coordinates of the main one.
    let is_tiled_as_one = matches!(family, Family::Standard | Family::Universal);
    let tiling = base_map.as_ref().filter(|_| is_tiled_as_one).map(|slot| slot.transform);
    let tiled = |slot: TextureSlot| TextureSlot { transform: tiling.unwrap_or(slot.transform), ..slot };
    let glows = material.keywords.iter().any(|it| it == "_EMISSION");
    // URP marks its emission as HDR, and Unity does not decode such colours.
    let emission = if family == Family::Universal { Color::from_linear } else { Color::from_srgb };
    let smoothness: &[&str] =
        if family == Family::Standard { &["_Glossiness"] } else { &["_Smoothness", "_Glossiness"] };
    Material {
        base_color: base_color.unwrap_or(Color::WHITE),
        normal_map: map(&["_BumpMap", "_NormalMap"]).filter(|_| !unlit).map(tiled),
        normal_scale: number(&["_BumpScale", "_NormalScale"]).unwrap_or(1.0),
        metallic: number(&["_Metallic"]).unwrap_or(0.0),
        roughness: 1.0 - number(smoothness).unwrap_or(0.5),
        emission: color(&["_EmissionColor"]).filter(|_| glows).map_or(Color::BLACK, emission),
        emission_map: map(&["_EmissionMap"]).filter(|_| glows).map(tiled),
        transparency: transparency(&material, family, render_type),
        double_sided: number(&["_Cull", "_CullMode"]) == Some(0.0)
            || matches!(family, Family::Fixed(Transparency::Blend | Transparency::Additive) if unlit),
        base_map,
        unlit,
        ..material
    }
}

/// The material's properties that have this name but for case and underscores, such as `_Base_Color_`. The name itself
/// comes first.
fn spellings<'a>(material: &'a Material, name: &'a str) -> impl Iterator<Item = &'a str> {
    let letters = |name: &'a str| name.bytes().filter(|&it| it != b'_').map(|it| it.to_ascii_lowercase());
    let others = material.properties.keys().map(String::as_str).filter(move |own| letters(own).eq(letters(name)));
    std::iter::once(name).chain(others)
}

fn transparency(material: &Material, family: Family, render_type: Option<&str>) -> Transparency {
    let number = |name| material.number(name).map(|number| number as i32);
    let has = |keyword| material.keywords.iter().any(|it| it == keyword);
    let cutout = Transparency::Cutout(material.number("_Cutoff").unwrap_or(0.5));
    let queue = material.render_queue.unwrap_or(0);
    let is_see_through = number("_ZWrite") == Some(0) && number("_DstBlend").is_some_and(|factor| factor != 0);
    match family {
        Family::Fixed(Transparency::Cutout(_)) => cutout,
        Family::Fixed(fixed) => fixed,
        Family::Standard => match number("_Mode").unwrap_or(0) {
            0 => Transparency::Opaque,
            1 => cutout,
            4 => Transparency::Additive,
            _ => Transparency::Blend,
        },
        Family::Universal => match [number("_Surface"), number("_Blend"), number("_AlphaClip")] {
            [Some(1), Some(2), _] => Transparency::Additive,
            [Some(1), ..] => Transparency::Blend,
            [.., Some(1)] => cutout,
            _ => Transparency::Opaque,
        },
        Family::Unknown
            if render_type == Some("Transparent")
                || queue > 2500
                || is_see_through
                || has("_SURFACE_TYPE_TRANSPARENT") =>
        {
            const ONE: i32 = 1;
            if number("_DstBlend") == Some(ONE) { Transparency::Additive } else { Transparency::Blend }
        }
        Family::Unknown if render_type == Some("TransparentCutout") || queue >= 2450 || has("_ALPHATEST_ON") => cutout,
        Family::Unknown => Transparency::Opaque,
    }
}
