//! The first moment at which two recordings part.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::play::Cursor;
use crate::pose::{degrees_between, same_bits, unit};
use crate::{Error, EventKind, Id, Item, Pose, Recording, Result, State};

/// How strictly to compare. Start from `Comparison::default()`.
#[derive(Clone, Copy, PartialEq, Default, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// How far apart positions may be. By default, what the two precisions allow together.
    pub metres: Option<f64>,
    /// The same for rotations. q and -q are the same rotation.
    pub degrees: Option<f64>,
    /// Whether to leave events out.
    pub is_poses_only: bool,
}

/// Where two recordings first part.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Divergence {
    /// The game's time, in seconds.
    pub time: f64,
    /// The object, if it concerns one. Of several at that time, it has the lowest id.
    pub object: Option<Id>,
    /// What differs.
    pub difference: Difference,
}

/// How two recordings differ. Pairs hold the first recording's side, then the second's.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub enum Difference {
    /// The positions, and the metres between them.
    Position([[f32; 3]; 2], f64),
    /// The rotations, and the degrees between them.
    Rotation([[f32; 4]; 2], f64),
    /// The scales.
    Scale([[f32; 3]; 2]),
    /// Whether each has the object.
    Presence([bool; 2]),
    /// What happened in each, if anything.
    Event([Option<EventKind>; 2]),
    /// They agree wherever both run, but start at these times.
    Start([f64; 2]),
    /// They agree wherever both run, but end at these times.
    End([f64; 2]),
}

type Poses = Vec<(Id, Pose)>;

/// One recording, read a timestamp at a time.
struct Side<'a> {
    recording: &'a mut Recording,
    cursor: Cursor,
    next: Option<Item>,
}

#[derive(Default)]
struct Moment {
    frames: Vec<Poses>,
    events: Vec<EventKind>,
}

fn is_the_games(event: &EventKind) -> bool {
    !matches!(event, EventKind::Pause | EventKind::Resume | EventKind::Dropped(..))
}

fn poses_of(state: &State) -> Poses {
    state.ids().iter().copied().zip(state.poses().iter().copied()).collect()
}

impl<'a> Side<'a> {
    fn new(recording: &'a mut Recording, from: f64) -> Result<Self> {
        let mut cursor = Cursor::new(recording, from);
        Ok(Self { next: cursor.next(recording)?, recording, cursor })
    }

    fn time(&self) -> f64 {
        self.next.as_ref().map_or(f64::INFINITY, Item::time)
    }

    fn take(&mut self, time: f64) -> Result<Moment> {
        let mut moment = Moment::default();
        while let Some(item) = self.next.take_if(|item| item.time() == time) {
            self.next = self.cursor.next(self.recording)?;
            match item {
                Item::Event(event) => moment.events.extend(Some(event.kind).filter(is_the_games)),
                Item::Frame(frame) => {
                    let mut poses: Poses = frame.ids.into_iter().zip(frame.poses).collect();
                    poses.sort_by_key(|(id, _)| *id);
                    moment.frames.push(poses);
                }
            }
        }
        Ok(moment)
    }
}

struct Bounds {
    metres: f64,
    degrees: f64,
    metres_per_unit: f64,
}

impl Bounds {
    fn between(&self, a: &Pose, b: &Pose) -> Option<Difference> {
        let metres =
            Vec3::from(a.position).as_dvec3().distance(Vec3::from(b.position).as_dvec3()) * self.metres_per_unit;
        let degrees = unit(a.rotation).zip(unit(b.rotation)).map_or(f64::NAN, |(a, b)| degrees_between(a, b));
        // NaN lies within no bound, but it agrees with itself.
        let is_same = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()));
        if !(metres <= self.metres || is_same(&a.position, &b.position)) {
            Some(Difference::Position([a.position, b.position], metres))
        } else if !(degrees <= self.degrees || is_same(&a.rotation, &b.rotation)) {
            Some(Difference::Rotation([a.rotation, b.rotation], degrees))
        } else {
            let is_near = |(a, b): (&f32, &f32)| f64::from((a - b).abs()) <= self.metres;
            let agrees = same_bits(&a.scale, &b.scale) || a.scale.iter().zip(&b.scale).all(is_near);
            (!agrees).then_some(Difference::Scale([a.scale, b.scale]))
        }
    }

    fn in_frames(&self, a: &Poses, b: &Poses) -> Option<(Option<Id>, Difference)> {
        (0..a.len().max(b.len())).find_map(|at| match (a.get(at), b.get(at)) {
            (Some(a), Some(b)) if a.0 == b.0 => Some((Some(a.0), self.between(&a.1, &b.1)?)),
            (Some(a), b) if b.is_none_or(|b| a.0 < b.0) => Some((Some(a.0), Difference::Presence([true, false]))),
            (_, b) => Some((b.map(|b| b.0), Difference::Presence([false, true]))),
        })
    }
}

