//! A replay of a session.

use butai_capture::MirrorRecorder;
use butai_replay::{Input, Player, Recording};
use butai_scene::{SceneBuilder, Space};
use butai_testkit::Scratch;
use butai_testkit::link::at;
use serde_json::json;

use crate::studio::{SCENE, Studio};

#[test]
fn a_replay_shows_each_moment_and_refers_to_the_saved_assets() {
    let mut studio = Studio::new(Scratch::unity());
    let file = studio.scratch.path("session.replay");
    let mut recorder = MirrorRecorder::create(&file, Space::UNITY).unwrap();
    let mut record = |studio: &mut Studio, time| {
        let changes = studio.send();
        recorder.record(time, studio.link.mirror(), &changes, Some(&studio.saver)).unwrap();
    };
    record(&mut studio, 1.0);
    studio.scene["nodes"]["pier"]["matrix"] = at(1.0, 2.0, 8.0);
    studio.scene["time"] = json!({"frame": 12});
    record(&mut studio, 10.0);
    studio.scene["nodes"]["crate"]["parent"] = json!(null);
    studio.scene["nodes"].as_object_mut().unwrap().remove("sun");
    record(&mut studio, 20.0);
    recorder.stop().unwrap();
    studio.save();

    let mut player = Player::new(Recording::open(&file).unwrap());
    let mut at = |time| {
        player.seek(time).unwrap();
        let (state, mut scene) = (player.state().unwrap(), SceneBuilder::new(Space::UNITY).finish());
        scene.apply(&state.patch()).unwrap();
        let height = state.pose(scene.find("Pier").unwrap().object().id().into()).unwrap().position[1];
        ((scene.roots().map(|it| it.name()).collect::<Vec<_>>().join(" "), height, state.input("frame")), scene)
    };
    assert_eq!(at(9.0).0, ("Eye Pier Sun".into(), 3.0, None));
    assert_eq!(at(15.0).0, ("Eye Pier Sun".into(), 8.0, Some(Input::Axis(12.0))));
    let ((names, ..), last) = at(20.0);
    assert_eq!(names, "Crate Eye Pier");
    let saved = studio.project().find(SCENE).unwrap().resolve().unwrap();
    assert_eq!(last.find("Crate").unwrap().node().unwrap().mesh(), saved.find("Crate").unwrap().node().unwrap().mesh());
}
