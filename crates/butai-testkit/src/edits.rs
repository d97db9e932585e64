//! Random edits to real scenes and prefabs, made on the text alone so that they share no code with the product.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::yaml;

/// One edit as a person would make it in Unity. Nodes are named by their Transform.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Edit {
    /// Sets a top-level scalar, such as a name.
    Value {
        object: i64,
        key: String,
        value: String,
    },
    /// Sets one axis of a Transform's position.
    Position {
        node: i64,
        axis: char,
        value: u32,
    },
    /// Appends a GameObject `id` with the Transform `id + 1`.
    AddChild {
        parent: i64,
        id: i64,
    },
    AddComponent {
        owner: i64,
        id: i64,
    },
    /// Deletes a node, given with every object of its subtree.
    Delete {
        node: i64,
        objects: Vec<i64>,
    },
    Reparent {
        node: i64,
        parent: i64,
    },
    Swap {
        parent: i64,
        children: [i64; 2],
    },
    AddOverride {
        instance: i64,
        path: String,
    },
    ChangeOverride {
        instance: i64,
        nth: usize,
        value: u32,
    },
}

#[derive(Clone)]
struct Object {
    id: i64,
    /// With its header.
    lines: Vec<String>,
}

/// A scene or prefab that can be edited.
#[derive(Clone)]
pub struct Editable {
    preamble: Vec<String>,
    objects: Vec<Object>,
    newline: &'static str,
}

fn id_in(line: &str) -> Option<i64> {
    line.split_once("{fileID: ")?.1.split_once('}')?.0.parse().ok()
}

impl Object {
    fn is(&self, class_ids: &[u32]) -> bool {
        !self.lines[0].ends_with("stripped")
            && class_ids.iter().any(|id| self.lines[0].starts_with(&format!("--- !u!{id} ")))
    }

    fn line(&self, key: &str) -> Option<usize> {
        self.lines.iter().position(|line| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
    }

    fn link(&self, key: &str) -> i64 {
        self.line(key).and_then(|at| id_in(&self.lines[at])).unwrap_or(0)
    }

    /// The lines of the items under `key`, which is given with its indent.
    fn items(&self, key: &str) -> std::ops::Range<usize> {
        let first = self.line(key).map_or(self.lines.len(), |at| at + 1);
        let indent = &key[..key.len() - key.trim_start().len()];
        let is_inside = |line: &&String| {
            line.strip_prefix(indent).is_none_or(|rest| rest.starts_with(['-', ' '])) && !line.starts_with("  m_")
        };
        first..first + self.lines[first..].iter().take_while(is_inside).count()
    }

    fn listed(&self, key: &str) -> Vec<i64> {
        self.lines[self.items(key)].iter().filter_map(|line| id_in(line)).collect()
    }

    fn edit_list(&mut self, key: &str, change: impl FnOnce(&mut Vec<String>)) {
        let span = self.items(key);
        let mut items: Vec<_> = self.lines.drain(span.clone()).collect();
        change(&mut items);
        self.lines[span.start - 1] = format!("{key}:{}", if items.is_empty() { " []" } else { "" });
        self.lines.splice(span.start..span.start, items);
    }

    /// The `value:` lines of the overrides that are whole numbers outside any array or rotation.
    fn plain_overrides(&self) -> Vec<usize> {
        let is_plain = |at: &usize| {
            let (path, value) = (&self.lines[at - 1], self.lines[*at].strip_prefix("      value: "));
            value.is_some_and(|it| it.parse::<u32>().is_ok())
                && (path.contains(": m_LocalPosition.") || path.contains(": m_SizeDelta."))
        };
        (1..self.lines.len()).filter(is_plain).collect()
    }
}

const CHILDREN: &str = "  m_Children";
const COMPONENTS: &str = "  m_Component";
const OVERRIDES: &str = "    m_Modifications";
const TRANSFORMS: [u32; 2] = [4, 224];

impl Editable {
    /// Splits a file into objects. It is `None` unless [`text`](Self::text) gives the same bytes back.
    pub fn parse(text: &str) -> Option<Self> {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut file = Self { preamble: Vec::new(), objects: Vec::new(), newline };
        for line in text.lines() {
            if line.starts_with("--- !u!") {
                file.objects
                    .push(Object { id: line.split_once('&')?.1.split(' ').next()?.parse().ok()?, lines: Vec::new() });
            }
            file.objects.last_mut().map_or(&mut file.preamble, |object| &mut object.lines).push(line.into());
        }
        (!file.objects.is_empty() && file.text() == text).then_some(file)
    }

