//! The selection while the gizmo holds it away from where its file has it.

use std::sync::Arc;

use butai_review::draft::Action;
use butai_scene::{Node, NodeId, Scene, Transform};
use eframe::egui::Ui;
use foldhash::HashSet;
use glam::{Mat3, Mat4, Quat, Vec3};

use super::gizmo::{Change, Frame, Gizmo, Motion};
use super::{Lens, Viewport, ground};
use crate::layout::{Layout, Tool};
use crate::picture::{Placed, Question, Replayed, Shown, Surfaces};
use crate::session::{FileId, OpenFile};
use crate::ui_state::UiState;

/// A node with its places.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub id: NodeId,
    local: Transform,
    pub world: Mat4,
    /// That of its parent.
    above: Mat4,
    /// Its rotation in the world, whatever the scales are.
    rotation: Quat,
}

impl Held {
    /// A layout decides where an element of an interface is, and only the picture knows that.
    fn of(node: Node<'_>, shown: &Shown) -> Self {
        let world =
            |node: Node<'_>| shown.laid_out.get(&node.id()).copied().unwrap_or_else(|| node.world_matrix().into());
        let line = std::iter::successors(Some(node), |it| it.parent());
        let rotation = line.fold(Quat::IDENTITY, |below, it| Quat::from(it.local_transform().rotation) * below);
        let rotation = glam::Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
        let above = node.parent().map_or(Mat4::IDENTITY, world);
        Self { id: node.id(), local: node.local_transform(), world: world(node), above, rotation }
    }

    fn position(&self) -> Vec3 {
        self.world.w_axis.truncate()
    }

    fn moved(mut self, offset: Vec3) -> Self {
        self.local.position = (Vec3::from(self.local.position) + Mat3::from_mat4(self.above).inverse() * offset).into();
        self.world.w_axis += offset.extend(0.0);
        self
    }

    /// About its own origin.
    fn turned(mut self, axis: Vec3, angle: f32) -> Self {
        let (above, turn) = (Mat3::from_mat4(self.above), Quat::from_axis_angle(axis, angle));
        // A mirror reverses the sense of a turn.
        let inner = Quat::from_axis_angle((above.inverse() * axis).normalize(), angle * above.determinant().signum());
        self.local.rotation = (inner * Quat::from(self.local.rotation)).normalize().into();
        self.world = Mat4::from_mat3_translation(Mat3::from_quat(turn) * Mat3::from_mat4(self.world), self.position());
        Self { rotation: turn * self.rotation, ..self }
    }

    fn scaled(mut self, factors: Vec3) -> Self {
        self.local.scale = (Vec3::from(self.local.scale) * factors).into();
        Self { world: self.world * Mat4::from_scale(factors), ..self }
    }

    /// With a `centre`, the nodes turn and grow as one around it.
    fn changed(self, change: Change, frame: Frame, is_centred: bool) -> Self {
        let out = if is_centred { self.position() - frame.origin } else { Vec3::ZERO };
        match change {
            Change::Move(offset) => self.moved(offset),
            Change::Turn(axis, angle) => self.turned(axis, angle).moved(Quat::from_axis_angle(axis, angle) * out - out),
            Change::Scale(factors) => {
                self.scaled(factors).moved(frame.rotation * (factors * (frame.rotation.inverse() * out)) - out)
            }
            Change::Onto(_) => self,
        }
    }
}

/// The selected nodes that lie within no other, with the one that was selected last at the end.
fn outermost<'s>(scene: &'s Scene, selection: &[NodeId]) -> impl Iterator<Item = Node<'s>> {
    let all: HashSet<_> = selection.iter().copied().collect();
    let is_outer =
        move |node: &Node<'_>| !std::iter::successors(node.parent(), |it| it.parent()).any(|it| all.contains(&it.id()));
    selection.iter().filter_map(|id| scene.get(*id)?.node()).filter(is_outer)
}

fn frame_of(held: &[Held], layout: &Layout) -> Option<Frame> {
    let last = held.last()?;
    let middle = || held.iter().map(Held::position).sum::<Vec3>() / held.len() as f32;
    // A node can only be scaled along its own axes.
    let rotation = if layout.is_local || layout.tool == Tool::Scale { last.rotation } else { Quat::IDENTITY };
    Some(Frame { origin: if layout.is_centred { middle() } else { last.position() }, rotation })
}

fn placing(held: &[Held]) -> Action {
    Action::Place(held.iter().map(|it| (it.id, it.local)).collect())
}

/// The selection as it stands between drags, which is worked out only when it changes.
struct Resting {
    /// The file with its version, the selection's, and the picture's layout.
    key: (FileId, u64, u64, usize),
    held: Arc<[Held]>,
}

struct Carried {
    change: Change,
    held: Arc<[Held]>,
    poses: Arc<Replayed>,
    /// Of the edit, once the pointer has let go.
    ticket: Option<u64>,
}

#[derive(Default)]
pub(super) struct Carrying {
    gizmo: Gizmo,
    resting: Option<Resting>,
    carried: Option<Carried>,
    /// While the selection is dragged onto surfaces, those once they are known.
    pub surfaces: Option<Option<Surfaces>>,
    /// A drag that ended before they were.
    unfinished: Option<Change>,
}

