//! The ruler with its markers and the spans in which two recordings part, and a lane for each input and moving object.

use butai_replay::Input;
use eframe::egui::{Align2, PointerButton, Rangef, Rect, Role, Sense, Ui, WidgetInfo, pos2, remap, remap_clamp, vec2};

use super::Timeline;
use super::playback::Moment;
use super::survey::{Parting, Survey};
use crate::look::{self, AMBER, AXES, BAR, DIM, GREEN, Icon, Pen, RED, ROW, TEXT, VIOLET};
use crate::ui_state::UiState;

const NAMES: f32 = 230.0;

pub(super) struct Scale {
    pub span: [f64; 2],
    pub across: Rangef,
}

impl Scale {
    pub fn time(&self, x: f32) -> f64 {
        self.span[0] + f64::from(remap_clamp(x, self.across, 0.0..=1.0)) * (self.span[1] - self.span[0])
    }

    /// The pixels of a span of time, at least two, if any of it is in sight.
    fn range(&self, [from, to]: [f64; 2]) -> Option<Rangef> {
        let (left, right) = (self.x(from.max(self.span[0])), self.x(to.min(self.span[1])));
        (to >= self.span[0] && from <= self.span[1]).then(|| Rangef::new(left - 1.0, right + 1.0))
    }

    pub fn x(&self, time: f64) -> f32 {
        let share = if self.span[1] > self.span[0] { remap(time, self.span[0]..=self.span[1], 0.0..=1.0) } else { 0.0 };
        self.across.min + share as f32 * self.across.span()
    }

    /// Of items in the order of time, those in sight, and only one for each pixel, so that the cost does not grow with their number.
    fn thinned<'a, T>(&'a self, items: &'a [T], time: impl Fn(&T) -> f64 + 'a) -> impl Iterator<Item = &'a T> {
        let items = &items
            [items.partition_point(|it| time(it) < self.span[0])..items.partition_point(|it| time(it) <= self.span[1])];
        let next = move |&at: &usize| {
            let edge = self.x(time(items.get(at)?)) + 1.0;
            Some(at + items[at..].partition_point(|it| self.x(time(it)) < edge).max(1))
        };
        std::iter::successors(Some(0), next).filter_map(|at| items.get(at))
    }
}

impl Timeline {
    /// Brings these times into sight, as far as the recording has them.
    pub(super) fn look_at(&mut self, [from, to]: [f64; 2]) {
        let Some([start, end]) = self.survey().map(|it| it.span) else { return };
        let width = (to - from).max(0.05).min(end - start);
        let from = from.min(end - width).max(start);
        self.view = [from, from + width];
    }

    fn zoom(&mut self, factor: f64, around: f64) {
        self.look_at(self.view.map(|it| around + (it - around) / factor));
    }

    fn go_to(&mut self, Parting { span, tracks }: &Parting) {
        (self.chosen, self.is_playing) = (tracks.map(|it| it[0]).or(self.chosen), false);
        self.look_at([span.start - 1.5, span.end + 1.5]);
        self.seek(span.start.midpoint(span.end));
    }

    pub(super) fn view_controls(&mut self, ui: &mut Ui, survey: &Survey) {
        for (icon, name, factor) in [(Icon::Minus, "Zoom out", 0.4), (Icon::Plus, "Zoom in", 2.5)] {
            if look::icon_button(ui, icon, TEXT, name).clicked() {
                self.zoom(factor, self.time);
            }
        }
        if survey.resting > 0 {
            ui.toggle_value(&mut self.shows_resting, format!("{} at rest", survey.resting));
        }
        if let Some(worst) = survey.spans.first() {
            let text = format!("Worst of {}", look::count(survey.spans.len(), "span"));
            if ui.button(eframe::egui::RichText::new(text).color(RED)).clicked() {
                self.go_to(worst);
            }
        }
    }

