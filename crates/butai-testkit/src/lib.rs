//! Fixtures for Butai's own tests: the real projects beside the checkout, and small made-up files.

mod corpus;
pub mod edits;
pub mod fbx;
mod git;
pub mod link;
pub mod manual;
pub mod media;
mod memory;
pub mod motion;
mod scratch;
pub mod ui;
pub mod yaml;

pub use corpus::{PROJECTS, data, project, projects, unpacked};
pub use memory::MemorySource;
pub use scratch::{Scratch, files_under};
