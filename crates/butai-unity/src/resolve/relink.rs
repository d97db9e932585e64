//! Resolving a file again after some of its objects have come, gone or moved.
//!
//! Only their [`vicinity`](super::vicinity) is read, by the code that reads a whole file. The new scene is that
//! excerpt, with the untouched subtrees of the old one wherever the file's lists name them. Anything unusual, such as a
//! flaw in either hierarchy, is left to a whole resolve.

use std::sync::Arc;

use butai_scene::{AssetId, Node, NodeId, ObjectId, Scene, SceneBuilder, Space};
use foldhash::{HashMap, HashSet};

use super::extent::Extent;
use super::vicinity::{self, written};
use super::{Resolved, Resolver, WarningKind};
use crate::{Document, ObjectChange, class};

/// The result of [`Resolver::relink`].
#[doc(hidden)]
pub struct Relinked {
    /// The whole file.
    pub resolved: Resolved,
    /// The ids outside which both versions of the file are the same, and linked in the same way.
    pub vicinity: HashSet<ObjectId>,
    /// The positions of the nodes whose values, components or children may differ, in the old scene and in the new.
    pub nodes: [Vec<usize>; 2],
}

/// The children of each Transform, or with `None` the roots.
type Lists = HashMap<Option<NodeId>, Vec<ObjectId>>;

/// For runs of old lines, where each starts and how far it has moved.
struct Lines(Vec<(u32, i32)>);

impl Lines {
    fn new([old, new]: [&Document; 2], changes: &[ObjectChange<'_>]) -> Self {
        let starts = changes.iter().map(|change| change.position + usize::from(change.old.is_some()));
        let objects = std::iter::once(0).chain(starts).filter_map(|position| old.objects().nth(position));
        Self(
            objects
                .filter_map(|it| Some((it.line(), new.object(it.id())?.line().wrapping_sub(it.line()) as i32)))
                .collect(),
        )
    }

    fn shift(&self, line: u32) -> i32 {
        self.0[..self.0.partition_point(|(start, _)| *start <= line)].last().map_or(0, |(_, by)| *by)
    }
}

fn has_flaws(file: &Resolved) -> bool {
    use WarningKind::{MissingSource, UnplacedAddition, UnreadableSource};
    file.own_warnings().iter().any(|it| !matches!(it.kind(), MissingSource | UnreadableSource | UnplacedAddition))
}

impl Resolver<'_> {
    /// What the second of `files` resolves to, where `before` is the first's and `changes` lead from that to it. Prefabs
    /// outside the vicinity count as they were for `before`, whose values the result shares.
    ///
    /// With `None`, [resolve the whole file](Self::resolve_document).
    #[doc(hidden)]
    pub fn relink(
        &self,
        before: &Resolved,
        asset: Option<AssetId>,
        files: [&Document; 2],
        changes: &[ObjectChange<'_>],
    ) -> Option<Relinked> {
        if has_flaws(before) || before.holds_own_file() || before.instance_source(ObjectId(0)).is_some() {
            return None;
        }
        let vicinity = vicinity::of(before, files, changes)?;
        let (excerpt, lists) = self.read_vicinity(before.report.path.clone(), asset, files[1], &vicinity)?;
        let is_same_stub = |(stub, node): (&ObjectId, &NodeId)| before.stubs.get(stub).is_none_or(|old| old == node);
        if has_flaws(&excerpt) || !excerpt.stubs.iter().all(is_same_stub) {
            return None;
        }
        let lines = Lines::new(files, changes);
        let (scene, nodes) =
            Merge { before, excerpt: &excerpt, vicinity: &vicinity, lists: &lists, lines: &lines }.scene()?;
        Extent { depth: 0, nodes: scene.nodes().len(), objects: scene.objects().count() }
            .check(self.limits, None)
            .ok()?;

        let mut report = excerpt.report.clone();
        for mut skipped in before.skipped().iter().filter(|it| !vicinity.contains(&it.instance)).cloned() {
            let (by, change) = (lines.shift(skipped.change.line), &mut skipped.change);
            [&mut change.line, &mut change.value_line]
                .into_iter()
                .for_each(|line| *line = line.saturating_add_signed(by));
            report.skipped.push(skipped);
        }
        // These two count the vicinity twice, which is on the safe side.
        report.has_removals |= before.report.has_removals;
        report.copied =
            Some(report.copied + before.report.copied).filter(|copied| *copied <= self.limits.file_bytes)?;
        let kept = before.instances().iter().filter(|(id, _)| !vicinity.contains(id));
        let instances = kept.chain(excerpt.instances()).cloned().collect();
        let stubs = before.stubs.iter().filter(|(id, _)| !vicinity.contains(*id)).chain(&excerpt.stubs);
        let resolved = Resolved::of_file(scene, report, instances, stubs.map(|(id, node)| (*id, *node)).collect());
        Some(Relinked { resolved, vicinity, nodes })
    }

    /// The vicinity as if it were the whole file, and its lists as they really are.
    fn read_vicinity(
        &self,
        path: Arc<str>,
        asset: Option<AssetId>,
        file: &Document,
        vicinity: &HashSet<ObjectId>,
    ) -> Option<(Resolved, Lists)> {
        let needed: Vec<_> = file.objects().map(|object| vicinity.contains(&object.id())).collect();
        let (mut parts, mut lists) = (self.read_parts(path, file, Some(&needed)).ok()?, Lists::default());
        let transforms = parts.plain.iter_mut().filter(|plain| class::is_transform(plain.class_id));
        let children = transforms.map(|plain| (Some(plain.object.id()), &mut plain.links.listed));
        for (holder, list) in children.chain(parts.scene_roots.as_mut().map(|(roots, _)| (None, roots))) {
            lists.insert(holder, list.clone());
            list.retain(|id| vicinity.contains(id));
        }
        Some((self.expand(parts, asset).ok()?, lists))
    }
}

struct Merge<'a> {
    before: &'a Resolved,
    excerpt: &'a Resolved,
    vicinity: &'a HashSet<ObjectId>,
    lists: &'a Lists,
    lines: &'a Lines,
}

