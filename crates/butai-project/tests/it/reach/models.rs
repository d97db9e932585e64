//! The textures and materials that models find by name.

use std::collections::BTreeSet;

use butai_project::{Asset, LinkKind, Options, Project};
use butai_scene::Reference;
use butai_testkit::fbx::Fbx;
use butai_testkit::yaml::{external, meta};
use butai_testkit::{Scratch, media};

use super::{NONE, data, packed, relocate, removal, shipping, sorted_unused};
use crate::open;

const EXTERNAL: &str = "materialLocation: 0";

/// A project whose scene uses this model, which has these settings for its materials.
fn with_model(path: &str, content: impl AsRef<[u8]>, settings: &str) -> Scratch {
    let scratch = shipping(&format!("mesh: {}", external(3, 4300000)));
    scratch.write(path, content);
    let settings = settings.replace('\n', "\n    ");
    scratch.write(&format!("{path}.meta"), meta(3) + &format!("ModelImporter:\n  materials:\n    {settings}\n"));
    scratch
}

/// A mesh whose material `oak` has the texture `bark`.
fn plank() -> Vec<u8> {
    let mut fbx = Fbx::default();
    let node = fbx.mesh("Plank", 0, &[0]) - 1;
    let material = fbx.add("Material", "oak", "", node, "");
    let texture = fbx.add("Texture", "file1", "", 0, "RelativeFilename: \"maps/bark.tga\"");
    fbx.link_property(texture, material, "DiffuseColor");
    fbx.add("Material", "unassigned", "", 0, "");
    fbx.bytes()
}

fn materials(scratch: &Scratch, paths: &[&str]) {
    (10..).zip(paths).for_each(|(number, path)| scratch.asset(&format!("Assets/{path}.mat"), number, data("")));
}

/// The materials that the index links the model to by name, which must be those that its import refers to.
fn linked(model: Asset<'_>) -> BTreeSet<String> {
    let is_material = |asset: &Asset<'_>| asset.name().ends_with(".mat");
    let (mut named, mut written) = (BTreeSet::new(), BTreeSet::new());
    for used in model.dependencies() {
        let list = if used.kind == LinkKind::Name { &mut named } else { &mut written };
        list.extend(used.asset.filter(is_material).map(Asset::path));
    }
    let (resolved, mut imported) = (model.resolve().unwrap(), BTreeSet::new());
    for slots in resolved.scene().objects().filter_map(|found| found.object().properties().get("m_Materials")) {
        for slot in slots.children() {
            let Some(Reference::Asset(guid, _)) = slot.reference() else { continue };
            imported.extend(model.project().asset(guid).filter(is_material).map(Asset::path));
        }
    }
    assert_eq!(named, &imported - &written, "{model:?}");
    named
}

#[test]
fn the_index_finds_the_material_that_the_importer_finds() {
    let all = ["Art/Materials/Oak", "Materials/Oak", "Materials/BARK", "Far/Plank-oak", "Materials/unassigned"];
    let cases = [
        ("materialName: 0\nmaterialSearch: 0", Some("Art/Materials/Oak")),
        ("materialName: 0\nmaterialSearch: 1", Some("Materials/BARK")),
        ("materialName: 1\nmaterialSearch: 2", Some("Art/Materials/Oak")),
        ("materialName: 2\nmaterialSearch: 1", None),
        ("materialName: 2\nmaterialSearch: 2", Some("Far/Plank-oak")),
        ("materialLocation: 1", None),
        ("importMaterials: 0", None),
    ];
    let scratch = with_model("Assets/Art/Plank.fbx", plank(), "");
    materials(&scratch, &all);
    // One cache serves all, since a change of the meta alone must move the link.
    for (settings, expected) in cases {
        let text = meta(3) + &format!("ModelImporter:\n  materials:\n    {}\n", settings.replace('\n', "\n    "));
        scratch.write("Assets/Art/Plank.fbx.meta", text);
        let project = open(&scratch);
        let expected = BTreeSet::from_iter(expected.map(|path| format!("Assets/{path}.mat")));
        assert_eq!(linked(project.find("Assets/Art/Plank.fbx").unwrap()), expected, "{settings}");
    }
}

#[test]
fn the_index_and_the_importer_agree_on_real_models() {
    let mut found = 0;
    for (_, root) in butai_testkit::projects() {
        let mut options = Options::default();
        options.cache = None;
        let project = Project::open_with(root, options).unwrap();
        let models = project
            .assets()
            .filter(|file| file.name().to_lowercase().ends_with(".fbx") && !file.is_opaque() && file.size() > 0);
        found += models.map(|model| linked(model).len()).sum::<usize>();
    }
    assert!(found > 0 || butai_testkit::data().is_none());
}

