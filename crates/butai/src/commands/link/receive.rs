//! Listening, and telling what happens.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use butai_capture::{MirrorRecorder, Saver};
use butai_link::{Event, Link, Mirror, Options};
use butai_project::{Error, ErrorKind, Project};
use butai_replay::Recording;
use serde_json::{Value, json};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Args;
use super::pictures::Pictures;
use crate::commands::replay::problem;
use crate::context::Context;
use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Safe, count};

/// How long edits must rest before they are saved.
const QUIET: Duration = Duration::from_secs(1);
/// How long an interruption may go unnoticed.
const ALERT: Duration = Duration::from_millis(200);

struct Receiver<'a> {
    context: &'a mut Context,
    saver: Option<Saver>,
    recorder: Option<(MirrorRecorder, &'a Path)>,
    started: Instant,
    /// When the mirror last changed, unless that has been written.
    unwritten: Option<Instant>,
}

fn listen(args: &Args, context: &Context, project: Option<&Project>) -> Result<Link, Error> {
    let mut options = Options::default();
    options.address = (args.host, args.port).into();
    options.token = args.token.clone().or_else(|| std::env::var("BUTAI_LINK_TOKEN").ok());
    options.node_limit = project.map_or(context.options.limits, Project::limits).nodes;
    options.folders = project.map(|it| it.root().into()).into_iter().collect();
    options.folders.extend(args.folders.iter().map(|it| context.path(it)));
    options.meta_extension = project.map_or(options.meta_extension, |it| it.meta_extension().into());
    Pictures::offer(&mut options);
    Link::listen(options).map_err(|error| {
        let (kind, hint) = match error {
            butai_link::Error::NeedsToken(_) => {
                (ErrorKind::Invalid, "set BUTAI_LINK_TOKEN, and enter the same in the plug-in")
            }
            butai_link::Error::Folder(..) => (ErrorKind::Io, "check the path after --textures"),
            _ => (ErrorKind::Io, "end the program that has the port, or choose another with --port"),
        };
        Error::new(kind, error.to_string()).with_hint(hint)
    })
}

/// A flag that the first interruption raises. The second ends the process at once.
fn catch_interruption() -> io::Result<Arc<AtomicBool>> {
    let is_raised = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, is_raised.clone())?;
        flag::register(signal, is_raised.clone())?;
    }
    Ok(is_raised)
}

/// A recording begins at once, so `--record` typed for `--save` would empty a scene.
fn require_replaceable(file: &Path, path: &Path) -> Result<(), Error> {
    if path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) && Recording::open(path).is_err() {
        let error = Error::new(ErrorKind::Refused, "this file is no recording, and would be overwritten");
        return Err(error.in_file(file.display(), None).with_hint("name another; to write a scene, use --save"));
    }
    Ok(())
}

pub fn run(args: &Args, context: &mut Context) -> Outcome {
    let project = match context.project_for(false) {
        Err(error) if error.kind() == ErrorKind::NoProject && args.save.is_none() => None,
        other => Some(other?),
    };
    let saver =
        project.as_ref().zip(args.save.as_ref()).map(|(it, scene)| Saver::new(it, context.options.clone(), scene));
    let (saver, mut link) = (saver.transpose()?, listen(args, context, project.as_ref())?);
    drop(project);
    let record = |file| {
        require_replaceable(file, &context.path(file))?;
        let made = MirrorRecorder::create(&context.path(file), link.mirror().scene().space());
        made.map(|it| (it, file)).map_err(|error| problem(file, &error))
    };
    let recorder = args.record.as_deref().map(record).transpose()?;
    context.out.outlive_reader();
    let mut receiver = Receiver { context, saver, recorder, started: Instant::now(), unwritten: None };
    let (address, interruption) = (link.address(), catch_interruption()?);
    receiver.say(
        json!({"event": "listening", "address": address, "port": address.port()}),
        format!("Listening on {address}"),
    )?;

    let (mut pictures, mut answer, mut is_connected, mut is_new) = (Pictures::default(), Answer::Yes, false, false);
    let mut has_failed = false;
    loop {
        // Read first, so that what came before the interruption is still taken.
        let is_interrupted = interruption.load(Ordering::Relaxed);
        let (mut has_ended, mut was_refused) = (false, false);
        for event in link.wait(if is_interrupted { Duration::ZERO } else { ALERT }) {
            match event {
                Event::Connected(client) => {
                    (is_connected, is_new) = (true, true);
                    receiver.note(&format!("{client} connected"));
                    receiver.say(json!({"event": "connected", "client": client}), format!("{client} connected"))?;
                }
                Event::Changed(changes) => {
                    if std::mem::take(&mut is_new) {
                        receiver.describe(link.mirror())?;
                    }
                    receiver.keep(link.mirror(), &changes)?;
                }
                Event::Disconnected => {
                    (is_connected, has_ended) = (false, true);
                    answer = Answer::of(!was_refused);
                    receiver.note("disconnected");
                    receiver.say(json!({"event": "disconnected"}), "Disconnected".into())?;
                }
                Event::Refused(reason) => {
                    was_refused = is_connected;
                    output::warn(format_args!("a client was refused: {}", Safe(reason)));
                }
                Event::Warning(warning) => output::warn(Safe(warning)),
                Event::View(view) => pictures.answer(&link, &view),
                _ => {}
            }
        }
        let is_last = is_interrupted || (has_ended && args.once);
        let is_due = receiver.unwritten.take_if(|it| has_ended || is_last || it.elapsed() >= QUIET).is_some();
        if is_due || (has_failed && (has_ended || is_last)) {
            let written = receiver.write(link.mirror());
            has_failed = written.is_err();
            match written {
                // The artist is still at work, and the next save may succeed.
                Err(Failure::Project(error)) if !is_last => output::error(&error),
                other => other?,
            }
        }
        if is_last {
            return receiver.finish().map(|()| answer);
        }
    }
}

