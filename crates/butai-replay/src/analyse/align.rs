//! Every span in which two recordings from different machines part.

use std::collections::{BTreeMap, BTreeSet};

use super::clock::{self, Clock};
use super::pairing::{self, Pair};
use super::tolerance::{Noise, Tolerance};
use super::walk::{Measure, Meeting, Visitor, Walk};
use super::window::{chord_of, degrees_of};
use crate::{Error, Id, Recording, Result};

/// The spans that are kept, and likewise the absences.
const MOST_SPANS: usize = 10_000;
/// An object that comes or goes a frame apart is not absent.
const LEAST_ABSENT_FRAMES: u64 = 3;
/// How far a turn of one degree moves the fingertips, to rank rotations among positions.
const METRES_PER_DEGREE: f64 = 0.002;

/// What is known beforehand. Start from `Alignment::default()`.
#[derive(Clone, PartialEq, Default, Debug)]
#[non_exhaustive]
pub struct Alignment {
    /// The seconds to add to the first recording's times. Without it, offset and drift are found from the motion.
    pub offset: Option<f64>,
    /// Ids in the first recording, each with its id in the second.
    pub pairs: Vec<[Id; 2]>,
    /// How far apart positions may be. Without it, that is taken from the recordings.
    pub metres: Option<f64>,
    /// The same for rotations.
    pub degrees: Option<f64>,
}

/// A time in which an object's poses differ.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Span {
    /// The object in the first recording, and in the second.
    pub ids: [Id; 2],
    /// The first frame that differs, in the first recording's time.
    pub start: f64,
    /// The last.
    pub end: f64,
    /// The greatest distance in it. It is infinite where only one pose is a number.
    pub metres: f64,
    /// The greatest angle, likewise.
    pub degrees: f64,
}

/// A time in which only one recording has an object that both have at other times.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Absence {
    /// The object in the first recording, and in the second.
    pub ids: [Id; 2],
    /// Whether it is the first that has it.
    pub is_in_first: bool,
    /// In the first recording's time.
    pub start: f64,
    /// Likewise.
    pub end: f64,
}

/// How two recordings compare on one clock. If it has no `pairs`, nothing was compared.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Aligned {
    /// From the first recording's time to the second's.
    pub clock: Clock,
    /// Whether the motion repeats, so that another offset fits as well.
    pub is_ambiguous: bool,
    /// How long both have recorded.
    pub seconds: f64,
    /// The objects that were compared.
    pub pairs: Vec<Pair>,
    /// The objects of each recording, during those seconds, that are in no pair.
    pub unpaired: [Vec<Id>; 2],
    /// The median distance and angle between the poses, in metres and degrees.
    pub typical: [f64; 2],
    /// The distance and angle up to which poses agree. Fast motion is allowed more than those that were not given.
    pub thresholds: [f64; 2],
    /// Where they part, worst first.
    pub spans: Vec<Span>,
    /// Where one lacks an object, longest first.
    pub absences: Vec<Absence>,
    /// How many lesser spans and absences were left out, beyond 10,000 of each.
    pub omitted: usize,
}

struct Run {
    start: f64,
    end: f64,
    frames: u64,
    /// In metres, and as a chord.
    worst: [f32; 2],
}

/// Joins the frames in which something holds for a key into runs, and keeps those of the highest rank.
struct Runs<K> {
    longest_break: f64,
    least_frames: u64,
    rank: fn(&Run) -> f64,
    open: BTreeMap<K, Run>,
    closed: Vec<(K, Run)>,
    omitted: usize,
}

impl<K: Ord + Copy> Runs<K> {
    fn new(longest_break: f64, least_frames: u64, rank: fn(&Run) -> f64) -> Self {
        Self { longest_break, least_frames, rank, open: BTreeMap::new(), closed: Vec::new(), omitted: 0 }
    }

    fn add(&mut self, key: K, time: f64, apart: [f32; 2]) {
        let new = || Run { start: time, end: time, frames: 0, worst: [0.0; 2] };
        let run = self.open.entry(key).or_insert_with(new);
        let ended = (time - run.end > self.longest_break).then(|| std::mem::replace(run, new()));
        (run.end, run.frames, run.worst) = (time, run.frames + 1, [0, 1].map(|at| run.worst[at].max(apart[at])));
        self.closed.extend(ended.map(|run| (key, run)));
        if self.closed.len() >= 2 * MOST_SPANS {
            self.prune();
        }
    }

    fn prune(&mut self) {
        self.closed.retain(|it| it.1.frames >= self.least_frames);
        self.closed
            .sort_by(|(_, a), (_, b)| (self.rank)(b).total_cmp(&(self.rank)(a)).then(a.start.total_cmp(&b.start)));
        self.omitted += self.closed.drain(self.closed.len().min(MOST_SPANS)..).count();
    }

    fn finish(&mut self) {
        self.closed.extend(std::mem::take(&mut self.open));
        self.prune();
    }
}

struct Partings {
    tolerances: [Tolerance; 2],
    spans: Runs<[Id; 2]>,
    /// By the side that has the object.
    alone: Runs<(usize, Id)>,
}

impl Visitor for Partings {
    #[inline]
    fn meet(&mut self, meeting: &Meeting<'_>) {
        let [position, rotation] = &self.tolerances;
        if position.is_exceeded(meeting, Measure::Position) || rotation.is_exceeded(meeting, Measure::Rotation) {
            self.spans.add(meeting.ids, meeting.time, Measure::BOTH.map(|it| meeting.apart(it)));
        }
    }

