//! Meshes and materials.

use std::sync::Arc;

use butai_formats::Material;
use butai_scene::{Mesh, Reference, Space};
use butai_testkit::yaml;
use glam::Vec3;

use crate::set::*;

fn map(name: &str, texture: &str, scale: f32) -> String {
    format!("m_TexEnvs: [{{{name}: {{m_Texture: {texture}, m_Scale: {{x: {scale}, y: {scale}}}}}}}]")
}

#[test]
fn the_nearest_surface_is_seen_in_any_space() {
    let mut set = Set::new();
    let (red, green, flag) = (set.unlit(RED), set.unlit([40, 128, 200]), set.flag(2800000));
    let flag = set.material(UNLIT, &map("_BaseMap", &flag, 1.0));
    set.node("Near").at([-2.0, 2.0, -1.0]).mesh(CUBE, &[&red]);
    set.node("Far").at([-2.0, 2.0, 3.0]).scaled([3.0; 3]).mesh(CUBE, &[&green]);
    set.node("Flag").at([2.0, -2.0, 0.0]).scaled([2.0; 3]).mesh(QUAD, &[&flag]);
    set.node("Turned away").at([2.0, 2.0, 0.0]).turned(Vec3::Y, 180.0).mesh(QUAD, &[&red]);
    for space in [Space::UNITY, Space::OPENGL, Space::BLENDER, Space::MAYA, Space::UNREAL] {
        let mut shown = set.show_in(space);
        shown.expect([([-2.0, 2.0], RED), ([-1.0, 1.0], [40, 128, 200]), ([2.0, 2.0], BLACK)]);
        shown.expect([([1.5, -1.5], RED), ([2.5, -1.5], GREEN), ([1.5, -2.5], BLUE), ([2.5, -2.5], WHITE)]);
        assert_eq!([[-2.0, 2.0], [-1.0, 1.0], [2.0, 2.0]].map(|at| shown.picked(at).to_owned()), ["Near", "Far", ""]);
    }
}

#[test]
fn a_mirrored_object_shows_its_front_and_is_lit_like_its_twin() {
    let mut set = Set::new();
    let flag = set.flag(2800000);
    let (flag, white) = (set.material(UNLIT, &map("_BaseMap", &flag, 1.0)), set.material(STANDARD, ""));
    set.node("Mirror").scaled([-2.0, 2.0, 2.0]);
    set.node("Flag").under("Mirror").at([0.0, 1.0, 0.0]).mesh(QUAD, &[&flag]);
    set.node("Twice").under("Mirror").at([1.25, 1.0, 0.0]).scaled([-1.0, 1.0, 1.0]).mesh(QUAD, &[&flag]);
    set.node("Plain").at([-2.0, -2.0, 0.0]).mesh(CUBE, &[&white]);
    set.node("Mirrored").at([2.0, -2.0, 0.0]).scaled([1.0, 1.0, -1.0]).mesh(CUBE, &[&white]);
    set.node("Sun").turned(Vec3::Y, 60.0).with(108, "Light", "m_Type: 1\nm_Shadows: {m_Type: 0}");
    let mut shown = set.show();
    shown.expect([([-0.5, 2.5], GREEN), ([0.5, 2.5], RED), ([-3.0, 2.5], RED)]);
    // Half of the light is 188 in sRGB.
    shown.expect([([-2.0, -2.0], [188; 3]), ([2.0, -2.0], [188; 3])]);
}

#[test]
fn alpha_cuts_blends_and_adds() {
    let mut set = Set::new();
    let half = |floats: &str| format!("m_Floats: [{floats}], m_Colors: [{{_BaseColor: {}}}]", written(RED, 0.5));
    let holed = set.image(2800000, 2, &[[0, 255, 0, 255], [255, 255, 255, 40]], "a: 0");
    let materials = [
        set.unlit(BLUE),
        set.material(UNLIT, &half("")),
        set.material(UNLIT, &half("{_Surface: 1}")),
        set.material(UNLIT, &half("{_Surface: 1}, {_Blend: 2}")),
        set.material(UNLIT, &format!("m_Floats: [{{_AlphaClip: 1}}], {}", map("_BaseMap", &holed, 1.0))),
        set.material(UNLIT, &format!("m_Floats: [{{_Surface: 1}}], {}", map("_BaseMap", &holed, 0.1))),
    ];
    set.node("Wall").at([0.0, 0.0, 5.0]).scaled([8.0; 3]).mesh(QUAD, &[&materials[0]]);
    for (at, material) in (0u8..).zip(&materials[1..5]) {
        set.node(&at.to_string()).at([f32::from(at) * 2.0 - 3.0, 2.0, 0.0]).scaled([2.0; 3]).mesh(QUAD, &[material]);
    }
    // The nearer one comes first in the file, and must be drawn last.
    set.node("Near").at([0.0, -2.0, 0.0]).mesh(QUAD, &[&materials[2]]);
    set.node("Far").at([0.0, -2.0, 1.0]).mesh(QUAD, &[&materials[5]]);
    let mut shown = set.show();
    shown.expect([([-3.0, 2.0], RED), ([-1.0, 2.0], [188, 0, 188]), ([1.0, 2.0], [188, 0, 255])]);
    shown.expect([([2.5, 2.0], GREEN), ([3.5, 2.0], BLUE), ([0.0, -2.0], [188, 188, 0])]);
    assert_eq!([2.5, 3.5].map(|x| shown.picked([x, 2.0]).to_owned()), ["3", "Wall"]);
}

