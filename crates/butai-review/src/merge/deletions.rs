//! Whether what one side deleted may go.
//!
//! A deletion stands unless the other side edited the object, or began to point at it; adding a child or a
//! component does one or the other. Objects that were deleted together and point at one another are one
//! decision, since none of them can stay alone.

use std::borrow::Cow;

use butai_scene::ObjectId;
use butai_unity::objects::Instance;
use butai_unity::schema::{Link, Meaning, Schema};
use butai_unity::{Field, FieldKind, Override, RawObject, Tree, class, values};
use foldhash::{HashMap, HashSet};

use super::conflict::{At, Conflict, ConflictKind, Referee};
use super::inputs::Inputs;
use super::plan::Plan;
use super::{Side, Versions, overrides};

/// Settles the deletions that `deleter` made.
pub(super) fn settle(inputs: &Inputs, deleter: Side, plan: &mut Plan, referee: &mut Referee<'_>) {
    let deleted: Vec<_> = inputs.deleted(deleter).collect();
    if deleted.is_empty() {
        return;
    }
    let (keeper, is_deleted) = (deleter.other(), deleted.iter().copied().collect::<HashSet<_>>());
    let mut objections: HashMap<ObjectId, String> = HashMap::default();
    for &id in &inputs.touched {
        let objects = inputs.objects(id);
        let Some(object) = objects[keeper].filter(|it| objects.base.is_none_or(|base| base.raw() != it.raw())) else {
            continue;
        };
        let Ok(tree) = object.parse() else { continue };
        if !is_deleted.contains(&id) && !values::local_targets(tree.root()).any(|target| is_deleted.contains(&target)) {
            continue;
        }
        let base = objects.base.and_then(|it| it.parse().ok());
        if let Some(property) = base
            .as_ref()
            .filter(|_| is_deleted.contains(&id))
            .and_then(|base| first_edit(Schema::of_fields(object, tree.root()), "", base.root(), tree.root()))
        {
            objections.insert(id, format!("changes {property} of &{id}"));
        }
        for (property, target) in new_targets(base.as_ref(), &tree).filter(|(_, target)| is_deleted.contains(target)) {
            objections.entry(target).or_insert_with(|| format!("points at &{target} from {property} of &{id}"));
        }
    }
    if objections.is_empty() {
        return;
    }
    for group in groups(inputs, keeper, &deleted) {
        let Some(objection) = group.iter().find_map(|id| objections.remove(id)) else { continue };
        let values = Versions::one_sided(Some("present".into()), keeper, objection);
        if referee.ask(Conflict::new(ConflictKind::Deleted, top(inputs, keeper, &group), "", values)) == deleter {
            plan.dropped.extend(group.into_iter().map(|id| (id, None)));
        } else {
            plan.revived.extend(group);
        }
    }
    plan.drop_dependants(inputs);
}

/// The first property that a person changed, as opposed to what a save adds, drops or derives. The two are the
/// versions of the map at `path`.
fn first_edit(schema: Schema<'_>, path: &str, before: Field<'_>, after: Field<'_>) -> Option<String> {
    let mut earlier: HashMap<Cow<'_, str>, Vec<Field<'_>>> = HashMap::default();
    for field in before.children().collect::<Vec<_>>().into_iter().rev() {
        earlier.entry(field.key().unwrap_or_default()).or_default().push(field);
    }
    after.children().find_map(|new| {
        let key = new.key()?;
        let old = earlier.get_mut(&key).and_then(Vec::pop);
        if old.is_some_and(|old| old.raw() == new.raw()) {
            return None;
        }
        let path = values::join(path, &key);
        let is_edit = match old {
            _ if schema.is_derived(&path) || schema.is_bookkeeping(&path) => false,
            // Only its script knows what a new field starts as, so any value may have been set.
            None if !schema.comes_with_unity() => schema.meaning(&path) != Some(Meaning::Header),
            // No upgrade fills in a reference.
            None if schema.is_script() => holds_reference(new),
            None => schema.link(&path).is_some() && new.children().next().is_some(),
            Some(old) if schema.link(&path) == Some(Link::Overrides) => {
                return overrides::edited(old, new).first().map(Override::short_path);
            }
            Some(old) if [old, new].iter().all(|map| map.kind() == FieldKind::Map && map.reference().is_none()) => {
                return first_edit(schema, &path, old, new);
            }
            Some(old) => !values::equivalent(schema, &path, old, new),
        };
        is_edit.then(|| if schema.link(&path).is_some() { key.into() } else { path })
    })
}

fn holds_reference(value: Field<'_>) -> bool {
    let is_set = |field: Field<'_>| field.reference().is_some_and(|target| !target.is_null());
    is_set(value) || value.descendants().any(is_set)
}

