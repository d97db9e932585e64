//! The Inspector's widgets, lists and questions.

use butai_editor::egui::{Key, Modifiers};
use butai_testkit::Scratch;
use butai_unity::objects::Preset;

use crate::arranging::{YARD, open, yard};
use crate::driver::{Driver, SCENE, node, project, saved, value};

const DOOR: &str = r#"[Door]
locked = false
speed = { default = 1.5, min = 0, max = 4 }
wood = { options = ["Oak", "Pine"] }
lamp = { type = "Light" }
knocks = { type = "int", default = 3, list = true }
"#;

#[test]
fn the_engines_fields_have_check_boxes_names_ranges_and_angles() {
    let scratch = yard(&[(Preset::SpotLight, [0.0; 3])]);
    let mut editor = open(&scratch);
    editor.clicks(&[
        "Spot Light",
        "GameObject.m_Layer",
        "Water",
        "GameObject.m_TagString",
        "Player",
        "Light.m_Enabled",
    ]);
    editor.clicks(&["Light.m_Type", "Point", "Light.m_CullingMask.m_Bits", "UI"]);
    editor.screenshot("inspector");
    editor.key(Key::Escape);
    editor.enter("Light.m_SpotAngle", "500");
    editor.enter("Light.m_Range", "-2");
    editor.enter("Transform.m_LocalRotation.x", "0");
    assert!(!editor.has("Light.m_DrawHalo"));
    editor.command(Key::S);
    let scene = saved(&scratch, YARD);
    assert_eq!(["m_Layer", "m_TagString"].map(|it| value(&scene, "Spot Light", it)), ["4", "Player"]);
    let light = ["m_Enabled", "m_Type", "m_CullingMask.m_Bits", "m_SpotAngle", "m_Range"]
        .map(|it| value(&scene, "Spot Light:Light", it));
    assert_eq!(light, ["0", "2", "4294967263", "179", "0"]);
    assert_eq!(value(&scene, "Spot Light:Transform", "m_LocalRotation.w"), "1");
}

#[test]
fn a_declared_component_has_its_fields_lists_and_later_additions() {
    let scratch = yard(&[(Preset::Empty, [0.0; 3])]);
    scratch.write("butai-components.toml", DOOR);
    let mut editor = open(&scratch);
    editor.clicks(&["GameObject", "Add component", "Choose Door", "Door.locked", "Door.wood", "Pine", "Door.lamp"]);
    assert!(editor.has("Choose Sun:Light") && !editor.has("Choose Sun") && !editor.has("Choose Main Camera:Camera"));
    editor.key(Key::Escape);
    editor.drag(editor.place("Main Camera").center(), editor.place("Door.lamp").center());
    assert!(editor.says("takes a Light"));
    editor.drag(editor.place("Sun").center(), editor.place("Door.lamp").center());
    (0..3).for_each(|_| editor.click("Add to Door.knocks"));
    editor.enter("Door.knocks[2]", "7");
    editor.click("Remove Door.knocks[0]");
    editor.command(Key::S);
    assert!(scratch.read(YARD).contains("  locked: 1\n  speed: 1.5\n  wood: Pine\n  lamp: {fileID: "));
    assert!(scratch.read(YARD).contains("  knocks:\n  - 3\n  - 7\n"));
    let scene = saved(&scratch, YARD);
    let lamp = scene.find("GameObject:Door").unwrap().object().properties().get("lamp").unwrap().reference().unwrap();
    assert_eq!(scene.get(lamp.local().unwrap()).unwrap().path(), "Sun:Light");

    scratch.write("butai-components.toml", format!("{DOOR}label = \"Front\"\n"));
    editor.key(Key::F5);
    editor.screenshot("declared");
    editor.enter("Door.label", "12");
    editor.command(Key::S);
    assert_eq!(value(&saved(&scratch, YARD), "GameObject:Door", "label"), "12");
}

#[test]
fn one_edit_reaches_every_selected_node() {
    let scratch = yard(&[(Preset::Cube, [1.0, 0.0, 0.0]), (Preset::Sphere, [2.0, 0.0, 0.0])]);
    let mut editor = open(&scratch);
    editor.click("Cube");
    editor.holding(Modifiers::COMMAND, |editor| editor.click("Sphere"));
    assert!(editor.has("Line MeshFilter") && !editor.has("Line SphereCollider"));
    editor.enter("Transform.m_LocalPosition.y", "5");
    editor.click("MeshFilter.m_Mesh");
    editor.answer("capsule");
    editor.screenshot("several");
    editor.command(Key::S);
    let scene = saved(&scratch, YARD);
    let placed: Vec<_> = scene
        .nodes()
        .filter(|it| it.mesh().is_some())
        .map(|it| <[f32; 3]>::from(it.local_transform().position))
        .collect();
    assert_eq!(placed, [[1.0, 5.0, 0.0], [2.0, 5.0, 0.0]]);
    assert_eq!(scratch.read(YARD).matches("m_Mesh: {fileID: 10208").count(), 2);
}

