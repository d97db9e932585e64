//! The table of assets, in pages that each name their own blocks, so that a change rewrites few of them.

use butai_runtime::{Catalog, Entry};
use xxhash_rust::xxh3::Xxh3;

use super::contents::{Packed, Stored};
use super::format::Writer;
use super::layout::Layout;
use super::shipper::ShippedBlock;

/// A page ends at one in so many paths.
const ASSETS: u64 = 256;
const MOST_ASSETS: usize = 2048;

/// Each page, with the key of its last asset. `blocks` are in the order of their numbers.
pub(super) fn write(
    catalog: &Catalog,
    assets: &[Packed],
    layout: &Layout,
    blocks: &[ShippedBlock],
) -> Vec<(u64, Vec<u8>)> {
    let mut entries = catalog.entries();
    let pages = assets.split_inclusive(|asset| (asset.key >> 20) % ASSETS == 0).flat_map(|it| it.chunks(MOST_ASSETS));
    let page = |assets: &[Packed]| {
        let mut page = Page { layout, blocks: Vec::new(), records: Writer::default() };
        assets.iter().zip(&mut entries).for_each(|(asset, entry)| page.add(entry, asset));
        let mut out = Writer::default();
        out.count(4 + 16 * page.blocks.len() + page.records.0.len());
        out.count(page.blocks.len());
        page.blocks.iter().for_each(|&number| out.hash(blocks[number as usize].hash));
        out.raw(&page.records.0);
        (assets.last().map_or(0, |last| last.key), out.0)
    };
    pages.map(page).collect()
}

struct Page<'a> {
    layout: &'a Layout,
    /// The numbers of those that the records name.
    blocks: Vec<u32>,
    records: Writer,
}

impl Page<'_> {
    fn add(&mut self, entry: Entry<'_>, asset: &Packed) {
        let out = &mut self.records;
        out.raw(&entry.id().to_bytes());
        out.raw(&stamp(asset).to_le_bytes());
        out.raw(&entry.size().to_le_bytes());
        out.text(entry.path());
        out.text(entry.address().unwrap_or_default());
        out.count(entry.labels().len());
        entry.labels().for_each(|label| out.text(label));
        out.count(entry.dependencies().len());
        entry.dependencies().iter().for_each(|id| out.raw(&id.to_bytes()));
        out.count(asset.parts.len());
        for (number, part) in &asset.parts {
            match part {
                Stored::Pieces(_, pieces) => {
                    out.raw(&[*number, 0]);
                    out.count(pieces.len());
                    for &(hash, length) in pieces {
                        let (block, offset) = self.layout.place(hash);
                        let known = self.blocks.iter().rposition(|&other| other == block);
                        out.count(known.unwrap_or(self.blocks.len()));
                        self.blocks.extend(known.is_none().then_some(block));
                        out.u32(offset);
                        out.u32(length);
                    }
                }
                Stored::Failure(failure) => {
                    out.raw(&[*number, 1]);
                    out.text(&failure.file);
                    out.u32(failure.line);
                    out.text(&failure.cause);
                    out.text(&failure.hint);
                }
            }
        }
    }
}

/// From the content alone, where the project's own stamp may hold a time.
fn stamp(asset: &Packed) -> u64 {
    let mut hash = Xxh3::new();
    for (number, part) in &asset.parts {
        hash.update(&[*number]);
        match part {
            Stored::Pieces(_, pieces) => pieces.iter().for_each(|(piece, _)| hash.update(&piece.to_le_bytes())),
            Stored::Failure(failure) => hash.update(failure.cause.as_bytes()),
        }
    }
    hash.digest()
}
