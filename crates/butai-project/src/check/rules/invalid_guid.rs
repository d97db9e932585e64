//! `invalid-guid`

use butai_scene::AssetId;

use crate::Asset;
use crate::check::metas::{claim_line, needs_meta};
use crate::check::rule::{Definition, Hook};
use crate::check::{Finding, Rule, Severity};
use crate::identity::is_reserved;

pub(super) static RULE: Definition = Definition {
    severity: Severity::Error,
    summary: "A meta states a GUID that no asset can have.",
    finds: "A meta whose GUID is all zeros, or is one of those of Unity's built-in assets. A warning for any other \
        that starts with sixteen zeros",
    why: "A reference with such a GUID means no asset or a built-in one, so nothing can refer to this file. It comes \
        from metas that a script or a person wrote. Butai takes every GUID that starts with sixteen zeros as built \
        in, and does not see what uses it.",
    remedy: "Run `butai check --fix`, which gives the meta its former GUID from git, or a new one. For a warning, \
        write a random GUID into the meta and into all that uses it.",
    hooks: &[Hook::Asset(reserved)],
};

fn reserved(asset: Asset<'_>) -> Option<Finding> {
    let guid: AssetId = asset.guids().find(|guid| guid.is_zero() || guid.is_built_in())?;
    if asset.file().is_none() || !needs_meta(asset) {
        return None;
    }
    let fix = "run `butai check --fix` to give it a GUID of its own";
    let finding = if guid.is_zero() {
        Finding::new(Rule::InvalidGuid, "the GUID is all zeros, which stands for no asset", fix)
    } else if is_reserved(guid) {
        Finding::new(Rule::InvalidGuid, format!("the GUID {guid} is reserved for Unity's built-in assets"), fix)
    } else {
        let message = format!("the GUID {guid} starts like those of built-in assets, so its uses are not seen");
        let hint = "write a random GUID into the meta and into all that uses it";
        Finding::new(Rule::InvalidGuid, message, hint).at_most(Severity::Warning)
    };
    Some(finding.in_meta(asset).on_line(claim_line(asset, guid)).about(Some(guid)))
}