    /// The whole file.
    pub fn text(&self) -> String {
        let lines = self.preamble.iter().chain(self.objects.iter().flat_map(|object| &object.lines));
        lines.flat_map(|line| [line.as_str(), self.newline]).collect()
    }

    /// Each object's text by its id, which compares files whatever the order of their objects.
    pub fn by_id(&self) -> BTreeMap<i64, String> {
        self.objects.iter().map(|object| (object.id, object.lines.join("\n"))).collect()
    }

    fn get(&self, id: i64) -> Option<&Object> {
        self.objects.iter().find(|object| object.id == id)
    }

    fn get_mut(&mut self, id: i64) -> &mut Object {
        self.objects.iter_mut().find(|object| object.id == id).expect("edits are disjoint")
    }

    /// A copy with `edits` made.
    pub fn with(&self, edits: &[Edit]) -> Self {
        let mut edited = self.clone();
        edits.iter().for_each(|edit| edited.apply(edit));
        edited
    }

    fn apply(&mut self, edit: &Edit) {
        let child = |id: i64| format!("  - {{fileID: {id}}}");
        match edit {
            Edit::Value { object, key, value } => self.set(*object, key, |_| value.clone()),
            Edit::Position { node, axis, value } => self.set(*node, "  m_LocalPosition", |old| {
                let part = |part: &str| if part.starts_with(*axis) { format!("{axis}: {value}") } else { part.into() };
                format!("{{{}}}", old.trim_matches(['{', '}']).split(", ").map(part).collect::<Vec<_>>().join(", "))
            }),
            Edit::AddChild { parent, id } => {
                self.get_mut(*parent).edit_list(CHILDREN, |items| items.push(child(id + 1)));
                self.insert(&yaml::node(*id, &format!("Added {id}"), *parent, &[], &[]));
            }
            Edit::AddComponent { owner, id } => {
                self.get_mut(*owner)
                    .edit_list(COMPONENTS, |items| items.push(format!("  - component: {{fileID: {id}}}")));
                self.insert(&yaml::script(*id, *owner, *id as u32, "speed: 1"));
            }
            Edit::Delete { node, objects } => {
                self.detach(*node);
                self.objects.retain(|object| !objects.contains(&object.id));
            }
            Edit::Reparent { node, parent } => {
                self.detach(*node);
                self.get_mut(*parent).edit_list(CHILDREN, |items| items.push(child(*node)));
                self.set(*node, "  m_Father", |_| format!("{{fileID: {parent}}}"));
            }
            Edit::Swap { parent, children } => self.get_mut(*parent).edit_list(CHILDREN, |items| {
                let [a, b] = children
                    .map(|id| items.iter().position(|item| id_in(item) == Some(id)).expect("edits are disjoint"));
                items.swap(a, b);
            }),
            Edit::AddOverride { instance, path } => self.get_mut(*instance).edit_list(OVERRIDES, |items| {
                let target =
                    items.iter().take_while(|line| !line.contains("propertyPath:")).cloned().collect::<Vec<_>>();
                let rest = [&format!("propertyPath: {path}"), "value: 7", "objectReference: {fileID: 0}"]
                    .map(|it| format!("      {it}"));
                items.extend(target.into_iter().chain(rest));
            }),
            Edit::ChangeOverride { instance, nth, value } => {
                let instance = self.get_mut(*instance);
                let at = instance.plain_overrides()[*nth];
                instance.lines[at] = format!("      value: {value}");
            }
        }
    }

    fn set(&mut self, object: i64, key: &str, value: impl FnOnce(&str) -> String) {
        let object = self.get_mut(object);
        let at = object.line(key).expect("the edit was made for this file");
        object.lines[at] = format!("{key}: {}", value(object.lines[at][key.len() + 1..].trim()));
    }

