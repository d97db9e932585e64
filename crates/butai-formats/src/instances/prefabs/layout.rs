//! What all placements of one version of a prefab share: its hierarchy and meshes, looked up once.

use std::sync::Arc;

use butai_runtime::{Data, Result};
use butai_scene::{Mesh, Node, NodeId};
use glam::Mat4;

use super::NodeChange;
use crate::instances::matrix;
use crate::{Material, Model, SceneAsset, Shared};

#[derive(Debug)]
pub(super) struct Layout {
    pub asset: Data<SceneAsset>,
    /// In the order of the scene's nodes, so parents come first.
    joints: Vec<Joint>,
    /// The nodes as the file has them.
    pub rest: Vec<Pose>,
    pub pieces: Vec<Piece>,
}

#[derive(Debug)]
struct Joint {
    id: NodeId,
    parent: Option<usize>,
    local: Mat4,
    is_active: bool,
}

/// A node within its prefab, with its ancestors taken into account.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pose {
    pub matrix: Mat4,
    pub is_active: bool,
}

/// A mesh whose renderer is switched on.
#[derive(Debug)]
pub(super) struct Piece {
    pub node: usize,
    pub id: NodeId,
    /// Its place under that node, if it is part of a model that the node stands for.
    pub offset: Option<Mat4>,
    pub mesh: Arc<Mesh>,
    pub materials: Vec<Result<Shared<Material>>>,
}

impl Layout {
    pub fn new(asset: Data<SceneAsset>) -> Self {
        let scene = asset.scene();
        let joint = |(node, local): (Node<'_>, _)| Joint {
            id: node.id(),
            parent: node.parent().map(Node::position),
            local: matrix(&local),
            is_active: node.is_active(),
        };
        let joints = scene.nodes().zip(scene.local_transforms()).map(joint).collect();
        let mut pieces = Vec::new();
        for node in scene.nodes() {
            pieces.extend(own_piece(&asset, node));
            let placeholder = node.instance().filter(|it| it.problem().is_some()).and_then(|it| it.chain().last());
            if let Some(model) = placeholder.and_then(|it| asset.model(it.source()).ok()) {
                add_model(&model, node, &mut pieces);
            }
        }
        let mut layout = Self { asset, joints, rest: Vec::new(), pieces };
        let mut rest = Vec::new();
        layout.pose(|_| None, &mut rest);
        layout.rest = rest;
        layout
    }

    pub fn pose(&self, change_of: impl Fn(NodeId) -> Option<NodeChange>, poses: &mut Vec<Pose>) {
        poses.clear();
        poses.reserve_exact(self.joints.len());
        for joint in &self.joints {
            let change = change_of(joint.id).unwrap_or_default();
            let parent = joint.parent.map_or(Pose { matrix: Mat4::IDENTITY, is_active: true }, |at| poses[at]);
            poses.push(Pose {
                matrix: parent.matrix * change.transform.as_ref().map_or(joint.local, matrix),
                is_active: parent.is_active && change.is_active.unwrap_or(joint.is_active),
            });
        }
    }
}

fn own_piece(asset: &SceneAsset, node: Node<'_>) -> Option<Piece> {
    let view = node.mesh().filter(|view| view.enabled)?;
    let mesh = asset.mesh(view.mesh).ok()?;
    let materials = (0..view.materials.len()).map(|slot| asset.material_in(&view, slot)).collect();
    Some(Piece { node: node.position(), id: node.id(), offset: None, mesh, materials })
}

/// A scene holds only one node for an instance of a glTF file. That node takes the place of the model's root.
fn add_model(model: &Model, holder: Node<'_>, pieces: &mut Vec<Piece>) {
    let mut offsets: Vec<Mat4> = Vec::new();
    for (node, local) in model.scene().nodes().zip(model.scene().local_transforms()) {
        let offset = node.parent().map_or(Mat4::IDENTITY, |parent| offsets[parent.position()] * matrix(&local));
        offsets.push(offset);
        let shown = node.mesh().filter(|view| view.enabled).and_then(|view| model.mesh(view.mesh));
        pieces.extend(shown.map(|it| Piece {
            node: holder.position(),
            id: holder.id(),
            offset: Some(offset),
            mesh: it.mesh.clone(),
            materials: it.materials.iter().map(|material| material.get()).collect(),
        }));
    }
}
