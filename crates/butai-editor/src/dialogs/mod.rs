//! The questions that are asked before a file is made. A dialog stays until its command has succeeded, so that a
//! refusal loses nothing that was typed.

mod component;
mod import;

use butai_project::Result;
use butai_review::assets::Blank;
use butai_scene::NodeId;
use component::ComponentForm;
use eframe::egui::{Button, Id, Key, Modal, TextEdit, Ui};
use import::Browser;

use crate::look::{self, RED};
use crate::session::{FileId, Notice, Session};
use crate::ui_state::UiState;

type Job = Box<dyn FnOnce(&mut Session) -> Result<()> + Send>;

enum Form {
    NewAsset(Blank, String),
    MakePrefab(FileId, Vec<NodeId>, String),
    Component(ComponentForm),
    Import(Box<Browser>),
}

pub(crate) struct Dialog {
    form: Form,
    is_new: bool,
    /// Of the command, while that runs.
    ticket: Option<u64>,
    refusal: Option<String>,
}

/// A path in the current folder that no file has.
fn free_path(ui_state: &UiState, name: &str, extension: &str) -> String {
    let name = name.replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "_");
    let numbered = |number| {
        format!("{}{name}{}", ui_state.folder(), if number > 0 { format!(" {number}") } else { String::new() })
    };
    let is_free = |path: &String| ui_state.snapshot.project().at_path(&format!("{path}.{extension}")).is_none();
    (0..).map(numbered).find(is_free).unwrap_or_default()
}

impl Dialog {
    fn new(form: Form) -> Self {
        Self { form, is_new: true, ticket: None, refusal: None }
    }

    pub fn new_asset(blank: Blank, ui_state: &UiState) -> Self {
        Self::new(Form::NewAsset(blank, free_path(ui_state, &format!("New {blank:?}"), blank.extension())))
    }

    pub fn make_prefab(name: &str, nodes: Vec<NodeId>, ui_state: &UiState) -> Self {
        let path = free_path(ui_state, name, Blank::Prefab.extension());
        Self::new(Form::MakePrefab(ui_state.active.unwrap_or_default(), nodes, path))
    }

    /// `nodes` get the component once it is declared.
    pub fn new_component(name: &str, nodes: Vec<NodeId>) -> Self {
        Self::new(Form::Component(ComponentForm::new(name, nodes)))
    }

    pub fn import(ui_state: &UiState) -> Self {
        let start = ui_state.layout.imported_from.clone().unwrap_or_else(|| ui_state.snapshot.project().root().into());
        Self::new(Form::Import(Browser::new(&start, ui_state.folder()).into()))
    }

    /// Shows the open dialog, if there is one.
    pub fn ui(ui: &Ui, ui_state: &mut UiState) {
        let Some(mut dialog) = ui_state.dialog.take() else { return };
        if dialog.ticket.take_if(|ticket| *ticket <= ui_state.snapshot.done).is_some() {
            let failure = ui_state.alerts.iter().rposition(|it| matches!(it, Notice::Failed(_)));
            let Some(Notice::Failed(error)) = failure.map(|at| ui_state.alerts.remove(at)) else { return };
            dialog.refusal = Some(look::explained(&error));
        }
        let modal = Modal::new(Id::unique("dialog")).show(ui.ctx(), |ui| dialog.content(ui, ui_state));
        ui_state.dialog = (!modal.should_close()).then_some(dialog);
    }

    fn content(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        // The pass that only measures a new window takes no focus.
        let is_new = !ui.is_sizing_pass() && std::mem::take(&mut self.is_new);
        ui.set_width(520.0);
        let (title, verb) = match &self.form {
            Form::NewAsset(blank, _) => (format!("New {}", format!("{blank:?}").to_lowercase()), "Create"),
            Form::MakePrefab(..) => ("Make a prefab of the selection".into(), "Create"),
            Form::Component(_) => ("New component".into(), "Declare"),
            Form::Import(_) => ("Import files".into(), "Import"),
        };
        ui.heading(title);
        ui.add_space(4.0);
        let mut is_confirmed = match &mut self.form {
            Form::NewAsset(_, path) | Form::MakePrefab(.., path) => path_ui(ui, path, is_new),
            Form::Component(form) => form.ui(ui, ui_state, is_new),
            Form::Import(browser) => browser.ui(ui, ui_state),
        };
        self.refusal.iter().for_each(|refusal| drop(ui.colored_label(RED, refusal)));
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            is_confirmed |= ui.add_enabled(self.ticket.is_none(), Button::new(verb)).clicked();
            if ui.button("Cancel").clicked() {
                ui.close();
            }
        });
        if is_confirmed && self.ticket.is_none() {
            let job = self.job(ui_state);
            self.ticket = Some(ui_state.run("Writing", job));
        }
    }

    fn job(&self, ui_state: &mut UiState) -> Job {
        match &self.form {
            Form::NewAsset(blank, path) => {
                let (blank, path) = (*blank, path.clone());
                Box::new(move |session| session.create_asset(blank, &path))
            }
            Form::MakePrefab(file, nodes, path) => {
                let (file, nodes, path) = (*file, nodes.clone(), path.clone());
                Box::new(move |session| session.make_prefab(file, &nodes, &path))
            }
            Form::Component(form) => form.job(ui_state.active.unwrap_or_default()),
            Form::Import(browser) => browser.job(ui_state),
        }
    }
}

/// Whether Enter was pressed in it. At first the name is selected, so that typing replaces it.
fn path_ui(ui: &mut Ui, path: &mut String, is_new: bool) -> bool {
    let id = Id::unique("new path");
    if is_new {
        let length = path.chars().count();
        look::focus_field(ui, id, length - look::file_name(path).chars().count()..length);
    }
    let field =
        ui.add(TextEdit::singleline(path).id(id).desired_width(f32::INFINITY)).accessible_name("Path of the new file");
    field.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter))
}
