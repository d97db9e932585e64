//! Reviewing and merging changes to Unity's text files.
//!
//! [`diff`] tells what changed by name, and [`report`] writes that out for people.
//! [`merge`] works on three files and nothing else, because that is all that git hands a merge driver.
//!
//! Editing lies in `butai-edit`, and is re-exported. [`set`] and [`restore`] work out an [`Edit`] of a project, which is
//! checked before it is written. [`draft`] holds a file with unsaved edits, and merges in what others write to it.

pub mod diff;
pub mod draft;
// For the command and the editor. Other programs run `butai merge`.
#[doc(hidden)]
pub mod driver;
#[doc(hidden)]
pub mod history;
pub mod merge;
pub mod report;
pub mod restore;
#[doc(hidden)]
pub mod words;

#[doc(inline)]
pub use butai_edit::{Edit, EditedFile, Effect, EffectKind, set};
#[doc(hidden)]
pub use butai_edit::{Version, assets, batch, named_value, property_names, value_at};
