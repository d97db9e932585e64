//! The order of a chunk's parts.

use super::Steps;
use super::bits::{Decoder, Encoder, Lengths, Odds};
use super::events::{Events, Ids};
use super::rotations::Rotations;
use super::series::Times;
use super::vectors::{Repeats, Vectors};
use crate::chunk::{Chunk, MOST_FRAMES, Run, Track};
use crate::{Event, Pose};

#[derive(Default)]
struct Models {
    count: Lengths,
    frame_times: Times,
    events: Events,
    frames_between: Lengths,
    /// By whether an event has the time of the frame or event before it, and else of the frame after it.
    shares_time: [Odds; 2],
    time: Lengths,
    ids: Ids,
    is_throughout: Odds,
    run: Lengths,
    repeats: [Repeats; 3],
    positions: Vectors,
    rotations: Rotations,
    scales: Vectors,
    order: Lengths,
}

/// Why a body with the right checksum gives no chunk.
pub(crate) enum Undecodable {
    Malformed,
    TooLarge,
}

/// The times that an event most likely has: that of what came just before it, and that of the next frame.
fn likely_times(chunk: &Chunk, frames_before: usize, events_before: usize) -> [f64; 2] {
    let event = chunk.events[..events_before].last().filter(|(frames, _)| *frames == frames_before);
    let before = event.map(|(_, event)| event.time).or(chunk.times[..frames_before].last().copied());
    [before.unwrap_or(0.0), chunk.times.get(frames_before).copied().unwrap_or(0.0)]
}

pub(crate) fn encode(chunk: &Chunk, steps: Option<Steps>) -> Vec<u8> {
    let (mut encoder, models) = (Encoder::new(), &mut Models::default());
    let out = &mut encoder;
    for count in [chunk.times.len(), chunk.opening.len(), chunk.events.len(), chunk.tracks.len(), chunk.orders.len()] {
        out.number(&mut models.count, count as u64);
    }
    models.frame_times.put(out, &chunk.times);
    chunk.opening.iter().for_each(|event| models.events.put(out, event));
    let mut passed = 0;
    for (at, (frames, event)) in chunk.events.iter().enumerate() {
        out.number(&mut models.frames_between, (frames - passed) as u64);
        passed = *frames;
        let (time, likely) = (event.time.to_bits(), likely_times(chunk, passed, at).map(f64::to_bits));
        if !models.shares_time.iter_mut().zip(likely).any(|(odds, likely)| out.flag(odds, time == likely)) {
            out.signed(&mut models.time, time.wrapping_sub(likely[0]) as i64);
        }
        models.events.put(out, &event.kind);
    }
    chunk.tracks.iter().for_each(|track| put_track(out, models, track, chunk.times.len(), steps));
    for (frame, order) in &chunk.orders {
        out.number(&mut models.count, *frame as u64);
        out.number(&mut models.count, order.len() as u64);
        let mut before = 0;
        for at in order.iter().map(|&at| i64::from(at)) {
            out.signed(&mut models.order, at - before);
            before = at;
        }
    }
    encoder.finish()
}

fn put_track(out: &mut Encoder, models: &mut Models, track: &Track, frames: usize, steps: Option<Steps>) {
    models.ids.put(out, track.id);
    if !out.flag(&mut models.is_throughout, track.samples() == frames) {
        out.number(&mut models.run, track.runs.len() as u64);
        let mut passed = 0;
        for run in &track.runs {
            out.number(&mut models.run, (run.first - passed) as u64);
            out.number(&mut models.run, (run.end - run.first) as u64);
            passed = run.end;
        }
    }
    let positions = models.repeats[0].put(out, track.poses.iter().map(|pose| pose.position));
    models.positions.put(out, &positions, steps.map(|steps| (steps.position, steps.slack)));
    let rotations = models.repeats[1].put(out, track.poses.iter().map(|pose| pose.rotation));
    models.rotations.put(out, &rotations, steps);
    let scales = models.repeats[2].put(out, track.poses.iter().map(|pose| pose.scale));
    models.scales.put(out, &scales, None);
}

/// Counts memory as it is used, since a few bytes can stand for many poses.
struct Budget(Option<usize>);

impl Budget {
    fn spend<T>(&mut self, count: usize) -> Option<()> {
        self.0 = self.0?.checked_sub(count.saturating_mul(size_of::<T>()));
        self.0.map(drop)
    }
}

