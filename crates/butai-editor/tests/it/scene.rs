//! The Hierarchy, the Inspector and the Viewport.

use butai_editor::Start;
use butai_editor::egui::{Event, ImeEvent, Key, vec2};
use butai_testkit::{Scratch, yaml};
use egui_kittest::kittest::Queryable;

use crate::driver::{Driver, SCENE, project, saved};

#[test]
fn the_hierarchy_renames_reparents_deletes_and_undoes() {
    let scratch = Scratch::sample();
    let (before, mut editor) = (scratch.read(SCENE), Driver::scene(&scratch));
    editor.click("鳥居");
    editor.key(Key::F2);
    editor.send(Event::Ime(ImeEvent::Preedit { text: "おおとりい".into(), active_range_chars: None }));
    editor.send(Event::Ime(ImeEvent::Commit("大鳥居".into())));
    editor.key(Key::Enter);
    editor.drag(editor.place("大鳥居").center(), editor.place("Town").center());
    editor.click("Lighthouse");
    editor.key(Key::Delete);
    assert_eq!(scratch.read(SCENE), before);

    editor.command(Key::S);
    let scene = saved(&scratch, SCENE);
    assert!(scene.find("Town/大鳥居").is_ok() && scene.find("Town/Lighthouse").is_err());
    (0..3).for_each(|_| editor.command(Key::Z));
    editor.command(Key::S);
    assert_eq!(scratch.read(SCENE), before);

    editor.drag(editor.place("Hill").center(), editor.place("Town").center());
    assert!(editor.says("part of a prefab instance") && editor.has("Tab Harbour.unity"));
}

#[test]
fn a_prefab_is_dropped_into_the_hierarchy() {
    let scratch = Scratch::sample();
    let mut editor = Driver::scene(&scratch);
    editor.harness.key_press_modifiers(butai_editor::egui::Modifiers::COMMAND, Key::Num1);
    editor.until("the Assets", |it| it.has("Search assets"));
    editor.enter("Search assets", "crate.prefab");
    editor.drag(editor.place("Crate.prefab").center(), editor.place("Town").center());
    editor.command(Key::S);
    let source = saved(&scratch, SCENE).find("Town/Crate").unwrap().node().unwrap().instance().unwrap().source();
    assert_eq!(Some(source), project(&scratch).find("Assets/Prefabs/Crate.prefab").unwrap().guid());
    editor.command(Key::Z);
    assert!(editor.has("Tab Harbour.unity, unsaved"), "the keys are no longer the search's");
}

#[test]
fn a_gltf_model_is_dropped_into_the_viewport_and_drawn() {
    let Some(data) = butai_testkit::data() else { return };
    let (scratch, path) = (Scratch::unity(), "Assets/Empty.unity");
    scratch.asset(path, 1, yaml::file(&[yaml::object(29, "OcclusionCullingSettings", 1, "m_ObjectHideFlags: 0")]));
    scratch.asset("Assets/Fox.glb", 2, std::fs::read(data.join("media/gltf/Fox.glb")).unwrap());
    let (before, mut editor) = (scratch.read(path), Driver::open(&scratch, Start::Asset(path.into())));
    editor.command(Key::Num1);
    editor.drag(editor.place("Fox.glb").center(), editor.place("Viewport").center());
    assert!(editor.has("Fox") && editor.has("fox") && !editor.has("Not all could be drawn"));
    editor.key(Key::F);
    editor.click_at(editor.place("Viewport").center());
    assert_eq!(editor.harness.get_by_label("GameObject.m_Name").value().as_deref(), Some("fox"));
    editor.click("MeshFilter.m_Mesh");
    assert!(editor.has("Choose fox1"), "the model's meshes are known by name");
    editor.click("Choose fox1");
    editor.command(Key::S);
    assert!(project(&scratch).find(path).unwrap().resolve().unwrap().find("Fox/fox:MeshFilter").is_ok());
    editor.command(Key::Z);
    editor.command(Key::S);
    assert_eq!(scratch.read(path), before);
}

