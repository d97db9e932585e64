//! Turning a node's parts into pieces, with whatever has loaded so far.

use std::sync::Arc;

use butai_scene::{LightView, MeshView, Reference, Space, SpriteDrawing, SpriteView};
use glam::{Mat4, Vec2, Vec3};

use super::library::{Cut, Key, Library, Thing};
use super::particles::{Emitter, Source};
use super::pieces::Piece;
use super::skinning::Skinning;
use crate::gpu::Shape;
use crate::read::{Casting, Line, Part, ParticleSystem, Sorting, Tilemap, slices};
use crate::view::between;

/// What is worked out anew for each picture.
pub(super) enum Extra {
    /// With the strength of its shadows.
    Light(LightView, f32),
    Camera,
    Emitter(Box<Emitter>),
    Line(Arc<Line>, Shape),
    Skin(Box<Skinning>),
    /// It stands where something is missing.
    Marker,
}

#[derive(Default)]
pub(super) struct Outfit {
    pub pieces: Vec<Piece>,
    /// Each with the matrix to its node.
    pub extras: Vec<(Mat4, Extra)>,
}

struct Dresser<'a> {
    outfit: Outfit,
    node: u32,
    space: Space,
    library: &'a mut Library,
}

impl Outfit {
    pub fn of(parts: &[Part], node: u32, space: Space, library: &mut Library) -> Self {
        library.undress(node);
        let mut dresser = Dresser { outfit: Self::default(), node, space, library };
        parts.iter().for_each(|part| dresser.add(part, Mat4::IDENTITY));
        dresser.outfit
    }
}

