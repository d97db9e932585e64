//! A mesh and its material slots.

use super::{Draft, Fields};
use crate::{Node, NodeId, Object, PropertiesBuilder, Reference};

/// What a MeshFilter and a MeshRenderer, or a SkinnedMeshRenderer, show.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub struct MeshView {
    /// Whether the renderer is switched on.
    pub enabled: bool,
    /// The mesh: in a model, or [built in](crate::AssetId::is_built_in).
    pub mesh: Reference,
    /// The material for each [part](crate::Mesh::parts). A slot is null if it is empty, and also if a model's
    /// importer is left to search for its material by name.
    pub materials: Vec<Reference>,
    /// Whether bones or blend shapes deform the mesh.
    pub skinned: bool,
}

impl Node<'_> {
    /// The mesh that the node shows.
    pub fn mesh(self) -> Option<MeshView> {
        let skinned = Fields::first(self, "SkinnedMeshRenderer");
        let renderer = skinned.or_else(|| Fields::first(self, "MeshRenderer"))?;
        Some(MeshView {
            enabled: renderer.is_enabled(),
            mesh: skinned.or_else(|| Fields::first(self, "MeshFilter"))?.reference("m_Mesh"),
            materials: renderer.references("m_Materials").collect(),
            skinned: skinned.is_some(),
        })
    }
}

impl MeshView {
    /// A rigid mesh that is switched on.
    pub fn new(mesh: Reference, materials: Vec<Reference>) -> Self {
        Self { enabled: true, mesh, materials, skinned: false }
    }

    /// The components from which [`Node::mesh`] reads this. A skinned mesh has no filter.
    pub fn to_components(&self, filter: NodeId, renderer: NodeId, builder: &mut PropertiesBuilder) -> Vec<Object> {
        let drawn = Draft::new(builder).flag("m_Enabled", self.enabled).references("m_Materials", &self.materials);
        if self.skinned {
            return vec![drawn.reference("m_Mesh", self.mesh).finish(renderer, "SkinnedMeshRenderer")];
        }
        let renderer = drawn.finish(renderer, "MeshRenderer");
        vec![Draft::new(builder).reference("m_Mesh", self.mesh).finish(filter, "MeshFilter"), renderer]
    }
}
