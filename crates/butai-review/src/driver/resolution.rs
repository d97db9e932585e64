//! Settling the conflicts of a file on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{fs, io};

use butai_project::{Error, ErrorKind, Git, Result, Transaction};

use super::authors::{Authors, Maker};
use super::bases::{self, Kept};
use super::stages::{self, Stages};
use super::survivor::Survivor;
use super::{attributes, is_opaque};
use crate::merge::{self, Choices, Conflict, ConflictKind, Conflicted, Options, Side, Versions};

/// The files that git has as unmerged in the repository around `folder`, or with `only_below` in that folder.
/// If there are none, Unity's files below `folder` that hold markers. The paths are absolute and sorted.
pub fn conflicted_files(folder: &Path, only_below: bool) -> Result<Vec<PathBuf>> {
    let folder = dunce::canonicalize(folder).map_err(|error| Error::io(folder.display(), &error))?;
    let mut found = match Git::discover(&folder) {
        Ok(git) => stages::unmerged(&git, if only_below { &folder } else { git.top() })?,
        // Only git knows of a conflict that left no markers.
        Err(error)
            if folder.ancestors().any(|above| above.join(".git/index").exists() || above.join(".git").is_file()) =>
        {
            return Err(error.with_hint("`git status` shows what is wrong; or name the file to resolve"));
        }
        Err(_) => Vec::new(),
    };
    let mut pending = if found.is_empty() { vec![folder] } else { Vec::new() };
    while let Some(folder) = pending.pop() {
        let is_project = folder.join("ProjectSettings").is_dir();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_marked =
                |text: Vec<u8>| text.starts_with(b"<<<<<<<") || memchr::memmem::find(&text, b"\n<<<<<<<").is_some();
            match entry.file_type() {
                _ if name.starts_with('.') || (is_project && ["Library", "Temp"].contains(&&*name)) => {}
                Ok(kind) if kind.is_dir() => pending.push(entry.path()),
                Ok(kind) if kind.is_file() && attributes::extension_of(&name).is_some() => {
                    found.extend(
                        Some(entry.path())
                            .filter(|path| fs::read(path).is_ok_and(|it| !is_opaque(&it) && is_marked(it))),
                    );
                }
                _ => {}
            }
        }
    }
    found.sort();
    Ok(found)
}

/// Where the conflicts come from.
enum Source {
    /// There are none.
    Settled,
    /// The markers in the file, with whatever was edited by hand around them.
    Markers(Conflicted),
    /// The three versions, since the file is as the merge left it.
    Stages(Versions<Vec<u8>>),
    /// Git's versions, of which one must be taken whole, and why.
    Whole(Versions<Option<Vec<u8>>>, &'static str),
}

/// A file whose conflicts are being settled. Opening one writes nothing.
pub struct Resolution<'a> {
    file: PathBuf,
    name: String,
    /// The repository that has the file as unmerged.
    git: Option<Git>,
    survivor: Option<Survivor>,
    /// The cache folder and the base, if that came from there.
    kept: Option<(PathBuf, Vec<u8>)>,
    options: Options<'a>,
    source: Source,
    /// What was last read or written; `None` for no file.
    on_disk: Option<Vec<u8>>,
    result: Option<Vec<u8>>,
    conflicts: Vec<Conflict>,
    authors: OnceLock<Option<Mutex<Authors>>>,
}

fn is_whole(conflict: &Conflict) -> bool {
    conflict.kind == ConflictKind::File
}

fn read(file: &Path, name: &str) -> Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| Error::io(name, &error)),
    }
}

