//! `unreadable-file`

use butai_unity::ReadErrorKind;

use super::conflict_markers;
use crate::asset_type::SERIALISED;
use crate::check::rule::{Definition, Hook};
use crate::check::subjects::{Failure, IndexedFile, UnityFile};
use crate::check::{Finding, Rule, Severity};
use crate::{Content, Error, Project, encoding, paths};

pub(super) static RULE: Definition = Definition {
    severity: Severity::Error,
    summary: "A file is damaged, or cannot be opened.",
    finds: "Damaged Unity text, a meta without a GUID, a manifest that is no JSON. A warning for an empty asset, a \
        damaged model, text that is not UTF-8 and a file past a limit",
    why: "What a damaged file holds may be lost to Unity. Butai cannot see all of its objects and references either, \
        so other rules may miss faults in it.",
    remedy: "Mend the line that is named, or restore the file from version control. Save text as UTF-8. For a file \
        past a limit, raise the limit under `[limits]` in `butai.toml`.",
    hooks: &[
        Hook::Project(while_opening),
        Hook::Unopened(as_indexed),
        Hook::Failure(as_read),
        Hook::Meta(not_utf8),
        Hook::Document(not_utf8),
    ],
};

fn while_opening(project: &Project, findings: &mut Vec<Finding>) {
    findings.extend(project.declared_components().err().map(|error| Finding::of_error(Rule::UnreadableFile, &error)));
    for problem in project.open_problems().filter(|problem| conflict_markers::behind(problem, project).is_none()) {
        let severity = if conflict_markers::is_of_manifest(problem) { Severity::Error } else { Severity::Warning };
        findings.push(Finding::of_error(Rule::UnreadableFile, problem).at_most(severity));
    }
}

fn as_indexed(indexed: IndexedFile<'_>, findings: &mut Vec<Finding>) {
    let (project, file) = (indexed.asset.project(), indexed.file);
    let severity = match file.content() {
        _ if conflict_markers::is_conflicted(indexed) => return,
        _ if file.size > project.limits().file_bytes => Severity::Warning,
        // Other programs' formats have more variants than Butai reads.
        Content::Text | Content::Binary if !indexed.is_meta => Severity::Warning,
        _ => Severity::Error,
    };
    for problem in indexed.problems() {
        let finding = Finding::new(Rule::UnreadableFile, problem.cause, problem.hint);
        findings.push(finding.at_most(severity).on_line(problem.line));
    }
    if indexed.problems().next().is_none() {
        findings.extend(in_wrong_format(indexed));
    }
}

/// A file that has the extension of one of Unity's own, and other content.
fn in_wrong_format(IndexedFile { asset, file, .. }: IndexedFile<'_>) -> Option<Finding> {
    let (severity, message) = match file.content() {
        Content::Empty => (Severity::Warning, "the file is empty"),
        Content::Binary => (Severity::Warning, "the file is in neither of Unity's formats"),
        Content::Text if file.size > 0 => (Severity::Error, "the file is not in Unity's text format"),
        _ => return None,
    };
    let is_imported = asset.project().is_unity()
        && paths::has_extension(asset.project().index.str(file.name), &SERIALISED)
        && !asset.folder().split('/').any(|folder| folder == "StreamingAssets");
    is_imported
        .then(|| Finding::new(Rule::UnreadableFile, message, "restore it from version control").at_most(severity))
}

fn as_read(failure: &Failure<'_>) -> Option<Finding> {
    match failure {
        Failure::Read(error) => Some(Finding::of_error(Rule::UnreadableFile, error)),
        Failure::Parse { path, error } => {
            let severity = match error.kind() {
                ReadErrorKind::Conflict => return None,
                ReadErrorKind::Limit => Severity::Warning,
                _ => Severity::Error,
            };
            Some(Finding::of_error(Rule::UnreadableFile, &Error::unreadable(path, error)).at_most(severity))
        }
    }
}

fn not_utf8(file: &UnityFile<'_>, findings: &mut Vec<Finding>) {
    if let Some(problem) = encoding::not_utf8(file.path, file.document.bytes()) {
        findings.push(Finding::of_error(Rule::UnreadableFile, &problem).at_most(Severity::Warning));
    }
}
