//! Where something is used in the whole project, and who last changed a value.

use butai_api::find::Find;
use butai_project::{Error, ErrorKind, Result};
use butai_review::history::{blame, log};
use butai_scene::{NodeId, Property, PropertyPath, Shape};
use eframe::egui::{Id, Ui, vec2};

use crate::look::{self, AMBER, BLUE, DIM, GREEN, Pen, ROW, TEXT};
use crate::session::{Content, FileId, Snapshot};
use crate::ui_state::UiState;
use crate::work::Query;

const MOST_COMMITS: usize = 100;

#[derive(Clone, PartialEq, Default)]
pub(crate) struct Terms {
    pub name: String,
    pub component: String,
    /// As in `m_Mass > 5`.
    pub condition: String,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Question {
    Find(Terms),
    /// The last commit for each value of an object, or all commits for one.
    History(FileId, NodeId, Option<PropertyPath>),
}

struct Row {
    /// The file or the commit, the object, the property and the value.
    columns: [String; 4],
    /// The asset and the object to go to.
    target: Option<(String, String)>,
}

#[derive(Default)]
pub(crate) struct Search {
    /// With what the rows are about.
    rows: Query<(u64, u64, Question), Result<(String, Vec<Row>)>>,
}

fn found(state: &Snapshot, terms: &Terms) -> Result<(String, Vec<Row>)> {
    let (project, mut find) = (state.project(), Find::default());
    let given = |text: &str| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
    find.name = given(&terms.name).map(|name| if name.contains(['*', '?']) { name } else { format!("*{name}*") });
    (find.component, find.conditions, find.all) =
        (given(&terms.component), given(&terms.condition).into_iter().collect(), true);
    let mut options = project.options().clone();
    options.progress = Default::default();
    let hits = butai_api::Session::new(project.root(), options).run(&find)?;
    let row = |hit: butai_api::find::Hit| {
        let value = hit.readable.or_else(|| match hit.value? {
            butai_api::show::Value::Text(text) => Some(text),
            _ => None,
        });
        let target = Some((hit.path.clone(), format!("&{}", hit.id)));
        Row { columns: [hit.path, hit.object, hit.property.unwrap_or_default(), value.unwrap_or_default()], target }
    };
    Ok((format!("{} in the saved files", look::count(hits.len(), "result")), hits.into_iter().map(row).collect()))
}

fn brief(value: Property<'_>, state: &Snapshot, content: &Content) -> String {
    match value.shape() {
        Shape::Text(text) => text.into(),
        Shape::Reference(target) => {
            super::inspector::target_name(state, content.scene(), target).unwrap_or_else(|| "Missing".into())
        }
        _ => value.children().take(4).map(|part| brief(part, state, content)).collect::<Vec<_>>().join(", "),
    }
}

fn history(state: &Snapshot, file: FileId, id: NodeId, path: Option<&PropertyPath>) -> Result<(String, Vec<Row>)> {
    let gone = || Error::new(ErrorKind::NotFound, "that object is no longer open");
    let file = state.file(file).ok_or_else(gone)?;
    let Content::Resolved(resolved) = &file.content else {
        return Err(Error::new(ErrorKind::Refused, "only saved scenes have a history"));
    };
    let (asset, object) = state.project().at_path(&file.path).zip(resolved.scene().get(id)).ok_or_else(gone)?;
    let said = |commit: &butai_project::Commit| {
        format!("{}  {}  {}", commit.date.get(..10).unwrap_or(&commit.date), commit.author, commit.subject)
    };
    let Some(path) = path.map(ToString::to_string) else {
        let row = |it: butai_review::history::Blamed<'_>| {
            let commit = it.commit.as_ref().map_or("not committed".into(), said);
            let commit = if it.is_certain { commit } else { format!("{commit}, or earlier") };
            Row {
                columns: [commit, it.object.path(), it.property, brief(it.value, state, &file.content)],
                target: None,
            }
        };
        let rows = blame(asset, resolved, object, None)?.into_iter().map(row).collect();
        return Ok((format!("Who last set each value of {}", object.path()), rows));
    };
    let mut rows = Vec::new();
    for entry in log(asset, Some(resolved), Some(object), Some(&path), MOST_COMMITS)? {
        for change in entry.file.shown(false) {
            let text = |it: &Option<String>| it.clone().unwrap_or_default();
            let value = match (&change.old, &change.new) {
                (Some(old), Some(new)) => format!("{old} to {new}"),
                _ => format!("{} {}", change.kind, text(&change.new)),
            };
            rows.push(Row {
                columns: [said(&entry.commit), text(&change.object), text(&change.property), value],
                target: None,
            });
        }
    }
    Ok((format!("{} to {path} of {}, newest first", look::count(rows.len(), "committed change"), object.path()), rows))
}

impl Search {
    pub fn ui(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        let mut terms =
            if let Some(Question::Find(terms)) = &ui_state.question { terms.clone() } else { Terms::default() };
        let mut is_typed = false;
        ui.horizontal(|ui| {
            let Terms { name, component, condition } = &mut terms;
            for (label, text, width) in
                [("Name", name, 140.0), ("Component", component, 140.0), ("Where", condition, 240.0)]
            {
                ui.weak(label);
                ui.allocate_ui(vec2(width, 20.0), |ui| {
                    let (response, typed) = look::field(
                        ui,
                        Id::unique(("search", label)),
                        text,
                        &format!("Search by {}", label.to_lowercase()),
                    );
                    is_typed |= typed.map(|typed| *text = typed).is_some();
                    if label == "Where" {
                        response.on_hover_text("A property, one of = != < <= > >= ~, and a value: m_Mass > 5");
                    }
                });
            }
        });
        if is_typed {
            ui_state.question = (terms != Terms::default()).then_some(Question::Find(terms));
        }
        let Some(question) = ui_state.question.clone() else {
            return look::vacant(ui, "Search all scenes and prefabs, or right-click a value in the Inspector");
        };
        let state = ui_state.snapshot.clone();
        let version =
            if let Question::History(file, ..) = question { state.file(file).map_or(0, |it| it.version) } else { 0 };
        let answer = self.rows.get(&ui_state.work, "Searching", (state.epoch, version, question.clone()), move |_| {
            match &question {
                Question::Find(terms) => found(&state, terms),
                Question::History(file, id, path) => history(&state, *file, *id, path.as_ref()),
            }
        });
        let (title, rows) = match answer.as_ref().filter(|(_, is_fresh)| *is_fresh).map(|(it, _)| &**it) {
            None => return look::vacant(ui, "Searching…"),
            Some(Err(error)) => return look::vacant(ui, &look::explained(error)),
            Some(Ok(answer)) => answer,
        };
        ui.weak(title);
        look::list(ui, "results", (rows.len(), ROW), None, |ui, at, rect| {
            let Row { columns: [place, object, property, value], target } = &rows[at];
            let response = look::row(ui, rect, at, &format!("{place}: {object} {property} {value}"), false);
            let (left, right) = rect.split_left_right_at_x(rect.left() + (rect.width() * 0.4).min(380.0));
            Pen::new(ui, left).text(place, if target.is_some() { DIM } else { AMBER });
            Pen::new(ui, right).text(object, TEXT).text(property, BLUE).text(value, GREEN);
            if let Some((path, object)) = target.as_ref().filter(|_| response.clicked()) {
                ui_state.open(path, Some(object));
            }
        });
    }
}
