//! New assets and nodes, prefabs and their overrides, and imports.

use butai_editor::Start;
use butai_editor::egui::Key;
use butai_project::Severity;
use butai_testkit::{Scratch, files_under};
use butai_unity::objects::Preset;

use crate::arranging::{YARD, open, yard};
use crate::driver::{Driver, SCENE, node, project, saved, value};

fn flaws(scratch: &Scratch) -> usize {
    let report = project(scratch).check();
    report.count(Severity::Error) + report.count(Severity::Warning)
}

#[test]
fn new_assets_are_sound_and_undone_with_their_folders() {
    let scratch = Scratch::sample();
    let (before, known, mut editor) = (files_under(&scratch.root()), flaws(&scratch), Driver::scene(&scratch));
    for (entry, name) in [("New scene…", "Levels/Cave"), ("New prefab…", "Levels/Rock"), ("New material…", "Moss.mat")]
    {
        editor.clicks(&["File", entry]);
        editor.answer(name);
    }
    assert!(editor.has("Tab Cave.unity") && editor.has("Tab Moss.mat"));
    assert!(node(&saved(&scratch, "Assets/Levels/Cave.unity"), "Sun").light().is_some());
    assert_eq!(saved(&scratch, "Assets/Levels/Rock.prefab").roots().next().unwrap().name(), "Rock");
    assert_eq!(flaws(&scratch), known);

    editor.clicks(&["File", "New material…"]);
    editor.answer("Moss");
    assert!(editor.says("there is such a file already"), "the dialog stays, and says why");
    editor.click("Cancel");
    (0..3).for_each(|_| editor.command(Key::Z));
    assert!(
        files_under(&scratch.root()) == before
            && !scratch.path("Assets/Levels").exists()
            && !editor.has("Tab Cave.unity")
    );
    (0..3).for_each(|_| editor.command(Key::Y));
    assert!(scratch.path("Assets/Moss.mat.meta").exists());
}

#[test]
fn each_sort_of_node_is_made_from_the_menus() {
    let scratch = yard(&[]);
    let (before, mut editor) = (scratch.read(YARD), open(&scratch));
    let presets = [&Preset::SHAPES[..], &Preset::LIGHTS, &[Preset::Camera, Preset::AudioSource]].concat();
    presets.iter().for_each(|preset| editor.clicks(&["Create", &format!("Create {}", preset.name())]));
    editor.context("Sun", &["Create child", "Create Empty"]);
    editor.command(Key::S);
    let scene = saved(&scratch, YARD);
    assert!(
        Preset::SHAPES
            .iter()
            .map(|it| node(&scene, it.name()))
            .all(|it| it.mesh().is_some() && it.colliders().count() == 1)
    );
    let shapes = Preset::LIGHTS.map(|it| format!("{:?} Light", node(&scene, it.name()).light().unwrap().shape));
    assert_eq!(shapes, Preset::LIGHTS.map(Preset::name));
    assert!(node(&scene, "Camera").camera().is_some() && scene.find("Sun/GameObject").is_ok() && flaws(&scratch) == 0);
    assert!(!editor.has("Not all could be drawn"));
    (0..=presets.len()).for_each(|_| editor.command(Key::Z));
    editor.command(Key::S);
    assert_eq!(scratch.read(YARD), before);
}

