//! A few seconds of a recording, by object, which slide along it.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};

use crate::chunk::Chunk;
use crate::{EventKind, Id, Recording, Result};

/// How many frames before and after the times that were asked for are in the window too.
const MARGIN: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// In metres.
    pub position: Vec3,
    /// Of unit length, or not finite.
    pub rotation: Vec4,
}

impl Place {
    pub fn metres(&self, other: &Self) -> f32 {
        self.position.distance(other.position)
    }

    /// The distance between the quaternions, which grows with their angle and is cheaper.
    pub fn chord(&self, other: &Self) -> f32 {
        self.rotation.distance_squared(other.rotation).min(self.rotation.distance_squared(-other.rotation)).sqrt()
    }
}

pub(super) fn degrees_of(chord: f32) -> f64 {
    if chord.is_finite() { 4.0 * f64::from(chord / 2.0).asin().to_degrees() } else { f64::INFINITY }
}

pub(super) fn chord_of(degrees: f64) -> f32 {
    (2.0 * (degrees.min(360.0).to_radians() / 4.0).sin()) as f32
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub place: Place,
    pub time: f64,
    pub frame: u32,
    /// Whether the frame before had the object too, with no teleport or break since.
    pub follows: bool,
}

/// A frame. Of several with one timestamp, only the last is one.
#[derive(Clone, Copy)]
pub(super) struct Tick {
    pub time: f64,
    pub frame: u32,
    /// False after dropped frames, a lost chunk or a pause.
    pub follows: bool,
    pub is_after_pause: bool,
    is_repeated: bool,
}

pub(super) struct Window<'a> {
    recording: &'a mut Recording,
    /// The usual seconds between two frames.
    pub period: f64,
    pub ticks: Vec<Tick>,
    pub series: BTreeMap<Id, Vec<Sample>>,
    next_chunk: usize,
    last_chunk: Option<usize>,
    frames: u32,
    /// The frames before which there is a break, each with whether that is a pause.
    breaks: Vec<(u32, bool)>,
    /// The frames in which an object has jumped.
    jumps: Vec<(u32, Id)>,
}

impl Recording {
    /// The usual seconds between two frames, by the heads of the chunks.
    pub(crate) fn period(&self) -> f64 {
        let heads = self.entries.iter().map(|entry| entry.head).filter(|it| it.frames > 1 && it.end > it.start);
        let mut periods: Vec<_> = heads.map(|it| (it.end - it.start) / f64::from(it.frames - 1)).collect();
        let mean = (self.end() - self.start()) / self.summary().frames.saturating_sub(1).max(1) as f64;
        median(&mut periods).unwrap_or(mean).max(1e-6)
    }
}

pub(super) fn median(numbers: &mut [f64]) -> Option<f64> {
    (!numbers.is_empty()).then(|| *numbers.select_nth_unstable_by(numbers.len() / 2, f64::total_cmp).1)
}

impl<'a> Window<'a> {
    pub fn new(recording: &'a mut Recording) -> Self {
        let (period, ticks, series, breaks, jumps) = (recording.period(), vec![], BTreeMap::new(), vec![], vec![]);
        Self { recording, period, ticks, series, next_chunk: 0, last_chunk: None, frames: 0, breaks, jumps }
    }

    /// Frames that are further apart have a gap between them, in which nothing is known.
    pub fn longest_step(&self) -> f64 {
        (4.0 * self.period).max(0.1)
    }

    /// Moves on, to hold the frames between two times.
    pub fn cover(&mut self, from: f64, to: f64) -> Result<()> {
        let stale = self.ticks.partition_point(|it| it.time < from).saturating_sub(MARGIN);
        self.ticks.drain(..stale);
        let first = self.ticks.first().map_or(0, |it| it.frame);
        self.series.retain(|_, series| {
            series.drain(..series.partition_point(|it| it.frame < first));
            !series.is_empty()
        });
        let needed = self.recording.entries.partition_point(|entry| entry.head.end < from);
        self.next_chunk = self.next_chunk.max(needed.saturating_sub(1));
        while self.next_chunk < self.recording.entries.len()
            && self.ticks.iter().rev().nth(MARGIN - 1).is_none_or(|it| it.time <= to)
        {
            self.next_chunk += 1;
            if let Some(chunk) = self.recording.chunk(self.next_chunk - 1)? {
                self.add(self.next_chunk - 1, &chunk);
            }
        }
        Ok(())
    }

    /// Moves on to the first frame at or after `from`, and covers `seconds` from there.
    pub fn step(&mut self, from: f64, seconds: f64) -> Result<Option<[f64; 2]>> {
        self.cover(from, from)?;
        let Some(start) = self.ticks.iter().map(|it| it.time).find(|time| *time >= from) else { return Ok(None) };
        let end = (start + seconds).max(start.next_up());
        self.cover(start, end).map(|()| Some([start, end]))
    }

