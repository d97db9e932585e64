//! The Timeline.

use butai_editor::Start;
use butai_editor::egui::Key;
use butai_replay::{Input, Pose, Recorder, Settings};
use butai_scene::{NodeId, Object, ObjectId, PropertiesBuilder, SceneBuilder};
use butai_testkit::Scratch;
use egui_kittest::kittest::{NodeT, Queryable};

use crate::driver::{Driver, SCENE, project};

fn seconds(editor: &Driver) -> f64 {
    editor.harness.get_by_label("Seconds").accesskit_node().numeric_value().unwrap()
}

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

#[test]
fn playing_leaps_over_a_pause_stops_at_the_end_and_starts_again() {
    let scratch = Scratch::unity();
    let mut recorder = Recorder::create(scratch.path("run.replay"), Settings::default()).unwrap();
    for time in [0.0, 0.25, 0.5, 500.0, 500.25, 500.5] {
        if time == 500.0 {
            recorder.pause(0.6);
            recorder.resume(time);
        }
        recorder.frame(time, &[1.into()], &[Pose::IDENTITY]).unwrap();
    }
    recorder.stop().unwrap();

    let mut editor = Driver::open(&scratch, Start::Recording(scratch.path("run.replay")));
    editor.click("Timeline");
    editor.click("Frame after");
    assert_eq!(seconds(&editor), 0.25);
    editor.harness.key_press(Key::Space);
    editor.until("the end", |it| {
        assert!(!(1.0..499.0).contains(&seconds(it)));
        seconds(it) == 500.5 && it.has("Play")
    });
    editor.click("Frame before");
    assert_eq!(seconds(&editor), 500.25);
    editor.click("Frame after");
    editor.harness.key_press(Key::Space);
    editor.until("the start", |it| seconds(it) < 1.0);
}

#[test]
fn a_recording_that_builds_its_scene_from_nothing_shows_only_what_is_there_by_then() {
    let (scratch, path) = (Scratch::sample(), "Assets/Prefabs/Crate.prefab");
    let whole = project(&scratch).find(path).unwrap().resolve().unwrap().into_scene();
    let (root, fields) = (whole.roots().next().unwrap(), &mut PropertiesBuilder::new(path.into()));
    let (mut bare, empty) = (SceneBuilder::new(whole.space()), SceneBuilder::new(whole.space()).finish());
    bare.add_node(0, root.object().clone(), root.components()[..1].into(), None);
    let visitor = NodeId::own(ObjectId(7));
    bare.add_node(0, Object::for_node(visitor, "Visitor", true, fields), Vec::new(), None);
    let (bare, mut recorder) =
        (bare.finish(), Recorder::create(scratch.path("link.replay"), Settings::default()).unwrap());
    for (time, patch) in [(0.0, empty.diff(&bare)), (1.0, bare.diff(&whole))] {
        recorder.patch(time, patch);
        recorder.frame(time, &[visitor.into()], &[Pose { position: [0.0, 0.3, 0.0], ..Pose::IDENTITY }]).unwrap();
    }
    recorder.stop().unwrap();

    let mut editor = Driver::open(&scratch, Start::Asset(path.into()));
    editor.command(Key::Num4);
    editor.click("link.replay");
    assert!(editor.has("Track Visitor"));
    for is_made in [false, true] {
        editor.click_at(editor.place("Viewport").center());
        assert_eq!(editor.has("GameObject.m_Name"), is_made);
        editor.click("Frame after");
    }
}
