//! The recorder: its rate, pauses, rolling mode and queue.

use butai_replay::{EventKind, Id, Input, Pose, Precision, Recorder, Recording, Settings};
use butai_testkit::Scratch;

use crate::game::*;

#[test]
fn the_rate_thins_a_fast_game_and_keeps_all_of_an_uneven_one_at_that_rate() {
    for (game_rate, jitter, kept) in [(144.0, 0.0, 600), (90.0, 0.0, 600), (60.0, 0.003, 600), (30.0, 0.0, 300)] {
        let mut random = fastrand::Rng::with_seed(1);
        let recording = open(bytes_of(Settings::default(), |recorder| {
            for frame in 0..game_rate as u32 * 10 {
                recorder.frame(f64::from(frame) / game_rate + random.f64() * jitter, &[], &[]).unwrap();
            }
        }));
        assert!(recording.summary().frames.abs_diff(kept) <= u64::from(jitter == 0.0), "{game_rate} Hz: {recording:?}");
    }
}

#[test]
fn mistakes_are_refused_or_counted() {
    let mut recording = record(|recorder| {
        assert!(recorder.frame(0.0, &[A], &[]).is_err() && recorder.frame(f64::NAN, &[], &[]).is_err());
        recorder.frame(1.0, &[A, B, A], &[at(1.0), at(2.0), at(3.0)]).unwrap();
        assert!(recorder.frame(0.5, &[], &[]).is_err());
        recorder.marker(0.5, "late");
        recorder.marker(f64::NAN, "timeless");
        recorder.flush().wait().unwrap();
        assert_eq!(recorder.status().duplicate_poses, 1);
        assert!(recorder.recent().wait().is_err());
    });
    assert_eq!(frames(&mut recording)[0].poses, [at(3.0), at(2.0)]);
    assert_eq!(events(&mut recording).iter().map(|event| event.time).collect::<Vec<_>>(), [1.0, 1.0]);
    let mut settings = Settings::default();
    settings.rate = 0.0;
    assert!(Recorder::rolling(1.0, settings).is_err() && Recorder::rolling(0.0, Settings::default()).is_err());
}

#[test]
fn a_spawned_object_keeps_its_pose_in_frames_that_leave_it_out() {
    let mut recording = record(|recorder| {
        recorder.spawn(0.0, B, BOAT);
        recorder.frame(0.0, &[B], &[at(9.0)]).unwrap();
        walk(recorder, 1..30);
        recorder.despawn(7.4, B);
        walk(recorder, 30..32);
    });
    assert_eq!([7.3, 7.4, 7.6].map(|time| x_at(&mut recording, time, B)), [Some(9.0), None, None]);
}

#[test]
fn a_pause_keeps_no_frames_and_only_the_last_of_each_input() {
    let mut recording = record(|recorder| {
        walk(recorder, 0..2);
        recorder.pause(0.3);
        walk(recorder, 2..40);
        (1..9).for_each(|time| recorder.input(time.into(), "stick", Input::Axis(time as f32)));
        recorder.spawn(9.0, B, BOAT);
        recorder.resume(10.0);
        walk(recorder, 40..42);
    });
    assert_eq!(times(&mut recording), [0.0, 0.25, 10.0, 10.25]);
    assert_eq!((x_at(&mut recording, 5.0, A), events(&mut recording).len()), (Some(0.25), 4));
    let state = recording.state_at(10.0).unwrap();
    assert_eq!((state.input("stick"), state.spawned().count()), (Some(Input::Axis(8.0)), 1));
}

