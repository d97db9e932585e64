//! The resolved scene as a tree.

use std::ops::RangeInclusive;
use std::sync::Arc;

use butai_review::draft::{Action, Slot};
use butai_scene::{Change, Node, NodeId, Patch, Scene, Step, fold_name};
use eframe::egui::{Color32, Id, Key, Modifiers, Rect, Response, Sense, StrokeKind, Ui};
use foldhash::{HashMap, HashSet};

use crate::commands::{Command, Site};
use crate::look::{self, BLUE, DIM, Icon, Pen, RED, ROW, TEXT};
use crate::menus;
use crate::session::{FileId, OpenFile};
use crate::ui_state::{Dragged, UiState};
use crate::work::Query;

const INDENT: f32 = 13.0;

struct Row {
    id: NodeId,
    depth: usize,
    /// Absent without children.
    is_open: Option<bool>,
    is_active: bool,
}

/// The nodes whose folding differs from the start, when only the roots are open.
type Toggled = Arc<HashSet<NodeId>>;

#[derive(Default)]
pub(crate) struct Hierarchy {
    search: String,
    toggled: HashMap<FileId, Toggled>,
    folds: u64,
    /// The file last seen, with its versions that have the same rows.
    same_rows: Option<(FileId, RangeInclusive<u64>)>,
    rows: Query<(FileId, u64, u64, String), (FileId, Vec<Row>)>,
    renaming: Option<NodeId>,
    is_revealing: bool,
    /// The selection as a set, with the file and the count of selections that it is of.
    selected: ((FileId, u64), HashSet<NodeId>),
}

/// Without a search, the unfolded nodes and then the loose objects. With one, those whose name or component fits.
fn rows(scene: &Scene, toggled: &HashSet<NodeId>, search: &str) -> Vec<Row> {
    let search = fold_name(search.trim());
    let fits = |name: &str| fold_name(name).contains(&search);
    let (mut rows, mut above) = (Vec::new(), Vec::<(bool, bool)>::new());
    for node in scene.nodes() {
        above.truncate(node.depth());
        let (is_shown, is_active) = above.last().copied().unwrap_or((true, true));
        let (is_open, is_active) = (is_open(node, toggled), is_active && node.is_active());
        above.push((is_shown && is_open, is_active));
        if search.is_empty() && is_shown {
            let is_open = (node.subtree().len() > 1).then_some(is_open);
            rows.push(Row { id: node.id(), depth: node.depth(), is_open, is_active });
        } else if !search.is_empty()
            && (fits(node.name())
                || node.components().iter().any(|it| it.object_type().name().eq_ignore_ascii_case(&search)))
        {
            rows.push(Row { id: node.id(), depth: 0, is_open: None, is_active });
        }
    }
    let loose =
        scene.loose_objects().map(|it| it.object()).filter(|it| fits(it.name()) || fits(it.object_type().name()));
    rows.extend(loose.map(|it| Row { id: it.id(), depth: 0, is_open: None, is_active: scene.nodes().len() == 0 }));
    // The table of ids is built on first use, which must not be in a frame.
    rows.first().map(|row| scene.get(row.id));
    rows
}

/// Whether only values change on which [`rows`] does not depend.
fn keeps_rows(patch: &Patch) -> bool {
    let is_unlisted = |step: &Step| matches!(step, Step::Key(key, _) if key != "m_Name" && key != "m_IsActive");
    patch
        .changes()
        .iter()
        .all(|it| matches!(it, Change::Edit(_, edit) if edit.path().steps().first().is_some_and(is_unlisted)))
}

fn is_open(node: Node<'_>, toggled: &HashSet<NodeId>) -> bool {
    (node.depth() == 0) != toggled.contains(&node.id())
}

