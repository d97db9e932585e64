//! Findings for services that annotate pull requests. Those want paths from the top of the repository.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};

use butai_project::{Finding, Project, Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::output::{Output, Safe};

/// Outside a repository, paths stay as they are.
fn from_top(project: &Project) -> impl Fn(&Finding) -> String {
    let git = project.git().ok();
    move |it| {
        git.as_ref().and_then(|git| git.path_from_top(project.root(), it.path())).unwrap_or_else(|| it.path().into())
    }
}

fn full_message(finding: &Finding) -> String {
    let place: Vec<_> = finding.object().into_iter().chain(finding.property()).collect();
    let place = if place.is_empty() { String::new() } else { format!("{}: ", place.join(" ")) };
    format!("{place}{}\nhint: {}", finding.message(), finding.hint())
}

/// Workflow commands, errors first, since GitHub shows only the first few of a step.
pub fn github<'a>(
    out: &mut Output,
    project: &Project,
    findings: impl Iterator<Item = &'a Finding>,
    summary: &str,
) -> io::Result<()> {
    let data = |text: &str| Safe(text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).to_string();
    let (path, mut findings) = (from_top(project), Vec::from_iter(findings));
    findings.sort_by_key(|it| Reverse(it.severity()));
    for finding in findings {
        let level = match finding.severity() {
            Severity::Note => "notice".into(),
            severity => severity.to_string(),
        };
        let file = data(&path(finding)).replace(':', "%3A").replace(',', "%2C");
        let line = finding.line().map_or(String::new(), |line| format!(",line={line}"));
        writeln!(out, "::{level} file={file}{line},title={}::{}", finding.rule(), data(&full_message(finding)))?;
    }
    writeln!(out, "{}", Safe(summary))
}

/// What a path must escape to be a relative URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn sarif<'a>(project: &Project, findings: impl Iterator<Item = &'a Finding>) -> Value {
    let (path, mut seen) = (from_top(project), HashMap::<u64, u32>::new());
    let result = |finding: &Finding| {
        let nth = *seen.entry(finding.fingerprint()).and_modify(|nth| *nth += 1).or_insert(1);
        let uri = utf8_percent_encode(&path(finding), ESCAPED).to_string();
        // Braces would be placeholders, and brackets links.
        let text = full_message(finding).replace('{', "{{").replace('}', "}}");
        let text = if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text };
        let mut location = json!({"physicalLocation": {
            "artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"},
            // GitHub places no result that lacks a line.
            "region": {"startLine": finding.line().unwrap_or(1)},
        }});
        if let Some(object) = finding.object() {
            location["logicalLocations"] = json!([{"fullyQualifiedName": object, "kind": "object"}]);
        }
        json!({
            "ruleId": finding.rule().id(),
            "ruleIndex": Rule::ALL.iter().position(|rule| *rule == finding.rule()),
            "level": finding.severity().to_string(),
            "message": {"text": text},
            "locations": [location],
            "partialFingerprints": {"butai/v1": format!("{:016x}:{nth}", finding.fingerprint())},
        })
    };
    let rule = |rule: &Rule| json!({"id": rule.id(), "shortDescription": {"text": rule.summary()}});
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "butai",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Rule::ALL.iter().map(rule).collect::<Value>(),
            }},
            "results": findings.map(result).collect::<Value>(),
        }],
    })
}
