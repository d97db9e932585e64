//! Conversion between axes, handedness and units.

use butai_scene::{Axis, Direction, Mesh, Scene, Space};
use glam::{Mat4, Quat, Vec3};

use crate::made_up::{object, scene};

fn all_spaces() -> Vec<Space> {
    use Direction::*;
    let ups = [Axis::X, Axis::Y, Axis::Z].into_iter();
    let pairs = ups.flat_map(|up| [PlusX, MinusX, PlusY, MinusY, PlusZ, MinusZ].map(|forward| (up, forward)));
    pairs
        .flat_map(|(up, forward)| [Space::new(up, forward, true, 0.5), Space::new(up, forward, false, 1.0)])
        .flatten()
        .collect()
}

#[test]
fn right_up_and_forward_are_each_program_s_own() {
    let seen_in = |space| <[f32; 3]>::from(Space::UNITY.to(space).point([1.0, 2.0, 3.0].into()));
    assert_eq!(seen_in(Space::UNITY), [1.0, 2.0, 3.0]);
    assert_eq!(seen_in(Space::GLTF), [-1.0, 2.0, 3.0]);
    assert_eq!(seen_in(Space::OPENGL), [1.0, 2.0, -3.0]);
    assert_eq!(seen_in(Space::MAYA), [-100.0, 200.0, 300.0]);
    assert_eq!(seen_in(Space::BLENDER), [-1.0, -3.0, 2.0]);
    assert_eq!(seen_in(Space::UNREAL), [300.0, 100.0, 200.0]);
    assert_eq!(all_spaces().len(), 24);
    assert!([0.0, -1.0, f64::NAN].iter().all(|&unit| Space::new(Axis::Y, Direction::PlusZ, true, unit).is_none()));
}

#[test]
fn a_turn_to_the_right_stays_one() {
    let right_turn = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    for space in all_spaces() {
        let to = Space::UNITY.to(space);
        let [forward, right] = [Vec3::Z, Vec3::X].map(|it| Vec3::from(to.direction(it.into())));
        assert!((Quat::from(to.rotation(right_turn.into())) * forward).abs_diff_eq(right, 1e-6), "{space:?}");
    }
}

#[test]
fn fronts_and_tangent_frames_survive() {
    let mut flat = Mesh::default();
    flat.positions = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    (flat.normals, flat.tangents) = (vec![[0.0, 0.0, 1.0]; 3], vec![[1.0, 0.0, 0.0, 1.0]; 3]);
    flat.indices = vec![0, 1, 2];
    for (from, to) in all_spaces().into_iter().flat_map(|from| all_spaces().into_iter().map(move |to| (from, to))) {
        let mut mesh = flat.clone();
        mesh.convert(&from.to(to));
        let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(mesh.positions[mesh.indices[corner] as usize]));
        let (normal, [x, y, z, sign]) = (Vec3::from(mesh.normals[0]), mesh.tangents[0]);
        assert_eq!((b - a).cross(c - a).normalize(), normal);
        assert_eq!(normal.cross(Vec3::new(x, y, z)) * sign, Vec3::from(mesh.positions[2]).normalize());
        mesh.convert(&to.to(from));
        assert_eq!(mesh, flat);
    }
}

fn mirrored_boat() -> Scene {
    let placed = |position: &[f64], rotation: &[f64], scale: &[f64]| {
        let fields = [("m_LocalPosition", position), ("m_LocalRotation", rotation), ("m_LocalScale", scale)];
        vec![object("Transform", "", &fields)]
    };
    let panel = |size: &[f64]| {
        vec![object(
            "RectTransform",
            "",
            &[("m_SizeDelta", size), ("m_AnchorMin", &[1.0, 0.0]), ("m_AnchorMax", &[1.0, 0.0])],
        )]
    };
    let nodes = vec![
        (0, "Boat", placed(&[1.0, 2.0, 3.0], &[0.1, 0.7, -0.3, 0.6], &[-1.0, 2.0, 0.5])),
        (1, "Mast", placed(&[0.5, -4.0, 1.0], &[0.8, 0.1, 0.2, -0.4], &[1.0, 3.0, 2.0])),
        (2, "Sign", panel(&[4.0, 2.0])),
        (3, "Corner", panel(&[1.0, 1.0])),
    ];
    scene(nodes, Vec::new())
}

#[test]
fn a_converted_scene_puts_converted_points_in_the_same_places() {
    let (original, point) = (mirrored_boat(), Vec3::new(0.3, -1.0, 2.0));
    for space in all_spaces() {
        let (converted, to) = (original.clone().into_space(space), Space::UNITY.to(space));
        let back = converted.clone().into_space(Space::UNITY).world_matrices();
        assert_eq!(converted.space(), space);
        for ((before, after), back) in original.world_matrices().into_iter().zip(converted.world_matrices()).zip(back) {
            let expected = Vec3::from(to.point(Mat4::from(before).transform_point3(point).into()));
            assert!(Mat4::from(after).transform_point3(to.point(point.into()).into()).abs_diff_eq(expected, 1e-4));
            assert!(Mat4::from(after).abs_diff_eq(to.matrix(before).into(), 1e-4));
            assert!(Mat4::from(after).determinant() < 0.0);
            assert!(Mat4::from(back).abs_diff_eq(before.into(), 1e-4));
        }
    }
}