    pub(super) fn lanes(&mut self, ui: &mut Ui, ui_state: &mut UiState, survey: &Survey, moment: Option<&Moment>) {
        let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), 40.0), Sense::hover());
        let scale = Scale { span: self.view, across: Rangef::new(whole.left() + NAMES, whole.right() - 14.0) };
        let bottom = ui.max_rect().bottom();
        self.ruler(ui, survey, &scale, Rect::from_x_y_ranges(scale.across, whole.y_range()));
        Pen::new(ui, whole.with_min_y(whole.center().y).with_max_x(scale.across.min)).text("Markers", DIM);

        let tracks = survey.lanes + if self.shows_resting { survey.resting } else { 0 };
        look::list(ui, "lanes", (survey.inputs.len() + tracks, ROW), None, |ui, at, rect| {
            let (name, lane) = (
                rect.with_max_x(scale.across.min - 4.0),
                Rect::from_x_y_ranges(scale.across, rect.y_range().shrink(1.0)),
            );
            ui.painter().rect_filled(lane, 2, BAR);
            if let Some((channel, values)) = survey.inputs.get(at) {
                let now = moment.and_then(|it| it.state.input(channel)).map(shown).unwrap_or_default();
                look::row(ui, name, at, &format!("{channel} {now}"), false);
                Pen::new(ui, name).icon(Icon::Component, GREEN).text(channel, TEXT).text(&now, GREEN);
                return graph(ui, &scale, lane, values);
            }
            let (nth, track) = (at - survey.inputs.len(), &survey.tracks[at - survey.inputs.len()]);
            if look::row(ui, name, at, &format!("Track {}", track.name), self.chosen == Some(nth)).clicked() {
                self.chosen = Some(nth);
                ui_state.select(track.is_in_scene.then(|| track.id.into()));
                ui_state.requests.reveal_node = true;
            }
            let is_head = self.head == Some(nth);
            let mut cell = look::cell(ui, name, ("head", at), true);
            if look::icon_button(
                &mut cell,
                Icon::Camera,
                if is_head { AMBER } else { DIM },
                &format!("Look through {}", track.name),
            )
            .clicked()
            {
                self.head = (!is_head).then_some(nth);
            }
            Pen::new(ui, name.with_max_x(name.right() - 20.0)).icon(Icon::Node, track.color).text(&track.name, TEXT);
            let bar = |span, inset: f32, color| {
                let rect = scale.range(span).map(|range| Rect::from_x_y_ranges(range, lane.y_range().shrink(inset)));
                rect.into_iter().for_each(|rect| _ = ui.painter().rect_filled(rect, 2, color));
            };
            bar(track.span, 6.0, track.color.gamma_multiply(0.6));
            let own = survey.spans.iter().filter(|it| it.tracks.is_some_and(|both| both[0] == nth));
            own.for_each(|it| bar([it.span.start, it.span.end], 1.0, RED));
        });
        if scale.range([self.time; 2]).is_some() {
            let x = scale.x(self.time);
            ui.painter().vline(x, whole.top() + 4.0..=bottom, (1.5, AMBER));
            ui.painter().circle_filled(pos2(x, whole.top() + 5.0), 4.5, AMBER);
        }
    }

    fn ruler(&mut self, ui: &Ui, survey: &Survey, scale: &Scale, rect: Rect) {
        let (painter, [start, end]) = (ui.painter(), scale.span);
        let response = ui.interact(rect, ui.scope_id().with("ruler"), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::slider(true, self.time, "Time"));
        if response.dragged_by(PointerButton::Middle) || response.dragged_by(PointerButton::Secondary) {
            let shift = f64::from(response.drag_delta().x / scale.across.span()) * (end - start);
            self.look_at([start - shift, end - shift]);
        } else if let Some(at) = response.interact_pointer_pos() {
            self.seek(scale.time(at.x));
        }
        let wheel = ui.input(|it| it.smooth_scroll_delta());
        if let Some(at) = ui.pointer_hover_pos().filter(|_| response.contains_pointer() && wheel != vec2(0.0, 0.0)) {
            let shift = f64::from(wheel.x / scale.across.span()) * (end - start);
            self.look_at([start - shift, end - shift]);
            self.zoom(f64::from(wheel.y / 150.0).exp(), scale.time(at.x));
        }
        painter.rect_filled(rect, 2, BAR);
        let least = (end - start) * f64::from(70.0 / scale.across.span().max(70.0));
        let decade = 10f64.powf(least.max(1e-3).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|it| it * decade).into_iter().find(|it| *it >= least).unwrap_or(decade * 10.0);
        for time in (0..200).map(|nth| ((start / step).ceil() + f64::from(nth)) * step).take_while(|it| *it <= end) {
            painter.vline(scale.x(time), rect.top()..=rect.top() + 16.0, (1.0, DIM.gamma_multiply(0.6)));
            let label = format!("{} s", (time * 1e3).round() / 1e3);
            painter.with_clip_rect(rect).text(
                pos2(scale.x(time) + 4.0, rect.top() + 2.0),
                Align2::LEFT_TOP,
                label,
                look::small_font(),
                DIM,
            );
        }
        let y = rect.bottom() - 10.0;
        for time in scale.thinned(&survey.patches, |it| *it) {
            painter.vline(scale.x(*time), y + 5.0..=y + 10.0, (2.0, look::BLUE));
        }
        // The worst is drawn last, and so lies on top.
        let in_sight = survey.spans.iter().filter_map(|it| Some((it, scale.range([it.span.start, it.span.end])?)));
        for (nth, (parting, range)) in Vec::from_iter(in_sight.take(200)).into_iter().enumerate().rev() {
            let (span, area) = (&parting.span, Rect::from_x_y_ranges(range.expand(1.0), y + 2.0..=rect.bottom()));
            painter.rect_filled(area, 1, RED);
            let text = format!("They part at {:.2} s, by {:.3} m and {:.1}°", span.start, span.metres, span.degrees);
            let response = ui.interact(area.expand(2.0), response.id.with(("span", nth)), Sense::CLICK);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &text));
            if response.on_hover_text(text).clicked() {
                self.go_to(parting);
            }
        }
        let mut marks = scale.thinned(&survey.marks, |it| it.0).peekable();
        while let Some((time, text)) = marks.next() {
            let (x, room) = (scale.x(*time), marks.peek().map_or(rect.right(), |next| scale.x(next.0)));
            let flag = Rect::from_center_size(pos2(x, y), vec2(14.0, 14.0));
            Icon::Effect.paint(painter, flag, VIOLET);
            Pen::new(ui, Rect::from_x_y_ranges(x + 4.0..=room, flag.y_range())).text_in(
                text,
                look::small_font(),
                VIOLET,
            );
            let response = ui.interact(flag, response.id.with(time.to_bits()), Sense::CLICK);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Marker {text}")));
            if response.on_hover_text(format!("{text}\nat {time:.3} s")).clicked() {
                self.seek(*time);
            }
        }
    }
}

