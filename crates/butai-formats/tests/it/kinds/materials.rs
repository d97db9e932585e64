//! Unity's materials.

use butai_formats::{Material, Transparency};
use butai_runtime::ErrorKind;
use butai_scene::{Color, Space};
use butai_testkit::{Scratch, yaml};

use super::open;
use super::textures::picture;

const STANDARD: &str = "{fileID: 46, guid: 0000000000000000f000000000000000, type: 0}";
const URP_LIT: &str = "{fileID: 4800000, guid: 933532a4fcc9baf4fa0491de14d08ed7, type: 3}";
const CUSTOM: &str = "{fileID: 4800000, guid: 11111111111111111111111111111111, type: 3}";

fn material(shader: &str, fields: &str, saved: &str) -> String {
    let head = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!21 &2100000\nMaterial:\n  m_Name: Paint";
    format!("{head}\n  m_Shader: {shader}\n{fields}  m_SavedProperties:\n{saved}")
}

fn slot(texture: u32) -> String {
    let texture = format!("{{fileID: 2800000, guid: {}, type: 3}}", yaml::guid(texture));
    format!("{{m_Texture: {texture}, m_Scale: {{x: 2, y: 3}}, m_Offset: {{x: 0.5, y: 0}}}}")
}

#[test]
fn each_shader_heeds_its_own_properties() {
    let saved = format!(
        "    m_TexEnvs:\n    - _MainTex: {}\n    - _BumpMap: {}\n    - _BaseMap: {{m_Texture: {{fileID: 0}}}}\n    \
         m_Floats:\n    - _Mode: 1\n    - _Cutoff: 0.25\n    - _Surface: 1\n    - _Glossiness: 0.75\n    - _Smoothness: 0\n    \
         m_Colors:\n    - _Color: {{r: 1, g: 0, b: 0, a: 1}}\n    - _BaseColor: {{r: 0, g: 1, b: 0, a: 0.5}}\n    \
         - _EmissionColor: {{r: 1, g: 1, b: 1, a: 1}}\n",
        slot(1),
        slot(99)
    );
    let project = Scratch::unity();
    project.asset("Assets/Flag.png", 1, picture("png"));
    project.asset("Assets/Standard.mat", 2, material(STANDARD, "  m_ShaderKeywords: _A _EMISSION\n", &saved));
    project.asset("Assets/Lit.mat", 3, material(URP_LIT, "", &saved));
    project.asset("Assets/Custom.mat", 4, material(CUSTOM, "  m_CustomRenderQueue: 3000\n", &saved));
    let assets = open(&project.root(), Space::UNITY);
    let [standard, lit, custom] = ["Standard", "Lit", "Custom"]
        .map(|name| assets.load::<Material>(&format!("Assets/{name}.mat")).wait().unwrap());

    assert_eq!((standard.base_color.to_srgb(), standard.roughness), ([1.0, 0.0, 0.0, 1.0], 0.25));
    assert_eq!((standard.transparency, standard.emission), (Transparency::Cutout(0.25), Color::WHITE));
    let main = standard.base_map.as_ref().unwrap();
    assert_eq!((main.texture.get().unwrap().width(), main.transform), (16, [[2.0, 0.0], [0.0, 3.0], [0.5, 0.0]]));
    assert_eq!(standard.normal_map.as_ref().unwrap().texture.get().unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!((standard.number("_Surface"), standard.textures().count()), (Some(1.0), 2));

    assert_eq!((lit.base_color.to_srgb(), lit.roughness), ([0.0, 1.0, 0.0, 0.5], 1.0));
    assert_eq!((lit.transparency, lit.emission, lit.base_map.is_none()), (Transparency::Blend, Color::BLACK, true));
    assert_eq!((custom.transparency, custom.base_map.is_some()), (Transparency::Blend, true));
    assert!(assets.load::<Material>("Assets/Flag.png").wait().unwrap_err().cause().contains("not a material"));
}

#[test]
fn an_unknown_shader_s_names_are_found_in_any_spelling() {
    let saved = "    m_Floats:\n    - _ZWrite: 0\n    - _DstBlend: 10\n    \
                 m_Colors:\n    - _Color: {r: 1, g: 1, b: 1, a: 1}\n    - _base_Color_: {r: 0, g: 0, b: 1, a: 1}\n";
    let project = Scratch::unity();
    project.asset("Assets/Plate.mat", 1, material(CUSTOM, "", saved));
    let plate = open(&project.root(), Space::UNITY).load::<Material>("Assets/Plate.mat").wait().unwrap();
    assert_eq!((plate.base_color.to_srgb(), plate.transparency), ([0.0, 0.0, 1.0, 1.0], Transparency::Blend));
}

#[test]
fn a_variant_inherits_and_old_files_are_read() {
    let old = "    m_Floats:\n      data:\n        first: {name: _Metallic}\n        second: 1\n      data:\n        \
               first: {name: _Mode}\n        second: 2\n";
    let parent = |number| format!("  m_Parent: {{fileID: 2100000, guid: {}, type: 2}}\n", yaml::guid(number));
    let project = Scratch::unity();
    project.asset("Assets/Old.mat", 1, material(STANDARD, "", old));
    project.asset("Assets/Variant.mat", 2, material(STANDARD, &parent(1), "    m_Floats:\n    - _Mode: 0\n"));
    project.asset("Assets/Loop.mat", 3, material(STANDARD, &parent(3), "    m_Floats: []\n"));
    let assets = open(&project.root(), Space::UNITY);
    let load = |name: &str| assets.load::<Material>(name).wait().map(|it| (it.metallic, it.transparency));
    assert_eq!(load("Assets/Old.mat"), Ok((1.0, Transparency::Blend)));
    assert_eq!(load("Assets/Variant.mat"), Ok((1.0, Transparency::Opaque)));
    assert!(load("Assets/Loop.mat").unwrap_err().cause().contains("depends on it"));
}
