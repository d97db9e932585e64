//! The Changes.

use butai_editor::Start;
use butai_editor::egui::Key;
use butai_testkit::Scratch;

use crate::driver::{Driver, SCENE, project, saved, value};

const BOAT: &str = "Assets/Prefabs/Boat.prefab";

#[test]
fn rows_are_restored_one_by_one() {
    let scratch = Scratch::sample();
    scratch.commit("start");
    let (scene, boat) = (scratch.read(SCENE), scratch.read(BOAT));
    scratch.replace(BOAT, "m_Mass: 1", "m_Mass: 5");
    scratch.replace(BOAT, "m_Drag: 0.5", "m_Drag: 2");
    let mut editor = Driver::scene(&scratch);
    editor.click("Lighthouse");
    editor.key(Key::Delete);
    editor.rename("Shrine", "Temple");
    editor.click("Changes");

    editor.click("Restore Boat:Rigidbody m_Mass");
    assert_eq!(scratch.read(BOAT), boat.replace("m_Drag: 0.5", "m_Drag: 2"));
    editor.command(Key::Z);
    assert!(scratch.read(BOAT).contains("m_Mass: 5"));

    editor.click("Restore Town/Lighthouse");
    editor.command(Key::S);
    assert_eq!(scratch.read(SCENE), scene.replace("m_Name: Shrine", "m_Name: Temple"));
    editor.click("Restore Temple m_Name");
    editor.command(Key::S);
    assert_eq!(scratch.read(SCENE), scene);
}

/// Opens the boat, and then lets git merge a branch that has another mass and drag, and has renamed it.
fn open_during_a_merge(scratch: &Scratch) -> (Driver, impl Fn(u32, u32) -> String) {
    scratch.commit("start");
    let base = scratch.read(BOAT);
    let ours = move |mass, drag| {
        base.replace("m_Mass: 1", &format!("m_Mass: {mass}")).replace("m_Drag: 0.5", &format!("m_Drag: {drag}"))
    };
    let renamed = ours.clone();
    let merged = move |mass, drag| renamed(mass, drag).replace("m_Name: Boat\n", "m_Name: Ship\n");
    scratch.git(&["checkout", "--quiet", "-b", "theirs"]);
    scratch.write(BOAT, merged(7, 8));
    scratch.commit("theirs");
    scratch.git(&["checkout", "--quiet", "main"]);
    scratch.write(BOAT, ours(3, 4));
    scratch.commit("ours");
    let mut editor = Driver::open(scratch, Start::Asset(BOAT.into()));
    assert!(!scratch.try_git(&["merge", "theirs"]).status.success());
    editor.key(Key::F5);
    editor.until("the banner", |editor| editor.has("Take theirs"));
    (editor, merged)
}

#[test]
fn the_banner_settles_only_what_conflicts_in_a_merge() {
    for (button, mass, drag) in [("Keep mine", 3, 4), ("Take theirs", 7, 8)] {
        let scratch = Scratch::sample();
        let (mut editor, merged) = open_during_a_merge(&scratch);
        editor.click(button);
        assert!(editor.has("Ship") && !editor.has("Keep mine"));
        editor.command(Key::S);
        assert_eq!(scratch.read(BOAT), merged(mass, drag));
    }
}

#[test]
fn a_merge_in_an_open_file_is_settled_in_memory_and_then_saved() {
    let scratch = Scratch::sample();
    let (mut editor, merged) = open_during_a_merge(&scratch);
    editor.click("Show conflicts");
    editor.click("Theirs Boat:Rigidbody m_Drag");
    editor.click("Ours Boat:Rigidbody m_Mass");
    assert!(scratch.read(BOAT).contains("<<<<<<<"));
    editor.click(&format!("Save {BOAT}"));
    editor.click(&format!("Mark as merged {BOAT}"));
    assert_eq!(scratch.read(BOAT), merged(3, 8));
    assert_eq!(scratch.git(&["ls-files", "--unmerged"]), "");
}

