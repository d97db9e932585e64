//! Whether tables that came from disk can be used without further checks.
//!
//! The checksum catches damage, but not a file that another build or program wrote whole.

use super::tables::{Index, Link, LinkKind, NONE, Run};

impl Index {
    /// Every row and run that the tables name exists, and assets and their files name each other.
    pub(super) fn is_sound(&self) -> bool {
        let is_text = |run: Run| self.text.get(run.rows()).is_some();
        let is_asset = |row: u32| (row as usize) < self.assets.len();
        let is_file_of = |file: u32, asset: u32| self.file(file).is_some_and(|it| it.asset == asset);
        let leads_on = |link: &Link| match link.kind() {
            LinkKind::Folder => is_asset(link.via),
            LinkKind::Name => (link.via as usize) < self.notes.len(),
            _ => true,
        };
        self.generation < u32::MAX
            && self.folders.iter().all(|it| is_text(it.path) && self.files.get(it.files.rows()).is_some())
            && self.files.iter().all(|it| {
                is_text(it.name)
                    && self.mentions.get(it.mentions.rows()).is_some()
                    && self.notes.get(it.notes.rows()).is_some()
                    && (it.folder as usize) < self.folders.len()
                    && is_asset(it.asset)
            })
            && self.notes.iter().all(|it| is_text(it.text))
            && self.labels.iter().all(|&it| is_text(it))
            && self.assets.iter().zip(0..).all(|(it, row)| {
                is_text(it.address)
                    && self.labels.get(it.labels.rows()).is_some()
                    && self.links.get(it.links.rows()).is_some()
                    && is_file_of(it.any_file(), row)
                    && (it.meta == NONE || is_file_of(it.meta, row))
            })
            && self.claims.iter().all(|it| self.assets.get(it.asset as usize).is_some_and(|row| row.meta != NONE))
            && self.links.iter().all(|it| is_file_of(it.file, it.asset) && leads_on(it))
            && self.links_by_target.iter().all(|&row| (row as usize) < self.links.len())
    }
}
