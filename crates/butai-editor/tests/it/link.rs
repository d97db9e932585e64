//! The live link, with the test as its client.

use butai_editor::Start;
use butai_testkit::Scratch;
use butai_testkit::link::{Client, complete};
use egui_kittest::kittest::{NodeT, Queryable};
use serde_json::json;

use crate::driver::Driver;

#[test]
fn a_linked_scene_is_drawn_and_follows_its_client() {
    let scratch = Scratch::unity();
    let mut editor = Driver::open(&scratch, Start::Link(Some(0)));
    let tab = editor.harness.get_by_label_contains("Tab Link ").accesskit_node().label().unwrap();
    let mut client = Client::connect(tab.strip_prefix("Tab Link ").unwrap().parse().unwrap());
    let cube = client.cube();
    client.update(complete(json!({"meshes": {"m": cube}, "nodes": {"n": {"name": "Deck", "mesh": "m"}}})));
    editor.until("the node", |it| it.has("Deck"));
    editor.settle();
    editor.click_at(editor.place("Viewport").center());
    assert!(editor.has("GameObject.m_Name"), "the mesh is under the pointer");

    client.update(json!({"number": 2, "nodes": {"n": {"name": "Floor", "mesh": "m"}}}));
    editor.until("the new name", |it| it.has("Floor") && !it.has("Deck"));
}
