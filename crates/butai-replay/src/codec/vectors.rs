//! Positions and scales, and the repeats that are taken out of any column first.

use super::bits::{Decoder, Encoder, Odds};
use super::grid::{self, Grid};
use super::series::{self, Series};
use crate::pose::same_bits;

/// The odds for which samples equal the one before. An object that rests for a while costs only these.
#[derive(Default)]
pub struct Repeats {
    all: Odds,
    any: Odds,
    /// By whether the sample before was a repeat.
    each: [Odds; 2],
}

impl Repeats {
    /// Codes where `values` repeat, and returns them without the repeats.
    pub fn put<const N: usize>(&mut self, out: &mut Encoder, values: impl Iterator<Item = [f32; N]>) -> Vec<[f32; N]> {
        let mut values: Vec<_> = values.collect();
        let repeats: Vec<_> = values.windows(2).map(|pair| same_bits(&pair[0], &pair[1])).collect();
        if !out.flag(&mut self.all, !repeats.contains(&false)) && out.flag(&mut self.any, repeats.contains(&true)) {
            repeats.iter().fold(false, |before, &now| out.flag(&mut self.each[usize::from(before)], now));
        }
        values.dedup_by(|a, b| same_bits(a, b));
        values
    }

    /// Reads a column of `samples`, whose distinct values `read` gives. If all are equal, it returns just one.
    pub fn get<'a, const N: usize>(
        &mut self,
        input: &mut Decoder<'a>,
        samples: usize,
        read: impl FnOnce(&mut Decoder<'a>, usize) -> Option<Vec<[f32; N]>>,
    ) -> Option<Vec<[f32; N]>> {
        if input.flag(&mut self.all) {
            return read(input, 1);
        }
        if !input.flag(&mut self.any) {
            return read(input, samples);
        }
        let (mut places, mut last, mut is_repeat) = (vec![0], 0, false);
        for _ in 1..samples {
            is_repeat = input.flag(&mut self.each[usize::from(is_repeat)]);
            last += usize::from(!is_repeat);
            places.push(last);
        }
        let distinct = read(input, last + 1)?;
        Some(places.into_iter().map(|at| distinct[at]).collect())
    }
}

#[derive(Default)]
pub struct Vectors {
    grids: [grid::Model; 3],
    series: series::Model,
}

impl Vectors {
    pub fn put(&mut self, out: &mut Encoder, vectors: &[[f32; 3]], lossy: Option<(f64, f64)>) {
        for (axis, model) in self.grids.iter_mut().enumerate() {
            let values: Vec<_> = vectors.iter().map(|vector| vector[axis]).collect();
            let grid = Grid::fit(out, model, &values, lossy);
            if grid.is_constant() {
                continue;
            }
            let integers: Vec<_> = values.iter().map(|&value| grid.integer(value)).collect();
            let mut series = Series::fit(out, &mut self.series, &integers);
            for (value, integer) in values.into_iter().zip(integers) {
                series.put(out, &mut self.series, integer);
                grid.put_rest(out, value);
            }
        }
    }

    pub fn get(&mut self, input: &mut Decoder<'_>, count: usize, step: Option<f64>) -> Option<Vec<[f32; 3]>> {
        let mut vectors = vec![[0.0; 3]; count];
        for (axis, model) in self.grids.iter_mut().enumerate() {
            let grid = Grid::read(input, model, step)?;
            let mut series =
                if grid.is_constant() { None } else { Some(Series::read(input, &mut self.series, count)?) };
            for vector in &mut vectors {
                let integer = series.as_mut().map_or(0, |series| series.get(input, &mut self.series));
                vector[axis] = grid.value(input, integer);
            }
        }
        Some(vectors)
    }
}
