//! What is chosen when a recording starts.

use butai_scene::Space;

use crate::{Error, Result};

/// How closely positions and rotations are kept. Times, scales and inputs are always kept bit for bit.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
#[non_exhaustive]
pub enum Precision {
    /// Bit for bit.
    #[default]
    Exact,
    /// Within 0.1 mm and 0.01°.
    Fine,
    /// Within 1 mm and 0.1°.
    Coarse,
}

impl Precision {
    /// `exact`, `fine` or `coarse`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Fine => "fine",
            Self::Coarse => "coarse",
        }
    }

    /// The greatest distance between a position and what is kept of it.
    pub fn metres(self) -> f64 {
        match self {
            Self::Exact => 0.0,
            Self::Fine => 1e-4,
            Self::Coarse => 1e-3,
        }
    }

    /// The greatest angle between a rotation and what is kept of it.
    pub fn degrees(self) -> f64 {
        match self {
            Self::Exact => 0.0,
            Self::Fine => 0.01,
            Self::Coarse => 0.1,
        }
    }
}

/// What poses are measured from.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
#[non_exhaustive]
pub enum RelativeTo {
    /// The world's origin.
    #[default]
    World,
    /// Each object's parent: poses are local.
    Parent,
}

/// The choices for a recording. Start from `Settings::default()`.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Exact by default.
    pub precision: Precision,
    /// The frames to keep per second: 60 by default. Infinity keeps every frame.
    pub rate: f64,
    /// Whether poses are in the world's space, as by default, or local.
    pub relative_to: RelativeTo,
    /// The axes and the unit of length: Unity's by default.
    pub space: Space,
    /// How many bytes may wait for the worker before frames are dropped: 64 MiB by default. Files do not hold it.
    pub queue_bytes: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            precision: Precision::Exact,
            rate: 60.0,
            relative_to: RelativeTo::World,
            space: Space::UNITY,
            queue_bytes: 64 << 20,
        }
    }
}

impl Settings {
    pub(crate) fn checked(self) -> Result<Self> {
        let Space { up, forward, left_handed, metres_per_unit, .. } = self.space;
        if self.rate.is_nan() || self.rate <= 0.0 {
            let hint = "give frames per second, or infinity for every frame";
            return Err(Error::invalid(format!("{} is not a rate", self.rate), hint));
        }
        if Space::new(up, forward, left_handed, metres_per_unit).is_none() {
            return Err(Error::invalid("the axes or the unit are impossible", "make the space with `Space::new`"));
        }
        Ok(self)
    }

    /// The precision's bound on distance, in the recording's own unit.
    pub(crate) fn distance(&self) -> f64 {
        self.precision.metres() / self.space.metres_per_unit
    }
}
