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
    assert!(editor.has("Track Crate") && !editor.has("Track Player"), "what never moves takes no lane");
    editor.clicks(&["1 at rest", "Look through Player"]);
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
    editor.click("1 at rest");
    assert!(editor.has("Track Visitor"));
    for is_made in [false, true] {
        editor.click_at(editor.place("Viewport").center());
        assert_eq!(editor.has("GameObject.m_Name"), is_made);
        editor.click("Frame after");
    }
}

#[test]
fn a_recording_opens_the_scene_that_it_names() {
    let scratch = Scratch::sample();
    let mut recorder = Recorder::create(scratch.path("run.replay"), Settings::default()).unwrap();
    recorder.set_scene("Harbour");
    recorder.set_name(1.into(), "Visor");
    recorder.set_role(1.into(), butai_replay::Role::Head);
    recorder.frame(0.0, &[1.into()], &[Pose::IDENTITY]).unwrap();
    recorder.stop().unwrap();
    let mut editor = Driver::open(&scratch, Start::Recording(scratch.path("run.replay")));
    editor.click("Timeline");
    assert!(editor.has("Tab Harbour.unity") && editor.has("Track Visor"));
}

#[test]
fn two_recordings_from_vr_are_laid_over_each_other_outside_any_project() {
    let (Some(json), scratch) = (butai_testkit::motion::json("vr_saber"), Scratch::empty()) else { return };
    let (host, client) = (scratch.path("host.replay"), scratch.path("client.replay"));
    butai_replay::import_json(json.as_bytes(), std::fs::File::create(&host).unwrap(), Settings::default()).unwrap();
    let (mut played, mut recorder) =
        (butai_replay::Recording::open(&host).unwrap(), Recorder::create(&client, Settings::default()).unwrap());
    for time in (30..1800).map(|frame| f64::from(frame) / 30.0) {
        let state = played.state_at(time).unwrap();
        let mut poses = state.poses().to_vec();
        poses[2].position[0] += if (17.0..17.3).contains(&time) { 1.0 } else { 0.0 };
        recorder.input(time + 0.08, "trigger", Input::Axis(0.5));
        recorder.frame(time + 0.08, state.ids(), &poses).unwrap();
    }
    recorder.stop().unwrap();

    let mut editor = Driver::alone(Start::Recordings(host, client));
    assert!(editor.says("offset +0.080 s") && editor.has("Track right hand 2?") && !editor.has("Assets"));
    editor.screenshot("replay-start");
    editor.click("Worst of 1 span");
    editor.screenshot("replay");
    assert!((17.0..17.3).contains(&seconds(&editor)) && editor.says("Apart 1.0"));
    assert!(editor.has("Plot of Distance between the two, in m") && editor.has("Plot of Speed, in m/s"));
    let right_end = |editor: &mut Driver| {
        editor.click_at(editor.place("Time").right_top() + butai_editor::egui::vec2(-1.0, 4.0));
        seconds(editor)
    };
    assert!((18.5..19.0).contains(&right_end(&mut editor)), "the span fills the ruler");
    (0..4).for_each(|_| editor.click("Zoom out"));
    assert!(right_end(&mut editor) > 59.0);
}
