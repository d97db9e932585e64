//! The project and its open files, which one thread owns.
//!
//! The window sends commands through a [`Remote`]. They run in order, and each is followed by a [`Snapshot`] that
//! never changes, so a panel reads it without a lock and hands it to other threads.

mod conflicts;
mod files;
mod history;
mod link;
mod making;
mod project;
mod source;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use butai_project::{Error, ErrorKind, Project, ProjectSource, Result};
use butai_runtime::{Assets, Reload, Source, Watch};
use butai_scene::NodeId;
use butai_unity::objects::is_universal;
pub(crate) use files::{Content, FileId, OpenFile};
use history::History;
use source::Latest;

use crate::work::{self, Job, Work};

/// A tool that saves many files is given this long to finish.
const SETTLING: Duration = Duration::from_millis(120);

pub(crate) struct Snapshot {
    pub source: Arc<ProjectSource>,
    pub assets: Assets,
    /// Grows whenever the project on disk has changed.
    pub epoch: u64,
    pub files: Vec<Arc<OpenFile>>,
    pub undo: Option<String>,
    pub redo: Option<String>,
    /// Whether the project is drawn by URP, whose lights fall off otherwise.
    pub is_universal: bool,
    /// The ticket of the last command that has ended.
    pub done: u64,
}

impl Snapshot {
    pub fn project(&self) -> &Project {
        self.source.project()
    }

    pub fn file(&self, id: FileId) -> Option<&Arc<OpenFile>> {
        self.files.iter().find(|it| it.id == id)
    }
}

pub(crate) enum Notice {
    Done(String),
    /// It happened, with a consequence that must not be missed.
    Note(String),
    Failed(Error),
}

pub(crate) enum Event {
    State(Arc<Snapshot>),
    /// With the nodes to select, unless the selection is to stay.
    Show(FileId, Vec<NodeId>),
    ShowConflicts,
    ShowAsset(String),
    Notice(Notice),
}

type Command = Box<dyn FnOnce(&mut Session) -> Result<()> + Send>;

enum Message {
    Run(u64, Job, Command),
    /// Something on disk may have changed.
    Look,
    /// The link has news.
    Linked,
    End,
}

pub(crate) struct Session {
    source: Arc<ProjectSource>,
    latest: Latest,
    assets: Assets,
    epoch: u64,
    is_universal: bool,
    files: Vec<Arc<OpenFile>>,
    last_file: FileId,
    history: History,
    listening: Option<link::Listening>,
    /// For the threads that report to this one.
    messages: Sender<Message>,
    done: u64,
    /// What follows the next snapshot.
    events: Vec<Event>,
    work: Work,
}

/// The window's end of a session. Dropping it ends the session after the commands that were sent.
pub(crate) struct Remote {
    messages: Sender<Message>,
    pub events: Receiver<Event>,
    work: Work,
    pub sent: u64,
    _watch: Option<Watch>,
}

impl Remote {
    pub fn start(project: Project, work: &Work) -> Result<(Self, Arc<Snapshot>)> {
        let source = Arc::new(ProjectSource::new(project));
        let latest = Latest::new(source.clone());
        let mut loading = butai_runtime::Options::default();
        (loading.reload, loading.budget) = (Reload::OnRequest, 512 << 20);
        let assets = Assets::with_options(Arc::new(latest.clone()), loading)?;

        let ((messages, inbox), (outbox, events)) = (mpsc::channel(), mpsc::channel());
        let is_due = Arc::new(AtomicBool::new(false));
        let (due, wake) = (is_due.clone(), messages.clone());
        let watch = source.watch(Arc::new(move || {
            if !due.swap(true, Ordering::AcqRel) {
                std::thread::sleep(SETTLING);
                let _ = wake.send(Message::Look);
            }
        }))?;
        // The project was opened before the watch began.
        let _ = messages.send(Message::Look);
        let session = Session {
            is_universal: is_universal(source.project()),
            source,
            latest,
            assets,
            epoch: 0,
            files: Vec::new(),
            last_file: 0,
            history: History::default(),
            listening: None,
            messages: messages.clone(),
            done: 0,
            events: Vec::new(),
            work: work.clone(),
        };
        let first = session.snapshot();
        work::spawn(move || session.serve(&inbox, &outbox, &is_due));
        Ok((Self { messages, events, work: work.clone(), sent: 0, _watch: watch }, first))
    }

