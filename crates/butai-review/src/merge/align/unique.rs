//! Keeping the names and ids of a merged list unique.

use std::borrow::Cow;
use std::collections::BTreeSet;

use butai_unity::schema::{Rows as Known, infer};
use foldhash::HashMap;

use super::{Item, Items, Key, Matching, Side, Versions};

/// How often taking rows back may give a name to two items again, before the list conflicts as a whole.
const MOST_ROUNDS: usize = 8;

/// A field of the items in which no two may agree.
struct Column<'k> {
    /// The keys that lead to it, through structs. Without any, it is the items themselves.
    field: Vec<Cow<'k, str>>,
    /// How many items have each value, in each version.
    counts: Versions<HashMap<u128, usize>>,
}

/// The rows that must come from one side together, so that no name or id occurs more often than on either side.
pub(super) fn rivals(
    items: &Items<'_>,
    matching: &Matching,
    known: Option<Known>,
    key: Option<&Key<'_>>,
    is_declared: impl Fn(&str) -> bool,
) -> Option<BTreeSet<usize>> {
    let mut rivals = BTreeSet::new();
    let Some(first) = items.ours.first().filter(|_| known != Some(Known::Slots)) else { return Some(rivals) };
    let key_fields = key.map_or(&[][..], |key| &key.fields);
    let is_named = |name: &str| known != Some(Known::Independent) && (infer::names_id(name) || infer::names_name(name));
    let mut columns = Vec::new();
    for part in &first.parts {
        let is_key = key_fields.contains(&part.key);
        let is_declared = is_declared(&part.key);
        if is_declared || if is_key { key_fields.len() == 1 } else { is_named(&part.key) } {
            columns.extend(Column::new(items, vec![part.key.clone()], is_declared));
        }
        // The parts of a key may repeat, as long as the whole does not.
        let nested = if is_key { Vec::new() } else { part.nested_keys(&is_named) };
        columns.extend(nested.into_iter().filter_map(|field| Column::new(items, field, false)));
    }
    if first.parts.is_empty() {
        columns.extend(Column::new(items, Vec::new(), known == Some(Known::NamedSlots)));
    }
    for _ in 0..MOST_ROUNDS {
        let clashing: BTreeSet<_> =
            columns.iter().flat_map(|column| column.clashing(items, matching, &rivals)).collect();
        if clashing.is_subset(&rivals) {
            return Some(rivals);
        }
        rivals.extend(clashing);
    }
    None
}

fn value(field: &[Cow<'_, str>], item: &Item<'_>) -> Option<u128> {
    match field {
        [] => item.whole.is_identifying.then_some(item.hash()),
        [key, below @ ..] => item.part(key)?.nested(below).filter(|part| !part.is_blank).map(|part| part.hash),
    }
}

impl<'k> Column<'k> {
    /// Unless it `is_declared` unique, a repeat in any version shows that it need not be.
    fn new(items: &Items<'_>, field: Vec<Cow<'k, str>>, is_declared: bool) -> Option<Self> {
        let counts = items.as_ref().map(|items| count(items.iter().filter_map(|item| value(&field, item))));
        let is_distinct = || counts.as_ref().all().iter().all(|counts| counts.values().all(|&count| count == 1));
        (is_declared || is_distinct()).then_some(Self { field, counts })
    }

    /// The rows that can end up with a value too often, however conflicts and `rivals` are settled.
    fn clashing(&self, items: &Items<'_>, matching: &Matching, rivals: &BTreeSet<usize>) -> Vec<usize> {
        let possible = matching.rows.rows.iter().enumerate().flat_map(|(at, row)| {
            let row = row.zip(items.as_ref()).map(|(at, items)| Some(&items[at?]));
            let values = row.map(|item| value(&self.field, item?));
            let is_everywhere = row.all().iter().all(Option::is_some);
            let side = row.map(|item| item.map(Item::hash)).agreed(PartialEq::eq);
            let side = side.or_else(|| values.agreed(PartialEq::eq).filter(|_| is_everywhere));
            let values = match side.filter(|_| !rivals.contains(&at)) {
                Some(side) => [values[side], None],
                None => [values.ours, values.theirs.filter(|_| values.theirs != values.ours)],
            };
            values.into_iter().flatten().map(move |value| (at, value))
        });
        let possible: Vec<_> = possible.collect();
        let counts = count(possible.iter().map(|(_, value)| *value));
        let allowed =
            |value| Side::BOTH.iter().filter_map(|&side| self.counts[side].get(value)).copied().max().unwrap_or(1);
        possible.iter().filter(|(_, value)| counts[value] > allowed(value)).map(|(at, _)| *at).collect()
    }
}

fn count(values: impl Iterator<Item = u128>) -> HashMap<u128, usize> {
    let mut counts = HashMap::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts
}
