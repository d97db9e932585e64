//! The menu bar, the context menus of nodes, and their shortcuts, which are Unity's where it has one.

use butai_review::assets::Blank;
use butai_unity::objects::Preset;
use eframe::egui::{Button, Event, Key, KeyboardShortcut, MenuBar, Modifiers, Ui};

use crate::commands::{Command, Site};
use crate::layout::{Tab, Tool};
use crate::ui_state::UiState;

const fn keys(modifiers: Modifiers, key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(modifiers, key))
}

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);
const ALT_SHIFT: Modifiers = Modifiers::ALT.plus(Modifiers::SHIFT);

/// The menu, the name and the keys.
const COMMANDS: &[(&str, &str, Command, Option<KeyboardShortcut>)] = &[
    ("File", "New scene…", Command::New(Blank::Scene), keys(CTRL, Key::N)),
    ("File", "New prefab…", Command::New(Blank::Prefab), None),
    ("File", "New material…", Command::New(Blank::Material), None),
    ("File", "New component…", Command::NewComponent, None),
    ("File", "Import…", Command::Import, keys(CTRL, Key::I)),
    ("File", "Save all", Command::Save, keys(CTRL, Key::S)),
    ("File", "Close file", Command::CloseFile, keys(CTRL, Key::W)),
    ("File", "Look for changes", Command::Refresh, keys(PLAIN, Key::F5)),
    ("File", "Listen for Maya or Blender", Command::Listen, keys(CTRL, Key::L)),
    ("File", "Quit", Command::Quit, keys(CTRL, Key::Q)),
    ("Edit", "Undo", Command::Undo, keys(CTRL, Key::Z)),
    ("Edit", "Redo", Command::Redo, keys(CTRL, Key::Y)),
    ("", "", Command::Redo, keys(CTRL_SHIFT, Key::Z)),
    ("Edit", "Cut", Command::Cut, keys(CTRL, Key::X)),
    ("Edit", "Copy", Command::Copy, keys(CTRL, Key::C)),
    ("Edit", "Paste", Command::Paste, keys(CTRL, Key::V)),
    ("Edit", "Paste as child", Command::PasteAsChild, keys(CTRL_SHIFT, Key::V)),
    ("Edit", "Duplicate", Command::Duplicate, keys(CTRL, Key::D)),
    ("Edit", "Rename", Command::Rename, keys(PLAIN, Key::F2)),
    ("Edit", "Delete", Command::Delete, keys(PLAIN, Key::Delete)),
    ("Edit", "Select all", Command::SelectAll, keys(CTRL, Key::A)),
    ("Edit", "Deselect", Command::Deselect, keys(Modifiers::SHIFT, Key::D)),
    ("Edit", "Find", Command::Find, keys(CTRL, Key::F)),
    ("", "Empty", Command::Create(Preset::Empty, Site::InView), keys(CTRL_SHIFT, Key::N)),
    ("", "Empty", Command::Create(Preset::Empty, Site::BelowSelection), keys(ALT_SHIFT, Key::N)),
    ("Object", "Add component…", Command::AddComponent, keys(CTRL_SHIFT, Key::A)),
    ("Object", "Group", Command::Group, keys(CTRL_SHIFT, Key::G)),
    ("Object", "Make prefab…", Command::MakePrefab, None),
    ("Object", "Switch on or off", Command::ToggleActive, keys(ALT_SHIFT, Key::A)),
    ("Object", "Move to view", Command::MoveToView, keys(CTRL.plus(Modifiers::ALT), Key::F)),
    ("Object", "Align with view", Command::AlignWithView, keys(CTRL_SHIFT, Key::F)),
    ("View", "Frame the selection", Command::Frame, keys(PLAIN, Key::F)),
    ("View", "Play or pause", Command::Play, keys(PLAIN, Key::Space)),
    ("View", "Assets", Command::Show(Tab::Assets), keys(CTRL, Key::Num1)),
    ("View", "Problems", Command::Show(Tab::Problems), keys(CTRL, Key::Num2)),
    ("View", "Changes", Command::Show(Tab::Changes), keys(CTRL, Key::Num3)),
    ("View", "Timeline", Command::Show(Tab::Timeline), keys(CTRL, Key::Num4)),
    ("View", "Search", Command::Show(Tab::Search), keys(CTRL, Key::Num5)),
    ("", "", Command::Use(Tool::Look), keys(PLAIN, Key::Q)),
    ("", "", Command::Use(Tool::Move), keys(PLAIN, Key::W)),
    ("", "", Command::Use(Tool::Rotate), keys(PLAIN, Key::E)),
    ("", "", Command::Use(Tool::Scale), keys(PLAIN, Key::R)),
    ("", "", Command::ToggleSpace, keys(PLAIN, Key::X)),
    ("", "", Command::TogglePivot, keys(PLAIN, Key::Z)),
];

