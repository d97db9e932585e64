//! Local and world transforms.

use butai_scene::{NodeId, Object, ObjectId, PropertiesBuilder, Scene, SceneBuilder, Space};

use crate::made_up::{object, scene};

#[track_caller]
fn assert_places(scene: &Scene, expected: &[[f32; 3]]) {
    assert_eq!(scene.nodes().len(), expected.len());
    for ((node, matrix), expected) in scene.nodes().zip(scene.world_matrices()).zip(expected) {
        assert_eq!(node.world_matrix(), matrix);
        let place = [matrix.w.x, matrix.w.y, matrix.w.z];
        assert!(place.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{node:?} is at {place:?}");
    }
}

#[test]
fn children_are_scaled_then_turned_then_moved() {
    let placed = |vectors: &[(&str, &[f64])]| vec![object("Transform", "", vectors)];
    let quarter_turn: &[f64] = &[0.0, 1.0, 0.0, 1.0];
    let root = [
        ("m_LocalPosition", &[10.0, 0.0, 0.0][..]),
        ("m_LocalRotation", quarter_turn),
        ("m_LocalScale", &[1.0, 1.0, 2.0]),
    ];
    let nodes = vec![
        (0, "Boat", placed(&root)),
        (1, "Bow", placed(&[("m_LocalPosition", &[0.0, 1.0, 3.0]), ("m_LocalRotation", &[0.0; 4])])),
        (2, "Bare", vec![]),
        (1, "Side", placed(&[("m_LocalPosition", &[1.0])])),
        (0, "Sea", placed(&[])),
    ];
    assert_places(&scene(nodes, vec![]), &[[10., 0., 0.], [16., 1., 0.], [16., 1., 0.], [10., 0., -1.], [0.; 3]]);
}

#[test]
fn a_rect_transform_follows_its_anchors() {
    let rect = |values: [&[f64]; 5]| {
        let keys = ["m_AnchorMin", "m_AnchorMax", "m_Pivot", "m_AnchoredPosition", "m_SizeDelta"];
        let fields: Vec<_> = keys.into_iter().zip(values).chain([("m_LocalPosition", &[0.0, 0.0, 1.0][..])]).collect();
        vec![object("RectTransform", "", &fields)]
    };
    let (zero, one, half): (&[f64], &[f64], &[f64]) = (&[0.0; 2], &[1.0; 2], &[0.5; 2]);
    let nodes = vec![
        (0, "Canvas", rect([zero, zero, half, &[400.0, 300.0], &[800.0, 600.0]])),
        (1, "Stretched", rect([zero, one, zero, &[10.0, 10.0], &[-20.0, -20.0]])),
        (2, "Corner", rect([one, one, one, &[-5.0, -5.0], &[30.0, 30.0]])),
    ];
    let scene = scene(nodes, vec![]);
    assert_places(&scene, &[[400., 300., 1.], [10., 10., 2.], [785., 585., 3.]]);
    assert_eq!(scene.nodes().nth(1).unwrap().local_transform().position, [-390., -290., 1.].into());
}

#[test]
fn a_matrix_that_shears_keeps_its_shear_in_another_space() {
    let sheared = [[1.0, 0.0, 0.0, 0.0], [0.5, 2.0, 0.0, 0.0], [0.0, 0.25, -1.0, 0.0], [4.0, 5.0, 6.0, 1.0]];
    let (mut builder, mut fields) = (SceneBuilder::new(Space::BLENDER), PropertiesBuilder::new("".into()));
    let [node, transform] = [1, 2].map(|id| NodeId::own(ObjectId(id)));
    let components = vec![Object::for_matrix(transform, sheared.into(), &mut fields)];
    builder.add_node(0, Object::for_node(node, "Leaning", true, &mut fields), components, None);

    let scene = builder.finish().into_space(Space::UNREAL);
    let expected = Space::BLENDER.to(Space::UNREAL).matrix(sheared.map(|it| it.map(|part| part as f32)).into());
    let actual = scene.local_matrices().next().unwrap();
    let parts = <[f32; 16]>::from(actual).into_iter().zip(<[f32; 16]>::from(expected));
    assert!(parts.into_iter().all(|(a, b)| (a - b).abs() < 1e-5), "{actual:?}");
    assert_eq!(scene.world_matrices(), [actual]);
}
