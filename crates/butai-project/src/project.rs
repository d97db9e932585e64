//! Opening a project.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use butai_scene::AssetId;
use butai_unity::Limits;
use butai_unity::objects::TagManager;
use xxhash_rust::xxh3::Xxh3;

use crate::code::Scripts;
use crate::config::Config;
use crate::files::Files;
use crate::index::facts::{Facts, Reader};
use crate::index::tables::{Content, NONE, NoteKind};
use crate::index::{self, Index, snapshot};
use crate::layout::Layout;
use crate::transaction::journal;
use crate::transaction::lock::Lock;
use crate::{Asset, Error, ErrorKind, Limit, Progress, Result, locate};

/// How a [`Project`] is opened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The folder in which indexes are kept, or `None` to keep none. The default is `BUTAI_CACHE`, or else
    /// `butai` in the user's cache folder.
    pub cache: Option<PathBuf>,
    /// Bounds on what is read, where the project's `butai.toml` sets none.
    pub limits: Limits,
    /// Bounds that win over those of `butai.toml`.
    pub limit_overrides: Vec<Limit>,
    /// The profile that chooses the file behind an address.
    pub profile: Option<String>,
    /// The game's own ways to process assets. The first that takes an asset has it.
    pub processors: Vec<Arc<dyn crate::Processor>>,
    /// Where long work tells how far it is, and learns that it should stop.
    #[doc(hidden)]
    pub progress: Progress,
}

impl Default for Options {
    fn default() -> Self {
        let chosen = std::env::var_os("BUTAI_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let cache = chosen.or_else(|| Some(dirs::cache_dir()?.join("butai")));
        let (limits, limit_overrides, profile, processors, progress) = Default::default();
        Self { cache, limits, limit_overrides, profile, processors, progress }
    }
}

/// A project and its index, as they were when it was opened. Opening writes nothing into the project.
pub struct Project {
    root: PathBuf,
    /// The folder that it was opened from, against which typed paths are tried first.
    pub(crate) start: PathBuf,
    pub(crate) options: Options,
    pub(crate) config: Config,
    limits: Limits,
    pub(crate) layout: Layout,
    pub(crate) index: Index,
    pub(crate) files: Arc<Files>,
    files_read: usize,
    /// The symbolic links among its files and folders, and the files that have further names.
    pub(crate) links: Vec<String>,
    /// Those met while opening. The index holds those of the files' content.
    problems: Vec<Error>,
    pub(crate) notices: Vec<Error>,
    /// Held by a project that was opened for writing.
    pub(crate) lock: Option<Lock>,
    /// The materials by their folded names, made when a model first looks for one.
    pub(crate) materials: OnceLock<foldhash::HashMap<String, Vec<AssetId>>>,
    /// Why some of its files are not seen, found when that first matters.
    pub(crate) unseen: OnceLock<Vec<Error>>,
    /// What git has left off the disk, and the folders above that.
    pub(crate) left_out: OnceLock<Result<foldhash::HashSet<String>>>,
    /// Its C#, read when first asked about.
    pub(crate) scripts: OnceLock<Scripts>,
    pub(crate) former_keys: OnceLock<foldhash::HashSet<String>>,
    pub(crate) native_components: OnceLock<Result<Vec<crate::code::NativeComponent>>>,
}

impl Project {
    /// Opens the project at or above `folder`, or else the only one below it, and brings its index up to date.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(folder, Options::default())
    }

    /// Like [`open`](Self::open), with other options.
    pub fn open_with(folder: impl AsRef<Path>, options: Options) -> Result<Self> {
        let folder = folder.as_ref();
        let start = dunce::canonicalize(folder).map_err(|error| Error::io(folder.display(), &error))?;
        let root = locate::project_root(&start)?;
        let config = Config::read(&root)?;
        Self::open_at(root, start, config, options)
    }

    /// The root of the project that holds `path`. Unlike opening, this never searches downward.
    #[doc(hidden)]
    pub fn root_above(path: &Path) -> Option<PathBuf> {
        locate::root_above(&dunce::canonicalize(path).ok()?).map(Into::into)
    }

