//! A project as it was at a git revision.
//!
//! Most files of a revision are the same on disk. Those keep their facts from the index and are read from
//! disk, so opening a revision costs about as much as `git diff`. Downloaded packages are taken as they are now,
//! and so is each [`Gap`].

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::gap::{Cause, Gap};
use super::trees::{Blob, Entry, Trees};
use super::{Git, TRY_AGAIN};
use crate::files::Files;
use crate::index::facts::{Facts, Reader};
use crate::index::listing::{EntryKind, Listing};
use crate::index::{self, Index};
use crate::layout::{Layout, MANIFESTS, Root};
use crate::{Area, Content, Error, Project, Result, paths};

/// The files in which a revision differs from the disk.
pub(crate) struct Revision {
    trees: Arc<Trees>,
    /// The blob of each such path.
    differing: HashMap<String, Blob>,
    gaps: Vec<Gap>,
}

impl Revision {
    /// The content of `path`, unless it is the same as on disk.
    pub fn read(&self, path: &str) -> Option<io::Result<Vec<u8>>> {
        Some(self.trees.read(self.differing.get(path)?, path))
    }
}

/// The stamp and size of each file, by folder and name; `None` for a folder.
#[derive(Default)]
struct Tree(BTreeMap<String, BTreeMap<String, Option<(u64, u64)>>>);

impl Project {
    /// The git work tree that holds the project.
    #[doc(hidden)]
    pub fn git(&self) -> Result<Git> {
        Git::discover(self.root())
    }

    /// The folders of assets and settings that git may hold.
    pub(super) fn own_roots(&self) -> impl Iterator<Item = &str> {
        self.layout.roots.iter().filter(|root| root.area != Area::PackageCache).map(|root| root.path.as_str())
    }

    /// What lies in the work tree of `path`, from the tree's top and from the project's root. Of a folder that holds
    /// the work tree, as it may a submodule, that is the whole tree.
    pub(super) fn part_in(&self, git: &Git, path: &str) -> Option<(String, String)> {
        let whole = || paths::relative(self.root(), git.top()).filter(|top| paths::below(top, path).is_some());
        match git.path_from_top(self.root(), path) {
            Some(from_top) => Some((from_top, path.into())),
            None => whole().map(|top| (String::new(), top)),
        }
    }

    /// The folders of assets and settings that lie in the work tree, from its top.
    pub(crate) fn paths_in_git(&self, git: &Git) -> Vec<String> {
        let parts: Vec<_> = self.own_roots().filter_map(|root| self.part_in(git, root)).collect();
        git.pathspecs(parts.iter().map(|(from_top, _)| from_top.as_str()))
    }

    /// For a project at a revision, the parts that show the disk instead.
    #[doc(hidden)]
    pub fn gaps(&self) -> &[Gap] {
        if let Files::Revision(revision) = &*self.files { &revision.gaps } else { &[] }
    }

    /// The project as it was at `revision`, under today's settings, and with the `file:` packages of today and of then.
    /// Each submodule is at the commit that the revision records, if this clone has that.
    ///
    /// The result is for reading only. It fails on a project that is at a revision itself.
    pub fn at_revision(&self, revision: &str) -> Result<Project> {
        // What git calls unchanged is taken from this index, which must therefore show the disk.
        self.require_disk()?;
        let git = self.git_for_revisions()?;
        let tree = git.tree_of(revision)?;
        let Some(layout) = self.layout_at(&git, &tree)? else { return self.with_files_of(git, &tree) };
        let mut wider = self.with_files(Files::Disk, self.index.clone(), 0);
        wider.layout = layout;
        wider.with_files_of(git, &tree)
    }

