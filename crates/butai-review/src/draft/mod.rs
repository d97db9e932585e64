//! A file that is edited in memory, as an editor holds it.
//!
//! Each [`Action`] is spliced into the file's bytes, checked by resolving the result, and answered with the
//! [`Patch`] that leads to the new scene. Undoing gives the earlier bytes back exactly. What others write to the
//! file meanwhile is merged in, and a disagreement becomes a [`Clash`] that must be settled before saving.
//!
//! An edit of one object's values reads only that object again, so changes to other files, such as prefabs, are
//! sure to show only after [`Draft::refresh`].

mod compare;
mod markers;
mod outside;

use std::sync::Arc;

use butai_edit::assets::FileChanges;
use butai_edit::draft::Buffer;
#[doc(hidden)]
pub use butai_edit::draft::Clip;
#[doc(inline)]
pub use butai_edit::draft::{Action, Applied, Slot};
use butai_project::{Asset, Project, Result};
#[cfg(doc)]
use butai_scene::Patch;
use butai_scene::{NodeId, PropertyPath};
use butai_unity::{Document, Resolved};
pub use outside::Clash;

use crate::merge::Conflicted;
use crate::restore::Part;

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
    buffer: Buffer,
    clash: Option<Arc<Clash>>,
    /// The file as it was last read, if it held conflict markers and those were settled here.
    without_markers: Option<Arc<[u8]>>,
}

impl Draft {
    /// Reads a file in Unity's text format.
    pub fn open(asset: Asset<'_>) -> Result<Self> {
        Ok(Self { buffer: Buffer::open(asset)?, clash: None, without_markers: None })
    }

    /// Like [`open`](Self::open), but a file in which git has left conflicts opens as our side, with a [`Clash`].
    #[doc(hidden)]
    pub fn open_conflicted(asset: Asset<'_>) -> Result<Self> {
        Self::open(asset).or_else(|unreadable| {
            let ours = Conflicted::sides(&asset.read()?)
                .and_then(|[ours, _]| Document::parse_with(ours, asset.project().limits()).ok());
            let buffer =
                Buffer::with_content(asset, ours.ok_or_else(|| unreadable.clone())?).map_err(|_| unreadable)?;
            let mut draft = Self { buffer, clash: None, without_markers: None };
            draft.refresh(asset.project()).map(|_| draft)
        })
    }

    /// The path from the project's root. It follows the file when that moves with its meta.
    pub fn path(&self) -> &str {
        self.buffer.path()
    }

    /// What saving would write.
    pub fn bytes(&self) -> &[u8] {
        self.buffer.bytes()
    }

    /// The content as Unity would show it.
    pub fn resolved(&self) -> &Arc<Resolved> {
        self.buffer.resolved()
    }

    /// Whether it differs from what was last read or saved.
    pub fn is_unsaved(&self) -> bool {
        self.buffer.is_unsaved()
    }

    /// How many steps can be undone.
    pub fn steps(&self) -> usize {
        self.buffer.steps()
    }

    /// Makes one step. After a refusal, or an action that changes nothing, all is as it was.
    pub fn apply(&mut self, project: &Project, action: &Action) -> Result<Applied> {
        self.settled()?.apply(project, action)
    }

    /// The nodes as they are now, to be pasted here or in another file of the project.
    #[doc(hidden)]
    pub fn copy(&self, nodes: &[NodeId]) -> Clip {
        self.buffer.copy(nodes)
    }

    /// Makes a prefab of the nodes, with an instance in their place. The files are still to be written.
    #[doc(hidden)]
    pub fn make_prefab(&mut self, project: &Project, nodes: &[NodeId], path: &str) -> Result<(Applied, FileChanges)> {
        self.settled()?.make_prefab(project, nodes, path)
    }

    /// Moves overrides into their prefab. The files are still to be written.
    #[doc(hidden)]
    pub fn apply_override(
        &mut self,
        project: &Project,
        object: NodeId,
        property: Option<&PropertyPath>,
    ) -> Result<(Applied, FileChanges)> {
        self.settled()?.apply_override(project, object, property)
    }

    /// Takes `part` back to how it is in `earlier`, a [revision](Project::at_revision) of `project`, as one step.
    pub fn restore(&mut self, project: &Project, earlier: &Project, part: Part<'_>) -> Result<Applied> {
        let buffer = self.settled()?;
        part.by_name(|part| buffer.restore(project, earlier, part))
    }

    /// Takes the last step back, if there is one. Saving does not end the steps.
    pub fn undo(&mut self, project: &Project) -> Result<Applied> {
        self.settled()?.undo(project)
    }

    /// Makes the last undone step again, if there is one.
    pub fn redo(&mut self, project: &Project) -> Result<Applied> {
        self.settled()?.redo(project)
    }

    /// Replaces the file in one step. It refuses if the file has changed since the last [`refresh`](Self::refresh).
    pub fn save(&mut self, project: &Project) -> Result<()> {
        self.settled()?.save(project)?;
        self.without_markers = None;
        Ok(())
    }

    /// The buffer, unless a clash keeps it from changing.
    fn settled(&mut self) -> Result<&mut Buffer> {
        self.clash.as_ref().map_or(Ok(&mut self.buffer), |clash| Err(clash.problem().clone()))
    }
}
