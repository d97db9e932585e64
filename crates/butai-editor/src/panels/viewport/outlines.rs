//! What the selection has and the picture does not show: its colliders, and how far its lights and cameras reach.

use std::f32::consts::{PI, TAU};

use butai_scene::{CameraView, ColliderShape, ColliderView, LightShape, LightView, Node, Projection};
use eframe::egui::{Color32, Painter, Stroke};
use glam::{Mat4, Quat, Vec3};

use super::Lens;
use crate::look::{AMBER, DIM, GREEN, TEXT};

/// More would hide the picture.
pub(super) const MOST_NODES: usize = 200;
/// A camera's far plane is seldom near enough to see.
const FARTHEST: f32 = 1000.0;

/// Lines in one colour, in the space of a matrix.
struct Wires<'a> {
    painter: &'a Painter,
    lens: &'a Lens,
    matrix: Mat4,
    color: Color32,
}

impl Wires<'_> {
    fn path(&self, points: impl IntoIterator<Item = Vec3>) {
        let points: Vec<_> = points.into_iter().map(|point| self.matrix.transform_point3(point)).collect();
        for ends in points.windows(2).filter_map(|pair| self.lens.segment(pair[0], pair[1])) {
            self.painter.line_segment(ends, Stroke::new(1.3, self.color));
        }
    }

    /// From `first` towards `second`, which are radii.
    fn arc(&self, centre: Vec3, first: Vec3, second: Vec3, angle: f32) {
        let at = |step: u8| (angle * f32::from(step) / 48.0).sin_cos();
        self.path((0..=48).map(at).map(|(sin, cos)| centre + first * cos + second * sin));
    }

    fn sphere(&self, centre: Vec3, radius: f32, is_flat: bool) {
        for axis in if is_flat { 0..1 } else { 0..3 } {
            self.arc(centre, Vec3::AXES[axis] * radius, Vec3::AXES[(axis + 1) % 3] * radius, TAU);
        }
    }

    /// Two rectangles, each as its middle and its half sides, and the lines between them.
    fn frustum(&self, ends: [(Vec3, Vec3); 2]) {
        let signs = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)];
        let [near, far] = ends.map(|(middle, half)| signs.map(|(x, y)| middle + half * Vec3::new(x, y, 0.0)));
        self.path(near);
        self.path(far);
        near.into_iter().zip(far).take(4).for_each(|(a, b)| self.path([a, b]));
    }

    /// Round shapes stay round under any scale, as in Unity.
    fn collider(mut self, collider: &ColliderView) {
        let (scale, rotation, _) = self.matrix.to_scale_rotation_translation();
        let (centre, scale) = (Vec3::from(collider.center), scale.abs());
        let round = Mat4::from_rotation_translation(rotation, self.matrix.transform_point3(centre));
        let line =
            |points: &[mint::Vector3<f32>]| points.iter().map(|&point| centre + Vec3::from(point)).collect::<Vec<_>>();
        match &collider.shape {
            &ColliderShape::Box(size) => {
                let half = Vec3::from(size) / 2.0;
                self.frustum([-1.0, 1.0].map(|side| (centre + Vec3::Z * half.z * side, half)));
            }
            ColliderShape::Sphere(radius) => {
                let largest = if collider.is_2d { scale.truncate().max_element() } else { scale.max_element() };
                self.matrix = round;
                self.sphere(Vec3::ZERO, radius * largest, collider.is_2d);
            }
            &ColliderShape::Capsule { radius, height, axis } => {
                let axis = Vec3::from(axis);
                let across = scale
                    * (Vec3::ONE - axis.abs())
                    * if collider.is_2d { Vec3::new(1.0, 1.0, 0.0) } else { Vec3::ONE };
                let radius = radius * across.max_element();
                let end = axis * (height * scale.dot(axis.abs()) / 2.0 - radius).max(0.0);
                let first = if axis.z.abs() > 0.5 { Vec3::X } else { axis.cross(Vec3::Z) } * radius;
                self.matrix = round;
                for side in [first, axis.cross(first)].into_iter().take(if collider.is_2d { 1 } else { 2 }) {
                    for sign in [1.0, -1.0] {
                        self.arc(end * sign, side, axis * radius * sign, PI);
                        self.path([end + side * sign, side * sign - end]);
                    }
                }
                [end, -end]
                    .into_iter()
                    .filter(|_| !collider.is_2d)
                    .for_each(|at| self.arc(at, first, axis.cross(first), TAU));
            }
            ColliderShape::Polygons(outlines) => {
                outlines.iter().map(|it| line(it)).for_each(|it| self.path(it.iter().chain(it.first()).copied()));
            }
            ColliderShape::Edge(points) => self.path(line(points)),
            // A mesh's own outline stands for it.
            _ => {}
        }
    }

    fn light(&self, light: &LightView) {
        let around = |count: u8, radius: f32| {
            (0..count).map(move |at| Quat::from_rotation_z(TAU * f32::from(at) / f32::from(count)) * Vec3::X * radius)
        };
        match light.shape {
            LightShape::Point => self.sphere(Vec3::ZERO, light.range, false),
            LightShape::Spot => {
                let (end, radius) = (Vec3::Z * light.range, light.range * (light.spot_angle.to_radians() / 2.0).tan());
                self.arc(end, Vec3::X * radius, Vec3::Y * radius, TAU);
                around(4, radius).for_each(|out| self.path([Vec3::ZERO, end + out]));
            }
            _ => {
                let size = self.lens.length(self.matrix.w_axis.truncate(), 22.0).unwrap_or(1.0);
                self.sphere(Vec3::ZERO, size, true);
                around(8, size).for_each(|out| self.path([out, out + Vec3::Z * size * 5.0]));
            }
        }
    }

    fn camera(&self, camera: &CameraView) {
        let half_height = |depth: f32| match camera.projection {
            Projection::Perspective(angle) => depth * (angle.to_radians() / 2.0).tan(),
            Projection::Orthographic(half) => half,
            _ => 0.0,
        };
        let half = |depth| Vec3::new(self.lens.rect.aspect_ratio(), 1.0, 0.0) * half_height(depth);
        self.frustum([camera.near, camera.far.min(FARTHEST)].map(|depth| (Vec3::Z * depth, half(depth))));
    }
}

/// Paints those of one node, which is at `world` in Unity's axes.
pub(super) fn paint(painter: &Painter, lens: &Lens, node: Node<'_>, world: Mat4) {
    let (_, rotation, position) = world.to_scale_rotation_translation();
    let unscaled = Mat4::from_rotation_translation(rotation, position);
    let wires = |matrix, color| Wires { painter, lens, matrix, color };
    for collider in node.colliders() {
        wires(world, if collider.enabled { GREEN } else { DIM }).collider(&collider);
    }
    if let Some(light) = node.light() {
        wires(unscaled, AMBER).light(&light);
    }
    if let Some(camera) = node.camera() {
        wires(unscaled, TEXT).camera(&camera);
    }
}
