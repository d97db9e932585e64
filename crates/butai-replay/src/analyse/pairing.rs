//! Which object of one recording is which of another.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::clock::Clock;
use super::window::{Sample, Window, between, median};
use crate::{Id, Labels};

/// Objects that are this near are in one place, in metres.
const NEAR: f32 = 0.02;
/// What moves this far in a step has a motion of its own, in metres.
const MOVES: f32 = 0.05;

/// How two objects were found to be one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum PairedBy {
    /// The caller said so.
    Map,
    /// Each is the only one with its name.
    Name,
    /// They have the same id, and neither moves like another.
    Id,
    /// They move alike, or rest in one place.
    Motion,
}

/// An object in both recordings.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Pair {
    /// Its id in the first, and in the second.
    pub ids: [Id; 2],
    /// What shows that.
    pub by: PairedBy,
    /// In how many frames they were compared.
    pub frames: u64,
}

/// The pairs that are known beforehand.
pub(super) fn given(map: &[[Id; 2]], labels: &[Labels; 2]) -> Vec<([Id; 2], PairedBy)> {
    let [firsts, seconds] = labels.each_ref().map(|labels| {
        let mut unique = BTreeMap::new();
        labels
            .names
            .iter()
            .for_each(|(id, name)| _ = unique.entry(name).and_modify(|it| *it = None).or_insert(Some(*id)));
        unique
    });
    let named = firsts.iter().filter_map(|(name, id)| Some([(*id)?, (*seconds.get(name)?)?]));
    let free = named.filter(|ids| map.iter().all(|it| it[0] != ids[0] && it[1] != ids[1]));
    map.iter().map(|ids| (*ids, PairedBy::Map)).chain(free.map(|ids| (ids, PairedBy::Name))).collect()
}

/// Pairs as they are met along two windows. One is settled once its objects have moved alike. Until then it may change,
/// since objects often begin in one place.
#[derive(Default)]
pub(super) struct Pairing {
    settled: Vec<([Id; 2], PairedBy)>,
    /// The last partner of each object of the first window.
    former: HashMap<Id, Id>,
}

struct Sketch {
    id: Id,
    samples: Vec<Sample>,
    extent: f32,
    /// How far it moves in its first frame.
    stride: f32,
}

impl Sketch {
    fn of(id: Id, samples: &[Sample]) -> Option<Self> {
        let stride = samples.first()?.place.metres(&samples.get(1).unwrap_or(&samples[0]).place).max(0.0);
        let samples: Vec<_> = samples.iter().step_by(samples.len().div_ceil(7).max(1)).copied().collect();
        let centre = samples.get(samples.len() / 2)?.place;
        Some(Self {
            id,
            extent: samples.iter().map(|it| it.place.metres(&centre)).fold(0.0, f32::max),
            samples,
            stride,
        })
    }

    fn tolerance(&self) -> f32 {
        (self.extent / 4.0).max(self.stride).clamp(NEAR, 0.3)
    }

    /// How far an object of the other window usually is, if that is near. Rotations tell apart those in one place.
    fn distance(&self, other: &Window<'_>, id: Id, clock: &Clock) -> Option<f32> {
        let series = other.of(Some(id));
        let both = self.samples.iter().filter_map(|it| Some((it.place, other.place(series, clock.forward(it.time))?)));
        let (mut metres, mut chords, mut far) = (Vec::new(), 0.0, 0);
        for (own, theirs) in both {
            metres.push(f64::from(own.metres(&theirs)));
            chords += own.chord(&theirs).min(1.0);
            far += usize::from(own.metres(&theirs) > self.tolerance());
            if 2 * far > self.samples.len() {
                return None;
            }
        }
        let usual = median(&mut metres).map(|it| it as f32).filter(|it| *it <= self.tolerance())?;
        Some(usual + 0.1 * chords / metres.len() as f32)
    }
}

impl Pairing {
    pub fn new(given: Vec<([Id; 2], PairedBy)>) -> Self {
        Self { settled: given, ..Self::default() }
    }

    /// The pairs from one time up to another of the first window. Either may have objects that are in none.
    pub fn at(&mut self, [own, other]: [&Window<'_>; 2], clock: &Clock, span: [f64; 2]) -> Vec<([Id; 2], PairedBy)> {
        let is_there = |ids: &[Id; 2]| own.series.contains_key(&ids[0]) || other.series.contains_key(&ids[1]);
        // A game may give the id of what is gone to something else.
        self.settled.retain(|(ids, by)| matches!(by, PairedBy::Map | PairedBy::Name) || is_there(ids));
        let mut taken: [HashSet<Id>; 2] = [0, 1].map(|side| self.settled.iter().map(|it| it.0[side]).collect());
        let mut pairs: Vec<_> = self.settled.iter().filter(|it| is_there(&it.0)).copied().collect();
        let free = own.series.iter().filter(|(id, _)| !taken[0].contains(id));
        let sketches: Vec<_> = free.filter_map(|(id, series)| Sketch::of(*id, between(series, span))).collect();
        let expected = |id: Id| self.former.get(&id).copied().unwrap_or(id);
        let by = |ids: [Id; 2]| (ids, if ids[0] == ids[1] { PairedBy::Id } else { PairedBy::Motion });
        let first_new = pairs.len();
        let mut take = |taken: &mut [HashSet<Id>; 2], ids: [Id; 2]| {
            let is_free = !taken[0].contains(&ids[0]) && taken[1].insert(ids[1]) && taken[0].insert(ids[0]);
            pairs.extend(is_free.then(|| by(ids)));
            is_free
        };

        // Scenery is where it was, which saves holding all of it against all.
        for sketch in sketches.iter().filter(|it| it.extent < MOVES) {
            if sketch.distance(other, expected(sketch.id), clock).is_some() {
                take(&mut taken, [sketch.id, expected(sketch.id)]);
            }
        }
        let (mut near, others) = (Vec::new(), Vec::from_iter(other.series.keys().filter(|id| !taken[1].contains(id))));
        for sketch in sketches.iter().filter(|it| !taken[0].contains(&it.id)) {
            let favour = |id: Id| if id == expected(sketch.id) { 0.5 } else { 1.0 };
            let distances = others.iter().filter_map(|&&id| Some((sketch.distance(other, id, clock)?, id)));
            near.extend(distances.map(|(distance, id)| ((distance + 1e-4) * favour(id), sketch, id)));
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (distance, sketch, id) in near {
            let is_sure = sketch.extent >= MOVES && sketch.samples.len() > 3 && distance < sketch.extent / 8.0;
            if take(&mut taken, [sketch.id, id]) && is_sure {
                self.settled.push(by([sketch.id, id]));
            }
        }
        for sketch in sketches.iter().filter(|it| other.series.contains_key(&expected(it.id))) {
            take(&mut taken, [sketch.id, expected(sketch.id)]);
        }
        self.former.extend(pairs[first_new..].iter().map(|(ids, _)| (ids[0], ids[1])));
        pairs
    }
}
