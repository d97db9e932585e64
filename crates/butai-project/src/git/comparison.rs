//! Comparing two trees, or a tree and the disk, through all submodules.

use std::collections::BTreeMap;

use super::gap::Cause;
use super::trees::{Blob, Entry, Repository, Trees};
use super::{Git, PATHS_AT_ONCE, records};
use crate::Result;

/// One side of a changed file.
#[derive(Clone, PartialEq, Default)]
pub(super) enum Stored {
    #[default]
    Absent,
    Disk,
    Blob(Blob),
    /// A submodule, at this commit.
    Commit(String),
}

impl Git {
    /// The id of the tree of `HEAD`, which is the empty tree before the first commit.
    pub fn head_tree(&self) -> Result<String> {
        self.tree_of("HEAD").or_else(|_| self.empty_tree())
    }

    fn empty_tree(&self) -> Result<String> {
        self.text(["hash-object", "-t", "tree", "--stdin"])
    }
}

/// What has been found to differ so far, by paths from the top of the outermost repository.
#[derive(Default)]
pub(super) struct Comparison {
    pub trees: Trees,
    pub files: BTreeMap<String, [Stored; 2]>,
    pub links: Vec<String>,
    pub sparse: Vec<(String, Blob)>,
}

impl Comparison {
    fn set(&mut self, path: String, side: usize, stored: Stored) {
        self.files.entry(path).or_default()[side] = stored;
    }

    /// Adds what differs from the tree `old` to the tree `new`, or else to the disk.
    pub fn compare(&mut self, repository: &Repository, old: &str, new: Option<&str>) -> Result<()> {
        let (mut files, tracked) = (own_changes(repository, old, new)?, &repository.tracked);
        self.links.extend(tracked.links.iter().map(|path| repository.outer_path(path)));
        if new.is_none() {
            let unwatched = tracked.unwatched.iter().map(|path| (repository.outer_path(path), Cause::Unwatched));
            self.trees.gaps.extend(unwatched);
            self.sparse
                .extend(tracked.sparse.iter().map(|(path, id)| (repository.outer_path(path), repository.blob(id))));
            // A submodule's work tree can differ even where its commit does not.
            for path in &tracked.submodules {
                files.entry(path.clone()).or_insert_with(|| [Stored::Disk, Stored::Disk]);
            }
        }
        for (path, sides) in files {
            match new {
                None if tracked.submodules.contains(&path) => self.in_work_tree(repository, &path, old, &sides[0])?,
                _ => self.in_commits(repository, &path, [Some(old), new], &sides)?,
            }
            let present = sides.into_iter().enumerate().filter(|(_, stored)| *stored != Stored::Absent);
            present.for_each(|(side, stored)| self.set(repository.outer_path(&path), side, stored));
        }
        Ok(())
    }

    /// Compares the work tree of the submodule at `path` with what `tree` had there.
    fn in_work_tree(&mut self, outer: &Repository, path: &str, tree: &str, was: &Stored) -> Result<()> {
        let Some(git) = outer.git.submodule(path) else {
            self.trees.gaps.push((outer.outer_path(path), Cause::NotCheckedOut));
            return Ok(());
        };
        let inner = self.trees.enter(outer, path, git)?;
        let base = match was {
            Stored::Commit(commit) if inner.git.tree_of(commit).is_ok() => Ok(commit.clone()),
            Stored::Commit(commit) => match self.trees.submodule(outer, tree, path, commit)? {
                Some(former) => self.add_all(&former, commit, 0).and_then(|()| inner.git.empty_tree()),
                // The edits since its last commit can still be shown.
                None => inner.git.head_tree(),
            },
            Stored::Disk => inner.git.head_tree(),
            Stored::Absent | Stored::Blob(_) => inner.git.empty_tree(),
        };
        self.compare(&inner, &base.map_err(|error| inner.blame(error))?, None)
    }

