//! Where each RectTransform of a scene is.
//!
//! As in Unity, widths come before heights, since a text's height follows from its width. Along each axis, the sizes
//! that elements ask for are summed from the leaves up, and room is then given out from the roots down.

mod canvas;
mod controls;
mod groups;
mod wishes;

use butai_scene::ui::{self, UiClass};
use butai_scene::{Node, Scene};
pub use canvas::ScreenCanvas;
use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use wishes::Wish;

use crate::{Fields, Resources};

/// A width that follows from a height settles only in a later round.
const MOST_ROUNDS: usize = 4;

/// A rectangle in its node's space, whose origin is the pivot.
#[derive(Clone, Copy, PartialEq, Default, Debug)]
pub struct Rect {
    /// The lower left corner.
    pub min: Vec2,
    /// The width and the height.
    pub size: Vec2,
}

/// A RectTransform, laid out.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    /// Its rectangle.
    pub rect: Rect,
    /// From its space to its parent's; for a [screen canvas](Layout::screen_canvases), to the world.
    pub matrix: Mat4,
    /// The pixels of a sprite that make one of its units, if that sprite has one in each of Unity's.
    pub reference_pixels: f32,
}

/// The values of a RectTransform that layout sets.
#[derive(Clone, Copy, PartialEq)]
struct Frame {
    anchors: [Vec2; 2],
    position: Vec2,
    size_delta: Vec2,
    pivot: Vec2,
    /// It follows from the others and the parent's.
    size: Vec2,
}

struct Element<'a> {
    node: Node<'a>,
    parent: Option<usize>,
    frame: Frame,
    scale: Vec3,
    is_active: bool,
    components: Vec<(UiClass, Fields<'a>)>,
    /// The children that its layout group places, if it has one.
    members: Vec<usize>,
    /// Whether anything asks what size it wants.
    is_asked: bool,
    /// Whether a layout group that it will be put in gives it its size.
    is_unsized: [bool; 2],
    /// What it asks for along the axis at hand, and what its layout group does.
    wish: Wish,
    group_wish: Wish,
    reference_pixels: f32,
}

/// The RectTransforms of one scene, laid out for one screen.
#[derive(Default, Debug)]
pub struct Layout {
    /// By the positions of their nodes.
    placed: foldhash::HashMap<usize, Placed>,
    canvases: Vec<ScreenCanvas>,
}

struct Solver<'a> {
    /// In the order of the hierarchy.
    elements: Vec<Element<'a>>,
    /// The size of what holds the roots.
    around: Vec2,
    resources: &'a mut dyn Resources,
}

impl<'a> Element<'a> {
    fn component(&self, is_wanted: impl Fn(UiClass) -> bool) -> Option<(UiClass, Fields<'a>)> {
        self.components.iter().copied().find(|(class, _)| is_wanted(*class))
    }

    fn transform(&self) -> Fields<'a> {
        Fields(&self.node.components()[0])
    }
}

impl Layout {
    /// The screen that is assumed where none is given. It is also the canvas that a prefab by itself lies on.
    pub const USUAL_SCREEN: [f32; 2] = [1920.0, 1080.0];

    /// Whether the node is a RectTransform's.
    pub fn concerns(node: Node<'_>) -> bool {
        node.components().first().is_some_and(|transform| transform.object_type().class() == "RectTransform")
    }

