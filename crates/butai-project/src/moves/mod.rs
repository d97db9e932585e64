//! Moving, copying and removing assets.
//!
//! Each is first a [`Plan`], made from the index without writing anything: the [`destination`] is checked, the
//! paths that would break are rewritten in memory ([`relink`]), and addresses are kept ([`addresses`]).
//!
//! Carrying it out is a list of small [`action`]s around one rename, which is the moment at which it happens.
//! All that needs disk space comes before that rename and can be taken back; after it there is only tidying. A
//! [`journal`] written beforehand lets the next writer, who holds the [`lock`], do the one or the other.
//!
//! A moved asset's meta is copied to the new place first and removed from the old place last. A meta without a
//! file answers to nothing, so at every step each GUID and address leads to its own content.

mod action;
mod addresses;
mod commit;
pub(crate) mod copy;
mod create;
mod destination;
pub(crate) mod journal;
pub(crate) mod lock;
mod relink;
mod remove;
mod rename;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;

use butai_scene::AssetId;

use self::journal::Operation;
use crate::{Asset, Error, Project};

/// A move, copy or removal that has been worked out and not yet made.
///
/// It comes from [`Asset::plan_move`], [`Asset::plan_copy`] or [`Asset::plan_removal`].
pub struct Plan<'p> {
    project: &'p Project,
    operation: Operation,
    from: String,
    /// Empty for a removal.
    to: String,
    assets: Vec<PlannedAsset>,
    /// The missing folders above `to`, outermost first.
    folders: Vec<String>,
    rewrites: Vec<Rewrite>,
    breakages: Vec<Breakage>,
    warnings: Vec<Error>,
    /// The files that are changed where they are, by their present paths.
    edits: BTreeMap<String, Edit>,
    /// The meta and other sidecars that go with the source, and their new paths.
    sidecars: Vec<(String, String)>,
    /// What a copy consists of, by its new paths, with each folder before its content.
    pieces: Vec<(String, Piece)>,
}

/// One file or folder that a [`Plan`] moves, copies or removes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlannedAsset {
    /// Its present path.
    pub from: String,
    /// Its new path, or that of its copy.
    pub to: Option<String>,
    /// Its GUID, or that of its copy.
    pub guid: Option<AssetId>,
}

/// A path or an address that a [`Plan`] writes into a file, so that a reference keeps working.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rewrite {
    /// The file, by the path that it has afterwards.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// What stands there now; empty if the text is added.
    pub old: String,
    /// What stands there afterwards.
    pub new: String,
}

/// A reference that a [`Plan`] would break.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub struct Breakage {
    /// The file that has the reference, by its present path.
    pub file: String,
    /// The line, from 1, unless the file is binary.
    pub line: Option<u32>,
    /// The file that it refers to, by its present path.
    pub target: String,
    /// Why it cannot be kept; for a removal, the object and property that have it, where there are any.
    pub detail: String,
}

struct Edit {
    /// The hash of the content that `bytes` was made from.
    original: u64,
    bytes: Vec<u8>,
}

enum Piece {
    Folder,
    /// The same as the file at this path.
    Same(String),
    Changed(Vec<u8>),
}

impl<'p> Plan<'p> {
    fn new(operation: Operation, source: Asset<'p>, to: String, folders: Vec<String>) -> Self {
        let mut plan = Self {
            project: source.project,
            operation,
            from: source.path(),
            to,
            assets: Vec::new(),
            folders,
            rewrites: Vec::new(),
            breakages: Vec::new(),
            warnings: Vec::new(),
            edits: BTreeMap::new(),
            sidecars: Vec::new(),
            pieces: Vec::new(),
        };
        let planned = |asset: Asset<'_>| {
            let to = (operation != Operation::Remove).then(|| plan.after(&asset.path()));
            PlannedAsset { from: asset.path(), to, guid: asset.guid() }
        };
        plan.assets = tree::assets(source).into_iter().map(planned).collect();
        plan
    }

    fn sorted(mut self) -> Self {
        self.rewrites.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        self.breakages.sort();
        self.breakages.dedup();
        self
    }

    /// Where the file at `path`, or its copy, is afterwards.
    fn after(&self, path: &str) -> String {
        journal::shifted(path, &self.from, &self.to)
    }

    /// The asset itself and then, for a folder, all that is in it, sorted by path.
    pub fn assets(&self) -> &[PlannedAsset] {
        &self.assets
    }

    /// The folders that are made, with metas, to hold the destination.
    pub fn new_folders(&self) -> &[String] {
        &self.folders
    }

    /// The references that are rewritten, sorted by file and line.
    pub fn rewrites(&self) -> &[Rewrite] {
        &self.rewrites
    }

    /// The references that break, sorted by file and line. A plan that has any is carried out only by force.
    pub fn breakages(&self) -> &[Breakage] {
        &self.breakages
    }

    /// What else may need attention afterwards.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    fn warn(&mut self, path: &str, cause: impl Into<String>, hint: &str) {
        self.warnings.push(Error::new(crate::ErrorKind::Invalid, cause).in_file(path, None).with_hint(hint));
    }
}

impl std::fmt::Debug for Plan<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Plan({})", self.operation.describe(&self.from, &self.to))
    }
}
