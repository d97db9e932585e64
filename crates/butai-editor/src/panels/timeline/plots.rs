//! The Inspector's part: the chosen object's pose, and graphs of it over the time that is in sight.

use std::sync::Arc;

use butai_replay::{Recording, Result};
use butai_scene::Scene;
use eframe::egui::{Align2, Color32, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2, remap, vec2};
use glam::{EulerRot, Mat4};

use super::Timeline;
use super::lanes::{Scale, graph, shown};
use super::survey::{Survey, name_of};
use crate::look::{self, AMBER, AXES, BAR, DIM, GREEN, Pen, RED, ROW, TEXT};
use crate::session::Content;
use crate::ui_state::UiState;

const POINTS: usize = 400;
/// Speed is measured over so many seconds.
const INSTANT: f64 = 0.02;

/// Times, each with x, y, z, the speed, and the distance to the partner. What is not known is NaN.
pub(super) type Curves = Vec<(f64, [f32; 5])>;

fn curves(survey: &Survey, scene: &Scene, chosen: usize, [from, to]: [f64; 2]) -> Result<Curves> {
    let mut recordings = survey.paths.iter().map(Recording::open).collect::<Result<Vec<_>>>()?;
    let tracks = Vec::from_iter([chosen].into_iter().chain(survey.tracks[chosen].partner).map(|at| &survey.tracks[at]));
    let even = (0..=POINTS).map(|nth| from + (to - from) * nth as f64 / POINTS as f64);
    // A short glitch must not fall between two points.
    let own = survey.spans.iter().filter(|it| it.tracks.is_some_and(|both| both.contains(&chosen)));
    let middles = own.map(|it| it.span.start.midpoint(it.span.end)).filter(|it| (from..to).contains(it)).take(POINTS);
    let mut times: Vec<_> = even.chain(middles).collect();
    times.sort_by(f64::total_cmp);
    let point = |time: f64| {
        let place =
            |world: Option<&Option<Mat4>>| world.copied().flatten().map_or(glam::Vec3::NAN, |it| it.w_axis.truncate());
        let before = survey.worlds(&mut recordings, scene, &tracks[..1], time - INSTANT)?;
        let now = survey.worlds(&mut recordings, scene, &tracks, time)?;
        let at = place(now.first());
        Ok((
            time,
            [at.x, at.y, at.z, at.distance(place(before.first())) / INSTANT as f32, at.distance(place(now.get(1)))],
        ))
    };
    times.into_iter().map(point).collect()
}

fn fact(ui: &mut Ui, name: &str, value: &str) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{name} {value}")));
    Pen::new(ui, rect).text(name, DIM);
    Pen::new(ui, rect.with_min_x(rect.left() + 110.0)).text(value, TEXT);
}

impl Timeline {
    /// Whether it has shown anything.
    pub fn inspect(&mut self, ui: &mut Ui, ui_state: &UiState, height: f32) -> bool {
        let (Some(survey), Some(chosen)) = (self.survey().cloned(), self.chosen) else { return false };
        let content = ui_state.file().map_or_else(Content::nothing, |it| it.content.clone());
        let (own, view) = (survey.clone(), self.view);
        let key = (Arc::as_ptr(&survey) as usize, chosen, view.map(f64::to_bits));
        let found = self.curves.get(&ui_state.work, "Plotting", key, move |_| {
            (key.0, chosen, curves(&own, content.scene(), chosen, view).unwrap_or_default())
        });
        let found = found.map(|it| it.0).filter(|it| (it.0, it.1) == (key.0, chosen));
        let curves = found.as_ref().map_or(&[][..], |it| &it.2);
        ScrollArea::vertical().id_salt("plots").max_height(height).show(ui, |ui| {
            let track = &survey.tracks[chosen];
            look::heading(ui, &format!("{} in {}", track.name, name_of(&survey.paths[usize::from(track.is_second)])));
            self.pose(ui, &survey, chosen);
            self.plot(ui, "Position, in m", curves, &[0, 1, 2].map(|at| (at, AXES[at])));
            self.plot(ui, "Speed, in m/s", curves, &[(3, AMBER)]);
            if track.partner.is_some() {
                self.plot(ui, "Distance between the two, in m", curves, &[(4, RED)]);
            }
            for (channel, values) in &survey.inputs {
                let now = self.moment.as_ref().and_then(|it| it.state.input(channel)).map(shown).unwrap_or_default();
                let (rect, scale) = self.chart(ui, &format!("Input {channel}"), 30.0);
                graph(ui, &scale, rect, values);
                ui.painter().text(rect.right_top(), Align2::RIGHT_BOTTOM, now, look::small_font(), GREEN);
            }
        });
        true
    }

    fn pose(&self, ui: &mut Ui, survey: &Survey, chosen: usize) {
        let world = |at: usize| self.moment.as_ref()?.worlds[at];
        let three = |parts: [f32; 3], decimals: usize| parts.map(|it| format!("{it:.decimals$}")).join(", ");
        let own = world(chosen).map(|it| it.to_scale_rotation_translation());
        let angles = own.map(|it| it.1.to_euler(EulerRot::YXZ)).map(|(y, x, z)| [x, y, z].map(f32::to_degrees));
        fact(ui, "Position", &own.map_or("absent".into(), |it| three(it.2.into(), 3)));
        fact(ui, "Rotation", &angles.map_or(String::new(), |it| three(it, 1)));
        if let Some(partner) = survey.tracks[chosen].partner {
            let both = own.zip(world(partner).map(|it| it.to_scale_rotation_translation()));
            let apart =
                both.map(|(a, b)| format!("{:.3} m, {:.1}°", a.2.distance(b.2), a.1.angle_between(b.1).to_degrees()));
            fact(ui, "Apart", apart.as_deref().unwrap_or("only one is there"));
        }
    }

    /// An empty graph with the playhead, which a click moves.
    fn chart(&mut self, ui: &mut Ui, title: &str, height: f32) -> (Rect, Scale) {
        ui.weak(title);
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, format!("Plot of {title}")));
        let scale = Scale { span: self.view, across: rect.x_range() };
        response.interact_pointer_pos().into_iter().for_each(|at| self.seek(scale.time(at.x)));
        ui.painter().rect_filled(rect, 2, BAR);
        ui.painter_at(rect).vline(scale.x(self.time), rect.y_range(), (1.0, DIM));
        (rect, scale)
    }

    fn plot(&mut self, ui: &mut Ui, title: &str, curves: &[(f64, [f32; 5])], parts: &[(usize, Color32)]) {
        let (rect, scale) = self.chart(ui, title, 84.0);
        let numbers =
            curves.iter().flat_map(|it| parts.iter().map(|(part, _)| it.1[*part])).filter(|it| it.is_finite());
        let Some((low, high)) = numbers.map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { return };
        // Speeds and distances start at 0.
        let low = if parts.len() == 1 { 0.0 } else { low };
        let (painter, high) = (ui.painter_at(rect), high.max(low + 0.01));
        for &(part, color) in parts {
            for run in curves.split(|it| !it.1[part].is_finite()) {
                let y = |number: f32| remap(number, low..=high, rect.bottom() - 4.0..=rect.top() + 4.0);
                painter.line(run.iter().map(|it| pos2(scale.x(it.0), y(it.1[part]))).collect(), (1.0, color));
            }
        }
        for (number, corner) in [(high, Align2::LEFT_TOP), (low, Align2::LEFT_BOTTOM)] {
            painter.text(
                corner.pos_in_rect(&rect.shrink(2.0)),
                corner,
                format!("{number:.2}"),
                look::small_font(),
                TEXT,
            );
        }
    }
}
