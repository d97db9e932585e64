//! Random selections in real files are copied, moved and made into prefabs. What they show must stay the same.

use butai_edit::draft::{Action, Buffer, Slot};
use butai_project::{AssetType, Project};
use butai_scene::{Node, NodeId, Property, Reference, Scene, Shape};
use butai_unity::schema::Schema;
use fastrand::Rng;
use glam::Mat4;

use crate::batches_real::{Tally, each_project, hierarchies, rounds};

/// All values of the node and below it. A reference within it goes by position, and one to outside by `outside`.
fn content(top: Node<'_>, outside: &dyn Fn(NodeId) -> String) -> Vec<String> {
    fn spell(value: Property<'_>, target: &dyn Fn(NodeId) -> String) -> String {
        let own = match value.shape() {
            Shape::Text(text) => text.into(),
            Shape::Reference(Reference::Local(id)) => target(id),
            Shape::Reference(Reference::Null) => String::new(),
            Shape::Reference(other) => format!("{other:?}"),
            _ => value
                .children()
                .filter(|it| it.key() != Some("serializedVersion"))
                .map(|it| spell(it, target))
                .collect(),
        };
        format!("({} {own})", value.key().unwrap_or_default())
    }
    let objects: Vec<_> = top.subtree().flat_map(Node::objects).collect();
    let target =
        |id| objects.iter().position(|it| it.object().id() == id).map_or_else(|| outside(id), |at| at.to_string());
    let mut lines = Vec::new();
    for (at, located) in objects.iter().enumerate() {
        let (object, schema) = (located.object(), Schema::of(located.object().object_type().class()));
        let is_content = |key: &str| {
            let is_place = at == 1 || key == "m_RootOrder" || (at == 0 && key == "m_Name");
            !is_place && !schema.is_derived(key) && !schema.is_bookkeeping(key) && key != "m_ObjectHideFlags"
        };
        let mut values: Vec<_> = object
            .properties()
            .fields()
            .filter(|it| it.key().is_some_and(is_content))
            .map(|it| spell(it, &target))
            .collect();
        values.sort();
        lines.push(format!("{} {}", located.node().unwrap().depth() - top.depth(), object.object_type().name()));
        lines.extend(values);
    }
    lines
}

#[track_caller]
fn assert_same(found: &[String], wanted: &[String], what: &str) {
    let first = found.iter().zip(wanted).find(|(a, b)| a != b);
    assert!(found == wanted, "{what}: {first:?}, of {} and {} lines", found.len(), wanted.len());
}

fn node(scene: &Scene, id: NodeId) -> Node<'_> {
    scene.get(id).unwrap().node().unwrap()
}

#[track_caller]
fn assert_in_place(now: Node<'_>, was: Node<'_>, what: &str) {
    let [a, b] = [now, was].map(|it| Mat4::from(it.world_matrix()).w_axis);
    let mut line = std::iter::successors(Some(now), |it| it.parent());
    // A layout places an interface, and a scale of 0 leaves no place to keep.
    let is_unplaced = |it: Node<'_>| {
        it.component("RectTransform").is_some()
            || !Mat4::from(it.world_matrix()).determinant().is_normal()
            || it.instance().is_some_and(|it| it.problem().is_some())
    };
    assert!(a.abs_diff_eq(b, 1e-3 * b.length().max(1.0)) || line.any(is_unplaced), "{what}: {a} for {b}");
}

/// Calls `test` with an open file and up to three nodes of it, of which none lies within another.
fn each_selection(test: impl Fn(&Project, &mut Buffer, &[NodeId], &mut Rng, &mut Tally) + Sync) {
    each_project(|title, project| {
        let (files, mut tally) = (hierarchies(project, &[AssetType::Scene, AssetType::Prefab]), Tally::default());
        for seed in 0..rounds(16) {
            let random = &mut Rng::with_seed(seed);
            let mut draft = Buffer::open(project.at_path(random.choice(&files).unwrap()).unwrap()).unwrap();
            let (file, original, count) = (draft.resolved().clone(), draft.bytes().to_vec(), random.usize(1..4));
            let is_movable = |node: &Node<'_>| {
                let is_own = node.id().instance().is_none_or(|it| file.instance_root(it).unwrap().id() == node.id());
                is_own && (node.depth() > 0 || file.path().ends_with(".unity"))
            };
            let mut nodes = random.choose_multiple(file.scene().nodes().filter(is_movable), count);
            nodes.sort_by_key(|node| node.position());
            nodes.dedup_by(|next, last| last.subtree().any(|it| it.id() == next.id()));
            if nodes.is_empty() {
                continue;
            }
            test(project, &mut draft, &nodes.iter().map(|it| it.id()).collect::<Vec<_>>(), random, &mut tally);
            while draft.steps() > 0 {
                draft.undo(project).unwrap();
            }
            assert!(draft.bytes() == original, "{title}: {}", draft.path());
        }
        tally.finish(title);
    });
}

