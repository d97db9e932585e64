//! The Changes.

use butai_editor::Start;
use butai_editor::egui::Key;
use butai_testkit::Scratch;

use crate::driver::{Driver, SCENE};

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
    editor.click("Ours Boat:Rigidbody m_Mass");
    editor.click("Theirs Boat:Rigidbody m_Drag");
    editor.click(&format!("Mark as merged {BOAT}"));
    assert_eq!(scratch.read(BOAT), with("m_Mass: 3", "m_Drag: 8"));
    assert_eq!(scratch.git(&["ls-files", "--unmerged"]), "");
}
