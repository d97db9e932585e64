//! The picture of the active file, and moving about in it.
//!
//! Over the picture lie the `outlines` of the selection, the `gizmo`, whose drags `carrying` turns into edits, and the
//! `toolbar`. What depends on the pixels, as in `selecting` and `dropping`, is asked of the picture's thread.

mod carrying;
mod dropping;
mod ghosts;
mod gizmo;
mod lens;
mod outlines;
mod selecting;
mod toolbar;

use std::sync::Arc;

use butai_render::Orbit;
use butai_review::assets::Blank;
use butai_scene::Space;
use carrying::Carrying;
use dropping::Dropped;
use eframe::egui::{Modifiers, PointerButton, Pos2, Response, Role, Sense, Ui, WidgetInfo, vec2};
use foldhash::HashMap;
use glam::{Mat4, Vec3};
pub(crate) use lens::Lens;

use super::timeline::Timeline;
use crate::commands::{Command, Site};
use crate::layout::{Layout, Tool};
use crate::look::{self, BAR};
use crate::menus;
use crate::picture::{Answer, Eye, Ghosts, Question, RenderHandle, Shot, Subject};
use crate::session::{Content, FileId, OpenFile};
use crate::ui_state::{ConflictKey, UiState};
use crate::work::Query;

pub(crate) struct Viewport {
    render_handle: RenderHandle,
    orbits: HashMap<Option<FileId>, Orbit>,
    /// The file that the last shot was of.
    shot_of: Option<FileId>,
    lens: Option<Lens>,
    carrying: Carrying,
    dropped: Option<Dropped>,
    box_start: Option<Pos2>,
    /// The keys that were held for the click that is being answered, and whether it opened the menu.
    click: (Modifiers, bool),
    /// Where that menu makes new nodes.
    site: Site,
    ghosts: Query<(FileId, u64, ConflictKey), Arc<Ghosts>>,
    uses_camera: bool,
    plays_effects: bool,
}

/// Where the pointer meets the ground, or else, if that is far off or seen edge-on, the plane of `target`.
fn ground(lens: &Lens, at: Pos2, target: Vec3) -> Option<Vec3> {
    let (eye, toward) = lens.ray(lens.rect.center());
    let point = lens.on_plane(at, Vec3::ZERO, if toward.y.abs() < 0.05 { toward } else { Vec3::Y });
    point.filter(|it| it.distance(target) < eye.distance(target) * 5.0).or_else(|| lens.on_plane(at, target, toward))
}

/// A point on a surface, without the noise of pixels, and on the grid while that snaps.
fn tidy(point: Vec3, ui: &Ui, layout: &Layout) -> Vec3 {
    let step = if layout.snaps != ui.input(|it| it.modifiers.command) { layout.steps[0] } else { 0.01 };
    let steps = Vec3::new(step, 0.005, step).as_dvec3();
    ((point.as_dvec3() / steps).round() * steps).as_vec3()
}

impl Viewport {
    pub fn new(ui_state: &UiState) -> Self {
        Self {
            render_handle: RenderHandle::new(&ui_state.work, &ui_state.snapshot.assets),
            orbits: HashMap::default(),
            shot_of: None,
            lens: None,
            carrying: Carrying::default(),
            dropped: None,
            box_start: None,
            click: Default::default(),
            site: Site::InView,
            ghosts: Query::default(),
            uses_camera: false,
            plays_effects: false,
        }
    }

    fn orbit(&self, ui_state: &UiState) -> Option<&Orbit> {
        self.orbits.get(&ui_state.active)
    }

    /// What the view looks at.
    pub fn target(&self, ui_state: &UiState) -> Option<Vec3> {
        self.orbit(ui_state).map(|orbit| (Vec3::from(orbit.target) * 100.0).round() / 100.0)
    }

