//! The `file:` packages that a revision had, and that have since been moved, renamed or dropped.

use super::{Git, records};
use crate::layout::{Layout, MANIFESTS};
use crate::{Project, Result};

impl Project {
    /// The layout with the packages in the repository that `tree` declares, unless it has them all already.
    pub(super) fn layout_at(&self, git: &Git, tree: &str) -> Result<Option<Layout>> {
        let manifests = MANIFESTS.iter().filter(|_| self.is_unity());
        let manifests: Vec<_> = manifests.filter_map(|path| git.path_from_top(self.root(), path)).collect();
        if manifests.is_empty() {
            return Ok(None);
        }
        let differing = git.run_on(&["diff-index", "--name-only", "-z", "--diff-filter=a", tree], &manifests)?;
        let (mut layout, mut has_more) = (self.layout.clone(), false);
        for path in records(&differing).filter(|path| manifests.iter().any(|manifest| manifest == path)) {
            let manifest = git.run(["cat-file", "blob", &format!("{tree}:{path}")])?;
            let is_in_git = |folder: &str| git.path_from_top(self.root(), folder).is_some();
            has_more |= layout.add_former_packages(self.root(), path, &manifest, is_in_git);
        }
        Ok(has_more.then_some(layout))
    }
}
