//! Applying, reverting and pruning the overrides of prefab instances.
//!
//! An instance's root stands for the whole instance: its values, and what it adds and removes. Any other node stands
//! for its own values and its components'. As in Unity, the root's name and place count only when they are named.

use std::sync::atomic::{AtomicUsize, Ordering};

use butai_project::{Asset, Result};
use butai_scene::{Located, Node, NodeId, ObjectId, PropertyPath, Step};
use butai_unity::objects::{Generation, Instance, is_default_override};
use butai_unity::schema::field;
use butai_unity::{FileRef, Override, Resolved, noise};
use foldhash::HashSet;

use super::dependants::drop_removals;
use super::graft::{Top, conform, graft};
use super::open::{Open, as_node, with_contents};
use super::{Batch, has, is_editable, is_hierarchy, listed, rewrite_all};
use crate::draft::Slot;
use crate::edit::{Attempt, in_file, naming, paths, refusal, splices_between};
use crate::restore::scope::instance_at;
use crate::set::data::{self, Copier, Data};
use crate::set::{self, Value, list, overrides};

/// What one instance changes, as far as it was named.
struct Meant {
    instance: ObjectId,
    /// Each overridden value, or whole list.
    values: Vec<(NodeId, PropertyPath)>,
    /// Those overrides whose values cannot be found by their paths.
    unplaced: Vec<Override>,
    /// Each added node or component, with the object that it hangs on.
    additions: Vec<(NodeId, NodeId)>,
    removals: Vec<FileRef>,
}

/// The object of an instance that `object` has been added to, if it has.
fn added_to(file: &Open<'_>, object: Located<'_>) -> Option<NodeId> {
    let (id, holder) = (object.object().id(), as_node(object).map_or(object.node(), Node::parent)?.id());
    let is_own =
        id.instance().is_none() || as_node(object).and_then(|node| instance_at(&file.resolved, node)).is_some();
    Some(holder).filter(|holder| is_own && holder.instance().is_some())
}

impl Meant {
    fn new(instance: ObjectId) -> Self {
        Self { instance, values: Vec::new(), unplaced: Vec::new(), additions: Vec::new(), removals: Vec::new() }
    }

    fn of(file: &Open<'_>, object: &str, property: Option<&str>) -> Attempt<Self> {
        let named = |name: &str| {
            let find = |name| Attempt::Ok(naming::property(file.project, file.find(object)?, name)?);
            // The length of a list stands for the list.
            find(name).or_else(|unknown| list::of_length(name).map_or(Err(unknown), find))
        };
        let named = property.map(named).transpose()?;
        let object = named.as_ref().map_or_else(|| file.find(object), |found| Ok(found.object))?;
        let (id, holder) = (object.object().id(), added_to(file, object).filter(|_| named.is_none()));
        let Some(instance) = id.instance().or(holder.and_then(NodeId::instance)) else {
            return Err(refusal(
                format!("`{}` is no part of a prefab instance", object.path()),
                "`butai find --overridden` lists the overrides",
            )
            .into());
        };
        let mut meant = Self::new(instance);
        if let Some(found) = named {
            set::reverted(file.project, file.version(), found.object, &found.path, &found.name)?;
            let rotation =
                paths::rotation_at(naming::schema_of(object), &found.path, object.object().properties().fields());
            meant.values.push((id, rotation.map_or(found.path, |(whole, _)| whole)));
            return Ok(meant);
        }
        let (root, tree) = (file.resolved.instance_root(instance), overrides::record(&file.document, instance)?);
        let (record, is_whole) = (Instance::of(tree.root()), root.is_some_and(|root| root.id() == id));
        let own: HashSet<_> = as_node(object)
            .map_or(vec![object], |node| node.objects().collect())
            .iter()
            .map(|it| it.object().id())
            .collect();
        for change in record.overrides().filter(|change| file.resolved.skip_reason(change).is_none()) {
            let Some(target) = file.resolved.lookup_in(instance, change.target().object()).found() else { continue };
            let (values, is_roots) = (target.object().properties(), target.node().map(Node::id) == root.map(Node::id));
            let is_default = is_roots && is_default_override(target.object().object_type().class(), change.path());
            if !is_default && (is_whole || own.contains(&target.object().id())) {
                let unit = file
                    .project
                    .script_schema(values)
                    .stored_path(change.path().split(".Array.").next().unwrap_or_default());
                match PropertyPath::locate(&unit, values.fields()).map(|(path, _)| (target.object().id(), path)) {
                    Some(value) if meant.values.contains(&value) => {}
                    Some(value) => meant.values.push(value),
                    None => meant.unplaced.push(change),
                }
            }
        }
        let parts = match as_node(object) {
            _ if is_whole => with_contents(object),
            node => node.map_or(vec![object], |node| node.objects().collect()),
        };
        let additions = parts.into_iter().filter_map(|part| Some((part.object().id(), added_to(file, part)?)));
        meant.additions = additions.filter(|(_, holder)| holder.instance() == Some(instance)).collect();
        let is_live = |removal: &FileRef| {
            file.resolved.instance_source(instance).is_some_and(|it| it.lookup(removal.object()).found().is_some())
        };
        meant.removals = record.removals().filter(|_| is_whole).filter(is_live).collect();
        if meant.count() == 0 {
            let kept = if is_whole { ", but for its name and place, which always stay" } else { "" };
            return Err(refusal(
                format!("this file has no override on `{}`{kept}", object.path()),
                "`butai find --overridden` lists the overrides",
            )
            .into());
        }
        Ok(meant)
    }

