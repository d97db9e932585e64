//! Walking an interface, and gathering what each graphic inherits: its canvas, its opacity and its masks.

use std::rc::Rc;

use butai_scene::ui::{self, UiClass};
use butai_scene::{Color, Mesh, Node, NodeId, Reference, Scene, Space};
use butai_ui::{Fields, Layout, Placed, Rect, Text};
use foldhash::HashMap;
use glam::{Mat4, Vec2, Vec4};

use super::clip::{Clipped, Polygon, Region};
use super::{OnCanvas, image, text, user_of};
use crate::gpu::Shape;
use crate::read::{self, Casting, Sorting};
use crate::stage::library::{Key, Library};
use crate::stage::pieces::Piece;
use crate::view::between;

/// The transition of a Selectable that tints its graphic.
const TINTS: u8 = 1;
/// Of a whole interface. Tiles and outlines multiply, and each quad takes some hundred bytes.
const MOST_QUADS_IN_ALL: usize = 200_000;
/// On one graphic. Each copies all that those before it made, and a third hardly shows.
const MOST_EFFECTS: usize = 2;

/// A part of a texture, as it lies on its node.
#[derive(Clone)]
pub(super) struct Quad {
    pub shape: Shape,
    /// From the square between (0, 0) and (1, 1) to the node.
    pub matrix: Mat4,
    /// The corner and the size of its part of the texture.
    pub part: Vec4,
    /// In sRGB.
    pub tint: Vec4,
    /// The parts of the square that are drawn, unless all is.
    pub outline: Option<Vec<Polygon>>,
}

impl Quad {
    pub fn placing(rect: Rect) -> Mat4 {
        Mat4::from_translation(rect.min.extend(0.0)) * Mat4::from_scale(rect.size.extend(1.0))
    }
}

/// What a node hands down.
#[derive(Clone)]
struct Inherited {
    is_active: bool,
    /// With its sorting and its layer. Without a canvas, only a prefab is drawn.
    canvas: Option<(OnCanvas, Sorting, u32)>,
    is_canvas_enabled: bool,
    /// From the node to the outermost canvas.
    to_canvas: Mat4,
    opacity: f32,
    is_interactable: bool,
    region: Option<Rc<Region>>,
}

#[derive(Default)]
pub(super) struct Painted {
    /// By the position of their node, with the layer that they are on.
    pub pieces: HashMap<usize, (Vec<Piece>, u32)>,
    pub has_hidden: bool,
}

struct Painter<'a> {
    library: &'a mut Library,
    /// The tints that buttons and toggles give to graphics.
    tints: HashMap<NodeId, Vec4>,
    painted: Painted,
    quads_left: usize,
}

