//! Resolving a project's scenes.

use butai_scene::{AssetId, ObjectId, Properties, Scene, fold_name};
use butai_unity::schema::Source;
use butai_unity::{Resolved, Resolver, Sources};

use crate::index::tables::NoteKind;
use crate::{Asset, Error, Project, Result, paths};

impl Project {
    /// A resolver that remembers the prefabs it has met. Use it with [`Asset::resolve_with`] for many files.
    pub fn resolver(&self) -> Resolver<'_> {
        Resolver::new(self, self.limits())
    }

    /// What a script is called without a look into its code.
    pub(crate) fn script_file_name(&self, asset: AssetId, object: ObjectId) -> Option<String> {
        match self.asset(asset) {
            Some(library) if paths::has_extension(library.name(), &["dll"]) => {
                let mut classes = butai_unity::assembly_scripts(&library.read().ok()?).into_iter();
                classes.find(|(id, _)| *id == object).map(|(_, name)| name)
            }
            Some(script) => Some(paths::split_extension(script.name()).0.into()),
            None => butai_unity::package_script_name(asset, object).map(Into::into),
        }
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

    /// Whether it is a glTF model of which there can be instances. In Unity, a package gives its nodes ids of its own.
    #[doc(hidden)]
    pub fn is_gltf_source(self) -> bool {
        let is_imported = |meta: Vec<u8>| memchr::memmem::find(&meta, b"ScriptedImporter:").is_some();
        let meta = || self.project.read(&self.meta_path()?).ok();
        !self.project.is_unity() && is_gltf(self.name()) && !meta().is_some_and(is_imported)
    }

    /// The GUID, unless another asset answers to it.
    pub(crate) fn own_guid(self) -> Option<AssetId> {
        self.guid().filter(|&guid| self.project.asset(guid) == Some(self))
    }
}

fn is_gltf(name: &str) -> bool {
    paths::has_extension(name, &["gltf", "glb", "vrm"])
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

    fn script_name(&self, asset: AssetId, object: ObjectId) -> Option<String> {
        let class = |script: Asset<'_>| {
            let symbols = butai_csharp::Symbols { version: self.editor_version(), likely: Vec::new() };
            butai_csharp::class_name(script.name(), &script.read_within_limits().ok()?, symbols)
        };
        let script = self.asset(asset).filter(|script| script.is_script() && script.has_note(NoteKind::OtherClass));
        script.and_then(class).or_else(|| self.script_file_name(asset, object))
    }

    fn stored_path(&self, object: &Properties, path: &str) -> Option<String> {
        let schema = self.script_schema(object);
        schema.may_be_renamed(path).then(|| schema.stored_path(path)).filter(|stored| stored != path)
    }

    fn hex_width(&self, object: &Properties, path: &str) -> Option<usize> {
        self.script_schema(object).declared(path)?.hex_width()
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

    fn other_model(&self, asset: AssetId, path: &str, bytes: &[u8]) -> Option<Result<Scene, String>> {
        let is_own = self.asset(asset).map_or(!self.is_unity() && is_gltf(path), Asset::is_gltf_source);
        let hierarchy = is_own.then(|| butai_formats::gltf_hierarchy(asset, path, bytes))??;
        Some(hierarchy.map_err(|error| error.to_string()))
    }

    fn read_settings(&self, file_name: &str) -> Option<Vec<u8>> {
        Project::read(self, &paths::join("ProjectSettings", file_name)).ok()
    }
}
