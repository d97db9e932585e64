//! Selecting by a click or a box, also what the picture does not show.

use butai_scene::{NodeId, Scene};
use eframe::egui::{Color32, Modifiers, PointerButton, Rect, Response, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo};

use super::{Lens, Viewport};
use crate::layout::Tool;
use crate::look::{BLUE, Icon};
use crate::picture::{Question, Shown};
use crate::ui_state::UiState;

/// The root of the outermost instance that a node is part of, or else the node.
fn whole(scene: &Scene, id: NodeId) -> Option<NodeId> {
    let above = std::iter::successors(scene.get(id)?.node(), |it| it.parent());
    Some(
        above
            .take_while(|it| id.instance().is_some() && it.id().instance() == id.instance())
            .last()
            .map_or(id, |it| it.id()),
    )
}

/// As in Unity, the first click on an instance selects its root, and the next the part itself. An element of an
/// interface is selected at once.
pub(super) fn clicked(ui_state: &mut UiState, picked: Option<NodeId>, keys: Modifiers) {
    let Some(file) = ui_state.file() else { return };
    let (scene, is_adding) = (file.content.scene(), keys.command || keys.shift);
    let is_element = |id| scene.get(id).and_then(|it| it.node()?.component("RectTransform")).is_some();
    let root = picked.and_then(|id| if is_element(id) { Some(id) } else { whole(scene, id) });
    match root {
        Some(root) if is_adding => ui_state.toggle(root),
        None if is_adding => {}
        _ if root.is_some() && *ui_state.selection() == *root.as_slice() => ui_state.select(picked),
        _ => ui_state.select(root),
    }
    ui_state.requests.reveal_node = true;
}

pub(super) fn boxed(ui_state: &mut UiState, inside: Vec<NodeId>, keys: Modifiers) {
    let Some(file) = ui_state.file() else { return };
    let inside: Vec<_> = inside.into_iter().filter_map(|id| whole(file.content.scene(), id)).collect();
    let mut nodes = if keys.command || keys.shift { ui_state.selection().to_vec() } else { Vec::new() };
    match keys.command {
        true => nodes.retain(|id| !inside.contains(id)),
        false => nodes.extend(inside),
    }
    ui_state.select_all(nodes);
    ui_state.requests.reveal_node = true;
}

impl Viewport {
    pub(super) fn select(&mut self, ui: &Ui, ui_state: &mut UiState, response: &Response, lens: &Lens, shown: &Shown) {
        let keys = ui.input(|it| it.modifiers);
        if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked() || response.secondary_clicked())
        {
            self.click = (keys, response.secondary_clicked());
            self.render_handle.ask(Question::Pick(lens.share(at)));
        }
        let may_start =
            response.drag_started_by(PointerButton::Primary) && !keys.alt && ui_state.layout.tool != Tool::Look;
        self.box_start = self.box_start.or(ui.input(|it| it.pointer.press_origin()).filter(|_| may_start));
        if let Some((from, to)) = self.box_start.zip(ui.pointer_latest_pos()) {
            let rect = Rect::from_two_pos(from, to).intersect(lens.rect);
            ui.painter().rect(rect, 0, BLUE.gamma_multiply(0.15), (1.0, BLUE), StrokeKind::Inside);
            if response.drag_stopped() {
                self.click = (keys, false);
                self.render_handle.ask(Question::Within([rect.min, rect.max].map(|corner| lens.share(corner))));
            }
        }
        self.box_start.take_if(|_| !response.dragged());

        let Some(file) = ui_state.file().filter(|_| ui_state.layout.icons && shown.ghosts == [None; 2]) else { return };
        for &(id, at) in &shown.markers {
            let at = lens.project(at).filter(|at| lens.rect.shrink(10.0).contains(*at));
            let Some((node, at)) = file.content.scene().get(id).and_then(|it| it.node()).zip(at) else { continue };
            let marker = ui.interact(
                Rect::from_center_size(at, Vec2::splat(18.0)),
                ui.scope_id().with(("marker", id)),
                Sense::CLICK,
            );
            marker.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Icon of {}", node.name())));
            let (icon, tint) = Icon::of_marker(node).unwrap_or(Icon::of_node(node));
            ui.painter().circle_filled(at, 9.0, Color32::from_black_alpha(if marker.hovered() { 220 } else { 110 }));
            icon.paint(ui.painter(), marker.rect.shrink(3.0), tint);
            if marker.clicked() {
                clicked(ui_state, Some(id), keys);
            }
        }
    }
}
