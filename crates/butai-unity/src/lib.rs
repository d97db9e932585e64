//! Unity's text files.

mod assembly;
mod document;
mod error;
mod limits;
mod meta;
mod model;
mod packages;

pub use assembly::assembly_scripts;
pub use document::{Document, Field, FieldKind, FileRef, Format, RawObject, Splice, Tree, classify};
pub use error::{ReadError, ReadErrorKind};
pub use limits::Limits;
pub use meta::{SubAsset, claimed_guids, listed_sub_assets};
pub use packages::{PackageAsset, package_asset, package_script_name};
