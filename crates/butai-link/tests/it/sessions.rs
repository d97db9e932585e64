//! Connecting, keeping pace, and starting again.

use std::time::Duration;

use butai_link::{Error, Event, Link, Options, Setting, SettingValue};
use butai_testkit::link::{Client, at, complete, floats};
use serde_json::json;

use crate::engine::{Engine, assert_near};

#[test]
fn a_reconnect_sends_no_array_and_changes_only_what_differs() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    let mut cube = client.cube();
    let unused = client.array(b"nothing names this");
    let mut update = complete(json!({
        "meshes": {"m": cube},
        "materials": {"wood": {"name": "Wood"}},
        "nodes": {"a": {"name": "A", "mesh": "m", "materials": ["wood"]}, "b": {"name": "B"}},
    }));
    engine.apply(&mut client, update.clone());
    let old = std::mem::replace(&mut cube["positions"], client.array(&floats(&[1.0; 24])).into());
    engine.apply(&mut client, json!({"meshes": {"m": cube}}));
    update["meshes"]["m"] = cube.clone();
    drop(client);
    engine.until(|it| matches!(it, Event::Disconnected).then_some(()));
    assert_eq!((engine.link.client(), engine.link.mirror().scene().nodes().len()), (None, 2));

    let mut client = engine.client();
    let held = client.welcome["arrays"].as_array().unwrap().clone();
    assert!(held.contains(&cube["positions"]) && !held.contains(&old) && !held.contains(&unused.into()));
    assert!(engine.apply(&mut client, update.clone()).is_empty());
    assert_eq!(engine.link.client(), Some("Test"));

    update["nodes"].as_object_mut().unwrap().remove("b");
    let changes = engine.apply(&mut client, update);
    assert_eq!((changes.patch.changes().len(), changes.meshes.len(), changes.materials.len()), (2, 0, 0));
}

#[test]
fn a_restarted_engine_has_its_port_and_the_same_ids() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    let update = complete(json!({"nodes": {"a": {"name": "A"}}}));
    engine.apply(&mut client, update.clone());
    let (address, id) = (engine.link.address(), engine.node("A").id());
    let second = Link::listen({
        let mut options = Options::default();
        options.address = address;
        options
    });
    assert!(matches!(second, Err(Error::Listen(..))));
    drop(engine);
    assert!(client.is_closed());

    let (mut engine, mut client) = Engine::connected(|it| it.address = address);
    engine.apply(&mut client, update);
    assert_eq!(engine.node("A").id(), id);
}

#[test]
fn a_slow_game_gets_the_newest_state_once() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    engine.apply(&mut client, complete(json!({"nodes": {"a": {"name": "A"}}})));
    for number in 2..=500 {
        client.update(json!({"number": number, "nodes": {"a": {"name": "A", "matrix": at(number as f32, 0.0, 0.0)}}}));
    }
    // This engine declines a view without the game, and only after the updates before it.
    client.send(&crate::frames::view(json!({})), &[]);
    client.expect("frame");

    let events = engine.link.poll();
    assert!(matches!(&events[..], [Event::Changed(changes)] if changes.patch.changes().len() == 1), "{events:?}");
    assert_near(engine.world("A").w_axis.truncate(), [500.0, 0.0, 0.0]);
    assert_eq!(client.expect("applied")["number"], 500);
    assert!(engine.link.wait(Duration::from_millis(300)).is_empty());
}

#[test]
fn a_new_client_replaces_the_old_and_silent_ones_keep_nobody_out() {
    let (mut engine, mut first) = Engine::connected(|_| {});
    let _silent: Vec<_> = (0..40).map(|_| Client::silent(engine.link.address())).collect();
    engine.apply(&mut first, complete(json!({"nodes": {"a": {"name": "First"}}})));

    let mut second = engine.client();
    assert_eq!(first.expect("error")["code"], "replaced");
    first.update(json!({"nodes": {"b": {"name": "Late"}}}));
    engine.apply(&mut second, complete(json!({"nodes": {"a": {"name": "Second"}}})));
    assert_eq!(engine.link.mirror().scene().nodes().map(|it| it.name()).collect::<String>(), "Second");
    assert!(matches!(engine.events[..], [Event::Connected(_), Event::Disconnected, Event::Connected(_)]));
}

#[test]
fn other_machines_need_a_token() {
    let mut options = Options::default();
    (options.address, options.token) = ("0.0.0.0:0".parse().unwrap(), Some(String::new()));
    assert!(matches!(Link::listen(options), Err(Error::NeedsToken(_))));

    let engine = Engine::with(|it| it.token = Some("open sesame".into()));
    let greet = |token| Client::with_token(engine.link.address(), token).welcome;
    for wrong in [json!(null), json!(""), json!("open"), json!("open sesamE"), json!("open sesame!")] {
        assert_eq!(greet(wrong)["code"], "token");
    }
    assert_eq!(greet(json!("open sesame"))["type"], "welcome");
}

#[test]
fn settings_are_declared_and_come_back_within_their_kind_and_range() {
    let declared = vec![
        Setting::int("samples", 4, 1..=16).with_label("Samples"),
        Setting::choice("sky", "day", &["day", "night"]),
    ];
    let (mut engine, mut client) = Engine::connected(|it| it.settings = declared);
    let samples = json!({"name": "samples", "label": "Samples", "kind": "int", "default": 4, "min": 1, "max": 16});
    assert_eq!((&client.welcome["settings"][0]["name"], &client.welcome["settings"][2]), (&json!("fxaa"), &samples));

    let settings = json!({"fxaa": false, "exposure": "high", "samples": 99, "sky": "night", "unknown": 1});
    let time = json!({"seconds": 2, "frame": 60, "rate": 30, "playing": true});
    let changes =
        engine.apply(&mut client, complete(json!({"settings": settings, "time": time, "document": "dock.blend"})));
    let mirror = engine.link.mirror();
    let values: Vec<_> = mirror.settings().map(|it| it.1.clone()).collect();
    use SettingValue::{Bool, Choice, Float, Int};
    assert_eq!(values, [Bool(false), Float(0.0), Int(16), Choice("night".into())]);
    assert!(changes.settings && changes.time && mirror.time().playing);
    assert_eq!((mirror.time().frame, mirror.document()), (60.0, "dock.blend"));

    // What a later release may add is passed over.
    client.send(&json!({"type": "later"}), b"body");
    assert!(engine.apply(&mut client, json!({"later": 1})).is_empty());
}