/// A node of the excerpt, or a whole subtree of the old scene.
enum Piece<'a> {
    New(Node<'a>),
    Old(Node<'a>),
}

/// The node that an item of a list names.
fn listed(file: &Resolved, id: ObjectId) -> Option<Node<'_>> {
    let own = || file.scene().get(NodeId::own(id))?.node();
    own().or_else(|| file.instance_root(file.stubs.get(&id).map_or(Some(id), |node| node.instance())?))
}

impl<'a> Merge<'a> {
    /// Adds the children of a node of the excerpt to `pending`, last first. `present` are those that it has there.
    fn children(
        &self,
        parent: Option<Node<'a>>,
        present: Vec<Node<'a>>,
        pending: &mut Vec<(Piece<'a>, usize)>,
    ) -> Option<()> {
        let depth = parent.map_or(0, |parent| parent.depth() + 1);
        let transform = parent.and_then(|it| it.components().first()).map(|it| it.id());
        // All the children of an instance are in the excerpt, and so are roots that no list names.
        let Some(list) = self.lists.get(&transform) else {
            pending.extend(present.into_iter().rev().map(|node| (Piece::New(node), depth)));
            return Some(());
        };
        let (mut present, mut last, first) = (present.into_iter(), None::<Node<'a>>, pending.len());
        for &id in list {
            let piece = if self.vicinity.contains(&id) {
                Piece::New(
                    present.next().filter(|node| listed(self.excerpt, id).is_some_and(|it| it.id() == node.id()))?,
                )
            } else {
                // Most follow the same sibling as before, and that is quicker to check than to look up.
                let is_named = |next: &Node<'_>| next.components().first().is_some_and(|it| it.id() == NodeId::own(id));
                let is_child = |old: &Node<'_>| old.parent().map(Node::id) == parent.map(Node::id);
                last = last
                    .and_then(Node::next_sibling)
                    .filter(is_named)
                    .or_else(|| listed(self.before, id).filter(is_child));
                Piece::Old(last?)
            };
            pending.push((piece, depth));
        }
        pending[first..].reverse();
        present.next().is_none().then_some(())
    }

    /// With the positions of the vicinity's nodes, in the old scene and in this.
    fn scene(&self) -> Option<(Scene, [Vec<usize>; 2])> {
        let (old, excerpt, path) = (self.before.scene(), self.excerpt.scene(), self.before.path());
        let (mut scene, mut pending) = (SceneBuilder::new(Space::UNITY), Vec::new());
        let (mut is_kept, shift) = (vec![false; old.nodes().len()], |line| self.lines.shift(line));
        let (mut renewed, mut count) = (Vec::new(), 0);
        scene.reserve(is_kept.len() + excerpt.nodes().len());
        self.children(None, excerpt.roots().collect(), &mut pending)?;
        while let Some((piece, depth)) = pending.pop() {
            match piece {
                Piece::New(node) => {
                    renewed.push(count);
                    count += 1;
                    scene.add_node(depth, node.object().clone(), node.components().into(), node.instance().cloned());
                    self.children(Some(node), node.children().collect(), &mut pending)?;
                }
                Piece::Old(top) => {
                    count += top.subtree().len();
                    for node in top.subtree() {
                        if std::mem::replace(&mut is_kept[node.position()], true) {
                            return None;
                        }
                        scene.add_shifted(depth + node.depth() - top.depth(), node, path, &shift);
                    }
                }
            }
        }
        if !old.nodes().all(|node| is_kept[node.position()] != self.vicinity.contains(&written(node))) {
            return None;
        }
        let mut loose = excerpt.loose_objects().map(|it| it.object());
        for object in old.loose_objects().map(|it| it.object()) {
            scene.add_loose(match self.vicinity.contains(&object.id().object()) {
                true => loose.next().filter(|new| new.id() == object.id())?.clone(),
                false => object.shifted(path, &shift),
            });
        }
        let replaced = (0..is_kept.len()).filter(|&at| !is_kept[at]).collect();
        loose.next().is_none().then(|| (scene.finish(), [replaced, renewed]))
    }
}
