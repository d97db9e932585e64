//! Where assets come from.

use std::sync::Arc;

use crate::{Bytes, Catalog, Entry, Result};

/// One of the things that a source holds for an asset.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Part {
    /// The file's own bytes.
    File,
    /// The objects of a scene, prefab, material or other file in Unity's syntax, resolved, as an encoded
    /// `Scene`. For an FBX file, the hierarchy that Unity's importer makes of it.
    Objects,
    /// The import settings in the meta, as an encoded `Scene` with one loose object.
    Settings,
}

/// Tells the runtime that a source may have changed. Calls in quick succession count as one.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Watches a source until it is dropped.
pub type Watch = Box<dyn Send>;

/// A project, a folder of packs or a server, as it was at one moment and under one profile.
pub trait Source: Send + Sync + 'static {
    /// The assets.
    fn catalog(&self) -> &Catalog;

    /// A part of an entry of [`catalog`](Self::catalog), or `None` if the asset has no such part. Several
    /// threads call this at once.
    fn read(&self, entry: Entry<'_>, part: Part) -> Result<Option<Bytes>>;

    /// The source as it is now, unless nothing has changed. Assets whose [`stamp`](Entry::stamp) differs
    /// there are loaded again.
    fn refresh(&self) -> Result<Option<Arc<dyn Source>>> {
        Ok(None)
    }

    /// Whether a server could not be reached, so that the catalog is the one that was last downloaded.
    fn is_offline(&self) -> bool {
        false
    }

    /// Calls `wake` whenever this source or a later state of it may have changed. `None` means that this kind of
    /// source cannot tell.
    fn watch(&self, wake: Wake) -> Result<Option<Watch>> {
        drop(wake);
        Ok(None)
    }
}
