//! Reading a project's files, and noticing when they are no longer what the index saw.

use std::fs;
use std::io::{self, Read};
use std::sync::{Mutex, MutexGuard, PoisonError};

use butai_scene::{AssetId, ObjectId};
use butai_unity::{Resolver, Sources};
use foldhash::{HashMap, HashSet};

use crate::index::facts::digest;
use crate::index::tables::File;
use crate::{Asset, Error, Project, Result};

/// What reading has shown that no index can.
#[derive(Default)]
pub(crate) struct Sightings(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    surprises: HashMap<String, u64>,
    /// The files that have ended with a line break.
    whole: HashSet<String>,
}

impl Sightings {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Each path that was read with other bytes than the index knew, and how often. The file may be back as it
    /// was by the next scan, as after a save without changes, and must then be loaded again all the same.
    pub fn surprises(&self) -> Vec<(String, u64)> {
        self.seen().surprises.iter().map(|(path, &times)| (path.clone(), times)).collect()
    }

    /// Whether a text stops within a line, where an earlier version of it did not.
    pub fn is_cut(&self, path: &str, text: &[u8]) -> bool {
        let whole = &mut self.seen().whole;
        let (is_whole, was_whole) = (text.ends_with(b"\n"), whole.contains(path));
        if is_whole && !was_whole {
            whole.insert(path.into());
        }
        was_whole && !is_whole
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Reader<'p> {
    pub project: &'p Project,
    pub sightings: &'p Sightings,
}

impl Reader<'_> {
    pub fn resolver(&self) -> Resolver<'_> {
        Resolver::new(self, self.project.limits())
    }

    /// The bytes of the asset, which lies at `path`.
    pub fn file(self, asset: Asset<'_>, path: &str) -> Result<Vec<u8>> {
        self.checked(path, asset.file())
    }

    /// The bytes of a file that is to be parsed.
    pub fn text(self, asset: Asset<'_>, path: &str) -> Result<Vec<u8>> {
        self.project.limits().check_size(asset.size()).map_err(|error| Error::unreadable(path, &error))?;
        self.file(asset, path)
    }

    /// The path and bytes of the asset's meta.
    pub fn meta(self, asset: Asset<'_>) -> Result<Option<(String, Vec<u8>)>> {
        asset.meta_path().map(|path| self.checked(&path, asset.meta_file()).map(|bytes| (path, bytes))).transpose()
    }

    fn checked(self, path: &str, known: Option<&File>) -> Result<Vec<u8>> {
        let (size, known) = known.map_or((0, 0), |file| (file.size, file.digest));
        let is_known = |bytes: &[u8]| bytes.len() as u64 == size && (known == 0 || digest(bytes) == known);
        let is_small = size < 1 << 20 && known != 0 && self.project.require_disk().is_ok();
        if let Some(bytes) = is_small.then(|| self.at_once(path, size).ok()).flatten().filter(|it| is_known(it)) {
            return Ok(bytes);
        }
        let bytes = self.project.read(path);
        // A file that the index could not read either is no surprise.
        if bytes.as_ref().map_or(known != 0, |bytes| !is_known(bytes)) {
            *self.sightings.seen().surprises.entry(path.into()).or_default() += 1;
        }
        bytes.map_err(|error| Error::io(path, &error))
    }

    /// Knowing the size spares two of the five system calls that reading a small file takes.
    fn at_once(self, path: &str, size: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; size as usize + 1];
        let length = fs::File::open(self.project.root().join(path))?.read(&mut bytes)?;
        bytes.truncate(length);
        Ok(bytes)
    }
}

impl Sources for Reader<'_> {
    fn path(&self, asset: AssetId) -> Option<String> {
        self.project.path(asset)
    }

    fn read(&self, asset: AssetId) -> io::Result<Vec<u8>> {
        let asset = self.project.asset(asset).ok_or(io::ErrorKind::NotFound)?;
        let path = asset.path();
        let bytes = self.text(asset, &path).map_err(|error| io::Error::other(error.cause()))?;
        super::objects::require_whole(*self, &path, &bytes).map_err(|error| io::Error::other(error.cause()))?;
        Ok(bytes)
    }

    fn read_meta(&self, asset: AssetId) -> Option<Vec<u8>> {
        Some(self.meta(self.project.asset(asset)?).ok()??.1)
    }

    /// A game gets the same scene whether or not it is built with the reader of C#.
    fn script_name(&self, asset: AssetId, object: ObjectId) -> Option<String> {
        self.project.script_file_name(asset, object)
    }

    fn materials_named(&self, name: &str) -> Vec<AssetId> {
        self.project.materials_named(name)
    }

    fn package_version(&self, name: &str) -> Option<String> {
        self.project.package_version(name)
    }

    fn other_model(&self, asset: AssetId, path: &str, bytes: &[u8]) -> Option<Result<butai_scene::Scene, String>> {
        self.project.other_model(asset, path, bytes)
    }

    fn read_settings(&self, file_name: &str) -> Option<Vec<u8>> {
        self.project.read_settings(file_name)
    }
}
