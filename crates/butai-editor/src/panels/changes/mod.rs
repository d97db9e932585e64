//! What differs from a git revision, and the conflicts that wait for a choice.

mod rows;

use butai_review::diff::{Difference, Kind};
use butai_review::driver::Maker;
use butai_review::merge::{Conflict, Side};
use butai_review::restore::Part;
use eframe::egui::{Button, Id, Rect, Ui};
use rows::{Dispute, Row};

use crate::look::{self, AMBER, BLUE, DIM, GREEN, Icon, Pen, RAISED, RED, SIDES, TEXT, VIOLET};
use crate::session::{FileId, OpenFile};
use crate::ui_state::{ConflictKey, UiState};
use crate::work::Query;

const LINE: f32 = 24.0;

#[derive(PartialEq)]
struct Asked {
    epoch: u64,
    looks: u64,
    revision: String,
    shows_noise: bool,
    drafts: Vec<(FileId, u64)>,
}

pub(crate) struct Changes {
    revision: String,
    shows_noise: bool,
    /// A commit changes no asset, so git is asked again whenever the window comes back into focus.
    looks: u64,
    rows: Query<Asked, (String, Vec<Row>)>,
}

impl Default for Changes {
    fn default() -> Self {
        Self { revision: "HEAD".into(), shows_noise: false, looks: 0, rows: Query::default() }
    }
}

impl Changes {
    pub fn look_again(&mut self) {
        self.looks += 1;
    }

    pub fn ui(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        ui.horizontal(|ui| {
            ui.weak("Against");
            ui.allocate_ui(eframe::egui::vec2(160.0, 20.0), |ui| {
                // A range has no single revision to restore from.
                let typed = look::field(ui, Id::unique("revision"), &self.revision, "Revision").1;
                typed
                    .into_iter()
                    .filter(|it| !it.trim().is_empty() && !it.contains(".."))
                    .for_each(|it| self.revision = it.trim().into());
            });
            ui.checkbox(&mut self.shows_noise, "Save noise");
        });
        let (state, revision, shows_noise) = (ui_state.snapshot.clone(), self.revision.clone(), self.shows_noise);
        let has_clash = |file: &OpenFile| file.draft.as_ref().is_some_and(|draft| draft.clash().is_some());
        let differing = state.files.iter().filter(|file| file.is_unsaved() || has_clash(file));
        let drafts = differing.map(|file| (file.id, file.version)).collect();
        let asked = Asked { epoch: state.epoch, looks: self.looks, revision: revision.clone(), shows_noise, drafts };
        let found = self.rows.get(&ui_state.work, "Comparing", asked, move |_| {
            (revision.clone(), rows::rows(&state, &revision, shows_noise))
        });
        let Some((found, is_fresh)) = found else { return look::vacant(ui, "Comparing…") };
        let (revision, rows) = &*found;
        match &rows[..] {
            [] => return look::vacant(ui, &format!("Nothing differs from {revision}")),
            [Row::Remark(remark)] => return look::vacant(ui, remark),
            _ => {}
        }
        // Rows that are out of date may name something else by now.
        let is_current = is_fresh && ui_state.is_settled();
        look::list(ui, "changes", (rows.len(), LINE), None, |ui, at, rect| {
            let mut line = Line { ui, ui_state, rect, at, is_current };
            match &rows[at] {
                Row::Remark(remark) => drop(Pen::new(line.ui, rect).icon(Icon::Warning, AMBER).text(remark, DIM)),
                Row::File { path, remark, can_restore } => line.file(revision, path, remark, *can_restore),
                Row::Change { path, change } => line.change(revision, path, change),
                Row::Disputed { path, dispute, left } => line.disputed(path, dispute, *left),
                Row::Conflict(dispute, path, conflict, makers) => line.conflict(dispute, path, conflict, makers),
            }
        });
    }
}

struct Line<'a> {
    ui: &'a mut Ui,
    ui_state: &'a mut UiState,
    /// What the buttons have left of the row.
    rect: Rect,
    at: usize,
    is_current: bool,
}

