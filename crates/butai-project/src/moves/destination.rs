//! Where an asset may go.

use std::fs;

use butai_scene::fold_name;

use super::journal::Operation;
use super::{Plan, tree};
use crate::layout::{Layout, Root};
use crate::{Area, Asset, Content, Error, ErrorKind, Project, Result, paths};

/// The root that holds `path`, if its assets may be changed, and the rest of the path.
pub(super) fn rest_in_root<'a>(layout: &'a Layout, path: &'a str) -> Option<(&'a Root, &'a str)> {
    let root = layout.root_of(path).filter(|root| matches!(root.area, Area::Assets | Area::Package))?;
    let rest = paths::below(path, &root.path)?;
    let leaves = rest.split('/').any(|part| part == "..") || std::path::Path::new(rest).has_root();
    (!leaves).then_some((root, rest))
}

fn refusal(path: &str, cause: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(ErrorKind::Refused, cause).in_file(path, None).with_hint(hint)
}

pub(super) fn require_changeable(asset: Asset<'_>) -> Result<()> {
    asset.project.require_disk()?;
    match asset.area() {
        Area::Settings => Err(refusal(&asset.path(), "this is one of Unity's settings, not an asset", "name an asset")),
        Area::PackageCache => {
            Err(refusal(&asset.path(), "this belongs to a downloaded package", "`butai cp` makes a copy of your own"))
        }
        _ => Ok(()),
    }
}

impl<'p> Plan<'p> {
    /// The start of a move or copy of `source` to what the user typed.
    pub(super) fn towards(operation: Operation, source: Asset<'p>, typed: &str) -> Result<Self> {
        let (project, from) = (source.project, source.path());
        let is_folder = source.content() == Content::Folder;
        let mut to = project.typed_destination(typed)?;
        if project.is_listed_folder(&to) || (typed.ends_with(['/', '\\']) && !is_folder) {
            to = paths::join(&to, source.name());
        }
        if to == from {
            return Err(refusal(&to, "the source and the destination are the same", "choose another name or folder"));
        }
        if paths::below(&to, &from).is_some() && is_folder {
            return Err(refusal(&from, "a folder cannot go into itself", "choose a destination outside it"));
        }
        let mut folders = Vec::new();
        let mut parent = paths::split(&to).0;
        while !project.is_listed_folder(parent) && !parent.is_empty() {
            folders.insert(0, parent.to_owned());
            parent = paths::split(parent).0;
        }
        let mut plan = Self::new(operation, source, to, folders);
        plan.require_room(source)?;
        plan.require_visible(source)?;
        plan.check_name()?;
        Ok(plan)
    }

    /// Names that differ only in case are one name on Windows and macOS, so they count as taken everywhere.
    fn require_room(&self, source: Asset<'_>) -> Result<()> {
        let first_new = self.folders.first().unwrap_or(&self.to);
        let sidecars = tree::sidecars(source);
        let mut wanted = vec![first_new.clone(), self.project.layout.meta_of(first_new)];
        wanted.extend(sidecars.iter().map(|old| tree::sidecar_beside(&self.to, old)));
        let leaving: Vec<_> = match self.operation {
            Operation::Move if self.folders.is_empty() => sidecars.iter().chain([&self.from]).collect(),
            _ => Vec::new(),
        };
        let is_same_name = fold_name(&self.from) == fold_name(&self.to);
        let (folder, folded) = (paths::split(first_new).0, Vec::from_iter(wanted.iter().map(|it| fold_name(it))));
        let entries = fs::read_dir(self.project.root().join(folder)).map_err(|error| Error::io(folder, &error))?;
        let taken = entries.flatten().map(|entry| paths::join(folder, &entry.file_name().to_string_lossy()));
        let taken =
            taken.filter(|path| folded.contains(&fold_name(path)) && !(is_same_name && leaving.contains(&path)));
        let Some(taken) = taken.min() else { return Ok(()) };
        Err(if !wanted.contains(&taken) {
            let cause = format!("this differs only in letter case from {taken}");
            refusal(first_new, cause, "Windows and macOS cannot hold both; choose another name")
        } else if taken == *first_new && !self.folders.is_empty() {
            refusal(&taken, "this is a file, or a folder that is ignored", "choose another destination")
        } else {
            refusal(&taken, "this exists already", "choose another name, or remove it first")
        })
    }

    /// An asset that the index no longer lists has lost its GUID as surely as one without a meta.
    fn require_visible(&self, source: Asset<'_>) -> Result<()> {
        let layout = &self.project.layout;
        let assets =
            tree::assets(source).into_iter().map(|it| (self.after(&it.path()), it.content() == Content::Folder));
        for (path, is_folder) in self.folders.iter().map(|path| (path.clone(), true)).chain(assets) {
            let (folder, name) = paths::split(&path);
            if layout.asset_of_meta(name).is_some() && paths::below(&self.to, &path).is_some() {
                return Err(refusal(&path, "this is the name of a meta", "name the asset; its meta goes with it"));
            }
            if layout.is_ignored(folder, name, is_folder)
                || layout.is_ignored(folder, &layout.meta_of(name), false) && !is_folder
            {
                let hint = "choose another name: an ignored file has no GUID and no address";
                return Err(refusal(&path, "the project ignores files of this name", hint));
            }
        }
        Ok(())
    }

    /// Windows would take such a name for a device, for a stream within a file, or for a shorter name.
    fn check_name(&mut self) -> Result<()> {
        const CAUSE: &str = "Windows does not allow this name";
        if self.folders.iter().chain([&self.to]).all(|path| is_portable(paths::split(path).1)) {
            return Ok(());
        }
        if cfg!(windows) {
            return Err(refusal(&self.to, CAUSE, "choose another"));
        }
        self.warn(&self.to.clone(), CAUSE, "rename it if anyone works there");
        Ok(())
    }
}

fn is_portable(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    let is_port = matches!(stem.as_bytes(), [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']);
    !(is_port
        || ["con", "prn", "aux", "nul"].contains(&stem.as_str())
        || name.ends_with(['.', ' '])
        || name.contains(|c: char| c.is_control() || "<>:\"|?*".contains(c)))
}

impl Project {
    fn is_listed_folder(&self, path: &str) -> bool {
        self.index.folder(path).is_some()
    }

    /// A destination need not exist, so its form decides: it is taken from the root if it starts with an asset
    /// folder that the working folder does not have, and otherwise from the working folder.
    pub(super) fn typed_destination(&self, typed: &str) -> Result<String> {
        let tidy = paths::tidy(typed);
        let rooted = self.layout.real_path(&tidy).unwrap_or_else(|| tidy.clone());
        let is_rooted = rest_in_root(&self.layout, &rooted).is_some_and(|(root, _)| !root.path.is_empty())
            && !typed.starts_with(['/', '\\', '.'])
            && !self.start.join(tidy.split('/').next().unwrap_or_default()).exists();
        let mut spellings = self.spellings(typed);
        if self.start != self.root() {
            spellings.retain(|path| *path != tidy || self.start.join(&tidy) == self.root().join(path));
        }
        let mut spellings = is_rooted.then_some(rooted).into_iter().chain(spellings);
        spellings.find(|path| !typed.is_empty() && rest_in_root(&self.layout, path).is_some()).ok_or_else(|| {
            let roots = self.layout.roots.iter().filter(|root| root.area == Area::Assets);
            let roots: Vec<_> =
                roots.map(|root| if root.path.is_empty() { "the project" } else { &root.path }).collect();
            let hint = format!("choose a place in {}", roots.join(" or "));
            refusal(typed, "the destination lies outside the asset folders", hint)
        })
    }
}
