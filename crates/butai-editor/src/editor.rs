//! The editor as a whole: which panel stands where, and what happens in each frame.

use std::path::PathBuf;

use butai_project::{Asset, AssetType, Content, Error, ErrorKind, Options, Project, Result};
use eframe::egui::{CentralPanel, Context, Event, Frame, Margin, Panel, Ui, ViewportCommand};

use crate::closing::Closing;
use crate::commands::Command;
use crate::dialogs::Dialog;
use crate::layout::Tab;
use crate::look::{self, BAR, PANEL};
use crate::panels::assets::Assets;
use crate::panels::changes::Changes;
use crate::panels::hierarchy::Hierarchy;
use crate::panels::inspector::Inspector;
use crate::panels::problems::Problems;
use crate::panels::search::Search;
use crate::panels::timeline::Timeline;
use crate::panels::viewport::Viewport;
use crate::session::Remote;
use crate::ui_state::UiState;
use crate::work::Work;
use crate::{Start, bars, menus};

/// The editor, within any egui [`Ui`]. [`run`](crate::run) gives it a window of its own.
pub struct Editor {
    pub(crate) ui_state: UiState,
    pub(crate) closing: Closing,
    pub(crate) timeline: Timeline,
    assets: Assets,
    hierarchy: Hierarchy,
    inspector: Inspector,
    pub(crate) viewport: Viewport,
    search: Search,
    problems: Problems,
    changes: Changes,
    title: String,
}

impl Editor {
    /// An editor of `project`. It sets the style of `ctx`, and keeps its layout in the memory of that.
    pub fn new(ctx: &Context, project: Project, start: Start) -> Result<Self> {
        look::install(ctx);
        let work = Work::new(ctx);
        let (remote, state) = Remote::start(project, &work)?;
        let mut ui_state = UiState::new(work, remote, state.clone());
        let project = state.project();
        match start {
            Start::Asset(path) => ui_state.open(&path, None),
            Start::Recording(path) => ui_state.requests.recordings = vec![path],
            Start::Recordings(first, second) => ui_state.requests.recordings = vec![first, second],
            Start::Link(port) => _ = ui_state.run("Listening", move |session| session.listen(port)),
            Start::Recent => {
                let recent = ui_state.layout.recent.get(project.root()).and_then(|path| project.at_path(path));
                let scenes = project.assets().filter(|it| {
                    it.asset_type() == AssetType::Scene
                        && matches!(it.content(), Content::UnityText | Content::Conflicted)
                });
                let first = || scenes.min_by_key(|it| (it.package().is_some(), it.address().is_none()));
                recent.or_else(first).map(Asset::path).into_iter().for_each(|path| ui_state.open(&path, None));
            }
        }
        Ok(Self {
            assets: Assets::new(project),
            viewport: Viewport::new(&ui_state),
            ui_state,
            closing: Closing::default(),
            timeline: Timeline::default(),
            hierarchy: Hierarchy::default(),
            inspector: Inspector::default(),
            search: Search::default(),
            problems: Problems::default(),
            changes: Changes::default(),
            title: String::new(),
        })
    }

    /// An editor of no project, which only shows recordings.
    #[doc(hidden)]
    pub fn alone(ctx: &Context, start: Start) -> Result<Self> {
        let make = || {
            let folder = tempfile::tempdir()?;
            std::fs::create_dir(folder.path().join("Assets"))?;
            std::fs::write(folder.path().join("butai.toml"), "version = 1\n").map(|()| folder)
        };
        let folder =
            make().map_err(|error| Error::new(ErrorKind::Io, format!("no temporary folder could be made: {error}")))?;
        let mut options = Options::default();
        options.cache = None;
        let mut editor = Self::new(ctx, Project::open_with(folder.path(), options)?, start)?;
        editor.ui_state.stand_in = Some(folder);
        Ok(editor)
    }

    /// Whether any work is under way on another thread. Each piece asks for a frame when it ends.
    pub fn is_busy(&self) -> bool {
        self.ui_state.work.oldest().is_some()
    }

    /// What must go on even while the window is hidden.
    pub(crate) fn attend(&mut self, ctx: &Context) {
        self.ui_state.receive();
        self.closing.guard(ctx, &self.ui_state);
    }

    /// Shows one frame in all of `ui`.
    pub fn ui(&mut self, ui: &mut Ui) {
        self.attend(ui.ctx());
        self.ui_state.has_recording = self.timeline.is_open();
        menus::shortcuts(ui, &mut self.ui_state);
        self.take_window_events(ui);
        self.timeline.update(ui, &mut self.ui_state);

        let bar = Frame::NONE.fill(BAR).inner_margin(Margin::symmetric(6, 2));
        Panel::top("menus").frame(bar).show(ui, |ui| menus::bar(ui, &mut self.ui_state));
        Panel::bottom("status").frame(bar).show(ui, |ui| bars::status(ui, &self.ui_state));
        self.panels(ui);
        bars::dragged(ui);

        Dialog::ui(ui, &mut self.ui_state);
        std::mem::take(&mut self.ui_state.commands).into_iter().for_each(|command| self.obey(ui, command));
        self.closing.ui(ui, &mut self.ui_state);
        self.ui_state.thumbnails.end_frame(&self.ui_state.snapshot.assets);
        self.remember(ui);
    }

