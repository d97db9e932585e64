//! Turning a file into the scene that Unity would show.
//!
//! [`parts`] reads the file's objects, stubs and instances. The [`library`] reads and measures every prefab
//! that those need, and each is resolved once, or stood in for by a [`placeholder`]. [`assemble`] then follows
//! a [`plan`]: [`expand`] copies each source under new ids and applies removals and [`overrides`], and the
//! [`hierarchy`] is linked up. After an edit of values, [`revise`] does that work for one written object only.

mod assemble;
mod change;
mod children;
mod components;
pub(crate) mod cycles;
mod draft;
mod excerpt;
mod expand;
mod extent;
mod hex_array;
mod hierarchy;
mod library;
mod managed;
mod order;
pub(crate) mod override_path;
mod overrides;
mod pack;
mod parts;
mod placeholder;
mod plan;
mod record;
mod report;
mod resolved;
mod revise;
mod texts;
mod types;

use std::sync::Arc;

use butai_scene::{AssetId, ObjectId, Properties, Scene};
use foldhash::{HashMap, HashMapExt};
use library::{Content, Entry, Library, Source};
use parts::Parts;
use placeholder::Unreadable;
pub use report::{SkipReason, Skipped, Warning, WarningKind};
pub use resolved::{Lookup, Resolved};
use types::Types;

use crate::{Document, Format, Limits, ReadError, ReadErrorKind, model};

/// Where a [`Resolver`] gets the prefabs, models and script names that a file mentions.
///
/// Other threads may be waiting for a call, so it must not use the resolver or wait for a shared thread pool.
pub trait Sources: Sync {
    /// The path to show for an asset, or `None` if there is no such asset.
    fn path(&self, asset: AssetId) -> Option<String>;

    /// The content of an asset.
    fn read(&self, asset: AssetId) -> std::io::Result<Vec<u8>>;

    /// The content of an asset's meta.
    fn read_meta(&self, asset: AssetId) -> Option<Vec<u8>>;

    /// The class name of a script.
    fn script_name(&self, asset: AssetId, object: ObjectId) -> Option<String>;

    /// The path that an override of a script's object has in the object's values, if a former name makes it another.
    #[doc(hidden)]
    fn stored_path(&self, _object: &Properties, _path: &str) -> Option<String> {
        None
    }

    /// The digits of each item of the array at `path`, which is written in hex, if its script says.
    #[doc(hidden)]
    fn hex_width(&self, _object: &Properties, _path: &str) -> Option<usize> {
        None
    }

    /// The material files called `name`, in any letter case. A model may look for its materials by name.
    #[doc(hidden)]
    fn materials_named(&self, _name: &str) -> Vec<AssetId> {
        Vec::new()
    }

    /// The version of a package that the project depends on, as its manifest has it.
    #[doc(hidden)]
    fn package_version(&self, _name: &str) -> Option<String> {
        None
    }

    /// The hierarchy of a model in a format other than FBX, or why it has none. `None` if that is not known.
    #[doc(hidden)]
    fn other_model(&self, _asset: AssetId, _path: &str, _bytes: &[u8]) -> Option<Result<Scene, String>> {
        None
    }

    /// The content of a file in `ProjectSettings`.
    #[doc(hidden)]
    fn read_settings(&self, _file_name: &str) -> Option<Vec<u8>> {
        None
    }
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
    library: Library,
    types: Types,
    root_names: excerpt::RootNames,
}

impl<'s> Resolver<'s> {
    /// A resolver that reads from `sources`.
    pub fn new(sources: &'s dyn Sources, limits: Limits) -> Self {
        Self { sources, limits, library: Library::default(), types: Types::default(), root_names: Default::default() }
    }

