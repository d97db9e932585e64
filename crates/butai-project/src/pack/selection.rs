//! Which files are packed.

use crate::loose::inventory::{Addresses, Inventory};
use crate::{Area, Asset, AssetType, Error, ErrorKind, PackingOptions, Project, Root, paths};

/// Which of a project's assets are packed.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
#[non_exhaustive]
pub enum Selection {
    /// All of a native project, whose code may load any path, and the reachable ones of a Unity project.
    #[default]
    Automatic,
    /// Those that have an address or label or that Unity would put into a build, and all that they use. A Unity
    /// project's code stays behind.
    Reachable,
    /// Every file, a Unity project's code and settings included.
    All,
}

/// The files in `ProjectSettings` that a game can use. Others may hold passwords.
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

fn is_all(project: &Project, selection: Selection) -> bool {
    selection == Selection::All || (selection == Selection::Automatic && !project.is_unity())
}

/// For each row of the index, whether it is packed.
pub(super) fn choose(project: &Project, selection: Selection) -> Vec<bool> {
    if is_all(project, selection) {
        return project.rows().map(|_| true).collect();
    }
    let addresses = Addresses::of(project);
    let is_asked_for = |asset: Asset<'_>| project.config.keep.cover(&asset.path()) || is_streamed(asset);
    let reach = project.reach_from(|asset, root| match root {
        // The file that stands behind an address only under another profile.
        Root::Addressed if asset.labels().next().is_none() => {
            asset.address().is_none() || addresses.active(asset).is_some() || is_asked_for(asset)
        }
        Root::Folder("Resources") => !asset.folder().split('/').any(|folder| folder.eq_ignore_ascii_case("Editor")),
        Root::Folder(_) | Root::Code => is_streamed(asset),
        _ => true,
    });
    let is_content = |asset: Asset<'_>| match asset.area() {
        Area::Settings => GAME_SETTINGS.contains(&paths::split_extension(asset.name()).0),
        _ => !project.is_unity() || !matches!(asset.asset_type(), AssetType::Script | AssetType::Plugin),
    };
    project.rows().map(|asset| reach.is_kept(asset) && (is_content(asset) || is_asked_for(asset))).collect()
}

/// Whether Unity copies the file into a build as it is.
pub(super) fn is_streamed(asset: Asset<'_>) -> bool {
    asset.project().is_unity() && asset.folder().split('/').any(|it| it.eq_ignore_ascii_case("StreamingAssets"))
}

/// What is amiss with the choice itself, or with the names of the chosen files.
pub(super) fn warnings(project: &Project, inventory: &Inventory, options: &PackingOptions) -> Vec<Error> {
    let mut warnings: Vec<_> = project.open_problems().cloned().collect();
    let (catalog, is_all) = (&inventory.catalog, is_all(project, options.selection));
    let mut has_content = false;
    for entry in catalog.entries() {
        let Ok(asset) = inventory.asset(project, entry) else { continue };
        let mut warn = |cause: &str, hint: &str| {
            warnings.push(Error::new(ErrorKind::Invalid, cause).in_file(entry.path(), None).with_hint(hint));
        };
        has_content |= asset.area() != Area::Settings;
        match asset.guid() {
            None if asset.area() == Area::Settings => {}
            None => warn("it has no GUID, and loads only by its path", "run `butai sync`"),
            Some(guid) if guid != entry.id() => warn("its GUID leads to another file", "run `butai check --fix`"),
            Some(_) => {}
        }
        let holder = entry.address().and_then(|address| catalog.find(address).ok());
        if let Some(holder) = holder.filter(|holder| holder.position() != entry.position()) {
            warn(&format!("its address leads to {}", holder.path()), "give one of them another with `butai address`");
        }
        if !is_all && asset.is_opaque() {
            warn("what it uses cannot be seen, and may be left out", "name that under `keep` in butai.toml");
        }
    }
    let has_scenes = || project.build_scenes().is_some_and(|(_, scenes)| scenes.iter().any(|it| it.is_enabled));
    if !is_all && (!has_content || (project.is_unity() && !has_scenes())) {
        let cause = if has_content { "the build lists no scenes" } else { "no asset is reachable" };
        let hint = "give assets an address, name them under `keep` in butai.toml, or pack with --all";
        warnings.push(Error::new(ErrorKind::Invalid, cause).with_hint(hint));
    }
    warnings
}
