//! The body of a chunk, to bytes and back. `docs/replay-format.md` states the same in words.
//!
//! `bits` is an adaptive arithmetic coder, and `series` predicts integers from their past. `grid` turns floats into
//! such integers. `vectors`, `rotations` and `events` code the columns, and `body` puts them in order.
//!
//! A chunk holds a short series for each component of each object. A general column compressor spends more on
//! describing such a series than on its values; these models are shared by all objects, and learn as they go.

mod bits;
mod body;
mod events;
mod grid;
mod rotations;
mod series;
mod vectors;

pub(crate) use body::{Undecodable, decode, encode};

use crate::{Precision, Settings};

/// The grids of a lossy precision.
#[derive(Clone, Copy)]
pub(crate) struct Steps {
    position: f64,
    rotation: f64,
    /// How far one coordinate may move. What would move further is kept exactly.
    slack: f64,
    /// The same for a rotation, in degrees.
    degrees: f64,
}

impl Steps {
    pub fn of(settings: &Settings) -> Option<Self> {
        // Half a step on each of three components turns a unit quaternion by at most 2√3 steps, in radians.
        let rotation = match settings.precision {
            Precision::Exact => return None,
            Precision::Fine => 5e-5,
            Precision::Coarse => 5e-4,
        };
        let position = settings.distance();
        // Three coordinates that each move by under 1/√3 of the bound stay within it together.
        Some(Self { position, rotation, slack: position * 0.57, degrees: settings.precision.degrees() * 0.995 })
    }

    /// For poses that have been rounded once, and must not move again.
    pub fn without_slack(self) -> Self {
        Self { slack: 0.0, degrees: 0.0, ..self }
    }
}