impl Line<'_> {
    fn button(&mut self, text: &str, subject: &str) -> bool {
        let mut cell = look::cell(self.ui, self.rect.shrink2(eframe::egui::vec2(8.0, 0.0)), (self.at, text), true);
        let response =
            cell.add_enabled(self.is_current, Button::new(text)).accessible_name(format!("{text} {subject}"));
        self.rect.max.x = response.rect.left() + 4.0;
        response.clicked()
    }

    fn band(&self) {
        self.ui.painter().rect_filled(self.rect.shrink2(eframe::egui::vec2(0.0, 1.0)), 3, RAISED);
    }

    fn file(&mut self, revision: &str, path: &str, remark: &str, can_restore: bool) {
        self.band();
        if can_restore && self.button("Restore file", path) {
            let (revision, path) = (revision.to_owned(), path.to_owned());
            self.ui_state.run("Restoring", move |session| session.restore(&revision, &path, Part::Asset));
        }
        let (icon, tint) = self
            .ui_state
            .snapshot
            .project()
            .at_path(path)
            .map_or((Icon::File, DIM), |it| Icon::of_asset(it.asset_type()));
        Pen::new(self.ui, self.rect).icon(icon, tint).text(path, TEXT).text(remark, DIM);
    }

    fn change(&mut self, revision: &str, path: &str, change: &Difference) {
        let subject = [&change.object, &change.property].into_iter().flatten().cloned().collect::<Vec<_>>().join(" ");
        let response = look::row(self.ui, self.rect, self.at, &format!("{} {subject}", change.kind), false);
        if response.clicked() && self.ui_state.snapshot.project().at_path(path).is_some() {
            self.ui_state.open(
                path,
                change.object.as_deref().filter(|_| change.kind != Kind::Removed || change.property.is_some()),
            );
        }
        if (change.id.is_some() || change.object.is_some()) && self.button("Restore", &subject) {
            let (revision, path, change) = (revision.to_owned(), path.to_owned(), change.clone());
            self.ui_state.run("Restoring", move |session| session.restore(&revision, &path, Part::Change(&change)));
        }
        let color = match change.kind {
            _ if change.noise.is_some() => DIM,
            Kind::Added => GREEN,
            Kind::Removed => RED,
            Kind::Changed => AMBER,
            _ => VIOLET,
        };
        let mut pen = Pen::new(self.ui, self.rect);
        Pen::new(self.ui, pen.skip(88.0).with_min_x(self.rect.left() + 20.0)).text(&change.kind.to_string(), color);
        let text = |it: &Option<String>| it.clone().unwrap_or_default();
        pen.text(&text(&change.object), TEXT).text(&text(&change.property), BLUE).text(&text(&change.old), RED);
        pen.text(if change.old.is_some() && change.new.is_some() { "to" } else { "" }, DIM)
            .text(&text(&change.new), GREEN);
        pen.text(&text(&change.detail), DIM).text(&change.noise.map(|it| format!("({it})")).unwrap_or_default(), DIM);
    }

    fn disputed(&mut self, path: &str, dispute: &Dispute, left: usize) {
        self.band();
        if let (Dispute::Merge(file), 0) = (dispute.clone(), left)
            && self.button("Mark as merged", path)
        {
            self.ui_state.run("Staging", move |session| session.mark_as_merged(&file));
        }
        if let (&Dispute::OpenMerge(file), 0) = (dispute, left)
            && self.button("Save", path)
        {
            self.ui_state.run("Saving", move |session| session.save(Some(file)));
        }
        let against = match dispute {
            Dispute::Draft(_) => "between your unsaved edits and the disk",
            Dispute::OpenMerge(_) if left == 0 => "left by a merge, once the file is saved",
            Dispute::OpenMerge(_) | Dispute::Merge(_) => "left by a merge",
        };
        let (icon, color) = if left > 0 { (Icon::Error, RED) } else { (Icon::Note, GREEN) };
        Pen::new(self.ui, self.rect)
            .icon(icon, color)
            .text(path, TEXT)
            .text(&format!("{} {against}", look::count(left, "conflict")), color);
    }

    fn conflict(&mut self, dispute: &Dispute, path: &str, conflict: &Conflict, makers: &[Option<Maker>; 2]) {
        let subject = format!("{} {}", conflict.object, conflict.property);
        let value = |side: Side| conflict.values[side].as_deref().unwrap_or("(nothing)");
        let all = format!(
            "{subject}\nbefore: {}\nours: {}\ntheirs: {}",
            conflict.values.base.as_deref().unwrap_or("(nothing)"),
            value(Side::Ours),
            value(Side::Theirs)
        );
        let is_shown = self.ui_state.file().is_some_and(|file| file.path == path)
            && self.ui_state.conflict().is_some_and(|it| ConflictKey::of(&it) == ConflictKey::of(conflict));
        if look::row(self.ui, self.rect, self.at, &format!("conflict {subject}"), is_shown).on_hover_text(all).clicked()
        {
            (self.ui_state.chosen_conflict, self.ui_state.requests.frame) = (Some(ConflictKey::of(conflict)), true);
            self.ui_state.open(path, None);
        }
        for (side, text) in [(Side::Theirs, "Theirs"), (Side::Ours, "Ours")] {
            if self.button(text, subject.trim()) {
                let (dispute, conflict) = (dispute.clone(), conflict.clone());
                self.ui_state.run("Settling", move |session| match dispute {
                    Dispute::Draft(file) | Dispute::OpenMerge(file) => session.settle(file, Some(&conflict), side),
                    Dispute::Merge(file) => session.resolve(&file, conflict, side),
                });
            }
        }
        let mut pen = Pen::new(self.ui, self.rect);
        Pen::new(self.ui, pen.skip(88.0).with_min_x(self.rect.left() + 20.0)).text(&conflict.kind.to_string(), RED);
        pen.text(&conflict.object, TEXT).text(&conflict.property, BLUE);
        for (side, ((name, color), maker)) in [Side::Ours, Side::Theirs].into_iter().zip(SIDES.into_iter().zip(makers))
        {
            let whose = maker.as_ref().map_or(String::new(), |it| format!(" ({})", it.author));
            pen.text(&format!("{}{whose}", name.to_lowercase()), DIM).text(value(side), color);
        }
    }
}
