//! Whatever a client says, it gets a clear answer and the mirror stays whole.

use butai_link::{Event, Mirror};
use butai_testkit::link::{Client, complete, floats, indices};
use serde_json::{Value, json};

use crate::engine::Engine;

fn scene(client: &mut Client) -> Value {
    complete(json!({
        "meshes": {"m": client.cube()},
        "textures": {"t": {"data": client.array(b"image")}},
        "materials": {"wood": {"name": "Wood", "maps": {"base": {"texture": "t"}}}},
        "nodes": {"a": {"name": "A"}, "b": {"name": "B", "parent": "a", "mesh": "m", "materials": ["wood"]}},
    }))
}

fn filled() -> (Engine, Mirror) {
    let (mut engine, mut client) =
        Engine::connected(|it| (it.message_limit, it.memory_limit, it.node_limit) = (1 << 20, 3 << 20, 4));
    let update = scene(&mut client);
    engine.apply(&mut client, update);
    drop(client);
    engine.until(|it| matches!(it, Event::Disconnected).then_some(()));
    let mirror = engine.link.mirror().clone();
    (engine, mirror)
}

#[track_caller]
fn assert_refused(engine: &mut Engine, before: &Mirror, mut client: Client, code: &str, words: &str) {
    let error = client.expect("error");
    let message = error["message"].as_str().unwrap();
    assert!(error["code"] == code && message.contains(words), "{error}");
    assert!(client.is_closed());
    engine.until(|it| matches!(it, Event::Refused(reason) if reason == message).then_some(()));
    assert!(engine.link.mirror().changes_since(before).is_empty());
}

#[test]
fn a_wrong_start_is_refused() {
    let (mut engine, before) = filled();
    let message = |head: &str| [b"BUTAILNK\x01\0\0\0", &indices(&[head.len() as u32, 0])[..], head.as_bytes()].concat();
    for (bytes, code, words) in [
        (b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n".into(), "malformed", "begins with `BUTAILNK`"),
        (b"BUTAILNK\x02\0\0\0".into(), "version", "version 2 and the engine 1; update the engine"),
        (b"BUTAILNK\x01\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff".into(), "too-large", "limit is 65536"),
        (message("{\"type\": \"hel"), "malformed", "EOF while parsing"),
        (message(&format!("{{\"type\": {}", "[".repeat(5000))), "malformed", "cannot read the message"),
        (message("{\"type\": \"update\"}"), "malformed", "must be `hello`"),
    ] {
        let mut client = Client::silent(engine.link.address());
        client.write(&bytes);
        assert_refused(&mut engine, &before, client, code, words);
    }
}

#[test]
fn messages_out_of_turn_or_past_a_limit_are_refused() {
    let (mut engine, before) = filled();
    let acts: [(fn(&mut Client), _, _); 6] = [
        (|it| it.update(json!({})), "malformed", "must be complete"),
        (|it| it.send(&crate::frames::view(json!({})), &[]), "malformed", "must follow the first update"),
        (|it| it.send(&json!({"type": "hello"}), &[]), "malformed", "came twice"),
        (|it| it.send(&json!({"type": "array", "name": ""}), &[]), "invalid", "1 to 64 bytes"),
        // The client is still writing when it is refused, and must hear why all the same.
        (|it| drop(it.array(&vec![0; 20 << 20])), "too-large", "limit is 1048576"),
        (|it| (0..4).for_each(|byte| drop(it.array(&vec![byte; 1_000_000]))), "too-large", "arrays of one update"),
    ];
    for (act, code, words) in acts {
        let mut client = engine.client();
        act(&mut client);
        assert_refused(&mut engine, &before, client, code, words);
    }
}

#[test]
fn an_update_that_makes_no_sense_changes_nothing() {
    let (mut engine, before) = filled();
    let cycle = json!({"a": {"name": "A", "parent": "b"}, "0": {"parent": "a"}});
    let cases = [
        (json!({"nodes": cycle}), "invalid", "the node `A` (id `a`): it is its own ancestor"),
        (json!({"nodes": {"c": {"parent": "c"}}}), "invalid", "form a cycle"),
        (json!({"nodes": {"a": null}}), "invalid", "the node `B` (id `b`): its parent `a` does not exist"),
        (json!({"meshes": {"m": null}}), "invalid", "its mesh `m` does not exist"),
        (json!({"materials": {"wood": null}}), "invalid", "its material `wood` does not exist"),
        (json!({"textures": {"t": null}}), "invalid", "the texture of its map `base` does not exist"),
        (json!({"textures": {"t": {"data": "lost"}}}), "invalid", "the array `lost`, which the engine does not hold"),
        (json!({"nodes": {"": {}}}), "invalid", "an id has from 1"),
        (json!({"nodes": {"c": {"mesh": "m", "camera": {}}}}), "invalid", "more than one of"),
        (
            json!({"nodes": {"c": {"matrix": [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}}}),
            "invalid",
            "not affine",
        ),
        (json!({"nodes": {"c": {"matrix": [1, 2]}}}), "malformed", "an array of length 16"),
        (json!({"materials": {"wood": {"metallic": 1e300}}}), "malformed", "beyond 1e18"),
        (json!({"nodes": {"c": {}, "d": {}, "e": {}}}), "too-large", "5 nodes"),
        (json!({"complete": true}), "malformed", "must have a `space`"),
        (
            json!({"complete": true, "space": {"up": "y", "forward": "+y", "left_handed": true, "metres_per_unit": 1}}),
            "invalid",
            "across it",
        ),
    ];
    for (mut update, code, words) in cases {
        let mut client = engine.client();
        let whole = scene(&mut client);
        engine.apply(&mut client, whole);
        update["time"] = json!({"seconds": 5});
        client.update(update);
        assert_refused(&mut engine, &before, client, code, words);
    }
}

#[test]
fn arrays_that_do_not_fit_each_other_are_named() {
    let (mut engine, before) = filled();
    for (field, bytes, words) in [
        ("/positions", vec![0; 13], "`positions` has 13 bytes, which is no multiple of 12"),
        ("/positions", floats(&[0.0; 21]), "number 6 of `corners` is 7, but there are 7 points"),
        ("/triangles", indices(&[0, 1, 24]), "number 2 of `triangles` is 24, but there are 24 corners"),
        ("/triangle_faces", indices(&[0]), "`triangle_faces` has 1 items, but there are 12 triangles"),
        ("/triangle_faces", indices(&Vec::from_iter(0..12)), "corner 0 belongs to two faces"),
        ("/face_slots", indices(&[0; 5]), "there are 5 faces in `face_slots`"),
        ("/face_slots", indices(&[0, 0, 0, 0, 0, u32::MAX]), "is 4294967295, but there are 2 slots"),
        ("/normals/values", floats(&[0.0; 3]), "there are 1 faces in `normals`"),
        ("/uv_sets/0/indices", indices(&[4; 24]), "number 0 of `uv_sets[0].indices` is 4, but there are 4 values"),
        ("/uv_sets/0/indices", indices(&[0; 23]), "has 23 items, but there are 24 corners"),
    ] {
        let mut client = engine.client();
        let mut update = scene(&mut client);
        *update["meshes"]["m"].pointer_mut(field).unwrap() = client.array(&bytes).into();
        client.update(update);
        assert_refused(&mut engine, &before, client, "invalid", words);
    }
}

#[test]
fn a_client_that_dies_within_a_message_leaves_the_mirror_whole() {
    let (mut engine, before) = filled();
    engine.client().write(&[&indices(&[100, 0]), &b"{\"type\": \"update\""[..]].concat());
    engine.until(|it| matches!(it, Event::Disconnected).then_some(()));
    assert!(engine.link.mirror().changes_since(&before).is_empty());
}

/// Every place in a JSON value, as a pointer.
fn places(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, it)| places(it, format!("{at}/{key}"), all)),
        Value::Array(items) => items.iter().enumerate().for_each(|(key, it)| places(it, format!("{at}/{key}"), all)),
        _ => {}
    }
    all.push(at);
}

