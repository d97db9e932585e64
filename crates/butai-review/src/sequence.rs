//! Comparing two sequences.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};

/// The runs in which `before` and `after` differ, in order.
pub(crate) fn differences<T: Hash + Eq>(before: &[T], after: &[T]) -> Vec<(Range<usize>, Range<usize>)> {
    // Nearly all of a long sequence is usually the same, and need not be hashed.
    let start = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let end = before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(0) };
    input.update_before(before[start..before.len() - end].iter());
    input.update_after(after[start..after.len() - end].iter());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let whole = |part: Range<u32>| start + part.start as usize..start + part.end as usize;
    diff.hunks().map(|hunk| (whole(hunk.before), whole(hunk.after))).collect()
}

/// For each number, whether it is part of one longest increasing subsequence. The others have moved.
pub(crate) fn in_order(numbers: &[usize]) -> Vec<bool> {
    let (mut tails, mut previous): (Vec<usize>, Vec<Option<usize>>) = (Vec::new(), Vec::with_capacity(numbers.len()));
    for (at, number) in numbers.iter().enumerate() {
        let length = tails.partition_point(|&tail| numbers[tail] < *number);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        if length == tails.len() { tails.push(at) } else { tails[length] = at }
    }
    let mut kept = vec![false; numbers.len()];
    std::iter::successors(tails.last().copied(), |&at| previous[at]).for_each(|at| kept[at] = true);
    kept
}