impl Receiver<'_> {
    /// One line, at once, since a script may be waiting for it.
    fn say(&mut self, json: Value, words: String) -> io::Result<()> {
        if self.context.json { self.context.out.json(&json) } else { writeln!(self.context.out, "{}", Safe(words)) }?;
        self.context.out.flush()
    }

    fn note(&mut self, text: &str) {
        let time = self.started.elapsed().as_secs_f64();
        self.recorder.iter_mut().for_each(|it| it.0.marker(time, text));
    }

    fn describe(&mut self, mirror: &Mirror) -> io::Result<()> {
        let (nodes, meshes) = (mirror.scene().nodes().len(), mirror.meshes());
        let triangles = meshes.iter().filter_map(|&it| mirror.mesh(it)).map(|it| it.indices.len() / 3).sum();
        let json = json!({
            "event": "received", "document": mirror.document(),
            "nodes": nodes, "meshes": meshes.len(), "triangles": triangles,
        });
        let name = Some(mirror.document()).filter(|it| !it.is_empty()).unwrap_or("a scene");
        self.say(json, format!("Received {name:.200}: {}, {}", count(nodes, "node"), count(triangles, "triangle")))
    }

    fn keep(&mut self, mirror: &Mirror, changes: &butai_link::Changes) -> Result<(), Error> {
        self.unwritten = Some(Instant::now());
        let Some((recorder, file)) = &mut self.recorder else { return Ok(()) };
        let time = self.started.elapsed().as_secs_f64();
        recorder.record(time, mirror, changes, self.saver.as_ref()).map_err(|error| problem(file, &error))
    }

    fn write(&mut self, mirror: &Mirror) -> Result<(), Failure> {
        if let Some((recorder, file)) = &mut self.recorder {
            recorder.flush().map_err(|error| problem(file, &error))?;
        }
        let Some(saver) = &mut self.saver else { return Ok(()) };
        let (report, path) = (saver.save(mirror)?, saver.path().to_owned());
        report.warnings.iter().for_each(output::warn_of);
        let words = match (report.written.len(), report.removed.len()) {
            (0, 0) => format!("{path} is up to date"),
            (written, 0) => format!("Saved {path}: {} written", count(written, "file")),
            (written, removed) => format!("Saved {path}: {} written, {removed} removed", count(written, "file")),
        };
        Ok(self.say(
            json!({"event": "saved", "path": path, "written": report.written, "removed": report.removed}),
            words,
        )?)
    }

    fn finish(mut self) -> Result<(), Failure> {
        let Some((recorder, file)) = self.recorder.take() else { return Ok(()) };
        recorder.stop().map_err(|error| problem(file, &error))?;
        Ok(self.say(
            json!({"event": "recorded", "path": file.to_string_lossy()}),
            format!("Recorded {}", file.display()),
        )?)
    }
}