    /// Queues a command, and gives its ticket.
    pub fn run(&mut self, label: &str, command: impl FnOnce(&mut Session) -> Result<()> + Send + 'static) -> u64 {
        self.sent += 1;
        let _ = self.messages.send(Message::Run(self.sent, self.work.begin(label), Box::new(command)));
        self.sent
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::End);
    }
}

impl Session {
    fn serve(mut self, inbox: &Receiver<Message>, outbox: &Sender<Event>, is_due: &AtomicBool) {
        let mut last_trouble = None;
        for message in inbox {
            let _job = match message {
                Message::Run(ticket, job, command) => {
                    let failed = self.guarded(command).err();
                    self.events.extend(failed.map(|error| Event::Notice(Notice::Failed(error))));
                    self.done = ticket;
                    job
                }
                Message::End => return,
                Message::Linked => {
                    self.take_link_news();
                    self.work.begin("Taking in the link")
                }
                Message::Look => {
                    is_due.store(false, Ordering::Release);
                    let epoch = self.epoch;
                    let trouble = self.guarded(|it| it.reload(false)).err();
                    let news = trouble.clone().filter(|_| trouble != last_trouble);
                    self.events.extend(news.map(|error| Event::Notice(Notice::Failed(error))));
                    last_trouble = trouble;
                    // An idle window must not be woken.
                    if epoch == self.epoch && self.events.is_empty() {
                        continue;
                    }
                    self.work.begin("Taking in changes")
                }
            };
            for event in [Event::State(self.snapshot())].into_iter().chain(self.events.drain(..)) {
                let _ = outbox.send(event);
            }
        }
    }

    /// A fault in one command must not take the unsaved work with it.
    fn guarded(&mut self, command: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        catch_unwind(AssertUnwindSafe(|| command(self))).unwrap_or_else(|_| {
            Err(Error::new(ErrorKind::Io, "a fault in Butai stopped that step").with_hint("save, and report it"))
        })
    }

    fn snapshot(&self) -> Arc<Snapshot> {
        let [undo, redo] = self.history.labels();
        Arc::new(Snapshot {
            source: self.source.clone(),
            assets: self.assets.clone(),
            epoch: self.epoch,
            files: self.files.clone(),
            undo,
            redo,
            is_universal: self.is_universal,
            done: self.done,
        })
    }

    fn tell(&mut self, notice: Notice) {
        self.events.push(Event::Notice(notice));
    }

    fn note_all(&mut self, notes: &[String]) {
        if !notes.is_empty() {
            let more = if notes.len() > 5 { format!("\nand {} more", notes.len() - 5) } else { String::new() };
            self.tell(Notice::Note(notes[..notes.len().min(5)].join("\n") + &more));
        }
    }

    /// Takes in the disk as it is now. Unless `is_forced`, only if any asset has changed.
    pub fn reload(&mut self, is_forced: bool) -> Result<()> {
        let source = match self.source.changed()? {
            Some(source) => source,
            // The project's settings are no assets of a game's.
            None if is_forced || is_universal(self.source.project()) != self.is_universal => {
                ProjectSource::new(self.source.project().reopen()?)
            }
            None => return Ok(()),
        };
        let _job = self.work.begin("Taking in changes");
        (self.source, self.epoch) = (Arc::new(source), self.epoch + 1);
        self.is_universal = is_universal(self.source.project());
        self.latest.set(self.source.clone());
        let reloaded = self.assets.refresh();
        self.refresh_files();
        Ok(reloaded?)
    }

    /// Runs `change` with other writers kept out, and then takes in what it did, even if it failed halfway.
    fn write<T>(&mut self, change: impl FnOnce(&mut Self, &Project) -> Result<T>) -> Result<T> {
        let known = self.source.project();
        let project = Project::open_to_write(known.root(), known.options().clone())?;
        self.note_all(&project.notices().iter().map(ToString::to_string).collect::<Vec<_>>());
        let changed = change(self, &project);
        drop(project);
        let reloaded = self.reload(true);
        changed.and_then(|value| reloaded.map(|()| value))
    }
}
