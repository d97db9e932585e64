//! What a node's components ask to be drawn, as plain data. No asset is looked at here.
//!
//! Most of it comes from `butai-scene`'s typed views. The rest is read only to draw it, so it promises nothing.

mod environment;
mod line;
mod mesh;
mod particle_system;
mod shader;
mod slices;
mod tilemap;
mod varying;

use std::str::FromStr;
use std::sync::Arc;

use butai_scene::ui::UiClass;
use butai_scene::{
    AssetId, CameraView, Color, EffectView, LightView, MeshView, Node, NodeId, Object, Property, Reference, Scene,
    SpriteView,
};
pub(crate) use environment::Environment;
use foldhash::HashSet;
use glam::Vec3;
pub(crate) use line::{Line, Segment};
pub(crate) use mesh::{stored_mesh, stored_skin};
pub(crate) use particle_system::{ParticleSystem, Speck};
pub(crate) use shader::Shader;
pub(crate) use slices::{Slice, slices};
pub(crate) use tilemap::Tilemap;

/// Components whose edit changes how other nodes are drawn.
pub(crate) const FAR_REACHING: [&str; 3] = ["Grid", "SortingGroup", "LODGroup"];

/// A sorting layer, and the order within it.
pub(crate) type Sorting = (i32, i32);

#[derive(Clone)]
pub(crate) enum Part {
    /// With what deforms it, if anything does.
    Mesh(MeshView, Casting, Sorting, Option<Arc<Skinned>>),
    Line(Arc<Line>),
    /// With the warning that says so.
    Undrawn(&'static str),
    /// With whether it is sorted by its pivot, and not by its middle.
    Sprite(SpriteView, bool),
    Tiles(Arc<Tilemap>),
    /// With the strength of its shadows.
    Light(LightView, f32),
    Camera(Camera),
    Effect(EffectView),
    System(Arc<ParticleSystem>),
    /// A model or prefab that stands in the scene as a whole.
    Whole(AssetId),
}

/// What a SkinnedMeshRenderer gives to its mesh.
pub(crate) struct Skinned {
    /// The nodes.
    pub bones: Vec<Option<NodeId>>,
    /// The value of each blend shape, from 0 to 1.
    pub shapes: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Casting {
    No,
    Yes,
    OnlyShadows,
}

#[derive(Clone, Copy)]
pub(crate) struct Camera {
    pub view: CameraView,
    pub is_main: bool,
    pub is_on_screen: bool,
    /// What it shows where it asks for a sky, and the scene has none.
    pub color: Color,
}

/// What a node's parts depend on besides its own components.
#[derive(Default)]
pub(crate) struct Reader {
    /// The renderers that only a lower level of detail uses.
    coarse: HashSet<NodeId>,
    /// In Unity's space: what is further this way is drawn first. Without it, that is what is further from the eye.
    pub sort_axis: Option<Vec3>,
    /// Whether it is a prefab by itself, which has no sun, and no script to start its particles.
    pub is_prefab: bool,
}

impl Reader {
    pub fn new(scene: &Scene) -> Self {
        let is_from_prefab = |root: Node<'_>| root.object().properties().origin().file().ends_with(".prefab");
        let is_prefab = scene.roots().take(2).map(is_from_prefab).eq([true]) && Environment::settings(scene).is_none();
        let mut reader = Self { is_prefab, ..Self::default() };
        for component in scene.nodes().flat_map(Node::components) {
            match component.object_type().class() {
                "LODGroup" if number(component, "m_Enabled", 1) != 0 => reader.note_levels(component),
                "Grid" => reader.sort_axis = tilemap::sort_axis(component).or(reader.sort_axis),
                _ => {}
            }
        }
        reader
    }

    fn note_levels(&mut self, group: &Object) {
        for (at, level) in items(group, "m_LODs").enumerate().collect::<Vec<_>>().into_iter().rev() {
            let rows = level.field("renderers").into_iter().flat_map(Property::children);
            for id in rows.filter_map(|row| row.field("renderer")?.reference()?.local()) {
                _ = if at == 0 { self.coarse.remove(&id) } else { self.coarse.insert(id) };
            }
        }
    }

