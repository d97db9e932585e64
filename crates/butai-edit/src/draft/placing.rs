//! Giving a node its place in the hierarchy.
//!
//! A place is written up to three times: in the node's own link to its parent, in a list that the parent, the
//! scene or the parent's instance keeps, and in files before 2022.2 as a number on each sibling.

use std::collections::BTreeMap;

use butai_project::Project;
use butai_scene::{Node, NodeId, ObjectId};
use butai_unity::edit::{Entry, Value};
use butai_unity::objects::{Generation, Leaf, LinkList, listed_id, new_addition, parent_field, sibling_index_field};
use butai_unity::schema::field;
use butai_unity::{Document, Field, FileRef, Resolved, Tree, class};
use foldhash::HashSet;

use super::action::{self, Slot, is_prefab, is_prefab_root, transform};
use super::pose;
use crate::Version;
use crate::edit::{Attempt, Edited, apply, refusal, require_sound, resolve, stubs};
use crate::restore::root_order::{is_numbered, siblings};
use crate::restore::scope::place_id;
use crate::set::{many, overrides, stub};

pub(crate) const ELSEWHERE: &str = "nothing was changed; make this edit in Unity";

/// The written object that has a node's place.
pub(crate) fn require_movable(file: &Resolved, node: Node<'_>) -> Attempt<ObjectId> {
    let Some(place) = place_id(file, node) else {
        let cause = format!("`{}` is part of a prefab instance, whose children cannot be rearranged", node.path());
        return Err(refusal(cause, "open the prefab, and move it there").into());
    };
    match is_prefab_root(node, file) {
        true => Err(refusal("a prefab's root cannot be moved", "move its children").into()),
        false => Ok(place),
    }
}

/// Puts `nodes`, of which none lies within another, at `slot` in this order.
pub(crate) fn reparent<'r>(
    project: &Project,
    file: Version<'_>,
    nodes: &[Node<'r>],
    mut slot: Slot,
) -> Attempt<Edited> {
    let (resolved, moved) = (file.resolved, ids(nodes));
    let places = nodes.iter().map(|node| require_movable(resolved, *node)).collect::<Attempt<Vec<_>>>()?;
    let (parent, is_moved) = (parent_of(resolved, slot)?, HashSet::from_iter(&moved));
    if let Some(node) = std::iter::successors(parent, |above| above.parent()).find(|it| is_moved.contains(&it.id())) {
        return Err(refusal(format!("`{}` cannot be put inside itself", node.path()), "choose another parent").into());
    }
    let present = ids(&siblings(resolved, slot.parent));
    slot.before = present.iter().copied().skip_while(|id| Some(*id) != slot.before).find(|id| !is_moved.contains(id));
    let (order, mut result) = (order_with(resolved, slot, &moved), file.document.clone());
    if present == order {
        return Edited::new(project, file, result);
    }

    let above = link_to(project, file, &mut result, parent)?;
    let written = |node: &Node<'_>| resolved.written_id(node.components().first()?.id());
    let own: HashSet<_> = nodes.iter().filter_map(written).chain(places.iter().copied()).collect();
    let (mut splices, mut lists) = (Vec::new(), Vec::new());
    for former in parents(nodes) {
        let Some((holder, list)) = list_of(file, former)?.filter(|it| !lists.contains(it)) else { continue };
        lists.push((holder, list));
        if let Some(list) = list.find(overrides::record(&result, holder)?.root()) {
            splices.extend(list.retain(|item| listed_id(item).is_none_or(|id| !own.contains(&id)))?);
        }
    }
    for &place in &places {
        let written = result.object(place).ok_or_else(|| refusal("the node is not in the file", ELSEWHERE))?;
        splices.extend(parent_field(written, written.parse()?.root()).map(|link| link.set_reference(above)));
    }
    apply(&mut result, splices)?;
    add_to_lists(project, file, resolved, &mut result, &[(slot, moved.clone())])?;
    let former_stubs = parents(nodes).into_iter().filter_map(|former| written(&former?));
    stubs::drop_unused(&mut result, own.into_iter().chain(former_stubs))?;
    renumber_without(file, &mut result, nodes, Some(slot.parent))?;
    renumber(file, resolved, &mut result, slot.parent, &order)?;

    // Nothing is known of a placeholder's own place, so it keeps its numbers.
    let known = nodes.iter().filter(|node| node.instance().is_none_or(|instance| instance.problem().is_none()));
    let pose = |node: &Node<'r>| Ok((transform(*node)?, pose::values(*node, pose::kept(*node, parent))?));
    many::write(project, resolved, &mut result, &known.map(pose).collect::<Attempt<Vec<_>>>()?)?;
    let after = confirm(project, file, &result, &moved, slot)?;
    Ok(Edited::of(file, result, after.into()))
}

