//! From the world to the window and back, for the picture that is shown.

use butai_render::View;
use eframe::egui::{Pos2, Rect, Vec2, vec2};
use glam::{Mat4, Vec3};

#[derive(Clone, Copy)]
pub(crate) struct Lens {
    pub view: View,
    pub rect: Rect,
}

impl Lens {
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let at = self.view.project(point.into(), self.rect.size().into()).map(|it| self.rect.min + Vec2::from(it));
        // Far off the picture, lines grow too long to draw.
        at.filter(|it| it.distance(self.rect.center()) < 1e5)
    }

    /// As much of a line as lies in front of the eye.
    pub fn segment(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let (near, toward) = self.ray(self.rect.center());
        let [a, b] = [from, to].map(|end| (end - near).dot(toward));
        let crossing = from.lerp(to, a / (a - b));
        let (from, to) = match (a > 0.0, b > 0.0) {
            (true, true) => (from, to),
            (true, false) => (from, crossing.lerp(from, 0.02)),
            (false, true) => (crossing.lerp(to, 0.02), to),
            (false, false) => return None,
        };
        Some([self.project(from)?, self.project(to)?])
    }

    pub fn ray(&self, at: Pos2) -> (Vec3, Vec3) {
        let (origin, direction) = self.view.ray((at - self.rect.min).into(), self.rect.size().into());
        (origin.into(), direction.into())
    }

    /// Where the ray through `at` meets a plane.
    pub fn on_plane(&self, at: Pos2, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let (origin, direction) = self.ray(at);
        let distance = (point - origin).dot(normal) / direction.dot(normal);
        (direction.dot(normal).abs() > 1e-3 && distance > 0.0).then(|| origin + direction * distance)
    }

    /// The length that looks as long as `points` of the window, at the depth of `at`.
    pub fn length(&self, at: Vec3, points: f32) -> Option<f32> {
        let seen = self.project(at)?;
        Some(self.on_plane(seen + vec2(points, 0.0), at, self.ray(seen).1)?.distance(at))
    }

    /// The eye's own place and axes.
    pub fn eye(&self) -> Mat4 {
        Mat4::from(self.view.view_matrix()).inverse()
    }

    /// How far into the picture `at` lies, from 0 to 1.
    pub fn share(&self, at: Pos2) -> [f32; 2] {
        ((at - self.rect.min) / self.rect.size()).into()
    }
}
