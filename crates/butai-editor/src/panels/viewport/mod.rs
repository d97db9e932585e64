//! The picture of the active file, and moving about in it.

mod gizmo;

use std::sync::Arc;

use butai_render::{Bounds, Orbit};
use butai_review::draft::{Action, Slot};
use butai_scene::{Axis, NodeId, Space};
use eframe::egui::{
    Align, Button, Frame, Label, Layout, PointerButton, Popup, Rect, Response, RichText, Role, Sense, Slider, Ui,
    WidgetInfo, vec2,
};
use foldhash::HashMap;
pub(crate) use gizmo::Lens;
use gizmo::{Gizmo, Motion};
use glam::{Mat4, Vec3};

use super::timeline::Timeline;
use crate::look::{self, AMBER, BAR, Icon};
use crate::picture::{Answer, Eye, Placed, Question, RenderHandle, Replayed, Shot, Subject, Trouble};
use crate::session::{FileId, OpenFile};
use crate::ui_state::{Dragged, UiState};

/// A node that the gizmo holds away from where its file has it.
struct Carried {
    poses: Arc<Replayed>,
    offset: Vec3,
    /// Of the edit, once the pointer has let go.
    ticket: Option<u64>,
}

pub(crate) struct Viewport {
    render_handle: RenderHandle,
    orbits: HashMap<Option<FileId>, Orbit>,
    /// The file that the last shot was of.
    shot_of: Option<FileId>,
    gizmo: Gizmo,
    carried: Option<Carried>,
    uses_camera: bool,
    plays_effects: bool,
}

