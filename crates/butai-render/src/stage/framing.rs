//! Where a scene's content is, and from where to look at it.

use butai_scene::NodeId;
use glam::{Mat4, Vec3};

use super::Stage;
use super::dress::Extra;
use super::gather::segment_extent;
use super::tree::Node;
use crate::bounds::Extent;
use crate::view::{Screens, axes};
use crate::{Bounds, Orbit, View};

impl Stage {
    /// The box around what a node and all below it show, or with `None` around all that is shown. For a node that
    /// shows nothing, it is a metre wide and stands at the node.
    pub fn bounds(&self, node: Option<NodeId>) -> Option<Bounds> {
        let at_node = || {
            let half = Vec3::splat(0.5 / self.space.metres_per_unit as f32);
            Extent::around(Mat4::from(self.world_matrix(node?)?).w_axis.truncate(), half).bounds()
        };
        self.content(node).bounds().filter(|it| it.min != it.max || node.is_none()).or_else(at_node)
    }

    /// The camera that draws the game's picture: one that is switched on, with the tag `MainCamera` if there is one.
    pub fn main_camera(&self) -> Option<NodeId> {
        let all = self.extras().filter(|(.., extra)| matches!(extra, Extra::Camera));
        let all = all.filter_map(|(at, ..)| Some((at, self.camera(at)?)));
        let first = (all.filter(|(_, camera)| camera.view.enabled && camera.is_on_screen))
            .min_by(|(_, a), (_, b)| b.is_main.cmp(&a.is_main).then(a.view.order.total_cmp(&b.view.order)));
        first.map(|(at, _)| self.nodes[at as usize].id)
    }

    /// What a node's camera sees, with its layers and its background.
    pub fn camera_view(&self, node: NodeId, aspect: f32) -> Option<View> {
        let at = *self.positions.get(&node)?;
        let camera = self.camera(at)?;
        let mut view = View::new(self.space, self.nodes[at as usize].world.into(), &camera.view, aspect);
        view.background = view.background.or(self.environment.sky.is_none().then_some(camera.color));
        view.screens = Screens::Over(Some(node));
        Some(view)
    }

    /// The main camera's view if anything is in it, or else that of the [`overview`](Self::overview). Canvases in
    /// screen space lie over either.
    pub fn default_view(&self, aspect: f32) -> View {
        let through_camera = self.main_camera().and_then(|camera| self.camera_view(camera, aspect));
        let sees = |view: &View| self.content(None).is_empty() || self.gather(view, None).items().next().is_some();
        through_camera.filter(sees).unwrap_or_else(|| self.with_screens(self.overview(aspect).view(aspect)))
    }

    pub(crate) fn with_screens(&self, mut view: View) -> View {
        if self.interface.as_ref().is_some_and(|interface| !interface.canvases.is_empty()) {
            view.screens = Screens::Over(None);
        }
        view
    }

    /// Whether a node lies on a canvas in screen space.
    #[doc(hidden)]
    pub fn is_on_screen(&self, node: NodeId) -> bool {
        self.positions.get(&node).is_some_and(|&at| self.nodes[at as usize].screen.is_some())
    }

    /// Whether all that is shown lies on such canvases.
    fn has_only_screens(&self) -> bool {
        let shows = |node: &&Node| {
            !node.slots.is_empty() || node.extras.iter().any(|(_, it)| !matches!(it, Extra::Light(..) | Extra::Camera))
        };
        let mut shown = self.nodes.iter().filter(|node| node.is_shown).filter(shows).peekable();
        shown.peek().is_some() && shown.all(|node| node.screen.is_some())
    }

    /// Where a person starts to look around: at the main camera if that faces the content, or else at the
    /// [`overview`](Self::overview).
    pub fn default_orbit(&self, aspect: f32) -> Orbit {
        let overview = self.overview(aspect);
        let from_camera = || {
            let view = self.camera_view(self.main_camera()?, aspect)?;
            let [x, y] = view.project(overview.target, [1.0, 1.0])?;
            let distance = view.eye().distance(overview.target.into());
            let sees_it = (0.0..1.0).contains(&x) && (0.0..1.0).contains(&y) && distance > 1e-3;
            sees_it.then(|| Orbit::looking_as(self.space, &view, distance))
        };
        from_camera().unwrap_or(overview)
    }

    /// An orbit that frames all that is shown: head-on if it is flat, and otherwise from above and aside.
    pub fn overview(&self, aspect: f32) -> Orbit {
        let (mut orbit, forward) = (Orbit::new(self.space), axes(self.space)[2]);
        orbit.sees_screens = self.has_only_screens();
        let pieces = self
            .pieces
            .shown(u32::MAX)
            .filter(|(_, it)| self.nodes[it.node as usize].screen.is_some() == orbit.sees_screens);
        let (half, mut pieces) = (self.content(None).half(), pieces.peekable());
        let (depth, breadth) = (half.dot(forward).abs(), half.reject_from(forward).length());
        let are_sprites = pieces.peek().is_some() && pieces.all(|(it, _)| it.piece.rect[2] > 0.0);
        let camera = self.main_camera().and_then(|camera| self.camera_view(camera, aspect));
        // A model faces forward, so it is met from there. Panels and sprites are made to be seen the other way.
        let head_on = if self.facing().dot(forward) < -0.1 { 0.0 } else { 180.0 };
        let is_2d = camera.is_some_and(|view| !view.is_perspective() && view.axes()[2].dot(forward) > 0.999);
        let is_panel = self.interface.is_some() && camera.is_none() && depth < breadth / 5.0;
        if depth < breadth * 1e-3 || is_panel || (are_sprites && (is_2d || depth < breadth)) {
            (orbit.yaw, orbit.pitch, orbit.orthographic) =
                (if are_sprites || is_panel { 0.0 } else { head_on }, 0.0, true);
        } else if let Some(view) = camera {
            let own = Orbit::looking_as(self.space, &view, 1.0);
            (orbit.yaw, orbit.pitch) = (own.yaw, own.pitch.clamp(15.0, 60.0));
        } else {
            orbit.yaw += head_on;
        }
        orbit.frame_points(self.outline(None), aspect);
        orbit
    }

