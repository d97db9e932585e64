//! Going along two recordings, and meeting each object in both.
//!
//! They meet at the frames of the one with the lower rate. Blending that one instead would invent motion.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::clock::Clock;
use super::pairing::{Pair, PairedBy, Pairing};
use super::window::{Place, Sample, Window};
use crate::{Id, Recording, Result};

const STEP_SECONDS: f64 = 2.0;

/// An object at one frame that both recordings have.
pub(super) struct Meeting<'a> {
    /// In the first recording and in the second.
    pub ids: [Id; 2],
    /// Of the first.
    pub time: f64,
    /// The two samples of the blended one, and their neighbours; then the other's sample and its neighbours.
    around: [&'a [Sample]; 2],
    places: [Place; 2],
    /// When the blended one's frames may be those that the other took.
    near: [f64; 2],
}

/// Positions are measured in metres, and rotations as chords.
#[derive(Clone, Copy)]
pub(super) enum Measure {
    Position,
    Rotation,
}

impl Measure {
    pub const BOTH: [Self; 2] = [Self::Position, Self::Rotation];

    #[inline]
    fn between(self, a: &Place, b: &Place) -> f32 {
        match self {
            Self::Position => a.metres(b),
            Self::Rotation => a.chord(b),
        }
    }
}

impl Meeting<'_> {
    /// How far apart they are. That is without end if only one has a number, here and next to here.
    #[inline]
    pub fn apart(&self, measure: Measure) -> f32 {
        let distance = measure.between(&self.places[0], &self.places[1]);
        if distance.is_finite() {
            return distance;
        }
        let is_sound = |place: &Place| measure.between(place, place) == 0.0;
        let is_own_sound = is_sound(&self.places[1]);
        if self.around[0].iter().all(|it| is_sound(&it.place) != is_own_sound) { f32::INFINITY } else { 0.0 }
    }

    /// How far it is from the nearest pose of the frames just around, which is what a game shows that does not blend.
    pub fn apart_from_frames(&self, measure: Measure) -> f32 {
        let near = self.around[0].iter().filter(|it| (self.near[0]..self.near[1]).contains(&it.time));
        near.map(|it| measure.between(&it.place, &self.places[1])).fold(f32::INFINITY, f32::min)
    }

    /// How far the object moves in a frame here: the lesser of the two recordings, and the greater.
    pub fn strides(&self, measure: Measure) -> [f32; 2] {
        let [a, b] = self.around.map(|samples| {
            samples.windows(2).map(|it| measure.between(&it[0].place, &it[1].place)).fold(0.0, f32::max)
        });
        [a.min(b), a.max(b)]
    }
}

pub(super) trait Visitor {
    fn meet(&mut self, meeting: &Meeting<'_>);
    fn end_step(&mut self) {}
    /// Only the recording on this `side` has the object at this time of the first.
    fn miss(&mut self, _side: usize, _id: Id, _time: f64) {}
}

pub(super) struct Walk<'a> {
    /// The one with the lower rate, and the other.
    windows: [Window<'a>; 2],
    /// Whether those are the second and the first.
    is_swapped: bool,
    /// From the one with the lower rate.
    clock: Clock,
    pairing: Pairing,
    /// The time of that one in which both run.
    span: [f64; 2],
    pub pairs: BTreeMap<[Id; 2], Pair>,
    /// The seconds that both have recorded.
    pub seconds: f64,
}

impl<'a> Walk<'a> {
    pub fn new(
        first: &'a mut Recording,
        second: &'a mut Recording,
        clock: Clock,
        given: &[([Id; 2], PairedBy)],
    ) -> Self {
        let is_swapped = second.period() > first.period() * 1.02;
        let (clock, [own, other]) =
            if is_swapped { (clock.inverse(second.start()), [second, first]) } else { (clock, [first, second]) };
        let given = given.iter().map(|&([a, b], by)| (if is_swapped { [b, a] } else { [a, b] }, by)).collect();
        let slack = other.period() / 10.0;
        let span = [
            own.start().max(clock.backward(other.start()) - slack),
            own.end().min(clock.backward(other.end()) + slack),
        ];
        let (windows, pairing) = ([Window::new(own), Window::new(other)], Pairing::new(given));
        Self { windows, is_swapped, clock, pairing, span, pairs: BTreeMap::new(), seconds: 0.0 }
    }

