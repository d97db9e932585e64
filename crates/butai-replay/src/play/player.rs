//! A clock that runs through a recording.

use std::sync::Arc;

use super::state::{Bindings, rebound};
use crate::{Error, Event, EventKind, Id, Recording, Result, State};

/// The most whole laps whose events one call returns.
const MOST_LAPS: f64 = 64.0;

/// Which side of the events at its very time the clock is on.
#[derive(Clone, Copy, PartialEq, Debug)]
enum Edge {
    Before,
    After,
    /// It has just been set, so they lie ahead in either direction.
    Either,
}

/// Plays a recording: at any speed, in either direction, once or in a loop.
///
/// Each move returns the events that the clock passed, so an event comes once each time it is passed. Going
/// backwards, they come in reverse. The first move after a seek includes the events at the very time sought.
///
/// A game that mirrors spawns and patches applies them from those events, except when
/// [`has_jumped`](Self::has_jumped): then it builds its world from the [`state`](Self::state).
#[derive(Debug)]
pub struct Player {
    recording: Recording,
    time: f64,
    edge: Edge,
    speed: f64,
    is_looping: bool,
    is_paused: bool,
    skips_pauses: bool,
    has_jumped: bool,
    bindings: Option<Arc<Bindings>>,
}

fn finite(number: f64, what: &str) -> Result<f64> {
    let refusal = || Error::invalid(format!("{number} is not {what}"), "give a finite number");
    Some(number).filter(|number| number.is_finite()).ok_or_else(refusal)
}

impl Player {
    /// A player at the start, going forwards at normal speed.
    pub fn new(recording: Recording) -> Self {
        Self {
            time: recording.start(),
            recording,
            edge: Edge::Either,
            speed: 1.0,
            is_looping: false,
            is_paused: false,
            skips_pauses: true,
            has_jumped: true,
            bindings: None,
        }
    }

    /// What is being played.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// The same, to [refresh](Recording::refresh) it or to look elsewhere in it.
    pub fn recording_mut(&mut self) -> &mut Recording {
        &mut self.recording
    }