impl Hierarchy {
    pub fn ui(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        let Some(file) = ui_state.file() else { return look::vacant(ui, "Double-click a scene or prefab to open it") };
        let scene = file.content.scene();
        let field = look::search(ui, &mut self.search, "Search the scene", ui.available_width());
        if ui_state.asset.is_none() && std::mem::take(&mut ui_state.requests.search) {
            field.request_focus();
        }
        let selected = ui_state.node();
        let node = selected.and_then(|id| scene.get(id)?.node());
        let starts_renaming = ui_state.asset.is_none() && std::mem::take(&mut ui_state.requests.rename);
        if std::mem::take(&mut ui_state.requests.reveal_node) || starts_renaming {
            for above in std::iter::successors(node.and_then(Node::parent), |it| it.parent()) {
                self.set_open(file.id, above, true);
            }
            self.is_revealing = true;
        }
        if std::mem::take(&mut ui_state.requests.fold_instances) {
            let selected = ui_state.selection();
            let instances =
                selected.iter().filter_map(|id| scene.get(*id)?.node()).filter(|it| it.instance().is_some());
            instances.filter(|_| scene.roots().nth(1).is_some()).for_each(|it| self.set_open(file.id, it, false));
        }
        if let Some(node) = node.filter(|_| starts_renaming) {
            self.renaming = Some(node.id());
        }

        let (content, toggled, search) =
            (file.clone(), self.toggled.entry(file.id).or_default().clone(), self.search.clone());
        let key = (file.id, self.listed_version(&file), self.folds, self.search.clone());
        let found = self.rows.get(&ui_state.work, "Listing the scene", key, move |_| {
            (content.id, rows(content.content.scene(), &toggled, &search))
        });
        let Some((found, is_fresh)) = found.filter(|(it, _)| it.0 == file.id) else { return };
        let rows = &found.1;
        if ui_state.asset.is_none() && !ui.egui_wants_keyboard_input() && ui.is_enabled() {
            self.keys(ui, ui_state, rows, file.id, node);
        }
        let reveal = (is_fresh && std::mem::take(&mut self.is_revealing))
            .then(|| rows.iter().position(|it| Some(it.id) == ui_state.node()));

        // What was just made or clicked must not hide behind an earlier search.
        if reveal == Some(None) && selected.is_some() && !self.search.is_empty() {
            (self.search, self.is_revealing) = (String::new(), true);
            ui.request_repaint();
        }
        let ground = ui.interact(ui.available_rect_before_wrap(), ui.scope_id().with("ground"), Sense::CLICK);
        if self.selected.0 != (file.id, ui_state.selections) {
            self.selected = ((file.id, ui_state.selections), ui_state.selection().iter().copied().collect());
        }
        let mut target = None;
        look::list(ui, "hierarchy", (rows.len(), ROW), reveal.flatten(), |ui, at, rect| {
            target = self.row(ui, ui_state, scene, (rows, at), rect).or(target);
        });
        if ground.clicked() || ground.secondary_clicked() {
            ui_state.select(None);
        }
        ground.context_menu(|ui| {
            menus::item(ui, ui_state, Command::Paste);
            ui.separator();
            menus::presets(ui, ui_state, Site::InView);
        });
        let is_over = ui.rect_contains_pointer(ground.rect);
        if let Some(slot) = target.or(is_over.then(Slot::default)).filter(|_| ui.input(|it| it.pointer.any_released()))
        {
            match eframe::egui::DragAndDrop::take_payload::<Dragged>(ui.ctx()).as_deref() {
                Some(Dragged::Nodes { ids, .. }) if slot.parent.is_none_or(|parent| !ids.contains(&parent)) => {
                    ui_state.edit("Reparent", Action::ReparentAll(ids.clone(), slot));
                    let parent = slot.parent.and_then(|id| scene.get(id)?.node());
                    parent.into_iter().for_each(|parent| self.set_open(file.id, parent, true));
                }
                Some(Dragged::Asset { guid: Some(guid), .. }) => {
                    ui_state.edit("Add to scene", Action::Instantiate(*guid, slot, None));
                }
                _ => {}
            }
        }
    }