impl Carrying {
    /// What the picture shows in place of the file's.
    pub fn poses(&mut self, done: u64) -> Option<Arc<Replayed>> {
        self.carried.take_if(|it| it.ticket.is_some_and(|ticket| ticket <= done));
        self.carried.as_ref().map(|it| it.poses.clone())
    }

    /// Where the outermost selected nodes are shown.
    pub fn shown(&self) -> &[Held] {
        self.carried.as_ref().map(|it| &*it.held).or(self.resting.as_ref().map(|it| &*it.held)).unwrap_or_default()
    }

    pub fn rest(&mut self, ui_state: &UiState, file: &OpenFile, shown: &Shown) {
        let key = (file.id, file.version, ui_state.selections, Arc::as_ptr(&shown.laid_out) as usize);
        if self.carried.is_none() && self.resting.as_ref().is_none_or(|it| it.key != key) {
            let held =
                outermost(file.content.scene(), &ui_state.selection()).map(|node| Held::of(node, shown)).collect();
            self.resting = Some(Resting { key, held });
        }
    }
}

impl Viewport {
    pub(super) fn carry(&mut self, ui: &Ui, ui_state: &mut UiState, lens: &Lens) {
        let (own, layout) = (&mut self.carrying, ui_state.layout.clone());
        let Some(held) = own.resting.as_ref().map(|it| it.held.clone()) else { return };
        let (Some(start), Some(now)) = (frame_of(&held, &layout), frame_of(own.shown(), &layout)) else { return };
        let motion = own.gizmo.ui(ui, lens, &layout, [start, now]);
        // The next drag starts from where the last edit has put the nodes.
        if own.carried.as_ref().is_some_and(|it| it.ticket.is_some()) {
            return;
        }
        let (change, is_ended) = match (motion, own.unfinished.take()) {
            (_, Some(change)) | (Motion::Ended(change), _) => (change, true),
            (Motion::Moving(change), _) => (change, false),
            (Motion::None, _) => return (own.carried, own.surfaces) = (None, None),
        };
        let change = match (change, &own.surfaces) {
            (Change::Onto(at), Some(Some(surfaces))) => {
                let hit = surfaces.at(lens.share(at)).or_else(|| ground(lens, at, start.origin));
                let lift = surfaces.bottom.map_or(0.0, |bottom| start.origin.y - bottom);
                let point = hit.map_or(start.origin, |hit| super::tidy(hit, ui, &layout) + Vec3::Y * lift);
                Change::Move(point - start.origin)
            }
            (Change::Onto(_), asked) => {
                if asked.is_none() {
                    self.render_handle.ask(Question::Surfaces(held.iter().map(|it| it.id).collect(), None));
                }
                return (own.surfaces, own.unfinished) = (Some(None), is_ended.then_some(change));
            }
            _ => change,
        };
        if own.carried.as_ref().is_none_or(|it| it.change != change) {
            let held: Arc<[_]> = held.iter().map(|it| it.changed(change, start, layout.is_centred)).collect();
            // The drag's last picture stays, since another would only hold up that of the edit itself.
            let last = own.carried.take().filter(|_| is_ended).map(|it| it.poses);
            let poses = || Replayed {
                poses: held.iter().map(|it| (it.id, Placed::World(it.world))).collect(),
                spawned: Vec::new(),
            };
            own.carried = Some(Carried { change, poses: last.unwrap_or_else(|| poses().into()), held, ticket: None });
            ui.request_repaint();
        }
        if let Some(carried) = own.carried.as_mut().filter(|_| is_ended) {
            carried.ticket = Some(ui_state.edit(layout.tool.name(), placing(&carried.held)));
            own.surfaces = None;
        }
    }

    /// Puts the selection at what the view looks at, or with `is_aligned` where the eye is and facing its way.
    pub fn bring_selection(&mut self, ui_state: &mut UiState, is_aligned: bool) {
        let (Some(lens), held) = (self.lens, self.carrying.shown()) else { return };
        let (Some(last), Some(target)) = (held.last(), self.target(ui_state)) else { return };
        let (eye, forward) = (lens.eye(), lens.ray(lens.rect.center()).1);
        let up = eye.y_axis.truncate().normalize();
        let facing = Quat::from_mat3(&Mat3::from_cols(up.cross(forward), up, forward)).normalize();
        let (axis, angle) = if is_aligned { facing * last.rotation.inverse() } else { Quat::IDENTITY }.to_axis_angle();
        let (frame, goal) = (
            Frame { origin: last.position(), rotation: Quat::IDENTITY },
            if is_aligned { eye.w_axis.truncate() } else { target },
        );
        let brought: Vec<_> = held
            .iter()
            .map(|it| it.changed(Change::Turn(axis, angle), frame, true).moved(goal - frame.origin))
            .collect();
        ui_state.edit(if is_aligned { "Align with view" } else { "Move to view" }, placing(&brought));
    }
}