    /// The clock, in the recorded game's seconds.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The clock, from 0 at the start to 1 at the end.
    pub fn fraction(&self) -> f64 {
        let (start, end) = (self.recording.start(), self.recording.end());
        if start < end { ((self.time - start) / (end - start)).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// Sets the clock, to the nearer end if `time` lies outside. It passes no events.
    pub fn seek(&mut self, time: f64) -> Result<()> {
        self.time = finite(time, "a time")?.clamp(self.recording.start(), self.recording.end());
        (self.edge, self.has_jumped) = (Edge::Either, true);
        Ok(())
    }

    /// Like [`seek`](Self::seek), with 0 for the start and 1 for the end.
    pub fn seek_fraction(&mut self, fraction: f64) -> Result<()> {
        let fraction = finite(fraction, "a fraction")?.clamp(0.0, 1.0);
        self.seek(self.recording.start() * (1.0 - fraction) + self.recording.end() * fraction)
    }

    /// The recorded seconds that pass in each real one.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the speed. A negative one plays backwards.
    pub fn set_speed(&mut self, speed: f64) -> Result<()> {
        self.speed = finite(speed, "a speed")?;
        Ok(())
    }

    /// Sets whether the clock goes on from one end when it passes the other.
    pub fn set_looping(&mut self, is_looping: bool) {
        self.is_looping = is_looping;
    }

    /// Sets whether [`advance`](Self::advance) leaves the clock as it is. Seeks and steps still work.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Whether the player is paused.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Sets whether the clock leaps over the times when the recorder was paused, as it does by default.
    pub fn set_skips_pauses(&mut self, skips_pauses: bool) {
        self.skips_pauses = skips_pauses;
    }

    /// Whether the clock has run out, in the direction of its speed. A loop never does.
    pub fn has_ended(&self) -> bool {
        let (start, end) = ((self.recording.start(), Edge::Before), (self.recording.end(), Edge::After));
        !self.is_looping && (self.time, self.edge) == if self.speed < 0.0 { start } else { end }
    }

    /// Whether the last move's events do not lead from the state before it to this one: after a seek and the move
    /// that follows it, a turn of the loop, a move backwards, or a move past something lost.
    pub fn has_jumped(&self) -> bool {
        self.has_jumped
    }

    /// Makes states and events speak of `target` in place of `recorded`. Once any id is bound, the others are
    /// skipped, and of patches only the property edits of bound objects remain.
    pub fn bind(&mut self, recorded: Id, target: Id) {
        Arc::make_mut(self.bindings.get_or_insert_default()).insert(recorded, target);
    }

    /// Skips a recorded id that was bound.
    pub fn unbind(&mut self, recorded: Id) {
        self.bindings.as_mut().map(|bindings| Arc::make_mut(bindings).remove(&recorded));
    }

    /// Goes back to playing every object under its recorded id.
    pub fn clear_bindings(&mut self) {
        self.bindings = None;
    }

    /// The state at the clock.
    pub fn state(&mut self) -> Result<State> {
        let mut state = self.recording.state_at(self.time)?;
        self.bindings.iter().for_each(|bindings| state.bind(bindings));
        Ok(state)
    }

    /// Lets real `seconds` pass, and returns the events passed. One call goes round a loop at most 64 times.
    pub fn advance(&mut self, seconds: f64) -> Result<Vec<Event>> {
        let distance = finite(seconds * self.speed, "a length of time")?;
        let mut events = Vec::new();
        self.has_jumped = self.edge == Edge::Either;
        if self.is_paused || distance == 0.0 {
            return Ok(events);
        }
        let (start, end, is_forward) = (self.recording.start(), self.recording.end(), distance > 0.0);
        let (origin, limit) = if is_forward { (start, end) } else { (end, start) };
        // A recording that was empty may have gained a start since.
        self.time = self.time.clamp(start, end);
        let (mut beyond, lap) = (distance.abs() - (limit - self.time).abs(), end - start);
        self.pass(if beyond >= 0.0 { limit } else { self.time + distance }, is_forward, &mut events)?;
        if self.is_looping && lap > 0.0 {
            beyond = if beyond > lap * MOST_LAPS { lap * (MOST_LAPS - 1.0) + beyond % lap } else { beyond };
            while beyond > 0.0 {
                (self.time, self.edge, self.has_jumped) = (origin, Edge::Either, true);
                let target = if beyond >= lap { limit } else { origin + beyond.copysign(distance) };
                self.pass(target, is_forward, &mut events)?;
                beyond -= lap;
            }
        }
        // This also collects the chunk that was decoded ahead, before the next takes its place.
        if self.recording.ledger(self.time)?.0.is_paused && self.skips_pauses {
            let exit = self.end_of_pause(is_forward)?;
            self.pass(exit.unwrap_or(limit), is_forward, &mut events)?;
        }
        if let Some(next) = self.next_chunk(is_forward) {
            self.recording.read_ahead(next);
        }
        Ok(events)
    }

    /// The chunk that the clock enters next, in this direction.
    fn next_chunk(&self, is_forward: bool) -> Option<usize> {
        let (begun, count) = (self.recording.chunks_begun(self.time), self.recording.entries.len());
        match is_forward {
            true => (begun < count).then_some(begun).or(self.is_looping.then_some(0)),
            false => begun.checked_sub(2).or(count.checked_sub(1).filter(|_| self.is_looping)),
        }
    }

    /// Moves by whole frames, backwards if negative, and returns the events passed. It stops at either end.
    pub fn step(&mut self, frames: i64) -> Result<Vec<Event>> {
        let (mut events, mut target, is_forward) = (Vec::new(), self.time, frames > 0);
        self.has_jumped = self.edge == Edge::Either;
        for _ in 0..frames.unsigned_abs() {
            let (next, limit) = match is_forward {
                true => (self.recording.frame_after(target)?, self.recording.end()),
                false => (self.recording.frame_up_to(target.next_down())?, self.recording.start()),
            };
            target = next.map_or(limit, |frame| frame.time());
            if target == limit {
                break;
            }
        }
        if frames != 0 {
            self.pass(target, is_forward, &mut events)?;
        }
        Ok(events)
    }

    /// The nearest time in this direction at which the recorder was running.
    fn end_of_pause(&mut self, is_forward: bool) -> Result<Option<f64>> {
        let (now, here) = (self.time, self.recording.chunks_begun(self.time).saturating_sub(1));
        let count = if is_forward { self.recording.entries.len() - here } else { here + 1 };
        for at in (0..count).map(|offset| if is_forward { here + offset } else { here - offset }) {
            let Some(chunk) = self.recording.chunk(at)? else { continue };
            let mut events = chunk.events.iter().map(|(_, event)| event);
            let exit = if is_forward {
                let resumed = events.find(|it| it.time > now && it.kind == EventKind::Resume).map(|it| it.time);
                // The resumption may be in a lost chunk.
                resumed.into_iter().chain(chunk.times.iter().copied().find(|&it| it > now)).reduce(f64::min)
            } else {
                let paused = events.rfind(|it| it.time <= now && it.kind == EventKind::Pause);
                paused.map(|it| it.time.next_down()).or(chunk.times.iter().copied().rfind(|&it| it <= now))
            };
            if exit.is_some() {
                return Ok(exit);
            }
        }
        Ok(None)
    }

    /// Moves the clock within one lap.
    fn pass(&mut self, target: f64, is_forward: bool, events: &mut Vec<Event>) -> Result<()> {
        let (start, end) = (self.recording.start(), self.recording.end());
        let target = target.clamp(start, end);
        let (from, to, edge) = if is_forward {
            (if self.edge == Edge::After { self.time.next_up() } else { self.time }, target, Edge::After)
        } else {
            let to = if self.edge == Edge::Before { self.time.next_down() } else { self.time };
            // The state at the target includes its events, so they are not yet behind, unless nothing else is left.
            if target == start { (start, to, Edge::Before) } else { (target.next_up(), to, Edge::After) }
        };
        let mut passed = self.recording.events_between(from, to)?;
        if !is_forward {
            passed.reverse();
        }
        let lost_events = |it: &Event| matches!(it.kind, EventKind::Dropped(_, 1..));
        self.has_jumped |= !is_forward || self.edge != Edge::After || passed.iter().any(lost_events);
        self.has_jumped |= is_forward && self.recording.has_hole(self.time, target);
        events.extend(passed.into_iter().filter_map(|event| self.bound(event)));
        (self.time, self.edge) = (target, edge);
        Ok(())
    }

    fn bound(&self, mut event: Event) -> Option<Event> {
        let Some(bindings) = &self.bindings else { return Some(event) };
        match &mut event.kind {
            EventKind::Spawn(id, _) | EventKind::Despawn(id) | EventKind::Teleport(id) => *id = *bindings.get(id)?,
            EventKind::Patch(patch) => *patch = Some(rebound(patch, bindings)).filter(|it| !it.is_empty())?,
            _ => {}
        }
        Some(event)
    }
}
