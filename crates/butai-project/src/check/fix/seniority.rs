//! Which references to a shared GUID are older than the clash. Those cannot mean the file that came last.

use butai_scene::AssetId;
use foldhash::HashSet;

use super::original::Ages;
use crate::check::manifest::dependencies;
use crate::git::{PATHS_AT_ONCE, records};
use crate::layout::MANIFESTS;
use crate::{Asset, Git};

impl Ages<'_> {
    /// The last revision in which `holder` did not have its GUID. It does not exist before a first commit.
    fn before(&self, holder: Asset<'_>) -> Option<String> {
        Some(self.commit_of(holder)?.map_or("HEAD".into(), |commit| format!("{commit}^")))
    }

    /// Those of `users` that named `guid` before `holder` had it. `None` if git has none of them.
    pub fn earlier_users<'p>(&self, guid: AssetId, holder: Asset<'_>, users: &[Asset<'p>]) -> Option<Vec<Asset<'p>>> {
        let (git, guid) = (self.git, guid.to_string());
        let files = |user: &Asset<'_>| {
            let both = [Some(user.path()), user.meta_path()].into_iter().flatten();
            both.filter_map(|path| git.path_from_top(user.project().root(), &path)).collect::<Vec<_>>()
        };
        // A folder's path would stand for all below it.
        let paths: Vec<_> = users.iter().flat_map(files).filter(|path| !git.top().join(path).is_dir()).collect();
        (!listed(git, &["ls-tree", "-z", "--name-only", "HEAD"], &paths).is_empty()).then_some(())?;
        let Some(revision) = self.before(holder) else { return Some(Vec::new()) };
        let found = listed(git, &["grep", "-l", "-z", "-i", "-F", "--full-name", &guid, &revision], &paths);
        let is_earlier =
            |user: &Asset<'_>| files(user).iter().any(|path| found.contains(&format!("{revision}:{path}")));
        Some(users.iter().copied().filter(is_earlier).collect())
    }

    /// Whether the project had `package` before `holder` had its GUID.
    pub fn had_package(&self, package: &str, holder: Asset<'_>) -> bool {
        let declares = |manifest: &&str| {
            let name =
                format!("{}:{}", self.before(holder)?, self.git.path_from_top(holder.project().root(), manifest)?);
            dependencies(&self.git.run(["cat-file", "blob", &name]).ok()?)
        };
        MANIFESTS.iter().filter_map(declares).any(|declared| declared.contains_key(package))
    }
}

/// `git grep` fails where it finds nothing, and a failure proves nothing either.
fn listed(git: &Git, command: &[&str], paths: &[String]) -> HashSet<String> {
    let outputs = paths.chunks(PATHS_AT_ONCE).filter_map(|batch| git.run_on(command, batch).ok());
    outputs.flat_map(|output| records(&output).map(String::from).collect::<Vec<_>>()).collect()
}

/// Whether the index saw `a` with its GUID before it saw `b`. Unity's settings have none, and are always there.
pub(super) fn was_seen_before(a: Asset<'_>, b: Asset<'_>) -> bool {
    let since = |asset: Asset<'_>| asset.meta_file().map(|meta| meta.since);
    since(a) < since(b)
}
