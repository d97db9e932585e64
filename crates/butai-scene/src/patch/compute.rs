//! Computing a patch.

use foldhash::HashMap;

use super::{Change, Edit, Holder, Patch, Place, align};
use crate::{Instance, Located, Node, Object, Properties, Property, PropertyPath, Scene, Shape, Step};

impl Scene {
    /// The patch that turns this scene into `target`. Objects are matched by id, and as few as possible move.
    ///
    /// The edits of one object stand together. Origins are not compared.
    pub fn diff(&self, target: &Scene) -> Patch {
        let mut changes = Vec::new();
        if let Some(pairs) = self.unshared(target) {
            pairs.for_each(|(old, new)| diff_object(old, new, &mut changes));
            return Patch(changes);
        }
        self.diff_of(target, self.nodes(), target.nodes())
    }

    /// Like [`diff`](Self::diff), where only the nodes at the `old` positions of this scene and at the `new` ones of
    /// `target` can have other values, components or children in the other.
    #[doc(hidden)]
    pub fn diff_at(&self, target: &Scene, [old, new]: &[Vec<usize>; 2]) -> Patch {
        self.diff_of(
            target,
            old.iter().filter_map(|&at| self.node_at(at)),
            new.iter().filter_map(|&at| target.node_at(at)),
        )
    }

    fn diff_of<'a>(
        &'a self,
        target: &'a Scene,
        old: impl Iterator<Item = Node<'a>>,
        nodes: impl Iterator<Item = Node<'a>>,
    ) -> Patch {
        let mut changes = Vec::new();
        let mut compare = |holder, list: &mut dyn Iterator<Item = Located<'_>>| {
            self.diff_list(holder, &list.collect::<Vec<_>>(), &mut changes);
        };
        compare(Holder::Children(None), &mut target.roots().map(Into::into));
        for node in nodes {
            compare(Holder::Components(node.id()), &mut node.objects().skip(1));
            compare(Holder::Children(Some(node.id())), &mut node.children().map(Into::into));
        }
        compare(Holder::Loose, &mut target.loose_objects());
        let gone = old
            .flat_map(Node::objects)
            .chain(self.loose_objects())
            .map(|it| it.object().id())
            .filter(|&id| target.get(id).is_none());
        changes.extend(gone.map(Change::Remove));
        Patch(changes)
    }

    fn diff_list(&self, holder: Holder, list: &[Located<'_>], changes: &mut Vec<Change>) {
        // Most children follow the same sibling as before, and that is quicker to check than to look up.
        let (mut last, are_distinct) = (None::<Located<'_>>, self.has_distinct_ids());
        let find = |new: &Located<'_>| {
            let next = last.and_then(Located::node).and_then(Node::next_sibling).filter(|_| are_distinct);
            last =
                next.filter(|it| it.id() == new.object().id()).map(Into::into).or_else(|| self.get(new.object().id()));
            last
        };
        let before: Vec<_> = list.iter().map(find).collect();
        let held = before.iter().flatten().filter(|it| it.holder() == holder);
        let positions: Vec<_> = held.map(|it| it.component_index().unwrap_or(it.position())).collect();
        let mut stays = (!positions.is_sorted()).then(|| align::longest_increasing(&positions).into_iter());
        let mut after = None;
        for (&new, old) in list.iter().zip(before) {
            let (object, id) = (new.object(), new.object().id());
            let place = Place { holder, after: after.replace(id) };
            match old {
                None => changes.push(Change::Add(object.clone(), place)),
                Some(old) => {
                    if old.holder() != holder || stays.as_mut().and_then(Iterator::next) == Some(false) {
                        changes.push(Change::Move(id, place));
                    }
                    diff_object(old.object(), object, changes);
                }
            }
            let sources = |it| instance(it).into_iter().flat_map(Instance::chain).map(|it| (it.source(), it.problem()));
            if !old.into_iter().flat_map(sources).eq(sources(new)) {
                changes.push(Change::SetInstance(id, instance(new).cloned()));
            }
        }
    }
}

fn diff_object(old: &Object, new: &Object, changes: &mut Vec<Change>) {
    if old.object_type() != new.object_type() {
        changes.push(Change::SetType(new.id(), new.object_type().clone()));
    }
    for edit in old.properties().diff(new.properties()) {
        changes.push(Change::Edit(new.id(), edit));
    }
}

pub(super) fn instance(object: Located<'_>) -> Option<&Instance> {
    object.node().filter(|_| object.component_index().is_none())?.instance()
}

impl Located<'_> {
    /// The list in which the object stands.
    pub fn holder(self) -> Holder {
        match (self.node(), self.component_index()) {
            (Some(node), Some(_)) => Holder::Components(node.id()),
            (Some(node), None) => Holder::Children(node.parent().map(Node::id)),
            (None, _) => Holder::Loose,
        }
    }
}

impl Properties {
    /// The edits that turn these properties into `target`. Maps are matched by key, and lists by
    /// [row key](Property::row_key) or content.
    ///
    /// A map or list is rearranged before its entries are edited, so every path is one of `target`. Removals
    /// come last first, so their positions are those of `self`; those of insertions are the target's.
    pub fn diff(&self, target: &Properties) -> Vec<Edit> {
        let mut edits = Vec::new();
        if self != target {
            let (old, new): (Vec<_>, Vec<_>) = (self.fields().collect(), target.fields().collect());
            diff_entries(&old, &new, &mut PropertyPath::default(), &mut edits);
        }
        edits
    }
}

fn diff_entries(old: &[Property<'_>], new: &[Property<'_>], path: &mut PropertyPath, edits: &mut Vec<Edit>) {
    let pairs = align::pairs(old, new);
    let (mut is_kept, mut is_known) = (vec![false; old.len()], vec![false; new.len()]);
    pairs.iter().for_each(|&(from, to, _)| (is_kept[from], is_known[to]) = (true, true));
    let kept: Vec<_> = (0..old.len()).filter(|&at| is_kept[at]).collect();

    edits.extend(
        (0..old.len()).rev().filter(|&at| !is_kept[at]).map(|at| Edit::Remove(path.clone(), at, old[at].into())),
    );
    let moved = pairs.iter().enumerate().filter(|(_, (.., moved))| *moved);
    let moves: Vec<_> = moved.map(|(to, (from, ..))| (kept.partition_point(|at| at < from), to)).collect();
    if !moves.is_empty() {
        edits.push(Edit::Reorder(path.clone(), moves));
    }
    edits.extend((0..new.len()).filter(|&at| !is_known[at]).map(|at| Edit::Insert(path.clone(), at, new[at].into())));

    let (mut repeats, mut counted) = (HashMap::<_, usize>::default(), 0);
    for (from, to, _) in pairs.into_iter().filter(|&(from, to, _)| old[from] != new[to]) {
        let (before, after) = (old[from], new[to]);
        path.push(after.key().map_or(Step::Index(to), |key| {
            new[std::mem::replace(&mut counted, to)..to]
                .iter()
                .for_each(|it| *repeats.entry(it.key()).or_default() += 1);
            Step::Key(key.into(), repeats.get(&Some(key)).copied().unwrap_or(0))
        }));
        match (before.shape(), after.shape()) {
            (Shape::Map, Shape::Map) | (Shape::List, Shape::List) => {
                let (old, new): (Vec<_>, Vec<_>) = (before.children().collect(), after.children().collect());
                diff_entries(&old, &new, path, edits);
            }
            _ => edits.push(Edit::Set(path.clone(), before.into(), after.into())),
        }
        path.pop();
    }
}
