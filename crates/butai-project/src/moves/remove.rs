//! Planning a removal.

use foldhash::HashSet;
use rayon::prelude::*;

use super::journal::Operation;
use super::{Breakage, Plan, destination, relink, tree};
use crate::index::links::Names;
use crate::uses::direct;
use crate::{Asset, Result, UseKind, paths};

impl<'p> Asset<'p> {
    /// Works out the removal of this file or folder, with its meta. Each use from outside it is a breakage.
    pub fn plan_removal(self) -> Result<Plan<'p>> {
        destination::require_changeable(self)?;
        let mut plan = Plan::new(Operation::Remove, self, String::new(), Vec::new());
        plan.sidecars = tree::sidecars(self).into_iter().map(|path| (path, String::new())).collect();
        plan.find_uses(&tree::assets(self));
        let unlisted =
            tree::on_disk(self, false)?.into_iter().filter(|it| self.project.index.file_at(&it.path).is_none());
        if let Some(first) = unlisted.map(|entry| entry.path).next() {
            let cause = format!("the files in it that are no assets go too, such as {first}");
            plan.warn(&self.path(), cause, "version control can bring back those that it has");
        }
        Ok(plan.sorted())
    }
}

impl<'p> Plan<'p> {
    fn find_uses(&mut self, removed: &[Asset<'p>]) {
        let project = self.project;
        let is_removed: HashSet<_> = removed.iter().copied().collect();
        // References to a GUID that another file has too go on leading to that.
        let is_last =
            |asset: &Asset<'_>| asset.guids().any(|it| project.holders(it).all(|it| is_removed.contains(&it)));
        let targets: Vec<_> = removed.iter().copied().filter(is_last).collect();
        let users: HashSet<_> =
            targets.iter().flat_map(|it| it.users()).filter(|it| !is_removed.contains(it)).collect();
        let (resolver, wanted) = (project.resolver(), direct::wanted(&targets));
        let uses = users.par_iter().flat_map_iter(|&user| direct::uses(user, &wanted, &resolver));
        // An atlas or a group that takes a whole folder loses nothing but the file.
        self.breakages.par_extend(uses.filter(|it| it.kind.is_live() && it.kind != UseKind::Folder).map(|it| {
            Breakage {
                line: Some(it.line).filter(|&line| line > 0),
                target: it.target.path(),
                detail: format!("{} {}", it.object, it.property).trim().into(),
                file: it.file,
            }
        }));

        // A path needs no GUID to lead to a file.
        let names = Names::new(&project.index, &project.layout);
        let is_inside = |path: &str| paths::below(path, &self.from).is_some();
        let by_path = project.index.files.iter().flat_map(|file| relink::path_uses(project, &names, file));
        let by_path = by_path.filter(|it| is_inside(&it.target) && !is_inside(&it.holder));
        self.breakages.extend(by_path.map(|it| it.breakage("")));
    }
}
