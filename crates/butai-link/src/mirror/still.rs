//! The mirror as it is saved: without what time has done to it, and with each rig's joints as nodes.

use std::sync::Arc;

use butai_scene::{NodeId, Reference};
use foldhash::{HashMap, HashSet};

use super::nodes::{self, Composer, Entry};
use super::state::{Keyed, NamedMesh, State};
use super::{Mirror, ids};
use crate::rig::Rig;
use crate::wire::{self, Number};

/// A mirror for `butai-capture`.
#[doc(hidden)]
pub struct Still {
    /// A skin's node has its mesh as that was bound.
    pub mirror: Mirror,
    /// Each with the client's id for it. Every joint's node is in the mirror, and a skin's may not be.
    pub rigs: Vec<(String, Arc<Rig>)>,
    /// What could not be put in.
    pub warnings: Vec<String>,
}

impl Mirror {
    /// The mirror with its rigs. Unless `is_playing`, time's changes are taken back, and the joints are at rest.
    #[doc(hidden)]
    pub fn still(&self, is_playing: bool) -> Still {
        let (mut rigs, mut warnings) = (Vec::new(), Vec::new());
        if self.state.rigs.is_empty() && (is_playing || self.state.held.is_empty()) {
            return Still { mirror: self.clone(), rigs, warnings };
        }
        let mut state = State::clone(&self.state);
        if !is_playing {
            self.state.held.restore(&mut state);
            drop_orphans(&mut state);
        }
        let mut sorted: Vec<_> = self.state.rigs.values().collect();
        sorted.sort_by_key(|rig| &rig.key);
        let mut claimed = HashSet::default();
        for Keyed { key, value: rig } in sorted.into_iter().map(Arc::as_ref) {
            let own = || rig.joints.iter().map(|joint| joint.node).chain(rig.skins.iter().map(|skin| skin.node));
            if own().any(|node| claimed.contains(&node)) {
                warnings.push(format!("the rig `{:.100}` is left out: it shares a node with another", rig.name));
            } else if state.nodes.contains_key(&rig.joints[0].node) {
                claimed.extend(own());
                add_joints(&mut state, rig, is_playing);
                add_skins(&mut state, key, rig);
                rigs.push((key.clone(), rig.clone()));
            }
        }
        let Ok(order) = nodes::arrange(&state) else {
            warnings.push("the scene is saved as it stands now, since its rigs would make parents form a cycle".into());
            return Still { mirror: self.clone(), rigs: Vec::new(), warnings };
        };
        state.order = Arc::new(order);
        let scene = Arc::new(Composer::default().scene(&state, self.scene.space()));
        Still { mirror: Mirror { state: Arc::new(state), scene }, rigs, warnings }
    }
}

/// What only time has taken away, such as a particle, stays away if an edit has since removed its parent.
fn drop_orphans(state: &mut State) {
    let mut children: HashMap<_, Vec<_>> = HashMap::default();
    state.nodes.iter().for_each(|(&id, entry)| children.entry(entry.parent).or_default().push(id));
    let is_gone = |parent: &NodeId| !state.nodes.contains_key(parent);
    let mut gone: Vec<_> = children.keys().flatten().copied().filter(is_gone).collect();
    while let Some(parent) = gone.pop() {
        for child in children.remove(&Some(parent)).unwrap_or_default() {
            Arc::make_mut(&mut state.nodes).remove(&child);
            gone.push(child);
        }
    }
}

fn put(state: &mut State, key: String, sent: wire::Node) {
    // The rig's keys and matrices passed the same checks when it came.
    if let Ok(entry) = Entry::new(key, sent) {
        Arc::make_mut(&mut state.nodes).insert(ids::node(&entry.key), Arc::new(entry));
    }
}

fn add_joints(state: &mut State, rig: &Rig, is_playing: bool) {
    for (order, joint) in (0..).zip(&rig.joints) {
        let known = state.nodes.get(&joint.node).map(|entry| entry.sent.clone());
        let parent = joint.parent.map(|parent| rig.joints[parent].key.clone());
        if known.as_ref().is_some_and(|known| is_playing && (parent.is_none() || known.parent == parent)) {
            continue;
        }
        let mut sent = known.unwrap_or_else(|| wire::Node { name: joint.name.clone(), order, ..Default::default() });
        sent.parent = parent.or(sent.parent);
        sent.matrix = joint.sent_matrix.map(|matrix| matrix.map(Number)).or(sent.matrix);
        put(state, joint.key.clone(), sent);
    }
}

fn add_skins(state: &mut State, rig_key: &str, rig: &Rig) {
    for skin in &rig.skins {
        let Some(entry) = state.nodes.get(&skin.node).filter(|entry| entry.sent.mesh.is_some()).cloned() else {
            continue;
        };
        let key = format!("{rig_key}\n{}", entry.key);
        let value = NamedMesh { name: entry.sent.name.clone(), built: skin.built.clone() };
        let (id, mesh): (Reference, _) = (ids::mesh(&key), Some(key.clone()));
        Arc::make_mut(&mut state.meshes).insert(id, Arc::new(Keyed { key, value }));
        put(state, entry.key.clone(), wire::Node { mesh, ..entry.sent.clone() });
    }
}