#[test]
fn a_normal_map_tilts_the_surface_with_or_without_tangents() {
    let mut set = Set::new();
    // Its left half leans left and its right half leans up, each by 45 degrees.
    let bumps = set.image(2800000, 2, &[[37, 128, 218, 255], [128, 218, 218, 255]], "textureType: 1");
    let bumpy = set.material(STANDARD, &format!("m_Floats: [{{_Glossiness: 0}}], {}", map("_BumpMap", &bumps, 1.0)));
    set.node("Wall").at([0.0, 2.0, 0.0]).scaled([4.0, 2.0, 1.0]).mesh(QUAD, &[&bumpy]);
    set.node("Mirrored").at([0.0, -2.0, 0.0]).scaled([-4.0, 2.0, 1.0]).mesh(QUAD, &[&bumpy]);
    set.node("Sun at the left").turned(Vec3::Y, 45.0).with(108, "Light", "m_Type: 1");
    let mut shown = set.show();
    let wanted = [([-1.0, 2.0], WHITE), ([1.0, 2.0], [188; 3]), ([-1.0, -2.0], [188; 3]), ([1.0, -2.0], BLACK)];
    shown.expect(wanted);

    let quad = shown.scene.find("Wall").unwrap().node().unwrap().mesh().unwrap().mesh;
    let mut bare = butai_formats::built_in_mesh(quad, Space::UNITY).unwrap();
    (bare.tangents, bare.normals) = Default::default();
    shown.stage.set_mesh(quad, Some(bare.into()));
    shown.expect(wanted);
}

#[test]
fn what_is_unknown_or_missing_has_a_stand_in() {
    let mut set = Set::new();
    let colors = format!("m_Colors: [{{_Base_Color_: {}}}, {{_Color: {}}}]", written(GREEN, 1.0), written(RED, 1.0));
    let custom = set.material(&yaml::external(70, 4800000), &colors);
    let broken = set.asset("Broken.fbx", 1, "");
    set.node("Custom").at([-2.0, 2.0, 0.0]).mesh(CUBE, &[&custom]);
    set.node("No material").at([2.0, 2.0, 0.0]).mesh(CUBE, &[&yaml::external(71, 2100000)]);
    set.node("No mesh").at([-1.94, -2.06, 0.0]).mesh(&yaml::external(72, 1), &[&custom]);
    set.node("Nor this").at([9.0, 0.0, 0.0]).mesh(&yaml::external(72, 1), &[&custom]);
    set.node("Broken").at([2.06, -2.06, 0.0]).mesh(&broken, &[&custom]);
    set.node("Empty slot").mesh("{fileID: 0}", &[&custom]);
    set.node("Nowhere").at([f32::NAN, 0.0, 0.0]).mesh(CUBE, &[&custom]);
    let mut shown = set.show();
    let [custom, plain, marker, nothing] = shown.colors([[-2.0, 2.0], [2.0, 2.0], [-2.0, -2.0], [0.0, 0.0]]);
    assert!(custom[1] > 150 && custom[0] < 60, "{custom:?}");
    assert!(plain[0] > 100 && plain[0].abs_diff(plain[2]) < 12, "{plain:?}");
    assert!(marker[0] > 80 && marker[1] == 0 && marker[2] > 80, "{marker:?}");
    assert_eq!((nothing, shown.picked([2.0, -2.0])), (BLACK, "Broken"));
    let missing = |what, number, nodes| format!("the {what} {} is missing; {nodes} it", yaml::guid(number));
    let (material, broken) =
        (missing("material", 71, "`No material` needs"), "Assets/Broken.fbx: the file is empty; `Broken` needs it");
    let made = "a mesh is unset, and one that a script may make is not drawn; `Empty slot` needs it";
    assert_eq!(shown.problems(), [made, &material, &missing("mesh", 72, "`No mesh` and 1 more node need"), broken]);

    // A node that is mended, or hidden, is named no more.
    let filter = shown.scene.find("No mesh:MeshFilter").unwrap().object();
    let patch = butai_scene::Patch::set(filter, "m_Mesh", butai_scene::Reference::Null).unwrap();
    shown.scene.apply(&patch).unwrap();
    shown.stage.apply(&shown.scene, &patch);
    shown.stage.set_visible(shown.id("Broken"), Some(false));
    let made = made.replace("`Empty slot` needs", "`No mesh` and 1 more node need");
    assert_eq!(shown.problems(), [made, material, missing("mesh", 72, "`Nor this` needs")]);
}

