//! The game's end of a recording.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;

use butai_scene::{AssetId, Patch};

use super::status::{Shared, worker_is_gone};
use super::worker::{Buffers, Message, Sink, Worker};
use crate::file::Writer;
use crate::{Error, Event, EventKind, Id, Input, Labels, Pending, Pose, Recording, Result, Role, Settings, Status};

/// What a message, or one change of a patch, is taken to weigh in the queue.
const MESSAGE_BYTES: usize = 128;
/// The room that events have even when the queue is set very small.
const LEAST_EVENT_ROOM: usize = 1 << 20;
const SPARE_BUFFERS: usize = 4;

/// Records frames and events. No method waits for the worker or the disk, except [`stop`](Self::stop).
///
/// Times are the game's own, in seconds from any origin. An event with a time earlier than that of the call before,
/// or with no finite time, takes that call's time. Dropping the recorder stops it.
#[derive(Debug)]
pub struct Recorder {
    messages: Sender<(Message, usize)>,
    spare: Receiver<Buffers>,
    shared: Arc<Shared>,
    worker: Option<JoinHandle<()>>,
    settings: Settings,
    counts: Status,
    /// The dropped frames and events that the recording does not tell of yet.
    untold: (u64, u64),
    now: f64,
    last_frame: f64,
    due: f64,
    /// While paused, the latest value of each channel that was set.
    paused: Option<BTreeMap<Arc<str>, Input>>,
}

impl Recorder {
    /// Starts recording to a file, which replaces any that is there.
    pub fn create(path: impl AsRef<Path>, settings: Settings) -> Result<Self> {
        let (path, settings) = (path.as_ref(), settings.checked()?);
        let file = File::create(path).map_err(|error| Error::write(error).in_file(Some(path)))?;
        let mut writer = Writer::new(Box::new(file) as Box<dyn Write + Send>, &settings);
        writer.begin().map_err(|error| error.in_file(Some(path)))?;
        Self::start(Sink::Stream(writer, Some(path.to_owned())), settings)
    }

    /// Starts recording to any stream. Only the worker touches it.
    pub fn to_writer(out: impl Write + Send + 'static, settings: Settings) -> Result<Self> {
        Self::start(Sink::Stream(Writer::new(Box::new(out), &settings), None), settings.checked()?)
    }

    /// Starts keeping the last `seconds` in memory, for [`save`](Self::save) and [`recent`](Self::recent). Whole
    /// chunks are kept, so they give up to two seconds more.
    pub fn rolling(seconds: f64, settings: Settings) -> Result<Self> {
        if seconds.is_nan() || seconds <= 0.0 {
            return Err(Error::invalid(format!("the last {seconds} s cannot be kept"), "give a positive number"));
        }
        Self::start(Sink::Rolling(VecDeque::new(), seconds, Labels::default()), settings.checked()?)
    }

    fn start(sink: Sink, settings: Settings) -> Result<Self> {
        let ((messages, inbox), (returns, spare)) = (mpsc::channel(), mpsc::sync_channel(SPARE_BUFFERS));
        let shared = Arc::<Shared>::default();
        let worker = Worker::new(settings, sink, shared.clone());
        let thread = std::thread::Builder::new().name("butai-replay".into());
        let worker = Some(thread.spawn(move || worker.run(&inbox, &returns)).map_err(Error::write)?);
        let (counts, never) = (Status::default(), f64::NEG_INFINITY);
        let (now, last_frame, due) = (never, never, never);
        Ok(Self {
            messages,
            spare,
            shared,
            worker,
            settings,
            counts,
            untold: (0, 0),
            now,
            last_frame,
            due,
            paused: None,
        })
    }

    /// Whether the rate asks for a frame at this time. If not, the game need not gather its poses.
    pub fn is_due(&self, time: f64) -> bool {
        // A game that runs at the very rate is a little early half the time.
        self.paused.is_none() && time >= self.due - 0.25 / self.settings.rate
    }