#[test]
fn a_material_that_is_found_ships_and_is_not_removed() {
    let scratch = with_model("Assets/Plank.fbx", plank(), EXTERNAL);
    materials(&scratch, &["Materials/Oak", "Materials/Pine", "Far/Oak"]);
    assert_eq!(sorted_unused(&scratch), ["Oak.mat", "Pine.mat"]);
    assert_eq!(packed(&scratch).0, ["Main.unity", "Oak.mat", "Plank.fbx"]);
    assert_eq!(removal(&scratch, "Assets/Materials/Oak.mat").0, ["Assets/Plank.fbx:0"]);

    let remap = "  externalObjects:\n  - first:\n      type: UnityEngine:Material\n      name: oak\n    second: ";
    scratch.replace(
        "Assets/Plank.fbx.meta",
        "  materials:",
        &format!("{remap}{}\n  materials:", external(11, 2100000)),
    );
    assert_eq!(packed(&scratch).0, ["Main.unity", "Pine.mat", "Plank.fbx"]);
}

#[test]
fn a_slot_that_finds_nothing_leaves_the_materials_around_it_in_doubt() {
    let scratch = with_model("Assets/Plank.fbx", plank(), EXTERNAL);
    materials(&scratch, &["Materials/Pine", "Far/Elm"]);
    assert_eq!(sorted_unused(&scratch), ["Elm.mat", "Pine.mat? Assets/Plank.fbx may find it by its name"]);
}

#[test]
fn a_mesh_without_a_material_finds_the_one_that_unity_made_for_it() {
    let mut fbx = Fbx::default();
    fbx.mesh("Bare", 0, &[0]);
    let scratch = with_model("Assets/Bare.fbx", fbx.bytes(), "importMaterials: 1");
    materials(&scratch, &["Materials/No Name"]);
    assert_eq!(linked(open(&scratch).find("Assets/Bare.fbx").unwrap()).len(), 1);
}

#[test]
fn a_model_is_packed_again_when_its_materials_change_and_it_does_not() {
    let mut fbx = Fbx::default();
    let node = fbx.mesh("Plank", 0, &[0]) - 1;
    fbx.add("Material", "oak", "", node, "");
    fbx.mesh("Bare", 0, &[0]);
    let scratch = with_model("Assets/Plank.fbx", fbx.bytes(), "materialImportMode: 2\nmaterialLocation: 0");
    let universal = "m_Script: {fileID: 11500000, guid: bf2edee5c58d82540a51f03df9d42094, type: 3}";
    scratch.asset("Assets/Pipeline.asset", 20, data(universal));
    let graphics = data(&format!("m_CustomRenderPipeline: {}", external(20, 11400000)));
    let edits: [&dyn Fn(); 3] = [&|| {}, &|| materials(&scratch, &["Materials/Oak"]), &|| {
        scratch.write("ProjectSettings/GraphicsSettings.asset", &graphics)
    }];
    for edit in edits {
        edit();
        crate::packing::pack(&scratch);
        crate::packing::reopened(&scratch);
    }
}

#[test]
fn a_move_or_copy_must_leave_the_model_its_material() {
    let scratch = with_model("Assets/Art/Plank.fbx", plank(), EXTERNAL);
    materials(&scratch, &["Art/Materials/Oak", "Other"]);
    let project = open(&scratch);
    let cases = [
        ("Art/Materials/Oak.mat", "Art/Materials/Elm.mat", 1, 0),
        ("Art/Materials/Oak.mat", "Materials/OAK.mat", 0, 0),
        ("Art/Plank.fbx", "Plank.fbx", 1, 1),
        ("Art/Plank.fbx", "Art/Wood/Beam.fbx", 0, 0),
        ("Art", "World", 0, 0),
        ("Other.mat", "Materials/Bark.mat", 1, 1),
    ];
    for (from, to, by_move, by_copy) in cases {
        let (asset, to) = (project.find(&format!("Assets/{from}")).unwrap(), format!("Assets/{to}"));
        let broken = [asset.plan_move(&to), asset.plan_copy(&to)].map(|plan| plan.unwrap().breakages().len());
        assert_eq!(broken, [by_move, by_copy], "{from} to {to}");
    }
}