    fn detach(&mut self, node: i64) {
        let parent = self.get_mut(node).link("  m_Father");
        self.get_mut(parent).edit_list(CHILDREN, |items| items.retain(|item| id_in(item) != Some(node)));
    }

    /// A scene stays sorted by id.
    fn insert(&mut self, text: &str) {
        let is_sorted = self.objects.is_sorted_by_key(|object| object.id);
        self.objects.extend(Self::parse(text).expect("made-up objects parse").objects);
        if is_sorted {
            self.objects.sort_by_key(|object| object.id);
        }
    }

    /// Up to `count` edits that have nothing to do with one another, so any of them can be made, in any order.
    pub fn disjoint_edits(&self, random: &mut Rng, count: usize) -> Vec<Edit> {
        let mut planner =
            Planner { file: self, random, needed: BTreeSet::new(), deleted: BTreeSet::new(), changed: BTreeSet::new() };
        (0..count * 30).filter_map(|_| planner.edit()).take(count).collect()
    }
}

struct Planner<'a> {
    file: &'a Editable,
    random: &'a mut Rng,
    /// The objects that earlier edits rely on, and those that they delete.
    needed: BTreeSet<i64>,
    deleted: BTreeSet<i64>,
    /// What earlier edits change, by object.
    changed: BTreeSet<(i64, String)>,
}

