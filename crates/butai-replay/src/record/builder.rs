//! Gathers frames and events into chunks.

use foldhash::HashMap;

use crate::chunk::{Chunk, MOST_FRAMES, Track};
use crate::codec::{self, Steps};
use crate::file::{Block, Head};
use crate::ledger::Ledger;
use crate::{Event, EventKind, Id, Pose};

const MOST_SECONDS: f64 = 2.0;
/// These bound the memory of one chunk, however busy the game is.
const MOST_EVENTS: usize = 1 << 16;
const MOST_POSES: usize = 1 << 21;

#[derive(Default)]
struct Slot {
    track: Track,
    is_spawned: bool,
    /// The last pose of a spawned object, which it keeps in frames that leave it out.
    held: Option<Pose>,
}

/// Times must be finite and never fall. Each call returns the chunk that it closed, if any.
#[derive(Default)]
pub(crate) struct Builder {
    steps: Option<Steps>,
    ledger: Ledger,
    number: u32,
    chunk: Chunk,
    poses: usize,
    slots: Vec<Slot>,
    places: HashMap<Id, usize>,
    /// Poses that gave way to a later one for the same id in their frame.
    pub duplicates: u64,
}

impl Builder {
    pub fn new(steps: Option<Steps>) -> Self {
        Self { steps, ..Self::default() }
    }

    /// Goes on from `ledger`, after a break that a player must not bridge.
    pub fn restart(&mut self, ledger: Ledger) -> Option<Block> {
        let closed = self.close();
        *self = Self { number: self.number.wrapping_add(1), ..Self::new(self.steps) };
        ledger.spawned.keys().for_each(|id| self.slot(*id).is_spawned = true);
        self.ledger = ledger;
        closed
    }

    fn slot(&mut self, id: Id) -> &mut Slot {
        let at = *self.places.entry(id).or_insert_with(|| {
            self.slots.push(Slot { track: Track { id, ..Track::default() }, ..Slot::default() });
            self.slots.len() - 1
        });
        &mut self.slots[at]
    }

    fn make_room(&mut self, time: f64) -> Option<Block> {
        let is_full =
            self.chunk.times.len() >= MOST_FRAMES || self.chunk.events.len() >= MOST_EVENTS || self.poses >= MOST_POSES;
        let is_over = self.chunk.span().is_some_and(|(start, _)| is_full || time - start >= MOST_SECONDS);
        let closed = if is_over { self.close() } else { None };
        if self.chunk.span().is_none() {
            self.chunk.opening = self.ledger.as_events();
        }
        closed
    }

    pub fn frame(&mut self, time: f64, ids: &[Id], poses: &[Pose]) -> Option<Block> {
        let closed = self.make_room(time);
        let frame = self.chunk.times.len();
        self.chunk.times.push(time);
        // Backwards, so that the last pose for an id wins.
        for (id, pose) in ids.iter().zip(poses).rev() {
            let slot = self.slot(*id);
            if slot.track.reaches(frame) {
                self.duplicates += 1;
                continue;
            }
            slot.track.push(frame, pose);
            slot.held = slot.is_spawned.then_some(*pose);
            self.poses += 1;
        }
        if !self.ledger.spawned.is_empty() {
            for Slot { track, held, .. } in &mut self.slots {
                if let Some(pose) = held.filter(|_| !track.reaches(frame)) {
                    track.push(frame, &pose);
                    self.poses += 1;
                }
            }
        }
        closed
    }

    /// Like [`frame`](Self::frame), and it also keeps the order of `ids`, which must all differ.
    pub fn listed_frame(&mut self, time: f64, ids: &[Id], poses: &[Pose]) -> Option<Block> {
        let closed = self.frame(time, ids, poses);
        let mut order = Vec::new();
        if !ids.is_sorted() {
            let mut sorted = ids.to_vec();
            sorted.sort_unstable();
            order.extend(ids.iter().map(|id| sorted.partition_point(|other| other < id) as u32));
        }
        if self.chunk.orders.last().map_or(&[][..], |(_, last)| last) != order {
            self.chunk.orders.push((self.chunk.times.len() - 1, order));
        }
        closed
    }

    pub fn event(&mut self, event: Event) -> Option<Block> {
        let closed = self.make_room(event.time);
        if let EventKind::Spawn(id, _) | EventKind::Despawn(id) = event.kind {
            let slot = self.slot(id);
            (slot.is_spawned, slot.held) = (matches!(event.kind, EventKind::Spawn(..)), None);
        }
        self.ledger.apply(&event.kind);
        self.chunk.events.push((self.chunk.times.len(), event));
        closed
    }

    /// Ends the open chunk, if it holds anything.
    pub fn close(&mut self) -> Option<Block> {
        let (start, end) = self.chunk.span()?;
        let mut chunk = std::mem::take(&mut self.chunk);
        self.places.clear();
        for Slot { track, is_spawned, held } in std::mem::take(&mut self.slots) {
            if is_spawned {
                let slot = self.slot(track.id);
                (slot.is_spawned, slot.held) = (true, held);
            }
            chunk.tracks.extend(Some(track).filter(|track| track.samples() > 0));
        }
        chunk.tracks.sort_unstable_by_key(|track| track.id);
        let body = codec::encode(&chunk, self.steps);
        let head = Head {
            body_bytes: body.len() as u32,
            number: self.number,
            start,
            end,
            frames: chunk.times.len() as u16,
            poses: std::mem::take(&mut self.poses) as u32,
            events: chunk.events.len() as u32,
        };
        self.number = self.number.wrapping_add(1);
        Some(Block::new(head, &body))
    }
}
