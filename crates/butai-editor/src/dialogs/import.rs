//! Choosing files outside the project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use butai_project::{Error, ErrorKind};
use eframe::egui::{Id, TextEdit, Ui, vec2};

use super::Job;
use crate::look::{self, DIM, Icon, Pen, ROW, TEXT};
use crate::ui_state::UiState;
use crate::work::Query;

/// Folders first, each with whether it is a file.
type Listing = std::io::Result<Vec<(bool, String)>>;

pub(super) struct Browser {
    folder: PathBuf,
    listing: Query<PathBuf, Listing>,
    chosen: BTreeSet<PathBuf>,
    /// From the project's root.
    into: String,
}

fn list(folder: &Path) -> Listing {
    let entries = std::fs::read_dir(folder)?
        .map(|entry| entry.map(|it| (!it.path().is_dir(), it.file_name().to_string_lossy().into_owned())));
    let mut entries = entries.collect::<std::io::Result<Vec<_>>>()?;
    entries.retain(|(_, name)| !name.starts_with('.') && !name.ends_with(".meta"));
    entries.sort_by_cached_key(|(is_file, name)| (*is_file, name.to_lowercase()));
    Ok(entries)
}

impl Browser {
    pub fn new(folder: &Path, into: String) -> Self {
        Self { folder: folder.into(), listing: Query::default(), chosen: BTreeSet::new(), into }
    }

    fn enter(&mut self, folder: PathBuf) {
        (self.folder, self.chosen) = (folder, BTreeSet::new());
    }

    /// Whether a file was double-clicked.
    pub fn ui(&mut self, ui: &mut Ui, ui_state: &UiState) -> bool {
        ui.horizontal(|ui| {
            if ui.button("Up").clicked() {
                self.enter(self.folder.parent().unwrap_or(&self.folder).into());
            }
            if let Some(typed) =
                look::field(ui, Id::unique("import from"), &self.folder.to_string_lossy(), "Folder to import from").1
            {
                let typed = self.folder.join(typed.trim());
                self.enter(typed.parent().filter(|_| typed.is_file()).unwrap_or(&typed).into());
                self.chosen.extend(typed.is_file().then_some(typed));
            }
        });
        let (folder, mut is_confirmed) = (self.folder.clone(), false);
        let listing = self.listing.get(&ui_state.work, "Listing files", folder.clone(), move |_| list(&folder));
        ui.allocate_ui(vec2(ui.available_width(), 13.0 * ROW), |ui| {
            match listing.as_ref().filter(|it| it.1).map(|it| &*it.0) {
                None => look::vacant(ui, ""),
                Some(Err(error)) => look::vacant(ui, &error.to_string()),
                Some(Ok(entries)) => look::list(ui, "files", (entries.len(), ROW), None, |ui, at, rect| {
                    let ((is_file, name), path) = (&entries[at], self.folder.join(&entries[at].1));
                    let response = look::row(ui, rect, name, &format!("Import {name}"), self.chosen.contains(&path));
                    Pen::new(ui, rect).icon(if *is_file { Icon::File } else { Icon::Folder }, DIM).text(name, TEXT);
                    if response.double_clicked() && !is_file {
                        self.enter(path);
                    } else if response.double_clicked() {
                        self.chosen.insert(path);
                        is_confirmed = true;
                    } else if response.clicked() && !self.chosen.remove(&path) {
                        self.chosen.insert(path);
                    }
                }),
            }
        });
        ui.weak("Click files or folders to choose them. What a model needs, such as its textures, comes with it.");
        ui.horizontal(|ui| {
            ui.label("Into");
            ui.add(TextEdit::singleline(&mut self.into).desired_width(f32::INFINITY))
                .accessible_name("Folder to import into");
        });
        is_confirmed
    }

    pub fn job(&self, ui_state: &mut UiState) -> Job {
        ui_state.layout.imported_from = Some(self.folder.clone());
        let (sources, into): (Vec<_>, _) = (self.chosen.iter().cloned().collect(), self.into.clone());
        Box::new(move |session| match sources.is_empty() {
            true => Err(Error::new(ErrorKind::Refused, "nothing is chosen").with_hint("click a file or folder")),
            false => session.import(&sources, &into),
        })
    }
}