#[test]
fn a_refusal_names_no_flag_of_the_command() {
    let scratch = yard(&[]);
    let mut editor = open(&scratch);
    editor.clicks(&["File", "New prefab…"]);
    editor.answer("Rock");
    editor.click("Rock");
    editor.command(Key::D);
    assert!(editor.says("a prefab has only one root") && !editor.says("butai"));
}

#[test]
fn history_and_search_are_a_click_away() {
    let scratch = Scratch::sample();
    scratch.commit("Build the harbour");
    let project = project(&scratch);
    let setting =
        butai_review::set::set(project.find(SCENE).unwrap(), "Town/Dock/Skiff", "m_Mass", "42", &Default::default());
    setting.unwrap().edit.write().unwrap();
    scratch.commit("Load the skiff");

    let mut editor = Driver::scene(&scratch);
    editor.select("Skiff");
    editor.context("Line Rigidbody.m_Mass", &["History of this value"]);
    editor.screenshot("history");
    assert!(editor.says("Load the skiff: Town/Dock/Skiff:Rigidbody m_Mass") && editor.says(" to 42"));
    editor.clicks(&["Menu of Rigidbody", "Who set these values"]);
    assert!(
        editor.says("Load the skiff: Town/Dock/Skiff:Rigidbody m_Mass 42")
            && editor.says("Build the harbour: Town/Dock/Skiff:Rigidbody m_Drag")
    );
    editor.context("Line Rigidbody.m_Mass", &["Find the same value"]);
    assert!(editor.says("1 result") && editor.says("Harbour.unity: Town/Dock/Skiff:Rigidbody m_Mass 42"));
    editor.clicks(&["Menu of Rigidbody", "Find every Rigidbody"]);
    editor.screenshot("search");
    editor.click("Assets/Prefabs/Boat.prefab: Boat:Rigidbody  ");
    assert!(editor.has("Tab Boat.prefab"));
}

#[test]
fn typed_angles_keep_their_spelling_and_saving_takes_what_is_being_typed() {
    let scratch = yard(&[(Preset::Empty, [0.0; 3])]);
    let mut editor = open(&scratch);
    editor.click("GameObject");
    editor.fill("Transform.m_LocalPosition.z", "7");
    editor.command(Key::S);
    assert_eq!(node(&saved(&scratch, YARD), "GameObject").local_transform().position.z, 7.0);
    editor.enter("Transform.m_LocalRotation.x", "100");
    editor.enter("Transform.m_LocalRotation.y", "30");
    editor.command(Key::S);
    let turned = glam::Quat::from(node(&saved(&scratch, YARD), "GameObject").local_transform().rotation);
    let wanted = glam::Quat::from_rotation_y(30f32.to_radians()) * glam::Quat::from_rotation_x(100f32.to_radians());
    assert!(turned.dot(wanted).abs() > 0.99999, "{turned}");
}

#[test]
fn a_text_of_several_lines_is_edited_in_an_area() {
    let scratch = yard(&[(Preset::Empty, [0.0; 3])]);
    scratch.write("butai-components.toml", "[Sign]\nwords = \"Keep\\nout\"\n");
    let mut editor = open(&scratch);
    editor.clicks(&["GameObject", "Add component", "Choose Sign", "Sign.words"]);
    editor.fill("Lines of Sign.words", "Come: in");
    editor.key(Key::Enter);
    editor.send(butai_editor::egui::Event::Text("'now'".into()));
    editor.screenshot("lines");
    editor.click("Assets");
    editor.command(Key::S);
    assert_eq!(value(&saved(&scratch, YARD), "GameObject:Sign", "words"), "Come: in\n'now'");
}

#[test]
fn undoing_leaves_a_declaration_that_a_saved_file_uses() {
    let scratch = yard(&[(Preset::Empty, [0.0; 3])]);
    let mut editor = open(&scratch);
    editor.clicks(&["GameObject", "Add component", "Declare one…"]);
    editor.fill("Name of the component", "Chest");
    editor.fill("Name of field 1", "coins");
    editor.click("Declare");
    editor.command(Key::S);
    (0..2).for_each(|_| editor.command(Key::Z));
    assert!(editor.says("Chest stays declared") && scratch.read("butai-components.toml").contains("coins"));
}
