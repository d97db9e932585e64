//! How conflicts appear in the results of `merge` and `resolve`.

use std::io::{self, Write};

use butai_review::merge::{Conflict, ConflictKind};
use serde_json::{Value, json};

use crate::output::{DIM, STRONG, Safe};

/// The name by which a conflict is listed and chosen.
pub fn title(conflict: &Conflict) -> String {
    match (&conflict.object[..], &conflict.property[..]) {
        (_, cause) if conflict.kind == ConflictKind::File => format!("The whole file: {cause}"),
        (only, "") | ("", only) => only.into(),
        (object, property) => format!("{object}.{property}"),
    }
}

/// A conflict with its three values.
pub fn write_conflict(out: &mut impl Write, number: Option<usize>, conflict: &Conflict) -> io::Result<()> {
    let bullet = number.map_or("-".into(), |number| format!("{number}."));
    write!(out, "{bullet:>4} {}", STRONG.of(title(conflict)))?;
    if !matches!(conflict.kind, ConflictKind::Value | ConflictKind::File) {
        write!(out, " {}", DIM.of(format_args!("({})", conflict.kind)))?;
    }
    let values = &conflict.values;
    for (label, value) in [("base  ", &values.base), ("ours  ", &values.ours), ("theirs", &values.theirs)] {
        match value {
            Some(value) => write!(out, "\n       {}  {}", DIM.of(label), Safe(value))?,
            None => write!(out, "\n       {}  {}", DIM.of(label), DIM.of("(none)"))?,
        }
    }
    writeln!(out)
}

/// A conflict in JSON.
pub fn entry(conflict: &Conflict) -> Value {
    json!({
        "kind": conflict.kind.to_string(),
        "id": conflict.id().map(|id| id.to_string()),
        "object": conflict.object,
        "property": conflict.property,
        "base": conflict.values.base,
        "ours": conflict.values.ours,
        "theirs": conflict.values.theirs,
    })
}