    pub fn ui(&mut self, ui: &mut Ui, ui_state: &mut UiState, timeline: &mut Timeline) {
        let (file, rect) = (ui_state.file(), ui.available_rect_before_wrap());
        ui.painter().rect_filled(rect, 0, BAR);
        if file.is_none() && !timeline.is_open() {
            return vacant(ui, ui_state);
        }
        // The rim belongs to the handles that resize the panels around it.
        let response = ui.allocate_rect(rect.shrink(5.0), Sense::CLICK | Sense::DRAG).with_new_rect(rect);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Viewport"));
        self.receive(ui, ui_state);
        let shot = self.shot(ui, ui_state, &response, timeline);
        self.shot_of = ui_state.active;
        self.render_handle.show(ui, rect, shot);
        self.frame(ui_state, timeline, rect.aspect_ratio());

        if let Some(failure) = &self.render_handle.failure {
            look::vacant(&mut look::cell(ui, rect.shrink(40.0), "failure", false), failure);
        }
        let Some(shown) = self.render_handle.shown.clone() else { return };
        let lens = *self.lens.insert(Lens { view: shown.view, rect });
        timeline.pick(&response, &lens);
        timeline.paint(&ui.painter_at(rect), &lens);
        if let Some(screen) =
            shown.screen.filter(|_| !self.uses_camera && self.orbit(ui_state).is_some_and(|it| it.sees_screens))
        {
            outlines::screen(&ui.painter_at(rect), &lens, screen);
        }
        self.select(ui, ui_state, &response, &lens, &shown);
        ghosts::label(&ui.painter_at(rect), &lens, &shown);
        if let Some(file) = file.filter(|it| it.preview.is_none() && !timeline.is_open()) {
            self.carrying.rest(ui_state, &file, &shown);
            self.outline(ui, ui_state, &lens, &file);
            if file.is_editable_hierarchy() {
                self.accept_drop(ui, ui_state, &response, &lens);
                if ui_state.asset.is_none() {
                    self.carry(ui, ui_state, &lens);
                }
                self.menu(ui_state, &response, &lens);
                toolbar::tools(ui, &mut ui_state.layout, rect);
            }
        }
        self.toolbar(ui, ui_state, rect, &shown);
    }

    fn shot(&mut self, ui: &Ui, ui_state: &mut UiState, response: &Response, timeline: &mut Timeline) -> Shot {
        self.navigate(ui, ui_state, response, timeline);
        let (file, orbit) = (ui_state.file(), self.orbit(ui_state).map_or(Eye::Start, |it| Eye::Orbit(*it)));
        let eye = timeline.eye().unwrap_or(if self.uses_camera { Eye::Camera } else { orbit });
        let subject = file.clone().map_or(Subject::Nothing, Subject::File);
        let mut shot = Shot::new(subject, ui_state.snapshot.epoch, eye, ui, response.rect);
        let (settings, layout) = (&mut shot.settings, &ui_state.layout);
        (settings.fxaa, settings.shadows, settings.exposure) = (layout.fxaa, layout.shadows, layout.exposure);
        // An empty scene has nothing else to go by.
        settings.grid =
            layout.grid || file.is_none() || self.render_handle.shown.as_ref().is_some_and(|it| it.is_empty);
        // A link sends its lamps for the built-in pipeline's falloff. They are converted when they are saved.
        let is_linked = file.as_ref().is_some_and(|it| matches!(it.content, Content::Linked(_)));
        settings.inverse_square_lights = ui_state.snapshot.is_universal && !is_linked;
        if !matches!(eye, Eye::Head(..)) {
            shot.selected = ui_state.selection();
        }
        shot.materials =
            ui_state.snapshot.files.iter().filter(|it| it.preview.is_some() && it.is_unsaved()).cloned().collect();
        shot.replayed = timeline.replayed().or(self.carrying.poses(ui_state.snapshot.done));
        shot.overlay = ui_state.trial.clone().or_else(|| timeline.patch());
        let has_effects = self.render_handle.shown.as_ref().is_some_and(|it| it.has_effects);
        shot.time = timeline.effect_time().or((self.plays_effects && has_effects).then(|| ui.input(|it| it.time)));
        if let Some((file, conflict)) = file.zip(ui_state.conflict()) {
            let (state, key) = (ui_state.snapshot.clone(), (file.id, file.version, ConflictKey::of(&conflict)));
            let found = self
                .ghosts
                .get(&ui_state.work, "Merging both ways", key, move |_| ghosts::of(&state, &file, &conflict));
            shot.ghosts = found.filter(|(_, is_fresh)| *is_fresh).map(|(it, _)| Arc::clone(&*it));
        }
        shot
    }

    fn receive(&mut self, ui: &Ui, ui_state: &mut UiState) {
        for answer in self.render_handle.receive() {
            match answer {
                Answer::Start(orbit) => drop(self.orbits.entry(self.shot_of).or_insert(orbit)),
                Answer::Framed(orbit) => (self.uses_camera, _) = (false, self.orbits.insert(self.shot_of, orbit)),
                _ if self.shot_of != ui_state.active => self.dropped = None,
                Answer::Picked(node) => match (self.dropped.take(), self.click) {
                    (Some(Dropped::Material(path)), _) => dropping::assign_material(ui_state, node, path),
                    (_, (_, true)) if node.is_none_or(|node| ui_state.is_within_selection(node)) => {}
                    (_, (keys, _)) => selecting::clicked(ui_state, node, keys),
                },
                Answer::Within(nodes) => selecting::boxed(ui_state, nodes, self.click.0),
                Answer::Surfaces(surfaces) => match self.dropped.take() {
                    Some(Dropped::Thing(guid, at)) => self.land(ui, ui_state, (guid, at), &surfaces),
                    _ => self.carrying.surfaces = self.carrying.surfaces.take().map(|_| Some(*surfaces)),
                },
            }
        }
    }

