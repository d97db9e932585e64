//! How conflicts appear in the results of `merge` and `resolve`.

use std::io::{self, Write};

use butai_api::merge::{Conflict, ConflictKind, Maker};

use crate::output::{DIM, STRONG, Safe};

/// A conflict with its three values.
pub fn write_conflict(out: &mut impl Write, number: Option<usize>, conflict: &Conflict) -> io::Result<()> {
    let bullet = number.map_or("-".into(), |number| format!("{number}."));
    write!(out, "{bullet:>4} {}", STRONG.of(conflict.title()))?;
    if !matches!(conflict.kind, ConflictKind::Value | ConflictKind::File) {
        write!(out, " {}", DIM.of(format_args!("({})", conflict.kind)))?;
    }
    let [base, ours, theirs] = match &conflict.readable {
        Some(readable) => [&readable.base, &readable.ours, &readable.theirs],
        None => [&conflict.base, &conflict.ours, &conflict.theirs],
    };
    let sides = [("base  ", base, &None), ("ours  ", ours, &conflict.ours_by), ("theirs", theirs, &conflict.theirs_by)];
    for (label, value, maker) in sides {
        match value {
            Some(value) => write!(out, "\n       {}  {}", DIM.of(label), Safe(value))?,
            None => write!(out, "\n       {}  {}", DIM.of(label), DIM.of("(none)"))?,
        }
        if let Some(Maker { author, commit, subject, .. }) = maker {
            write!(out, "  {}", DIM.of(format_args!("by {author} in {commit:.7}, \"{subject}\"")))?;
        }
    }
    writeln!(out)
}
