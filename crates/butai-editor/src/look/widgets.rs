//! Rows, lists and fields. A list lays out only the rows that can be seen, whatever its length.

use std::fmt::Debug;
use std::hash::Hash;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align, Color32, FontId, Id, Key, Layout, Pos2, Rect, Response, Role, ScrollArea, Sense, TextEdit, Ui, UiBuilder,
    WidgetInfo, pos2, vec2,
};

use super::{DIM, Icon, RAISED, ROW, SELECTED, TEXT, font};

/// Calls `row` for each visible row with its place. `reveal` is a row to scroll to.
pub(crate) fn list(
    ui: &mut Ui,
    name: &str,
    (rows, height): (usize, f32),
    reveal: Option<usize>,
    mut row: impl FnMut(&mut Ui, usize, Rect),
) {
    ScrollArea::vertical().id_salt(name).auto_shrink(false).min_scrolled_height(0.0).animated(false).show_viewport(
        ui,
        |ui, seen| {
            let (origin, width) = (ui.max_rect().min, ui.available_width());
            let place = |at: usize| Rect::from_min_size(origin + vec2(0.0, at as f32 * height), vec2(width, height));
            ui.set_min_height(rows as f32 * height);
            for at in (seen.top().max(0.0) / height) as usize..((seen.bottom() / height).ceil() as usize).min(rows) {
                row(ui, at, place(at));
            }
            if let Some(at) = reveal {
                ui.scroll_to_rect(place(at), None);
            }
        },
    );
}

/// A place for widgets within a row, which takes no room of its own.
pub(crate) fn cell(ui: &mut Ui, rect: Rect, salt: impl Hash + Debug, is_from_right: bool) -> Ui {
    let layout =
        if is_from_right { Layout::right_to_left(Align::Center) } else { Layout::left_to_right(Align::Center) };
    ui.new_child(UiBuilder::new().max_rect(rect).layout(layout).scope_id(ui.scope_id().with(salt)))
}

/// A row that can be clicked and dragged, with its background.
pub(crate) fn row(ui: &Ui, rect: Rect, salt: impl Hash + Debug, name: &str, is_selected: bool) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(salt), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::selected(Role::ListItem, true, is_selected, name));
    if is_selected || response.hovered() {
        ui.painter().rect_filled(rect, 3, if is_selected { SELECTED } else { RAISED });
    }
    response
}

/// Paints icons and texts one after another within a row, and cuts off what does not fit.
pub(crate) struct Pen<'a> {
    ui: &'a Ui,
    pub rest: Rect,
}

impl<'a> Pen<'a> {
    pub fn new(ui: &'a Ui, rect: Rect) -> Self {
        Self { ui, rest: rect.shrink2(vec2(4.0, 0.0)) }
    }

    /// Passes over some room, and gives it.
    pub fn skip(&mut self, width: f32) -> Rect {
        let taken = self.rest.with_max_x(self.rest.left() + width);
        self.rest.min.x += width;
        taken
    }

    pub fn icon(&mut self, icon: Icon, color: Color32) -> &mut Self {
        let centre = self.skip(20.0).center() - vec2(2.0, 0.0);
        icon.paint(self.ui.painter(), Rect::from_center_size(centre, vec2(14.0, 14.0)), color);
        self
    }

    pub fn text(&mut self, text: &str, color: Color32) -> &mut Self {
        self.text_in(text, font(), color)
    }

    pub fn text_in(&mut self, text: &str, font: FontId, color: Color32) -> &mut Self {
        if !text.is_empty() && self.rest.width() > 12.0 {
            let galley = self.ui.painter().layout_job(one_line(text, font, color, self.rest.width()));
            let at = pos2(self.rest.left(), self.rest.center().y - galley.size().y / 2.0);
            self.skip(galley.size().x + 7.0);
            self.ui.painter().galley(at, galley, color);
        }
        self
    }

