//! The words that all formats share.

use std::collections::BTreeMap;

use crate::diff::{Content, Difference, FileDiff, Kind, Noise};
use crate::words::{count, is_unprintable};

/// The role of a piece of a line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// Butai's own words.
    Word,
    Name,
    /// The path of a node.
    Place,
    Old,
    New,
    /// A remark, which may hold names.
    Aside,
}

/// Pieces that are joined by spaces. They are free of control characters.
pub(super) type Pieces = Vec<(Role, String)>;

pub(super) fn sign(kind: Kind) -> char {
    match kind {
        Kind::Added => '+',
        Kind::Removed => '-',
        Kind::Moved | Kind::Reordered | Kind::Renamed => '>',
        Kind::Changed => '~',
    }
}

/// `text` with all that is unprintable spelt out.
pub(super) fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match is_unprintable(c) {
            true => out.extend(c.escape_default()),
            false => out.push(c),
        }
    }
    out
}

/// What happened, without the node's name. Values are cut to about `width` characters.
pub(super) fn pieces(change: &Difference, width: usize) -> Pieces {
    let mut pieces = Vec::new();
    let mut put = |role, text: &str| pieces.push((role, visible(text)));
    let property =
        change.property.as_deref().filter(|it| !it.is_empty() && change.kind != Kind::Renamed && !change.is_terse);
    let name: Vec<_> = [change.component.as_str()].into_iter().filter(|it| !it.is_empty()).chain(property).collect();
    if !name.is_empty() {
        put(Role::Name, &change.label.clone().unwrap_or_else(|| name.join(".")));
    }
    let values = [change.old.as_deref(), change.new.as_deref()];
    let [old, new] = match change.readable() {
        // A phrase is longer than a value, and all of it matters.
        Some(readable) => {
            let own = readable.map(|text| without_node(text, &change.node));
            excerpts([0, 1].map(|side| values[side].and(Some(own[side]))), width.saturating_mul(3))
        }
        None => excerpts(values, width),
    };
    let is_terse = change.is_terse || (change.object.is_none() && change.property.is_none());
    let sort = change.sort.as_deref();
    match change.kind {
        Kind::Added | Kind::Removed => {
            put(Role::Word, &change.verb.map_or_else(|| change.kind.to_string(), Into::into));
            sort.inspect(|it| put(Role::Word, it));
            old.filter(|_| !is_terse).inspect(|it| put(Role::Old, it));
            new.filter(|_| !is_terse).inspect(|it| put(Role::New, it));
        }
        Kind::Renamed | Kind::Moved => {
            put(Role::Word, &format!("{} from", change.kind));
            put(Role::Old, change.old.as_deref().filter(|it| !it.is_empty()).unwrap_or("\"\""));
        }
        _ if (old.is_none() && new.is_none()) || change.is_terse => put(Role::Word, &change.kind.to_string()),
        kind => {
            sort.or((kind == Kind::Reordered).then_some("reordered, position")).inspect(|it| put(Role::Word, it));
            for (role, text) in [(Role::Old, old), (Role::Word, Some("→".into())), (Role::New, new)] {
                put(if text.is_some() { role } else { Role::Word }, text.as_deref().unwrap_or("(not overridden)"));
            }
        }
    }
    change.aside.as_ref().or(change.detail.as_ref()).inspect(|it| put(Role::Aside, &format!("({it})")));
    change.noise.inspect(|it| put(Role::Aside, &format!("[{it}]")));
    pieces
}

/// A call of the changed node's own component needs no path.
fn without_node<'t>(text: &'t str, node: &str) -> &'t str {
    text.strip_prefix(node).and_then(|rest| rest.strip_prefix(':')).filter(|_| !node.is_empty()).unwrap_or(text)
}

