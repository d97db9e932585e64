//! The hierarchy of a resolved scene.
//!
//! Hierarchies can be arbitrarily deep, so nothing here recurses.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::object_path::Bearers;
use crate::pages::{NodeData, Pages, Shift};
use crate::{Instance, NodeId, Object, Property, Space};

/// Nodes and components with every prefab expanded, and the loose objects of the same file. A clone shares
/// the nodes until they change.
#[derive(Clone, Debug)]
pub struct Scene {
    space: Space,
    /// Parents before children, siblings in order.
    nodes: Pages,
    loose: Vec<Object>,
    /// The place of each id, and whether each has only one. Copies share it while their structure is the same.
    slots: OnceLock<Arc<(HashMap<NodeId, Slot>, bool)>>,
    pub(crate) ranks: OnceLock<Vec<u32>>,
    pub(crate) bearers: OnceLock<Arc<Bearers>>,
}

#[derive(Clone, Copy, Debug)]
enum Slot {
    Node(u32),
    Component(u32, u32),
    Loose(u32),
}

/// A view of one node, which Unity calls a GameObject.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    scene: &'a Scene,
    at: u32,
}

/// An object together with its place in a scene.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    scene: &'a Scene,
    slot: Slot,
}

impl Scene {
    /// The axes and unit of the scene's coordinates.
    pub fn space(&self) -> Space {
        self.space
    }

    /// The nodes without a parent, in order.
    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> + Clone {
        self.siblings(0, self.nodes.len() as u32)
    }

    /// Every node, in the order of an unfolded hierarchy window.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> + Clone {
        (0..self.nodes.len() as u32).map(|at| Node { scene: self, at })
    }

    /// The node at this [position](Node::position).
    #[doc(hidden)]
    pub fn node_at(&self, position: usize) -> Option<Node<'_>> {
        (position < self.nodes.len()).then_some(Node { scene: self, at: position as u32 })
    }

    /// The objects that belong to no node: a scene's settings, or all of a material or clip.
    pub fn loose_objects(&self) -> impl ExactSizeIterator<Item = Located<'_>> + Clone {
        (0..self.loose.len() as u32).map(|at| Located { scene: self, slot: Slot::Loose(at) })
    }

    /// Every object: each node followed by its components, then the loose objects.
    pub fn objects(&self) -> impl Iterator<Item = Located<'_>> {
        self.nodes().flat_map(Node::objects).chain(self.loose_objects())
    }

    /// The object with this id.
    pub fn get(&self, id: NodeId) -> Option<Located<'_>> {
        self.slots().0.get(&id).map(|&slot| Located { scene: self, slot })
    }

    /// Puts an object in the place of the one that has its id, and returns that. If none has, nothing changes.
    pub fn replace(&mut self, new: Object) -> Option<Object> {
        let old = match self.get(new.id())?.slot {
            Slot::Node(at) => &mut self.nodes[at as usize].object,
            Slot::Component(at, index) => &mut self.nodes[at as usize].components[index as usize],
            Slot::Loose(at) => &mut self.loose[at as usize],
        };
        if old.name() != new.name() || old.object_type() != new.object_type() {
            self.ranks.take();
            self.bearers.take();
        }
        Some(std::mem::replace(old, new))
    }

    /// Renumbers the origins after an edit of `file`, from which the scene was resolved: what stood on line `from` or
    /// later is now `by` lines further down. No value is copied.
    ///
    /// What the file says of one object shifts as a whole, so [replace](Self::replace) an object that spans `from`.
    #[doc(hidden)]
    pub fn shift_lines(&mut self, file: &str, from: u32, by: i32) {
        let shift = Shift { file: file.into(), steps: vec![(from, by)] };
        self.nodes.shift_lines(&shift);
        self.loose.iter_mut().for_each(|it| *it = it.shifted(file, &|line| shift.of(line)));
    }

    /// Both versions of each object that may differ, if the two are known to have the same structure.
    pub(crate) fn unshared<'a>(&'a self, other: &'a Self) -> Option<impl Iterator<Item = (&'a Object, &'a Object)>> {
        let is_alike = Arc::ptr_eq(self.slots.get()?, other.slots.get()?) && self.has_distinct_ids();
        let objects = |node: &'a NodeData| std::iter::once(&node.object).chain(node.components.iter());
        let positions = self.nodes.unshared(&other.nodes).flatten();
        let of_nodes = positions.flat_map(move |at| objects(&self.nodes[at]).zip(objects(&other.nodes[at])));
        is_alike.then_some(of_nodes.chain(self.loose.iter().zip(&other.loose)))
    }

    /// Whether no two objects have one id.
    pub(crate) fn has_distinct_ids(&self) -> bool {
        self.slots().1
    }

    fn slots(&self) -> &(HashMap<NodeId, Slot>, bool) {
        self.slots.get_or_init(|| {
            let mut count = 0;
            let all = self.objects().inspect(|_| count += 1).map(|it| (it.object().id(), it.slot));
            let slots: HashMap<_, _> = all.collect();
            let are_distinct = slots.len() == count;
            Arc::new((slots, are_distinct))
        })
    }

    fn siblings(&self, first: u32, end: u32) -> impl Iterator<Item = Node<'_>> + Clone {
        let before_end = move |at: u32| (at < end).then_some(Node { scene: self, at });
        std::iter::successors(before_end(first), move |node| before_end(node.data().end))
    }
}

