//! The project's folders, and the files in them as tiles.

pub(crate) mod details;
mod relations;
mod sound;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use butai_project::{Asset, AssetType, Filter, Project, Result};
use butai_review::assets::Blank;
use eframe::egui::{
    Align, Color32, ComboBox, Frame, Layout, Panel, Rect, Response, Sense, Slider, StrokeKind, Ui, pos2, vec2,
};

use crate::commands::Command;
use crate::look::{self, BAR, BLUE, DIM, Icon, Pen, ROW, TEXT};
use crate::menus;
use crate::ui_state::{Dragged, UiState};
use crate::work::Query;

const SORTS: [&str; 11] =
    ["scene", "prefab", "model", "material", "texture", "audio", "effect", "animation", "shader", "script", "other"];

/// Paths, sorted so that all below a folder stand together.
struct Listing {
    files: Vec<String>,
    /// With a final `/`.
    folders: Vec<String>,
}

impl Listing {
    fn of(project: &Project) -> Self {
        let (mut files, mut folders) = (Vec::new(), BTreeSet::new());
        for asset in project.files() {
            let is_folder = asset.asset_type() == AssetType::Folder;
            let path = asset.path() + if is_folder { "/" } else { "" };
            for (end, _) in path.rmatch_indices('/') {
                if folders.contains(&path[..=end]) || !folders.insert(path[..=end].to_owned()) {
                    break;
                }
            }
            files.extend((!is_folder).then_some(path));
        }
        files.sort_unstable();
        Self { files, folders: folders.into_iter().collect() }
    }
}

fn below(paths: &[String], folder: &str) -> Range<usize> {
    let start = paths.partition_point(|it| it.as_str() < folder);
    start..start + paths[start..].partition_point(|it| it.starts_with(folder))
}

/// The folders that are in sight, each with whether it has any inside.
fn tree(folders: &[String], open: &BTreeSet<String>) -> Vec<(String, bool)> {
    let (mut rows, mut at) = (Vec::new(), 0);
    while let Some(folder) = folders.get(at) {
        let end = below(folders, folder).end;
        rows.push((folder.clone(), end > at + 1));
        at = if open.contains(folder) { at + 1 } else { end };
    }
    rows
}

/// `l:NAME` asks for a label, and the rest is part of a path or address, or a glob.
fn search(project: &Project, text: &str, sort: Option<&str>) -> Result<Vec<String>> {
    let (labels, words): (Vec<_>, Vec<_>) = text.split_whitespace().partition(|it| it.starts_with("l:"));
    let mut filter = Filter::default();
    filter.pattern = Some(words.join(" ")).filter(|it| !it.is_empty());
    (filter.label, filter.asset_type) = (labels.first().map(|it| it[2..].into()), sort.map(Into::into));
    let by_guid = text.trim().parse().ok().and_then(|guid| project.asset(guid));
    let found = project.list(&filter)?.into_iter().chain(by_guid).filter(|it| it.asset_type() != AssetType::Folder);
    Ok(found.map(Asset::path).collect())
}

