//! Giving everything in a mirror the id that it is saved under. Nothing here touches the disk.

use std::collections::BTreeSet;

use butai_link::{Mirror, Still};
use butai_scene::{
    AssetId, MeshView, NodeId, Object, ObjectId, PropertiesBuilder, Reference, Scene, SceneBuilder, Space,
};
use butai_unity::compose;
use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::ledger::{self, Ledger, Matched, Row};
use crate::rig::{self, Character};
use crate::unshear::{self, Placement};
use crate::{components, finish, light, material, model};

/// A linked mesh, or its copy for one sheared node.
type Model = (Reference, Option<NodeId>);

/// Where a node's SkinnedMeshRenderer lies after its own id. The link gives no other component that place.
const SKIN: i64 = 6;

/// The ids of one save.
pub struct Plan {
    pub scene: Scene,
    pub placements: Vec<Placement>,
    pub nodes: Vec<Matched>,
    pub models: Vec<(Model, Matched)>,
    pub characters: Vec<(Character, Matched)>,
    pub materials: Vec<(Reference, Matched)>,
    pub textures: Vec<(Reference, Matched)>,
    /// The materials that get a texture for metal and smoothness.
    pub finishes: Vec<(Reference, Matched)>,
    pub saved: HashMap<Model, Reference>,
    /// The meshes that some node shows with an empty slot.
    pub unpainted: HashSet<Reference>,
    /// The materials that some node shows on a mesh with colours.
    pub on_colors: HashSet<Reference>,
    inverse_square: bool,
    /// The id that each node is saved under.
    ids: HashMap<NodeId, NodeId>,
}

pub fn guid_of(id: &str) -> AssetId {
    id.parse().unwrap_or(AssetId::from_bytes([0; 16]))
}

pub fn node_id(row: &Row) -> Option<i64> {
    row.id.parse().ok().filter(|it| (8..i64::MAX - 7).contains(it) && it % 8 == 0)
}

/// The stem of the image's file, or else its own name.
fn texture_name(texture: &butai_link::Texture) -> String {
    let file = texture.path().rsplit(['/', '\\']).next().filter(|it| !it.is_empty()).unwrap_or(texture.name());
    file.rsplit_once('.').filter(|it| it.1.bytes().all(|it| it.is_ascii_alphabetic())).map_or(file, |it| it.0).into()
}

