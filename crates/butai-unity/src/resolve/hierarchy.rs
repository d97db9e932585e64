//! Attaching components to nodes and nodes to parents.
//!
//! Unity writes each link from both ends. Where the ends disagree, the component's or child's own word
//! counts, and the other end only gives the order.

use butai_scene::{Object, ObjectId, Scene, SceneBuilder, Space};
use foldhash::{HashMap, HashMapExt};

use super::expand::Sprout;
use super::order;
use super::parts::Plain;
use super::report::{Report, WarningKind};
use crate::class;
use crate::prefab::{Addition, InstanceRecord};

/// The node that an id of the file leads to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Anchor {
    Node(u32),
    /// A stub whose object the source no longer has, with the root of its instance.
    Gone(u32),
    /// A stub whose object lies in one of several placeholders, with the root of its instance.
    Unknown(u32),
}

impl Anchor {
    fn node(self) -> u32 {
        let (Self::Node(node) | Self::Gone(node) | Self::Unknown(node)) = self;
        node
    }
}

/// A node that the file itself hangs somewhere.
struct Hanging {
    node: u32,
    father: Option<ObjectId>,
    line: u32,
}

pub(super) struct Hierarchy {
    /// The copies that instances made come first, then the file's own nodes.
    sprouts: Vec<Sprout>,
    copies: u32,
    /// GameObjects, Transforms and stubs.
    anchors: HashMap<ObjectId, Anchor>,
    loose: Vec<Object>,
    report: Report,
}

impl Hierarchy {
    pub fn new(sprouts: Vec<Sprout>, anchors: HashMap<ObjectId, Anchor>, report: Report) -> Self {
        Self { copies: sprouts.len() as u32, sprouts, anchors, loose: Vec::new(), report }
    }

    /// `instances` pairs each record with its root among the sprouts.
    pub fn link(
        mut self,
        plain: Vec<Plain>,
        instances: &[(u32, InstanceRecord)],
        scene_roots: Option<(Vec<ObjectId>, u32)>,
        prefab_root: Option<ObjectId>,
    ) -> (Scene, Report) {
        let additions: Vec<Addition> = instances.iter().flat_map(|(_, record)| &record.additions).copied().collect();
        let (mut hanging, lists) = self.attach_components(plain, &additions);
        for (root, record) in instances {
            self.anchors.insert(record.id, Anchor::Node(*root));
            hanging.push(Hanging { node: *root, father: record.parent, line: record.source_line });
        }
        hanging.sort_by_key(|it| it.line);
        let mut roots = self.attach_children(&hanging, lists, &additions);
        self.break_cycles(&hanging, &mut roots);

        order::by_root_order(&mut roots, &self.sprouts);
        let listed = scene_roots.as_ref().map_or(prefab_root.as_slice(), |(ids, _)| ids);
        let ranks = order::ranks(listed.iter().filter_map(|id| Some(self.anchors.get(id)?.node())));
        roots.sort_by_key(|root| ranks.get(root).copied().unwrap_or(usize::MAX));
        if let Some((ids, line)) = &scene_roots {
            self.check_roots(ids, *line, &roots, &ranks);
        }
        self.finish(roots)
    }

    fn name(&self, node: u32) -> String {
        format!("`{}`", self.sprouts[node as usize].object.name())
    }

    /// Returns the file's own nodes, and the children that each of their Transforms lists.
    fn attach_components(&mut self, plain: Vec<Plain>, additions: &[Addition]) -> (Vec<Hanging>, Vec<Vec<ObjectId>>) {
        let (mut hanging, mut listers, mut components) = (Vec::new(), HashMap::with_capacity(plain.len()), Vec::new());
        let mut order = 0;
        for object in plain {
            if object.class_id != class::GAME_OBJECT {
                components.push(object);
                continue;
            }
            let (node, line) = (self.sprouts.len() as u32, object.line());
            self.anchors.insert(object.id(), Anchor::Node(node));
            self.sprouts.push(Sprout::new(object.object));
            self.sprouts[node as usize].components.reserve_exact(object.links.listed.len());
            hanging.push(Hanging { node, father: None, line });
            for id in object.links.listed {
                order += 1;
                if listers.insert(id, (node, order)).is_some() {
                    self.report.broken(
                        line,
                        format!("{} lists the component &{id}, which is listed already", self.name(node)),
                    );
                }
            }
        }
        let added = order::ranks(additions.iter().map(|addition| addition.object));
        components.sort_by_cached_key(|it| {
            (
                listers.get(&it.id()).map_or(u32::MAX, |(_, order)| *order),
                added.get(&it.id()).copied().unwrap_or(usize::MAX),
            )
        });

        let mut lists: Vec<Option<Vec<ObjectId>>> = vec![None; hanging.len()];
        for component in components {
            let Some(node) = self.owner(&component, listers.remove(&component.id()).map(|(node, _)| node)) else {
                self.loose.push(component.object);
                continue;
            };
            if let Some(own) = node.checked_sub(self.copies).filter(|_| class::is_transform(component.class_id)) {
                self.anchors.insert(component.id(), Anchor::Node(node));
                let (own, line) = (own as usize, component.line());
                if lists[own].is_some() {
                    self.report.broken(line, format!("{} has a second Transform", self.name(node)));
                } else {
                    hanging[own] = Hanging { node, father: component.links.father, line };
                    lists[own] = Some(component.links.listed);
                }
            }
            let index = added.get(&component.object.id().object()).and_then(|&rank| additions[rank].index);
            order::insert(&mut self.sprouts[node as usize].components, index, component.object);
        }
        for (id, (node, _)) in listers {
            let message = format!("{} lists the component &{id}, which is not in the file", self.name(node));
            self.report.broken(hanging[(node - self.copies) as usize].line, message);
        }
        for (own, _) in hanging.iter().zip(&lists).filter(|(_, list)| list.is_none()) {
            self.report.broken(own.line, format!("{} has no Transform", self.name(own.node)));
        }
        (hanging, lists.into_iter().map(Option::unwrap_or_default).collect())
    }

