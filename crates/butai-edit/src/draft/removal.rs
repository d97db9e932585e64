//! Deleting a node or component, with all that depends on it and every mention of it.

use std::borrow::Cow;

use butai_project::Project;
use butai_scene::{Located, ObjectId};
use butai_unity::objects::{LinkList, Links, listed_id};
use butai_unity::values::local_targets;
use butai_unity::{Document, Field, FileRef, RawObject, Resolved, Splice, class};
use foldhash::HashSet;

use super::action::{is_prefab_root, outermost};
use super::placing::{self, ELSEWHERE};
use crate::Version;
use crate::batch::open::{as_node, with_contents};
use crate::edit::mentions::mentioning;
use crate::edit::{Attempt, Edited, refusal, stubs};
use crate::restore::scope::instance_at;
use crate::set::overrides;

/// Deletes all of `objects`. Some may lie within others.
pub(crate) fn delete(
    project: &Project,
    file: Version<'_>,
    objects: &[Located<'_>],
    notes: &mut Vec<String>,
) -> Attempt<Edited> {
    let (resolved, objects) = (file.resolved, outermost(objects));
    objects.iter().try_for_each(|object| require_deletable(resolved, *object))?;
    let nodes: Vec<_> = objects.iter().copied().filter_map(as_node).collect();
    let going: Vec<_> = objects.iter().copied().flat_map(with_contents).collect();
    let instances = nodes.iter().flat_map(|node| node.subtree()).filter_map(|node| instance_at(resolved, node));
    let written = going.iter().filter_map(|gone| resolved.written_id(gone.object().id()));
    let deleted = with_dependants(file.document, written.chain(instances).collect())?;

    let mut marked = Cow::Borrowed(file.document);
    for &object in &objects {
        let Some(instance) = object.object().id().instance().filter(|it| !deleted.contains(it)) else { continue };
        let list = if as_node(object).is_some() { LinkList::RemovedObjects } else { LinkList::RemovedComponents };
        if list.find(overrides::record(&marked, instance)?.root()).is_none() {
            let cause = format!(
                "`{}` is part of a prefab instance, and a file from before Unity 2022.2 cannot record its removal",
                object.path()
            );
            return Err(refusal(cause, "switch it off, or open the prefab and delete it there").into());
        }
        let source = overrides::source_of(&marked, resolved, instance, object)?;
        placing::push_item(marked.to_mut(), (instance, list), source.into())?;
    }
    let (splices, released, cleared) = without(&marked, &deleted)?;
    let mut result = marked.edited(splices)?;
    stubs::drop_unused(&mut result, released)?;
    let gone: HashSet<_> = going.iter().map(|object| object.object().id()).collect();
    placing::renumber_without(file, &mut result, &nodes, None)?;

    let after = placing::checked(project, file, &result)?;
    let is_right = |id| after.scene().get(id).is_some() != gone.contains(&id);
    if let Some(first) = objects.first().filter(|_| !resolved.scene().objects().all(|it| is_right(it.object().id()))) {
        return Err(refusal(format!("`{}` cannot be deleted alone", first.path()), ELSEWHERE).into());
    }
    for user in cleared {
        let found = resolved.lookup(user).found().or_else(|| resolved.instance_root(user).map(Into::into));
        notes.push(format!("a reference in `{}` was cleared", found.map_or(format!("&{user}"), Located::path)));
    }
    Ok(Edited::of(file, result, after.into()))
}

fn require_deletable(file: &Resolved, object: Located<'_>) -> Attempt {
    let (cause, hint) = match as_node(object) {
        _ if object.node().is_none() => (format!("`{}` is neither a node nor a component", object.path()), ELSEWHERE),
        _ if object.component_index() == Some(0) => ("every node has a Transform".into(), "delete the node itself"),
        Some(node) if is_prefab_root(node, file) => ("a prefab's root cannot be deleted".into(), "remove the asset"),
        _ => return Ok(()),
    };
    Err(refusal(cause, hint).into())
}

/// Adds what the scene does not show: stubs, and what was added to parts of an instance that are gone.
pub(crate) fn with_dependants(file: &Document, mut deleted: HashSet<ObjectId>) -> Attempt<HashSet<ObjectId>> {
    let links = |object: RawObject<'_>| Attempt::Ok(Links::read(object, object.parse()?.root()));
    let mut newest = deleted.clone();
    while !newest.is_empty() {
        let mut next = HashSet::default();
        for object in mentioning(file, &newest).into_iter().filter(|object| !deleted.contains(&object.id())) {
            let links = links(object)?;
            let mut above = [links.owner, links.parent, links.instance()].into_iter().flatten();
            next.extend(above.any(|id| newest.contains(&id)).then(|| object.id()));
        }
        for object in newest.iter().filter_map(|id| file.object(*id)).filter(|it| class::is_transform(it.class_id())) {
            next.extend(links(object)?.owner);
        }
        next.retain(|id| deleted.insert(*id));
        newest = next;
    }
    Ok(deleted)
}

/// The edits that take `deleted` out, what those pointed at, and the objects that lose a reference.
pub(crate) fn without(
    file: &Document,
    deleted: &HashSet<ObjectId>,
) -> Attempt<(Vec<Splice>, Vec<ObjectId>, Vec<ObjectId>)> {
    let (mut splices, mut released, mut cleared) = (Vec::new(), Vec::new(), Vec::new());
    for object in file.objects().filter(|object| deleted.contains(&object.id())) {
        released.extend(local_targets(object.parse()?.root()));
        splices.push(object.remove());
    }
    for object in mentioning(file, deleted).into_iter().filter(|object| !deleted.contains(&object.id())) {
        let tree = object.parse()?;
        if !local_targets(tree.root()).any(|id| deleted.contains(&id)) {
            continue;
        }
        let lists = LinkList::of_class(object.class_id()).iter().filter(|list| list.names_own_objects());
        let lists: Vec<_> = lists.filter_map(|list| list.find(tree.root())).collect();
        for list in &lists {
            splices.extend(list.retain(|item| listed_id(item).is_none_or(|id| !deleted.contains(&id)))?);
        }
        let is_listed = |field: &Field<'_>| lists.iter().any(|list| list.span().contains(&field.span().start));
        let is_dead = |field: &Field<'_>| {
            field.reference().and_then(FileRef::local_target).is_some_and(|id| deleted.contains(&id))
        };
        let count = splices.len();
        let dead = tree.root().descendants().filter(|field| is_dead(field) && !is_listed(field));
        splices.extend(dead.map(|field| field.set_reference(FileRef::NULL)));
        cleared.extend((splices.len() > count).then(|| object.id()));
    }
    Ok((splices, released, cleared))
}
