//! `orphan-meta`

use crate::Asset;
use crate::check::metas::{is_folder, is_left_out, needs_meta};
use crate::check::rule::{Definition, Hook};
use crate::check::{Finding, Rule, Severity};

pub(super) static RULE: Definition = Definition {
    severity: Severity::Warning,
    summary: "A meta has no file or folder.",
    finds: "A meta without a file; a note for a folder, since git keeps no empty ones",
    why: "Either the file was never committed, or it was deleted or moved without its meta. Unity deletes such a \
        meta, so every checkout shows a change that nobody made.",
    remedy: "Commit the file if it exists. Otherwise run `butai check --fix`, which moves the meta after its file, \
        or deletes it if that is safe.",
    hooks: &[Hook::Asset(without_file)],
};

fn without_file(asset: Asset<'_>) -> Option<Finding> {
    if asset.file().is_some() || asset.meta_file().is_none() || !needs_meta(asset) {
        return None;
    }
    if is_left_out(asset.project(), &asset.path()) {
        return None;
    }
    let (severity, message, hint) = match is_folder(asset) {
        true => (
            Severity::Note,
            "the meta has no folder",
            "git keeps no empty folders; put a file into it, or delete the meta",
        ),
        false => {
            (Severity::Warning, "the meta has no file", "commit the file if it exists, or run `butai check --fix`")
        }
    };
    let message = match asset.address().filter(|address| asset.project().addressed(address).next().is_none()) {
        Some(address) => format!("{message}, so the address `{address}` leads nowhere"),
        None => message.into(),
    };
    Some(Finding::new(Rule::OrphanMeta, message, hint).at_most(severity).in_meta(asset))
}
