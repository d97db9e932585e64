//! Measuring motion: one recording's statistics, and where two part once their clocks agree.
//!
//! All of it reads through a sliding `window`. An alignment finds the `clock`, and then takes a `walk` along both
//! recordings, on which `pairing` tells which objects are the same. A short first walk sets the `tolerance`.

mod align;
mod clock;
mod pairing;
mod roles;
mod stats;
mod tolerance;
mod walk;
mod window;

pub use align::{Absence, Aligned, Alignment, Span};
pub use clock::Clock;
pub use pairing::{Pair, PairedBy};
pub use stats::{Jump, ObjectStats, Stats};