pub(crate) fn decode(body: &[u8], steps: Option<Steps>, most_bytes: usize) -> Result<Chunk, Undecodable> {
    let mut budget = Budget(Some(most_bytes));
    let chunk = Decoder::new(body).and_then(|mut input| get_chunk(&mut input, steps, &mut budget));
    chunk.ok_or(if budget.0.is_some() { Undecodable::Malformed } else { Undecodable::TooLarge })
}

fn get_chunk(input: &mut Decoder<'_>, steps: Option<Steps>, budget: &mut Budget) -> Option<Chunk> {
    let models = &mut Models::default();
    let frames = input.at_most(&mut models.count, MOST_FRAMES)?;
    let [opening, events, tracks, orders] = [(); 4].map(|()| input.number(&mut models.count));
    let times = models.frame_times.get(input, frames).filter(|times| times.is_sorted())?;
    let mut chunk = Chunk { times, ..Chunk::default() };
    for _ in 0..opening {
        budget.spend::<Event>(1)?;
        chunk.opening.push(models.events.get(input)?);
    }
    let mut passed = 0;
    for _ in 0..events {
        budget.spend::<(usize, Event)>(1)?;
        passed += input.at_most(&mut models.frames_between, frames - passed)?;
        let likely = likely_times(&chunk, passed, chunk.events.len());
        let time = match models.shares_time.iter_mut().position(|odds| input.flag(odds)) {
            Some(which) => likely[which],
            None => f64::from_bits(likely[0].to_bits().wrapping_add(input.signed(&mut models.time) as u64)),
        };
        let is_after = (passed == 0 && chunk.events.is_empty()) || likely[0] <= time;
        let is_in_order = time.is_finite() && is_after && (passed == frames || time <= likely[1]);
        chunk.events.push((passed, Event { time, kind: models.events.get(input).filter(|_| is_in_order)? }));
    }
    for _ in 0..tracks {
        let track = get_track(input, models, frames, steps)?;
        budget.spend::<Track>(1)?;
        budget.spend::<Run>(track.runs.len())?;
        budget.spend::<Pose>(track.poses.len())?;
        chunk.tracks.push(track);
    }
    for _ in 0..orders {
        let frame = input.at_most(&mut models.count, frames)?;
        let length = input.at_most(&mut models.count, chunk.tracks.len())?;
        budget.spend::<u32>(length + 8)?;
        let mut at = 0i64;
        let next = |_| {
            at = at.wrapping_add(input.signed(&mut models.order));
            u32::try_from(at).ok().filter(|&at| (at as usize) < length)
        };
        chunk.orders.push((frame, (0..length).map(next).collect::<Option<_>>()?));
    }
    (input.is_sound && chunk.tracks.is_sorted_by(|a, b| a.id < b.id)).then_some(chunk)
}

fn get_track(input: &mut Decoder<'_>, models: &mut Models, frames: usize, steps: Option<Steps>) -> Option<Track> {
    let mut track = Track { id: models.ids.get(input), ..Track::default() };
    if input.flag(&mut models.is_throughout) {
        track.runs.push(Run { first: 0, end: frames, before: 0 });
    } else {
        let mut end = 0;
        for _ in 0..input.at_most(&mut models.run, frames)? {
            let first = end + input.at_most(&mut models.run, frames - end)?;
            end = first + input.at_most(&mut models.run, frames - first)?;
            track.runs.push(Run { first, end, before: track.samples() });
        }
    }
    let samples = Some(track.samples()).filter(|&samples| samples > 0)?;
    let step = steps.map(|steps| steps.position);
    let positions = models.repeats[0].get(input, samples, |input, count| models.positions.get(input, count, step))?;
    let rotations = models.repeats[1].get(input, samples, |input, count| models.rotations.get(input, count, steps))?;
    let scales = models.repeats[2].get(input, samples, |input, count| models.scales.get(input, count, None))?;
    let pose = |at: usize| Pose {
        position: positions[at.min(positions.len() - 1)],
        rotation: rotations[at.min(rotations.len() - 1)],
        scale: scales[at.min(scales.len() - 1)],
    };
    track.poses = (0..positions.len().max(rotations.len()).max(scales.len())).map(pose).collect();
    input.is_sound.then_some(track)
}
