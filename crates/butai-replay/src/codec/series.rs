//! A series of integers, each coded as its difference from a prediction.

use super::bits::{Decoder, Encoder, Lengths, Odds, bit_length, unzigzag, zigzag};

/// How much each of the last three steps adds to the next one, in eighths. They run from standing still, through
/// noisy and steady speed, to steady acceleration and beyond.
const PREDICTORS: [[i8; 3]; 16] = [
    [0, 0, 0],
    [8, 0, 0],
    [4, 2, 0],
    [3, 3, 2],
    [4, 4, 0],
    [6, 2, 0],
    [6, 0, 0],
    [6, 4, -2],
    [10, -2, 0],
    [9, 2, -3],
    [12, -4, 0],
    [12, -1, -3],
    [14, -7, 0],
    [16, -8, 0],
    [19, -15, 4],
    [23, -23, 8],
];

/// A quotient this large is given up on, and the whole difference follows.
const ESCAPE: usize = 12;

/// The odds that all series of one column share.
#[derive(Default)]
pub struct Model {
    predictor: Lengths,
    /// For the first three values, before the size of the differences is known.
    early: [Lengths; 3],
    quotient: [[Odds; ESCAPE]; 12],
    escape: Lengths,
}

#[derive(Clone, Copy, Default)]
pub struct Series {
    weights: [i64; 3],
    last: i64,
    steps: [i64; 3],
    seen: usize,
    /// The recent size of the differences, in sixteenths.
    mean: u64,
}

impl Series {
    /// A series that predicts no change.
    pub fn still() -> Self {
        Self::default()
    }

    /// Chooses the predictor that suits `values`, and codes the choice.
    pub fn fit(out: &mut Encoder, model: &mut Model, values: &[i64]) -> Self {
        if values.len() < 3 {
            return Self::still();
        }
        let weights: [[f32; 16]; 3] = std::array::from_fn(|lag| PREDICTORS.map(|it| f32::from(it[lag]) / 8.0));
        let step = |at: usize| values[at].wrapping_sub(values[at - 1]) as f32;
        let (mut costs, mut past) = ([0u32; 16], [step(1); 3]);
        for now in (2..values.len()).map(step) {
            for (lane, cost) in costs.iter_mut().enumerate() {
                let guess = weights[0][lane] * past[0] + weights[1][lane] * past[1] + weights[2][lane] * past[2];
                // The bits of a float are close to its logarithm, which is close to what it costs.
                *cost = cost.wrapping_add(((now - guess).abs() + 0.5).to_bits() >> 16);
            }
            past = [now, past[0], past[1]];
        }
        let best = (0..16).min_by_key(|&lane| costs[lane]).unwrap_or(0);
        out.number(&mut model.predictor, best as u64);
        Self { weights: PREDICTORS[best].map(i64::from), ..Self::still() }
    }

    /// Reads the choice that [`fit`](Self::fit) made for `length` values.
    pub fn read(input: &mut Decoder<'_>, model: &mut Model, length: usize) -> Option<Self> {
        let chosen = if length < 3 { 0 } else { input.at_most(&mut model.predictor, 15)? };
        Some(Self { weights: PREDICTORS[chosen].map(i64::from), ..Self::still() })
    }

    #[inline]
    fn guess(&self) -> i64 {
        let sum = (0..3).fold(4i64, |sum, lag| sum.wrapping_add(self.weights[lag].wrapping_mul(self.steps[lag])));
        self.last.wrapping_add(sum >> 3)
    }

    /// How many low bits go raw, and which odds code the rest.
    #[inline]
    fn scale(&self) -> (u32, usize) {
        match bit_length(self.mean >> 5) {
            0 => (0, self.mean as usize / 4),
            shift => (shift, 8 + (self.mean >> (shift + 3) & 1) as usize + 2 * usize::from(shift > 1)),
        }
    }

    #[inline]
    fn learn(&mut self, value: i64, miss: u64) {
        let (step, size) = (value.wrapping_sub(self.last), miss.min(1 << 54) << 4);
        match self.seen {
            0 => {}
            1 => self.steps = [step; 3],
            seen => {
                self.steps = [step, self.steps[0], self.steps[1]];
                self.mean = match seen {
                    2 => size,
                    3..6 => (self.mean + size) / 2,
                    // One jump must not make all that follows expensive.
                    _ => (self.mean * 7 + size.min(self.mean * 16 + 64)) / 8,
                };
            }
        }
        (self.last, self.seen) = (value, self.seen + 1);
    }

    /// Takes in a value that both sides know without coding it.
    pub fn skip(&mut self, value: i64) {
        self.learn(value, zigzag(value.wrapping_sub(self.guess())));
    }

    pub fn put(&mut self, out: &mut Encoder, model: &mut Model, value: i64) {
        self.put_near(out, model, self.guess(), value);
    }

    /// Codes a value against a guess from elsewhere.
    #[inline]
    pub fn put_near(&mut self, out: &mut Encoder, model: &mut Model, guess: i64, value: i64) {
        let miss = zigzag(value.wrapping_sub(guess));
        if let Some(early) = model.early.get_mut(self.seen) {
            out.number(early, miss);
        } else {
            let (shift, context) = self.scale();
            let mut odds = model.quotient[context].iter_mut().zip(0..);
            if odds.any(|(odds, quotient)| out.flag(odds, miss >> shift == quotient)) {
                out.raw(shift, miss);
            } else {
                out.number(&mut model.escape, miss);
            }
        }
        self.learn(value, miss);
    }

    pub fn get(&mut self, input: &mut Decoder<'_>, model: &mut Model) -> i64 {
        self.get_near(input, model, self.guess())
    }

    #[inline]
    pub fn get_near(&mut self, input: &mut Decoder<'_>, model: &mut Model, guess: i64) -> i64 {
        let miss = if let Some(early) = model.early.get_mut(self.seen) {
            input.number(early)
        } else {
            let (shift, context) = self.scale();
            match model.quotient[context].iter_mut().position(|odds| input.flag(odds)) {
                Some(quotient) => (quotient as u64) << shift | input.raw(shift),
                None => input.number(&mut model.escape),
            }
        };
        let value = guess.wrapping_add(unzigzag(miss));
        self.learn(value, miss);
        value
    }
}

/// The odds for a list of timestamps, which are kept bit for bit.
#[derive(Default)]
pub struct Times(Model);

impl Times {
    /// Within a chunk the exponent seldom changes, so the bits of a time rise as evenly as the time does.
    pub fn put(&mut self, out: &mut Encoder, times: &[f64]) {
        let shift = times.iter().fold(1 << 63, |all, time| all | time.to_bits()).trailing_zeros();
        let values: Vec<_> = times.iter().map(|time| time.to_bits() as i64 >> shift).collect();
        out.raw(6, shift.into());
        let mut series = Series::fit(out, &mut self.0, &values);
        values.iter().for_each(|&value| series.put(out, &mut self.0, value));
    }

    pub fn get(&mut self, input: &mut Decoder<'_>, count: usize) -> Option<Vec<f64>> {
        let shift = input.raw(6);
        let mut series = Series::read(input, &mut self.0, count)?;
        let time = |_| {
            let time = f64::from_bits((series.get(input, &mut self.0) << shift) as u64);
            (time.is_finite() && input.is_sound).then_some(time)
        };
        (0..count).map(time).collect()
    }
}
