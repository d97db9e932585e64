//! Placing a prefab or model, in the generation of the format that the file has.

use std::hash::{BuildHasher, RandomState};

use butai_project::{Asset, AssetType, Error, ErrorKind, Project};
use butai_scene::{AssetId, Node, NodeId, ObjectId};
use butai_unity::edit::ObjectOrder;
use butai_unity::objects::{Generation, Leaf, PREFAB_ASSET, has_sibling_indices, root_overrides};
use butai_unity::schema::field;
use butai_unity::{Document, Resolved, compose};
use foldhash::HashSet;
use glam::{DVec3, Vec3};

use super::action::{self, Slot, is_prefab, transform};
use super::{copy, placing, pose};
use crate::Version;
use crate::edit::{Attempt, refusal, resolve};
use crate::set::{self, overrides};

/// What is written for an asset.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Instance,
    /// See [`copy`].
    Copy,
}

pub(crate) fn instantiate(
    project: &Project,
    file: Version<'_>,
    guid: AssetId,
    mut slot: Slot,
    at: Option<Vec3>,
) -> Attempt<(Document, NodeId)> {
    let missing = || Error::new(ErrorKind::NotFound, format!("no asset has the GUID {guid}"));
    let source = project.asset(guid).ok_or_else(missing)?;
    let form = form(file, source)?;
    let own = project.at_path(file.resolved.path()).and_then(Asset::guid);
    if form == Form::Instance && own.is_some_and(|own| contains(project, guid, own)) {
        return Err(refusal("a prefab cannot contain itself", "choose another prefab").into());
    }
    if slot == Slot::default() && is_prefab(file.resolved) {
        slot.parent = file.resolved.scene().roots().next().map(Node::id);
    }
    let parent = placing::parent_of(file.resolved, slot)?;

    let mut result = file.document.clone();
    let above = placing::link_to(project, file, &mut result, parent)?;
    let (generation, order) = (Generation::of_file(file.document), ObjectOrder::of(file.resolved.path()));
    let (id, splice) = match form {
        Form::Instance => {
            // The ids just after it are for its stubs.
            let id = free_ids(&result, is_prefab(file.resolved), 4);
            let record = generation.instance(id, above, guid, source.asset_type() == AssetType::Prefab);
            (id, result.add_objects(&[record], order))
        }
        Form::Copy => {
            let model = copy::load(source)?;
            let id = free_ids(&result, is_prefab(file.resolved), model.nodes().len() as i64 * copy::IDS_PER_NODE);
            let is_numbered = generation.numbers_siblings() || has_sibling_indices(file.document);
            (id, result.add_objects(&compose::nodes(&copy::renumbered(&model, id), above, is_numbered), order))
        }
    };
    result.apply([splice])?;

    let resolved = resolve(project, file.resolved.path(), &result)?;
    let root = match form {
        Form::Instance => resolved.instance_root(id).ok_or_else(|| refusal("the source is empty", "choose another"))?,
        Form::Copy => action::node(&resolved, NodeId::own(id))?,
    };
    if let Some(problem) = root.instance().and_then(|instance| instance.problem()) {
        return Err(refusal(format!("{} cannot be placed: {problem}", source.path()), "mend that file first").into());
    }
    if form == Form::Instance {
        override_root(&mut result, &resolved, root, source)?;
    }
    placing::attach(project, file, &resolved, &mut result, &[(slot, vec![root.id()])])?;

    let after = placing::confirm(project, file, &result, &[root.id()], slot)?;
    let Some(point) = at.filter(|point| point.is_finite()) else { return Ok((result, root.id())) };
    let node = action::node(&after, root.id())?;
    let mut local = pose::Local::from(node.local_transform());
    local.position =
        pose::into_space_of(parent).map_or(DVec3::ZERO, |inward| inward.transform_point3(point.as_dvec3()));
    let values = pose::values(node, local)?;
    Ok((set::assign(project, Version::new(&result, &after), transform(node)?, &values)?, root.id()))
}

pub(crate) fn no_nesting() -> Error {
    refusal("a prefab from before Unity 2018.3 cannot hold another", "save it with a later Unity first")
}

fn form(file: Version<'_>, source: Asset<'_>) -> Attempt<Form> {
    let (path, name) = (file.resolved.path().to_ascii_lowercase(), source.name().to_ascii_lowercase());
    let (cause, hint) = match source.asset_type() {
        _ if !path.ends_with(".unity") && !is_prefab(file.resolved) => {
            ("only a scene or prefab can hold an instance".into(), "open one")
        }
        _ if is_prefab(file.resolved) && file.document.object(PREFAB_ASSET).is_some() => {
            return Err(no_nesting().into());
        }
        AssetType::Prefab => return Ok(Form::Instance),
        AssetType::Model => match name.rsplit('.').next() {
            Some("fbx") => return Ok(Form::Instance),
            _ if source.is_gltf_source() => return Ok(Form::Instance),
            Some("gltf" | "glb" | "vrm") => return Ok(Form::Copy),
            _ => (format!("{} is in a format that Butai cannot read", source.path()), "export it as FBX or glTF"),
        },
        _ => (format!("{} is neither a prefab nor a model", source.path()), "assign it to a property"),
    };
    Err(refusal(cause, hint).into())
}

/// Unity always overrides a root's name and place, so that they do not follow the prefab.
fn override_root(result: &mut Document, resolved: &Resolved, root: Node<'_>, source: Asset<'_>) -> Attempt {
    let name = source.name().rsplit_once('.').map_or(source.name(), |(stem, _)| stem);
    overrides::write(result, resolved, root.into(), field::NAME, &Leaf::Text(name.into()))?;
    let placed = transform(root)?;
    for &key in root_overrides(placed.object().object_type().class()) {
        for part in placed.object().properties().field(key).into_iter().flat_map(|value| value.children()) {
            let path = format!("{key}.{}", part.key().unwrap_or_default());
            let text = if key == field::POSITION { "0" } else { part.text().unwrap_or("0") };
            overrides::write(result, resolved, placed, &path, &Leaf::Text(text.into()))?;
        }
    }
    Ok(())
}

/// Whether `outer` is `inner`, or holds an instance of it at any depth. Resolving the draft would not tell, since
/// that reads `inner` as it is on disk.
pub(crate) fn contains(project: &Project, outer: AssetId, inner: AssetId) -> bool {
    let (resolver, mut seen, mut pending) = (project.resolver(), HashSet::from_iter([outer]), vec![outer]);
    while let Some(guid) = pending.pop() {
        let Some(prefab) = resolver.prefab(guid) else { continue };
        let sources = prefab.scene().nodes().filter_map(|node| Some(node.instance()?.source()));
        pending.extend(sources.filter(|source| seen.insert(*source)));
    }
    seen.contains(&inner)
}

/// The first of `count` free ids. They are random, so that two people's additions merge.
pub(crate) fn free_ids(file: &Document, is_prefab: bool, count: i64) -> ObjectId {
    let (most, hasher) = (if is_prefab { i64::MAX } else { i64::from(i32::MAX) } - 16 - count, RandomState::new());
    // A crowded scene may have no such gap among the ids of 32 bits that Unity prefers there.
    let drawn =
        (0u64..).map(|turn| (hasher.hash_one(turn) >> 1) as i64 % if turn < 1_000 { most } else { i64::MAX / 2 });
    let mut free =
        drawn.filter(|&id| id > PREFAB_ASSET.0 && (id..id + count).all(|next| file.object(ObjectId(next)).is_none()));
    ObjectId(free.next().unwrap_or(most))
}
