//! The children of a map or list, matched across the three versions.

use std::hash::Hash;

use butai_unity::Field;
use foldhash::HashMap;

use super::Versions;

/// One value in each version that has it.
pub(super) type Three<'a> = Versions<Option<Field<'a>>>;

impl<'a> Three<'a> {
    pub(super) fn present(self) -> impl Iterator<Item = Field<'a>> + Clone {
        [self.ours, self.theirs, self.base].into_iter().flatten()
    }

    pub(super) fn children(self) -> Versions<Vec<Field<'a>>> {
        self.map(|parent| parent.into_iter().flat_map(Field::children).collect())
    }

    pub(super) fn field(self, key: &str) -> Self {
        self.map(|parent| parent?.field(key))
    }
}

pub(super) struct Rows<T> {
    pub rows: Vec<Versions<Option<T>>>,
    /// The rows of each version, in its order.
    pub orders: Versions<Vec<usize>>,
}

impl<T: Copy> Rows<T> {
    /// Matches items with equal keys. The second of two equal keys goes with the second, and so on.
    pub fn by_key<K: Hash + Eq>(items: Versions<impl IntoIterator<Item = (K, T)>>) -> Self {
        let mut matched = Self { rows: Vec::new(), orders: Versions::default() };
        // The first row of each key, and for each row the next with the same key.
        let (mut first, mut next): (HashMap<K, usize>, Vec<Option<usize>>) = Default::default();
        for (version, (items, order)) in items.zip(matched.orders.as_mut()).all().into_iter().enumerate() {
            // For the first row of each key, the row that this version took last.
            let mut taken: Vec<Option<usize>> = vec![None; next.len()];
            for (key, item) in items {
                let new = next.len();
                let head = *first.entry(key).or_insert(new);
                let row = taken.get(head).copied().flatten().map_or(head, |last| *next[last].get_or_insert(new));
                if row == new {
                    matched.rows.push(Versions { base: None, ours: None, theirs: None });
                    next.push(None);
                    taken.push(None);
                }
                taken[head] = Some(row);
                *matched.rows[row].as_mut().all()[version] = Some(item);
                order.push(row);
            }
        }
        matched
    }
}
