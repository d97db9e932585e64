//! Patches that are made by hand, and those that do not fit.

use butai_scene::{
    Change, Holder, NodeId, Object, ObjectId, ObjectType, Patch, Place, PropertiesBuilder, Scene, SceneBuilder, Space,
};

fn id(number: i64) -> NodeId {
    NodeId::own(ObjectId(number))
}

/// Each node is a depth, an id and a name.
fn scene(nodes: &[(usize, i64, &str)]) -> Scene {
    let (mut scene, mut fields) = (SceneBuilder::new(Space::UNITY), PropertiesBuilder::new("Main.unity".into()));
    for &(depth, number, name) in nodes {
        fields.start(1);
        fields.text("m_Name", 2, name);
        scene.add_node(
            depth,
            Object::new(id(number), ObjectType::new("GameObject"), fields.finish()),
            Vec::new(),
            None,
        );
    }
    scene.finish()
}

fn paths(scene: &Scene) -> Vec<String> {
    scene.nodes().map(|node| node.path()).collect()
}

#[test]
fn a_parent_and_its_child_change_places() {
    let mut dock = scene(&[(0, 1, "Dock"), (1, 2, "Boat"), (2, 3, "Mast")]);
    let undo = dock.apply(&dock.diff(&scene(&[(0, 2, "Boat"), (1, 1, "Pier"), (1, 3, "Mast")]))).unwrap();
    assert_eq!(paths(&dock), ["Boat", "Boat/Pier", "Boat/Mast"]);
    dock.apply(&undo).unwrap();
    assert_eq!(paths(&dock), ["Dock", "Dock/Boat", "Dock/Boat/Mast"]);
}

#[test]
fn edits_alone_are_made_together_or_not_at_all() {
    let mut dock = scene(&[(0, 1, "Boat"), (0, 2, "Boat")]);
    let rename = |number, name| Patch::set(dock.get(id(number)).unwrap().object(), "m_Name", name).unwrap();
    let [first, second, stale] = [rename(1, "Skiff"), rename(2, "Ferry"), rename(1, "Raft")];
    let joined = |patches: &[&Patch]| patches.iter().flat_map(|it| it.changes()).cloned().collect::<Patch>();
    assert_eq!(dock.apply(&joined(&[&first, &second, &stale])).unwrap_err().object(), id(1));
    assert_eq!(paths(&dock), ["Boat", "Boat[2]"]);
    let undo = dock.apply(&joined(&[&first, &second])).unwrap();
    assert_eq!(paths(&dock), ["Skiff", "Ferry"]);
    dock.apply(&undo).unwrap();
    assert_eq!(paths(&dock), ["Boat", "Boat[2]"]);
}

#[test]
fn a_patch_that_does_not_fit_changes_nothing() {
    let mut dock = scene(&[(0, 1, "Dock"), (1, 2, "Boat"), (0, 3, "Sea")]);
    let below = |parent, after| Place { holder: Holder::Children(Some(id(parent))), after };
    let stale = scene(&[(0, 1, "Pier")]).diff(&scene(&[(0, 1, "Quay")])).changes()[0].clone();
    let twin = dock.find("Dock").unwrap().object().clone();
    for (bad, problem) in [
        (Change::Remove(id(9)), "&9 does not exist"),
        (Change::Remove(id(1)), "&2 would hang on no node"),
        (Change::Move(id(1), below(2, None)), "or below itself"),
        (Change::Move(id(2), below(1, Some(id(1)))), "follow an object that is not there"),
        (Change::Add(twin, below(2, None)), "would exist twice"),
        (stale, "another value"),
    ] {
        let error = dock.apply(&Patch::from_iter([Change::Remove(id(3)), bad])).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
        assert_eq!(paths(&dock), ["Dock", "Dock/Boat", "Sea"]);
    }
}
