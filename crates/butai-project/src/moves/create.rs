//! Adding files to a project.

use std::fs;

use butai_scene::AssetId;

use crate::identity::{new_guid, new_meta};
use crate::write::create_atomically;
use crate::{Error, ErrorKind, Project, Result, paths};

impl Project {
    /// What a meta's name has after its asset's and a dot: `meta`, unless a native project says otherwise.
    #[doc(hidden)]
    pub fn meta_extension(&self) -> &str {
        &self.layout.rules.meta_extension
    }

    /// The path from the root for a file that the user has named, and that need not exist. It is refused unless a
    /// file there would be an asset.
    #[doc(hidden)]
    pub fn place_for(&self, typed: &str) -> Result<String> {
        let path = self.typed_destination(typed)?;
        self.require_listed(&path, false).map(|()| path)
    }

    fn require_listed(&self, path: &str, is_folder: bool) -> Result<()> {
        let refusal =
            |cause| Error::new(ErrorKind::Refused, cause).in_file(path, None).with_hint("choose another name");
        let (root, _) = super::destination::rest_in_root(&self.layout, path)
            .ok_or_else(|| refusal("this lies outside the asset folders"))?;
        let mut steps = std::iter::successors(Some(path), |it| Some(paths::split(it).0))
            .take_while(|it| it.len() > root.path.len());
        match steps.any(|it| self.layout.is_ignored(paths::split(it).0, paths::split(it).1, is_folder || it != path)) {
            true => Err(refusal("the project ignores files of this name")),
            false => Ok(()),
        }
    }

    /// Makes the folder at `path` from the root, and those above it, each with a meta. Those that exist are left alone.
    #[doc(hidden)]
    pub fn create_folder(&self, path: &str) -> Result<()> {
        self.require_disk()?;
        if self.root().join(path).is_dir() {
            return Ok(());
        }
        self.require_listed(path, true)?;
        let is_root = self.layout.root_of(path).is_some_and(|it| it.path == path);
        let meta = self.layout.meta_of(path);
        if !is_root {
            self.create_folder(paths::split(path).0)?;
        }
        // The meta comes first, since after an interruption a folder that exists would be left without one.
        if !is_root && !self.root().join(&meta).exists() {
            create_atomically(&self.root().join(&meta), new_meta(new_guid()?, true).as_bytes())
                .map_err(|it| Error::io(&meta, &it))?;
        }
        fs::create_dir_all(self.root().join(path)).map_err(|error| Error::io(path, &error))
    }

    /// Writes a new file at `path` from the root, with its folders, and a meta that has `guid` and then the text
    /// `importer`. It fails if the file exists, or a meta with another GUID. [Reopen](Self::reopen) the project to see
    /// it.
    #[doc(hidden)]
    pub fn create_asset(&self, path: &str, guid: AssetId, bytes: &[u8], importer: &str) -> Result<()> {
        self.require_listed(path, false)?;
        self.create_folder(paths::split(path).0)?;
        // The meta comes first, since Unity or `sync --watch` would give a file without one another GUID.
        let meta = self.layout.meta_of(path);
        let is_own = |text: Vec<u8>| butai_unity::claimed_guids(&text).iter().any(|it| it.0 == guid);
        if !fs::read(self.root().join(&meta)).is_ok_and(is_own) {
            let text = new_meta(guid, false) + importer;
            create_atomically(&self.root().join(&meta), text.as_bytes()).map_err(|it| Error::io(&meta, &it))?;
        }
        create_atomically(&self.root().join(path), bytes).map_err(|error| Error::io(path, &error))
    }
}
