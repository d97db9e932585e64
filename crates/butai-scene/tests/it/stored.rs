//! Scenes and patches as bytes.

use butai_scene::{
    AssetId, Change, Edit, Instance, NodeId, Object, ObjectId, ObjectType, Patch, Properties, PropertiesBuilder,
    PropertyPath, Reference, Scene, SceneBuilder, Space, Step,
};

const PREFAB: AssetId = AssetId::from_bytes([7; 16]);

fn id(number: i64) -> NodeId {
    NodeId::own(ObjectId(number))
}

fn fields(file: &str, write: impl FnOnce(&mut PropertiesBuilder)) -> Properties {
    let mut builder = PropertiesBuilder::new(file.into());
    builder.start(10);
    write(&mut builder);
    builder.finish()
}

/// Boats of one prefab, with every sort of value, origin and instance. `seed` varies all that a patch can change.
fn harbour(boats: i64, seed: u64) -> Scene {
    let mut random = fastrand::Rng::with_seed(seed);
    let hull = fields("Boat.prefab", |it| {
        it.text("m_Name", 11, "船");
        it.text(&"long".repeat(70), 11, &"text".repeat(70));
        it.reference("mast", 4, Reference::Local(id(i64::MIN)));
        it.reference("mesh", u32::MAX, Reference::Asset(PREFAB, ObjectId(-3)));
        it.reference("flag", 0, Reference::Null);
        it.vector("size", 12, &[1.0, 2.5]);
    });
    let mut scene = SceneBuilder::new(Space::BLENDER);
    for boat in 1..=boats {
        let cargo = fields("Harbour.unity", |it| {
            it.open_list("cargo", 20);
            it.set_origin(&"Variant.prefab".into(), true);
            let mut cargo = ["tea", "salt", "rope", "rice"];
            random.shuffle(&mut cargo);
            cargo[..random.usize(2..5)].iter().for_each(|item| it.text("", 21, item));
            it.close();
            it.set_origin(&"Harbour.unity".into(), false);
            it.text("speed", 22, &random.u8(..3).to_string());
        });
        let instance = ObjectId(boat << 40);
        let all = hull.in_instance(ObjectId(99)).in_instance(instance).with_fields(&cargo);
        let script =
            ObjectType::scripted("MonoBehaviour", Some((PREFAB, ObjectId(5))), random.bool().then_some("Sail"));
        let sail = Object::new(NodeId::in_instance(instance, ObjectId(random.i64(2..4))), script, hull.clone());
        let base = random.bool().then(|| Instance::placeholder(PREFAB, "Variant.prefab".into(), 3, "it is gone"));
        let node = Object::new(NodeId::in_instance(instance, ObjectId(1)), ObjectType::new("GameObject"), all);
        scene.add_node(
            random.usize(..3),
            node,
            vec![sail],
            Some(Instance::new(PREFAB, "Harbour.unity".into(), 8, base)),
        );
    }
    scene.add_loose(Object::new(
        id(random.i64(1..3)),
        ObjectType::new("RenderSettings"),
        fields("Harbour.unity", |_| ()),
    ));
    scene.finish()
}

/// Everything that can be asked of a scene.
fn told(scene: &Scene) -> String {
    let mut text = format!("{:?}", scene.space());
    for it in scene.objects() {
        let properties = it.object().properties();
        text += &format!("{it:?} {:?} {:?} {:?}", it.object(), it.node().map(|it| it.instance()), properties.origin());
        PropertyPath::walk(properties.fields(), |_, value| {
            text += &format!("{:?}", value.origin());
            true
        });
    }
    text + &format!("{:?}", scene.world_matrices())
}

#[test]
fn scenes_and_patches_come_back_whole() {
    for seed in 0..40 {
        let (before, after) = (harbour(5, seed), harbour(4 + seed as i64 % 3, seed + 100));
        let mut decoded = Scene::decode(&before.encode()).unwrap();
        assert_eq!(told(&decoded), told(&before));
        assert_eq!(decoded.encode(), harbour(5, seed).encode());

        let patch = Patch::decode(&before.diff(&after).encode()).unwrap();
        assert_eq!(format!("{patch:?}"), format!("{:?}", before.diff(&after)));
        decoded.apply(&patch).unwrap();
        assert!(decoded.diff(&after).is_empty());
    }
}

#[test]
fn version_one_stays_as_it_is() {
    let mut scene = SceneBuilder::new(Space::UNITY);
    let boat = Object::new(id(7), ObjectType::new("T"), fields("/home/me/a.unity", |it| it.text("k", 11, "v")));
    scene.add_node(0, boat.clone(), Vec::new(), None);
    let stored = b"BUTAISCN\x01\x01\x07a.unity\x01\x01k\0\x01\0\x01\x01T\0\0\x01\0\x0a\x21\0\x01v\0\
                   \x01\x04\x01\0\0\0\0\0\0\xf0\x3f\x01\0\0\x0e\0\0\0\0\0\0\0";
    assert_eq!(scene.finish().encode(), stored);
    let stored = b"BUTAIPAT\x01\x01\x07a.unity\x01\x01k\0\x01\0\0\x02\0\x0b\x01\0\x01v\0\0\x0b\x01\0\x012\0\
                   \x01\x05\0\x0e\x01\x01\x01k\0\0\0\0\x01\0\0";
    assert_eq!(Patch::set(&boat, "k", 2).unwrap().encode(), stored);
}

