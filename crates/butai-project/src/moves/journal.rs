//! What a writer leaves at the project's root for the next, in case it is killed.
//!
//! The journal is written once, before the first change. It does not record progress: the disk shows whether
//! the deciding rename happened. People go on working between a crash and the next command, so nothing is
//! removed or restored unless it still is exactly what the killed command wrote.

use std::path::Path;
use std::{fs, io};

use butai_scene::fold_name;
use serde::{Deserialize, Serialize};

use super::action::{Action, exists, exists_apart_from, hash_of};
use super::destination::rest_in_root;
use crate::config::Config;
use crate::layout::Layout;
use crate::{Error, ErrorKind, Result, paths};

pub(super) const JOURNAL: &str = ".butai-journal";
/// The journal while it is being written.
pub(super) const DRAFT: &str = ".butai-journal.tmp";
pub(super) const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Operation {
    Move,
    Copy,
    Remove,
}

impl Operation {
    pub fn describe(self, from: &str, to: &str) -> String {
        match self {
            Self::Move => format!("move of {from} to {to}"),
            Self::Copy => format!("copy of {from} to {to}"),
            Self::Remove => format!("removal of {from}"),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Journal {
    #[serde(rename = "butai-journal")]
    pub version: u32,
    /// Sets this change's temporary names apart.
    pub id: u32,
    pub operation: Operation,
    pub from: String,
    pub to: String,
    /// Each new folder, its meta, and the hash of that.
    pub folders: Vec<(String, String, u64)>,
    /// Each sidecar of a moved or removed asset, and its new path if it has one.
    pub sidecars: Vec<(String, String)>,
    /// Each sidecar of a copy, and its hash.
    pub created: Vec<(String, u64)>,
    /// Each rewritten file by its old path, and the hash of its new content.
    pub edited: Vec<(String, u64)>,
}

/// `path` once `from` is at `to`.
pub(super) fn shifted(path: &str, from: &str, to: &str) -> String {
    paths::below(path, from).map_or_else(|| path.into(), |_| [to, &path[from.len()..]].concat())
}

impl Journal {
    /// A name beside `path`, and so on its disk, that Unity and the index ignore.
    fn temporary(&self, path: &str, purpose: impl std::fmt::Display) -> String {
        paths::join(paths::split(path).0, &format!(".butai-{:08x}-{purpose}.tmp", self.id))
    }

    /// Where the content for `path` is written before it takes its place.
    pub fn draft(&self, path: &str) -> String {
        self.temporary(path, "new")
    }

    pub fn backup(&self, nth: usize, path: &str) -> String {
        self.temporary(path, nth)
    }

    /// Where a copy is built, or a removed asset is put.
    pub fn hidden(&self) -> String {
        self.temporary(if self.operation == Operation::Copy { &self.to } else { &self.from }, "asset")
    }

    /// The rename with which the change happens.
    pub fn pivot(&self) -> (String, String) {
        match self.operation {
            Operation::Move => (self.from.clone(), self.to.clone()),
            Operation::Copy => (self.hidden(), self.to.clone()),
            Operation::Remove => (self.from.clone(), self.hidden()),
        }
    }

    pub fn has_happened(&self, root: &Path) -> bool {
        let (from, to) = self.pivot();
        !exists_apart_from(root, &from, &to) && (self.operation == Operation::Remove || exists(root, &to))
    }

    /// The steps that finish the change if it has happened, and otherwise take back its preparations.
    pub fn settlement(&self, root: &Path) -> Vec<Action> {
        let mut actions = if self.has_happened(root) { self.finishing(root) } else { self.undoing(root) };
        actions.push(Action::Discard(JOURNAL.into()));
        actions
    }

    fn finishing(&self, root: &Path) -> Vec<Action> {
        let mut actions = Vec::new();
        for (old, new) in self.sidecars.iter().filter(|(old, new)| exists_apart_from(root, old, new)) {
            if self.operation == Operation::Remove {
                // Without the hidden asset, it was someone else who took the file away.
                actions.extend(exists(root, &self.hidden()).then(|| Action::Discard(old.clone())));
            } else if !exists_apart_from(root, new, old) {
                actions.push(Action::Rename { from: old.clone(), path: new.clone() });
            } else if hash_of(root, old) == hash_of(root, new) {
                actions.push(Action::Discard(old.clone()));
            }
        }
        // A backup inside a moved folder has gone with it.
        let backups = self.edited.iter().enumerate().map(|(nth, (path, _))| self.backup(nth, path));
        actions.extend(backups.map(|backup| Action::Discard(shifted(&backup, &self.from, &self.to))));
        actions.push(Action::Discard(self.hidden()));
        actions
    }

    fn undoing(&self, root: &Path) -> Vec<Action> {
        let written = self.edited.iter().map(|(path, _)| path).chain(self.folders.iter().map(|(path, ..)| path));
        let drafts = written.chain([&self.to]).map(|path| self.draft(path)).filter(|draft| exists(root, draft));
        let mut actions: Vec<_> = drafts.map(Action::Discard).collect();
        for (nth, (path, hash)) in self.edited.iter().enumerate() {
            let backup = self.backup(nth, path);
            actions.push(match exists(root, &backup) && hash_of(root, path) == Some(*hash) {
                true => Action::Replace { from: backup, path: path.clone() },
                false => Action::Discard(backup),
            });
        }
        for (old, new) in self.sidecars.iter().filter(|(old, new)| fold_name(old) != fold_name(new)) {
            let is_spare = hash_of(root, new).is_some_and(|hash| hash_of(root, old) == Some(hash));
            actions.extend(is_spare.then(|| Action::Discard(new.clone())));
        }
        let is_ours = |(path, hash): &&(String, u64)| !exists(root, &self.to) && hash_of(root, path) == Some(*hash);
        actions.extend(self.created.iter().filter(is_ours).map(|(path, _)| Action::Discard(path.clone())));
        actions.push(Action::Discard(self.hidden()));
        let folders = self.folders.iter().rev().cloned();
        actions.extend(folders.map(|(path, meta, hash)| Action::UnmakeFolder { path, meta, hash }));
        actions
    }

    /// Runs the [`settlement`](Self::settlement). A temporary file that cannot be removed is only reported, so
    /// that it does not stop every later command.
    pub fn settle(&self, root: &Path) -> Result<Vec<Error>> {
        let mut leftovers = Vec::new();
        for action in self.settlement(root) {
            match (action.run(root), &action) {
                (Err(error), Action::Discard(path)) if path.ends_with(".tmp") => {
                    leftovers.push(error.with_hint("this is left over and not needed; remove it yourself"));
                }
                (result, _) => result?,
            }
        }
        Ok(leftovers)
    }

    pub fn read(root: &Path) -> Result<Option<Self>> {
        let bytes = match fs::read(root.join(JOURNAL)) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(Error::io(JOURNAL, &error)),
        };
        let layout = Layout::read(root, &Config::read(root)?);
        let journal =
            serde_json::from_slice::<Self>(&bytes).ok().filter(|it| it.version == VERSION && it.fits(&layout));
        journal.map(Some).ok_or_else(|| {
            Error::new(ErrorKind::Invalid, "this record of an unfinished change is damaged, or is from a newer Butai")
                .in_file(JOURNAL, None)
                .with_hint("use the Butai that wrote it; or delete it and run `butai check`")
        })
    }

    /// A journal can arrive with a checkout, so it may name nothing outside the asset folders.
    fn fits(&self, layout: &Layout) -> bool {
        let is_inside = |path: &String| {
            *path == paths::tidy(path) && rest_in_root(layout, path).is_some_and(|(_, rest)| !rest.is_empty())
        };
        let is_beside = |sidecar: &String, asset: &String| {
            is_inside(sidecar) && fold_name(paths::split_extension(sidecar).0) == fold_name(asset)
        };
        let is_removal = self.operation == Operation::Remove;
        let is_editable = |path: &String| is_inside(path) || path == crate::index::named::BUILD_SETTINGS;
        (self.operation == Operation::Copy || is_inside(&self.from))
            && if is_removal { self.to.is_empty() } else { is_inside(&self.to) }
            && self.folders.iter().all(|(path, meta, _)| is_inside(path) && is_beside(meta, path))
            && self.sidecars.iter().all(|(old, _)| is_beside(old, &self.from))
            && self.sidecars.iter().all(|(_, new)| if is_removal { new.is_empty() } else { is_beside(new, &self.to) })
            && self.created.iter().all(|(path, _)| is_beside(path, &self.to))
            && self.edited.iter().all(|(path, _)| is_editable(path))
    }
}

/// Settles what a killed writer left, and says what was done. The caller holds the lock.
pub(super) fn recover(root: &Path) -> Result<Vec<Error>> {
    Action::Discard(DRAFT.into()).run(root)?;
    let Some(journal) = Journal::read(root)? else { return Ok(Vec::new()) };
    let outcome = if journal.has_happened(root) { "finished" } else { "undone" };
    let change = journal.operation.describe(&journal.from, &journal.to);
    let mut notices = journal.settle(root)?;
    notices.insert(0, Error::new(ErrorKind::Io, format!("the {change} was interrupted, and is now {outcome}")));
    Ok(notices)
}

/// The warning for a reader, if there is a journal.
pub(crate) fn unfinished(root: &Path) -> Option<Error> {
    Journal::read(root).map_or_else(Some, |journal| {
        let change = journal.map(|it| it.operation.describe(&it.from, &it.to))?;
        let unfinished = Error::new(ErrorKind::Io, format!("the {change} was interrupted, or is still running"));
        Some(unfinished.with_hint("`butai sync` finishes or undoes it; GUIDs and addresses are right meanwhile"))
    })
}
