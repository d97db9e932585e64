//! Meshes that follow bones and blend shapes. They are deformed on the processor, when a bone has moved.

use std::sync::Arc;

use butai_formats::{AnimatedModel, Skin};
use butai_scene::{Mesh, NodeId, Reference};
use glam::Mat4;

use super::Stage;
use super::dress::Extra;
use super::posing::Pose;
use crate::read::Skinned;
use crate::view::between;

/// A skin on the bones of a scene.
pub(super) struct Skinning {
    pub skin: Arc<Skin>,
    pub renderer: Arc<Skinned>,
    /// From the skin's space to the scene's.
    pub to_scene: Mat4,
    /// The matrices that the pieces were last deformed by.
    pub places: Vec<mint::ColumnMatrix4<f32>>,
}

/// What a model's pose shows at a node, in place of its own.
#[derive(Clone)]
pub(super) enum Posed {
    /// In the world.
    Mesh(Arc<Mesh>),
    Sprite(Reference),
}

impl Stage {
    /// Draws the model or prefab that is shown as a pose has it, until [`clear_poses`](Self::clear_poses). `model` is
    /// the same asset, loaded from the stage's assets.
    pub fn set_pose(&mut self, model: &AnimatedModel, pose: &butai_formats::Pose) {
        let (rig, to_scene) = (model.rig(), between(self.library.asset_space(), self.space));
        for (at, id) in (0..rig.node_count()).filter_map(|at| Some((at, rig.id(at)?))) {
            // A layout knows better where those are.
            if !self
                .positions
                .get(&id)
                .is_some_and(|&at| self.interface.as_ref().is_some_and(|it| it.concerns(at..at + 1)))
            {
                self.poses.extend(
                    pose.node_matrix(at).map(|it| (id, Pose::World(to_scene * Mat4::from(it) * to_scene.inverse()))),
                );
            }
            let sprite = pose.sprite(at).and_then(|sprite| Some(Reference::Asset(sprite.texture.id()?, sprite.id)));
            self.posed.extend(sprite.map(|sprite| (id, Posed::Sprite(sprite))));
        }
        for mesh in model.meshes().iter().filter(|mesh| mesh.joint_count() > 1 || !mesh.targets.is_empty()) {
            let deformed = Arc::new(mesh.deformed(pose.joint_matrices(mesh), pose.morph_weights(mesh)));
            self.posed.extend(rig.id(mesh.node).map(|id| (id, Posed::Mesh(deformed))));
        }
        self.settle(0..self.nodes.len());
        self.dress_again(self.posed.keys().filter_map(|id| self.positions.get(id).copied()).collect());
    }

    /// Brings every skin up to date with its bones.
    pub(super) fn deform_skins(&mut self) {
        if !std::mem::take(&mut self.have_bones_moved) {
            return;
        }
        let to_scene = between(self.library.asset_space(), self.space);
        let posed = self.posed.iter().filter_map(|(id, posed)| match posed {
            Posed::Mesh(mesh) => Some((*self.positions.get(id)?, mesh.clone(), to_scene)),
            Posed::Sprite(_) => None,
        });
        let mut deformed: Vec<_> = posed.collect();
        for &at in &self.special {
            let node = &self.nodes[at as usize];
            let is_posed = matches!(self.posed.get(&node.id), Some(Posed::Mesh(_)));
            let Some(extra) = node.extras.iter().position(|(_, extra)| matches!(extra, Extra::Skin(_))) else {
                continue;
            };
            let Extra::Skin(skinning) = &node.extras[extra].1 else { continue };
            let (to_scene, world) = (skinning.to_scene, |bone: &Option<NodeId>| {
                Some(self.nodes[*self.positions.get(&(*bone)?)? as usize].world)
            });
            let bones = skinning.renderer.bones.iter().map(|bone| world(bone).unwrap_or(node.world));
            let places: Vec<_> =
                bones.chain([node.world]).map(|place| (to_scene.inverse() * place * to_scene).into()).collect();
            if node.is_shown && !is_posed && places != skinning.places {
                deformed.extend(
                    skinning.skin.deformed(&places, &skinning.renderer.shapes).map(|mesh| (at, mesh.into(), to_scene)),
                );
                if let Extra::Skin(skinning) = &mut self.nodes[at as usize].extras[extra].1 {
                    skinning.places = places;
                }
            }
        }
        for (at, mesh, to_scene) in deformed {
            let (node, Ok(mesh)) = (&self.nodes[at as usize], self.library.gpu.mesh(&mesh)) else { continue };
            node.slots.iter().for_each(|&slot| self.pieces.reshape(slot, &mesh, to_scene, node));
        }
    }
}