#[test]
fn what_instances_share_is_stored_once() {
    let bytes = harbour(1000, 1).encode();
    assert_eq!(bytes.windows(280).filter(|it| *it == "text".repeat(70).as_bytes()).count(), 1);
    assert!(bytes.len() < 1000 * 70, "{}", bytes.len());
}

#[test]
fn altered_bytes_give_an_error_or_something_usable() {
    let (scene, mut random) = (harbour(3, 1), fastrand::Rng::with_seed(5));
    let (whole_scene, whole_patch) = (scene.encode(), scene.diff(&harbour(4, 2)).encode());
    assert!((0..whole_scene.len()).all(|end| Scene::decode(&whole_scene[..end]).is_err()));
    assert!((0..whole_patch.len()).all(|end| Patch::decode(&whole_patch[..end]).is_err()));
    assert!(Scene::decode(&whole_patch).is_err() && Scene::decode(&[&whole_scene[..], &[0]].concat()).is_err());
    let mut alter = |whole: &[u8]| {
        let mut bytes = whole.to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(8..bytes.len());
            match random.u8(..4) {
                0 => bytes[at] = random.u8(..),
                1 => bytes[at] = random.u8(..8),
                2 => drop(bytes.remove(at)),
                _ => drop(bytes.splice(at..at, vec![0xff; random.usize(1..10)])),
            }
        }
        bytes
    };
    let mut accepted = 0;
    for _ in 0..20_000 {
        if let Ok(mut altered) = Scene::decode(&alter(&whole_scene)) {
            assert!(altered.diff(&Scene::decode(&altered.encode()).unwrap()).changes().len() < 100);
            assert!(!told(&altered).is_empty());
            let _ = altered.apply(&altered.diff(&scene));
            accepted += 1;
        }
        if let Ok(patch) = Patch::decode(&alter(&whole_patch)) {
            let mut patched = scene.clone();
            if let Ok(undo) = patched.apply(&patch) {
                Scene::decode(&patched.encode()).unwrap();
                let _ = patched.apply(&undo);
            }
        }
    }
    assert!(accepted > 100);
}

#[test]
fn nesting_has_an_end() {
    let nested = |levels| fields("a", |it| (0..levels).for_each(|_| it.open_map("k", 1)));
    let scene = |levels| {
        let mut scene = SceneBuilder::new(Space::UNITY);
        scene.add_loose(Object::new(id(1), ObjectType::new("T"), nested(levels)));
        scene.finish()
    };
    let mut deepest = Scene::decode(&scene(1024).encode()).unwrap();
    deepest.apply(&deepest.diff(&scene(1023))).unwrap();
    assert!(Scene::decode(&scene(1025).encode()).unwrap_err().to_string().contains("nest too deeply"));

    let path = (0..600).map(|_| Step::Key("k".into(), 0)).collect();
    let deeper = Edit::Insert(path, 0, nested(600).field("k").unwrap().into());
    assert!(Patch::decode(&Patch::from_iter([Change::Edit(id(1), deeper)]).encode()).is_err());
}

#[test]
fn a_newer_version_is_named() {
    let mut bytes = harbour(1, 1).encode();
    bytes[8] = 2;
    assert!(Scene::decode(&bytes).unwrap_err().to_string().contains("a newer Butai"));
}

#[test]
fn one_property_is_set() {
    let mut scene = harbour(1, 1);
    let boat = |scene: &Scene| scene.nodes().next().unwrap().object().clone();
    scene.apply(&Patch::set(&boat(&scene), "size.y", 0.1f32).unwrap()).unwrap();
    scene.apply(&Patch::set(&boat(&scene), "cargo[1]", "silk").unwrap()).unwrap();
    scene.apply(&Patch::set(&boat(&scene), "flag", Reference::Local(id(4))).unwrap()).unwrap();
    let boat = boat(&scene);
    let get = |path| boat.properties().get(path).unwrap();
    assert_eq!((get("size.y").text(), get("cargo[1]").text()), (Some("0.1"), Some("silk")));
    assert_eq!(get("flag").reference(), Some(Reference::Local(id(4))));
    assert_eq!(get("size.y").origin().to_string(), "Boat.prefab:12");
    assert!(Patch::set(&boat, "sise", 1).unwrap_err().to_string().contains("no such property"));
    assert!(Patch::set(&boat, "size", 1).unwrap_err().to_string().contains("another sort"));
}