    fn count(&self) -> usize {
        self.values.len() + self.unplaced.len() + self.additions.len() + self.removals.len()
    }

    fn revert(&self, file: &mut Open<'_>, notes: &mut Vec<String>) -> Attempt<usize> {
        let mut result = file.text();
        overrides::drop_where(&mut result, self.instance, |change| {
            self.unplaced.iter().any(|it| it.line() == change.line())
        })?;
        file.take(result)?;
        self.drop_values(file)?;
        self.drop_additions(file, notes)?;
        let mut result = file.text();
        drop_removals(&mut result, self.instance, |removal| self.removals.contains(&removal))?;
        file.take(result).map(|()| self.count())
    }

    fn drop_additions(&self, file: &mut Open<'_>, notes: &mut Vec<String>) -> Attempt {
        let added: Vec<_> = self.additions.iter().map(|(added, _)| *added).collect();
        if added.is_empty() { Ok(()) } else { file.delete(&added, notes) }
    }

    fn drop_values(&self, file: &mut Open<'_>) -> Attempt {
        let mut result = file.text();
        for (id, path) in &self.values {
            let object = file.get(*id)?;
            let spellings =
                file.project.script_schema(object.object().properties()).spellings(&overrides::path_of(object, path));
            result =
                overrides::remove(crate::Version::new(&result, &file.resolved), object, &spellings)?.unwrap_or(result);
        }
        file.take(result)
    }
}

impl Open<'_> {
    /// Drops the overrides of an object, or for an instance's root all that it has.
    pub(crate) fn revert_all(&mut self, id: NodeId, notes: &mut Vec<String>) -> Attempt {
        Meant::of(self, &format!("&{}", self.resolved.display_id(id)), None)?.revert(self, notes).map(drop)
    }
}

