//! Writing a new prefab instance, in the generation of the format that the file has.

use std::hash::{BuildHasher, RandomState};

use butai_project::{Asset, AssetType, Error, ErrorKind, Project};
use butai_scene::{AssetId, NodeId, ObjectId};
use butai_unity::{Document, FileRef, Splice, class};
use foldhash::HashSet;
use glam::{DVec3, Vec3};

use super::action::{self, Slot, is_prefab, transform};
use super::{placing, pose};
use crate::Version;
use crate::edit::{Attempt, apply, refusal, resolve};
use crate::set::{self, Leaf, overrides};

/// The id by which a prefab or model as a whole is named.
const WHOLE: ObjectId = ObjectId(100_100_000);

pub(super) fn instantiate(
    project: &Project,
    file: Version<'_>,
    guid: AssetId,
    slot: Slot,
    at: Option<Vec3>,
) -> Attempt<(Document, NodeId)> {
    let missing = || Error::new(ErrorKind::NotFound, format!("no asset has the GUID {guid}"));
    let source = project.asset(guid).ok_or_else(missing)?;
    require_fit(file, source)?;
    if project.at_path(file.resolved.path()).and_then(Asset::guid).is_some_and(|own| contains(project, guid, own)) {
        return Err(refusal("a prefab cannot contain itself", "choose another prefab").into());
    }
    let parent = placing::parent_of(file.resolved, slot)?;

    let mut result = file.document.clone();
    let above = placing::link_to(project, file, &mut result, parent)?;
    let instance = free_id(&result, is_prefab(file.resolved));
    let next = result.objects().find(|it| it.id() > instance && !is_prefab(file.resolved));
    let offset = next.map_or(result.bytes().len(), |it| it.span().start);
    let gap = if result.bytes()[..offset].ends_with(b"\n") { "" } else { "\n" };
    let text = gap.to_owned() + &record(file.document, instance, above, source, guid);
    let splice = Splice::new(offset..offset, text.replace('\n', result.newline()));
    apply(&mut result, vec![splice])?;

    let (bare, resolved) = (result.clone(), resolve(project, file.resolved.path(), &result)?);
    let root = resolved.instance_root(instance).ok_or_else(|| refusal("the source is empty", "choose another"))?;
    if let Some(problem) = root.instance().and_then(|it| it.problem()) {
        return Err(refusal(format!("{} cannot be placed: {problem}", source.path()), "mend that file first").into());
    }
    placing::enlist(project, Version::new(&bare, &resolved), &mut result, root, slot)?;

    // Unity always overrides a root's name and place, so that they do not follow the prefab.
    let name = source.name().rsplit_once('.').map_or(source.name(), |(stem, _)| stem);
    overrides::write(&mut result, &resolved, root.into(), "m_Name", &Leaf::Text(name.into()))?;
    let placed = transform(root)?;
    for key in ["m_LocalPosition", "m_LocalRotation"] {
        for part in placed.object().properties().field(key).into_iter().flat_map(|it| it.children()) {
            let path = format!("{key}.{}", part.key().unwrap_or_default());
            let text = if key == "m_LocalPosition" { "0" } else { part.text().unwrap_or("0") };
            overrides::write(&mut result, &resolved, placed, &path, &Leaf::Text(text.into()))?;
        }
    }
    let order = placing::order_with(file.resolved, slot, root.id());
    placing::renumber(file, &resolved, &mut result, slot.parent, &order)?;

    let after = placing::confirm(project, file, &result, root.id(), slot)?;
    let Some(point) = at.filter(|it| it.is_finite()) else { return Ok((result, root.id())) };
    let node = action::node(&after, root.id())?;
    let mut local = pose::Local::from(node.local_transform());
    local.position = pose::into_space_of(parent).map_or(DVec3::ZERO, |it| it.transform_point3(point.as_dvec3()));
    let values = pose::values(node, local)?;
    Ok((set::assign(project, Version::new(&result, &after), transform(node)?, &values)?, root.id()))
}

