//! Keeps what the live link shows: as a scene of a project, or as a replay.
//!
//! A [`Saver`] writes a mirror as Unity's text, with a glTF file for each mesh and a file for each material. `ledger`
//! remembers which id each thing was given, so that a later save changes only what the artist has. `files` merges the
//! new text with whatever people have done to the old since, helped by `leavers`. `plan` gives everything its id,
//! and `save` writes it all as one transaction. `model` and `rig` (both on `glb`), `material`, `texture` and `finish`
//! each write one format, `components` fits custom properties to the project's classes, `light` fits lights to its
//! pipeline, and `unshear` takes out what Unity's transforms cannot hold.
//!
//! A [`MirrorRecorder`] turns a run of mirrors into poses and patches.

mod components;
mod files;
mod finish;
mod glb;
mod leavers;
mod ledger;
mod light;
mod material;
mod model;
mod plan;
mod record;
mod rig;
mod save;
mod texture;
mod unshear;

pub use record::MirrorRecorder;
pub use save::{SaveReport, Saver};
