//! A rig at one moment, and the matrices and weights that follow from that.

use std::fmt;
use std::sync::Arc;

use butai_scene::Transform;
use glam::{Affine3A, Mat3A, Mat4, Quat, Vec3A, Vec4};
use mint::ColumnMatrix4;

use super::clip::{Binding, Clip, Property};
use super::rig::{Inherit, Local, Rig};
use super::{AnimatedMesh, AnimatedModel};
use crate::Sprite;

/// Where each node of a [`Rig`] is, and so the joint matrices and morph weights of a model's meshes. It needs no
/// manager. Only making one allocates, and the first use of a clip from another file.
///
/// ```
/// # use butai_formats::{AnimatedModel, Pose};
/// # fn frame(fox: &AnimatedModel) -> butai_runtime::Result<()> {
/// let mut pose = Pose::new(fox);
/// pose.sample(fox.clip("Walk")?, 0.3);
/// pose.mix(fox.clip("Run")?, 0.2, 0.5);
/// let joints = pose.joint_matrices(&fox.meshes()[0]);
/// # Ok(()) }
/// ```
pub struct Pose {
    rig: Arc<Rig>,
    pub(crate) values: Values,
    /// What is being mixed in.
    pub(crate) other: Values,
    sprites: Vec<Option<Arc<Sprite>>>,
    nodes: Vec<Affine3A>,
    /// For a rig that compensates: each node's axes without its scale, and that scale.
    unscaled: Vec<(Mat3A, Vec3A)>,
    joints: Vec<ColumnMatrix4<f32>>,
    weights: Vec<f32>,
    /// Those of the last two clips from other files, which spares the rig's lock.
    bindings: [Option<(Clip, Binding)>; 2],
}

/// What clips set.
#[derive(Clone, Default)]
pub(crate) struct Values {
    locals: Vec<Local>,
    channels: Vec<f32>,
}

impl Values {
    pub fn copy_from(&mut self, other: &Self) {
        self.locals.clone_from(&other.locals);
        self.channels.clone_from(&other.channels);
    }

    /// Moves a share of the way to `other`.
    pub fn blend(&mut self, other: &Self, share: f32) {
        for (own, other) in self.locals.iter_mut().zip(&other.locals) {
            own.position = own.position.lerp(other.position, share);
            own.rotation = own.rotation.slerp(other.rotation, share);
            own.scale = own.scale.lerp(other.scale, share);
        }
        self.channels.iter_mut().zip(&other.channels).for_each(|(own, other)| *own += (other - *own) * share);
    }
}

impl Pose {
    /// The pose in which the model rests.
    pub fn new(model: &AnimatedModel) -> Self {
        let (rig, count) = (model.rig.clone(), model.rig.nodes.len());
        let values = Values { locals: rig.rest.clone(), channels: vec![0.0; rig.channels.len()] };
        let mut pose = Self {
            other: values.clone(),
            values,
            sprites: vec![None; count],
            nodes: vec![Affine3A::IDENTITY; count],
            unscaled: vec![(Mat3A::IDENTITY, Vec3A::ONE); if rig.compensates { count } else { 0 }],
            joints: vec![Mat4::IDENTITY.into(); rig.joints.len()],
            weights: vec![0.0; rig.targets],
            bindings: Default::default(),
            rig,
        };
        pose.reset();
        pose
    }

    /// Returns to the pose in which the model rests.
    pub fn reset(&mut self) {
        self.read(None, true);
        self.update();
    }

    /// Takes the pose of a clip at a time, in seconds from its start. Beyond either end the clip stands still. What it
    /// does not move is at rest.
    pub fn sample(&mut self, clip: &Clip, time: f32) {
        self.read(Some((clip, time)), true);
        self.update();
    }

    /// Moves a share, from 0 to 1, of the way to the pose of a clip. From a half on, the clip's sprites are shown.
    pub fn mix(&mut self, clip: &Clip, time: f32, share: f32) {
        let share = if share > 0.0 { share.min(1.0) } else { 0.0 };
        std::mem::swap(&mut self.values, &mut self.other);
        self.read(Some((clip, time)), share >= 0.5);
        self.values.blend(&self.other, 1.0 - share);
        self.update();
    }

