//! Resolving a project's scenes.

use butai_scene::{AssetId, ObjectId, fold_name};
use butai_unity::{Resolved, Resolver, Sources};

use crate::{Asset, Error, Project, Result, paths};

impl Project {
    /// A resolver that remembers the prefabs it has met. Use it with [`Asset::resolve_with`] for many files.
    pub fn resolver(&self) -> Resolver<'_> {
        Resolver::new(self, self.limits())
    }
}

impl Asset<'_> {
    /// The scene, prefab, FBX model or other text asset as Unity would show it.
    pub fn resolve(self) -> Result<Resolved> {
        self.resolve_with(&self.project.resolver())
    }

    /// Like [`resolve`](Self::resolve), sharing the work on prefabs with other calls.
    pub fn resolve_with(self, resolver: &Resolver<'_>) -> Result<Resolved> {
        let path = self.path();
        resolver
            .resolve(&path, self.own_guid(), self.read_within_limits()?)
            .map_err(|error| Error::unreadable(path, &error))
    }

    /// The GUID, unless another asset answers to it.
    pub(crate) fn own_guid(self) -> Option<AssetId> {
        self.guid().filter(|&guid| self.project.asset(guid) == Some(self))
    }
}

impl Sources for Project {
    fn path(&self, asset: AssetId) -> Option<String> {
        self.asset(asset).map(Asset::path)
    }

    fn read(&self, asset: AssetId) -> std::io::Result<Vec<u8>> {
        let asset = self.asset(asset).ok_or(std::io::ErrorKind::NotFound)?;
        asset.read_within_limits().map_err(|error| std::io::Error::other(error.cause()))
    }

    fn read_meta(&self, asset: AssetId) -> Option<Vec<u8>> {
        Project::read(self, &self.asset(asset)?.meta_path()?).ok()
    }

    /// Unity wants a script's file to be named after its class.
    fn script_name(&self, asset: AssetId, object: ObjectId) -> Option<String> {
        match self.asset(asset) {
            Some(library) if paths::has_extension(library.name(), &["dll"]) => {
                let mut classes = butai_unity::assembly_scripts(&library.read().ok()?).into_iter();
                classes.find(|(id, _)| *id == object).map(|(_, name)| name)
            }
            Some(script) => Some(paths::split_extension(script.name()).0.into()),
            None => butai_unity::package_script_name(asset, object).map(Into::into),
        }
    }

    fn materials_named(&self, name: &str) -> Vec<AssetId> {
        let by_name = self.materials.get_or_init(|| {
            let mut by_name = foldhash::HashMap::<_, Vec<_>>::default();
            for material in self.files().filter(|file| paths::has_extension(file.name(), &["mat"])) {
                let name = fold_name(paths::split_extension(material.name()).0);
                by_name.entry(name).or_default().extend(material.own_guid());
            }
            by_name
        });
        by_name.get(&fold_name(name)).cloned().unwrap_or_default()
    }

    fn package_version(&self, name: &str) -> Option<String> {
        self.layout.declared.get(name).cloned()
    }

    fn read_settings(&self, file_name: &str) -> Option<Vec<u8>> {
        Project::read(self, &paths::join("ProjectSettings", file_name)).ok()
    }
}
