//! Folding the equal changes of one list's items, such as the cells of a tilemap.

use foldhash::HashMap;

use super::outline::LEAST_PLACES;
use super::wording::some_of;
use crate::diff::{Difference, FileDiff};
use crate::words::count;

const MOST_NAMED: usize = 40;

/// What comes before the first item's key in the change's name, the key, and what follows it.
fn parts(change: &Difference) -> Option<[&str; 3]> {
    let is_plain = change.noise.is_none() && !change.is_folded && change.label.is_none() && change.contents.is_empty();
    let (list, rest) = change.property.as_deref().filter(|_| is_plain)?.split_once('[')?;
    rest.split_once(']').map(|(key, inside)| [list, key, inside])
}

/// `file` with one change for each that several items have, unless there is none such.
pub(super) fn folded(file: &FileDiff) -> Option<FileDiff> {
    let mut alike = HashMap::<_, Vec<(usize, &str)>>::default();
    for (at, change) in file.changes.iter().enumerate() {
        let Some([list, key, inside]) = parts(change) else { continue };
        let values = (change.kind as u8, &change.old, &change.new, &change.friendly, &change.detail, &change.aside);
        alike.entry((&change.node, &change.component, list, inside, values)).or_default().push((at, key));
    }
    alike.retain(|_, items| items.len() >= LEAST_PLACES);
    let mut told = (!alike.is_empty()).then(|| file.clone())?;
    for ((.., list, inside, _), items) in alike {
        items[1..].iter().for_each(|&(at, _)| told.changes[at].is_folded = true);
        let keys: Vec<_> = items.iter().map(|&(_, key)| key).collect();
        let (first, keys) = (&mut told.changes[items[0].0], some_of(&keys, MOST_NAMED, |key| format!("[{key}]")));
        let remark = first.aside.take().or(first.detail.take()).map_or(String::new(), |remark| remark + "; ");
        first.property = Some(format!("{list}[…]{inside}"));
        first.aside = Some(format!("{remark}{}: {keys}", count(items.len(), "item")));
    }
    Some(told)
}
