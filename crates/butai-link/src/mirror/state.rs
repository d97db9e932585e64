//! All that a client has said so far, and applying an update to it.

use std::cell::Cell;
use std::sync::Arc;

use butai_scene::{Color, NodeId, Reference};
use foldhash::{HashMap, HashSet};

use super::held::Held;
use super::nodes::{self, Assigned, Entry};
use super::{Time, ids};
use crate::error::Refusal;
use crate::mesh::{Arrays, Built, Shelf};
use crate::rig::Rig;
use crate::space::Axes;
use crate::texture::Folders;
use crate::wire::{self, Records};
use crate::{Material, Options, SettingValue, Texture};

/// Something with the client's id for it.
pub struct Keyed<T> {
    pub key: String,
    pub value: T,
}

/// It is shared with earlier states for as long as no update touches it.
pub type Table<T> = Arc<HashMap<Reference, Arc<Keyed<T>>>>;

pub struct NamedMesh {
    pub name: String,
    pub built: Arc<Built>,
}

/// Every id that it holds leads somewhere, and parents form no cycle.
#[derive(Clone)]
pub struct State {
    pub axes: Axes,
    pub document: String,
    pub time: Time,
    pub settings: Vec<(String, SettingValue)>,
    pub isolated: Option<Arc<HashSet<NodeId>>>,
    pub ambient: Option<Color>,
    pub nodes: Arc<HashMap<NodeId, Arc<Entry>>>,
    /// Each node with its depth, parents first. It is shared for as long as the hierarchy is the same.
    pub order: Arc<Vec<(NodeId, u32)>>,
    pub meshes: Table<NamedMesh>,
    pub materials: Table<Material>,
    pub textures: Table<Texture>,
    pub rigs: Table<Arc<Rig>>,
    pub held: Arc<Held>,
    /// The game's own materials. They are the one thing here that the client has not said.
    pub assigned: Arc<Assigned>,
    /// Exactly those that the meshes, textures and rigs name.
    pub arrays: Arc<Arrays>,
}

/// What applying one update works with.
pub struct Applying<'a> {
    pub options: &'a Options,
    pub folders: &'a Folders,
    /// The arrays that have come since the last update.
    pub received: &'a Arrays,
    pub warnings: Vec<String>,
}

impl State {
    pub fn empty(options: &Options) -> Self {
        Self {
            axes: Axes::new(options.space, options.space),
            document: String::new(),
            time: Time::default(),
            settings: options.settings.iter().map(|it| it.read(&serde_json::Map::new())).collect(),
            isolated: None,
            ambient: None,
            nodes: Arc::default(),
            order: Arc::default(),
            meshes: Arc::default(),
            materials: Arc::default(),
            textures: Arc::default(),
            rigs: Arc::default(),
            held: Arc::default(),
            assigned: Arc::default(),
            arrays: Arc::default(),
        }
    }

    /// The state after an update.
    pub fn updated(&self, update: wire::Update, with: &mut Applying<'_>) -> Result<Self, Refusal> {
        let mut next = match (update.complete, &update.space) {
            (true, Some(space)) => Self {
                axes: Axes::read(space, with.options.space)?,
                assigned: self.assigned.clone(),
                ..Self::empty(with.options)
            },
            (false, None) => self.clone(),
            _ => return Err(Refusal::malformed("a complete update must have a `space`, and no other may")),
        };
        if let Some(document) = update.document {
            next.document = document;
        }
        if let Some(wire::Time { seconds, frame, rate, playing }) = update.time {
            next.time = Time { seconds, frame, rate: rate.unwrap_or(Time::default().rate), playing };
        }
        if let Some(settings) = update.settings {
            next.settings = with.options.settings.iter().map(|it| it.read(&settings)).collect();
        }
        if let Some(isolated) = update.isolate {
            next.isolated = isolated.map(|keys| Arc::new(keys.iter().map(|it| ids::node(it)).collect()));
        }
        if let Some(ambient) = update.ambient {
            next.ambient = ambient.map(crate::material::opaque);
        }

        let shelf = Shelf { arrays: [&self.arrays, with.received], has_mended: Cell::new(false) };
        let names_other_arrays = !update.meshes.is_empty() || !update.textures.is_empty() || !update.rigs.is_empty();
        next.put_meshes(update.meshes, self, &shelf, with)?;
        next.put_textures(update.textures, self, &shelf, with)?;
        next.put_rigs(update.rigs, self, &shelf, with)?;
        put(&mut next.materials, update.materials, ids::material, |key, sent, _| {
            ids::check(key).map_err(|it| it.of("material", &sent.name, key))?;
            Ok(Material::read(&sent))
        })?;
        next.check_materials()?;
        nodes::put(&mut next, update.nodes, self, with)?;
        next.held = Arc::new(Held::after(self, &next, &update.timed, with.options));
        if names_other_arrays {
            next.keep_arrays(&shelf, with.options.memory_limit)?;
        }
        Ok(next)
    }