impl Batch<'_> {
    /// Drops overrides, so that the prefab's values hold again, and says how many.
    pub fn revert(&mut self, asset: &str, object: &str, property: Option<&str>) -> Result<usize> {
        let base = self.base;
        // An earlier change may have taken it along, as the length of a list does its items.
        let was_overridden = || {
            base.find_or_named(asset)
                .and_then(|it| Open::new(it, None))
                .is_ok_and(|it| Meant::of(&it, object, property).is_ok())
        };
        self.removing(asset, |file, notes| match Meant::of(file, object, property) {
            Err(_) if file.find(object).is_ok() && was_overridden() => Ok(0),
            meant => meant?.revert(file, notes),
        })
    }

    /// Moves overrides into the instance's prefab. It gives how many, and that prefab's path.
    pub fn apply(&mut self, asset: &str, object: &str, property: Option<&str>) -> Result<(usize, String)> {
        let view = self.view()?;
        let holder = view.find_or_named(asset)?;
        let (asset, before) = (&holder.path(), Open::new(holder, None)?);
        let mut meant = in_file(asset, || Meant::of(&before, object, property))?;
        let prefab = &before.resolved.instance_source(meant.instance).map_or("", |source| source.path()).to_owned();
        let instance = meant.instance;
        let inner = |id: NodeId| {
            Some(before.resolved.original(id).filter(|_| id.instance() == Some(instance))?.1.object().id())
        };
        let mut kept: Vec<_> = meant.unplaced.iter().map(|change| format!("`{}`", change.short_path())).collect();

        let copies = self.change(prefab, |file, _| {
            let tops: Vec<_> = meant
                .additions
                .iter()
                .map(|&(id, holder)| Top { id, slot: Slot { parent: inner(holder), before: None }, name: None })
                .collect();
            let copies =
                graft(&before, &tops, file, &|id| inner(id).map_or(Value::Reference(FileRef::NULL), Value::Object))?;
            let counterpart = |id| copies.get(&id).copied().or_else(|| inner(id)).map(Value::Object);
            let copier = Copier {
                project: file.project,
                generation: Generation::of_file(&file.document),
                counterpart: &counterpart,
            };
            let (mut result, mut written) = (file.text(), Vec::new());
            for (id, path) in std::mem::take(&mut meant.values) {
                let Some((target, (at, value))) = inner(id)
                    .and_then(|it| Some((it, value_for(before.get(id).ok()?, file.get(it).ok()?, &path, &copier)?)))
                else {
                    kept.push(format!("`{path}`"));
                    continue;
                };
                data::write(file.project, file.version(), &mut result, file.get(target)?, &at, &value)?;
                written.push((target, at, value));
                meant.values.push((id, path));
            }
            file.take_edited(data::finish(file.project, file.version(), result, &written)?);
            Ok(copies)
        })?;
        meant.unplaced.clear();
        if !kept.is_empty() {
            let cause = format!(
                "{} cannot go into {prefab}, since it points at an object outside the instance, or lies in a managed reference or in an item that the prefab lacks",
                listed(&kept)
            );
            if meant.count() == 0 {
                return Err(
                    refusal(cause, "apply the whole list or instance, or leave the override").in_file(asset, None)
                );
            }
            self.notes.push(format!("{cause}; it stays an override"));
        }

        // The file then points at the prefab's objects, where it pointed at its own additions.
        let moved = |id: NodeId| copies.get(&id).map(|copy| NodeId::in_instance(instance, copy.flatten()));
        let notes = self.notes.len();
        self.removing(asset, |file, _| {
            meant.drop_values(file)?;
            meant.drop_additions(file, &mut Vec::new())?;
            let is_affected = |object: &Located<'_>| {
                let (id, values) = (object.object().id(), object.object().properties());
                moved(id).is_some() || values.local_references().any(|target| moved(target).is_some())
            };
            let affected = before.resolved.scene().objects().filter(is_affected).map(|object| object.object().id());
            let pairs: Vec<_> = affected.map(|id| (id, moved(id).unwrap_or(id))).collect();
            conform(&before, &pairs, file, &|id| Some(Value::Object(moved(id).unwrap_or(id))))
        })?;
        if let Some(loss) = self.notes.get(notes) {
            return Err(refusal(format!("other files depend on what is added here: {loss}"), "apply it in Unity")
                .in_file(asset, None));
        }
        for removal in &meant.removals {
            self.removing(prefab, |file, notes| match file.resolved.lookup(removal.object()).found() {
                Some(object) => file.delete(&[object.object().id()], notes),
                None => Ok(()),
            })?;
        }
        Ok((meant.count(), prefab.clone()))
    }

    /// Drops the overrides and removals that are proven to have no effect, from the files that `is_meant`.
    pub fn prune(&mut self, is_meant: &dyn Fn(&str) -> bool) -> Result<usize> {
        let view = self.view()?;
        let is_wanted = |file: &Asset<'_>| is_hierarchy(*file) && is_editable(file) && is_meant(&file.path());
        let (files, resolver, count) =
            (view.files().filter(is_wanted).collect::<Vec<_>>(), view.resolver(), AtomicUsize::new(0));
        let rewrites = rewrite_all(
            &files,
            |bytes| has(bytes, field::MODIFICATION),
            |file, document| {
                let (resolved, mut result) =
                    (resolver.resolve_document(&file.path(), file.guid(), document)?, document.clone());
                let stale: Vec<_> =
                    resolved.skipped().iter().filter(|skipped| noise::is_stale(skipped.reason)).collect();
                count.fetch_add(stale.len(), Ordering::Relaxed);
                for of_one in stale.chunk_by(|a, b| a.instance == b.instance) {
                    let is_stale = |target, path: &str| {
                        of_one.iter().any(|it| (it.change.target(), it.change.path()) == (target, path))
                    };
                    overrides::drop_where(&mut result, of_one[0].instance, |change| {
                        is_stale(change.target(), change.path())
                    })?;
                    let lists = [field::REMOVED_COMPONENTS, field::REMOVED_OBJECTS];
                    drop_removals(&mut result, of_one[0].instance, |target| {
                        lists.iter().any(|list| is_stale(target, list))
                    })?;
                }
                if !stale.is_empty() {
                    require_same_scene(&resolved, &resolver.resolve_document(&file.path(), file.guid(), &result)?)?;
                }
                Ok(splices_between(document, &result))
            },
        )?;
        self.take(rewrites);
        Ok(count.into_inner())
    }
}

/// The value at `path` of `original`, and where `target` takes it. A field that that lacks is given whole.
fn value_for(
    original: Located<'_>,
    target: Located<'_>,
    path: &PropertyPath,
    copier: &Copier<'_>,
) -> Option<(PropertyPath, Data)> {
    let (from, to) = (original.object().properties(), target.object().properties());
    if path.follow(to.fields()).is_some() {
        return Some((path.clone(), copier.copy(path.follow(from.fields())?)?));
    }
    let top = paths::prefix(path, 1)
        .follow(from.fields())
        .filter(|_| path.steps().iter().all(|step| matches!(step, Step::Key(..))))?;
    Some((PropertyPath::default(), Data::Map(vec![(top.key()?.into(), copier.copy(top)?)])))
}

fn require_same_scene(before: &Resolved, after: &Resolved) -> Attempt {
    if before.scene().diff(after.scene()).changes().is_empty() {
        return Ok(());
    }
    Err(refusal(
        "dropping its stale overrides would change it",
        "prune other files by name, and save this one in Unity",
    )
    .into())
}
