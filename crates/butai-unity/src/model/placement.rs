//! From FBX's pivots, axes and units to Unity's plain transforms.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DMat4, DQuat, DVec3};
use ufbx::CoordinateAxis;

use super::fbx;
use super::settings::Settings;

/// A node's place relative to its parent.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Placement {
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// The place of `child` relative to this node's parent. Shear is lost, as it is in Unity.
    pub fn then(self, child: Self) -> Self {
        let matrix = DMat4::from_scale_rotation_translation(self.scale, self.rotation, self.position);
        let (position, rotation) = (matrix.transform_point3(child.position), self.rotation * child.rotation);
        Self { position, rotation, scale: self.scale * child.scale }
    }
}

impl From<ufbx::Transform> for Placement {
    fn from(ufbx::Transform { translation, rotation, scale }: ufbx::Transform) -> Self {
        let rotation = DQuat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w);
        Self { position: vector(translation), rotation, scale: vector(scale) }
    }
}

/// How one file's space maps to Unity's.
pub(super) struct Conversion<'a> {
    settings: &'a Settings,
    /// The take at whose start the model rests.
    take: Option<&'a ufbx::AnimStack>,
    frame_rate: f64,
    /// From the file's axes to y up.
    upright: DQuat,
    metres: f64,
}

fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

fn direction(axis: CoordinateAxis) -> DVec3 {
    let directions = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
    directions.get(axis as usize).copied().unwrap_or_default()
}

/// A property such as a pivot, which is zero unless the node has it.
pub(super) fn point(node: &ufbx::Node, name: &str) -> DVec3 {
    let value = node.element.props.find_prop(name).map(|property| property.value_vec4);
    value.map_or(DVec3::ZERO, |value| DVec3::new(value.x, value.y, value.z))
}

/// The bits of the matrix that puts a node's mesh around its [`pivot`](Conversion::pivot).
pub(super) fn mesh_offset(node: &ufbx::Node, pivot: DVec3) -> [u64; 12] {
    let (m, DVec3 { x, y, z }) = (&node.geometry_to_node, pivot);
    let parts = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03 - x, m.m13 - y, m.m23 - z];
    parts.map(|part| (part + 0.0).to_bits())
}

fn is_animated(node: &ufbx::Node) -> bool {
    let has_curves = |name| ufbx::find_prop_element(&node.element, name, ufbx::ElementType::AnimValue).is_some();
    ["Lcl Translation", "Lcl Rotation", "Lcl Scaling"].into_iter().any(has_curves)
}

/// The same transform as it is read back from a matrix: a mirrored scale is negative throughout, and any other
/// positive. The rotation makes up for that with a half turn.
fn with_equal_signs(rotation: DQuat, scale: DVec3) -> (DQuat, DVec3) {
    let flips = scale.signum() * scale.signum().element_product();
    (rotation * DQuat::from_mat3(&DMat3::from_diagonal(flips)), scale * flips)
}

impl<'a> Conversion<'a> {
    pub fn new(file: &'a ufbx::Scene, settings: &'a Settings) -> Self {
        let (up, front) = (direction(file.settings.axes.up), direction(file.settings.axes.front));
        let right = up.cross(front);
        let upright = match right == DVec3::ZERO {
            true => DQuat::IDENTITY,
            false => DQuat::from_mat3(&DMat3::from_cols(right, up, front)).inverse(),
        };
        let frame_rate = Some(file.settings.frames_per_second).filter(|rate| rate.is_normal()).unwrap_or(24.0).abs();
        let metres = settings.global_scale * if settings.use_file_scale { file.settings.unit_meters } else { 1.0 };
        Self { settings, take: fbx::takes(file).next(), frame_rate, upright, metres }
    }

    pub fn metres(&self) -> f64 {
        self.metres
    }

    /// An animated node stores whichever frame was showing at the export, which Unity ignores. It also skips the
    /// frames before time 0, where riggers like to keep a T-pose, and sees curves only at whole frames.
    fn rest(&self, node: &ufbx::Node) -> Placement {
        let Some(take) = self.take else { return node.local_transform.into() };
        let start = take.time_begin.max(0.0) * self.frame_rate;
        let [before, after] = [start.floor(), start.ceil()]
            .map(|frame| Placement::from(node.evaluate_transform(&take.anim, frame / self.frame_rate)));
        Placement {
            position: before.position.lerp(after.position, start.fract()),
            rotation: before.rotation.lerp(after.rotation, start.fract()),
            scale: before.scale.lerp(after.scale, start.fract()),
        }
    }

    /// The point of a node's own space that Unity makes its origin, moving the mesh and the children back. It is
    /// the point that the node turns about: the rotation pivot, with the scaling about another pivot undone.
    /// A skinned mesh is left where it is.
    pub fn pivot(&self, node: &ufbx::Node) -> DVec3 {
        if node.mesh.as_ref().is_some_and(|mesh| !mesh.skin_deformers.is_empty()) {
            return DVec3::ZERO;
        }
        let [rotation_pivot, scaling_pivot, scaling_offset] =
            ["RotationPivot", "ScalingPivot", "ScalingOffset"].map(|name| point(node, name));
        let scale = self.rest(node).scale;
        let shift = ((scaling_pivot - rotation_pivot) * (scale - 1.0) - scaling_offset) / scale;
        rotation_pivot + DVec3::select(shift.is_finite_mask(), shift, DVec3::ZERO)
    }

    pub fn place(&self, node: &ufbx::Node) -> Placement {
        let Placement { position, rotation, scale } = self.rest(node);
        let position = position + rotation * (scale * self.pivot(node));
        let (rotation, scale) = if is_animated(node) { with_equal_signs(rotation, scale) } else { (rotation, scale) };
        // Each node has a frame of its own, turned against the file's; its children are turned back.
        let (outer, origin) = match node.parent.as_deref().filter(|parent| !parent.is_root) {
            Some(parent) => (self.frame(parent).inverse(), self.pivot(parent)),
            None => (self.upright, DVec3::ZERO),
        };
        let inner = self.frame(node);
        let (position, rotation) = (outer * (position - origin) * self.metres, outer * rotation * inner);
        // A frame only swaps axes, so the scale follows them.
        let axes = DMat3::from_quat(inner.inverse());
        let scale = DMat3::from_cols_array(&axes.to_cols_array().map(|part| part.abs().round())) * scale;
        let mirror = if self.settings.bake_axes { DVec3::new(1.0, 1.0, -1.0) } else { DVec3::new(-1.0, 1.0, 1.0) };
        let axis = rotation.xyz() * -mirror;
        Placement { position: position * mirror, rotation: DQuat::from_vec4(axis.extend(rotation.w)), scale }
    }

    /// FBX cameras look along x and lights down y. Unity's look along z.
    fn frame(&self, node: &ufbx::Node) -> DQuat {
        let quarter = if self.settings.bake_axes { -FRAC_PI_2 } else { FRAC_PI_2 };
        if self.settings.cameras && node.camera.is_some() {
            DQuat::from_rotation_y(quarter)
        } else if self.settings.lights && node.light.is_some() {
            DQuat::from_rotation_x(quarter)
        } else if self.settings.bake_axes {
            self.upright.inverse()
        } else {
            DQuat::IDENTITY
        }
    }
}
