//! Animation: a [`Rig`] has what moves, a [`Clip`] says how, and a [`Pose`] is the result at one moment.
//!
//! This is a kind of its own beside [`Model`], so that a game pays for skins and clips only where it plays them.

pub(crate) mod clip;
pub(crate) mod curves;
pub(crate) mod mesh;
pub(crate) mod pose;
#[cfg(feature = "scenes")]
mod prefab;
pub(crate) mod rig;
mod skin;
mod unity;

use std::sync::Arc;

use butai_runtime::{Asset, Context, Error, ErrorKind, Result};
use butai_scene::{Node, Scene, SceneBuilder, Transform, closest};
pub use clip::Clip;
use foldhash::HashMap;
pub use mesh::{AnimatedMesh, Influences, MorphTarget};
pub use pose::Pose;
pub use rig::Rig;
use rig::{Inherit, RigNode};
pub use skin::Skin;

use super::model::{self, Model};
use super::objects::is_kind;

/// A model with its skins, morph targets and clips, in the game's axes.
///
/// It loads from a glTF, FBX or OBJ file; from a prefab, which has no clips of its own; or from an `.anim` file,
/// whose nodes are then those that the clip names.
#[derive(Debug)]
pub struct AnimatedModel {
    scene: Scene,
    rig: Arc<Rig>,
    meshes: Vec<AnimatedMesh>,
    clips: Vec<Clip>,
}

/// What the reader of a format gives.
pub(crate) struct Animation {
    pub rig: Rig,
    pub meshes: Vec<AnimatedMesh>,
    pub clips: Vec<Clip>,
}

impl AnimatedModel {
    /// The hierarchy at rest, for all that is no mesh. [`Rig::id`] leads to its nodes.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// What clips move.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// One for each node that has a mesh, with a skin or without.
    pub fn meshes(&self) -> &[AnimatedMesh] {
        &self.meshes
    }

    /// For each joint of one of its meshes, the node that it follows and its inverse bind matrix. That is for an
    /// engine that moves the nodes itself.
    pub fn joints(&self, mesh: &AnimatedMesh) -> impl Iterator<Item = (usize, mint::ColumnMatrix4<f32>)> + use<'_> {
        let joints = self.rig.joints.get(mesh.joint_range.clone()).filter(|_| mesh.rig == self.rig.number);
        joints.into_iter().flatten().map(|joint| (joint.node as usize, glam::Mat4::from(joint.inverse_bind).into()))
    }

    /// The clips of the file, or those that its meta cuts from it.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The first clip of this name.
    pub fn clip(&self, name: &str) -> Result<&Clip> {
        self.clips.iter().find(|clip| clip.name() == name).ok_or_else(|| {
            let names: Vec<_> = self.clips.iter().map(Clip::name).collect();
            let hint = match closest(name, names.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if names.is_empty() => "it has none; load one as a `Clip`, and play that".into(),
                None => format!("it has {}", names.join(", ")),
            };
            Error::new(ErrorKind::NotFound, format_args!("the model has no clip `{name}`")).with_hint(hint)
        })
    }

    fn new(scene: Scene, Animation { rig, meshes, clips }: Animation) -> Self {
        Self { scene, rig: Arc::new(rig), meshes, clips }
    }
}

impl Asset for AnimatedModel {
    const EXTENSIONS: &'static [&'static str] = Model::EXTENSIONS;

    fn load(context: &mut Context<'_>) -> Result<Self> {
        let path = context.entry().path();
        if is_kind::<Clip>(path) {
            let clip = Clip::clone(&*context.require::<Clip>(path)?);
            let animation = Animation { rig: rig_of_clip(&clip), meshes: Vec::new(), clips: vec![clip] };
            return Ok(Self::new(SceneBuilder::new(context.space()).finish(), animation));
        }
        #[cfg(feature = "scenes")]
        if is_kind::<crate::SceneAsset>(path) {
            return prefab::load(context);
        }
        let model = context.require::<Model>(path)?;
        let mut animation = model::animation(context, &model)?;
        for mesh in &mut animation.meshes {
            let node = animation.rig.id(mesh.node).and_then(|id| model.scene().get(id)?.node());
            mesh.is_visible &= node.is_none_or(is_active);
        }
        Ok(Self::new(model.scene().clone(), animation))
    }

    fn size(&self) -> usize {
        let (meshes, clips) = (self.meshes.iter().map(AnimatedMesh::size), self.clips.iter().map(Clip::size));
        self.rig.node_count() * 128 + meshes.chain(clips).sum::<usize>()
    }
}

fn is_active(node: Node<'_>) -> bool {
    std::iter::successors(Some(node), |node| node.parent()).all(Node::is_active)
}

impl Rig {
    /// With the scene's nodes in their own order.
    pub(crate) fn of_scene(scene: &Scene) -> Self {
        let mut rig = Self::empty();
        for (node, rest) in scene.nodes().zip(scene.local_transforms()) {
            let parent = node.parent().map(|parent| parent.position() as u32);
            rig.add_node(
                RigNode { name: node.name().into(), parent, id: Some(node.id()), inherit: Inherit::Whole },
                rest,
            );
        }
        rig
    }
}

fn rig_of_clip(clip: &Clip) -> Rig {
    let (mut rig, mut known) = (Rig::empty(), HashMap::default());
    let mut add = |name: &str, parent| {
        rig.add_node(RigNode { name: name.into(), parent, id: None, inherit: Inherit::Whole }, Transform::IDENTITY)
    };
    let root = add("", None);
    for track in clip.0.tracks.iter().filter(|track| !track.path.is_empty()) {
        track
            .path
            .split('/')
            .fold(root, |parent, name| *known.entry((parent, name)).or_insert_with(|| add(name, Some(parent))));
    }
    rig
}