    fn owner(&mut self, component: &Plain, lister: Option<u32>) -> Option<u32> {
        let claimed = component.links.owner.map(|id| (id, self.anchors.get(&id).copied()));
        let (kind, problem, owner) = match (claimed, lister) {
            (None, None) => return None,
            (Some((_, Some(Anchor::Node(node)))), _) if lister == Some(node) => return lister,
            (Some((_, Some(Anchor::Node(node)))), None) if node < self.copies => return Some(node),
            (Some((_, Some(Anchor::Node(node)))), _) => (
                WarningKind::BrokenHierarchy,
                format!("belongs to {}, which does not list it", self.name(node)),
                Some(node),
            ),
            (_, Some(node)) => {
                (WarningKind::BrokenHierarchy, format!("is listed by {} but does not name it", self.name(node)), lister)
            }
            (Some((id, None)), None) => {
                (WarningKind::BrokenHierarchy, format!("belongs to &{id}, which is not in the file"), None)
            }
            (Some((_, Some(Anchor::Gone(root)))), None) => (
                WarningKind::StrandedAddition,
                format!("was added to an object that {} no longer has", self.name(root)),
                None,
            ),
            (Some((_, Some(Anchor::Unknown(root)))), None) => {
                let problem =
                    format!("was added to an unreadable part of {}, and is shown on its root", self.name(root));
                (WarningKind::StrandedAddition, problem, Some(root))
            }
        };
        let message = format!("the {} &{} {problem}", component.object.object_type().name(), component.id());
        self.report.warn(kind, component.line(), message);
        owner
    }

    /// Returns the nodes that have no parent.
    fn attach_children(&mut self, hanging: &[Hanging], lists: Vec<Vec<ObjectId>>, additions: &[Addition]) -> Vec<u32> {
        let lines: HashMap<u32, u32> = hanging.iter().map(|it| (it.node, it.line)).collect();
        let mut listers: HashMap<u32, (u32, usize)> = HashMap::with_capacity(hanging.len());
        for (parent, list) in (self.copies..).zip(lists) {
            for (rank, id) in list.into_iter().enumerate() {
                let problem = match self.anchors.get(&id).map(|anchor| anchor.node()) {
                    None => format!("the child &{id}, which is not in the file"),
                    Some(child) if listers.insert(child, (parent, rank)).is_some() => {
                        format!("the child {}, which is listed already", self.name(child))
                    }
                    Some(_) => continue,
                };
                self.report.broken(lines[&parent], format!("{} lists {problem}", self.name(parent)));
            }
        }

        let (mut roots, mut children) = (Vec::new(), Vec::new());
        for it in hanging {
            let parent = self.parent(it, listers.get(&it.node).map(|(parent, _)| *parent));
            self.sprouts[it.node as usize].parent = parent;
            if parent.is_some() { children.push(it.node) } else { roots.push(it.node) }
        }
        let listed = |addition: &Addition| self.anchors.get(&addition.object).map_or(u32::MAX, |anchor| anchor.node());
        let added = order::ranks(additions.iter().map(listed));
        let rank = |child: u32, sprouts: &[Sprout]| match listers.get(&child) {
            Some(&(parent, rank)) if sprouts[child as usize].parent == Some(parent) => (rank, 0),
            _ => (added.get(&child).copied().unwrap_or(usize::MAX), order::root_order(&sprouts[child as usize])),
        };
        children.sort_by_cached_key(|&child| rank(child, &self.sprouts));
        // An index counts the siblings that are left.
        for node in 0..self.copies as usize {
            let mut kept = std::mem::take(&mut self.sprouts[node].children);
            kept.retain(|&child| !self.sprouts[child as usize].is_removed);
            self.sprouts[node].children = kept;
        }
        for child in children {
            let index = added.get(&child).and_then(|&rank| additions[rank].index);
            if let Some(parent) = self.sprouts[child as usize].parent {
                order::insert(&mut self.sprouts[parent as usize].children, index, child);
            }
        }
        roots
    }

