//! The Assets and the Problems.

use butai_editor::Start;
use butai_editor::egui::Key;
use butai_project::{InitOptions, Options, Project, Severity};
use butai_testkit::Scratch;

use crate::driver::{Driver, SCENE, project};

#[test]
fn an_asset_is_addressed_labelled_and_moved() {
    let scratch = Scratch::empty();
    ["Assets/hero.txt", "Assets/grey.txt", "Assets/Art/note.txt"].iter().for_each(|path| scratch.write(path, path));
    let mut options = Options::default();
    options.cache = None;
    Project::init(scratch.root(), &InitOptions::default(), options).unwrap();
    project(&scratch).find("Assets/hero.txt").unwrap().set_address("player", None).unwrap();
    let (meta, guid) =
        (scratch.read("Assets/grey.txt.meta"), project(&scratch).find("Assets/grey.txt").unwrap().guid());

    let mut editor = Driver::open(&scratch, Start::Recent);
    editor.click("Assets");
    editor.click("grey.txt");
    editor.fill("Address", "player");
    assert!(editor.says("belongs to Assets/hero.txt"));
    editor.key(Key::Enter);
    assert_eq!(scratch.read("Assets/grey.txt.meta"), meta);

    editor.click("Profile");
    editor.click("debug");
    editor.click("Set");
    assert!(editor.has("Variants of this address hero.txt"));
    editor.enter("New label", "仮");
    editor.enter("Path", "Assets/box.txt");
    editor.drag(editor.place("box.txt").center(), editor.place("Art/").center());
    let now = project(&scratch);
    let moved = now.find("Assets/Art/box.txt").unwrap();
    assert_eq!((moved.guid(), moved.address()), (guid, Some("player")));
    assert_eq!((moved.profiles().collect(), moved.labels().collect()), (vec!["debug"], vec!["仮"]));

    (0..4).for_each(|_| editor.command(Key::Z));
    assert_eq!(scratch.read("Assets/grey.txt.meta"), meta);
}

#[test]
fn an_addressables_entry_is_undone_exactly_and_a_user_is_one_click_away() {
    let scratch = Scratch::sample();
    let group = "Assets/AddressableAssetsData/AssetGroups/Harbour.asset";
    let (before, mut editor) =
        (scratch.read(group), Driver::open(&scratch, Start::Asset("Assets/Audio/Bell.wav".into())));
    assert!(editor.has("Play sound"));
    editor.enter("Address", "chime");
    assert!(scratch.read(group).contains("m_Address: chime"));
    editor.command(Key::Z);
    assert_eq!(scratch.read(group), before);
    editor.click("Used by Harbour.unity");
    assert!(editor.has("Tab Harbour.unity") && editor.has("GameObject.m_Name"));
}

#[test]
fn problems_appear_by_themselves_lead_to_their_object_and_are_fixed() {
    let scratch = Scratch::sample();
    let mut editor = Driver::open(&scratch, Start::Asset("Assets/Audio/Bell.wav".into()));
    scratch.write("Assets/New.txt", "new");
    scratch.replace(SCENE, "m_SkyboxMaterial: {", "m_Lost: {fileID: 777}\n  m_SkyboxMaterial: {");
    editor.until("both findings", |it| it.says("missing-meta: Assets/New.txt") && it.says(SCENE));
    editor.settle();
    let line = scratch.read(SCENE).lines().position(|it| it.contains("m_Lost")).unwrap() + 1;
    editor.click(&format!("missing-object: {SCENE}:{line}"));
    assert!(editor.has("Line RenderSettings"));

    editor.click("Safe fixes…");
    assert!(!scratch.path("Assets/New.txt.meta").exists());
    editor.click("Apply");
    assert!(scratch.path("Assets/New.txt.meta").exists() && !editor.says("missing-meta"));
    assert_eq!(project(&scratch).check().count(Severity::Error), 1);
}
