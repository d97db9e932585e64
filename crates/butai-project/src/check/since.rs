//! Telling new findings from those that a revision already had.

use foldhash::HashMap;

use super::Finding;

/// Drops each of `findings` that has a counterpart in `old`, which serves once.
///
/// The counterpart is in the same file: at the same path, or else under the same GUID.
pub(super) fn drop_known(findings: &mut Vec<Finding>, mut old: Vec<Finding>) {
    let files: [fn(&Finding) -> Option<String>; 2] =
        [|it| Some(it.path.clone()), |it| it.owner.map(|guid| guid.to_string())];
    for file in files {
        let identity = |it: &Finding| (it.rule, it.severity, it.key.clone(), file(it));
        let mut known: HashMap<_, Vec<Finding>> = HashMap::default();
        old.into_iter().for_each(|finding| known.entry(identity(&finding)).or_default().push(finding));
        findings.retain(|it| file(it).and_then(|_| known.get_mut(&identity(it))?.pop()).is_none());
        old = known.into_values().flatten().collect();
    }
}
