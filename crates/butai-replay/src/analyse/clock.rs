//! Finding how the clocks of two recordings relate, from the motion that both hold.
//!
//! Short pieces of motion from the shorter recording are looked for along all of the longer one, whatever their ids.
//! Each place where a piece fits suggests an offset, and the clock is the line through most of them.

use glam::{Quat, Vec3};

use super::window::{Place, Sample, Window, between, median};
use crate::{Recording, Result};

/// At so many times pieces are taken, of so many objects each, and with so many points at most.
const TIMES: usize = 24;
const OBJECTS: usize = 3;
const POINTS: usize = 16;
/// A piece fits where it is this near, as a share of its own size.
const WORST_FIT: f32 = 0.3;
/// The fits that a piece keeps. Only motion that repeats has more.
const MOST_FITS: usize = 48;
/// In metres, or for an object that only turns, in radians.
const LEAST_SIZE: f32 = 0.004;
/// No two different motions are this near by chance, in metres.
const CLOSE: f32 = 0.01;
const MOST_DRIFT: f64 = 0.02;

/// Turns the times of one recording into those of another.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct Clock {
    /// The seconds to add at `origin`.
    pub offset: f64,
    /// How many more to add for each second after that.
    pub drift: f64,
    /// The start of the first recording.
    pub origin: f64,
}

impl Clock {
    /// The second recording's time for one of the first's.
    pub fn forward(&self, time: f64) -> f64 {
        time + self.offset + self.drift * (time - self.origin)
    }

    /// The first recording's time for one of the second's.
    pub fn backward(&self, time: f64) -> f64 {
        self.inverse(self.forward(self.origin)).forward(time)
    }

    /// The clock from the second recording, which starts at `origin`, to the first.
    pub(super) fn inverse(&self, origin: f64) -> Self {
        let drift = if self.drift == 0.0 { 0.0 } else { -self.drift / (1.0 + self.drift) };
        Self { offset: drift * (origin - self.forward(self.origin)) - self.offset, drift, origin }
    }
}

struct Piece {
    /// Which of the [`TIMES`] it is from.
    turn: usize,
    /// Whether its points are directions, since the object stays in one place.
    only_turns: bool,
    points: Vec<(f64, Vec3)>,
    /// Its fastest moment, which is the easiest to find again.
    anchor: Sample,
    /// The root of the mean square distance of its points from their centre.
    size: f32,
    fits: Vec<Fit>,
}

#[derive(Clone, Copy)]
struct Fit {
    offset: f64,
    error: f32,
}

fn point(place: &Place, only_turns: bool) -> Vec3 {
    // Off every axis, so that a turn about any of them moves it.
    if only_turns { Quat::from_vec4(place.rotation) * Vec3::new(0.48, 0.6, 0.64) } else { place.position }
}

impl Piece {
    fn of(turn: usize, samples: &[Sample], only_turns: bool) -> Option<Self> {
        let picked: Vec<_> = samples.iter().step_by(samples.len().div_ceil(POINTS).max(1)).collect();
        let points: Vec<_> = picked.iter().map(|it| (it.time, point(&it.place, only_turns))).collect();
        let centre = points.iter().map(|it| it.1).sum::<Vec3>() / points.len() as f32;
        let size = (points.iter().map(|it| it.1.distance_squared(centre)).sum::<f32>() / points.len() as f32).sqrt();
        let speed = |at: &usize| points[at - 1].1.distance(points[at + 1].1);
        let fastest = (1..points.len().saturating_sub(1)).max_by(|a, b| speed(a).total_cmp(&speed(b)))?;
        let anchor = *picked[fastest];
        (size.is_finite() && size >= LEAST_SIZE).then(|| Self { turn, only_turns, points, anchor, size, fits: vec![] })
    }

