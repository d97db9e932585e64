//! Putting a patch into words: what came, went and moved, and whose properties were edited.

use std::cell::OnceCell;

use butai_scene::{Change, Holder, Instance, Located, Node, NodeId, Step};
use butai_unity::noise::Versions;
use butai_unity::objects::numbered;
use butai_unity::schema::field::MANAGED_TABLE;
use foldhash::HashSet;

use super::properties::Edited;
use super::scenes::Scenes;
use super::trail::Spelling;
use super::{Difference, Kind, Noise, materials};
use crate::words::count;

/// How many components a summary names.
const MOST_NAMED: usize = 6;

struct Teller<'a> {
    scenes: &'a Scenes<'a>,
    /// For each side, each node's position among its siblings.
    positions: [OnceCell<Vec<usize>>; 2],
}

impl Scenes<'_> {
    /// The changes of the patch that pass `is_wanted`, in words.
    pub fn describe(&self, is_wanted: impl Fn(&Change) -> bool) -> Vec<Difference> {
        self.describe_these(&self.patch.changes().iter().filter(|it| is_wanted(it)).collect::<Vec<_>>())
    }

    pub fn describe_these(&self, changes: &[&Change]) -> Vec<Difference> {
        let (teller, mut out) = (Teller { scenes: self, positions: Default::default() }, Vec::new());
        for group in changes.chunk_by(|a, b| a.id() == b.id()) {
            match [0, 1].map(|side| self.scene(side).get(group[0].id())) {
                [Some(old), Some(new)] => teller.kept(old, new, group, &mut out),
                [Some(old), None] => out.extend(teller.one_sided(0, old)),
                [None, Some(new)] => out.extend(teller.one_sided(1, new)),
                [None, None] => {}
            }
        }
        mark_replacements(&mut out);
        out
    }
}

/// An object that is made anew looks the same in the editor, but references to the old one are lost.
fn mark_replacements(changes: &mut [Difference]) {
    let is = |change: &Difference, kind| change.kind == kind && change.property.is_none();
    let gone: HashSet<_> = changes.iter().filter(|it| is(it, Kind::Removed)).map(|it| it.object.clone()).collect();
    for change in changes.iter_mut().filter(|it| is(it, Kind::Added) && gone.contains(&it.object)) {
        let holds = change.detail.take().map(|it| it + "; ").unwrap_or_default();
        change.detail = Some(holds + "replaces one of the same name and another id");
    }
}

fn owner(object: Located<'_>) -> Option<NodeId> {
    match object.holder() {
        Holder::Children(parent) => parent,
        Holder::Components(node) => Some(node),
        _ => None,
    }
}