    /// A node's place under its parent.
    pub fn local(&self, node: usize) -> Option<Transform> {
        self.values.locals.get(node).map(|&local| local.into())
    }

    /// Puts a node elsewhere under its parent, as when a head turns to look.
    pub fn set_local(&mut self, node: usize, transform: Transform) {
        self.values.locals.get_mut(node).into_iter().for_each(|local| *local = transform.into());
        self.update();
    }

    /// From a node's space to the model's.
    pub fn node_matrix(&self, node: usize) -> Option<ColumnMatrix4<f32>> {
        self.nodes.get(node).map(|&matrix| Mat4::from(matrix).into())
    }

    /// For each joint of one of the model's meshes, the matrix from the mesh's space to the model's. A mesh without
    /// a skin has one.
    pub fn joint_matrices(&self, mesh: &AnimatedMesh) -> &[ColumnMatrix4<f32>] {
        self.joints.get(mesh.joint_range.clone()).filter(|_| mesh.rig == self.rig.number).unwrap_or_default()
    }

    /// The weight of each of a mesh's [`targets`](AnimatedMesh::targets).
    pub fn morph_weights(&self, mesh: &AnimatedMesh) -> &[f32] {
        self.weights.get(mesh.target_range.clone()).filter(|_| mesh.rig == self.rig.number).unwrap_or_default()
    }

    /// The sprite that a node shows, if any.
    pub fn sprite(&self, node: usize) -> Option<&Sprite> {
        self.sprites.get(node)?.as_deref()
    }

    /// Sets the values, and leaves the matrices as they are.
    pub(crate) fn read(&mut self, moment: Option<(&Clip, f32)>, with_sprites: bool) {
        let Self { rig, values: Values { locals, channels }, sprites, bindings, .. } = self;
        locals.copy_from_slice(&rig.rest);
        channels.iter_mut().zip(&rig.channels).for_each(|(value, channel)| *value = channel.rest);
        if with_sprites {
            sprites.fill(None);
            rig.sprites.iter().for_each(|(node, sprite)| sprites[*node as usize] = Some(sprite.clone()));
        }
        let Some((clip, time)) = moment else { return };
        let time = if time > 0.0 { time.min(clip.duration()) } else { 0.0 };
        let (slots, clip) = (binding(rig, bindings, clip), &*clip.0);
        clip.curves.sample(time, |track, value| {
            let Some(slot) = slots[track].map(|slot| slot as usize) else { return };
            match clip.tracks[track].property {
                Property::Position => locals[slot].position = Vec3A::from_vec4(value),
                Property::Rotation => locals[slot].rotation = Quat::from_vec4(value.normalize_or(Vec4::W)),
                Property::Scale => locals[slot].scale = Vec3A::from_vec4(value),
                Property::Euler(order) => {
                    locals[slot].rotation = clip.conversion.rotation(euler(order, value).into()).into()
                }
                Property::Weight(_) | Property::Sprite => channels[slot] = value.x,
            }
        });
        let sprite_slots = &slots[slots.len() - clip.sprites.len()..];
        for (keys, &node) in clip.sprites.iter().zip(sprite_slots).filter(|_| with_sprites) {
            let key = keys.get(keys.partition_point(|(own, _)| *own <= time).saturating_sub(1));
            node.into_iter().zip(key).for_each(|(node, (_, sprite))| sprites[node as usize].clone_from(sprite));
        }
    }

