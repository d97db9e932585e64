//! The followed assets as one commit has them. All else is as it is today.

use std::io;

use butai_scene::{AssetId, ObjectId, Properties};
use butai_unity::Sources;

use super::{Commit, NO_GUID, Timeline};
use crate::git::trees::is_worth_fetching;
use crate::paths;

/// One commit of a [`Timeline`], from which a resolver can take prefabs.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Snapshot<'t, 'p> {
    pub(super) timeline: &'t Timeline<'p>,
    pub(super) commit: &'t Commit,
}

impl<'t> Snapshot<'t, '_> {
    /// The path from the top of the work tree.
    pub(super) fn locate(self, guid: AssetId) -> Option<&'t str> {
        let is_its = |path: &&String| match self.meta_blob(path) {
            Some(meta) => self.timeline.claims(meta).contains(&guid),
            None => false,
        };
        let places =
            self.timeline.places.get(&guid)?.iter().filter(|path| self.commit.blobs.contains_key(path.as_str()));
        // A meta may have been committed later than its file.
        let without_meta = || places.clone().find(|path| guid == NO_GUID || self.meta_blob(path).is_none());
        places.clone().find(is_its).or_else(without_meta).map(String::as_str)
    }

    fn meta_blob(self, path: &str) -> Option<&'t str> {
        self.commit.blobs.get(self.timeline.project.layout.meta_of(path).as_str()).map(|blob| &**blob)
    }

    /// Whether the commit decides what the asset is. One outside the repository is taken from the disk.
    fn decides(self, guid: AssetId) -> bool {
        self.timeline.places.get(&guid).is_some_and(|paths| !paths.is_empty())
    }

    /// The id by which the timeline knows its own asset.
    pub fn subject(self) -> AssetId {
        self.timeline.subject
    }

    /// What tells this version of a followed asset, and of its meta, from any other.
    pub fn versions(self, guid: AssetId) -> [Option<&'t str>; 2] {
        let path = self.locate(guid);
        [path.and_then(|path| self.commit.blobs.get(path)).map(|blob| &**blob), path.and_then(|it| self.meta_blob(it))]
    }

    /// The followed assets other than the timeline's own.
    pub fn others(self) -> impl Iterator<Item = AssetId> + 't {
        let subject = self.subject();
        self.timeline.places.keys().copied().filter(move |&guid| guid != subject)
    }
}

impl Sources for Snapshot<'_, '_> {
    fn path(&self, asset: AssetId) -> Option<String> {
        let Timeline { project, git, .. } = self.timeline;
        match self.decides(asset) {
            true => paths::relative(project.root(), &git.top().join(self.locate(asset)?)),
            false => project.path(asset),
        }
    }

    fn read(&self, asset: AssetId) -> io::Result<Vec<u8>> {
        if !self.decides(asset) {
            return Sources::read(self.timeline.project, asset);
        }
        let (path, blob) = self.locate(asset).zip(self.versions(asset)[0]).ok_or(io::ErrorKind::NotFound)?;
        Ok(self.timeline.git.through_lfs(self.timeline.blobs.read(blob)?, is_worth_fetching(path)))
    }

    fn read_meta(&self, asset: AssetId) -> Option<Vec<u8>> {
        match self.decides(asset) {
            true => self.timeline.blobs.read(self.versions(asset)[1]?).ok(),
            false => self.timeline.project.read_meta(asset),
        }
    }

    fn script_name(&self, asset: AssetId, object: ObjectId) -> Option<String> {
        self.timeline.project.script_name(asset, object)
    }

    fn stored_path(&self, object: &Properties, path: &str) -> Option<String> {
        self.timeline.project.stored_path(object, path)
    }

    fn hex_width(&self, object: &Properties, path: &str) -> Option<usize> {
        self.timeline.project.hex_width(object, path)
    }

    fn materials_named(&self, name: &str) -> Vec<AssetId> {
        self.timeline.project.materials_named(name)
    }

    fn package_version(&self, name: &str) -> Option<String> {
        self.timeline.project.package_version(name)
    }

    fn other_model(&self, asset: AssetId, path: &str, bytes: &[u8]) -> Option<Result<butai_scene::Scene, String>> {
        self.timeline.project.other_model(asset, path, bytes)
    }

    fn read_settings(&self, file_name: &str) -> Option<Vec<u8>> {
        self.timeline.project.read_settings(file_name)
    }
}