    fn take_window_events(&mut self, ui: &Ui) {
        if ui.input(|it| it.events.contains(&Event::WindowFocused(true))) {
            self.changes.look_again();
        }
        let dropped: Vec<PathBuf> = ui.input(|it| it.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        let root = self.ui_state.snapshot.project().root().to_owned();
        let is_opened = |path: &PathBuf| path.starts_with(&root) || path.extension().is_some_and(|it| it == "replay");
        let (opened, outside): (Vec<_>, Vec<_>) = dropped.into_iter().partition(is_opened);
        opened.into_iter().for_each(|path| self.ui_state.open(&path.to_string_lossy(), None));
        if !outside.is_empty() && self.ui_state.can(Command::Import) {
            let folder = self.ui_state.folder();
            self.ui_state.run("Importing", move |session| session.import(&outside, &folder));
        }
    }

    fn panels(&mut self, ui: &mut Ui) {
        let Self { ui_state, timeline, .. } = self;
        let (frame, generation) = (
            Frame::NONE.fill(PANEL).inner_margin(Margin { left: 6, right: 6, top: 2, bottom: 4 }),
            ui_state.layout.generation,
        );
        let (badge, size) = (self.problems.update(ui_state), ui.available_size());
        // First, so that a field hands over its text before a click elsewhere changes the selection.
        if ui_state.layout.shows_inspector {
            let panel = Panel::right(("inspector", generation))
                .default_size(370.0)
                .size_range(240.0..=(size.x * 0.45).max(240.0));
            panel.frame(frame).show(ui, |ui| {
                look::tab(ui, "Inspector", true, None);
                let has_more = ui_state.node().is_some() || ui_state.asset.is_some();
                let height = ui.available_height() * if has_more { 0.5 } else { 1.0 };
                if !timeline.inspect(ui, ui_state, height) || has_more {
                    self.inspector.ui(ui, ui_state);
                }
                ui.take_available_space();
            });
        }
        let has_project = ui_state.stand_in.is_none();
        if ui_state.layout.shows_bottom {
            let panel = Panel::bottom(("bottom", generation))
                .resizable(true)
                .default_size(270.0)
                .size_range(110.0..=(size.y * 0.75).max(110.0));
            panel.frame(frame).show(ui, |ui| {
                ui.horizontal(|ui| {
                    for (tab, name) in Tab::ALL.into_iter().filter(|it| has_project || it.0 == Tab::Timeline) {
                        if look::tab(
                            ui,
                            name,
                            ui_state.layout.tab == tab,
                            badge.clone().filter(|_| tab == Tab::Problems),
                        )
                        .clicked()
                        {
                            ui_state.layout.tab = tab;
                            self.changes.look_again();
                        }
                    }
                });
                ui.add_space(2.0);
                match ui_state.layout.tab {
                    Tab::Assets => self.assets.ui(ui, ui_state),
                    Tab::Problems => self.problems.ui(ui, ui_state),
                    Tab::Changes => self.changes.ui(ui, ui_state),
                    Tab::Timeline => timeline.ui(ui, ui_state),
                    Tab::Search => self.search.ui(ui, ui_state),
                }
                ui.take_available_space();
            });
        }
        if ui_state.layout.shows_hierarchy && has_project {
            let panel = Panel::left(("hierarchy", generation))
                .default_size(260.0)
                .size_range(160.0..=(size.x * 0.35).max(160.0));
            panel.frame(frame).show(ui, |ui| {
                look::tab(ui, "Hierarchy", true, None);
                self.hierarchy.ui(ui, ui_state);
                ui.take_available_space();
            });
        }
        CentralPanel::no_frame().frame(Frame::NONE.fill(PANEL)).show(ui, |ui| {
            ui.add_space(2.0);
            bars::files(ui, ui_state);
            bars::clash(ui, ui_state);
            let rect = ui.available_rect_before_wrap();
            self.viewport.ui(ui, ui_state, timeline);
            bars::alerts(ui, ui_state, rect);
        });
    }

    fn remember(&mut self, ui: &Ui) {
        let (file, root) = (self.ui_state.file(), self.ui_state.snapshot.project().root());
        let mark = if self.ui_state.snapshot.files.iter().any(|it| it.is_unsaved()) { "*" } else { "" };
        let name = file.as_ref().map_or(String::new(), |it| format!("{}{mark} - ", it.name()));
        let project = root.file_name().filter(|_| self.ui_state.stand_in.is_none()).unwrap_or("Replay".as_ref());
        let title = format!("{name}{} - Butai", project.display());
        if self.title != title {
            self.ui_state.layout.recent.extend(file.map(|it| (root.to_owned(), it.path.clone())));
            ui.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        self.ui_state.layout.store(ui.ctx());
    }
}

impl std::fmt::Debug for Editor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Editor").field("project", &self.ui_state.snapshot.project().root()).finish_non_exhaustive()
    }
}