    fn put_meshes(
        &mut self,
        records: Records<wire::Mesh>,
        before: &Self,
        shelf: &Shelf<'_>,
        with: &mut Applying<'_>,
    ) -> Result<(), Refusal> {
        if records.is_empty() {
            return Ok(());
        }
        let (axes, limit) = (self.axes, with.options.memory_limit);
        let earlier = if axes == before.axes { before.meshes.clone() } else { Table::default() };
        // Meshes of equal arrays are built once, even under a new id.
        let mut known: HashMap<_, _> =
            earlier.values().map(|it| (it.value.built.sent.clone(), it.value.built.clone())).collect();
        let too_large = || Refusal::too_large(format!("the meshes take more than the engine's limit of {limit} bytes"));
        let mut added = 0;
        put(&mut self.meshes, records, ids::mesh, |key, wire::Mesh { name, geometry }, id| {
            if let Some(built) = known.get(&geometry).filter(|_| ids::check(key).is_ok()) {
                return Ok(NamedMesh { name, built: built.clone() });
            }
            let before = earlier.get(&id).map(|it| &*it.value.built);
            let built = ids::check(key).and_then(|()| Built::new(geometry, before, shelf, &axes));
            let built = Arc::new(built.map_err(|it| it.of("mesh", &name, key))?);
            if shelf.has_mended.take() {
                with.warnings.push(format!("the mesh `{name:.100}` has numbers that are not finite, which count as 0"));
            }
            added += built.size();
            known.insert(built.sent.clone(), built.clone());
            if added > limit { Err(too_large()) } else { Ok(NamedMesh { name, built }) }
        })?;
        let distinct: HashMap<_, _> =
            self.meshes.values().map(|it| (Arc::as_ptr(&it.value.built), it.value.built.size())).collect();
        if distinct.values().sum::<u64>() > limit { Err(too_large()) } else { Ok(()) }
    }

    fn put_textures(
        &mut self,
        records: Records<wire::Texture>,
        before: &Self,
        shelf: &Shelf<'_>,
        with: &mut Applying<'_>,
    ) -> Result<(), Refusal> {
        let mut room = self.room_for_files(with.options);
        put(&mut self.textures, records, ids::texture, |key, sent, id| {
            let at_fault = |refusal: Refusal| refusal.of("texture", &sent.name, key);
            ids::check(key).map_err(at_fault)?;
            let data = sent.data.as_ref().map(|name| shelf.bytes("data", name)).transpose().map_err(at_fault)?;
            let known = before.textures.get(&id).map(|it| &it.value);
            let texture = match (known.filter(|it| it.sent == sent && !with.folders.is_stale(it)), data) {
                (Some(known), _) => known.clone(),
                (None, Some(data)) => Texture::of_bytes(sent, Ok(data.clone())),
                (None, None) => with.folders.read(sent, room.min(with.options.message_limit as u64)),
            };
            room = room.saturating_sub(texture.own_size());
            with.warnings.extend(warning(&texture));
            Ok(texture)
        })
    }

