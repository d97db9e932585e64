//! Following a scene's nodes: their places, and whether they are shown.

use std::borrow::Cow;
use std::ops::Range;

use butai_scene::{Change, NodeId, Patch, Scene};
use foldhash::HashMap;
use glam::Mat4;
use mint::ColumnMatrix4;

use super::Stage;
use super::dress::{Extra, Outfit};
use super::pieces::Piece;
use super::posing::Pose;
use super::skinning::Posed;
use super::ui::{IN_INTERFACE, Interface};
use crate::read::{self, Environment, Part, Reader, Sorting};

pub(super) struct Node {
    pub id: NodeId,
    parent: Option<u32>,
    /// The position after the last descendant.
    end: u32,
    pub local: Mat4,
    pub is_active: bool,
    pub parts: Vec<Part>,
    /// The pieces that the interface has made for it.
    pub graphics: Vec<Piece>,
    /// The screen canvas that it lies on.
    pub screen: Option<usize>,
    pub layer: u32,
    /// The position of the outermost sorting group around it, and how that is sorted.
    pub group: Option<(u32, Sorting)>,
    pub world: Mat4,
    pub is_shown: bool,
    /// Whether `slots` and `extras` are what `parts` ask for. A hidden node can wait, and then loads nothing.
    pub is_dressed: bool,
    pub slots: Vec<u32>,
    pub extras: Vec<(Mat4, Extra)>,
}

impl Node {
    pub fn root(id: NodeId, at: u32, parts: Vec<Part>) -> Self {
        Self {
            id,
            parent: None,
            end: at + 1,
            local: Mat4::IDENTITY,
            is_active: true,
            parts,
            graphics: Vec::new(),
            screen: None,
            layer: u32::MAX,
            group: None,
            world: Mat4::IDENTITY,
            is_shown: false,
            is_dressed: false,
            slots: Vec::new(),
            extras: Vec::new(),
        }
    }

    /// Makes a spawned node stand for another.
    pub fn recast(&mut self, id: NodeId, parts: Vec<Part>) {
        (self.id, self.parts, self.is_dressed) = (id, parts, false);
    }
}

impl Stage {
    /// Shows this scene. What it shares with the last one is not sent again, and poses, marks and spawned nodes stay.
    pub fn set_scene(&mut self, scene: &Scene) {
        let mut slots: HashMap<_, _> = HashMap::default();
        for node in self.nodes.drain(..).filter(|node| !node.slots.is_empty()) {
            // Only a damaged file has two nodes with one id.
            self.pieces.replace(&mut slots.insert(node.id, node.slots).unwrap_or_default(), Vec::new());
        }
        (self.space, self.reader, self.environment) = (scene.space(), Reader::new(scene), Environment::read(scene));
        self.library.begin(scene);
        for (node, local) in scene.nodes().zip(scene.local_matrices()) {
            let (at, parent) = (node.position() as u32, node.parent().map(|it| it.position()));
            let outer = parent.and_then(|parent| self.nodes[parent].group);
            self.nodes.push(Node {
                parent: parent.map(|it| it as u32),
                end: at + node.subtree().len() as u32,
                local: local.into(),
                is_active: node.is_active(),
                layer: read::layer(node),
                group: outer.or_else(|| Some((at, read::group(node)?))),
                ..Node::root(node.id(), at, self.reader.parts(node))
            });
        }
        self.own_nodes = self.nodes.len();
        self.positions = self.nodes.iter().map(|node| node.id).zip(0..).collect();
        for (&id, &asset) in &self.spawned {
            let at = self.nodes.len() as u32;
            if *self.positions.entry(id).or_insert(at) == at {
                self.nodes.push(Node::root(id, at, vec![Part::Whole(asset)]));
            }
        }
        self.nodes.iter_mut().for_each(|node| node.slots = slots.remove(&node.id).unwrap_or_default());
        (self.vacant, self.special) = Default::default();
        self.interface = Interface::of(scene, self.screen_size());
        self.settle(0..self.nodes.len());
        self.lay_out();
        self.deform_skins();
        // Only now, so that what a new node shares with one that is gone is still on the device.
        slots.values_mut().for_each(|slots| self.pieces.replace(slots, Vec::new()));
        self.library.drop_unused();
    }

