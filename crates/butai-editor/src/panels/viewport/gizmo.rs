//! Arrows and squares that move the selected node along the world's axes and planes.

use butai_render::View;
use eframe::egui::{Color32, Painter, Pos2, Rect, Response, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2};
use glam::Vec3;

use crate::look::AXES;

const REACH: f32 = 84.0;
const STEP: f32 = 0.25;

/// From the world to the window, for the picture that is shown.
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
}

#[derive(Clone, Copy, PartialEq, Hash, Debug)]
enum Handle {
    Along(usize),
    /// Within the plane that this axis is normal to.
    Across(usize),
}

impl Handle {
    /// The point of its line or plane that lies under the pointer.
    fn point(self, lens: &Lens, origin: Vec3, at: Pos2) -> Option<Vec3> {
        match self {
            Self::Across(axis) => lens
                .on_plane(at, origin, Vec3::AXES[axis])
                .map(|it| origin + (it - origin).reject_from_normalized(Vec3::AXES[axis])),
            Self::Along(axis) => {
                let (axis, (start, direction)) = (Vec3::AXES[axis], lens.ray(at));
                let aside = axis.reject_from_normalized(direction);
                (aside.length_squared() > 1e-4)
                    .then(|| origin + axis * ((start - origin).dot(aside) / aside.length_squared()))
            }
        }
    }
}

pub(super) enum Motion {
    None,
    Moving(Vec3),
    Ended(Vec3),
}

/// The offset of the drag that is under way.
#[derive(Default)]
pub(super) struct Gizmo(Option<Vec3>);

impl Gizmo {
    /// `origin` is where the node was before the drag.
    pub fn ui(&mut self, ui: &Ui, lens: &Lens, origin: Vec3) -> Motion {
        let (centre, painter) = (origin + self.0.unwrap_or_default(), ui.painter_at(lens.rect));
        let Some(at) = lens.project(centre) else { return Motion::None };
        let toward = lens.ray(at).1;
        let Some(beside) = lens.on_plane(at + vec2(REACH, 0.0), centre, toward) else { return Motion::None };
        let size = beside.distance(centre);
        let tips = Vec3::AXES.map(|axis| lens.project(centre + axis * size).map_or(Vec2::ZERO, |tip| tip - at));

        let mut motion = Motion::None;
        for handle in [0, 1, 2].map(Handle::Across).into_iter().chain([0, 1, 2].map(Handle::Along)) {
            let (Handle::Along(axis) | Handle::Across(axis)) = handle;
            let (first, second) = (tips[(axis + 1) % 3], tips[(axis + 2) % 3]);
            let id = ui.scope_id().with(("gizmo", handle));
            // A handle that is seen end-on would leap.
            let (is_usable, grip, name) = match handle {
                Handle::Along(_) => (tips[axis].length() > 16.0, at + tips[axis] * 0.82, "along"),
                Handle::Across(_) => (toward[axis].abs() > 0.2, at + (first + second) * 0.27, "across"),
            };
            if !is_usable && !ui.is_being_dragged(id) {
                continue;
            }
            let side = if matches!(handle, Handle::Along(_)) { 32.0 } else { 18.0 };
            // The grip slides along the shaft to meet a pointer that is near.
            let near = ui.pointer_hover_pos().filter(|_| matches!(handle, Handle::Along(_))).and_then(|pointer| {
                let share = ((pointer - at).dot(tips[axis]) / tips[axis].length_sq()).clamp(0.5, 0.82);
                Some(at + tips[axis] * share).filter(|it| it.distance(pointer) < 7.0)
            });
            let response = ui.interact(
                Rect::from_center_size(near.unwrap_or(grip), Vec2::splat(side)).intersect(lens.rect),
                id,
                Sense::DRAG,
            );
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("Move {name} {}", ["x", "y", "z"][axis]))
            });
            let color =
                if response.hovered() || response.dragged() { Color32::from_rgb(255, 236, 140) } else { AXES[axis] };
            if matches!(handle, Handle::Along(_)) {
                arrow(&painter, at, tips[axis], color);
            } else {
                let corners =
                    [(0.16, 0.16), (0.38, 0.16), (0.38, 0.38), (0.16, 0.38)].map(|(a, b)| at + first * a + second * b);
                painter.add(Shape::convex_polygon(corners.into(), color.gamma_multiply(0.45), Stroke::new(1.0, color)));
            }
            motion = self.drag(ui, &response, handle, lens, origin).unwrap_or(motion);
        }
        if matches!(motion, Motion::None) {
            self.0 = None;
        }
        painter.circle(at, 3.5, Color32::WHITE, (1.0, Color32::BLACK));
        motion
    }

    fn drag(&mut self, ui: &Ui, response: &Response, handle: Handle, lens: &Lens, origin: Vec3) -> Option<Motion> {
        if response.drag_stopped() {
            let is_cancelled = ui.input(|it| it.key_pressed(eframe::egui::Key::Escape));
            return self.0.take().filter(|it| *it != Vec3::ZERO && !is_cancelled).map(Motion::Ended);
        }
        let (from, to) = ui
            .input(|it| it.pointer.press_origin())
            .zip(response.interact_pointer_pos())
            .filter(|_| response.dragged())?;
        if let Some((from, to)) = handle.point(lens, origin, from).zip(handle.point(lens, origin, to)) {
            let step = if ui.input(|it| it.modifiers.command) { STEP } else { 0.001 };
            self.0 = Some(((to - from) / step).round() * step);
        }
        self.0.map(Motion::Moving)
    }
}

fn arrow(painter: &Painter, from: Pos2, reach: Vec2, color: Color32) {
    let (tip, along) = (from + reach, reach.normalized());
    let base = tip - along * 14.0;
    painter.line_segment([from, base], (4.5, Color32::from_black_alpha(110)));
    painter.line_segment([from, base], (2.5, color));
    let head = vec![tip, base + along.rot90() * 6.0, base - along.rot90() * 6.0];
    painter.add(Shape::convex_polygon(head, color, Stroke::new(1.0, Color32::from_black_alpha(110))));
}
