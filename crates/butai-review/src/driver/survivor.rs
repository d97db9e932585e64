//! Keeping an asset and its meta together where one side deleted both.
//!
//! Git asks only about the one that the other side edited, and deletes the other without a word. An asset that is
//! kept would so lose its GUID, and every reference to it.

use std::fs;

use butai_project::{Git, Result};

const META: &str = ".meta";

/// Where the two sides of a merge, cherry-pick, rebase or revert come from.
const SIDES: [&str; 5] = ["HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "REVERT_HEAD^"];

/// An unmerged file that only one side has.
pub(super) struct Survivor {
    /// From the top of the work tree.
    pub path: String,
    pub blob: String,
}

impl Survivor {
    /// Checks out the file's meta, or the meta's file, from the same side if the merge deleted it. Gives its path.
    pub fn restore_partner(&self, git: &Git) -> Result<Option<String>> {
        let asset = self.path.strip_suffix(META).unwrap_or(&self.path);
        let meta = format!("{asset}{META}");
        let partner = if self.path == meta { asset } else { &meta };
        if fs::symlink_metadata(git.top().join(partner)).is_ok() || !git.run(["ls-files", "--", partner])?.is_empty() {
            return Ok(None);
        }
        let blob = |side: &str, path: &str| git.text(["rev-parse", "--verify", "--quiet", &format!("{side}:{path}")]);
        let is_source =
            |side: &&str| blob(side, &self.path).is_ok_and(|it| it == self.blob) && blob(side, partner).is_ok();
        let Some(side) = SIDES.into_iter().find(is_source) else { return Ok(None) };
        // If another meta has the GUID, the asset was moved and not deleted.
        let claims = butai_unity::claimed_guids(&git.run(["cat-file", "blob", &format!("{side}:{meta}")])?);
        for (guid, _) in claims {
            let holders = git.text(["grep", "-I", "-l", "-z", "-e", &format!("^guid: {guid}")]).unwrap_or_default();
            if holders.split('\0').any(|path| path.ends_with(META) && path != meta) {
                return Ok(None);
            }
        }
        git.run(["checkout", "--quiet", side, "--", partner])?;
        Ok(Some(partner.into()))
    }
}
