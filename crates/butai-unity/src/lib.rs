//! Reads, edits and resolves Unity's text files, from Unity 5 to Unity 6, without Unity. It does no I/O.
//!
//! There are three levels, each costing more than the one before:
//!
//! - [`scan_mentions`] finds the GUIDs in any text without parsing it, and [`binary_references`] those that
//!   a binary file lists. An index is built from these.
//! - A [`Document`] is a file as written. It keeps the bytes, parses an object when asked, and is edited by
//!   [`Splice`]s, so whatever is not edited stays as it was. YAML libraries reject or corrupt real files.
//! - A [`Resolver`] turns a file into the [`Scene`](butai_scene::Scene) that Unity would show, with prefabs
//!   and models expanded and overrides applied. It gets other files through [`Sources`].
//!
//! For Butai's other crates, `schema` says what classes and fields mean, and `objects` reads hierarchies and prefabs in
//! any generation of the format. `noise` and `damage` judge a change by them. `addressables` has that package's
//! rules, and `main_object` finds the object that is named after its file.
//!
//! To work on a whole project, start with the crate `butai-project`, which supplies the sources.

#[doc(hidden)]
pub mod addressables;
mod assembly;
mod binary;
pub mod class;
#[doc(hidden)]
pub mod compose;
#[doc(hidden)]
pub mod damage;
mod document;
mod error;
mod limits;
#[doc(hidden)]
pub mod main_object;
mod mentions;
mod meta;
mod model;
#[doc(hidden)]
pub mod noise;
#[doc(hidden)]
pub mod objects;
mod packages;
mod resolve;
mod saves;
#[doc(hidden)]
pub mod schema;
#[doc(hidden)]
pub mod sequence;
#[doc(hidden)]
pub mod values;

/// What the operations of a [`Document`] take, for Butai's own crates. It promises nothing.
#[doc(hidden)]
pub mod edit {
    pub use crate::document::layout::{Fragment, adopted, newline_of};
    pub use crate::document::objects::{NewObject, ObjectOrder, new_file, new_meta};
    pub use crate::document::split::{HEADER_START, header_id};
    pub use crate::document::value::{Entry, Map, Value};
}

pub use assembly::assembly_scripts;
pub use binary::binary_references;
#[doc(hidden)]
pub use document::ObjectChange;
#[doc(hidden)]
pub use document::classify::is_serialised as is_binary_serialised;
pub use document::{Document, Field, FieldKind, FileRef, Format, RawObject, Splice, Tree, classify};
pub use error::{ReadError, ReadErrorKind};
pub use limits::Limits;
pub use mentions::{Mention, MentionKind, scan_mentions};
pub use meta::{SubAsset, claimed_guids, listed_sub_assets};
pub use objects::overrides::Override;
pub use packages::{PackageAsset, package_asset, package_script_name};
#[doc(hidden)]
pub use packages::{old_ui_scripts, package_scripts_named};
#[doc(hidden)]
pub use resolve::Relinked;
#[doc(hidden)]
pub use resolve::cycles::groups as strongly_connected;
pub use resolve::{Lookup, NoSources, Resolved, Resolver, SkipReason, Skipped, Sources, Warning, WarningKind};
