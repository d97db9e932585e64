//! Fields that a script saves under new names.

use butai_project::ScriptSchema;
use butai_unity::objects::phrases::short_path;
use foldhash::HashMap;

use super::{Difference, Kind, Noise};

/// Makes one change of a field's going under its former name and its coming. `changes` are those of one object, and
/// `schema` is its new side's.
pub(super) fn join_renamed(changes: &mut Vec<Difference>, schema: ScriptSchema<'_>) {
    // An item of a list has no name to lose.
    let fields = |kind| {
        let paths = changes.iter().enumerate().filter(move |(_, change)| change.kind == kind);
        paths.filter_map(|(at, change)| Some((change.property_path.clone().filter(|path| !path.ends_with(']'))?, at)))
    };
    let mut added: HashMap<_, _> = fields(Kind::Added).collect();
    let removed: Vec<_> = fields(Kind::Removed).filter(|_| !added.is_empty()).collect();
    let mut is_joined = vec![false; changes.len()];
    for (old, at) in removed {
        let Some(new) = Some(schema.stored_path(&old)).filter(|new| *new != old).and_then(|new| added.remove(&new))
        else {
            continue;
        };
        let (before, after) = (&changes[at], &changes[new]);
        let reading = |change: &Difference, side: usize| {
            let plain = [&change.old, &change.new][side].clone().unwrap_or_default();
            change.friendly.as_ref().map_or(plain, |both| both[side].clone())
        };
        changes[new] = Difference {
            kind: Kind::Changed,
            old: before.old.clone(),
            friendly: (before.friendly.is_some() || after.friendly.is_some())
                .then(|| [reading(before, 0), reading(after, 1)]),
            detail: Some(format!("formerly {old}")),
            noise: (before.old == after.new).then_some(Noise::Upgrade),
            ..after.clone()
        };
        is_joined[at] = true;
    }
    let mut is_joined = is_joined.into_iter();
    changes.retain(|_| is_joined.next() == Some(false));
    fold_respelt(changes);
}

/// A field that became a property, or changed its case or prefix, and kept its value reads as renamed.
fn fold_respelt(changes: &mut [Difference]) {
    let mark = |change: &Difference, kind| {
        let name = short_path(change.property.as_deref().filter(|_| change.kind == kind && change.noise.is_none())?);
        let value = change.old.clone().or(change.new.clone());
        Some((name.trim_start_matches("m_").trim_start_matches('_').to_lowercase(), value))
            .filter(|_| !name.ends_with(']'))
    };
    let mut removed: HashMap<_, _> =
        changes.iter().enumerate().filter_map(|(at, change)| Some((mark(change, Kind::Removed)?, at))).collect();
    for at in 0..changes.len() {
        if let Some(old) = mark(&changes[at], Kind::Added).and_then(|mark| removed.remove(&mark)) {
            changes[at].aside = changes[old].property.as_ref().map(|name| format!("in the place of {name}"));
            changes[old].is_folded = true;
        }
    }
}
