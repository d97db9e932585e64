//! Cut and damaged files, crashes and full disks.

use std::process::{Command, Stdio};
use std::time::Duration;

use butai_replay::{ErrorKind, Id, Input, Player, Precision, Recorder, Recording};
use butai_testkit::Scratch;
use xxhash_rust::xxh3::xxh3_64;

use crate::game::*;

const HEADER: usize = 37;
const HEAD: usize = 46;

/// Four chunks of eight frames, and where each ends.
fn sample(precision: Precision) -> (Vec<u8>, Vec<usize>) {
    let bytes = bytes_of(every_frame(precision), |recorder| {
        recorder.spawn(0.0, B, BOAT);
        for frame in 0..32 {
            let time = f64::from(frame) / 4.0;
            recorder.frame(time, &[A, B], &[at(time), turned(time * 50.0)]).unwrap();
            recorder.input(time, "trigger", Input::Axis(frame as f32));
        }
    });
    let starts = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"BRCK"));
    let length = |start: usize| HEAD + u32::from_le_bytes(bytes[start + 4..][..4].try_into().unwrap()) as usize;
    let ends = starts.map(|start| start + length(start)).collect();
    (bytes, ends)
}

#[test]
fn a_file_cut_at_any_offset_gives_every_whole_chunk() {
    let (bytes, ends) = sample(Precision::Exact);
    let whole = frames(&mut open(bytes.clone()));
    for length in 0..=bytes.len() {
        let opened = Recording::from_bytes(bytes[..length].to_vec());
        if length < HEADER {
            assert_eq!(opened.unwrap_err().kind(), ErrorKind::Damaged);
            continue;
        }
        let mut recording = opened.unwrap();
        assert_eq!(frames(&mut recording), whole[..8 * ends.partition_point(|&end| end <= length)], "cut at {length}");
        assert_eq!(recording.is_finished(), length == bytes.len());
        recording.state_at(3.0).unwrap();
    }
}

#[test]
fn a_changed_or_missing_byte_loses_only_its_chunk() {
    let (bytes, ends) = sample(Precision::Fine);
    let mut sound = open(bytes.clone());
    for (offset, is_removed) in (0..bytes.len()).flat_map(|offset| [(offset, false), (offset, true)]) {
        let mut changed = bytes.clone();
        changed[offset] ^= 0x10;
        changed.drain(offset..offset + usize::from(is_removed));
        // What is left of these no longer looks like a recording, or looks like a newer one.
        if (is_removed && offset < 6) || (!is_removed && offset == 8) {
            assert_eq!(Recording::from_bytes(changed).unwrap_err().kind(), ErrorKind::Invalid);
            continue;
        }
        let in_header = |start: &usize| (*start..start + HEADER).contains(&offset);
        let is_in_copy = [ends[0], ends[2]].iter().any(in_header);
        let lost = if is_in_copy || offset < HEADER { usize::MAX } else { ends.partition_point(|&end| end <= offset) };
        let mut recording = open(changed);
        let mut expected = frames(&mut sound);
        expected.retain(|frame| frame.time as usize / 2 != lost);
        assert_eq!(frames(&mut recording), expected, "byte {offset}");
        assert!(
            is_in_copy || !recording.warnings().is_empty() || !recording.is_finished(),
            "byte {offset} went unnoticed"
        );
        for frame in expected {
            assert_eq!(recording.state_at(frame.time).unwrap(), sound.state_at(frame.time).unwrap());
        }
    }
}

#[test]
fn a_start_that_is_wiped_loses_only_the_chunks_in_it() {
    let (bytes, ends) = sample(Precision::Coarse);
    let (mut sound, wiped) = (open(bytes.clone()), |count| [&vec![0; count], &bytes[count..]].concat());
    let whole = frames(&mut sound);
    for (count, lost) in [(HEADER, 0), (HEADER + 1, 1), (ends[1], 2)] {
        let mut recording = open(wiped(count));
        assert_eq!((&frames(&mut recording)[..], recording.settings()), (&whole[8 * lost..], sound.settings()));
        assert_eq!(recording.warnings()[0].cause(), "the header is damaged, and a copy of it was used");
    }
    assert_eq!(Recording::from_bytes(wiped(ends[3])).unwrap_err().kind(), ErrorKind::Damaged);
    let archive = [&b"run.replay\0\0"[..], &bytes].concat();
    assert_eq!(Recording::from_bytes(archive).unwrap_err().cause(), "this is not a recording");
}

#[test]
fn chunks_are_found_behind_any_length_of_rubbish() {
    let (bytes, ends) = sample(Precision::Exact);
    for length in (65_536 - HEAD - 2..65_540).chain([4 << 20]) {
        let rubbish: Vec<_> = b"BRCK".iter().copied().cycle().take(length).collect();
        assert_eq!(open([&bytes[..ends[1]], &rubbish, &bytes[ends[1]..]].concat()).summary().chunks, 4, "{length}");
    }
}

#[test]
fn large_chunks_play_as_they_seek_in_either_direction_and_past_damage() {
    let ids: Vec<Id> = (0..1100).map(Id::from).collect();
    let mut bytes = bytes_of(every_frame(Precision::Exact), |recorder| {
        for time in (0..48).map(|frame| f64::from(frame) / 4.0) {
            let poses: Vec<_> = ids.iter().map(|id| at(time * id.object as f64)).collect();
            recorder.frame(time, &ids, &poses).unwrap();
        }
    });
    let third = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"BRCK")).nth(2).unwrap();
    bytes[third + HEAD] ^= 1;
    let (mut sought, mut player) = (open(bytes.clone()), Player::new(open(bytes)));
    player.set_looping(true);
    for seconds in [0.9; 16].into_iter().chain([-0.9; 16]) {
        player.advance(seconds).unwrap();
        assert!(player.state().unwrap() == sought.state_at(player.time()).unwrap(), "at {}", player.time());
    }
    assert_eq!(player.recording().warnings().len(), 1);
}