fn in_events(a: &[EventKind], b: &[EventKind]) -> Option<(Option<Id>, Difference)> {
    let at = (0..a.len().max(b.len())).find(|&at| a.get(at) != b.get(at))?;
    let pair = [a.get(at).cloned(), b.get(at).cloned()];
    Some((pair.iter().flatten().find_map(EventKind::object), Difference::Event(pair)))
}

/// Compares what earlier events left standing, for recordings that begin in the middle of things.
fn in_standing(a: &State, b: &State) -> Option<(Option<Id>, Difference)> {
    let mut pairs = BTreeMap::<_, [Vec<EventKind>; 2]>::new();
    for (side, state) in [a, b].into_iter().enumerate() {
        for (id, asset) in state.spawned() {
            pairs.entry((None, Some(id))).or_default()[side].push(EventKind::Spawn(id, asset));
        }
        for (channel, value) in state.inputs() {
            pairs.entry((Some(channel), None)).or_default()[side].push(EventKind::Input(channel.into(), value));
        }
        let patch = Some(state.patch()).filter(|patch| !patch.is_empty());
        pairs.entry((None, None)).or_default()[side].extend(patch.map(EventKind::Patch));
    }
    pairs.values().find_map(|[a, b]| in_events(a, b))
}

impl Recording {
    pub(crate) fn require_same_space(&self, other: &Self) -> Result<()> {
        let (ours, theirs) = (self.settings(), other.settings());
        if (ours.space, ours.relative_to) != (theirs.space, theirs.relative_to) {
            let cause = "the recordings differ in their axes, their unit, or whether poses are local";
            return Err(Error::invalid(cause, "record both with the same settings"));
        }
        Ok(())
    }

    /// The first moment and object at which this recording and `other` part, if they do.
    ///
    /// They are compared at each timestamp of either, over the time that both cover. Where only one has a frame, it is
    /// held against the other's blended state. What one of them did not [record](State::is_recorded) is passed over.
    pub fn first_difference(&mut self, other: &mut Self, comparison: Comparison) -> Result<Option<Divergence>> {
        let (ours, theirs) = (*self.settings(), *other.settings());
        self.require_same_space(other)?;
        let bounds = Bounds {
            metres: comparison.metres.unwrap_or(ours.precision.metres() + theirs.precision.metres()),
            // Normalising two equal rotations of different lengths leaves this much.
            degrees: comparison.degrees.unwrap_or(ours.precision.degrees() + theirs.precision.degrees()) + 1e-12,
            metres_per_unit: ours.space.metres_per_unit,
        };
        let (starts, ends) = ([self.start(), other.start()], [self.end(), other.end()]);
        let (from, to) = (starts[0].max(starts[1]), ends[0].min(ends[1]));
        let (mut a, mut b) = (Side::new(self, from)?, Side::new(other, from)?);
        while let Some(time) = Some(a.time().min(b.time())).filter(|&time| time <= to) {
            let (first, second) = (a.take(time)?, b.take(time)?);
            let mut states = || Ok::<_, Error>((a.recording.state_at(time)?, b.recording.state_at(time)?));
            let mut found = None;
            if !comparison.is_poses_only {
                found = in_events(&first.events, &second.events);
                if found.is_some() || time == from {
                    let (first, second) = states()?;
                    let are_known = first.is_recorded() && second.is_recorded();
                    found = found.or_else(|| in_standing(&first, &second)).filter(|_| are_known);
                }
            }
            if found.is_none() && first.frames.len() == second.frames.len() {
                found = first.frames.iter().zip(&second.frames).find_map(|(a, b)| bounds.in_frames(a, b));
            } else if found.is_none() {
                let (first, second) = states()?;
                let are_known = first.is_recorded() && second.is_recorded();
                found = bounds.in_frames(&poses_of(&first), &poses_of(&second)).filter(|_| are_known);
            }
            if let Some((object, difference)) = found {
                return Ok(Some(Divergence { time, object, difference }));
            }
        }
        let is_empty = [a.recording, b.recording].map(|recording| recording.summary().chunks == 0);
        let outside = match starts[0] == starts[1] && is_empty[0] == is_empty[1] {
            true => (ends[0] != ends[1]).then_some((to, Difference::End(ends))),
            false => Some((starts[0].min(starts[1]), Difference::Start(starts))),
        };
        Ok(outside.map(|(time, difference)| Divergence { time, object: None, difference }))
    }
}
