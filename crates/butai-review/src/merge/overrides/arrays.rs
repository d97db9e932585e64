//! Whether both sides' overrides of an array can stand together.
//!
//! Without the prefab the elements are unknown. An index means another element once a side has inserted, removed or
//! moved some, and that shows only as a new size, or as one field that changed in several elements.

use std::collections::{BTreeMap, BTreeSet};

use butai_unity::schema::{Rows as Known, Schema, infer};
use butai_unity::{FileRef, Override};
use foldhash::{HashMap, HashSet};

use super::{ARRAY, Node, Row, Side, any, both, near};

/// A value of an element: the array, and the path from the element on.
type Cell<'o> = (&'o str, &'o str);
type Said<'o> = Option<(&'o str, FileRef)>;

/// The changed cells of an element, as the base and a side override them.
type Cells<'o> = BTreeMap<Cell<'o>, [Said<'o>; 2]>;

/// What one side did to some arrays.
#[derive(Default)]
struct Changes<'o> {
    /// The new size, or 0 if the side only removed the override of the size.
    size: Option<usize>,
    elements: BTreeMap<usize, Cells<'o>>,
}

fn said(change: Option<&Override>) -> Said<'_> {
    change.map(|change| (change.value(), change.reference()))
}

fn size_rows<'s, 'o>(values: &'s [Row<'o>], array: &'s Node<'o>) -> impl Iterator<Item = &'s Row<'o>> {
    let is_size = |row: &&Row<'_>| any(row).is_some_and(|change| Override::is_size(&change.path()[array.path.len()..]));
    array.rows.iter().map(|&row| &values[row]).filter(is_size)
}

/// Sorts the arrays of one struct into those that may run side by side: all whose sizes could always be the same.
pub(super) fn groups<'o>(values: &[Row<'o>], arrays: Vec<Node<'o>>) -> Vec<Vec<Node<'o>>> {
    let mut groups: Vec<(Option<Row<'o>>, bool, Vec<Node<'o>>)> = Vec::new();
    for array in arrays {
        let (size, is_apart) =
            (size_rows(values, &array).last().copied(), Schema::UNKNOWN.meaning(array.path).is_some());
        let sizes = |size: Option<Row<'o>>| size.map(|size| size.map(said));
        let is_steady = |size| sizes(size).is_none_or(|sizes| sizes.ours == sizes.base && sizes.theirs == sizes.base);
        let fits = |other: Option<Row<'o>>| match size.and(other) {
            Some(_) => sizes(size) == sizes(other),
            None => is_steady(size) && is_steady(other),
        };
        // An array that neither side has touched is no link between two others.
        let is_touched =
            array.rows.iter().any(|&row| values[row].map(said).all().windows(2).any(|pair| pair[0] != pair[1]));
        let is_apart = is_apart || !is_touched;
        match groups.iter_mut().find(|(other, is_closed, _)| !is_apart && !is_closed && fits(*other)) {
            Some((known, _, group)) => {
                *known = known.or(size);
                group.push(array);
            }
            None => groups.push((size, is_apart, vec![array])),
        }
    }
    groups.into_iter().map(|(.., group)| group).collect()
}

/// Whether the elements of `arrays` can be merged one by one.
pub(super) fn can_mix(values: &[Row<'_>], arrays: &[Node<'_>]) -> bool {
    let is_slots = arrays.iter().all(|array| Schema::UNKNOWN.rows(array.path) == Some(Known::Slots));
    let [ours, theirs] = Side::BOTH.map(|side| Changes::of(values, arrays, side));
    let is_in_place = match (ours.size, theirs.size) {
        // Equal sizes say nothing: each side may have deleted another element.
        (Some(a), Some(b)) => is_slots && a == b,
        (Some(size), None) => theirs.lies_before(if is_slots { None } else { ours.first() }, size),
        (None, Some(size)) => ours.lies_before(if is_slots { None } else { theirs.first() }, size),
        (None, None) => is_slots || (ours.leaves_alone(&theirs) && theirs.leaves_alone(&ours)),
    };
    is_in_place && !ours.repeats_a_name_of(&theirs) && ours.stays_in_time_with(&theirs)
}

impl<'o> Changes<'o> {
    fn of(values: &[Row<'o>], arrays: &[Node<'o>], side: Side) -> Self {
        let mut changes = Self::default();
        for array in arrays {
            for row in array.rows.iter().map(|&row| &values[row]).filter(|row| !both(near)(&row.base, &row[side])) {
                match any(row).and_then(|change| Override::element(&change.path()[array.path.len()..])) {
                    Some((index, rest)) => {
                        changes
                            .elements
                            .entry(index)
                            .or_default()
                            .insert((array.path, rest), [row.base, row[side]].map(said));
                    }
                    None => changes.size = Some(row[side].and_then(|size| size.value().parse().ok()).unwrap_or(0)),
                }
            }
        }
        changes
    }

    fn first(&self) -> Option<usize> {
        self.elements.keys().next().copied()
    }

    fn last(&self) -> Option<usize> {
        self.elements.keys().next_back().copied()
    }

    /// Whether all changed elements come before the first that the other side's new `size` has shifted.
    fn lies_before(&self, shifted: Option<usize>, size: usize) -> bool {
        self.last().is_none_or(|last| last < shifted.map_or(size, |first| first.min(size)))
    }

