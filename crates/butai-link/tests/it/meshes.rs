//! Welding, splitting and deforming.

use std::sync::Arc;

use butai_scene::{Mesh, Space};
use butai_testkit::link::{Client, complete, floats, indices};
use glam::Vec3;
use serde_json::{Value, json};

use crate::engine::{Engine, assert_near};

fn show(engine: &mut Engine, client: &mut Client, mesh: &Value) -> Arc<Mesh> {
    engine.apply(client, complete(json!({"meshes": {"m": mesh}, "nodes": {"n": {"name": "N", "mesh": "m"}}})));
    engine.mesh("N")
}

/// Each corner of each triangle, with all of its attributes.
fn corners(mesh: &Mesh) -> Vec<([f32; 3], [f32; 3], [f32; 2])> {
    mesh.indices
        .iter()
        .map(|&it| it as usize)
        .map(|it| (mesh.positions[it], mesh.normals[it], mesh.uv_sets[0][it]))
        .collect()
}

#[test]
fn a_cube_is_welded_split_by_material_and_faces_outwards_in_any_space() {
    for space in [Space::BLENDER, Space::UNITY, Space::MAYA] {
        let (mut engine, mut client) = Engine::connected(|it| it.space = space);
        let mut cube = client.cube();
        cube["tangent_uv_set"] = 0.into();
        let mesh = show(&mut engine, &mut client, &cube);
        assert_eq!((mesh.positions.len(), &mesh.parts[..]), (24, &[0..30, 30..36][..]));
        assert_eq!(mesh.bounds().unwrap()[1], [(1.0 / space.metres_per_unit) as f32; 3]);
        assert_near(mesh.normals[mesh.indices[30] as usize], Space::BLENDER.to(space).direction(Vec3::Z.into()));
        for (triangle, first) in corners(&mesh).chunks(3).zip(mesh.indices.iter().step_by(3)) {
            let [ab, ac] = [1, 2].map(|it| Vec3::from(triangle[it].0) - Vec3::from(triangle[0].0));
            let ([u1, v1], [u2, v2], normal) = (triangle[1].2, triangle[2].2, Vec3::from(triangle[0].1));
            assert_near(ab.cross(ac).normalize(), normal);
            // Each triangle begins at (0, 0) in the texture.
            let (tangent, area) = (mesh.tangents[*first as usize], u1 * v2 - u2 * v1);
            assert_near(Vec3::from_slice(&tangent), ((ab * v2 - ac * v1) / area).normalize());
            assert_near(
                normal.cross(Vec3::from_slice(&tangent)) * tangent[3],
                ((ac * u1 - ab * u2) / area).normalize(),
            );
        }
    }
}

#[test]
fn normals_that_are_left_out_are_weighted_by_angle() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    let mut cube = client.cube();
    (cube["normals"], cube["uv_sets"]) = (Value::Null, json!([]));
    let mesh = show(&mut engine, &mut client, &cube);
    assert_eq!(mesh.positions.len(), 8);
    mesh.positions.iter().zip(&mesh.normals).for_each(|(&at, &normal)| assert_near(normal, Vec3::from(at).normalize()));
}

#[test]
fn a_large_fan_gets_its_normals_and_welds_in_linear_time() {
    const TRIANGLES: u32 = 100_000;
    let (mut engine, mut client) = Engine::connected(|_| {});
    let rim = (0..=TRIANGLES).flat_map(|it| [it as f32, 1e5, 0.0]);
    // Each corner at the hub has coordinates of its own.
    let uvs = (0..TRIANGLES).flat_map(|it| [it as f32, 1.0, 0.0, 0.0, 0.0, 0.0]);
    let fan = json!({
        "positions": client.array(&floats(&Vec::from_iter([0.0; 3].into_iter().chain(rim)))),
        "corners": client.array(&indices(&Vec::from_iter((1..=TRIANGLES).flat_map(|it| [0, it + 1, it])))),
        "triangles": client.array(&indices(&Vec::from_iter(0..3 * TRIANGLES))),
        "uv_sets": [{"values": client.array(&floats(&Vec::from_iter(uvs))), "per": "corner"}],
    });
    let mesh = show(&mut engine, &mut client, &fan);
    assert_eq!(mesh.positions.len() as u32, 2 * TRIANGLES + 1);
    mesh.normals.iter().for_each(|&normal| assert_near(normal, Vec3::Z));
}

