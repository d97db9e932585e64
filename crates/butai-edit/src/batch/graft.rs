//! Copying objects, within a file or into another, so that the copies resolve to the same values.
//!
//! An object inside an instance is written nowhere as it is seen. So its text is taken from its *home*, the prefab in
//! which it is an object or an instance of its own. What the outer files add is copied in the same way, what they
//! remove is deleted, and what they override is [conformed](conform) afterwards. A model has no text, so its objects
//! start from their defaults.

use std::sync::Arc;

use butai_scene::{Located, Node, NodeId, ObjectId, PropertyPath, Step};
use butai_unity::edit::ObjectOrder;
use butai_unity::objects::{Generation, Links, PREFAB_ASSET, owner_field, parent_field};
use butai_unity::schema::field;
use butai_unity::{Document, FileRef, RawObject, Resolved, class};
use foldhash::{HashMap, HashSet};

use super::create::list_component;
use super::open::{Open, as_node, with_contents};
use crate::draft::action::{Slot, is_prefab};
use crate::draft::instantiate::{self, contains, free_ids};
use crate::draft::placing::{self, ELSEWHERE, Run};
use crate::draft::removal;
use crate::edit::{Attempt, refusal, resolve, stubs};
use crate::restore::scope::{instance_at, place_id};
use crate::set::Value;
use crate::set::data::{self, Copier, Data};
use crate::set::many::{self, Texts};

/// The copy of each object.
pub(crate) type Copies = HashMap<NodeId, NodeId>;

/// An object where it is written.
struct Home<'a> {
    file: &'a Resolved,
    object: Located<'a>,
    /// The instances that lead there, outermost first.
    chain: Vec<ObjectId>,
}

impl<'a> Home<'a> {
    fn of(mut file: &'a Resolved, mut object: Located<'a>) -> Self {
        let mut chain = Vec::new();
        while let Some((source, inner)) = file.original(object.object().id())
            && as_node(object).and_then(|node| instance_at(file, node)).is_none()
        {
            chain.extend(object.object().id().instance());
            (file, object) = (source, inner);
        }
        Self { file, object, chain }
    }

    /// The id that an object of the home has in the outermost file.
    fn outer(&self, id: NodeId) -> NodeId {
        self.chain.iter().rev().fold(id, |id, &instance| NodeId::in_instance(instance, id.flatten()))
    }
}

/// An object that is to be copied with all that it holds.
pub(crate) struct Top {
    pub id: NodeId,
    /// Where a node goes. A component goes onto the parent. Tops that have one parent have one slot.
    pub slot: Slot,
    /// The name of the copy, if that is another.
    pub name: Option<String>,
}

fn naming<'a>(object: Located<'a>, name: &str) -> Texts<'a> {
    (object, vec![(PropertyPath::from_iter([Step::Key(field::NAME.into(), 0)]), Value::Text(name.into()))])
}

