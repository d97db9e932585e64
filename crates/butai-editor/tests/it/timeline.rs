//! The Timeline.

use butai_editor::Start;
use butai_editor::egui::Key;
use butai_replay::{Input, Pose, Recorder, Settings};
use butai_testkit::Scratch;
use egui_kittest::kittest::Queryable;

use crate::driver::{Driver, SCENE, project};

#[test]
fn a_recording_plays_over_its_scene_and_leaves_it_alone() {
    let scratch = Scratch::sample();
    let scene = project(&scratch).find(SCENE).unwrap().resolve().unwrap();
    let ids = ["Player", "Town/Dock/Crate"].map(|path| scene.find(path).unwrap().object().id().into());
    let mut recorder = Recorder::create(scratch.path("walk.replay"), Settings::default()).unwrap();
    for frame in 0..=40 {
        let time = f64::from(frame) / 10.0;
        // The player looks along z, and the crate passes in front at three seconds.
        let poses = [[0.0, 50.0, 0.0], [(time as f32 - 3.0) * 5.0, 49.8, 2.0]]
            .map(|position| Pose { position, ..Pose::IDENTITY });
        recorder.frame(time, &ids, &poses).unwrap();
        match frame {
            10 => recorder.input(time, "jump", Input::Button(true)),
            30 => recorder.marker(time, "passing"),
            _ => {}
        }
    }
    recorder.stop().unwrap();

    let (before, mut editor) =
        (scratch.read(SCENE), Driver::open(&scratch, Start::Recording(scratch.path("walk.replay"))));
    let seconds = |editor: &Driver| {
        egui_kittest::kittest::NodeT::accesskit_node(&editor.harness.get_by_label("Seconds")).numeric_value().unwrap()
    };
    editor.click("Timeline");
    assert!(editor.has("Tab Harbour.unity") && !editor.has("jump down"));
    editor.click("Look through Player");
    editor.click_at(editor.place("Viewport").center());
    assert!(!editor.has("GameObject.m_Name"), "only the sky is ahead");
    editor.click("Marker passing");
    assert!(seconds(&editor) == 3.0 && editor.has("jump down"));
    editor.click_at(editor.place("Viewport").center());
    assert_eq!(editor.harness.get_by_label("GameObject.m_Name").value().as_deref(), Some("Crate"));

    let ruler = editor.place("Time");
    editor.drag(ruler.left_top().lerp(ruler.center(), 0.2), ruler.center());
    assert!((seconds(&editor) - 2.0).abs() < 0.02);
    editor.click("Loop");
    editor.harness.key_press(Key::Space);
    editor.until("the loop to turn", |it| seconds(it) < 1.0);
    editor.key(Key::Space);
    editor.command(Key::S);
    assert_eq!(scratch.read(SCENE), before);
}
