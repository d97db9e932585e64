//! The findings of `check` that a change brings, with which a report opens.

use butai_project::{Finding, Severity};

use super::wording::visible;
use crate::words::count;

/// What `check --since` has found, or why it could not run.
pub type Findings = Result<Vec<Finding>, String>;

/// One finding, free of control characters.
pub(super) struct Row {
    pub severity: Severity,
    /// The file and line, then the object and property.
    pub place: String,
    pub message: String,
    pub rule: &'static str,
    pub hint: String,
}

/// Such as `This change brings 1 error and 2 warnings`.
pub(super) fn heading(findings: &[Finding]) -> String {
    let counts = [Severity::Error, Severity::Warning].map(|wanted| {
        let number = findings.iter().filter(|finding| finding.severity() == wanted).count();
        (number > 0).then(|| count(number, &wanted.to_string()))
    });
    match counts.into_iter().flatten().collect::<Vec<_>>().join(" and ") {
        none if none.is_empty() => "The check finds no new error or warning".into(),
        some => format!("This change brings {some}"),
    }
}

/// The errors, then the warnings.
pub(super) fn rows(findings: &[Finding]) -> Vec<Row> {
    let row = |finding: &Finding| {
        let line = finding.line().map(|line| format!(":{line}")).unwrap_or_default();
        let inside: Vec<_> = finding.object().into_iter().chain(finding.property()).collect();
        Row {
            severity: finding.severity(),
            place: visible(format!("{}{line} {}", finding.path(), inside.join(".")).trim_end()),
            message: visible(finding.message()),
            rule: finding.rule().id(),
            hint: visible(finding.hint()),
        }
    };
    let mut rows: Vec<_> = findings.iter().filter(|finding| finding.severity() >= Severity::Warning).map(row).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.severity));
    rows
}
