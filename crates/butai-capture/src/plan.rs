//! Giving everything in a mirror the id that it is saved under. Nothing here touches the disk.

use std::collections::BTreeSet;

use butai_link::Mirror;
use butai_scene::{
    AssetId, MeshView, NodeId, Object, ObjectId, PropertiesBuilder, Reference, Scene, SceneBuilder, Space,
};
use foldhash::HashMap;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::ledger::{self, Ledger, Matched, Row};
use crate::unshear::{self, Placement};
use crate::{finish, material, model};

/// A linked mesh, or its copy for one sheared node.
type Model = (Reference, Option<NodeId>);

/// The ids of one save.
pub struct Plan {
    pub scene: Scene,
    pub placements: Vec<Placement>,
    pub nodes: Vec<Matched>,
    pub models: Vec<(Model, Matched)>,
    pub materials: Vec<(Reference, Matched)>,
    pub textures: Vec<(Reference, Matched)>,
    /// The materials that get a texture for metal and smoothness.
    pub finishes: Vec<(Reference, Matched)>,
    pub saved: HashMap<Model, Reference>,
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
    pub fn new(mirror: &Mirror, ledger: &Ledger, trusts_client: bool) -> Self {
        let scene = mirror.scene().clone().into_space(Space::UNITY);
        let placements = unshear::placements(&scene);
        let client = |of| mirror.client_id(of).unwrap_or_default().to_owned();
        let (mut paths, mut nodes) = (vec![0], Vec::new());
        let (mut models, mut materials) = (BTreeSet::new(), BTreeSet::new());
        for (node, Placement(_, rest)) in scene.nodes().zip(&placements) {
            paths.truncate(node.depth() + 1);
            paths.push(xxh3_64_with_seed(node.name().as_bytes(), paths[node.depth()]));
            nodes.push((client(Reference::Local(node.id())), format!("{:016x}", paths[node.depth() + 1])));
            if let Some(view) = node.mesh().filter(|it| mirror.mesh(it.mesh).is_some_and(|it| !it.indices.is_empty())) {
                models.insert((view.mesh, rest.map(|_| node.id())));
                materials.extend(view.materials.into_iter().filter(|&it| mirror.material(it).is_some()));
            }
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
        let model_rows = assign("model", &ledger.models, model_names.collect());
        let material_rows = assign("material", &ledger.materials, material_names.collect());
        let mut texture_rows = assign("texture", &ledger.textures, texture_names.chain(finish_names).collect());
        let finish_rows = texture_rows.split_off(texture_rows.len() - finishes.len());
        // As the link makes them, with room for the components, and below the id of the scene's roots.
        let nodes = ledger::assign(&ledger.nodes, nodes, trusts_client, |client, attempt| {
            ((xxh3_64_with_seed(client.as_bytes(), attempt) >> 1) & !7).clamp(8, i64::MAX as u64 - 15).to_string()
        });

        let models: Vec<_> = models.into_iter().zip(model_rows).collect();
        let materials: Vec<_> = materials.into_iter().zip(material_rows).collect();
        let asset = |matched: &Matched, object| Reference::Asset(guid_of(&matched.row.id), object);
        let saved = models.iter().map(|(model, it)| (*model, asset(it, model::mesh_id())));
        let saved =
            saved.chain(materials.iter().map(|(own, it)| ((*own, None), asset(it, ObjectId(2_100_000))))).collect();
        Self {
            scene,
            placements,
            nodes,
            models,
            materials,
            textures: textures.into_iter().zip(texture_rows).collect(),
            finishes: finishes.into_iter().zip(finish_rows).collect(),
            saved,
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
        for ((node, Placement(transform, rest)), matched) in self.scene.nodes().zip(&self.placements).zip(&self.nodes) {
            let first = node_id(&matched.row).unwrap_or_default();
            let id = |of: &Object| NodeId::own(ObjectId(first + (of.id().object().0 - node.id().object().0)));
            let renumbered = |it: &Object| Object::new(id(it), it.object_type().clone(), it.properties().clone());
            let mut components = vec![transform.to_component(id(&node.components()[0]), &mut fields)];
            match (node.mesh(), node.components()) {
                (Some(view), [_, filter, renderer]) => {
                    let mut view = self.view(mirror, view, rest.map(|_| node.id()));
                    // Isolating is a way of looking, and no part of the scene.
                    view.enabled = mirror.is_visible(node.id());
                    components.extend(view.to_components(id(filter), id(renderer), &mut fields));
                }
                (_, all) => components.extend(all[1..].iter().map(renumbered)),
            }
            scene.add_node(node.depth(), renumbered(node.object()), components, None);
        }
        self.scene.loose_objects().for_each(|settings| scene.add_loose(settings.object().clone()));
        scene.finish()
    }
}