    pub(crate) fn open_at(root: PathBuf, start: PathBuf, config: Config, options: Options) -> Result<Self> {
        options.profile.iter().try_for_each(|profile| config.require_profile(profile))?;
        let mut limits = options.limits;
        config.limits.iter().chain(&options.limit_overrides).for_each(|limit| limit.apply(&mut limits));
        let layout = Layout::read(&root, &config);
        let mut settings = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), &layout.roots, layout.is_unity, &layout.rules, limits.file_bytes)
            .hash(&mut settings);
        let (stored, settings) =
            (options.cache.as_ref().map(|cache| snapshot::location(cache, &root)), settings.finish());

        let load = || stored.as_ref().and_then(|path| snapshot::load(path, settings));
        let (old, mut walk) = rayon::join(load, || index::walk(&root, &layout));
        let (index, files_read) = match old {
            Some(old) if old.matches(&walk.listings) => (old, 0),
            old => {
                let reader = Reader { layout: &layout, limits };
                let read = |path: &str, size, buffer: &mut _| match options.progress.step() {
                    Ok(()) => reader.read(&root, path, size, buffer),
                    Err(_) => Facts::of(Content::Unreadable),
                };
                let begin = |files| options.progress.begin("indexing", files);
                let (mut index, files_read) =
                    index::update_counted(&old.unwrap_or_default(), &walk.listings, &layout, begin, read);
                options.progress.require_wanted()?;
                let keep = |path: &Path| {
                    let is_absorbed = index::pending::absorb(&mut index, path);
                    snapshot::save(&index, path, settings).map(|()| is_absorbed.then(|| index::pending::discard(path)))
                };
                if let Some(Err(error)) = stored.as_deref().map(keep) {
                    let cache = options.cache.as_deref().unwrap_or(&root).display();
                    let hint = "the index was not kept; set BUTAI_CACHE to a folder that can be written";
                    walk.problems.push(Error::io(cache, &error).with_hint(hint));
                }
                (index, files_read)
            }
        };
        Ok(Self {
            notices: journal::unfinished(&root).into_iter().chain(crate::check::unfinished_repair(&root)).collect(),
            lock: None,
            materials: OnceLock::new(),
            unseen: OnceLock::new(),
            left_out: OnceLock::new(),
            scripts: OnceLock::new(),
            former_keys: OnceLock::new(),
            native_components: OnceLock::new(),
            root,
            start,
            options,
            config,
            limits,
            layout,
            index,
            files: Files::Disk.into(),
            files_read,
            links: walk.all_links,
            problems: walk.problems,
        })
    }

    /// The project as it is on disk now.
    pub fn reopen(&self) -> Result<Self> {
        let start = if self.start.is_dir() { &self.start } else { &self.root };
        let lock = self.lock.as_ref().map(Lock::renewed);
        Ok(Self { start: start.clone(), lock, ..Self::open_with(&self.root, self.options.clone())? })
    }

    pub(crate) fn with_files(&self, files: Files, index: Index, files_read: usize) -> Self {
        Self {
            root: self.root.clone(),
            start: self.start.clone(),
            options: self.options.clone(),
            config: self.config.clone(),
            limits: self.limits,
            layout: self.layout.clone(),
            index,
            files: files.into(),
            files_read,
            links: Vec::new(),
            problems: self.problems.clone(),
            notices: Vec::new(),
            lock: None,
            materials: OnceLock::new(),
            unseen: OnceLock::new(),
            left_out: OnceLock::new(),
            scripts: OnceLock::new(),
            former_keys: OnceLock::new(),
            native_components: OnceLock::new(),
        }
    }

    /// Fails for a project at a git revision or with unsaved changes, whose files are not those on disk.
    #[doc(hidden)]
    pub fn require_disk(&self) -> Result<()> {
        match *self.files {
            Files::Overlay(_) => Err(Error::new(ErrorKind::Refused, "this needs the project's changes to be saved")),
            _ => self.require_present(),
        }
    }

    /// Fails for a project at a git revision, whose files cannot be changed.
    pub(crate) fn require_present(&self) -> Result<()> {
        if matches!(*self.files, Files::Revision(_)) {
            return Err(Error::new(ErrorKind::Refused, "this needs the project on disk, and not at a git revision"));
        }
        Ok(())
    }

    /// The project's folder, as an absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What it was opened with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Whether this is a Unity project, and not the asset folder of a native game.
    pub fn is_unity(&self) -> bool {
        self.layout.is_unity
    }

    /// Where a further cache is kept beside the index.
    pub(crate) fn cache_file(&self, extension: &str) -> Option<PathBuf> {
        Some(snapshot::location(self.options.cache.as_ref()?, &self.root).with_extension(extension))
    }

    /// The version of Unity that it was last saved with.
    pub(crate) fn editor_version(&self) -> Option<[u32; 3]> {
        let path = "ProjectSettings/ProjectVersion.txt";
        let text = crate::encoding::decode(path, &self.read(path).ok()?).ok()?;
        let mut numbers =
            text.split_once("m_EditorVersion:")?.1.trim_start().split(|letter: char| !letter.is_ascii_digit());
        let mut number = || numbers.next()?.parse().ok();
        Some([number()?, number()?, number().unwrap_or_default()])
    }

    /// Its tags and layers, if it has such settings and they can be read.
    #[doc(hidden)]
    pub fn tag_manager(&self) -> Option<TagManager> {
        TagManager::read(&self.at_path(TagManager::PATH)?.document().ok()?)
    }

    /// The bounds on what is read.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The properties that `butai.toml` calls save noise, each as `Type.property` with `*` for anything.
    #[doc(hidden)]
    pub fn noise_patterns(&self) -> &[String] {
        &self.config.noise.written
    }

    /// The built-in rules for save noise, with the project's own.
    #[doc(hidden)]
    pub fn noise_rules(&self) -> butai_unity::noise::Rules<'_> {
        butai_unity::noise::Rules::new(&self.config.noise)
    }

    /// How many files had changed, and were read to bring the index up to date.
    pub fn files_read(&self) -> usize {
        self.files_read
    }

    /// How many distinct references the assets hold, those to Unity's built-in assets aside.
    pub fn reference_count(&self) -> usize {
        self.index.links.len()
    }

    /// Every file and folder that has a GUID, folder by folder.
    pub fn assets(&self) -> impl Iterator<Item = Asset<'_>> + Clone {
        self.files().filter(|asset| asset.guid().is_some())
    }

    /// Every file and folder, with a GUID or without, folder by folder. Metas are not listed themselves.
    pub fn files(&self) -> impl Iterator<Item = Asset<'_>> + Clone {
        self.rows().filter(|asset| asset.row().file != NONE)
    }

    /// Like [`files`](Self::files), with the metas that have no file.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Asset<'_>> + Clone {
        (0..self.index.assets.len() as u32).map(|row| Asset::new(self, row))
    }

    /// The asset with this GUID. Of several, the first by folder and name.
    pub fn asset(&self, guid: AssetId) -> Option<Asset<'_>> {
        self.holders(guid).next()
    }

    /// Every asset with this GUID. A sound project has at most one.
    pub fn holders(&self, guid: AssetId) -> impl Iterator<Item = Asset<'_>> {
        self.claimants(guid).filter(|asset| asset.row().file != NONE)
    }

    /// Like [`holders`](Self::holders), with the metas that have no file.
    pub(crate) fn claimants(&self, guid: AssetId) -> impl Iterator<Item = Asset<'_>> {
        self.index.claims_to(guid).iter().map(|claim| Asset::new(self, claim.asset))
    }

    /// The files that could not be indexed in full, and the GUIDs that several share, sorted by path.
    ///
    /// Indexing does not parse, so damaged syntax shows only when a file is opened or checked.
    pub fn problems(&self) -> Vec<Error> {
        let mut problems = self.file_problems();
        for claims in self.index.claims.chunk_by(|a, b| a.guid == b.guid).filter(|claims| claims.len() > 1) {
            let guid = AssetId::from_bytes(claims[0].guid);
            let mut holders = self.holders(guid);
            let Some(first) = holders.next() else { continue };
            // A download answers only where nothing else does.
            let hint = match first.area() {
                crate::Area::PackageCache => "update or remove one of the packages, or embed it",
                _ => "run `butai check --fix` to give the copy a new GUID",
            };
            let first = first.path();
            problems.extend(holders.map(|other| {
                Error::new(ErrorKind::Invalid, format!("the GUID {guid} also belongs to {first}, which answers to it"))
                    .in_file(other.meta_path().unwrap_or_default(), None)
                    .with_hint(hint)
            }));
        }
        problems.sort_by(|a, b| (a.path(), a.line()).cmp(&(b.path(), b.line())));
        problems
    }

    /// The problems that can hide an asset, or its GUID, address or labels.
    #[doc(hidden)]
    pub fn naming_problems(&self) -> Vec<Error> {
        let gives_names = |path: &str| {
            path == crate::config::CONFIG_FILE && !self.is_unity()
                || self.layout.asset_of_meta(path).is_some()
                // An Addressables group that cannot be read cannot be told from other such files.
                || self.is_unity() && path.starts_with("Assets/") && crate::paths::has_extension(path, &["asset"])
        };
        self.file_problems().into_iter().filter(|it| it.path().is_some_and(gives_names)).collect()
    }

    /// Those of the manifests and of listing folders.
    pub(crate) fn open_problems(&self) -> impl Iterator<Item = &Error> {
        self.layout.problems.iter().chain(&self.problems)
    }

    pub(crate) fn file_problems(&self) -> Vec<Error> {
        let mut problems: Vec<_> = self.open_problems().cloned().collect();
        for file in &self.index.files {
            for note in self.index.notes[file.notes.rows()].iter().filter(|note| note.kind() == NoteKind::Problem) {
                let (cause, hint) = self.index.str(note.text).split_once('\n').unwrap_or_default();
                let place = Error::new(ErrorKind::Invalid, cause)
                    .in_file(self.index.path_of(file), Some(note.line).filter(|&it| it > 0));
                problems.push(place.with_hint(hint));
            }
        }
        problems
    }

    /// Whether `path` is a file or a link to one, even if the project ignores it.
    pub(crate) fn is_file(&self, path: &str) -> bool {
        self.files.overlay().size(&self.root, path).is_ok()
    }

    /// The content of a file of the project.
    pub(crate) fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        self.files.read(&self.root, path)
    }
}

impl std::fmt::Debug for Project {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Project({})", self.root.display())
    }
}