/// Copies each of `tops` of `from` into `into`. `outside` says what becomes of a reference to an object that is not
/// copied.
pub(crate) fn graft(
    from: &Open<'_>,
    tops: &[Top],
    into: &mut Open<'_>,
    outside: &dyn Fn(NodeId) -> Value,
) -> Attempt<Copies> {
    let (mut copies, mut originals) = (Copies::default(), Vec::new());
    let homes = tops.iter().map(|top| Ok((Home::of(&from.resolved, from.get(top.id)?), top)));
    let homes = homes.collect::<Attempt<Vec<_>>>()?;
    // The file's own nodes are copied in one go. Within one version of a file, that is all that it takes.
    if homes.iter().all(|(home, _)| home.chain.is_empty() && as_node(home.object).is_some()) {
        let is_exact = Arc::ptr_eq(&from.document, &into.document);
        copy_text(&homes, &from.document, from.resolved.path() == into.resolved.path(), into, &mut copies)?;
        if is_exact {
            return Ok(copies);
        }
    }
    for top in tops {
        for object in with_contents(from.get(top.id)?) {
            let id = object.object().id();
            originals.push(id);
            if !copies.contains_key(&id) {
                let holder = as_node(object).map_or(object.node(), Node::parent).filter(|_| id != top.id);
                let parent = holder.and_then(|holder| copies.get(&holder.id()).copied());
                copy(from, object, into, parent.map_or(top.slot, |_| Slot { parent, before: None }), &mut copies)?;
            }
        }
    }
    let wanted: HashSet<_> = originals.iter().copied().collect();
    let mut unwanted: Vec<_> = copies.extract_if(|id, _| !wanted.contains(id)).map(|(_, copy)| copy).collect();
    unwanted.retain(|&id| into.get(id).is_ok());
    if !unwanted.is_empty() {
        into.delete(&unwanted, &mut Vec::new())?;
    }
    let pairs: Vec<_> = originals.iter().filter_map(|id| Some((*id, *copies.get(id)?))).collect();
    conform(from, &pairs, into, &|id| Some(copies.get(&id).map_or_else(|| outside(id), |&copy| Value::Object(copy))))?;
    let named = tops.iter().filter_map(|top| Some(naming(into.get(*copies.get(&top.id)?).ok()?, top.name.as_ref()?)));
    into.take_edited(many::assigned(into.project, into.version(), &named.collect::<Vec<_>>())?);
    Ok(copies)
}

/// Gives the second of each pair, in `into`, the values of the first in `from`.
pub(crate) fn conform(
    from: &Open<'_>,
    pairs: &[(NodeId, NodeId)],
    into: &mut Open<'_>,
    counterpart: &dyn Fn(NodeId) -> Option<Value>,
) -> Attempt {
    let copier = Copier { project: into.project, generation: Generation::of_file(&into.document), counterpart };
    let (mut result, mut written) = (into.text(), Vec::new());
    for &(original, copy) in pairs {
        let (original, target) = (from.get(original)?.object().properties(), into.get(copy)?);
        let present = |key| target.object().properties().field(key);
        // What the importer makes up for a model has no line, and need not be a field that Unity writes.
        let is_field = |key| present(key).is_some() || original.field(key).is_some_and(|it| it.origin().line() > 0);
        let keys = original.fields().filter_map(|value| value.key());
        let keys =
            keys.filter(|&key| ![field::ROOT_ORDER, field::HIDE_FLAGS, field::VERSION].contains(&key) && is_field(key));
        let values = keys.filter_map(|key| Some((key, copier.copy(original.field(key)?)?)));
        let different: Vec<_> =
            values.filter(|(key, data)| !data.is(present(key))).map(|(key, data)| (key.into(), data)).collect();
        if !different.is_empty() {
            let (path, values) = (PropertyPath::default(), Data::Map(different));
            data::write(into.project, into.version(), &mut result, target, &path, &values)?;
            written.push((copy, path, values));
        }
    }
    into.take_edited(data::finish(into.project, into.version(), result, &written)?);
    Ok(())
}

/// Copies `object` with all that its home has below it.
fn copy(from: &Open<'_>, object: Located<'_>, into: &mut Open<'_>, slot: Slot, copies: &mut Copies) -> Attempt {
    let home = Home::of(&from.resolved, object);
    let text = match from.project.at_path(home.file.path()).filter(|_| !home.chain.is_empty()) {
        None if home.chain.is_empty() => Some(from.document.clone()),
        asset => asset.and_then(|asset| asset.document().ok()).map(Arc::new),
    };
    if let Some(text) =
        text.filter(|text| home.file.written_id(home.object.object().id()).is_none_or(|id| text.object(id).is_some()))
    {
        let is_same_file = home.chain.is_empty() && from.resolved.path() == into.resolved.path();
        let top = Top { id: object.object().id(), slot, name: None };
        return copy_text(&[(home, &top)], &text, is_same_file, into, copies);
    }
    if let Some(problem) = object.node().and_then(|node| node.instance()?.problem()) {
        return Err(refusal(format!("`{}` is only a placeholder: {problem}", object.path()), ELSEWHERE).into());
    }
    match (as_node(object), slot.parent) {
        (Some(node), _) => {
            let id = into.create_object(node.name(), slot)?;
            copies.extend(
                node.objects().zip(into.node(id)?.objects()).map(|(old, new)| (old.object().id(), new.object().id())),
            );
        }
        (None, Some(owner)) => {
            let new = into.new_component(object.object().object_type().class())?;
            copies.insert(object.object().id(), into.write_component(owner, new)?);
        }
        (None, None) => return Err(refusal(format!("`{}` cannot be copied", object.path()), ELSEWHERE).into()),
    }
    Ok(())
}

