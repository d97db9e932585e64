//! Reading git's raw lists of changed files, for the GUIDs that were lost and the packages that changed.

use butai_scene::AssetId;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Loss, PackageChange};
use crate::check::manifest::{self, declares_packages};
use crate::git::blobs::Blobs;
use crate::git::{Git, records};
use crate::{Project, paths};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Found {
    pub losses: Vec<Loss>,
    pub package_changes: Vec<PackageChange>,
}

impl Found {
    pub fn append(&mut self, other: Self) {
        self.losses.extend(other.losses);
        self.package_changes.extend(other.package_changes);
    }
}

pub(super) struct Changes<'a> {
    pub project: &'a Project,
    pub git: &'a Git,
    blobs: Blobs,
    /// The GUIDs of each meta that has been read.
    guids: HashMap<String, Vec<AssetId>>,
    /// The first thing that git did not give.
    pub failure: Option<String>,
}

/// A file that was deleted or modified.
struct File<'a> {
    /// From the project's root.
    path: String,
    old: &'a str,
    /// `None` if it was deleted. The working tree's version is no blob.
    new: Option<&'a str>,
}

impl<'a> Changes<'a> {
    pub fn new(project: &'a Project, git: &'a Git) -> Self {
        Self { project, git, blobs: Blobs::local(git.clone()), guids: HashMap::default(), failure: None }
    }

    /// Changes that follow no commit's id are those of the working tree. A merge has a list for each parent.
    pub fn read(&mut self, output: &[u8]) -> Found {
        let (mut found, mut records) = (Found::default(), records(output));
        let (mut commit, mut files) = (None, Vec::new());
        while let Some(record) = records.next() {
            let Some(details) = record.strip_prefix(':') else {
                found.append(self.compare(commit, &files));
                (commit, files) = (Some(record), Vec::new());
                continue;
            };
            if let (Some(path), &[_, _, old, new, status]) = (records.next(), &Vec::from_iter(details.split(' '))[..])
                && let Some(path) = paths::relative(self.project.root(), &self.git.top().join(path))
            {
                files.push(File { path, old, new: Some(new).filter(|_| status == "M") });
            }
        }
        found.append(self.compare(commit, &files));
        found
    }

    fn compare(&mut self, commit: Option<&str>, files: &[File<'_>]) -> Found {
        let (project, mut found) = (self.project, Found::default());
        let mut packages = PackageChange { commit: commit.map(Into::into), ..PackageChange::default() };
        for file in files.iter().filter(|file| declares_packages(&file.path)) {
            let new = file.new.and_then(|new| commit.map_or_else(|| project.read(&file.path).ok(), |_| self.blob(new)));
            let [old, new] = [self.blob(file.old), new].map(|bytes| manifest::dependencies(&bytes?));
            if let Some((old, new)) = old.zip(new) {
                packages.changed.extend(new.keys().filter(|name| old.get(*name) != new.get(*name)).cloned());
                packages.removed.extend(old.into_keys().filter(|name| !new.contains_key(name)));
            }
        }
        for file in files {
            let is_hidden = || file.path.split('/').any(|part| part.ends_with('~'));
            let Some(asset) = project.layout.asset_of_meta(&file.path).filter(|_| !is_hidden()) else { continue };
            let on_disk = || project.index.file_at(&file.path).map(|meta| project.index.guids_of(meta.asset).collect());
            let kept = match (file.new, commit) {
                (None, _) => Vec::new(),
                (Some(new), Some(_)) => self.guids_in(new),
                (Some(_), None) => on_disk().unwrap_or_default(),
            };
            let had = self.guids_in(file.old);
            if self.failure.is_some() {
                break;
            }
            found.losses.extend(had.into_iter().filter(|guid| !kept.contains(guid)).map(|guid| Loss {
                guid: guid.to_string(),
                path: asset.into(),
                blob: file.old.into(),
                commit: commit.map(Into::into),
                is_replaced: file.new.is_some(),
                changed_packages: packages.changed.clone(),
                is_merge: false,
            }));
        }
        found
            .package_changes
            .extend((!packages.changed.is_empty() || !packages.removed.is_empty()).then_some(packages));
        found
    }

    fn blob(&mut self, id: &str) -> Option<Vec<u8>> {
        self.blobs.read(id).map_err(|error| self.failure.get_or_insert_with(|| error.to_string())).ok()
    }

    fn guids_in(&mut self, blob: &str) -> Vec<AssetId> {
        if let Some(known) = self.guids.get(blob) {
            return known.clone();
        }
        let claims = butai_unity::claimed_guids(&self.blob(blob).unwrap_or_default());
        self.guids.entry(blob.into()).or_insert(claims.into_iter().map(|(guid, _)| guid).collect()).clone()
    }
}
