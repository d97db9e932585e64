//! What git knows of files that are gone. Where git fails or is absent, it knows nothing.

use std::collections::BTreeMap;

use butai_scene::AssetId;
use foldhash::HashSet;

use crate::git::PATHS_AT_ONCE;
use crate::{Git, Project, paths};

/// All paths are from the project's root.
pub(super) struct History<'p> {
    project: &'p Project,
    git: Git,
}

impl<'p> History<'p> {
    pub fn of(project: &'p Project) -> Option<Self> {
        project.root().ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { project, git: project.git().ok()? })
    }

    fn run(&self, command: &[&str], paths: &[&str]) -> Option<String> {
        let start = ["-C".as_ref(), self.project.root().as_os_str()];
        let words = command.iter().chain(&["--"]).chain(paths).map(AsRef::as_ref);
        Some(String::from_utf8_lossy(&self.git.run(start.into_iter().chain(words)).ok()?).into())
    }

    /// The last blob of each file at or below `gone`: staged, committed, or deleted by a commit.
    pub fn last_blobs(&self, gone: &[String]) -> BTreeMap<String, String> {
        const DELETIONS: [&str; 9] =
            ["log", "--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=D", "--relative", "-z", "HEAD"];
        let mut blobs = BTreeMap::new();
        for (command, blob_word) in [(&["ls-files", "-sz"][..], 1), (&["ls-tree", "-rz", "HEAD"], 2), (&DELETIONS, 2)] {
            let unknown = gone.iter().map(String::as_str).filter(|path| at_or_below(&blobs, path).next().is_none());
            for some in unknown.collect::<Vec<_>>().chunks(PATHS_AT_ONCE) {
                let output = self.run(command, some).unwrap_or_default();
                let mut records = output.split('\0');
                // A log gives the path as a record of its own.
                while let Some((details, path)) =
                    records.next().and_then(|it| it.split_once('\t').or_else(|| Some((it, records.next()?))))
                {
                    if let Some(blob) = details.split_ascii_whitespace().nth(blob_word) {
                        blobs.entry(path.into()).or_insert_with(|| blob.into());
                    }
                }
            }
        }
        blobs
    }

    /// The blob that each file would be stored as, after line ends are converted and LFS has run.
    pub fn blobs_of(&self, files: &[String]) -> Vec<Option<String>> {
        let hash = |some: &[String]| {
            let output = self.run(&["hash-object"], &some.iter().map(String::as_str).collect::<Vec<_>>());
            let mut blobs: Vec<_> = output.unwrap_or_default().lines().map(|blob| Some(blob.to_owned())).collect();
            blobs.resize(some.len(), None);
            blobs
        };
        files.chunks(PATHS_AT_ONCE).flat_map(hash).collect()
    }

    /// The GUID in the blob of a meta.
    pub fn guid_in(&self, blob: &str) -> Option<AssetId> {
        Some(butai_unity::claimed_guids(&self.git.run(["cat-file", "blob", blob]).ok()?).first()?.0)
    }

    /// Those of `files` that git tracks.
    pub fn tracked<'f>(&self, files: &'f [String]) -> Vec<&'f String> {
        let named: Vec<_> = files.iter().map(String::as_str).filter(|_| files.len() <= PATHS_AT_ONCE).collect();
        let output = self.run(&["ls-files", "-z"], &named).unwrap_or_default();
        let tracked: HashSet<_> = output.split('\0').collect();
        files.iter().filter(|file| tracked.contains(file.as_str())).collect()
    }
}

/// The paths at or below `path`, with their blobs.
pub(super) fn at_or_below<'a>(
    blobs: &'a BTreeMap<String, String>,
    path: &'a str,
) -> impl DoubleEndedIterator<Item = (&'a String, &'a String)> {
    // `0` is the character after `/`.
    blobs.range(path.to_owned()..format!("{path}0")).filter(move |(other, _)| paths::below(other, path).is_some())
}
