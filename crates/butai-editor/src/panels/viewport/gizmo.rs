//! The handles that move, turn and scale, and what dragging one means in the world.

use std::f32::consts::TAU;

use eframe::egui::{Align2, Color32, Key, Painter, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2};
use glam::{Quat, Vec3};

use super::Lens;
use crate::layout::{Layout, Tool};
use crate::look::{self, AXES};

const REACH: f32 = 84.0;
const ACTIVE: Color32 = Color32::from_rgb(255, 236, 140);
const SHADE: Color32 = Color32::from_black_alpha(110);

/// Where the gizmo stands, and how its axes are turned.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub origin: Vec3,
    pub rotation: Quat,
}

/// What a drag has done since it began.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Move(Vec3),
    /// About an axis of the world, in radians.
    Turn(Vec3, f32),
    /// Along the gizmo's axes.
    Scale(Vec3),
    /// Onto what is seen at this place.
    Onto(Pos2),
}

pub(super) enum Motion {
    None,
    Moving(Change),
    Ended(Change),
}

#[derive(Clone, Copy, PartialEq, Hash, Debug)]
enum Handle {
    Along(usize),
    /// Within the plane that this axis is normal to.
    Across(usize),
    Surface,
    About(usize),
    Stretch(usize),
    Grow,
}

impl Handle {
    fn of(tool: Tool) -> Vec<Self> {
        let three = |sort: fn(usize) -> Self| [0, 1, 2].map(sort);
        match tool {
            Tool::Look => Vec::new(),
            Tool::Move => [&three(Self::Across)[..], &three(Self::Along), &[Self::Surface]].concat(),
            Tool::Rotate => three(Self::About).into(),
            Tool::Scale => [&three(Self::Stretch)[..], &[Self::Grow]].concat(),
        }
    }

    fn name(self) -> String {
        let axis = |at: usize| ["x", "y", "z"][at];
        match self {
            Self::Along(at) => format!("Move along {}", axis(at)),
            Self::Across(at) => format!("Move across {}", axis(at)),
            Self::Surface => "Move onto a surface".into(),
            Self::About(at) => format!("Rotate about {}", axis(at)),
            Self::Stretch(at) => format!("Scale along {}", axis(at)),
            Self::Grow => "Scale evenly".into(),
        }
    }
}

/// The gizmo as it is seen.
struct Seen<'a> {
    lens: &'a Lens,
    origin: Vec3,
    axes: [Vec3; 3],
    /// The length of an axis in the world.
    size: f32,
    at: Pos2,
    tips: [Vec2; 3],
    toward: Vec3,
}

impl<'a> Seen<'a> {
    fn new(lens: &'a Lens, Frame { origin, rotation }: Frame) -> Option<Self> {
        let (at, size, axes) = (lens.project(origin)?, lens.length(origin, REACH)?, Vec3::AXES.map(|it| rotation * it));
        let tips = axes.map(|axis| lens.project(origin + axis * size).map_or(Vec2::ZERO, |tip| tip - at));
        Some(Self { lens, origin, axes, size, at, tips, toward: lens.ray(at).1 })
    }

    /// The points of a ring that face the eye, each with its direction from the middle.
    fn ring(&self, axis: usize) -> Vec<Option<(Pos2, Vec3)>> {
        let point = |step: u8| {
            let out = Quat::from_axis_angle(self.axes[axis], f32::from(step) * TAU / 96.0) * self.axes[(axis + 1) % 3];
            self.lens.project(self.origin + out * self.size).filter(|_| out.dot(self.toward) < 0.2).zip(Some(out))
        };
        (0..=96).map(point).collect()
    }

