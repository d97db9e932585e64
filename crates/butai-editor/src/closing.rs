//! Asking before unsaved work is dropped.

use eframe::egui::{Context, Id, Modal, Ui, ViewportCommand};

use crate::session::FileId;
use crate::ui_state::UiState;

#[derive(Default)]
pub(crate) struct Closing {
    /// What is to be closed: one file, or with `None` the window.
    wish: Option<Option<FileId>>,
    is_saving: bool,
    is_allowed: bool,
}

impl Closing {
    pub fn quit(&mut self) {
        self.wish = Some(None);
    }

    /// Holds the window open while there is anything to lose. This must run even while the window is hidden.
    pub fn guard(&mut self, ctx: &Context, ui_state: &UiState) {
        let is_safe = ui_state.is_settled()
            && !ctx.text_edit_focused()
            && ui_state.snapshot.files.iter().all(|it| !it.is_unsaved() && !it.has_choices());
        if ctx.input(|it| it.viewport().close_requested()) && !self.is_allowed && !is_safe {
            self.quit();
            ctx.memory_mut(|it| it.stop_text_input());
            for command in [ViewportCommand::CancelClose, ViewportCommand::Minimized(false)] {
                ctx.send_viewport_cmd(command);
            }
        }
    }

    pub fn ui(&mut self, ui: &Ui, ui_state: &mut UiState) {
        self.wish = ui_state.requests.close_file.take().map(Some).or(self.wish);
        let Some(only) = self.wish.filter(|_| ui_state.is_settled()) else { return };
        let files = ui_state.snapshot.files.iter().filter(|it| only.is_none_or(|id| id == it.id));
        let names: Vec<_> =
            files.clone().filter(|it| it.is_unsaved() || it.has_choices()).map(|it| it.name().to_owned()).collect();
        let has_choices = files.clone().any(|it| it.has_choices());
        let mut closes = names.is_empty();
        // After a save that failed, the window must stay and show why.
        if std::mem::take(&mut self.is_saving) && !closes {
            self.wish = None;
        } else if !closes {
            let modal = Modal::new(Id::unique("closing")).show(ui.ctx(), |ui| {
                ui.set_width(360.0);
                ui.heading("Save before closing?");
                ui.label(format!("There are unsaved edits in {}.", names.join(", ")));
                if has_choices {
                    ui.label("The sides that you have chosen can be saved once every conflict has one.");
                }
                ui.add_space(8.0);
                ui.horizontal(|ui| {
                    if !has_choices && ui.button("Save").clicked() {
                        self.is_saving = true;
                        ui_state.run("Saving", move |session| session.save(only));
                    }
                    closes = ui.button("Discard").clicked();
                    if ui.button("Cancel").clicked() {
                        ui.close();
                    }
                });
            });
            self.wish.take_if(|_| modal.should_close());
        }
        if !closes {
            return;
        }
        self.wish = None;
        if let Some(id) = only {
            ui_state.run("Closing", move |session| session.close(id));
        } else {
            self.is_allowed = true;
            ui.send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
