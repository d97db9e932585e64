//! The edits of an editor, and the buffer that takes them.
//!
//! Each [`Action`] is spliced into the file's bytes, checked by resolving the result, and answered with the
//! [`Patch`] that leads to the new scene. Undoing gives the earlier bytes back exactly. Programs use them through
//! `butai_review::draft::Draft`, which also merges in what others write to the file.

pub(crate) mod action;
mod arranging;
mod copy;
pub(crate) mod instantiate;
pub(crate) mod placing;
mod pose;
mod prefabs;
pub(crate) mod removal;

use std::sync::Arc;

pub use action::{Action, Slot};
#[doc(hidden)]
pub use arranging::Clip;
use butai_project::{Asset, Project, Result};
use butai_scene::{AssetId, NodeId, Patch};
use butai_unity::{Document, Resolved, Splice};

use crate::batch::open::Open;
use crate::edit::{Edited, in_file, refusal, resolve, splices_between};
use crate::restore::{self, Part};
use crate::{Edit, Version};

/// A file's content with its unsaved edits, and the steps to undo and redo. Cloning shares the content.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Buffer {
    path: String,
    guid: Option<AssetId>,
    /// What the disk held when it was last read or written; `None` for no file.
    saved: Option<Arc<[u8]>>,
    document: Arc<Document>,
    resolved: Arc<Resolved>,
    is_unsaved: bool,
    undo: Vec<Arc<[Splice]>>,
    redo: Vec<Arc<[Splice]>>,
}

/// What a change to a draft did.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Applied {
    /// The way from the scene before to the scene now.
    pub patch: Patch,
    /// The node that was made, if one was.
    pub added: Option<NodeId>,
    /// All the nodes that were made.
    #[doc(hidden)]
    pub all_added: Vec<NodeId>,
    /// What the user should know, such as a reference that had to be cleared.
    pub notes: Vec<String>,
    /// Whether the file was changed outside. The steps to undo are then gone, or folded into one.
    pub is_from_outside: bool,
}

impl Applied {
    fn making(nodes: Vec<NodeId>, patch: Patch, notes: Vec<String>) -> Self {
        Self { patch, added: nodes.last().copied(), all_added: nodes, notes, is_from_outside: false }
    }
}

impl Buffer {
    /// Reads a file in Unity's text format.
    pub fn open(asset: Asset<'_>) -> Result<Self> {
        Self::with_content(asset, asset.document()?)
    }

    /// As if the file had been read when it was `document`.
    pub fn with_content(asset: Asset<'_>, document: Document) -> Result<Self> {
        let path = asset.path();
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
        let (mut file, mut notes) = (self.opened(project), Vec::new());
        let added = in_file(&self.path, || action.make(&mut file, &mut notes))?;
        let edited = Edited::of(self.version(), Arc::unwrap_or_clone(file.document), file.resolved);
        Ok(Applied::making(added, self.step(edited), notes))
    }

    /// The nodes as they are now, to be pasted here or in another file of the project.
    pub fn copy(&self, nodes: &[NodeId]) -> Clip {
        Clip { document: self.document.clone(), resolved: self.resolved.clone(), nodes: nodes.into() }
    }

    /// Takes `part` back to how it is in `earlier`, a [revision](Project::at_revision) of `project`, as one step.
    pub fn restore(&mut self, project: &Project, earlier: &Project, part: Part<'_>) -> Result<Applied> {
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
        self.retrace(project, |buffer| &mut buffer.undo, |buffer| &mut buffer.redo)
    }

    /// Makes the last undone step again, if there is one.
    pub fn redo(&mut self, project: &Project) -> Result<Applied> {
        self.retrace(project, |buffer| &mut buffer.redo, |buffer| &mut buffer.undo)
    }

    /// Replaces the file in one step. It refuses if the file is not as it was last [read or saved](Self::saved).
    pub fn save(&mut self, project: &Project) -> Result<()> {
        let mut edit = Edit::new(project)?;
        edit.add(self.path.clone(), self.saved.as_deref().map(Into::into), self.bytes().into());
        edit.write()?;
        (self.saved, self.is_unsaved) = (Some(self.bytes().into()), false);
        Ok(())
    }

    /// What the disk held when it was last read or written; `None` for no file.
    pub fn saved(&self) -> Option<&Arc<[u8]>> {
        self.saved.as_ref()
    }

    /// The file in `project`. A copy may share the GUID, so the path counts while the GUID is still there.
    pub fn asset_in<'p>(&self, project: &'p Project) -> Option<Asset<'p>> {
        let at_path = project.at_path(&self.path);
        at_path.filter(|asset| asset.guid() == self.guid).or_else(|| project.asset(self.guid?)).or(at_path)
    }

    /// Takes the path and GUID that the file has in `project`.
    pub fn follow(&mut self, project: &Project) {
        if let Some(asset) = self.asset_in(project) {
            (self.path, self.guid) = (asset.path(), asset.guid());
        }
    }

    /// Resolves the content again, with its prefabs as they are now.
    pub fn resolve_again(&mut self, project: &Project) -> Result<Applied> {
        let resolved = in_file(&self.path, || resolve(project, &self.path, &self.document))?;
        Ok(Applied { patch: self.take(self.document.clone(), resolved.into()), ..Applied::default() })
    }

    /// Lets the next save replace `on_disk`, whatever that is.
    pub fn supersede(&mut self, on_disk: Option<Arc<[u8]>>) {
        (self.saved, self.is_unsaved) = (on_disk, true);
    }

    /// Starts again from `on_disk`, with `content` one step after it. After an error, all is as it was.
    pub fn rebase(&mut self, project: &Project, on_disk: &Document, content: Document) -> Result<Applied> {
        let resolved = in_file(&self.path, || resolve(project, &self.path, &content))?;
        let back = splices_between(&content, on_disk);
        self.undo = Vec::from_iter((!back.is_empty()).then(|| back.into()));
        self.redo.clear();
        self.saved = Some(on_disk.bytes().into());
        Ok(Applied {
            patch: self.take(Arc::new(content), resolved.into()),
            is_from_outside: true,
            ..Applied::default()
        })
    }

    fn opened<'p>(&self, project: &'p Project) -> Open<'p> {
        Open { project, document: self.document.clone(), resolved: self.resolved.clone() }
    }

    fn version(&self) -> Version<'_> {
        Version::new(&self.document, &self.resolved)
    }

    fn step(&mut self, edited: Edited) -> Patch {
        let Some(resolved) = edited.resolved else { return Patch::default() };
        self.undo.push(edited.back.into());
        self.redo.clear();
        self.take(Arc::new(edited.document), resolved)
    }

    fn retrace(&mut self, project: &Project, from: Steps, to: Steps) -> Result<Applied> {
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

    fn take(&mut self, document: Arc<Document>, resolved: Arc<Resolved>) -> Patch {
        let patch = self.resolved.scene().diff(resolved.scene());
        (self.document, self.resolved) = (document, resolved);
        self.is_unsaved = self.saved.as_deref() != Some(self.bytes());
        patch
    }
}

type Steps = fn(&mut Buffer) -> &mut Vec<Arc<[Splice]>>;
