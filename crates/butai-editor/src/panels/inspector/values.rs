//! The widget of one line, and the edit that it makes on every selected node.

use std::sync::Arc;

use butai_project::{Error, ErrorKind};
use butai_review::draft::Action;
use butai_review::set;
use butai_scene::{Patch, Reference};
use butai_unity::schema::field;
use eframe::egui::{
    Button, ComboBox, Id, Key, Popup, PopupCloseBehavior, Response, Role, Sense, StrokeKind, TextEdit, Ui, WidgetInfo,
    vec2,
};

use super::candidates::Wanted;
use super::numbers::{is_same_rotation, numbers_ui, trial, typed};
use super::picker::Sought;
use super::sheet::Line;
use super::widget::{Flags, Numbers, Widget};
use super::{Held, Inspector, LINE};
use crate::look::{self, BAR, BLUE, DIM, Icon, Pen, RAISED, RED, TEXT};
use crate::session::OpenFile;
use crate::ui_state::{Dragged, UiState};

impl Line {
    pub(super) fn for_all(&self, action: impl Fn(butai_scene::NodeId) -> Action) -> Action {
        Action::Several(self.objects.iter().copied().map(action).collect())
    }

    fn set(&self, typed: String) -> Action {
        self.for_all(|id| Action::Set(id, self.place.1.clone(), typed.clone(), set::Options::default()))
    }
}

impl Inspector {
    pub(super) fn value(&mut self, ui: &mut Ui, ui_state: &mut UiState, file: &OpenFile, line: &Line) {
        let typed = match &line.widget {
            Widget::Fixed(text) => {
                Pen::new(ui, ui.max_rect()).text(text, DIM);
                None
            }
            Widget::Lines(text) => lines_ui(ui, Id::unique((file.id, &line.place)), text, &line.name),
            Widget::Text(text) => {
                let typed = look::field(ui, Id::unique((file.id, &line.place)), text, &line.name).1;
                let is_node = file
                    .content
                    .scene()
                    .get(line.place.0)
                    .is_some_and(|it| it.node().is_some_and(|node| node.id() == line.place.0));
                match typed {
                    Some(name) if is_node && line.place.1.to_string() == field::NAME => {
                        ui_state.edit("Rename", line.for_all(|id| Action::Rename(id, name.clone())));
                        None
                    }
                    typed => typed,
                }
            }
            Widget::Switch(is_on) => ui
                .checkbox(&mut { *is_on }, "")
                .accessible_name(&line.name)
                .changed()
                .then(|| u8::from(!is_on).to_string()),
            Widget::Choice(shown, options) => drop_down(ui, line, shown, PopupCloseBehavior::CloseOnClick, |ui| {
                let mut chosen = options
                    .iter()
                    .filter(|(name, _)| ui.selectable_label(name == shown, name).clicked())
                    .collect::<Vec<_>>();
                chosen.pop().map(|(_, stored)| stored.clone())
            }),
            Widget::Flags(flags) => {
                drop_down(ui, line, &flags.shown, PopupCloseBehavior::CloseOnClickOutside, |ui| flags_ui(ui, flags))
            }
            Widget::Numbers(sort, numbers) => {
                let held = self.held.as_ref().filter(|it| it.file == file.id && it.place == line.place);
                let angles =
                    self.angles.as_ref().filter(|it| *sort == Numbers::Angles && it.0 == file.id && it.1 == line.place);
                let angles = angles.map(|it| &it.2).filter(|it| is_same_rotation(it, numbers));
                let mut shown = held.map(|it| &it.numbers).or(angles).unwrap_or(numbers).clone();
                if numbers_ui(ui, sort, &mut shown, &line.name) {
                    if *sort == Numbers::Angles {
                        self.angles = Some((file.id, line.place.clone(), shown.clone()));
                    }
                    let (scene, path) = (file.content.scene(), line.place.1.to_string());
                    let trials = line
                        .objects
                        .iter()
                        .filter_map(|id| trial(scene.get(*id)?.object(), &path, sort, &shown, numbers));
                    ui_state.trial = Some(Arc::new(trials.flat_map(|it| it.changes().to_vec()).collect::<Patch>()));
                    let action = line.set(typed(sort, &shown, numbers));
                    self.held =
                        Some(Held { file: file.id, place: line.place.clone(), numbers: shown, action, ticket: None });
                }
                None
            }
            Widget::Reference { name, target, is_missing, class } => {
                let response = reference_ui(ui, name, *target, *is_missing).accessible_name(&line.name);
                if response.clicked() {
                    let title = class
                        .as_ref()
                        .map_or(format!("Choose {}", line.label), |class| format!("Choose {}: {class}", line.label));
                    let sought = Sought::Target { place: line.place.clone(), class: class.clone(), present: *target };
                    self.picker.open(file.id, line.objects.clone(), title, sought);
                }
                response.context_menu(|ui| go_to(ui, ui_state, file, *target));
                return accept_drop(ui, ui_state, &response, file, line);
            }
            _ => None,
        };
        typed.into_iter().for_each(|typed| _ = ui_state.edit("Set value", line.set(typed)));
    }
}

