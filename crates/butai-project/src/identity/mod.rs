//! Giving assets their identity and keeping it: metas, GUIDs, addresses and labels.

#![allow(dead_code)]

use butai_scene::AssetId;

use crate::{Error, ErrorKind, Result};

/// A GUID from the system's source of randomness.
pub(crate) fn new_guid() -> Result<AssetId> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::new(ErrorKind::Io, format!("the system gives no random numbers: {error}")))?;
    Ok(AssetId::from_bytes(bytes))
}

/// The text of a new meta. That of a file names no importer, so Unity fills in the right one with its defaults.
pub(crate) fn new_meta(guid: AssetId, is_folder: bool) -> String {
    const FOLDER: &str = "folderAsset: yes\nDefaultImporter:\n  externalObjects: {}\n  userData: \n  \
        assetBundleName: \n  assetBundleVariant: \n";
    format!("fileFormatVersion: 2\nguid: {guid}\n{}", if is_folder { FOLDER } else { "" })
}
