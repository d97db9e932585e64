use butai_runtime::{Assets, ErrorKind, Event, Part, Reload};
use butai_scene::{NodeId, Object, ObjectId, ObjectType, PropertiesBuilder, Scene, SceneBuilder, Space};
use butai_testkit::MemorySource;

use crate::kinds::{Script, assets, eventually, reloading, said, trace};

fn refresh(assets: &Assets) -> Vec<String> {
    assets.refresh().unwrap();
    let word = |event| match event {
        Event::Reloaded { path, .. } => path,
        Event::Failed(error) => format!("failed: {error}"),
        _ => unreachable!(),
    };
    std::iter::from_fn(|| assets.next_event()).map(word).collect()
}

#[test]
fn a_change_reaches_dependants_once_and_in_order() {
    let source = MemorySource::with([
        ("a", "require b\nrequire c"),
        ("b", "require c\nuse other"),
        ("c", "include raw"),
        ("raw", "1"),
        ("other", ""),
    ]);
    let assets = reloading(&source);
    let top = assets.load::<Script>("a");
    let old = top.wait().unwrap();
    let mut follower = top.follow();
    assert!(follower.advance().is_none());
    source.write("raw", "2");
    assert_eq!(refresh(&assets), ["c", "b", "a"]);
    assert_eq!((&*old.text, &*said(&top), top.version()), ("11", "22", 2));
    let (before, after) = follower.advance().unwrap();
    assert_eq!((&*before.unwrap().text, &*after.text), ("11", "22"));
    source.write("unrelated", "");
    assert!(refresh(&assets).is_empty() && follower.advance().is_none());
}

#[test]
fn a_dependency_that_is_new_and_changed_is_taken_fresh() {
    for (owner, other) in [("a", "b"), ("b", "a")] {
        let source = MemorySource::with([(owner, "say none"), (other, "say old")]);
        let assets = reloading(&source);
        let both = [owner, other].map(|name| assets.load::<Script>(name));
        assert_eq!([said(&both[0]), said(&both[1])], ["none", "old"]);
        source.write(owner, format!("require {other}")).write(other, "say new");
        refresh(&assets);
        assert_eq!(said(&both[0]), "new");
    }
}

#[test]
fn a_half_written_file_leaves_the_old_data_until_the_next_change() {
    let source = MemorySource::with([("a", "say whole")]);
    let assets = reloading(&source);
    let handle = assets.load::<Script>("a");
    said(&handle);
    source.write("a", "sa");
    assert_eq!(refresh(&assets), ["failed: a:1: no step is called `sa`"]);
    source.write("unrelated", "");
    assert!(refresh(&assets).is_empty());
    source.remove("a");
    assert_eq!(refresh(&assets), ["failed: a: the asset is gone"]);
    assert_eq!((&*said(&handle), handle.version()), ("whole", 1));
    source.write("a", "say again");
    assert_eq!((refresh(&assets), said(&handle)), (vec!["a".into()], "again".into()));
}

#[test]
fn failed_loads_and_absent_dependencies_mend() {
    let source = MemorySource::with([("owner", "use late\nuse wrong"), ("wrong", "leap")]);
    let assets = reloading(&source);
    let owner = assets.load::<Script>("owner");
    assert!(owner.wait().unwrap().uses.iter().all(|it| it.error().is_some()));
    source.write("late", "say here").write("wrong", "say right");
    assert_eq!(refresh(&assets), ["wrong", "owner"]);
    assert_eq!(owner.wait().unwrap().uses.iter().map(said).collect::<Vec<_>>(), ["here", "right"]);
}

#[test]
fn a_handle_follows_a_move_and_old_dependencies_are_freed() {
    let source = MemorySource::with([("a", "use part"), ("part", "trace moved")]);
    let assets = reloading(&source);
    let handle = assets.load::<Script>("a");
    said(&handle);
    source.rename("a", "b").write("b", "say moved").write("a", "say stranger");
    assert_eq!((refresh(&assets), said(&handle)), (vec!["b".into()], "moved".into()));
    assert_eq!((assets.load("b"), said(&assets.load("a"))), (handle.clone(), "stranger".into()));
    eventually(|| trace("moved").alive() == 0);
}

#[test]
fn a_load_that_began_before_a_change_ends_up_new() {
    let source = MemorySource::with([("a", "trace racing\nhold\nsay old")]);
    let assets = assets(&source, |options| options.reload = Reload::OnChange);
    let handle = assets.load::<Script>("a");
    eventually(|| trace("racing").alive() == 1);
    source.write("a", "say new").write("b", "");
    eventually(|| assets.source().catalog().find("b").is_ok());
    trace("racing").open();
    eventually(|| said(&handle) == "new");
}

#[test]
fn a_changed_scene_arrives_as_a_patch() {
    let scene = |names: &[&str]| {
        let mut scene = SceneBuilder::new(Space::UNITY);
        for (id, name) in (1..).zip(names) {
            let mut fields = PropertiesBuilder::new("a.unity".into());
            fields.start(1);
            fields.text("m_Name", 2, name);
            let node = Object::new(NodeId::own(ObjectId(id)), ObjectType::new("GameObject"), fields.finish());
            scene.add_node(0, node, Vec::new(), None);
        }
        scene.finish()
    };
    let source = MemorySource::default();
    source.write_part("a.unity", Part::Objects, scene(&["Boat"]).encode());
    let assets = reloading(&source);
    let handle = assets.load::<Scene>("a.unity");
    let mut mirror = Scene::clone(&handle.wait().unwrap());
    let mut follower = handle.follow();
    for names in [&["Ferry"][..], &["Ferry", "Dock"]] {
        source.write_part("a.unity", Part::Objects, scene(names).encode());
        refresh(&assets);
    }
    mirror.apply(&follower.patch().unwrap()).unwrap();
    assert_eq!(mirror.nodes().map(|node| node.name()).collect::<Vec<_>>(), ["Ferry", "Dock"]);
    assert!(follower.patch().is_none());
}

#[test]
fn refreshing_needs_its_option() {
    let assets = assets(&MemorySource::default(), |_| {});
    assert_eq!(assets.refresh().unwrap_err().kind(), ErrorKind::Invalid);
}