/// The references of `after` that `before` did not have, each with its top-level property.
pub(super) fn new_targets<'a>(
    before: Option<&'a Tree<'a>>,
    after: &'a Tree<'a>,
) -> impl Iterator<Item = (Cow<'a, str>, ObjectId)> {
    let targets = |tree: &'a Tree<'a>| {
        tree.root().children().filter(|field| values::local_targets(*field).next().is_some()).flat_map(|field| {
            // An upgrade renames these, and they point where they did.
            let key =
                field.key().filter(|key| !Schema::UNKNOWN.is_bookkeeping(key)).unwrap_or("its prefab link".into());
            values::local_targets(field).map(move |target| (key.clone(), target))
        })
    };
    let mut known: HashMap<_, usize> = HashMap::default();
    before.into_iter().flat_map(targets).for_each(|target| *known.entry(target).or_default() += 1);
    targets(after)
        .filter(move |target| known.get_mut(target).filter(|count| **count > 0).map(|count| *count -= 1).is_none())
}

/// Splits `deleted` into the sets that references hold together.
fn groups(inputs: &Inputs, keeper: Side, deleted: &[ObjectId]) -> Vec<Vec<ObjectId>> {
    let mut neighbours: HashMap<ObjectId, Vec<ObjectId>> = deleted.iter().map(|&id| (id, Vec::new())).collect();
    for (id, tree) in deleted.iter().filter_map(|&id| Some((id, inputs.files[keeper].object(id)?.parse().ok()?))) {
        for target in values::local_targets(tree.root()) {
            if let Some(back) = neighbours.get_mut(&target) {
                back.push(id);
                neighbours.entry(id).or_default().push(target);
            }
        }
    }
    let group_of = |&first: &ObjectId| {
        let (mut group, mut pending) = (Vec::new(), vec![first]);
        while let Some(id) = pending.pop() {
            pending.extend(neighbours.remove(&id).inspect(|_| group.push(id)).unwrap_or_default());
        }
        Some(group).filter(|group| !group.is_empty())
    };
    deleted.iter().filter_map(group_of).collect()
}

/// The object after which a group is named: the top of its subtree, if it is one.
fn top(inputs: &Inputs, keeper: Side, group: &[ObjectId]) -> ObjectId {
    let members: HashSet<_> = group.iter().copied().collect();
    let top = group.iter().find_map(|&id| {
        let links =
            inputs.links(id)[keeper].filter(|it| it.is_placed && it.parent.is_none_or(|it| !members.contains(&it)))?;
        Some(links.owner.unwrap_or(id))
    });
    top.unwrap_or(group[0])
}

/// Settles the components and objects that `remover` took out of instances, where the other side overrode
/// them or made a stub for them. Without the prefab, only the very same object can be recognised.
pub(super) fn settle_removals(inputs: &Inputs, remover: Side, plan: &mut Plan, referee: &mut Referee<'_>) {
    let keeper = remover.other();
    let stubs: HashSet<_> = inputs.added(keeper).filter_map(|(_, links)| links.stands_for()).collect();
    for &id in inputs
        .touched
        .iter()
        .filter(|&&id| inputs.links(id).base.is_some_and(|it| it.class_id == class::PREFAB_INSTANCE))
    {
        let objects = inputs.objects(id);
        let is_changed = |side: Side| objects[side].map(RawObject::raw) != objects.base.map(RawObject::raw);
        let removes = |object: RawObject<'_>| {
            object.parse().is_ok_and(|tree| Instance::of(tree.root()).removals().next().is_some())
        };
        if !is_changed(remover) || (!is_changed(keeper) && stubs.is_empty()) || !objects[remover].is_some_and(removes) {
            continue;
        }
        let Ok(trees) = objects.map(|it| it.and_then(|it| it.parse().ok()).ok_or(())).transpose() else { continue };
        let instances = trees.as_ref().map(|tree| Instance::of(tree.root()));
        let removed = instances.map(|instance| instance.removals().collect::<Vec<_>>());
        let lists = instances.map(Instance::override_list);
        for target in removed[remover].iter().filter(|it| !removed.base.contains(it) && !removed[keeper].contains(it)) {
            let edits = lists
                .base
                .zip(lists[keeper])
                .map(|(before, after)| overrides::edited(before, after))
                .unwrap_or_default();
            let edit = edits.iter().find(|it| it.target() == *target).map(|it| format!("changes {}", it.short_path()));
            let Some(objection) = edit.or(stubs.contains(&(id, target.object())).then(|| "uses it".into())) else {
                continue;
            };
            let values = Versions::one_sided(Some("present".into()), keeper, objection);
            if referee.ask(Conflict::new(
                ConflictKind::Deleted,
                At { object: id, target: Some(target.object()) },
                "",
                values,
            )) == keeper
            {
                plan.kept_inside.entry(id).or_default().push(*target);
            }
        }
    }
}
