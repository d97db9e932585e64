//! Pictures going back.

use butai_link::{Error, Event, Frame, ViewRequest};
use butai_scene::Space;
use butai_testkit::link::{Client, at, complete, floats};
use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use crate::engine::{Engine, assert_near};

/// A camera that looks straight down from 10 up, with these fields changed.
pub fn view(changes: Value) -> Value {
    let mut view = json!({
        "type": "view", "viewport": "top", "width": 1, "height": 2, "matrix": at(1.0, 2.0, 10.0),
        "left": -1, "right": 3, "bottom": -1, "top": 1, "near": 2, "far": 20,
    });
    view.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    view
}

fn drawing() -> (Engine, Client) {
    let (mut engine, mut client) = Engine::connected(|it| (it.frames, it.space) = (true, Space::UNREAL));
    engine.apply(&mut client, complete(json!({})));
    (engine, client)
}

fn ask(engine: &mut Engine, client: &mut Client, changes: Value) -> ViewRequest {
    client.send(&view(changes), &[]);
    engine.until(|it| if let Event::View(view) = it { Some(view.clone()) } else { None })
}

#[test]
fn the_games_matrices_put_a_point_where_the_clients_camera_sees_it() {
    let (mut engine, mut client) = drawing();
    let own = |point: [f32; 3]| Vec3::from(Space::BLENDER.to(Space::UNREAL).point(point.into()));
    for (orthographic, far_corner) in [(false, [-9.0, -8.0, -10.0]), (true, [0.0, 1.0, -10.0])] {
        let request = ask(&mut engine, &mut client, json!({"orthographic": orthographic}));
        let to_clip = Mat4::from(request.projection_matrix()) * Mat4::from(request.view_matrix());
        assert_near(to_clip.project_point3(own([4.0, 3.0, 8.0])), [1.0, 1.0, -1.0]);
        assert_near(to_clip.project_point3(own(far_corner)), [-1.0, -1.0, 1.0]);
        assert_near(Mat4::from(request.camera_matrix()).transform_point3(Vec3::X * 100.0), own([1.0, 2.0, 9.0]));
        assert_eq!(request.frustum().near, 200.0);
    }
}

#[test]
fn rows_and_depth_come_as_they_were_asked_for() {
    let (mut engine, mut client) = drawing();
    let mut frame = Frame::new(&[1, 2, 3, 4, 5, 6, 7, 8]);
    frame.depth = Some(&[0.25, 1.0]);

    let request = ask(&mut engine, &mut client, json!({"number": 7}));
    assert!(matches!(engine.link.answer(&request, Frame::new(&[0; 4])), Err(Error::FrameSize { needed: 8, .. })));
    engine.link.answer(&request, frame).unwrap();
    let head = json!({"type": "frame", "viewport": "top", "number": 7, "width": 1, "height": 2, "depth": false});
    assert_eq!(client.receive(), (head, frame.color.into()));

    let request = ask(&mut engine, &mut client, json!({"depth": true, "bottom_up": true}));
    engine.link.answer(&request, frame).unwrap();
    assert_eq!(client.receive().1, [vec![5, 6, 7, 8, 1, 2, 3, 4], floats(&[1.0, 0.25])].concat());

    engine.link.decline(&request, "no GPU");
    assert_eq!(client.expect("frame")["problem"], "no GPU");

    // The next client does not get what this one asked for.
    let mut next = engine.client();
    engine.apply(&mut next, complete(json!({})));
    engine.link.answer(&request, frame).unwrap();
    engine.link.redraw();
    next.expect("redraw");
}

#[test]
fn only_the_newest_view_waits_and_an_impossible_one_is_declined() {
    let (mut engine, mut client) = drawing();
    (1..=100).for_each(|width| client.send(&view(json!({"width": width})), &[]));
    let flat = Mat4::from_scale(Vec3::ZERO).to_cols_array();
    for impossible in [
        json!({"width": 0}),
        json!({"height": 9000}),
        json!({"near": 0}),
        json!({"far": 1e300}),
        json!({"matrix": flat}),
    ] {
        client.send(&view(impossible), &[]);
        assert!(client.expect("frame")["problem"].is_string());
    }
    assert!(matches!(&engine.link.poll()[..], [Event::View(view)] if view.size() == [100, 2]));
}

#[test]
fn a_client_that_does_not_read_never_blocks_the_game() {
    let (mut engine, mut client) = drawing();
    let (request, pixels) = (ask(&mut engine, &mut client, json!({"width": 1024, "height": 1024})), vec![0; 4 << 20]);
    (0..50).for_each(|_| engine.link.answer(&request, Frame::new(&pixels)).unwrap());
    engine.link.redraw();
    let frames = std::iter::repeat_with(|| client.receive().0).take_while(|it| it["type"] == "frame").count();
    assert!((1..25).contains(&frames), "{frames}");
}