#[test]
fn attributes_come_per_point_corner_or_face_and_through_indices() {
    let (mut engine, mut client) = Engine::connected(|it| it.space = Space::UNITY);
    let mut cube = client.cube();
    let colors: Vec<_> = (0..8).flat_map(|it| [it as f32, 0.0, 0.0, 1.0]).collect();
    cube["colors"] = json!({"values": client.array(&floats(&colors)), "per": "point"});
    let (value, picks) = (client.array(&floats(&[0.5, 0.25])), client.array(&indices(&[0, 0, 0, 0, 0, u32::MAX])));
    cube["uv_sets"] = json!([cube["uv_sets"][0], {"values": value, "per": "face", "indices": picks}]);
    cube["tangents"] = json!({"values": client.array(&floats(&[2.0, 0.0, 0.0, 1.0].repeat(24))), "per": "corner"});
    let mesh = show(&mut engine, &mut client, &cube);
    let [first, last] = [0, 30].map(|it| mesh.indices[it] as usize);
    assert_eq!((mesh.colors[first][0], mesh.colors[last][0]), (0.0, 1.0));
    assert_eq!((mesh.uv_sets[1][first], mesh.uv_sets[1][last]), ([0.5, 0.25], [0.0; 2]));
    assert_eq!(mesh.tangents[last], [-1.0, 0.0, 0.0, -1.0]);
}

#[test]
fn a_deformation_gives_what_a_fresh_mesh_would_even_where_normals_come_apart() {
    let (mut engine, mut client) = Engine::connected(|it| it.space = Space::UNITY);
    let mut random = fastrand::Rng::with_seed(1);
    let mut cube = client.cube();
    cube["uv_sets"] = json!([{"values": client.array(&floats(&[0.5; 16])), "per": "point"}]);
    for (step, kinds) in [1, 1, 2, 3, 1].into_iter().enumerate() {
        let points = floats(&Vec::from_iter((0..24).map(|_| random.f32())));
        let normals = floats(&Vec::from_iter((0..24).flat_map(|_| Vec3::AXES[random.usize(..kinds)].to_array())));
        cube["positions"] = client.array(&points).into();
        cube["normals"] = json!({"values": client.array(&normals), "per": "corner"});
        let deformed = show(&mut engine, &mut client, &cube);
        assert!(step > 1 || deformed.positions.len() == 8);

        let (mut other, mut again) = Engine::connected(|it| it.space = Space::UNITY);
        again.cube();
        [&points, &normals, &floats(&[0.5; 16])].iter().for_each(|it| drop(again.array(it)));
        assert_eq!(corners(&deformed), corners(&show(&mut other, &mut again, &cube)));
    }
}

#[test]
fn instances_and_equal_meshes_share_their_data_and_a_rename_changes_none() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    let mut cube = client.cube();
    let nodes =
        json!({"a": {"name": "A", "mesh": "m"}, "b": {"name": "B", "mesh": "m"}, "c": {"name": "C", "mesh": "twin"}});
    engine.apply(&mut client, complete(json!({"meshes": {"m": cube, "twin": cube}, "nodes": nodes})));
    assert!(Arc::ptr_eq(&engine.mesh("A"), &engine.mesh("B")) && Arc::ptr_eq(&engine.mesh("A"), &engine.mesh("C")));

    cube["name"] = "Box".into();
    assert!(engine.apply(&mut client, json!({"meshes": {"m": cube}})).is_empty());
    cube["positions"] = client.array(&floats(&[0.5; 24])).into();
    let changes = engine.apply(&mut client, json!({"meshes": {"m": cube}}));
    assert!(changes.patch.is_empty() && changes.meshes == [engine.node("B").mesh().unwrap().mesh]);
    assert_eq!((engine.mesh("B").positions[0], engine.mesh("C").positions[0]), ([0.5; 3], [-1.0; 3]));
}

#[test]
fn an_empty_mesh_and_numbers_that_are_not_finite_are_harmless() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    let none = client.array(&[]);
    let empty = json!({
        "positions": none, "corners": none, "triangles": none,
        "uv_sets": [{"values": none, "per": "face"}], "tangent_uv_set": 0,
    });
    assert!(show(&mut engine, &mut client, &empty).positions.is_empty());

    let mut cube = client.cube();
    cube["positions"] = client.array(&floats(&[f32::NAN, f32::INFINITY, 3e38].repeat(8))).into();
    (cube["normals"], cube["tangent_uv_set"]) = (Value::Null, 0.into());
    client.update(json!({"meshes": {"m": cube}}));
    engine.changes();
    assert!(
        client.expect("applied")["warnings"][0].as_str().unwrap().contains("`Cube` has numbers that are not finite")
    );
    let mesh = engine.mesh("N");
    assert!(
        [mesh.positions.as_flattened(), mesh.normals.as_flattened(), mesh.tangents.as_flattened()]
            .concat()
            .iter()
            .all(|it| it.is_finite())
    );
}
