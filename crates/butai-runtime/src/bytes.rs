//! Bytes that several owners share.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// Immutable bytes. As a kind of asset, the content of a file.
#[derive(Clone, Default)]
pub struct Bytes(Storage);

#[derive(Clone)]
enum Storage {
    Own(Vec<u8>),
    Shared(Arc<Vec<u8>>, Range<usize>),
}

impl Default for Storage {
    fn default() -> Self {
        Self::Own(Vec::new())
    }
}

impl Bytes {
    /// A range of a block, which stays in memory as long as any range of it does.
    pub(crate) fn within(block: Arc<Vec<u8>>, range: Range<usize>) -> Option<Self> {
        block.get(range.clone())?;
        Some(Self(Storage::Shared(block, range)))
    }

    /// The bytes as a vector, copied only if they are shared.
    pub fn into_vec(self) -> Vec<u8> {
        match self.0 {
            Storage::Own(bytes) => bytes,
            Storage::Shared(..) => self.to_vec(),
        }
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Storage::Own(bytes))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Storage::Own(bytes) => bytes,
            Storage::Shared(block, range) => &block[range.clone()],
        }
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Bytes {}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bytes({} bytes)", self.len())
    }
}
