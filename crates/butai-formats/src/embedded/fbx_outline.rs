//! Cutting a binary FBX file down to its materials and textures.
//!
//! Even without geometry and animation, ufbx builds an element for every bone and curve. Each record states where
//! it ends, so they can be stepped over unread.

use std::ops::Range;

use foldhash::HashSet;

const MAGIC: &[u8] = b"Kaydara FBX Binary  \0\x1a\0";
/// The magic number and the version.
const HEADER: usize = MAGIC.len() + 4;
/// From this version on, the three numbers at the start of a record have eight bytes and not four.
const WIDE: u32 = 7500;
const DEPTH: usize = 16;
/// An id is the letter of its type and eight bytes.
const ID: usize = 9;

struct Cutter<'a> {
    bytes: &'a [u8],
    width: usize,
    kept: Vec<u8>,
    /// The ids of the materials and textures, as they are written.
    ids: HashSet<&'a [u8]>,
}

/// A file with only the materials and textures of `bytes` and the bare nodes of its meshes, unless that is ASCII,
/// big-endian or damaged.
pub(super) fn materials_only(bytes: &[u8]) -> Option<Vec<u8>> {
    let version = u32::from_le_bytes(*bytes.strip_prefix(MAGIC)?.first_chunk()?);
    let width = if version >= WIDE { 8 } else { 4 };
    let mut cutter = Cutter { bytes, width, kept: bytes[..HEADER].into(), ids: HashSet::default() };
    cutter.copy_list(HEADER..bytes.len(), 0)?;
    Some(cutter.kept)
}

impl<'a> Cutter<'a> {
    fn is_wanted(&mut self, depth: usize, name: &[u8], values: &'a [u8]) -> bool {
        match (depth, name) {
            (0, b"Objects" | b"Connections") | (2.., _) => true,
            (1, b"Material" | b"Texture" | b"LayeredTexture" | b"Video") => {
                self.ids.extend(values.get(..ID));
                true
            }
            (1, b"Model") => values.ends_with(b"\0Mesh"),
            // Its kind, such as "OO", stands before the id of its source.
            (1, b"C") => values.get(7..7 + ID).is_some_and(|source| self.ids.contains(source)),
            // Before version 7, objects are connected by name.
            (1, b"Connect") => true,
            _ => false,
        }
    }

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
            if self.is_wanted(depth, name, record.get(head + name.len()..own)?) {
                let start = self.kept.len();
                self.kept.extend_from_slice(record.get(..own)?);
                if (depth, name) != (1, b"Model") {
                    self.copy_list(list.start + own..end, depth + 1)?;
                }
                let new_end = (self.kept.len() as u64).to_le_bytes();
                self.kept[start..start + self.width].copy_from_slice(&new_end[..self.width]);
            }
            list.start = end;
        }
        Some(())
    }
}
