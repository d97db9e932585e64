//! Quaternions. A large component follows from the other three, and a change from q to -q is taken out first.

use glam::{DVec4, Vec4};

use super::Steps;
use super::bits::{Decoder, Encoder, Lengths, Odds};
use super::grid::{self, Grid, steps_in};
use super::series::{self, Series};
use crate::pose::degrees_between;

/// How one sample is coded. Its two lowest bits name the component that is derived.
#[derive(Clone, Copy, PartialEq, Default)]
struct Tag(u8);

impl Tag {
    /// The derived component is negative, before any flip.
    const NEGATIVE: u8 = 4;
    /// The recorded quaternion is the negative of the coded one.
    const FLIPPED: u8 = 8;
    /// The four floats follow as they are.
    const VERBATIM: u8 = 16;

    fn new(derived: usize, is_negative: bool, is_flipped: bool) -> Self {
        Self(derived as u8 | (Self::NEGATIVE * u8::from(is_negative)) | (Self::FLIPPED * u8::from(is_flipped)))
    }

    fn has(self, bit: u8) -> bool {
        self.0 & bit != 0
    }

    fn derived(self) -> usize {
        usize::from(self.0 & 3)
    }

    fn others(self) -> [usize; 3] {
        [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]][self.derived()]
    }

    /// The derived component of a unit quaternion with these others.
    fn derive(self, component: impl Fn(usize) -> f64) -> f64 {
        let [a, b, c] = self.others().map(component);
        let rest = 1.0 - (a * a + b * b + c * c);
        let size = if rest > 0.0 { rest.sqrt() } else { 0.0 };
        if self.has(Self::NEGATIVE) { -size } else { size }
    }

    fn flip(self, rotation: [f32; 4]) -> [f32; 4] {
        if self.has(Self::FLIPPED) { rotation.map(|it| -it) } else { rotation }
    }

    /// The rotation that three rounded components stand for. It fills in the fourth, for later predictions.
    fn restore(self, integers: &mut [i64; 4], step: f64) -> [f32; 4] {
        let mut parts = integers.map(|integer| integer as f64 * step);
        parts[self.derived()] = self.derive(|at| parts[at]);
        integers[self.derived()] = steps_in(parts[self.derived()], step);
        self.flip(parts.map(|it| it as f32)).map(|it| it + 0.0)
    }
}

/// Follows a track, and keeps its sign and its derived component steady.
#[derive(Default)]
struct Follower {
    last: DVec4,
    derived: usize,
}

impl Follower {
    /// The quaternion on the side of the one before, and its tag.
    fn next(&mut self, rotation: DVec4) -> (DVec4, Tag) {
        let is_flipped = rotation.dot(self.last) < 0.0;
        self.last = if is_flipped { -rotation } else { rotation };
        // A unit quaternion has a component of at least a half, which keeps the derivation well conditioned.
        if self.last[self.derived].abs() < 0.5 {
            self.derived = self.last.abs().max_position();
        }
        (self.last, Tag::new(self.derived, self.last[self.derived] < 0.0, is_flipped))
    }

    /// None for a quaternion that is not of unit length, or that no rounding keeps within the bound.
    fn round(&mut self, rotation: [f32; 4], steps: Steps) -> Option<(Tag, [i64; 4])> {
        let given = Some(Vec4::from(rotation).as_dvec4()).filter(|it| (it.length_squared() - 1.0).abs() < 1e-3)?;
        let (steady, first) = self.next(given.normalize());
        let mut choices = (0..4).map(|offset| (first.derived() + offset) % 4);
        choices.find_map(|derived| {
            let tag = Tag::new(derived, steady[derived] < 0.0, first.has(Tag::FLIPPED));
            let mut integers = steady.to_array().map(|part| steps_in(part, steps.rotation));
            let restored = tag.restore(&mut integers, steps.rotation);
            let angle = || degrees_between(Vec4::from(restored).as_dvec4().normalize(), steady);
            let fits = restored == rotation || (steps.degrees > 0.0 && angle() <= steps.degrees);
            fits.then(|| {
                self.derived = derived;
                (tag, integers)
            })
        })
    }
}

#[derive(Default)]
pub struct Rotations {
    is_tag_new: Odds,
    tag: Lengths,
    grids: [grid::Model; 4],
    series: series::Model,
    /// For how far an exact quaternion is from unit length.
    derived: series::Model,
}

impl Rotations {
    pub fn put(&mut self, out: &mut Encoder, rotations: &[[f32; 4]], steps: Option<Steps>) {
        match steps {
            Some(steps) => self.put_rounded(out, rotations, steps),
            None => self.put_exact(out, rotations),
        }
    }

    pub fn get(&mut self, input: &mut Decoder<'_>, count: usize, steps: Option<Steps>) -> Option<Vec<[f32; 4]>> {
        let mut tag = Tag::default();
        let next = |_| {
            if input.flag(&mut self.is_tag_new) {
                tag.0 ^= input.at_most(&mut self.tag, 31)? as u8;
            }
            Some(tag)
        };
        let tags: Vec<_> = (0..count).map(next).collect::<Option<_>>()?;
        match steps {
            Some(steps) => self.get_rounded(input, &tags, steps.rotation),
            None => self.get_exact(input, &tags),
        }
    }

