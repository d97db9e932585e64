//! Adding, removing, duplicating and moving the objects of a scene or prefab.

use std::borrow::Cow;

use butai_project::{Asset, Result};
use butai_scene::{Located, Node, NodeId, PropertyPath, Reference, Step};
use butai_unity::objects::{CLASS_IDENTIFIER, Numbering, root_overrides};
use butai_unity::schema::defaults::{Defaults, EditorVersion};
use butai_unity::schema::field;
use foldhash::{HashMap, HashSet};

use super::graft::{Top, graft};
use super::open::{Open, as_node};
use super::{Batch, Made, is_editable, is_hierarchy, listed};
use crate::draft::action::{Slot, is_prefab, is_prefab_root, transform};
use crate::draft::{instantiate, placing, removal};
use crate::edit::naming;
use crate::edit::{Attempt, refusal};
use crate::restore::root_order::siblings;
use crate::restore::scope::place_id;
use crate::set::data::{self, Data};
use crate::set::{self, Value, list};

/// From this editor on, a copy follows its original. Before, it stands last.
const COPIES_FOLLOW: EditorVersion = [2021, 3];

/// A place in a hierarchy, by the names of objects.
#[derive(Clone, Copy, Default, Debug)]
pub struct Placement<'a> {
    /// The parent. None, or `/`, is the top of a scene or the root of a prefab.
    pub parent: Option<&'a str>,
    /// The sibling that is to follow, by its path or its name. None puts it last.
    pub before: Option<&'a str>,
}

