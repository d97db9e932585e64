//! What menus and shortcuts ask for, and how it is done.

use butai_review::assets::Blank;
use butai_review::draft::{Action, Slot};
use butai_scene::{Node, NodeId, PropertyPath, Step};
use butai_unity::objects::Preset;
use butai_unity::schema::field;
use eframe::egui::Ui;
use glam::Vec3;

use crate::Editor;
use crate::dialogs::Dialog;
use crate::layout::{Tab, Tool};
use crate::ui_state::UiState;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Command {
    New(Blank),
    NewComponent,
    Import,
    Save,
    CloseFile,
    Refresh,
    Listen,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    PasteAsChild,
    Duplicate,
    Rename,
    Delete,
    SelectAll,
    Deselect,
    Find,
    Create(Preset, Site),
    Group,
    MakePrefab,
    AddComponent,
    ToggleActive,
    MoveToView,
    AlignWithView,
    Frame,
    Play,
    Use(Tool),
    ToggleSpace,
    TogglePivot,
    Show(Tab),
}

/// Where a new node goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Site {
    /// What the viewport looks at.
    InView,
    At(Vec3),
    BelowSelection,
}

impl UiState {
    pub fn can(&self, command: Command) -> bool {
        let is_editable = self.file().is_some_and(|it| it.is_editable_hierarchy());
        let has_nodes = || self.asset.is_none() && is_editable && self.node().is_some();
        match command {
            Command::New(_) | Command::NewComponent | Command::Import | Command::Listen | Command::Show(_)
                if self.stand_in.is_some() =>
            {
                false
            }
            Command::Frame if self.has_recording => true,
            Command::Save => self.snapshot.files.iter().any(|it| it.is_unsaved()),
            Command::NewComponent => !self.snapshot.project().is_unity(),
            Command::CloseFile | Command::Frame | Command::SelectAll => self.active.is_some(),
            Command::Undo => self.snapshot.undo.is_some(),
            Command::Redo => self.snapshot.redo.is_some(),
            Command::Rename => self.asset.is_some() || self.node().is_some(),
            Command::Deselect => self.node().is_some(),
            Command::Paste => is_editable && self.clip.is_some(),
            Command::PasteAsChild => has_nodes() && self.clip.is_some(),
            Command::Create(_, Site::InView | Site::At(_)) => is_editable,
            // In a file that can only be looked at, this says why.
            Command::Delete => self.asset.is_none() && self.node().is_some(),
            Command::Create(_, Site::BelowSelection)
            | Command::Cut
            | Command::Copy
            | Command::Duplicate
            | Command::Group
            | Command::MakePrefab
            | Command::AddComponent
            | Command::ToggleActive
            | Command::MoveToView
            | Command::AlignWithView => has_nodes(),
            Command::Play => self.has_recording,
            _ => true,
        }
    }

    fn copy(&mut self, ui: &Ui, nodes: &[NodeId]) {
        let Some(file) = self.file() else { return };
        self.clip = file.draft.as_ref().map(|draft| draft.copy(nodes));
        // The window reports Ctrl+V only while the system's clipboard holds a text.
        let names: Vec<_> =
            nodes.iter().filter_map(|id| file.content.scene().get(*id)).map(|it| it.object().name()).collect();
        ui.copy_text(format!("{}\n", names.join("\n")));
        self.status = format!("Copied {}", crate::look::count(nodes.len(), "node"));
    }
}