    /// Brings the matrices and weights up to date with the values.
    pub(crate) fn update(&mut self) {
        let Self { rig, values, nodes, unscaled, joints, weights, .. } = self;
        for (at, (node, local)) in rig.nodes.iter().zip(&values.locals).enumerate() {
            let parent = node.parent.map(|parent| parent as usize);
            let above = parent.map_or(Affine3A::IDENTITY, |parent| nodes[parent]);
            let (outer, scale) = match node.inherit {
                Inherit::Whole => (above.matrix3, local.scale),
                Inherit::AlongOwnAxes(from) => (
                    parent.map_or(Mat3A::IDENTITY, |parent| unscaled[parent].0),
                    from.map_or(local.scale, |from| local.scale * unscaled[from as usize].1),
                ),
            };
            let axes = outer * Mat3A::from_quat(local.rotation);
            unscaled.get_mut(at).into_iter().for_each(|kept| *kept = (axes, scale));
            let matrix3 = Mat3A::from_cols(axes.x_axis * scale.x, axes.y_axis * scale.y, axes.z_axis * scale.z);
            nodes[at] = Affine3A { matrix3, translation: above.transform_point3a(local.position) };
        }
        for (matrix, joint) in joints.iter_mut().zip(&rig.joints) {
            *matrix = Mat4::from(nodes[joint.node as usize] * joint.inverse_bind).into();
        }
        for (range, carrier) in &rig.carried {
            let moved = Mat4::from(nodes[carrier.node as usize] * carrier.inverse_bind);
            joints[range.clone()].iter_mut().for_each(|matrix| *matrix = (moved * Mat4::from(*matrix)).into());
        }
        let mut rest = &mut weights[..];
        for (channel, &value) in rig.channels.iter().zip(&values.channels) {
            let own;
            (own, rest) = rest.split_at_mut(channel.stops.len());
            spread(value, &channel.stops, own);
        }
    }
}

fn binding<'a>(rig: &Rig, known: &'a mut [Option<(Clip, Binding)>; 2], clip: &'a Clip) -> &'a [Option<u32>] {
    if let Some((_, own)) = clip.0.own.as_ref().filter(|(number, _)| *number == rig.number) {
        return own;
    }
    let is_it = |entry: &Option<(Clip, Binding)>| entry.as_ref().is_some_and(|(own, _)| Clip::is_same(own, clip));
    if !is_it(&known[0]) {
        known.swap(0, 1);
        known[0] = known[0].take().filter(|(own, _)| Clip::is_same(own, clip));
    }
    &known[0].get_or_insert_with(|| (clip.clone(), rig.binding(clip))).1
}

/// `order` names the axes from the one that is turned about last.
fn euler(order: glam::EulerRot, degrees: Vec4) -> Quat {
    use glam::EulerRot::{XYZ, XZY, YXZ, YZX, ZXY};
    let [x, y, z, _] = degrees.to_array().map(f32::to_radians);
    let [a, b, c] = match order {
        XYZ => [x, y, z],
        XZY => [x, z, y],
        YXZ => [y, x, z],
        YZX => [y, z, x],
        ZXY => [z, x, y],
        _ => [z, y, x],
    };
    Quat::from_euler(order, a, b, c)
}

/// Shares a channel's value between the two targets around it. At 0 there is none, and past the last it goes on.
pub(super) fn spread(value: f32, stops: &[f32], weights: &mut [f32]) {
    weights.fill(0.0);
    // The stops with the one at 0, where a target's place is one less from there on.
    let zero = stops.partition_point(|&stop| stop < 0.0);
    let stop = |at: usize| if at == zero { 0.0 } else { stops[at - usize::from(at > zero)] };
    let Some(upper) = (1..=stops.len()).find(|&at| stop(at) > value || at == stops.len()) else { return };
    let (low, high) = (stop(upper - 1), stop(upper));
    let part = if high > low { (value - low) / (high - low) } else { 1.0 };
    for (at, weight) in [(upper - 1, 1.0 - part), (upper, part)].into_iter().filter(|&(at, _)| at != zero) {
        weights[at - usize::from(at > zero)] = weight;
    }
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        let (values, other, sprites, nodes, unscaled, joints, weights, bindings) = Default::default();
        let mut copy =
            Self { rig: self.rig.clone(), values, other, sprites, nodes, unscaled, joints, weights, bindings };
        copy.clone_from(self);
        copy
    }

    /// From a pose of the same model, this allocates nothing.
    fn clone_from(&mut self, source: &Self) {
        self.rig.clone_from(&source.rig);
        self.values.copy_from(&source.values);
        self.other.copy_from(&source.other);
        self.sprites.clone_from(&source.sprites);
        self.nodes.clone_from(&source.nodes);
        self.unscaled.clone_from(&source.unscaled);
        self.joints.clone_from(&source.joints);
        self.weights.clone_from(&source.weights);
        self.bindings.clone_from(&source.bindings);
    }
}

impl fmt::Debug for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pose").field(&self.rig).finish()
    }
}
