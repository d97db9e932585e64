//! A rig as a GLB file that stands alone: skeleton, skins, what hangs from the bones, materials and clips.

mod clips;
mod materials;

use std::sync::Arc;

use butai_link::{Mirror, Rig, Skin};
use butai_scene::{Conversion, Mesh, Node, NodeId, Reference, Space};
use glam::Mat4;
use serde_json::{Map, Value, json};

use self::clips::Parts;
use self::materials::Materials;
use crate::glb::Glb;

/// A mesh of the file.
struct Shown {
    /// Its name in the file, which gives its id.
    name: String,
    node_name: String,
    is_visible: bool,
    mesh: Arc<Mesh>,
    materials: Vec<Reference>,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Skin(usize),
    Joint(usize),
}

/// All that a file is made of.
pub struct Character {
    rig: Arc<Rig>,
    shown: Vec<Shown>,
    /// Whatever of the materials and their textures shows in the file.
    looks: String,
}

/// The name of the mesh of the node that is saved under this id. Unlike the node's own, it outlasts a rename.
pub fn mesh_name(saved: NodeId) -> String {
    format!("Mesh {saved}")
}

impl Character {
    /// None if the mirror shows no mesh of the rig's. `saved` gives the id that a node is saved under.
    pub fn of(rig: &Arc<Rig>, mirror: &Mirror, saved: impl Fn(NodeId) -> NodeId) -> Option<Self> {
        let skins = rig.skins.iter().enumerate().map(|(at, skin)| (skin.node, Place::Skin(at)));
        let joints = rig.joints.iter().enumerate().map(|(at, joint)| (joint.node, Place::Joint(at)));
        let shown = skins.chain(joints).filter_map(|(id, place)| {
            let node = mirror.scene().get(id)?.node()?;
            let view = node.mesh()?;
            let mesh = mirror.mesh(view.mesh).filter(|mesh| !mesh.indices.is_empty())?.clone();
            let is_active = std::iter::successors(Some(node), |node| node.parent()).all(Node::is_active);
            let (name, node_name, is_visible) =
                (mesh_name(saved(id)), node.name().into(), is_active && mirror.is_visible(id));
            let shown = Shown { name, node_name, is_visible, mesh, materials: view.materials, place };
            (is_visible || matches!(place, Place::Skin(_))).then_some(shown)
        });
        let shown: Vec<_> = shown.collect();
        let looks = shown
            .iter()
            .flat_map(|shown| &shown.materials)
            .map(|&material| materials::look(mirror, material))
            .collect();
        (!shown.is_empty()).then(|| Self { rig: rig.clone(), looks, shown })
    }

    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// Those of the rig's skins that are in the file.
    pub fn skins(&self) -> impl Iterator<Item = &Skin> {
        self.shown
            .iter()
            .filter_map(|shown| if let Place::Skin(at) = shown.place { self.rig.skins.get(at) } else { None })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Shown, &Shown)| {
            Arc::ptr_eq(&a.mesh, &b.mesh)
                && (&a.name, &a.node_name, a.is_visible, a.place) == (&b.name, &b.node_name, b.is_visible, b.place)
        };
        Arc::ptr_eq(&self.rig, &other.rig)
            && (&self.looks, self.shown.len()) == (&other.looks, other.shown.len())
            && self.shown.iter().zip(&other.shown).all(is_same)
    }

    /// The file, unless it would pass GLB's 4 GiB; and the name of a joint whose shear is lost, if there is one.
    pub fn file(&self, mirror: &Mirror) -> Option<(Vec<u8>, Option<&str>)> {
        let (rig, conversion) = (&*self.rig, mirror.scene().space().to(Space::GLTF));
        let (mut glb, mut materials) = (Glb::default(), Materials::default());
        let placed = |name: &str, matrix: Mat4| Parts::of(convert(&conversion, matrix), None).node(name);
        let mut nodes: Vec<_> = rig.joints.iter().map(|joint| placed(&joint.name, joint.rest)).collect();
        let mut children = vec![Vec::new(); nodes.len()];
        rig.joints
            .iter()
            .enumerate()
            .filter_map(|(at, joint)| Some((at, joint.parent?)))
            .for_each(|(at, parent)| children[parent].push(at));
        for (node, children) in nodes.iter_mut().zip(children).filter(|(_, children)| !children.is_empty()) {
            node["children"] = children.into();
        }

        let (mut roots, mut meshes, mut skins, mut skin_nodes) =
            (vec![0], Vec::new(), Vec::new(), vec![None; rig.skins.len()]);
        for shown in &self.shown {
            let (mut mesh, mut record) = (Mesh::clone(&shown.mesh), json!({"name": shown.name}));
            mesh.convert(&conversion);
            let (node, attributes, targets) = match shown.place {
                Place::Joint(at) => (at, Map::new(), Vec::new()),
                Place::Skin(at) => {
                    let (skin, node) = (&rig.skins[at], nodes.len());
                    nodes.push(placed(&shown.node_name, skin.matrix));
                    nodes[node]["skin"] = skins.len().into();
                    let binds: Vec<_> =
                        skin.binds.iter().map(|&bind| convert(&conversion, bind).to_cols_array()).collect();
                    skins.push(
                        json!({"joints": Vec::from_iter(0..binds.len()), "inverseBindMatrices": glb.floats(&binds)}),
                    );
                    // The scene's renderer still needs the mesh of one that is hidden.
                    roots.extend(shown.is_visible.then_some(node));
                    skin_nodes[at] = shown.is_visible.then_some(node);
                    (node, influences(&mut glb, skin), targets(&mut glb, skin, &conversion, &mut record))
                }
            };
            let mut primitives = glb.primitives(mesh, attributes);
            for (slot, primitive) in &mut primitives {
                let used = shown.materials.get(*slot).copied().unwrap_or(Reference::Null);
                primitive["material"] = materials.add(&mut glb, mirror, used).into();
                if !targets.is_empty() {
                    primitive["targets"] = targets.clone().into();
                }
            }
            record["primitives"] = primitives.into_iter().map(|(_, primitive)| primitive).collect();
            nodes[node]["mesh"] = meshes.len().into();
            meshes.push(record);
        }
        let (animations, sheared) = clips::write(&mut glb, rig, &skin_nodes, &conversion);
        let scenes = vec![json!({"nodes": roots})];
        let own =
            [("scenes", scenes), ("nodes", nodes), ("meshes", meshes), ("skins", skins), ("animations", animations)];
        Some((glb.finish(own.into_iter().chain(materials.finish()))?, sheared.map(|at| rig.joints[at].name.as_str())))
    }
}