impl Open<'_> {
    /// In a prefab, a slot with no parent is below the root.
    pub(crate) fn within_root(&self, slot: Slot) -> Attempt<Slot> {
        if !self.project.at_path(self.resolved.path()).is_some_and(is_hierarchy) {
            return Err(refusal("only a scene or prefab has a hierarchy", "choose one").into());
        }
        let root = self.resolved.scene().roots().next().map(Node::id).filter(|_| is_prefab(&self.resolved));
        Ok(if slot.parent.is_none() && root.is_some() { Slot { parent: root, before: None } } else { slot })
    }

    fn slot(&self, place: Placement<'_>) -> Attempt<Slot> {
        let top = self.within_root(Slot::default())?;
        let parent = match place.parent.filter(|parent| !matches!(*parent, "" | "/")) {
            Some(parent) => Some(self.find_node(parent)?.id()),
            None => top.parent,
        };
        let sibling = |name| {
            let named = siblings(&self.resolved, parent).into_iter().find(|sibling| sibling.label() == name);
            named.map_or_else(|| self.find_node(name), Ok).map(Node::id)
        };
        Ok(Slot { parent, before: place.before.map(sibling).transpose()? })
    }

    pub(crate) fn set_name(&mut self, node: NodeId, name: &str) -> Attempt {
        let path = PropertyPath::from_iter([Step::Key(field::NAME.into(), 0)]);
        self.take_edited(set::assigned(
            self.project,
            self.version(),
            self.get(node)?,
            &[(path, Value::Text(name.into()))],
        )?);
        Ok(())
    }

    /// Numbers the node if a sibling has its name.
    pub(crate) fn name_apart(&mut self, id: NodeId) -> Attempt {
        let node = self.node(id)?;
        let parent = node.parent().map(Node::id);
        if siblings(&self.resolved, parent).iter().all(|other| other.id() == id || other.name() != node.name()) {
            return Ok(());
        }
        let name = self.free_names(&[(parent, node.name())]).remove(0);
        self.set_name(id, &name)
    }

    /// For new children of these parents, their names. One that is taken is numbered as Unity does: `Crate (2)`.
    pub(crate) fn free_names(&self, wanted: &[(Option<NodeId>, &str)]) -> Vec<String> {
        let settings = self.project.at_path(Numbering::PATH).and_then(|settings| settings.document().ok());
        let (numbering, mut taken) =
            (Numbering::read(settings.as_ref()), HashMap::<_, HashSet<Cow<'_, str>>>::default());
        let free = |&(parent, name): &(Option<NodeId>, &str)| {
            let present = || siblings(&self.resolved, parent).into_iter().map(|node| node.name().into()).collect();
            let taken = taken.entry(parent).or_insert_with(present);
            let free = std::iter::once(name.to_owned()).chain(numbering.after(name)).find(|it| !taken.contains(&**it));
            let free = free.unwrap_or_else(|| name.into());
            taken.insert(free.clone().into());
            free
        };
        wanted.iter().map(free).collect()
    }

    /// Copies nodes, of which none lies within another. The copies stand where the project's editor would put them.
    pub(crate) fn duplicate_nodes(&mut self, nodes: &[Node<'_>], name: Option<&str>) -> Attempt<Vec<NodeId>> {
        let before = self.clone();
        if nodes.iter().any(|node| is_prefab_root(*node, &before.resolved)) {
            return Err(refusal("a prefab has only one root", "copy the asset with `butai cp`").into());
        }
        let (follow, mut slots) =
            (self.project.editor().is_none_or(|editor| editor >= COPIES_FOLLOW), HashMap::default());
        for node in nodes.iter().rev() {
            let parent = node.parent().map(Node::id);
            let next =
                node.scene().node_at(node.position() + node.subtree().len()).filter(|it| it.depth() == node.depth());
            // Nothing can stand between the children that an instance inherits.
            let next = next.filter(|&next| follow && place_id(&before.resolved, next).is_some());
            slots.entry(parent).or_insert(Slot { parent, before: next.map(Node::id) });
        }
        let wanted: Vec<_> = nodes.iter().map(|node| (node.parent().map(Node::id), node.name())).collect();
        let top = |(node, free): (&Node<'_>, String)| Top {
            id: node.id(),
            slot: slots[&node.parent().map(Node::id)],
            name: Some(name.map_or(free, Into::into)),
        };
        let tops: Vec<_> = nodes.iter().zip(self.free_names(&wanted)).map(top).collect();
        let copies = graft(&before, &tops, self, &Value::Object)?;
        Ok(nodes.iter().filter_map(|node| copies.get(&node.id()).copied()).collect())
    }

    /// The values that say where a node is, relative to its parent.
    fn local_values(&self, node: Node<'_>) -> Attempt<Data> {
        let own = transform(node)?.object();
        let keys = root_overrides(own.object_type().class()).iter().chain(&[field::SCALE]);
        let value =
            |&key: &&str| Some((key.into(), Data::of(self.project, self.version(), own.properties().field(key)?)));
        Ok(Data::Map(keys.filter_map(value).collect()))
    }

    fn set_local_values(&mut self, node: NodeId, values: Data) -> Attempt {
        let object = transform(self.node(node)?)?;
        self.take_edited(data::assigned(self.project, self.version(), object, &PropertyPath::default(), values)?);
        Ok(())
    }

    fn put_before(&mut self, node: NodeId, slot: Slot) -> Attempt {
        self.take_edited(placing::reparent(self.project, self.version(), &[self.node(node)?], slot)?);
        Ok(())
    }

    pub(crate) fn delete(&mut self, ids: &[NodeId], notes: &mut Vec<String>) -> Attempt {
        let objects = ids.iter().map(|id| self.get(*id)).collect::<Attempt<Vec<_>>>()?;
        self.take_edited(removal::delete(self.project, self.version(), &objects, notes)?);
        Ok(())
    }

    /// Like Unity, refuses to take a component from another that requires it.
    pub(crate) fn require_unneeded(&self, object: Located<'_>) -> Attempt {
        let Some(node) = object.node().filter(|_| object.component_index().is_some_and(|index| index > 0)) else {
            return Ok(());
        };
        let others =
            || node.components().iter().filter(|other| other.id() != object.object().id()).map(|it| it.object_type());
        let is_only = |name: &String| {
            let class = self.project.class(name);
            class.covers(object.object().object_type()) && !others().any(|other| class.covers(other))
        };
        let Some(user) = others().find(|other| self.project.required_by(other).iter().any(is_only)) else {
            return Ok(());
        };
        let cause = format!("`{}` is required by the {} beside it", object.path(), user.name());
        Err(refusal(cause, "remove that first").into())
    }
}

impl Batch<'_> {
    /// Adds an empty GameObject.
    pub fn add_object(&mut self, asset: &str, place: Placement<'_>, name: &str) -> Result<Made> {
        self.change(asset, |file, _| {
            let id = file.create_object(name, file.slot(place)?)?;
            file.made(id)
        })
    }

    /// Adds an instance of a prefab or model, with the place that the prefab's root has.
    pub fn add_instance(&mut self, asset: &str, place: Placement<'_>, prefab: &str) -> Result<Made> {
        self.change(asset, |file, _| {
            let source = file.project.find_or_named(prefab)?;
            let guid =
                source.guid().ok_or_else(|| refusal(format!("{} has no GUID", source.path()), "run `butai sync`"))?;
            let (document, id) = instantiate::instantiate(file.project, file.version(), guid, file.slot(place)?, None)?;
            file.take(document)?;
            if let Some(root) = file.resolved.original(id).and_then(|(_, root)| root.node()) {
                file.set_local_values(id, file.local_values(root)?)?;
            }
            file.name_apart(id)?;
            file.made(id)
        })
    }

    /// Adds a component, after those that it requires.
    pub fn add_component(&mut self, asset: &str, node: Option<&str>, class: &str) -> Result<Made> {
        self.change(asset, |file, notes| {
            // A component stands for its node.
            let beside = node.and_then(|name| Some(file.resolved.find(name).ok()?.node()?.id()));
            let node = beside.map_or_else(
                || file.slot(Placement { parent: node, before: None }).map(|slot| slot.parent),
                |id| Ok(Some(id)),
            )?;
            let node = node.ok_or_else(|| refusal("a component needs a GameObject", "name one after the asset"))?;
            let id = file.create_component(node, class, &[], notes)?;
            file.made(id)
        })
    }

    /// Removes a component, or a node with all below it, and gives its path.
    pub fn remove(&mut self, asset: &str, object: &str) -> Result<String> {
        self.removing(asset, |file, notes| {
            let object = file.find(object)?;
            let (id, path) = (object.object().id(), object.path());
            file.require_unneeded(object)?;
            file.delete(&[id], notes).map(|()| path)
        })
    }

    /// Removes one item of a list, which `property` names as in `m_Materials[1]`.
    pub fn remove_item(&mut self, asset: &str, object: &str, property: &str) -> Result<()> {
        self.change(asset, |file, _| {
            let item = property.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
            let no_item = || {
                refusal(
                    format!("`{property}` is no item of a list"),
                    "name one by its position, as in `m_Materials[1]`",
                )
            };
            let (list, index) = item.and_then(|(list, index)| Some((list, index.parse().ok()?))).ok_or_else(no_item)?;
            let list = naming::property(file.project, file.find(object)?, list.trim_end_matches(".Array.data"))?;
            file.take_edited(list::without_item(file.project, file.version(), &list, index)?);
            Ok(())
        })
    }

    /// Removes each component whose script is proven to be gone, from the files that `is_meant`, and says how many.
    pub fn remove_missing_scripts(&mut self, is_meant: &dyn Fn(&str) -> bool) -> Result<usize> {
        let view = self.view()?;
        let (missing, mut count) = (self.base.missing_scripts(), 0);
        let is_wanted = |file: &Asset<'_>| is_hierarchy(*file) && is_editable(file) && is_meant(&file.path());
        let is_gone = |guid| missing.get(&guid) == Some(&true);
        let null = format!("{}: {{fileID: 0}}", field::SCRIPT);
        let may_hold = |file: &Asset<'_>| {
            file.dependencies().iter().any(|used| is_gone(used.guid))
                || file.read().is_ok_and(|bytes| super::has(&bytes, &null))
        };
        let is_missing = |object: &Located<'_>| {
            let (own, field) = (object.object(), |key| object.object().properties().field(key));
            let is_stated =
                field(CLASS_IDENTIFIER).and_then(|class| class.text()).is_some_and(|class| !class.is_empty());
            let is_null =
                field(field::SCRIPT).and_then(|script| script.reference()) == Some(Reference::Null) && !is_stated;
            own.id().instance().is_none()
                && object.component_index().is_some()
                && (is_null || own.object_type().script().is_some_and(|(guid, _)| is_gone(guid)))
        };
        for holder in view.files().filter(is_wanted).filter(may_hold) {
            count += self.removing(&holder.path(), |file, notes| {
                let ids: Vec<_> =
                    file.resolved.scene().objects().filter(is_missing).map(|it| it.object().id()).collect();
                file.delete(&ids, notes).map(|()| ids.len())
            })?;
        }
        let doubtful = view.users_of(missing.iter().filter(|(_, is_proven)| !**is_proven).map(|(guid, _)| *guid));
        let doubtful: Vec<_> = doubtful.into_iter().filter(is_wanted).map(Asset::path).collect();
        if !doubtful.is_empty() {
            let files = listed(&doubtful);
            self.notes.push(format!(
                "scripts that may lie in a package stay in {files}; `butai find --missing-script` lists them"
            ));
        }
        Ok(count)
    }

    /// Copies a node with all below it, or a component. The copy stands where the project's editor would put it.
    pub fn duplicate(&mut self, asset: &str, object: &str, name: Option<&str>) -> Result<Made> {
        self.change(asset, |file, _| {
            let before = file.clone();
            let object = before.find(object)?;
            let (id, own) = (object.object().id(), object.object().object_type());
            let copy = match (as_node(object), object.node()) {
                (Some(node), _) => file.duplicate_nodes(&[node], name)?.first().copied(),
                (None, Some(holder)) => {
                    let class_id =
                        Defaults::named(own.class()).map_or(butai_unity::class::TRANSFORM, |known| known.class_id);
                    before.require_room(holder, own, class_id)?;
                    let top = Top { id, slot: Slot { parent: Some(holder.id()), before: None }, name: None };
                    graft(&before, &[top], file, &Value::Object)?.get(&id).copied()
                }
                (None, None) => {
                    let cause = format!("`{}` is neither a node nor a component", object.path());
                    return Err(refusal(cause, placing::ELSEWHERE).into());
                }
            };
            file.made(copy.unwrap_or(id))
        })
    }

    /// Gives a node another parent or position. It stays where it is in the world, unless it `keeps_local` values.
    pub fn reparent(&mut self, asset: &str, object: &str, place: Placement<'_>, keeps_local: bool) -> Result<Made> {
        self.moving(asset, |file, notes| {
            let (node, slot) = (file.find_node(object)?, file.slot(place)?);
            let (id, local) = (node.id(), file.local_values(node)?);
            if node.parent().map(Node::id) != slot.parent {
                notes.extend(super::rename::animation_note(file.project, node));
            }
            file.put_before(id, slot)?;
            if keeps_local {
                file.set_local_values(id, local)?;
            }
            file.made(id)
        })
    }
}