    fn with_files_of(&self, git: Git, tree: &str) -> Result<Project> {
        let mut trees = Trees::default();
        let manifests = MANIFESTS.into_iter().filter(|_| self.is_unity());
        let parts: Vec<_> = self.own_roots().chain(manifests).filter_map(|path| self.part_in(&git, path)).collect();
        let repository = trees.open(git.clone(), parts.iter().map(|(from_top, _)| from_top.clone()).collect())?;

        let (mut files, mut differing) = (Tree::default(), HashMap::default());
        for (in_git, entry) in trees.list(&repository, tree, true)? {
            let below = |(top, part): &(String, String)| Some(paths::join(part, paths::below(&in_git, top)?));
            let Some(path) = parts.iter().find_map(below).map(|path| paths::tidy(&path)) else { continue };
            match (entry, self.layout.root_of(&path)) {
                (Entry::File { blob, is_on_disk }, Some(root)) if is_visible(&self.layout, &root.path, &path) => {
                    let same = self.index.file_at(&path).filter(|file| is_on_disk && file.content() != Content::Folder);
                    files.add(&root.path, &path, same.map_or((0, 0), |file| (file.stamp, file.size)));
                    differing.extend(same.is_none().then_some((path, blob)));
                }
                // A manifest, which a sparse checkout may lack.
                (Entry::File { blob, .. }, None) => differing.extend([(path, blob)]),
                (Entry::Link(_), _) if self.index.file_at(&path).is_some() => trees.gaps.push((in_git, Cause::Link)),
                _ => {}
            }
        }
        let gaps = trees.gaps_of(self, &git)?;
        if !gaps.is_empty() || self.layout.roots.iter().any(|root| root.area == Area::PackageCache) {
            let is_now =
                |root: &Root, path: &str| root.area == Area::PackageCache || gaps.iter().any(|gap| gap.covers(path));
            files.add_from_disk(&self.index, &self.layout, is_now);
        }
        self.with_revision(files, Revision { trees: trees.into(), differing, gaps })
    }

    /// The project on disk, and besides the files that only git has, by their paths from the root.
    pub(super) fn completed(&self, trees: Arc<Trees>, differing: HashMap<String, Blob>) -> Result<Project> {
        let mut files = Tree::default();
        files.add_from_disk(&self.index, &self.layout, |_, _| true);
        for path in differing.keys() {
            if let Some(root) = self.layout.root_of(path).filter(|root| is_visible(&self.layout, &root.path, path)) {
                files.add(&root.path, path, (0, 0));
            }
        }
        self.with_revision(files, Revision { trees, differing, gaps: Vec::new() })
    }

    fn with_revision(&self, files: Tree, revision: Revision) -> Result<Project> {
        let reader = Reader { layout: &self.layout, limits: self.limits() };
        let failure = OnceLock::new();
        let read = |path: &str, size, buffer: &mut _| match revision.read(path) {
            Some(Ok(bytes)) => Facts { size: Some(bytes.len() as u64), ..reader.scan(path, &bytes) },
            Some(Err(error)) => Facts::failed(failure.get_or_init(|| Error::io(path, &error).with_hint(TRY_AGAIN))),
            None => reader.read(self.root(), path, size, buffer),
        };
        let (index, files_read) = index::update(&self.index, &files.listings(), &self.layout, read);
        // An asset whose meta git did not give would seem not to have existed.
        failure.into_inner().map_or_else(|| Ok(self.with_files(Files::Revision(revision), index, files_read)), Err)
    }
}

/// Whether a walk of `root` would reach the file at `path`.
fn is_visible(layout: &Layout, root: &str, path: &str) -> bool {
    let mut folder = root.to_owned();
    let mut parts = paths::below(path, root).unwrap_or_default().split('/').peekable();
    while let Some(name) = parts.next() {
        if layout.is_ignored(&folder, name, parts.peek().is_some()) {
            return false;
        }
        folder = paths::join(&folder, name);
    }
    true
}

impl Tree {
    /// Adds a file and the folders between it and `root`.
    fn add(&mut self, root: &str, mut path: &str, file: (u64, u64)) {
        let mut entry = Some(file);
        while path.len() > root.len() {
            let (folder, name) = paths::split(path);
            if let Some(entries) = self.0.get_mut(folder) {
                entries.insert(name.into(), entry);
                return;
            }
            self.0.insert(folder.into(), [(name.into(), entry)].into());
            (path, entry) = (folder, None);
        }
    }

    /// Adds the files that `is_wanted`, as they are now.
    fn add_from_disk(&mut self, index: &Index, layout: &Layout, is_wanted: impl Fn(&Root, &str) -> bool) {
        for file in index.files.iter().filter(|file| file.content() != Content::Folder) {
            let path = index.path_of(file);
            if let Some(root) = layout.root_of(&path).filter(|root| is_wanted(root, &path)) {
                self.add(&root.path, &path, (file.stamp, file.size));
            }
        }
    }

    fn listings(self) -> Vec<Listing> {
        let listing = |(path, entries): (String, BTreeMap<String, _>)| {
            let mut listing = Listing::new(path);
            for (name, entry) in entries {
                match entry {
                    Some((stamp, size)) => listing.push(&name, EntryKind::File, stamp, size),
                    None => listing.push(&name, EntryKind::Folder, 0, 0),
                }
            }
            listing
        };
        self.0.into_iter().map(listing).collect()
    }
}
