//! Nodes: their places, their visibility, and what they carry.

use std::collections::BTreeMap;

use butai_scene::{AssetId, LightShape, ObjectId, Projection, Reference, Space};
use butai_testkit::link::{at, complete};
use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::engine::{Engine, assert_near};

fn random_matrix(random: &mut fastrand::Rng) -> Mat4 {
    let mut vector = || Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0));
    let (turn, place, skewed) = (Quat::from_scaled_axis(vector() * 2.0), vector(), vector());
    let scale = Vec3::from([(); 3].map(|()| random.choice([1.0, 1.0, 1.0, -1.0, 0.5, 1.5, 0.0]).unwrap()));
    let matrix = Mat4::from_scale_rotation_translation(scale, turn, place);
    if random.u8(..3) == 0 { Mat4 { y_axis: skewed.extend(0.0), ..matrix } } else { matrix }
}

#[test]
fn after_each_random_edit_the_hierarchy_and_places_are_the_clients() {
    let (mut engine, mut client) = Engine::connected(|it| it.space = Space::UNREAL);
    engine.apply(&mut client, complete(json!({})));
    let (mut random, conversion) = (fastrand::Rng::with_seed(8), Space::BLENDER.to(Space::UNREAL));
    // Each node's parent, matrix, and whether it is a light.
    let mut model = BTreeMap::<u8, (Option<u8>, Mat4, bool)>::new();
    for _ in 0..400 {
        let ancestry = |model: &BTreeMap<_, (Option<u8>, _, _)>, from| {
            Vec::from_iter(std::iter::successors(from, |it| model[it].0))
        };
        let (id, mut nodes) = (random.u8(..12), serde_json::Map::new());
        if random.u8(..5) == 0 {
            let gone: Vec<_> = model.keys().copied().filter(|&it| ancestry(&model, Some(it)).contains(&id)).collect();
            model.retain(|it, _| !gone.contains(it));
            nodes.extend(gone.iter().map(|it| (it.to_string(), Value::Null)));
        } else {
            let parent =
                Some(random.u8(..12)).filter(|it| model.contains_key(it) && !ancestry(&model, Some(*it)).contains(&id));
            let parent = model.get(&id).filter(|_| random.bool()).map_or(parent, |it| it.0);
            let (matrix, is_light) = (random_matrix(&mut random), random.u8(..4) == 0);
            model.insert(id, (parent, matrix, is_light));
            let (parent, light) = (parent.map(|it| it.to_string()), is_light.then(|| json!({"shape": "spot"})));
            let node = json!({"name": "Same", "parent": parent, "matrix": matrix.to_cols_array(), "light": light});
            nodes.insert(id.to_string(), node);
        }
        engine.apply(&mut client, json!({"nodes": nodes}));

        let mirror = engine.link.mirror();
        let key =
            |it: butai_scene::Node<'_>| mirror.client_id(Reference::Local(it.id())).unwrap().parse::<u8>().unwrap();
        assert_eq!(mirror.scene().nodes().len(), model.len());
        let elsewhere = mirror.scene().clone().into_space(Space::BLENDER).world_matrices();
        for node in mirror.scene().nodes() {
            let (parent, _, is_light) = model[&key(node)];
            assert_eq!(node.parent().map(key), parent);
            let expected =
                ancestry(&model, Some(key(node))).iter().fold(Mat4::IDENTITY, |below, it| model[it].1 * below);
            // A light looks along the client's -z, and along the scene's forward.
            let (sent, own) =
                if is_light { (-Vec3::Z, -Vec3::Y) } else { (Vec3::new(1.0, 2.0, 3.0), Vec3::new(1.0, 2.0, 3.0)) };
            let convert = |it: Vec3| Vec3::from(conversion.point(it.into()));
            let actual = Mat4::from(node.world_matrix()).transform_point3(convert(own));
            assert_near(actual / 100.0, convert(expected.transform_point3(sent)) / 100.0);
            assert_near(Mat4::from(elsewhere[node.position()]).transform_point3(own), expected.transform_point3(sent));
        }
    }
}

#[test]
fn a_move_is_one_edit_and_a_mirrored_axis_keeps_its_sign() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    engine.apply(&mut client, complete(json!({"nodes": {"a": {"name": "A"}, "b": {"name": "B", "parent": "a"}}})));
    let changes = engine.apply(&mut client, json!({"nodes": {"a": {"name": "A", "matrix": at(0.0, 2.0, 0.0)}}}));
    assert_eq!(changes.patch.changes().len(), 1);
    assert_near(engine.world("A/B").w_axis.truncate(), [0.0, 2.0, 0.0]);

    let matrix = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)).to_cols_array();
    engine.apply(&mut client, json!({"nodes": {"a": {"name": "A", "matrix": matrix}}}));
    let transform = engine.node("A").local_transform();
    assert_eq!(
        (Vec3::from(transform.scale), Quat::from(transform.rotation)),
        (Vec3::new(1.0, -1.0, 1.0), Quat::IDENTITY)
    );
}

