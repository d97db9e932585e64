//! The assets that are on disk, and that a commit would leave out.

use butai_scene::AssetId;
use foldhash::HashMap;

use crate::{Project, Result};

/// The path of each asset whose file or meta git does not ignore, and would not commit.
pub(super) type Unstaged = HashMap<AssetId, String>;

/// `tree` is what is staged. A file of a submodule is in it only once it is committed there, and that commit is staged.
pub(super) fn unstaged(project: &Project, tree: &str) -> Result<Unstaged> {
    let changed = project.changed_files(tree, None)?;
    let asset = |path: &str| {
        let asset = project.at_path(project.layout.asset_of_meta(path).unwrap_or(path))?;
        Some((asset.guid()?, asset.path()))
    };
    Ok(changed.paths(1).filter(|path| !changed.has(0, path)).filter_map(asset).collect())
}
