//! The state at any time.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::chunk::Chunk;
use crate::ledger::Ledger;
use crate::{Error, EventKind, Id, Pose, Recording, Result, State};

/// What the last state was made from, which the next one can often reuse.
#[derive(Default)]
pub(super) struct Memo {
    stretch: Option<Stretch>,
    /// A chunk's position, and the ledger after so many of its events.
    ledger: Option<(usize, usize, Arc<Ledger>)>,
}

/// The time from one frame up to the next.
struct Stretch {
    from: f64,
    to: f64,
    objects: Vec<Motion>,
    /// Whether frames are missing, for a pause or a lagging writer.
    has_gap: bool,
}

struct Motion {
    id: Id,
    pose: Pose,
    /// None if the pose is held.
    next: Option<Pose>,
    /// When it is despawned.
    until: f64,
}

/// A chunk with its position, and one of its frames.
pub(super) struct FrameAt(usize, Arc<Chunk>, usize);

impl FrameAt {
    pub fn time(&self) -> f64 {
        self.1.times[self.2]
    }
}

/// What happened between two frames.
#[derive(Default)]
struct Breaks {
    gone: HashMap<Id, f64>,
    jumped: HashSet<Id>,
    /// Whether frames are missing, for a pause or a lagging writer.
    has_gap: bool,
    /// When the recording goes on after a lost chunk. Nothing is known of the objects from before it.
    restart: Option<f64>,
}

impl Recording {
    /// The state at `time`, which is brought within the recording first. It includes the events at that very time.
    ///
    /// Poses are blended between frames, rotations along the shortest arc. An object keeps its pose instead if the
    /// next frame lacks it, or lies beyond its teleport or despawn, a pause, dropped frames or a lost chunk. Of
    /// several frames with one timestamp, the last counts.
    pub fn state_at(&mut self, time: f64) -> Result<State> {
        if time.is_nan() {
            return Err(Error::invalid("NaN is not a time", "give seconds"));
        }
        let time = time.clamp(self.start(), self.end());
        let stretch = match self.memo.stretch.take() {
            Some(stretch) if stretch.from <= time && time < stretch.to => stretch,
            _ => self.stretch(time)?,
        };
        let part = (time - stretch.from) / (stretch.to - stretch.from);
        let pose = |it: &Motion| it.next.filter(|_| part > 0.0).map_or(it.pose, |next| it.pose.towards(&next, part));
        let (ids, poses) = stretch.objects.iter().filter(|it| time < it.until).map(|it| (it.id, pose(it))).unzip();
        let (ledger, is_in_hole) = self.ledger(time)?;
        let is_unobserved = time > stretch.from && (stretch.has_gap || ledger.is_paused);
        self.memo.stretch = Some(stretch);
        Ok(State { time, ids, poses, ledger, is_recorded: !is_in_hole && !is_unobserved, bindings: None })
    }

    /// How many chunks begin at or before `time`.
    pub(super) fn chunks_begun(&self, time: f64) -> usize {
        self.entries.partition_point(|entry| entry.head.start <= time)
    }

    /// The ledger at `time`, and whether that lies where a chunk is lost.
    pub(super) fn ledger(&mut self, time: f64) -> Result<(Arc<Ledger>, bool)> {
        let begun = self.chunks_begun(time);
        for at in (0..begun).rev() {
            let Some(chunk) = self.chunk(at)? else { continue };
            let passed = chunk.events.partition_point(|(_, event)| event.time <= time);
            let (applied, mut ledger) = match self.memo.ledger.take() {
                Some((of, applied, ledger)) if of == at && applied <= passed => (applied, ledger),
                _ => (0, Arc::new(Ledger::after(&chunk.opening))),
            };
            chunk.events[applied..passed].iter().for_each(|(_, event)| Arc::make_mut(&mut ledger).apply(&event.kind));
            self.memo.ledger = Some((at, passed, ledger.clone()));
            let head = self.entries[at].head;
            let is_last_before_hole = self.entries.get(at + 1).is_some_and(|next| !head.is_followed_by(&next.head));
            return Ok((ledger, at + 1 < begun || (time > head.end && is_last_before_hole)));
        }
        Ok((Arc::default(), true))
    }

