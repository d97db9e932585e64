//! Aligning two recordings, and exporting many.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use butai_api::replay::Export;
use butai_api::{Options, Session};
use butai_replay::{Alignment, Id, Item, Precision, Recorder, Recording, Settings};
use butai_testkit::motion;
use rayon::prelude::*;

use super::replay::{memory, pose};
use crate::bench::{Bench, work};
use crate::measure::compare;
use crate::report::Target::AtMost;
use crate::report::{Row, Unit};

const LAG: f64 = 0.08;
const DRIFT: f64 = 5e-5;
const GLITCH: f64 = 17.0;
const RECORDINGS: usize = 500;

/// Runs the group.
pub fn jobs(bench: &Bench) {
    for objects in [3, 30] {
        bench.job(&format!("Aligning and comparing two hours of {objects} objects"), || align(objects));
    }
    bench.job("Memory for aligning two hours", || {
        let files = [machines(60, 30)?, machines(3600, 30)?].map(|it| it.map(|file| file.display().to_string()));
        memory(|seconds| {
            let [host, client] = &files[usize::from(seconds > 60)];
            Ok(bench.butai(&work(""), &["replay", "diff", host, client, "--align"]))
        })
    });
    bench.job("Parquet of 500 recordings", parquet);
}

/// A host at 90 Hz, and a client at 60 Hz with other ids, a clock of its own and one glitch.
fn machines(seconds: usize, objects: usize) -> Result<[PathBuf; 2]> {
    let record = |rate: usize, is_client: bool| {
        let (path, mut settings) = (work(&format!("machine-{seconds}-{objects}-{rate}.replay")), Settings::default());
        (settings.rate, settings.precision) = (f64::INFINITY, Precision::Fine);
        let mut recorder = Recorder::create(&path, settings)?;
        let ids: Vec<_> = (0..objects as i64).map(|id| Id::from(id + i64::from(is_client))).collect();
        for frame in 0..seconds * rate {
            let time = frame as f64 / rate as f64;
            let mut poses: Vec<_> = (0..objects).map(|object| pose(object, time + time * time / 2e4)).collect();
            poses[1].position[0] += f32::from(is_client && (GLITCH..GLITCH + 0.2).contains(&time));
            recorder.frame(if is_client { time + LAG + DRIFT * time } else { time }, &ids, &poses)?;
            if (frame + 1) % (20 * rate) == 0 {
                recorder.flush().wait()?;
            }
        }
        anyhow::Ok(recorder.stop().map(|_| path)?)
    };
    Ok([record(90, false)?, record(60, true)?])
}

/// Returns the number of poses.
fn decode(path: &Path) -> Result<u64> {
    let poses = |item| if let Item::Frame(frame) = item { frame.poses.len() as u64 } else { 0 };
    Ok(Recording::open(path)?.items().map(|item| item.map(poses)).sum::<butai_replay::Result<_>>()?)
}

fn timed(job: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    job().map(|()| start.elapsed().as_secs_f64())
}

fn align(objects: usize) -> Result<Row> {
    let files = machines(3600, objects)?;
    let ours = || {
        let aligned = Recording::open(&files[0])?.align(&mut Recording::open(&files[1])?, &Alignment::default())?;
        let aligned = aligned.context("no clock was found")?;
        ensure!(
            (aligned.clock.offset - LAG).abs() < 1e-3 && (aligned.clock.drift - DRIFT).abs() < 1e-6,
            "{:?}",
            aligned.clock
        );
        ensure!(
            matches!(&aligned.spans[..], [span] if (span.start - GLITCH).abs() < 0.02),
            "the glitch was not the one span"
        );
        Ok(())
    };
    let peer = || files.iter().try_for_each(|file| decode(file).map(drop));
    Ok(Row::new(compare(|| timed(ours), || timed(peer))?, Unit::Seconds, "decoding both", AtMost(3.0)))
}

/// The peer has every core too.
fn parquet() -> Result<Row> {
    let (mut settings, mut originals) = (Settings::default(), Vec::new());
    settings.precision = Precision::Fine;
    for (name, _) in motion::RECORDINGS {
        let (json, mut bytes) =
            (motion::json(name).context("the recordings in ../shared/data are missing")?, Vec::new());
        butai_replay::import_json(json.as_bytes(), &mut bytes, settings)?;
        originals.push(bytes);
    }
    let files: Vec<_> = (0..RECORDINGS).map(|nth| work(&format!("play-{nth}.replay"))).collect();
    files.iter().zip(originals.iter().cycle()).try_for_each(|(file, bytes)| std::fs::write(file, bytes))?;
    let decode_all = || files.par_iter().map(|file| decode(file)).sum::<Result<u64>>();
    let (mut request, poses) = (Export::default(), decode_all()?);
    (request.input, request.more, request.output) = (files[0].clone(), files[1..].into(), work("all.parquet"));
    let ours = || {
        ensure!(Session::new(work(""), Options::default()).run(&request)?.poses == poses, "poses are missing");
        Ok(())
    };
    let medians = compare(|| timed(ours), || timed(|| decode_all().map(drop)))?;
    let size = std::fs::metadata(&request.output)?.len();
    let about = format!("{} million poses, {} MB", poses / 1_000_000, size / 1_000_000);
    Ok(Row::new(medians, Unit::Seconds, "decoding them", AtMost(2.0)).about(about))
}
