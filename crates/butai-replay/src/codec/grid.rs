//! Turning a column of floats into integers that can be predicted, and back.

use super::bits::{Decoder, Encoder, Lengths, Odds, bit_length};

#[derive(Clone, Copy)]
pub enum Grid {
    /// Every value is this one, and nothing more is coded.
    Constant(f32),
    /// Values are rounded to multiples of this.
    Step(f64),
    /// Exact. The integer counts units of `2^unit`, the spacing of floats at the largest value. Smaller values have
    /// up to `finer` more bits below that, which are noise and go raw.
    Binary { unit: i32, finer: u32 },
    /// Exact. The integer is the float's bits, since some values are not finite.
    Bits,
}

/// The odds for the grids of one component.
#[derive(Default)]
pub struct Model {
    is_constant: Odds,
    is_as_before: Odds,
    is_step: Odds,
    is_binary: Odds,
    unit: Lengths,
    finer: Lengths,
    constant: u32,
}

const LOWEST_UNIT: i32 = -149;
const HIGHEST_UNIT: i32 = 127;
/// The significant bits of a float.
const DIGITS: u32 = 24;

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The nearest multiple of `step`. `round` is a library call on some targets, and a tie may go either way.
pub fn steps_in(value: f64, step: f64) -> i64 {
    (value / step + 0.5f64.copysign(value)) as i64
}

impl Grid {
    /// Chooses and codes the grid for `values`. `lossy` is a step, and how far a value may move to meet it.
    pub fn fit(out: &mut Encoder, model: &mut Model, values: &[f32], lossy: Option<(f64, f64)>) -> Self {
        let first = values[0].to_bits();
        let rounded = lossy.filter(|&(step, slack)| {
            values.iter().all(|&old| {
                let new = (steps_in(old.into(), step) as f64 * step) as f32;
                // With no slack, not even -0 may become 0.
                new.to_bits() == old.to_bits() || (f64::from(new) - f64::from(old)).abs() < slack
            })
        });
        let is_cheaper_rounded = rounded.is_some() && values.len() == 1 && first != model.constant;
        if out.flag(&mut model.is_constant, !is_cheaper_rounded && values.iter().all(|it| it.to_bits() == first)) {
            if !out.flag(&mut model.is_as_before, first == model.constant) {
                out.raw(32, first.into());
                model.constant = first;
            }
            return Self::Constant(values[0]);
        }
        out.flag(&mut model.is_step, rounded.is_some());
        if let Some((step, _)) = rounded {
            return Self::Step(step);
        }
        if !out.flag(&mut model.is_binary, values.iter().all(|it| it.is_finite())) {
            return Self::Bits;
        }
        let (mut spacing, mut lowest) = (LOWEST_UNIT, HIGHEST_UNIT);
        for bits in values.iter().filter(|it| **it != 0.0).map(|it| it.to_bits()) {
            let last_place = (bits >> 23 & 0xff).max(1) as i32 - 150;
            spacing = spacing.max(last_place);
            lowest = lowest.min(last_place + (bits | 1 << 23).trailing_zeros() as i32);
        }
        let unit = spacing.max(lowest);
        let finer = ((unit - lowest) as u32).min(DIGITS + 1);
        out.signed(&mut model.unit, i64::from(unit) + i64::from(DIGITS));
        out.number(&mut model.finer, finer.into());
        Self::Binary { unit, finer }
    }

    pub fn read(input: &mut Decoder<'_>, model: &mut Model, step: Option<f64>) -> Option<Self> {
        if input.flag(&mut model.is_constant) {
            if !input.flag(&mut model.is_as_before) {
                model.constant = input.raw(32) as u32;
            }
            return Some(Self::Constant(f32::from_bits(model.constant)));
        }
        if input.flag(&mut model.is_step) {
            return step.map(Self::Step);
        }
        if !input.flag(&mut model.is_binary) {
            return Some(Self::Bits);
        }
        let unit = i32::try_from(input.signed(&mut model.unit).wrapping_sub(DIGITS.into())).ok()?;
        let finer = input.at_most(&mut model.finer, DIGITS as usize + 1)? as u32;
        (LOWEST_UNIT..=HIGHEST_UNIT).contains(&unit).then_some(Self::Binary { unit, finer })
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Self::Constant(_))
    }

    #[inline]
    pub fn integer(self, value: f32) -> i64 {
        match self {
            Self::Constant(_) => 0,
            Self::Step(step) => steps_in(value.into(), step),
            Self::Binary { unit, .. } => {
                let units = (f64::from(value.abs()) * power_of_two(-unit)) as i64;
                if value.is_sign_negative() { !units } else { units }
            }
            Self::Bits => value.to_bits().into(),
        }
    }

    /// How many bits a float with this many whole units has below them. None if it is too small to tell.
    #[inline]
    fn bits_below(units: i64, finer: u32) -> Option<u32> {
        (units != 0 || finer <= DIGITS).then(|| DIGITS.saturating_sub(bit_length(units as u64)).min(finer))
    }

    /// Codes what [`integer`](Self::integer) leaves out of an exact value.
    #[inline]
    pub fn put_rest(self, out: &mut Encoder, value: f32) {
        let Self::Binary { unit, finer } = self else { return };
        let units = f64::from(value.abs()) * power_of_two(-unit);
        match Self::bits_below(units as i64, finer) {
            Some(count) => out.raw(count, (units * power_of_two(count as i32)) as i64 as u64),
            None => out.raw(31, value.to_bits().into()),
        }
    }

    #[inline]
    pub fn value(self, input: &mut Decoder<'_>, integer: i64) -> f32 {
        match self {
            Self::Constant(value) => value,
            Self::Step(step) => (integer as f64 * step) as f32,
            Self::Binary { unit, finer } => {
                let units = if integer < 0 { !integer } else { integer };
                let size = match Self::bits_below(units, finer) {
                    Some(count) => {
                        ((units << count | input.raw(count) as i64) as f64 * power_of_two(unit - count as i32)) as f32
                    }
                    None => f32::from_bits(input.raw(31) as u32),
                };
                if integer < 0 { -size } else { size }
            }
            Self::Bits => f32::from_bits(integer as u32),
        }
    }
}