    /// Moves an orbit so that a node with all below it, or with `None` everything, fills the picture. It fits more
    /// closely than [`Orbit::frame`] does with the [`bounds`](Self::bounds).
    pub fn frame(&self, orbit: &mut Orbit, node: Option<NodeId>, aspect: f32) {
        if node.is_some_and(|node| self.is_on_screen(node)) {
            (orbit.yaw, orbit.pitch, orbit.orthographic, orbit.sees_screens) = (0.0, 0.0, true, true);
        }
        match self.bounds(node) {
            Some(bounds) if self.content(node).bounds() != Some(bounds) => orbit.frame(bounds, aspect),
            _ => orbit.frame_points(self.outline(node), aspect),
        }
    }

    /// The nodes that are shown, of those at or below one or of all.
    fn shown_below(&self, node: Option<NodeId>) -> impl Iterator<Item = &Node> + Clone {
        let range = node.map_or(Some(0..self.nodes.len()), |it| Some(self.subtree(*self.positions.get(&it)?)));
        // They would dwarf the rest.
        let has_screens =
            node.is_some_and(|node| self.is_on_screen(node)) || (self.interface.is_some() && self.has_only_screens());
        self.nodes[range.unwrap_or(0..0)]
            .iter()
            .filter(move |node| node.is_shown && (has_screens || node.screen.is_none()))
    }

    /// Like [`bounds`](Self::bounds), but `None` for a node that shows nothing.
    #[doc(hidden)]
    pub fn content_bounds(&self, node: NodeId) -> Option<Bounds> {
        self.content(Some(node)).bounds()
    }

    /// Each node that shows something itself, with the middle of that.
    #[doc(hidden)]
    pub fn centres(&self, sees_screens: bool) -> impl Iterator<Item = (NodeId, mint::Vector3<f32>)> {
        self.nodes.iter().filter(move |node| node.is_shown && (sees_screens || node.screen.is_none())).filter_map(
            |node| {
                let own: Extent =
                    node.slots.iter().filter_map(|&slot| Some(self.pieces.get(slot, u32::MAX)?.0.extent)).collect();
                (!own.is_empty()).then(|| (node.id, own.centre().into()))
            },
        )
    }

    /// The box of the first canvas in screen space, if there is one.
    #[doc(hidden)]
    pub fn screen_bounds(&self) -> Option<Bounds> {
        let canvas = self.interface.as_ref()?.canvases.first()?;
        Extent::around(Vec3::ZERO, (canvas.size / 2.0).extend(0.0)).moved(&self.nodes[canvas.node].world).bounds()
    }

    /// The box around what a node and all below it show, or around all.
    pub(crate) fn content(&self, node: Option<NodeId>) -> Extent {
        let of_node = self.shown_below(node).flat_map(|node| {
            let pieces = node.slots.iter().filter_map(|&slot| Some(self.pieces.get(slot, u32::MAX)?.0.extent));
            pieces.chain(node.extras.iter().map(|(local, extra)| extent(extra, node.world * *local)))
        });
        of_node.collect()
    }

    /// Points that enclose the same, more closely than one box does.
    pub(crate) fn outline(&self, node: Option<NodeId>) -> impl Iterator<Item = Vec3> + Clone + '_ {
        self.shown_below(node).flat_map(|node| {
            let pieces = node.slots.iter().filter_map(|&slot| self.pieces.get(slot, u32::MAX));
            let pieces = pieces.flat_map(|(placed, item)| {
                let world = placed.piece.outer(node) * placed.piece.local;
                item.shape.mesh.tips().iter().map(move |&tip| world.transform_point3(tip))
            });
            let extras = node.extras.iter().map(|(local, extra)| extent(extra, node.world * *local));
            pieces.chain(extras.filter(|it| !it.is_empty()).flat_map(Extent::corners))
        })
    }

    /// About the mean of the normals, with large pieces counting more. It is zero for closed shapes.
    fn facing(&self) -> Vec3 {
        let (mut sum, mut total) = (Vec3::ZERO, f32::MIN_POSITIVE);
        for (placed, item) in
            self.pieces.shown(u32::MAX).filter(|(_, it)| self.nodes[it.node as usize].screen.is_none()).take(1000)
        {
            let (world, normals) = (
                placed.piece.outer(&self.nodes[item.node as usize]) * placed.piece.local,
                &item.shape.mesh.source.normals,
            );
            let some = normals.iter().step_by(normals.len() / 1024 + 1);
            let (count, weight) = (some.len().max(1) as f32, placed.extent.half().length_squared());
            let mean = some.map(|&it| Vec3::from(it)).sum::<Vec3>() / count;
            sum += world.transform_vector3(mean).normalize_or_zero() * mean.length() * weight;
            total += weight;
        }
        sum / total
    }
}

fn extent(extra: &Extra, world: Mat4) -> Extent {
    match extra {
        Extra::Emitter(emitter) => emitter.extent(world),
        Extra::Line(line, _) => line.segments.iter().map(|it| segment_extent(line.ends(it, &world), it)).collect(),
        Extra::Marker => Extent::around(world.w_axis.truncate(), Vec3::ZERO),
        _ => Extent::EMPTY,
    }
}
