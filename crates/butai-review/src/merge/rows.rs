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
        // For each key, its rows and how many of them each version has taken.
        let mut known: HashMap<K, (Vec<usize>, [usize; 3])> = HashMap::default();
        for (version, (items, order)) in items.zip(matched.orders.as_mut()).all().into_iter().enumerate() {
            for (key, item) in items {
                let (rows, taken) = known.entry(key).or_default();
                if taken[version] == rows.len() {
                    rows.push(matched.rows.len());
                    matched.rows.push(Versions { base: None, ours: None, theirs: None });
                }
                let row = rows[taken[version]];
                taken[version] += 1;
                *matched.rows[row].as_mut().all()[version] = Some(item);
                order.push(row);
            }
        }
        matched
    }
}