impl<'a> Resolution<'a> {
    /// Finds the conflicts of `file`, which messages call `name`. The base is `base`, or else git's, or else the
    /// one that a [`FileMerge`](super::FileMerge) kept in `cache`.
    pub fn open(
        file: &Path,
        name: &str,
        base: Option<Vec<u8>>,
        cache: Option<&Path>,
        mut options: Options<'a>,
    ) -> Result<Self> {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = dunce::canonicalize(folder).unwrap_or(folder.into()).join(file.file_name().unwrap_or_default());
        if let Ok(metadata) = fs::metadata(&file) {
            options.limits.check_size(metadata.len()).map_err(|error| Error::unreadable(name, &error))?;
        }
        let git = file.ancestors().find(|it| it.is_dir()).and_then(|folder| Git::discover(folder).ok());
        let stages = git.as_ref().map(|git| Stages::read(git, &file)).transpose()?.flatten();
        let (git, on_disk, mut kept) = (git.filter(|_| stages.is_some()), read(&file, name)?, None);
        let survivor = stages.as_ref().and_then(Stages::survivor);
        let source = match (on_disk.clone(), stages) {
            (None, None) => {
                let error = Error::new(ErrorKind::Io, "there is no such file").in_file(name, None);
                return Err(error.with_hint("`butai resolve --list` shows the files that have conflicts"));
            }
            (None, Some(_)) => Source::Settled,
            (Some(text), Some(stages)) => Source::in_git(name, text, base, stages, &options)?,
            (Some(text), None) => {
                let found = cache.filter(|_| base.is_none()).and_then(|cache| bases::find(cache, &file, &text));
                kept = cache.zip(found.as_ref()).map(|(cache, found)| (cache.into(), found.base.clone()));
                match found {
                    // The same merge again lists the same conflicts, under the numbers that the user has seen.
                    Some(Kept { base, sides: Some([ours, theirs]) }) => {
                        options.marker_size = Conflicted::marker_size(&text).unwrap_or(options.marker_size);
                        Source::Stages(Versions { base, ours, theirs })
                    }
                    found => Source::marked(name, text, base.or(found.map(|it| it.base)), Vec::new())?,
                }
            }
        };
        let mut this = Self {
            file,
            name: name.into(),
            git,
            survivor,
            kept,
            options,
            source,
            on_disk,
            result: None,
            conflicts: Vec::new(),
            authors: OnceLock::new(),
        };
        (this.result, this.conflicts) = this.outcome(&this.options.choices)?;
        Ok(this)
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The conflicts that are open.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The commits that made our and their side of a conflict, where git can tell.
    pub fn makers(&self, conflict: &Conflict) -> [Option<Maker>; 2] {
        let authors = self.authors.get_or_init(|| Some(Authors::of(self.git.as_ref()?, &self.file)?.into()));
        authors
            .as_ref()
            .map(|authors| authors.lock().unwrap_or_else(PoisonError::into_inner).makers(conflict))
            .unwrap_or_default()
    }

    /// Whether it is one of Unity's text files by its name, and no script, image or other file.
    pub fn is_unitys(&self) -> bool {
        attributes::extension_of(&self.file.file_name().unwrap_or_default().to_string_lossy()).is_some()
    }

    /// What was last read or written.
    pub(crate) fn on_disk(&self) -> Option<&[u8]> {
        self.on_disk.as_deref()
    }

    /// What [`save`](Self::save) would write.
    pub(crate) fn result(&self) -> Option<&[u8]> {
        self.result.as_deref()
    }

    /// Whether git has the file as unmerged.
    pub fn is_unmerged(&self) -> bool {
        self.git.is_some()
    }

    /// Whether conflicts are known only by their lines, for want of a base or of two sound sides.
    pub fn is_by_line(&self) -> bool {
        matches!(&self.source, Source::Markers(marked) if marked.is_by_line())
    }

    /// Whether [`save`](Self::save) would change the file. Before any choice, that means that merging by object
    /// has done better than what is in the file.
    pub fn is_unsaved(&self) -> bool {
        self.result != self.on_disk
    }

    /// Settles some conflicts, and with `rest` all others. If that is refused, none is settled.
    pub fn choose(&mut self, some: &[(Conflict, Side)], rest: Option<Side>) -> Result<()> {
        let mut choices = self.options.choices.clone();
        let was_whole = self.conflicts.iter().any(is_whole);
        some.iter().for_each(|(conflict, side)| choices.choose(conflict, *side));
        loop {
            let (result, conflicts) = self.outcome(&choices)?;
            // A blanket choice would settle this too, by silently dropping all of one side.
            if let Some(whole) = conflicts.iter().find(|conflict| is_whole(conflict) && !was_whole) {
                let error = Error::new(ErrorKind::Refused, format!("these choices do not fit: {}", whole.property));
                return Err(error.in_file(&self.name, None).with_hint("give conflicts that belong together one side"));
            }
            match rest.filter(|_| !conflicts.is_empty()) {
                Some(side) => conflicts.iter().for_each(|conflict| choices.choose(conflict, side)),
                None => {
                    (self.options.choices, self.result, self.conflicts) = (choices, result, conflicts);
                    return Ok(());
                }
            }
        }
    }

    /// The file's content under these choices, and the conflicts that they leave.
    fn outcome(&self, choices: &Choices) -> Result<(Option<Vec<u8>>, Vec<Conflict>)> {
        let mut options = self.options.clone();
        options.choices = choices.clone();
        let written = |merged: merge::Merged| (Some(merged.bytes), merged.conflicts);
        Ok(match &self.source {
            Source::Settled => (self.on_disk.clone(), Vec::new()),
            Source::Markers(marked) => written(marked.settle(&options)?),
            Source::Stages(files) => written(merge::merge(files.as_ref().map(Vec::as_slice), &options)),
            Source::Whole(files, cause) => match Conflicted::choose_whole(files, cause, choices) {
                Ok(side) => (files[side].clone(), Vec::new()),
                Err(conflict) => (self.on_disk.clone(), vec![*conflict]),
            },
        })
    }

    /// Writes the file with the choices so far, and markers for what is left. It refuses if someone else has
    /// changed the file meanwhile.
    pub fn save(&mut self) -> Result<()> {
        Self::save_all([self]).map(drop)
    }

    /// Saves the `files` of each project as one transaction, once none is refused. The result is a list of warnings.
    #[doc(hidden)]
    pub fn save_all<'f>(files: impl IntoIterator<Item = &'f mut Self>) -> Result<Vec<Error>>
    where
        'a: 'f,
    {
        let mut projects: BTreeMap<PathBuf, (Transaction, Vec<&mut Self>)> = BTreeMap::new();
        let mut outside = Vec::new();
        for file in files.into_iter().filter(|file| file.is_unsaved()) {
            file.require_replaceable()?;
            let Some((empty, path)) = Transaction::around(&file.file) else {
                outside.push(file);
                continue;
            };
            let (transaction, members) = projects.entry(empty.root().into()).or_insert((empty, Vec::new()));
            match &file.result {
                Some(bytes) => transaction.replace(&path, file.on_disk.as_deref(), &**bytes)?,
                None => transaction.remove(&path)?,
            }
            members.push(file);
        }
        let mut warnings = Vec::new();
        for (transaction, members) in projects.into_values() {
            warnings.extend(transaction.commit("settling of conflicts")?);
            members.into_iter().for_each(Self::mark_saved);
        }
        for file in outside {
            let written = match &file.result {
                Some(bytes) => butai_project::write_atomically(&file.file, bytes),
                None => butai_project::retry::remove_file(&file.file),
            };
            written.map_err(|error| Error::io(&file.name, &error))?;
            file.mark_saved();
        }
        Ok(warnings)
    }

