//! What a game calls an asset, and what that leads to in a catalog.

use std::fmt;

use butai_scene::AssetId;
use xxhash_rust::xxh3::xxh3_128;

use crate::{Catalog, Entry, Result};

/// An address, GUID or path. Make one from a string or an [`AssetId`].
#[derive(Clone, Copy, Debug)]
pub struct Name<'a>(Form<'a>);

#[derive(Clone, Copy, Debug)]
enum Form<'a> {
    Text(&'a str),
    Id(AssetId),
}

impl Name<'_> {
    #[inline]
    pub(super) fn lookup(self, catalog: &Catalog) -> Option<Entry<'_>> {
        match self.0 {
            Form::Text(text) => catalog.lookup(text),
            Form::Id(id) => catalog.get(id),
        }
    }

    pub(crate) fn find(self, catalog: &Catalog) -> Result<Entry<'_>> {
        self.lookup(catalog).ok_or_else(|| catalog.not_found(&self.to_string()))
    }
}

impl<'a> From<&'a str> for Name<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self(Form::Text(text))
    }
}

impl<'a> From<&'a String> for Name<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        Self(Form::Text(text))
    }
}

impl From<AssetId> for Name<'_> {
    fn from(id: AssetId) -> Self {
        Self(Form::Id(id))
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Form::Text(text) => f.write_str(text),
            Form::Id(id) => id.fmt(f),
        }
    }
}

/// The id under which an entry's data is shared. The second holder of a GUID goes by its path, or it would be
/// given the first one's data.
pub(super) fn identity(catalog: &Catalog, entry: Entry<'_>) -> AssetId {
    match catalog.get(entry.id()) {
        Some(holder) if holder.position() == entry.position() => entry.id(),
        _ => AssetId::from_bytes(xxh3_128(entry.path().as_bytes()).to_le_bytes()),
    }
}