    /// Where a handle can be grabbed: near the pointer if that is close, or else at a place that is its alone. `None`
    /// for one that is seen end-on, and would leap.
    fn grip(&self, handle: Handle, pointer: Option<Pos2>) -> Option<Rect> {
        let near = |grip: Pos2| pointer.is_some_and(|pointer| grip.distance(pointer) < 8.0);
        let (centre, side) = match handle {
            Handle::Along(axis) | Handle::Stretch(axis) => {
                let tip = Some(self.tips[axis]).filter(|tip| tip.length() > 16.0)?;
                let share = pointer.map(|it| ((it - self.at).dot(tip) / tip.length_sq()).clamp(0.45, 1.0));
                (share.map(|it| self.at + tip * it).filter(|it| near(*it)).unwrap_or(self.at + tip * 0.88), 24.0)
            }
            Handle::Across(axis) if self.toward.dot(self.axes[axis]).abs() < 0.2 => return None,
            Handle::Across(axis) => (self.at + (self.tips[(axis + 1) % 3] + self.tips[(axis + 2) % 3]) * 0.3, 16.0),
            Handle::Surface | Handle::Grow => (self.at, 16.0),
            Handle::About(axis) => {
                let points = self.ring(axis).into_iter().flatten();
                let nearest = pointer.and_then(|it| points.clone().min_by_key(|(at, _)| at.distance_sq(it) as u32));
                let crowding = |out: Vec3| self.axes.map(|it| it.dot(out).abs()).into_iter().fold(0.0, f32::max);
                let own = points.min_by(|a, b| {
                    (crowding(a.1) + a.1.dot(self.toward) * 0.05)
                        .total_cmp(&(crowding(b.1) + b.1.dot(self.toward) * 0.05))
                });
                (nearest.filter(|(at, _)| near(*at)).or(own)?.0, 18.0)
            }
        };
        Some(Rect::from_center_size(centre, Vec2::splat(side)))
    }

    fn paint(&self, painter: &Painter, handle: Handle, is_active: bool) {
        let tint = |axis: usize| if is_active { ACTIVE } else { AXES[axis] };
        let line = |ends: [Pos2; 2], color| {
            painter.line_segment(ends, (4.5, SHADE));
            painter.line_segment(ends, (2.5, color));
        };
        let block = |at, side, color| {
            let rect = Rect::from_center_size(at, Vec2::splat(side));
            painter.rect_filled(rect.expand(1.0), 2, SHADE);
            painter.rect_filled(rect, 2, color);
        };
        match handle {
            Handle::Along(axis) => {
                let (tip, along) = (self.at + self.tips[axis], self.tips[axis].normalized());
                let base = tip - along * 14.0;
                line([self.at, base], tint(axis));
                let head = vec![tip, base + along.rot90() * 6.0, base - along.rot90() * 6.0];
                painter.add(Shape::convex_polygon(head, tint(axis), Stroke::new(1.0, SHADE)));
            }
            Handle::Across(axis) => {
                let (first, second) = (self.tips[(axis + 1) % 3], self.tips[(axis + 2) % 3]);
                let corners =
                    [(0.2, 0.2), (0.4, 0.2), (0.4, 0.4), (0.2, 0.4)].map(|(a, b)| self.at + first * a + second * b);
                painter.add(Shape::convex_polygon(
                    corners.into(),
                    tint(axis).gamma_multiply(0.45),
                    Stroke::new(1.0, tint(axis)),
                ));
            }
            Handle::About(axis) => {
                let ring = self.ring(axis);
                for stroke in [Stroke::new(4.5, SHADE), Stroke::new(2.5, tint(axis))] {
                    let arcs = ring.split(Option::is_none).filter(|arc| arc.len() > 1);
                    arcs.for_each(|arc| _ = painter.line(arc.iter().flatten().map(|it| it.0).collect(), stroke));
                }
            }
            Handle::Stretch(axis) => {
                line([self.at, self.at + self.tips[axis]], tint(axis));
                block(self.at + self.tips[axis], 11.0, tint(axis));
            }
            Handle::Grow => block(self.at, 13.0, if is_active { ACTIVE } else { Color32::WHITE }),
            Handle::Surface => drop(painter.circle(
                self.at,
                5.5,
                if is_active { ACTIVE } else { Color32::WHITE },
                (1.0, Color32::BLACK),
            )),
        }
    }

    /// How far along an axis the pointer is.
    fn along(&self, axis: usize, at: Pos2) -> Option<f32> {
        let (start, direction) = self.lens.ray(at);
        let aside = self.axes[axis].reject_from_normalized(direction);
        (aside.length_squared() > 1e-4).then(|| (start - self.origin).dot(aside) / aside.length_squared())
    }

