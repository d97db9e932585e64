//! Scenes and patches as bytes, for packs and recordings. `docs/scene-format.md` gives the layout.
//!
//! What objects share in memory is shared in the bytes, and again once they are decoded. Decoding goes through
//! the same builders as any other reader, so no input can make a scene that they could not.

mod decode;
mod encode;
mod numbers;
mod patch;
mod values;

use crate::{Axis, Direction};

const SCENE_MAGIC: &[u8; 8] = b"BUTAISCN";
const PATCH_MAGIC: &[u8; 8] = b"BUTAIPAT";
const VERSION: u64 = 1;

/// How deeply values nest, how long a chain of variants is, and how many files set one object's values.
const MOST_LEVELS: usize = 1024;

const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];
const DIRECTIONS: [Direction; 6] =
    [Direction::PlusX, Direction::MinusX, Direction::PlusY, Direction::MinusY, Direction::PlusZ, Direction::MinusZ];

/// The bytes are not a whole scene or patch of a version that this release reads.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("the stored {what} cannot be read at byte {offset}: {problem}")]
pub struct DecodeError {
    what: &'static str,
    offset: usize,
    problem: &'static str,
}

/// The reason of a [`DecodeError`], which gets its offset at the end.
type Read<T> = Result<T, &'static str>;
