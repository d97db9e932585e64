//! `missing-meta`

use crate::check::metas::{is_left_out, needs_meta};
use crate::check::rule::{Definition, Hook};
use crate::check::{Finding, Rule, Severity};
use crate::identity::is_temporary_file;
use crate::{Asset, Content};

pub(super) static RULE: Definition = Definition {
    severity: Severity::Error,
    summary: "A file or folder has no meta.",
    finds: "A file without a meta; a warning for a folder. None is asked for inside `.bundle`, `.framework`, \
        `.plugin` or `.androidlib`",
    why: "The meta holds the asset's GUID and import settings. Without it each machine makes up a GUID of its own, \
        and a reference made on one leads nowhere on the others.",
    remedy: "Commit the meta if someone has it. Otherwise run `butai check --fix`, which takes it from where the \
        file was or from git, or else writes a new one.",
    hooks: &[Hook::Asset(without_meta)],
};

fn without_meta(asset: Asset<'_>) -> Option<Finding> {
    let project = asset.project();
    let lacks_meta = asset.file().is_some() && asset.meta_file().is_none();
    if !lacks_meta || !needs_meta(asset) || (project.is_unity() && is_temporary_file(asset)) {
        return None;
    }
    if is_left_out(project, &project.layout.meta_of(&asset.path())) {
        return None;
    }
    let has_files =
        || project.index.assets_below(&asset.path()).any(|row| Asset::new(project, row).content() != Content::Folder);
    let (severity, message) = match asset.content() {
        Content::Folder if has_files() => (Severity::Warning, "the folder has no meta"),
        Content::Folder => (Severity::Note, "the folder is empty, and has no meta"),
        _ => (Severity::Error, "the file has no meta, so it has no GUID that others can rely on"),
    };
    let hint = "commit the meta if one exists, or run `butai check --fix`";
    Some(Finding::new(Rule::MissingMeta, message, hint).at_most(severity).in_asset(asset))
}