#[test]
fn a_mangled_update_is_applied_or_refused_and_never_panics() {
    let (mut engine, mut random) = (Engine::with(|_| {}), fastrand::Rng::with_seed(3));
    let mut applied = 0;
    for _ in 0..400 {
        let mut client = engine.client();
        let (mut update, mut all) = (scene(&mut client), Vec::new());
        update["meshes"]["m"]["tangent_uv_set"] = random.bool().then_some(0).into();
        ["meshes", "nodes"].iter().for_each(|it| places(&update[it], format!("/{it}"), &mut all));
        for _ in 0..random.usize(1..3) {
            let count = random.choice([0, 6, 12, 18, 24, 36]).unwrap();
            let (limit, other) = (random.choice([2, 6, 8, 24, u32::MAX]).unwrap(), &all[random.usize(..all.len())]);
            let value = match random.u8(..4) {
                0 => update.pointer(other).cloned().unwrap_or_default(),
                1 => random.choice([json!(null), json!(0), json!(70_000), json!("point"), json!("face")]).unwrap(),
                _ => client.array(&indices(&Vec::from_iter((0..count).map(|_| random.u32(..limit))))).into(),
            };
            update.pointer_mut(&all[random.usize(..all.len())]).into_iter().for_each(|it| *it = value.clone());
        }
        client.update(update);
        // A reader that panicked would give neither.
        applied += engine.until(|it| match it {
            Event::Changed(_) => Some(1),
            Event::Refused(_) => Some(0),
            _ => None,
        });
        let mirror = engine.link.mirror();
        for mesh in mirror.meshes().into_iter().filter_map(|it| mirror.mesh(it)) {
            assert!(mesh.indices.iter().all(|&it| (it as usize) < mesh.positions.len()));
            assert_eq!(
                (mesh.normals.len(), mesh.parts.last().unwrap().end as usize),
                (mesh.positions.len(), mesh.indices.len())
            );
        }
    }
    assert!((20..380).contains(&applied), "{applied}");
}
