//! A skeleton with its skins and clips. The game sees the meshes as they are posed, and a rig is only for saving.

use std::sync::Arc;

use butai_scene::{Mesh, NodeId};
use foldhash::HashSet;
use glam::{DMat4, Mat4, Vec3};

use crate::error::Refusal;
use crate::mesh::{Built, Shelf, check_range, floats, index};
use crate::mirror::ids;
use crate::space::{Axes, is_affine};
use crate::wire::{self, Number};

/// glTF numbers them with 16 bits.
const MOST_JOINTS: usize = 1 << 16;
const MOST_INFLUENCES: usize = 64;

/// In the game's axes. The *model's space* is the one in which the first joint is at its `rest`.
#[doc(hidden)]
pub struct Rig {
    /// The name.
    pub name: String,
    /// Parents first. There is a first, and it alone has no parent.
    pub joints: Vec<Joint>,
    /// The meshes that follow them.
    pub skins: Vec<Skin>,
    /// What they can do.
    pub clips: Vec<Clip>,
    pub(crate) sent: wire::Rig,
}

/// A bone, or a node that moves with the bones.
#[doc(hidden)]
pub struct Joint {
    /// The name.
    pub name: String,
    /// Its position in the rig's list.
    pub parent: Option<usize>,
    /// The node that stands for it in a `Still`.
    pub node: NodeId,
    /// From its space to its parent's.
    pub rest: Mat4,
    pub(crate) key: String,
    pub(crate) sent_matrix: Option<[f64; 16]>,
}

/// A mesh as it was bound.
#[doc(hidden)]
pub struct Skin {
    /// The node that shows it.
    pub node: NodeId,
    /// From that node's space to the model's.
    pub matrix: Mat4,
    /// For each joint of the rig, from the mesh's space to that joint's.
    pub binds: Vec<Mat4>,
    /// How many joints each vertex has.
    pub width: usize,
    /// That many for each vertex, with their weights. A weight is from 0 to 1, and those of a vertex add up to 1.
    pub influences: Vec<(u16, f32)>,
    /// The blend shapes.
    pub targets: Vec<Target>,
    pub(crate) built: Arc<Built>,
}

/// A blend shape.
#[doc(hidden)]
pub struct Target {
    /// The name.
    pub name: String,
    /// Its weight at rest.
    pub weight: f32,
    /// For each vertex.
    pub offsets: Vec<[f32; 3]>,
}

/// One frame or more.
#[doc(hidden)]
pub struct Clip {
    /// The name.
    pub name: String,
    /// Frames per second.
    pub rate: f32,
    /// For each frame, each joint's matrix to its parent.
    pub poses: Vec<Mat4>,
    /// For each frame, the weight of each target of each skin.
    pub weights: Vec<f32>,
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::invalid(problem())) }
}

fn matrix(field: &str, parts: [f64; 16], axes: &Axes) -> Result<Mat4, Refusal> {
    let matrix = DMat4::from_cols_array(&parts);
    require(is_affine(matrix), || format!("`{field}` has a matrix that is not affine"))?;
    require(parts.iter().all(|part| part.abs() <= 1e18), || format!("`{field}` has a number beyond 1e18"))?;
    Ok(axes.matrix(matrix).as_mat4())
}

fn matrices(field: &str, array: &str, shelf: &Shelf<'_>, axes: &Axes) -> Result<Vec<Mat4>, Refusal> {
    shelf.floats::<16>(field, array)?.iter().map(|words| matrix(field, floats(words).map(f64::from), axes)).collect()
}

fn plain(sent: Option<[Number; 16]>) -> Option<[f64; 16]> {
    sent.map(|parts| parts.map(|part| part.0))
}

impl Rig {
    /// `room` is the memory that it may take. One array can be named many times, so that is counted as it is spent.
    pub(crate) fn read(
        key: &str,
        sent: wire::Rig,
        shelf: &Shelf<'_>,
        axes: &Axes,
        room: &mut u64,
    ) -> Result<Self, Refusal> {
        let mut spend = |bytes: usize| {
            let too_large = || Refusal::too_large("the rigs take more than the engine's memory limit");
            room.checked_sub(bytes as u64).map(|left| *room = left).ok_or_else(too_large)
        };
        let joints = read_joints(key, &sent.joints, axes)?;
        let mut skins = Vec::new();
        for skin in &sent.skins {
            let made = Skin::read(skin, joints.len(), shelf, axes, &mut spend);
            skins.push(made.map_err(|refusal| refusal.of("skin", "", &skin.node))?);
        }
        let mut nodes = HashSet::default();
        let mut all = joints.iter().map(|joint| joint.node).chain(skins.iter().map(|skin| skin.node));
        require(all.all(|node| nodes.insert(node)), || "two of its joints or skins have the same id".into())?;

        let (targets, mut clips) = (skins.iter().map(|skin| skin.targets.len()).sum(), Vec::new());
        for (number, clip) in sent.clips.iter().enumerate() {
            let made = Clip::read(clip, joints.len(), targets, shelf, axes);
            let made = made.map_err(|refusal| refusal.of("clip", &clip.name, &number.to_string()))?;
            spend(made.size())?;
            clips.push(made);
        }
        Ok(Self { name: sent.name.clone(), joints, skins, clips, sent })
    }

