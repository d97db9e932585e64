//! Folding the files that only moved with their folder, and the folders that only came or went with their files.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::Options;
use crate::diff::{Difference, FileDiff, Kind};
use crate::words::count;

/// The change that tells where the file came from.
fn journey(file: &FileDiff) -> Option<&Difference> {
    file.changes.first().filter(|it| it.object.is_none() && matches!(it.kind, Kind::Moved | Kind::Renamed))
}

fn has_only_moved(file: &FileDiff) -> bool {
    journey(file).is_some() && file.changes.len() == 1 && file.notes.is_empty()
}

/// `files` without those to which nothing happened but that a folder above them moved. That folder counts them.
pub(super) fn folded<'a>(files: &'a [FileDiff], options: &Options) -> Vec<Cow<'a, FileDiff>> {
    let moved = files.iter().filter(|it| !options.all && journey(it).is_some());
    let origins: HashMap<&str, &str> =
        moved.filter_map(|it| it.moved_folder.as_ref()).map(|[old, new]| (&**new, &**old)).collect();
    let carrier = |file: &'a FileDiff| {
        let from = journey(file).filter(|_| has_only_moved(file))?.old.as_deref()?;
        // The outermost, since the folders in it are folded too.
        let mut splits = file.path.match_indices('/').map(|(at, _)| file.path.split_at(at));
        splits.find(|(folder, rest)| origins.get(folder).is_some_and(|old| from.strip_prefix(old) == Some(rest)))
    };
    let folders_of = |file: &'a FileDiff| file.path.match_indices('/').map(|(end, _)| &file.path[..end]);
    let is_one_sided = |file: &FileDiff| {
        matches!(&file.changes[..], [only] if only.property.is_none() && only.object.is_none()
            && matches!(only.kind, Kind::Added | Kind::Removed))
    };
    let filled: HashSet<_> = files.iter().filter(|it| !options.all && is_one_sided(it)).flat_map(folders_of).collect();
    let is_mere_folder = |file: &FileDiff| {
        let is_filled = file.path.strip_suffix(".meta").is_some_and(|folder| filled.contains(folder));
        is_filled && is_one_sided(file) && file.notes.is_empty() && file.still_used_by.is_empty()
    };
    let (mut kept, mut carried) = (Vec::new(), HashMap::<&str, usize>::default());
    for file in files {
        match carrier(file) {
            Some((folder, _)) => *carried.entry(folder).or_default() += 1,
            None if is_mere_folder(file) => {}
            None => kept.push(file),
        }
    }
    let with_count = |file: &FileDiff| {
        let [old, new] = file.moved_folder.as_ref()?;
        let (assets, mut told) = (*carried.get(&**new)?, file.clone());
        told.changes.first_mut()?.detail = Some(format!("with {} in it; --all lists them", count(assets, "asset")));
        if has_only_moved(file) {
            (told.path, told.changes[0].old) = (format!("{new}/"), Some(format!("{old}/")));
        }
        Some(told)
    };
    let shorter = |file| with_count(file).or_else(|| super::items::folded(file).filter(|_| !options.all));
    let mut told: Vec<_> = kept.into_iter().map(|file| shorter(file).map_or(Cow::Borrowed(file), Cow::Owned)).collect();
    if !options.all {
        super::likeness::shorten(&mut told);
    }
    told
}