pub(super) fn shown(input: Input) -> String {
    match input {
        Input::Button(is_down) => if is_down { "down" } else { "up" }.into(),
        other => other.numbers().iter().map(|it| format!("{it:.2}")).collect::<Vec<_>>().join(" "),
    }
}

/// A step for each value, since a channel keeps one until the next.
pub(super) fn graph(ui: &Ui, scale: &Scale, lane: Rect, values: &[(f64, Input)]) {
    let held = values[..values.partition_point(|it| it.0 < scale.span[0])].last().map(|it| (scale.span[0], it.1));
    let values: Vec<_> = held.iter().chain(scale.thinned(values, |it| it.0)).collect();
    let numbers = values.iter().flat_map(|it| it.1.numbers()).filter(|it| it.is_finite());
    let (low, high) = numbers.fold((0.0, 1e-6), |(low, high), it| (it.min(low), it.max(high)));
    let parts = values.first().map_or(0, |it| it.1.numbers().len());
    for (part, color) in AXES.into_iter().enumerate().take(parts) {
        let y = |number: f32| {
            remap_clamp(
                if number.is_finite() { number } else { 0.0 },
                low..=high,
                lane.bottom() - 3.0..=lane.top() + 3.0,
            )
        };
        let mut points = vec![pos2(lane.left(), y(0.0))];
        for (time, input) in values.iter().copied().chain([&(scale.span[1], values[values.len() - 1].1)]) {
            let (x, before) = (scale.x(*time), points[points.len() - 1].y);
            points.extend([pos2(x, before), pos2(x, y(input.numbers().get(part).copied().unwrap_or(0.0)))]);
        }
        points.dedup();
        ui.painter().line(points, (1.2, if parts == 1 { GREEN } else { color }));
    }
}