    /// Follows a patch. `scene` is what the patch has made of the one that is shown.
    ///
    /// An edit takes time in proportion to what lies below its node. Other changes cost as much as
    /// [`set_scene`](Self::set_scene).
    pub fn apply(&mut self, scene: &Scene, patch: &Patch) {
        let edited = |change: &Change| {
            let object = scene.get(change.id()).filter(|_| matches!(change, Change::Edit(..)))?;
            let (node, class) = (object.node()?, object.object().object_type().class());
            let is_known = self.positions.get(&node.id()) == Some(&(node.position() as u32));
            (is_known && !read::FAR_REACHING.contains(&class)).then_some((node, class))
        };
        let edits: Option<Vec<_>> = patch.changes().iter().map(edited).collect();
        let Some(mut edits) = edits.filter(|_| scene.nodes().len() == self.own_nodes) else {
            return self.set_scene(scene);
        };
        edits.sort_unstable_by_key(|&(node, class)| (node.position(), class));
        edits.dedup_by_key(|&mut (node, class)| (node.position(), class));
        for &(node, class) in &edits {
            let own = &mut self.nodes[node.position()];
            let is_placing = matches!(class, "Transform" | "RectTransform");
            // A particle system goes by its node's own scale.
            if !is_placing || own.parts.iter().any(|part| matches!(part, Part::System(_))) {
                (own.parts, own.is_dressed) = (self.reader.parts(node), false);
                (own.is_active, own.layer) = (node.is_active(), read::layer(node));
            }
            if is_placing {
                // Layout places a RectTransform, and all below it.
                own.local = node.local_matrix().into();
            }
        }
        let (mut settled, mut is_relaid) = (0, false);
        for (node, _) in edits {
            let below = self.subtree(node.position() as u32);
            is_relaid |= self.interface.as_ref().is_some_and(|it| it.concerns(below.start as u32..below.end as u32));
            if node.position() >= settled {
                settled = self.subtree(node.position() as u32).end;
                self.settle(node.position()..settled);
            }
        }
        if let Some(interface) = self.interface.as_mut().filter(|_| is_relaid) {
            interface.follow(scene);
            self.lay_out();
        }
        self.deform_skins();
    }

    /// Where a node is drawn, with its poses.
    pub fn world_matrix(&self, node: NodeId) -> Option<ColumnMatrix4<f32>> {
        Some(self.nodes[*self.positions.get(&node)? as usize].world.into())
    }

    /// The positions of a node and of all below it.
    pub(super) fn subtree(&self, at: u32) -> Range<usize> {
        at as usize..self.nodes[at as usize].end as usize
    }

    pub(super) fn dress_again(&mut self, mut users: Vec<u32>) {
        users.sort_unstable();
        users.dedup();
        let of_interface = users.split_off(users.partition_point(|&at| at < IN_INTERFACE));
        for at in users.into_iter().map(|at| at as usize) {
            self.nodes[at].is_dressed = false;
            self.settle(at..at + 1);
        }
        if !of_interface.is_empty() {
            self.lay_out();
        }
        self.deform_skins();
    }

    /// Works out what follows from these nodes' parts and places. Parents come before their children.
    pub(super) fn settle(&mut self, positions: Range<usize>) {
        self.have_bones_moved = true;
        for at in positions {
            let parent = self.nodes[at].parent.map(|parent| &self.nodes[parent as usize]);
            let (outer, is_outer_shown) = parent.map_or((Mat4::IDENTITY, true), |it| (it.world, it.is_shown));
            let outer = if self.is_screen_canvas(at) { Mat4::IDENTITY } else { outer };
            let node = &mut self.nodes[at];
            node.is_shown = is_outer_shown && self.switches.get(&node.id).copied().unwrap_or(node.is_active);
            node.world = match self.poses.get(&node.id) {
                Some(&Pose::World(world)) => world,
                Some(&Pose::Local(local)) => outer * local,
                None => outer * node.local,
            };
            if !node.is_dressed {
                let mut parts = Cow::Borrowed(if node.is_shown { &node.parts[..] } else { &[] });
                if let Some(&Posed::Sprite(sprite)) = self.posed.get(&node.id) {
                    parts.to_mut().iter_mut().for_each(|part| {
                        if let Part::Sprite(view, _) = part {
                            view.sprite = sprite
                        }
                    });
                }
                let Outfit { mut pieces, extras } = Outfit::of(&parts, at as u32, self.space, &mut self.library);
                pieces.extend(node.graphics.iter().cloned());
                self.pieces.replace(&mut node.slots, pieces);
                _ = if extras.is_empty() { self.special.remove(&(at as u32)) } else { self.special.insert(at as u32) };
                (node.extras, node.is_dressed) = (extras, node.is_shown);
            }
            node.slots.iter().for_each(|&slot| self.pieces.place(slot, node));
        }
    }

    /// The camera of a node, even if that is switched off.
    pub(super) fn camera(&self, at: u32) -> Option<read::Camera> {
        self.nodes[at as usize].parts.iter().find_map(|part| if let Part::Camera(it) = part { Some(*it) } else { None })
    }
}