pub(crate) struct Assets {
    search: String,
    sort: Option<&'static str>,
    /// With a final `/`, or empty for all.
    folder: String,
    open: Arc<BTreeSet<String>>,
    listing: Query<u64, (u64, Listing)>,
    tree: Query<(u64, Arc<BTreeSet<String>>), Vec<(String, bool)>>,
    found: Query<(u64, String, Option<&'static str>), Result<Vec<String>>>,
}

impl Assets {
    pub fn new(project: &Project) -> Self {
        let folder = if project.root().join("Assets").is_dir() { "Assets/" } else { "" }.to_owned();
        let open = Arc::new([folder.clone()].into());
        Self {
            search: String::new(),
            sort: None,
            folder,
            open,
            listing: Query::default(),
            tree: Query::default(),
            found: Query::default(),
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        ui_state.shown_folder.clone_from(&self.folder);
        let state = ui_state.snapshot.clone();
        let listing = self
            .listing
            .get(&ui_state.work, "Listing assets", state.epoch, move |_| (state.epoch, Listing::of(state.project())));
        let Some((listing, is_fresh)) = listing else { return };
        let folders =
            Panel::left(("folders", ui_state.layout.generation)).default_size(190.0).size_range(120.0..=500.0);
        folders.frame(Frame::NONE.inner_margin(vec2(4.0, 0.0))).show(ui, |ui| {
            self.folders(ui, ui_state, &listing);
            ui.take_available_space();
        });

        let mut found = None;
        if !self.search.trim().is_empty() || self.sort.is_some() {
            let (state, text, sort) = (ui_state.snapshot.clone(), self.search.clone(), self.sort);
            found = self.found.get(&ui_state.work, "Searching", (state.epoch, text.clone(), sort), move |_| {
                search(state.project(), &text, sort)
            });
        }
        let paths = match found.as_ref().map(|(found, _)| &**found) {
            Some(found) => found.as_deref().unwrap_or_default(),
            None => &listing.1.files[below(&listing.1.files, &self.folder)],
        };
        let mut reveal = None;
        if let Some(path) = ui_state.asset.as_ref().filter(|_| is_fresh && ui_state.requests.reveal_asset) {
            reveal = paths.binary_search(path).ok();
            let folder = &path[..path.rfind('/').map_or(0, |at| at + 1)];
            if reveal.is_none() && (found.is_some() || self.folder != folder) {
                (self.folder, self.search, self.sort) = (folder.into(), String::new(), None);
                Arc::make_mut(&mut self.open)
                    .extend(folder.match_indices('/').map(|(end, _)| folder[..=end].to_owned()));
                ui.request_repaint();
            } else {
                ui_state.requests.reveal_asset = false;
            }
        }
        Frame::NONE.inner_margin(vec2(6.0, 0.0)).show(ui, |ui| {
            self.toolbar(ui, ui_state, paths.len(), found.is_some());
            ui.interact(ui.available_rect_before_wrap(), ui.scope_id().with("ground"), Sense::CLICK)
                .context_menu(|ui| making(ui, ui_state));
            match found.as_ref().map(|(found, _)| &**found) {
                Some(Err(error)) => look::vacant(ui, &look::explained(error)),
                _ if paths.is_empty() => look::vacant(
                    ui,
                    if found.is_some() { "No files" } else { "No files yet. Drop some on the window, or use New" },
                ),
                _ => tiles(ui, ui_state, paths, reveal),
            }
        });
    }

    fn toolbar(&mut self, ui: &mut Ui, ui_state: &mut UiState, count: usize, is_search: bool) {
        ui.horizontal(|ui| {
            let field = look::search(ui, &mut self.search, "Search assets", 240.0);
            if (ui_state.asset.is_some() || ui_state.active.is_none()) && std::mem::take(&mut ui_state.requests.search)
            {
                field.request_focus();
            }
            field.on_hover_text("Part of a path or address, a glob, a GUID, or l:label");
            let sorts = ComboBox::from_id_salt("sort").height(400.0).selected_text(self.sort.unwrap_or("all types"));
            let sorts = sorts.show_ui(ui, |ui| {
                for sort in [None].into_iter().chain(SORTS.map(Some)) {
                    ui.selectable_value(&mut self.sort, sort, sort.unwrap_or("all types"));
                }
            });
            sorts.response.accessible_name("Type of asset");
            ui.menu_button("New", |ui| making(ui, ui_state));
            let place =
                if is_search || self.folder.is_empty() { "the project" } else { self.folder.trim_end_matches('/') };
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.add(Slider::new(&mut ui_state.layout.tile, 40.0..=160.0).show_value(false))
                    .accessible_name("Size of tiles");
                Pen::new(ui, ui.available_rect_before_wrap())
                    .text(&format!("{} in {place}", look::count(count, "file")), DIM);
            });
        });
    }

    fn folders(&mut self, ui: &mut Ui, ui_state: &mut UiState, listing: &Arc<(u64, Listing)>) {
        let (all, open) = (listing.clone(), self.open.clone());
        let rows = self
            .tree
            .get(&ui_state.work, "Listing folders", (all.0, open.clone()), move |_| tree(&all.1.folders, &open));
        let Some((rows, _)) = rows else { return };
        look::list(ui, "folders", (rows.len(), ROW), None, |ui, at, rect| {
            let (folder, has_more) = &rows[at];
            let path = folder.trim_end_matches('/');
            let name = look::file_name(path);
            let response = look::row(ui, rect, folder, &format!("{name}/"), self.folder == *folder);
            let mut pen = Pen::new(ui, rect);
            pen.skip(path.matches('/').count() as f32 * 13.0);
            if pen.fold(&response, folder, has_more.then(|| self.open.contains(folder))) || response.double_clicked() {
                let open = Arc::make_mut(&mut self.open);
                if !open.remove(folder) {
                    open.insert(folder.clone());
                }
            }
            pen.icon(Icon::Folder, DIM).text(name, TEXT);
            if response.clicked() {
                (self.folder, self.search, self.sort) = (folder.clone(), String::new(), None);
            }
            menu(&response, ui_state, path, false);
            response.dnd_set_drag_payload(Dragged::Asset { path: path.into(), guid: None });
            let is_elsewhere = |from: &str| from != path && from.strip_prefix(folder) != Some(look::file_name(from));
            if let Some(Dragged::Asset { path: from, .. }) = response.dnd_hover_payload::<Dragged>().as_deref()
                && is_elsewhere(from)
            {
                ui.painter().rect_stroke(rect, 3, (1.5, BLUE), StrokeKind::Inside);
                if response.dnd_release_payload::<Dragged>().is_some() {
                    let (from, to) = (from.clone(), path.to_owned());
                    ui_state.run("Moving", move |session| session.move_asset(&from, &to));
                }
            }
        });
    }
}

