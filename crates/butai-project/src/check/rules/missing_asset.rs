//! `missing-asset`

use std::cell::LazyCell;
use std::sync::LazyLock;

use butai_scene::AssetId;
use butai_unity::objects::{Instance, Links};
use butai_unity::schema::field;
use butai_unity::{Field, PackageAsset, RawObject, WarningKind, class};
use memchr::memmem::Finder;

use super::stale_path;
use crate::check::references::{DeadReference, Fault};
use crate::check::rule::{Definition, Hook};
use crate::check::subjects::UnityFile;
use crate::check::suspicion::Suspicion;
use crate::check::verdict::{Doubt, Fate, Gone, Proof, Verdict};
use crate::check::{Finding, Rule, Severity};
use crate::embedded::StrayPath;
use crate::{Project, paths};

pub(super) static RULE: Definition = Definition {
    severity: Severity::Error,
    summary: "A script, prefab or other asset is used and does not exist.",
    finds: "A script, prefab, build scene or other asset that is used and gone, a dead path in a model or effect, \
        the texture of an `.effect` file, a fileID with an all-zero GUID. A warning for an asset that is probably lost \
        or never added, for a component whose script is null, in a binary file, and where Unity goes on without it: \
        assembly definitions, UXML, USS, disabled scenes. A note in a slot that the material's shader lacks",
    why: "The reference is null when the game runs: a component does nothing, an instance is empty, a mesh has no \
        material. Unity shows it only to someone who looks at that object.",
    remedy: "Restore the asset together with its meta, or change what uses it; the finding names the commit that \
        lost it, if git knows. If something outside the checkout provides it, add its GUID to `ignore-guids` under \
        `[check]` in `butai.toml`.",
    hooks: &[
        Hook::DeadReference(by_guid),
        Hook::DeadReference(suspected),
        Hook::StrayPath(by_path),
        Hook::Project(build_scenes),
        Hook::Document(null_scripts),
        Hook::Document(null_prefabs),
    ],
};

fn by_guid(reference: &DeadReference<'_>) -> Option<Finding> {
    let (Fault::Asset(Verdict::Missing(proof)), guid) = (reference.fault, reference.guid) else { return None };
    let (story, hint) = match proof {
        Proof::Zero => (
            "is named by a fileID with an all-zero GUID, which is neither null nor built in".into(),
            "assign the field again, or clear it".into(),
        ),
        Proof::Gone(gone) => describe_loss(gone, guid),
        Proof::Undeclared(asset) => describe_undeclared(*asset, guid),
        Proof::Nowhere => (
            format!("{guid} is not in the project or any of its packages"),
            "restore it with its meta, or change what uses it".into(),
        ),
    };
    Some(Finding::new(Rule::MissingAsset, format!("the {} {story}", reference.noun()), hint).keyed(reference.key()))
}

fn suspected(reference: &DeadReference<'_>) -> Option<Finding> {
    const ADD: &str = "`git add` it and its meta where it was made; if a package has it, add the GUID to \
        `ignore-guids` under [check] in butai.toml";
    let (noun, guid) = (reference.noun(), reference.guid);
    let (story, hint) = match (reference.fault, &reference.suspicion) {
        (Fault::Asset(Verdict::Unknown(Doubt::Ignored(path))), _) => {
            describe_loss(&Gone { path: path.clone(), commit: None, fate: Fate::Ignored }, guid)
        }
        (_, suspicion) => (describe_suspicion(suspicion.as_ref()?, guid), ADD.into()),
    };
    Some(Finding::new(Rule::MissingAsset, format!("the {noun} {story}"), hint).at_most(Severity::Warning).keyed(guid))
}

fn describe_suspicion(suspicion: &Suspicion, guid: AssetId) -> String {
    match suspicion {
        Suspicion::OwnClass { assembly, class } => {
            format!("{class} ({guid}) is not in this checkout, and was in the project's own assembly {assembly}")
        }
        Suspicion::OwnPath(path) => format!("{guid} is not in this checkout, and its address says that it was {path}"),
        Suspicion::Baked(sort) => format!("{guid} is not in this checkout, and is a scene's own {sort}"),
        Suspicion::NewSince(revision) => {
            format!("{guid} is not in this checkout; its use is new since {revision}, and no package came with it")
        }
        Suspicion::NoPackage => format!("{guid} is not in this checkout, nor among the known assets of its packages"),
    }
}

