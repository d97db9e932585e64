//! Two streams: decisions, coded arithmetically by their learnt odds, and raw bits that have no pattern.

/// The learnt odds of one decision.
#[derive(Clone, Copy)]
pub struct Odds {
    /// The chance of a yes, out of 65,536.
    yes: u16,
    seen: u8,
}

impl Default for Odds {
    fn default() -> Self {
        Self { yes: 1 << 15, seen: 0 }
    }
}

impl Odds {
    #[inline]
    fn split(self, low: u32, high: u32) -> u32 {
        low + ((u64::from(high - low) * u64::from(self.yes)) >> 16) as u32
    }

    /// Learns quickly at first, since a chunk is short.
    #[inline]
    fn learn(&mut self, is_yes: bool) {
        let shift = (u32::from(self.seen) + 2).ilog2();
        self.seen += u8::from(self.seen < 126);
        self.yes = if is_yes { self.yes + (!self.yes >> shift) } else { self.yes - (self.yes >> shift) };
    }
}

/// The learnt odds of a number's length in bits, as a binary tree.
#[derive(Clone)]
pub struct Lengths([Odds; 128]);

impl Default for Lengths {
    fn default() -> Self {
        Self([Odds::default(); 128])
    }
}

pub fn bit_length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

pub fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

pub fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

pub struct Encoder {
    low: u32,
    high: u32,
    decisions: Vec<u8>,
    raw: Vec<u8>,
    waiting: u128,
    waiting_bits: u32,
}

impl Encoder {
    pub fn new() -> Self {
        Self { low: 0, high: u32::MAX, decisions: Vec::new(), raw: Vec::new(), waiting: 0, waiting_bits: 0 }
    }

    /// Returns `is_yes`, so that the caller can branch as the decoder does.
    #[inline]
    pub fn flag(&mut self, odds: &mut Odds, is_yes: bool) -> bool {
        let split = odds.split(self.low, self.high);
        (self.low, self.high) = if is_yes { (self.low, split) } else { (split + 1, self.high) };
        odds.learn(is_yes);
        while (self.low ^ self.high) >> 24 == 0 {
            self.decisions.push((self.low >> 24) as u8);
            (self.low, self.high) = (self.low << 8, self.high << 8 | 0xff);
        }
        is_yes
    }

    /// The lowest `count` bits of `value`, up to 64.
    #[inline]
    pub fn raw(&mut self, count: u32, value: u64) {
        self.waiting |= (u128::from(value) & ((1 << count) - 1)) << self.waiting_bits;
        self.waiting_bits += count;
        if self.waiting_bits >= 64 {
            self.raw.extend_from_slice(&(self.waiting as u64).to_le_bytes());
            (self.waiting, self.waiting_bits) = (self.waiting >> 64, self.waiting_bits - 64);
        }
    }

    pub fn number(&mut self, lengths: &mut Lengths, value: u64) {
        let (length, mut node) = (bit_length(value), 1);
        for place in (0..7).rev() {
            node = node * 2 + usize::from(self.flag(&mut lengths.0[node], length >> place & 1 == 1));
        }
        self.raw(length.saturating_sub(1), value);
    }

    pub fn signed(&mut self, lengths: &mut Lengths, value: i64) {
        self.number(lengths, zigzag(value));
    }

    pub fn bytes(&mut self, lengths: &mut Lengths, bytes: &[u8]) {
        self.number(lengths, bytes.len() as u64);
        bytes.iter().for_each(|&byte| self.raw(8, byte.into()));
    }

    pub fn finish(self) -> Vec<u8> {
        let length = (self.decisions.len() as u32).wrapping_add(4).to_le_bytes();
        let rest = &self.waiting.to_le_bytes()[..self.waiting_bits.div_ceil(8) as usize];
        [&length[..], &self.decisions, &self.low.to_be_bytes(), &self.raw, rest].concat()
    }
}

/// Past the end of a stream it reads zeros and turns [`is_sound`](Self::is_sound) false, so that single reads
/// need no error path. Every loop whose length comes from the input must ask.
pub struct Decoder<'a> {
    low: u32,
    high: u32,
    code: u32,
    decisions: &'a [u8],
    raw: &'a [u8],
    waiting: u128,
    waiting_bits: u32,
    pub is_sound: bool,
}

impl<'a> Decoder<'a> {
    pub fn new(body: &'a [u8]) -> Option<Self> {
        let (length, rest) = body.split_first_chunk()?;
        let (decisions, raw) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let (code, decisions) = decisions.split_first_chunk()?;
        let code = u32::from_be_bytes(*code);
        Some(Self { low: 0, high: u32::MAX, code, decisions, raw, waiting: 0, waiting_bits: 0, is_sound: true })
    }

    #[inline]
    pub fn flag(&mut self, odds: &mut Odds) -> bool {
        let split = odds.split(self.low, self.high);
        let is_yes = self.code <= split;
        (self.low, self.high) = if is_yes { (self.low, split) } else { (split + 1, self.high) };
        odds.learn(is_yes);
        while (self.low ^ self.high) >> 24 == 0 {
            let byte = self.decisions.split_off_first();
            self.is_sound &= byte.is_some();
            self.code = self.code << 8 | u32::from(*byte.unwrap_or(&0));
            (self.low, self.high) = (self.low << 8, self.high << 8 | 0xff);
        }
        is_yes
    }

    #[inline]
    pub fn raw(&mut self, count: u32) -> u64 {
        if self.waiting_bits < count {
            self.refill(count);
        }
        let value = self.waiting & ((1 << count) - 1);
        (self.waiting, self.waiting_bits) = (self.waiting >> count, self.waiting_bits - count);
        value as u64
    }

    fn refill(&mut self, count: u32) {
        let (taken, rest) = self.raw.split_at(self.raw.len().min(8));
        let mut word = [0; 8];
        word[..taken.len()].copy_from_slice(taken);
        self.waiting |= u128::from(u64::from_le_bytes(word)) << self.waiting_bits;
        self.waiting_bits += 8 * taken.len() as u32;
        self.is_sound &= self.waiting_bits >= count;
        (self.raw, self.waiting_bits) = (rest, self.waiting_bits.max(count));
    }

    pub fn number(&mut self, lengths: &mut Lengths) -> u64 {
        let node = (0..7).fold(1, |node, _| node * 2 + usize::from(self.flag(&mut lengths.0[node])));
        match node as u32 - 128 {
            0 => 0,
            length @ 1..=64 => 1 << (length - 1) | self.raw(length - 1),
            _ => {
                self.is_sound = false;
                0
            }
        }
    }

    /// A number that must not exceed `most`.
    pub fn at_most(&mut self, lengths: &mut Lengths, most: usize) -> Option<usize> {
        usize::try_from(self.number(lengths)).ok().filter(|&number| number <= most && self.is_sound)
    }

    pub fn signed(&mut self, lengths: &mut Lengths) -> i64 {
        unzigzag(self.number(lengths))
    }

    pub fn bytes(&mut self, lengths: &mut Lengths) -> Option<Vec<u8>> {
        let length = self.at_most(lengths, self.raw.len() + 16)?;
        Some((0..length).map(|_| self.raw(8) as u8).collect())
    }
}