/// Copies one component, or any nodes, of one home.
fn copy_text(
    tops: &[(Home<'_>, &Top)],
    text: &Document,
    is_same_file: bool,
    into: &mut Open<'_>,
    copies: &mut Copies,
) -> Attempt {
    let Some((home, first)) = tops.first() else { return Ok(()) };
    let (project, file) = (into.project, into.version());
    let contents: Vec<_> = tops.iter().flat_map(|(home, _)| with_contents(home.object)).collect();
    let instances = contents.iter().filter_map(|object| instance_at(home.file, as_node(*object)?));
    let written = contents.iter().filter_map(|object| home.file.written_id(object.object().id()));
    let meant = removal::with_dependants(text, written.chain(instances).collect())?;
    let objects: Vec<_> = text.objects().filter(|object| meant.contains(&object.id())).collect();
    let own_guid = project.at_path(file.resolved.path()).and_then(|asset| asset.guid()).filter(|_| !is_same_file);
    let mut sources = contents.iter().filter_map(|object| Some(as_node(*object)?.instance()?.source()));
    if own_guid.is_some_and(|own| sources.any(|source| contains(project, source, own))) {
        return Err(refusal("a prefab cannot contain itself", "choose another object").into());
    }
    if file.document.object(PREFAB_ASSET).is_some() && objects.iter().any(|it| it.class_id() == class::PREFAB_INSTANCE)
    {
        return Err(instantiate::no_nesting().into());
    }

    let (mut result, mut links) = (file.document.clone(), HashMap::default());
    let holder = first.slot.parent.filter(|_| as_node(home.object).is_none());
    let (ids, previous) = match holder {
        Some(holder) => {
            let (class_id, top) = (objects.first().map_or(0, |it| it.class_id()), home.object.object().id().object());
            let (owner, id, previous) = into.component_place(&mut result, holder, class_id)?;
            links.insert(top, FileRef::local(owner));
            (HashMap::from_iter([(top, id)]), Some(previous).filter(|_| into.order() == ObjectOrder::Prefab))
        }
        None => {
            for (home, top) in tops {
                let above = placing::link_to(project, file, &mut result, placing::parent_of(file.resolved, top.slot)?)?;
                links.extend(home.object.node().and_then(|node| place_id(home.file, node)).map(|place| (place, above)));
            }
            (new_ids(&objects, &result, into), None)
        }
    };
    let copy_of = |id: NodeId| match id.instance() {
        Some(instance) => Some(NodeId::in_instance(*ids.get(&instance)?, id.object())),
        None => ids.get(&id.object()).copied().map(NodeId::own),
    };
    let lost = || refusal(format!("`{}` cannot be copied", home.object.path()), ELSEWHERE);
    let mut renumbered = renumbered(text, &objects, &ids, is_same_file, &links)?;
    let (alone, mut runs, mut names) =
        (resolve(project, file.resolved.path(), &renumbered)?, Vec::<Run>::new(), Vec::new());
    for (home, top) in tops {
        let copy = copy_of(home.object.object().id()).ok_or_else(lost)?;
        names.extend(top.name.as_ref().zip(alone.scene().get(copy)).map(|(name, copy)| naming(copy, name)));
        match runs.iter_mut().rfind(|(slot, _)| *slot == top.slot) {
            Some((_, nodes)) => nodes.push(copy),
            None => runs.push((top.slot, vec![copy])),
        }
    }
    many::write(project, &alone, &mut renumbered, &names)?;

    let (order, all) = (into.order(), renumbered.objects().collect::<Vec<_>>());
    let is_head = |object: &RawObject<'_>| {
        matches!(object.class_id(), class::GAME_OBJECT | class::PREFAB_INSTANCE) && !object.is_stripped()
    };
    let mut groups: Vec<_> = all.chunk_by(|_, next| order == ObjectOrder::Prefab && !is_head(next)).collect();
    groups.sort_by_key(|group| {
        (order == ObjectOrder::Prefab && group[0].class_id() == class::PREFAB_INSTANCE, group[0].id())
    });
    let place = |first: RawObject<'_>| match previous.and_then(|id| result.object(id)) {
        Some(previous) => previous.span().end,
        None => result.place_for(first.class_id(), first.id(), None, order),
    };
    let splices: Vec<_> = groups.iter().map(|group| result.add_copies(place(group[0]), group)).collect();
    result.apply(splices)?;

    copies.extend(
        contents.iter().map(|object| object.object().id()).filter_map(|id| Some((home.outer(id), copy_of(id)?))),
    );
    match holder {
        Some(holder) => {
            let component = all.first().ok_or_else(lost)?;
            list_component(file, &mut result, into.get(holder)?, component.class_id(), component.id())?
        }
        None => placing::attach(project, file, &alone, &mut result, &runs)?,
    }
    stubs::drop_unused(&mut result, ids.into_values())?;
    into.take(result)
}