    /// Compares the commits that `trees` record at `path`, if it is a submodule in either.
    fn in_commits(
        &mut self,
        outer: &Repository,
        path: &str,
        trees: [Option<&str>; 2],
        sides: &[Stored; 2],
    ) -> Result<()> {
        let mut found = Vec::new();
        for (side, (stored, tree)) in sides.iter().zip(trees).enumerate() {
            if let (Stored::Commit(commit), Some(tree)) = (stored, tree) {
                // Beside a side that is not known, all files of the other would seem added or removed.
                let Some(inner) = self.trees.submodule(outer, tree, path, commit)? else { return Ok(()) };
                found.push((inner, commit, side));
            }
        }
        match &found[..] {
            [(first, old, _), (second, new, _)] if first.git.top() == second.git.top() => {
                self.compare(first, old, Some(new))
            }
            _ => found.iter().try_for_each(|(inner, commit, side)| self.add_all(inner, commit, *side)),
        }
    }

    /// Gives one side all the files of `commit`.
    fn add_all(&mut self, repository: &Repository, commit: &str, side: usize) -> Result<()> {
        for (path, entry) in self.trees.list(repository, commit, false)? {
            match entry {
                Entry::File { blob, .. } | Entry::Link(blob) => self.set(path, side, Stored::Blob(blob)),
                Entry::Submodule(commit) => self.set(path, side, Stored::Commit(commit)),
            }
        }
        Ok(())
    }
}

/// What differs in one repository, by its own paths. A submodule is one entry.
fn own_changes(repository: &Repository, old: &str, new: Option<&str>) -> Result<BTreeMap<String, [Stored; 2]>> {
    let mut command = vec![if new.is_some() { "diff-tree" } else { "diff-index" }];
    command.extend(["-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty", old]);
    command.extend(new);
    let head = |path: &str| repository.git.submodule(path)?.text(["rev-parse", "--verify", "--quiet", "HEAD"]).ok();
    let stored = |path: &str, mode: &str, id: &str| match (mode, id.bytes().all(|digit| digit == b'0')) {
        ("000000", _) => Stored::Absent,
        ("160000", true) => Stored::Commit(head(path).unwrap_or_else(|| id.into())),
        ("160000", false) => Stored::Commit(id.into()),
        (_, true) => Stored::Disk,
        (_, false) => Stored::Blob(repository.blob(id)),
    };
    let (listed, mut files) = (repository.run(&command)?, BTreeMap::new());
    let mut parts = listed.split(|&byte| byte == 0).map(String::from_utf8_lossy);
    while let Some((details, path)) = parts.next().zip(parts.next()) {
        if let [old_mode, new_mode, old_id, new_id, _] = details[1..].split(' ').collect::<Vec<_>>()[..] {
            let sides = [stored(&path, old_mode, old_id), stored(&path, new_mode, new_id)];
            files.insert(path.into_owned(), sides);
        }
    }
    if new.is_none() {
        let untracked = repository.run(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        for path in records(&untracked).filter(|path| !path.is_empty()) {
            // Only a repository that is no submodule is listed as a folder.
            let now = path.strip_suffix('/').and_then(head).map_or(Stored::Disk, Stored::Commit);
            files.entry(path.trim_end_matches('/').into()).or_default()[1] = now;
        }
        drop_untouched(&repository.git, &mut files);
    }
    Ok(files)
}

/// Git names files whose time has changed. Hashing them takes line endings and filters into account.
fn drop_untouched(git: &Git, files: &mut BTreeMap<String, [Stored; 2]>) {
    let is_suspect = |(path, sides): &(&String, &[Stored; 2])| {
        matches!(sides, [Stored::Blob(_), Stored::Disk]) && git.top().join(path).is_file()
    };
    let suspects: Vec<_> = files.iter().filter(is_suspect).map(|(path, _)| path.clone()).collect();
    for batch in suspects.chunks(PATHS_AT_ONCE) {
        let ids =
            git.text(["hash-object", "--"].into_iter().chain(batch.iter().map(String::as_str))).unwrap_or_default();
        for (path, id) in batch.iter().zip(ids.lines()) {
            if matches!(&files[path][0], Stored::Blob(old) if old.id == id) {
                files.remove(path);
            }
        }
    }
}
