//! Moving, hiding and adding nodes without touching the scene, as a replay or a drag does.

use butai_scene::{AssetId, NodeId, Transform};
use glam::Mat4;
use mint::ColumnMatrix4;

use super::Stage;
use super::tree::Node;
use crate::read::Part;

#[derive(Clone, Copy)]
pub(super) enum Pose {
    Local(Mat4),
    World(Mat4),
}

impl Stage {
    /// Draws a node as if it had this local transform, until it is given `None`. The scene is not touched.
    pub fn pose(&mut self, node: NodeId, local: Option<Transform>) {
        let matrix = |it: Transform| {
            Mat4::from_scale_rotation_translation(it.scale.into(), it.rotation.into(), it.position.into())
        };
        match local {
            Some(local) => self.poses.insert(node, Pose::Local(matrix(local))),
            None => self.poses.remove(&node),
        };
        self.settle_below(node);
    }

    /// Like [`pose`](Self::pose), with a world matrix.
    pub fn pose_in_world(&mut self, node: NodeId, world: ColumnMatrix4<f32>) {
        self.poses.insert(node, Pose::World(world.into()));
        self.settle_below(node);
    }

    /// Draws a node as if it were switched on or off, until it is given `None`.
    pub fn set_visible(&mut self, node: NodeId, visible: Option<bool>) {
        match visible {
            Some(visible) => self.switches.insert(node, visible),
            None => self.switches.remove(&node),
        };
        self.settle_below(node);
        self.lay_out_for([node]);
    }

    /// Takes back every pose, and every [`set_visible`](Self::set_visible).
    pub fn clear_poses(&mut self) {
        let (poses, switches) = (std::mem::take(&mut self.poses), std::mem::take(&mut self.switches));
        poses.into_keys().chain(switches.keys().copied()).for_each(|node| self.settle_below(node));
        self.lay_out_for(switches.into_keys());
        let posed = std::mem::take(&mut self.posed);
        if !posed.is_empty() {
            self.dress_again(posed.keys().filter_map(|id| self.positions.get(id).copied()).collect());
        }
    }

    /// For nodes that were switched on or off.
    fn lay_out_for(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        let mut below = nodes.into_iter().filter_map(|node| Some(self.subtree(*self.positions.get(&node)?)));
        if self
            .interface
            .as_ref()
            .is_some_and(|interface| below.any(|it| interface.concerns(it.start as u32..it.end as u32)))
        {
            self.lay_out();
        }
    }

    /// Adds a root that shows a prefab or model as one rigid thing, or removes it with `None`. It is posed, marked and
    /// picked by `node`, which must be no id of the scene's.
    pub fn spawn(&mut self, node: NodeId, asset: Option<AssetId>) {
        let before = match asset {
            Some(asset) => self.spawned.insert(node, asset),
            None => self.spawned.remove(&node),
        };
        let known = self.positions.get(&node).copied();
        if before == asset || known.is_some_and(|at| (at as usize) < self.own_nodes) {
            return;
        }
        let at = known.or_else(|| self.vacant.pop()).unwrap_or_else(|| {
            self.nodes.push(Node::root(node, self.nodes.len() as u32, Vec::new()));
            self.nodes.len() as u32 - 1
        });
        self.nodes[at as usize].recast(node, asset.map(Part::Whole).into_iter().collect());
        self.positions.insert(node, at);
        self.settle(self.subtree(at));
        if asset.is_none() {
            self.positions.remove(&node);
            self.vacant.push(at);
        }
    }

    fn settle_below(&mut self, node: NodeId) {
        if let Some(&at) = self.positions.get(&node) {
            self.settle(self.subtree(at));
        }
    }
}