/// A line for each file that a prefab affects or, where they are many, one line for all.
pub(super) fn affects(paths: &[&str], is_whole: bool) -> Vec<String> {
    const MOST_LINES: usize = 5;
    if is_whole || paths.len() <= MOST_LINES {
        return paths.iter().map(|path| format!("affects {path}")).collect();
    }
    let names: Vec<_> = paths.iter().filter_map(|path| path.rsplit('/').next()).collect();
    vec![format!(
        "affects {} (--all shows them): {}",
        count(paths.len(), "file"),
        some_of(&names, MOST_LINES, str::to_owned)
    )]
}

/// One object of what was added: its title, and then a piece for each value. Values are cut as in [`pieces`].
pub(super) fn content(content: &Content, width: usize) -> (String, Vec<Pieces>) {
    let value = |(name, value): &(String, String)| {
        let [value, _] = excerpts([Some(value), None], width.saturating_mul(3));
        vec![(Role::Name, visible(name)), (Role::New, visible(&value.unwrap_or_default()))]
    };
    let unset = |name: &String| vec![(Role::Name, visible(name)), (Role::Old, "unset".into())];
    let remarks = (!content.remarks.is_empty())
        .then(|| vec![(Role::Aside, visible(&format!("({})", content.remarks.join(", "))))]);
    (
        visible(&content.title),
        content.values.iter().map(value).chain(content.unset.iter().map(unset)).chain(remarks).collect(),
    )
}

/// Such as `still used by A, B`, for a removed asset.
pub(super) fn still_used(file: &FileDiff, most: usize, spell: impl Fn(&str) -> String) -> Option<String> {
    let users: Vec<_> = file.still_used_by.iter().map(|path| visible(path)).collect();
    (!users.is_empty()).then(|| format!("still used by {}", some_of(&users, most, spell)))
}

/// The first few names, and how many more there are.
pub(super) fn some_of(names: &[impl AsRef<str>], most: usize, spell: impl Fn(&str) -> String) -> String {
    let named: Vec<_> = names.iter().take(most).map(|name| spell(name.as_ref())).collect();
    let rest = Some(names.len() - named.len()).filter(|&rest| rest > 0).map(|rest| format!(" and {rest} more"));
    named.join(", ") + &rest.unwrap_or_default()
}

/// Long values are cut around the first place where they differ.
fn excerpts(values: [Option<&str>; 2], width: usize) -> [Option<String>; 2] {
    let [old, new] = values.map(Option::unwrap_or_default);
    let shared = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let is_long = [old, new].iter().any(|it| it.chars().nth(width).is_some());
    let skipped = if is_long && shared > width / 2 { shared - width / 4 } else { 0 };
    let excerpt = |text: &str| {
        let mut rest = text.chars().skip(skipped);
        let middle: String = rest.by_ref().take(width).collect();
        let cut = format!("{}{middle}{}", if skipped > 0 { "…" } else { "" }, rest.next().map_or("", |_| "…"));
        if cut.is_empty() || cut.trim() != cut { format!("\"{cut}\"") } else { cut }
    };
    values.map(|it| it.map(excerpt))
}

/// Such as `save noise: rounding 3, derived 2`.
pub(super) fn noise(file: &FileDiff) -> Option<String> {
    let mut counts = BTreeMap::<Noise, usize>::new();
    file.changes.iter().filter_map(|it| it.noise).for_each(|it| *counts.entry(it).or_default() += 1);
    let parts: Vec<_> = counts.iter().map(|(noise, count)| format!("{noise} {count}")).collect();
    (!parts.is_empty()).then(|| format!("save noise: {}", parts.join(", ")))
}

/// Such as `7 changes in 2 files, and 5 of save noise`.
pub(super) fn summary(files: &[FileDiff], is_whole: bool) -> String {
    if files.is_empty() {
        return "No changes".into();
    }
    let changes = files.iter().map(|it| it.shown(false).filter(|it| is_whole || !it.is_folded).count()).sum();
    let noise = Some(files.iter().map(FileDiff::noise).sum::<usize>()).filter(|&it| it > 0);
    let noise = noise.map(|it| format!(", and {it} of save noise")).unwrap_or_default();
    format!("{} in {}{noise}", count(changes, "change"), count(files.len(), "file"))
}
