//! What the time slider has changed, as it was before.
//!
//! A client says which records of an update differ only because time has moved. Each of those is held as it was, until
//! an update changes it for another reason. So a save has the artist's edits, and none of the playback.

use std::hash::Hash;
use std::sync::Arc;

use butai_scene::{NodeId, Reference};
use foldhash::{HashMap, HashSet};

use super::ids;
use super::nodes::Entry;
use super::state::{Keyed, NamedMesh, State};
use crate::{Material, Options, Texture, wire};

/// `None` stands for what only time has brought about.
type Earlier<Id, T> = HashMap<Id, Option<Arc<T>>>;

#[derive(Clone, Default)]
pub struct Held {
    nodes: Earlier<NodeId, Entry>,
    meshes: Earlier<Reference, Keyed<NamedMesh>>,
    materials: Earlier<Reference, Keyed<Material>>,
    textures: Earlier<Reference, Keyed<Texture>>,
}

/// Ends the hold on what an edit has changed, and begins it on what is `timed`.
fn follow<Id: Copy + Eq + Hash, T>(
    held: &mut Earlier<Id, T>,
    [before, now]: [&HashMap<Id, Arc<T>>; 2],
    timed: impl Iterator<Item = Id>,
    is_same: impl Fn(&T, &T) -> bool,
) {
    let timed: HashSet<_> = timed.collect();
    held.retain(|id, _| match (before.get(id), now.get(id)) {
        _ if timed.contains(id) => true,
        (Some(before), Some(now)) => Arc::ptr_eq(before, now) || is_same(before, now),
        (before, now) => before.is_none() && now.is_none(),
    });
    for id in timed {
        held.entry(id).or_insert_with(|| before.get(&id).cloned());
    }
    held.retain(|id, earlier| earlier.is_some() || now.contains_key(id));
}

/// A client removes what nothing shows at the moment, so this keeps what is `used` by that which is held.
fn keep_used<T>(
    held: &mut Earlier<Reference, T>,
    [before, now]: [&HashMap<Reference, Arc<T>>; 2],
    used: &HashSet<Reference>,
) {
    held.retain(|id, earlier| earlier.is_some() && (now.contains_key(id) || used.contains(id)));
    for id in used.iter().filter(|id| !now.contains_key(id)) {
        if let Some(last) = before.get(id) {
            held.entry(*id).or_insert_with(|| Some(last.clone()));
        }
    }
}

fn restore<Id: Copy + Eq + Hash, T>(table: &mut Arc<HashMap<Id, Arc<T>>>, held: &Earlier<Id, T>) {
    for (id, earlier) in held {
        match earlier {
            Some(earlier) => Arc::make_mut(table).insert(*id, earlier.clone()),
            None => Arc::make_mut(table).remove(id),
        };
    }
}

impl Held {
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.meshes.is_empty() && self.materials.is_empty() && self.textures.is_empty()
    }

    /// What is held once an update has made `now` of `before`.
    pub fn after(before: &State, now: &State, timed: &wire::Timed, options: &Options) -> Self {
        if before.axes != now.axes {
            return Self::default();
        }
        let mut held = Self::clone(&before.held);
        let (meshes, materials) = ([&*before.meshes, &*now.meshes], [&*before.materials, &*now.materials]);
        let textures = [&*before.textures, &*now.textures];
        // Time neither renames nor reparents, whatever the client says.
        let is_edited = |id: &NodeId| {
            let both = before.nodes.get(id).zip(now.nodes.get(id));
            both.is_some_and(|(a, b)| (a.parent, &a.sent.name) != (b.parent, &b.sent.name))
        };
        let nodes = timed.nodes.iter().map(|key| ids::node(key)).filter(|id| !is_edited(id));
        follow(&mut held.nodes, [&before.nodes, &now.nodes], nodes, |a, b| a.sent == b.sent);
        follow(&mut held.meshes, meshes, timed.meshes.iter().map(|key| ids::mesh(key)), |a, b| {
            a.value.name == b.value.name && Arc::ptr_eq(&a.value.built, &b.value.built)
        });
        follow(&mut held.materials, materials, timed.materials.iter().map(|key| ids::material(key)), |a, b| {
            a.value == b.value
        });
        follow(&mut held.textures, textures, timed.textures.iter().map(|key| ids::texture(key)), |a, b| {
            a.value.sent == b.value.sent
        });

        let mut used: HashSet<_> = held.nodes.values().flatten().flat_map(|entry| entry.uses()).collect();
        keep_used(&mut held.meshes, meshes, &used);
        keep_used(&mut held.materials, materials, &used);
        let maps = held.materials.values().flatten().flat_map(|material| material.value.maps.values());
        used.extend(maps.map(|map| map.texture));
        keep_used(&mut held.textures, textures, &used);
        // Past the limits, a save just has the scene as it stands.
        if held.nodes.len() > options.node_limit || held.size() > options.memory_limit { Self::default() } else { held }
    }

    /// Roughly the memory that its meshes and images take.
    fn size(&self) -> u64 {
        let images =
            self.textures.values().flatten().map(|texture| texture.value.bytes().map_or(0, <[u8]>::len) as u64);
        self.meshes.values().flatten().map(|mesh| mesh.value.built.size()).chain(images).sum()
    }

    /// Takes time's changes back. The hierarchy is then to be arranged again.
    pub fn restore(&self, state: &mut State) {
        restore(&mut state.nodes, &self.nodes);
        restore(&mut state.meshes, &self.meshes);
        restore(&mut state.materials, &self.materials);
        restore(&mut state.textures, &self.textures);
    }
}
