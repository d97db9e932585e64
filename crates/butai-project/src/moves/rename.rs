//! Planning a move.

use std::fs;

use super::journal::Operation;
use super::{Breakage, Plan, destination, tree};
use crate::index::links::resource_name;
use crate::{Asset, Content, Result, paths};

impl<'p> Asset<'p> {
    /// Works out a move or rename of this file or folder, with its meta.
    ///
    /// `destination` is typed as for [`Project::find`](crate::Project::find). An existing folder means a place
    /// inside it. This fails if the destination is taken, ignored or outside the asset folders.
    pub fn plan_move(self, destination: &str) -> Result<Plan<'p>> {
        destination::require_changeable(self)?;
        let mut plan = Plan::towards(Operation::Move, self, destination)?;
        let sidecars = tree::sidecars(self).into_iter().map(|old| (tree::sidecar_beside(&plan.to, &old), old));
        plan.sidecars = sidecars.filter(|(new, old)| new != old).map(|(new, old)| (old, new)).collect();
        plan.relink()?;
        plan.keep_addresses(self)?;
        plan.find_broken_links(self)?;
        plan.warn_of_loading(self);
        plan.warn_of_shared_guid(self);
        Ok(plan.sorted())
    }
}

impl Plan<'_> {
    /// A symbolic link that is relative leads elsewhere from another folder.
    fn find_broken_links(&mut self, source: Asset<'_>) -> Result<()> {
        for link in tree::on_disk(source, false)?.into_iter().filter(|entry| entry.kind.is_symlink()) {
            let Some(text) = fs::read_link(self.project.root().join(&link.path)).ok().filter(|it| it.is_relative())
            else {
                continue;
            };
            let from = |path: &str| paths::tidy(&paths::join(paths::split(path).0, &text.to_string_lossy()));
            let target = from(&link.path);
            if from(&self.after(&link.path)) != self.after(&target) {
                let detail = "it is a relative symbolic link".into();
                self.breakages.push(Breakage { file: link.path, line: None, target, detail });
            }
        }
        Ok(())
    }

    /// Of the files with one GUID, the first by path answers to it.
    fn warn_of_shared_guid(&mut self, source: Asset<'_>) {
        let project = self.project;
        let is_outside = |other: &Asset<'_>| paths::below(&other.path(), &self.from).is_none();
        let rival = |asset: Asset<'_>| Some((asset.path(), project.holders(asset.guid()?).find(is_outside)?.path()));
        if let Some((path, other)) = tree::assets(source).into_iter().find_map(rival) {
            let cause = format!("{other} has the same GUID, and a move can change which of them answers to it");
            self.warn(&self.after(&path), cause, "`butai check` lists such files");
        }
    }

    /// Unity loads some assets by their paths, from code that cannot be rewritten.
    fn warn_of_loading(&mut self, source: Asset<'_>) {
        let loaded_as = |path: &str| {
            let resource = resource_name(path).map(|name| paths::split_extension(name).0);
            resource.or(path.strip_prefix("Assets/StreamingAssets/")).map(str::to_owned)
        };
        let files = tree::assets(source).into_iter().filter(|it| it.content() != Content::Folder).map(Asset::path);
        let mut renamed =
            files.filter_map(|path| loaded_as(&path).filter(|old| loaded_as(&self.after(&path)).as_ref() != Some(old)));
        if let Some(name) = renamed.next().filter(|_| self.project.is_unity()) {
            let cause = format!("code that loads `{name}` by that name will no longer find it");
            self.warn(&source.path(), cause, "search the scripts for the name");
        }
        let extension = [paths::split_extension(&self.from).1];
        if source.content() != Content::Folder && !paths::has_extension(&self.to, &extension) {
            self.warn(&self.to.clone(), "the extension changes", "the file may now be imported as another type");
        }
    }
}
