//! Giving each node its parent and its place among its siblings.

use butai_scene::ObjectId;
use foldhash::HashMap;

use super::hierarchy::{Hanging, Hierarchy, Tie};
use super::order;
use super::record::Addition;
use super::report::WarningKind::{BrokenHierarchy, StrandedAddition, UnplacedAddition};

impl Hierarchy {
    /// Returns the nodes that have no parent, in file order.
    pub fn attach_children(&mut self, additions: &[Addition]) -> Vec<u32> {
        let mut hanging = std::mem::take(&mut self.hanging);
        hanging.sort_by_key(|it| self.sprouts[it.node as usize].line);
        let listers = self.listers(&hanging);
        for it in &hanging {
            self.sprout(it.node).parent = self.parent(it, listers.get(&it.node).map(|(parent, _)| *parent));
        }
        self.break_cycles(&hanging);

        let nodes = hanging.into_iter().map(|it| it.node);
        let (mut children, roots): (Vec<u32>, _) = nodes.partition(|&it| self.sprouts[it as usize].parent.is_some());
        let added = order::ranks(additions.iter().map(|addition| self.node(addition.object)));
        children.sort_by_cached_key(|&child| match (listers.get(&child), &self.sprouts[child as usize]) {
            (Some(&(parent, rank)), sprout) if sprout.parent == Some(parent) => (rank, 0),
            (_, sprout) => (added.get(&Some(child)).copied().unwrap_or(usize::MAX), order::root_order(sprout)),
        });
        for child in children {
            let index = added.get(&Some(child)).and_then(|&rank| additions[rank].index);
            if let Some(parent) = self.sprout(child).parent {
                order::insert(&mut self.sprout(parent).children, index, child);
            }
        }
        roots
    }

    /// For each node that a Transform lists: the lister, and the position in its list.
    fn listers(&mut self, hanging: &[Hanging]) -> HashMap<u32, (u32, usize)> {
        let mut listers = HashMap::default();
        for parent in hanging {
            for (rank, &id) in parent.listed.iter().enumerate() {
                let problem = match self.node(id) {
                    None => format!("lists the child &{id}, which is not in the file"),
                    Some(child) if self.sprout(child).line == 0 => {
                        format!("lists the child {}, which lies inside a prefab instance", self.name(child))
                    }
                    Some(child) if listers.insert(child, (parent.node, rank)).is_some() => {
                        format!("lists the child {}, which is listed already", self.name(child))
                    }
                    Some(_) => continue,
                };
                self.broken(parent.node, &problem);
            }
        }
        listers
    }

    fn parent(&mut self, child: &Hanging, lister: Option<u32>) -> Option<u32> {
        let name = |node| self.name(node);
        let astray = |part, root| format!("was added to {part} part of {}, and is shown under its root", name(root));
        let (kind, parent, problem) = match self.tie(child.father, lister) {
            Tie::Free => return None,
            Tie::Sound(node) => return Some(node),
            Tie::Unlisted(node) => {
                (BrokenHierarchy, Some(node), format!("has the parent {}, which does not list it", name(node)))
            }
            Tie::OnlyListed(node) => {
                (BrokenHierarchy, Some(node), format!("is listed by {} but does not name it as its parent", name(node)))
            }
            Tie::Dangling(id) => (BrokenHierarchy, None, format!("has the parent &{id}, which is not in the file")),
            Tie::Removed(node) => {
                (StrandedAddition, Some(node), format!("was added to {}, and is removed with it", name(node)))
            }
            Tie::Gone(root) => (StrandedAddition, Some(root), astray("a vanished", root)),
            Tie::Unknown(root) => (UnplacedAddition, Some(root), astray("an unreadable", root)),
        };
        self.report.warn(kind, self.sprouts[child.node as usize].line, format!("{} {problem}", self.name(child.node)));
        parent
    }

    /// Takes the parent from one node on each cycle of parents.
    fn break_cycles(&mut self, hanging: &[Hanging]) {
        let mut walks = vec![0; self.sprouts.len()];
        for (walk, start) in (1u32..).zip(hanging) {
            let mut at = Some(start.node);
            while let Some(node) = at.filter(|&node| walks[node as usize] == 0) {
                walks[node as usize] = walk;
                at = self.sprout(node).parent;
            }
            let met = at.filter(|&node| walks[node as usize] == walk);
            // An instance has no cycle inside, so this file made at least one of the links.
            let mut cycle = std::iter::successors(met, |&node| self.sprouts[node as usize].parent);
            if let Some(node) = cycle.find(|&node| self.sprouts[node as usize].line != 0) {
                self.sprout(node).parent = None;
                self.broken(node, "is its own ancestor, and is shown as a root");
            }
        }
    }

    /// Puts the roots that are `listed` first, in that order, and the others by their `m_RootOrder`.
    pub fn sort_roots(&self, roots: &mut [u32], listed: &[ObjectId]) {
        let ranks = order::ranks(listed.iter().map(|&id| self.node(id)));
        roots.sort_by_cached_key(|&root| match ranks.get(&Some(root)) {
            Some(&rank) => (rank, 0),
            None => (usize::MAX, order::root_order(&self.sprouts[root as usize])),
        });
    }

    /// Compares the roots with those that a scene lists on `line`.
    pub fn check_roots(&mut self, roots: &[u32], listed: &[ObjectId], line: u32) {
        let mut is_listed = vec![false; self.sprouts.len()];
        for &id in listed {
            let problem = match self.node(id) {
                None => format!("&{id}, which is not in the file"),
                Some(node) if self.sprout(node).parent.is_some() => format!("{}, which has a parent", self.name(node)),
                Some(node) if std::mem::replace(&mut is_listed[node as usize], true) => {
                    format!("{} twice", self.name(node))
                }
                Some(_) => continue,
            };
            self.report.broken(line, format!("the scene's roots list {problem}"));
        }
        for &root in roots.iter().filter(|&&root| !is_listed[root as usize]) {
            self.report.broken(line, format!("the scene's roots do not list {}", self.name(root)));
        }
    }
}