    /// The earliest version that is known to have the rows of this one, so that a move lists nothing again.
    fn listed_version(&mut self, file: &OpenFile) -> u64 {
        let is_same = |(id, versions): &(FileId, RangeInclusive<u64>)| {
            let is_next = versions.end() + 1 == file.version && file.patch.as_deref().is_some_and(keeps_rows);
            *id == file.id && (is_next || versions.contains(&file.version))
        };
        let first = self.same_rows.take().filter(is_same).map_or(file.version, |(_, versions)| *versions.start());
        self.same_rows = Some((file.id, first..=file.version));
        first
    }

    fn set_open(&mut self, file: FileId, node: Node<'_>, open: bool) {
        let toggled = self.toggled.entry(file).or_default();
        if is_open(node, toggled) != open {
            let toggled = Arc::make_mut(toggled);
            if !toggled.remove(&node.id()) {
                toggled.insert(node.id());
            }
            self.folds += 1;
        }
    }

    fn keys(&mut self, ui: &Ui, ui_state: &mut UiState, rows: &[Row], file: FileId, node: Option<Node<'_>>) {
        let pressed = |key| ui.input_mut(|it| it.consume_key(Modifiers::NONE, key));
        let step = isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp));
        if step != 0 {
            let at = rows
                .iter()
                .position(|it| Some(it.id) == ui_state.node())
                .map_or(0, |at| at.saturating_add_signed(step));
            ui_state.select(rows.get(at).or(rows.last()).map(|it| it.id));
            self.is_revealing = true;
        }
        let Some(node) = node else { return };
        if pressed(Key::ArrowRight) {
            self.set_open(file, node, true);
        } else if pressed(Key::ArrowLeft) {
            let is_unfolded = node.subtree().len() > 1 && is_open(node, self.toggled.entry(file).or_default());
            match node.parent().filter(|_| !is_unfolded) {
                Some(parent) => ui_state.select(Some(parent.id())),
                None => self.set_open(file, node, false),
            }
            self.is_revealing = true;
        }
    }

    /// Gives the slot that a drag points at, if it is over this row.
    fn row(
        &mut self,
        ui: &mut Ui,
        ui_state: &mut UiState,
        scene: &Scene,
        (rows, at): (&[Row], usize),
        rect: Rect,
    ) -> Option<Slot> {
        let (row, is_selected) = (&rows[at], self.selected.1.contains(&rows[at].id));
        let located = scene.get(row.id)?;
        let (object, node) = (located.object(), located.node());
        let name = if object.name().is_empty() && node.is_none() { object.object_type().name() } else { object.name() };
        let response = look::row(ui, rect, row.id, name, is_selected);
        let mut pen = Pen::new(ui, rect);
        pen.skip(row.depth as f32 * INDENT);
        if pen.fold(&response, name, row.is_open) {
            self.set_open(ui_state.active?, node?, row.is_open != Some(true));
        }
        let fade = |color: Color32| if row.is_active { color } else { color.gamma_multiply(0.55) };
        let (icon, tint) = node.map_or((Icon::Component, DIM), Icon::of_node);
        pen.icon(icon, fade(tint));
        let instance = node.and_then(Node::instance);
        let source = instance.and_then(|it| ui_state.snapshot.project().asset(it.source())).map(|it| it.path());
        if self.renaming == Some(row.id) {
            let rest = pen.rest;
            self.rename(ui, ui_state, row.id, name, rest);
        } else {
            let is_broken = instance.is_some_and(|it| it.problem().is_some());
            pen.text(
                name,
                fade(if is_broken {
                    RED
                } else if row.id.instance().is_some() {
                    BLUE
                } else {
                    TEXT
                }),
            );
            let above = node.and_then(Node::parent).filter(|_| !self.search.trim().is_empty()).map(Node::name);
            pen.text_in(&above.map_or(String::new(), |it| format!("in {it}")), look::small_font(), DIM);
        }
        if let Some(instance) = instance.filter(|_| response.hovered()) {
            let words = format!("An instance of {}", source.clone().unwrap_or_else(|| instance.source().to_string()));
            response.clone().on_hover_text(instance.problem().map_or(words.clone(), |it| format!("{words}\n{it}")));
        }
        if response.clicked() || (response.secondary_clicked() && !is_selected) {
            select(ui_state, rows, at, ui.input(|it| it.modifiers));
        }
        let node = node?;
        ui_state.requests.frame |= response.double_clicked();
        if response.drag_started() {
            let ids = if is_selected { ui_state.selection().to_vec() } else { vec![row.id] };
            let name = if ids.len() > 1 { look::count(ids.len(), "node") } else { name.into() };
            response.dnd_set_drag_payload(Dragged::Nodes { ids, name });
        }
        response.context_menu(|ui| menu(ui, ui_state, node, source.as_deref()));
        drop_slot(ui, &response, node, row.is_open == Some(true))
    }

    fn rename(&mut self, ui: &mut Ui, ui_state: &mut UiState, node: NodeId, name: &str, rect: Rect) {
        let id = Id::unique(("rename", node));
        if !ui.memory(|it| it.has_focus(id) || it.had_focus_last_frame(id)) {
            look::focus_field(ui, id, 0..name.chars().count());
        }
        let (response, typed) = look::field(&mut look::cell(ui, rect, id, false), id, name, "New name");
        if let Some(name) = typed {
            ui_state.edit("Rename", Action::Rename(node, name));
        }
        if response.lost_focus() {
            self.renaming = None;
        }
    }
}

