//! The GameObjects, components and sub-assets that the importer makes of a model's parts.

mod optics;
mod skins;
mod sub_assets;

use std::sync::Arc;

use butai_scene::{AssetId, NodeId, Object, ObjectId, ObjectType, PropertiesBuilder, Reference, SceneBuilder, Space};
use foldhash::{HashMap, HashSet};

use super::hierarchy::{self, Part};
use super::ids::{self, Class, Ids};
use super::pipeline::{self, Companions, Script};
use super::placement::{Conversion, Placement};
use super::search::MaterialSearch;
use super::settings::{Rig, Settings};
use super::value::{Fields, Value, flag, local, number, numbers, text, write};
use super::{Imported, former, materials};
use crate::Sources;

const AVATAR_ID: ObjectId = ObjectId(9_000_000);
/// The material that a mesh without one gets in the legacy mode.
pub(super) const NO_NAME: &str = "No Name";

/// The level that a name such as `Hull_LOD1` stands for.
fn lod_level(name: &str) -> Option<usize> {
    name.rsplit_once("_LOD")?.1.parse().ok().filter(|level| *level < 8)
}

struct Prefab<'a> {
    asset: AssetId,
    path: &'a str,
    stem: &'a str,
    sources: &'a dyn Sources,
    file: &'a ufbx::Scene,
    settings: &'a Settings,
    search: Option<MaterialSearch>,
    conversion: &'a Conversion<'a>,
    parts: &'a [Part<'a>],
    /// The position among `parts` of each of the file's nodes.
    positions: HashMap<u32, usize>,
    /// The GameObject of each part, then its components. A part that was optimised away has none.
    objects: Vec<Vec<(Class, ObjectId)>>,
    /// The meshes and materials made so far, by the file's id for them and a mesh's offset in its node.
    made: HashMap<(u32, [u64; 12]), Reference>,
    default_material: Option<Reference>,
    companions: Vec<Companions>,
    /// The position of the skin whose renderer each part has taken over.
    moved_skins: HashMap<usize, usize>,
    /// The id that release 0.1 gave to the mesh of each node.
    former_meshes: HashMap<u32, ObjectId>,
    ids: Ids,
    types: HashMap<Class, ObjectType>,
    builder: PropertiesBuilder,
    scene: SceneBuilder,
}

pub(super) fn build(
    asset: AssetId,
    path: &Arc<str>,
    file: &ufbx::Scene,
    settings: &Settings,
    ids: Ids,
    sources: &dyn Sources,
) -> Imported {
    let conversion = &Conversion::new(file, settings);
    let parts = &hierarchy::parts(file, settings, conversion);
    let needs_companions =
        (settings.cameras && !file.cameras.is_empty()) || (settings.lights && !file.lights.is_empty());
    let mut prefab = Prefab {
        asset,
        path,
        stem: materials::stem(path),
        sources,
        file,
        settings,
        search: MaterialSearch::of(settings),
        conversion,
        parts,
        positions: parts.iter().enumerate().map(|(at, part)| (part.node.element.typed_id, at)).collect(),
        objects: Vec::with_capacity(parts.len()),
        made: HashMap::default(),
        default_material: None,
        companions: if needs_companions { pipeline::companions(sources) } else { Vec::new() },
        moved_skins: HashMap::default(),
        former_meshes: former::mesh_ids(file, settings, ids.clone()),
        ids,
        types: HashMap::default(),
        builder: PropertiesBuilder::new(path.clone()),
        scene: SceneBuilder::new(Space::UNITY),
    };
    prefab.move_skins();
    prefab.assign_ids();
    prefab.add_nodes();
    Imported { scene: prefab.scene.finish(), aliases: prefab.ids.into_aliases() }
}