pub(super) fn paint(
    scene: &Scene,
    layout: &Layout,
    is_prefab: bool,
    is_active: impl Fn(Node<'_>) -> bool,
    library: &mut Library,
) -> Painted {
    let mut painter =
        Painter { library, tints: HashMap::default(), painted: Painted::default(), quads_left: MOST_QUADS_IN_ALL };
    let outermost = Inherited {
        is_active: true,
        canvas: is_prefab.then_some((OnCanvas::default(), (0, 0), u32::MAX)),
        is_canvas_enabled: true,
        to_canvas: Mat4::IDENTITY,
        opacity: 1.0,
        is_interactable: true,
        region: None,
    };
    let mut above = Vec::new();
    for node in scene.nodes() {
        above.truncate(node.depth());
        let mut own: Inherited = above.last().unwrap_or(&outermost).clone();
        own.is_active &= is_active(node);
        match layout.get(node.position()) {
            Some(placed) => {
                own.enter(node, placed, layout, is_prefab && node.depth() == 0);
                painter.element(node, placed, &mut own);
            }
            None if own.canvas.is_some() => own.to_canvas *= Mat4::from(node.local_matrix()),
            None => {}
        }
        if let Some(renderer) = node.component("MeshRenderer").filter(|it| Fields(it).flag("m_Enabled", true)) {
            painter.text_in_3d(node, layout.get(node.position()), read::sorting(renderer), own.is_active);
        }
        above.push(own);
    }
    painter.painted
}

impl Inherited {
    /// A prefab's root that is switched off or transparent is waiting for a script, and is drawn all the same.
    fn enter(&mut self, node: Node<'_>, placed: &Placed, layout: &Layout, is_prefab_root: bool) {
        self.to_canvas *= placed.matrix;
        if let Some(canvas) = node.component("Canvas").map(Fields) {
            let screen = layout.screen_canvases().iter().position(|canvas| canvas.node == node.position());
            let is_outermost = self.canvas.is_none() || screen.is_some();
            let (outer, mut sorting) =
                (self.canvas.map(|(outer, ..)| outer), self.canvas.map_or((0, 0), |(_, it, _)| it));
            let mut place = OnCanvas { screen: screen.or(outer.and_then(|it| it.screen)), ..outer.unwrap_or_default() };
            if is_outermost || canvas.flag("m_OverrideSorting", false) {
                (place.sorter, sorting, self.region) =
                    (node.position() as u32, (0, canvas.integer("m_SortingOrder", 0)), None);
            }
            if is_outermost {
                self.to_canvas = Mat4::IDENTITY;
            }
            self.canvas = Some((place, sorting, read::layer(node)));
            self.is_canvas_enabled &= canvas.flag("m_Enabled", true) || is_prefab_root;
        }
        if let Some(group) = node.component("CanvasGroup").map(Fields).filter(|it| it.flag("m_Enabled", true)) {
            if group.flag("m_IgnoreParentGroups", false) {
                (self.opacity, self.is_interactable) = (1.0, true);
            }
            if !(is_prefab_root && group.number("m_Alpha", 1.0) == 0.0) {
                self.opacity *= group.number("m_Alpha", 1.0).clamp(0.0, 1.0);
                self.is_interactable &= group.flag("m_Interactable", true);
            }
        }
    }
}

impl Painter<'_> {
    fn element(&mut self, node: Node<'_>, placed: &Placed, own: &mut Inherited) {
        let components: Vec<_> = ui::components(node).map(|(class, component)| (class, Fields(component))).collect();
        let graphic = components
            .iter()
            .find(|(class, _)| class.is_graphic())
            .filter(|_| node.component("MeshRenderer").is_none());
        let Some(mut canvas) = own.canvas.filter(|_| own.is_active && own.is_canvas_enabled) else {
            return self.painted.has_hidden |= graphic.is_some();
        };
        components.iter().for_each(|&(class, control)| self.note_tints(class, control, own.is_interactable));
        let find = |wanted| components.iter().find(|(class, _)| *class == wanted).map(|(_, fields)| *fields);
        let (outer, mask) = (own.region.clone(), find(UiClass::Mask));
        let mut masks = Vec::new();
        if let Some(&(class, fields)) = graphic.filter(|_| self.has_room(node)) {
            let (mut quads, cut) = match Text::read(fields.0, Some(class)) {
                Some(text) => (text::quads(&text, placed.rect, node, self.library), None),
                None => image::quads(class, fields, placed, user_of(node), self.library),
            };
            let texture = cut.as_ref().and_then(|cut| cut.texture.as_deref());
            masks.extend(mask.map(|_| Region::of_quads(&quads, texture, &own.to_canvas)));
            canvas.0.is_backing = cut.is_some_and(|cut| cut.is_opaque) && own.to_canvas.w_axis.z > 1e-3;
            let tint = self.tints.get(&fields.0.id()).copied().unwrap_or(Vec4::ONE) * Vec4::ONE.with_w(own.opacity);
            let effects = components.iter().filter(|(class, _)| matches!(class, UiClass::Shadow | UiClass::Outline));
            effects.take(MOST_EFFECTS).for_each(|&(class, effect)| add_effect(&mut quads, class, effect));
            quads.iter_mut().for_each(|quad| quad.tint *= tint);
            quads.retain(|_| mask.is_none_or(|mask| mask.flag("m_ShowMaskGraphic", true)));
            let region = outer.as_deref().filter(|_| fields.flag("m_Maskable", true));
            self.add(node, quads, canvas, region.map(|region| (region, &own.to_canvas)));
        }
        if let Some(mask) = find(UiClass::RectMask2D) {
            let [left, bottom, right, top] = mask.vector("m_Padding", Vec4::ZERO).to_array();
            let (min, size) =
                (placed.rect.min + Vec2::new(left, bottom), placed.rect.size - Vec2::new(left + right, bottom + top));
            masks.push(Region::of_square(&(own.to_canvas * Quad::placing(Rect { min, size: size.max(Vec2::ZERO) }))));
        }
        for mask in masks {
            own.region =
                Some(own.region.as_ref().map_or_else(|| mask.clone(), |outer| outer.intersection(&mask)).into());
        }
    }

    fn has_room(&mut self, node: Node<'_>) -> bool {
        if self.quads_left == 0 {
            self.library.note_undrawn("the interface has too many tiles and letters to draw them all", user_of(node));
        }
        self.quads_left > 0
    }

    fn note_tints(&mut self, class: UiClass, control: Fields<'_>, is_interactable: bool) {
        if matches!(class, UiClass::Selectable | UiClass::Toggle | UiClass::Slider | UiClass::Scrollbar) {
            let is_interactable = is_interactable && control.flag("m_Interactable", true);
            let tint =
                control.color(if is_interactable { "m_Colors.m_NormalColor" } else { "m_Colors.m_DisabledColor" });
            let target = control
                .reference("m_TargetGraphic")
                .local()
                .filter(|_| control.integer("m_Transition", TINTS) == TINTS);
            self.tints.extend(
                target.map(|id| (id, (tint * control.number("m_Colors.m_ColorMultiplier", 1.0)).min(Vec4::ONE))),
            );
        }
        if class == UiClass::Toggle && !control.flag("m_IsOn", false) {
            self.tints.extend(control.reference("graphic").local().map(|id| (id, Vec4::ZERO)));
        }
    }

    fn text_in_3d(&mut self, node: Node<'_>, placed: Option<&Placed>, sorting: Sorting, is_active: bool) {
        let mut enabled = node.components().iter().filter(|component| Fields(component).flag("m_Enabled", true));
        let Some(text) = enabled.find_map(|component| Text::read(component, UiClass::of(component))) else { return };
        if !is_active {
            return self.painted.has_hidden = true;
        }
        if !self.has_room(node) {
            return;
        }
        // A TextMesh has no rectangle, and is aligned about its node.
        let rect =
            placed.filter(|_| node.component("TextMesh").is_none()).map_or(Rect::default(), |placed| placed.rect);
        let (quads, place) = (
            text::quads(&text, rect, node, self.library),
            OnCanvas { sorter: node.position() as u32, ..OnCanvas::default() },
        );
        self.add(node, quads, (place, sorting, read::layer(node)), None);
    }

    fn add(
        &mut self,
        node: Node<'_>,
        quads: Vec<Quad>,
        (place, sorting, layer): (OnCanvas, Sorting, u32),
        region: Option<(&Region, &Mat4)>,
    ) {
        self.painted.has_hidden |= quads.iter().any(|quad| quad.tint.w <= 0.0);
        self.quads_left = self.quads_left.saturating_sub(quads.len());
        let to_scene = between(Space::UNITY, self.library.space);
        let piece = |mut quad: Quad| {
            match region.map(|(region, to_canvas)| region.clip(&quad, to_canvas)) {
                Some(Clipped::Gone) => return None,
                Some(Clipped::Parts(parts)) => quad.outline = Some(parts),
                _ => {}
            }
            if let Some(outline) = &quad.outline {
                quad.shape.mesh = self.library.gpu.mesh(&mesh_of(outline).into()).ok()?;
                quad.shape.indices = quad.shape.mesh.parts.first().filter(|part| !part.is_empty())?.clone();
            }
            let (tint, node) = (Color::from_srgb(quad.tint.into()).to_linear(), node.position() as u32);
            let piece = Piece::new(quad.shape, node, to_scene * quad.matrix, Casting::No, sorting);
            Some(Piece { tint, rect: quad.part.into(), canvas: Some(place), ..piece })
        };
        let pieces = quads.into_iter().filter(|quad| quad.tint.w > 0.0).filter_map(piece).collect();
        self.painted.pieces.insert(node.position(), (pieces, layer));
    }
}

