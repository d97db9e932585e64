//! The files in which two states of a project differ.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{fs, io};

use foldhash::HashMap;

use super::Git;
use super::comparison::{Comparison, Stored};
use super::gap::{Cause, Gap};
use super::trees::{Blob, Trees, is_worth_fetching};
use crate::{Error, Project, Result, config, paths};

/// The files that differ between two revisions, or a revision and the disk, by their paths from the project's
/// root. A side is 0 for the old and 1 for the new.
pub struct ChangedFiles<'p> {
    project: &'p Project,
    git: Git,
    trees: Arc<Trees>,
    files: BTreeMap<String, [Stored; 2]>,
    gaps: Vec<Gap>,
    /// What a sparse checkout leaves off the disk, if that is the new side.
    sparse: HashMap<String, Blob>,
}

impl Project {
    /// The files in the project's folder and its local packages that differ between two revisions, those in
    /// submodules too. Without `new`, `old` is compared with the disk, and files that git neither tracks nor ignores
    /// count as added.
    #[doc(hidden)]
    pub fn changed_files(&self, old: &str, new: Option<&str>) -> Result<ChangedFiles<'_>> {
        let git = self.git_for_revisions()?;
        let (old, new) = (git.tree_of(old)?, new.map(|name| git.tree_of(name)).transpose()?);
        let mut roots = self.layout.local_packages(self.root());
        for tree in std::iter::once(&old).chain(&new) {
            let former = self.layout_at(&git, tree)?.into_iter().flat_map(|layout| layout.roots);
            roots.extend(former.filter(|root| root.area == crate::Area::Package).map(|root| root.path));
        }
        roots.retain(|package| package.starts_with(".."));
        roots.extend(self.own_roots().filter(|root| root.starts_with("..")).chain([""]).map(Into::into));
        let folders: Vec<_> = roots.iter().filter_map(|root| Some(self.part_in(&git, root)?.0)).collect();
        let mut comparison = Comparison::default();
        let repository = comparison.trees.open(git.clone(), folders.clone())?;
        comparison.compare(&repository, &old, new.as_deref())?;

        let Comparison { mut trees, files, links, sparse } = comparison;
        let from_root = |path: &str| paths::relative(self.root(), &git.top().join(path));
        // What a link leads to shows under its own path, if that is among the folders.
        let leads_away = |link: &String| {
            let target = dunce::canonicalize(git.top().join(link)).ok().and_then(|real| git.path_from_top(&real, ""));
            from_root(link).is_some_and(|path| self.index.file_at(&path).is_some())
                && !target.is_some_and(|target| folders.iter().any(|folder| paths::below(&target, folder).is_some()))
        };
        trees.gaps.extend(links.into_iter().filter(leads_away).map(|link| (link, Cause::Link)));
        let changed = files.into_iter().filter(|(_, [old, new])| old != new);
        // The submodule that holds the project is no file of it.
        let changed = changed.filter(|(path, _)| !self.root().starts_with(git.top().join(path)));
        let files = changed.filter_map(|(path, sides)| Some((from_root(&path)?, sides))).collect();
        let sparse = sparse.into_iter().filter_map(|(path, blob)| Some((from_root(&path)?, blob))).collect();
        Ok(ChangedFiles { project: self, gaps: trees.gaps_of(self, &git)?, git, trees: trees.into(), files, sparse })
    }

    /// A test for the paths at or below what was typed: a path, a glob, a GUID or an address. An asset's meta
    /// passes with it.
    #[doc(hidden)]
    pub fn path_test(&self, typed: &str) -> impl Fn(&str) -> bool + use<> {
        let mut meant = self.spellings(typed);
        // What is typed in a subfolder means what is in that folder, even if the root has the same name.
        if meant.first().is_some_and(|it| self.root().join(it).exists()) {
            meant.truncate(1);
        }
        meant.extend(self.find(typed).ok().map(|asset| asset.path()));
        let globs =
            typed.contains(['*', '?']).then(|| config::globs(meant.iter().map(String::as_str).chain([typed])).ok());
        let (globs, metas): (_, Vec<_>) = (globs.flatten(), meant.iter().map(|it| self.layout.meta_of(it)).collect());
        move |path| {
            meant.iter().chain(&metas).any(|it| it == path || paths::below(path, it).is_some())
                || globs.as_ref().is_some_and(|globs| globs.is_match(path))
        }
    }
}

impl ChangedFiles<'_> {
    /// The paths that a side has, sorted.
    pub fn paths(&self, side: usize) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str).filter(move |path| self.has(side, path))
    }

    /// Whether the file differs, and this side has it.
    pub fn has(&self, side: usize, path: &str) -> bool {
        self.files.get(path).and_then(|sides| sides.get(side)).is_some_and(|it| *it != Stored::Absent)
    }

    /// The commit that a side has at `path`, if that is a submodule there.
    pub fn commit(&self, side: usize, path: &str) -> Option<&str> {
        if let Stored::Commit(commit) = self.files.get(path)?.get(side)? { Some(commit) } else { None }
    }

    /// What could not be compared.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The project on disk with the files that a sparse checkout leaves out, if there are any. Without its prefabs, a
    /// scene would seem to have lost their objects.
    pub fn whole_work_tree(&self) -> Result<Option<Project>> {
        (!self.sparse.is_empty()).then(|| self.project.completed(self.trees.clone(), self.sparse.clone())).transpose()
    }

    /// The content of a file on one side, through Git LFS where that can be had. Pictures and sounds are not
    /// downloaded. A link reads as its target, and a submodule as its commit.
    pub fn read(&self, side: usize, path: &str) -> Result<Vec<u8>> {
        let on_disk = self.project.root().join(path);
        let bytes = match self.files.get(path).and_then(|sides| sides.get(side)) {
            Some(Stored::Blob(blob)) => self.trees.read(blob, path),
            Some(Stored::Commit(id)) => Ok(id.clone().into()),
            Some(Stored::Disk) => match fs::read_link(&on_disk) {
                Ok(target) => Ok(target.into_os_string().into_encoded_bytes()),
                Err(_) => fs::read(on_disk).map(|bytes| self.through_lfs(bytes, path)),
            },
            _ => Err(io::ErrorKind::NotFound.into()),
        };
        bytes.map_err(|error| Error::io(path, &error))
    }

    /// Each submodule has an LFS store and a server of its own.
    fn through_lfs(&self, bytes: Vec<u8>, path: &str) -> Vec<u8> {
        let from_top = self.git.path_from_top(self.project.root(), path).unwrap_or_default();
        let submodule = paths::ancestors(&from_top).find_map(|folder| self.git.submodule(folder));
        submodule.as_ref().unwrap_or(&self.git).through_lfs(bytes, is_worth_fetching(path))
    }
}