impl Viewport {
    pub fn new(ui_state: &UiState) -> Self {
        let render_handle = RenderHandle::new(&ui_state.work, &ui_state.snapshot.assets);
        Self {
            render_handle,
            orbits: HashMap::default(),
            shot_of: None,
            gizmo: Gizmo::default(),
            carried: None,
            uses_camera: false,
            plays_effects: false,
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, ui_state: &mut UiState, timeline: &mut Timeline) {
        let (file, rect) = (ui_state.file(), ui.available_rect_before_wrap());
        ui.painter().rect_filled(rect, 0, BAR);
        if file.is_none() && !timeline.is_open() {
            return look::vacant(ui, "Double-click a scene, prefab, model or material to open it");
        }
        // The rim belongs to the handles that resize the panels around it.
        let response = ui.allocate_rect(rect.shrink(5.0), Sense::CLICK | Sense::DRAG).with_new_rect(rect);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Viewport"));
        self.receive(ui_state, rect.aspect_ratio());
        self.carried.take_if(|it| it.ticket.is_some_and(|ticket| ticket <= ui_state.snapshot.done));
        self.navigate(ui, ui_state, &response, timeline);

        let orbit = self.orbits.get(&ui_state.active).map_or(Eye::Start, |it| Eye::Orbit(*it));
        let eye = timeline.eye().unwrap_or(if self.uses_camera { Eye::Camera } else { orbit });
        let mut shot =
            Shot::new(file.clone().map_or(Subject::Nothing, Subject::File), ui_state.snapshot.epoch, eye, ui, rect);
        let (settings, layout) = (&mut shot.settings, &ui_state.layout);
        (settings.grid, settings.fxaa, settings.shadows, settings.exposure) =
            (layout.grid || file.is_none(), layout.fxaa, layout.shadows, layout.exposure);
        settings.inverse_square_lights = ui_state.snapshot.is_universal;
        shot.selected = ui_state.node().filter(|_| !matches!(eye, Eye::Head(..)));
        shot.materials =
            ui_state.snapshot.files.iter().filter(|it| it.preview.is_some() && it.is_unsaved()).cloned().collect();
        shot.replayed = timeline.replayed().or_else(|| self.carried.as_ref().map(|it| it.poses.clone()));
        shot.overlay = ui_state.trial.clone().or_else(|| timeline.patch());
        shot.time = timeline.effect_time().or(self
            .plays_effects
            .then(|| ui.input(|it| it.time))
            .filter(|_| self.render_handle.shown.as_ref().is_some_and(|it| it.has_effects)));
        self.shot_of = ui_state.active;
        self.render_handle.show(ui, rect, shot);

        if let Some(failure) = &self.render_handle.failure {
            look::vacant(&mut look::cell(ui, rect.shrink(40.0), "failure", false), failure);
        }
        if let Some(lens) = self.render_handle.shown.as_ref().map(|it| Lens { view: it.view, rect }) {
            timeline.paint(&ui.painter_at(rect), &lens);
            if let Some(file) = file.filter(|it| it.draft.is_some() && it.preview.is_none()) {
                self.accept_drop(ui, ui_state, &response, &lens, &file);
                if !timeline.is_open() {
                    self.carry(ui, ui_state, &lens, &file);
                }
            }
            self.toolbar(ui, ui_state, rect);
        }
    }

    fn receive(&mut self, ui_state: &mut UiState, aspect: f32) {
        for answer in self.render_handle.receive() {
            match answer {
                Answer::Start(orbit) => drop(self.orbits.entry(self.shot_of).or_insert(orbit)),
                Answer::Bounds(bounds) => self.frame(bounds, aspect),
                Answer::Picked(node) if self.shot_of == ui_state.active => {
                    let chosen =
                        ui_state.file().zip(node).and_then(|(file, node)| chosen(&file, node, ui_state.node()));
                    ui_state.select(chosen);
                    ui_state.requests.reveal_node = true;
                }
                Answer::Picked(_) => {}
            }
        }
    }

    fn frame(&mut self, bounds: Bounds, aspect: f32) {
        self.uses_camera = false;
        self.orbits.entry(self.shot_of).and_modify(|orbit| orbit.frame(bounds, aspect));
    }

    fn navigate(&mut self, ui: &Ui, ui_state: &mut UiState, response: &Response, timeline: &mut Timeline) {
        let (Some(shown), rect) = (&self.render_handle.shown, response.rect) else { return };
        let (size, view) = (shown.size, shown.view);
        if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let share = (at - rect.min) / rect.size();
            self.render_handle
                .ask(Question::Pick([0, 1].map(|axis| ((share[axis] * size[axis] as f32) as u32).min(size[axis] - 1))));
        }
        if self.orbits.contains_key(&ui_state.active)
            && !timeline.is_loading()
            && std::mem::take(&mut ui_state.requests.frame)
        {
            match timeline.bounds().filter(|_| ui_state.node().is_none()) {
                Some(bounds) => self.frame(bounds, rect.aspect_ratio()),
                None => self.render_handle.ask(Question::Bounds(ui_state.node())),
            }
        }
        let (scroll, pinch, is_shifted) =
            ui.input(|it| (it.smooth_scroll_delta().y, it.zoom_delta(), it.modifiers.shift));
        let (zoom, drag) =
            (if response.hovered() { (scroll / 300.0).exp() * pinch } else { 1.0 }, response.drag_delta());
        if zoom == 1.0 && drag == vec2(0.0, 0.0) {
            return;
        }
        let space = ui_state.file().map_or(Space::UNITY, |it| it.content.scene().space());
        let is_held = std::mem::take(&mut self.uses_camera) | timeline.leave_head();
        let distance = self.orbits.get(&ui_state.active).map_or(10.0, |it| it.distance);
        if is_held || !self.orbits.contains_key(&ui_state.active) {
            self.orbits.insert(ui_state.active, Orbit::looking_as(space, &view, distance));
        }
        let Some(orbit) = self.orbits.get_mut(&ui_state.active) else { return };
        orbit.zoom(zoom);
        // A flat scene is seldom wanted from the side, so there only the right button turns.
        let turns = response.dragged_by(PointerButton::Secondary)
            || (response.dragged_by(PointerButton::Primary) && !orbit.orthographic);
        if turns && !is_shifted {
            orbit.turn(drag.x * 0.3, drag.y * 0.3);
        } else {
            orbit.pan(drag.x / rect.height(), drag.y / rect.height());
        }
    }

    fn carry(&mut self, ui: &Ui, ui_state: &mut UiState, lens: &Lens, file: &OpenFile) {
        let Some(node) =
            ui_state.node().filter(|_| ui_state.asset.is_none()).and_then(|id| file.content.scene().get(id)?.node())
        else {
            return;
        };
        // An edit that is still being written has already moved it.
        let written = self.carried.as_ref().filter(|it| it.ticket.is_some() && it.poses.poses[0].0 == node.id());
        let (pending, ticket) = written.map_or((Vec3::ZERO, None), |it| (it.offset, it.ticket));
        let world = Mat4::from(node.world_matrix());
        let carried = |offset, ticket| {
            let poses = vec![(node.id(), Placed::World(Mat4::from_translation(offset) * world))];
            Some(Carried { poses: Arc::new(Replayed { poses, spawned: Vec::new() }), offset, ticket })
        };
        match self.gizmo.ui(ui, lens, world.w_axis.truncate() + pending) {
            Motion::Moving(offset)
                if ticket.is_none() && self.carried.as_ref().is_none_or(|it| it.offset != offset) =>
            {
                self.carried = carried(offset, None);
                ui.request_repaint();
            }
            Motion::Moving(_) => {}
            Motion::Ended(offset) => {
                let ticket = Some(ui_state.edit("Move", Action::Shift(node.id(), offset.into())));
                // The drag's last picture stays, since another would only hold up that of the edit itself.
                self.carried = match self.carried.take().filter(|it| it.ticket.is_none()) {
                    Some(shown) => Some(Carried { offset, ticket, ..shown }),
                    None => carried(pending + offset, ticket),
                };
            }
            Motion::None => drop(self.carried.take_if(|it| it.ticket.is_none())),
        }
    }