    /// `screen` is in pixels. `is_active` tells whether a node itself is switched on; a prefab's root always is.
    pub fn new(
        scene: &Scene,
        screen: [f32; 2],
        is_prefab: bool,
        is_active: impl Fn(Node<'_>) -> bool,
        resources: &mut dyn Resources,
    ) -> Self {
        let around = if is_prefab { Self::USUAL_SCREEN.into() } else { Vec2::ZERO };
        let (mut solver, mut layout) = (Solver { elements: Vec::new(), around, resources }, Self::default());
        // For each node above the latest: its element, whether it is active, and the nearest scaler's pixels.
        let mut above = Vec::<(Option<usize>, bool, f32)>::new();
        for node in scene.nodes() {
            above.truncate(node.depth());
            let (parent, is_outer_active, pixels) = above.last().copied().unwrap_or((None, true, 100.0));
            let is_active = is_outer_active && (is_active(node) || (is_prefab && node.depth() == 0));
            let own = Self::concerns(node).then(|| {
                let at = solver.add(node, parent, is_active, pixels, is_prefab);
                layout.canvases.extend(canvas::prepare(&mut solver.elements[at], screen.into()));
                at
            });
            above.push((own, is_active, own.map_or(pixels, |at| solver.elements[at].reference_pixels)));
        }
        solver.drive_controls();
        for _ in 0..MOST_ROUNDS {
            let before: Vec<_> = solver.elements.iter().map(|element| element.frame).collect();
            [0, 1].into_iter().for_each(|axis| solver.solve(axis));
            let follows_height = |element: &Element<'_>| element.component(|it| it == UiClass::AspectFitter).is_some();
            if !solver.elements.iter().any(follows_height) || solver.elements.iter().map(|it| it.frame).eq(before) {
                break;
            }
        }
        layout.placed =
            solver.elements.iter().map(|element| (element.node.position(), solver.placed(element))).collect();
        for canvas in &layout.canvases {
            layout.placed.entry(canvas.node).and_modify(|placed| placed.matrix = canvas.world);
        }
        layout
    }

    /// That of the node at this position of the scene, if it has a RectTransform.
    pub fn get(&self, node: usize) -> Option<&Placed> {
        self.placed.get(&node)
    }

    /// From the space of any node of the scene to the world.
    pub fn world(&self, node: Node<'_>) -> Mat4 {
        let mut world = Mat4::IDENTITY;
        for node in std::iter::successors(Some(node), |node| node.parent()) {
            world =
                self.get(node.position()).map_or_else(|| node.local_matrix().into(), |placed| placed.matrix) * world;
            if self.canvases.iter().any(|canvas| canvas.node == node.position()) {
                break;
            }
        }
        world
    }

    /// The outermost canvases that fill the screen, in the scene's order.
    pub fn screen_canvases(&self) -> &[ScreenCanvas] {
        &self.canvases
    }
}

impl<'a> Solver<'a> {
    fn add(
        &mut self,
        node: Node<'a>,
        parent: Option<usize>,
        is_active: bool,
        reference_pixels: f32,
        is_prefab: bool,
    ) -> usize {
        let (transform, at) = (Fields(&node.components()[0]), self.elements.len());
        let frame = Frame {
            anchors: ["m_AnchorMin", "m_AnchorMax"].map(|key| transform.pair(key, 0.5)),
            position: transform.pair("m_AnchoredPosition", 0.0),
            size_delta: transform.pair("m_SizeDelta", 0.0),
            pivot: transform.pair("m_Pivot", 0.5),
            size: Vec2::ZERO,
        };
        // That is how Unity saves what a layout group has placed.
        let was_member =
            is_prefab && node.depth() == 0 && frame.anchors == [Vec2::ZERO; 2] && frame.position == Vec2::ZERO;
        let is_unsized = frame.size_delta.to_array().map(|size| was_member && size == 0.0);
        let components: Vec<_> = ui::components(node).map(|(class, component)| (class, Fields(component))).collect();
        let group = parent.and_then(|parent| Some((parent, self.elements[parent].component(UiClass::is_group)?)));
        let group = group.filter(|&(parent, _)| {
            (is_active || !self.elements[parent].is_active && node.is_active()) && !ui::ignores_layout(node)
        });
        group.inspect(|&(parent, _)| self.elements[parent].members.push(at));
        let is_asked = is_unsized.contains(&true)
            || components.iter().any(|(class, _)| *class == UiClass::SizeFitter)
            || group.is_some_and(|(_, group)| (0..2).any(|axis| groups::controls(group, axis)));
        let scale = transform.vector("m_LocalScale", Vec4::ONE).truncate();
        let (members, wish, group_wish) = Default::default();
        self.elements.push(Element {
            node,
            parent,
            frame,
            scale,
            is_active,
            components,
            members,
            is_asked,
            is_unsized,
            wish,
            group_wish,
            reference_pixels,
        });
        at
    }