    fn put_rigs(
        &mut self,
        records: Records<wire::Rig>,
        before: &Self,
        shelf: &Shelf<'_>,
        with: &mut Applying<'_>,
    ) -> Result<(), Refusal> {
        let others = self.rigs.values().filter(|rig| !records.contains_key(&rig.key));
        let mut room = with.options.memory_limit.saturating_sub(others.map(|rig| rig.value.size()).sum());
        let axes = self.axes;
        put(&mut self.rigs, records, ids::rig, |key, sent, id| {
            if let Some(known) = before.rigs.get(&id).filter(|known| axes == before.axes && known.value.sent == sent) {
                room = room.saturating_sub(known.value.size());
                return Ok(known.value.clone());
            }
            let name = sent.name.clone();
            let rig = ids::check(key).and_then(|()| Rig::read(key, sent, shelf, &axes, &mut room));
            if shelf.has_mended.take() {
                with.warnings.push(format!("the rig `{name:.100}` has numbers that are not finite, which count as 0"));
            }
            rig.map(Arc::new).map_err(|refusal| refusal.of("rig", &name, key))
        })
    }

    fn room_for_files(&self, options: &Options) -> u64 {
        options.memory_limit.saturating_sub(self.textures.values().map(|it| it.value.own_size()).sum())
    }

    /// Reads the files of these textures again.
    pub fn reload(&mut self, stale: &[Reference], with: &mut Applying<'_>) {
        for id in stale {
            let Some(old) = Arc::make_mut(&mut self.textures).remove(id) else { continue };
            let room = self.room_for_files(with.options).min(with.options.message_limit as u64);
            let value = match old.value.sent.data {
                Some(_) => old.value.clone(),
                None => with.folders.read(old.value.sent.clone(), room),
            };
            with.warnings.extend(warning(&value));
            Arc::make_mut(&mut self.textures).insert(*id, Arc::new(Keyed { key: old.key.clone(), value }));
        }
    }

    fn check_materials(&self) -> Result<(), Refusal> {
        let maps = self.materials.values().flat_map(|it| it.value.maps.iter().map(move |(role, map)| (it, role, map)));
        match maps.filter(|(.., map)| !self.textures.contains_key(&map.texture)).min_by_key(|(it, ..)| &it.key) {
            None => Ok(()),
            Some((it, role, _)) => {
                let refusal = Refusal::invalid(format!("the texture of its map `{role}` does not exist"));
                Err(refusal.of("material", &it.value.name, &it.key))
            }
        }
    }

    fn keep_arrays(&mut self, shelf: &Shelf<'_>, limit: u64) -> Result<(), Refusal> {
        let of_meshes = self.meshes.values().flat_map(|it| it.value.built.sent.arrays());
        let (of_rigs, mut kept) = (self.rigs.values().flat_map(|rig| rig.value.sent.arrays()), Arrays::default());
        for name in of_meshes.chain(of_rigs).chain(self.textures.values().filter_map(|it| it.value.sent.data.as_ref()))
        {
            if !kept.contains_key(name) {
                kept.insert(name.clone(), shelf.bytes("a mesh", name)?.clone());
            }
        }
        if kept.values().map(|it| it.len() as u64).sum::<u64>() > limit {
            return Err(Refusal::too_large(format!("the arrays take more than the engine's limit of {limit} bytes")));
        }
        self.arrays = Arc::new(kept);
        Ok(())
    }
}

fn warning(texture: &Texture) -> Option<String> {
    let problem = texture.bytes().err()?;
    Some(format!("cannot read the texture `{:.100}` at `{:.500}`: {problem}", texture.name(), texture.path()))
}

/// Replaces and removes entries.
fn put<Sent, T>(
    table: &mut Table<T>,
    records: Records<Sent>,
    id_of: fn(&str) -> Reference,
    mut read: impl FnMut(&str, Sent, Reference) -> Result<T, Refusal>,
) -> Result<(), Refusal> {
    for (key, record) in records {
        let id = id_of(&key);
        match record.map(|it| read(&key, it, id)).transpose()? {
            Some(value) => Arc::make_mut(table).insert(id, Arc::new(Keyed { key, value })),
            None => Arc::make_mut(table).remove(&id),
        };
    }
    Ok(())
}
