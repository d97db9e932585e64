//! What can be said of a file that cannot be looked into.

use butai_unity::objects::shaders::GRAPH_DRAWING;
use butai_unity::{ReadError, ReadErrorKind, sequence};

use super::Difference;
use crate::words::count;

/// The change of such a file. `errors` say why each side is not Unity's text, where it is not.
pub(super) fn describe(sides: [&[u8]; 2], errors: [Option<&ReadError>; 2]) -> Difference {
    let is = |kind| errors.iter().flatten().any(|it| it.kind() == kind);
    let is_damage = |error: &ReadError| !matches!(error.kind(), ReadErrorKind::Binary | ReadErrorKind::NotYaml);
    let damaged = ["old", "new"]
        .into_iter()
        .zip(errors)
        .rev()
        .find_map(|(side, it)| Some((side, it.filter(|it| is_damage(it))?)));
    let sizes = format!("{} → {}", size(sides[0]), size(sides[1]));
    let detail = match damaged {
        _ if is(ReadErrorKind::LfsPointer) => format!("kept in Git LFS, and the content is not here; {sizes}"),
        Some((side, error)) => {
            let line = error.line().map(|line| format!(" (line {line})")).unwrap_or_default();
            format!("the {side} side cannot be read: {error}{line}; {}", error.hint())
        }
        None if sides.iter().any(|it| butai_unity::is_binary_serialised(it)) => {
            format!("in Unity's binary serialisation; {sizes}")
        }
        None if sides.iter().any(|it| it[..it.len().min(8000)].contains(&0)) => format!("binary; {sizes}"),
        None => {
            let [old, new] = sides.map(|it| lines(it).collect::<Vec<_>>());
            match sequence::differences(&old, &new)
                .iter()
                .fold((0, 0), |(a, b), (old, new)| (a + old.len(), b + new.len()))
            {
                (0, 0) => "text; only the line endings differ".into(),
                (removed, added) => format!("text; {} added, {removed} removed", count(added, "line")),
            }
        }
    };
    Difference { detail: Some(detail), ..Difference::default() }
}

/// Whether two versions of a Shader Graph differ only in how its nodes lie in the window.
pub(super) fn only_moves_nodes(path: &str, sides: [&[u8]; 2]) -> bool {
    let objects = |text| {
        let objects = serde_json::Deserializer::from_slice(text).into_iter::<serde_json::Map<_, _>>();
        objects.map(|object| object.ok().map(without_graph_positions)).collect::<Option<Vec<_>>>()
    };
    (path.ends_with(".shadergraph") || path.ends_with(".shadersubgraph"))
        && !lines(sides[0]).eq(lines(sides[1]))
        && objects(sides[0]).is_some_and(|old| Some(old) == objects(sides[1]))
}

fn without_graph_positions(mut object: serde_json::Map<String, serde_json::Value>) -> impl PartialEq {
    object.retain(|key, _| !GRAPH_DRAWING.contains(&key.as_str()));
    for holder in object.values_mut().filter_map(serde_json::Value::as_object_mut) {
        holder.retain(|key, _| !GRAPH_DRAWING.contains(&key.as_str()));
    }
    object
}

pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

/// The size of the content, which an LFS pointer states.
fn size(bytes: &[u8]) -> String {
    let is_pointer = butai_unity::classify(bytes).is_err_and(|it| it.kind() == ReadErrorKind::LfsPointer);
    let stated = || lines(bytes).find_map(|line| str::from_utf8(line.strip_prefix(b"size ")?).ok()?.parse().ok());
    match is_pointer.then(stated).flatten().unwrap_or(bytes.len()) {
        size @ ..10_000 => count(size, "byte"),
        size @ ..1_000_000 => format!("{:.1} kB", size as f64 / 1e3),
        size => format!("{:.1} MB", size as f64 / 1e6),
    }
}
