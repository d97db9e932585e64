//! From and to other files, and the comparison of two recordings.

mod compare;
mod gltf;
mod import;
mod json;
mod text;
mod trim;

pub use compare::{Comparison, Difference, Divergence};
pub use import::{Imported, import_json, import_labelled_json};
