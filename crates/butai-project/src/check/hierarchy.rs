//! The faults that resolving a scene or prefab brings to light.

use std::cell::LazyCell;

use butai_unity::{Document, RawObject, Resolved, SkipReason, WarningKind};

use super::contents::name_of;
use super::{Finding, Rule, Severity, targets};
use crate::Project;

pub(super) fn faults(project: &Project, document: &Document, resolved: &Resolved, findings: &mut Vec<Finding>) {
    let has_model = LazyCell::new(|| targets::certainty(project, resolved) < Severity::Error);
    let objects: LazyCell<Vec<_>, _> = LazyCell::new(|| document.objects().collect());
    for warning in resolved.own_warnings() {
        let Some(&object) = objects[..objects.partition_point(|it| it.line() <= warning.line())].last() else {
            continue;
        };
        let (rule, severity, hint) = match warning.kind() {
            WarningKind::PrefabCycle => {
                (Rule::PrefabCycle, Severity::Error, "remove this instance, or another on the cycle")
            }
            WarningKind::BrokenHierarchy => (
                Rule::BrokenHierarchy,
                Severity::Error,
                "a merge by lines often does this; mend the link, or restore the file",
            ),
            WarningKind::StrandedAddition => {
                let severity = if *has_model { Severity::Note } else { Severity::Warning };
                (Rule::StrandedAddition, severity, "move it to another object, or delete it")
            }
            WarningKind::MissingSource if names_no_source(object) => {
                (Rule::MissingAsset, Severity::Error, "delete the instance, or restore the file")
            }
            // The reference to a missing source is judged like any other, and a damaged source has its own finding.
            _ => continue,
        };
        let finding = Finding::new(rule, severity, warning.message(), hint).on_line(warning.line());
        findings.push(finding.at(name_of(object, Some(resolved)), "").keyed(object.id()));
    }
}

fn names_no_source(instance: RawObject<'_>) -> bool {
    let Ok(tree) = instance.parse() else { return false };
    let source = tree.get("m_SourcePrefab").or_else(|| tree.get("m_ParentPrefab"));
    source.and_then(|it| it.reference()?.asset()).is_none()
}

/// One note for the whole file, at the first.
pub(super) fn stale_overrides(resolved: &Resolved) -> Option<Finding> {
    let mut stale = resolved.skipped().iter().filter(|it| it.reason != SkipReason::Undecidable);
    let first = stale.next()?;
    let message = match stale.count() {
        0 => format!("an override has no effect: {}", first.reason),
        more => format!("{} overrides have no effect; for the first, {}", more + 1, first.reason),
    };
    let hint = "they do no harm; in Unity, Remove Unused Overrides on the instance clears most";
    let object = resolved.instance_root(first.instance).map(|root| root.path()).unwrap_or_default();
    let finding = Finding::new(Rule::StaleOverride, Severity::Note, message, hint).on_line(first.change.line());
    Some(finding.at(object, first.change.short_path()))
}
