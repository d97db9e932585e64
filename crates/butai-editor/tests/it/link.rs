//! The live link, with the test as its client.

use butai_editor::Start;
use butai_editor::egui::Key;
use butai_testkit::Scratch;
use butai_testkit::link::{Client, at, complete};
use egui_kittest::kittest::{NodeT, Queryable};
use serde_json::{Value, json};

use crate::driver::Driver;

/// An editor that has been sent a cube from -1 to 1.
fn linked(scratch: &Scratch) -> (Driver, Client) {
    let mut editor = Driver::open(scratch, Start::Link(Some(0)));
    let tab = editor.harness.get_by_label_contains("Tab Link ").accesskit_node().label().unwrap();
    let mut client = Client::connect(tab.strip_prefix("Tab Link ").unwrap().parse().unwrap());
    let cube = client.cube();
    client.update(complete(json!({"meshes": {"m": cube}, "nodes": {"n": {"name": "Deck", "mesh": "m"}}})));
    editor.until("the node", |it| it.has("Deck"));
    editor.settle();
    (editor, client)
}

#[test]
fn a_linked_scene_is_drawn_and_follows_its_client() {
    let scratch = Scratch::unity();
    let (mut editor, mut client) = linked(&scratch);
    editor.click_at(editor.place("Viewport").center());
    assert!(editor.has("GameObject.m_Name"), "the mesh is under the pointer");
    editor.key(Key::Delete);
    assert!(editor.says("only mirrors Maya or Blender"));

    client.update(json!({"number": 2, "nodes": {"n": {"name": "Floor", "mesh": "m"}}}));
    editor.until("the new name", |it| it.has("Floor") && !it.has("Deck"));
}

/// The colours and depths of 32 × 32 pixels, which show 8 × 8 metres from 11 metres above.
fn frame(client: &mut Client, number: u64) -> (Vec<[u8; 4]>, Vec<f32>) {
    let view = json!({
        "type": "view", "viewport": "top", "number": number, "width": 32, "height": 32, "depth": true,
        "matrix": at(0.0, 0.0, 11.0), "orthographic": true,
        "left": -4, "right": 4, "bottom": -4, "top": 4, "near": 0, "far": 20,
    });
    client.send(&view, &[]);
    let (head, body) = std::iter::repeat_with(|| client.receive()).find(|it| it.0["type"] == "frame").unwrap();
    assert_eq!((&head["problem"], &head["viewport"], &head["number"]), (&Value::Null, &json!("top"), &json!(number)));
    let (colors, depths) = body.as_chunks::<4>().0.split_at(32 * 32);
    (colors.into(), depths.iter().copied().map(f32::from_le_bytes).collect())
}

#[test]
fn a_viewport_is_answered_with_the_newest_state_while_the_window_stands_still() {
    let scratch = Scratch::unity();
    let (mut editor, mut client) = linked(&scratch);
    assert_eq!(client.welcome["frames"], true);
    let (middle, upper_right) = (16 * 32 + 16, 8 * 32 + 24);
    let (colors, depths) = frame(&mut client, 1);
    assert!((depths[middle] - 0.5).abs() < 1e-3 && depths[upper_right] == 1.0);

    let node = json!({"name": "Deck", "mesh": "m", "matrix": at(2.0, 2.0, 2.0)});
    client.update(json!({"number": 2, "nodes": {"n": node}, "settings": {"exposure": -3.0}}));
    let (darker, depths) = frame(&mut client, 2);
    assert!((depths[upper_right] - 0.4).abs() < 1e-3 && depths[middle] == 1.0);
    assert!(darker[upper_right][1] < colors[middle][1] / 2, "{:?}, {:?}", darker[upper_right], colors[middle]);

    editor.command(Key::W);
    assert!(!editor.says("Tab Link "));
}
