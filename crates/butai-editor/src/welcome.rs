//! The editor in a folder that is no project yet.

use std::path::PathBuf;

use butai_project::{InitOptions, Options, Project, Result};
use eframe::egui::{CentralPanel, Ui};

use crate::look::{self, RED};
use crate::{Editor, Start};

/// Offers to make a folder a project, and then is the editor of that.
#[derive(Debug)]
#[doc(hidden)]
pub struct Welcome {
    folder: PathBuf,
    options: Options,
    /// Once the button was pressed.
    outcome: Option<Result<Box<Editor>>>,
}

impl Welcome {
    /// Nothing is written until the user agrees.
    pub fn new(folder: PathBuf, options: Options) -> Self {
        Self { folder, options, outcome: None }
    }

    /// The editor, once there is a project.
    pub fn editor(&mut self) -> Option<&mut Editor> {
        self.outcome.as_mut()?.as_deref_mut().ok()
    }

    /// Like [`Editor::is_busy`].
    pub fn is_busy(&self) -> bool {
        matches!(&self.outcome, Some(Ok(editor)) if editor.is_busy())
    }

    /// Shows one frame in all of `ui`.
    pub fn ui(&mut self, ui: &mut Ui) {
        if let Some(editor) = self.editor() {
            return editor.ui(ui);
        }
        look::install(ui.ctx());
        CentralPanel::default().show(ui, |ui| {
            ui.vertical_centered(|ui| {
                ui.add_space(ui.available_height() * 0.35);
                ui.heading(format!("{} is no project yet", self.folder.display()));
                ui.weak("A project is a butai.toml and a folder Assets, in which each file gets a meta with its GUID.");
                ui.add_space(12.0);
                if ui.button("Make it a project").clicked() {
                    self.outcome = Some(self.create(ui));
                    ui.request_repaint();
                }
                if let Some(Err(error)) = &self.outcome {
                    ui.colored_label(RED, look::explained(error));
                }
            });
        });
    }

    fn create(&self, ui: &Ui) -> Result<Box<Editor>> {
        Project::init(&self.folder, &InitOptions::default(), self.options.clone())?;
        Editor::new(ui.ctx(), Project::open_with(&self.folder, self.options.clone())?, Start::Recent).map(Box::new)
    }
}
