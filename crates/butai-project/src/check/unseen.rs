//! The assets that git has left off the disk, which are not missing.

use std::cell::RefCell;

use butai_scene::AssetId;
use foldhash::{HashMap, HashSet};

use super::verdict::{Fate, Gone};
use crate::git::absent::{Absence, Absent};
use crate::{Git, Project};

#[derive(Default)]
pub(super) struct Unseen<'a> {
    git: Option<&'a Git>,
    /// The path of each asset whose file or meta lies outside a sparse checkout.
    sparse: HashMap<AssetId, String>,
    /// What may hold any GUID, with its path from the top: submodules, and one meta that git cannot give.
    unread: Vec<(Absent, String)>,
    /// Whether git failed to say what is absent.
    pub has_failed: bool,
    /// The answers of [`Self::entry`].
    entries: RefCell<HashMap<String, Option<String>>>,
}

impl<'a> Unseen<'a> {
    /// `project` is the one on disk.
    pub fn new(project: &Project, git: Option<&'a Git>) -> Self {
        let Ok(absent) = project.absent() else { return Self { has_failed: true, ..Self::default() } };
        let mut unseen = Self { git, ..Self::default() };
        let mut reader = git.map(Git::staged_reader);
        let paths: HashSet<_> = absent.iter().map(|absent| &*absent.path).collect();
        for entry in &absent {
            let from_top = git.and_then(|git| git.path_from_top(project.root(), &entry.path)).unwrap_or_default();
            match (entry.cause, project.layout.asset_of_meta(&entry.path)) {
                (Absence::Submodule, _) => unseen.unread.push((entry.clone(), from_top)),
                (Absence::Sparse, Some(asset)) if reader.is_some() => {
                    let Some(meta) = reader.as_ref().and_then(|read| read(&from_top)) else {
                        // A partial clone lacks the others too.
                        reader = None;
                        unseen.unread.push((Absent { path: asset.into(), cause: Absence::Sparse }, from_top));
                        continue;
                    };
                    let guids = butai_unity::claimed_guids(&meta).into_iter();
                    unseen.sparse.extend(guids.map(|(guid, _)| (guid, asset.into())));
                }
                (Absence::Sparse, _) => {}
            }
        }
        for orphan in project.rows().filter(|asset| asset.file().is_none() && paths.contains(&*asset.path())) {
            unseen.sparse.extend(orphan.guids().map(|guid| (guid, orphan.path())));
        }
        unseen
    }

    /// The path of the asset, if git has it outside the sparse checkout.
    pub fn path_of(&self, guid: AssetId) -> Option<&String> {
        self.sparse.get(&guid)
    }

    /// A place that may hold any asset.
    pub fn unread(&self) -> Option<&Absent> {
        self.unread.first().map(|(absent, _)| absent)
    }

    /// The unread places that an asset may have moved to. A submodule is one only if it has changed since.
    pub fn may_have_received(&self, gone: &Gone) -> Vec<String> {
        let before = match (&gone.fate, &gone.commit) {
            (Fate::DeletedSince(revision), _) => revision.clone(),
            (_, Some(commit)) => format!("{commit}^"),
            (_, None) => "HEAD".into(),
        };
        let place = |(absent, from_top): &(Absent, String)| match absent.cause {
            Absence::Submodule => {
                let [then, now] = [&*before, ""].map(|revision| self.entry(format!("{revision}:{from_top}")));
                (then.is_none() || then != now).then(|| format!("the submodule {}", absent.path))
            }
            Absence::Sparse => Some("what the sparse checkout leaves out".into()),
        };
        self.unread.iter().filter_map(place).collect()
    }

    /// The id that `REVISION:PATH` names.
    fn entry(&self, name: String) -> Option<String> {
        let ask = |name: &String| self.git?.text(["rev-parse", "--verify", "--quiet", "--end-of-options", name]).ok();
        self.entries.borrow_mut().entry(name).or_insert_with_key(ask).clone()
    }
}