    /// Records the pose of each object, and returns whether the frame was kept. It is not if it is not
    /// [due](Self::is_due), or if the worker lags.
    ///
    /// An object that is left out is absent from the frame, unless it was [spawned](Self::spawn): then it keeps its
    /// last pose. Of two poses for one id, the later counts. It is an error if the slices differ in length, or if
    /// the time is not finite or lies before the last frame's.
    pub fn frame(&mut self, time: f64, ids: &[Id], poses: &[Pose]) -> Result<bool> {
        if ids.len() != poses.len() {
            let cause = format!("a frame has {} ids and {} poses", ids.len(), poses.len());
            return Err(Error::invalid(cause, "give one pose for each id"));
        }
        if !time.is_finite() || time < self.last_frame {
            let cause = format!("a frame at {time} s cannot follow one at {} s", self.last_frame);
            return Err(Error::invalid(cause, "use a clock that never runs backwards, or start a new recording"));
        }
        if !self.is_due(time) {
            return Ok(false);
        }
        let period = 1.0 / self.settings.rate;
        self.due = if time < self.due + period { self.due + period } else { time + period };
        (self.last_frame, self.now) = (time, self.now.max(time));
        let bytes = MESSAGE_BYTES + size_of_val(ids) + size_of_val(poses);
        if !self.has_room(bytes, self.settings.queue_bytes) {
            self.counts.dropped_frames += 1;
            self.untold.0 += 1;
            return Ok(false);
        }
        let mut buffers = self.spare.try_recv().unwrap_or_default();
        ids.clone_into(&mut buffers.0);
        poses.clone_into(&mut buffers.1);
        self.counts.frames += 1;
        self.send(Message::Frame(self.now, buffers), bytes);
        Ok(true)
    }

    /// An object was made from `asset`. The next frame is due at once, so that it has a pose.
    pub fn spawn(&mut self, time: f64, id: Id, asset: AssetId) {
        self.due = f64::NEG_INFINITY;
        self.event(time, EventKind::Spawn(id, asset), 0);
    }

    /// An object went. Its id may be used again.
    pub fn despawn(&mut self, time: f64, id: Id) {
        self.event(time, EventKind::Despawn(id), 0);
    }

    /// An object jumped, so its next pose is not to be blended with its last. The next frame is due at once.
    pub fn teleport(&mut self, time: f64, id: Id) {
        self.due = f64::NEG_INFINITY;
        self.event(time, EventKind::Teleport(id), 0);
    }

    /// Properties or structure changed.
    pub fn patch(&mut self, time: f64, patch: Patch) {
        let bytes = patch.changes().len() * MESSAGE_BYTES;
        self.event(time, EventKind::Patch(patch), bytes);
    }

    /// An input channel took a value. Every call is kept, whatever the rate.
    pub fn input(&mut self, time: f64, channel: &str, value: Input) {
        match &mut self.paused {
            Some(latest) => drop(latest.insert(channel.into(), value)),
            None => self.event(time, EventKind::Input(channel.into(), value), channel.len()),
        }
    }

    /// Names this moment.
    pub fn marker(&mut self, time: f64, text: &str) {
        self.event(time, EventKind::Marker(text.into()), text.len());
    }

    /// Names an object. Like all [`Labels`], the name holds for the whole recording, and is never dropped.
    pub fn set_name(&mut self, id: Id, name: &str) {
        self.label(Labels { names: [(id, name.into())].into(), ..Labels::default() });
    }

    /// Says that an object is a player's head or hand.
    pub fn set_role(&mut self, id: Id, role: Role) {
        self.label(Labels { roles: [(id, role)].into(), ..Labels::default() });
    }

    /// Names the scene that is played, by its path, GUID, address or name.
    pub fn set_scene(&mut self, scene: &str) {
        self.label(Labels { scene: Some(scene.into()), ..Labels::default() });
    }

    /// Notes anything about the recording, such as its `build` or `player`.
    pub fn set_note(&mut self, key: &str, text: &str) {
        self.label(Labels { notes: [(key.into(), text.into())].into(), ..Labels::default() });
    }

    fn label(&mut self, labels: Labels) {
        self.send(Message::Label(Box::new(labels)), 0);
    }

    /// Stops keeping frames and inputs. Other events are still kept, since later states depend on them.
    pub fn pause(&mut self, time: f64) {
        if self.paused.is_none() {
            self.paused = Some(BTreeMap::new());
            self.tell(time, EventKind::Pause);
        }
    }

