//! Merging as version control needs it: files on disk, git's set-up, and settling what is left.
//!
//! One fault shapes all of this. When a merge driver fails, git keeps ours without any marker, and whoever
//! commits that reverts a colleague's work. So `FileMerge` writes a conflict whatever goes wrong, the command
//! that `install` configures writes one if Butai itself dies, `Resolution` notices a file that was never
//! merged, and `diagnose` proves the set-up by a real merge.

mod attributes;
mod authors;
mod bases;
mod contents;
mod doctor;
mod files;
mod install;
mod resolution;
mod stages;
mod submodules;
mod survivor;
mod textconv;
mod trial;

pub use authors::Maker;
pub use doctor::{Finding, Verdict, diagnose};
pub use files::{FileMerge, Report};
pub use install::{Change, Scope, install, uninstall};
pub use resolution::{Resolution, conflicted_files};
pub use textconv::with_names;

/// How much of a file git reads to decide whether it is binary.
const HEAD_BYTES: usize = 8000;

fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(HEAD_BYTES)].contains(&0)
}

/// Whether markers would destroy the file.
fn is_opaque(bytes: &[u8]) -> bool {
    is_binary(bytes)
        || butai_unity::classify(bytes).is_err_and(|it| it.kind() == butai_unity::ReadErrorKind::LfsPointer)
}
