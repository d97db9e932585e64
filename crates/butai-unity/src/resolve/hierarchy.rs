//! The nodes of a file while they are linked up, first to their [`components`](super::components) and then to
//! their [`children`](super::children).
//!
//! Unity writes each link from both ends. Where the ends disagree, the component's or child's own word
//! counts, and the other end only gives the order.

use butai_scene::{Instance, Object, ObjectId, Scene, SceneBuilder, Space};
use foldhash::HashMap;

use super::report::Report;

/// A node before its place among its siblings is settled.
pub(super) struct Sprout {
    pub object: Object,
    pub components: Vec<Object>,
    pub instance: Option<Instance>,
    pub parent: Option<u32>,
    pub children: Vec<u32>,
    /// The line that gives it its parent; 0 below the root of an instance.
    pub line: u32,
    pub is_removed: bool,
}

impl Sprout {
    pub fn new(object: Object, line: u32) -> Self {
        let (components, children) = (Vec::new(), Vec::new());
        Self { object, components, instance: None, parent: None, children, line, is_removed: false }
    }
}

/// The node that an id of the file leads to.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Node(u32),
    /// A stub whose object the source no longer has, with the root of its instance.
    Gone(u32),
    /// A stub whose object lies in one of several placeholders, with the root of its instance.
    Unknown(u32),
}

/// What the two ends of a link add up to, seen from the component or child.
pub(super) enum Tie {
    Free,
    Sound(u32),
    /// It names a node that does not list it.
    Unlisted(u32),
    /// It names nothing that exists, but this node lists it.
    OnlyListed(u32),
    /// It names an id that is not in the file.
    Dangling(ObjectId),
    /// It names a node that its instance removes.
    Removed(u32),
    /// See [`Anchor::Gone`].
    Gone(u32),
    /// See [`Anchor::Unknown`].
    Unknown(u32),
}

/// A node that the file itself hangs somewhere: one of its own, or the root of an instance.
pub(super) struct Hanging {
    pub node: u32,
    pub father: Option<ObjectId>,
    /// The children that its Transform lists.
    pub listed: Vec<ObjectId>,
}

pub(super) struct Hierarchy {
    /// The copies that instances made come first, then the file's own nodes.
    pub sprouts: Vec<Sprout>,
    pub copies: u32,
    /// GameObjects, Transforms, stubs and instances.
    pub anchors: HashMap<ObjectId, Anchor>,
    pub hanging: Vec<Hanging>,
    pub loose: Vec<Object>,
    pub report: Report,
}

impl Hierarchy {
    pub fn sprout(&mut self, node: u32) -> &mut Sprout {
        &mut self.sprouts[node as usize]
    }

    pub fn name(&self, node: u32) -> String {
        format!("`{}`", self.sprouts[node as usize].object.name())
    }

    /// Reports a broken link of `node`, in words that follow its name.
    pub fn broken(&mut self, node: u32, problem: &str) {
        self.report.broken(self.sprouts[node as usize].line, format!("{} {problem}", self.name(node)));
    }

    pub fn node(&self, id: ObjectId) -> Option<u32> {
        self.anchors.get(&id).map(|&(Anchor::Node(node) | Anchor::Gone(node) | Anchor::Unknown(node))| node)
    }

    pub fn tie(&self, named: Option<ObjectId>, lister: Option<u32>) -> Tie {
        match (named.and_then(|id| self.anchors.get(&id).copied()), lister) {
            (Some(Anchor::Node(node)), _) if self.sprouts[node as usize].is_removed => Tie::Removed(node),
            // A node of a prefab cannot list what is added to it.
            (Some(Anchor::Node(node)), None) if node < self.copies => Tie::Sound(node),
            (Some(Anchor::Node(node)), _) if lister == Some(node) => Tie::Sound(node),
            (Some(Anchor::Node(node)), _) => Tie::Unlisted(node),
            (_, Some(node)) => Tie::OnlyListed(node),
            (Some(Anchor::Gone(root)), None) => Tie::Gone(root),
            (Some(Anchor::Unknown(root)), None) => Tie::Unknown(root),
            (None, None) => named.map_or(Tie::Free, Tie::Dangling),
        }
    }

    pub fn finish(self, roots: Vec<u32>) -> (Scene, Report) {
        drop((self.anchors, self.hanging));
        let mut scene = SceneBuilder::new(Space::UNITY);
        scene.reserve(self.sprouts.len());
        let mut sprouts: Vec<_> = self.sprouts.into_iter().map(Some).collect();
        let mut pending: Vec<_> = roots.into_iter().rev().map(|root| (root, 0)).collect();
        while let Some((node, depth)) = pending.pop() {
            if let Some(sprout) = sprouts[node as usize].take() {
                pending.extend(sprout.children.into_iter().rev().map(|child| (child, depth + 1)));
                scene.add_node(depth, sprout.object, sprout.components, sprout.instance);
            }
        }
        self.loose.into_iter().for_each(|object| scene.add_loose(object));
        (scene.finish(), self.report)
    }
}