/// With Ctrl a click adds or removes a node, and with Shift all from the last one to it.
fn select(ui_state: &mut UiState, rows: &[Row], at: usize, keys: Modifiers) {
    match rows.iter().position(|row| Some(row.id) == ui_state.node()).filter(|_| keys.shift) {
        Some(from) => {
            let between = rows[from.min(at)..=from.max(at)].iter().map(|row| row.id);
            let others =
                ui_state.selection().iter().copied().chain(between).filter(|id| *id != rows[at].id).collect::<Vec<_>>();
            ui_state.select_all([others, vec![rows[at].id]].concat());
        }
        None if keys.command => ui_state.toggle(rows[at].id),
        None => ui_state.select(Some(rows[at].id)),
    }
}

fn menu(ui: &mut Ui, ui_state: &mut UiState, node: Node<'_>, source: Option<&str>) {
    menus::of_selection(ui, ui_state, Site::BelowSelection);
    if let Some(parent) = node.parent()
        && ui.button("Move out of its parent").clicked()
    {
        let slot = Slot { parent: parent.parent().map(Node::id), before: None };
        ui_state.edit("Reparent", Action::ReparentAll(ui_state.selection().to_vec(), slot));
    }
    if ui.button("Copy path").clicked() {
        ui.copy_text(node.path());
    }
    if let Some(source) = source.filter(|source| ui.button(format!("Open {}", look::file_name(source))).clicked()) {
        ui_state.open(source, None);
    }
}

/// The edges of a row mean beside the node, and its middle inside it.
fn drop_slot(ui: &Ui, response: &Response, node: Node<'_>, is_open: bool) -> Option<Slot> {
    response.dnd_hover_payload::<Dragged>()?;
    let (rect, parent) = (response.rect, node.parent());
    let height = (ui.input(|it| it.pointer.latest_pos())?.y - rect.top()) / rect.height();
    let beside = |y, before| {
        ui.painter().hline(rect.left() + 18.0 + node.depth() as f32 * INDENT..=rect.right(), y, (2.0, BLUE));
        Slot { parent: parent.map(Node::id), before }
    };
    Some(if height < 0.25 {
        beside(rect.top(), Some(node.id()))
    } else if height > 0.75 && !is_open {
        let is_next = |it: &Node<'_>| it.position() > node.position();
        let next = parent.map_or_else(|| node.scene().roots().find(is_next), |it| it.children().find(is_next));
        beside(rect.bottom(), next.map(Node::id))
    } else {
        ui.painter().rect_stroke(rect, 3, (1.5, BLUE), StrokeKind::Inside);
        Slot { parent: Some(node.id()), before: None }
    })
}
