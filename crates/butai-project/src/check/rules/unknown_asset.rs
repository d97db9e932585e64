//! `unknown-asset`

use super::missing_asset::{describe_loss, describe_undeclared};
use crate::check::references::{DeadReference, Fault};
use crate::check::rule::{Definition, Hook};
use crate::check::verdict::{Doubt, Verdict};
use crate::check::{Finding, Rule, Severity};
use crate::git::absent::{Absence, Absent};

pub(super) static RULE: Definition = Definition {
    severity: Severity::Note,
    summary: "An asset is not in this checkout, and a package may provide it.",
    finds: "A GUID that a package, or a part of the project that is not checked out, may provide, once for each file",
    why: "A checkout without `Library/` lacks its packages, so this is normal. But an asset that is really missing \
        looks the same, unless git's history or another sign makes it a `missing-asset`. It is a warning where the asset was deleted for a \
        package, or its package is not in the lock file.",
    remedy: "To be sure, run the check where Unity has filled `Library/PackageCache`. To silence a GUID, add it to \
        `ignore-guids` under `[check]` in `butai.toml`.",
    hooks: &[Hook::DeadReference(unknown)],
};

fn unknown(reference: &DeadReference<'_>) -> Option<Finding> {
    let (Fault::Asset(Verdict::Unknown(doubt)), guid) = (reference.fault, reference.guid) else { return None };
    let (is_suspect, (story, hint)) = match doubt {
        Doubt::Superseded(gone, packages) => {
            let story = format!("{}, and may now be in {packages}", describe_loss(gone, guid).0);
            let hint = "if the package has it, add the GUID to `ignore-guids` under [check] in butai.toml";
            (true, (story, hint.into()))
        }
        Doubt::Undeclared { asset, is_suspect } => (*is_suspect, describe_undeclared(*asset, guid)),
        Doubt::Sparse(path) => (false, (format!("{path} ({guid}) {}", Absence::Sparse), Absence::Sparse.hint().into())),
        Doubt::Unread { absent: Absent { path, cause }, is_suspect } => {
            (*is_suspect, (format!("{guid} is not in this checkout, where {path} {cause}"), cause.hint().into()))
        }
        Doubt::Ignored(_) => return None,
        Doubt::Nowhere(_) if reference.suspicion.is_some() => return None,
        Doubt::Nowhere(_) => {
            let story = format!("{guid} is not in this checkout, and may be in a package");
            (false, (story, "to be sure, check where Unity has filled Library/PackageCache".into()))
        }
    };
    let finding = Finding::new(Rule::UnknownAsset, format!("the {} {story}", reference.noun()), hint).keyed(guid);
    Some(if is_suspect { finding.with_severity(Severity::Warning) } else { finding })
}