    /// Slides the piece along `series` from a first guess to where it fits best, by the method of Gauss and Newton.
    fn fit(&self, window: &Window<'_>, series: &[Sample], mut offset: f64) -> Option<Fit> {
        let most = (WORST_FIT * self.size).powi(2) * self.points.len() as f32;
        let mut best = Fit { offset, error: f32::INFINITY };
        for _ in 0..5 {
            let (mut squares, mut along, mut speeds) = (0.0, 0.0, 0.0);
            for &(time, wanted) in &self.points {
                let next = series.partition_point(|it| it.time <= time + offset);
                let miss = wanted - point(&window.blend(series, next, time + offset)?, self.only_turns);
                squares += miss.length_squared();
                if squares.is_nan() || squares > 4.0 * most {
                    return Some(best).filter(|it| it.error <= WORST_FIT);
                }
                if let Some([before, after]) = series.get(next.saturating_sub(1)..next + 1) {
                    let step = point(&after.place, self.only_turns) - point(&before.place, self.only_turns);
                    let velocity = step / (after.time - before.time) as f32;
                    (along, speeds) = (along + miss.dot(velocity), speeds + velocity.length_squared());
                }
            }
            let error = (squares / self.points.len() as f32).sqrt() / self.size;
            best = if error < best.error { Fit { offset, error } } else { best };
            match along / speeds {
                shift if shift.is_finite() && shift.abs() > 1e-6 => offset += f64::from(shift),
                _ => break,
            }
        }
        Some(best).filter(|it| it.error <= WORST_FIT)
    }

    /// Tries each moment at which `samples`, a part of `series`, pass the anchor.
    fn seek(&mut self, window: &Window<'_>, series: &[Sample], samples: &[Sample], stride: f32, likely: f64) {
        let wanted = point(&self.anchor.place, self.only_turns);
        let (only_turns, reach) = (self.only_turns, 2.0 * WORST_FIT * self.size + stride);
        let distance = |at: usize| point(&samples[at].place, only_turns).distance(wanted);
        let mut at = 1;
        while at + 1 < samples.len() {
            let here = distance(at);
            if here <= reach
                && here < distance(at - 1)
                && here <= distance(at + 1)
                && let Some(fit) = self.fit(window, series, samples[at].time - self.anchor.time)
            {
                self.fits.push(fit);
            }
            at += if only_turns { 1 } else { (((here - reach) / stride) as usize).clamp(1, samples.len()) };
        }
        if self.fits.len() >= 2 * MOST_FITS {
            self.keep_best(likely);
        }
    }

    fn keep_best(&mut self, likely: f64) {
        let rank = |it: &Fit| ((it.error / 0.03) as u32, (it.offset - likely).abs().to_bits());
        self.fits.sort_unstable_by_key(rank);
        self.fits.truncate(MOST_FITS);
    }

    /// Of its fits, which are in the order of their offsets, the nearest to one.
    fn nearest(&self, offset: f64) -> Option<Fit> {
        let next = self.fits.partition_point(|it| it.offset < offset);
        let around = self.fits[next.saturating_sub(1)..].iter().take(2);
        around.min_by(|a, b| (a.offset - offset).abs().total_cmp(&(b.offset - offset).abs())).copied()
    }
}

fn pieces_of(recording: &mut Recording) -> Result<(Vec<Piece>, f64)> {
    let (start, length) = (recording.start(), recording.end() - recording.start());
    let (mut window, mut pieces) = (Window::new(recording), Vec::new());
    let seconds = (8.0 * window.period).max(2.0).min(length / 2.0);
    for turn in 0..TIMES {
        let from = start + (length - seconds) * (turn as f64 + 0.5) / TIMES as f64;
        let Some(span) = window.step(from, seconds)? else { break };
        let of = |only_turns| -> Vec<_> {
            window.series.values().filter_map(|it| Piece::of(turn, between(it, span), only_turns)).collect()
        };
        let mut found = Some(of(false)).filter(|it| !it.is_empty()).unwrap_or_else(|| of(true));
        // Small motion drowns in rounding. The median is not swayed by one object that flies off.
        let usual = median(&mut found.iter().map(|it| f64::from(it.size)).collect::<Vec<_>>()).unwrap_or(0.0);
        found.retain(|it| f64::from(it.size) >= usual.min(0.2) / 2.0);
        let shift = turn * OBJECTS % found.len().max(1);
        found.rotate_left(shift);
        pieces.extend(found.into_iter().take(OBJECTS));
    }
    Ok((pieces, seconds))
}