    /// A prefab lands on the ground, or in a flat scene on the plane that faces the eye.
    fn accept_drop(&self, ui: &Ui, ui_state: &mut UiState, response: &Response, lens: &Lens, file: &OpenFile) {
        let dragged = response.dnd_release_payload::<Dragged>();
        let (Some(Dragged::Asset { guid: Some(guid), .. }), Some(at)) =
            (dragged.as_deref(), ui.input(|it| it.pointer.latest_pos()))
        else {
            return;
        };
        let orbit = self.orbits.get(&ui_state.active);
        let (toward, up) = (
            lens.ray(lens.rect.center()).1,
            if file.content.scene().space().up == Axis::Z { Vec3::Z } else { Vec3::Y },
        );
        let target = orbit.map_or(Vec3::ZERO, |it| it.target.into());
        let ground = lens.on_plane(at, Vec3::ZERO, if toward.dot(up).abs() < 0.05 { toward } else { up });
        let point = ground
            .filter(|it| orbit.is_none_or(|orbit| it.distance(target) < orbit.distance * 5.0))
            .or_else(|| lens.on_plane(at, target, toward));
        ui_state.edit(
            "Add to scene",
            Action::Instantiate(*guid, Slot::default(), point.map(|it| ((it * 100.0).round() / 100.0).into())),
        );
    }

    fn toolbar(&mut self, ui: &mut Ui, ui_state: &mut UiState, rect: Rect) {
        let Some(shown) = self.render_handle.shown.clone() else { return };
        let mut cell = look::cell(ui, rect.with_max_y(rect.top() + 38.0).shrink(6.0), "toolbar", true);
        Frame::NONE.fill(BAR.gamma_multiply(0.92)).corner_radius(5).inner_margin(3).show(&mut cell, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let config = eframe::egui::menu::MenuConfig::new()
                    .close_behavior(eframe::egui::PopupCloseBehavior::CloseOnClickOutside);
                eframe::egui::menu::MenuButton::new("Picture").config(config).ui(ui, |ui| {
                    ui.checkbox(&mut ui_state.layout.shadows, "Shadows");
                    ui.checkbox(&mut ui_state.layout.fxaa, "Smooth edges");
                    ui.add(Slider::new(&mut ui_state.layout.exposure, -3.0..=3.0).text("Exposure"));
                });
                ui.toggle_value(&mut ui_state.layout.grid, "Grid");
                if shown.has_effects {
                    ui.toggle_value(&mut self.plays_effects, "Effects").on_hover_text("Play the particles");
                }
                if shown.has_camera {
                    ui.toggle_value(&mut self.uses_camera, "Camera").on_hover_text("Look through the scene's camera");
                }
                if let Some(orbit) = self.orbits.get_mut(&ui_state.active) {
                    ui.toggle_value(&mut orbit.orthographic, "Flat").on_hover_text("Without perspective");
                }
                ui_state.requests.frame |=
                    ui.selectable_label(false, "Frame").on_hover_text("Frame the selection (F)").clicked();
                if !shown.problems.is_empty() {
                    let warning = look::icon_button(ui, Icon::Warning, AMBER, "Not all could be drawn");
                    Popup::menu(&warning).show(|ui| troubles(ui, ui_state, &shown.problems));
                }
            });
        });
    }
}

/// A click on one goes to its node.
fn troubles(ui: &mut Ui, ui_state: &mut UiState, troubles: &[Trouble]) {
    ui.set_width(520.0);
    for (at, trouble) in troubles.iter().enumerate() {
        if ui.add(Button::new(&trouble.text).wrap()).clicked() {
            ui_state.select(trouble.node);
            ui_state.requests.reveal_node = true;
        }
        let is_last_of_its_sort = troubles.get(at + 1).is_none_or(|next| next.hint != trouble.hint);
        if let Some(hint) = trouble.hint.as_ref().filter(|_| is_last_of_its_sort) {
            ui.add(Label::new(RichText::new(hint).color(AMBER)).wrap());
        }
    }
}

/// As in Unity, the first click on an instance selects its root, and the next the part itself.
fn chosen(file: &OpenFile, picked: NodeId, selected: Option<NodeId>) -> Option<NodeId> {
    let node = file.content.scene().get(picked)?.node()?;
    let above = std::iter::successors(Some(node), |it| it.parent());
    let root = above.take_while(|it| picked.instance().is_some() && it.id().instance() == picked.instance()).last();
    Some(root.map(|it| it.id()).filter(|root| selected != Some(*root)).unwrap_or(picked))
}
