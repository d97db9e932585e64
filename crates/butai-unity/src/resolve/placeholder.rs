//! A stand-in for a source that cannot be read: one node, which takes the root's overrides and all additions.

use butai_scene::{NodeId, Object, ObjectId, ObjectType, PropertiesBuilder, SceneBuilder, Space};
use foldhash::HashSet;

use super::Unreadable;
use super::report::Report;
use super::resolved::{Fit, Resolved, file_stem, key};
use crate::prefab::{InstanceRecord, PREFAB_ASSET, Stub};
use crate::{class, model};

/// Ids for a root that nothing in the file identifies.
const UNNAMED: [ObjectId; 2] = [ObjectId(PREFAB_ASSET.0 + 1), ObjectId(PREFAB_ASSET.0 + 2)];

/// `stubs` are those of this instance. `listed` holds every id that stands in a list of children.
pub(super) fn build(
    record: &InstanceRecord,
    why: &Unreadable,
    stubs: &[Stub],
    listed: &HashSet<ObjectId>,
    holder: &Report,
) -> Resolved {
    let targets = record.overrides.iter().map(|change| change.target.object());
    let used: HashSet<ObjectId> = targets.chain(stubs.iter().map(|stub| stub.source)).collect();
    let [objects, transforms] = model::root_ids(why.meta.as_ref());
    let known = |ids: &[ObjectId]| ids.iter().copied().find(|id| used.contains(id));

    // Unity always overrides the root's name, order and place, but may do so for other objects as well.
    let object = known(&objects).or_else(|| sole_target(record, &["m_Name"])).unwrap_or(UNNAMED[0]);
    let transform = (stubs.iter().find(|stub| listed.contains(&stub.id)).map(|stub| stub.source))
        .or_else(|| known(&transforms))
        .or_else(|| sole_target(record, &["m_RootOrder"]))
        .or_else(|| {
            sole_target(record, &["m_LocalPosition.x", "m_LocalPosition.y", "m_LocalPosition.z", "m_LocalRotation.w"])
        })
        .filter(|&id| id != object)
        .unwrap_or(UNNAMED[1]);
    let is_rect = stubs.iter().any(|stub| stub.source == transform && stub.class_id == class::RECT_TRANSFORM)
        || record.overrides.iter().any(|it| it.target.object() == transform && it.path.starts_with("m_Anchor"));

    let mut fields = PropertiesBuilder::new(holder.path.clone());
    let line = record.source_line;
    fields.start(line);
    fields.text("m_Name", line, why.path.as_deref().map_or("Missing Prefab", file_stem));
    let root = Object::new(NodeId::own(object), ObjectType::new("GameObject"), fields.finish());
    fields.start(line);
    let place = ObjectType::new(if is_rect { "RectTransform" } else { "Transform" });
    let mut scene = SceneBuilder::new(Space::UNITY);
    scene.add_node(0, root, vec![Object::new(NodeId::own(transform), place, fields.finish())], None);

    let mut resolved = Resolved::new(scene.finish(), Report::new(holder.path.clone()));
    resolved.is_partial = true;
    let in_meta = why.meta.as_ref().and_then(|meta| crate::listed_sub_assets(meta).ok()).unwrap_or_default();
    let inside = used.into_iter().chain(in_meta.into_iter().map(|it| it.id)).map(|id| (id, object, Fit::Inside));
    let roots = [(objects, object), (transforms, transform)];
    let same = roots.into_iter().flat_map(|(ids, root)| ids.into_iter().map(move |id| (id, root, Fit::Alias)));
    resolved.aliases.extend(inside.chain(same).map(|(id, root, fit)| (key(id), (NodeId::own(root), fit))));
    resolved
}

/// The only object that has all of these overrides.
fn sole_target(record: &InstanceRecord, paths: &[&str]) -> Option<ObjectId> {
    let having = |path: &&str| -> HashSet<ObjectId> {
        let changes = record.overrides.iter().filter(|change| *change.path == **path && !change.target.is_null());
        changes.map(|change| change.target.object()).collect()
    };
    let targets = paths.iter().map(having).reduce(|all, these| &all & &these)?;
    targets.iter().next().copied().filter(|_| targets.len() == 1)
}
