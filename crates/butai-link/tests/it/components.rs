//! Custom properties as components of the mirror.

use butai_link::Event;
use butai_scene::{Change, Reference};
use butai_testkit::link::{at, complete};
use serde_json::json;

use crate::engine::Engine;

#[test]
fn a_component_has_its_values_and_an_edit_is_one_change() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    let mut gate = json!({"name": "Gate", "components": {"Door": {
        "speed": f64::from(0.1f32), "exact": 0.1234567890123, "locked": true, "big": i64::MAX, "key": {"node": "key"},
        "tint": {"color": [1, 0.2140411, 0, 1]}, "size": {"vector": [1, 2]}, "latch": {"fields": {"codes": ["a"]}},
    }}});
    engine.apply(&mut client, complete(json!({"nodes": {"gate": gate, "key": {"name": "Key"}}})));
    let door = engine.node("Gate").component("Door").unwrap().clone();
    let texts = ["speed", "exact", "locked", "big", "size.y", "latch.codes[0]"];
    let texts = texts.map(|path| door.properties().get(path).unwrap().text().unwrap());
    assert_eq!(texts, ["0.1", "0.1234567890123", "1", "9223372036854775807", "2", "a"]);
    assert!((door.properties().get("tint.g").unwrap().number().unwrap() - 0.5).abs() < 1e-4);
    let key = |engine: &Engine| engine.node("Gate").component("Door")?.properties().field("key")?.reference();
    assert_eq!(key(&engine), Some(Reference::Local(engine.node("Key").id())));

    gate["components"]["Door"]["speed"] = 2.into();
    let changes = engine.apply(&mut client, json!({"nodes": {"gate": gate}}));
    assert!(matches!(changes.patch.changes(), [Change::Edit(id, _)] if *id == door.id()), "{changes:?}");
    engine.apply(&mut client, json!({"nodes": {"key": null}}));
    assert_eq!(key(&engine), Some(Reference::Null));
    engine.apply(&mut client, json!({"nodes": {"gate": {"name": "Gate"}}}));
    assert_eq!(engine.node("Gate").components().len(), 1);
}

#[test]
fn what_is_unfit_is_left_out_and_said_once() {
    let (mut engine, mut client) = Engine::connected(|_| {});
    let deep = (0..20).fold(json!(1), |inner, _| json!({"fields": {"in": inner}}));
    let mut gate = json!({"name": "Gate", "components": {"": {}, "a.b": {}, "Bare": 1, "Door": {
        "good name": 1, "a: b": 1, "": 1, "nothing": null, "new": {"curve": []}, "flat": {"vector": [1]},
        "glare": {"color": [1e300, 0, 0, 1]}, "grid": [[1]], "deep": deep, "lost": {"node": "nobody"},
    }}});
    engine.apply(&mut client, complete(json!({"nodes": {"gate": gate}})));
    gate["matrix"] = at(1.0, 0.0, 0.0);
    engine.apply(&mut client, json!({"nodes": {"gate": gate}}));
    let warnings =
        engine.events.iter().filter_map(|event| if let Event::Warning(text) = event { Some(text) } else { None });
    let warnings: Vec<_> = warnings.collect();
    assert_eq!(warnings.len(), 12, "{warnings:#?}");
    assert_eq!(warnings[11], "Gate: `Door.lost` is empty: its object is not sent");
    let [_, door] = engine.node("Gate").components() else { panic!() };
    assert_eq!(
        Vec::from_iter(door.properties().fields().filter_map(|field| field.key())),
        ["good name", "deep", "lost"]
    );
}