    fn add(&mut self, at: usize, chunk: &Chunk) {
        let entries = &self.recording.entries;
        if self.last_chunk.replace(at).is_some_and(|last| !entries[last].head.is_followed_by(&entries[at].head)) {
            self.breaks.push((self.frames, false));
        }
        let is_kept = |frame: usize| chunk.times.get(frame + 1) != Some(&chunk.times[frame]);
        let mut numbers = vec![self.frames];
        (0..chunk.times.len()).for_each(|frame| numbers.push(numbers[frame] + u32::from(is_kept(frame))));
        for (frames, event) in &chunk.events {
            match event.kind {
                // A game may tell of a teleport just after the frame that shows it.
                EventKind::Teleport(id) if *frames > 0 && chunk.times[frames - 1] == event.time => {
                    self.jumps.extend([(numbers[frames - 1], id), (numbers[*frames], id)]);
                }
                EventKind::Teleport(id) | EventKind::Spawn(id, _) => self.jumps.push((numbers[*frames], id)),
                EventKind::Pause => self.breaks.push((numbers[*frames], true)),
                EventKind::Dropped(1.., _) => self.breaks.push((numbers[*frames], false)),
                _ => {}
            }
        }
        let (base, first) = (self.ticks.len(), self.frames);
        self.frames = numbers[chunk.times.len()];
        for frame in (0..chunk.times.len()).filter(|&frame| is_kept(frame)) {
            let (time, frame, is_repeated) = (chunk.times[frame], numbers[frame], frame > 0 && !is_kept(frame - 1));
            self.ticks.push(Tick { time, frame, follows: true, is_after_pause: false, is_repeated });
        }
        for (frame, is_pause) in self.breaks.extract_if(.., |it| it.0 < self.frames) {
            let tick = &mut self.ticks[base + (frame - first) as usize];
            (tick.follows, tick.is_after_pause) = (false, tick.is_after_pause || is_pause);
        }
        let (unit, ticks) = (self.recording.settings().space.metres_per_unit as f32, &self.ticks[base..]);
        for track in &chunk.tracks {
            let series = self.series.entry(track.id).or_default();
            let mut expected = series.last().map(|it| it.frame + 1);
            for run in &track.runs {
                series.extend((run.first..run.end).filter(|&frame| is_kept(frame)).map(|frame| {
                    let pose = track.poses.get(run.before + frame - run.first).unwrap_or(&track.poses[0]);
                    let Tick { time, frame, follows, .. } = ticks[(numbers[frame] - first) as usize];
                    let rotation = Vec4::from(pose.rotation);
                    let place =
                        Place { position: Vec3::from(pose.position) * unit, rotation: rotation / rotation.length() };
                    Sample { place, time, frame, follows: (expected.replace(frame + 1) == Some(frame)) && follows }
                }));
            }
        }
        for (frame, id) in self.jumps.extract_if(.., |it| it.0 < self.frames) {
            if let Some(series) = self.series.get_mut(&id)
                && let Ok(at) = series.binary_search_by_key(&frame, |it| it.frame)
            {
                series[at].follows = false;
            }
        }
    }

    pub fn of(&self, id: Option<Id>) -> &[Sample] {
        id.and_then(|id| self.series.get(&id)).map_or(&[], Vec::as_slice)
    }

    /// Whether there are frames around this time, or one at it.
    pub fn is_recorded(&self, time: f64) -> bool {
        let next = self.ticks.partition_point(|it| it.time <= time);
        match &self.ticks[next.saturating_sub(1)..self.ticks.len().min(next + 1)] {
            [before, after] if after.follows && after.time - before.time <= self.longest_step() => true,
            around => around.iter().any(|it| (it.time - time).abs() <= self.period / 10.0),
        }
    }

    /// Whether the clock stood still for some frames next to this time, and at no others nearby. Another recording may
    /// hold any of those frames.
    pub fn is_stalled(&self, time: f64) -> bool {
        let next = self.ticks.partition_point(|it| it.time <= time);
        let mut repeated =
            self.ticks[next.saturating_sub(3)..self.ticks.len().min(next + 3)].iter().filter(|it| it.is_repeated);
        repeated.next().is_some_and(|it| (it.time - time).abs() < self.period) && repeated.next().is_none()
    }

    /// The place at a time, where `next` is the first sample after it. Across a break only a very near sample counts.
    #[inline]
    pub fn blend(&self, series: &[Sample], next: usize, time: f64) -> Option<Place> {
        match &series[next.saturating_sub(1)..series.len().min(next + 1)] {
            [before, after] if after.follows && after.time - before.time <= self.longest_step() => {
                let (from, to) = (before.place, after.place);
                let part = (time - before.time) as f32 / (after.time - before.time) as f32;
                let near = if from.rotation.dot(to.rotation) < 0.0 { -to.rotation } else { to.rotation };
                let rotation = from.rotation.lerp(near, part);
                let position = from.position + (to.position - from.position) * part;
                Some(Place { position, rotation: rotation / rotation.length() })
            }
            around => around.iter().find(|it| (it.time - time).abs() <= self.period / 10.0).map(|it| it.place),
        }
    }

    pub fn place(&self, series: &[Sample], time: f64) -> Option<Place> {
        self.blend(series, series.partition_point(|it| it.time <= time), time)
    }
}

/// The samples from one time up to another.
pub(super) fn between(series: &[Sample], [from, to]: [f64; 2]) -> &[Sample] {
    let later = &series[series.partition_point(|it| it.time < from)..];
    &later[..later.partition_point(|it| it.time < to)]
}
