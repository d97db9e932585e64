//! A rig's sampled matrices as glTF's curves.

use butai_link::{Clip, Rig};
use butai_scene::Conversion;
use glam::{Mat3, Mat4, Quat, Vec3};
use serde_json::{Value, json};

use super::convert;
use crate::glb::Glb;

/// Values that differ by less, in metres or as a factor, differ only by rounding.
const ROUNDING: f32 = 1e-6;
/// How far from square a joint's axes may be.
const MOST_SHEAR: f32 = 1e-3;

/// A matrix as glTF animates it.
#[derive(Clone, Copy)]
pub struct Parts {
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
    is_sheared: bool,
}

impl Parts {
    /// The rotation is on the side of the one `before`, so that the curve takes the short way. A flat matrix keeps that.
    pub fn of(matrix: Mat4, before: Option<Quat>) -> Self {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(matrix);
        let [unit_x, unit_y, unit_z] = [x, y, z].map(Vec3::normalize_or_zero);
        let sign = if unit_x.cross(unit_y).dot(unit_z) < 0.0 { -1.0 } else { 1.0 };
        let scale = Vec3::new(sign * x.length(), y.length(), z.length()).clamp(Vec3::MIN, Vec3::MAX);
        let is_sheared =
            [unit_x.dot(unit_y), unit_y.dot(unit_z), unit_z.dot(unit_x)].iter().any(|lean| lean.abs() > MOST_SHEAR);
        // One axis without length follows from the other two.
        let complete = |own: Vec3, next: Vec3, last: Vec3| if own == Vec3::ZERO { next.cross(last) } else { own };
        let [x, y, z] = [sign * unit_x, unit_y, unit_z];
        let axes = Mat3::from_cols(complete(x, y, z), complete(y, z, x), complete(z, x, y));
        let before = before.unwrap_or(Quat::IDENTITY);
        let turn =
            Some(axes).filter(|axes| axes.determinant() > ROUNDING).map(|axes| Quat::from_mat3(&axes).normalize());
        let rotation = turn.map_or(before, |turn| if turn.dot(before) < 0.0 { -turn } else { turn });
        Self { translation: matrix.w_axis.truncate().clamp(Vec3::MIN, Vec3::MAX), rotation, scale, is_sheared }
    }

    pub fn node(self, name: &str) -> Value {
        let (translation, rotation, scale) =
            (self.translation.to_array(), self.rotation.to_array(), self.scale.to_array());
        json!({"name": name, "translation": translation, "rotation": rotation, "scale": scale})
    }
}

struct Animation<'a> {
    glb: &'a mut Glb,
    /// The accessors of every frame's time, and of just the first and the last.
    times: [usize; 2],
    frames: usize,
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

fn is_near(a: &[f32], b: &[f32]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() <= ROUNDING * b.abs().max(1.0))
}

impl Animation<'_> {
    /// Leaves out a curve that stays at `rest`. `values` has as many for each frame as `rest` has.
    fn add<const N: usize>(&mut self, node: usize, path: &str, rest: Option<&[[f32; N]]>, values: &[[f32; N]]) {
        let width = values.len() / self.frames;
        let stays_at =
            |first: &[[f32; N]]| values.chunks(width).all(|frame| is_near(frame.as_flattened(), first.as_flattened()));
        if rest.is_some_and(stays_at) {
            return;
        }
        let is_constant = stays_at(&values[..width]);
        let output = self.glb.floats(if is_constant { &values[..width * self.frames.min(2)] } else { values });
        self.channels.push(json!({"sampler": self.samplers.len(), "target": {"node": node, "path": path}}));
        self.samplers.push(json!({"input": self.times[usize::from(is_constant)], "output": output}));
    }
}

/// The animations, and a joint that is sheared in one of them or at rest. `skin_nodes` has each skin's node in the file.
pub fn write(
    glb: &mut Glb,
    rig: &Rig,
    skin_nodes: &[Option<usize>],
    conversion: &Conversion,
) -> (Vec<Value>, Option<usize>) {
    let rests: Vec<_> = rig.joints.iter().map(|joint| Parts::of(convert(conversion, joint.rest), None)).collect();
    let mut sheared = rests.iter().position(|rest| rest.is_sheared);
    let animation = |clip: &Clip| {
        let frames = clip.poses.len() / rests.len();
        let times: Vec<_> = (0..frames).map(|frame| [frame as f32 / clip.rate]).collect();
        let times = [glb.bounded(&times), glb.bounded(&[times[0], times[frames - 1]][..frames.min(2)])];
        let mut made = Animation { glb, times, frames, samplers: Vec::new(), channels: Vec::new() };
        let targets = clip.weights.len() / frames;
        let mut first = 0;
        for (skin, node) in rig.skins.iter().zip(skin_nodes).filter(|(skin, _)| !skin.targets.is_empty()) {
            let rest: Vec<_> = skin.targets.iter().map(|target| [target.weight]).collect();
            let own = clip.weights.chunks(targets).flat_map(|frame| &frame[first..first + rest.len()]);
            let values: Vec<_> = own.map(|&weight| [weight]).collect();
            node.inspect(|&node| made.add(node, "weights", Some(&rest), &values));
            first += rest.len();
        }
        for (at, rest) in rests.iter().enumerate() {
            let poses = clip.poses.iter().skip(at).step_by(rests.len()).scan(*rest, |before, &pose| {
                *before = Parts::of(convert(conversion, pose), Some(before.rotation));
                Some(*before)
            });
            let poses: Vec<_> = poses.collect();
            sheared = sheared.or(poses.iter().any(|pose| pose.is_sheared).then_some(at));
            let list = |part: fn(&Parts) -> Vec3| Vec::from_iter(poses.iter().map(|pose| part(pose).to_array()));
            made.add(at, "translation", Some(&[rest.translation.to_array()]), &list(|pose| pose.translation));
            made.add(at, "scale", Some(&[rest.scale.to_array()]), &list(|pose| pose.scale));
            // A clip needs one curve, which also gives its length.
            let (rest, is_needed) = ([rest.rotation.to_array()], at + 1 == rests.len() && made.channels.is_empty());
            let rotations: Vec<_> = poses.iter().map(|pose| pose.rotation.to_array()).collect();
            made.add(at, "rotation", (!is_needed).then_some(&rest), &rotations);
        }
        json!({"name": clip.name, "samplers": made.samplers, "channels": made.channels})
    };
    (rig.clips.iter().map(animation).collect(), sheared)
}
