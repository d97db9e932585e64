//! What references lead to, who uses it, and when it has to be made again.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use butai_formats::{Effect, Material, Shared, Skin, Texture};
use butai_runtime::{Asset, Assets, Data, Error, Handle};
use butai_scene::{AssetId, Mesh, NodeId, Object, Reference, Scene, Space};
use butai_ui::Font;
use foldhash::{HashMap, HashSet};
use glam::{Mat4, Vec2};

use super::fetch::Errand;
use super::stock;
use super::ui::{Face, FieldGlyph, IN_INTERFACE};
use crate::gpu::{Gpu, GpuMaterial, GpuMesh, Shape};
use crate::read::Part;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Mesh(Reference),
    Material(Reference),
    /// The material that a mesh's model gives to one of its parts.
    Imported(Reference, usize),
    /// A sprite, with its renderer's material.
    Sprite(Reference, Reference),
    /// A particle system's material.
    Particle(Reference),
    Effect(Reference),
    Whole(AssetId),
    /// A mesh, for a renderer with this many bones.
    Skin(Reference, usize),
    /// A whole texture, with its graphic's material. Without one, it is the material's or else white.
    Texture(Reference, Reference),
    AbsentSprite,
    Font(Reference),
    Glyph(Reference, char),
    /// The material of a text.
    Face(Reference),
    /// Nothing but this warning.
    Undrawn(&'static str),
}

#[derive(Clone)]
pub(super) enum Thing {
    Loading,
    Missing,
    /// With the matrix from its space to the scene's.
    Mesh(Arc<GpuMesh>, Mat4),
    Material(Arc<GpuMaterial>),
    Sprite(Box<Cut>),
    Effect(Data<Effect>, Shape),
    /// The parts of a prefab or model, each with the matrix to its root.
    Whole(Arc<[(Mat4, Part)]>),
    /// With the matrix from its space to the scene's.
    Skin(Arc<Skin>, Mat4),
    Font(Arc<Font>),
    Glyph(Arc<FieldGlyph>),
    Face(Face),
}

/// A sprite, ready to be placed. Lengths are in pixels.
#[derive(Clone)]
pub(super) struct Cut {
    pub shape: Shape,
    pub texture: Option<Shared<Texture>>,
    pub texture_size: Vec2,
    pub corner: Vec2,
    pub size: Vec2,
    pub border: [f32; 4],
    pub pivot: Vec2,
    pub pixels_per_metre: f32,
    /// Whether Unity draws its material before all that blends.
    pub is_opaque: bool,
}

impl Cut {
    /// From pixels to Unity's space, with the pivot at the origin, when it is drawn at `size`.
    pub fn placed(&self, size: Vec2) -> Mat4 {
        let scale = Vec2::splat(1.0 / self.pixels_per_metre).extend(1.0);
        Mat4::from_scale(scale) * Mat4::from_translation((-self.pivot * size).extend(0.0))
    }
}

struct Made {
    thing: Thing,
    /// The assets of which it was made, or for which it waits.
    needs: Vec<AssetId>,
    problems: Vec<Error>,
    /// The positions of the nodes that asked for it.
    users: HashSet<u32>,
}

pub(super) struct Watch {
    pub handle: Box<dyn AnyHandle>,
    /// The version that was last looked at, or `None` if that was before the first.
    pub version: Option<u64>,
}

pub(super) trait AnyHandle: Any + Send + Sync {
    /// It is read before the data, so that a reload in between is not missed.
    fn settled_version(&self) -> Option<u64>;
    fn block(&self);
}

impl<T: Asset> AnyHandle for Handle<T> {
    fn settled_version(&self) -> Option<u64> {
        let version = self.version();
        (version > 0 || self.poll().is_some()).then_some(version)
    }

    fn block(&self) {
        drop(self.wait());
    }
}

pub(super) struct Library {
    pub gpu: Arc<Gpu>,
    pub assets: Option<Assets>,
    pub space: Space,
    /// The meshes and materials that are stored in the scene itself.
    pub locals: HashMap<NodeId, Object>,
    pub meshes: HashMap<Reference, Arc<Mesh>>,
    pub materials: HashMap<Reference, Material>,
    pub watches: HashMap<(AssetId, TypeId), Watch>,
    /// The assets that were wanted, and that the source lacks.
    pub absent: HashSet<AssetId>,
    made: HashMap<Key, Made>,
    /// What each node asked for when it was last dressed, of the things that have problems.
    troubles: BTreeMap<u32, Vec<Key>>,
    quad: Arc<GpuMesh>,
}

impl Library {
    pub fn new(gpu: &Arc<Gpu>, assets: Option<&Assets>) -> Self {
        Self {
            gpu: gpu.clone(),
            assets: assets.cloned(),
            space: Space::UNITY,
            locals: HashMap::default(),
            meshes: HashMap::default(),
            materials: HashMap::default(),
            watches: HashMap::default(),
            absent: HashSet::default(),
            made: HashMap::default(),
            troubles: BTreeMap::new(),
            quad: gpu.mesh(&stock::QUAD).expect("any device takes four vertices"),
        }
    }

    pub fn asset_space(&self) -> Space {
        self.assets.as_ref().map_or(self.space, |assets| assets.options().space)
    }