/// Queues the commands whose keys were pressed. While text is typed, the field keeps the keys that mean something to it.
pub(crate) fn shortcuts(ui: &Ui, ui_state: &mut UiState) {
    if ui.memory(|it| it.top_modal_layer().is_some()) {
        return;
    }
    let is_typing = ui.text_edit_focused();
    let is_free = |command, keys: &KeyboardShortcut| {
        use Command::{Copy, Cut, Paste, PasteAsChild, Redo, SelectAll, Undo};
        let is_fields = matches!(command, Undo | Redo | Cut | Copy | Paste | PasteAsChild | SelectAll);
        (!is_typing || (keys.modifiers.command && !is_fields)) && (command != Command::Play || ui_state.has_recording)
    };
    let mut usable: Vec<_> =
        COMMANDS.iter().filter_map(|it| Some((it.2, it.3?))).filter(|(it, keys)| is_free(*it, keys)).collect();
    // Keys without Shift or Alt would also answer to those with.
    usable.sort_by_key(|(_, keys)| !(keys.modifiers.shift || keys.modifiers.alt));
    let mut pressed: Vec<_> =
        usable.into_iter().filter(|(_, keys)| ui.input_mut(|it| it.consume_shortcut(keys))).map(|it| it.0).collect();
    // A window turns the keys of the clipboard into events of their own.
    ui.input(|input| {
        pressed.extend(input.events.iter().filter(|_| !is_typing).filter_map(|event| match event {
            Event::Cut => Some(Command::Cut),
            Event::Copy => Some(Command::Copy),
            Event::Paste(_) => Some(if input.modifiers.shift { Command::PasteAsChild } else { Command::Paste }),
            _ => None,
        }));
    });
    pressed.dedup();
    // Leaving the field makes it hand over its text first, so that this is saved too.
    if is_typing && !pressed.is_empty() {
        ui.memory_mut(|it| it.stop_text_input());
    }
    ui_state.commands.extend(pressed);
}

/// The entry of a menu for one command.
pub(crate) fn item(ui: &mut Ui, ui_state: &mut UiState, command: Command) {
    let listed = COMMANDS.iter().find(|it| it.2 == command);
    let name = match (listed, command) {
        (Some((_, name, ..)), _) => name,
        (None, Command::Create(Preset::Empty, _)) => "Empty",
        (None, Command::Create(preset, _)) => preset.name(),
        (None, _) => "",
    };
    let step = match command {
        Command::Undo => ui_state.snapshot.undo.as_deref(),
        Command::Redo => ui_state.snapshot.redo.as_deref(),
        _ => None,
    };
    let text = step.map_or(name.into(), |step| format!("{name}: {step}"));
    let spoken = if matches!(command, Command::Create(..)) { format!("Create {text}") } else { text.clone() };
    let keys = listed.and_then(|it| it.3).map(|keys| ui.format_shortcut(&keys)).unwrap_or_default();
    if ui.add_enabled(ui_state.can(command), Button::new(&text).shortcut_text(keys)).accessible_name(spoken).clicked() {
        ui_state.commands.push(command);
    }
}

/// All that can be made at `site`.
pub(crate) fn presets(ui: &mut Ui, ui_state: &mut UiState, site: Site) {
    for group in [&[Preset::Empty][..], &Preset::SHAPES, &Preset::LIGHTS, &[Preset::Camera, Preset::AudioSource]] {
        if group != [Preset::Empty] {
            ui.separator();
        }
        group.iter().for_each(|&preset| item(ui, ui_state, Command::Create(preset, site)));
    }
}

/// The context menu of the selection. New nodes go to `site`.
pub(crate) fn of_selection(ui: &mut Ui, ui_state: &mut UiState, site: Site) {
    use Command::{AddComponent, Copy, Cut, Delete, Duplicate, Frame, Group, MakePrefab, Paste, PasteAsChild, Rename};
    let name = if site == Site::BelowSelection { "Create child" } else { "Create here" };
    ui.menu_button(name, |ui| presets(ui, ui_state, site)).response.accessible_name(name);
    for group in
        [&[Cut, Copy, Paste, PasteAsChild][..], &[Duplicate, Rename, Delete], &[AddComponent, Group, MakePrefab, Frame]]
    {
        ui.separator();
        group.iter().for_each(|&command| item(ui, ui_state, command));
    }
}

pub(crate) fn bar(ui: &mut Ui, ui_state: &mut UiState) {
    MenuBar::new().ui(ui, |ui| {
        for menu in ["File", "Edit", "Create", "Object", "View"] {
            ui.menu_button(menu, |ui| {
                for &(.., command, _) in COMMANDS.iter().filter(|it| it.0 == menu) {
                    if matches!(
                        command,
                        Command::Save | Command::Refresh | Command::Cut | Command::Duplicate | Command::SelectAll
                    ) {
                        ui.separator();
                    }
                    item(ui, ui_state, command);
                }
                if menu == "Create" {
                    presets(ui, ui_state, Site::InView);
                }
                if menu == "View" {
                    let layout = &mut ui_state.layout;
                    ui.separator();
                    ui.checkbox(&mut layout.shows_hierarchy, "Hierarchy");
                    ui.checkbox(&mut layout.shows_inspector, "Inspector");
                    ui.checkbox(&mut layout.shows_bottom, "Bottom panel");
                    if ui.button("Reset layout").clicked() {
                        layout.reset();
                    }
                }
            });
        }
    });
}
