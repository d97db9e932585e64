use std::sync::Arc;

use butai_formats::{Placement, Prefabs, SceneAsset};
use butai_runtime::Manager;
use butai_scene::{Space, Transform};
use butai_testkit::{Scratch, yaml};

use super::{assert_near, assets_in, game, reload, started};

fn origins(placement: &Placement) -> Vec<[f32; 3]> {
    placement.meshes().map(|it| [it.matrix.w.x, it.matrix.w.y, it.matrix.w.z]).collect()
}

#[test]
fn placements_share_everything_but_their_matrices() {
    let game = game();
    let assets = assets_in(&game, Space::BLENDER);
    let mut manager = Manager::new(&assets, Prefabs::default());
    let first = started(&assets, &mut manager, "crate", |_| {});
    let second = started(&assets, &mut manager, "crate", |it| {
        (it.transform.position.x, it.transform.scale) = (3.0, [2.0; 3].into());
    });
    let [a, b] = [first, second].map(|it| manager.state(it).unwrap());
    assert_near(origins(a)[1], [0.0, 0.0, 1.05]);
    assert_near(origins(b)[1], [3.0, 0.0, 2.1]);
    assert!(
        a.meshes().zip(b.meshes()).all(|(a, b)| std::ptr::eq(a.materials, b.materials) && Arc::ptr_eq(a.mesh, b.mesh))
    );
    assert_eq!(a.meshes().next().unwrap().materials[0].as_ref().unwrap().name, "wood");
    assert_eq!(b.world_matrix(b.find("Crate/Lid").unwrap()), b.meshes().last().map(|it| it.matrix));
    assert_eq!(b.find("Crate/Lit").unwrap_err().hint(), Some("did you mean `Crate/Lid`?"));

    let mut drawn = 0;
    let counted = allocation_counter::measure(|| {
        manager.parameters_mut(first).unwrap().kind.visible = false;
        manager.update(1000.0);
        drawn = manager.iter().flat_map(|(_, _, it)| it.meshes()).count();
    });
    assert_eq!((counted.count_total, drawn), (0, 2));
}

#[test]
fn changed_nodes_belong_to_one_instance_and_outlast_a_reload() {
    let game = game();
    let assets = assets_in(&game, Space::UNITY);
    let mut manager = Manager::new(&assets, Prefabs::default());
    let [changed, plain] = [(); 2].map(|()| started(&assets, &mut manager, "crate", |_| {}));
    let [root, lid] = ["Crate", "Crate/Lid"].map(|path| manager.state(changed).unwrap().find(path).unwrap());
    let raised = Transform { position: [0.0, 10.0, 0.0].into(), ..Transform::IDENTITY };
    manager.parameters_mut(changed).unwrap().kind.set_transform(root, raised);

    game.replace("Assets/crate.prefab", "y: 0.55", "y: 0.625");
    reload::<SceneAsset>(&assets, "crate");
    manager.update(0.0);
    assert_near(origins(manager.state(changed).unwrap())[1], [0.0, 10.625, 0.0]);
    assert_near(origins(manager.state(plain).unwrap())[1], [0.0, 1.125, 0.0]);

    game.replace("Assets/wood.mat", "r: 0.6", "r: 0.25");
    reload::<SceneAsset>(&assets, "crate");
    manager.parameters_mut(changed).unwrap().kind.set_active(root, false);
    manager.update(0.0);
    let shown = manager.state(plain).unwrap().meshes().next().unwrap();
    assert_eq!(shown.materials[0].as_ref().unwrap().base_color.to_srgb()[0], 0.25);
    assert!(origins(manager.state(changed).unwrap()).is_empty() && !manager.state(changed).unwrap().is_visible(lid));

    manager.parameters_mut(changed).unwrap().kind.reset(root);
    manager.update(0.0);
    assert_eq!(origins(manager.state(changed).unwrap()), origins(manager.state(plain).unwrap()));
}

#[test]
fn a_scene_or_a_model_is_placed_where_its_nodes_are() {
    let sample = Scratch::sample();
    let assets = assets_in(&sample, Space::GLTF);
    let mut manager = Manager::new(&assets, Prefabs::default());
    for name in ["harbour", "Assets/Models/Boat.fbx"] {
        let placed = started(&assets, &mut manager, name, |_| {});
        let placement = manager.state(placed).unwrap();
        let shown = placement.asset().scene().nodes().filter(|node| {
            let mut line = std::iter::successors(Some(*node), |it| it.parent());
            node.mesh().is_some_and(|view| view.enabled) && line.all(|it| it.is_active())
        });
        assert!(shown.clone().count() > 0 && shown.clone().count() == placement.meshes().count());
        for (node, drawn) in shown.zip(placement.meshes()) {
            let [found, wanted] = [drawn.matrix, node.world_matrix()].map(glam::Mat4::from);
            assert!(found.abs_diff_eq(wanted, 1e-3) && drawn.materials.iter().all(Result::is_ok), "{}", node.name());
        }
    }
}

#[test]
fn a_gltf_file_within_a_prefab_is_drawn_in_its_place() {
    let game = game();
    let corners: Vec<_> =
        [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].iter().flat_map(|it| it.to_le_bytes()).collect();
    game.asset("Assets/flag.bin", 1, corners);
    let gltf = r#"{"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Pole", "children": [1]}, {"name": "Flag", "mesh": 0, "translation": [0, 2, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "flag.bin", "byteLength": 36}]}"#;
    game.asset("Assets/flag.gltf", 2, gltf);
    let overrides = [
        (7, "m_LocalPosition.x", "5"),
        (7, "m_LocalPosition.y", "0"),
        (7, "m_LocalPosition.z", "0"),
        (7, "m_LocalRotation.w", "1"),
    ];
    game.asset("Assets/camp.prefab", 3, yaml::file(&[yaml::instance(10, 2, 0, &overrides, "")]));
    let assets = assets_in(&game, Space::UNITY);
    let mut manager = Manager::new(&assets, Prefabs::default());
    for (name, x) in [("Assets/flag.gltf", 0.0), ("Assets/camp.prefab", 5.0)] {
        let placed = started(&assets, &mut manager, name, |it| it.transform.position.z = 1.0);
        assert_eq!(origins(manager.state(placed).unwrap()), [[x, 2.0, 1.0]], "{name}");
    }
}
