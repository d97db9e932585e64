//! Declaring a component of a native project.

use butai_project::{COMPONENTS_FILE, FIELD_TYPES, NewField};
use butai_review::draft::Action;
use butai_scene::NodeId;
use eframe::egui::{ComboBox, Id, TextEdit, Ui};

use super::Job;
use crate::look::{self, DIM, Icon};
use crate::session::FileId;
use crate::ui_state::UiState;

pub(super) struct ComponentForm {
    name: String,
    fields: Vec<NewField>,
    nodes: Vec<NodeId>,
}

fn blank_field() -> NewField {
    NewField { sort: "float".into(), ..NewField::default() }
}

/// What to type as the default of a field of this type, if it has one.
fn example(sort: &str) -> Option<&'static str> {
    Some(match sort {
        "bool" => "false",
        "int" | "float" => "0",
        "text" => "default",
        "choice" => "Wood, Iron",
        "vector2" => "0, 0",
        "vector3" => "0, 0, 0",
        "color" => "1, 1, 1, 1",
        _ => return None,
    })
}

impl ComponentForm {
    pub fn new(name: &str, nodes: Vec<NodeId>) -> Self {
        Self { name: name.into(), fields: vec![blank_field()], nodes }
    }

    /// Only the dialog's button confirms it.
    pub fn ui(&mut self, ui: &mut Ui, ui_state: &UiState, is_new: bool) -> bool {
        let id = Id::unique("component name");
        if is_new {
            look::focus_field(ui, id, 0..self.name.chars().count());
        }
        let name = TextEdit::singleline(&mut self.name).id(id).hint_text("Name, such as Door");
        ui.add(name.desired_width(f32::INFINITY)).accessible_name("Name of the component");
        look::heading(ui, "Fields");
        let (mut removed, components) = (None, ui_state.snapshot.project().declared_components().unwrap_or_default());
        for (at, field) in self.fields.iter_mut().enumerate() {
            ui.horizontal(|ui| {
                let nth = at + 1;
                ui.add(TextEdit::singleline(&mut field.name).hint_text("name").desired_width(140.0))
                    .accessible_name(format!("Name of field {nth}"));
                let sorts =
                    ComboBox::from_id_salt(("field type", at)).width(100.0).height(420.0).selected_text(&field.sort);
                let sorts = sorts.show_ui(ui, |ui| {
                    for sort in FIELD_TYPES.iter().chain(&components) {
                        if ui.selectable_value(&mut field.sort, (*sort).into(), *sort).changed() {
                            field.typed.clear();
                        }
                    }
                });
                sorts.response.accessible_name(format!("Type of field {nth}"));
                let default = TextEdit::singleline(&mut field.typed)
                    .hint_text(example(&field.sort).unwrap_or("None"))
                    .desired_width(150.0);
                ui.add_enabled(example(&field.sort).is_some(), default)
                    .accessible_name(format!("Default of field {nth}"));
                ui.checkbox(&mut field.is_list, "List").accessible_name(format!("Field {nth} is a list"));
                if look::icon_button(ui, Icon::Close, DIM, &format!("Remove field {nth}")).clicked() {
                    removed = Some(at);
                }
            });
        }
        removed.map(|at| self.fields.remove(at));
        if ui.button("Add field").clicked() {
            self.fields.push(blank_field());
        }
        ui.weak(format!("It is kept in {COMPONENTS_FILE}, where it can be changed later."));
        false
    }

    pub fn job(&self, file: FileId) -> Job {
        let (name, nodes) = (self.name.trim().to_owned(), self.nodes.clone());
        let given = self.fields.iter().filter(|field| !(field.name.trim().is_empty() && field.typed.trim().is_empty()));
        let fields: Vec<_> = given.map(|field| NewField { name: field.name.trim().into(), ..field.clone() }).collect();
        Box::new(move |session| {
            session.declare_component(&name, &fields)?;
            let additions: Vec<_> = nodes.into_iter().map(|node| Action::AddComponent(node, name.clone())).collect();
            if additions.is_empty() { Ok(()) } else { session.edit(file, "Add component", &Action::Several(additions)) }
        })
    }
}