fn seek_all(pieces: &mut [Piece], seconds: f64, recording: &mut Recording, likely: f64) -> Result<()> {
    let (mut from, end, mut window) = (recording.start(), recording.end(), Window::new(recording));
    while from <= end {
        let span = [from, (from + 2.0 * seconds).max(from.next_up())];
        window.cover(span[0] - seconds, span[1] + seconds)?;
        for series in window.series.values() {
            // With a neighbour at each end.
            let [first, last] = span.map(|time| series.partition_point(|it| it.time < time));
            let samples = &series[first.saturating_sub(1)..series.len().min(last + 1)];
            let (mut low, mut high, mut stride) = (Vec3::INFINITY, Vec3::NEG_INFINITY, 1e-12f32);
            for pair in samples.windows(2).filter(|it| it[1].place.position.is_finite()) {
                let [before, now] = [pair[0].place.position, pair[1].place.position];
                (low, high, stride) = (low.min(now), high.max(now), stride.max(before.distance_squared(now)));
            }
            for piece in &mut *pieces {
                let (anchor, stride) = (piece.anchor.place.position, stride.sqrt());
                let (reach, stride) = if piece.only_turns { (0.1, piece.size) } else { (piece.size + stride, stride) };
                if anchor.distance(anchor.max(low).min(high)) <= reach {
                    piece.seek(&window, series, samples, stride, likely);
                }
            }
        }
        from = window.ticks.iter().map(|it| it.time).find(|time| *time >= span[1]).unwrap_or(f64::INFINITY);
    }
    for piece in pieces {
        piece.keep_best(likely);
        piece.fits.sort_unstable_by(|a, b| a.offset.total_cmp(&b.offset));
    }
    Ok(())
}

/// The pieces that agree with a clock, each with its fit.
fn agreeing(pieces: &[Piece], clock: Clock, slack: f64) -> impl Iterator<Item = (&Piece, Fit)> {
    pieces.iter().filter_map(move |piece| {
        let offset = clock.forward(piece.anchor.time) - piece.anchor.time;
        Some((piece, piece.nearest(offset).filter(|it| (it.offset - offset).abs() <= slack)?))
    })
}

/// The line that Theil and Sen fit, which some wrong points do not move. A slope within the scatter is none.
fn line_through(points: &[(f64, f64)], origin: f64) -> Clock {
    let pairs = points.iter().flat_map(|a| points.iter().filter(move |b| b.0 > a.0).map(move |b| (a, b)));
    let length = pairs.clone().map(|(a, b)| b.0 - a.0).fold(0.0, f64::max);
    let far = pairs.filter(|(a, b)| b.0 - a.0 >= length / 3.0);
    let slope = median(&mut far.map(|(a, b)| (b.1 - a.1) / (b.0 - a.0)).collect::<Vec<_>>()).unwrap_or(0.0);
    let middle =
        |of: &dyn Fn(&(f64, f64)) -> f64| median(&mut points.iter().map(of).collect::<Vec<_>>()).unwrap_or(0.0);
    let offset_at = |drift: f64| middle(&|it| it.1 - drift * (it.0 - origin));
    let offset = offset_at(slope);
    let scatter = middle(&|it| (it.1 - slope * (it.0 - origin) - offset).abs());
    let drift = if slope.abs() * length > 3.0 * scatter + 2e-4 && slope.abs() <= MOST_DRIFT { slope } else { 0.0 };
    Clock { offset: offset_at(drift), drift, origin }
}