impl Teller<'_> {
    /// An object that only `side` has, unless it comes or goes with its owner.
    fn one_sided(&self, side: usize, object: Located<'_>) -> Option<Difference> {
        let other = self.scenes.scene(1 - side);
        let owner = match owner(object) {
            Some(id) => Some(other.get(id)?),
            None => None,
        };
        let mut change = self.scenes.names(side).subject(object);
        change.kind = [Kind::Removed, Kind::Added][side];
        if side == 0 && object.node().is_some() {
            change.rank = (owner.and_then(Located::node).map_or(0, Node::position), usize::MAX);
            // It is listed with its owner, which may have moved.
            if let Some(owner) = owner.filter(|_| object.component_index().is_some()) {
                change.node = self.scenes.names(1).subject(owner).node;
            }
        }
        if let Some(node) = object.node().filter(|_| object.component_index().is_none()) {
            let below = node.subtree().skip(1).filter(|it| other.get(it.id()).is_none()).count();
            let mut parts: Vec<_> = match node.instance() {
                Some(instance) => vec![format!("instance of {}", self.source(side, Some(instance)))],
                None => node.components().iter().skip(1).map(|it| it.object_type().name().into()).collect(),
            };
            if parts.len() > MOST_NAMED {
                parts.splice(MOST_NAMED.., ["…".into()]);
            }
            parts.extend((below > 0).then(|| format!("{} below", count(below, "object"))));
            change.detail = Some(parts.join(", ")).filter(|it| !it.is_empty());
        } else if object.object().object_type().name() == "MonoBehaviour" {
            let script = object.object().object_type().script();
            change.detail = script.map(|(guid, _)| format!("script {guid}"));
        }
        Some(change)
    }

    fn kept(&self, old: Located<'_>, new: Located<'_>, changes: &[&Change], out: &mut Vec<Difference>) {
        let names = [0, 1].map(|side| self.scenes.names(side));
        let (subject, object) = (names[1].subject(new), new.object());
        let is_unreadable = self.scenes.is_unreadable(object.id());
        let [was, is] = [old, new].map(|it| it.object().object_type());
        let mut tell = |kind, property: Option<&str>, [old, new]: [String; 2]| {
            let property = property.map(Into::into);
            out.push(Difference { kind, property, old: Some(old), new: Some(new), ..subject.clone() });
        };
        let mut edits = Vec::new();
        for change in changes {
            match change {
                Change::Move(..) if old.holder() != new.holder() => {
                    tell(Kind::Moved, None, [old, new].map(Located::path))
                }
                Change::Move(..) if new.node().is_some() => {
                    tell(Kind::Reordered, None, [self.position(0, old), self.position(1, new)]);
                }
                Change::SetType(..) if was.class() != is.class() && !is_unreadable => {
                    tell(Kind::Changed, Some("type"), [was, is].map(|it| it.name().into()));
                }
                Change::SetInstance(_, now) => {
                    let before = old.node().and_then(Node::instance);
                    if before.map(Instance::source) != now.as_ref().map(Instance::source) {
                        tell(
                            Kind::Changed,
                            Some(butai_unity::schema::field::SOURCE_PREFAB[0]),
                            [self.source(0, before), self.source(1, now.as_ref())],
                        );
                    }
                }
                Change::Edit(_, edit) if !is_unreadable => edits.push(edit),
                _ => {}
            }
        }
        // A new component often takes the id of one that was just removed, and their fields are unrelated.
        if was.class() != is.class() && new.component_index().is_some_and(|index| index > 0) {
            return;
        }
        let mut sides = [old.object().properties(), object.properties()];
        let (inlined, by_use);
        if !edits.is_empty() && numbered::is_renumbered(sides[0], sides[1]) {
            if object.id().instance().is_some() {
                // The overrides are told as they are written.
                edits.retain(|edit| !matches!(edit.path().steps(), [Step::Key(key, _), ..] if key == MANAGED_TABLE));
            } else {
                inlined = sides.map(numbered::inlined);
                by_use = inlined[0].diff(&inlined[1]);
                (sides, edits) = (inlined.each_ref(), by_use.iter().collect());
            }
        }
        let mut edited = Edited {
            is_node: new.node().is_some() && new.component_index().is_none(),
            is_retyped: was.class() != is.class() || was.script() != is.script(),
            versions: Some(Versions::new([old, new])),
            ..Edited::new(subject, Some(is), names)
        };
        edited.readers.iter_mut().zip([old, new]).for_each(|(reader, side)| reader.follow_code_of(side.object()));
        if is.class() == "Tilemap" {
            return edited.describe_tilemap(sides, &edits, out);
        }
        if let Some(project) = names[1].world.project.filter(|_| is.script().is_some()) {
            let mut own = Vec::new();
            edited.describe(sides[1], &edits, &mut own);
            super::scripts::join_renamed(&mut own, project.script_schema(sides[1]));
            return out.extend(own);
        }
        let Some([old, new]) = (is.class() == "Material").then(|| materials::in_one_form(sides)).flatten() else {
            return edited.describe(object.properties(), &edits, out);
        };
        edited.describe(&new, &old.diff(&new).iter().collect::<Vec<_>>(), out);
        let tables = edited.at(Kind::Changed, Spelling::default().key(materials::TABLES));
        out.push(Difference { noise: Some(Noise::Upgrade), ..tables });
    }

    fn source(&self, side: usize, instance: Option<&Instance>) -> String {
        instance.map_or("None".into(), |it| self.scenes.sides[side].world.file_name(it.source()))
    }

    /// Among its siblings, from 0.
    fn position(&self, side: usize, object: Located<'_>) -> String {
        let positions = self.positions[side].get_or_init(|| {
            let scene = self.scenes.scene(side);
            let mut counts = vec![0; scene.nodes().len() + 1];
            let next = |node: Node<'_>| {
                let count = &mut counts[node.parent().map_or(0, |it| it.position() + 1)];
                std::mem::replace(count, *count + 1)
            };
            scene.nodes().map(next).collect()
        });
        object.component_index().or_else(|| Some(positions[object.node()?.position()])).unwrap_or(0).to_string()
    }
}