    fn room_of(&self, element: &Element<'_>) -> Rect {
        match element.parent.map(|parent| self.elements[parent].frame) {
            Some(parent) => Rect { min: -parent.size * parent.pivot, size: parent.size },
            None if element.node.depth() == 0 => Rect { min: -self.around / 2.0, size: self.around },
            None => Rect::default(),
        }
    }

    fn solve(&mut self, axis: usize) {
        for at in (0..self.elements.len()).rev() {
            self.elements[at].group_wish = self.group_wish(at, axis);
            self.elements[at].wish = if self.elements[at].is_asked { self.wish(at, axis) } else { Wish::default() };
            // A group that does not control sizes goes by the one that its member takes.
            self.fit(at, axis, 0.0);
        }
        for at in 0..self.elements.len() {
            let room = self.room_of(&self.elements[at]).size;
            let frame = self.elements[at].frame;
            self.fit(at, axis, room[axis] * (frame.anchors[1][axis] - frame.anchors[0][axis]));
            self.keep_aspect(at, axis, room);
            let frame = &mut self.elements[at].frame;
            frame.size[axis] = (room * (frame.anchors[1] - frame.anchors[0]) + frame.size_delta)[axis];
            self.place_members(at, axis);
        }
    }

    /// Gives an element the size that its fitter wants, of which its anchors give it `stretch`.
    fn fit(&mut self, at: usize, axis: usize, stretch: f32) {
        /// What Unity gives to a new element.
        const USUAL_SIZE: f32 = 100.0;
        let element = &mut self.elements[at];
        let fitter = element.component(|class| class == UiClass::SizeFitter);
        let size = match fitter.map_or(0, |(_, fitter)| fitter.integer(["m_HorizontalFit", "m_VerticalFit"][axis], 0)) {
            1 => element.wish.least,
            2 => element.wish.preferred,
            _ if element.is_unsized[axis] => {
                Some(element.wish.preferred).filter(|&size| size > 0.0).unwrap_or(USUAL_SIZE)
            }
            _ => return,
        };
        element.frame.size_delta[axis] = size - stretch;
    }

    fn keep_aspect(&mut self, at: usize, axis: usize, room: Vec2) {
        let Some((_, fitter)) = self.elements[at].component(|class| class == UiClass::AspectFitter) else { return };
        let (frame, ratio) = (&mut self.elements[at].frame, fitter.number("m_AspectRatio", 1.0).clamp(0.001, 1000.0));
        let stretch = room * (frame.anchors[1] - frame.anchors[0]);
        match (fitter.integer("m_AspectMode", 0), axis) {
            (1, 1) => frame.size_delta.y = frame.size.x / ratio - stretch.y,
            (2, 0) => frame.size_delta.x = frame.size.y * ratio - stretch.x,
            (mode @ (3 | 4), _) => {
                let is_as_wide = (room.y * ratio < room.x) != (mode == 3);
                let size =
                    if is_as_wide { Vec2::new(room.x, room.x / ratio) } else { Vec2::new(room.y * ratio, room.y) };
                (frame.anchors, frame.position, frame.size_delta) = ([Vec2::ZERO, Vec2::ONE], Vec2::ZERO, size - room);
            }
            _ => {}
        }
    }

    fn placed(&self, element: &Element<'_>) -> Placed {
        let (Frame { anchors: [low, high], position, pivot, size, .. }, room) = (element.frame, self.room_of(element));
        let transform = element.transform();
        let rotation = Quat::from_vec4(transform.vector("m_LocalRotation", Vec4::W).normalize_or(Vec4::W));
        let position = room.min + room.size * (low + (high - low) * pivot) + position;
        let position = position.extend(transform.number("m_LocalPosition.z", 0.0));
        let matrix = Mat4::from_scale_rotation_translation(element.scale, rotation, position);
        Placed { rect: Rect { min: -size * pivot, size }, matrix, reference_pixels: element.reference_pixels }
    }
}