#[test]
fn a_merge_is_settled_row_by_row() {
    let scratch = Scratch::sample();
    scratch.commit("start");
    let base = scratch.read(BOAT);
    let with = |mass: &str, drag: &str| base.replace("m_Mass: 1", mass).replace("m_Drag: 0.5", drag);
    scratch.git(&["checkout", "--quiet", "-b", "theirs"]);
    scratch.write(BOAT, with("m_Mass: 7", "m_Drag: 8"));
    scratch.commit("theirs");
    scratch.git(&["checkout", "--quiet", "main"]);
    scratch.write(BOAT, with("m_Mass: 3", "m_Drag: 4"));
    scratch.commit("ours");
    assert!(!scratch.try_git(&["merge", "theirs"]).status.success());

    let mut editor = Driver::open(&scratch, Start::Asset("Assets/Audio/Bell.wav".into()));
    editor.click("Changes");
    let marked = scratch.read(BOAT);
    editor.click("Theirs Boat:Rigidbody m_Mass");
    editor.command(Key::Z);
    assert_eq!(scratch.read(BOAT), marked);
    editor.click("Ours Boat:Rigidbody m_Mass");
    editor.click("Theirs Boat:Rigidbody m_Drag");
    editor.click(&format!("Mark as merged {BOAT}"));
    assert_eq!(scratch.read(BOAT), with("m_Mass: 3", "m_Drag: 8"));
    assert_eq!(scratch.git(&["ls-files", "--unmerged"]), "");
}

/// Two branches have put the lighthouse in different places, and theirs has also renamed the shrine.
fn conflicted_scene() -> Scratch {
    let scratch = Scratch::sample();
    scratch.commit("start");
    let edit = |x: &str, name: &str| {
        let project = project(&scratch);
        let set = |object, property, value| {
            let setting =
                butai_review::set::set(project.find(SCENE).unwrap(), object, property, value, &Default::default());
            setting.unwrap().edit.write().unwrap();
        };
        set("Town/Lighthouse", "m_LocalPosition.x", x);
        scratch.replace(SCENE, "m_Name: Shrine", &format!("m_Name: {name}"));
    };
    scratch.git(&["checkout", "--quiet", "-b", "theirs"]);
    edit("6.5", "Temple");
    scratch.commit("theirs");
    scratch.git(&["checkout", "--quiet", "main"]);
    edit("-1.5", "Shrine");
    scratch.commit("ours");
    assert!(!scratch.try_git(&["merge", "theirs"]).status.success());
    scratch
}

#[test]
fn a_conflicted_scene_opens_with_both_sides_as_ghosts() {
    let scratch = conflicted_scene();
    let mut editor = Driver::scene(&scratch);
    assert!(editor.has("Temple"), "what does not conflict is merged already");
    editor.screenshot("conflict");
    // The outline of each ghost has its side's colour: amber, and violet.
    let sides = |editor: &mut Driver| {
        [[0xff, 0xb8, 0x4d], [0xc4, 0x9b, 0xff]].map(|color| editor.count_in_viewport(color) > 300)
    };
    assert_eq!(sides(&mut editor), [true; 2]);
    editor.clicks(&["Changes", "Theirs Town/Lighthouse:Transform m_LocalPosition.x"]);
    assert!(!sides(&mut editor)[1]);
}

#[test]
fn closing_asks_before_it_drops_a_choice() {
    let scratch = conflicted_scene();
    scratch.git(&["merge", "--abort"]);
    scratch.replace(SCENE, "m_Name: Shrine", "m_Name: Chapel");
    scratch.commit("ours again");
    assert!(!scratch.try_git(&["merge", "theirs"]).status.success());
    let mut editor = Driver::scene(&scratch);
    editor.clicks(&["Changes", "Theirs Town/Lighthouse:Transform m_LocalPosition.x"]);
    editor.command(Key::W);
    assert!(editor.says("once every conflict has one") && editor.has("Discard"));
}

#[test]
fn a_choice_is_undone_until_the_file_is_marked_as_merged() {
    let scratch = conflicted_scene();
    let (marked, mut editor) = (scratch.read(SCENE), Driver::scene(&scratch));
    let x = || value(&saved(&scratch, SCENE), "Town/Lighthouse:Transform", "m_LocalPosition.x");
    let [ours, theirs] = ["Ours", "Theirs"].map(|side| format!("{side} Town/Lighthouse:Transform m_LocalPosition.x"));
    editor.clicks(&["Changes", &theirs]);
    editor.command(Key::Z);
    assert!(editor.has(&theirs));
    editor.command(Key::Y);
    editor.command(Key::S);
    assert_eq!(x(), "6.5");

    editor.command(Key::Z);
    assert_eq!(scratch.read(SCENE), marked, "the markers are back on disk");
    editor.clicks(&[&ours, &format!("Save {SCENE}"), &format!("Mark as merged {SCENE}")]);
    editor.command(Key::Z);
    assert_eq!((&*x(), &*scratch.git(&["ls-files", "--unmerged"])), ("-1.5", ""));
    assert!(saved(&scratch, SCENE).nodes().any(|node| node.name() == "Temple"));
}
