//! The tests of setting, restoring and drafts, in one binary.

mod assets;
mod batches;
mod batches_real;
mod drafts;
#[cfg(feature = "gltf")]
mod gltf_models;
mod open_file;
mod restoring;
mod restoring_real;
mod revising;
mod selections;
mod setting;
