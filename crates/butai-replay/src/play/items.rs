//! Frames and events, in the order in which they were recorded.

use std::sync::Arc;

use crate::chunk::Chunk;
use crate::ledger::Ledger;
use crate::{Event, Id, Pose, Recording, Result};

/// The poses of one moment, as recorded.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// The game's time, in seconds.
    pub time: f64,
    /// The objects: in the order of an imported file, and otherwise by rising id.
    pub ids: Vec<Id>,
    /// The pose of each.
    pub poses: Vec<Pose>,
}

/// One entry of a recording.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub enum Item {
    /// Poses.
    Frame(Frame),
    /// Anything else.
    Event(Event),
}

impl Item {
    /// The game's time, in seconds.
    pub fn time(&self) -> f64 {
        match self {
            Self::Frame(frame) => frame.time,
            Self::Event(event) => event.time,
        }
    }
}

/// A place among the items. It does not borrow the recording, so states can be read along the way.
pub(crate) struct Cursor {
    from: f64,
    next_chunk: usize,
    chunk: Option<(usize, Arc<Chunk>)>,
    frame: usize,
    event: usize,
    /// What stood before the item last returned, if that was the first, or the first after a lost chunk.
    pub restart: Option<Ledger>,
}

impl Cursor {
    /// Before the first item at or after `from`.
    pub fn new(recording: &Recording, from: f64) -> Self {
        let next_chunk = recording.entries.partition_point(|entry| entry.head.end < from);
        Self { from, next_chunk, chunk: None, frame: 0, event: 0, restart: None }
    }

    pub fn next(&mut self, recording: &mut Recording) -> Result<Option<Item>> {
        self.restart = None;
        loop {
            if let Some((_, chunk)) = &self.chunk {
                if let Some((_, event)) = chunk.events.get(self.event).filter(|(frames, _)| *frames <= self.frame) {
                    self.event += 1;
                    return Ok(Some(Item::Event(event.clone())));
                }
                if let Some(&time) = chunk.times.get(self.frame) {
                    let (ids, poses) = chunk.listed(self.frame);
                    self.frame += 1;
                    return Ok(Some(Item::Frame(Frame { time, ids, poses })));
                }
            }
            let at = self.next_chunk;
            let Some(head) = recording.entries.get(at).map(|entry| entry.head) else { return Ok(None) };
            self.next_chunk += 1;
            let Some(chunk) = recording.chunk(at)? else { continue };
            self.frame = chunk.times.partition_point(|&time| time < self.from);
            self.event = chunk.events.partition_point(|(_, event)| event.time < self.from);
            if !self.chunk.as_ref().is_some_and(|(before, _)| recording.entries[*before].head.is_followed_by(&head)) {
                let passed = chunk.events[..self.event].iter().map(|(_, event)| &event.kind);
                self.restart = Some(Ledger::after(chunk.opening.iter().chain(passed)));
            }
            self.chunk = Some((at, chunk));
        }
    }
}

impl Recording {
    /// Every frame and event, in order.
    pub fn items(&mut self) -> impl Iterator<Item = Result<Item>> {
        let mut cursor = Cursor::new(self, f64::NEG_INFINITY);
        std::iter::from_fn(move || cursor.next(self).transpose())
    }

    /// The events from `from` to `to`, both included, in order.
    pub fn events_between(&mut self, from: f64, to: f64) -> Result<Vec<Event>> {
        let mut found = Vec::new();
        for at in self.entries.partition_point(|entry| entry.head.end < from)..self.chunks_begun(to) {
            if self.entries[at].head.events > 0
                && let Some(chunk) = self.chunk(at)?
            {
                let later = &chunk.events[chunk.events.partition_point(|(_, event)| event.time < from)..];
                found.extend(later.iter().map(|(_, event)| event).take_while(|event| event.time <= to).cloned());
            }
        }
        Ok(found)
    }
}