    fn miss(&mut self, side: usize, id: Id, time: f64) {
        self.alone.add((side, id), time, [0.0; 2]);
    }
}

impl Recording {
    /// Brings `other` onto this recording's clock, pairs their objects, and lists where their poses part. It is `None`
    /// if no offset was given and they share no motion from which to find one.
    ///
    /// They are compared at the frames of the one with the lower rate. Scales and events are not compared.
    pub fn align(&mut self, other: &mut Self, alignment: &Alignment) -> Result<Option<Aligned>> {
        self.require_same_space(other)?;
        let count = |side: usize| alignment.pairs.iter().map(|ids| ids[side]).collect::<BTreeSet<_>>().len();
        if count(0).min(count(1)) < alignment.pairs.len() {
            return Err(Error::invalid("an object is in two of the given pairs", "pair each one once"));
        }
        let found = match alignment.offset {
            Some(offset) if offset.is_finite() => Some((Clock { offset, drift: 0.0, origin: self.start() }, false)),
            Some(offset) => return Err(Error::invalid(format!("{offset} is not an offset"), "give seconds")),
            None => clock::find(self, other)?,
        };
        let Some((clock, is_ambiguous)) = found else { return Ok(None) };
        let given = pairing::given(&alignment.pairs, &[self.labels()?, other.labels()?]);

        let (mut noise, [ours, theirs]) = (Noise::default(), [self.settings().precision, other.settings().precision]);
        Walk::new(self, other, clock, &given).run(Some(16), &mut noise)?;
        let least =
            ((ours.metres() + theirs.metres()).max(1e-3) * 2.0, (ours.degrees() + theirs.degrees()).max(0.25) * 2.0);
        let exactly = |floor| Tolerance { floor, frames: 0.0 };
        let tolerances = [
            alignment.metres.map_or(noise.tolerance(Measure::Position, least.0 as f32, 0.1), |it| exactly(it as f32)),
            // Normalising a rotation again leaves this much.
            alignment.degrees.map(|it| exactly(chord_of(it) + 5e-7)).unwrap_or(noise.tolerance(
                Measure::Rotation,
                chord_of(least.1),
                chord_of(10.0),
            )),
        ];

        let mut walk = Walk::new(self, other, clock, &given);
        let severity = |run: &Run| f64::from(run.worst[0]).max(degrees_of(run.worst[1]) * METRES_PER_DEGREE);
        let spans = Runs::new((2.5 * walk.period()).max(0.25), 1, severity);
        let alone = Runs::new((1.5 * walk.period()).max(0.1), LEAST_ABSENT_FRAMES, |run| run.end - run.start);
        let mut partings = Partings { tolerances, spans, alone };
        walk.run(None, &mut partings)?;

        let Partings { mut spans, mut alone, .. } = partings;
        let partners: BTreeMap<_, _> =
            walk.pairs.keys().flat_map(|ids| [((0, ids[0]), *ids), ((1, ids[1]), *ids)]).collect();
        // What is seen for a moment at either end may lie just outside the other recording.
        let is_long = walk.seconds > 10.0 * walk.period();
        let runs = alone.open.iter().chain(alone.closed.iter().map(|(key, run)| (key, run)));
        let lasting = runs.filter(|it| !is_long || it.1.frames >= LEAST_ABSENT_FRAMES).map(|it| *it.0);
        let single: BTreeSet<_> = lasting.filter(|key| !partners.contains_key(key)).collect();
        let lonely = |side| single.iter().filter(|it| it.0 == side).map(|it| it.1).collect();
        let unpaired = [0, 1].map(lonely);
        alone.open.retain(|key, _| partners.contains_key(key));
        spans.finish();
        alone.finish();
        // Where each seems to be alone, they were only not paired yet.
        let mut times = BTreeMap::<_, Vec<_>>::new();
        alone.closed.iter().for_each(|(key, run)| times.entry(*key).or_default().push([run.start, run.end]));
        alone.closed.retain(|(key, run)| {
            let other = partners.get(key).and_then(|ids| times.get(&(1 - key.0, ids[1 - key.0])));
            other.into_iter().flatten().all(|[start, end]| *start > run.start || *end < run.end)
        });
        let span = |(ids, Run { start, end, worst, .. })| Span {
            ids,
            start,
            end,
            metres: f64::from(worst[0]),
            degrees: degrees_of(worst[1]),
        };
        let absence = |(key, Run { start, end, .. }): ((usize, Id), Run)| {
            Some(Absence { ids: *partners.get(&key)?, is_in_first: key.0 == 0, start, end })
        };
        Ok(Some(Aligned {
            clock,
            is_ambiguous,
            seconds: walk.seconds,
            pairs: walk.pairs.into_values().collect(),
            unpaired,
            typical: [noise.typical(Measure::Position).into(), degrees_of(noise.typical(Measure::Rotation))],
            thresholds: [
                alignment.metres.unwrap_or(tolerances[0].floor.into()),
                alignment.degrees.unwrap_or(degrees_of(tolerances[1].floor)),
            ],
            omitted: spans.omitted + alone.omitted,
            spans: spans.closed.into_iter().map(span).collect(),
            absences: alone.closed.into_iter().filter_map(absence).collect(),
        }))
    }
}