#[test]
fn a_rolling_recorder_keeps_the_last_seconds_and_what_stood_before_them() {
    let scratch = Scratch::empty();
    let mut recorder = Recorder::rolling(5.0, every_frame(Precision::Exact)).unwrap();
    recorder.spawn(0.0, B, BOAT);
    recorder.input(0.0, "grip", Input::Button(true));
    recorder.frame(0.0, &[B], &[at(9.0)]).unwrap();
    walk(&mut recorder, 1..4000);
    recorder.save(scratch.path("last.replay")).wait().unwrap();
    assert!(recorder.status().stored_bytes < 2000);
    assert!(recorder.save(scratch.path("nowhere/last.replay")).wait().is_err());

    for mut recording in [Recording::open(scratch.path("last.replay")).unwrap(), recorder.recent().wait().unwrap()] {
        assert!(recording.end() == 999.75 && (5.0..=7.25).contains(&(recording.end() - recording.start())));
        let state = recording.state_at(0.0).unwrap();
        assert_eq!(state.spawned().collect::<Vec<_>>(), [(B, BOAT)]);
        assert_eq!((state.pose(B), state.input("grip")), (Some(at(9.0)), Some(Input::Button(true))));
        assert_eq!(recording.warnings(), []);
    }
}

#[test]
fn a_file_can_be_read_while_it_is_written() {
    let scratch = Scratch::empty();
    let mut recorder = Recorder::create(scratch.path("live"), every_frame(Precision::Exact)).unwrap();
    let mut recording = Recording::open(scratch.path("live")).unwrap();
    assert_eq!(recording.state_at(1.0).unwrap().ids(), []);
    for second in 0..200 {
        walk(&mut recorder, second * 4..second * 4 + 4);
        let written = recorder.flush();
        recording.refresh().unwrap();
        written.wait().unwrap();
        recording.refresh().unwrap();
        assert_eq!(x_at(&mut recording, f64::from(second) - 0.125, A), Some((second as f32 - 0.125).max(0.0)));
    }
    assert!(!recording.is_finished());
    drop(recorder);
    recording.refresh().unwrap();
    assert!(recording.is_finished() && recording.warnings().is_empty() && recording.summary().frames == 800);
}

#[test]
fn a_stuck_writer_costs_frames_and_says_so_but_never_blocks_the_game() {
    let (disk, mut settings) = (Disk::with_room(usize::MAX), every_frame(Precision::Exact));
    settings.queue_bytes = 100_000;
    let mut recorder = Recorder::to_writer(disk.clone(), settings).unwrap();
    let ids: Vec<_> = (0..100).map(Id::from).collect();
    let frame = |recorder: &mut Recorder, time: f64| recorder.frame(time, &ids, &[at(time); 100]).unwrap();
    let stuck = disk.0.lock().unwrap();
    let kept = (0..1000).filter(|&time| frame(&mut recorder, time.into())).count() as u64;
    // The worker may have made room at the last moment.
    let kept_late = (0..).take_while(|_| frame(&mut recorder, 1000.0)).count() as u64;
    recorder.input(1000.0, "fire", Input::Button(true));
    let status = recorder.status();
    assert!(
        kept + kept_late < 30 && status.dropped_frames == 1001 - kept && status.queued_bytes < 101_000,
        "{status:?}"
    );
    drop(stuck);
    recorder.flush().wait().unwrap();
    assert!(frame(&mut recorder, 1001.0));
    recorder.stop().unwrap();

    let mut recording = open(disk.bytes());
    let told = |kind| if let EventKind::Dropped(frames, 0) = kind { frames } else { 0 };
    assert_eq!(events(&mut recording).into_iter().map(|event| told(event.kind)).sum::<u64>(), 1001 - kept);
    assert_eq!(recording.state_at(1001.0).unwrap().input("fire"), Some(Input::Button(true)));
    let state = recording.state_at(1000.5).unwrap();
    assert!(!state.is_recorded() && state.poses()[0].position[0].fract() == 0.0);
}

#[test]
fn one_timestamp_may_hold_more_frames_than_a_chunk() {
    let mut recording = record(|recorder| (0..9000).for_each(|x| drop(recorder.frame(1.0, &[A], &[at(x.into())]))));
    assert_eq!((recording.summary().chunks, frames(&mut recording).len()), (3, 9000));
    assert_eq!(recording.state_at(1.0).unwrap().pose(A), Some::<Pose>(at(8999.0)));
}
