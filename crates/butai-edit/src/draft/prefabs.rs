//! The steps that change a draft and a prefab together. As in Unity, the prefab is written at once.

use std::sync::Arc;

use butai_project::{Project, Result};
use butai_scene::{NodeId, PropertyPath};
use butai_unity::{Document, FileRef};

use super::action::{Slot, is_prefab, is_prefab_root, tops, transform};
use super::{Applied, Buffer, instantiate, placing, pose};
use crate::assets::{FileChanges, NewAsset};
use crate::batch::Batch;
use crate::batch::graft::{Top, conform, graft};
use crate::batch::open::Open;
use crate::edit::{Attempt, Edited, in_file, refusal, require_sound, resolve};
use crate::set::{self, Value};

impl Buffer {
    /// Makes a prefab at `path` of the nodes, and puts an instance of it in their place, as one step. Several nodes get
    /// a new root. The draft is right only once the files have been written.
    pub fn make_prefab(&mut self, project: &Project, nodes: &[NodeId], path: &str) -> Result<(Applied, FileChanges)> {
        let (new, mut file) = (NewAsset::at(project, path, "prefab")?, self.opened(project));
        let (root, document, resolved, files) = in_file(&self.path, || {
            let top = match &tops(&self.resolved, nodes)?[..] {
                [only] if is_prefab_root(*only, &self.resolved) => {
                    return Err(refusal("this is the root of a prefab already", "duplicate the asset").into());
                }
                [only] => placing::require_movable(&self.resolved, *only).map(|_| only.id())?,
                _ => file.group(nodes, new.name())?,
            };
            extract(&file, top, &new)
        })?;
        let patch = self.step(Edited::of(self.version(), Arc::unwrap_or_clone(document), resolved));
        let has_users =
            is_prefab(&self.resolved) && self.asset_in(project).is_some_and(|it| !it.dependants().is_empty());
        let notes = has_users.then(|| "what other files override on those nodes no longer has an effect".to_owned());
        Ok((Applied::making(vec![root], patch, notes.into_iter().collect()), files))
    }

    /// Moves overrides into their instance's prefab, as one step: that of one property, or all of an object, or for an
    /// instance's root all that it has. The draft is right only once the files have been written.
    pub fn apply_override(
        &mut self,
        project: &Project,
        object: NodeId,
        property: Option<&PropertyPath>,
    ) -> Result<(Applied, FileChanges)> {
        let mut transaction = project.transaction()?;
        transaction.write(&self.path, self.bytes())?;
        let unsaved = project.with_changes(&transaction)?;
        let (mut batch, object) = (Batch::new(&unsaved), format!("&{}", self.resolved.display_id(object)));
        batch.apply(&self.path, &object, property.map(ToString::to_string).as_deref())?;
        let edit = batch.finish()?;
        let (own, others): (Vec<_>, Vec<_>) = edit.files().iter().partition(|file| file.path() == self.path);
        let changed = project.with_changes(&edit.to_transaction()?)?;
        let edited = in_file(&self.path, || {
            let document = Document::parse_with(own.first().map_or(self.bytes(), |it| it.after()), project.limits())?;
            let resolved = resolve(&changed, &self.path, &document)?;
            Ok(Edited::of(self.version(), document, resolved.into()))
        })?;
        let applied = Applied { patch: self.step(edited), notes: edit.notes().into(), ..Applied::default() };
        Ok((applied, FileChanges::of_edited(others)))
    }
}

type Extracted = (NodeId, Arc<Document>, Arc<butai_unity::Resolved>, FileChanges);

/// The instance's root, the file that has it in place of `top`, and the new prefab.
fn extract(before: &Open<'_>, top: NodeId, new: &NewAsset) -> Attempt<Extracted> {
    let mut prefab = Open::empty(before.project, new.path())?;
    let root = Top { id: top, slot: Slot::default(), name: Some(new.name().into()) };
    let copies = graft(before, &[root], &mut prefab, &|_| Value::Reference(FileRef::NULL))?;
    let root =
        prefab.node(*copies.get(&top).ok_or_else(|| refusal("the node cannot be copied", placing::ELSEWHERE))?)?;
    let mut centred = pose::Local::from(root.local_transform());
    centred.position = glam::DVec3::ZERO;
    let content = set::assign(prefab.project, prefab.version(), transform(root)?, &pose::values(root, centred)?)?;
    let files = new.with(before.project, content.bytes())?;

    let project = before.project.with_changes(&files.to_transaction(before.project)?)?;
    let mut file = Open { project: &project, document: before.document.clone(), resolved: before.resolved.clone() };
    let slot = Slot { parent: before.node(top)?.parent().map(|it| it.id()), before: Some(top) };
    let (document, root) = instantiate::instantiate(&project, file.version(), new.guid(), slot, None)?;
    file.take(document)?;
    file.delete(&[top], &mut Vec::new())?;

    // What pointed at the nodes points into the instance, and what they pointed at outside becomes an override.
    let moved = |id: NodeId| Some(NodeId::in_instance(root.instance()?, copies.get(&id)?.flatten()));
    let affected = before.resolved.scene().objects().map(|it| it.object()).filter(|object| {
        moved(object.id()).is_some() || object.properties().local_references().any(|target| moved(target).is_some())
    });
    let pairs: Vec<_> = affected.map(|object| (object.id(), moved(object.id()).unwrap_or(object.id()))).collect();
    conform(before, &pairs, &mut file, &|id| Some(Value::Object(moved(id).unwrap_or(id))))?;
    require_sound(&file.document, &[&before.document], placing::ELSEWHERE)?;
    Ok((root, file.document, file.resolved, files))
}