impl<'a> Node<'a> {
    #[inline]
    fn data(self) -> &'a NodeData {
        &self.scene.nodes[self.at as usize]
    }

    /// The node's position in [`Scene::nodes`].
    pub fn position(self) -> usize {
        self.at as usize
    }

    /// The id within the scene.
    pub fn id(self) -> NodeId {
        self.object().id()
    }

    /// The name.
    pub fn name(self) -> &'a str {
        self.object().name()
    }

    /// Whether the node itself is switched on, whatever its parents are.
    pub fn is_active(self) -> bool {
        self.object().properties().field("m_IsActive").and_then(Property::text) != Some("0")
    }

    /// The object that holds the node's name, layer and tag.
    pub fn object(self) -> &'a Object {
        &self.data().object
    }

    /// The components, in order. The transform comes first.
    pub fn components(self) -> &'a [Object] {
        &self.data().components
    }

    /// The first component of this engine or script class.
    pub fn component(self, type_name: &str) -> Option<&'a Object> {
        self.components()
            .iter()
            .find(|it| it.object_type().names().chain([it.object_type().class()]).any(|name| name == type_name))
    }

    /// The node's own object, then its components.
    pub fn objects(self) -> impl Iterator<Item = Located<'a>> + Clone {
        let components = (0..self.components().len() as u32).map(move |index| Slot::Component(self.at, index));
        std::iter::once(Slot::Node(self.at)).chain(components).map(move |slot| Located { scene: self.scene, slot })
    }

    /// The prefab or model instance of which this node is the root.
    pub fn instance(self) -> Option<&'a Instance> {
        self.data().instance.as_ref()
    }

    /// The parent, unless this is a root.
    pub fn parent(self) -> Option<Node<'a>> {
        self.data().parent.map(|at| Node { scene: self.scene, at })
    }

    /// The number of ancestors.
    pub fn depth(self) -> usize {
        self.data().depth as usize
    }

    /// The children, in order.
    pub fn children(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.scene.siblings(self.at + 1, self.data().end)
    }

    /// The child of its parent, or the root, that follows it.
    #[doc(hidden)]
    pub fn next_sibling(self) -> Option<Node<'a>> {
        self.scene.node_at(self.data().end as usize).filter(|next| next.depth() == self.depth())
    }

    /// This node and all below it, parents first.
    pub fn subtree(self) -> impl ExactSizeIterator<Item = Node<'a>> + Clone {
        (self.at..self.data().end).map(move |at| Node { scene: self.scene, at })
    }

    /// The scene that holds the node.
    pub fn scene(self) -> &'a Scene {
        self.scene
    }
}