#[test]
fn siblings_are_sorted_and_a_deep_chain_needs_no_stack() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    let nodes = json!({"1": {"name": "A", "order": 1}, "2": {"name": "C"}, "3": {"name": "B"}});
    engine.apply(&mut client, complete(json!({"nodes": nodes})));
    assert_eq!(engine.link.mirror().scene().roots().map(|it| it.name()).collect::<String>(), "BCA");

    let link = |at: u32| (at.to_string(), json!({"parent": at.checked_sub(1).map(|it| it.to_string())}));
    engine.apply(&mut client, complete(json!({"nodes": (0..20_000).map(link).collect::<serde_json::Map<_, _>>()})));
    assert_eq!(engine.link.mirror().scene().nodes().last().unwrap().depth(), 19_999);
}

#[test]
fn lights_and_cameras_arrive_in_the_games_axes_and_unit() {
    let (mut engine, mut client) = Engine::connected(|it| it.space = Space::UNITY);
    let space = json!({"up": "y", "forward": "+z", "left_handed": false, "metres_per_unit": 0.01});
    let nodes = json!({
        "l": {"name": "Lamp", "matrix": at(100.0, 200.0, 300.0), "light": {"shape": "spot", "range": 500,
            "intensity": 2}},
        "c": {"name": "Eye", "camera": {"orthographic_size": 50, "near": 10}},
    });
    engine.apply(&mut client, json!({"complete": true, "space": space, "nodes": nodes}));
    assert_near(engine.world("Lamp").transform_point3(Vec3::Z), [-1.0, 2.0, 2.0]);
    assert_near(engine.world("Eye").transform_vector3(Vec3::Y), Vec3::Y);
    let (light, camera) = (engine.node("Lamp").light().unwrap(), engine.node("Eye").camera().unwrap());
    assert_eq!((light.shape, light.range, light.intensity), (LightShape::Spot, 5.0, 2.0));
    assert_eq!((camera.projection, camera.near, camera.far), (Projection::Orthographic(0.5), 0.1, 1000.0));
}

#[test]
fn hiding_and_isolating_switch_off_only_what_they_name() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    let nodes = json!({
        "a": {"name": "A", "mesh": "m", "visible": false},
        "b": {"name": "B", "mesh": "m", "parent": "a"},
        "c": {"name": "C", "mesh": "m"},
        "d": {"name": "D", "light": {"shape": "point"}, "active": false},
    });
    let update = complete(json!({"meshes": {"m": client.cube()}, "nodes": nodes}));
    let mut shown = |update| {
        engine.apply(&mut client, update);
        assert!(!engine.node("D").is_active() && engine.node("D").light().unwrap().enabled);
        ["A", "A/B", "C"].map(|it| engine.node(it).mesh().unwrap().enabled)
    };
    assert_eq!(shown(update), [false, true, true]);
    assert_eq!(shown(json!({"isolate": ["a", "unknown"]})), [false, true, false]);
    assert_eq!(shown(json!({})), [false, true, false]);
    assert_eq!(shown(json!({"isolate": null})), [false, true, true]);
}

#[test]
fn the_games_own_material_outlasts_a_reconnect_and_an_undone_deletion() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    let nodes = json!({"a": {"name": "A", "mesh": "m", "materials": ["wood", "wood", "wood"]}});
    let update = complete(json!({"meshes": {"m": client.cube()}, "materials": {"wood": {}}, "nodes": nodes}));
    engine.apply(&mut client, update.clone());
    let (wood, own) =
        (engine.link.mirror().materials()[0], Reference::Asset(AssetId::from_bytes([7; 16]), ObjectId(1)));
    let id = engine.node("A").id();
    engine.link.assign_material(id, 1, Some(own));

    while engine.node("A").mesh().unwrap().materials != [wood, own] {
        engine.changes();
    }

    let mut client = engine.client();
    client.update(complete(json!({"meshes": update["meshes"]})));
    while engine.link.mirror().scene().nodes().len() > 0 {
        engine.changes();
    }
    client.update(update);
    engine.changes();
    assert_eq!(engine.node("A").mesh().unwrap().materials, [wood, own]);
    engine.link.assign_material(id, 1, None);
    engine.changes();
    assert_eq!(engine.node("A").mesh().unwrap().materials, [wood, wood]);
}