    /// Whether each element that `other` changed is surely still the same element here.
    fn leaves_alone(&self, other: &Self) -> bool {
        let shared = || other.elements.iter().filter_map(|(index, cells)| Some((self.elements.get(index)?, cells)));
        if !self.may_be_reordered() {
            return shared().all(|(own, others)| is_edit(own) || builds_on(own, others) || builds_on(others, own));
        }
        // Plain values repeat so often that an unchanged one between two changed ones may have moved too.
        let is_plain = self.elements.values().flat_map(BTreeMap::keys).all(|(_, rest)| rest.is_empty());
        let span = self.first().zip(self.last()).filter(|_| is_plain);
        shared().next().is_none() && span.is_none_or(|(first, last)| other.elements.range(first..last).next().is_none())
    }

    /// Whether one cell changed in several elements, unless the base shows that none took another's value.
    fn may_be_reordered(&self) -> bool {
        let mut columns = HashMap::<_, Vec<_>>::default();
        self.elements.values().flatten().for_each(|(cell, change)| columns.entry(cell).or_default().push(*change));
        columns.values().filter(|changes| changes.len() > 1).any(|changes| {
            let left: HashSet<_> = changes.iter().map(|[was, _]| *was).collect();
            left.contains(&None) || changes.iter().any(|[_, is]| is.is_none() || left.contains(is))
        })
    }

    /// The new times of keyframes, by their index. One whose override is gone has the prefab's, which is unknown.
    fn times(&self) -> impl Iterator<Item = (usize, Option<f64>)> {
        self.elements.iter().filter_map(|(index, cells)| {
            let (_, [_, is]) = cells.iter().find(|((_, rest), _)| rest.strip_prefix('.') == Some(infer::TIME))?;
            Some((*index, is.and_then(|(time, _)| time.parse().ok())))
        })
    }

    /// Whether the keyframes that the two sides moved are still in order. Each side's are, among all others.
    fn stays_in_time_with(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|changes| changes.times().collect::<BTreeMap<_, _>>());
        let precedes = |earlier: &BTreeMap<usize, Option<f64>>, later: &BTreeMap<usize, Option<f64>>| {
            earlier.iter().filter(|(index, _)| !later.contains_key(index)).all(|(index, time)| {
                let next = later.range(index..).next().filter(|(index, _)| !earlier.contains_key(index));
                next.is_none_or(|(_, next)| time.zip(*next).is_some_and(|(time, next)| time < next))
            })
        };
        precedes(&own, &others) && precedes(&others, &own)
    }

    /// Whether the two sides gave different elements one name or id.
    fn repeats_a_name_of(&self, other: &Self) -> bool {
        let given = |changes: &Self| {
            let cells = changes.elements.iter().flat_map(|(index, cells)| cells.iter().map(move |cell| (*index, cell)));
            let is_id = |cell: &Cell<'_>| is_key(cell) || (!cell.1.contains(ARRAY) && infer::names_id(cell.1));
            let named = cells.filter(|(_, (cell, _))| is_id(cell) || infer::names_name(cell.1));
            let given = named.filter_map(|(index, (cell, [_, is]))| Some(((*cell, (*is)?), index)));
            given.filter(|((_, said), _)| *said != ("", FileRef::NULL)).collect::<HashMap<_, _>>()
        };
        let others = given(other);
        given(self).iter().any(|(name, index)| others.get(name).is_some_and(|other| other != index))
    }
}

fn is_key(&(array, rest): &Cell<'_>) -> bool {
    let field = rest.strip_prefix('.').filter(|field| !field.contains('.'));
    field.map_or_else(
        || rest.is_empty() && infer::names_keys(array.rsplit('.').next().unwrap_or(array)),
        infer::names_id,
    )
}

/// Whether an element with these changed cells is the same element: one field has changed, and it names nothing.
/// The other fields are in the prefab, so nothing could show that a new name is only a rename.
fn is_edit(cells: &Cells<'_>) -> bool {
    let field = |rest: &'_ str| -> usize {
        let whole = rest
            .rsplit_once('.')
            .filter(|(vector, part)| !vector.is_empty() && part.len() == 1)
            .map_or(rest, |(vector, _)| vector);
        whole.find(ARRAY).unwrap_or(whole.len())
    };
    let fields: BTreeSet<_> = cells.keys().map(|(array, rest)| (array, &rest[..field(rest)])).collect();
    fields.len() == 1 && !cells.iter().any(|(cell, change)| is_key(cell) || (!cell.1.contains(ARRAY) && names(change)))
}

/// Whether `all` has the changes of `some`, and beyond them none that would make the element another.
fn builds_on(all: &Cells<'_>, some: &Cells<'_>) -> bool {
    let is_own_name = |cell: &Cell<'_>, change| is_key(cell) || (cell.1.matches('.').count() <= 1 && names(change));
    some.iter().all(|(cell, change)| all.get(cell) == Some(change))
        && all.iter().all(|(cell, change)| some.contains_key(cell) || !is_own_name(cell, change))
}

/// Whether the new value is words or a reference.
fn names([_, is]: &[Said<'_>; 2]) -> bool {
    is.is_some_and(|(text, target)| infer::is_words(text) || !target.is_null())
}
