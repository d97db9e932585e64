//! What surrounds the panels: the open files' tabs, the banner of a clash, alerts and the status bar.

use std::time::Duration;

use butai_review::merge::{ConflictKind, Side};
use eframe::egui::{
    Align, Align2, Area, Color32, DragAndDrop, Frame, Id, Label, Layout, Order, Rect, RichText, ScrollArea, Sense, Ui,
    vec2,
};

use crate::layout::Tab;
use crate::look::{self, AMBER, DIM, Icon, Pen, RAISED, RED, TEXT};
use crate::session::Notice;
use crate::ui_state::{Dragged, UiState};

/// Work that ends sooner is not worth a word.
const NOTICEABLE: Duration = Duration::from_millis(200);

pub(crate) fn files(ui: &mut Ui, ui_state: &mut UiState) {
    let state = ui_state.snapshot.clone();
    ScrollArea::horizontal().id_salt("files").show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.set_min_height(26.0);
            for file in &state.files {
                let badge = if file.draft.is_none() {
                    Some(("read-only".into(), DIM))
                } else {
                    (file.is_unsaved() || file.has_choices()).then(|| ("•".into(), AMBER))
                };
                let tab = look::tab(ui, file.name(), ui_state.active == Some(file.id), badge).on_hover_text(&file.path);
                let tab = tab.accessible_name(format!(
                    "Tab {}{}",
                    file.name(),
                    if file.is_unsaved() { ", unsaved" } else { "" }
                ));
                if tab.clicked() {
                    (ui_state.active, ui_state.asset) = (Some(file.id), None);
                }
                if look::icon_button(ui, Icon::Close, DIM, &format!("Close {}", file.name())).clicked()
                    || tab.middle_clicked()
                {
                    ui_state.requests.close_file = Some(file.id);
                }
            }
        });
    });
}

pub(crate) fn clash(ui: &mut Ui, ui_state: &mut UiState) {
    let state = ui_state.snapshot.clone();
    for (file, clash) in state.files.iter().filter_map(|it| Some((it, it.draft.as_ref()?.clash()?))) {
        Frame::NONE.fill(Color32::from_rgb(0x5a, 0x3c, 0x14)).inner_margin(6).show(ui, |ui| {
            ui.take_available_width();
            ui.label(look::explained(clash.problem()));
            ui.label(match clash.conflicts() {
                [] => "Keeping yours replaces the whole file at the next save.".into(),
                [only] if only.kind == ConflictKind::File => "All changes of the other version are dropped.".into(),
                conflicts => {
                    format!("{}. All other changes of both sides are kept.", look::count(conflicts.len(), "conflict"))
                }
            });
            ui.horizontal(|ui| {
                let (id, has_conflicts) = (file.id, !clash.conflicts().is_empty());
                if ui.button("Show conflicts").clicked() {
                    ui_state.layout.show(Tab::Changes);
                }
                if ui.button("Keep mine").clicked() {
                    ui_state.run("Settling", move |session| session.settle(id, None, Side::Ours));
                }
                if has_conflicts && ui.button("Take theirs").clicked() {
                    ui_state.run("Settling", move |session| session.settle(id, None, Side::Theirs));
                }
            });
        });
    }
}

/// Failures and notes float at the foot of `rect`.
pub(crate) fn alerts(ui: &Ui, ui_state: &mut UiState, rect: Rect) {
    if ui_state.alerts.is_empty() {
        return;
    }
    let area = Area::new(Id::unique("alerts")).order(Order::Foreground).pivot(Align2::CENTER_BOTTOM);
    area.fixed_pos(rect.center_bottom() - vec2(0.0, 12.0)).show(ui.ctx(), |ui| {
        let mut is_dismissed = false;
        for alert in ui_state.alerts.iter().rev().take(3) {
            let (color, text, hint) = match alert {
                Notice::Failed(error) => (RED, error.to_string(), error.hint().and_then(look::hint_for_window)),
                Notice::Note(text) | Notice::Done(text) => (AMBER, text.clone(), None),
            };
            Frame::popup(ui.style()).stroke((1.0, color)).inner_margin(8).show(ui, |ui| {
                ui.set_width((rect.width() - 60.0).clamp(200.0, 520.0));
                ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                    is_dismissed |= look::icon_button(ui, Icon::Close, TEXT, "Dismiss").clicked();
                    ui.vertical(|ui| {
                        ui.add(Label::new(text).selectable(true));
                        if let Some(hint) = hint {
                            ui.label(RichText::new(hint).color(color));
                        }
                    });
                });
            });
        }
        ui_state.alerts.retain(|_| !is_dismissed);
    });
}

pub(crate) fn status(ui: &mut Ui, ui_state: &UiState) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 20.0), Sense::hover());
    let (left, right) = rect.split_left_right_at_x((rect.right() - 380.0).max(rect.center().x));
    let nodes =
        ui_state.file().map(|it| format!("{}, {}", it.path, look::count(it.content.scene().nodes().len(), "node")));
    Pen::new(ui, left)
        .text(if ui_state.status.is_empty() { nodes.as_deref().unwrap_or_default() } else { &ui_state.status }, DIM);
    let Some(progress) = ui_state.work.oldest() else { return };
    ui.request_repaint_after(NOTICEABLE);
    if progress.since.elapsed() >= NOTICEABLE {
        let mut pen = Pen::new(ui, right);
        let bar = pen.skip(110.0).shrink2(vec2(6.0, 7.0));
        // Without a measure, a piece of the bar wanders.
        let start = progress.since.elapsed().as_secs_f32().fract() * 0.7;
        let (from, to) =
            progress.fraction.filter(|it| it.is_finite()).map_or((start, start + 0.3), |it| (0.0, it.clamp(0.03, 1.0)));
        ui.painter().rect_filled(bar, 3, RAISED);
        ui.painter().rect_filled(
            bar.with_min_x(bar.left() + from * bar.width()).with_max_x(bar.left() + to * bar.width()),
            3,
            AMBER,
        );
        pen.text(&progress.label, TEXT);
    }
}

/// The name of what is being dragged follows the pointer.
pub(crate) fn dragged(ui: &Ui) {
    let Some((dragged, at)) = DragAndDrop::payload::<Dragged>(ui.ctx()).zip(ui.pointer_latest_pos()) else { return };
    // Undoing the drop must not go to the field in which the asset was searched for.
    ui.memory_mut(|it| it.stop_text_input());
    let name = match &*dragged {
        Dragged::Nodes { name, .. } => name,
        Dragged::Asset { path, .. } => look::file_name(path),
    };
    Area::new(Id::unique("dragged")).order(Order::Tooltip).interactable(false).fixed_pos(at + vec2(14.0, 10.0)).show(
        ui.ctx(),
        |ui| {
            Frame::popup(ui.style()).inner_margin(4).show(ui, |ui| ui.add(Label::new(name).extend()));
        },
    );
}
