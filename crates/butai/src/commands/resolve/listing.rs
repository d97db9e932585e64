//! Printing the conflicts that are left.

use std::io::{self, Write};

use butai_review::driver::Resolution;
use serde_json::{Value, json};

use crate::conflicts::{entry, write_conflict};
use crate::output::{Output, PATH, count};

pub fn is_done(file: &Resolution<'_>) -> bool {
    file.conflicts().is_empty() && !file.is_unsaved()
}

pub fn write_heading(out: &mut Output, file: &Resolution<'_>) -> io::Result<()> {
    let state = match file.conflicts().len() {
        0 if file.is_unsaved() => "no conflict is left, but that result is not written yet".into(),
        0 if file.is_unmerged() => "no conflict is left; `git add` it, or use --stage".into(),
        0 => "no conflict is left".into(),
        open if file.is_by_line() => format!("{}, known only by line", count(open, "conflict")),
        open => count(open, "conflict"),
    };
    writeln!(out, "{}: {state}", PATH.of(file.name()))
}

pub fn write_list(out: &mut Output, files: &[Resolution<'_>]) -> io::Result<()> {
    let mut numbers = 1..;
    files.iter().try_for_each(|file| {
        write_heading(out, file)?;
        file.conflicts()
            .iter()
            .zip(&mut numbers)
            .try_for_each(|(conflict, number)| write_conflict(out, Some(number), conflict))
    })
}

pub fn as_json(files: &[Resolution<'_>]) -> Value {
    let all = files.iter().flat_map(|file| file.conflicts().iter().map(move |conflict| (file, conflict)));
    let numbered = all.zip(1..).map(|((file, conflict), number)| {
        let mut entry = entry(conflict);
        (entry["number"], entry["path"]) = (json!(number), json!(file.name()));
        entry
    });
    let state =
        |file: &Resolution<'_>| json!({"path": file.name(), "settled": is_done(file), "unmerged": file.is_unmerged()});
    json!({"conflicts": numbered.collect::<Vec<_>>(), "files": files.iter().map(state).collect::<Vec<_>>()})
}