    /// The arrow that folds a row of a tree; whether it was clicked.
    pub fn fold(&mut self, row: &Response, name: &str, is_open: Option<bool>) -> bool {
        let rect = self.skip(15.0);
        let Some(is_open) = is_open else { return false };
        let response = self.ui.interact(rect, row.id.with("fold"), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Fold {name}")));
        let icon = if is_open { Icon::Unfolded } else { Icon::Folded };
        icon.paint(self.ui.painter(), rect.shrink(1.0), if response.hovered() { TEXT } else { DIM });
        response.clicked()
    }
}

pub(crate) fn one_line(text: &str, font: FontId, color: Color32, width: f32) -> LayoutJob {
    let shown = text.chars().take(400).map(|it| if it.is_control() { ' ' } else { it }).collect();
    let mut job = LayoutJob::simple_singleline(shown, font, color);
    job.wrap = TextWrapping::truncate_at_width(width);
    job
}

pub(crate) fn icon_button(ui: &mut Ui, icon: Icon, color: Color32, name: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(20.0, 20.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    if response.hovered() {
        ui.painter().rect_filled(rect, 3, ui.visuals().widgets.hovered.bg_fill);
    }
    icon.paint(ui.painter(), rect.shrink(3.0), color);
    response.on_hover_text(name)
}

pub(crate) fn search(ui: &mut Ui, text: &mut String, name: &'static str, width: f32) -> Response {
    let margin = eframe::egui::Margin { left: 22, right: 4, top: 3, bottom: 3 };
    let response = ui.add(TextEdit::singleline(text).hint_text(name).margin(margin).desired_width(width));
    let centre = Pos2::new(response.rect.left() + 11.0, response.rect.center().y);
    Icon::Search.paint(ui.painter(), Rect::from_center_size(centre, vec2(14.0, 14.0)), DIM);
    if response.lost_focus() && ui.input(|it| it.key_pressed(Key::Escape)) {
        text.clear();
    }
    response.accessible_name(name)
}

/// A field that shows `value` until it is typed in, and gives the new text when it is left. Escape drops that.
pub(crate) fn field(ui: &mut Ui, id: Id, value: &str, name: &str) -> (Response, Option<String>) {
    let typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    let is_typed = typed.is_some();
    let mut text = typed.unwrap_or_else(|| value.into());
    let response =
        ui.add(TextEdit::singleline(&mut text).id(id).desired_width(ui.available_width())).accessible_name(name);
    if response.has_focus() && (is_typed || response.changed()) {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    let is_done = response.lost_focus() && is_typed && text != value && !ui.input(|it| it.key_pressed(Key::Escape));
    (response, is_done.then_some(text))
}

/// Gives a field the keys, with the first `characters` of its text selected.
pub(crate) fn focus_field(ui: &Ui, id: Id, characters: std::ops::Range<usize>) {
    use eframe::egui::text::{CCursor, CCursorRange};
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(characters.start), CCursor::new(characters.end))));
    TextEdit::store_state(ui.ctx(), id, state);
    ui.memory_mut(|memory| memory.request_focus(id));
}

pub(crate) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    ui.painter().rect_filled(rect, 3, RAISED);
    Pen::new(ui, rect.shrink2(vec2(3.0, 0.0))).text(text, TEXT);
}

/// What an empty panel says.
pub(crate) fn vacant(ui: &mut Ui, text: &str) {
    ui.centered_and_justified(|ui| ui.weak(text));
}

/// A tab, underlined while it is the chosen one.
pub(crate) fn tab(ui: &mut Ui, name: &str, is_chosen: bool, badge: Option<(String, Color32)>) -> Response {
    let texts = [(name.to_owned(), if is_chosen { Color32::WHITE } else { DIM })].into_iter().chain(badge);
    let galleys: Vec<_> = texts.map(|(text, color)| ui.painter().layout_no_wrap(text, font(), color)).collect();
    let width = galleys.iter().map(|it| it.size().x + 6.0).sum::<f32>() + 14.0;
    let (rect, response) = ui.allocate_exact_size(vec2(width, 26.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Tab, true, is_chosen, name));
    if is_chosen || response.hovered() {
        ui.painter().hline(
            rect.x_range().shrink(6.0),
            rect.bottom() - 1.0,
            (2.0, if is_chosen { super::AMBER } else { DIM }),
        );
    }
    let mut left = rect.left() + 10.0;
    for galley in galleys {
        let at = pos2(left, rect.center().y - galley.size().y / 2.0);
        left += galley.size().x + 6.0;
        ui.painter().galley(at, galley, TEXT);
    }
    response
}
