//! The [`Sources`] of these tests: files that are made up, or found by the metas of a folder.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use butai_scene::{AssetId, ObjectId};
use butai_testkit::{files_under, yaml};
use butai_unity::{Limits, NoSources, ReadError, Resolved, Resolver, Sources, claimed_guids};

#[derive(Default)]
pub struct Files {
    /// The path of each asset, and its content unless that is on disk.
    assets: BTreeMap<AssetId, (String, Option<Vec<u8>>)>,
    reads: AtomicUsize,
}

pub fn asset(number: u32) -> AssetId {
    yaml::guid(number).parse().unwrap()
}

impl Files {
    pub fn under(folder: &Path) -> Self {
        let mut files = Self::default();
        for meta in files_under(folder).iter().filter(|path| path.extension().is_some_and(|it| it == "meta")) {
            let path = meta.with_extension("").to_string_lossy().into_owned();
            for (guid, _) in claimed_guids(&fs::read(meta).unwrap()) {
                files.assets.entry(guid).or_insert((path.clone(), None));
            }
        }
        files
    }

    pub fn with(mut self, number: u32, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.assets.insert(asset(number), (path.into(), Some(content.into())));
        self
    }

    /// Adds `P<number>.prefab`.
    pub fn prefab(self, number: u32, objects: &[String]) -> Self {
        self.with(number, &format!("P{number}.prefab"), yaml::file(objects))
    }

    pub fn clone_assets(&self) -> Self {
        Self { assets: self.assets.clone(), ..Self::default() }
    }

    pub fn replace(&mut self, asset: AssetId, content: String) {
        self.assets.get_mut(&asset).unwrap().1 = Some(content.into());
    }

    /// The assets whose path ends in one of `endings`, in any case.
    pub fn ending_in<'a>(&'a self, endings: &'a [&str]) -> impl Iterator<Item = (AssetId, &'a str)> {
        let all = self.assets.iter().map(|(guid, (path, _))| (*guid, path.as_str()));
        all.filter(|(_, path)| endings.iter().any(|ending| path.to_lowercase().ends_with(ending)))
    }

    pub fn reads(&self) -> usize {
        self.reads.load(Ordering::Relaxed)
    }

    pub fn resolver(&self) -> Resolver<'_> {
        Resolver::new(self, Limits::default())
    }

    pub fn open(&self, resolver: &Resolver<'_>, asset: AssetId) -> Result<Resolved, ReadError> {
        resolver.resolve(&self.assets[&asset].0, Some(asset), self.read(asset).unwrap())
    }

    /// Resolves `objects` as `Main.unity`.
    pub fn try_scene(&self, objects: &[String]) -> Result<Resolved, ReadError> {
        self.resolver().resolve("Main.unity", None, yaml::file(objects).into())
    }

    pub fn scene(&self, objects: &[String]) -> Resolved {
        self.try_scene(objects).unwrap()
    }
}

impl Sources for Files {
    fn path(&self, asset: AssetId) -> Option<String> {
        self.assets.get(&asset).map(|(path, _)| path.clone())
    }

    fn read(&self, asset: AssetId) -> io::Result<Vec<u8>> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        let (path, content) = self.assets.get(&asset).ok_or(io::ErrorKind::NotFound)?;
        content.clone().map_or_else(|| fs::read(path), Ok)
    }

    fn read_meta(&self, asset: AssetId) -> Option<Vec<u8>> {
        let (path, _) = self.assets.get(&asset).filter(|(_, content)| content.is_none())?;
        fs::read(format!("{path}.meta")).ok()
    }

    fn script_name(&self, asset: AssetId, object: ObjectId) -> Option<String> {
        let own = self.path(asset).and_then(|path| Some(path.rsplit(['/', '\\']).next()?.strip_suffix(".cs")?.into()));
        own.or_else(|| NoSources.script_name(asset, object))
    }
}
