//! Making nodes of a file's own GameObjects, and giving each component to its node.

use butai_scene::ObjectId;
use foldhash::{HashMap, HashMapExt};

use super::hierarchy::{Anchor, Hanging, Hierarchy, Sprout, Tie};
use super::order;
use super::parts::Plain;
use super::record::Addition;
use super::report::WarningKind::{BrokenHierarchy, StrandedAddition, UnplacedAddition};
use crate::class;
use crate::schema::classes;

/// For each component that a GameObject lists: the node, and a rank that follows the list.
type Listers = HashMap<ObjectId, (u32, u32)>;

impl Hierarchy {
    pub fn attach_components(&mut self, mut plain: Vec<Plain>, additions: &[Addition]) {
        let mut listers = Listers::with_capacity(plain.len());
        for object in plain.extract_if(.., |it| it.class_id == class::GAME_OBJECT) {
            self.add_node(object, &mut listers);
        }
        let added = order::ranks(additions.iter().map(|addition| addition.object));
        plain.sort_by_cached_key(|it| {
            let listed = listers.get(&it.id()).map_or(u32::MAX, |(_, rank)| *rank);
            let turn = it.links.owner.map(|_| classes::attaching_turn(it.class_id));
            (listed, added.get(&it.id()).copied().unwrap_or(usize::MAX), turn)
        });

        let mut has_transform = vec![false; self.sprouts.len()];
        for component in plain {
            let (id, line) = (component.id(), component.line());
            let Some(node) = self.owner(&component, listers.remove(&id).map(|(node, _)| node)) else {
                self.loose.push(component.object);
                continue;
            };
            // The Transform stays first, whatever an index says.
            let mut index = added.get(&id).and_then(|&rank| additions[rank].index).map(|index| index.max(1));
            if node >= self.copies && class::is_transform(component.class_id) {
                self.anchors.insert(id, Anchor::Node(node));
                if std::mem::replace(&mut has_transform[node as usize], true) {
                    self.report.broken(line, format!("{} has a second Transform", self.name(node)));
                } else {
                    (self.sprout(node).line, index) = (line, Some(0));
                    self.hanging.push(Hanging { node, father: component.links.parent, listed: component.links.listed });
                }
            }
            if node < self.copies && classes::replaces_inherited(component.class_id) {
                let class = component.object.object_type().class();
                let components = &mut self.sprout(node).components;
                components.retain(|other| other.id().instance().is_none() || other.object_type().class() != class);
            }
            order::insert(&mut self.sprout(node).components, index, component.object);
        }

        for (id, (node, _)) in listers {
            let line = self.sprout(node).object.properties().origin().line();
            self.report
                .broken(line, format!("{} lists the component &{id}, which is not in the file", self.name(node)));
        }
        for node in (self.copies..self.sprouts.len() as u32).filter(|&node| !has_transform[node as usize]) {
            self.broken(node, "has no Transform");
            self.hanging.push(Hanging { node, father: None, listed: Vec::new() });
        }
    }

    fn add_node(&mut self, object: Plain, listers: &mut Listers) {
        let (node, line) = (self.sprouts.len() as u32, object.line());
        self.anchors.insert(object.id(), Anchor::Node(node));
        self.sprouts.push(Sprout::new(object.object, line));
        self.sprout(node).components.reserve_exact(object.links.listed.len());
        for id in object.links.listed {
            if listers.insert(id, (node, listers.len() as u32)).is_some() {
                self.broken(node, &format!("lists the component &{id}, which is listed already"));
            }
        }
    }

    fn owner(&mut self, component: &Plain, lister: Option<u32>) -> Option<u32> {
        let name = |node| self.name(node);
        let (kind, owner, problem) = match self.tie(component.links.owner, lister) {
            Tie::Free => return None,
            Tie::Sound(node) => return Some(node),
            Tie::Unlisted(node) => {
                (BrokenHierarchy, Some(node), format!("belongs to {}, which does not list it", name(node)))
            }
            Tie::OnlyListed(node) => {
                (BrokenHierarchy, Some(node), format!("is listed by {} but does not name it", name(node)))
            }
            Tie::Dangling(id) => (BrokenHierarchy, None, format!("belongs to &{id}, which is not in the file")),
            Tie::Removed(node) => (StrandedAddition, None, format!("was added to {}, which is removed", name(node))),
            Tie::Gone(root) => {
                (StrandedAddition, None, format!("was added to an object that {} no longer has", name(root)))
            }
            Tie::Unknown(root) => {
                let problem = format!("was added to an unreadable part of {}, and is shown on its root", name(root));
                (UnplacedAddition, Some(root), problem)
            }
        };
        let message = format!("the {} &{} {problem}", component.object.object_type().name(), component.id());
        self.report.warn(kind, component.line(), message);
        owner
    }
}
