//! One run of a game, recorded at each precision.

use butai_replay::{EventKind, Id, Input, Item, Pose, Precision, Recording, RelativeTo};
use butai_scene::{AssetId, Patch, Space};

use super::{path, read};

/// What object 1 did, eight times a second. It takes only operations that every machine rounds alike.
fn boat(frame: u8) -> Pose {
    let (time, jitter) = (f32::from(frame) / 8.0, f32::from(frame.wrapping_mul(frame) % 7) / 100.0);
    let (x, y, z) = (time / 3.0, 0.25 + jitter, 1.0 - time / 5.0);
    let length = (x * x + y * y + z * z + 0.25).sqrt();
    Pose {
        position: [3.0 * time - time * time / 7.0, jitter, -1000.5],
        rotation: [x, y, z, 0.5].map(|it| it / length),
        scale: [1.0, if frame < 20 { 1.0 } else { 1.0 + jitter }, 1.0],
    }
}

/// Object 2 of the prefab instance 9 stood still, and only for a part of the time.
fn frame(frame: u8) -> (Vec<Id>, Vec<Pose>) {
    let buoy = (Id { instance: 9, object: 2 }, Pose { position: [4.0, 0.5, 0.0], ..Pose::IDENTITY });
    [(Id::from(1), boat(frame))].into_iter().chain((4..30).contains(&frame).then_some(buoy)).unzip()
}

fn events() -> [(f64, EventKind); 11] {
    let buoy = Id { instance: 9, object: 2 };
    [
        (0.5, EventKind::Spawn(buoy, AssetId::from_bytes([0xab; 16]))),
        (0.75, EventKind::Patch(Patch::decode(&read("0.1/dock.patch")).unwrap())),
        (1.0, EventKind::Input("jump".into(), Input::Button(true))),
        (1.0, EventKind::Input("throttle".into(), Input::Axis(0.3))),
        (2.25, EventKind::Input("stick".into(), Input::Vector2([0.5, -1.0]))),
        (2.25, EventKind::Input("wind".into(), Input::Vector3([1.0, 2.0, 3.0]))),
        (2.5, EventKind::Teleport(Id::from(1))),
        (3.0625, EventKind::Marker("港".into())),
        (3.75, EventKind::Despawn(buoy)),
        (4.4375, EventKind::Pause),
        (4.5, EventKind::Resume),
    ]
}

/// No position is off by more than `metres`, and no part of a quaternion by more than `part`.
fn opens_whole(name: &str, precision: Precision, [metres, part]: [f32; 2], last: Pose) {
    let mut recording = Recording::open(path(name)).unwrap();
    let (settings, summary) = (*recording.settings(), recording.summary());
    assert_eq!((settings.precision, settings.rate), (precision, 8.0));
    assert_eq!((settings.relative_to, settings.space), (RelativeTo::Parent, Space::BLENDER));
    assert_eq!((summary.chunks, summary.frames, summary.poses, summary.events), (3, 40, 66, 11));

    let (mut frames, mut happened) = (0, Vec::new());
    for item in recording.items() {
        match item.unwrap() {
            Item::Event(event) => happened.push((event.time, event.kind)),
            Item::Frame(found) => {
                let (ids, poses) = frame(frames);
                assert_eq!((found.time, found.ids), (f64::from(frames) / 8.0, ids));
                for (found, wanted) in found.poses.iter().zip(poses) {
                    let is_near = |a: &[f32], b: &[f32], most| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= most);
                    assert!(is_near(&found.position, &wanted.position, metres), "{found:?} {wanted:?}");
                    assert!(is_near(&found.rotation, &wanted.rotation, part), "{found:?} {wanted:?}");
                    assert_eq!(found.scale, wanted.scale);
                }
                frames += 1;
            }
            other => panic!("{other:?}"),
        }
    }
    assert_eq!((frames, happened), (40, events().into()));

    // The last chunk opens with what the earlier ones left standing.
    let state = recording.state_at(4.875).unwrap();
    assert_eq!(state.poses(), [last]);
    assert_eq!(
        (state.input("jump"), state.inputs().count(), state.spawned().count()),
        (Some(Input::Button(true)), 4, 0)
    );
    assert!(!state.patch().is_empty() && recording.is_finished() && recording.warnings().is_empty());
}

#[test]
fn an_exact_recording_opens_whole() {
    opens_whole("0.1/exact.replay", Precision::Exact, [0.0; 2], boat(39));
}

#[test]
fn a_fine_recording_opens_whole() {
    let last = Pose {
        position: [11.2299, 0.03, -1000.5],
        rotation: [0.9429721, 0.1625, 0.0145, 0.29015],
        scale: [1.0, 1.03, 1.0],
    };
    opens_whole("0.1/fine.replay", Precision::Fine, [1e-4, 1e-4], last);
}

#[test]
fn a_coarse_recording_opens_whole() {
    let last =
        Pose { position: [11.23, 0.03, -1000.5], rotation: [0.9430183, 0.1625, 0.0145, 0.29], scale: [1.0, 1.03, 1.0] };
    opens_whole("0.1/coarse.replay", Precision::Coarse, [1e-3, 1e-3], last);
}
