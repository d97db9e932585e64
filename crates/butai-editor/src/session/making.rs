//! The steps that make or change whole files: new assets, imports, components, and what goes into a prefab.

use std::path::PathBuf;

use butai_project::{Asset, AssetType, NewField, Project, Result};
use butai_review::assets::{self, Blank, FileChanges};
use butai_review::draft::{Applied, Draft};
use butai_scene::{NodeId, PropertyPath};

use super::history::Step;
use super::{Event, FileId, Notice, Session};

impl Session {
    fn write_files<T>(&mut self, label: &str, plan: impl FnOnce(&Project) -> Result<(FileChanges, T)>) -> Result<T> {
        let (files, value) = self.write(|_, project| {
            let (files, value) = plan(project)?;
            files.write(project).map(|()| (files, value))
        })?;
        if files.paths().next().is_some() {
            self.history.push(label, Step::Files(files.reversed()));
        }
        Ok(value)
    }

    pub fn create_asset(&mut self, blank: Blank, path: &str) -> Result<()> {
        let path = self.write_files("New asset", |project| assets::create(project, blank, path))?;
        self.tell(Notice::Done(format!("Made {path}")));
        self.open(&path, None)
    }

    pub fn import(&mut self, sources: &[PathBuf], folder: &str) -> Result<()> {
        let (paths, notes) = self.write_files("Import", |project| {
            assets::import(project, sources, folder).map(|import| (import.changes, (import.assets, import.notes)))
        })?;
        self.tell(Notice::Done(format!("Imported {}", crate::look::count(paths.len(), "file"))));
        self.note_all(&notes);
        self.events.extend(paths.into_iter().next().map(Event::ShowAsset));
        Ok(())
    }

    pub fn declare_component(&mut self, name: &str, fields: &[NewField]) -> Result<()> {
        let files = self.write(|_, project| {
            let files = assets::declare_component(project, name, fields)?;
            files.write(project).map(|()| files)
        })?;
        self.history.push("New component", Step::Declaration(name.into(), files.reversed()));
        self.tell(Notice::Done(format!("Declared {name} in {}", butai_project::COMPONENTS_FILE)));
        Ok(())
    }

    /// The path of a scene or prefab that has this component on disk.
    pub(super) fn saved_user(&self, component: &str) -> Option<String> {
        let has_it = |asset: &Asset<'_>| {
            asset.resolve().is_ok_and(|it| it.scene().nodes().any(|node| node.component(component).is_some()))
        };
        let mut files =
            self.source.project().assets().filter(|it| matches!(it.asset_type(), AssetType::Scene | AssetType::Prefab));
        files.find(has_it).map(Asset::path)
    }

    pub fn make_prefab(&mut self, id: FileId, nodes: &[NodeId], path: &str) -> Result<()> {
        self.change_with_files(id, "Make prefab", |draft, project| draft.make_prefab(project, nodes, path))
    }

    pub fn apply_override(&mut self, id: FileId, object: NodeId, property: Option<&PropertyPath>) -> Result<()> {
        self.change_with_files(id, "Apply to prefab", |draft, project| draft.apply_override(project, object, property))
    }

    fn change_with_files(
        &mut self,
        id: FileId,
        label: &str,
        change: impl FnOnce(&mut Draft, &Project) -> Result<(Applied, FileChanges)>,
    ) -> Result<()> {
        let mut back = FileChanges::default();
        let has_grown = self.write(|session, project| {
            session.change(id, |draft, _| {
                let (applied, files) = change(draft, project)?;
                back = files.reversed();
                files.write(project).map(|()| applied)
            })
        })?;
        self.tell(Notice::Done(format!("Wrote {}", back.paths().last().unwrap_or("nothing"))));
        self.history.push(label, if has_grown { Step::DraftAndFiles(id, back) } else { Step::Files(back) });
        Ok(())
    }

    /// Crosses a step of whole files, and gives the one that leads back. An asset that a saved file has come to use is
    /// not removed, and then there is no way back.
    pub(super) fn cross_files(&mut self, files: &FileChanges) -> Result<Option<FileChanges>> {
        self.write(|session, project| {
            let removed: Vec<_> = files.removed().filter_map(|path| project.at_path(path)).collect();
            let in_use = |asset: &Asset<'_>| {
                let user = asset.users().into_iter().find(|user| !removed.contains(user))?;
                Some(format!("{} stays, since {} uses it as it is saved", asset.name(), user.path()))
            };
            if let Some(note) = removed.iter().find_map(in_use) {
                session.tell(Notice::Note(note));
                return Ok(None);
            }
            files.write(project)?;
            let is_gone = |path: &str| files.removed().any(|removed| removed == path);
            let gone: Vec<_> =
                session.files.iter().filter(|it| is_gone(&it.path) && !it.is_unsaved()).map(|it| it.id).collect();
            gone.into_iter().try_for_each(|id| session.close(id)).map(|()| Some(files.reversed()))
        })
    }
}