    /// Frames the selection, or both sides of the selected conflict once the picture has those.
    fn frame(&mut self, ui_state: &mut UiState, timeline: &Timeline, aspect: f32) {
        let is_ready = !timeline.is_loading() && (ui_state.conflict().is_none() || self.render_handle.has_ghosts());
        let Some(orbit) = self.orbits.get_mut(&ui_state.active).filter(|_| is_ready && ui_state.requests.frame) else {
            return;
        };
        ui_state.requests.frame = false;
        match timeline.bounds().filter(|_| ui_state.node().is_none()) {
            Some(bounds) => {
                self.uses_camera = false;
                orbit.frame(bounds, aspect);
                ui_state.work.ctx.request_repaint();
            }
            None => self.render_handle.ask(Question::Frame(*orbit, ui_state.selection().to_vec())),
        }
    }

    fn navigate(&mut self, ui: &Ui, ui_state: &UiState, response: &Response, timeline: &mut Timeline) {
        let (Some(shown), rect) = (&self.render_handle.shown, response.rect) else { return };
        let (scroll, pinch, keys) = ui.input(|it| (it.smooth_scroll_delta().y, it.zoom_delta(), it.modifiers));
        let is_left = response.dragged_by(PointerButton::Primary);
        let is_boxing = self.box_start.is_some() || (is_left && !keys.alt && ui_state.layout.tool != Tool::Look);
        let drag = if is_boxing { vec2(0.0, 0.0) } else { response.drag_delta() };
        let zoom = if response.hovered() { (scroll / 300.0).exp() * pinch } else { 1.0 };
        if zoom == 1.0 && drag == vec2(0.0, 0.0) {
            return;
        }
        let space = ui_state.file().map_or(Space::UNITY, |it| it.content.scene().space());
        let is_held = std::mem::take(&mut self.uses_camera) | timeline.leave_head();
        let distance = self.orbit(ui_state).map_or(10.0, |it| it.distance);
        if is_held || !self.orbits.contains_key(&ui_state.active) {
            self.orbits.insert(ui_state.active, Orbit::looking_as(space, &shown.view, distance));
        }
        let Some(orbit) = self.orbits.get_mut(&ui_state.active) else { return };
        orbit.zoom(zoom);
        // A flat scene is seldom wanted from the side, so there only the right button turns.
        let turns = response.dragged_by(PointerButton::Secondary) || (is_left && !orbit.orthographic);
        if turns && !keys.shift {
            orbit.turn(drag.x * 0.3, drag.y * 0.3);
        } else {
            orbit.pan(drag.x / rect.height(), drag.y / rect.height());
        }
    }

    /// An instance keeps its colliders and lights below its root, so those of all below the selection are painted.
    fn outline(&self, ui: &Ui, ui_state: &UiState, lens: &Lens, file: &OpenFile) {
        let (scene, painter) = (file.content.scene(), ui.painter_at(lens.rect));
        let tops = self.carrying.shown().iter().filter(|_| scene.space() == Space::UNITY && ui_state.asset.is_none());
        let tops = tops.filter_map(|held| Some((scene.get(held.id)?.node()?, held.world)));
        let below = tops.flat_map(|(top, world)| top.subtree().map(move |node| (node, top, world)));
        for (node, top, world) in below.take(outlines::MOST_NODES) {
            let line = std::iter::successors(Some(node), |it| it.parent()).take_while(|it| it.id() != top.id());
            let within = line.fold(Mat4::IDENTITY, |below, it| Mat4::from(it.local_matrix()) * below);
            outlines::paint(&painter, lens, node, world * within);
        }
    }

    fn menu(&mut self, ui_state: &mut UiState, response: &Response, lens: &Lens) {
        if let Some(at) = response.interact_pointer_pos().filter(|_| response.secondary_clicked()) {
            let point = self.target(ui_state).and_then(|target| ground(lens, at, target));
            self.site = point.map_or(Site::InView, |point| Site::At((point * 100.0).round() / 100.0));
        }
        response.context_menu(|ui| menus::of_selection(ui, ui_state, self.site));
    }
}

/// What there is to do while no file is open.
fn vacant(ui: &mut Ui, ui_state: &mut UiState) {
    if ui_state.stand_in.is_some() {
        return look::vacant(ui, "Drop a recording here");
    }
    ui.vertical_centered(|ui| {
        ui.add_space(ui.available_height() * 0.4);
        ui.weak("Double-click a scene, prefab, model or material to open it");
        ui.add_space(8.0);
        for (name, command) in [("New scene", Command::New(Blank::Scene)), ("Import files", Command::Import)] {
            ui_state.commands.extend(ui.button(name).clicked().then_some(command));
        }
    });
}