#[test]
fn a_mesh_and_a_material_can_be_stored_in_the_scene() {
    let hex = |numbers: &[f32]| -> String {
        numbers.iter().flat_map(|it| it.to_le_bytes()).map(|byte| format!("{byte:02x}")).collect()
    };
    let mesh = format!(
        "m_Name: Kite\nserializedVersion: 10\n\
         m_SubMeshes: [{{firstByte: 0, indexCount: 3}}, {{firstByte: 6, indexCount: 3}}]\n\
         m_IndexBuffer: 000001000200020003000000\nm_VertexData: {{m_VertexCount: 4, _typelessdata: {}, \
         m_Channels: [{{stream: 0, offset: 0, format: 0, dimension: 3}}]}}",
        hex(&[0.0, -3.0, 0.0, -3.0, 0.0, 0.0, 0.0, 3.0, 0.0, 3.0, 0.0, 0.0]),
    );
    let material =
        format!("m_Shader: {UNLIT}\nm_SavedProperties: {{m_Colors: [{{_BaseColor: {}}}]}}", written(BLUE, 1.0));
    let mut set = Set::new();
    let red = set.unlit(RED);
    set.loose = vec![yaml::object(43, "Mesh", 7, &mesh), yaml::object(21, "Material", 8, &material)];
    set.node("Kite").mesh("{fileID: 7}", &[&red, "{fileID: 8}"]);
    set.show().expect([([-1.0, 0.0], RED), ([1.0, 0.0], BLUE), ([2.5, 2.5], BLACK)]);

    set.loose[0] = set.loose[0].replace("Count: 4", "Count: 40");
    assert!(set.show().problems()[0].contains("the mesh `Kite` cannot be drawn: its data cannot be read"));
}

#[test]
fn meshes_and_materials_from_memory_win_and_bad_ones_do_no_harm() {
    let mut set = Set::new();
    let red = set.unlit(RED);
    set.node("Thing").scaled([2.0; 3]).mesh(CUBE, &[&red]);
    let mut shown = set.show();
    let view = shown.scene.nodes().find_map(|node| node.mesh()).unwrap();
    let triangle = |x: f32, last: u32| {
        let mut mesh = Mesh::default();
        (mesh.positions, mesh.indices) =
            (vec![[x - 1.0, -1.0, 0.0], [x, 1.0, 0.0], [x + 1.0, -1.0, 0.0]], vec![0, 1, last]);
        Some(Arc::new(mesh))
    };
    let mut green = Material::default();
    (green.unlit, green.base_color) = (true, color(GREEN));
    shown.stage.set_material(view.materials[0], Some(green));
    for x in [-1.0, 1.0] {
        shown.stage.set_mesh(view.mesh, triangle(x, 2));
        shown.expect([([x * 2.0, 0.0], GREEN), ([-x * 2.0, 0.0], BLACK)]);
    }
    for bad in [triangle(0.0, 9), triangle(f32::NAN, 2), Some(Arc::default())] {
        shown.stage.set_mesh(view.mesh, bad);
        shown.expect([([0.0, 0.0], BLACK)]);
    }
    shown.stage.set_mesh(view.mesh, None);
    shown.stage.set_material(view.materials[0], None);
    shown.stage.set_material(Reference::Null, None);
    shown.expect([([0.0, 0.0], RED)]);
}

#[test]
fn only_the_finest_level_of_detail_is_drawn() {
    let mut set = Set::new();
    let red = set.unlit(RED);
    let level = |id| format!("{{renderers: [{{renderer: {{fileID: {id}}}}}]}}");
    set.node("Fine").at([-2.0, 0.0, 0.0]).mesh(CUBE, &[&red]);
    set.node("Coarse").at([2.0, 0.0, 0.0]).mesh(CUBE, &[&red]);
    set.node("Group").with(205, "LODGroup", &format!("m_LODs: [{}, {}]", level(103), level(203)));
    set.show().expect([([-2.0, 0.0], RED), ([2.0, 0.0], BLACK)]);
}
