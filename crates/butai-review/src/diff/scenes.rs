//! Two resolved sides of a file, and the patch between them.

use std::borrow::Cow;

use butai_scene::{Instance, Node, NodeId, Object, ObjectId, Patch, Scene, SceneBuilder};
use butai_unity::Resolved;
use butai_unity::objects::graph::Graph;
use foldhash::{HashMap, HashSet};

use super::naming::{Names, World};

/// A file, resolved in a world.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub world: &'a World<'a>,
    pub resolved: &'a Resolved,
}

pub(super) struct Scenes<'a> {
    pub sides: [Side<'a>; 2],
    /// The old scene, with the ids that the new one gives to placeholders.
    pub old: Cow<'a, Scene>,
    /// The file's instances whose source neither side can read. Their overrides are compared as written.
    pub unreadable: HashSet<ObjectId>,
    pub patch: Patch,
    graphs: [Graph; 2],
}

impl<'a> Side<'a> {
    fn placeholders(self) -> impl Iterator<Item = (ObjectId, Node<'a>)> {
        let is_own =
            |it: &Instance| it.problem().is_some() && it.chain().count() == 1 && it.file() == self.resolved.path();
        let nodes = self.resolved.scene().nodes().filter(move |node| node.instance().is_some_and(is_own));
        nodes.filter_map(|node| Some((node.id().instance()?, node)))
    }
}

impl<'a> Scenes<'a> {
    pub fn new(old: Side<'a>, new: Side<'a>) -> Self {
        // A placeholder's ids are guessed from its overrides, so they can change while it stays.
        let (now, mut ids): (HashMap<_, _>, HashMap<_, _>) = (new.placeholders().collect(), HashMap::default());
        let mut unreadable = HashSet::default();
        for (instance, before) in old.placeholders() {
            if let Some(after) = now.get(&instance) {
                unreadable.insert(instance);
                let pairs = before.objects().zip(after.objects()).take(2);
                ids.extend(pairs.map(|(a, b)| (a.object().id(), b.object().id())).filter(|(a, b)| a != b));
            }
        }
        let scene = old.resolved.scene();
        let scene = if ids.is_empty() { Cow::Borrowed(scene) } else { Cow::Owned(renumbered(scene, &ids)) };
        let graphs = [old, new].map(|side| Graph::of(side.resolved.scene()));
        Self { patch: scene.diff(new.resolved.scene()), sides: [old, new], old: scene, unreadable, graphs }
    }

    pub fn names(&self, side: usize) -> Names<'_> {
        let Side { world, resolved } = self.sides[side];
        Names { world, resolved: Some(resolved), graph: Some(&self.graphs[side]) }
    }

    pub fn scene(&self, side: usize) -> &Scene {
        if side == 0 { &self.old } else { self.sides[1].resolved.scene() }
    }

    pub fn is_unreadable(&self, id: NodeId) -> bool {
        id.instance().is_some_and(|it| self.unreadable.contains(&it))
    }
}

fn renumbered(scene: &Scene, ids: &HashMap<NodeId, NodeId>) -> Scene {
    let copy = |it: &Object| {
        Object::new(ids.get(&it.id()).copied().unwrap_or(it.id()), it.object_type().clone(), it.properties().clone())
    };
    let mut builder = SceneBuilder::new(scene.space());
    for node in scene.nodes() {
        let components = node.components().iter().map(copy).collect();
        builder.add_node(node.depth(), copy(node.object()), components, node.instance().cloned());
    }
    scene.loose_objects().for_each(|it| builder.add_loose(it.object().clone()));
    builder.finish()
}