/// The rest of a sentence that starts "the asset", and a hint.
pub(super) fn describe_loss(gone: &Gone, guid: AssetId) -> (String, String) {
    let (verb, when, source) = match gone.commit.as_deref().map(|commit| &commit[..commit.len().min(10)]) {
        Some(commit) => ("was", format!("in commit {commit}"), format!("before {commit}")),
        None => ("is", "in the working tree".into(), "HEAD".into()),
    };
    let restore = |source| format!("restore it and its meta from {source}, or change what uses it");
    let (what, hint) = match &gone.fate {
        Fate::Unstaged => ("is on disk, but not in the commit".into(), "`git add` it and its meta".into()),
        Fate::Ignored => (
            "is on disk, but git ignores it or its meta".into(),
            "`git add --force` both, or mend the rule that `git check-ignore -v` shows; if everyone installs it, add \
             the GUID to `ignore-guids` under [check] in butai.toml"
                .into(),
        ),
        Fate::OnlyMetaLeft => (
            "is gone, and only its meta is left".into(),
            "restore the file; if it was moved, run `butai sync` to move its meta after it".into(),
        ),
        Fate::NewGuid { guid: new, is_used } => {
            let hint = match is_used {
                true => format!("its new GUID is in use too, so write that here: {new}"),
                false => "put the old GUID back into its meta".into(),
            };
            (format!("was given another GUID {when}"), hint)
        }
        Fate::MetaDeleted => {
            (format!("had its meta deleted {when}"), "run `butai check --fix` to restore the meta".into())
        }
        Fate::Deleted => (format!("{verb} deleted {when}"), restore(&source)),
        Fate::DeletedSince(revision) => (format!("exists at {revision} and is gone now"), restore(revision)),
    };
    (format!("{} ({guid}) {what}", gone.path), hint)
}

/// Like [`describe_loss`], for an asset of a common package.
pub(super) fn describe_undeclared(asset: PackageAsset, guid: AssetId) -> (String, String) {
    let home = |(name, end): (&str, Option<&str>)| end.map_or(name.into(), |end| format!("{name} before {end}"));
    let packages = asset.homes().map(home).collect::<Vec<_>>().join(" or ");
    let story = format!("{} ({guid}) is in {packages}, which the project does not declare", asset.name());
    let hint = match asset.homes().all(|(_, end)| end.is_some()) {
        true => "if later versions have it as a sample or resource, import and commit that; else replace what uses it",
        false => "add the package to Packages/manifest.json, or remove what uses it",
    };
    (story, hint.into())
}

fn by_path(stray: &StrayPath<'_>) -> Option<Finding> {
    let severity = stale_path::severity(stray);
    stale_path::dead_path(stray, Rule::MissingAsset)
        .filter(|_| severity > Severity::Note)
        .map(|finding| finding.at_most(severity))
}

fn build_scenes(project: &Project, findings: &mut Vec<Finding>) {
    let absent = LazyCell::new(|| project.absent().unwrap_or_default());
    let is_not_checked_out = |path: &str| absent.iter().any(|absent| paths::below(path, &absent.path).is_some());
    for scene in project.build_scenes() {
        if !scene.is_missing() || is_not_checked_out(&scene.path) {
            continue;
        }
        let (severity, which) = if scene.is_enabled { (Severity::Error, "") } else { (Severity::Warning, "disabled ") };
        let message = format!("the {which}build scene {} does not exist", scene.path);
        let finding = Finding::new(Rule::MissingAsset, message, "restore it, or remove it from the build's scenes");
        let finding = finding.at_most(severity).in_asset(scene.list).on_line(scene.line);
        findings.push(finding.at("", "m_Scenes").about(scene.guid).keyed(&scene.path));
    }
}

/// Components whose script is null, which Unity shows as missing. One that names its class has no script of its own.
fn null_scripts(file: &UnityFile<'_>, findings: &mut Vec<Finding>) {
    static NULL: LazyLock<Finder<'static>> =
        LazyLock::new(|| Finder::new(&format!("{}: {{fileID: 0}}", field::SCRIPT)).into_owned());
    if file.hierarchy.is_none() {
        return;
    }
    let is_behaviour = |object: &RawObject<'_>| object.class_id() == class::MONO_BEHAVIOUR && !object.is_stripped();
    for object in file.document.objects().filter(|object| is_behaviour(object) && NULL.find(object.raw()).is_some()) {
        let Ok(tree) = object.parse() else { continue };
        let is_null = |script: &Field<'_>| script.reference().is_some_and(|reference| reference.object().0 == 0);
        if let Some(script) = tree.get(field::SCRIPT).filter(is_null)
            && Links::read(object, tree.root()).owner.is_some()
            && tree.get("m_EditorClassIdentifier").and_then(Field::text).is_none_or(|name| name.is_empty())
        {
            let hint = "remove the component, or give it its script again";
            let finding = Finding::new(Rule::MissingAsset, "the component has no script", hint);
            let finding = finding.at_most(Severity::Warning).on_line(script.line());
            findings.push(finding.at(file.name_of(object), field::SCRIPT).keyed(object.id()));
        }
    }
}

/// Instances that name no prefab. A prefab that is named and gone is a dead reference like any other, and a damaged
/// one has its own finding.
fn null_prefabs(file: &UnityFile<'_>, findings: &mut Vec<Finding>) {
    let names_no_source = |instance: RawObject<'_>| {
        let Ok(tree) = instance.parse() else { return false };
        Instance::of(tree.root()).source().and_then(|source| source.asset()).is_none()
    };
    for warning in file.warnings(WarningKind::MissingSource).into_iter().filter(|&(_, object)| names_no_source(object))
    {
        findings.push(file.report(Rule::MissingAsset, warning, "delete the instance, or restore the file"));
    }
}
