//! The tests of diff, restore and merge, in one binary.

mod drafts;
#[cfg(feature = "gltf")]
mod gltf_models;
mod merge_laws;
mod merge_rules;
mod merging;
mod open_file;
mod patches;
mod restoring;
mod restoring_real;
mod revising;
mod setting;
