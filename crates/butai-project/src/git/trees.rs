//! The files of a revision, with those of each submodule at the commit that the revision records.
//!
//! All paths are from the top of the outermost repository, but for those that a [`Repository`] gives to its git.

use std::io;

use foldhash::HashSet;

use super::blobs::Blobs;
use super::gap::{Cause, Gap};
use super::submodules::{Tracked, in_submodule};
use super::{Environment, Git, records};
use crate::{AssetType, Project, Result, paths};

/// A file's content in one of the repositories. Two are equal if their content is.
#[derive(Clone, Eq)]
pub(super) struct Blob {
    repository: usize,
    pub id: String,
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

pub(super) enum Entry {
    File {
        blob: Blob,
        is_on_disk: bool,
    },
    Link(Blob),
    /// A submodule at this commit. Its own entries are listed too, unless it is a gap.
    Submodule(String),
}

/// One repository, and the folders in it that are of interest.
pub(super) struct Repository {
    pub git: Git,
    number: usize,
    path: String,
    folders: Vec<String>,
    pathspecs: Vec<String>,
    pub tracked: Tracked,
}

/// The repositories that have been entered, and the paths for which none could be.
#[derive(Default)]
pub(super) struct Trees {
    stores: Vec<(Git, Blobs)>,
    pub gaps: Vec<(String, Cause)>,
}

impl Repository {
    /// What git prints for `command`, within the folders.
    pub fn run(&self, command: &[&str]) -> Result<Vec<u8>> {
        self.git.run_on(command, &self.pathspecs).map_err(|error| self.blame(error))
    }

    pub fn blame(&self, error: crate::Error) -> crate::Error {
        if self.path.is_empty() { error } else { in_submodule(error, &self.path) }
    }

    pub fn outer_path(&self, path: &str) -> String {
        paths::join(&self.path, path)
    }

    pub fn blob(&self, id: &str) -> Blob {
        Blob { repository: self.number, id: id.into() }
    }
}

impl Trees {
    /// Starts on the outermost repository.
    pub fn open(&mut self, git: Git, folders: Vec<String>) -> Result<Repository> {
        self.add(git, String::new(), folders)
    }

    /// Goes on into `git`, the submodule at `path` in `outer`.
    pub fn enter(&mut self, outer: &Repository, path: &str, git: Git) -> Result<Repository> {
        let inside =
            |folder: &String| paths::below(folder, path).or(paths::below(path, folder).and(Some(""))).map(Into::into);
        let (folders, path) = (outer.folders.iter().filter_map(inside).collect(), outer.outer_path(path));
        self.add(git, path.clone(), folders).map_err(|error| in_submodule(error, &path))
    }

    fn add(&mut self, git: Git, path: String, folders: Vec<String>) -> Result<Repository> {
        let pathspecs = git.pathspecs(folders.iter().map(String::as_str));
        let tracked =
            if git.environment == Environment::NoWorkTree { Tracked::default() } else { git.tracked(&pathspecs)? };
        self.stores.push((git.clone(), Blobs::new(git.clone())));
        Ok(Repository { git, number: self.stores.len() - 1, path, folders, pathspecs, tracked })
    }

    /// The repository with the `commit` that `tree` records at `path`. If there is none, that is a gap.
    pub fn submodule(
        &mut self,
        outer: &Repository,
        tree: &str,
        path: &str,
        commit: &str,
    ) -> Result<Option<Repository>> {
        let has_commit = |git: &Git| git.tree_of(commit).is_ok();
        let former = || outer.git.former_submodule(tree, path).filter(has_commit);
        let found = match outer.git.submodule(path) {
            Some(git) if has_commit(&git) => Ok(git),
            Some(_) => former().ok_or_else(|| Cause::NotFetched(commit.into())),
            // Git may have its files, but beside a disk that lacks them they would all seem deleted.
            None if outer.tracked.submodules.contains(path) => Err(Cause::NotCheckedOut),
            None => former().ok_or(Cause::Removed),
        };
        let found = found.map_err(|cause| self.gaps.push((outer.outer_path(path), cause)));
        found.ok().map(|git| self.enter(outer, path, git)).transpose()
    }

    /// What `tree` holds. A file is said to be on disk only with `compare`, and if git knows that it is the same.
    pub fn list(&mut self, repository: &Repository, tree: &str, compare: bool) -> Result<Vec<(String, Entry)>> {
        let is_compared = compare && repository.git.environment != Environment::NoWorkTree;
        // This may name unchanged files too, which only costs reading them from git.
        let differing = ["diff-index", "--name-only", "--no-renames", "--ignore-submodules", "-z", tree];
        let (listed, changed) = rayon::join(
            || repository.run(&["ls-tree", "-r", "-z", tree]),
            || if is_compared { repository.run(&differing) } else { Ok(Vec::new()) },
        );
        let (listed, changed, mut entries) = (listed?, changed?, Vec::new());
        let changed: HashSet<_> =
            records(&changed).chain(repository.tracked.unwatched.iter().map(String::as_str)).collect();
        for (details, path) in records(&listed).filter_map(|record| record.split_once('\t')) {
            let id = details.rsplit(' ').next().unwrap_or_default();
            let entry = match details.split(' ').next() {
                Some("160000") => {
                    if let Some(inner) = self.submodule(repository, tree, path, id)? {
                        entries.extend(self.list(&inner, id, compare)?);
                    }
                    Entry::Submodule(id.into())
                }
                Some("120000") => Entry::Link(repository.blob(id)),
                _ => Entry::File { blob: repository.blob(id), is_on_disk: is_compared && !changed.contains(path) },
            };
            entries.push((repository.outer_path(path), entry));
        }
        Ok(entries)
    }

    /// The content of the file at `path`, through the Git LFS of its own repository where that can be had.
    pub fn read(&self, blob: &Blob, path: &str) -> io::Result<Vec<u8>> {
        let (git, blobs) = &self.stores[blob.repository];
        Ok(git.through_lfs(blobs.read(&blob.id)?, is_worth_fetching(path)))
    }

    /// The gaps that were met below the top of `git`, and the parts of `project` that do not lie there. It fails if
    /// one holds the whole project.
    pub fn gaps_of(&self, project: &Project, git: &Git) -> Result<Vec<Gap>> {
        let from_root = |path: &str| paths::relative(project.root(), &git.top().join(path));
        let gap = |(path, cause): &(String, Cause)| Some(Gap { path: from_root(path)?, cause: cause.clone() });
        let mut gaps: Vec<_> = self.gaps.iter().filter_map(gap).collect();
        if let Some(whole) = gaps.iter().find(|gap| gap.path.split('/').all(|part| matches!(part, "" | ".."))) {
            return Err(whole.failure("so the project cannot be read as it was"));
        }
        if project.root().starts_with(git.top()) {
            let outside = project.own_roots().filter(|root| project.part_in(git, root).is_none());
            gaps.extend(outside.map(|root| Gap { path: root.into(), cause: Cause::Outside }));
        } else {
            gaps.extend(from_root("").map(|path| Gap { path, cause: Cause::Superproject }));
        }
        gaps.sort();
        gaps.dedup_by(|later, first| later.path == first.path);
        Ok(gaps)
    }
}

/// Nothing is read from pictures, sounds and the like, so they are not worth a download.
pub(super) fn is_worth_fetching(path: &str) -> bool {
    use AssetType::{Audio, Font, Plugin, Texture, Video};
    !matches!(AssetType::of_name(path), Texture | Audio | Video | Font | Plugin)
}
