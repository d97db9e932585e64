//! Turning a file into the scene that Unity would show.
//!
//! [`parts`] reads the file's objects, stubs and instances. Each instance's source is resolved first and
//! cached, or stood in for by a [`placeholder`]. [`expand`] copies it under new ids and applies removals and
//! [`overrides`]. [`assemble`] drives that, and [`hierarchy`] then attaches components and children.

mod assemble;
mod cycles;
mod draft;
mod expand;
mod hex_array;
mod hierarchy;
mod managed;
mod order;
mod overrides;
mod pack;
mod parts;
mod placeholder;
mod report;
mod resolved;
mod types;

use std::sync::{Arc, Mutex, PoisonError};

use butai_scene::{AssetId, ObjectId};
use cycles::Cycles;
use foldhash::HashMap;
use parts::Parts;
pub use report::{SkipReason, Skipped, Warning, WarningKind};
pub use resolved::{Lookup, Resolved};
use types::Types;

use crate::{Document, Format, Limits, ReadError, ReadErrorKind, model};

/// Where a [`Resolver`] gets the prefabs, models and script names that a file mentions.
pub trait Sources: Sync {
    /// The path to show for an asset, or `None` if there is no such asset.
    fn path(&self, asset: AssetId) -> Option<String>;

    /// The content of an asset.
    fn read(&self, asset: AssetId) -> std::io::Result<Vec<u8>>;

    /// The content of an asset's meta.
    fn read_meta(&self, asset: AssetId) -> Option<Vec<u8>>;

    /// The class name of a script.
    fn script_name(&self, asset: AssetId, object: ObjectId) -> Option<String>;
}

/// For a file on its own: every instance becomes a placeholder.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoSources;

impl Sources for NoSources {
    fn path(&self, _: AssetId) -> Option<String> {
        None
    }

    fn read(&self, _: AssetId) -> std::io::Result<Vec<u8>> {
        Err(std::io::ErrorKind::NotFound.into())
    }

    fn read_meta(&self, _: AssetId) -> Option<Vec<u8>> {
        None
    }

    fn script_name(&self, asset: AssetId, object: ObjectId) -> Option<String> {
        crate::package_script_name(asset, object).map(Into::into)
    }
}

/// Resolves scenes, prefabs, models and other assets. It remembers each prefab that it has resolved, so use
/// one for many files, from any number of threads, and make a new one when files change.
pub struct Resolver<'s> {
    sources: &'s dyn Sources,
    limits: Limits,
    cache: Mutex<HashMap<AssetId, Loaded>>,
    cycles: Cycles,
    types: Types,
}

type Loaded = Result<Arc<Resolved>, Arc<Unreadable>>;

/// Why a source cannot be expanded.
struct Unreadable {
    kind: WarningKind,
    path: Option<String>,
    cause: String,
    meta: Option<Document>,
}

impl<'s> Resolver<'s> {
    /// A resolver that reads from `sources`.
    pub fn new(sources: &'s dyn Sources, limits: Limits) -> Self {
        Self { sources, limits, cache: Mutex::default(), cycles: Cycles::default(), types: Types::default() }
    }

    /// Resolves the content of a text asset or FBX model. `path` is what origins will name, and `asset` is the
    /// file's own id if it has one.
    ///
    /// A source that cannot be read is no error: it becomes a placeholder, with a [`Warning`].
    pub fn resolve(&self, path: &str, asset: Option<AssetId>, bytes: Vec<u8>) -> Result<Resolved, ReadError> {
        self.resolve_bytes(path.into(), asset, bytes, &mut Vec::from_iter(asset))
    }

    /// Like [`resolve`](Self::resolve), for a file that is already open.
    pub fn resolve_document(&self, path: &str, asset: Option<AssetId>, file: &Document) -> Result<Resolved, ReadError> {
        self.expand(self.read_parts(path.into(), file)?, asset, &mut Vec::from_iter(asset))
    }

    /// A prefab or model as instances see it, resolved once and shared; `None` if it cannot be read.
    pub fn prefab(&self, asset: AssetId) -> Option<Arc<Resolved>> {
        self.load(asset, &mut Vec::new()).ok()?.ok()
    }

