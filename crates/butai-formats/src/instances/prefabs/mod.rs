//! Placements of a prefab, scene or model.

mod layout;

use std::sync::{Arc, Weak};

use butai_runtime::{Data, Error, ErrorKind, Kind, Parameters, Result};
use butai_scene::{FindError, Mesh, NodeId, Transform};
use foldhash::HashMap;
use glam::Mat4;

use self::layout::{Layout, Pose};
use super::matrix;
use crate::{Material, SceneAsset, Shared};

/// The kind whose instances place a prefab, a scene or a model. They last until they are stopped, or for their
/// duration. The instance's transform acts as the parent of the file's roots.
///
/// ```
/// # use butai_formats::Prefabs;
/// # use butai_runtime::{Assets, Manager};
/// # fn frame(assets: &Assets) -> butai_runtime::Result<()> {
/// let mut props = Manager::new(assets, Prefabs::default());
/// let placed = props.emit("crate")?;
/// props.parameters_mut(placed)?.transform.position.x = 3.0;
///
/// props.update(1.0 / 60.0);
/// for drawn in props.iter().flat_map(|(_, _, placement)| placement.meshes()) {
///     println!("{} vertices at {:?}", drawn.mesh.positions.len(), drawn.matrix.w);
/// }
/// # Ok(()) }
/// ```
#[derive(Default, Debug)]
pub struct Prefabs {
    /// By the address of the data. A layout keeps its data alive, so that of a live one is never used again.
    layouts: HashMap<usize, Weak<Layout>>,
}

/// What [`Prefabs`] adds to an instance's parameters.
///
/// Changes to nodes go by id, so they outlast a reload. One to a node that the prefab lacks does nothing.
#[derive(Clone, PartialEq, Debug)]
pub struct PrefabParameters {
    /// Whether it has anything to draw. The default is yes.
    pub visible: bool,
    nodes: HashMap<NodeId, NodeChange>,
}

#[derive(Clone, Copy, PartialEq, Debug, Default)]
struct NodeChange {
    is_active: Option<bool>,
    transform: Option<Transform>,
}

impl Default for PrefabParameters {
    fn default() -> Self {
        Self { visible: true, nodes: HashMap::default() }
    }
}

impl PrefabParameters {
    /// Switches a node on or off in this instance alone. One that is off hides all below it.
    pub fn set_active(&mut self, node: NodeId, is_active: bool) {
        self.nodes.entry(node).or_default().is_active = Some(is_active);
    }

    /// Replaces a node's place under its parent, in this instance alone.
    pub fn set_transform(&mut self, node: NodeId, transform: Transform) {
        self.nodes.entry(node).or_default().transform = Some(transform);
    }

    /// Lets a node follow the file again.
    pub fn reset(&mut self, node: NodeId) {
        self.nodes.remove(&node);
    }
}

/// One placed prefab, scene or model, as of the last update.
#[derive(Debug)]
pub struct Placement {
    layout: Arc<Layout>,
    matrix: Mat4,
    is_visible: bool,
    /// Empty unless the game has changed nodes.
    poses: Vec<Pose>,
}

/// A mesh to draw. Everything but the matrix is shared by all placements.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlacedMesh<'a> {
    /// The node that shows it.
    pub node: NodeId,
    /// The triangles.
    pub mesh: &'a Arc<Mesh>,
    /// The material in each of the renderer's slots, or why there is none.
    pub materials: &'a [Result<Shared<Material>>],
    /// From the mesh's space to the world's.
    pub matrix: mint::ColumnMatrix4<f32>,
}

impl Placement {
    /// The shared data, for all that is not a mesh.
    pub fn asset(&self) -> &Data<SceneAsset> {
        &self.layout.asset
    }

    /// Each visible mesh, in the order of the hierarchy, with no allocation. One that failed to load is left out,
    /// and [`SceneAsset::problems`] tells why.
    pub fn meshes(&self) -> impl Iterator<Item = PlacedMesh<'_>> {
        let pieces = if self.is_visible { &self.layout.pieces[..] } else { &[] };
        pieces.iter().filter_map(|piece| {
            let pose = Some(self.poses()[piece.node]).filter(|pose| pose.is_active)?;
            let matrix = self.matrix * piece.offset.map_or(pose.matrix, |offset| pose.matrix * offset);
            Some(PlacedMesh { node: piece.id, mesh: &piece.mesh, materials: &piece.materials, matrix: matrix.into() })
        })
    }

    /// The node at a path such as `Crate/Lid`.
    pub fn find(&self, path: &str) -> Result<NodeId> {
        let refuse = |cause: String, hint: String| {
            Error::new(ErrorKind::NotFound, cause).in_asset(Data::handle(self.asset()).path()).with_hint(hint)
        };
        let listing = || "`butai tree` lists the nodes".to_owned();
        match self.asset().scene().find(path) {
            Ok(found) => {
                found.node().map(|it| it.id()).ok_or_else(|| refuse(format!("`{path}` is no node"), listing()))
            }
            Err(error) => Err(match &error {
                FindError::NotFound { suggestion: Some(near), .. } => {
                    refuse(error.to_string(), format!("did you mean `{near}`?"))
                }
                _ => refuse(error.to_string(), listing()),
            }),
        }
    }

    /// The matrix from a node's space to the world's, if the prefab has that node.
    pub fn world_matrix(&self, node: NodeId) -> Option<mint::ColumnMatrix4<f32>> {
        self.pose(node).map(|pose| (self.matrix * pose.matrix).into())
    }

    /// Whether the instance is visible, and the node and all above it are switched on.
    pub fn is_visible(&self, node: NodeId) -> bool {
        self.is_visible && self.pose(node).is_some_and(|pose| pose.is_active)
    }

    fn pose(&self, node: NodeId) -> Option<Pose> {
        Some(self.poses()[self.asset().scene().get(node)?.node()?.position()])
    }

    fn poses(&self) -> &[Pose] {
        if self.poses.is_empty() { &self.layout.rest } else { &self.poses }
    }
}

impl Kind for Prefabs {
    type Data = SceneAsset;
    type Parameters = PrefabParameters;
    type State = Placement;

    fn start(&mut self, asset: &Data<SceneAsset>, parameters: &Parameters<PrefabParameters>) -> Result<Placement> {
        let key = std::ptr::from_ref::<SceneAsset>(asset).addr();
        let layout = self.layouts.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let layout = Arc::new(Layout::new(asset.clone()));
            // Dead entries go before the table would grow.
            if self.layouts.len() == self.layouts.capacity() {
                self.layouts.retain(|_, layout| layout.strong_count() > 0);
            }
            self.layouts.insert(key, Arc::downgrade(&layout));
            layout
        });
        let mut placement = Placement { layout, matrix: Mat4::IDENTITY, is_visible: true, poses: Vec::new() };
        self.apply(&mut placement, parameters, false);
        Ok(placement)
    }

    fn apply(&mut self, placement: &mut Placement, parameters: &Parameters<PrefabParameters>, _: bool) {
        (placement.matrix, placement.is_visible) = (matrix(&parameters.transform), parameters.kind.visible);
        match &parameters.kind.nodes {
            nodes if nodes.is_empty() => placement.poses.clear(),
            nodes => placement.layout.pose(|id| nodes.get(&id).copied(), &mut placement.poses),
        }
    }
}
