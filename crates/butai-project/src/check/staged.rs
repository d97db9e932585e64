//! The assets that are on disk, and that a commit would leave out.

use butai_scene::AssetId;
use foldhash::HashMap;

use crate::{Git, Project, Result, paths};

/// The path of each asset whose file or meta git neither tracks nor ignores.
pub(super) type Unstaged = HashMap<AssetId, String>;

pub(super) fn unstaged(project: &Project, git: &Git) -> Result<Unstaged> {
    let listed = git.run_on(&["ls-files", "-z", "--others", "--exclude-standard"], &project.paths_in_git(git))?;
    let asset = |from_top: &str| {
        let path = paths::relative(project.root(), &git.top().join(from_top))?;
        let asset = project.at_path(project.layout.asset_of_meta(&path).unwrap_or(&path))?;
        Some((asset.guid()?, asset.path()))
    };
    Ok(crate::git::records(&listed).filter(|path| !path.is_empty()).filter_map(asset).collect())
}