    /// Resolves the content of a text asset or FBX model. `path` is what origins will name, and `asset` is the
    /// file's own id if it has one.
    ///
    /// A source that cannot be read is no error: it becomes a placeholder, with a [`Warning`].
    pub fn resolve(&self, path: &str, asset: Option<AssetId>, bytes: Vec<u8>) -> Result<Resolved, ReadError> {
        match is_model(path, &bytes) {
            true => self.import(path.into(), asset, &bytes),
            false => self.expand(self.read_text(path.into(), bytes)?, asset),
        }
    }

    /// Like [`resolve`](Self::resolve), for a file that is already open.
    pub fn resolve_document(&self, path: &str, asset: Option<AssetId>, file: &Document) -> Result<Resolved, ReadError> {
        self.expand(self.read_parts(path.into(), file, None)?, asset)
    }

    /// Resolves only as much of a file as it takes to get these objects, and all inside those that are
    /// instances, with their true types and paths. For a few objects that is many times faster.
    ///
    /// The rest of the scene may be absent, references to it may dangle, and the result has no warnings of its own.
    #[doc(hidden)]
    pub fn resolve_excerpt(
        &self,
        path: &str,
        asset: Option<AssetId>,
        file: &Document,
        objects: &[ObjectId],
    ) -> Result<Resolved, ReadError> {
        let needed = self.select(file, objects);
        let mut excerpt = self.expand(self.read_parts(path.into(), file, needed.as_deref())?, asset)?;
        excerpt.report.warnings.clear();
        Ok(excerpt)
    }

    /// A prefab or model as instances see it, resolved once and shared; `None` if it cannot be read, in which
    /// case [`resolve`](Self::resolve) says why.
    pub fn prefab(&self, asset: AssetId) -> Option<Arc<Resolved>> {
        self.source(asset, &self.library.survey(asset, |asset| self.read(asset))).ok()?.ok()
    }

    fn import(&self, path: Arc<str>, asset: Option<AssetId>, bytes: &[u8]) -> Result<Resolved, ReadError> {
        let meta = asset.and_then(|asset| self.meta(asset));
        let asset = asset.unwrap_or(AssetId::from_bytes([0; 16]));
        let model = model::import(asset, &path, bytes, meta.as_ref(), self.sources, self.limits).map_err(|cause| {
            ReadError::new(ReadErrorKind::Binary, None, cause, "export the model again, or restore it")
        })?;
        Ok(Resolved::of_model(path, model.scene, model.aliases.into_iter().collect(), None))
    }

    /// The text is dropped before instances are expanded, which keeps the peak low.
    fn read_text(&self, path: Arc<str>, bytes: Vec<u8>) -> Result<Parts, ReadError> {
        self.read_parts(path, &Document::parse_with(bytes, self.limits)?, None)
    }

    fn read_parts(&self, path: Arc<str>, file: &Document, needed: Option<&[bool]>) -> Result<Parts, ReadError> {
        if file.format() == Format::Meta {
            let hint = "name the asset that it belongs to";
            return Err(ReadError::new(ReadErrorKind::NotYaml, None, "the file is a meta", hint));
        }
        Parts::read(path, file, needed, &self.types, self.sources)
    }

    fn read(&self, asset: AssetId) -> Content {
        let unreadable = |kind, cause: &str| Content::Done(Ok(self.unreadable(kind, Some(asset), cause)));
        let Some(path) = self.sources.path(asset).map(Arc::<str>::from) else {
            return unreadable(WarningKind::MissingSource, "no asset has that GUID");
        };
        let content = match self.sources.read(asset) {
            Err(error) => return unreadable(WarningKind::UnreadableSource, &error.to_string()),
            Ok(bytes) if is_model(&path, &bytes) => {
                self.import(path.clone(), Some(asset), &bytes).map(|model| Content::Done(Ok(Ok(Arc::new(model)))))
            }
            Ok(bytes) if let Some(model) = self.sources.other_model(asset, &path, &bytes) => {
                return match model {
                    Ok(scene) => Content::Done(Ok(Ok(Resolved::of_model(path, scene, [].into(), None).into()))),
                    Err(cause) => unreadable(WarningKind::UnreadableSource, &cause),
                };
            }
            Ok(bytes) => self.read_text(path.clone(), bytes).map(|parts| Content::Text(parts.into())),
        };
        content.unwrap_or_else(|error| match (error.kind(), error.line()) {
            (ReadErrorKind::Limit, _) => Content::Done(Err(error.within(&path))),
            (_, Some(line)) => unreadable(WarningKind::UnreadableSource, &format!("{error} (line {line})")),
            (_, None) => unreadable(WarningKind::UnreadableSource, &error.to_string()),
        })
    }

