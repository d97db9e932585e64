//! Applying a patch to a linked copy of the scene, which replaces the scene only if all went well.

use foldhash::HashMap;

use super::edit::Unpacked;
use super::{Change, Holder, Patch, PatchError, Place, compute};
use crate::{Instance, NodeId, Object, Scene, SceneBuilder};

struct Linked {
    object: Object,
    instance: Option<Instance>,
    place: Place,
    next: Option<NodeId>,
}

#[derive(Default)]
struct Draft {
    objects: HashMap<NodeId, Linked>,
    firsts: HashMap<Holder, NodeId>,
    undo: Vec<Change>,
}

type Step<T = ()> = Result<T, &'static str>;

impl Scene {
    /// Makes all of the patch's changes, or none, and returns the patch that undoes them.
    ///
    /// A patch of [edits](Change::Edit) alone takes time in proportion to its own size. Any other takes time in
    /// proportion to the number of objects, so gather such changes into one patch.
    pub fn apply(&mut self, patch: &Patch) -> Result<Patch, PatchError> {
        if patch.0.iter().all(|change| matches!(change, Change::Edit(..))) && self.has_distinct_ids() {
            return self.apply_edits(patch);
        }
        let (mut draft, mut lasts) = (Draft::default(), HashMap::default());
        for it in self.objects() {
            let (object, holder) = (it.object().id(), it.holder());
            let place = Place { holder, after: lasts.insert(holder, object) };
            let linked = draft.link(it.object().clone(), compute::instance(it).cloned(), place);
            linked.map_err(|problem| PatchError { object, problem })?;
        }
        for run in patch.0.chunk_by(are_edits) {
            draft.apply(run).map_err(|problem| PatchError { object: run[0].id(), problem })?;
        }
        let undo = std::mem::take(&mut draft.undo).into_iter().rev().collect();
        *self = draft.finish(SceneBuilder::new(self.space()))?;
        Ok(undo)
    }

    /// The draft holds only the objects that are edited.
    fn apply_edits(&mut self, patch: &Patch) -> Result<Patch, PatchError> {
        let mut draft = Draft::default();
        for run in patch.0.chunk_by(are_edits) {
            let id = run[0].id();
            if let Some(found) = self.get(id) {
                let place = Place { holder: found.holder(), after: None };
                let copy = || Linked { object: found.object().clone(), instance: None, place, next: None };
                draft.objects.entry(id).or_insert_with(copy);
            }
            draft.edit(id, run).map_err(|problem| PatchError { object: id, problem })?;
        }
        draft.objects.into_values().for_each(|edited| drop(self.replace(edited.object)));
        Ok(draft.undo.into_iter().rev().collect())
    }
}

fn are_edits(a: &Change, b: &Change) -> bool {
    matches!((a, b), (Change::Edit(a, _), Change::Edit(b, _)) if a == b)
}

impl Draft {
    /// `run` is one change, or several edits of one object.
    fn apply(&mut self, run: &[Change]) -> Step {
        let id = run[0].id();
        let undo = match &run[0] {
            Change::Add(object, place) => {
                self.link(object.clone(), None, *place)?;
                Change::Remove(id)
            }
            Change::Remove(_) => {
                let gone = self.unlink(id)?;
                self.undo.extend(gone.instance.map(|it| Change::SetInstance(id, Some(it))));
                Change::Add(gone.object, gone.place)
            }
            Change::Move(_, place) => {
                let moved = self.unlink(id)?;
                self.link(moved.object, moved.instance, *place)?;
                Change::Move(id, moved.place)
            }
            Change::SetType(_, object_type) => {
                let object = &mut self.get(id)?.object;
                let retyped = Object::new(id, object_type.clone(), object.properties().clone());
                Change::SetType(id, std::mem::replace(object, retyped).object_type().clone())
            }
            Change::SetInstance(_, new) => {
                Change::SetInstance(id, std::mem::replace(&mut self.get(id)?.instance, new.clone()))
            }
            Change::Edit(..) => return self.edit(id, run),
        };
        self.undo.push(undo);
        Ok(())
    }

    fn edit(&mut self, id: NodeId, run: &[Change]) -> Step {
        let before = self.get(id)?.object.clone();
        let mut fields = Unpacked::new(before.properties());
        for change in run {
            if let Change::Edit(_, edit) = change {
                fields.apply(edit)?;
                self.undo.push(Change::Edit(id, edit.inverse()));
            }
        }
        self.get(id)?.object = Object::new(id, before.object_type().clone(), fields.pack());
        Ok(())
    }

    fn get(&mut self, id: NodeId) -> Step<&mut Linked> {
        self.objects.get_mut(&id).ok_or("does not exist")
    }

    /// Makes `id` follow what `place` names, and returns what followed that until now.
    fn point(&mut self, place: Place, id: Option<NodeId>) -> Step<Option<NodeId>> {
        Ok(match (place.after, id) {
            (Some(after), _) => {
                let before = self.objects.get_mut(&after).filter(|it| it.place.holder == place.holder);
                std::mem::replace(&mut before.ok_or("is to follow an object that is not there")?.next, id)
            }
            (None, Some(id)) => self.firsts.insert(place.holder, id),
            (None, None) => self.firsts.remove(&place.holder),
        })
    }

    fn link(&mut self, object: Object, instance: Option<Instance>, place: Place) -> Step {
        let id = object.id();
        if self.objects.contains_key(&id) {
            return Err("would exist twice");
        }
        let next = self.point(place, Some(id))?;
        if let Some(next) = next {
            self.get(next)?.place.after = Some(id);
        }
        self.objects.insert(id, Linked { object, instance, place, next });
        Ok(())
    }

    fn unlink(&mut self, id: NodeId) -> Step<Linked> {
        let gone = self.objects.remove(&id).ok_or("does not exist")?;
        self.point(gone.place, gone.next)?;
        if let Some(next) = gone.next {
            self.get(next)?.place.after = gone.place.after;
        }
        Ok(gone)
    }

    fn take_all(&mut self, holder: Holder) -> Vec<Linked> {
        let first = self.firsts.get(&holder).and_then(|id| self.objects.remove(id));
        std::iter::successors(first, |it| self.objects.remove(&it.next?)).collect()
    }

    fn finish(mut self, mut scene: SceneBuilder) -> Result<Scene, PatchError> {
        let mut open = vec![self.take_all(Holder::Children(None)).into_iter()];
        while let Some(siblings) = open.last_mut() {
            let Some(node) = siblings.next() else {
                open.pop();
                continue;
            };
            let id = node.object.id();
            let components = self.take_all(Holder::Components(id)).into_iter().map(|it| it.object).collect();
            scene.add_node(open.len() - 1, node.object, components, node.instance);
            open.push(self.take_all(Holder::Children(Some(id))).into_iter());
        }
        self.take_all(Holder::Loose).into_iter().for_each(|it| scene.add_loose(it.object));
        match self.objects.into_keys().min() {
            Some(object) => Err(PatchError { object, problem: "would hang on no node of the scene, or below itself" }),
            None => Ok(scene.finish()),
        }
    }
}
