//! The edits that a draft takes.

use butai_project::{Error, ErrorKind};
use butai_scene::{AssetId, Located, Node, NodeId, PropertyPath, Transform};
use butai_unity::Resolved;
use butai_unity::edit::ObjectOrder;
use butai_unity::objects::Preset;

use super::{Clip, instantiate, placing, pose};
use crate::batch::open::{Open, as_node};
use crate::edit::naming::{self, Found};
use crate::edit::{Attempt, Edited, refusal};
use crate::set::{self, list, unwritten};

/// One edit of a draft. Inside a prefab instance it becomes an override, and what Unity would
/// not allow there is refused.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Action {
    /// Gives a property of an object a value, typed as for [`set`](crate::set::set).
    Set(NodeId, PropertyPath, String, set::Options),
    /// Removes the file's overrides of a property and of all within it.
    Revert(NodeId, PropertyPath),
    /// Gives a node another name.
    Rename(NodeId, String),
    /// Shifts a node by an offset in the world's space.
    Shift(NodeId, mint::Vector3<f32>),
    /// Gives a node another parent or position among its siblings. It stays where it is in the world.
    Reparent(NodeId, Slot),
    /// Deletes a component, or a node with all that is below it. References to them are cleared.
    Delete(NodeId),
    /// Places a prefab or model, at a point in the world or else at its parent's origin. In a prefab, a slot with no
    /// parent is below the root.
    ///
    /// It becomes an instance. Only a glTF model in a Unity project becomes plain nodes that refer to its meshes and
    /// materials. glTF needs the feature `gltf`.
    Instantiate(AssetId, Slot, Option<mint::Vector3<f32>>),
    /// Makes a node, at a point in the world or else at its parent's origin.
    #[doc(hidden)]
    Create(Preset, Slot, Option<mint::Vector3<f32>>),
    /// Gives a node a component of this class, after those that it requires.
    #[doc(hidden)]
    AddComponent(NodeId, String),
    /// Removes a component, unless another requires it.
    #[doc(hidden)]
    RemoveComponent(NodeId),
    /// Adds an item to the end of a list.
    #[doc(hidden)]
    AddItem(NodeId, PropertyPath),
    /// Removes the item of a list at this position.
    #[doc(hidden)]
    RemoveItem(NodeId, PropertyPath, usize),
    /// Drops the overrides of an object, or for an instance's root all that it has.
    #[doc(hidden)]
    RevertAll(NodeId),
    /// Gives nodes these places relative to their parents.
    #[doc(hidden)]
    Place(Vec<(NodeId, Transform)>),
    /// Like [`Reparent`](Self::Reparent). The nodes keep their order.
    #[doc(hidden)]
    ReparentAll(Vec<NodeId>, Slot),
    /// Like [`Delete`](Self::Delete).
    #[doc(hidden)]
    DeleteAll(Vec<NodeId>),
    /// Copies nodes. References among them lead to the copies.
    #[doc(hidden)]
    Duplicate(Vec<NodeId>),
    /// Puts copies of the nodes at a slot, and where they were in the world.
    #[doc(hidden)]
    Paste(Clip, Slot),
    /// Puts nodes below a new one.
    #[doc(hidden)]
    Group(Vec<NodeId>),
    /// All of these in turn, or none.
    #[doc(hidden)]
    Several(Vec<Action>),
}

/// A place in the hierarchy. The default is after the last root.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Slot {
    /// The parent, unless it is among the roots.
    pub parent: Option<NodeId>,
    /// The sibling that follows, unless it is the last.
    pub before: Option<NodeId>,
}