impl Plan {
    /// `ledger` is as of the last save. The client's ids are trusted over names if that was of this same link.
    pub fn new(still: &Still, ledger: &Ledger, trusts_client: bool) -> Self {
        let mirror = &still.mirror;
        let scene = mirror.scene().clone().into_space(Space::UNITY);
        let placements = unshear::placements(&scene);
        let client = |of| mirror.client_id(of).unwrap_or_default().to_owned();
        let (mut paths, mut nodes) = (vec![0], Vec::new());
        let (mut models, mut materials) = (BTreeSet::new(), BTreeSet::new());
        let (mut unpainted, mut on_colors) = (HashSet::default(), HashSet::default());
        for (node, Placement(_, rest)) in scene.nodes().zip(&placements) {
            paths.truncate(node.depth() + 1);
            paths.push(xxh3_64_with_seed(node.name().as_bytes(), paths[node.depth()]));
            nodes.push((client(Reference::Local(node.id())), format!("{:016x}", paths[node.depth() + 1])));
            if let Some(view) = node.mesh()
                && let Some(mesh) = mirror.mesh(view.mesh).filter(|mesh| !mesh.indices.is_empty())
            {
                let mut slots = view.materials.iter().zip(&mesh.parts);
                unpainted.extend(
                    slots.any(|(&used, part)| used == Reference::Null && !part.is_empty()).then_some(view.mesh),
                );
                on_colors.extend(view.materials.iter().filter(|_| !mesh.colors.is_empty()));
                models.insert((view.mesh, rest.map(|_| node.id())));
                materials.extend(view.materials.into_iter().filter(|&it| mirror.material(it).is_some()));
            }
        }
        // As the link makes them, with room for the components, and below the id of the scene's roots.
        let nodes = ledger::assign(&ledger.nodes, nodes, trusts_client, |client, attempt| {
            ((xxh3_64_with_seed(client.as_bytes(), attempt) >> 1) & !7).clamp(8, i64::MAX as u64 - 15).to_string()
        });
        let saved_id = |matched: &Matched| NodeId::own(ObjectId(node_id(&matched.row).unwrap_or_default()));
        let ids: HashMap<_, _> = scene.nodes().map(|node| node.id()).zip(nodes.iter().map(saved_id)).collect();
        let (rig_names, characters): (Vec<_>, Vec<_>) = (still.rigs.iter())
            .filter_map(|(key, rig)| {
                let names = (format!("{key}\nrig"), format!("{} Rig", rig.name));
                Some((names, Character::of(rig, mirror, |node| ids[&node])?))
            })
            .unzip();
        for node in characters.iter().flat_map(Character::skins).filter_map(|skin| scene.get(skin.node)?.node()) {
            let mesh = node.mesh().map_or(Reference::Null, |view| view.mesh);
            models.remove(&(mesh, placements[node.position()].1.map(|_| node.id())));
        }
        let maps = materials.iter().filter_map(|&it| mirror.material(it));
        let maps = maps.flat_map(|it| material::roles().filter_map(|role| it.maps.get(role)));
        let textures: BTreeSet<_> = maps.map(|it| it.texture).collect();

        let model_names = models.iter().map(|&(mesh, node)| {
            let name = mirror.mesh_name(mesh).unwrap_or_default();
            match node.and_then(|it| scene.get(it)) {
                Some(node) => {
                    let own = client(Reference::Local(node.object().id()));
                    (format!("{}\n{own}", client(mesh)), format!("{name} ({})", node.object().name()))
                }
                None => (client(mesh), name.into()),
            }
        });
        let material_names = materials.iter().filter_map(|&it| Some((client(it), mirror.material(it)?.name.clone())));
        let texture_names = textures.iter().filter_map(|&it| Some((client(it), texture_name(mirror.texture(it)?))));
        let has_finish = |it: &Reference| mirror.material(*it).and_then(finish::leading_map).is_some();
        let finishes: Vec<_> = materials.iter().copied().filter(has_finish).collect();
        let finish_names = finishes.iter().filter_map(|&it| {
            Some((format!("{}\nfinish", client(it)), format!("{} MetallicSmoothness", mirror.material(it)?.name)))
        });
        let assign = |kind: &str, old: &[Row], now| {
            // Derived, so that what is deleted, saved and brought back by an undo has its GUID again.
            ledger::assign(old, now, trusts_client, |client, attempt| {
                format!("{:032x}", xxh3_128_with_seed(format!("{} {kind} {client}", ledger.scene).as_bytes(), attempt))
            })
        };
        let mut model_rows = assign("model", &ledger.models, model_names.chain(rig_names).collect());
        let rig_rows = model_rows.split_off(models.len());
        let material_rows = assign("material", &ledger.materials, material_names.collect());
        let mut texture_rows = assign("texture", &ledger.textures, texture_names.chain(finish_names).collect());
        let finish_rows = texture_rows.split_off(texture_rows.len() - finishes.len());

        let models: Vec<_> = models.into_iter().zip(model_rows).collect();
        let materials: Vec<_> = materials.into_iter().zip(material_rows).collect();
        let asset = |matched: &Matched, object| Reference::Asset(guid_of(&matched.row.id), object);
        let saved = models.iter().map(|(model, it)| (*model, asset(it, model::mesh_id(model::MESH))));
        let saved =
            saved.chain(materials.iter().map(|(own, it)| ((*own, None), asset(it, ObjectId(2_100_000))))).collect();
        Self {
            scene,
            placements,
            nodes,
            models,
            characters: characters.into_iter().zip(rig_rows).collect(),
            materials,
            textures: textures.into_iter().zip(texture_rows).collect(),
            finishes: finishes.into_iter().zip(finish_rows).collect(),
            saved,
            unpainted,
            on_colors,
            inverse_square: ledger.inverse_square,
            ids,
        }
    }