    /// The usual seconds between two meetings.
    pub fn period(&self) -> f64 {
        self.windows[0].period
    }

    /// Walks all the way, or about so many steps that are evenly spread.
    pub fn run(&mut self, steps: Option<usize>, visitor: &mut impl Visitor) -> Result<()> {
        let (mut from, leap) = (self.span[0], steps.map_or(0.0, |steps| (self.span[1] - self.span[0]) / steps as f64));
        while let Some(span) = self.windows[0].step(from, STEP_SECONDS)?.filter(|it| it[0] <= self.span[1]) {
            self.windows[1].cover(self.clock.forward(span[0]), self.clock.forward(span[1]))?;
            self.step(span, visitor);
            visitor.end_step();
            from = span[1].max(span[0] + leap);
        }
        Ok(())
    }

    fn step(&mut self, span: [f64; 2], visitor: &mut impl Visitor) {
        let ([own, other], is_swapped) = (&self.windows, self.is_swapped);
        let mut ticks = Vec::new();
        for (at, tick) in own.ticks.iter().enumerate().filter(|(_, it)| (span[0]..span[1]).contains(&it.time)) {
            let theirs = self.clock.forward(tick.time);
            if other.is_recorded(theirs) && !own.is_stalled(tick.time) && !other.is_stalled(theirs) {
                ticks.push((tick.frame, theirs, if is_swapped { theirs } else { tick.time }));
                let before =
                    own.ticks[..at].last().filter(|it| tick.follows && other.is_recorded(self.clock.forward(it.time)));
                self.seconds += before.map_or(0.0, |it| (tick.time - it.time).min(own.longest_step()));
            }
        }
        let mut visit = |ids: [Option<Id>; 2]| {
            let ([ours, theirs], [a, b]) = ([own.of(ids[0]), other.of(ids[1])], ids.map(Option::unwrap_or_default));
            let (mut at, mut next, mut met) = (0, 0, 0);
            for &(frame, their_time, time) in &ticks {
                at += ours[at..].iter().take_while(|it| it.frame < frame).count();
                next += theirs[next..].iter().take_while(|it| it.time <= their_time).count();
                match (ours.get(at).filter(|it| it.frame == frame), other.blend(theirs, next, their_time)) {
                    (Some(sample), Some(place)) => {
                        let around = [
                            &theirs[next.saturating_sub(2)..theirs.len().min(next + 2)],
                            &ours[at.saturating_sub(1)..ours.len().min(at + 2)],
                        ];
                        let ids = if is_swapped { [b, a] } else { [a, b] };
                        let near = [-0.8, 0.8].map(|frames| their_time + frames * other.period);
                        visitor.meet(&Meeting { ids, time, around, places: [place, sample.place], near });
                        met += 1;
                    }
                    (Some(_), None) => visitor.miss(usize::from(is_swapped), a, time),
                    (None, Some(_)) => visitor.miss(usize::from(!is_swapped), b, time),
                    (None, None) => {}
                }
            }
            met
        };
        let pairs = self.pairing.at([own, other], &self.clock, span);
        for &([a, b], by) in &pairs {
            let (frames, ids) = (visit([Some(a), Some(b)]), if is_swapped { [b, a] } else { [a, b] });
            if frames > 0 {
                self.pairs.entry(ids).or_insert(Pair { ids, by, frames: 0 }).frames += frames;
            }
        }
        let [ours, theirs]: [HashSet<Id>; 2] = [0, 1].map(|side| pairs.iter().map(|it| it.0[side]).collect());
        own.series.keys().filter(|id| !ours.contains(id)).for_each(|id| _ = visit([Some(*id), None]));
        other.series.keys().filter(|id| !theirs.contains(id)).for_each(|id| _ = visit([None, Some(*id)]));
    }
}