    /// Fails only past a limit, which refuses the whole scene.
    fn source(&self, asset: AssetId, entry: &Entry) -> Result<Source, ReadError> {
        entry.source(|parts| {
            let path = parts.report.path.clone();
            let resolved = self.expand(parts, Some(asset)).map_err(|error| error.within(&path))?;
            if resolved.scene().roots().next().is_none() {
                return Ok(self.unreadable(WarningKind::UnreadableSource, Some(asset), "it holds no GameObject"));
            }
            Ok(Ok(Arc::new(resolved)))
        })
    }

    fn expand(&self, parts: Parts, asset: Option<AssetId>) -> Result<Resolved, ReadError> {
        let mut entries = HashMap::new();
        for source in parts.instances.iter().filter_map(|instance| instance.source) {
            entries.entry(source).or_insert_with(|| self.library.survey(source, |asset| self.read(asset)));
        }
        // Every instance that lies on a cycle is cut, so that the result does not depend on where one starts.
        if let Some(own) = asset.and_then(|asset| self.library.get(asset)?.measure()) {
            entries.retain(|_, entry| entry.measure().is_some_and(|it| it.group != own.group));
        }

        let mut extent = parts.extent();
        extent.check(self.limits, None)?;
        for instance in &parts.instances {
            let measure = instance.source.and_then(|source| entries.get(&source)?.measure());
            extent = extent.holding(measure.map(|it| it.extent).unwrap_or_default());
            extent.check(self.limits, Some(instance.source_line))?;
        }

        let mut failures = HashMap::new();
        let sources = parts.instances.iter().map(|instance| {
            let (kind, cause) = match instance.source.map(|source| (source, entries.get(&source))) {
                Some((source, Some(entry))) => {
                    return self.source(source, entry).map_err(|error| error.at(Some(instance.source_line)));
                }
                Some((_, None)) => (WarningKind::PrefabCycle, "it contains this prefab in turn"),
                None => (WarningKind::MissingSource, "the instance names no source"),
            };
            Ok(failures.entry(instance.source).or_insert_with(|| self.unreadable(kind, instance.source, cause)).clone())
        });
        let sources = sources.collect::<Result<_, _>>()?;
        assemble::assemble(parts, sources, self)
    }

    fn unreadable(&self, kind: WarningKind, asset: Option<AssetId>, cause: &str) -> Source {
        let (path, meta) = asset.map_or((None, None), |asset| (self.sources.path(asset), self.meta(asset)));
        Err(Arc::new(Unreadable::new(kind, asset, path.as_deref(), meta.as_ref(), cause)))
    }

    fn meta(&self, asset: AssetId) -> Option<Document> {
        Document::parse_with(self.sources.read_meta(asset)?, self.limits).ok()
    }
}

impl std::fmt::Debug for Resolver<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Resolver").field("limits", &self.limits).finish_non_exhaustive()
    }
}

/// An empty file or an LFS pointer goes to the text reader, which says what it is.
fn is_model(path: &str, bytes: &[u8]) -> bool {
    let is_opaque = |error: ReadError| matches!(error.kind(), ReadErrorKind::Binary | ReadErrorKind::NotYaml);
    is_named_fbx(path) && !bytes.is_empty() && crate::classify(bytes).is_err_and(is_opaque)
}

fn is_named_fbx(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("fbx"))
}
