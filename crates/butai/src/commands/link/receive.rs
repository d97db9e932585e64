//! Listening, and telling what happens.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use butai_capture::{MirrorRecorder, Saver};
use butai_link::{Event, Link, Mirror, Options};
use butai_project::{Error, ErrorKind, Project};
use butai_replay::Recording;
use serde_json::{Value, json};

use super::Args;
use super::alarm::Alarm;
use super::pictures::Pictures;
use crate::commands::replay::problem;
use crate::context::Context;
use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Safe, count};

/// How long edits must rest before they are saved.
const QUIET: Duration = Duration::from_secs(1);

/// Whether the mirror is ahead of what is on disk.
#[derive(Clone, Copy)]
enum Backlog {
    Empty,
    /// It last changed then.
    Since(Instant),
    /// Writing it failed. That is tried again after the next edit, and when the connection ends.
    Failed,
}

struct Receiver<'a> {
    context: &'a mut Context,
    saver: Option<Saver>,
    recorder: Option<(MirrorRecorder, &'a Path)>,
    pictures: Pictures,
    /// When the first scene came. The recording counts from then, so that it does not open on nothing.
    started: Option<Instant>,
    /// The name of a client that has not sent its scene yet.
    newcomer: Option<String>,
    backlog: Backlog,
    /// No, if the last client to leave was refused.
    answer: Answer,
}

fn listen(args: &Args, context: &Context, project: Option<&Project>, alarm: &Alarm) -> Result<Link, Error> {
    let mut options = Options::default();
    options.wake = Some(alarm.bell());
    options.address = (args.host, args.port).into();
    options.token = args.token.clone().or_else(|| std::env::var("BUTAI_LINK_TOKEN").ok());
    options.node_limit = project.map_or(context.options.limits, Project::limits).nodes;
    options.folders = project.map(|it| it.root().into()).into_iter().collect();
    options.folders.extend(args.folders.iter().map(|it| context.path(it)));
    options.meta_extension = project.map_or(options.meta_extension, |it| it.meta_extension().into());
    options.rigs = args.save.is_some();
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
    let alarm = Alarm::new();
    let (saver, mut link) = (saver.transpose()?, listen(args, context, project.as_ref(), &alarm)?);
    drop(project);
    let record = |file| {
        require_replaceable(file, &context.path(file))?;
        let made = MirrorRecorder::create(&context.path(file), link.mirror().scene().space());
        made.map(|it| (it, file)).map_err(|error| problem(file, &error))
    };
    let recorder = args.record.as_deref().map(record).transpose()?;
    context.out.outlive_reader();
    let mut receiver = Receiver {
        context,
        saver,
        recorder,
        pictures: Pictures::default(),
        started: None,
        newcomer: None,
        backlog: Backlog::Empty,
        answer: Answer::Yes,
    };
    alarm.catch_interruption()?;
    let address = link.address();
    receiver.say(
        json!({"event": "listening", "address": address, "port": address.port()}),
        format!("Listening on {address}"),
    )?;

    loop {
        // The poll comes second, so that what came before an interruption is still taken.
        let is_interrupted = alarm.sleep(receiver.due());
        let has_ended = receiver.poll(&mut link)?;
        if is_interrupted || (has_ended && args.once) {
            return receiver.finish(link.mirror());
        }
        if has_ended || receiver.due().is_some_and(|it| it <= Instant::now()) {
            match receiver.write(link.mirror()) {
                // The artist is still at work, and the next save may succeed.
                Err(Failure::Project(error)) => output::error(&error),
                other => other?,
            }
        }
    }
}

impl Receiver<'_> {
    /// When the edits so far will have rested.
    fn due(&self) -> Option<Instant> {
        if let Backlog::Since(edit) = self.backlog { Some(edit + QUIET) } else { None }
    }

    /// Deals with the link's events. Returns whether a connection has ended.
    fn poll(&mut self, link: &mut Link) -> Result<bool, Failure> {
        let (events, mut has_ended) = (link.poll(), false);
        for (at, event) in events.iter().enumerate() {
            match event {
                Event::Connected(client) => {
                    self.newcomer = Some(client.clone());
                    self.say(json!({"event": "connected", "client": client}), format!("{client} connected"))?;
                }
                Event::Changed(changes) => self.keep(link.mirror(), changes)?,
                Event::Disconnected => {
                    // A client's refusal comes just before its end.
                    self.answer = Answer::of(!matches!(events[..at], [.., Event::Refused(_)]));
                    has_ended = true;
                    if let Some(((recorder, _), started)) = self.recorder.as_mut().zip(self.started) {
                        recorder.marker(started.elapsed().as_secs_f64(), "disconnected");
                    }
                    self.say(json!({"event": "disconnected"}), "Disconnected".into())?;
                }
                Event::Refused(reason) => output::warn(format_args!("a client was refused: {}", Safe(reason))),
                Event::Warning(warning) => output::warn(Safe(warning)),
                Event::View(view) => self.pictures.answer(link, view),
                _ => {}
            }
        }
        Ok(has_ended)
    }

    /// One line, at once, since a script may be waiting for it.
    fn say(&mut self, json: Value, words: String) -> io::Result<()> {
        if self.context.json { self.context.out.json(&json) } else { writeln!(self.context.out, "{}", Safe(words)) }?;
        self.context.out.flush()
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

    fn keep(&mut self, mirror: &Mirror, changes: &butai_link::Changes) -> Result<(), Failure> {
        let (now, newcomer) = (Instant::now(), self.newcomer.take());
        let time = now.duration_since(*self.started.get_or_insert(now)).as_secs_f64();
        self.backlog = Backlog::Since(now);
        if newcomer.is_some() {
            self.describe(mirror)?;
        }
        let Some((recorder, file)) = &mut self.recorder else { return Ok(()) };
        recorder.record(time, mirror, changes, self.saver.as_ref()).map_err(|error| problem(file, &error))?;
        if let Some(client) = newcomer {
            recorder.marker(time, &format!("{client} connected"));
        }
        Ok(())
    }

    /// Writes the backlog, if there is any.
    fn write(&mut self, mirror: &Mirror) -> Result<(), Failure> {
        if matches!(self.backlog, Backlog::Empty) {
            return Ok(());
        }
        self.backlog = Backlog::Failed;
        self.flush_and_save(mirror)?;
        self.backlog = Backlog::Empty;
        Ok(())
    }

    fn flush_and_save(&mut self, mirror: &Mirror) -> Result<(), Failure> {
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
            json!({
                "event": "saved", "path": path, "written": report.written, "removed": report.removed,
                "warnings": output::problems_json(&report.warnings),
            }),
            words,
        )?)
    }

    fn finish(mut self, mirror: &Mirror) -> Outcome {
        self.write(mirror)?;
        if let Some((recorder, file)) = self.recorder.take() {
            recorder.stop().map_err(|error| problem(file, &error))?;
            let words = format!("Recorded {}", file.display());
            self.say(json!({"event": "recorded", "path": file.to_string_lossy()}), words)?;
        }
        Ok(self.answer)
    }
}
