//! The live link: from an edit in Blender until the game has it, against exporting the scene as glTF.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use butai_link::{Link, Mirror, Options};
use butai_scene::Space;
use serde_json::Value;

use crate::bench::{Bench, remove, work};
use crate::measure::compare;
use crate::report::Target::AtMost;
use crate::report::{Row, Unit};

/// Time enough to install Blender, too.
const PATIENCE: Duration = Duration::from_secs(900);
/// The least that a triangle takes in a glTF file: three indices of two bytes.
const BYTES_PER_TRIANGLE: u64 = 6;

/// Runs the group.
pub fn jobs(bench: &Bench) {
    super::link_saving::job(bench);
    for (name, job, share) in [
        ("Link: moving one of 1,000 objects", "move", 0.02),
        ("Link: deforming a million triangles", "deform", 0.066),
        ("Link: adding a million triangles", "add", 0.25),
    ] {
        bench.job(name, || {
            let session = RefCell::new(Session::start(job)?);
            let medians = compare(|| session.borrow_mut().link(), || session.borrow_mut().export())?;
            let factor = format!("{:.0} times as fast", medians.peer / medians.ours);
            Ok(Row::new(medians, Unit::Seconds, "Blender's glTF export", AtMost(share)).about(factor))
        });
    }
}

enum Signal {
    /// The link has news.
    Wake,
    /// A line from Blender, or `None` once it has ended.
    Answer(Option<String>),
}

struct Answer {
    seconds: f64,
    top: f64,
    triangles: u64,
}

/// Blender with the add-on, linked to this process, which plays a game that polls as soon as there is news.
struct Session {
    link: Link,
    blender: Child,
    requests: ChildStdin,
    signals: mpsc::Receiver<Signal>,
}

impl Session {
    fn start(job: &str) -> Result<Self> {
        let (sender, signals) = mpsc::channel();
        let (mut options, waker) = (Options::default(), sender.clone());
        options.address.set_port(0);
        options.space = Space::BLENDER;
        options.wake = Some(Arc::new(move || drop(waker.send(Signal::Wake))));
        let link = Link::listen(options)?;

        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/blender-python"));
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/peers/time_blender.py"));
        command.arg(job).arg(link.address().port().to_string()).arg(work("export.glb"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(work("blender.log"))?);
        let mut blender = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        let (requests, answers) = blender.stdin.take().zip(blender.stdout.take()).expect("both are piped");
        thread::spawn(move || {
            let lines = BufReader::new(answers).lines().map(Result::ok);
            lines.chain([None]).try_for_each(|line| sender.send(Signal::Answer(line)))
        });
        Ok(Self { link, blender, requests, signals })
    }

    fn ask(&mut self, request: &str) -> Result<Answer> {
        let stopped = || format!("Blender stopped; see {}", work("blender.log").display());
        writeln!(self.requests, "{request}").with_context(stopped)?;
        let line = loop {
            match self.signals.recv_timeout(PATIENCE).with_context(stopped)? {
                Signal::Wake => drop(self.link.poll()),
                Signal::Answer(line) => break line.with_context(stopped)?,
            }
        };
        let answer: Value = serde_json::from_str(&line)?;
        let number = |field: &str| answer[field].as_f64().with_context(|| format!("Blender gave no {field}"));
        Ok(Answer { seconds: number("seconds")?, top: number("top")?, triangles: number("triangles")? as u64 })
    }

    fn link(&mut self) -> Result<f64> {
        let answer = self.ask("link")?;
        let (triangles, top) = survey(self.link.mirror());
        ensure!(
            triangles == answer.triangles && (top - answer.top).abs() < 1e-3,
            "the mirror has {triangles} triangles up to {top}, and Blender {} up to {}",
            answer.triangles,
            answer.top
        );
        Ok(answer.seconds)
    }

    fn export(&mut self) -> Result<f64> {
        remove(&work("export.glb"))?;
        let answer = self.ask("export")?;
        let size = fs::metadata(work("export.glb")).context("Blender exported nothing")?.len();
        ensure!(size > answer.triangles * BYTES_PER_TRIANGLE, "the export has only {size} bytes");
        Ok(answer.seconds)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // It may have ended already.
        drop(self.blender.kill());
        drop(self.blender.wait());
    }
}

/// The number of triangles, and the greatest height. Nothing in these scenes is turned or scaled.
fn survey(mirror: &Mirror) -> (u64, f64) {
    let (scene, mut triangles, mut top) = (mirror.scene(), 0, f32::MIN);
    for (node, world) in scene.nodes().zip(scene.world_matrices()) {
        if let Some(mesh) = node.mesh().and_then(|it| mirror.mesh(it.mesh)) {
            triangles += mesh.indices.len() as u64 / 3;
            top = mesh.positions.iter().fold(top, |top, point| top.max(point[2] + world.w.z));
        }
    }
    (triangles, top.into())
}