    pub fn parts(&self, node: Node<'_>) -> Vec<Part> {
        let mut parts = Vec::new();
        for component in node.components() {
            let part = match component.object_type().class() {
                _ if self.coarse.contains(&component.id()) => None,
                _ if let Some(warning) = undrawn(node, component) => Some(Part::Undrawn(warning)),
                "LineRenderer" => Line::read(component, node.scene().space()).map(|it| Part::Line(it.into())),
                "MeshRenderer" | "SkinnedMeshRenderer" => node.mesh().filter(|it| it.enabled).map(|view| {
                    let casting = match number(component, "m_CastShadows", 1) {
                        0 => Casting::No,
                        3 => Casting::OnlyShadows,
                        _ => Casting::Yes,
                    };
                    let skinned = view.skinned.then(|| skinned(node, component)).flatten();
                    Part::Mesh(view, casting, sorting(component), skinned)
                }),
                "SpriteRenderer" => (node.sprite().filter(|it| it.enabled))
                    .map(|view| Part::Sprite(view, number(component, "m_SpriteSortPoint", 0) == 1)),
                "TilemapRenderer" => Tilemap::read(node, component).map(|it| Part::Tiles(it.into())),
                "ParticleSystemRenderer" => {
                    ParticleSystem::read(node, component, self.is_prefab).map(|it| Part::System(it.into()))
                }
                "Light" => node.light().filter(|it| it.enabled).map(|view| {
                    let has_shadows = number(component, "m_Shadows.m_Type", 1) != 0;
                    Part::Light(view, number(component, "m_Shadows.m_Strength", 1.0) * f32::from(has_shadows))
                }),
                "Camera" => node.camera().map(|view| Part::Camera(camera(node, component, view))),
                _ => None,
            };
            parts.extend(part);
        }
        let plays =
            |it: &EffectView| it.enabled && (it.plays_at_start || self.is_prefab) && it.effect.asset().is_some();
        parts.extend(node.effects().filter(plays).map(Part::Effect));
        let placeholder = node.instance().filter(|it| it.problem().is_some());
        // The prefabs before the last are only variants of it.
        parts.extend(placeholder.and_then(|it| it.chain().last()).map(|it| Part::Whole(it.source())));
        parts.shrink_to_fit();
        parts
    }
}

/// The warning for a component that Unity would draw, and that is not drawn here.
fn undrawn(node: Node<'_>, component: &Object) -> Option<&'static str> {
    let warning = match component.object_type().class() {
        "Terrain" => "terrain is not drawn",
        "SpriteShapeRenderer" => "sprite shapes are not drawn",
        "SpriteMask" => "sprite masks are not applied",
        "VisualEffect" => "VFX graphs are not drawn",
        "VideoPlayer" => "videos are not drawn",
        "Projector" => "projectors are not drawn",
        "BillboardRenderer" => "billboards are not drawn",
        "Light" if matches!(number(component, "m_Type", 2), 3 | 4 | 7) => "area lights are not drawn",
        "MonoBehaviour" => match component.object_type().name() {
            "Light2D" => "2D lights are not drawn",
            "DecalProjector" => "decals are not drawn",
            _ => find(component, "m_PanelSettings").map(|_| "UI Toolkit's documents are not drawn")?,
        },
        "MeshRenderer" => {
            let is_text = |it: &Object| {
                it.object_type().class() == "TextMesh"
                    || it.object_type().name().starts_with("TMP_")
                    || UiClass::of(it).is_some()
            };
            let is_made = find(node.component("MeshFilter")?, "m_Mesh")?.reference() == Some(Reference::Null);
            (is_made && !node.components().iter().any(is_text))
                .then_some("a mesh is unset, and one that a script may make is not drawn")?
        }
        _ => return None,
    };
    (number(component, "m_Enabled", 1) != 0).then_some(warning)
}

/// `None` if the renderer has neither bones nor blend shapes, as in an optimised hierarchy.
fn skinned(node: Node<'_>, renderer: &Object) -> Option<Arc<Skinned>> {
    let bone = |bone: Property<'_>| Some(node.scene().get(bone.reference()?.local()?)?.node()?.id());
    let bones: Vec<_> = items(renderer, "m_Bones").map(bone).collect();
    let shapes: Vec<_> =
        items(renderer, "m_BlendShapeWeights").map(|it| parse(Some(it)).unwrap_or(0.0) / 100.0).collect();
    (!bones.is_empty() || shapes.iter().any(|&value| value != 0.0)).then(|| Skinned { bones, shapes }.into())
}

fn camera(node: Node<'_>, component: &Object, view: CameraView) -> Camera {
    let field = |key| component.properties().field(key);
    Camera {
        view,
        is_main: node.object().properties().field("m_TagString").and_then(Property::text) == Some("MainCamera"),
        is_on_screen: field("m_TargetTexture").and_then(Property::reference).is_none_or(|it| it == Reference::Null),
        color: field("m_BackGroundColor").and_then(Property::color).unwrap_or(Color::BLACK),
    }
}

/// The node's bit in a camera's mask.
pub(crate) fn layer(node: Node<'_>) -> u32 {
    1 << (number(node.object(), "m_Layer", 0u32) % 32)
}

/// How all that is below the node is sorted as one, if it is.
pub(crate) fn group(node: Node<'_>) -> Option<Sorting> {
    node.component("SortingGroup").filter(|it| number(it, "m_Enabled", 1) != 0).map(sorting)
}

pub(crate) fn sorting(renderer: &Object) -> Sorting {
    (number(renderer, "m_SortingLayer", 0), number(renderer, "m_SortingOrder", 0))
}

fn first_material(renderer: &Object) -> Reference {
    items(renderer, "m_Materials").next().and_then(Property::reference).unwrap_or(Reference::Null)
}

fn items<'a>(object: &'a Object, path: &str) -> impl Iterator<Item = Property<'a>> + use<'a> {
    find(object, path).into_iter().flat_map(Property::children)
}

/// Quicker than a full path, which this crate has no need of.
fn find<'a>(object: &'a Object, path: &str) -> Option<Property<'a>> {
    let mut keys = path.split('.');
    let first = object.properties().field(keys.next()?)?;
    keys.try_fold(first, |value, key| value.field(key))
}

fn number<T: FromStr>(object: &Object, path: &str, default: T) -> T {
    parse(find(object, path)).unwrap_or(default)
}

fn vector(object: &Object, path: &str, default: Vec3) -> Vec3 {
    find(object, path).and_then(|it| it.numbers(["x", "y", "z"])).map_or(default, Vec3::from)
}

fn parse<T: FromStr>(value: Option<Property<'_>>) -> Option<T> {
    value?.text()?.parse().ok()
}
