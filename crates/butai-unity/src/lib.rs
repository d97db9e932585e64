//! Unity's text files.

mod document;
mod error;
mod limits;
mod meta;
mod model;

pub use document::{Document, Field, FieldKind, FileRef, Format, RawObject, Splice, Tree, classify};
pub use error::{ReadError, ReadErrorKind};
pub use limits::Limits;
pub use meta::{SubAsset, claimed_guids, listed_sub_assets};