impl Editor {
    pub(crate) fn obey(&mut self, ui: &Ui, command: Command) {
        let ui_state = &mut self.ui_state;
        // What a field has just handed over is not in the snapshot yet.
        if command != Command::Save && !ui_state.can(command) {
            return;
        }
        let (file, nodes) = (ui_state.file(), ui_state.selection().to_vec());
        let node = file.as_ref().zip(ui_state.node()).and_then(|(file, id)| file.content.scene().get(id)?.node());
        let below = |parent: Option<Node<'_>>| Slot { parent: parent.map(Node::id), before: None };
        match command {
            Command::New(blank) => ui_state.dialog = Some(Dialog::new_asset(blank, ui_state)),
            Command::NewComponent => ui_state.dialog = Some(Dialog::new_component("", Vec::new())),
            Command::Import => ui_state.dialog = Some(Dialog::import(ui_state)),
            Command::MakePrefab => {
                let name = node.filter(|_| nodes.len() == 1).map_or("Group", Node::name);
                ui_state.dialog = Some(Dialog::make_prefab(name, nodes, ui_state));
            }
            Command::Save => drop(ui_state.run("Saving", |session| session.save(None))),
            Command::CloseFile => ui_state.requests.close_file = ui_state.active,
            Command::Refresh => drop(ui_state.run("Looking for changes", |session| session.reload(true))),
            Command::Listen => _ = ui_state.run("Listening", |session| session.listen(None)),
            Command::Quit => self.closing.quit(),
            Command::Undo => drop(ui_state.run("Undoing", |session| session.retrace(false))),
            Command::Redo => drop(ui_state.run("Redoing", |session| session.retrace(true))),
            Command::Copy => ui_state.copy(ui, &nodes),
            Command::Cut => {
                ui_state.copy(ui, &nodes);
                ui_state.edit("Cut", Action::DeleteAll(nodes));
            }
            Command::Paste | Command::PasteAsChild => {
                let slot = below(if command == Command::Paste { node.and_then(Node::parent) } else { node });
                ui_state
                    .clip
                    .clone()
                    .into_iter()
                    .for_each(|clip| _ = ui_state.edit("Paste", Action::Paste(clip, slot)));
            }
            Command::Duplicate => _ = ui_state.edit("Duplicate", Action::Duplicate(nodes)),
            Command::Delete => _ = ui_state.edit("Delete", Action::DeleteAll(nodes)),
            Command::Group => _ = ui_state.edit("Group", Action::Group(nodes)),
            Command::Create(preset, site) => {
                let (slot, at) = match site {
                    Site::InView => (Slot::default(), self.viewport.target(ui_state)),
                    Site::At(point) => (Slot::default(), Some(point)),
                    Site::BelowSelection => (below(node), None),
                };
                ui_state.edit(&format!("Create {}", preset.name()), Action::Create(preset, slot, at.map(Into::into)));
            }
            Command::AddComponent => (ui_state.requests.add_component, ui_state.layout.shows_inspector) = (true, true),
            Command::ToggleActive => {
                let path = PropertyPath::from_iter([Step::Key(field::IS_ACTIVE.into(), 0)]);
                let typed = u8::from(!node.is_some_and(Node::is_active)).to_string();
                let set = |id| Action::Set(id, path.clone(), typed.clone(), Default::default());
                ui_state.edit("Switch on or off", Action::Several(nodes.into_iter().map(set).collect()));
            }
            Command::MoveToView => self.viewport.bring_selection(ui_state, false),
            Command::AlignWithView => self.viewport.bring_selection(ui_state, true),
            Command::SelectAll => {
                ui_state.select_all(file.iter().flat_map(|it| it.content.scene().nodes()).map(Node::id).collect());
            }
            Command::Deselect => ui_state.select(None),
            Command::Rename if ui_state.asset.is_some() => {
                (ui_state.requests.rename, ui_state.layout.shows_inspector) = (true, true)
            }
            Command::Rename => (ui_state.requests.rename, ui_state.layout.shows_hierarchy) = (true, true),
            Command::Find => {
                ui_state.requests.search = true;
                if ui_state.asset.is_some() || ui_state.active.is_none() {
                    ui_state.layout.show(Tab::Assets)
                } else {
                    ui_state.layout.shows_hierarchy = true
                }
            }
            Command::Frame => ui_state.requests.frame = true,
            Command::Play => self.timeline.toggle(),
            Command::Use(tool) => ui_state.layout.tool = tool,
            Command::ToggleSpace => ui_state.layout.is_local ^= true,
            Command::TogglePivot => ui_state.layout.is_centred ^= true,
            Command::Show(tab) => ui_state.layout.show(tab),
        }
        ui.request_repaint();
    }
}
