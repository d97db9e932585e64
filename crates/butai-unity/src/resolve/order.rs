//! The order of siblings and components.

use std::hash::Hash;

use butai_scene::Object;
use foldhash::HashMap;

use super::hierarchy::Sprout;

/// The first position of each item.
pub(super) fn ranks<T: Hash + Eq>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut ranks = HashMap::default();
    for (rank, item) in items.enumerate() {
        ranks.entry(item).or_insert(rank);
    }
    ranks
}

/// The position that files before 2022.2 keep in the Transform. A node without one sorts last.
pub(super) fn root_order(sprout: &Sprout) -> u32 {
    sprout.components.first().and_then(stated).unwrap_or(u32::MAX)
}

pub(super) fn stated(transform: &Object) -> Option<u32> {
    transform.properties().field("m_RootOrder")?.text()?.parse().ok()
}

/// Inserts at `index`, or appends if there is none or it lies past the end.
pub(super) fn insert<T>(list: &mut Vec<T>, index: Option<usize>, item: T) {
    list.insert(index.unwrap_or(usize::MAX).min(list.len()), item);
}