    fn parent(&mut self, child: &Hanging, lister: Option<u32>) -> Option<u32> {
        let claimed = child.father.map(|id| (id, self.anchors.get(&id).copied()));
        let (kind, problem, parent) = match (claimed, lister) {
            (None, None) => return None,
            (Some((_, Some(Anchor::Node(node)))), _) if lister == Some(node) => return lister,
            (Some((_, Some(Anchor::Node(node)))), None) if self.sprouts[node as usize].is_removed => (
                WarningKind::StrandedAddition,
                format!("was added to {}, which is removed", self.name(node)),
                Some(node),
            ),
            (Some((_, Some(Anchor::Node(node)))), None) if node < self.copies => return Some(node),
            (Some((_, Some(Anchor::Node(node)))), _) => (
                WarningKind::BrokenHierarchy,
                format!("has the parent {}, which does not list it", self.name(node)),
                Some(node),
            ),
            (_, Some(node)) => (
                WarningKind::BrokenHierarchy,
                format!("is listed by {} but does not name it as its parent", self.name(node)),
                lister,
            ),
            (Some((id, None)), None) => {
                (WarningKind::BrokenHierarchy, format!("has the parent &{id}, which is not in the file"), None)
            }
            (Some((_, Some(anchor @ (Anchor::Gone(root) | Anchor::Unknown(root))))), None) => {
                let part = if anchor == Anchor::Gone(root) { "a vanished" } else { "an unreadable" };
                let problem = format!("was added to {part} part of {}, and is shown under its root", self.name(root));
                (WarningKind::StrandedAddition, problem, Some(root))
            }
        };
        self.report.warn(kind, child.line, format!("{} {problem}", self.name(child.node)));
        parent
    }

    /// Makes a root of one node on each cycle of parents.
    fn break_cycles(&mut self, hanging: &[Hanging], roots: &mut Vec<u32>) {
        let lines: HashMap<u32, u32> = hanging.iter().map(|it| (it.node, it.line)).collect();
        let mut walks = vec![0; self.sprouts.len()];
        for (walk, start) in (1u32..).zip(hanging) {
            let mut at = Some(start.node);
            while let Some(node) = at.filter(|&node| walks[node as usize] == 0) {
                walks[node as usize] = walk;
                at = self.sprouts[node as usize].parent;
            }
            let Some(met) = at.filter(|&node| walks[node as usize] == walk) else { continue };
            let mut cycle = std::iter::successors(Some(met), |&node| self.sprouts[node as usize].parent);
            let Some((node, line)) = cycle.find_map(|node| Some((node, *lines.get(&node)?))) else { continue };
            if let Some(parent) = self.sprouts[node as usize].parent.take() {
                self.sprouts[parent as usize].children.retain(|&child| child != node);
            }
            self.report.broken(line, format!("{} is its own ancestor, and is shown as a root", self.name(node)));
            roots.push(node);
        }
    }

    fn check_roots(&mut self, ids: &[ObjectId], line: u32, roots: &[u32], ranks: &HashMap<u32, usize>) {
        for (rank, id) in ids.iter().enumerate() {
            let problem = match self.anchors.get(id).map(|anchor| anchor.node()) {
                None => format!("&{id}, which is not in the file"),
                Some(node) if self.sprouts[node as usize].parent.is_some() => {
                    format!("{}, which has a parent", self.name(node))
                }
                Some(node) if ranks.get(&node).is_some_and(|&first| first < rank) => {
                    format!("{} twice", self.name(node))
                }
                Some(_) => continue,
            };
            self.report.broken(line, format!("the scene's roots list {problem}"));
        }
        for &root in roots.iter().filter(|root| !ranks.contains_key(root)) {
            self.report.broken(line, format!("the scene's roots do not list {}", self.name(root)));
        }
    }

    fn finish(self, roots: Vec<u32>) -> (Scene, Report) {
        let mut sprouts: Vec<_> = self.sprouts.into_iter().map(Some).collect();
        let mut scene = SceneBuilder::new(Space::UNITY);
        let mut pending: Vec<_> = roots.into_iter().rev().map(|root| (root, 0)).collect();
        while let Some((node, depth)) = pending.pop() {
            if let Some(sprout) = sprouts[node as usize].take() {
                pending.extend(sprout.children.into_iter().rev().map(|child| (child, depth + 1)));
                scene.add_node(depth, sprout.object, sprout.components, sprout.instance);
            }
        }
        self.loose.into_iter().for_each(|object| scene.add_loose(object));
        (scene.finish(), self.report)
    }
}
