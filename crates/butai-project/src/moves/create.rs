//! Adding files to a project.

use butai_scene::AssetId;

use crate::identity::{new_guid, new_meta};
use crate::{Error, ErrorKind, Project, Result, Transaction, paths};

impl Project {
    /// What a meta's name has after its asset's and a dot: `meta`, unless a native project says otherwise.
    #[doc(hidden)]
    pub fn meta_extension(&self) -> &str {
        &self.layout.rules.meta_extension
    }

    /// The first folder that holds assets, from the root.
    #[doc(hidden)]
    pub fn first_root(&self) -> &str {
        self.layout.roots.first().map_or("", |root| &root.path)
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
        let is_ignored = |above: &str| {
            let (folder, name) = paths::split(above);
            self.layout.is_ignored(folder, name, is_folder || above != path)
        };
        match paths::ancestors(path).take_while(|above| above.len() > root.path.len()).any(is_ignored) {
            true => Err(refusal("the project ignores files of this name")),
            false => Ok(()),
        }
    }

    /// Adds the folder at `path` from the root, and those above it, each with a meta. Those that exist are left alone.
    #[doc(hidden)]
    pub fn create_folder(&self, transaction: &mut Transaction, path: &str) -> Result<()> {
        if transaction.is_folder(path) {
            return Ok(());
        }
        self.require_listed(path, true)?;
        if self.layout.root_of(path).is_some_and(|root| root.path != path) {
            self.create_folder(transaction, paths::split(path).0)?;
            let meta = self.layout.meta_of(path);
            if !transaction.exists(&meta) {
                transaction.create(&meta, new_meta(new_guid()?, true))?;
            }
        }
        transaction.create_folder(path)
    }

    /// Adds a file at `path` from the root, with its folders, and a meta that has `guid` and then the text `importer`.
    /// It fails if the file exists, or a meta with another GUID.
    #[doc(hidden)]
    pub fn create_asset(
        &self,
        transaction: &mut Transaction,
        path: &str,
        guid: AssetId,
        bytes: &[u8],
        importer: &str,
    ) -> Result<()> {
        self.require_listed(path, false)?;
        self.create_folder(transaction, paths::split(path).0)?;
        let meta = self.layout.meta_of(path);
        let is_own = |text: Vec<u8>| butai_unity::claimed_guids(&text).iter().any(|(claimed, _)| *claimed == guid);
        if !transaction.read(&meta)?.is_some_and(is_own) {
            transaction.create(&meta, [&new_meta(guid, false), importer.as_bytes()].concat())?;
        }
        transaction.create(path, bytes)
    }
}
