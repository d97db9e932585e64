//! How far apart two recordings are where nothing is wrong.

use super::walk::{Measure, Meeting, Visitor};

/// So many times the median is no longer noise: that is nine standard deviations of a normal error in space.
const MARGIN: f32 = 6.0;
const LEAST_IN_STRETCH: usize = 30;
const BINS_PER_OCTAVE: f32 = 8.0;
/// The first bin holds all below two to the minus this.
const OCTAVES_BELOW_ONE: f32 = 24.0;

/// Weights by the logarithm of a value, for a median in fixed memory.
struct Histogram([f64; 256]);

impl Default for Histogram {
    fn default() -> Self {
        Self([0.0; 256])
    }
}

impl Histogram {
    fn add(&mut self, value: f32, weight: f32) {
        self.0[(((value.log2() + OCTAVES_BELOW_ONE) * BINS_PER_OCTAVE).round() as usize).min(255)] += f64::from(weight);
    }

    fn median(&self) -> f32 {
        let mut left = self.0.iter().sum::<f64>() / 2.0;
        let bin = self.0.iter().position(|weight| {
            left -= weight;
            left <= 0.0
        });
        bin.filter(|bin| *bin > 0).map_or(0.0, |bin| (bin as f32 / BINS_PER_OCTAVE - OCTAVES_BELOW_ONE).exp2())
    }
}

/// The median of some values, unless it is much less in some stretch. Recordings may have parted for most of their time.
#[derive(Default)]
struct Usual {
    all: Histogram,
    stretch: Histogram,
    count: usize,
    quietest: Option<f32>,
}

impl Usual {
    fn add(&mut self, value: f32, weight: f32) {
        self.all.add(value, weight);
        self.stretch.add(value, weight);
        self.count += 1;
    }

    fn end_stretch(&mut self) {
        if self.count >= LEAST_IN_STRETCH {
            let median = std::mem::take(&mut self.stretch).median();
            (self.quietest, self.count) = (Some(self.quietest.map_or(median, |it| it.min(median))), 0);
        }
    }

    fn noise(&self) -> f32 {
        self.all.median().min(self.quietest.map_or(f32::INFINITY, |it| 4.0 * it))
    }
}

#[derive(Default)]
struct Errors {
    all: Histogram,
    /// Scenery agrees exactly, and would hide the noise in what moves.
    moving: Usual,
    /// As a share of a frame's motion, which is how an error in timing shows.
    timing: Usual,
}

/// The errors of positions, and of rotations.
#[derive(Default)]
pub(super) struct Noise([Errors; 2]);

impl Visitor for Noise {
    fn end_step(&mut self) {
        self.0.iter_mut().flat_map(|it| [&mut it.moving, &mut it.timing]).for_each(Usual::end_stretch);
    }

    fn meet(&mut self, meeting: &Meeting<'_>) {
        for (errors, measure) in self.0.iter_mut().zip(Measure::BOTH) {
            let (apart, [stride, _]) = (meeting.apart(measure), meeting.strides(measure));
            if !apart.is_finite() {
                continue;
            }
            errors.all.add(apart, 1.0);
            if stride > 0.0 {
                errors.moving.add(apart, 1.0);
                errors.timing.add(apart / stride, stride.min(0.1));
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    pub floor: f32,
    /// How many frames of an object's motion are allowed, where that is more.
    pub frames: f32,
}

impl Tolerance {
    #[inline]
    pub fn is_exceeded(&self, meeting: &Meeting<'_>, measure: Measure) -> bool {
        let apart = meeting.apart(measure);
        // A glitch is a stride in one recording alone. Of such a stride, only the clock's own error is allowed.
        let allowed = |[lesser, greater]: [f32; 2]| {
            (self.frames * lesser).max((self.frames / 2.0).min(0.7) * greater.min(f32::MAX))
        };
        apart > self.floor
            && (self.frames == 0.0
                || (apart > allowed(meeting.strides(measure)) && meeting.apart_from_frames(measure) > self.floor))
    }
}

impl Noise {
    pub fn typical(&self, measure: Measure) -> f32 {
        let errors = &self.0[measure as usize];
        errors.all.median().max(errors.moving.all.median())
    }

    /// Beyond `most`, recordings have parted however usual that is in them.
    pub fn tolerance(&self, measure: Measure, least: f32, most: f32) -> Tolerance {
        let errors = &self.0[measure as usize];
        let noise = if errors.moving.quietest.is_some() { errors.moving.noise() } else { self.typical(measure) };
        Tolerance {
            floor: (MARGIN * noise).min(most).max(least),
            frames: (MARGIN * errors.timing.noise()).clamp(0.3, 3.0),
        }
    }
}
