//! The nodes that a diff is about, for marking them in a picture.

use std::collections::BTreeMap;

use butai_scene::NodeId;
use butai_unity::Resolved;

use super::{FileDiff, Kind};

impl FileDiff {
    /// Each node that is [added](Kind::Added), [removed](Kind::Removed) or otherwise [changed](Kind::Changed), given
    /// the old and the new side of this file. A change to a component counts for its node. Noise does not count.
    pub fn changed_nodes(&self, old: &Resolved, new: &Resolved) -> Vec<(NodeId, Kind)> {
        let mut nodes = BTreeMap::new();
        for change in self.shown(false) {
            let sides = if change.kind == Kind::Removed { [old, new] } else { [new, old] };
            let names = change.id.iter().map(|id| format!("&{id}")).chain(change.object.clone());
            let found = names.flat_map(|name| sides.map(|side| side.find(&name).ok()?.node())).flatten().next();
            nodes.extend(found.map(|node| match [old, new].map(|side| side.scene().get(node.id()).is_some()) {
                [false, _] => (node.id(), Kind::Added),
                [_, false] => (node.id(), Kind::Removed),
                _ => (node.id(), Kind::Changed),
            }));
        }
        nodes.into_iter().collect()
    }
}
