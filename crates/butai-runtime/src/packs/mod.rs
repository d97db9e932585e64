//! Packs as a source: a folder of them, or a server.
//!
//! A small [`root`] file lists the packs and the [`block`]s in them, each with its hash. Some of the blocks hold
//! the [`table`] of assets, which says from which pieces of other blocks each part is put together. So every
//! byte is vouched for by the root's checksum. A [`store`] fetches blocks, and the [`shelf`] keeps them while
//! they are in use. docs/packs.md has the format.

mod block;
mod folder;
#[cfg(feature = "http")]
mod http;
mod input;
mod options;
mod poll;
mod root;
mod shelf;
mod store;
mod table;

use std::ffi::OsStr;
use std::sync::Arc;

pub use options::PackOptions;
use root::Root;
use shelf::Shelf;
use store::Store;
use table::{Piece, Table};

use crate::{Bytes, Catalog, Entry, Error, ErrorKind, Part, Result, Source, Wake, Watch};

/// What `butai pack` wrote, in a folder or on a server. Every byte is verified before it is handed out.
///
/// ```no_run
/// use butai_runtime::{Packs, Part, Source};
///
/// let packs = Packs::open("build/packs")?; // or "https://cdn.example.com/game"
/// let hero = packs.read(packs.catalog().find("hero")?, Part::File)?;
/// # Ok::<(), butai_runtime::Error>(())
/// ```
pub struct Packs {
    catalog: Catalog,
    table: Table,
    shelf: Shelf,
    entry_bytes: u64,
    is_offline: bool,
}

impl Packs {
    /// Opens a folder of packs, or with the cargo feature `http` the `http://` or `https://` URL of one.
    pub fn open(location: impl AsRef<OsStr>) -> Result<Self> {
        Self::open_with(location, &PackOptions::default())
    }

    /// Like [`open`](Self::open), with other options.
    pub fn open_with(location: impl AsRef<OsStr>, options: &PackOptions) -> Result<Self> {
        let store = store::at(location.as_ref(), options)?;
        let latest = store.root().and_then(|root| Self::of(store.clone(), root, options.entry_bytes));
        latest.or_else(|error| {
            let kept = (error.kind() == ErrorKind::Io).then(|| store.kept_root()).flatten();
            let packs = kept.and_then(|root| Self::of(store, root, options.entry_bytes).ok());
            packs.map(|packs| Self { is_offline: true, ..packs }).ok_or(error)
        })
    }

    /// Whether `location` is a URL, or a folder that holds packs. Their content is not looked at.
    pub fn are_at(location: impl AsRef<OsStr>) -> bool {
        store::url(location.as_ref()).is_some() || folder::Folder::new(location.as_ref().as_ref()).holds_packs()
    }

    /// The profile under which they were built.
    pub fn profile(&self) -> Option<&str> {
        Some(self.shelf.root.profile.as_str()).filter(|profile| !profile.is_empty())
    }

    fn of(store: Arc<dyn Store>, root: Root, entry_bytes: u64) -> Result<Self> {
        let shelf = Shelf::new(store, root);
        let (catalog, table) = table::read(&shelf)?;
        // Only now, so that the root that is kept always has its table beside it.
        shelf.store.keep_root(&shelf.root);
        Ok(Self { catalog, table, shelf, entry_bytes, is_offline: false })
    }

    fn assemble(&self, pieces: &[Piece]) -> Result<Bytes> {
        let size: u64 = pieces.iter().map(|piece| u64::from(piece.length)).sum();
        if size > self.entry_bytes {
            let cause = format!("it has {size} bytes, past the limit of {}", self.entry_bytes);
            return Err(Error::invalid(cause).with_hint("if that is right, raise `entry_bytes` in the pack options"));
        }
        if let [only] = pieces {
            return self.shelf.piece(*only);
        }
        // Room is made for what has been verified, and never for what is only promised.
        let mut whole = Vec::new();
        for &piece in pieces {
            let bytes = self.shelf.piece(piece)?;
            if whole.capacity() - whole.len() < bytes.len() {
                let room = (size - whole.len() as u64).min(3 * (whole.len() + bytes.len()) as u64);
                let exhausted = |_| Error::new(ErrorKind::Io, format!("there is no memory for {size} bytes"));
                whole.try_reserve_exact(room.try_into().unwrap_or(usize::MAX)).map_err(exhausted)?;
            }
            whole.extend_from_slice(&bytes);
        }
        Ok(whole.into())
    }
}

impl Source for Packs {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn read(&self, entry: Entry<'_>, part: Part) -> Result<Option<Bytes>> {
        if self.catalog.entry(entry.position()).is_none_or(|own| own.id() != entry.id()) {
            return Err(Error::new(ErrorKind::NotFound, "the entry is of another catalog").in_asset(entry.path()));
        }
        let pieces = self.table.pieces(entry.position(), part)?;
        pieces.map(|pieces| self.assemble(pieces).map_err(|error| error.in_asset(entry.path()))).transpose()
    }

    fn refresh(&self) -> Result<Option<Arc<dyn Source>>> {
        let root = self.shelf.store.root()?;
        if root.checksum == self.shelf.root.checksum && !self.is_offline {
            return Ok(None);
        }
        Ok(Some(Arc::new(Self::of(self.shelf.store.clone(), root, self.entry_bytes)?)))
    }

    fn is_offline(&self) -> bool {
        self.is_offline
    }

    fn watch(&self, wake: Wake) -> Result<Option<Watch>> {
        self.shelf.store.watch(self.shelf.root.checksum, wake)
    }
}

impl std::fmt::Debug for Packs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Packs").field(&self.shelf.store.place("")).finish()
    }
}
