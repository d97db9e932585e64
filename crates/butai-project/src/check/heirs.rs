//! The packages and submodules that may have taken over an asset which left the project.
//!
//! Teams replace a library in `Assets` by its package, which has the same GUIDs, and later swap that package for
//! another. For example:
//!
//! | Day | Change | Heirs of `Assets/Gate.cs` |
//! |---|---|---|
//! | 1 | The script is deleted | None, so it is missing |
//! | 1 | `gates.preview` is added | `gates.preview` |
//! | 40 | `audio` is added | The same: it has nothing to do with the deletion |
//! | 90 | `gates.preview` makes way for `gates` | `gates` |
//! | 99 | `gates` is removed | None, so it is missing |

use std::collections::BTreeSet;

use butai_scene::AssetId;
use butai_unity::objects::origins::known_package;

use super::verdict::{Gone, Judge};
use crate::git::history::PackageChange;
use crate::{AssetType, paths};

/// A move often takes several commits. So many seconds may lie between them.
const ONE_MOVE: u64 = 24 * 60 * 60;

impl Judge<'_> {
    /// What is not on disk and may hold the asset. `changed` are the packages that changed along with its loss.
    pub fn heirs(&self, guid: AssetId, gone: &Gone, changed: &[String]) -> Vec<String> {
        let mut candidates: BTreeSet<_> = changed.iter().collect();
        // Whichever commit of the range deleted it, the range is one change.
        if let Some(base) = self.base.as_ref().filter(|base| base.project.asset(guid).is_some()) {
            candidates.extend(self.packages.changed_since(base.packages));
        }
        let (history, is_namesake) = (self.history, self.namesakes(&gone.path));
        let time = |change: &PackageChange| history.time_of(change.commit.as_deref());
        let (mut moves, mut unrelated) =
            (vec![history.time_of(gone.commit.as_deref())], Vec::from_iter(&history.package_changes));
        let mut removals = unrelated.clone();
        while let Some(moment) = moves.pop() {
            let related = unrelated.extract_if(.., |change| time(change).abs_diff(moment) <= ONE_MOVE);
            candidates.extend(related.flat_map(|change| &change.changed));
            let is_heir = |name: &String| (candidates.contains(name) && !is_stock(name)) || is_namesake(name);
            moves.extend(removals.extract_if(.., |change| change.removed.iter().any(is_heir)).map(time));
        }
        // Without a lock file, any unlisted package may depend on the one that the table names.
        let may_be_indirect = !self.packages.is_locked && butai_unity::package_asset(guid).is_some();
        // A team's own art and prefabs do not move into what Unity publishes.
        let is_unitys = |name: &String| {
            name.starts_with("com.unity.")
                && self.packages.declared[name].iter().all(|asked| !asked.version.contains([':', '/']))
        };
        let came_with_it =
            |name: &String| candidates.contains(name) && (!is_unitys(name) || (is_code(&gone.path) && !is_stock(name)));
        let is_heir = |name: &&String| may_be_indirect || came_with_it(name) || is_namesake(name);
        let packages = self.packages.unlisted.iter().filter(is_heir).cloned();
        packages.chain(self.unseen.may_have_received(gone)).collect()
    }

    /// Tells whether a package is named like a folder above `path` that has gone.
    fn namesakes(&self, path: &str) -> impl Fn(&String) -> bool {
        let is_code = is_code(path);
        let letters = |name: &str| name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let vanished = folders.filter(|folder| self.project.index.folder(folder).is_none());
        let vanished: Vec<_> = vanished.map(|folder| letters(paths::split(folder).1)).collect();
        move |name| {
            vanished.contains(&letters(name))
                || (is_code && vanished.contains(&letters(paths::split_extension(name).1)))
        }
    }
}

/// Whether it is one of Unity's whose content is known. What a project once had of it is in the table.
fn is_stock(name: &str) -> bool {
    ["com.unity.modules.", "com.unity.feature."].iter().any(|start| name.starts_with(start))
        || (name.starts_with("com.unity.") && known_package(name).is_some())
}

fn is_code(path: &str) -> bool {
    matches!(AssetType::of_name(path), AssetType::Script | AssetType::Plugin | AssetType::Shader)
}