    fn resolve_bytes(
        &self,
        path: Arc<str>,
        asset: Option<AssetId>,
        bytes: Vec<u8>,
        trail: &mut Vec<AssetId>,
    ) -> Result<Resolved, ReadError> {
        let is_fbx = path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("fbx"));
        let is_opaque = |error: ReadError| matches!(error.kind(), ReadErrorKind::Binary | ReadErrorKind::NotYaml);
        if is_fbx && !bytes.is_empty() && crate::classify(&bytes).is_err_and(is_opaque) {
            let meta = asset.and_then(|asset| self.meta(asset));
            let asset = asset.unwrap_or(AssetId::from_bytes([0; 16]));
            let imported = model::import(asset, &path, &bytes, meta.as_ref(), self.limits).map_err(|cause| {
                ReadError::new(ReadErrorKind::Binary, None, cause, "export the model again, or restore it")
            })?;
            return Ok(Resolved::of_model(path, imported));
        }
        // The text is dropped before instances are expanded, which keeps the peak low.
        let parts = self.read_parts(path, &Document::parse_with(bytes, self.limits)?)?;
        self.expand(parts, asset, trail)
    }

    fn read_parts(&self, path: Arc<str>, file: &Document) -> Result<Parts, ReadError> {
        if file.format() == Format::Meta {
            let hint = "name the asset that it belongs to";
            return Err(ReadError::new(ReadErrorKind::NotYaml, None, "the file is a meta", hint));
        }
        Parts::read(path, file, &self.types, self.sources)
    }

    /// `trail` holds the prefabs that are being resolved, outermost first.
    fn expand(&self, parts: Parts, asset: Option<AssetId>, trail: &mut Vec<AssetId>) -> Result<Resolved, ReadError> {
        let mut sources = Vec::with_capacity(parts.instances.len());
        for instance in &parts.instances {
            let line = Some(instance.source_line);
            let too_deep =
                || ReadError::limit(line, "prefab-depth", "prefabs nest too deeply", self.limits.prefab_depth);
            let loaded = match instance.source {
                Some(source) => self.load_for(asset, source, trail).map_err(|error| error.at(line))?,
                None => Err(self.unreadable(WarningKind::MissingSource, None, "the instance names no source".into())),
            };
            if loaded.as_ref().is_ok_and(|source| source.depth >= self.limits.prefab_depth) {
                return Err(too_deep());
            }
            sources.push(loaded);
        }
        assemble::assemble(parts, sources, self)
    }

    /// Every instance that lies on a cycle is cut, so that the result does not depend on where one starts.
    fn load_for(
        &self,
        holder: Option<AssetId>,
        source: AssetId,
        trail: &mut Vec<AssetId>,
    ) -> Result<Loaded, ReadError> {
        let is_cut = || holder.is_some_and(|holder| self.cycles.joins(holder, source));
        if trail.contains(&source) {
            self.cycles.trace(source, self.sources, self.limits);
        } else if !is_cut() {
            let loaded = self.load(source, trail)?;
            if !is_cut() {
                return Ok(loaded);
            }
        }
        Ok(Err(self.unreadable(WarningKind::PrefabCycle, Some(source), "it contains this prefab in turn".into())))
    }

    /// Fails only past a limit, which refuses the whole scene.
    fn load(&self, asset: AssetId, trail: &mut Vec<AssetId>) -> Result<Loaded, ReadError> {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(&asset) {
            return Ok(known.clone());
        }
        if trail.len() > self.limits.prefab_depth {
            return Err(ReadError::limit(None, "prefab-depth", "prefabs nest too deeply", self.limits.prefab_depth));
        }
        let unreadable = |kind, cause| Err(self.unreadable(kind, Some(asset), cause));
        let loaded = match self.sources.path(asset).map(|path| (path, self.sources.read(asset))) {
            None => unreadable(WarningKind::MissingSource, "no asset has that GUID".into()),
            Some((_, Err(error))) => unreadable(WarningKind::UnreadableSource, error.to_string()),
            Some((path, Ok(bytes))) => {
                trail.push(asset);
                let resolved = self.resolve_bytes(path.into(), Some(asset), bytes, trail);
                trail.pop();
                match resolved {
                    Ok(resolved) if resolved.scene().roots().next().is_some() => Ok(Arc::new(resolved)),
                    Ok(_) => unreadable(WarningKind::UnreadableSource, "it holds no GameObject".into()),
                    Err(error) if error.kind() == ReadErrorKind::Limit => return Err(error),
                    Err(error) => {
                        let line = error.line().map_or(String::new(), |line| format!(" (line {line})"));
                        unreadable(WarningKind::UnreadableSource, format!("{error}{line}"))
                    }
                }
            }
        };
        Ok(cache().entry(asset).or_insert(loaded).clone())
    }

    fn unreadable(&self, kind: WarningKind, asset: Option<AssetId>, cause: String) -> Arc<Unreadable> {
        let (path, meta) = asset.map_or((None, None), |asset| (self.sources.path(asset), self.meta(asset)));
        Arc::new(Unreadable { kind, path, cause, meta })
    }

    fn meta(&self, asset: AssetId) -> Option<Document> {
        Document::parse_with(self.sources.read_meta(asset)?, self.limits).ok()
    }
}
