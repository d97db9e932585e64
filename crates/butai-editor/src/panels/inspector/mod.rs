//! The values of the selection, each with where it comes from.
//!
//! The `sheet` lists them on another thread, and gives each its `widget`. `values` and `numbers` show those, and the
//! `picker` offers `candidates`.

mod candidates;
mod menu;
mod numbers;
mod picker;
mod sheet;
mod values;
mod widget;

use std::sync::Arc;

use butai_review::draft::Action;
use butai_scene::NodeId;
use eframe::egui::{Button, FontId, Popup, Rect, Role, Sense, Ui, WidgetInfo, vec2};
use foldhash::HashSet;
use picker::{Picker, Sought};
pub(crate) use sheet::target_name;
use sheet::{Line, Place, Source};
use widget::Widget;

use super::assets::details::Details;
use super::search::Question;
use crate::look::{self, AMBER, BLUE, DIM, GREEN, Icon, Pen, RAISED, RED, TEXT};
use crate::session::{FileId, OpenFile};
use crate::ui_state::UiState;
use crate::work::Query;

const LINE: f32 = 24.0;

/// Numbers that the user has changed, which stand in for the sheet's until that has them too.
struct Held {
    file: FileId,
    place: Place,
    numbers: Vec<f64>,
    action: Action,
    /// Of the edit, once the pointer has let go.
    ticket: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Inspector {
    details: Details,
    toggled: Arc<HashSet<Place>>,
    folds: u64,
    sheet: Query<[u64; 5], (FileId, NodeId, Vec<Line>)>,
    held: Option<Held>,
    /// The angles that were last typed. A rotation has several spellings, and a file keeps none of them.
    angles: Option<(FileId, Place, Vec<f64>)>,
    picker: Picker,
}

impl Inspector {
    pub fn ui(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        let is_fresh = match (ui_state.asset.clone(), ui_state.file().zip(ui_state.node())) {
            (Some(path), _) => {
                self.details.ui(ui, ui_state, &path);
                true
            }
            (None, selected) => {
                self.details.stop();
                if selected.is_none() {
                    look::vacant(ui, "Select a node or an asset");
                }
                selected.is_none_or(|(file, node)| self.object(ui, ui_state, &file, node))
            }
        };
        if let Some(file) = ui_state.active.filter(|_| std::mem::take(&mut ui_state.requests.add_component)) {
            self.picker.open(file, ui_state.selection(), "Add a component".into(), Sought::Component);
        }
        self.picker.ui(ui, ui_state);
        if let Some(held) = self.held.as_mut().filter(|it| it.ticket.is_none() && !ui.input(|it| it.pointer.any_down()))
        {
            held.ticket = Some(ui_state.edit_in(held.file, "Set value", held.action.clone()));
        }
        if self
            .held
            .take_if(|it| is_fresh && it.ticket.is_some_and(|ticket| ticket <= ui_state.snapshot.done))
            .is_some()
        {
            ui_state.trial = None;
            ui.request_repaint();
        }
    }

    /// Whether the lines are those of the file as it is now.
    fn object(&mut self, ui: &mut Ui, ui_state: &mut UiState, file: &Arc<OpenFile>, node: NodeId) -> bool {
        let (state, own, toggled) = (ui_state.snapshot.clone(), file.clone(), self.toggled.clone());
        let (key, selection) =
            ([file.id, file.version, state.epoch, ui_state.selections, self.folds], ui_state.selection());
        let read = move |_: &_| (own.id, node, sheet::lines(&state, &own, &selection, &toggled));
        let sheet = self.sheet.get(&ui_state.work, "Reading values", key, read);
        let Some((sheet, is_fresh)) = sheet.filter(|(it, _)| it.0 == file.id) else { return false };
        title(ui, ui_state, file, sheet.1);
        let height = if ui_state.layout.shows_origins { LINE + 13.0 } else { LINE };
        ui.push_id(sheet.1, |ui| {
            look::list(ui, "values", (sheet.2.len(), height), None, |ui, at, rect| {
                self.line(ui, ui_state, file, &sheet.2[at], rect)
            });
        });
        is_fresh
    }