impl Prefab<'_> {
    /// The scripts that render pipelines add to a part.
    fn scripts(&self, node: &ufbx::Node) -> Vec<Script> {
        let (has_camera, has_light) =
            (self.settings.cameras && node.camera.is_some(), self.settings.lights && node.light.is_some());
        let pairs = self.companions.iter().flat_map(|added| [(added.camera, has_camera), (added.light, has_light)]);
        pairs.filter_map(|(script, is_there)| is_there.then_some(script)).collect()
    }

    /// Comes first, since a component can refer to objects further down.
    fn assign_ids(&mut self) {
        let exposed: Option<HashSet<&str>> =
            self.settings.exposed.as_ref().map(|paths| paths.iter().map(String::as_str).collect());
        let was_folded =
            !self.settings.preserve_hierarchy && self.parts[0].node.is_root && self.file.root_node.children.len() == 1;
        let (mut path, mut ends) = (String::from(ids::ROOT_PATH), Vec::new());
        for (at, part) in self.parts.iter().enumerate() {
            ends.truncate(part.depth);
            if let Some(&end) = ends.last() {
                path.truncate(end);
                path.extend(["/", &part.name]);
            }
            ends.push(path.len());
            let mut classes = self.classes(at);
            let is_exposed = |exposed: &HashSet<&str>| exposed.contains(&path[ids::ROOT_PATH.len() + 1..]);
            if at > 0 && classes.len() == 2 && !exposed.as_ref().is_none_or(is_exposed) {
                classes.clear();
            }
            let name = if at == 0 { ids::ROOT_NAME } else { &part.name };
            let engine = classes.into_iter().map(|class| (class, ids::path_of(class, &path)));
            let script = |script: Script| (ids::SCRIPT, format!("{path}/{}-{}", ids::SCRIPT.0, script.full_name));
            let objects = engine.chain(self.scripts(part.node).into_iter().map(script));
            self.objects.push(objects.map(|(class, path)| (class, self.ids.of_node(class, name, &path))).collect());
            // Release 0.1 made more top nodes the root, so their names are not in the paths that it hashed.
            if was_folded && at > 0 {
                for &(class, id) in &self.objects[at] {
                    let former = ids::path_of(class, &format!("{}{}", ids::ROOT_PATH, &path[ends[1]..]));
                    self.ids.add_alias(ids::hash(class, &former, 0), id);
                }
            }
        }
    }

    fn classes(&self, at: usize) -> Vec<Class> {
        let (node, settings) = (self.parts[at].node, self.settings);
        let (has_mesh, is_root) = (node.mesh.is_some(), at == 0);
        let is_skinned = node.mesh.as_ref().is_some_and(|mesh| {
            (settings.rig != Rig::None && mesh.skin_deformers.iter().any(|skin| !skin.clusters.is_empty()))
                || (settings.blend_shapes && mesh.blend_deformers.iter().any(|blend| !blend.channels.is_empty()))
        });
        let classes = [
            (ids::GAME_OBJECT, true),
            (ids::TRANSFORM, true),
            (ids::MESH_FILTER, has_mesh && !is_skinned),
            (ids::MESH_RENDERER, has_mesh && !is_skinned),
            (ids::SKINNED_RENDERER, (is_skinned && !self.is_moved(at)) || self.moved_skins.contains_key(&at)),
            (ids::MESH_COLLIDER, has_mesh && !is_skinned && settings.colliders),
            (ids::CAMERA, settings.cameras && node.camera.is_some()),
            (ids::LIGHT, settings.lights && node.light.is_some()),
            (ids::ANIMATOR, is_root && settings.rig == Rig::OwnAvatar),
            (ids::ANIMATION, is_root && settings.rig == Rig::Legacy && settings.animation),
            (ids::LOD_GROUP, is_root && self.has_lods()),
        ];
        classes.into_iter().filter_map(|(class, is_there)| is_there.then_some(class)).collect()
    }

    fn add_nodes(&mut self) {
        let clips = self.clips();
        let mut from_root: Vec<Placement> = Vec::new();
        for part in self.parts.iter().filter(|_| self.settings.exposed.is_some()) {
            from_root.push(part.parent.map_or(Placement::IDENTITY, |parent| from_root[parent].then(part.placement)));
        }
        for (at, part) in self.parts.iter().enumerate() {
            let (mut depth, mut placement) = (part.depth, part.placement);
            // Optimising leaves every remaining part directly under the root, and a skin where its root bone was.
            if self.settings.exposed.is_some() && at > 0 {
                (depth, placement) = (1, from_root[self.root_bone(&self.skeleton(part.node)).unwrap_or(at)]);
            }
            let mut objects = Vec::new();
            let mut scripts = self.scripts(part.node).into_iter().peekable();
            for (class, id) in self.objects[at].clone() {
                objects.push(match scripts.next_if(|_| class == ids::SCRIPT) {
                    Some(script) => self.script(id, script),
                    None => {
                        let fields = self.fields(at, class, placement, &clips);
                        self.object(class, id, &fields)
                    }
                });
            }
            if !objects.is_empty() {
                self.scene.add_node(depth, objects.remove(0), objects, None);
            }
        }
    }

    fn object(&mut self, class: Class, id: ObjectId, fields: &Fields) -> Object {
        self.builder.start(0);
        fields.iter().for_each(|(key, value)| write(&mut self.builder, key, value));
        let object_type = self.types.entry(class).or_insert_with(|| ObjectType::new(class.0));
        Object::new(NodeId::own(id), object_type.clone(), self.builder.finish())
    }

    fn script(&mut self, id: ObjectId, script: Script) -> Object {
        let fields =
            vec![("m_Enabled", flag(true)), (crate::schema::field::SCRIPT, Value::Reference(script.reference()))];
        let object_type = ObjectType::scripted(ids::SCRIPT.0, script.reference().asset(), Some(script.name()));
        Object::new(NodeId::own(id), object_type, self.object(ids::SCRIPT, id, &fields).properties().clone())
    }

    fn fields(&mut self, at: usize, class: Class, placement: Placement, clips: &[Reference]) -> Fields {
        const AXES: [&str; 4] = ["x", "y", "z", "w"];
        let moved = self.moved_skins.get(&at).copied().filter(|_| class == ids::SKINNED_RENDERER);
        let part = &self.parts[moved.unwrap_or(at)];
        let enabled = ("m_Enabled", flag(true));
        let shown = ("m_Enabled", flag(part.is_visible || !self.settings.visibility));
        match class {
            ids::GAME_OBJECT => vec![
                ("m_Layer", text(0)),
                ("m_Name", text(if at == 0 { self.stem } else { &part.name })),
                ("m_TagString", text("Untagged")),
                ("m_IsActive", flag(true)),
            ],
            ids::TRANSFORM => vec![
                ("m_LocalRotation", numbers(AXES, &placement.rotation.to_array())),
                ("m_LocalPosition", numbers(AXES, &placement.position.to_array())),
                ("m_LocalScale", numbers(AXES, &placement.scale.to_array())),
            ],
            ids::MESH_FILTER => vec![("m_Mesh", self.mesh(part))],
            ids::MESH_COLLIDER => vec![enabled, ("m_Mesh", self.mesh(part))],
            ids::MESH_RENDERER => vec![shown, ("m_Materials", self.materials(part.node))],
            ids::SKINNED_RENDERER => {
                let drawn = [shown, ("m_Materials", self.materials(part.node)), ("m_Mesh", self.mesh(part))];
                drawn.into_iter().chain(self.bones(part.node, moved.is_some())).collect()
            }
            ids::CAMERA => [enabled]
                .into_iter()
                .chain(part.node.camera.iter().flat_map(|source| optics::camera(source, self.conversion.metres())))
                .collect(),
            ids::LIGHT => {
                let has_intensity = !self.companions.iter().any(|added| added.sets_intensity);
                [enabled]
                    .into_iter()
                    .chain(part.node.light.iter().flat_map(|source| optics::light(source, has_intensity)))
                    .collect()
            }
            ids::ANIMATOR => {
                let avatar = self.add_loose(ids::AVATAR, &format!("{}Avatar", self.stem), Some(AVATAR_ID));
                let controller = Value::Reference(Reference::Null);
                vec![enabled, ("m_Avatar", Value::Reference(avatar)), ("m_Controller", controller)]
            }
            ids::ANIMATION => vec![
                enabled,
                ("m_Animation", Value::Reference(clips.first().copied().unwrap_or(Reference::Null))),
                ("m_Animations", Value::List(clips.iter().copied().map(Value::Reference).collect())),
            ],
            _ => vec![("m_LODs", self.lods()), enabled],
        }
    }

    /// The level and position of each mesh that is named as a level of detail.
    fn lod_parts(&self) -> impl Iterator<Item = (usize, usize)> {
        let meshes = self.parts.iter().enumerate().skip(1).filter(|(_, part)| part.node.mesh.is_some());
        meshes.filter_map(|(at, part)| Some((lod_level(&part.name)?, at)))
    }

    /// The first level alone makes no group.
    fn has_lods(&self) -> bool {
        self.lod_parts().any(|(level, _)| level == 0) && self.lod_parts().any(|(level, _)| level > 0)
    }

    fn lods(&self) -> Value {
        // A level lists its renderers in the file's order, even where the hierarchy is sorted.
        let levels: HashMap<usize, usize> = self.lod_parts().map(|(level, at)| (at, level)).collect();
        let nodes = hierarchy::walk(self.file, |_| ());
        let lod = |level| {
            let parts = nodes.iter().filter_map(|node| self.positions.get(&node.element.typed_id));
            let objects = parts.filter(|at| levels.get(at) == Some(&level)).flat_map(|&at| &self.objects[at]);
            let renderers = objects.filter(|(class, _)| matches!(*class, ids::MESH_RENDERER | ids::SKINNED_RENDERER));
            let renderers = Value::List(renderers.map(|&(_, id)| Value::Map(vec![("renderer", local(id))])).collect());
            let height = self.settings.lod_heights.get(level).map(|&height| ("screenRelativeHeight", number(height)));
            Value::Map(height.into_iter().chain([("renderers", renderers)]).collect())
        };
        Value::List((0..=self.lod_parts().map(|(level, _)| level).max().unwrap_or(0)).map(lod).collect())
    }
}
