//! References within one file that lead nowhere.

use std::sync::LazyLock;

use butai_scene::{ObjectId, PropertyPath};
use butai_unity::{Document, Field, Lookup, Override, RawObject, Resolved, class};
use memchr::memmem::Finder;

use super::contents::name_of;
use super::references::without_indices;
use super::{Finding, Rule, Severity, targets};
use crate::Project;

/// Links to prefabs, which Unity leaves behind when it disconnects or copies an object.
const BOOKKEEPING: [&str; 5] =
    ["m_PrefabInternal", "m_PrefabInstance", "m_PrefabAsset", "m_PrefabParentObject", "m_CorrespondingSourceObject"];

/// `hierarchy` is the resolved file if it has nodes; `resolved` gives any file, for its names.
pub(super) fn dangling<'r>(
    project: &Project,
    document: &Document,
    hierarchy: Option<&Resolved>,
    resolved: &dyn Fn() -> Option<&'r Resolved>,
    findings: &mut Vec<Finding>,
) {
    let is_dead = |id: ObjectId| match document.object(id) {
        Some(object) => object.is_stripped() && hierarchy.is_some_and(|it| matches!(it.lookup(id), Lookup::Gone)),
        None => id.0 != 100_100_000 && hierarchy.is_none_or(|it| it.lookup(id).found().is_none()),
    };
    // Nearly every object is cleared without parsing it.
    for object in document.objects().filter(|it| !it.is_stripped() && local_ids(it.raw()).any(is_dead)) {
        let Ok(tree) = object.parse() else { continue };
        let mut report = |id: ObjectId, line, name: String, property: String| {
            let (severity, message) = match hierarchy.filter(|_| document.object(id).is_some()) {
                Some(file) => (
                    targets::certainty(project, file),
                    format!("&{id} stands for an object that its prefab instance no longer has"),
                ),
                None => (Severity::Error, format!("the file has no object &{id}")),
            };
            let key = format!("{id} {} {}", object.id(), without_indices(&property));
            let finding = Finding::new(Rule::MissingObject, severity, message, "assign the field again, or clear it");
            findings.push(finding.on_line(line).at(name, property).keyed(key));
        };
        if let Some(file) = hierarchy.filter(|_| object.class_id() == class::PREFAB_INSTANCE) {
            let changes = tree.get("m_Modification.m_Modifications").into_iter().flat_map(Field::children);
            for change in changes.filter_map(Override::read) {
                let is_live = || file.skipped().binary_search_by_key(&change.line(), |it| it.change.line()).is_err();
                if let Some(id) = change.reference().local_target().filter(|&id| is_dead(id) && is_live())
                    && let Some(target) = file.lookup_in(object.id(), change.target().object()).found()
                {
                    report(id, change.line(), target.path(), change.short_path());
                }
            }
            continue;
        }
        PropertyPath::walk(tree.root().children(), |path, field| {
            let is_link = |key: &str| BOOKKEEPING.contains(&key) || (hierarchy.is_some() && is_structure(object, key));
            if field.key().is_some_and(|key| is_link(&key)) {
                return false;
            }
            if let Some(id) = field.reference().and_then(|it| it.local_target()).filter(|&id| is_dead(id)) {
                report(id, field.line(), name_of(object, resolved()), path().to_string());
            }
            true
        });
    }
}

/// Components whose script is null, which Unity shows as missing. One that names its class has no script of its own.
pub(super) fn without_script(document: &Document, hierarchy: &Resolved, findings: &mut Vec<Finding>) {
    static NULL: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("m_Script: {fileID: 0}"));
    let behaviours = document.objects().filter(|it| it.class_id() == class::MONO_BEHAVIOUR && !it.is_stripped());
    for object in behaviours.filter(|it| NULL.find(it.raw()).is_some()) {
        let Ok(tree) = object.parse() else { continue };
        let is_null = |field: &Field<'_>| field.reference().is_some_and(|it| it.object().0 == 0);
        if let Some(script) = tree.get("m_Script").filter(is_null)
            && tree.get("m_GameObject").is_some_and(|owner| !is_null(&owner))
            && tree.get("m_EditorClassIdentifier").and_then(Field::text).is_none_or(|name| name.is_empty())
        {
            let hint = "remove the component, or give it its script again";
            let finding = Finding::new(Rule::MissingAsset, Severity::Warning, "the component has no script", hint);
            findings.push(
                finding.on_line(script.line()).at(name_of(object, Some(hierarchy)), "m_Script").keyed(object.id()),
            );
        }
    }
}

/// Faults in these links are found as a broken hierarchy.
fn is_structure(object: RawObject<'_>, key: &str) -> bool {
    match key {
        "m_GameObject" => true,
        "m_Father" | "m_Children" => class::is_transform(object.class_id()),
        "m_Component" => object.class_id() == class::GAME_OBJECT,
        _ => object.class_id() == class::SCENE_ROOTS,
    }
}

/// The ids in whatever looks like a local reference that is not null.
fn local_ids(text: &[u8]) -> impl Iterator<Item = ObjectId> {
    static OPENER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("{fileID: "));
    OPENER.find_iter(text).filter_map(|at| {
        let rest = Some(&text[at + OPENER.needle().len()..]).filter(|rest| !rest.starts_with(b"0"))?;
        let (digits, rest) =
            rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'-').count());
        rest.starts_with(b"}").then(|| str::from_utf8(digits).ok()?.parse().ok().map(ObjectId))?
    })
}
