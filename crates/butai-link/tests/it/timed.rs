//! What time has changed is held, within the engine's limits.

use butai_testkit::link::complete;
use serde_json::json;

use crate::engine::Engine;

#[test]
fn no_client_can_have_more_held_than_the_limit() {
    let (mut engine, mut client) = Engine::connected(|options| options.node_limit = 2);
    engine.apply(&mut client, complete(json!({})));
    let held = ["a", "b", "c"].map(|id| {
        engine.apply(&mut client, json!({"nodes": {id: {}}}));
        engine.apply(&mut client, json!({"nodes": {id: null}, "timed": {"nodes": [id, "unknown"]}}));
        engine.link.mirror().still(false).mirror.scene().nodes().len()
    });
    assert_eq!(held, [1, 2, 0]);
}
