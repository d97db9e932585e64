//! `butai edit`, in a real window on an X server of the test's own.
#![cfg(all(feature = "gui", target_os = "linux"))]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use butai_testkit::{Scratch, files_under};

use crate::run::{Run, command};

/// Ends a process that a failed test would leave behind.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[track_caller]
fn wait_for<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(180), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(300));
    }
}

#[test]
fn a_window_opens_takes_an_edit_saves_it_and_closes() {
    const SCENE: &str = "Assets/Scenes/Harbour.unity";
    let mut server = Command::new("Xvfb");
    server
        .args(["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"])
        .stdout(Stdio::piped());
    let mut server = Running(server.spawn().expect("Xvfb is installed; scripts/test does that"));
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let xdotool = |words: &[&str]| {
        let output = Command::new("xdotool").args(words).env("DISPLAY", &display).output().unwrap();
        String::from_utf8_lossy(&output.stdout).lines().next().map(str::to_owned)
    };

    let scratch = Scratch::sample();
    let (before, settings) = (scratch.read(SCENE), scratch.cache().join("settings"));
    let mut edit = command(&scratch, &["edit", "harbour"]);
    let mut editor = Running(edit.env("DISPLAY", &display).env("XDG_DATA_HOME", &settings).spawn().unwrap());
    let titled = |title: &str| xdotool(&["search", "--onlyvisible", "--name", title]);
    let window = wait_for("the window", || titled("^Harbour.unity - "));
    xdotool(&["windowfocus", "--sync", &window]);
    // Until the Hierarchy has its rows, a click selects nothing and Delete does nothing.
    wait_for("an edit", || {
        xdotool(&[
            "mousemove",
            "--window",
            &window,
            "120",
            "116",
            "click",
            "1",
            "sleep",
            "1",
            "key",
            "Delete",
            "sleep",
            "1",
        ]);
        (0..10).find_map(|_| xdotool(&["sleep", "0.3"]).or_else(|| titled("^Harbour.unity[*]")))
    });
    assert_eq!(scratch.read(SCENE), before);
    xdotool(&["key", "ctrl+s"]);
    wait_for("the save", || titled("^Harbour.unity - "));
    assert!(before.contains("m_Name: Sunset") && !scratch.read(SCENE).contains("m_Name: Sunset"));

    xdotool(&["key", "ctrl+q"]);
    assert!(wait_for("the end", || editor.0.try_wait().unwrap()).success());
    let layout = std::fs::read_to_string(&files_under(&settings)[0]).unwrap();
    assert!(layout.contains("shows_hierarchy") && layout.contains(SCENE));
}

#[test]
fn without_a_display_it_says_so() {
    let run = Run::of(command(&Scratch::sample(), &["edit"]).env_remove("DISPLAY"));
    assert!(run.status == 2 && run.stderr.contains("there is no display"), "{run}");
}