    pub fn quad(&self, material: Arc<GpuMaterial>) -> Shape {
        Shape { mesh: self.quad.clone(), indices: 0..6, material }
    }

    /// Forgets who uses what, since positions are about to change.
    pub fn begin(&mut self, scene: &Scene) {
        let is_stored = |it: &&Object| matches!(it.object_type().class(), "Mesh" | "Material");
        let locals = scene.loose_objects().map(|it| it.object()).filter(is_stored);
        let locals: HashMap<_, _> = locals.map(|it| (it.id(), it.clone())).collect();
        let is_same = |it: Reference| it.local().is_none_or(|id| locals.get(&id) == self.locals.get(&id));
        self.made.retain(|key, made| {
            made.users.clear();
            self.space == scene.space()
                && match *key {
                    Key::Mesh(it) | Key::Material(it) | Key::Sprite(_, it) | Key::Particle(it) => is_same(it),
                    Key::Skin(it, _) | Key::Texture(_, it) | Key::Face(it) => is_same(it),
                    _ => true,
                }
        });
        (self.space, self.locals) = (scene.space(), locals);
        self.troubles.clear();
    }

    pub fn drop_unused(&mut self) {
        self.made.retain(|_, made| !made.users.is_empty());
        let needed: HashSet<_> = self.made.values().flat_map(|made| &made.needs).collect();
        self.watches.retain(|(asset, _), _| needed.contains(asset));
        self.absent.retain(|asset| needed.contains(asset));
    }

    pub fn get(&mut self, key: Key, user: u32) -> Thing {
        if let Some(made) = self.made.get_mut(&key) {
            made.users.insert(user);
            if !made.problems.is_empty() {
                let keys = self.troubles.entry(user).or_default();
                keys.extend((!keys.contains(&key)).then_some(key));
            }
            return made.thing.clone();
        }
        let mut errand = Errand { library: self, needs: Vec::new(), problems: Vec::new() };
        let thing = errand.run(key);
        let Errand { needs, problems, .. } = errand;
        self.made.insert(key, Made { thing, needs, problems, users: HashSet::default() });
        self.get(key, user)
    }

    /// The same, for a key that leads to a sprite.
    pub fn cut(&mut self, key: Key, user: u32) -> Option<Box<Cut>> {
        if let Thing::Sprite(cut) = self.get(key, user) { Some(cut) } else { None }
    }

    /// For an interface that is about to ask anew.
    pub fn undress_interface(&mut self) {
        self.troubles.split_off(&IN_INTERFACE);
    }

    /// For a node that is about to ask anew.
    pub fn undress(&mut self, user: u32) {
        self.troubles.remove(&user);
    }

    /// Returns the nodes that must be dressed again, as the next two do.
    pub fn give_mesh(&mut self, reference: Reference, mesh: Option<Arc<Mesh>>) -> Vec<u32> {
        match mesh {
            Some(mesh) => self.meshes.insert(reference, mesh),
            None => self.meshes.remove(&reference),
        };
        self.made.remove(&Key::Mesh(reference)).into_iter().flat_map(|made| made.users).collect()
    }

    pub fn give_material(&mut self, reference: Reference, material: Option<Material>) -> Vec<u32> {
        match material {
            Some(material) => self.materials.insert(reference, material),
            None => self.materials.remove(&reference),
        };
        let keys = [Key::Material(reference), Key::Particle(reference)];
        keys.iter().filter_map(|key| self.made.remove(key)).flat_map(|made| made.users).collect()
    }

    pub fn refresh(&mut self) -> Vec<u32> {
        let mut changed = HashSet::default();
        for (&(asset, _), watch) in &mut self.watches {
            let version = watch.handle.settled_version();
            changed.extend((std::mem::replace(&mut watch.version, version) != version).then_some(asset));
        }
        if let Some(source) = self.assets.as_ref().filter(|_| !self.absent.is_empty()).map(Assets::source) {
            changed.extend(self.absent.extract_if(|&asset| source.catalog().get(asset).is_some()));
        }
        if changed.is_empty() {
            return Vec::new();
        }
        let stale = self.made.extract_if(|_, made| made.needs.iter().any(|asset| changed.contains(asset)));
        stale.flat_map(|(_, made)| made.users).collect()
    }

    pub fn is_loading(&self) -> bool {
        self.watches.values().any(|watch| watch.version.is_none())
    }

    pub fn wait(&self) {
        self.watches.values().filter(|watch| watch.version.is_none()).for_each(|watch| watch.handle.block());
    }

    /// Each distinct problem with the positions of its nodes, sorted.
    pub fn problems(&self) -> Vec<(Error, BTreeSet<u32>)> {
        let mut users = BTreeMap::<_, (Error, BTreeSet<u32>)>::new();
        for (&user, keys) in &self.troubles {
            for error in keys.iter().filter_map(|key| self.made.get(key)).flat_map(|made| &made.problems) {
                let key = (error.asset(), error.line(), error.cause());
                users.entry(key).or_insert_with(|| (error.clone(), BTreeSet::new())).1.insert(user & !IN_INTERFACE);
            }
        }
        users.into_values().collect()
    }
}