    /// What a drag of a handle does, with the words for that. `steps` are those of metres, degrees and factors.
    fn change(&self, handle: Handle, from: Pos2, to: Pos2, steps: Option<[f32; 3]>) -> Option<(Change, String)> {
        let [metres, degrees, factors] = steps.unwrap_or([0.001, 0.1, 0.001]);
        let stepped = |number: f32, step: f32| (number / step).round() * step + 0.0;
        // Along the world's axes, snapping is to its grid.
        let is_on_grid = steps.is_some() && self.axes == Vec3::AXES;
        let offset = |axis: usize, length: f32| {
            let start = if is_on_grid { self.origin[axis] } else { 0.0 };
            self.axes[axis] * (stepped(start + length, metres) - start)
        };
        let moved = |offset: Vec3| (Change::Move(offset), format!("{:.2} m", offset.length()));
        let scaled = |axes: Vec3, growth: f32| {
            let factor = (1.0 + stepped(growth, factors)).max(factors);
            (Change::Scale(factor * axes + (Vec3::ONE - axes)), format!("× {factor:.2}"))
        };
        Some(match handle {
            Handle::Along(axis) => moved(offset(axis, self.along(axis, to)? - self.along(axis, from)?)),
            Handle::Across(normal) => {
                let point = |at| self.lens.on_plane(at, self.origin, self.axes[normal]);
                let way = point(to)? - point(from)?;
                moved(
                    [1, 2]
                        .map(|next| (normal + next) % 3)
                        .map(|axis| offset(axis, way.dot(self.axes[axis])))
                        .into_iter()
                        .sum(),
                )
            }
            Handle::Surface => (Change::Onto(to), String::new()),
            Handle::About(axis) => {
                // The ring is pulled along its tangent where it was grabbed, which also works when it is seen edge-on.
                let (at, out) =
                    self.ring(axis).into_iter().flatten().min_by_key(|(at, _)| at.distance_sq(from) as u32)?;
                let ahead = self.origin + (out + self.axes[axis].cross(out) * 0.05) * self.size;
                let angle = stepped(
                    ((to - from).dot((self.lens.project(ahead)? - at).normalized()) / REACH).to_degrees(),
                    degrees,
                );
                (Change::Turn(self.axes[axis], angle.to_radians()), format!("{angle:.1}°"))
            }
            Handle::Stretch(axis) => {
                scaled(Vec3::AXES[axis], (self.along(axis, to)? - self.along(axis, from)?) / self.size)
            }
            Handle::Grow => scaled(Vec3::ONE, (to - from).dot(vec2(1.0, -1.0)) / REACH),
        })
    }
}

/// What the drag that is under way has done.
#[derive(Default)]
pub(super) struct Gizmo(Option<Change>);

impl Gizmo {
    /// `start` is where it stood before the drag, and `now` where the selection is shown.
    pub fn ui(&mut self, ui: &Ui, lens: &Lens, layout: &Layout, [start, now]: [Frame; 2]) -> Motion {
        let (Some(start), Some(now)) = (Seen::new(lens, start), Seen::new(lens, now)) else { return Motion::None };
        let (painter, mut motion) = (ui.painter_at(lens.rect), Motion::None);
        // With Alt, the pointer turns the view wherever it is.
        let sense = if ui.input(|it| it.modifiers.alt) && self.0.is_none() { Sense::hover() } else { Sense::DRAG };
        for handle in Handle::of(layout.tool) {
            let id = ui.scope_id().with(("gizmo", handle));
            let grip = now.grip(handle, ui.pointer_hover_pos());
            let Some(grip) = grip.or(ui.is_being_dragged(id).then(|| Rect::from_pos(now.at))) else { continue };
            let response = ui.interact(grip.intersect(lens.rect), id, sense);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, handle.name()));
            now.paint(&painter, handle, response.hovered() || response.dragged());
            if response.drag_stopped() {
                let is_cancelled = ui.input(|it| it.key_pressed(Key::Escape));
                motion = self.0.filter(|_| !is_cancelled).map_or(motion, Motion::Ended);
            }
            let ends = ui.input(|it| it.pointer.press_origin()).zip(response.interact_pointer_pos());
            if let Some((from, to)) =
                ends.filter(|(from, to)| response.dragged() && (self.0.is_some() || from.distance(*to) > 2.0))
            {
                let steps = (layout.snaps != ui.input(|it| it.modifiers.command)).then_some(layout.steps);
                if let Some((change, words)) = start.change(handle, from, to, steps) {
                    self.0 = Some(change);
                    for (shift, color) in [(1.0, Color32::BLACK), (0.0, ACTIVE)] {
                        painter.text(
                            to + vec2(16.0 + shift, shift - 14.0),
                            Align2::LEFT_CENTER,
                            &words,
                            look::font(),
                            color,
                        );
                    }
                }
                motion = self.0.map_or(motion, Motion::Moving);
            }
        }
        if !matches!(motion, Motion::Moving(_)) {
            self.0 = None;
        }
        motion
    }
}
