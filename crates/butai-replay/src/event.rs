//! All that is recorded besides poses.

use std::sync::Arc;

use butai_scene::{AssetId, Patch};

use crate::Id;

/// Something that happened, and when.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct Event {
    /// The game's time, in seconds.
    pub time: f64,
    /// What happened.
    pub kind: EventKind,
}

/// What an [`Event`] is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum EventKind {
    /// An object was made from this asset.
    Spawn(Id, AssetId),
    /// An object went.
    Despawn(Id),
    /// An object jumped to its next pose.
    Teleport(Id),
    /// Properties or structure changed.
    Patch(Patch),
    /// The channel of this name took a value.
    Input(Arc<str>, Input),
    /// A moment that the game named.
    Marker(Arc<str>),
    /// Recording paused.
    Pause,
    /// Recording resumed.
    Resume,
    /// The writer lagged, and this many frames and events just before were dropped.
    Dropped(u64, u64),
}

/// The value of an input channel.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub enum Input {
    /// Whether a button is down.
    Button(bool),
    /// A trigger or another single number.
    Axis(f32),
    /// A stick, a touch pad or a pointer.
    Vector2([f32; 2]),
    /// A direction or a velocity.
    Vector3([f32; 3]),
}

impl Input {
    /// The value as one to three numbers. A button is 0 or 1.
    pub fn numbers(&self) -> &[f32] {
        match self {
            Self::Button(true) => &[1.0],
            Self::Button(false) => &[0.0],
            Self::Axis(value) => std::slice::from_ref(value),
            Self::Vector2(values) => values,
            Self::Vector3(values) => values,
        }
    }

    pub(crate) fn has_bits_of(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && self.numbers().iter().zip(other.numbers()).all(|(a, b)| a.to_bits() == b.to_bits())
    }
}

impl EventKind {
    /// The object that it happened to. For a patch, that is the first one changed.
    pub fn object(&self) -> Option<Id> {
        match self {
            Self::Spawn(id, _) | Self::Despawn(id) | Self::Teleport(id) => Some(*id),
            Self::Patch(patch) => patch.changes().first().map(|change| change.id().into()),
            _ => None,
        }
    }
}

/// Inputs are compared by their bits, and patches by their encoding.
impl PartialEq for EventKind {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Spawn(a, from), Self::Spawn(b, other)) => a == b && from == other,
            (Self::Despawn(a), Self::Despawn(b)) | (Self::Teleport(a), Self::Teleport(b)) => a == b,
            (Self::Patch(a), Self::Patch(b)) => a.encode() == b.encode(),
            (Self::Input(a, value), Self::Input(b, other)) => a == b && value.has_bits_of(other),
            (Self::Marker(a), Self::Marker(b)) => a == b,
            (Self::Pause, Self::Pause) | (Self::Resume, Self::Resume) => true,
            (Self::Dropped(a, b), Self::Dropped(c, d)) => (a, b) == (c, d),
            _ => false,
        }
    }
}