/// Ids for the copies. A scene's follow each other; a prefab's are random, but for those of stubs, which are derived.
fn new_ids(objects: &[RawObject<'_>], file: &Document, into: &Open<'_>) -> HashMap<ObjectId, ObjectId> {
    let is_prefab = is_prefab(&into.resolved);
    let first = free_ids(file, is_prefab, objects.len() as i64);
    let id = |at, class_id| if is_prefab { into.prefab_id(class_id) } else { ObjectId(first.0 + at) };
    let mut ids: HashMap<_, _> =
        (0..).zip(objects).map(|(at, object)| (object.id(), id(at, object.class_id()))).collect();
    for stub in objects.iter().filter(|_| is_prefab) {
        let derived = stubs::stands_for(*stub).and_then(|(instance, source)| Some(source.within(*ids.get(&instance)?)));
        ids.extend(derived.map(|id| (stub.id(), id)));
    }
    ids
}

/// A document of `objects` under their new ids, in which some have other `links` to what is above them.
fn renumbered(
    text: &Document,
    objects: &[RawObject<'_>],
    ids: &HashMap<ObjectId, ObjectId>,
    is_same_file: bool,
    links: &HashMap<ObjectId, FileRef>,
) -> Attempt<Document> {
    let (mut alone, mut splices) = (text.edited([text.set_objects(objects.iter().copied())])?, Vec::new());
    for object in alone.objects() {
        let tree = object.parse()?;
        let link = parent_field(object, tree.root()).or_else(|| owner_field(tree.root())).zip(links.get(&object.id()));
        splices.extend(ids.get(&object.id()).map(|&id| object.set_id(id)));
        for field in tree.root().descendants() {
            let new = match field.reference().and_then(FileRef::local_target) {
                _ if let Some((_, &above)) = link.filter(|(link, _)| link.span() == field.span()) => above,
                Some(old) if let Some(&new) = ids.get(&old) => FileRef::local(new),
                Some(_) if !is_same_file => FileRef::NULL,
                _ => continue,
            };
            splices.push(field.set_reference(new));
        }
        // A legacy prefab hides most of its own objects.
        let was_recorded = !is_same_file && Links::read(object, tree.root()).named_instance == Some(PREFAB_ASSET);
        splices.extend(tree.root().field(field::HIDE_FLAGS).filter(|_| was_recorded).map(|flags| flags.set_text("0")));
    }
    alone.apply(splices)?;
    Ok(alone)
}
