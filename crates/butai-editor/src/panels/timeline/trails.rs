//! What the recording adds to the viewport.

use butai_render::Bounds;
use eframe::egui::{Align2, Color32, Painter, vec2};
use glam::Vec3;

use super::{Timeline, track_color};
use crate::look::{self, AXES};
use crate::panels::viewport::Lens;

impl Timeline {
    /// The box around all trails.
    pub fn bounds(&self) -> Option<Bounds> {
        let points =
            self.survey.iter().flatten().flat_map(|it| &it.tracks).flat_map(|it| &it.trail).map(|it| (it.1, it.1));
        let (min, max) = points.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(Bounds { min: (min - 0.2).into(), max: (max + 0.2).into() })
    }

    /// Draws the trails over the viewport, and a mark for each object that the scene cannot show.
    pub fn paint(&self, painter: &Painter, lens: &Lens) {
        let count = self.tracks().count();
        for (nth, (track, world)) in self.tracks().enumerate().filter(|(_, (track, _))| Some(track.id) != self.head) {
            let (color, is_chosen) = (track_color(nth), self.chosen == Some(track.id));
            if !self.hides_trails {
                let now = track.trail.partition_point(|it| it.0 <= self.time);
                // Among many objects, whole trails would hide everything.
                let reach = if is_chosen || count <= 3 { track.trail.len() } else { (4_000 / count).min(120) };
                let (past, future) =
                    (&track.trail[now.saturating_sub(reach)..now], &track.trail[now.saturating_sub(1)..]);
                let whole = (reach == track.trail.len()).then_some((future, color.gamma_multiply(0.3)));
                for (points, color) in whole.into_iter().chain([(past, color)]) {
                    let points: Vec<_> = points.iter().map(|it| lens.project(it.1)).collect();
                    for run in points.split(Option::is_none) {
                        let mut run: Vec<_> = run.iter().flatten().copied().collect();
                        run.dedup_by(|a, b| a.distance(*b) < 1.5);
                        painter.line(run, (if is_chosen { 2.5 } else { 1.8 }, color));
                    }
                }
            }
            let Some((world, at)) = world.and_then(|it| Some((it, lens.project(it.w_axis.truncate())?))) else {
                continue;
            };
            for (axis, color) in Vec3::AXES.into_iter().zip(AXES).filter(|_| !track.is_in_scene) {
                let tip =
                    lens.project(world.w_axis.truncate() + world.transform_vector3(axis).normalize_or_zero() * 0.1);
                if let Some(tip) = tip {
                    painter.line_segment([at, tip], (1.5, color));
                }
            }
            painter.circle(at, 4.0, color, (1.0, Color32::BLACK));
            if is_chosen || count <= 8 {
                painter.text(
                    at + vec2(9.0, -5.0),
                    Align2::LEFT_BOTTOM,
                    &track.name,
                    look::small_font(),
                    Color32::BLACK,
                );
                painter.text(
                    at + vec2(8.0, -6.0),
                    Align2::LEFT_BOTTOM,
                    &track.name,
                    look::small_font(),
                    Color32::WHITE,
                );
            }
        }
    }
}
