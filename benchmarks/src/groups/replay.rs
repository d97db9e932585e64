//! Recording and playing back.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use butai_replay::{Id, Pose, Precision, Recorder, Recording, Settings};
use butai_testkit::motion;

use crate::bench::{Bench, work};
use crate::measure::{Medians, compare, run, run_for_memory};
use crate::report::Target::AtMost;
use crate::report::{Row, Unit};

/// The hidden option with which this program records in a process of its own, so that its memory can be read.
pub const RECORDER: &str = "--record-seconds";

const RATE: usize = 60;
const CROWD: usize = 10_000;
/// The objects in the long recordings.
const PARTY: usize = 30;
/// How much more memory an hour may take than a minute: room for its index, and for the allocator's whims.
const FLAT: f64 = 1.25;

/// Runs the group.
pub fn jobs(bench: &Bench) {
    for (name, targets) in motion::RECORDINGS {
        for (precision, target) in motion::PRECISIONS.into_iter().zip(targets) {
            bench.job(&format!("Size of {name}, {}", precision.0), || size(bench, name, precision, target));
        }
    }
    bench.job("Game's thread, recording 10,000 objects", game_thread);
    for precision in [Precision::Exact, Precision::Fine] {
        bench.job(&format!("Worker, 10,000 objects at 60 Hz, {}", precision.name()), || worker(precision));
    }
    bench.job("Random seek in one hour", || seek(false));
    bench.job("Opening one hour and seeking", || seek(true));
    bench.job("Size of an object at rest", rest);
    bench.job("Memory for recording one hour", || {
        memory(|seconds| {
            let mut command = Command::new(std::env::current_exe()?);
            command.args([RECORDER, &seconds.to_string()]);
            Ok(command)
        })
    });
    bench.job("Memory for reading one hour", || {
        let files = [party(60)?, party(3600)?].map(|file| file.to_string_lossy().into_owned());
        memory(|seconds| Ok(bench.butai(&work(""), &["replay", "info", &files[usize::from(seconds > 60)]])))
    });
}

/// The other half of the job on the recorder's memory.
pub fn record_alone(seconds: &str) -> Result<ExitCode> {
    party(seconds.parse()?).map(|_| ExitCode::SUCCESS)
}

fn size(bench: &Bench, name: &str, (precision, metres, degrees): (&str, f64, f64), target: f64) -> Result<Row> {
    let json = motion::json(name).context("the recordings in ../shared/data are missing")?;
    fs::write(work("motion.json"), &json)?;
    let butai = |words: &[&str]| run(&mut bench.butai(&work(""), words), [0]);
    butai(&["replay", "import", "motion.json", "-o", "motion.replay", "--precision", precision])?;
    butai(&["replay", "export", "motion.replay", "-o", "copy.json"])?;
    let copy = fs::read_to_string(work("copy.json"))?;
    let poses = motion::check(&json, &copy, metres, degrees).map_err(anyhow::Error::msg)? as f64;
    let medians = Medians { ours: fs::metadata(work("motion.replay"))?.len() as f64 / poses, peer: target, runs: 1 };
    Ok(Row::new(medians, Unit::BytesPerPose, "target", AtMost(1.0))
        .about(format!("JSON: {:.0}", json.len() as f64 / poses)))
}

/// Every object wanders and tumbles in its own way, so no component is constant.
pub(super) fn pose(object: usize, time: f64) -> Pose {
    let wave =
        |lane: usize| (time * (0.3 + ((object * 7 + lane * 13) % 17) as f64 / 9.0) + (object + lane) as f64).sin();
    let turn = [wave(3), wave(4), wave(5), wave(6) + 1.2];
    let length = turn.iter().map(|part| part * part).sum::<f64>().sqrt();
    let position = [0, 1, 2].map(|lane| (wave(lane) * 2.0 + (object % 50) as f64) as f32);
    Pose { position, rotation: turn.map(|part| (part / length) as f32), ..Pose::IDENTITY }
}

fn time_of(frame: usize) -> f64 {
    frame as f64 / RATE as f64
}

fn frame_of(objects: usize, frame: usize) -> Vec<Pose> {
    (0..objects).map(|object| pose(object, time_of(frame))).collect()
}

fn ids(objects: usize) -> Vec<Id> {
    (0..objects as i64).map(Id::from).collect()
}

fn finish(recorder: Recorder, path: &Path, frames: usize, objects: usize) -> Result<()> {
    recorder.stop()?;
    let poses = Recording::open(path)?.summary().poses;
    ensure!(poses == (frames * objects) as u64, "{poses} of {} poses were recorded", frames * objects);
    Ok(())
}