#[test]
fn copies_have_the_values_and_places_of_their_originals() {
    each_selection(|project, draft, nodes, random, tally| {
        let before = draft.resolved().clone();
        let slot = Slot { parent: random.choice(before.scene().nodes()).map(Node::id), before: None };
        let action =
            if random.bool() { Action::Duplicate(nodes.into()) } else { Action::Paste(draft.copy(nodes), slot) };
        let what = format!("{}: {action:?}", draft.path());
        let Some(applied) = tally.take(&what, draft.apply(project, &action)) else { return };
        assert_eq!(applied.all_added.len(), nodes.len(), "{what}");
        let within = |scene, tops: &[NodeId], id| {
            let mut all = tops.iter().flat_map(|top| node(scene, *top).subtree()).flat_map(Node::objects);
            all.position(|it| it.object().id() == id).map_or(id.to_string(), |at| format!("copied {at}"))
        };
        let after = draft.resolved().scene();
        for (&original, &copy) in nodes.iter().zip(&applied.all_added) {
            let (original, copy) = (node(before.scene(), original), node(after, copy));
            let found = content(copy, &|id| within(after, &applied.all_added, id));
            assert_same(&found, &content(original, &|id| within(before.scene(), nodes, id)), &what);
            assert_in_place(copy, original, &what);
        }
    });
}

#[test]
fn a_moved_selection_stays_where_it_is_and_in_its_order() {
    each_selection(|project, draft, nodes, random, tally| {
        let before = draft.resolved().clone();
        let is_outside =
            |it: &Node<'_>| nodes.iter().all(|top| node(before.scene(), *top).subtree().all(|own| own.id() != it.id()));
        let parent = random.choice(before.scene().nodes().filter(is_outside).collect::<Vec<_>>()).map(Node::id);
        let action = if random.bool() {
            Action::Group(nodes.into())
        } else {
            Action::ReparentAll(nodes.into(), Slot { parent, before: None })
        };
        let what = format!("{}: {action:?}", draft.path());
        let Some(applied) = tally.take(&what, draft.apply(project, &action)) else { return };
        let after = draft.resolved().scene();
        assert!(nodes.iter().map(|id| node(after, *id).position()).is_sorted(), "{what}");
        for &id in nodes {
            assert_eq!(node(after, id).parent().map(Node::id), applied.added.or(parent), "{what}");
            assert_in_place(node(after, id), node(before.scene(), id), &what);
        }
    });
}

#[test]
fn a_file_shows_the_same_once_a_node_of_it_is_a_prefab() {
    each_selection(|project, draft, nodes, _, tally| {
        let (before, what) = (draft.resolved().clone(), format!("{}: {:?}", draft.path(), nodes[0]));
        if tally.take(&what, draft.make_prefab(project, &nodes[..1], "Assets/Made.prefab")).is_none() {
            return;
        }
        let (old, new) = (before.scene(), draft.resolved().scene());
        assert_eq!(
            new.node_at(node(old, nodes[0]).position()).unwrap().instance().map(|it| it.problem()),
            Some(None),
            "{what}"
        );
        let by_position = |scene: &Scene, id| format!("{:?}", scene.objects().position(|it| it.object().id() == id));
        for (was, is) in old.roots().zip(new.roots()) {
            assert_same(&content(is, &|id| by_position(new, id)), &content(was, &|id| by_position(old, id)), &what);
        }
        for (was, is) in old.nodes().zip(new.nodes()) {
            assert_eq!(is.name(), was.name(), "{what}");
            assert_in_place(is, was, &what);
        }
    });
}