#[test]
fn a_texture_of_another_type_or_one_that_was_extracted_is_not_certainly_unused() {
    let scratch = with_model("Assets/Art/Plank.fbx", plank(), "materialLocation: 1");
    scratch.asset("Assets/Far/Bark.png", 10, "x");
    scratch.asset("Assets/Far/Leaf.png", 11, "x");
    let guess = "Bark.png? Assets/Art/Plank.fbx may find it by its name";
    assert_eq!(sorted_unused(&scratch), [guess, "Leaf.png"]);

    scratch.write("Assets/Art/Plank.fbx", media::ascii_fbx("maps/Bark.png", Some("AAAA")));
    assert_eq!(sorted_unused(&scratch), [guess, "Leaf.png"]);
    relocate(&scratch, "Assets/Far", "Assets/Art/Plank.fbm");
    assert_eq!(sorted_unused(&scratch), ["Leaf.png"]);
}

#[test]
fn the_images_of_a_collada_model_are_references() {
    let text = "<COLLADA><library_images>\n<image id=\"a\"><init_from>Textures/Bark.png</init_from></image>\n\
                <image id=\"b\"><init_from>file:///C:/art/Leaf.png</init_from></image></library_images></COLLADA>";
    let scratch = with_model("Assets/Tree.dae", text, "materialLocation: 1");
    for (number, name) in (10..).zip(["Bark", "Leaf", "Spare"]) {
        scratch.asset(&format!("Assets/Textures/{name}.png"), number, "x");
    }
    assert_eq!(sorted_unused(&scratch), ["Spare.png"]);
    assert_eq!(removal(&scratch, "Assets/Textures/Bark.png").0, ["Assets/Tree.dae:2"]);
    relocate(&scratch, "Assets/Textures/Bark.png", "Assets/Old Bark.png");
    assert_eq!(scratch.read("Assets/Tree.dae"), text.replace("Textures/Bark", "Old%20Bark"));
}

#[test]
fn a_model_that_is_not_read_may_bind_any_texture_and_the_materials_in_its_reach() {
    for name in ["Tree.blend", "Tree.3DS", "Tree.max", "Tree.skp", "Tree.fbx"] {
        let path = format!("Assets/{name}");
        let scratch = with_model(&path, b"\0\x01", EXTERNAL);
        materials(&scratch, &["Materials/Oak", "Far/Elm"]);
        scratch.asset("Assets/Far/Bark.png", 20, "x");
        scratch.asset("Assets/Wind.wav", 21, "x");
        let (texture, material) =
            (format!("{path} may name it, and cannot be read"), format!("{path} may find it by its name"));
        let expected = [&format!("Bark.png? {texture}"), "Elm.mat", &format!("Oak.mat? {material}"), "Wind.wav"];
        assert_eq!(sorted_unused(&scratch), expected);
        let warning = format!("Assets/Far/Bark.png: it may be in use: {texture}");
        assert_eq!(removal(&scratch, "Assets/Far/Bark.png").1, [warning]);
        if !name.ends_with("fbx") {
            assert_eq!(packed(&scratch).1, [format!("{path}: what it uses cannot be seen, and may be left out")]);
        }
        scratch.replace(&format!("{path}.meta"), EXTERNAL, "materialImportMode: 0");
        assert_eq!(Vec::from_iter(sorted_unused(&scratch).into_iter().filter(|line| line.contains('?'))), NONE);
    }
}

#[test]
fn a_damaged_model_does_not_stop_the_packs_of_a_native_project() {
    let scratch = crate::loose::native();
    scratch.asset("Assets/a.fbx", 1, b"Kaydara FBX Binary  \0\x1a\0");
    scratch.asset("Assets/b.gltf", 2, "{\"images\": [");
    scratch.asset("Assets/c.txt", 3, "sound");
    let instance =
        format!("m_Modification:\n  m_TransformParent: {{fileID: 0}}\nm_SourcePrefab: {}", external(1, 100100000));
    let prefab = butai_testkit::yaml::file(&[butai_testkit::yaml::object(1001, "PrefabInstance", 5, &instance)]);
    scratch.asset("Assets/d.prefab", 4, prefab);
    let report = crate::packing::pack(&scratch);
    let flawed: BTreeSet<_> = report.warnings.iter().filter_map(|warning| warning.path()).collect();
    assert_eq!((report.assets, Vec::from_iter(flawed)), (4, vec!["Assets/a.fbx", "Assets/b.gltf"]));
    crate::packing::reopened(&scratch);
}