    /// Ends a pause. Each channel that was set meanwhile takes its latest value now.
    pub fn resume(&mut self, time: f64) {
        let Some(latest) = self.paused.take() else { return };
        self.due = f64::NEG_INFINITY;
        self.tell(time, EventKind::Resume);
        latest.into_iter().for_each(|(channel, value)| self.input(time, &channel, value));
    }

    /// Whether recording is paused.
    pub fn is_paused(&self) -> bool {
        self.paused.is_some()
    }

    /// Ends the open chunk and writes it, so that a reader sees all up to now. It fails if any write has failed.
    pub fn flush(&mut self) -> Pending<()> {
        self.ask(Message::Flush)
    }

    /// Writes what a [rolling](Self::rolling) recorder holds to a file, in one step. Recording goes on.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Pending<()> {
        self.ask(|answer| Message::Save(path.as_ref().to_owned(), answer))
    }

    /// What a [rolling](Self::rolling) recorder holds, ready to play, as for a kill cam. Recording goes on.
    pub fn recent(&mut self) -> Pending<Recording> {
        self.ask(Message::Recent)
    }

    /// What has been kept, dropped and lost so far.
    pub fn status(&self) -> Status {
        let Status { frames, dropped_frames, dropped_events, .. } = self.counts;
        let mut status = self.shared.status().clone();
        if self.worker.as_ref().is_some_and(JoinHandle::is_finished) {
            status.error.get_or_insert_with(worker_is_gone);
        }
        Status {
            frames,
            dropped_frames,
            dropped_events,
            queued_bytes: self.shared.queued_bytes.load(Relaxed),
            ..status
        }
    }

    /// Waits for the worker to write all that is left, and the index. It fails if any write has failed.
    pub fn stop(mut self) -> Result<Status> {
        self.end()?;
        let status = self.status();
        status.error.clone().map_or(Ok(status), Err)
    }

    fn end(&mut self) -> Result<()> {
        self.send(Message::Stop, 0);
        let Some(worker) = self.worker.take() else { return Ok(()) };
        worker.thread().unpark();
        worker.join().map_err(|_| worker_is_gone())
    }

    /// An empty queue takes anything, or a frame larger than the queue could never be recorded.
    fn has_room(&self, bytes: usize, room: usize) -> bool {
        let queued = self.shared.queued_bytes.load(Relaxed);
        queued == 0 || queued + bytes <= room
    }

    fn stamp(&mut self, time: f64) -> f64 {
        let fallback = if self.now.is_finite() { self.now } else { 0.0 };
        self.now = if time.is_finite() { self.now.max(time) } else { fallback };
        self.now
    }

    fn event(&mut self, time: f64, kind: EventKind, bytes: usize) {
        let (time, bytes) = (self.stamp(time), MESSAGE_BYTES + bytes);
        if self.has_room(bytes, self.settings.queue_bytes.saturating_mul(2).max(LEAST_EVENT_ROOM)) {
            self.send(Message::Event(Event { time, kind }), bytes);
        } else {
            self.counts.dropped_events += 1;
            self.untold.1 += 1;
        }
    }

    /// Sends an event of the recorder's own, which is never dropped.
    fn tell(&mut self, time: f64, kind: EventKind) {
        let time = self.stamp(time);
        self.send(Message::Event(Event { time, kind }), 0);
    }

    fn ask<T>(&mut self, message: impl FnOnce(Sender<Result<T>>) -> Message) -> Pending<T> {
        let (answer, pending) = mpsc::channel();
        self.send(message(answer), 0);
        self.worker.iter().for_each(|worker| worker.thread().unpark());
        Pending::new(pending)
    }

    fn send(&mut self, message: Message, bytes: usize) {
        if self.untold != (0, 0) {
            let (frames, events) = std::mem::take(&mut self.untold);
            self.tell(self.now, EventKind::Dropped(frames, events));
        }
        let queued = self.shared.queued_bytes.fetch_add(bytes, Relaxed) + bytes;
        // If the worker is gone, `status` and `stop` say so.
        drop(self.messages.send((message, bytes)));
        if queued > self.settings.queue_bytes / 4 {
            self.worker.iter().for_each(|worker| worker.thread().unpark());
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        drop(self.end());
    }
}
