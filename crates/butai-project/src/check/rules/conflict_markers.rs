//! `conflict-markers`

use butai_unity::ReadErrorKind;

use super::ambiguous_guid;
use crate::check::rule::{Definition, Hook};
use crate::check::subjects::{Failure, IndexedFile, TextFile};
use crate::check::{Finding, Rule, Severity};
use crate::{Asset, Content, Error, ErrorKind, Project, paths};

pub(super) static RULE: Definition = Definition {
    severity: Severity::Error,
    summary: "A file holds the markers of an unfinished merge.",
    finds: "An unfinished merge in a Git LFS pointer, or in any text file but a manual. For a meta it names both \
        GUIDs and their users",
    why: "A file with markers holds two versions at once. Unity cannot read such a scene, prefab or meta as either \
        side meant it, and a script with them does not compile.",
    remedy: "Run `butai resolve` on the file, or keep one side of each conflict by hand. For a meta with two GUIDs, \
        `butai check --fix` keeps the one in use, if just one is.",
    hooks: &[
        Hook::Project(in_manifests),
        Hook::Asset(between_guids),
        Hook::Unopened(as_indexed),
        Hook::Failure(as_parsed),
        Hook::Text(in_text),
    ],
};

fn in_manifests(project: &Project, findings: &mut Vec<Finding>) {
    for problem in project.open_problems() {
        let path = problem.path().unwrap_or_default();
        findings.extend(behind(problem, project).map(|line| Finding { path: path.into(), ..markers(line) }));
    }
}

/// Whether a problem with opening the project is that a manifest is no JSON.
pub(super) fn is_of_manifest(problem: &Error) -> bool {
    problem.kind() == ErrorKind::Invalid && problem.path().is_some_and(|path| paths::has_extension(path, &["json"]))
}

/// The line of the conflict that is behind a problem with opening the project.
pub(super) fn behind(problem: &Error, project: &Project) -> Option<u32> {
    first_conflict(&project.read(problem.path().filter(|_| is_of_manifest(problem))?).ok()?)
}

fn between_guids(asset: Asset<'_>) -> Option<Finding> {
    asset.meta_file().filter(|meta| meta.content() == Content::Conflicted)?;
    ambiguous_guid::two_guids(asset, Rule::ConflictMarkers, "the meta holds conflict markers and two GUIDs")
}

/// The index has no complaint about an LFS pointer but a conflict, unless the pointer stands for a meta.
pub(super) fn is_conflicted(indexed: IndexedFile<'_>) -> bool {
    let project = indexed.asset.project();
    let has_markers =
        || project.read(&project.index.path_of(indexed.file)).is_ok_and(|text| first_conflict(&text).is_some());
    match indexed.file.content() {
        Content::LfsPointer => indexed.problems().next().is_some() && has_markers(),
        content => content == Content::Conflicted,
    }
}

fn as_indexed(indexed: IndexedFile<'_>, findings: &mut Vec<Finding>) {
    if is_conflicted(indexed) {
        for problem in indexed.problems() {
            findings.push(Finding::new(Rule::ConflictMarkers, problem.cause, problem.hint).on_line(problem.line));
        }
    }
}

fn as_parsed(failure: &Failure<'_>) -> Option<Finding> {
    let Failure::Parse { error, .. } = failure else { return None };
    (error.kind() == ReadErrorKind::Conflict).then(|| markers(error.line().unwrap_or(0)))
}

fn in_text(text: TextFile<'_>, findings: &mut Vec<Finding>) {
    // A manual may show markers on purpose.
    if !paths::has_extension(text.path, &["md", "rst", "patch", "diff"]) {
        findings.extend(first_conflict(text.bytes).map(markers));
    }
}

fn markers(line: u32) -> Finding {
    let hint = "finish the merge: run `butai resolve` on the file, or keep one side of each conflict by hand";
    Finding::new(Rule::ConflictMarkers, "the file holds conflict markers", hint).on_line(line)
}

/// The line on which a whole conflict opens. One marker alone may be a rule in a comment.
fn first_conflict(text: &[u8]) -> Option<u32> {
    let after = |from: usize, marker: &[u8]| {
        let mut found = memchr::memmem::find_iter(&text[from..], marker).map(|at| from + at);
        found.find(|&at| at == 0 || text[at - 1] == b'\n')
    };
    let start = after(0, b"<<<<<<<")?;
    after(after(start, b"=======")?, b">>>>>>>")?;
    Some(1 + memchr::memchr_iter(b'\n', &text[..start]).count() as u32)
}
