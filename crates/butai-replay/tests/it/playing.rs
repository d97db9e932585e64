//! Blending, the clock, and bindings.

use butai_replay::{Event, EventKind, Id, Input, Player, Pose, Recording};

use crate::game::*;

#[test]
fn rotations_take_the_shortest_arc() {
    let negated = |pose: Pose| Pose { rotation: pose.rotation.map(|part| -part), ..pose };
    for (from, to, middle) in [(turned(10.0), negated(turned(30.0)), 20.0), (turned(170.0), turned(-170.0), 180.0)] {
        let mut recording = record(|recorder| {
            recorder.frame(0.0, &[A], &[from]).unwrap();
            recorder.frame(1.0, &[A], &[to]).unwrap();
        });
        let blended = recording.state_at(0.5).unwrap().poses()[0].rotation;
        assert!(blended.iter().zip(turned(middle).rotation).all(|(a, b)| (a - b).abs() < 1e-6), "{blended:?}");
    }
}

#[test]
fn what_has_no_in_between_is_held() {
    let odd = Pose { position: [f32::NAN; 3], rotation: [0.0; 4], ..Pose::IDENTITY };
    let mut recording = record(|recorder| {
        recorder.frame(0.0, &[A], &[turned(10.0)]).unwrap();
        recorder.frame(1.0, &[A], &[odd]).unwrap();
    });
    assert_eq!(recording.state_at(0.5).unwrap().poses(), [turned(10.0)]);
    assert!(recording.state_at(f64::NAN).is_err());
}

#[test]
fn nothing_is_blended_across_a_teleport_a_despawn_or_an_absence() {
    let ids = [1, 2, 3, 4, 5].map(Id::from);
    // The second pair of frames lies in two chunks, with a chunk of events between them.
    for end in [1.0, 8.0] {
        let mut recording = record(|recorder| {
            recorder.frame(0.0, &ids, &[at(0.0); 5]).unwrap();
            recorder.teleport(end * 0.6, ids[1]);
            recorder.despawn(end * 0.7, ids[2]);
            recorder.spawn(end * 0.7, ids[2], BOAT);
            recorder.frame(end, &ids[..4], &[at(8.0); 4]).unwrap();
            recorder.teleport(end, ids[3]);
        });
        assert_eq!(ids.map(|id| x_at(&mut recording, end / 2.0, id)), [4.0, 0.0, 0.0, 0.0, 0.0].map(Some));
        assert_eq!(x_at(&mut recording, end * 0.8, ids[2]), None);
        assert_eq!(ids.map(|id| x_at(&mut recording, end, id)), [Some(8.0), Some(8.0), Some(8.0), Some(8.0), None]);
    }
}

/// Five seconds, with two numbered inputs at each frame, the first and last included.
fn numbered() -> Recording {
    record(|recorder| {
        for frame in 0..=20 {
            recorder.input(f64::from(frame) / 4.0, "n", Input::Axis(frame as f32 * 2.0));
            walk(recorder, frame..frame + 1);
            recorder.input(f64::from(frame) / 4.0, "n", Input::Axis(frame as f32 * 2.0 + 1.0));
        }
    })
}

fn numbers(events: butai_replay::Result<Vec<Event>>) -> Vec<u32> {
    let number = |it: Event| if let EventKind::Input(_, Input::Axis(n)) = it.kind { Some(n as u32) } else { None };
    events.unwrap().into_iter().filter_map(number).collect()
}

#[test]
fn inputs_come_once_in_each_lap_at_any_speed_and_in_either_direction() {
    for seed in 0..40 {
        let (mut random, mut player) = (fastrand::Rng::with_seed(seed), Player::new(numbered()));
        let speed = [1.0, -1.0, 0.25, -8.0][seed as usize % 4];
        player.set_speed(speed).unwrap();
        player.set_looping(true);
        player.seek_fraction(if speed < 0.0 { 1.0 } else { 0.0 }).unwrap();
        let (mut seen, mut travelled) = (Vec::new(), 0.0);
        while travelled < 30.0 {
            let seconds = [0.0, 0.25, 5.0, random.f64() * 0.3, random.f64() * 12.0][random.usize(..5)];
            seen.extend(numbers(player.advance(seconds)));
            travelled += seconds * f64::abs(speed);
        }
        let expected = |at: usize| if speed < 0.0 { 41 - at as u32 % 42 } else { at as u32 % 42 };
        assert!(seen.iter().enumerate().all(|(at, &number)| number == expected(at)), "seed {seed}: {seen:?}");
        assert!((seen.len() as f64 - travelled / 5.0 * 42.0).abs() <= 4.0, "seed {seed}");
    }
}

#[test]
fn the_clock_steps_turns_pauses_and_ends() {
    let mut player = Player::new(numbered());
    player.seek_fraction(0.5).unwrap();
    assert_eq!(numbers(player.step(1)), [20, 21, 22, 23]);
    assert_eq!(numbers(player.step(-1)), [23, 22]);
    player.set_paused(true);
    assert_eq!((numbers(player.advance(1.0)), player.time()), (vec![], 2.5));
    assert_eq!(numbers(player.step(1)), [22, 23]);
    player.set_paused(false);
    assert_eq!((numbers(player.advance(1e300)).len(), player.has_ended(), player.fraction()), (18, true, 1.0));
    assert!(numbers(player.advance(1.0)).is_empty());
    assert_eq!((numbers(player.step(i64::MIN)).len(), player.time()), (42, 0.0));
    assert!(player.advance(f64::NAN).is_err() && player.seek(f64::NAN).is_err());
    player.set_looping(true);
    assert!(numbers(player.advance(1e300)).len() <= 42 * 66);
}

#[test]
fn the_clock_leaps_over_a_pause() {
    let mut player = Player::new(record(|recorder| {
        walk(recorder, 0..5);
        recorder.pause(1.1);
        recorder.resume(100.0);
        walk(recorder, 400..405);
    }));
    player.advance(1.2).unwrap();
    assert_eq!(player.time(), 100.0);
    player.advance(-0.1).unwrap();
    assert!((1.0..1.1).contains(&player.time()));
    player.set_skips_pauses(false);
    player.advance(10.0).unwrap();
    assert!(player.time() < 12.0);
}

#[test]
fn bound_ids_are_renamed_and_the_others_skipped() {
    let (ghost, mut player) = (
        Id::from(77),
        Player::new(record(|recorder| {
            [A, B].into_iter().for_each(|id| recorder.spawn(0.0, id, BOAT));
            recorder.frame(0.0, &[A, B], &[at(1.0), at(2.0)]).unwrap();
        })),
    );
    player.bind(B, ghost);
    let kinds: Vec<_> = player.advance(1.0).unwrap().into_iter().map(|event| event.kind).collect();
    assert_eq!(kinds, [EventKind::Spawn(ghost, BOAT)]);
    let state = player.state().unwrap();
    assert_eq!((state.ids(), state.poses()), (&[ghost][..], &[at(2.0)][..]));
    assert_eq!(state.spawned().collect::<Vec<_>>(), [(ghost, BOAT)]);
    player.clear_bindings();
    assert_eq!(player.state().unwrap().ids(), [A, B]);
}