/// A button that opens the text in an area. What is typed there counts when that is left, unless by Escape.
fn lines_ui(ui: &mut Ui, id: Id, text: &str, name: &str) -> Option<String> {
    let shown = text.lines().collect::<Vec<_>>().join(" / ");
    let button =
        ui.add_sized([ui.available_width(), LINE - 4.0], Button::new(shown).truncate().fill(BAR)).accessible_name(name);
    let popup = Popup::from_toggle_button_response(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let mut typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    let area = popup.show(|ui| {
        let area = TextEdit::multiline(typed.get_or_insert_with(|| text.into())).desired_width(320.0).desired_rows(5);
        let area = ui.add(area).accessible_name(format!("Lines of {name}"));
        if button.clicked() {
            area.request_focus();
        }
        area.has_focus() || button.clicked()
    });
    let typed = typed.filter(|it| it != text && !ui.input(|it| it.key_pressed(Key::Escape)))?;
    if area.is_some_and(|it| it.inner) {
        ui.data_mut(|data| data.insert_temp(id, typed));
        return None;
    }
    Some(typed)
}

fn drop_down(
    ui: &mut Ui,
    line: &Line,
    shown: &str,
    closing: PopupCloseBehavior,
    list: impl FnOnce(&mut Ui) -> Option<String>,
) -> Option<String> {
    let choice = ComboBox::from_id_salt(&line.place).width(ui.available_width()).height(420.0).truncate();
    let choice = choice.close_behavior(closing).selected_text(shown).show_ui(ui, list);
    choice.response.accessible_name(&line.name);
    choice.inner.flatten()
}

fn flags_ui(ui: &mut Ui, Flags { value, members, mask, .. }: &Flags) -> Option<String> {
    let mut chosen = None;
    for (name, all) in [("Nothing", 0), ("Everything", -1)] {
        chosen = ui.button(name).clicked().then_some(all).or(chosen);
    }
    for (name, bits) in members.iter().filter(|(_, bits)| *bits != 0) {
        let is_set = value & bits == *bits;
        chosen = ui
            .checkbox(&mut { is_set }, name)
            .changed()
            .then_some(if is_set { value & !bits } else { value | bits })
            .or(chosen);
    }
    chosen.map(|bits| (bits & mask.unwrap_or(-1)).to_string())
}

fn go_to(ui: &mut Ui, ui_state: &mut UiState, file: &OpenFile, target: Reference) {
    let asset = target.asset().and_then(|(guid, _)| ui_state.snapshot.project().asset(guid)).map(|it| it.path());
    let node = target.local().and_then(|id| file.content.scene().get(id)?.node());
    if ui.add_enabled(asset.is_some() || node.is_some(), Button::new("Go to it")).clicked() {
        ui_state.select(node.map(|it| it.id()).or(ui_state.node()));
        ui_state.requests.reveal_node = true;
        asset.into_iter().for_each(|path| ui_state.show_asset(path));
    }
}

/// What is dropped stands for the first thing in it that the reference takes.
fn accept_drop(ui: &Ui, ui_state: &mut UiState, response: &Response, file: &OpenFile, line: &Line) {
    let Widget::Reference { target, class, .. } = &line.widget else { return };
    if response.dnd_hover_payload::<Dragged>().is_some() {
        ui.painter().rect_stroke(response.rect, 3, (1.5, BLUE), StrokeKind::Inside);
    }
    let Some(dragged) = response.dnd_release_payload::<Dragged>() else { return };
    let (state, file, target, class) = (ui_state.snapshot.clone(), file.clone(), *target, class.clone());
    let (place, objects, label) = (line.place.clone(), line.objects.clone(), line.label.clone());
    ui_state.run("Set reference", move |session| {
        let wanted = Wanted::new(&state, &file, &place, class.as_deref(), target);
        let found = match &*dragged {
            Dragged::Nodes { ids, .. } => ids.last().and_then(|id| wanted.in_node(*id)),
            Dragged::Asset { path, .. } => {
                state.project().at_path(path).and_then(|it| wanted.in_asset(it, &mut 0).into_iter().next())
            }
        };
        let takes = class.map_or("another sort of object".into(), |class| {
            format!("{} {class}", if class.starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" })
        });
        let misfit =
            || Error::new(ErrorKind::Refused, format!("{label} takes {takes}")).with_hint("click it to see what fits");
        let typed = found.ok_or_else(misfit)?.typed;
        let set = |&id| Action::Set(id, place.1.clone(), typed.clone(), set::Options::default());
        session.edit(file.id, "Set reference", &Action::Several(objects.iter().map(set).collect()))
    });
}

fn reference_ui(ui: &mut Ui, name: &str, target: Reference, is_missing: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), LINE - 4.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    ui.painter().rect_filled(rect, 3, if response.hovered() { RAISED } else { BAR });
    let (text, glass) = rect.split_left_right_at_x(rect.right() - 20.0);
    let color = match target {
        _ if is_missing => RED,
        Reference::Null => DIM,
        _ => TEXT,
    };
    Pen::new(ui, text).text(name, color);
    Icon::Search.paint(ui.painter(), glass.shrink(4.0), DIM);
    response.on_hover_text(name)
}