fn require_fit(file: Version<'_>, source: Asset<'_>) -> Attempt {
    let path = file.resolved.path().to_ascii_lowercase();
    let (cause, hint) = match source.asset_type() {
        _ if !path.ends_with(".unity") && !is_prefab(file.resolved) => {
            ("only a scene or prefab can hold an instance".into(), "open one")
        }
        _ if is_prefab(file.resolved) && file.document.object(WHOLE).is_some() => {
            ("a prefab from before Unity 2018.3 cannot hold another".into(), "save it with a later Unity first")
        }
        AssetType::Prefab => return Ok(()),
        AssetType::Model if source.name().to_ascii_lowercase().ends_with(".fbx") => return Ok(()),
        AssetType::Model => (
            format!("the ids inside {} depend on Unity's importer, and are not known here", source.path()),
            "place it in Unity, or make a prefab of it there",
        ),
        _ => (format!("{} is neither a prefab nor a model", source.path()), "assign it to a property"),
    };
    Err(refusal(cause, hint).into())
}

/// Whether `outer` is `inner`, or holds an instance of it at any depth. Resolving the draft would not tell, since
/// that reads `inner` as it is on disk.
fn contains(project: &Project, outer: AssetId, inner: AssetId) -> bool {
    let (resolver, mut seen, mut pending) = (project.resolver(), HashSet::from_iter([outer]), vec![outer]);
    while let Some(guid) = pending.pop() {
        let Some(prefab) = resolver.prefab(guid) else { continue };
        let sources = prefab.scene().nodes().filter_map(|it| Some(it.instance()?.source()));
        pending.extend(sources.filter(|it| seen.insert(*it)));
    }
    seen.contains(&inner)
}

/// Ids are drawn by lot, so that two people's additions merge. Those just after it are free for its stubs.
fn free_id(file: &Document, is_prefab: bool) -> ObjectId {
    let (most, lots) = (if is_prefab { i64::MAX - 16 } else { i64::from(i32::MAX) - 16 }, RandomState::new());
    let drawn = (0u64..).map(|turn| (lots.hash_one(turn) >> 1) as i64 % most);
    let mut free = drawn.filter(|&id| id > WHOLE.0 && (id..id + 4).all(|it| file.object(ObjectId(it)).is_none()));
    ObjectId(free.next().unwrap_or(most))
}

fn record(file: &Document, id: ObjectId, parent: FileRef, source: Asset<'_>, guid: AssetId) -> String {
    let has = |text: &str| memchr::memmem::find(file.bytes(), text.as_bytes()).is_some();
    let is_legacy = has("\n  m_PrefabInternal: ") || has("\nPrefab:");
    let is_newest = !is_legacy && !placing::has_numbers(file);
    let import_type = if is_legacy && source.asset_type() == AssetType::Prefab { 2 } else { 3 };
    let source = FileRef::external(guid, WHOLE, import_type);

    let name = if is_legacy { "Prefab" } else { "PrefabInstance" };
    let mut text = format!("--- !u!{} &{id}\n{name}:\n", class::PREFAB_INSTANCE);
    text += "  m_ObjectHideFlags: 0\n  serializedVersion: 2\n  m_Modification:\n";
    text += if is_newest { "    serializedVersion: 3\n" } else { "" };
    text += &format!("    m_TransformParent: {parent}\n    m_Modifications: []\n    m_RemovedComponents: []\n");
    if is_newest {
        text += "    m_RemovedGameObjects: []\n    m_AddedGameObjects: []\n    m_AddedComponents: []\n";
    }
    text + &match is_legacy {
        false => format!("  m_SourcePrefab: {source}\n"),
        true if has("m_CorrespondingSourceObject") || has("m_SourcePrefab") => {
            format!("  m_SourcePrefab: {source}\n  m_IsPrefabAsset: 0\n")
        }
        true => format!("  m_ParentPrefab: {source}\n  m_IsPrefabParent: 0\n"),
    }
}
