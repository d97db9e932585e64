//! Which files are packed.

use crate::loose::inventory::Inventory;
use crate::loose::reader::Sightings;
use crate::reach::Survey;
use crate::{Area, Error, ErrorKind, Project};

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

/// The files that are packed, and what is amiss with that choice.
pub(super) fn choose(project: &Project, sightings: &Sightings, selection: Selection) -> (Inventory, Vec<Error>) {
    let is_all = selection == Selection::All || (selection == Selection::Automatic && !project.is_unity());
    let (inventory, mut warnings) = if is_all {
        (Inventory::new(project, sightings, |_| true), Vec::new())
    } else {
        let survey = Survey::new(project);
        let packed = survey.packed();
        // What a group outside the build holds may ship because something uses it, but not under its address.
        let is_named = |asset| survey.left_out_with(asset).is_none();
        let inventory = Inventory::with_names(project, sightings, |asset| packed[asset.at as usize], is_named);
        (inventory, survey.shortfalls(&packed))
    };
    warnings.extend(project.open_problems().cloned());
    warnings.extend(project.not_checked_out("so the packs may lack files"));
    warnings.extend(missing_scenes(project));
    warnings.extend(flaws(project, &inventory, is_all));
    (inventory, warnings)
}

/// The scenes that a build has and the packs cannot.
fn missing_scenes(project: &Project) -> Vec<Error> {
    let mut warnings = Vec::new();
    for list in project.scene_lists() {
        // A list that is opaque has a warning of its own.
        let scenes = list.listed_scenes().map_err(|error| warnings.extend((!list.is_opaque()).then_some(error)));
        for scene in scenes.iter().flatten().filter(|scene| scene.is_enabled && scene.asset.is_none()) {
            let (cause, hint) = match scene.is_missing() {
                _ if scene.path.is_empty() => continue,
                true => ("does not exist", "restore it, or remove it from the build's scenes"),
                false => ("is in a package that is not here", "open the project in Unity, which downloads it"),
            };
            let warning = Error::new(ErrorKind::Invalid, format!("the build scene {} {cause}", scene.path));
            warnings.push(warning.in_file(list.path(), Some(scene.line)).with_hint(hint));
        }
    }
    warnings
}

/// What is amiss with the names of the chosen files, or with their number.
fn flaws(project: &Project, inventory: &Inventory, is_all: bool) -> Vec<Error> {
    let (catalog, mut warnings) = (&inventory.catalog, Vec::new());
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
    }
    let has_scenes = || project.build_scenes().iter().any(|scene| scene.is_enabled);
    if !is_all && (!has_content || (project.is_unity() && !has_scenes())) {
        let cause = if has_content { "the build lists no scenes" } else { "no asset is reachable" };
        let hint = "give assets an address, name them under `keep` in butai.toml, or pack with --all";
        warnings.push(Error::new(ErrorKind::Invalid, cause).with_hint(hint));
    }
    warnings
}
