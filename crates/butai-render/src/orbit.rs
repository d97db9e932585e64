//! A camera that circles a point.

use butai_scene::{CameraView, Projection, Space};
use glam::{Mat3, Mat4, Vec3};

use crate::bounds::Extent;
use crate::view::{Screens, axes};
use crate::{Bounds, View};

/// The share of the picture that what is framed fills.
const FILL: f32 = 0.9;

/// A camera that looks at a point, and that a person turns, pans and zooms.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct Orbit {
    /// The scene's space.
    pub space: Space,
    /// The point in the middle of the picture.
    pub target: mint::Vector3<f32>,
    /// From the eye to the target.
    pub distance: f32,
    /// The degrees by which it looks to the right of the space's forward.
    pub yaw: f32,
    /// The degrees by which it looks down.
    pub pitch: f32,
    /// The degrees that it sees, from the bottom of the picture to the top.
    pub angle: f32,
    /// Whether all is as large as it would be at the target's distance.
    pub orthographic: bool,
    /// Whether it sees the canvases that are in screen space, where Unity's Scene view has them. They are far larger
    /// than most scenes.
    pub sees_screens: bool,
}

impl Orbit {
    /// It looks down at the origin from ten metres away.
    pub fn new(space: Space) -> Self {
        let distance = (10.0 / space.metres_per_unit) as f32;
        let (target, orthographic, sees_screens) = ([0.0; 3].into(), false, false);
        Self { space, target, distance, yaw: -30.0, pitch: 25.0, angle: 35.0, orthographic, sees_screens }
    }

    /// It sees what `view` sees, but upright, and circles the point that is `distance` ahead. For an orthographic
    /// view, its own distance is the one that keeps the picture's size.
    pub fn looking_as(space: Space, view: &View, distance: f32) -> Self {
        let ([right, up, forward], ahead) = (axes(space), view.axes()[2]);
        let target = view.eye() + ahead * distance;
        let mut orbit = Self {
            target: target.into(),
            distance,
            yaw: ahead.dot(right).atan2(ahead.dot(forward)).to_degrees(),
            pitch: -ahead.dot(up).clamp(-1.0, 1.0).asin().to_degrees(),
            orthographic: !view.is_perspective(),
            ..Self::new(space)
        };
        let half = view.height_at(target) / 2.0;
        match orbit.orthographic {
            true => orbit.distance = half / orbit.slope(),
            false => orbit.angle = 2.0 * half.atan2(distance).to_degrees(),
        }
        orbit
    }

    /// Fills the picture with a box, seen from the same side as now.
    pub fn frame(&mut self, bounds: Bounds, aspect: f32) {
        self.frame_points(Extent::from(bounds).corners(), aspect);
    }

    pub(crate) fn frame_points(&mut self, points: impl Iterator<Item = Vec3> + Clone, aspect: f32) {
        let [right, up, forward] = self.axes();
        let to_world = Mat3::from_cols(right, up, forward);
        let points = points.map(|point| to_world.transpose() * point);
        let all: Extent = points.clone().collect();
        if all.is_empty() {
            return;
        }
        let slopes = glam::vec2(if aspect.is_normal() { aspect } else { 1.0 }, 1.0) * self.slope() * FILL;
        // The eye is where the planes that touch the points from opposite sides meet.
        let spread = if self.orthographic { glam::Vec2::ZERO } else { slopes };
        let side = |sign: f32| {
            let reach = points.clone().map(|it| it.truncate() * sign - spread * (it.z - all.centre().z));
            reach.fold(glam::Vec2::NEG_INFINITY, glam::Vec2::max)
        };
        let (high, low) = (side(1.0), side(-1.0));
        self.target = (to_world * ((high - low) / 2.0).extend(all.centre().z)).into();
        let distance = ((high + low) / 2.0 / slopes).max_element();
        if distance.is_normal() {
            self.distance = distance.max(if self.orthographic { 0.0 } else { all.half().z * 1.05 });
        }
    }

    /// Circles the target, as when the pointer is dragged right and down by these degrees.
    pub fn turn(&mut self, right: f32, down: f32) {
        self.yaw = (self.yaw + right + 180.0).rem_euclid(360.0) - 180.0;
        self.pitch = (self.pitch + down).clamp(-90.0, 90.0);
    }

    /// Moves so that what is at the target goes right and down by these shares of the picture's height.
    pub fn pan(&mut self, right: f32, down: f32) {
        let ([across, up, _], height) = (self.axes(), 2.0 * self.distance * self.slope());
        self.target = (Vec3::from(self.target) + (up * down - across * right) * height).into();
    }

    /// Makes what is at the target this many times as large.
    pub fn zoom(&mut self, factor: f32) {
        if factor.is_normal() && factor > 0.0 {
            let metre = (1.0 / self.space.metres_per_unit) as f32;
            self.distance = (self.distance / factor).clamp(1e-4 * metre, 1e7 * metre);
        }
    }

    /// The view, for a picture that is `aspect` times as wide as it is high.
    pub fn view(&self, aspect: f32) -> View {
        let (mut camera, distance) = (CameraView::new(Projection::Perspective(self.angle)), self.distance);
        (camera.near, camera.far) = (distance * 0.01, distance * 1e5);
        if self.orthographic {
            let reach = (distance * 100.0).max((200.0 / self.space.metres_per_unit) as f32);
            (camera.projection, camera.near, camera.far) =
                (Projection::Orthographic(distance * self.slope()), -reach, reach);
        }
        let [turned, unturned] = [self.axes(), axes(self.space)].map(|[x, y, z]| Mat3::from_cols(x, y, z));
        let eye = Vec3::from(self.target) - turned.z_axis * distance;
        let placed = Mat4::from_translation(eye) * Mat4::from_mat3(turned * unturned.transpose());
        let mut view = View::new(self.space, placed.into(), &camera, aspect);
        view.screens = if self.sees_screens { Screens::InWorld } else { Screens::Hidden };
        view
    }

    fn slope(&self) -> f32 {
        (self.angle.clamp(0.01, 179.0).to_radians() / 2.0).tan()
    }

    /// Right, up and forward in the picture.
    fn axes(&self) -> [Vec3; 3] {
        let [right, up, forward] = axes(self.space);
        let [(turn, straight), (dip, level)] = [self.yaw, self.pitch].map(|it| it.to_radians().sin_cos());
        let ahead = forward * straight + right * turn;
        [right * straight - forward * turn, up * level + ahead * dip, ahead * level - up * dip]
    }
}
