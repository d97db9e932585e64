//! What a game can change on any instance.

use butai_scene::Transform;

/// An instance's parameters. `K` holds those that its kind adds.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Parameters<K = ()> {
    /// Its place in the world, in the game's axes.
    pub transform: Transform,
    /// How fast its time passes. The default is 1. A negative speed, or one that is not finite, counts as 0.
    pub speed: f32,
    /// Whether it begins again when its run ends. The default is no.
    pub looping: bool,
    /// The length of one run, in its own time. The default is the data's own length.
    pub duration: Option<Span>,
    /// The kind's own parameters.
    pub kind: K,
}

/// A length of time.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub enum Span {
    /// In seconds.
    Seconds(f64),
    /// In frames, at 60 a second whatever the game's rate.
    Frames(u32),
}

impl Span {
    /// The length in seconds.
    pub fn seconds(self) -> f64 {
        match self {
            Self::Seconds(seconds) => seconds,
            Self::Frames(frames) => f64::from(frames) / 60.0,
        }
    }
}

impl<K> Parameters<K> {
    /// The speed as it counts: finite, and not negative.
    pub fn rate(&self) -> f64 {
        forward(self.speed.into())
    }
}

impl<K: Default> Default for Parameters<K> {
    fn default() -> Self {
        Self { transform: Transform::IDENTITY, speed: 1.0, looping: false, duration: None, kind: K::default() }
    }
}

pub(super) fn forward(amount: f64) -> f64 {
    if amount.is_finite() { amount.max(0.0) } else { 0.0 }
}