    /// The last frame at or before `time`.
    pub(super) fn frame_up_to(&mut self, time: f64) -> Result<Option<FrameAt>> {
        for at in (0..self.chunks_begun(time)).rev() {
            if self.entries[at].head.frames > 0
                && let Some(chunk) = self.chunk(at)?
                && let Some(frame) = chunk.times.partition_point(|&it| it <= time).checked_sub(1)
            {
                return Ok(Some(FrameAt(at, chunk, frame)));
            }
        }
        Ok(None)
    }

    /// The first frame after `time`.
    pub(super) fn frame_after(&mut self, time: f64) -> Result<Option<FrameAt>> {
        for at in self.entries.partition_point(|entry| entry.head.end <= time)..self.entries.len() {
            if self.entries[at].head.frames > 0
                && let Some(chunk) = self.chunk(at)?
                && let Some(frame) = Some(chunk.times.partition_point(|&it| it <= time))
                && frame < chunk.times.len()
            {
                return Ok(Some(FrameAt(at, chunk, frame)));
            }
        }
        Ok(None)
    }

    fn stretch(&mut self, time: f64) -> Result<Stretch> {
        let (from, to) = (self.frame_up_to(time)?, self.frame_after(time)?);
        let end = to.as_ref().map_or(f64::INFINITY, FrameAt::time);
        let Some(from) = from else {
            return Ok(Stretch { from: f64::NEG_INFINITY, to: end, objects: Vec::new(), has_gap: false });
        };
        let breaks = self.breaks(&from, to.as_ref())?;
        let mut later = to
            .iter()
            .filter(|_| !breaks.has_gap && breaks.restart.is_none())
            .flat_map(|to| to.1.poses(to.2))
            .peekable();
        let motion = |(id, pose): (Id, Pose)| {
            while later.next_if(|(other, _)| *other < id).is_some() {}
            let next = later.next_if(|(other, _)| *other == id).filter(|_| !breaks.jumped.contains(&id));
            let until = breaks.gone.get(&id).copied().or(breaks.restart).unwrap_or(f64::INFINITY);
            Motion { id, pose, next: next.map(|(_, pose)| pose), until }
        };
        let objects = from.1.poses(from.2).map(motion).collect();
        Ok(Stretch { from: from.time(), to: end, objects, has_gap: breaks.has_gap })
    }

    fn breaks(&mut self, from: &FrameAt, to: Option<&FrameAt>) -> Result<Breaks> {
        let (mut breaks, mut head) = (Breaks::default(), self.entries[from.0].head);
        for at in from.0..to.map_or(self.entries.len(), |to| to.0 + 1) {
            let Some(chunk) = self.chunk(at)? else { continue };
            if at > from.0 && !head.is_followed_by(&self.entries[at].head) {
                breaks.restart = Some(self.entries[at].head.start);
                break;
            }
            head = self.entries[at].head;
            let passed = if at == from.0 { chunk.events.partition_point(|(frames, _)| *frames <= from.2) } else { 0 };
            let events = chunk.events[passed..].iter();
            for (frames, event) in events.take_while(|(_, event)| to.is_none_or(|to| event.time <= to.time())) {
                match event.kind {
                    // A game may tell of a teleport just after the frame that shows it.
                    EventKind::Teleport(id) => drop(breaks.jumped.insert(id)),
                    _ if to.is_some_and(|to| at == to.0 && *frames > to.2) => {}
                    EventKind::Spawn(id, _) => drop(breaks.jumped.insert(id)),
                    EventKind::Despawn(id) => {
                        breaks.jumped.insert(id);
                        breaks.gone.entry(id).or_insert(event.time);
                    }
                    EventKind::Pause | EventKind::Dropped(..) => breaks.has_gap = true,
                    _ => {}
                }
            }
        }
        Ok(breaks)
    }
}
