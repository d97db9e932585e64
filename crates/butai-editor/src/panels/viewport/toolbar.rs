//! The buttons that float over the picture: the tools on the left, and the view on the right.

use eframe::egui::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, DragValue, Frame, Label, Popup, PopupCloseBehavior, Rect, RichText, Slider, Ui};

use super::Viewport;
use crate::layout::{Layout, Tool};
use crate::look::{self, AMBER, BAR, Icon};
use crate::picture::{Question, Shown, Trouble};
use crate::ui_state::UiState;

fn floating(ui: &mut Ui, rect: Rect, is_from_right: bool, content: impl FnOnce(&mut Ui)) {
    let mut cell =
        look::cell(ui, rect.with_max_y(rect.top() + 38.0).shrink(6.0), ("toolbar", is_from_right), is_from_right);
    Frame::NONE.fill(BAR.gamma_multiply(0.92)).corner_radius(5).inner_margin(3).show(&mut cell, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        content(ui);
    });
}

fn settings(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    MenuButton::new(name)
        .config(MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside))
        .ui(ui, content);
}

pub(super) fn tools(ui: &mut Ui, layout: &mut Layout, rect: Rect) {
    floating(ui, rect, false, |ui| {
        for (tool, icon, key) in [
            (Tool::Look, Icon::Eye, "Q"),
            (Tool::Move, Icon::Move, "W"),
            (Tool::Rotate, Icon::Rotate, "E"),
            (Tool::Scale, Icon::Scale, "R"),
        ] {
            let color = if layout.tool == tool { AMBER } else { look::TEXT };
            if look::icon_button(ui, icon, color, &format!("{} ({key})", tool.name())).clicked() {
                layout.tool = tool;
            }
        }
        let space = ui.selectable_label(false, if layout.is_local { "Local" } else { "World" });
        layout.is_local ^= space.on_hover_text("Whose axes the gizmo has (X)").clicked();
        let pivot = ui.selectable_label(false, if layout.is_centred { "Centre" } else { "Pivot" });
        layout.is_centred ^=
            pivot.on_hover_text("Whether several nodes turn and grow as one, or each by itself (Z)").clicked();
        settings(ui, if layout.snaps { "Snap on" } else { "Snap off" }, |ui| {
            ui.checkbox(&mut layout.snaps, "Snap").on_hover_text("Holding Ctrl does the opposite");
            for (step, name) in layout.steps.iter_mut().zip(["Metres", "Degrees", "Scale"]) {
                ui.horizontal(|ui| {
                    ui.add(DragValue::new(step).speed(0.01).range(0.001..=1000.0))
                        .accessible_name(format!("Step in {name}"));
                    ui.label(name);
                });
            }
        });
    });
}

impl Viewport {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, ui_state: &mut UiState, rect: Rect, shown: &Shown) {
        floating(ui, rect, true, |ui| {
            settings(ui, "Picture", |ui| {
                ui.checkbox(&mut ui_state.layout.grid, "Grid");
                ui.checkbox(&mut ui_state.layout.icons, "Icons of lights and cameras");
                ui.checkbox(&mut ui_state.layout.shadows, "Shadows");
                ui.checkbox(&mut ui_state.layout.fxaa, "Smooth edges");
                ui.add(Slider::new(&mut ui_state.layout.exposure, -3.0..=3.0).text("Exposure"));
            });
            if shown.has_effects {
                ui.toggle_value(&mut self.plays_effects, "Effects").on_hover_text("Play the particles");
            }
            if shown.has_camera {
                ui.toggle_value(&mut self.uses_camera, "Camera").on_hover_text("Look through the scene's camera");
            }
            if let Some(orbit) = self.orbits.get_mut(&ui_state.active) {
                ui.toggle_value(&mut orbit.orthographic, "Flat").on_hover_text("Without perspective");
                if shown.has_screens
                    && ui
                        .selectable_label(orbit.sees_screens, "UI")
                        .on_hover_text("Edit the canvases that lie on the screen")
                        .clicked()
                {
                    self.render_handle.ask(if orbit.sees_screens { Question::Overview } else { Question::Screen });
                }
            }
            if !shown.problems.is_empty() {
                let warning = look::icon_button(ui, Icon::Warning, AMBER, "Not all could be drawn");
                Popup::menu(&warning).show(|ui| troubles(ui, ui_state, &shown.problems));
            }
        });
    }
}

/// A click on one goes to its node.
fn troubles(ui: &mut Ui, ui_state: &mut UiState, troubles: &[Trouble]) {
    ui.set_width(520.0);
    for (at, trouble) in troubles.iter().enumerate() {
        if ui.add(Button::new(&trouble.text).wrap()).clicked() {
            ui_state.select(trouble.node);
            ui_state.requests.reveal_node = true;
        }
        let is_last_of_its_sort = troubles.get(at + 1).is_none_or(|next| next.hint != trouble.hint);
        if let Some(hint) = trouble.hint.as_deref().filter(|_| is_last_of_its_sort).and_then(look::hint_for_window) {
            ui.add(Label::new(RichText::new(hint).color(AMBER)).wrap());
        }
    }
}