impl Dresser<'_> {
    fn add(&mut self, part: &Part, at: Mat4) {
        match part {
            Part::Mesh(view, casting, sorting, skinned) => {
                self.mesh(view, *casting, *sorting, at);
                if let Some(renderer) = skinned.clone().filter(|_| !self.outfit.pieces.is_empty())
                    && let Some(Thing::Skin(skin, to_scene)) =
                        self.get(Key::Skin(view.mesh, renderer.bones.len()), None)
                {
                    self.outfit
                        .extras
                        .push((at, Extra::Skin(Skinning { skin, renderer, to_scene, places: Vec::new() }.into())));
                }
            }
            Part::Line(line) => {
                let cut = self.library.cut(Key::Texture(Reference::Null, line.material), self.node);
                self.outfit.extras.extend(cut.map(|cut| (at, Extra::Line(line.clone(), cut.shape))));
            }
            Part::Undrawn(warning) => drop(self.get(Key::Undrawn(warning), None)),
            Part::Sprite(view, is_sorted_by_pivot) => self.sprite(view, *is_sorted_by_pivot, at),
            Part::Tiles(map) => self.tiles(map, at),
            Part::Light(view, shadow) => self.outfit.extras.push((at, Extra::Light(*view, *shadow))),
            Part::Camera(_) => self.outfit.extras.push((at, Extra::Camera)),
            Part::Effect(view) => {
                if let Some(Thing::Effect(effect, shape)) = self.get(Key::Effect(view.effect), None) {
                    let source = Source::Effect(effect, *view, self.library.asset_space());
                    self.emit(Emitter::new(source, shape, (0, 0), self.space), at);
                }
            }
            Part::System(system) => self.system(system, at),
            Part::Whole(asset) => {
                if let Some(Thing::Whole(parts)) = self.get(Key::Whole(*asset), Some(at)) {
                    parts.iter().for_each(|(inner, part)| self.add(part, at * *inner));
                }
            }
        }
    }

    /// If the thing is missing, a marker stands at `marked`.
    fn get(&mut self, key: Key, marked: Option<Mat4>) -> Option<Thing> {
        let thing = self.library.get(key, self.node);
        self.outfit.extras.extend(marked.filter(|_| matches!(thing, Thing::Missing)).map(|at| (at, Extra::Marker)));
        (!matches!(thing, Thing::Missing | Thing::Loading)).then_some(thing)
    }

    fn emit(&mut self, emitter: Emitter, at: Mat4) {
        self.outfit.extras.push((at, Extra::Emitter(emitter.into())));
    }

    fn system(&mut self, system: &Arc<ParticleSystem>, at: Mat4) {
        let key = if system.mesh.is_some() { Key::Material } else { Key::Particle };
        let Some(Thing::Material(material)) = self.get(key(system.material), None) else { return };
        let (shape, solid) = match system.mesh.map(|mesh| self.get(Key::Mesh(mesh), Some(at))) {
            None => (self.library.quad(material), None),
            Some(Some(Thing::Mesh(mesh, to_scene))) if mesh.parts.first().is_some_and(|it| !it.is_empty()) => {
                (Shape { indices: mesh.parts[0].clone(), mesh, material }, Some(to_scene))
            }
            _ => return,
        };
        let mut emitter = Emitter::new(Source::System(system.clone()), shape, system.sorting, self.space);
        emitter.solid = solid;
        self.emit(emitter, at);
    }

    fn mesh(&mut self, view: &MeshView, casting: Casting, sorting: Sorting, at: Mat4) {
        // A text is drawn with the interface.
        if view.mesh == Reference::Null {
            return;
        }
        let Some(Thing::Mesh(mesh, to_scene)) = self.get(Key::Mesh(view.mesh), Some(at)) else { return };
        let (local, slots) = (at * to_scene, if view.materials.is_empty() { usize::MAX } else { view.materials.len() });
        for (slot, indices) in mesh.parts.iter().enumerate().take(slots).filter(|(_, part)| !part.is_empty()) {
            let key = match view.materials.get(slot) {
                None | Some(Reference::Null) => Key::Imported(view.mesh, slot),
                Some(&material) => Key::Material(material),
            };
            let Some(Thing::Material(material)) = self.get(key, None) else { continue };
            let shape = Shape { mesh: mesh.clone(), indices: indices.clone(), material };
            self.outfit.pieces.push(Piece::new(shape, self.node, local, casting, sorting));
        }
    }

    fn cut(&mut self, sprite: Reference, material: Reference, marked: Option<Mat4>) -> Option<Box<Cut>> {
        match (sprite != Reference::Null).then(|| self.get(Key::Sprite(sprite, material), marked))? {
            Some(Thing::Sprite(cut)) => Some(cut),
            _ => None,
        }
    }

    fn sprite(&mut self, view: &SpriteView, is_sorted_by_pivot: bool, at: Mat4) {
        let Some(cut) = self.cut(view.sprite, view.material, Some(at)) else { return };
        let in_pixels = |size| Vec2::from(size) * self.space.metres_per_unit as f32 * cut.pixels_per_metre;
        let (size, [left, bottom, right, top], is_tiled) = match view.drawing {
            SpriteDrawing::Sliced(size) => (in_pixels(size), cut.border, false),
            SpriteDrawing::Tiled(size) => (in_pixels(size), cut.border, true),
            _ => (cut.size, [0.0; 4], false),
        };
        let flip = Vec2::from(view.flip.map(|it| if it { -1.0 } else { 1.0 })) * size.signum();
        let size = size.abs();
        let matrix = at * between(Space::UNITY, self.space) * Mat4::from_scale(flip.extend(1.0)) * cut.placed(size);
        let anchor =
            if is_sorted_by_pivot { at.w_axis.truncate() } else { matrix.transform_point3(size.extend(0.0) / 2.0) };
        let columns = slices(cut.size.x, [left, right], size.x, is_tiled);
        for y in slices(cut.size.y, [bottom, top], size.y, is_tiled) {
            for x in &columns {
                let [drawn, source] = [[x.drawn, y.drawn], [x.source, y.source]]
                    .map(|[x, y]| [Vec2::new(x[0], y[0]), Vec2::new(x[1], y[1])]);
                let local =
                    matrix * Mat4::from_translation(drawn[0].extend(0.0)) * Mat4::from_scale(drawn[1].extend(1.0));
                let sorting = (view.sorting_layer, view.sorting_order);
                self.quad(&cut, source, local, view.color.to_linear(), sorting, anchor);
            }
        }
    }

    fn tiles(&mut self, map: &Tilemap, at: Mat4) {
        let (mut cuts, to_node) = (vec![None; map.sprites.len()], at * between(Space::UNITY, self.space));
        for tile in &map.tiles {
            let placed = to_node * tile.matrix;
            // The table of sprites has stale rows, and one marker for each that is missing will do.
            let find = || self.cut(map.sprites[tile.sprite], map.material, Some(placed));
            if let Some(cut) = cuts[tile.sprite].get_or_insert_with(find) {
                let local = placed * cut.placed(cut.size) * Mat4::from_scale(cut.size.extend(1.0));
                let anchor = if map.is_individual { placed } else { at }.w_axis.truncate();
                self.quad(cut, [Vec2::ZERO, cut.size], local, tile.tint, map.sorting, anchor);
            }
        }
    }

    /// `source` is the corner and the size of a part of the sprite, in its pixels.
    fn quad(&mut self, cut: &Cut, source: [Vec2; 2], local: Mat4, tint: [f32; 4], sorting: Sorting, anchor: Vec3) {
        let [corner, size] = [cut.corner + source[0], source[1]].map(|it| it / cut.texture_size);
        let (shape, rect) = (cut.shape.clone(), [corner.x, corner.y, size.x, size.y]);
        let piece = Piece { tint, rect, anchor, ..Piece::new(shape, self.node, local, Casting::No, sorting) };
        self.outfit.pieces.push(piece);
    }
}
