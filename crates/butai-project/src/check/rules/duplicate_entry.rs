//! `duplicate-entry`

use crate::check::finding::listed;
use crate::check::rule::{Definition, Hook};
use crate::check::{Finding, Rule, Severity};
use crate::identity::entries::{self, Entry, SETTINGS_SCRIPT};
use crate::{Asset, Project};

pub(super) static RULE: Definition = Definition {
    severity: Severity::Error,
    summary: "An asset has several Addressables entries.",
    finds: "An asset in two Addressables groups, or twice in one. A warning if the settings do not list both groups",
    why: "An asset has one entry, which decides its address, labels and bundle. With two, the order of the groups \
        decides which one counts. This is what two branches leave that each move the asset to another group.",
    remedy: "Delete all but one of the entries that the findings name: each runs from its `- m_GUID:` line to the next.",
    hooks: &[Hook::Project(repeated)],
};

fn repeated(project: &Project, findings: &mut Vec<Finding>) {
    let mut all: Vec<_> = entries::all(project).collect();
    all.sort_by_key(|entry| entry.guid);
    let settings = entries::with_script(project, SETTINGS_SCRIPT);
    let listers = |group: Asset<'_>| -> Vec<_> {
        let users = group.users();
        (0..settings.len()).filter(|&at| users.contains(&settings[at])).collect()
    };
    let clash = |a: &Entry<'_>, b: &Entry<'_>| match (listers(a.group), listers(b.group)) {
        (first, second) if a.group == b.group || first.iter().any(|at| second.contains(at)) => Some(Severity::Error),
        // Addressables adds a group to the settings when it imports one.
        (first, second) if first.is_empty() || second.is_empty() => Some(Severity::Warning),
        // Each of several settings makes a build of its own.
        _ => None,
    };
    for same in all.chunk_by(|a, b| a.guid == b.guid).filter(|same| same.len() > 1) {
        let guid = same[0].guid;
        let name = project.asset(guid).map_or_else(|| format!("the asset {guid}"), Asset::path);
        let message =
            format!("{name} has {} entries, in {}", same.len(), listed(same.iter().map(|entry| entry.group.path())));
        for (at, entry) in same.iter().enumerate() {
            let others = same.iter().enumerate().filter(|(other, _)| *other != at);
            let Some(severity) = others.filter_map(|(_, other)| clash(entry, other)).max() else { continue };
            let finding = Finding::new(Rule::DuplicateEntry, &message, "delete all but one of the entries");
            findings.push(
                finding.at_most(severity).in_asset(entry.group).on_line(entry.line).about(Some(guid)).keyed(guid),
            );
        }
    }
}