impl Action {
    /// Changes `open`, and gives the nodes that were made.
    pub(super) fn make(&self, open: &mut Open<'_>, notes: &mut Vec<String>) -> Attempt<Vec<NodeId>> {
        if let Self::Set(id, path, ..) | Self::AddItem(id, path) = self {
            write_default(open, *id, path)?;
        }
        let before = open.clone();
        let (project, file, resolved) = (before.project, before.version(), &*before.resolved);
        let edited = match self {
            Self::Set(id, path, typed, options) => {
                let asset = project.at_path(resolved.path()).ok_or_else(|| refusal("the file is gone", "save it"))?;
                set::assign_typed(asset, file, object(resolved, *id)?, path, typed, options, notes)?
            }
            Self::Revert(id, path) => {
                let result = set::reverted(project, file, object(resolved, *id)?, path, &path.to_string())?;
                Edited::new(project, file, result)?
            }
            Self::Rename(id, name) => {
                if is_prefab_root(node(resolved, *id)?, resolved) {
                    return Err(refusal("a prefab's root has the name of its file", "rename the asset").into());
                }
                return open.set_name(*id, name).map(|()| Vec::new());
            }
            Self::Shift(id, offset) => pose::shift(project, file, node(resolved, *id)?, (*offset).into())?,
            Self::Place(places) => pose::place(project, file, places)?,
            Self::Reparent(id, slot) => placing::reparent(project, file, &[node(resolved, *id)?], *slot)?,
            Self::ReparentAll(ids, slot) => placing::reparent(project, file, &tops(resolved, ids)?, *slot)?,
            Self::AddItem(id, path) => list::with_item(project, file, &found(object(resolved, *id)?, path)?)?,
            Self::RemoveItem(id, path, at) => {
                list::without_item(project, file, &found(object(resolved, *id)?, path)?, *at)?
            }
            Self::Delete(id) => return open.delete(&[*id], notes).map(|()| Vec::new()),
            Self::DeleteAll(ids) => return open.delete(ids, notes).map(|()| Vec::new()),
            Self::RemoveComponent(id) => {
                open.require_unneeded(object(resolved, *id)?)?;
                return open.delete(&[*id], notes).map(|()| Vec::new());
            }
            Self::RevertAll(id) => return open.revert_all(*id, notes).map(|()| Vec::new()),
            Self::AddComponent(id, class) => return open.create_component(*id, class, &[], notes).map(|_| Vec::new()),
            Self::Instantiate(asset, slot, at) => {
                let (result, root) = instantiate::instantiate(project, file, *asset, *slot, at.map(Into::into))?;
                open.take(result)?;
                return open.name_apart(root).map(|()| vec![root]);
            }
            Self::Create(preset, slot, at) => {
                return Ok(vec![open.create_preset(*preset, *slot, at.map(Into::into))?]);
            }
            Self::Duplicate(ids) => return open.duplicate_nodes(&tops(resolved, ids)?, None),
            Self::Paste(clip, slot) => return open.paste(clip, *slot),
            Self::Group(ids) => return Ok(vec![open.group(ids, "Group")?]),
            Self::Several(all) => {
                return Ok(all.iter().map(|action| action.make(open, notes)).collect::<Attempt<Vec<_>>>()?.concat());
            }
        };
        open.take_edited(edited);
        Ok(Vec::new())
    }
}

/// Makes room for a field that was declared after the file was saved.
fn write_default(open: &mut Open<'_>, id: NodeId, path: &PropertyPath) -> Attempt {
    let object = open.get(id)?;
    if path.follow(object.object().properties().fields()).is_some() {
        return Ok(());
    }
    unwritten::add(open.project, open.version(), object, &path.to_string())?.map_or(Ok(()), |result| open.take(result))
}

fn found<'a>(object: Located<'a>, path: &PropertyPath) -> Attempt<Found<'a>> {
    let value = path.follow(object.object().properties().fields());
    let value = value.ok_or_else(|| naming::no_property(&object.path(), &path.to_string(), &[], "choose another"))?;
    Ok(Found { object, path: path.clone(), name: path.to_string(), value })
}

/// Those of `objects` that lie within no other, each once and in the order of the hierarchy.
pub(crate) fn outermost<'a>(objects: &[Located<'a>]) -> Vec<Located<'a>> {
    let mut objects = objects.to_vec();
    objects.sort_by_key(|object| (object.node().map(Node::position), object.component_index()));
    objects.dedup_by_key(|object| object.object().id());
    let mut covered = 0;
    objects.retain(|object| {
        let is_outer = object.node().is_none_or(|node| node.position() >= covered);
        covered = as_node(*object).map_or(covered, |node| covered.max(node.position() + node.subtree().len()));
        is_outer
    });
    objects
}

/// The [`outermost`] of these nodes.
pub(crate) fn tops<'a>(file: &'a Resolved, ids: &[NodeId]) -> Attempt<Vec<Node<'a>>> {
    let nodes = ids.iter().map(|id| node(file, *id).map(Located::from)).collect::<Attempt<Vec<_>>>()?;
    Ok(outermost(&nodes).into_iter().filter_map(Located::node).collect())
}

pub(crate) fn object(file: &Resolved, id: NodeId) -> Attempt<Located<'_>> {
    let gone = || Error::new(ErrorKind::NotFound, format!("there is no object &{id}")).with_hint("choose another");
    Ok(file.scene().get(id).ok_or_else(gone)?)
}

pub(crate) fn node(file: &Resolved, id: NodeId) -> Attempt<Node<'_>> {
    let object = object(file, id)?;
    let node = object.node().filter(|_| object.component_index().is_none());
    Ok(node.ok_or_else(|| refusal(format!("`{}` is no node", object.path()), "choose a GameObject"))?)
}

pub(crate) fn transform(node: Node<'_>) -> Attempt<Located<'_>> {
    let first = node.objects().nth(1).filter(|first| first.object().object_type().class().ends_with("Transform"));
    Ok(first.ok_or_else(|| refusal(format!("`{}` has no Transform", node.path()), "`butai check` tells more"))?)
}

pub(crate) fn is_prefab(file: &Resolved) -> bool {
    ObjectOrder::of(file.path()) == ObjectOrder::Prefab
}

pub(crate) fn is_prefab_root(node: Node<'_>, file: &Resolved) -> bool {
    node.parent().is_none() && is_prefab(file)
}