/// Both sides run in a game loop at its real pace, on poses that the game has just computed. The figure is the mean
/// over whole chunks, so that it includes the frames during which the worker compresses.
fn game_thread() -> Result<Row> {
    const FRAMES: usize = 2 * RATE + RATE / 2;
    let (path, ids) = (work("crowd.replay"), ids(CROWD));
    let play = |take: &mut dyn FnMut(usize, &[Pose]) -> Result<()>| {
        let (start, mut spent) = (Instant::now(), Duration::ZERO);
        for frame in 0..FRAMES {
            std::thread::sleep(Duration::from_secs_f64(time_of(frame)).saturating_sub(start.elapsed()));
            let poses = frame_of(CROWD, frame);
            let before = Instant::now();
            take(frame, &poses)?;
            spent += before.elapsed();
        }
        Ok::<_, anyhow::Error>(spent.as_secs_f64() / FRAMES as f64)
    };
    let (mut recorder, mut recorded) = (Recorder::create(&path, Settings::default())?, 0);
    let ours = || {
        play(&mut |_, poses| {
            recorded += 1;
            Ok(recorder.frame(time_of(recorded), &ids, poses).map(drop)?)
        })
    };
    let mut copy = frame_of(CROWD, 0);
    let peer = || {
        play(&mut |_, poses| {
            black_box(&mut copy).copy_from_slice(poses);
            Ok(())
        })
    };
    let medians = compare(ours, peer)?;
    finish(recorder, &path, recorded, CROWD)?;
    Ok(Row::new(medians, Unit::Microseconds, "a plain copy", AtMost(5.0)).about("per frame"))
}

fn worker(precision: Precision) -> Result<Row> {
    let frames: Vec<_> = (0..2 * RATE).map(|frame| frame_of(CROWD, frame)).collect();
    let (path, ids, mut settings) = (work("crowd.replay"), ids(CROWD), Settings::default());
    (settings.precision, settings.queue_bytes) = (precision, usize::MAX);
    let ours = || {
        let (start, mut recorder) = (Instant::now(), Recorder::create(&path, settings)?);
        for (frame, poses) in frames.iter().enumerate() {
            recorder.frame(time_of(frame), &ids, poses)?;
        }
        finish(recorder, &path, frames.len(), CROWD).map(|()| start.elapsed().as_secs_f64())
    };
    Ok(Row::new(compare(ours, || Ok(time_of(frames.len())))?, Unit::Seconds, "the time recorded", AtMost(1.0)))
}

/// Records as fast as the worker takes frames. Waiting for it keeps the queue as short as a real game's.
fn record(name: &str, seconds: usize, objects: usize, poses: impl Fn(usize) -> Vec<Pose>) -> Result<PathBuf> {
    let (path, ids) = (work(name), ids(objects));
    let mut recorder = Recorder::create(&path, Settings::default())?;
    for frame in 0..seconds * RATE {
        recorder.frame(time_of(frame), &ids, &poses(frame))?;
        if (frame + 1) % (2 * RATE) == 0 {
            recorder.flush().wait()?;
        }
    }
    finish(recorder, &path, seconds * RATE, objects).map(|()| path)
}

fn party(seconds: usize) -> Result<PathBuf> {
    record(&format!("party-{seconds}.replay"), seconds, PARTY, |frame| frame_of(PARTY, frame))
}

fn seek(is_opening: bool) -> Result<Row> {
    const SEEKS: usize = 100;
    let seeker = |seconds: usize| {
        let path = party(seconds)?;
        let (mut recording, mut share) = (Recording::open(&path)?, 0.0);
        Ok::<_, anyhow::Error>(move || {
            let start = Instant::now();
            for _ in 0..SEEKS {
                // The golden ratio spreads the seeks evenly, and never lets two in a row meet one chunk.
                share = (share + 0.618_033_988_749_895) % 1.0;
                let frame = (share * (seconds * RATE) as f64) as usize;
                if is_opening {
                    recording = Recording::open(&path)?;
                }
                ensure!(recording.state_at(time_of(frame))?.poses() == frame_of(PARTY, frame), "a seek went wrong");
            }
            Ok(start.elapsed().as_secs_f64() / SEEKS as f64)
        })
    };
    let medians = compare(seeker(3600)?, seeker(60)?)?;
    Ok(Row::new(medians, Unit::Microseconds, "one minute", AtMost(2.0)).about(format!("{PARTY} objects")))
}

fn rest() -> Result<Row> {
    let size = |is_moving: bool| -> Result<f64> {
        let path = record("rest.replay", 10, 1000, |frame| frame_of(1000, if is_moving { frame } else { 0 }))?;
        Ok(fs::metadata(path)?.len() as f64 / (10 * RATE * 1000) as f64)
    };
    Ok(Row::new(Medians { ours: size(false)?, peer: size(true)?, runs: 1 }, Unit::BytesPerPose, "moving", AtMost(0.05)))
}

pub(super) fn memory(command: impl Fn(usize) -> Result<Command>) -> Result<Row> {
    let peak = |seconds| Ok::<_, anyhow::Error>(run_for_memory(&command(seconds)?)?.1);
    Ok(Row::new(Medians { ours: peak(3600)?, peer: peak(60)?, runs: 1 }, Unit::Bytes, "one minute", AtMost(FLAT)))
}
