//! `duplicate-guid`

use foldhash::HashMap;

use crate::check::finding::listed;
use crate::check::metas::{claim_line, copied_folders, is_own, needs_meta, shared_guids};
use crate::check::rule::{Definition, Hook};
use crate::check::{Finding, Rule, Severity};
use crate::identity::OwnRoots;
use crate::{Asset, Project, paths};

pub(super) static RULE: Definition = Definition {
    severity: Severity::Error,
    summary: "Several assets have one GUID.",
    finds: "Several assets with one GUID, also in downloaded packages. A warning between downloads' manuals, and for \
        a script whose GUID Butai's table has in a declared package that is not downloaded",
    why: "A reference to the GUID can mean either asset, and may lead to another one on each machine. It mostly \
        comes from copying files together with their metas. Unity ignores the asset of a downloaded package that loses \
        its GUID to another.",
    remedy: "Run `butai check --fix`. The original keeps the GUID and each copy gets a new one; `--keep PATH` names \
        the original. Copy with `butai cp` to avoid it. Between two downloads, change the version of one, or embed it.",
    hooks: &[Hook::Project(shared), Hook::Asset(in_absent_package)],
};

fn shared(project: &Project, findings: &mut Vec<Finding>) {
    // A copied folder is one cause, however many files it holds.
    let mut copies: HashMap<_, Vec<_>> = HashMap::default();
    for (guid, holders) in shared_guids(project) {
        let folders = holders[1..].iter().flat_map(|&copy| copied_folders(holders[0], copy));
        copies.entry(listed(folders)).or_default().push((guid, holders));
    }
    let own = OwnRoots::of(project);
    for (folders, shared) in copies {
        let cause = (shared.len() > 1).then(|| format!("{folders} have {} GUIDs in common", shared.len()));
        for (guid, holders) in shared {
            let message = format!("the GUID {guid} belongs to {}", listed(holders.iter().map(|asset| asset.path())));
            let is_downloaded = !holders.iter().any(|&asset| is_own(asset));
            let hint = match holders.iter().any(|asset| own.hold(asset.folder())) {
                true => "run `butai check --fix` to give each copy a GUID of its own",
                false => "update or remove one of the packages, or embed it and run `butai check --fix`",
            };
            let is_harmless = is_downloaded && holders.iter().all(|&asset| is_manual(asset));
            let finding = Finding { cause: cause.clone(), ..Finding::new(Rule::DuplicateGuid, message, hint) };
            let finding = finding.at_most(if is_harmless { Severity::Warning } else { Severity::Error });
            for asset in holders.into_iter().filter(|&asset| is_downloaded || is_own(asset)) {
                findings.push(
                    finding.clone().in_meta(asset).on_line(claim_line(asset, guid)).about(Some(guid)).keyed(guid),
                );
            }
        }
    }
}

/// Packages that began as copies of one template share the GUIDs of these files, which no game misses.
fn is_manual(asset: Asset<'_>) -> bool {
    let stem = paths::split_extension(asset.name()).0;
    paths::has_extension(asset.name(), &["md"])
        || stem.eq_ignore_ascii_case("LICENSE")
        || asset.name() == "package.json"
}

/// The table does not say since when a package holds a script, so this proves nothing. Other assets are left out, since
/// packages hand many of them to the project.
fn in_absent_package(asset: Asset<'_>) -> Option<Finding> {
    let layout = &asset.project().layout;
    let guid = asset.guid().filter(|_| asset.file().is_some() && paths::has_extension(asset.name(), &["cs"]))?;
    let known = butai_unity::package_asset(guid).filter(|_| needs_meta(asset))?;
    let is_here = |name| layout.roots.iter().any(|root| root.package.as_deref() == Some(name));
    let mut homes = known.homes().filter(|_| !known.packages().any(is_here));
    let (package, _) = homes.find(|&(name, end)| end.is_none() && layout.declared.contains_key(name))?;
    let message = format!("the GUID {guid} is also that of {} in {package}, which is not downloaded", known.name());
    let hint = "check where Unity has filled Library/PackageCache, and run `butai check --fix` there";
    let finding = Finding::new(Rule::DuplicateGuid, message, hint).at_most(Severity::Warning);
    Some(finding.in_meta(asset).on_line(claim_line(asset, guid)).about(Some(guid)).keyed(guid))
}
