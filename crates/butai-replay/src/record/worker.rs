//! The thread that compresses and writes.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, SyncSender, TryRecvError};
use std::time::{Duration, Instant};

use super::Builder;
use super::status::Shared;
use crate::codec::Steps;
use crate::file::{Block, Writer};
use crate::{Error, Event, Id, Labels, Pose, Recording, Result, Settings};

/// The worker looks for work this often. Being woken for each frame would cost the game a system call.
const POLL: Duration = Duration::from_millis(10);
/// After this long without a word, the game may hang, so what it last did is written.
const IDLE: Duration = Duration::from_secs(2);

pub(super) type Buffers = (Vec<Id>, Vec<Pose>);

pub(super) enum Message {
    Frame(f64, Buffers),
    Event(Event),
    Label(Box<Labels>),
    Flush(Sender<Result<()>>),
    Save(PathBuf, Sender<Result<()>>),
    Recent(Sender<Result<Recording>>),
    Stop,
}

pub(super) enum Sink {
    Stream(Writer<Box<dyn Write + Send>>, Option<PathBuf>),
    /// The chunks that reach into the last so many seconds, and all labels.
    Rolling(VecDeque<Block>, f64, Labels),
}

pub(super) struct Worker {
    settings: Settings,
    builder: Builder,
    sink: Sink,
    shared: Arc<Shared>,
}

impl Worker {
    pub fn new(settings: Settings, sink: Sink, shared: Arc<Shared>) -> Self {
        Self { settings, builder: Builder::new(Steps::of(&settings)), sink, shared }
    }

    /// Each message comes with the bytes that it counts for in the queue.
    pub fn run(mut self, messages: &Receiver<(Message, usize)>, spare: &SyncSender<Buffers>) {
        let mut heard = Instant::now();
        loop {
            let (message, bytes) = match messages.try_recv() {
                Ok((Message::Stop, _)) | Err(TryRecvError::Disconnected) => break,
                Ok(next) => next,
                Err(TryRecvError::Empty) => {
                    if heard.elapsed() >= IDLE {
                        self.close();
                    }
                    std::thread::park_timeout(POLL);
                    continue;
                }
            };
            self.handle(message, spare);
            self.shared.queued_bytes.fetch_sub(bytes, Relaxed);
            heard = Instant::now();
        }
        self.close();
        if let Sink::Stream(writer, path) = &mut self.sink {
            let failure = writer.finish().err().map(|error| error.in_file(path.as_deref()));
            let mut status = self.shared.status();
            (status.stored_bytes, status.error) = (writer.written(), status.error.take().or(failure));
        }
    }

    /// Nobody may be waiting for an answer or a buffer any more, so a failure to send one is no error.
    fn handle(&mut self, message: Message, spare: &SyncSender<Buffers>) {
        match message {
            Message::Frame(time, (ids, poses)) => {
                let closed = self.builder.frame(time, &ids, &poses);
                drop(spare.try_send((ids, poses)));
                self.shared.status().duplicate_poses = self.builder.duplicates;
                self.store(closed);
            }
            Message::Event(event) => {
                let closed = self.builder.event(event);
                self.store(closed);
            }
            Message::Label(labels) => match &mut self.sink {
                Sink::Stream(writer, _) => writer.label(*labels),
                Sink::Rolling(.., all) => all.update(*labels),
            },
            Message::Flush(answer) => {
                self.close();
                let error = self.shared.status().error.clone();
                drop(answer.send(error.map_or(Ok(()), Err)));
            }
            Message::Save(path, answer) => {
                let save = |bytes: Vec<u8>| replace(&path, &bytes).map_err(|it| Error::write(it).in_file(Some(&path)));
                drop(answer.send(self.recent().and_then(save)));
            }
            Message::Recent(answer) => drop(answer.send(self.recent().and_then(Recording::from_bytes))),
            Message::Stop => {}
        }
    }

    fn close(&mut self) {
        let closed = self.builder.close();
        self.store(closed);
        if let Sink::Stream(writer, path) = &mut self.sink
            && let Err(error) = writer.write_labels()
        {
            self.shared.status().error.get_or_insert(error.in_file(path.as_deref()));
        }
    }

    fn store(&mut self, block: Option<Block>) {
        let Some(block) = block else { return };
        match &mut self.sink {
            Sink::Stream(writer, path) => {
                let written = writer.add(&block);
                let mut status = self.shared.status();
                status.stored_bytes = writer.written();
                if let Err(error) = written {
                    status.lost_chunks += 1;
                    status.error.get_or_insert(error.in_file(path.as_deref()));
                }
            }
            Sink::Rolling(blocks, seconds, _) => {
                let (from, added) = (block.head.end - *seconds, block.bytes.len());
                blocks.push_back(block);
                // The last chunk to begin before the window is the first one needed.
                let stale = blocks.partition_point(|block| block.head.start < from).saturating_sub(1);
                let freed: usize = blocks.drain(..stale).map(|block| block.bytes.len()).sum();
                let mut status = self.shared.status();
                status.stored_bytes = status.stored_bytes + added as u64 - freed as u64;
            }
        }
    }

    fn recent(&mut self) -> Result<Vec<u8>> {
        self.close();
        let Sink::Rolling(blocks, _, labels) = &self.sink else {
            let hint = "start it with `Recorder::rolling`, or flush it and open its file";
            return Err(Error::invalid("this recorder keeps nothing in memory", hint));
        };
        let mut bytes = Vec::new();
        let mut writer = Writer::new(&mut bytes, &self.settings);
        writer.label(labels.clone());
        blocks.iter().try_for_each(|block| writer.add(block))?;
        writer.finish()?;
        Ok(bytes)
    }
}

/// Leaves either the old file or the whole new one.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if std::fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(".butai-").make_in(folder, |it| std::fs::File::create_new(it))?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    // On Windows, `persist` would fail for a long path, and over a file that is being read.
    butai_scene::retry_on_sharing_violation(|| std::fs::rename(file.path(), path)).map(|()| file.disable_cleanup(true))
}
