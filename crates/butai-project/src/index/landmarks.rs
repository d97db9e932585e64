//! What a folder is recognised by after a move: the least and the greatest GUID directly in it.
//!
//! Unlike a hash of all that it holds, these survive files being added and edited, and most being removed.
//! The folder's meta keeps them in place of a fingerprint.

use butai_scene::AssetId;

use super::tables::{Index, order};
use crate::{Asset, Project};

#[derive(Default)]
pub(crate) struct Landmarks(Option<[u64; 2]>);

impl Landmarks {
    /// As a fingerprint, which is never zero.
    pub fn trace(self) -> [u64; 2] {
        self.0.unwrap_or([u64::MAX, 0])
    }
}

impl FromIterator<AssetId> for Landmarks {
    fn from_iter<I: IntoIterator<Item = AssetId>>(guids: I) -> Self {
        let marks = guids.into_iter().map(|guid| [mark(guid); 2]);
        Self(marks.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]))
    }
}

/// A GUID in half the space.
pub(crate) fn mark(guid: AssetId) -> u64 {
    let number = order(guid.to_bytes());
    (number >> 64) as u64 ^ number as u64
}

/// The files and folders directly in the folder `path`, and the metas there that have no file.
pub(crate) fn children<'p>(project: &'p Project, path: &str) -> impl Iterator<Item = Asset<'p>> + use<'p> {
    let index = &project.index;
    let rows = index.folder(path).map_or(0..0, |folder| folder.files.rows());
    let assets = rows.map(move |row| (row as u32, Asset::new(project, index.files[row].asset)));
    assets.filter(|(row, asset)| asset.row().any_file() == *row).map(|(_, asset)| asset)
}

/// Stores each folder's landmarks on the row of its meta.
pub(super) fn derive(index: &mut Index) {
    for row in 0..index.folders.len() {
        let folder = index.folders[row];
        let Some(meta) = index.file_at(index.str(folder.path)).map(|it| index.assets[it.asset as usize].meta) else {
            continue;
        };
        let metas = folder.files.rows().filter(|&row| index.assets[index.files[row].asset as usize].meta == row as u32);
        let landmarks: Landmarks = metas.filter_map(|row| index.guids_of(index.files[row].asset).next()).collect();
        if let Some(meta) = index.files.get_mut(meta as usize) {
            meta.fingerprint = landmarks.trace();
        }
    }
}