#[test]
fn what_cannot_be_drawn_leads_to_its_node() {
    let scratch = Scratch::sample();
    ["fbx", "fbx.meta"]
        .iter()
        .for_each(|it| std::fs::remove_file(scratch.path(&format!("Assets/Models/Props.{it}"))).unwrap());
    let mut editor = Driver::open(&scratch, Start::Asset("Assets/Prefabs/Crate.prefab".into()));
    editor.click("Not all could be drawn");
    assert!(editor.says("bring back its file") && !editor.has("GameObject.m_Name"));
    editor.click_at(editor.harness.get_by_label_contains("is missing; `Crate").rect().center());
    assert!(editor.has("GameObject.m_Name"));
}

#[test]
fn the_inspector_overrides_a_value_and_reverts_it() {
    let scratch = Scratch::sample();
    let (before, mut editor) = (scratch.read(SCENE), Driver::scene(&scratch));
    editor.select("Skiff");
    assert!(!editor.has("Revert Rigidbody.m_Drag"));
    editor.enter("Rigidbody.m_Drag", "2.5");
    editor.command(Key::S);
    assert!(scratch.read(SCENE).contains("propertyPath: m_Drag\n      value: 2.5\n"));
    assert_eq!(scratch.read(SCENE).lines().count(), before.lines().count() + 5);

    editor.harness.hover_at(editor.place("Line Rigidbody.m_Drag").left_center() + vec2(20.0, 0.0));
    editor.until("the origin", |it| it.says("overridden at Assets/Scenes/Harbour.unity:"));
    editor.click("Revert Rigidbody.m_Drag");
    editor.command(Key::S);
    assert_eq!(scratch.read(SCENE), before);
}

#[test]
fn the_inspector_picks_a_reference_by_name() {
    let scratch = Scratch::sample();
    let (before, mut editor) = (scratch.read(SCENE), Driver::scene(&scratch));
    editor.click("Dock");
    editor.click("Line Transform");
    editor.click("MeshRenderer.m_Materials[0]");
    editor.send(Event::Text("verm".into()));
    editor.click("Choose Vermilion.mat");
    editor.command(Key::S);
    let (after, guid) =
        (scratch.read(SCENE), project(&scratch).find("Assets/Materials/Vermilion.mat").unwrap().guid().unwrap());
    let changed: Vec<_> =
        after.lines().zip(before.lines()).filter(|(now, was)| now != was).map(|(now, _)| now).collect();
    assert_eq!(changed, [format!("  - {{fileID: 2100000, guid: {guid}, type: 2}}")]);
}

#[test]
fn the_viewport_selects_by_click_and_moves_along_one_axis() {
    let scratch = Scratch::sample();
    let path = "Assets/Prefabs/Crate.prefab";
    let position = || {
        let prefab = project(&scratch).find(path).unwrap().resolve().unwrap();
        prefab.scene().roots().next().unwrap().local_transform().position
    };
    let (before, mut editor) = (position(), Driver::open(&scratch, Start::Asset(path.into())));
    let edge = editor.place("Viewport").center_bottom() + vec2(0.0, 4.0);
    editor.drag(edge, edge + vec2(0.0, 60.0));
    let view = editor.place("Viewport");
    assert!(view.bottom() > edge.y + 40.0, "the edge resizes the panel below");
    editor.click_at(view.left_bottom() + vec2(10.0, -10.0));
    assert!(!editor.has("Move along y"));
    editor.click_at(view.center());
    assert!(editor.has("Transform.m_LocalPosition.y"));

    let (start, corner) = (editor.place("Move along x"), view.left_bottom() + vec2(10.0, -10.0));
    editor.holding(butai_editor::egui::Modifiers::ALT, |editor| editor.drag(corner, corner + vec2(60.0, 0.0)));
    assert_ne!(editor.place("Move along x"), start, "orbiting turns the gizmo");
    let grip = editor.place("Move along y").center();
    editor.drag(grip, grip + vec2(25.0, -60.0));
    editor.command(Key::S);
    let after = position();
    assert!(after.y > before.y + 0.05 && (after.x, after.z) == (before.x, before.z), "{after:?}");

    let high = editor.place("Move along y").center().y;
    editor.key(Key::F);
    assert!(editor.place("Move along y").center().y > high + 20.0, "framing brings it back to the middle");
}
