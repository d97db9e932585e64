//! Telling a new file by how it differs from another new one, as when a material was copied for each colour.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::diff::{Content, FileDiff};

/// With fewer values, a file is quicker read whole.
const LEAST_VALUES: usize = 10;

fn only_content(file: &FileDiff) -> Option<&Content> {
    let [change] = &file.changes[..] else { return None };
    let [content] = &change.contents[..] else { return None };
    Some(content).filter(|content| change.object.is_none() && content.values.len() >= LEAST_VALUES)
}

/// Leaves a file only the values that differ from those of the first with the same properties, if most do not.
pub(super) fn shorten(files: &mut [Cow<'_, FileDiff>]) {
    let mut firsts = HashMap::<_, (String, HashSet<_>)>::default();
    for file in files {
        let Some(content) = only_content(file) else { continue };
        let names: Vec<_> = content.values.iter().map(|(name, _)| name.clone()).collect();
        let key = (names, content.unset.clone());
        let (first, values) =
            firsts.entry(key).or_insert_with(|| (file.path.clone(), content.values.iter().cloned().collect()));
        let own: Vec<_> = content.values.iter().filter(|value| !values.contains(value)).cloned().collect();
        if *first != file.path && own.len() * 2 < content.values.len() {
            let content = &mut file.to_mut().changes[0].contents[0];
            (content.values, content.unset) = (own, Vec::new());
            content.remarks.push(format!("otherwise as {first}"));
        }
    }
}
