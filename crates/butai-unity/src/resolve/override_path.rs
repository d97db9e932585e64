//! The `propertyPath` of an override.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step<'a> {
    Key(&'a str),
    /// `Array.data[3]`
    Index(usize),
    /// `Array.size`
    Size,
}

/// Replaces `steps` by those of `path`.
pub(super) fn split<'a>(path: &'a str, steps: &mut Vec<Step<'a>>) {
    steps.clear();
    for name in path.split('.') {
        let index = || name.strip_prefix("data[")?.strip_suffix(']')?.parse().ok().map(Step::Index);
        match (steps.last_mut(), if name == "size" { Some(Step::Size) } else { index() }) {
            (Some(last @ Step::Key("Array")), Some(step)) => *last = step,
            _ => steps.push(Step::Key(name)),
        }
    }
}

/// The id in `managedReferences[7]`.
pub(crate) fn managed_id(key: &str) -> Option<i64> {
    key.strip_prefix("managedReferences[")?.strip_suffix(']')?.parse().ok()
}
