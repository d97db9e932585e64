//! The menu of a component or of one value.

use butai_review::draft::Action;
use butai_scene::{Property, PropertyPath};
use eframe::egui::Ui;

use super::sheet::{Line, Source};
use super::widget::Widget;
use crate::panels::search::{Question, Terms};
use crate::session::OpenFile;
use crate::ui_state::UiState;

/// The condition that finds the objects with the same value.
fn same_value(ui_state: &UiState, path: &PropertyPath, value: Property<'_>) -> Option<String> {
    let asset = || Some(ui_state.snapshot.project().asset(value.reference()?.asset()?.0)?.path());
    let text = value.text().filter(|it| !it.is_empty()).map(Into::into).or_else(asset)?;
    Some(format!("{path} = {text}"))
}

pub(super) fn ui(ui: &mut Ui, ui_state: &mut UiState, file: &OpenFile, line: &Line) {
    let ((id, path), file_id) = (line.place.clone(), file.id);
    let Some(located) = file.content.scene().get(id) else { return };
    let (object, property) = (located.object(), Some(path.clone()).filter(|it| !it.steps().is_empty()));
    let is_added = matches!(line.widget, Widget::Object { is_added: true, .. });
    if file.draft.is_some() && (line.source == Source::Override || is_added) {
        if ui.button("Apply to prefab").clicked() {
            let property = property.clone();
            ui_state.run("Applying", move |session| session.apply_override(file_id, id, property.as_ref()));
        }
        if ui.button("Revert").clicked() {
            ui_state.edit(
                "Revert override",
                property.clone().map_or(Action::RevertAll(id), |path| Action::Revert(id, path)),
            );
        }
        ui.separator();
    }
    if ui.button(if property.is_some() { "History of this value" } else { "Who set these values" }).clicked() {
        ui_state.ask(Question::History(file_id, id, property.clone()));
    }
    let component = if located.component_index().is_some() { object.object_type().name() } else { "" }.to_owned();
    let search = match &property {
        Some(path) => path
            .follow(object.properties().fields())
            .and_then(|value| same_value(ui_state, path, value))
            .map(|condition| ("Find the same value".into(), Terms { condition, component, ..Terms::default() })),
        None if component.is_empty() => {
            Some(("Find this name".into(), Terms { name: object.name().into(), ..Terms::default() }))
        }
        None => Some((format!("Find every {component}"), Terms { component, ..Terms::default() })),
    };
    if let Some((_, terms)) = search.filter(|(text, _): &(String, _)| ui.button(text).clicked()) {
        ui_state.ask(Question::Find(terms));
    }
    if file.draft.is_some() && property.is_none() && located.component_index().is_some_and(|index| index > 0) {
        ui.separator();
        if ui.button("Remove component").clicked() {
            ui_state.edit("Remove component", line.for_all(Action::RemoveComponent));
        }
    }
}