/// The clock from `short` to `long`, and whether another fits as well.
fn from_shorter(short: &mut Recording, long: &mut Recording) -> Result<Option<(Clock, bool)>> {
    let (origin, span) = (short.start(), long.start()..=long.end());
    let likely = if short.end() >= long.start() && origin <= long.end() { 0.0 } else { long.start() - origin };
    let slack = short.period().max(long.period()).min(0.1) * 0.75 + 0.005;
    let (mut pieces, seconds) = pieces_of(short)?;
    if pieces.is_empty() {
        return Ok(None);
    }
    seek_all(&mut pieces, seconds, long, likely)?;

    let fitting: Vec<_> = pieces.iter().filter(|it| !it.fits.is_empty()).collect();
    let mut tried = Vec::new();
    // With many fits, every right one leads to the same line.
    let stride = fitting.iter().map(|it| it.fits.len()).sum::<usize>().div_ceil(400).max(1);
    for (at, piece) in fitting.iter().enumerate().step_by(stride) {
        let (time, others) =
            (piece.anchor.time, [2, 3, 8].map(|share| fitting[(at + fitting.len() / share) % fitting.len()]));
        for fit in &piece.fits {
            let towards = |it: &Piece| Some((it.nearest(fit.offset)?.offset - fit.offset) / (it.anchor.time - time));
            for drift in others.into_iter().filter_map(towards).filter(|it| it.abs() <= MOST_DRIFT).chain([0.0]) {
                let clock = Clock { offset: fit.offset - drift * (time - origin), drift, origin };
                let score: f32 = agreeing(&pieces, clock, slack).map(|(_, fit)| 1.0 / (fit.error + 0.02)).sum();
                tried.push((score, clock));
            }
        }
    }
    let best = tried.iter().map(|it| it.0).fold(0.0, f32::max);
    tried.retain(|it| it.0 >= best * 0.9);
    let nearest = tried.iter().map(|it| it.1).min_by_key(|it| (it.offset - likely).abs().to_bits());
    let Some(rough) = nearest else { return Ok(None) };
    let points =
        |clock| agreeing(&pieces, clock, slack).map(|(it, fit)| (it.anchor.time, fit.offset)).collect::<Vec<_>>();
    let clock = line_through(&points(line_through(&points(rough), origin)), origin);

    // Two pieces fit some line by chance, and in a crowd a few more fit it roughly.
    let turns = |pieces: &mut dyn Iterator<Item = &Piece>| pieces.fold(0u32, |all, it| all | 1 << it.turn).count_ones();
    let shared = pieces.iter().filter(|it| span.contains(&clock.forward(it.anchor.time))).count();
    let agreed = || agreeing(&pieces, clock, slack);
    let close =
        turns(&mut agreed().filter(|(it, fit)| fit.error <= 0.1 && fit.error * it.size <= CLOSE).map(|it| it.0));
    let are_most = 2 * agreed().count() >= shared && turns(&mut agreed().map(|it| it.0)) >= 3;
    let is_ambiguous = tried.iter().any(|it| (it.1.offset - clock.offset).abs() > 0.1 + 4.0 * slack);
    let are_all = agreed().count() == pieces.len() && !is_ambiguous;
    Ok((close >= 3 || are_most || are_all).then_some((clock, is_ambiguous)))
}

/// The clock from `first` to `second`, if they share some motion, and whether another fits as well.
pub(super) fn find(first: &mut Recording, second: &mut Recording) -> Result<Option<(Clock, bool)>> {
    let found = match first.end() - first.start() <= second.end() - second.start() {
        true => from_shorter(first, second)?,
        false => from_shorter(second, first)?.map(|(clock, doubt)| (clock.inverse(first.start()), doubt)),
    };
    // No fit is good to a microsecond, and recordings with one clock should come out at 0.
    Ok(found.map(|(clock, doubt)| (Clock { offset: (clock.offset * 1e6).round() / 1e6 + 0.0, ..clock }, doubt)))
}
