//! Opening, editing and saving files.

use std::sync::Arc;

use butai_project::{Asset, AssetType, Error, ErrorKind, Project, Result};
use butai_review::draft::{Action, Applied, Draft};
use butai_review::merge::Side;
use butai_scene::{AssetId, Patch, Scene, SceneBuilder, Space};
use butai_unity::Resolved;

use super::history::Step;
use super::{Event, Notice, Session};

pub(crate) type FileId = u64;

#[derive(Clone)]
pub(crate) enum Content {
    Resolved(Arc<Resolved>),
    /// What is not in Unity's formats, such as a glTF model.
    Plain(Arc<Scene>),
    Linked(butai_link::Mirror),
}

impl Content {
    pub fn nothing() -> Self {
        Self::Plain(Arc::new(SceneBuilder::new(Space::UNITY).finish()))
    }

    pub fn scene(&self) -> &Scene {
        match self {
            Self::Resolved(resolved) => resolved.scene(),
            Self::Plain(scene) => scene,
            Self::Linked(mirror) => mirror.scene(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct OpenFile {
    pub id: FileId,
    /// Grows by one with each new content.
    pub version: u64,
    pub path: String,
    pub guid: Option<AssetId>,
    pub content: Content,
    /// The way here from the version before, if it is known.
    pub patch: Option<Arc<Patch>>,
    /// What the viewport shows in place of a file that has no nodes, such as a material.
    pub preview: Option<Arc<Scene>>,
    /// Absent for a file that can only be looked at.
    pub draft: Option<Draft>,
}

impl OpenFile {
    pub fn name(&self) -> &str {
        crate::look::file_name(&self.path)
    }

    /// Whether it is a scene or prefab that can be changed.
    pub fn is_editable_hierarchy(&self) -> bool {
        let name = self.path.to_ascii_lowercase();
        self.draft.is_some() && (name.ends_with(".unity") || name.ends_with(".prefab"))
    }

    fn has_conflicts(&self) -> bool {
        self.draft.as_ref().and_then(Draft::clash).is_some_and(|clash| !clash.conflicts().is_empty())
    }

    pub fn has_choices(&self) -> bool {
        self.draft.as_ref().and_then(Draft::clash).is_some_and(|clash| clash.has_choices())
    }

    pub fn is_unsaved(&self) -> bool {
        self.draft.as_ref().is_some_and(Draft::is_unsaved)
    }
}

/// While git's conflicts are open, a file is shown with all that both branches agree on.
fn shown_content(draft: &Draft, project: &Project) -> Arc<Resolved> {
    let merged = draft
        .clash()
        .filter(|clash| clash.is_between_branches())
        .and_then(|_| draft.preview(project, None, Side::Ours).ok());
    merged.unwrap_or_else(|| draft.resolved().clone())
}

pub(super) fn find<'p>(project: &'p Project, path: &str) -> Result<Asset<'p>> {
    project.at_path(path).map_or_else(|| project.find(path), Ok)
}

impl Session {
    /// Shows a file, and in it the object that has this path. One that cannot be opened is shown as an asset.
    pub fn open(&mut self, path: &str, object: Option<&str>) -> Result<()> {
        let source = self.source.clone();
        let asset = find(source.project(), path)?;
        let file = match self.files.iter().find(|it| it.path == asset.path()) {
            Some(file) => file.clone(),
            None => {
                let read = self.read(asset, self.last_file + 1, 0);
                if !matches!(read, Ok(Some(_))) {
                    self.events.push(Event::ShowAsset(asset.path()));
                }
                let Some(file) = read?.map(Arc::new) else { return Ok(()) };
                self.last_file += 1;
                self.files.push(file.clone());
                self.events.extend(file.has_conflicts().then_some(Event::ShowConflicts));
                file
            }
        };
        let scene = file.content.scene();
        let found = object.and_then(|object| match &file.content {
            Content::Resolved(resolved) => resolved.find(object).ok(),
            _ => scene.find(object).ok(),
        });
        let found = found.or_else(|| {
            scene.loose_objects().next().filter(|_| !file.is_editable_hierarchy() && scene.nodes().len() == 0)
        });
        self.events.push(Event::Show(
            file.id,
            found.into_iter().map(|it| it.node().map_or(it.object().id(), |node| node.id())).collect(),
        ));
        Ok(())
    }

    fn read(&self, asset: Asset<'_>, id: FileId, version: u64) -> Result<Option<OpenFile>> {
        use butai_project::Content::{Conflicted, UnityText};
        let preview = || {
            let guid = asset.guid().ok_or_else(|| Error::new(ErrorKind::Invalid, "it has no meta yet"));
            let guid = guid.map_err(|error| error.in_file(asset.path(), None).with_hint("apply the safe fixes"))?;
            let scene = butai_render::preview(&self.assets, guid);
            scene.map(Arc::new).map_err(|error| match error {
                butai_render::Error::Asset(error) => error.into(),
                other => Error::new(ErrorKind::Invalid, other.to_string()),
            })
        };
        let (mut draft, mut shown) = (None, None);
        let content = match asset.asset_type() {
            sort if matches!(asset.content(), UnityText | Conflicted)
                || matches!(sort, AssetType::Scene | AssetType::Prefab) =>
            {
                shown = (sort == AssetType::Material).then(|| preview().ok()).flatten();
                Content::Resolved(shown_content(draft.insert(Draft::open_conflicted(asset)?), asset.project()))
            }
            AssetType::Model if asset.name().to_ascii_lowercase().ends_with(".fbx") => {
                Content::Resolved(Arc::new(asset.resolve()?))
            }
            AssetType::Model | AssetType::Effect => Content::Plain(preview()?),
            _ => return Ok(None),
        };
        let (path, guid) = (asset.path(), asset.guid());
        Ok(Some(OpenFile { id, version, path, guid, content, patch: None, preview: shown, draft }))
    }

    /// Drops a file with whatever is unsaved in it.
    pub fn close(&mut self, id: FileId) -> Result<()> {
        self.files.retain(|it| it.id != id);
        self.listening.take_if(|it| it.file == id);
        self.history.forget(id);
        Ok(())
    }

    /// Changes a file's draft, and says whether that added a step to undo.
    pub(super) fn change(
        &mut self,
        id: FileId,
        change: impl FnOnce(&mut Draft, &Project) -> Result<Applied>,
    ) -> Result<bool> {
        let Some(at) = self.files.iter().position(|it| it.id == id) else { return Ok(false) };
        let file = self.files[at].clone();
        let mut draft = file.draft.clone().ok_or_else(|| {
            let (cause, hint) = match file.content {
                Content::Linked(_) => ("a linked scene only mirrors Maya or Blender", "change it there"),
                _ => {
                    ("this is an imported file, whose objects cannot be changed", "add it to a scene, and change that")
                }
            };
            Error::new(ErrorKind::Refused, cause).in_file(&file.path, None).with_hint(hint)
        })?;
        let steps = draft.steps();
        let applied = change(&mut draft, self.source.project())?;
        let has_grown = draft.steps() > steps;
        if applied.is_from_outside {
            self.history.forget(id);
            if draft.steps() > 0 {
                self.history.push("Unsaved edits", Step::Draft(id));
                self.tell(Notice::Done(format!("Merged an outside change to {} with your edits", file.name())));
            }
        }
        self.events.extend(applied.added.map(|_| Event::Show(id, applied.all_added)));
        let content = shown_content(&draft, self.source.project());
        let was_shown = file.draft.as_ref().is_some_and(|it| std::ptr::eq(it.resolved().scene(), file.content.scene()));
        let patch = (was_shown && Arc::ptr_eq(&content, draft.resolved())).then(|| Arc::new(applied.patch));
        self.note_all(&applied.notes);
        self.files[at] = Arc::new(OpenFile {
            version: file.version + 1,
            path: draft.path().into(),
            content: Content::Resolved(content),
            patch,
            preview: file.preview.clone(),
            draft: Some(draft),
            ..*file
        });
        Ok(has_grown)
    }

    pub fn edit(&mut self, id: FileId, label: &str, action: &Action) -> Result<()> {
        if self.change(id, |draft, project| draft.apply(project, action))? {
            self.history.push(label, Step::Draft(id));
        }
        Ok(())
    }

    /// Saves one file or all. One that fails does not keep the others from being saved.
    pub fn save(&mut self, only: Option<FileId>) -> Result<()> {
        self.reload(false)?;
        let unsaved = self.files.iter().filter(|it| it.is_unsaved() && only.is_none_or(|id| id == it.id));
        let unsaved: Vec<_> = unsaved.cloned().collect();
        if unsaved.is_empty() {
            return Ok(());
        }
        self.write(|session, project| {
            let save = |draft: &mut Draft, _: &Project| draft.save(project).map(|()| Applied::default());
            let outcomes: Vec<_> = unsaved.iter().map(|file| session.change(file.id, save)).collect();
            outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))
        })?;
        let names: Vec<_> = unsaved.iter().map(|it| it.name()).collect();
        self.tell(Notice::Done(format!("Saved {}", names.join(", "))));
        Ok(())
    }

    pub(super) fn refresh_files(&mut self) {
        let source = self.source.clone();
        for file in self.files.clone() {
            if file.draft.is_some() {
                let failed = self.change(file.id, Draft::refresh).err();
                self.events.extend(failed.map(|error| Event::Notice(Notice::Failed(error))));
                continue;
            }
            // A model that is half written, or gone, stays as it was last seen.
            let asset = file.guid.and_then(|guid| source.project().asset(guid));
            let again = asset.and_then(|asset| self.read(asset, file.id, file.version + 1).ok()?);
            if let Some((place, again)) = self.files.iter_mut().find(|it| it.id == file.id).zip(again) {
                *place = Arc::new(again);
            }
        }
    }
}
