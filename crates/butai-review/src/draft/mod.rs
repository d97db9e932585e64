//! A file that is edited in memory, as an editor holds it.
//!
//! Each [`Action`] is spliced into the file's bytes, checked by resolving the result, and answered with the
//! [`Patch`] that leads to the new scene. Undoing gives the earlier bytes back exactly. What others write to the
//! file meanwhile is merged in, and a disagreement becomes a [`Clash`] that must be settled before saving.
//!
//! An edit of one object's values reads only that object again, so changes to other files, such as prefabs, are
//! sure to show only after [`Draft::refresh`].

mod action;
mod compare;
mod copy;
mod instantiate;
mod outside;
mod placing;
mod pose;
mod removal;

use std::sync::Arc;

pub use action::{Action, Slot};
use butai_project::{Asset, Project, Result};
use butai_scene::{AssetId, NodeId, Patch};
use butai_unity::{Document, Resolved, Splice};
pub use outside::Clash;

use crate::edit::{Edited, in_file, refusal, resolve};
use crate::restore::{self, Part};
use crate::{Edit, Version};

/// A scene, prefab or other text asset with its unsaved edits. Cloning shares the content.
///
/// ```
/// use butai_review::draft::{Action, Draft};
///
/// # let mut options = butai_project::Options::default();
/// # options.cache = None;
/// # let project = butai_project::Project::open_with(concat!(env!("CARGO_MANIFEST_DIR"), "/../butai/sample"), options)?;
/// let mut draft = Draft::open(project.find("harbour")?)?;
/// let dock = draft.resolved().find("Town/Dock")?.object().id();
/// draft.apply(&project, &Action::Rename(dock, "Pier".into()))?;
/// assert!(draft.is_unsaved() && draft.resolved().find("Town/Pier").is_ok());
/// draft.undo(&project)?;
/// assert!(!draft.is_unsaved());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Draft {
    path: String,
    guid: Option<AssetId>,
    /// What the disk held when it was last read or written; `None` for no file.
    saved: Option<Arc<[u8]>>,
    document: Arc<Document>,
    resolved: Arc<Resolved>,
    is_unsaved: bool,
    undo: Vec<Arc<[Splice]>>,
    redo: Vec<Arc<[Splice]>>,
    clash: Option<Arc<Clash>>,
}

/// What a change to a [`Draft`] did.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Applied {
    /// The way from the scene before to the scene now.
    pub patch: Patch,
    /// The node that was made, if one was.
    pub added: Option<NodeId>,
    /// What the user should know, such as a reference that had to be cleared.
    pub notes: Vec<String>,
    /// Whether the file was changed outside. The steps to undo are then gone, or folded into one.
    pub is_from_outside: bool,
}

impl Draft {
    /// Reads a file in Unity's text format.
    pub fn open(asset: Asset<'_>) -> Result<Self> {
        let (path, document) = (asset.path(), asset.document()?);
        let resolved = in_file(&path, || resolve(asset.project(), &path, &document))?;
        Ok(Self {
            path,
            guid: asset.guid(),
            saved: Some(document.bytes().into()),
            document: Arc::new(document),
            resolved: Arc::new(resolved),
            is_unsaved: false,
            undo: Vec::new(),
            redo: Vec::new(),
            clash: None,
        })
    }

    /// The path from the project's root. It follows the file when that moves with its meta.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What saving would write.
    pub fn bytes(&self) -> &[u8] {
        self.document.bytes()
    }

    /// The content as Unity would show it.
    pub fn resolved(&self) -> &Arc<Resolved> {
        &self.resolved
    }