    fn require_replaceable(&self) -> Result<()> {
        if read(&self.file, &self.name)? != self.on_disk {
            let error = Error::new(ErrorKind::Refused, "the file was changed meanwhile, and is left as it is");
            return Err(error.in_file(&self.name, None).with_hint("run `butai resolve` again"));
        }
        if fs::metadata(&self.file).is_ok_and(|file| file.permissions().readonly()) {
            let error = Error::new(ErrorKind::Io, "the file is read-only");
            return Err(error.in_file(&self.name, None).with_hint("check it out, or make it writable"));
        }
        Ok(())
    }

    fn mark_saved(&mut self) {
        if let (Some((cache, base)), Some(bytes)) = (&self.kept, &self.result) {
            bases::keep(cache, &self.file, bytes, Versions { base, ours: &[], theirs: &[] });
        }
        self.on_disk.clone_from(&self.result);
    }

    /// If the file is kept although one side deleted it, brings back and stages its meta, or a meta's asset, which
    /// git has deleted without asking. Gives that file's path from the top of the repository.
    pub fn restore_partner(&self) -> Result<Option<String>> {
        let is_kept = self.conflicts.is_empty() && !self.is_unsaved() && self.result.is_some();
        let kept = self.git.as_ref().zip(self.survivor.as_ref()).filter(|_| is_kept);
        kept.map_or(Ok(None), |(git, survivor)| survivor.restore_partner(git))
    }

    /// Tells git that the file is merged, if it is unmerged there and saved without conflicts.
    pub fn stage(&mut self) -> Result<()> {
        if let Some(git) = self.git.as_ref().filter(|_| self.conflicts.is_empty() && !self.is_unsaved()) {
            git.run(["add".as_ref(), "--".as_ref(), self.file.as_os_str()])?;
            self.git = None;
        }
        Ok(())
    }
}

impl Source {
    fn marked(name: &str, text: Vec<u8>, base: Option<Vec<u8>>, originals: Vec<Vec<u8>>) -> Result<Self> {
        if super::is_binary(&text) {
            return Ok(Self::Settled);
        }
        let marked = Conflicted::read_beside(name, text, base, originals)?;
        Ok(if marked.has_markers() { Self::Markers(marked) } else { Self::Settled })
    }

    fn in_git(name: &str, text: Vec<u8>, base: Option<Vec<u8>>, stages: Stages, options: &Options<'_>) -> Result<Self> {
        let is_untouched = stages.is_untouched(&text);
        let has_finer_markers = Conflicted::sides(&text).is_some_and(|sides| !stages.are_sides(&sides));
        let mut files = stages.files;
        files.base = base.or(files.base);
        let present = || [&files.base, &files.ours, &files.theirs].into_iter().flatten();
        if is_untouched {
            let (Some(ours), Some(theirs)) = (&files.ours, &files.theirs) else {
                return Ok(Self::Whole(files, "only one side has the file"));
            };
            if is_opaque(ours) || is_opaque(theirs) {
                return Ok(Self::Whole(files, "a side is binary or an LFS pointer, and can only be taken whole"));
            }
            let versions = Versions { base: files.base.as_deref().unwrap_or_default(), ours, theirs };
            let is_unmergeable = || merge::merge(versions, options).conflicts.iter().any(is_whole);
            // Where objects cannot be merged, as in a script, git's markers keep more than one whole side would.
            let is_pointer = text.starts_with(b"version https://git-lfs");
            if has_finer_markers && !is_pointer && is_unmergeable() {
                let marked = Conflicted::read_beside(name, text, None, present().cloned().collect())?;
                if marked.has_sound_sides() {
                    return Ok(Self::Markers(marked));
                }
            }
            return Ok(Self::Stages(versions.map(<[u8]>::to_vec)));
        }
        Self::marked(name, text, files.base.clone(), present().cloned().collect())
    }
}
