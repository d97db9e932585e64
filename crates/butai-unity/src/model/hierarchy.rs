//! Which GameObjects a model's nodes become, under which names and in which order.

use butai_scene::natural_order;
use foldhash::{HashMap, HashSet};

use super::placement::{Conversion, Placement};
use super::settings::Settings;

/// One GameObject to be.
pub(super) struct Part<'a> {
    pub node: &'a ufbx::Node,
    pub name: String,
    pub depth: usize,
    pub parent: Option<usize>,
    pub placement: Placement,
    pub is_visible: bool,
}

/// The root, then the other parts in the order of an unfolded hierarchy window.
pub(super) fn parts<'a>(file: &'a ufbx::Scene, settings: &Settings, conversion: &Conversion) -> Vec<Part<'a>> {
    let names = names(file, settings);
    let name = |node: &ufbx::Node| &names[node.element.typed_id as usize];
    let mut parts: Vec<Part> = Vec::with_capacity(file.nodes.len());
    let mut pending = vec![(root(file, settings), None::<usize>)];
    while let Some((node, parent)) = pending.pop() {
        let mut children: Vec<&ufbx::Node> = node.children.into_iter().collect();
        if settings.sort_by_name {
            children.sort_by(|a, b| natural_order(name(a), name(b)));
        }
        pending.extend(children.into_iter().rev().map(|child| (child, Some(parts.len()))));
        let inherits = node.element.props.find_prop("Visibility Inheritance").is_none_or(|it| it.value_int != 0);
        parts.push(Part {
            node,
            name: name(node).clone(),
            depth: parent.map_or(0, |parent| parts[parent].depth + 1),
            parent,
            placement: if node.is_root { Placement::IDENTITY } else { conversion.place(node) },
            is_visible: node.visible && parent.is_none_or(|parent| !inherits || parts[parent].is_visible),
        });
    }
    parts
}

/// A sole top node becomes the root, unless it is a bone: by its type, or because a skin uses it.
fn root<'a>(file: &'a ufbx::Scene, settings: &Settings) -> &'a ufbx::Node {
    let is_bone = |node: &ufbx::Node| {
        let mut bones = file.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_deref());
        node.bone.is_some() || bones.any(|bone| std::ptr::eq(bone, node))
    };
    match &*file.root_node.children {
        [top] if !settings.preserve_hierarchy && !settings.has_extra_root && !is_bone(top) => top,
        _ => &file.root_node,
    }
}

/// Gives each of several equal names but the first a number.
#[derive(Default)]
pub(super) struct Distinct {
    taken: HashSet<String>,
    last_number: HashMap<String, usize>,
}

impl Distinct {
    pub fn name(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.clone()) {
            let number = self.last_number.entry(wanted.to_owned()).or_default();
            *number += 1;
            name = format!("{wanted} {number}");
        }
        name
    }
}

/// The name of each of the file's nodes. Ids that hash names need them to differ throughout the model, and ids
/// that hash paths only among siblings. All siblings are named before any of their children.
fn names(file: &ufbx::Scene, settings: &Settings) -> Vec<String> {
    let mut names = vec![String::new(); file.nodes.len()];
    let mut scopes: HashMap<u32, Distinct> = HashMap::default();
    for node in walk(file, |_| ()) {
        let scope = if settings.hashes_paths { node.element.typed_id } else { 0 };
        for child in &node.children {
            names[child.element.typed_id as usize] = scopes.entry(scope).or_default().name(&child.element.name);
        }
    }
    names
}

/// Parents first, and siblings by `key` and then in the file's order.
pub(super) fn walk<K: Ord>(file: &ufbx::Scene, key: impl Fn(&ufbx::Node) -> K) -> Vec<&ufbx::Node> {
    let (mut nodes, mut pending) = (Vec::new(), vec![&*file.root_node]);
    while let Some(node) = pending.pop() {
        let start = pending.len();
        pending.extend(&node.children);
        pending[start..].sort_by_key(|child| key(child));
        pending[start..].reverse();
        nodes.push(node);
    }
    nodes
}
