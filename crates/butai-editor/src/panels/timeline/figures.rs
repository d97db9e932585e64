//! What the recordings add to the viewport: a shape and a short trail for each object, and a line where two part.

use butai_api::replay::figure;
use butai_render::Bounds;
use eframe::egui::{Align2, Color32, Painter, Response, Shape, Stroke, vec2};
use glam::Vec3;

use super::Timeline;
use super::survey::name_of;
use crate::look::{self, AMBER, DIM, RED};
use crate::panels::viewport::Lens;

fn line(painter: &Painter, lens: &Lens, points: &[Vec3], stroke: impl Into<Stroke> + Copy) {
    points
        .windows(2)
        .filter_map(|it| lens.segment(it[0], it[1]))
        .for_each(|ends| _ = painter.line_segment(ends, stroke));
}

impl Timeline {
    /// The box around all that moves, or else around all.
    pub fn bounds(&self) -> Option<Bounds> {
        let survey = self.survey()?;
        let tracks = survey.tracks.iter().filter(|it| it.moves || survey.lanes == 0);
        let [min, max] = tracks.map(|it| it.bounds).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        // A player is seldom at the corners of all that the hands have reached.
        let margin = if survey.bodies.is_empty() { Vec3::splat(0.1) } else { (min - max) * 0.15 };
        Some(Bounds { min: (min - margin).into(), max: (max + margin).into() })
    }

    /// Chooses the object whose shape was clicked.
    pub fn pick(&mut self, response: &Response, lens: &Lens) {
        let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) else { return };
        let distances = self
            .tracks()
            .filter_map(|(at, _, world)| Some((lens.project(world.w_axis.truncate())?.distance(pointer), at)));
        let nearest = distances.filter(|it| it.0 < 30.0).min_by(|a, b| a.0.total_cmp(&b.0));
        self.chosen = nearest.map(|it| it.1).or(self.chosen);
    }

    pub fn paint(&self, painter: &Painter, lens: &Lens) {
        let (Some(survey), Some(moment)) = (self.survey(), &self.moment) else { return };
        let shown = || self.tracks().filter(|(at, ..)| Some(*at) != self.head);
        let place = |at: usize| Some(moment.worlds[at]?.w_axis.truncate());
        for &[head, left, right] in survey.bodies.iter().filter(|it| Some(it[0]) != self.head) {
            if let (Some(head), Some(left), Some(right)) = (moment.worlds[head], place(left), place(right)) {
                let limbs = figure::limbs(head, [left, right]);
                limbs.iter().for_each(|limb| line(painter, lens, limb, (4.0, DIM.gamma_multiply(0.7))));
            }
        }
        let (eye, mut faces) = (lens.ray(lens.rect.center()).0, Vec::new());
        for (at, track, world) in shown() {
            let trail = moment.trails.get(at).filter(|_| !self.hides_trails).map_or(&[][..], Vec::as_slice);
            for (age, pair) in trail.windows(2).enumerate() {
                line(
                    painter,
                    lens,
                    pair,
                    (2.0, track.color.gamma_multiply(0.9 * (1.0 - age as f32 / trail.len() as f32))),
                );
            }
            if !track.is_in_scene || track.role.is_some() {
                faces.extend(
                    figure::faces(track.role, world, eye, track.is_second).into_iter().map(|face| (face, track)),
                );
            }
        }
        faces.sort_by(|a, b| b.0.distance.total_cmp(&a.0.distance));
        for (face, track) in faces {
            let Some(corners) = face.corners.iter().map(|it| lens.project(*it)).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let color = Color32::BLACK.lerp_to_gamma(track.color, face.light);
            // Smoothing would draw spikes from a face that is seen edge on.
            let mut mesh = eframe::egui::Mesh::default();
            corners
                .into_iter()
                .for_each(|at| mesh.colored_vertex(at, color.gamma_multiply(if track.is_second { 0.6 } else { 1.0 })));
            mesh.indices = vec![0, 1, 2, 0, 2, 3];
            painter.add(Shape::mesh(mesh));
        }
        for span in survey.spans.iter().filter(|it| (it.span.start - 0.01..=it.span.end + 0.01).contains(&self.time)) {
            if let Some((a, b)) = span.tracks.and_then(|[a, b]| place(a).zip(place(b))) {
                line(painter, lens, &[a, b], (3.0, RED));
            }
        }
        for (nth, path) in survey.paths.iter().enumerate() {
            let (at, color) =
                (lens.rect.left_bottom() + vec2(10.0, -26.0 + 18.0 * nth as f32), [AMBER, Color32::WHITE][nth]);
            painter.text(at, Align2::LEFT_BOTTOM, name_of(path), look::font(), color);
        }
        let centre = survey.bodies.first().and_then(|it| lens.project(place(it[1])?.midpoint(place(it[2])?)));
        let is_crowded = shown().filter(|(_, track, _)| !track.is_second).count() > 8;
        for (nth, track, world) in shown() {
            let Some(at) = lens.project(world.w_axis.truncate()) else { continue };
            if track.role.is_none() {
                painter.circle(at, 3.0, track.color, (1.0, Color32::BLACK));
            }
            if self.chosen == Some(nth) || (!track.is_second && (!is_crowded || track.role.is_some())) {
                // The hands' names stand to either side of them.
                let is_left = track.role.is_some() && centre.is_some_and(|it| at.x < it.x);
                let (aside, corner) = if is_left { (-22.0, Align2::RIGHT_BOTTOM) } else { (22.0, Align2::LEFT_BOTTOM) };
                for (shift, color) in [(1.0, Color32::BLACK), (0.0, Color32::WHITE)] {
                    painter.text(
                        at + vec2(aside + shift, shift - 14.0),
                        corner,
                        &track.name,
                        look::small_font(),
                        color,
                    );
                }
            }
        }
    }
}
