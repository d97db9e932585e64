//! Changing Unity's text files: one value, part of a past change, or a hierarchy.
//!
//! An edit goes through three stages. Names are looked up in the resolved scene, since that is what people see. The
//! change is then made by operations on the written document, so that no other byte moves. At last the result is
//! resolved again and checked, and refused if it has new damage or lacks what was asked for.
//!
//! [`set`] and [`restore`] give an [`Edit`] of a project, which changes nothing until it is written. [`draft`] has the
//! actions of an editor, `assets` makes files, and `batch` has the changes by name that reach across files.
//! `butai-review` re-exports all this, and adds what needs a diff or a merge.

#[doc(hidden)]
pub mod assets;
#[doc(hidden)]
pub mod batch;
pub mod draft;
mod edit;
pub mod restore;
pub mod set;

#[doc(hidden)]
pub use edit::naming::{named_value, property_names, value_at};
pub use edit::{Edit, EditedFile, Effect, EffectKind, Version};
