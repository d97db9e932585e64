//! Choosing the target of a reference, or a component to add, by its name.

use std::sync::Arc;

use butai_project::Result;
use butai_review::draft::Action;
use butai_scene::{NodeId, Reference, fold_name};
use eframe::egui::{Id, Key, Modal, Ui, vec2};

use super::candidates::{self, Candidate, Wanted};
use super::sheet::Place;
use crate::dialogs::Dialog;
use crate::look::{self, DIM, Pen, RED, ROW, TEXT};
use crate::session::FileId;
use crate::ui_state::UiState;
use crate::work::Query;

#[derive(Clone, PartialEq)]
pub(super) enum Sought {
    Component,
    Target { place: Place, class: Option<String>, present: Reference },
}

#[derive(Clone, PartialEq)]
struct Asking {
    file: FileId,
    /// What gets the component, or the value.
    objects: Arc<[NodeId]>,
    title: String,
    sought: Sought,
    shows_all: bool,
    /// Tells it from an earlier one, whose candidates may be out of date.
    turn: u64,
}

#[derive(Default)]
pub(super) struct Picker {
    asking: Option<Asking>,
    turn: u64,
    search: String,
    /// Enter was pressed, and waits for the list.
    is_entered: bool,
    candidates: Query<Asking, Result<Vec<Candidate>>>,
    /// The positions of those that fit the search, best first.
    fitting: Query<(Asking, String), Vec<usize>>,
}

fn fitting(all: &[Candidate], search: &str) -> Vec<usize> {
    let search = fold_name(search.trim()).replace(' ', "");
    let rank = |it: &Candidate| {
        let name = fold_name(&it.name).replace(' ', "");
        name.find(&search).map(|at| (name != search, at > 0))
    };
    let mut found: Vec<_> = (0..all.len()).filter_map(|at| Some((rank(&all[at])?, at))).collect();
    found.sort_unstable();
    found.into_iter().map(|(_, at)| at).collect()
}

impl Picker {
    pub fn open(&mut self, file: FileId, objects: Arc<[NodeId]>, title: String, sought: Sought) {
        (self.turn, self.search, self.is_entered) = (self.turn + 1, String::new(), false);
        self.asking = Some(Asking { file, objects, title, sought, shows_all: false, turn: self.turn });
    }

    pub fn ui(&mut self, ui: &Ui, ui_state: &mut UiState) {
        let Some(mut asking) = self.asking.take() else { return };
        let modal = Modal::new(Id::unique("picker")).show(ui.ctx(), |ui| {
            ui.set_width(460.0);
            ui.heading(&asking.title);
            ui.horizontal(|ui| {
                let field = look::search(ui, &mut self.search, "Search by name", 330.0);
                self.is_entered |=
                    field.lost_focus() && ui.input(|it| it.key_pressed(Key::Enter)) && !self.search.is_empty();
                field.request_focus();
                if asking.sought != Sought::Component {
                    ui.checkbox(&mut asking.shows_all, "Any type");
                } else if !ui_state.snapshot.project().is_unity() && ui.button("Declare one…").clicked() {
                    ui_state.dialog = Some(Dialog::new_component(self.search.trim(), asking.objects.to_vec()));
                    ui.close();
                }
            });
            ui.allocate_ui(vec2(460.0, 14.0 * ROW), |ui| self.list(ui, ui_state, &asking)).inner
        });
        let Some(typed) = &modal.inner else { return self.asking = (!modal.should_close()).then_some(asking) };
        let action = |&id: &NodeId| match &asking.sought {
            Sought::Component => Action::AddComponent(id, typed.clone()),
            Sought::Target { place, .. } => Action::Set(id, place.1.clone(), typed.clone(), Default::default()),
        };
        let label = if asking.sought == Sought::Component { "Add component" } else { "Set reference" };
        ui_state.edit_in(asking.file, label, Action::Several(asking.objects.iter().map(action).collect()));
    }

    /// What was chosen.
    fn list(&mut self, ui: &mut Ui, ui_state: &UiState, asking: &Asking) -> Option<String> {
        ui.take_available_space();
        let (state, own) = (ui_state.snapshot.clone(), asking.clone());
        let find = move |_: &_| match (&own.sought, state.file(own.file)) {
            (Sought::Target { place, .. }, Some(file)) if own.shows_all => {
                Ok(Wanted::new(&state, file, place, None, Reference::Null).all())
            }
            (Sought::Target { place, class, present }, Some(file)) => {
                Ok(Wanted::new(&state, file, place, class.as_deref(), *present).all())
            }
            _ => candidates::components(&state),
        };
        let (found, _) = self.candidates.get(&ui_state.work, "Searching", asking.clone(), find).filter(|it| it.1)?;
        let all = found.as_deref().inspect_err(|error| drop(ui.colored_label(RED, look::explained(error)))).ok()?;
        let (own, search) = (found.clone(), self.search.clone());
        let filter = move |_: &_| fitting(own.as_deref().unwrap_or_default(), &search);
        let (rows, is_fresh) =
            self.fitting.get(&ui_state.work, "Searching", (asking.clone(), self.search.clone()), filter)?;
        let mut chosen = rows.first().copied().filter(|_| is_fresh && self.is_entered);
        self.is_entered &= !is_fresh;
        look::list(ui, "candidates", (rows.len(), ROW), None, |ui, at, rect| {
            let Some(it) = all.get(rows[at]) else { return };
            if look::row(ui, rect, at, &format!("Choose {}", it.name), false).clicked() {
                chosen = Some(rows[at]);
            }
            Pen::new(ui, rect).icon(it.icon.0, it.icon.1).text(&it.name, TEXT).text_in(
                &it.place,
                look::small_font(),
                DIM,
            );
        });
        Some(all.get(chosen?)?.typed.clone())
    }
}
