//! glTF, and the comparison of two recordings.

use butai_replay::{Comparison, Difference, Id, Input, Pose, Precision, Recorder, Recording};
use gltf::animation::util::ReadOutputs;

use crate::game::*;

#[test]
fn a_glb_is_valid_and_shows_jumps_and_absences() {
    let odd = Pose { position: [f32::NAN; 3], rotation: [0.0; 4], ..Pose::IDENTITY };
    let mut bytes = Vec::new();
    let mut recording = record(|recorder| {
        recorder.frame(10.0, &[A], &[odd]).unwrap();
        recorder.frame(10.0, &[A], &[at(1.0)]).unwrap();
        recorder.frame(11.0, &[A, B], &[at(2.0), odd]).unwrap();
        recorder.teleport(12.0, A);
        recorder.frame(12.0, &[A], &[at(50.0)]).unwrap();
    });
    recording.export_glb(&mut bytes).unwrap();
    let file = gltf::Gltf::from_slice(&bytes).unwrap();
    let (mut seen, before) = (Vec::new(), f32::next_down);
    for channel in file.animations().next().unwrap().channels() {
        let reader = channel.reader(|_| file.blob.as_deref());
        let times: Vec<_> = reader.read_inputs().unwrap().collect();
        assert!(times.is_sorted_by(|a, b| a < b));
        match (channel.target().node().name().unwrap(), reader.read_outputs().unwrap()) {
            ("1", ReadOutputs::Translations(keys)) | ("2", ReadOutputs::Scales(keys)) => {
                seen.push(times.into_iter().zip(keys.map(|key| key[0])).collect::<Vec<_>>());
            }
            (_, ReadOutputs::Rotations(keys)) => assert!(keys.into_f32().all(|key| key == [0.0, 0.0, 0.0, 1.0])),
            _ => {}
        }
    }
    assert_eq!(seen[0], [(0.0, -1.0), (1.0, -2.0), (before(2.0), -2.0), (2.0, -50.0)]);
    assert_eq!(seen[1], [(before(1.0), 0.0), (1.0, 1.0), (before(2.0), 1.0), (2.0, 0.0)]);
    assert!(record(|_| {}).export_glb(Vec::new()).is_err());
}

/// Ten seconds of two objects, with `change` made to the frames from 5 s on.
fn run(precision: Precision, rate: u32, change: fn(&mut Recorder, f64, &mut Vec<Pose>)) -> Recording {
    open(bytes_of(every_frame(precision), |recorder| {
        for time in (0..=10 * rate).map(|frame| f64::from(frame) / f64::from(rate)) {
            let mut poses = vec![turned(time * 20.0), at(time / 3.0)];
            if time >= 5.0 {
                change(recorder, time, &mut poses);
            }
            recorder.frame(time, &[A, B][..poses.len()], &poses).unwrap();
        }
    }))
}

fn parting(mut other: Recording, comparison: Comparison) -> Option<(f64, Option<Id>, Difference)> {
    let found = run(Precision::Exact, 10, |_, _, _| {}).first_difference(&mut other, comparison).unwrap();
    found.map(|it| (it.time, it.object, it.difference))
}

#[test]
fn the_first_moment_and_object_of_a_desync_are_found() {
    let changed = |change| parting(run(Precision::Exact, 10, change), Comparison::default());
    let nudged = changed(|_, _, poses| poses[1].position[0] = poses[1].position[0].next_up());
    assert!(matches!(nudged, Some((5.0, Some(B), Difference::Position(..)))));
    assert!(matches!(changed(|_, _, poses| poses[0] = turned(0.0)), Some((5.0, Some(A), Difference::Rotation(..)))));
    assert!(matches!(changed(|_, _, poses| poses[0].position[1] = f32::NAN), Some((5.0, Some(A), _))));
    assert_eq!(changed(|_, _, poses| poses.truncate(1)), Some((5.0, Some(B), Difference::Presence([true, false]))));
    let pressed = changed(|recorder, time, _| recorder.input(time, "fire", Input::Button(true)));
    assert!(matches!(pressed, Some((5.0, None, Difference::Event([None, Some(_)])))));
}

#[test]
fn precision_sign_rate_and_pauses_are_no_desync() {
    let mut comparison = Comparison::default();
    let flip: fn(&mut Recorder, _, &mut Vec<Pose>) = |_, _, poses| poses[0].rotation = poses[0].rotation.map(|it| -it);
    assert_eq!(parting(run(Precision::Exact, 10, flip), comparison), None);
    assert_eq!(parting(run(Precision::Coarse, 10, |_, _, _| {}), comparison), None);
    let pause = |recorder: &mut Recorder, time, _: &mut _| {
        if time < 8.0 { recorder.pause(time) } else { recorder.resume(time) }
    };
    assert_eq!(parting(run(Precision::Exact, 10, pause), comparison), None);
    (comparison.metres, comparison.degrees) = (Some(1e-5), Some(1e-3));
    assert_eq!(parting(run(Precision::Exact, 7, |_, _, _| {}), comparison), None);

    let mut part = Vec::new();
    run(Precision::Exact, 10, |_, _, _| {}).trim(0.0, 4.0, &mut part).unwrap();
    assert_eq!(parting(open(part), comparison), Some((4.0, None, Difference::End([10.0, 4.0]))));
}