/// A Shadow or an Outline is copies of the graphic behind it.
fn add_effect(quads: &mut Vec<Quad>, class: UiClass, effect: Fields<'_>) {
    /// Unity's meshes take no more.
    const MOST_QUADS: usize = 16_000;
    let sides: &[[f32; 2]] = match class {
        UiClass::Shadow => &[[1.0, 1.0]],
        UiClass::Outline => &[[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]],
        _ => return,
    };
    let (distance, color) = (effect.pair("m_EffectDistance", 0.0), effect.color("m_EffectColor"));
    let copy = |side: Vec2, quad: &Quad| Quad {
        matrix: Mat4::from_translation((distance * side).extend(0.0)) * quad.matrix,
        tint: color.with_w(color.w * if effect.flag("m_UseGraphicAlpha", true) { quad.tint.w } else { 1.0 }),
        ..quad.clone()
    };
    let copies = sides.iter().flat_map(|&side| quads.iter().map(move |quad| copy(side.into(), quad)));
    quads.splice(..0, copies.take(MOST_QUADS.saturating_sub(quads.len())).collect::<Vec<_>>());
}

fn mesh_of(outline: &[Polygon]) -> Mesh {
    let mut mesh = Mesh::default();
    for polygon in outline {
        let first = mesh.positions.len() as u32;
        mesh.indices.extend((2..polygon.len() as u32).flat_map(|at| [first, first + at - 1, first + at]));
        mesh.positions.extend(polygon.iter().map(|corner| [corner.x, corner.y, 0.0]));
    }
    mesh.normals = vec![[0.0, 0.0, -1.0]; mesh.positions.len()];
    mesh.uv_sets = vec![mesh.positions.iter().map(|&[u, v, _]| [u, v]).collect()];
    mesh
}

impl Library {
    /// Notes that a node has something which is not drawn.
    pub(super) fn note_undrawn(&mut self, what: &'static str, user: u32) {
        self.get(Key::Undrawn(what), user);
    }

    pub(super) fn white(&mut self, user: u32) -> Option<Shape> {
        self.cut(Key::Texture(Reference::Null, Reference::Null), user).map(|cut| cut.shape)
    }
}