impl<'a> Located<'a> {
    /// The object.
    pub fn object(self) -> &'a Object {
        match self.slot {
            Slot::Node(at) => &self.scene.nodes[at as usize].object,
            Slot::Component(at, index) => &self.scene.nodes[at as usize].components[index as usize],
            Slot::Loose(at) => &self.scene.loose[at as usize],
        }
    }

    /// The node that the object is, or is a component of.
    pub fn node(self) -> Option<Node<'a>> {
        match self.slot {
            Slot::Node(at) | Slot::Component(at, _) => Some(Node { scene: self.scene, at }),
            Slot::Loose(_) => None,
        }
    }

    /// The object's position among its node's components, if it is one.
    pub fn component_index(self) -> Option<usize> {
        match self.slot {
            Slot::Component(_, index) => Some(index as usize),
            _ => None,
        }
    }

    /// The position among all nodes, then all loose objects.
    pub(crate) fn position(self) -> usize {
        match self.slot {
            Slot::Node(at) | Slot::Component(at, _) => at as usize,
            Slot::Loose(at) => self.scene.nodes.len() + at as usize,
        }
    }

    pub(crate) fn scene(self) -> &'a Scene {
        self.scene
    }
}

impl<'a> From<Node<'a>> for Located<'a> {
    fn from(node: Node<'a>) -> Self {
        Self { scene: node.scene, slot: Slot::Node(node.at) }
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.path())
    }
}

impl std::fmt::Debug for Located<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.path())
    }
}

/// Builds a [`Scene`] from its nodes in the order of an unfolded hierarchy window.
pub struct SceneBuilder {
    scene: Scene,
    /// The last node added and its ancestors, root first.
    open: Vec<u32>,
}

impl SceneBuilder {
    /// Begins an empty scene.
    pub fn new(space: Space) -> Self {
        let (slots, ranks, bearers) = Default::default();
        let scene = Scene { space, nodes: Pages::default(), loose: Vec::new(), slots, ranks, bearers };
        Self { scene, open: Vec::new() }
    }

    /// Makes room for this many more nodes.
    pub fn reserve(&mut self, nodes: usize) {
        self.scene.nodes.reserve(nodes);
    }

    /// Adds a root if `depth` is 0, or else a child of the latest node that is less deep.
    pub fn add_node(&mut self, depth: usize, object: Object, components: Vec<Object>, instance: Option<Instance>) {
        self.close_to(depth);
        let (parent, depth) = (self.open.last().copied(), self.open.len() as u32);
        self.open.push(self.scene.nodes.len() as u32);
        self.scene.nodes.push(NodeData { object, components: components.into(), instance, parent, depth, end: 0 });
    }

    /// Like [`add_node`](Self::add_node), for a node of a scene whose `file` has been edited around it. `shift` tells
    /// how far each line has moved.
    #[doc(hidden)]
    pub fn add_shifted(&mut self, depth: usize, node: Node<'_>, file: &str, shift: &impl Fn(u32) -> i32) {
        let NodeData { object, components, instance, .. } = node.data().shifted(file, shift);
        self.add_node(depth, object, components.into(), instance);
    }

    /// Adds an object that belongs to no node.
    pub fn add_loose(&mut self, object: Object) {
        self.scene.loose.push(object);
    }

    /// The finished scene.
    pub fn finish(mut self) -> Scene {
        self.close_to(0);
        self.scene.nodes.shrink_to_fit();
        self.scene
    }

    fn close_to(&mut self, depth: usize) {
        let end = self.scene.nodes.len() as u32;
        for at in self.open.drain(depth.min(self.open.len())..) {
            self.scene.nodes[at as usize].end = end;
        }
    }
}
