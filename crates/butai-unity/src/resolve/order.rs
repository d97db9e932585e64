//! The order of siblings and components.

use std::hash::Hash;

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
    let order = sprout.components.first().and_then(|transform| transform.properties().field("m_RootOrder"));
    order.and_then(|order| order.text()?.parse().ok()).unwrap_or(u32::MAX)
}

/// Inserts at `index`, or appends if there is none or it lies past the end.
pub(super) fn insert<T>(list: &mut Vec<T>, index: Option<usize>, item: T) {
    list.insert(index.unwrap_or(usize::MAX).min(list.len()), item);
}