fn making(ui: &mut Ui, ui_state: &mut UiState) {
    let new = [Blank::Scene, Blank::Prefab, Blank::Material].map(Command::New);
    new.into_iter()
        .chain([Command::NewComponent, Command::Import])
        .for_each(|command| menus::item(ui, ui_state, command));
}

fn menu(response: &Response, ui_state: &mut UiState, path: &str, is_file: bool) {
    response.context_menu(|ui| {
        if is_file && ui.button("Open").clicked() {
            ui_state.open(path, None);
        }
        if ui.button("Rename or move").clicked() {
            (ui_state.asset, ui_state.requests.rename, ui_state.layout.shows_inspector) =
                (Some(path.into()), true, true);
        }
        if ui.button("Copy path").clicked() {
            ui.copy_text(path.into());
        }
    });
}

fn tiles(ui: &mut Ui, ui_state: &mut UiState, paths: &[String], reveal: Option<usize>) {
    let state = ui_state.snapshot.clone();
    let size = vec2(ui_state.layout.tile + 28.0, ui_state.layout.tile + 28.0);
    let columns = ((ui.available_width() / size.x) as usize).max(1);
    look::list(
        ui,
        "tiles",
        (paths.len().div_ceil(columns), size.y),
        reveal.map(|at| at / columns),
        |ui, line, rect| {
            for (column, path) in paths[line * columns..].iter().take(columns).enumerate() {
                let Some(asset) = state.project().at_path(path) else { continue };
                let rect = Rect::from_min_size(rect.min + vec2(column as f32 * size.x, 0.0), size).shrink(1.0);
                let response = look::row(ui, rect, path, asset.name(), ui_state.asset.as_ref() == Some(path));
                let side = ui_state.layout.tile;
                let frame =
                    Rect::from_center_size(pos2(rect.center().x, rect.top() + 4.0 + side / 2.0), vec2(side, side));
                portrait(ui, ui_state, asset, frame);
                if asset.address().is_some() {
                    ui.painter().circle_filled(frame.right_top() + vec2(-6.0, 6.0), 3.0, look::AMBER);
                }
                let name =
                    ui.painter().layout_job(look::one_line(asset.name(), look::small_font(), TEXT, size.x - 6.0));
                ui.painter().galley(pos2(rect.center().x - name.size().x / 2.0, frame.bottom() + 4.0), name, TEXT);
                if response.double_clicked() {
                    ui_state.open(path, None);
                } else if response.clicked() {
                    ui_state.asset = Some(path.clone());
                }
                response.dnd_set_drag_payload(Dragged::Asset { path: path.clone(), guid: asset.guid() });
                menu(&response, ui_state, path, true);
                response.on_hover_ui(|ui| {
                    ui.label(path);
                    asset
                        .address()
                        .into_iter()
                        .for_each(|it| drop(ui.colored_label(look::AMBER, format!("address: {it}"))));
                });
            }
        },
    );
}

/// The asset's thumbnail, or else the icon of its type.
fn portrait(ui: &Ui, ui_state: &mut UiState, asset: Asset<'_>, frame: Rect) {
    let (painter, (icon, tint)) = (ui.painter(), Icon::of_asset(asset.asset_type()));
    painter.rect_filled(frame, 4, BAR);
    match ui_state.thumbnails.get(&ui_state.snapshot, asset) {
        Some(texture) => {
            let size =
                texture.resolution_vec2() * (frame.size().min_elem() - 4.0) / texture.resolution_vec2().max_elem();
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            painter.image(texture.id(), Rect::from_center_size(frame.center(), size), whole, Color32::WHITE);
            icon.paint(painter, Rect::from_center_size(frame.left_bottom() + vec2(9.0, -9.0), vec2(11.0, 11.0)), tint);
        }
        None => icon.paint(painter, frame.shrink(frame.size().min_elem() * 0.29), tint.gamma_multiply(0.8)),
    }
}