    /// Whether it differs from what was last read or saved.
    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved
    }

    /// How many steps can be undone.
    pub fn steps(&self) -> usize {
        self.undo.len()
    }

    /// Makes one step. After a refusal, or an action that changes nothing, all is as it was.
    pub fn apply(&mut self, project: &Project, action: &Action) -> Result<Applied> {
        self.require_settled()?;
        let mut applied = Applied::default();
        let edited = in_file(&self.path, || action.make(project, self.version(), &mut applied))?;
        applied.patch = self.step(edited);
        Ok(applied)
    }

    /// Takes `part` back to how it is in `earlier`, a [revision](Project::at_revision) of `project`, as one step.
    pub fn restore(&mut self, project: &Project, earlier: &Project, part: Part<'_>) -> Result<Applied> {
        self.require_settled()?;
        let old = self.asset_in(earlier).ok_or_else(|| {
            refusal("the revision does not have this file", "choose a later one").in_file(&self.path, None)
        })?;
        let (document, resolved) = (old.document()?, old.resolve()?);
        let (splices, notes) = restore::splices(project, Version::new(&document, &resolved), self.version(), part)?;
        let edited = self.spliced(project, splices)?;
        Ok(Applied { patch: self.step(edited), notes, ..Applied::default() })
    }

    /// Takes the last step back, if there is one. Saving does not end the steps.
    pub fn undo(&mut self, project: &Project) -> Result<Applied> {
        self.retrace(project, |it| &mut it.undo, |it| &mut it.redo)
    }

    /// Makes the last undone step again, if there is one.
    pub fn redo(&mut self, project: &Project) -> Result<Applied> {
        self.retrace(project, |it| &mut it.redo, |it| &mut it.undo)
    }

    /// Replaces the file in one step. It refuses if the file has changed since the last [`refresh`](Self::refresh).
    pub fn save(&mut self, project: &Project) -> Result<()> {
        self.require_settled()?;
        let mut edit = Edit::new(project)?;
        edit.add(self.path.clone(), self.saved.as_deref().map(Into::into), self.bytes().into());
        edit.write()?;
        (self.saved, self.is_unsaved) = (Some(self.bytes().into()), false);
        Ok(())
    }

    fn version(&self) -> Version<'_> {
        Version::new(&self.document, &self.resolved)
    }

    /// A copy may share the GUID, so the path counts while the GUID is still there.
    fn asset_in<'p>(&self, project: &'p Project) -> Option<Asset<'p>> {
        let at_path = project.at_path(&self.path);
        at_path.filter(|it| it.guid() == self.guid).or_else(|| project.asset(self.guid?)).or(at_path)
    }

    fn step(&mut self, edited: Edited) -> Patch {
        let Some(resolved) = edited.resolved else { return Patch::default() };
        self.undo.push(edited.back.into());
        self.redo.clear();
        self.take(Arc::new(edited.document), resolved)
    }

    fn retrace(&mut self, project: &Project, from: Steps, to: Steps) -> Result<Applied> {
        self.require_settled()?;
        let Some(splices) = from(self).last().cloned() else { return Ok(Applied::default()) };
        let Edited { document, resolved, back, .. } = self.spliced(project, splices.to_vec())?;
        from(self).pop();
        to(self).push(back.into());
        let patch = resolved.map(|resolved| self.take(Arc::new(document), resolved)).unwrap_or_default();
        Ok(Applied { patch, ..Applied::default() })
    }

    fn spliced(&self, project: &Project, splices: Vec<Splice>) -> Result<Edited> {
        let mut document = (*self.document).clone();
        in_file(&self.path, || {
            document.apply(splices)?;
            Edited::new(project, self.version(), document)
        })
    }

    /// Resolves all of `document`, with its prefabs as they are now.
    fn adopt(&mut self, project: &Project, document: Arc<Document>) -> Result<Patch> {
        let resolved = in_file(&self.path, || resolve(project, &self.path, &document))?;
        Ok(self.take(document, resolved))
    }

    fn take(&mut self, document: Arc<Document>, resolved: Resolved) -> Patch {
        let patch = self.resolved.scene().diff(resolved.scene());
        (self.document, self.resolved) = (document, Arc::new(resolved));
        self.is_unsaved = self.saved.as_deref() != Some(self.bytes());
        patch
    }
}

type Steps = fn(&mut Draft) -> &mut Vec<Arc<[Splice]>>;
