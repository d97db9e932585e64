//! The part of what is kept that is a game's content.

use super::roots::{self, Fate, Root, is_streamed};
use super::survey::{Survey, used_by};
use super::{groups, models};
use crate::loose::inventory::Addresses;
use crate::{Area, Asset, AssetType, Content, Error, ErrorKind, LinkKind, paths};

/// The files in `ProjectSettings` that a game can use. Others may hold passwords, and so may a build profile.
const GAME_SETTINGS: [&str; 10] = [
    "AudioManager",
    "DynamicsManager",
    "EditorBuildSettings",
    "GraphicsSettings",
    "InputManager",
    "NavMeshAreas",
    "Physics2DSettings",
    "QualitySettings",
    "TagManager",
    "TimeManager",
];

impl<'p> Survey<'p> {
    /// For each row of the index, whether it is packed.
    pub fn packed(&self) -> Vec<bool> {
        let project = self.project;
        let addresses = Addresses::of(project);
        let is_asked_for = |asset: Asset<'_>| project.config.keep.cover(&asset.path()) || is_streamed(asset);
        let keepers = self.search(|asset, root| match root {
            // The file that stands behind an address only under another profile.
            Root::Addressed if asset.labels().next().is_none() => {
                asset.address().is_none() || addresses.active(asset).is_some() || is_asked_for(asset)
            }
            _ => root.fate(asset) == Fate::Content,
        });
        let is_content = |asset: Asset<'_>| match asset.area() {
            Area::Settings => GAME_SETTINGS.contains(&paths::split_extension(asset.name()).0),
            _ if !project.is_unity() => true,
            _ => !matches!(asset.asset_type(), AssetType::Script | AssetType::Plugin) && !asset.is_build_profile(),
        };
        let is_packed =
            |asset: Asset<'_>| keepers[asset.at as usize].is_some() && (is_content(asset) || is_asked_for(asset));
        project.rows().map(is_packed).collect()
    }

    /// Where a game may want more than what is [`packed`](Self::packed).
    pub fn shortfalls(&self, packed: &[bool]) -> Vec<Error> {
        const KEEP: &str = "name that under `keep` in butai.toml";
        let mut warnings = Vec::new();
        let mut warn = |asset: Asset<'_>, cause: &str, hint: &str| {
            warnings.push(Error::new(ErrorKind::Invalid, cause).in_file(asset.path(), None).with_hint(hint));
        };
        for asset in self.project.files() {
            if !packed[asset.at as usize] {
                if self.project.is_unity() && is_misplaced_streaming_folder(asset, packed) {
                    let cause = "Unity copies only Assets/StreamingAssets into a build, so files in this are left out";
                    warn(asset, cause, "move them there, or name the folder under `keep` in butai.toml");
                }
                continue;
            }
            if asset.is_opaque() || models::hides_uses(asset) {
                warn(asset, "what it uses cannot be seen, and may be left out", KEEP);
            }
            let keys = used_by(asset).filter(|&(_, kind)| kind == LinkKind::Guid && !groups::is_group(asset));
            for (used, group) in keys.filter_map(|(used, _)| Some((used, self.left_out_with(used)?))) {
                let cause = format!("it loads {}, whose group {} is left out of the build", used.path(), group.path());
                warn(asset, &cause, "switch on the group's \"Include in Build\", or move the entry to another group");
            }
        }
        warnings
    }
}

fn is_misplaced_streaming_folder(asset: Asset<'_>, packed: &[bool]) -> bool {
    let is_left_out = |inner: Asset<'_>| inner.content() != Content::Folder && !packed[inner.at as usize];
    asset.name().eq_ignore_ascii_case(roots::STREAMING)
        && asset.area() != Area::PackageCache
        && roots::inside(asset).any(is_left_out)
}