    /// The view with the saved mesh and materials. `sheared` is its node, if that has a mesh of its own.
    fn view(&self, mirror: &Mirror, mut view: MeshView, sheared: Option<NodeId>) -> MeshView {
        let parts = mirror.mesh(view.mesh).map_or(&[][..], |it| &it.parts);
        let drawn = view.materials.iter().zip(parts).filter(|it| !it.1.is_empty());
        view.materials = drawn.map(|(&it, _)| self.saved.get(&(it, None)).copied().unwrap_or(it)).collect();
        view.mesh = self.saved.get(&(view.mesh, sheared)).copied().unwrap_or(Reference::Null);
        view
    }

    pub fn saved_scene(&self, mirror: &Mirror) -> Scene {
        let (mut scene, mut fields) = (SceneBuilder::new(Space::UNITY), PropertiesBuilder::new("".into()));
        let skins = self.characters.iter().flat_map(|(character, matched)| {
            character.skins().map(move |skin| (skin.node, (character.rig(), skin, guid_of(&matched.row.id))))
        });
        let skins: HashMap<_, _> = skins.collect();
        let saved_id = |node: NodeId| self.ids.get(&node).copied().unwrap_or(node);
        for (node, Placement(transform, rest)) in self.scene.nodes().zip(&self.placements) {
            let first = saved_id(node.id()).object().0;
            let (made, own) =
                node.components().split_at(node.components().partition_point(|part| !components::is_own(part)));
            let id = |of: &Object| NodeId::own(ObjectId(first + (of.id().object().0 - node.id().object().0)));
            let renumbered = |it: &Object| Object::new(id(it), it.object_type().clone(), it.properties().clone());
            let mut components = vec![transform.to_component(id(&node.components()[0]), &mut fields)];
            match (node.mesh(), made) {
                (Some(view), [_, filter, renderer]) => {
                    let mut view = self.view(mirror, view, rest.map(|_| node.id()));
                    // Isolating is a way of looking, and no part of the scene.
                    view.enabled = mirror.is_visible(node.id());
                    if let Some((rig, skin, guid)) = skins.get(&node.id()) {
                        let mesh = model::mesh_id(&rig::mesh_name(saved_id(node.id())));
                        (view.mesh, view.skinned) = (Reference::Asset(*guid, mesh), true);
                        let transform = |node| NodeId::own(ObjectId(saved_id(node).object().0 + 1));
                        let bones: Vec<_> = rig.joints.iter().map(|joint| transform(joint.node)).collect();
                        let shapes = skin.targets.iter().map(|target| target.weight);
                        let renderer = view.to_components(id(filter), NodeId::own(ObjectId(first + SKIN)), &mut fields);
                        components.push(compose::with_bones(&renderer[0], &bones, shapes, &mut fields));
                    } else {
                        components.extend(view.to_components(id(filter), id(renderer), &mut fields));
                    }
                }
                (_, [_, lamp])
                    if self.inverse_square
                        && let Some(view) = node.light() =>
                {
                    components.push(light::for_inverse_square(view).to_component(id(lamp), &mut fields));
                }
                (_, all) => components.extend(all[1..].iter().map(renumbered)),
            }
            components.extend(own.iter().map(|part| {
                let id = Mirror::component_id(saved_id(node.id()), part.object_type().name());
                Object::new(id, part.object_type().clone(), part.properties().map_local_references(saved_id))
            }));
            scene.add_node(node.depth(), renumbered(node.object()), components, None);
        }
        self.scene.loose_objects().for_each(|settings| scene.add_loose(settings.object().clone()));
        scene.finish()
    }
}
