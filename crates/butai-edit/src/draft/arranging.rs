//! Making, duplicating, pasting and grouping nodes.

use std::sync::Arc;

use butai_scene::{Node, NodeId};
use butai_unity::objects::Preset;
use butai_unity::{Document, FileRef, Resolved};
use glam::{DVec3, Mat4, Vec3};

use super::action::{Slot, is_prefab_root, tops, transform};
use super::{placing, pose};
use crate::batch::graft::{Top, graft};
use crate::batch::open::Open;
use crate::edit::{Attempt, refusal, require_sound};
use crate::set::{Value, many};

/// Nodes that were copied, with their file as it was then.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Clip {
    pub(super) document: Arc<Document>,
    pub(super) resolved: Arc<Resolved>,
    pub(super) nodes: Vec<NodeId>,
}

impl Open<'_> {
    /// `at` is a point in the world.
    pub(super) fn create_preset(&mut self, preset: Preset, slot: Slot, at: Option<Vec3>) -> Attempt<NodeId> {
        let slot = self.within_root(slot)?;
        let inward = pose::into_space_of(placing::parent_of(&self.resolved, slot)?);
        let position =
            at.filter(|at| at.is_finite()).zip(inward).map(|(at, inward)| inward.transform_point3(at.as_dvec3()));
        let name = self.free_names(&[(slot.parent, preset.name())]).remove(0);
        self.create_node(&name, slot, preset, position.map(DVec3::as_vec3))
    }

    /// The copies stay where the originals were in the world.
    pub(super) fn paste(&mut self, clip: &Clip, slot: Slot) -> Attempt<Vec<NodeId>> {
        let slot = self.within_root(slot)?;
        let from = Open { project: self.project, document: clip.document.clone(), resolved: clip.resolved.clone() };
        let (before, nodes) = (self.clone(), tops(&from.resolved, &clip.nodes)?);
        let parent = placing::parent_of(&before.resolved, slot)?;
        let names = self.free_names(&nodes.iter().map(|node| (slot.parent, node.name())).collect::<Vec<_>>());
        let tops: Vec<_> =
            nodes.iter().zip(names).map(|(node, name)| Top { id: node.id(), slot, name: Some(name) }).collect();
        let is_same_file = from.resolved.path() == before.resolved.path();
        let outside = |id| match is_same_file && before.resolved.scene().get(id).is_some() {
            true => Value::Object(id),
            false => Value::Reference(FileRef::NULL),
        };
        let copies = graft(&from, &tops, self, &outside)?;
        let made: Vec<_> = nodes.iter().filter_map(|node| copies.get(&node.id()).copied()).collect();

        let (now, mut places) = (self.clone(), Vec::new());
        for (node, &copy) in nodes.iter().zip(&made) {
            let copy = now.node(copy)?;
            places.push((transform(copy)?, pose::values(copy, pose::kept(*node, parent))?));
        }
        self.take_edited(many::assigned(self.project, now.version(), &places)?);
        require_sound(&self.document, &[&before.document, &from.document], placing::ELSEWHERE).map(|()| made)
    }

    /// Puts the nodes below a new one, which stands in their middle and in the place of the first.
    pub(super) fn group(&mut self, ids: &[NodeId], name: &str) -> Attempt<NodeId> {
        let before = self.clone();
        let nodes = tops(&before.resolved, ids)?;
        let first = *nodes.first().ok_or_else(|| refusal("nothing is selected", "select some nodes"))?;
        if is_prefab_root(first, &before.resolved) {
            return Err(refusal("a prefab has only one root", "select the nodes below it").into());
        }
        nodes.iter().try_for_each(|node| placing::require_movable(&before.resolved, *node).map(drop))?;
        let points = nodes.iter().map(|node| Mat4::from(node.world_matrix()).w_axis.truncate());
        let middle = points.sum::<Vec3>() / nodes.len() as f32;
        let slot = Slot { parent: first.parent().map(Node::id), before: Some(first.id()) };
        let position = pose::into_space_of(first.parent()).map(|inward| inward.transform_point3(middle.as_dvec3()));
        let name = self.free_names(&[(slot.parent, name)]).remove(0);
        let group = self.create_node(&name, slot, Preset::Empty, position.map(DVec3::as_vec3))?;
        let slot = Slot { parent: Some(group), before: None };
        self.take_edited(placing::reparent(self.project, self.version(), &tops(&self.resolved, ids)?, slot)?);
        Ok(group)
    }
}