    fn put_tags(&mut self, out: &mut Encoder, tags: impl Iterator<Item = Tag>) {
        let mut before = Tag::default();
        for tag in tags {
            if out.flag(&mut self.is_tag_new, tag != before) {
                out.number(&mut self.tag, (tag.0 ^ before.0).into());
            }
            before = tag;
        }
    }

    fn put_rounded(&mut self, out: &mut Encoder, rotations: &[[f32; 4]], steps: Steps) {
        let mut follower = Follower::default();
        let samples: Vec<_> = rotations.iter().map(|&rotation| follower.round(rotation, steps)).collect();
        self.put_tags(out, samples.iter().map(|sample| sample.map_or(Tag(Tag::VERBATIM), |(tag, _)| tag)));
        let mut series: [_; 4] = std::array::from_fn(|at| {
            let column: Vec<_> = samples.iter().flatten().map(|(_, integers)| integers[at]).collect();
            Series::fit(out, &mut self.series, &column)
        });
        for (sample, rotation) in samples.iter().zip(rotations) {
            let Some((tag, integers)) = sample else {
                rotation.iter().for_each(|part| out.raw(32, part.to_bits().into()));
                continue;
            };
            tag.others().into_iter().for_each(|at| series[at].put(out, &mut self.series, integers[at]));
            series[tag.derived()].skip(integers[tag.derived()]);
        }
    }

    fn get_rounded(&mut self, input: &mut Decoder<'_>, tags: &[Tag], step: f64) -> Option<Vec<[f32; 4]>> {
        let rounded = tags.iter().filter(|tag| !tag.has(Tag::VERBATIM)).count();
        let mut read = || Series::read(input, &mut self.series, rounded);
        let mut series = [read()?, read()?, read()?, read()?];
        let rotation = |tag: &Tag| {
            if tag.has(Tag::VERBATIM) {
                return std::array::from_fn(|_| f32::from_bits(input.raw(32) as u32));
            }
            let mut integers = [0; 4];
            tag.others().into_iter().for_each(|at| integers[at] = series[at].get(input, &mut self.series));
            let rotation = tag.restore(&mut integers, step);
            series[tag.derived()].skip(integers[tag.derived()]);
            rotation
        };
        Some(tags.iter().map(rotation).collect())
    }

    fn put_exact(&mut self, out: &mut Encoder, rotations: &[[f32; 4]]) {
        let mut follower = Follower::default();
        let sample = |&rotation: &[f32; 4]| {
            let (_, tag) = follower.next(Vec4::from(rotation).as_dvec4());
            (tag, tag.flip(rotation))
        };
        let samples: Vec<_> = rotations.iter().map(sample).collect();
        self.put_tags(out, samples.iter().map(|(tag, _)| *tag));
        let mut lanes: [_; 4] = std::array::from_fn(|at| {
            let column: Vec<_> = samples.iter().map(|(_, parts)| parts[at]).collect();
            let grid = Grid::fit(out, &mut self.grids[at], &column, None);
            let integers: Vec<_> = column.iter().filter(|_| !grid.is_constant()).map(|&it| grid.integer(it)).collect();
            (grid, Series::fit(out, &mut self.series, &integers))
        });
        let mut misses = Series::still();
        for (tag, parts) in samples {
            for at in tag.others().into_iter().chain([tag.derived()]) {
                let (grid, series) = &mut lanes[at];
                if grid.is_constant() {
                    continue;
                }
                let integer = grid.integer(parts[at]);
                if at == tag.derived() {
                    let guess = grid.integer(tag.derive(|at| parts[at].into()) as f32);
                    misses.put_near(out, &mut self.derived, guess, integer);
                    series.skip(integer);
                } else {
                    series.put(out, &mut self.series, integer);
                }
                grid.put_rest(out, parts[at]);
            }
        }
    }

    fn get_exact(&mut self, input: &mut Decoder<'_>, tags: &[Tag]) -> Option<Vec<[f32; 4]>> {
        let mut read = |at: usize| {
            let grid = Grid::read(input, &mut self.grids[at], None)?;
            Some((grid, Series::read(input, &mut self.series, if grid.is_constant() { 0 } else { tags.len() })?))
        };
        let mut lanes = [read(0)?, read(1)?, read(2)?, read(3)?];
        let mut misses = Series::still();
        let rotation = |tag: &Tag| {
            let mut parts = [0f32; 4];
            for at in tag.others().into_iter().chain([tag.derived()]) {
                let (grid, series) = &mut lanes[at];
                let integer = if grid.is_constant() {
                    0
                } else if at == tag.derived() {
                    let guess = grid.integer(tag.derive(|at| parts[at].into()) as f32);
                    let integer = misses.get_near(input, &mut self.derived, guess);
                    series.skip(integer);
                    integer
                } else {
                    series.get(input, &mut self.series)
                };
                parts[at] = grid.value(input, integer);
            }
            tag.flip(parts)
        };
        Some(tags.iter().map(rotation).collect())
    }
}