    /// Roughly the memory that it takes.
    pub(crate) fn size(&self) -> u64 {
        let skin = |skin: &Skin| {
            let offsets = 12 * skin.targets.len() * skin.mesh().positions.len();
            skin.built.size() as usize + 8 * skin.influences.len() + 64 * skin.binds.len() + offsets
        };
        self.skins.iter().map(skin).chain(self.clips.iter().map(Clip::size)).sum::<usize>() as u64
    }
}

fn read_joints(rig: &str, sent: &[wire::Joint], axes: &Axes) -> Result<Vec<Joint>, Refusal> {
    require((1..=MOST_JOINTS).contains(&sent.len()), || format!("it must have from 1 to {MOST_JOINTS} joints"))?;
    require(sent[0].node.is_some(), || "its first joint must have a `node`".into())?;
    let joint = |(at, joint): (usize, &wire::Joint)| {
        require(joint.parent.map_or(at == 0, |parent| parent < at), || {
            format!("the `parent` of joint {at} must be an earlier joint, and only the first has none")
        })?;
        let key = joint.node.clone().unwrap_or_else(|| format!("{rig}\n{}", joint.name));
        ids::check(&key)?;
        let identity = DMat4::IDENTITY.to_cols_array();
        let sent_matrix = plain(joint.matrix).or(Some(identity).filter(|_| at > 0));
        let rest = matrix("joints", sent_matrix.unwrap_or(identity), axes)?;
        Ok(Joint { name: joint.name.clone(), parent: joint.parent, node: ids::node(&key), rest, key, sent_matrix })
    };
    sent.iter().enumerate().map(joint).collect()
}

impl Skin {
    /// The mesh, with one part for each material slot.
    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.built.mesh
    }

    fn read(
        sent: &wire::Skin,
        joints: usize,
        shelf: &Shelf<'_>,
        axes: &Axes,
        spend: &mut impl FnMut(usize) -> Result<(), Refusal>,
    ) -> Result<Self, Refusal> {
        let (built, sources) = Built::with_sources(sent.mesh.clone(), shelf, axes)?;
        let (points, width) = (built.points, sent.influences);
        require((1..=MOST_INFLUENCES).contains(&width), || {
            format!("`influences` must be from 1 to {MOST_INFLUENCES}")
        })?;
        spend(built.size() as usize + 64 * joints + sources.len() * (8 * width + 12 * sent.targets.len()))?;

        let binds = matrices("binds", &sent.binds, shelf, axes)?;
        require(binds.len() == joints, || format!("`binds` has {} matrices, for {joints} joints", binds.len()))?;
        let (numbers, weights) =
            (shelf.words("joints", &sent.joints, 1)?, shelf.floats::<1>("weights", &sent.weights)?);
        require(numbers.len() == points * width && weights.len() == numbers.len(), || {
            format!("`joints` and `weights` must each have {width} numbers for each of {points} points")
        })?;
        check_range("joints", numbers, joints, "joints", false)?;
        let mut influences = Vec::with_capacity(sources.len() * width);
        for span in sources.iter().map(|&point| point * width..(point + 1) * width) {
            let weight = |at: usize| f64::from(floats(&weights[at])[0].max(0.0));
            let sum: f64 = span.clone().map(weight).sum();
            influences.extend(span.clone().map(|at| match weight(at) > 0.0 {
                true => (index(numbers[at]) as u16, (weight(at) / sum) as f32),
                false => (0, f32::from(sum == 0.0 && at == span.start)),
            }));
        }

        let to_game = axes.directions.as_mat3() * axes.factor as f32;
        let target = |target: &wire::Target| {
            let offsets = shelf.floats::<3>("offsets", &target.offsets)?;
            require(offsets.len() == points, || {
                format!("the target `{:.100}` must have {points} offsets", target.name)
            })?;
            let offset = |&point: &usize| (to_game * Vec3::from(floats(&offsets[point]))).clamp(Vec3::MIN, Vec3::MAX);
            let offsets = sources.iter().map(|point| offset(point).to_array()).collect();
            Ok(Target { name: target.name.clone(), weight: target.weight.get(), offsets })
        };
        let targets = sent.targets.iter().map(target).collect::<Result<_, Refusal>>()?;
        let matrix = plain(sent.matrix).map_or(Ok(Mat4::IDENTITY), |parts| matrix("matrix", parts, axes))?;
        Ok(Self { node: ids::node(&sent.node), matrix, binds, width, influences, targets, built: Arc::new(built) })
    }
}

impl Clip {
    fn read(sent: &wire::Clip, joints: usize, targets: usize, shelf: &Shelf<'_>, axes: &Axes) -> Result<Self, Refusal> {
        require((1e-3..=1e6).contains(&sent.rate), || "`rate` must be from 0.001 to 1,000,000".into())?;
        let poses = matrices("poses", &sent.poses, shelf, axes)?;
        let frames = poses.len() / joints;
        require(frames > 0 && poses.len() == frames * joints, || {
            format!("`poses` has {} matrices, which are not whole frames of {joints} joints", poses.len())
        })?;
        let weights = sent.weights.as_ref().map(|array| shelf.floats::<1>("weights", array)).transpose()?;
        let weights: Vec<_> = weights.iter().flat_map(|all| all.iter()).map(|weight| floats(weight)[0]).collect();
        require(weights.len() == frames * targets, || {
            format!("`weights` must have {targets} numbers for each of {frames} frames")
        })?;
        Ok(Self { name: sent.name.clone(), rate: sent.rate as f32, poses, weights })
    }

    fn size(&self) -> usize {
        64 * self.poses.len() + 4 * self.weights.len()
    }
}
