//! The bones and blend shapes of skinned meshes.

use butai_scene::Reference;
use foldhash::HashMap;

use super::Prefab;
use crate::model::settings::Rig;
use crate::model::value::{Fields, Value, local};

impl Prefab<'_> {
    /// A bone that has a renderer already takes no other.
    pub(super) fn move_skins(&mut self) {
        for (at, part) in self.parts.iter().enumerate().filter(|_| self.settings.moves_skins) {
            if let Some(bone) =
                self.root_bone(&self.skeleton(part.node)).filter(|&bone| self.parts[bone].node.mesh.is_none())
            {
                self.moved_skins.entry(bone).or_insert(at);
            }
        }
    }

    pub(super) fn is_moved(&self, skin: usize) -> bool {
        self.moved_skins.values().any(|&moved| moved == skin)
    }

    /// The positions of the bones of a node's skin.
    pub(super) fn skeleton(&self, node: &ufbx::Node) -> Vec<usize> {
        let skin = node.mesh.as_ref().and_then(|mesh| mesh.skin_deformers.first());
        let clusters = skin.into_iter().filter(|_| self.settings.rig != Rig::None).flat_map(|skin| &skin.clusters);
        let nodes = clusters.filter_map(|cluster| cluster.bone_node.as_ref());
        nodes.filter_map(|bone| self.positions.get(&bone.element.typed_id).copied()).collect()
    }

    /// The bone with the most of the others below it, and of equals the last.
    pub(super) fn root_bone(&self, bones: &[usize]) -> Option<usize> {
        let mut sizes = HashMap::<usize, usize>::default();
        for above in bones.iter().flat_map(|&bone| std::iter::successors(Some(bone), |&at| self.parts[at].parent)) {
            *sizes.entry(above).or_default() += 1;
        }
        bones.iter().copied().max_by_key(|bone| sizes[bone])
    }

    pub(super) fn bones(&self, node: &ufbx::Node, is_moved: bool) -> Fields {
        let bones = if self.settings.exposed.is_none() { self.skeleton(node) } else { Vec::new() };
        let root = self.root_bone(&bones).filter(|_| !is_moved);
        let transform = |at: usize| local(self.objects[at][1].1);
        let blends = node.mesh.iter().filter(|_| self.settings.blend_shapes).flat_map(|mesh| &mesh.blend_deformers);
        let weights = blends.flat_map(|blend| &blend.channels).map(|_| Value::Text("0".into()));
        vec![
            ("m_Bones", Value::List(bones.into_iter().map(transform).collect())),
            ("m_BlendShapeWeights", Value::List(weights.collect())),
            ("m_RootBone", root.map_or(Value::Reference(Reference::Null), transform)),
        ]
    }
}