fn convert(conversion: &Conversion, matrix: Mat4) -> Mat4 {
    conversion.matrix(matrix.into()).into()
}

/// glTF has them in sets of four.
fn influences(glb: &mut Glb, skin: &Skin) -> Map<String, Value> {
    let mut attributes = Map::new();
    for set in 0..skin.width.div_ceil(4) {
        let four = |all: &[(u16, f32)]| [0, 1, 2, 3].map(|at| all.get(4 * set + at).copied().unwrap_or_default());
        let split = |four: [(u16, f32); 4]| (four.map(|(joint, _)| joint), four.map(|(_, weight)| weight));
        let (joints, weights): (Vec<_>, Vec<_>) = skin.influences.chunks(skin.width).map(four).map(split).unzip();
        attributes.insert(format!("JOINTS_{set}"), glb.joints(&joints).into());
        attributes.insert(format!("WEIGHTS_{set}"), glb.attribute(&weights).into());
    }
    attributes
}

/// Returns those for each primitive, and puts their names and weights into the mesh's `record`.
fn targets(glb: &mut Glb, skin: &Skin, conversion: &Conversion, record: &mut Value) -> Vec<Value> {
    if !skin.targets.is_empty() {
        record["weights"] = skin.targets.iter().map(|target| target.weight).collect();
        record["extras"] = json!({"targetNames": Vec::from_iter(skin.targets.iter().map(|target| &target.name))});
    }
    let target = |target: &butai_link::Target| {
        let offsets: Vec<[f32; 3]> =
            target.offsets.iter().map(|&offset| conversion.point(offset.into()).into()).collect();
        json!({"POSITION": glb.positions(&offsets)})
    };
    skin.targets.iter().map(target).collect()
}
