//! Telling which entry of a map or list became which.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::rows::{self, row_id};
use crate::{Property, Reference};

/// An old position, a new one, and whether the entry has changed its place among the others.
pub(super) type Pair = (usize, usize, bool);

impl Property<'_> {
    /// What an item of a keyed list is known by: the key of a material's property, the id of a managed object,
    /// or the path and attribute of a curve.
    pub fn row_key(self) -> Option<String> {
        rows::row_key(self)
    }
}

/// The entries that both sides have, in their new order.
pub(super) fn pairs(old: &[Property<'_>], new: &[Property<'_>]) -> Vec<Pair> {
    let same = |a: Property<'_>, b: Property<'_>| a.key() == b.key() && a == b;
    let in_place = |count: usize| (0..count).map(|at| (at, at, false)).collect();
    let has_same_keys = old.len() == new.len() && old.iter().zip(new).all(|(a, b)| a.key() == b.key());
    // Old files write a table as a map in which one key repeats.
    let is_record = |all: &[Property<'_>]| all.len() < 2 || all[0].key() != all[1].key();
    if has_same_keys && old.first().is_some_and(|it| it.key().is_some()) && is_record(old) {
        return in_place(old.len());
    }

    let mut origins = vec![None; new.len()];
    let start = old.iter().zip(new).take_while(|(a, b)| same(**a, **b)).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| same(**a, **b)).count();
    (0..start).for_each(|at| origins[at] = Some(at));
    (1..=end).for_each(|back| origins[new.len() - back] = Some(old.len() - back));
    let mut taken = vec![false; old.len()];
    origins.iter().flatten().for_each(|&at| taken[at] = true);
    match_unique(old, new, &mut origins, &mut taken, |it| Some(fingerprint(it)));
    match_unique(old, new, &mut origins, &mut taken, |it| it.key());
    match_unique(old, new, &mut origins, &mut taken, |it| Some((it.key(), row_id(it)?)));
    match_unique(old, new, &mut origins, &mut taken, row_reference);
    // Two rows with one name and different ids are two rows.
    match_unique(old, new, &mut origins, &mut taken, |it| Some((it.key(), row_id(it), it.row_key()?)));

    let found: Vec<_> = origins.iter().enumerate().filter_map(|(to, from)| Some(((*from)?, to))).collect();
    let stays = longest_increasing(&found.iter().map(|(from, _)| *from).collect::<Vec<_>>());
    let mut pairs: Vec<Pair> = found.iter().zip(&stays).map(|(&(from, to), stays)| (from, to, !stays)).collect();
    let anchors = found.iter().zip(&stays).filter(|(_, stays)| **stays).map(|(pair, _)| *pair);
    let (mut from, mut to) = (0, 0);
    for (old_end, new_end) in anchors.chain([(old.len(), new.len())]) {
        let left: Vec<_> = (from..old_end).filter(|&at| !taken[at]).collect();
        let right: Vec<_> = (to..new_end).filter(|&at| origins[at].is_none()).collect();
        // What is left between two anchors goes by position, counted from the end where that is equal.
        let tail = left.iter().rev().zip(right.iter().rev()).take_while(|(a, b)| same(old[**a], new[**b])).count();
        let ((left, left_tail), (right, right_tail)) =
            (left.split_at(left.len() - tail), right.split_at(right.len() - tail));
        let edited = left.iter().zip(right).filter(|(a, b)| may_become(old[**a], new[**b], left.len() == right.len()));
        pairs.extend(edited.chain(left_tail.iter().zip(right_tail)).map(|(&from, &to)| (from, to, false)));
        (from, to) = (old_end + 1, new_end + 1);
    }
    pairs.sort_unstable_by_key(|(_, to, _)| *to);

    // Fixed slots, such as materials, go by position unless that tells a longer story.
    let steps = old.len() + new.len() - 2 * pairs.len()
        + pairs.iter().filter(|&&(from, to, moved)| moved || old[from] != new[to]).count();
    let slots = || old.iter().zip(new);
    let is_shorter = || slots().filter(|(a, b)| a != b).count() <= steps;
    let is_alike = |(a, b): (&Property<'_>, &Property<'_>)| (row_id(*a), a.row_key()) == (row_id(*b), b.row_key());
    if has_same_keys && slots().all(is_alike) && is_shorter() {
        return in_place(old.len());
    }
    pairs
}

fn row_reference(row: Property<'_>) -> Option<Reference> {
    rows::REFERENCE_FIELDS.iter().find_map(|key| row.field(key)?.reference())
}

fn may_become(old: Property<'_>, new: Property<'_>, is_even: bool) -> bool {
    old.key() == new.key() && row_id(old) == row_id(new) && (is_even || old.row_key() == new.row_key())
}

/// Matches the free entries whose mark occurs once on each side.
fn match_unique<'a, M: Hash + Eq>(
    old: &[Property<'a>],
    new: &[Property<'a>],
    origins: &mut [Option<usize>],
    taken: &mut [bool],
    mark: impl Fn(Property<'a>) -> Option<M>,
) {
    let mut bearers = HashMap::<M, [(usize, usize); 2]>::default();
    let free_old = (0..old.len()).filter(|&at| !taken[at]).map(|at| (0, at, old[at]));
    let free_new = (0..new.len()).filter(|&at| origins[at].is_none()).map(|at| (1, at, new[at]));
    for (side, at, entry) in free_old.chain(free_new) {
        if let Some(mark) = mark(entry) {
            let seen = &mut bearers.entry(mark).or_default()[side];
            *seen = (seen.0 + 1, at);
        }
    }
    for seen in bearers.into_values() {
        if let [(1, from), (1, to)] = seen
            && old[from].key() == new[to].key()
        {
            (origins[to], taken[from]) = (Some(from), true);
        }
    }
}

fn fingerprint(value: Property<'_>) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    (value.key(), value.text(), value.reference()).hash(&mut hasher);
    value.children().for_each(|child| hasher.write_u64(fingerprint(child)));
    hasher.finish()
}

/// Marks as many of the distinct `positions` as can stay where they are, which is a longest increasing subsequence.
pub fn longest_increasing(positions: &[usize]) -> Vec<bool> {
    let mut lowest_ends = Vec::new();
    let length_up_to = |&position: &usize| {
        let shorter = lowest_ends.partition_point(|&end| end < position);
        lowest_ends.resize(lowest_ends.len().max(shorter + 1), 0);
        lowest_ends[shorter] = position;
        shorter + 1
    };
    let lengths: Vec<_> = positions.iter().map(length_up_to).collect();
    let (mut wanted, mut stays) = (lowest_ends.len(), vec![false; positions.len()]);
    for at in (0..positions.len()).rev() {
        stays[at] = lengths[at] == wanted;
        wanted -= usize::from(stays[at]);
    }
    stays
}
