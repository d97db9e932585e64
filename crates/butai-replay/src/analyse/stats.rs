//! How far and how fast each object moved, and where its tracking failed.

use std::collections::BTreeMap;

use super::window::{Sample, Window, median};
use crate::{Id, Recording, Result};

/// A jump is at least this long in metres, and so many times as fast as the steps around it or so many
/// metres a second faster.
const LEAST_JUMP: f32 = 0.1;
const JUMP_FACTOR: f64 = 5.0;
const JUMP_SPEED: f64 = 15.0;
/// A pose that is the same for so long, and in so many frames, is frozen.
const FROZEN_SECONDS: f64 = 0.25;
const FROZEN_FRAMES: u32 = 4;

/// The motion in a recording.
#[derive(Clone, PartialEq, Default, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// The usual number of frames in a second.
    pub rate: f64,
    /// The frames between which others are missing, other than for a pause.
    pub gaps: Vec<[f64; 2]>,
    /// By rising id.
    pub objects: Vec<ObjectStats>,
}

/// The motion of one object. Jumps, teleports and gaps count towards neither its path nor its speed.
#[derive(Clone, PartialEq, Default, Debug)]
#[non_exhaustive]
pub struct ObjectStats {
    /// Which object.
    pub id: Id,
    /// The times of its first and last pose.
    pub span: [f64; 2],
    /// The length of its path.
    pub metres: f64,
    /// In metres per second, from one frame to the next.
    pub top_speed: f64,
    /// When it had that speed.
    pub top_speed_time: f64,
    /// The poses between which it is absent, or its position is not a number.
    pub gaps: Vec<[f64; 2]>,
    /// Where it leapt with no teleport.
    pub jumps: Vec<Jump>,
    /// When its pose did not change at all, if it has a role or mostly moves.
    pub frozen: Vec<[f64; 2]>,
}

/// A step that is much faster than those around it.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct Jump {
    /// Of the frame after it.
    pub time: f64,
    /// Its length.
    pub metres: f64,
}

#[derive(Default)]
struct Tally {
    stats: ObjectStats,
    /// The time and frame of the last sound pose, and of the first that it has not changed from.
    last: Option<(f64, u32)>,
    still: (f64, u32),
    frozen_seconds: f64,
}

impl Tally {
    fn thaw(&mut self) {
        let Some((time, frame)) = self.last else { return };
        if time - self.still.0 >= FROZEN_SECONDS && frame - self.still.1 >= FROZEN_FRAMES {
            self.stats.frozen.push([self.still.0, time]);
            self.frozen_seconds += time - self.still.0;
        }
    }

    fn add(&mut self, window: &Window<'_>, series: &[Sample], at: usize) {
        let now = &series[at];
        let step = |at: usize| {
            let (before, after) = (series.get(at.checked_sub(1)?)?, series.get(at).filter(|it| it.follows)?);
            let (metres, seconds) = (before.place.metres(&after.place), after.time - before.time);
            // Frames that were stamped in a burst did not happen in one.
            let speed = f64::from(metres) / seconds.max(window.period);
            (metres.is_finite() && seconds <= window.longest_step()).then_some((metres, speed))
        };
        let moved = step(at);
        if moved.is_none_or(|it| it.0 > 0.0) || series[at - 1].place.chord(&now.place) > 0.0 {
            self.thaw();
            self.still = (now.time, now.frame);
        }
        match self.last.replace((now.time, now.frame)) {
            Some((time, frame)) => self.stats.gaps.extend((frame + 1 < now.frame).then_some([time, now.time])),
            None => self.stats.span[0] = now.time,
        }
        self.stats.span[1] = now.time;
        let Some((metres, speed)) = moved else { return };
        let usual = || median(&mut (at.saturating_sub(3)..at + 4).filter_map(step).map(|it| it.1).collect::<Vec<_>>());
        if metres >= LEAST_JUMP && usual().is_some_and(|usual| speed > (JUMP_FACTOR * usual).min(usual + JUMP_SPEED)) {
            return self.stats.jumps.push(Jump { time: now.time, metres: metres.into() });
        }
        self.stats.metres += f64::from(metres);
        if speed > self.stats.top_speed {
            (self.stats.top_speed, self.stats.top_speed_time) = (speed, now.time);
        }
    }
}

impl Recording {
    /// Measures the motion of every object that ever has a position.
    pub fn stats(&mut self) -> Result<Stats> {
        let (roles, mut from, frames) = (self.labels()?.roles, self.start(), self.summary().frames);
        let (mut window, mut tallies, mut gaps) = (Window::new(self), BTreeMap::<Id, Tally>::new(), Vec::new());
        while let Some([start, end]) = window.step(from, 2.0)? {
            let is_due = |time: f64| (start..end).contains(&time);
            for pair in window.ticks.windows(2).filter(|it| is_due(it[1].time) && !it[1].is_after_pause) {
                let is_gap = !pair[1].follows || pair[1].time - pair[0].time > window.longest_step();
                gaps.extend(is_gap.then_some([pair[0].time, pair[1].time]));
            }
            for (id, series) in &window.series {
                let tally = tallies.entry(*id).or_default();
                let due =
                    (0..series.len()).filter(|&at| is_due(series[at].time) && series[at].place.position.is_finite());
                due.for_each(|at| tally.add(&window, series, at));
            }
            from = end;
        }
        let finish = |(id, mut tally): (Id, Tally)| {
            tally.thaw();
            // Standing still is what scenery and doors do.
            let rests = 2.0 * tally.frozen_seconds > tally.stats.span[1] - tally.stats.span[0];
            if rests && !roles.contains_key(&id) {
                tally.stats.frozen.clear();
            }
            tally.last.map(|_| ObjectStats { id, ..tally.stats })
        };
        let rate = if frames > 1 { 1.0 / window.period } else { 0.0 };
        Ok(Stats { rate, gaps, objects: tallies.into_iter().filter_map(finish).collect() })
    }
}
