//! What `sync` knows of the metas that it writes, left in the cache for the next update of the index.
//!
//! If a file is moved or copied before that update, the index could no longer learn which file a meta
//! described, or which of two metas came first. Leaving these rows spares `sync` a second walk.

use std::fs;
use std::path::{Path, PathBuf};

use butai_scene::AssetId;
use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use super::tables::NONE;
use super::{Index, snapshot};
use crate::{Error, Project, Result, write_atomically_with};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Pending {
    guid: [u8; 16],
    fingerprint: [u64; 2],
    /// A hash of the meta's path.
    place: u64,
}

impl Pending {
    pub fn new(guid: AssetId, meta: &str, fingerprint: [u64; 2]) -> Self {
        Self { guid: guid.to_bytes(), fingerprint, place: xxh3_64(meta.as_bytes()) }
    }
}

fn beside(snapshot: &Path) -> PathBuf {
    snapshot.with_extension("pending")
}

pub(crate) fn save(project: &Project, rows: &[Pending]) -> Result<()> {
    let Some(cache) = &project.options.cache else { return Ok(()) };
    let path = beside(&snapshot::location(cache, project.root()));
    write_atomically_with(&path, false, |out| out.write_all(bytemuck::cast_slice(rows))).map_err(|error| {
        Error::io(cache.display(), &error).with_hint("moves may go unrecognised; set BUTAI_CACHE to another folder")
    })
}

/// Adds what was left beside `snapshot` to an index that has just been updated. Returns false if its walk came
/// before the metas were written.
pub(crate) fn absorb(index: &mut Index, snapshot: &Path) -> bool {
    let Ok(bytes) = fs::read(beside(snapshot)) else { return false };
    let mut is_used = false;
    for row in bytes.chunks_exact(size_of::<Pending>()).map(bytemuck::pod_read_unaligned::<Pending>) {
        for claim in 0..index.claims_to(AssetId::from_bytes(row.guid)).len() {
            let asset = index.assets[index.claims_to(AssetId::from_bytes(row.guid))[claim].asset as usize];
            let place = xxh3_64(index.path_of(&index.files[asset.meta as usize]).as_bytes());
            let meta = &mut index.files[asset.meta as usize];
            if meta.since == index.generation {
                meta.since -= u32::from(place == row.place);
                is_used = true;
            }
            if asset.file == NONE {
                meta.fingerprint = row.fingerprint;
            }
        }
    }
    is_used
}

/// For when the index that absorbed the rows is saved. Until then they are the only record of what moved.
pub(crate) fn discard(snapshot: &Path) {
    let _ = fs::remove_file(beside(snapshot));
}
