//! Cutting a binary FBX file down to its textures.
//!
//! Even without geometry and animation, ufbx builds an element for every bone and curve. Each record states where
//! it ends, so they can be stepped over unread.

use std::ops::Range;

const MAGIC: &[u8] = b"Kaydara FBX Binary  \0\x1a\0";
/// The magic number and the version.
const HEADER: usize = MAGIC.len() + 4;
/// From this version on, the three numbers at the start of a record have eight bytes and not four.
const WIDE: u32 = 7500;
const DEPTH: usize = 16;

struct Cutter<'a> {
    bytes: &'a [u8],
    width: usize,
    kept: Vec<u8>,
}

/// A file with only the `Texture` and `Video` objects of `bytes`, unless that is ASCII, big-endian or damaged.
pub(super) fn textures_only(bytes: &[u8]) -> Option<Vec<u8>> {
    let version = u32::from_le_bytes(*bytes.strip_prefix(MAGIC)?.first_chunk()?);
    let mut cutter = Cutter { bytes, width: if version >= WIDE { 8 } else { 4 }, kept: bytes[..HEADER].into() };
    cutter.copy_list(HEADER..bytes.len(), 0)?;
    Some(cutter.kept)
}

impl Cutter<'_> {
    fn number(&self, at: usize) -> Option<usize> {
        let mut number = [0; 8];
        number[..self.width].copy_from_slice(self.bytes.get(at..)?.get(..self.width)?);
        usize::try_from(u64::from_le_bytes(number)).ok()
    }

    /// Copies the wanted records of a list, and the empty one that ends it.
    fn copy_list(&mut self, mut list: Range<usize>, depth: usize) -> Option<()> {
        let head = 3 * self.width + 1;
        while !list.is_empty() || depth == 0 {
            let end = self.number(list.start)?;
            if end == 0 {
                self.kept.resize(self.kept.len() + head, 0);
                break;
            }
            let record = self.bytes.get(list.start..end).filter(|_| end <= list.end && depth < DEPTH)?;
            let name = record.get(head..head + usize::from(*record.get(head - 1)?))?;
            let own = self.number(list.start + 2 * self.width)?.checked_add(head + name.len())?;
            if matches!((depth, name), (0, b"Objects") | (1, b"Texture" | b"Video") | (2.., _)) {
                let start = self.kept.len();
                self.kept.extend_from_slice(record.get(..own)?);
                self.copy_list(list.start + own..end, depth + 1)?;
                let new_end = (self.kept.len() as u64).to_le_bytes();
                self.kept[start..start + self.width].copy_from_slice(&new_end[..self.width]);
            }
            list.start = end;
        }
        Some(())
    }
}