    fn line(&mut self, ui: &mut Ui, ui_state: &mut UiState, file: &OpenFile, line: &Line, whole: Rect) {
        let (rect, is_editable) =
            (whole.with_max_y(whole.top() + LINE).with_max_x(whole.right() - 2.0), file.draft.is_some());
        if matches!(line.widget, Widget::AddComponent) {
            let button = Rect::from_center_size(rect.center() + vec2(0.0, 1.0), vec2(170.0, LINE - 4.0));
            ui_state.requests.add_component |= ui.put(button, Button::new(&line.label)).clicked();
            return;
        }
        let response = ui.interact(rect, ui.scope_id().with(&line.place), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::ListItem, true, format!("Line {}", line.name)));
        let split = rect.left() + (rect.width() * 0.4).min(190.0);
        let (mut pen, color) = (Pen::new(ui, rect), if line.source == Source::Override { BLUE } else { DIM });
        let mut is_folded = false;
        match &line.widget {
            Widget::Object { is_open, is_added, .. } => {
                ui.painter().rect_filled(rect.shrink2(vec2(0.0, 1.0)), 3, RAISED);
                is_folded = pen.fold(&response, &line.name, Some(*is_open)) || response.clicked();
                pen.text(&line.label, TEXT).text_in(
                    if *is_added { "added to the instance" } else { "" },
                    look::small_font(),
                    GREEN,
                );
            }
            Widget::More { is_open } => {
                is_folded = pen.fold(&response, &line.name, Some(*is_open)) || response.clicked();
                pen.text_in(&line.label, look::small_font(), color);
            }
            Widget::Group { is_open, summary, .. } => {
                pen.skip(line.depth as f32 * 10.0);
                is_folded = pen.fold(&response, &line.name, Some(*is_open)) || response.clicked();
                pen.text(&line.label, color).text_in(summary, look::small_font(), DIM);
            }
            _ => {
                pen.rest.max.x = split - 2.0;
                pen.skip(line.depth as f32 * 10.0 + 6.0);
                pen.text(&line.label, color).text_in(
                    if line.is_mixed {
                        "mixed"
                    } else if line.is_driven {
                        "by layout"
                    } else {
                        ""
                    },
                    look::small_font(),
                    AMBER,
                );
            }
        }
        let origin = match line.source {
            Source::Override => format!("overridden at {}", line.origin),
            Source::Inherited => format!("overridden in a prefab, at {}", line.origin),
            Source::Plain => format!("from {}", line.origin),
        };
        if ui_state.layout.shows_origins {
            let below = whole.with_min_y(rect.bottom() - 2.0).with_min_x(rect.left() + 6.0 + line.depth as f32 * 10.0);
            Pen::new(ui, below).text_in(
                look::file_name(&line.origin),
                FontId::proportional(10.5),
                color.gamma_multiply(0.8),
            );
        }
        if line.source != Source::Plain {
            ui.painter().vline(rect.left() + 1.0, rect.y_range().shrink(2.0), (2.0, color));
        }
        if is_folded {
            let toggled = Arc::make_mut(&mut self.toggled);
            if !toggled.remove(&line.place) {
                toggled.insert(line.place.clone());
            }
            self.folds += 1;
        }
        if matches!(line.widget, Widget::More { .. }) {
            return;
        }
        response.context_menu(|ui| menu::ui(ui, ui_state, file, line));
        let mixed = if line.is_mixed { "\nThe selected nodes differ here, and this is the last one's" } else { "" };
        response.on_hover_text(format!("{}\n{origin}{mixed}", line.name));

        let mut buttons = look::cell(ui, rect, (&line.place, "buttons"), true);
        buttons.spacing_mut().item_spacing.x = 0.0;
        if matches!(line.widget, Widget::Object { .. }) {
            let button = look::icon_button(&mut buttons, Icon::Menu, DIM, &format!("Menu of {}", line.name));
            Popup::menu(&button).show(|ui| menu::ui(ui, ui_state, file, line));
            return;
        }
        if is_editable {
            edit_buttons(&mut buttons, ui_state, line);
        }
        let right = buttons.min_rect().left().min(rect.right() - 20.0) - 2.0;
        let mut cell = look::cell(ui, rect.with_min_x(split).with_max_x(right), (&line.place, "value"), false);
        if !is_editable || line.is_driven {
            cell.disable();
        }
        self.value(&mut cell, ui_state, file, line);
    }
}

