//! Giving assets their identity and keeping it: metas, GUIDs, addresses and labels.
//!
//! [`sync`] works from the index alone and touches the disk only for what is out of order: [`follow`] pairs
//! metas that lost their file with files that lack a meta, and the rest get new metas, with the addresses that
//! [`first_address`] finds. [`address`] and [`labels`] hold the rules for those, which a native project keeps
//! in each [`meta`] and a Unity project in the [`entries`] of its Addressables [`groups`].

mod address;
mod aftermath;
mod clear;
mod declared;
mod editor;
pub(crate) mod entries;
pub(crate) mod first_address;
mod follow;
mod groups;
mod history;
mod init;
mod labels;
pub(crate) mod meta;
pub(crate) mod record;
mod sync;
pub(crate) mod watch;

pub(crate) use address::composed;
use butai_scene::AssetId;
use butai_unity::edit::Map;
pub use clear::MetaClearing;
pub use init::{InitOptions, InitReport};
pub use sync::{SyncChange, SyncChangeKind, SyncOptions, SyncReport};
pub(crate) use sync::{is_in_bundle, is_temporary_file};

use crate::layout::Root;
use crate::{Area, Error, ErrorKind, Project, Result, paths};

/// A GUID from the system's source of randomness.
pub fn new_guid() -> Result<AssetId> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::new(ErrorKind::Io, format!("the system gives no random numbers: {error}")))?;
    Ok(AssetId::from_bytes(bytes))
}

/// Whether no asset can have the GUID: Unity takes it for no asset at all, or for one of its built-in files.
pub(crate) fn is_reserved(guid: AssetId) -> bool {
    // Sixteen zeros, any digit and fifteen zeros.
    u128::from_be_bytes(guid.to_bytes()) & !(0xf << 60) == 0
}

/// The text of a new meta. That of a file names no importer, so Unity fills in the right one with its defaults.
pub(crate) fn new_meta(guid: AssetId, is_folder: bool) -> Vec<u8> {
    let mut entries = Map::new().with("fileFormatVersion", 2).with("guid", guid);
    if is_folder {
        let empty = ["userData", "assetBundleName", "assetBundleVariant"].into_iter().map(|key| (key, ""));
        let importer = Map::new().with("externalObjects", Map::new()).and(empty.collect());
        entries = entries.with("folderAsset", "yes").with("DefaultImporter", importer);
    }
    butai_unity::edit::new_meta(entries)
}

/// The roots whose metas are the project's to change. Other projects may share a package that lies outside it.
pub(crate) struct OwnRoots<'p>(Vec<&'p str>);

impl<'p> OwnRoots<'p> {
    pub fn of(project: &'p Project) -> Self {
        let is_inside = |path: &str| {
            dunce::canonicalize(project.root().join(path)).is_ok_and(|real| real.starts_with(project.root()))
        };
        let is_own = |root: &&Root| root.area == Area::Assets || (root.area == Area::Package && is_inside(&root.path));
        Self(project.layout.roots.iter().filter(is_own).map(|root| root.path.as_str()).collect())
    }

    pub fn hold(&self, path: &str) -> bool {
        self.0.iter().any(|root| paths::below(path, root).is_some())
    }
}
