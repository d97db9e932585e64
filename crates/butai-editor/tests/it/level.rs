//! A level from an empty folder to the example game, with nothing but the window.

use std::sync::Arc;

use butai_editor::egui::{Key, Modifiers, vec2};
use butai_formats::SceneAsset;
use butai_project::{ProjectSource, Severity};
use butai_runtime::Assets;
use butai_testkit::Scratch;

use crate::driver::{Driver, node, project, saved, value};

const LEVEL: &str = "Assets/Meadow.unity";

#[test]
fn a_level_is_built_from_an_empty_folder_and_runs_in_the_game() {
    let Some(media) = butai_testkit::data().map(|it| it.join("media")) else { return };
    let scratch = Scratch::empty();
    let mut editor = Driver::welcome(&scratch);
    editor.screenshot("level-01-welcome");
    editor.click("Make it a project");
    editor.screenshot("level-02-project");

    editor.click("Import files");
    editor.enter("Folder to import from", &media.join("gltf").to_string_lossy());
    editor.clicks(&["Import Fox.glb", "Import kenney"]);
    editor.screenshot("level-03-import");
    editor.click("Import");
    editor.command(Key::I);
    editor.enter("Folder to import from", &media.join("audio/coin.ogg").to_string_lossy());
    editor.click("Import");
    assert!(
        scratch.path("Assets/kenney/Textures/colormap.png.meta").exists() && scratch.path("Assets/coin.ogg").exists()
    );

    editor.clicks(&["New", "New material…"]);
    editor.answer("Grass");
    editor.enter("Material.m_SavedProperties.m_Colors[0]._Color in hex", "#4f8f3a");
    editor.screenshot("level-04-material");
    editor.command(Key::N);
    editor.screenshot("level-05-name");
    editor.answer("Meadow");
    editor.screenshot("level-06-scene");

    editor.clicks(&["Create", "Create Plane"]);
    let view = editor.place("Viewport");
    editor.drag(editor.place("Grass.mat").center(), view.center() + vec2(-60.0, 40.0));
    editor.drag(editor.place("character.glb").center(), view.center() + vec2(0.0, 60.0));
    editor.key(Key::F2);
    editor.answer("Player");
    editor.drag(editor.place("Fox.glb").center(), view.center() + vec2(150.0, 50.0));
    ["x", "y", "z"].iter().for_each(|axis| editor.enter(&format!("Transform.m_LocalScale.{axis}"), "0.02"));
    editor.enter("Transform.m_LocalPosition.y", "0");
    editor.screenshot("level-07-models");

    editor.right_click(view.center() + vec2(-170.0, 20.0));
    editor.click("Create here");
    editor.screenshot("level-08-menu");
    editor.click("Create Cube");
    editor.enter("Transform.m_LocalPosition.y", "0.5");
    editor.clicks(&["Object", "Add component…", "Declare one…"]);
    editor.fill("Name of the component", "Chest");
    editor.fill("Name of field 1", "coins");
    editor.clicks(&["Type of field 1", "int", "Add field", "Type of field 2", "audio"]);
    editor.fill("Default of field 1", "10");
    editor.fill("Name of field 2", "sound");
    editor.screenshot("level-09-declare");
    editor.clicks(&["Declare", "Line MeshRenderer", "Line BoxCollider", "Chest.sound"]);
    editor.screenshot("level-10-picker");
    assert!(editor.has("Choose coin.ogg") && !editor.has("Choose Grass.mat"));
    editor.click("Choose coin.ogg");
    editor.enter("Chest.coins", "25");
    editor.screenshot("level-11-component");
    editor.clicks(&["Object", "Make prefab…"]);
    editor.answer("Chest");

    // Each round doubles the chests, and moves the copies on.
    for (handle, by, last) in [
        ("x", vec2(60.0, 0.0), 1),
        ("z", vec2(25.0, -25.0), 3),
        ("x", vec2(150.0, 0.0), 7),
        ("y", vec2(0.0, -45.0), 15),
    ] {
        editor.command(Key::D);
        editor.holding(Modifiers::COMMAND, |editor| editor.pull(&format!("Move along {handle}"), by));
        editor.click(&format!("Cube ({last})"));
        editor.holding(Modifiers::SHIFT, |editor| editor.click("Cube"));
    }
    editor.screenshot("level-12-chests");
    editor.clicks(&["Create", "Create Point Light"]);
    editor.enter("Light.m_Range", "4");
    editor.pull("Move along y", vec2(0.0, -70.0));
    editor.command(Key::S);
    editor.screenshot("level-13-light");

    let (scene, project) = (saved(&scratch, LEVEL), project(&scratch));
    assert_eq!(scene.roots().count(), 22);
    let chests: Vec<_> =
        scene.roots().filter(|it| it.component("Chest").is_some() && it.instance().is_some()).collect();
    let mut places: Vec<_> = chests.iter().map(|it| format!("{:?}", it.local_transform().position)).collect();
    places.sort();
    places.dedup();
    assert_eq!(places.len(), 16);
    assert_eq!(
        node(&scene, "Plane").mesh().unwrap().materials[0].asset().map(|it| it.0),
        project.find("Assets/Grass.mat").unwrap().guid()
    );
    assert_eq!(value(&scene, "Point Light:Light", "m_Range"), "4");
    assert!(scratch.read("Assets/Grass.mat").contains("_Color: {r: 0.30980393, g: 0.56078434, b: 0.22745098, a: 1}"));
    let report = project.check();
    assert_eq!(report.count(Severity::Error) + report.count(Severity::Warning), 0, "{report:?}");

    let assets = Assets::with_options(Arc::new(ProjectSource::new(project)), Default::default()).unwrap();
    crate::game::run(&assets, LEVEL, None).unwrap();
    let level = assets.load::<SceneAsset>(LEVEL).wait().unwrap();
    assert!(level.problems().is_empty(), "{:?}", level.problems());
    assert_eq!(value(level.scene(), "Cube (15):Chest", "coins"), "25");
    if let Some(folder) = std::env::var_os("BUTAI_SCREENSHOTS") {
        std::process::Command::new("cp")
            .arg("-rT")
            .arg(scratch.root())
            .arg(std::path::Path::new(&folder).join("level"))
            .status()
            .unwrap();
    }
}
