//! The files in which two states of a project differ.

use std::collections::BTreeMap;
use std::{fs, io};

use super::blobs::Blobs;
use super::revision::is_worth_fetching;
use super::{Git, PATHS_AT_ONCE, records};
use crate::{Error, Project, Result, config, paths};

/// One side of a changed file.
#[derive(Clone, PartialEq)]
enum Stored {
    Absent,
    Disk,
    Blob(String),
    /// A submodule, at this commit.
    Commit(String),
}

/// The files that differ between two revisions, or a revision and the disk, by their paths from the project's
/// root. A side is 0 for the old and 1 for the new.
pub struct ChangedFiles<'p> {
    project: &'p Project,
    git: Git,
    blobs: Blobs,
    files: BTreeMap<String, [Stored; 2]>,
}

impl Git {
    /// The id of the tree of `HEAD`, which is the empty tree before the first commit.
    pub fn head_tree(&self) -> Result<String> {
        self.tree_of("HEAD").or_else(|_| self.text(["hash-object", "-t", "tree", "--stdin"]))
    }
}

impl Project {
    /// The files in the project's folder and its local packages that differ between two revisions. Without
    /// `new`, `old` is compared with the disk, and files that git neither tracks nor ignores count as added.
    #[doc(hidden)]
    pub fn changed_files(&self, old: &str, new: Option<&str>) -> Result<ChangedFiles<'_>> {
        let git = self.git()?;
        let trees = [old].into_iter().chain(new).map(|it| git.tree_of(it)).collect::<Result<Vec<_>>>()?;
        let roots = self.layout.roots.iter().map(|root| root.path.as_str()).filter(|it| it.starts_with(".."));
        let folders: Vec<_> = roots.chain([""]).filter_map(|root| git.path_from_top(self.root(), root)).collect();
        let within = |command: &[&str]| {
            git.run(
                command
                    .iter()
                    .copied()
                    .chain(["--"])
                    .chain(folders.iter().map(|it| if it.is_empty() { "." } else { it })),
            )
        };
        let mut command = vec![if new.is_some() { "diff-tree" } else { "diff-index" }];
        command.extend(["-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty"]);
        command.extend(trees.iter().map(String::as_str));

        let (listed, mut files) = (within(&command)?, BTreeMap::new());
        let mut parts = listed.split(|&byte| byte == 0).map(String::from_utf8_lossy);
        while let Some((details, path)) = parts.next().zip(parts.next()) {
            if let [old_mode, new_mode, old_id, new_id, _] = details[1..].split(' ').collect::<Vec<_>>()[..] {
                files.insert(path.into_owned(), [Stored::new(old_mode, old_id), Stored::new(new_mode, new_id)]);
            }
        }
        if new.is_none() {
            for path in
                records(&within(&["ls-files", "-z", "--others", "--exclude-standard"])?).filter(|it| !it.is_empty())
            {
                files.entry(path.trim_end_matches('/').into()).or_insert([Stored::Absent, Stored::Absent])[1] =
                    Stored::Disk;
            }
            drop_untouched(&git, &mut files);
        }
        let from_root =
            |(path, sides): (String, _)| Some((paths::relative(self.root(), &git.top().join(path))?, sides));
        let files = files.into_iter().filter(|(_, [old, new])| old != new).filter_map(from_root).collect();
        Ok(ChangedFiles { project: self, blobs: Blobs::new(git.clone()), git, files })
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
            if files[path][0] == Stored::Blob(id.into()) {
                files.remove(path);
            }
        }
    }
}

impl Stored {
    fn new(mode: &str, id: &str) -> Self {
        match mode {
            "000000" => Self::Absent,
            "160000" => Self::Commit(id.into()),
            _ if id.bytes().all(|digit| digit == b'0') => Self::Disk,
            _ => Self::Blob(id.into()),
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

    /// The content of a file on one side, through Git LFS where that can be had. Pictures and sounds are not
    /// downloaded. A link reads as its target, and a submodule as its commit.
    pub fn read(&self, side: usize, path: &str) -> Result<Vec<u8>> {
        let on_disk = self.project.root().join(path);
        let bytes = match self.files.get(path).and_then(|sides| sides.get(side)) {
            Some(Stored::Blob(id)) => self.blobs.read(id),
            Some(Stored::Commit(id)) => Ok(id.clone().into()),
            Some(Stored::Disk) => match fs::read_link(&on_disk) {
                Ok(target) => Ok(target.into_os_string().into_encoded_bytes()),
                Err(_) => fs::read(on_disk),
            },
            _ => Err(io::ErrorKind::NotFound.into()),
        };
        Ok(self.git.through_lfs(bytes.map_err(|error| Error::io(path, &error))?, is_worth_fetching(path)))
    }
}
