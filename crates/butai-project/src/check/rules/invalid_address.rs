//! `invalid-address`

use butai_unity::addressables::REJECTION;

use crate::Project;
use crate::check::rule::{Definition, Hook};
use crate::check::{Finding, Rule, Severity};
use crate::identity::entries::{self, Rejected};

pub(super) static RULE: Definition = Definition {
    severity: Severity::Error,
    summary: "An asset has an address that Addressables rejects.",
    finds: "An Addressables address with both `[` and `]`, in an entry or from the name of a file in an addressable \
        folder",
    why: "`address[name]` means a sub-asset, so Addressables stops the content build at such an address.",
    remedy: "Give the asset another address with `butai address`. If the address comes from a folder, renaming the \
        file with `butai mv` does too.",
    hooks: &[Hook::Project(rejected)],
};

fn rejected(project: &Project, findings: &mut Vec<Finding>) {
    for Rejected { asset, address, entry } in entries::rejected(project) {
        let finding = |message, hint| Finding::new(Rule::InvalidAddress, message, hint).about(asset.guid());
        findings.push(match entry {
            Some(entry) => {
                let message = format!("{} has the address `{address}`, but {REJECTION}", asset.path());
                let finding = finding(message, "give it another with `butai address`");
                finding.in_asset(entry.group).on_line(entry.line).keyed(entry.guid)
            }
            None => {
                let message = format!("the file has the address `{address}` from a folder, but {REJECTION}");
                finding(message, "rename it with `butai mv`, or give it another with `butai address`").in_asset(asset)
            }
        });
    }
}
