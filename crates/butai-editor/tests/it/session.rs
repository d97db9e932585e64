//! Outside changes, closing, and rest.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use butai_editor::egui::{Key, ViewportCommand, ViewportEvent, ViewportId};
use butai_testkit::Scratch;

use crate::driver::{Driver, SCENE};

#[test]
fn outside_changes_and_unsaved_edits_both_survive() {
    let scratch = Scratch::sample();
    let mut editor = Driver::scene(&scratch);
    editor.click("Street");
    editor.enter("GameObject.m_Name", "Mine");
    scratch.replace(SCENE, "m_Name: Dock", "m_Name: Pier");
    editor.until("the outside rename", |it| it.has("Pier") && it.has("Mine"));

    scratch.replace(SCENE, "m_Name: Street", "m_Name: Theirs");
    editor.until("the clash", |it| it.has("Keep mine"));
    editor.command(Key::S);
    assert!(scratch.read(SCENE).contains("m_Name: Theirs") && editor.has("Mine"));
    editor.click("Show conflicts");
    editor.click("Ours Town/Mine m_Name");
    editor.command(Key::S);
    assert!(scratch.read(SCENE).contains("m_Name: Mine") && scratch.read(SCENE).contains("m_Name: Pier"));
}

#[test]
fn closing_asks_first() {
    let scratch = Scratch::sample();
    let (before, mut editor) = (scratch.read(SCENE), Driver::scene(&scratch));
    let sent = |editor: &Driver, command| {
        editor.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(&command)
    };
    editor.rename("Town", "City");
    editor.click("Close Harbour.unity");
    editor.click("Cancel");
    assert!(editor.has("Tab Harbour.unity, unsaved"));

    editor.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    editor.harness.step();
    assert!(sent(&editor, ViewportCommand::CancelClose));
    editor.settle();
    assert_eq!(scratch.read(SCENE), before);
    let save = editor.place("Save").center();
    editor.button(save, true);
    editor.button(save, false);
    editor.until("the window to close", |it| sent(it, ViewportCommand::Close));
    assert_eq!(scratch.read(SCENE), before.replace("m_Name: Town", "m_Name: City"));
}

#[test]
fn an_idle_editor_asks_for_no_frame() {
    let scratch = Scratch::sample();
    let mut editor = Driver::scene(&scratch);
    editor.click("Shrine");
    editor.click("Search the scene");
    editor.harness.remove_cursor();
    editor.until("rest", |it| !it.is_busy() && !it.harness.ctx.has_requested_repaint());
    editor.harness.run_steps(20);
    let wishes = Arc::new(AtomicUsize::new(0));
    let counter = wishes.clone();
    editor.harness.ctx.set_repaint_observer(move |_| _ = counter.fetch_add(1, Ordering::Relaxed));
    editor.harness.run_steps(3);
    // The disk is looked at, and nothing has changed.
    scratch.write(SCENE, scratch.read(SCENE));
    std::thread::sleep(Duration::from_secs(1));
    assert_eq!(wishes.load(Ordering::Relaxed), 0, "{:?}", editor.harness.ctx.repaint_causes());

    scratch.replace(SCENE, "m_Name: Dock", "m_Name: Pier");
    assert!((0..6_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        wishes.load(Ordering::Relaxed) > 0
    }));
}
