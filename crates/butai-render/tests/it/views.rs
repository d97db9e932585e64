//! Cameras, orbits, depth and the grid.

use butai_render::{Error, Orbit, View};
use butai_scene::Space;
use glam::{Mat4, Vec3};

use crate::set::*;

fn near_and_far() -> Set {
    let mut set = Set::new();
    let (red, green) = (set.unlit(RED), set.unlit(GREEN));
    set.node("Near").at([-2.0, 0.0, 4.0]).scaled([2.0; 3]).mesh(QUAD, &[&red]);
    set.node("Far").at([4.0, 0.0, 8.0]).scaled([2.0; 3]).mesh(QUAD, &[&green]);
    set
}

#[test]
fn a_scene_s_camera_gives_perspective_planes_layers_and_background() {
    let mut set = near_and_far();
    let camera =
        format!("field of view: 90\nfar clip plane: 20\nm_ClearFlags: 2\nm_BackGroundColor: {}", written(BLUE, 0.0));
    set.node("Off").with(20, "Camera", "m_Enabled: 0");
    set.node("Eye").scaled([3.0; 3]).with(20, "Camera", &camera);
    set.node("Short").with(20, "Camera", &camera.replace("plane: 20", "plane: 6"));
    set.node("Blind").with(20, "Camera", &format!("{camera}\nm_CullingMask: {{m_Bits: 2}}"));
    for space in [Space::UNITY, Space::BLENDER, Space::MAYA] {
        let mut shown = set.show_in(space);
        assert_eq!(shown.stage.main_camera(), Some(shown.id("Eye")));
        (shown.view, shown.settings.background) = (shown.stage.default_view(1.0), None);
        shown.expect([([-2.8, 0.8], RED), ([2.4, 0.4], GREEN), ([2.0, 0.7], BLUE)]);
        shown.view = shown.stage.camera_view(shown.id("Short"), 1.0).unwrap();
        shown.expect([([-2.0, 0.0], RED), ([2.0, 0.0], BLUE)]);
        shown.view = shown.stage.camera_view(shown.id("Blind"), 1.0).unwrap();
        shown.expect([([-2.0, 0.0], BLUE)]);
    }
}

#[test]
fn depth_is_opengl_s_for_an_off_centre_projection() {
    let mut shown = near_and_far().show_in(Space::OPENGL);
    // glFrustum(-2, 0, -1, 1, 1, 9)
    let projection = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [-1.0, 0.0, -1.25, -1.0], [0.0, 0.0, -2.25, 0.0]];
    let view = View::from_matrices(Mat4::IDENTITY.into(), projection.into());
    assert_eq!(view.project([-2.0, 0.0, -4.0].into(), [64.0; 2]), Some([48.0, 32.0]));
    assert_eq!(view.project([0.0, 0.0, 4.0].into(), [64.0; 2]), None);
    let (start, direction) = view.ray([48.0, 32.0], [64.0; 2]);
    assert!(Vec3::from(start).abs_diff_eq(Vec3::new(-0.5, 0.0, -1.0), 1e-5));
    assert!(Vec3::from(direction).abs_diff_eq(Vec3::new(-2.0, 0.0, -4.0).normalize(), 1e-5));
    for supersampling in [false, true] {
        shown.settings.supersampling = supersampling;
        let (picture, depth) = shown.stage.capture_depth(&view, [64, 48], &shown.settings).unwrap();
        assert_eq!((picture.pixel([48, 24]), depth.len(), depth[0]), (Some(opaque(RED)), 64 * 48, 1.0));
        assert!((depth[24 * 64 + 48] - ((5.0 - 2.25) / 4.0 + 1.0) / 2.0).abs() < 1e-5);
    }
}

#[test]
fn an_overview_holds_everything_and_fills_the_picture() {
    for (space, size) in [(Space::UNITY, [96, 32]), (Space::BLENDER, [32, 96]), (Space::MAYA, [64, 64])] {
        let (mut shown, aspect) = (near_and_far().show_in(space), size[0] as f32 / size[1] as f32);
        let picture = shown.stage.capture(&shown.stage.default_view(aspect), size, &shown.settings).unwrap();
        let all = (0..size[0]).flat_map(|x| (0..size[1]).map(move |y| [x, y]));
        let drawn: Vec<_> = all.filter(|&at| picture.pixel(at) != Some(opaque(BLACK))).collect();
        let margins = [0, 1].map(|axis| {
            let margin = drawn.iter().map(|at| at[axis].min(size[axis] - 1 - at[axis])).min().unwrap();
            margin as f32 / size[axis] as f32
        });
        assert!((0.02..0.1).contains(&margins[0].min(margins[1])), "{margins:?}");
        assert!([RED, GREEN].iter().all(|&it| drawn.iter().any(|&at| picture.pixel(at) == Some(opaque(it)))));
    }
}

#[test]
fn an_orbit_follows_the_pointer() {
    for (space, orthographic) in [(Space::UNITY, false), (Space::BLENDER, true), (Space::MAYA, false)] {
        let mut orbit = Orbit::new(space);
        orbit.orthographic = orthographic;
        orbit.turn(70.0, 10.0);
        let seen = |orbit: &Orbit| glam::Vec2::from(orbit.view(2.0).project([0.0; 3].into(), [200.0, 100.0]).unwrap());
        orbit.pan(0.1, 0.2);
        assert!(seen(&orbit).abs_diff_eq([110.0, 70.0].into(), 0.01));
        orbit.zoom(2.0);
        assert!(seen(&orbit).abs_diff_eq([120.0, 90.0].into(), 0.01));
        let twin = Orbit::looking_as(space, &orbit.view(2.0), orbit.distance);
        assert!(seen(&twin).abs_diff_eq(seen(&orbit), 0.01) && (twin.yaw - 40.0).abs() < 0.01, "{twin:?}");
    }
}

#[test]
fn a_grid_lies_behind_solid_things_and_sizes_are_checked() {
    let mut set = Set::new();
    let red = set.unlit(RED);
    set.node("Block").scaled([2.0; 3]).mesh(CUBE, &[&red]);
    let mut shown = set.show();
    shown.settings.grid = true;
    let [line, cell, block] = shown.colors([[2.0, 2.5], [2.5, 2.5], [0.0, 0.0]]);
    assert!(line[0] > 20 && cell == BLACK && block == RED, "{line:?} {cell:?} {block:?}");
    for size in [[0, 4], [4, u32::MAX]] {
        assert!(matches!(shown.stage.capture(&shown.view, size, &shown.settings), Err(Error::Size { .. })));
    }
    assert_eq!(shown.stage.capture(&shown.view, [1, 1], &shown.settings).unwrap().size(), [1, 1]);
}