impl<'a> Planner<'a> {
    fn pick(&mut self, class_ids: &[u32]) -> Option<&'a Object> {
        let fits = |object: &&Object| object.is(class_ids) && !self.deleted.contains(&object.id);
        self.random.choice(self.file.objects.iter().filter(fits).collect::<Vec<_>>())
    }

    fn claim(&mut self, claims: &[(i64, &str)]) -> Option<()> {
        let is_free =
            |&(id, what): &(i64, &str)| !self.deleted.contains(&id) && !self.changed.contains(&(id, what.into()));
        claims.iter().all(is_free).then(|| {
            self.needed.extend(claims.iter().map(|(id, _)| *id));
            self.changed
                .extend(claims.iter().filter(|(_, what)| !what.is_empty()).map(|&(id, what)| (id, what.into())));
        })
    }

    fn edit(&mut self) -> Option<Edit> {
        let (id, value) = (self.random.i64(3_000_000_000..4_000_000_000) * 2, self.random.u32(70_000..80_000));
        let node = self.pick(&TRANSFORMS).filter(|node| node.line(CHILDREN).is_some());
        match self.random.u32(0..10) {
            0 => {
                let object = self
                    .pick(&[1])
                    .filter(|it| it.line("  m_Name").is_some_and(|at| it.lines[at + 1].starts_with("  m_")))?;
                self.claim(&[(object.id, "name")])?;
                Some(Edit::Value { object: object.id, key: "  m_Name".into(), value: format!("Renamed {value}") })
            }
            1 => {
                let object = self.pick(&[20, 23, 54, 65, 108, 114, 212])?;
                let numbers = object
                    .lines
                    .iter()
                    .filter_map(|line| line.split_once(": ").filter(|(_, it)| it.parse::<f32>().is_ok()));
                let is_plain = |key: &&str| {
                    key.strip_prefix("  ")
                        .is_some_and(|it| it.starts_with(char::is_alphabetic) && it != "serializedVersion")
                };
                let key = self.random.choice(numbers.map(|(key, _)| key).filter(is_plain).collect::<Vec<_>>())?;
                self.claim(&[(object.id, key)])?;
                Some(Edit::Value { object: object.id, key: key.into(), value: value.to_string() })
            }
            2 => {
                let (node, axis) = (node?.id, self.random.choice(['x', 'y', 'z'])?);
                self.claim(&[(node, &axis.to_string())]).map(|()| Edit::Position { node, axis, value })
            }
            3 => self.claim(&[(node?.id, "")]).and(Some(Edit::AddChild { parent: node?.id, id })),
            4 => {
                let owner = self.pick(&[1])?.id;
                self.claim(&[(owner, "")]).map(|()| Edit::AddComponent { owner, id })
            }
            5 => self.delete(node?),
            6 => self.reparent(node?),
            7 => {
                let (parent, children) = (node?.id, *node?.listed(CHILDREN).first_chunk()?);
                self.claim(&[(parent, "order"), (children[0], "place"), (children[1], "place")])
                    .map(|()| Edit::Swap { parent, children })
            }
            kind => {
                let instance =
                    self.pick(&[1001]).filter(|it| it.id != 100_100_000 && !it.items(OVERRIDES).is_empty())?;
                if kind == 8 {
                    return self
                        .claim(&[(instance.id, "")])
                        .map(|()| Edit::AddOverride { instance: instance.id, path: format!("added{id}") });
                }
                let nth = self.random.choice(0..instance.plain_overrides().len())?;
                self.claim(&[(instance.id, &nth.to_string())]).map(|()| Edit::ChangeOverride {
                    instance: instance.id,
                    nth,
                    value,
                })
            }
        }
    }

    fn full_parent(&self, node: &Object) -> Option<&'a Object> {
        self.file
            .get(node.link("  m_Father"))
            .filter(|parent| parent.is(&TRANSFORMS) && parent.listed(CHILDREN).contains(&node.id))
    }

    /// Only a subtree without instances, at which nothing else points.
    fn delete(&mut self, node: &Object) -> Option<Edit> {
        let parent = self.full_parent(node)?.id;
        let (mut objects, mut pending) = (Vec::new(), vec![node.id]);
        while let Some(id) = pending.pop() {
            let transform = self.file.get(id).filter(|it| it.is(&TRANSFORMS) && objects.len() < 200)?;
            let owner = self.file.get(transform.link("  m_GameObject"))?;
            objects.extend(owner.listed(COMPONENTS).into_iter().chain([owner.id]));
            pending.extend(transform.listed(CHILDREN));
        }
        let outside = self.file.objects.iter().filter(|it| !objects.contains(&it.id)).flat_map(|it| &it.lines);
        let pointers = outside.filter_map(|line| id_in(line)).filter(|id| objects.contains(id)).count();
        if pointers != 1 || objects.iter().any(|id| self.needed.contains(id) || self.deleted.contains(id)) {
            return None;
        }
        self.claim(&[(parent, "")])?;
        self.deleted.extend(&objects);
        Some(Edit::Delete { node: node.id, objects })
    }

    /// The new parent and all above it stay where they are, so no set of moves makes a cycle.
    fn reparent(&mut self, node: &Object) -> Option<Edit> {
        let (old, new) = (self.full_parent(node)?.id, self.pick(&TRANSFORMS).filter(|it| it.line(CHILDREN).is_some())?);
        let above: Vec<_> = std::iter::successors(Some(new), |it| self.full_parent(it)).take(200).collect();
        let moves = |it: &&Object| it.id == node.id || self.changed.contains(&(it.id, "parent".into()));
        if new.id == old
            || above.last()?.link("  m_Father") != 0
            || above.iter().any(moves)
            || self.changed.contains(&(node.id, "pinned".into()))
        {
            return None;
        }
        self.claim(&[(node.id, "parent"), (node.id, "place"), (old, ""), (new.id, "")])?;
        self.changed.extend(above.iter().map(|it| (it.id, "pinned".into())));
        Some(Edit::Reparent { node: node.id, parent: new.id })
    }
}

/// A seeded choice of up to `count` scenes and prefabs of under 150 kB from the real projects and the sample.
pub fn editable_files(count: usize) -> Vec<(std::path::PathBuf, Editable)> {
    let roots = crate::projects().into_iter().map(|(_, root)| root).chain([crate::scratch::sample_folder()]);
    let mut paths: Vec<_> = roots.flat_map(|root| crate::files_under(&root)).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "unity" || it == "prefab"));
    Rng::with_seed(1).shuffle(&mut paths);
    let open = |path: std::path::PathBuf| {
        let text = std::fs::read_to_string(&path)
            .ok()
            .filter(|text| (2_000..150_000).contains(&text.len()) && !text.contains("\n<<<<<<<"))?;
        Some((path, Editable::parse(&text)?))
    };
    paths.into_iter().filter_map(open).take(count).collect()
}
