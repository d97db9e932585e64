//! User interfaces and text. `butai-ui` lays them out; here each graphic becomes quads, which its masks then cut.
//!
//! Any element can move any other, so an edit of one lays all out again.

mod clip;
mod glyphs;
mod image;
mod outline;
mod paint;
mod text;

use std::ops::Range;
use std::sync::Arc;

use butai_scene::{Node, Reference, Scene, Space};
use butai_ui::{Font, Layout, Resources, ScreenCanvas, SpriteSize};
use glam::Mat4;
pub(super) use glyphs::{Face, FieldGlyph, field_glyph};

use super::Stage;
use super::library::{Key, Library, Thing};
use crate::view::between;

/// Among the library's users, it marks a node's position as that of the interface's use.
pub(super) const IN_INTERFACE: u32 = 1 << 31;

/// What a stage keeps of a scene that has a RectTransform or a TextMesh.
pub(super) struct Interface {
    /// In Unity's space.
    scene: Scene,
    /// The positions of those nodes, and of the cameras that canvases stand before. They rise.
    members: Vec<u32>,
    screen: [f32; 2],
    pub canvases: Vec<ScreenCanvas>,
    /// Whether a graphic is there, and switched off or transparent.
    pub has_hidden: bool,
}

/// Where a piece of an interface belongs.
#[derive(Clone, Copy, Default)]
pub(super) struct OnCanvas {
    /// The position of the node whose pieces are sorted as one, in the order of the hierarchy.
    pub sorter: u32,
    /// Which of the screen canvases it is on.
    pub screen: Option<usize>,
    /// Whether it is opaque and lies behind the canvas, so that it hides none of it wherever it is in the hierarchy.
    pub is_backing: bool,
}

impl Interface {
    /// `None` if the scene has nothing of the kind.
    pub fn of(scene: &Scene, screen: [f32; 2]) -> Option<Self> {
        let is_member = |node: &Node<'_>| Layout::concerns(*node) || node.component("TextMesh").is_some();
        let members: Vec<_> = scene.nodes().filter(is_member).map(|node| node.position() as u32).collect();
        let scene = (!members.is_empty()).then(|| scene.clone().into_space(Space::UNITY))?;
        Some(Self { scene, members, screen, canvases: Vec::new(), has_hidden: false })
    }

    /// For a scene that has only been edited.
    pub fn follow(&mut self, scene: &Scene) {
        self.scene = scene.clone().into_space(Space::UNITY);
    }

    /// Whether a change of the nodes at these positions can change it.
    pub fn concerns(&self, positions: Range<u32>) -> bool {
        self.members.get(self.members.partition_point(|&at| at < positions.start)).is_some_and(|&at| at < positions.end)
    }
}

impl Resources for Library {
    fn sprite(&mut self, user: Node<'_>, sprite: Reference) -> Option<SpriteSize> {
        let Thing::Sprite(cut) = self.get(Key::Sprite(sprite, Reference::Null), user_of(user)) else { return None };
        Some(SpriteSize { size: cut.size, border: cut.border, pixels_per_unit: cut.pixels_per_metre })
    }

    fn font(&mut self, user: Node<'_>, font: Reference) -> Arc<Font> {
        if let Thing::Font(font) = self.get(Key::Font(font), user_of(user)) { font } else { Font::stand_in() }
    }
}

fn user_of(node: Node<'_>) -> u32 {
    node.position() as u32 | IN_INTERFACE
}

impl Stage {
    /// Lays out canvases in screen space for a screen of this many pixels. With `None`, which is how it starts, the
    /// screen is as large as each picture.
    pub fn set_screen_size(&mut self, size: Option<[u32; 2]>) {
        self.screen = size;
        size.inspect(|&size| self.fit_screen(size));
    }

    pub(super) fn fit_screen(&mut self, picture: [u32; 2]) {
        let wanted = self.screen.unwrap_or(picture).map(|side| side.max(1) as f32);
        if let Some(interface) = &mut self.interface
            && std::mem::replace(&mut interface.screen, wanted) != wanted
            && !interface.canvases.is_empty()
        {
            self.lay_out();
        }
    }

    pub(super) fn screen_size(&self) -> [f32; 2] {
        let last = self.interface.as_ref().map(|interface| interface.screen);
        self.screen.map(|size| size.map(|side| side.max(1) as f32)).or(last).unwrap_or(Layout::USUAL_SCREEN)
    }

    /// Places the nodes of the interface, and gives them their pieces.
    pub(super) fn lay_out(&mut self) {
        let Some(mut interface) = self.interface.take() else { return };
        let (scene, is_prefab, to_scene) = (&interface.scene, self.reader.is_prefab, between(Space::UNITY, self.space));
        self.library.undress_interface();
        // A prefab that a script switches on is often saved switched off.
        self.nodes
            .iter_mut()
            .take(1)
            .for_each(|root| root.is_active |= is_prefab && scene.roots().all(Layout::concerns));
        let is_active =
            |node: Node<'_>| self.switches.get(&node.id()).copied().unwrap_or(self.nodes[node.position()].is_active);
        let layout = Layout::new(scene, interface.screen, is_prefab, is_active, &mut self.library);
        let mut painted = paint::paint(scene, &layout, is_prefab, is_active, &mut self.library);
        (interface.canvases, interface.has_hidden) = (layout.screen_canvases().into(), painted.has_hidden);
        for &at in &interface.members {
            let (node, own) = (&mut self.nodes[at as usize], painted.pieces.remove(&(at as usize)));
            if let Some(placed) = layout.get(at as usize) {
                node.local = to_scene * placed.matrix * to_scene.inverse();
            }
            (node.graphics, node.layer) = own.unwrap_or((Vec::new(), node.layer));
            (node.is_dressed, node.screen) = (false, None);
        }
        for (index, canvas) in interface.canvases.iter().enumerate() {
            let below = self.subtree(canvas.node as u32);
            self.nodes[below].iter_mut().for_each(|node| node.screen = Some(index));
            let camera = canvas.camera.and_then(|camera| self.positions.get(&camera));
            if let Some((&at, Err(place))) = camera.map(|at| (at, interface.members.binary_search(at))) {
                interface.members.insert(place, at);
            }
        }
        let (members, mut settled) = (interface.members.clone(), 0);
        self.interface = Some(interface);
        for at in members.into_iter().map(|at| at as usize) {
            if at >= settled {
                settled = self.subtree(at as u32).end;
                self.settle(at..settled);
            }
        }
    }

    /// Whether the node at this position is a canvas whose place does not follow from its parent's.
    pub(super) fn is_screen_canvas(&self, at: usize) -> bool {
        self.nodes[at]
            .screen
            .zip(self.interface.as_ref())
            .is_some_and(|(index, interface)| interface.canvases.get(index).is_some_and(|canvas| canvas.node == at))
    }

    /// For each screen canvas, the matrix from the world to a screen that goes from -1 to 1, at half its depth.
    pub(super) fn flattenings(&self) -> Vec<Mat4> {
        let (canvases, to_unity) =
            (self.interface.iter().flat_map(|it| &it.canvases), between(self.space, Space::UNITY));
        let flattening = |canvas: &ScreenCanvas| {
            let flat = Mat4::from_translation(glam::Vec3::Z / 2.0) * Mat4::from_scale((2.0 / canvas.size).extend(0.0));
            flat * to_unity * self.nodes[canvas.node].world.inverse()
        };
        canvases.map(flattening).collect()
    }
}
