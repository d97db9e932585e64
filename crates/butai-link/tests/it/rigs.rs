//! A rig that makes no sense is refused.

use butai_testkit::link::{Client, complete, floats, indices};
use glam::Mat4;
use serde_json::{Value, json};

use crate::engine::Engine;

fn update(client: &mut Client) -> Value {
    let identities = client.array(&floats(&Mat4::IDENTITY.to_cols_array().repeat(2)));
    complete(json!({"rigs": {"r": {
        "name": "Hero",
        "joints": [{"node": "n"}, {"name": "Arm", "parent": 0}],
        "skins": [{
            "node": "body", "mesh": client.cube(), "binds": identities, "influences": 1,
            "joints": client.array(&indices(&[1; 8])), "weights": client.array(&floats(&[1.0; 8])),
            "targets": [{"offsets": client.array(&floats(&[0.0; 24]))}],
        }],
        "clips": [{"rate": 24, "poses": identities, "weights": client.array(&floats(&[0.0]))}],
    }}}))
}

#[test]
fn each_fault_is_named() {
    let mut engine = Engine::with(|options| (options.rigs, options.memory_limit) = (true, 100_000));
    let mut client = engine.client();
    assert_eq!(client.welcome["rigs"], true);
    let sound = update(&mut client);
    assert!(engine.apply(&mut client, sound.clone()).rigs);
    assert!(engine.apply(&mut client, sound.clone()).is_empty());

    let many_clips = Value::from(vec![sound["rigs"]["r"]["clips"][0].clone(); 1000]);
    let array = |numbers: &[u32]| json!({"array": numbers});
    for (pointer, value, words) in [
        ("/joints", json!([]), "from 1 to 65536 joints"),
        ("/joints/0", json!({}), "first joint must have a `node`"),
        ("/joints/1/parent", json!(1), "must be an earlier joint"),
        ("/joints/1", json!({"parent": 0, "matrix": ([1; 16])}), "not affine"),
        ("/skins/0/node", json!("n"), "the same id"),
        ("/skins/0/influences", json!(0), "`influences` must be"),
        ("/skins/0/influences", json!(2), "2 numbers for each of 8 points"),
        ("/skins/0/joints", array(&[2; 8]), "there are 2 joints"),
        ("/skins/0/binds", array(&[]), "0 matrices, for 2 joints"),
        ("/skins/0/weights", json!("nothing"), "does not hold"),
        ("/skins/0/targets/0/offsets", array(&[0; 3]), "must have 8 offsets"),
        ("/clips/0/rate", json!(0), "`rate` must be"),
        ("/clips/0/poses", array(&[]), "not whole frames"),
        ("/clips/0/weights", json!(null), "1 numbers for each of 1 frames"),
        ("/clips", many_clips, "memory limit"),
    ] {
        let mut client = engine.client();
        let mut faulty = update(&mut client);
        let numbers = serde_json::from_value::<Vec<u32>>(value.get("array").cloned().unwrap_or_default());
        *faulty["rigs"]["r"].pointer_mut(pointer).unwrap() =
            numbers.map_or(value, |numbers| client.array(&indices(&numbers)).into());
        client.update(faulty);
        let message = client.expect("error")["message"].to_string();
        assert!(message.contains("the rig `Hero`") && message.contains(words), "{pointer}: {message}");
    }
}
