//! The table in which a file in Unity's binary serialisation lists the other assets that it refers to.
//!
//! Terrain, lighting and navigation data are binary even under Force Text. Their objects are not read here, so
//! the table says that an asset is used, but not by which object or property.

use butai_scene::AssetId;

use crate::class;
use crate::document::classify::is_serialised;

/// From Unity 5.0 to 6.5. The layout of a later format cannot be known.
const FORMATS: std::ops::RangeInclusive<u8> = 15..=23;

/// The assets that a file in Unity's binary serialisation refers to, built-in ones included.
///
/// The table lies before the objects, so the start of a large file is enough. `None` means that `bytes` do not
/// hold the whole table in a known format.
pub fn binary_references(bytes: &[u8]) -> Option<Vec<AssetId>> {
    let format = *bytes.get(11).filter(|format| is_serialised(bytes) && FORMATS.contains(format))?;
    let (size_at, start) = if format >= 22 { (20, 48) } else { (0, 20) };
    let size = u32::from_be_bytes(*bytes.get(size_at..)?.first_chunk()?) as usize;
    // The editor writes little-endian files only.
    let bytes = bytes.get(..size.checked_add(start)?).filter(|_| bytes[16] == 0)?;
    let mut tables = Tables { bytes, at: start, format };
    // The editor's version, and the platform.
    tables.skip_text()?;
    tables.skip(4)?;
    let [has_trees] = tables.take()?;
    tables.each(|it| it.skip_type(has_trees != 0))?;
    tables.each(Tables::skip_object)?;
    tables.each(Tables::skip_script)?;
    let mut guids = Vec::new();
    tables.each(|it| it.external().map(|guid| guids.push(guid)))?;
    Some(guids)
}

struct Tables<'a> {
    bytes: &'a [u8],
    at: usize,
    format: u8,
}

impl Tables<'_> {
    fn skip(&mut self, count: usize) -> Option<()> {
        self.at = self.at.checked_add(count).filter(|&end| end <= self.bytes.len())?;
        Some(())
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let taken = *self.bytes[self.at..].first_chunk()?;
        self.skip(N).map(|()| taken)
    }

    fn count(&mut self) -> Option<usize> {
        self.take().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    fn align(&mut self) -> Option<()> {
        self.skip(self.at.next_multiple_of(4) - self.at)
    }

    fn skip_text(&mut self) -> Option<()> {
        self.skip(memchr::memchr(0, &self.bytes[self.at..])? + 1)
    }

    /// Every row takes some bytes, so a false count ends with the input.
    fn each(&mut self, mut row: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        (0..self.count()?).try_for_each(|_| row(self))
    }

    fn skip_type(&mut self, has_tree: bool) -> Option<()> {
        let class_id = i32::from_le_bytes(self.take()?);
        self.skip(usize::from(self.format >= 16))?;
        let script = if self.format >= 17 { i16::from_le_bytes(self.take()?) } else { -1 };
        let is_script = class_id < 0 || script >= 0 || (self.format >= 16 && class_id as u32 == class::MONO_BEHAVIOUR);
        // The hash of the script, and that of the type.
        self.skip(if is_script { 32 } else { 16 })?;
        if !has_tree {
            return Some(());
        }
        let size = if self.format >= 23 {
            self.skip(16)?;
            self.count()?
        } else {
            let (nodes, names) = (self.count()?, self.count()?);
            nodes.checked_mul(if self.format >= 19 { 32 } else { 24 })?.checked_add(names)?
        };
        self.skip(size)?;
        if self.format >= 21 { self.each(|it| it.skip(4)) } else { Some(()) }
    }

    fn skip_object(&mut self) -> Option<()> {
        self.align()?;
        self.skip(match self.format {
            15 => 25,
            16 => 23,
            17..=21 => 20,
            _ => 24,
        })
    }

    fn skip_script(&mut self) -> Option<()> {
        self.skip(4)?;
        self.align()?;
        self.skip(8)
    }

    fn external(&mut self) -> Option<AssetId> {
        self.skip_text()?;
        // The two digits of each byte are swapped.
        let guid = AssetId::from_bytes(self.take()?.map(|byte: u8| byte.rotate_left(4)));
        self.count().filter(|&kind| kind <= 3)?;
        self.skip_text().map(|()| guid)
    }
}