/// Those that revert a value, and that add or remove an item of a list.
fn edit_buttons(ui: &mut Ui, ui_state: &mut UiState, line: &Line) {
    let (id, path) = &line.place;
    if let Some((list, at)) = &line.item
        && look::icon_button(ui, Icon::Minus, DIM, &format!("Remove {}", line.name)).clicked()
    {
        ui_state.edit("Remove item", line.for_all(|id| Action::RemoveItem(id, list.clone(), *at)));
    }
    if matches!(line.widget, Widget::Group { is_list: true, .. })
        && look::icon_button(ui, Icon::Plus, TEXT, &format!("Add to {}", line.name)).clicked()
    {
        ui_state.edit("Add item", line.for_all(|id| Action::AddItem(id, path.clone())));
    }
    if line.source == Source::Override
        && look::icon_button(ui, Icon::Revert, BLUE, &format!("Revert {}", line.name)).clicked()
    {
        ui_state.edit("Revert override", Action::Revert(*id, path.clone()));
    }
}

fn title(ui: &mut Ui, ui_state: &mut UiState, file: &OpenFile, id: NodeId) {
    let Some(located) = file.content.scene().get(id) else { return };
    let (object, node) = (located.object(), located.node());
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover());
    let mut buttons = look::cell(ui, rect, "origins", true);
    buttons
        .toggle_value(&mut ui_state.layout.shows_origins, "Origins")
        .on_hover_text("Show the file and line that set each value");
    let history = buttons.selectable_label(false, "History").on_hover_text("Show who last set each value");
    if history.clicked() {
        ui_state.ask(Question::History(file.id, id, None));
    }
    let (icon, tint) = node.map_or((Icon::Component, DIM), Icon::of_node);
    let name = if object.name().is_empty() { object.object_type().name() } else { object.name() };
    let others = Some(ui_state.selection().len().saturating_sub(1)).filter(|count| *count > 0);
    let mut pen = Pen::new(ui, rect.with_max_x(history.rect.left()));
    pen.icon(icon, tint).text_in(name, FontId::proportional(16.0), TEXT);
    pen.text(&others.map_or(String::new(), |count| format!("and {count} more")), AMBER);

    let above = std::iter::successors(node.filter(|_| id.instance().is_some()), |it| it.parent());
    let Some((root, instance)) = above.filter_map(|it| Some((it, it.instance()?))).next() else { return };
    let state = ui_state.snapshot.clone();
    for (nth, instance) in instance.chain().enumerate() {
        ui.horizontal(|ui| {
            ui.add_space(4.0);
            ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Truncate);
            ui.weak(if nth > 0 {
                "a variant of"
            } else if root.id() == id {
                "Instance of"
            } else {
                "Part of"
            });
            match state.project().asset(instance.source()) {
                Some(asset) if ui.link(asset.name()).clicked() => ui_state.open(&asset.path(), None),
                Some(_) => {}
                None => drop(ui.colored_label(RED, instance.source().to_string())),
            }
        });
    }
    if let Some(problem) = instance.problem() {
        ui.colored_label(RED, problem);
    } else if file.draft.is_some() && others.is_none() && root.id() == id {
        let is_prefab = state
            .project()
            .asset(instance.source())
            .is_some_and(|it| it.asset_type() == butai_project::AssetType::Prefab);
        ui.horizontal(|ui| {
            ui.add_space(4.0);
            ui.weak("Overrides");
            if is_prefab && ui.button("Apply all").clicked() {
                let file = file.id;
                ui_state.run("Applying", move |session| session.apply_override(file, id, None));
            }
            if ui.button("Revert all").clicked() {
                ui_state.edit("Revert overrides", Action::RevertAll(id));
            }
        });
    }
}