/// The parents of `nodes`, each once.
fn parents<'r>(nodes: &[Node<'r>]) -> Vec<Option<Node<'r>>> {
    let mut seen = HashSet::default();
    nodes.iter().map(|node| node.parent()).filter(|parent| seen.insert(parent.map(Node::id))).collect()
}

/// Numbers the siblings that `nodes` leave behind, but for the children of `spared`.
pub(crate) fn renumber_without(
    file: Version<'_>,
    result: &mut Document,
    nodes: &[Node<'_>],
    spared: Option<Option<NodeId>>,
) -> Attempt {
    let gone: HashSet<_> = nodes.iter().map(|node| node.id()).collect();
    for parent in parents(nodes).into_iter().map(|it| it.map(Node::id)).filter(|it| Some(*it) != spared) {
        let left: Vec<_> = ids(&siblings(file.resolved, parent)).into_iter().filter(|id| !gone.contains(id)).collect();
        renumber(file, file.resolved, result, parent, &left)?;
    }
    Ok(())
}

pub(crate) fn ids(nodes: &[Node<'_>]) -> Vec<NodeId> {
    nodes.iter().map(|node| node.id()).collect()
}

/// The parent that `slot` names, if anything may be put there.
pub(crate) fn parent_of(file: &Resolved, slot: Slot) -> Attempt<Option<Node<'_>>> {
    let parent = slot.parent.map(|id| action::node(file, id)).transpose()?;
    if parent.is_none() && is_prefab(file) && file.scene().roots().next().is_some() {
        return Err(refusal("a prefab has only one root", "put it below that root").into());
    }
    if let Some(before) = slot.before.map(|id| action::node(file, id)).transpose()? {
        if before.parent().map(Node::id) != slot.parent {
            return Err(refusal(format!("`{}` has another parent", before.path()), "choose a sibling").into());
        }
        if place_id(file, before).is_none() {
            let cause = "what is added to a prefab instance stands after the prefab's own children";
            return Err(refusal(cause, "put it last, or open the prefab and add it there").into());
        }
    }
    Ok(parent)
}

/// The siblings once `nodes` stand at `slot`.
pub(crate) fn order_with(file: &Resolved, slot: Slot, nodes: &[NodeId]) -> Vec<NodeId> {
    let is_placed = HashSet::from_iter(nodes);
    let mut order: Vec<_> =
        ids(&siblings(file, slot.parent)).into_iter().filter(|id| !is_placed.contains(id)).collect();
    let at = order.iter().position(|id| Some(*id) == slot.before).unwrap_or(order.len());
    order.splice(at..at, nodes.iter().copied());
    order
}

/// The reference by which a child names `parent`.
pub(crate) fn link_to(
    project: &Project,
    file: Version<'_>,
    result: &mut Document,
    parent: Option<Node<'_>>,
) -> Attempt<FileRef> {
    let Some(parent) = parent else { return Ok(FileRef::NULL) };
    Ok(FileRef::local(stub::id_for(project, file, result, transform(parent)?.object().id())?))
}

/// The object and list for the children which this file gives to `parent`, if it keeps such a list.
fn list_of(file: Version<'_>, parent: Option<Node<'_>>) -> Attempt<Option<(ObjectId, LinkList)>> {
    let Some(parent) = parent else {
        let roots = file.document.objects().rfind(|object| object.class_id() == class::SCENE_ROOTS);
        return Ok(roots.map(|roots| (roots.id(), LinkList::Roots)));
    };
    let id = transform(parent)?.object().id();
    Ok(match id.instance() {
        None => Some((id.object(), LinkList::Children)),
        Some(instance) => {
            let list = LinkList::AddedObjects;
            list.find(overrides::record(file.document, instance)?.root()).map(|_| (instance, list))
        }
    })
}

fn list_in<'t>(tree: &'t Tree<'_>, (holder, list): (ObjectId, LinkList)) -> Attempt<Field<'t>> {
    Ok(list.find(tree.root()).ok_or_else(|| refusal(format!("&{holder} has no `{}`", list.key()), ELSEWHERE))?)
}

/// Adds `item` to the end of a list.
pub(crate) fn push_item(result: &mut Document, list: (ObjectId, LinkList), item: Value<'_>) -> Attempt {
    let tree = overrides::record(result, list.0)?;
    let splice = list_in(&tree, list)?.push(Entry::item(item))?;
    apply(result, [splice])
}

/// Nodes that go to one place, in their order.
pub(crate) type Run = (Slot, Vec<NodeId>);

/// Puts nodes into the lists for their slots, where there are any. `now` has the nodes, and `file` the slots.
fn add_to_lists(project: &Project, file: Version<'_>, now: &Resolved, result: &mut Document, runs: &[Run]) -> Attempt {
    let resolved = file.resolved;
    // For each list, the items to put before the one that names any of some ids.
    let mut additions = BTreeMap::<ObjectId, (LinkList, Vec<(Vec<ObjectId>, Vec<Value<'_>>)>)>::new();
    for (slot, nodes) in runs {
        let parent = slot.parent.map(|id| action::node(resolved, id)).transpose()?;
        let Some((holder, list)) = list_of(file, parent)? else { continue };
        let nodes = nodes.iter().map(|id| action::node(now, *id)).collect::<Attempt<Vec<_>>>()?;
        let ids = match parent {
            None => nodes.iter().filter_map(|node| place_id(now, *node)).collect(),
            Some(_) => {
                let transforms = nodes.iter().map(|node| Ok(transform(*node)?.object().id()));
                stub::ids_for(project, now, result, &transforms.collect::<Attempt<Vec<_>>>()?)?
            }
        };
        let mut before = Vec::new();
        if let Some(next) = slot.before.map(|id| action::node(resolved, id)).transpose()? {
            before.extend(
                place_id(resolved, next).into_iter().chain(resolved.written_id(transform(next)?.object().id())),
            );
        }
        let target = parent.filter(|_| list == LinkList::AddedObjects);
        let target = target.map(|it| overrides::source_of(result, resolved, holder, transform(it)?)).transpose()?;
        let item = |id| target.map_or_else(|| FileRef::local(id).into(), |target| new_addition(target, id));
        additions.entry(holder).or_insert((list, Vec::new())).1.push((before, ids.into_iter().map(item).collect()));
    }
    let mut splices = Vec::new();
    for (holder, (list, runs)) in additions {
        let tree = overrides::record(result, holder)?;
        let list = list_in(&tree, (holder, list))?;
        let mut entries: Vec<_> = list.children().map(|item| (listed_id(item), Entry::from(item))).collect();
        for (before, items) in runs {
            let at =
                entries.iter().position(|(id, _)| id.is_some_and(|id| before.contains(&id))).unwrap_or(entries.len());
            entries.splice(at..at, items.into_iter().map(|item| (None, Entry::item(item))));
        }
        splices.extend(list.set_entries(entries.into_iter().map(|(_, entry)| entry))?);
    }
    apply(result, splices)
}

/// Numbers the children of `parent` in `order`, where the numbers decide or were kept up in `before`. `now` has
/// the nodes of the order that `before` lacks.
pub(crate) fn renumber(
    before: Version<'_>,
    now: &Resolved,
    result: &mut Document,
    parent: Option<NodeId>,
    order: &[NodeId],
) -> Attempt {
    let above = parent.map(|id| action::node(before.resolved, id)).transpose()?;
    let has_numbers = || Generation::of_file(before.document).numbers_siblings();
    let decides = list_of(before, above)?.is_none();
    let present = siblings(before.resolved, parent);
    let is_kept_up = is_numbered(before.resolved, &present) && (!present.is_empty() || has_numbers());
    let mut numbers: Vec<_> = order.iter().copied().zip(0..).collect();
    if !is_kept_up {
        // Numbers that have gaps or repeats stay so, unless the order needs others.
        let stays = |ids: &[NodeId]| {
            let mut before = present.iter().map(|node| node.id());
            ids.iter().all(|id| before.any(|other| other == *id))
        };
        let number = |node: &Node<'_>| node.components().first()?.properties().field(field::ROOT_ORDER)?.number();
        let after_all = present.iter().filter_map(number).map(|number| number as usize + 1).max().unwrap_or(0);
        match order.split_last() {
            _ if stays(order) => return Ok(()),
            Some((&last, others)) if stays(others) => numbers = vec![(last, after_all.max(others.len()))],
            _ if !decides => return Ok(()),
            _ => {}
        }
    }
    let (mut splices, mut lacking) = (Vec::new(), Vec::new());
    for (id, number) in numbers {
        let now = if before.resolved.scene().get(id).is_some() { before.resolved } else { now };
        let node = action::node(now, id)?;
        let Some(written) = place_id(now, node).and_then(|place| result.object(place)) else { continue };
        let (tree, transform) = (written.parse()?, transform(node)?);
        let is_root = |target| stubs::target_of(now, written.id(), target) == transform.object().id();
        match sibling_index_field(tree.root(), is_root) {
            Some(field) => splices.push(field.set_text(&number.to_string())),
            None if node.instance().is_some_and(|instance| instance.problem().is_none()) => {
                lacking.push((now, transform, number))
            }
            None => {}
        }
    }
    apply(result, splices)?;
    if !lacking.is_empty() && has_numbers() {
        for (now, transform, number) in lacking {
            overrides::write(result, now, transform, field::ROOT_ORDER, &Leaf::Text(number.to_string()))?;
        }
    }
    Ok(())
}

/// Enters new nodes, which `result` has with links to their parents, in the lists and numbers for their slots. No two
/// runs have one parent. `now` is what the new objects resolve to, with or without the rest of the file.
pub(crate) fn attach(
    project: &Project,
    file: Version<'_>,
    now: &Resolved,
    result: &mut Document,
    runs: &[Run],
) -> Attempt {
    add_to_lists(project, file, now, result, runs)?;
    runs.iter().try_for_each(|(slot, nodes)| {
        renumber(file, now, result, slot.parent, &order_with(file.resolved, *slot, nodes))
    })
}

/// Resolves `result`, which must have no damage or flaw that `file` lacks.
pub(crate) fn checked(project: &Project, file: Version<'_>, result: &Document) -> Attempt<Resolved> {
    require_sound(result, &[file.document], ELSEWHERE)?;
    let after = resolve(project, file.resolved.path(), result)?;
    let count = |of: &Resolved, kind| of.own_warnings().iter().filter(|warning| warning.kind() == kind).count();
    let mut kinds: Vec<_> = after.own_warnings().iter().map(|warning| warning.kind()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let grown = kinds.into_iter().find(|&kind| count(&after, kind) > count(file.resolved, kind));
    let is_old = |message: &str| file.resolved.own_warnings().iter().any(|warning| warning.message() == message);
    let flaws = after.own_warnings().iter().filter(|warning| Some(warning.kind()) == grown);
    if let Some(flaw) = flaws.min_by_key(|flaw| is_old(flaw.message())) {
        return Err(refusal(format!("that would damage the file: {}", flaw.message()), ELSEWHERE).into());
    }
    Ok(after)
}

/// Like [`checked`], and `nodes` must stand at `slot`.
pub(crate) fn confirm(
    project: &Project,
    file: Version<'_>,
    result: &Document,
    nodes: &[NodeId],
    slot: Slot,
) -> Attempt<Resolved> {
    let after = checked(project, file, result)?;
    let (found, wanted) = (ids(&siblings(&after, slot.parent)), order_with(file.resolved, slot, nodes));
    // Some scenes keep no order of their roots, and there any position is as good as the last.
    let is_below = |file, id| action::node(file, id).is_ok_and(|node| node.parent().map(Node::id) == slot.parent);
    let have_arrived = || nodes.iter().all(|&id| !is_below(file.resolved, id) && is_below(&after, id));
    if found != wanted && !(slot.before.is_none() && have_arrived()) {
        return Err(refusal("the file cannot hold that order of siblings", ELSEWHERE).into());
    }
    Ok(after)
}
