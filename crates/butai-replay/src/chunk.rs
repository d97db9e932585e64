//! Up to two seconds of a recording, in memory and by column.

use crate::{Event, EventKind, Id, Pose};

/// The most frames in a chunk. Repeated timestamps could otherwise make one endless.
pub(crate) const MOST_FRAMES: usize = 4096;

#[derive(Default)]
pub(crate) struct Chunk {
    /// The ledger before the chunk's first moment.
    pub opening: Vec<EventKind>,
    /// The time of each frame, never falling.
    pub times: Vec<f64>,
    /// Each event, with the number of the chunk's frames that came before it.
    pub events: Vec<(usize, Event)>,
    /// In rising order of id.
    pub tracks: Vec<Track>,
    /// From each of these frames on, objects are listed in this order, as positions in the order of ids. An empty
    /// list is the order of ids itself.
    pub orders: Vec<(usize, Vec<u32>)>,
}

/// One object's poses within a chunk.
#[derive(Default)]
pub(crate) struct Track {
    pub id: Id,
    pub runs: Vec<Run>,
    /// One for each frame of the runs, or a single one for an object at rest.
    pub poses: Vec<Pose>,
}

/// Successive frames that hold an object.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub first: usize,
    pub end: usize,
    /// The track's samples in earlier runs.
    pub before: usize,
}

impl Track {
    pub fn samples(&self) -> usize {
        self.runs.last().map_or(0, |run| run.before + run.end - run.first)
    }

    pub fn reaches(&self, frame: usize) -> bool {
        self.runs.last().is_some_and(|run| run.end > frame)
    }

    pub fn push(&mut self, frame: usize, pose: &Pose) {
        let before = self.samples();
        match self.runs.last_mut() {
            Some(run) if run.end == frame => run.end += 1,
            _ => self.runs.push(Run { first: frame, end: frame + 1, before }),
        }
        if let [resting] = self.poses[..] {
            if resting.has_bits_of(pose) {
                return;
            }
            self.poses.resize(before, resting);
        }
        self.poses.push(*pose);
    }

    pub fn pose(&self, frame: usize) -> Option<&Pose> {
        let run = self.runs.get(self.runs.partition_point(|run| run.end <= frame))?;
        self.poses.get(run.before + frame.checked_sub(run.first)?).or(self.poses.first())
    }
}

impl Chunk {
    /// The objects of a frame, by rising id.
    pub fn poses(&self, frame: usize) -> impl Iterator<Item = (Id, Pose)> {
        self.tracks.iter().filter_map(move |track| Some((track.id, *track.pose(frame)?)))
    }

    /// The objects of a frame, in the order in which an imported file listed them.
    pub fn listed(&self, frame: usize) -> (Vec<Id>, Vec<Pose>) {
        let sorted: Vec<_> = self.poses(frame).collect();
        match self.orders[..self.orders.partition_point(|(from, _)| *from <= frame)].last() {
            Some((_, order)) if order.len() == sorted.len() => order.iter().map(|&at| sorted[at as usize]).unzip(),
            _ => sorted.into_iter().unzip(),
        }
    }

    /// The first and last moment, unless the chunk is empty.
    pub fn span(&self) -> Option<(f64, f64)> {
        let time = |(_, event): &(usize, Event)| event.time;
        let firsts = self.times.first().copied().into_iter().chain(self.events.first().map(time));
        let lasts = self.times.last().copied().into_iter().chain(self.events.last().map(time));
        firsts.reduce(f64::min).zip(lasts.reduce(f64::max))
    }
}
