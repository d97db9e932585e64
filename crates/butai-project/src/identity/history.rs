//! What git knows of files that are gone. Where git fails or is absent, it knows nothing.

use std::collections::BTreeMap;

use butai_scene::AssetId;
use foldhash::HashSet;

use crate::git::{PATHS_AT_ONCE, records, work_tree_of};
use crate::{Git, Project, paths};

/// All paths are from the project's root.
pub(super) struct History<'p> {
    project: &'p Project,
    repositories: Vec<Git>,
}

impl<'p> History<'p> {
    pub fn of(project: &'p Project) -> Option<Self> {
        work_tree_of(project.root())?;
        Some(Self { project, repositories: project.repositories(&project.git().ok()?).ok()? })
    }

    /// `paths` in batches, each with the repository that holds them, and with their paths from its top.
    fn batches<'a>(&self, paths: impl IntoIterator<Item = &'a String>) -> Vec<(&Git, Vec<(&'a String, String)>)> {
        let mut groups: Vec<_> = self.repositories.iter().map(|git| (git, Vec::new())).collect();
        for path in paths {
            // A submodule comes after the repository that holds it.
            let from_top =
                |git: &Git| git.path_from_top(self.project.root(), path).filter(|from_top| !from_top.is_empty());
            if let Some((inside, from_top)) =
                groups.iter_mut().rev().find_map(|(git, inside)| Some((inside, from_top(git)?)))
            {
                inside.push((path, from_top));
            }
        }
        let batches =
            groups.iter().flat_map(|(git, inside)| inside.chunks(PATHS_AT_ONCE).map(|batch| (*git, batch.to_vec())));
        batches.collect()
    }

    /// The last blob of each file at or below `gone`: staged, committed, or deleted by a commit.
    pub fn last_blobs(&self, gone: &[String]) -> BTreeMap<String, String> {
        const DELETIONS: [&str; 8] =
            ["log", "--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=D", "-z", "HEAD"];
        let mut blobs = BTreeMap::new();
        for (command, blob_word) in [(&["ls-files", "-sz"][..], 1), (&["ls-tree", "-rz", "HEAD"], 2), (&DELETIONS, 2)] {
            for (git, batch) in self.batches(gone.iter().filter(|path| at_or_below(&blobs, path).next().is_none())) {
                let output = run(git, command, &batch);
                let mut records = records(&output);
                // A log gives the path as a record of its own.
                while let Some((details, path)) = records
                    .next()
                    .and_then(|record| record.split_once('\t').or_else(|| Some((record, records.next()?))))
                {
                    let path = paths::relative(self.project.root(), &git.top().join(path));
                    if let Some((path, blob)) = path.zip(details.split_ascii_whitespace().nth(blob_word)) {
                        blobs.entry(path).or_insert_with(|| blob.into());
                    }
                }
            }
        }
        blobs
    }

    /// The blob that each file would be stored as, after line ends are converted and LFS has run.
    pub fn blobs_of(&self, files: &[String]) -> Vec<Option<String>> {
        let mut blobs = BTreeMap::new();
        for (git, batch) in self.batches(files) {
            let output = run(git, &["hash-object"], &batch);
            let ids = String::from_utf8_lossy(&output);
            blobs.extend(batch.iter().map(|(path, _)| *path).zip(ids.lines().map(String::from)));
        }
        files.iter().map(|file| blobs.get(file).cloned()).collect()
    }

    /// The GUID in the blob of a meta.
    pub fn guid_in(&self, blob: &str) -> Option<AssetId> {
        let meta = self.repositories.iter().find_map(|git| git.run(["cat-file", "blob", blob]).ok())?;
        Some(butai_unity::claimed_guids(&meta).first()?.0)
    }

    /// Those of `files` that git tracks.
    pub fn tracked<'f>(&self, files: &'f [String]) -> Vec<&'f String> {
        let mut tracked = HashSet::default();
        for git in &self.repositories {
            let output = git.run_on(&["ls-files", "-z"], &self.project.paths_in_git(git)).unwrap_or_default();
            tracked.extend(
                records(&output).filter_map(|path| paths::relative(self.project.root(), &git.top().join(path))),
            );
        }
        files.iter().filter(|file| tracked.contains(*file)).collect()
    }
}

fn run(git: &Git, command: &[&str], batch: &[(&String, String)]) -> Vec<u8> {
    let paths: Vec<_> = batch.iter().map(|(_, from_top)| from_top.clone()).collect();
    git.run_on(command, &paths).unwrap_or_default()
}

/// The paths at or below `path`, with their blobs.
pub(super) fn at_or_below<'a>(
    blobs: &'a BTreeMap<String, String>,
    path: &'a str,
) -> impl DoubleEndedIterator<Item = (&'a String, &'a String)> {
    // `0` is the character after `/`.
    blobs.range(path.to_owned()..format!("{path}0")).filter(move |(other, _)| paths::below(other, path).is_some())
}