#[test]
fn nothing_is_blended_across_a_damaged_chunk() {
    let (mut bytes, ends) = sample(Precision::Exact);
    bytes[ends[1] - 1] ^= 1;
    let mut recording = open(bytes);
    assert_eq!(x_at(&mut recording, 3.0, A), Some(1.75));
    assert!(!recording.state_at(3.0).unwrap().is_recorded());
    assert_eq!(recording.warnings()[0].cause(), "the chunk from 2.000 s to 3.750 s is damaged");

    let mut part = Vec::new();
    recording.trim(1.0, 5.0, &mut part).unwrap();
    assert_eq!(x_at(&mut open(part), 3.0, A), Some(1.75));

    let mut player = Player::new(recording);
    let jumps = [0.5, 0.5, 4.0, 0.5].map(|seconds| player.advance(seconds).map(|_| player.has_jumped()).unwrap());
    assert_eq!(jumps, [true, false, true, false]);
}

#[test]
fn nonsense_with_a_right_checksum_is_survived() {
    let mut random = fastrand::Rng::with_seed(3);
    for precision in [Precision::Exact, Precision::Coarse] {
        let (bytes, ends) = sample(precision);
        let mut refused = 0;
        for _ in 0..3000 {
            let (mut changed, body, sums) = (bytes[..ends[0]].to_vec(), HEADER + HEAD, HEADER + HEAD - 8);
            (0..random.u8(1..4)).for_each(|_| changed[random.usize(body..ends[0])] = random.u8(..));
            for (place, covered) in [(sums, body..ends[0]), (sums + 4, HEADER..sums + 4)] {
                let sum = xxh3_64(&changed[covered]) as u32;
                changed[place..place + 4].copy_from_slice(&sum.to_le_bytes());
            }
            let mut recording = open(changed);
            assert_eq!(recording.summary().chunks, 1);
            frames(&mut recording);
            recording.state_at(1.1).unwrap();
            refused += recording.warnings().len();
        }
        assert!(refused > 100);
    }
}

#[test]
fn a_newer_format_and_an_oversized_chunk_are_refused() {
    let (mut bytes, _) = sample(Precision::Exact);
    let mut recording = open(bytes.clone());
    recording.set_chunk_limit(100);
    assert!(recording.state_at(0.0).unwrap_err().cause().contains("more than 100 bytes"));
    bytes[8] = 2;
    assert_eq!(Recording::from_bytes(bytes).unwrap_err().hint(), "use a newer release of Butai");
}

const CHILD: &str = "BUTAI_TEST_RECORD_TO";

#[test]
fn a_killed_process_leaves_its_finished_chunks() {
    if let Some(path) = std::env::var_os(CHILD) {
        let mut recorder = Recorder::create(path, every_frame(Precision::Exact)).unwrap();
        for frame in 0..100_000 {
            walk(&mut recorder, frame..frame + 1);
            std::thread::sleep(Duration::from_millis(1));
        }
        return;
    }
    let scratch = Scratch::empty();
    let path = scratch.path("run.replay");
    let mut game = Command::new(std::env::current_exe().unwrap());
    game.args(["--exact", "damage::a_killed_process_leaves_its_finished_chunks"]).env(CHILD, &path);
    let mut game = game.stdout(Stdio::null()).spawn().unwrap();
    while !Recording::open(&path).is_ok_and(|it| it.summary().chunks >= 5) && game.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    game.kill().unwrap();
    assert!(!game.wait().unwrap().success());

    let mut recording = Recording::open(&path).unwrap();
    let kept = frames(&mut recording);
    assert!(kept.len() >= 5 && !recording.is_finished() && recording.warnings().is_empty());
    assert!(kept.iter().zip(0..).all(|(frame, number)| frame.poses == [at(f64::from(number) / 4.0)]));
}

#[test]
fn a_full_disk_is_reported_and_recording_goes_on_when_there_is_room() {
    let disk = Disk::with_room(usize::MAX);
    let mut recorder = Recorder::to_writer(disk.clone(), every_frame(Precision::Exact)).unwrap();
    walk(&mut recorder, 0..8);
    recorder.flush().wait().unwrap();
    let room = disk.bytes().len() + HEAD + 3;
    disk.0.lock().unwrap().1 = room;
    walk(&mut recorder, 8..24);
    assert_eq!(recorder.flush().wait().unwrap_err().hint(), "free some disk space");
    assert_eq!(recorder.status().lost_chunks, 2);

    disk.0.lock().unwrap().1 = usize::MAX;
    walk(&mut recorder, 24..32);
    assert_eq!(recorder.stop().unwrap_err().kind(), ErrorKind::Write);
    let bytes = disk.bytes();
    for length in [bytes.len(), bytes.len() - 1] {
        let mut recording = open(bytes[..length].to_vec());
        assert_eq!(frames(&mut recording).len(), 16);
        assert_eq!(recording.warnings()[0].cause(), "what lay between 1.750 s and 6.000 s is damaged or lost");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_disk_that_is_full_from_the_start_is_reported_at_once() {
    assert_eq!(Recorder::create("/dev/full", Default::default()).unwrap_err().hint(), "free some disk space");
}