#[test]
fn a_selection_becomes_a_prefab_that_takes_its_overrides() {
    let scratch = yard(&[(Preset::Cube, [1.0, 0.0, 0.0]), (Preset::PointLight, [3.0, 0.0, 0.0])]);
    let (before, mut editor, lamp) = (scratch.read(YARD), open(&scratch), "Assets/Lamp.prefab");
    editor.click("Cube");
    editor.holding(butai_editor::egui::Modifiers::SHIFT, |editor| editor.click("Point Light"));
    editor.context("Cube", &["Make prefab…"]);
    editor.answer("Lamp");
    let made = scratch.read(lamp);
    editor.clicks(&["Fold Lamp", "Point Light"]);
    editor.enter("Light.m_Range", "3");
    editor.enter("Light.m_Intensity", "2");
    editor.screenshot("overrides");
    editor.context("Line Light.m_Range", &["Apply to prefab"]);
    let light = |property| value(&saved(&scratch, lamp), "Lamp/Point Light:Light", property);
    assert_eq!([light("m_Range"), light("m_Intensity")], ["3", "1"]);
    assert!(!editor.has("Revert Light.m_Range") && editor.has("Revert Light.m_Intensity"));
    editor.clicks(&["Lamp", "Apply all"]);
    assert_eq!(light("m_Intensity"), "2");

    (0..2).for_each(|_| editor.command(Key::Z));
    assert_eq!(scratch.read(lamp), made);
    editor.clicks(&["Revert all", "Point Light"]);
    assert!(!editor.has("Revert Light.m_Range"));
    (0..4).for_each(|_| editor.command(Key::Z));
    assert!(!scratch.path(lamp).exists() && editor.has("Tab Yard.unity") && scratch.read(YARD) == before);

    editor.command(Key::Y);
    editor.command(Key::S);
    let scene = saved(&scratch, YARD);
    assert_eq!(
        (node(&scene, "Lamp/Point Light").world_matrix().w.x, node(&scene, "Lamp").instance().is_some()),
        (3.0, true)
    );
    editor.command(Key::Z);
    assert!(editor.says("Lamp.prefab stays") && scratch.path(lamp).exists(), "the saved scene still needs it");
}

#[test]
fn components_are_added_and_removed_as_unity_allows() {
    let scratch = Scratch::sample();
    let (before, mut editor) = (scratch.read(SCENE), Driver::scene(&scratch));
    editor.clicks(&["Town", "Add component"]);
    assert!(editor.has("Choose Ferry") && !editor.has("Declare one…"), "the project's scripts come first");
    editor.answer("hinge joint");
    assert!(editor.says("requires a Rigidbody"));
    editor.command(Key::S);
    assert!(saved(&scratch, SCENE).find("Town:Rigidbody").is_ok());
    editor.clicks(&["Menu of Rigidbody", "Remove component"]);
    assert!(editor.says("required by the HingeJoint"));
    editor.click("Line Rigidbody");
    ["HingeJoint", "Rigidbody"].iter().for_each(|it| editor.context(&format!("Line {it}"), &["Remove component"]));
    editor.command(Key::S);
    assert_eq!(scratch.read(SCENE), before);
}

fn gltf(nodes: &str) -> String {
    format!(r#"{{"asset": {{"version": "2.0"}}, "nodes": [{nodes}]}}"#)
}

#[test]
fn a_dropped_gltf_follows_its_export() {
    let scratch = yard(&[]);
    scratch.asset("Assets/Hut.gltf", 7, gltf(r#"{"name": "Door", "translation": [0, 1, 0]}, {"name": "Shed"}"#));
    let mut editor = Driver::open(&scratch, Start::Asset(YARD.into()));
    editor.command(Key::Num1);
    editor.drag(editor.place("Hut.gltf").center(), editor.place("Viewport").center());
    editor.clicks(&["Fold Hut", "Door", "Add component"]);
    editor.answer("BoxCollider");
    editor.command(Key::S);

    scratch.write("Assets/Hut.gltf", gltf(r#"{"name": "Roof"}, {"name": "Door", "translation": [0, 2, 0]}"#));
    editor.key(Key::F5);
    assert!(editor.has("Roof") && !editor.has("Shed") && editor.has("Tab Yard.unity"));
    let scene = saved(&scratch, YARD);
    let door = node(&scene, "Hut/Door");
    assert_eq!((door.local_transform().position.y, door.colliders().count(), flaws(&scratch)), (2.0, 1, 0));
}
