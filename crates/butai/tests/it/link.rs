//! `butai link`

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStdout, Stdio};

use butai_testkit::link::{Client, at, complete};
use butai_testkit::{Scratch, files_under};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::run::{Run, butai, command};

const SCENE: &str = "Assets/Dock.unity";

/// A running `butai link --once`, which is ended if the test fails.
struct Running(Child, BufReader<ChildStdout>);

impl Running {
    fn start(scratch: &Scratch, args: &[&str]) -> (Self, Client) {
        let mut command = command(scratch, &[&["link", "--port", "0", "--once"], args].concat());
        let mut child =
            command.env_remove("BUTAI_LINK_TOKEN").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let mut running = Self(child, stdout);
        let client = Client::connect(running.line().strip_prefix("Listening on ").unwrap().parse().unwrap());
        (running, client)
    }

    fn line(&mut self) -> String {
        (&mut self.1).lines().next().unwrap().unwrap()
    }

    fn end(mut self, client: Client) -> Run {
        drop(client);
        let (mut stdout, mut stderr) = Default::default();
        self.1.read_to_string(&mut stdout).unwrap();
        self.0.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        Run { status: self.0.wait().unwrap().code().unwrap(), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn send_dock(client: &mut Client, height: f32) {
    let update = json!({
        "document": "dock.blend",
        "meshes": {"m": client.cube()},
        "materials": {"r": {"name": "Red", "base_color": [1, 0, 0, 1], "unlit": true}, "g": {"name": "Green",
            "base_color": [0, 1, 0, 1], "unlit": true}},
        "nodes": {"p": {"name": "Pier"}, "c": {"name": "Crate", "parent": "p", "mesh": "m", "materials": ["r", "g"],
            "matrix": at(1.0, 1.0, height)}},
    });
    client.update(complete(update));
    client.expect("applied");
}

fn save(scratch: &Scratch, height: f32) -> Run {
    let (running, mut client) = Running::start(scratch, &["--save", SCENE, "--record", "dock.replay"]);
    send_dock(&mut client, height);
    let mut run = running.end(client).ok();
    // On a slow machine the save can come before the end of the connection.
    run.stdout = run.stdout.replacen("Disconnected\n", "", 1);
    run
}

#[cfg(unix)]
#[test]
fn an_interruption_saves_the_last_edit_and_finishes_the_recording() {
    let scratch = Scratch::empty();
    butai(&scratch, &["init"]).ok();
    let (mut running, mut client) = Running::start(&scratch, &["--save", SCENE, "--record", "dock.replay"]);
    send_dock(&mut client, 2.0);
    let kill = format!("kill -INT {}", running.0.id());
    Run::of(std::process::Command::new("sh").args(["-c", &kill])).ok();
    assert!(running.0.wait().unwrap().success());
    assert!(scratch.read(SCENE).contains("m_Name: Crate"));
    assert_eq!(butai(&scratch, &["replay", "info", "dock.replay", "--json"]).ok().json()["finished"], true);
}

#[test]
fn a_save_that_failed_is_made_up_for_when_the_connection_ends() {
    let scratch = Scratch::empty();
    butai(&scratch, &["init"]).ok();
    save(&scratch, 0.0);
    let whole = scratch.read(SCENE);
    let (mut running, mut client) = Running::start(&scratch, &["--save", SCENE]);
    scratch.write(SCENE, "<<<<<<< half a merge");
    send_dock(&mut client, 7.0);
    let errors = BufReader::new(running.0.stderr.as_mut().unwrap()).lines();
    assert!(errors.map(Result::unwrap).any(|line| line.contains("cannot be combined")));
    scratch.write(SCENE, whole);
    running.end(client).ok();
    assert!(scratch.read(SCENE).contains("y: 7"));
}

#[test]
fn a_recording_overwrites_no_other_kind_of_file() {
    let scratch = Scratch::empty();
    scratch.write("notes.txt", "a day's work");
    let run = butai(&scratch, &["link", "--port", "0", "--record", "notes.txt"]);
    assert!(run.status != 0 && run.stderr.contains("no recording"), "{run}");
    assert_eq!(scratch.read("notes.txt"), "a day's work");
}

#[test]
fn a_saved_scene_is_one_like_any_other_and_the_next_save_is_a_small_diff() {
    let scratch = Scratch::empty();
    butai(&scratch, &["init"]).ok();
    assert_snapshot!(save(&scratch, 0.0), @r"
    Test connected
    Received dock.blend: 2 nodes, 12 triangles
    Saved Assets/Dock.unity: 4 files written
    Recorded dock.replay
    ");
    assert_eq!(butai(&scratch, &["tree", SCENE, "--json"]).ok().json()["roots"][0]["children"][0]["name"], "Crate");
    assert_eq!(butai(&scratch, &["check", "--json"]).ok().json(), json!([]));
    assert_eq!(butai(&scratch, &["deps", SCENE, "--json"]).ok().json().as_array().unwrap().len(), 3);
    // The editor finds the scene by the ids that the recording opens with.
    let first = butai(&scratch, &["replay", "at", "dock.replay", "0%", "--json"]).ok().json();
    let id = first["objects"][0]["id"].as_str().unwrap();
    assert!(first["time"] == 0.0 && scratch.read(SCENE).contains(&format!("&{id}\n")), "{first}");

    scratch.write("before.unity", scratch.read(SCENE));
    assert!(save(&scratch, 2.0).stdout.contains("1 file written"));
    let diff = butai(&scratch, &["diff", "--files", "before.unity", SCENE, "--json"]).ok().json();
    let changes = diff[0]["changes"].as_array().unwrap();
    assert!(matches!(&changes[..], [it] if it["object"] == "Pier/Crate:Transform"), "{diff}");
    #[cfg(feature = "gui")]
    assert_eq!(butai(&scratch, &["render", SCENE, "-o", "dock.png", "--size", "64x64"]).ok().stderr, "");
}

#[test]
fn it_saves_when_edits_rest_and_a_refused_client_makes_the_answer_no() {
    let scratch = Scratch::unity();
    let (mut running, mut client) = Running::start(&scratch, &["--save", SCENE]);
    send_dock(&mut client, 0.0);
    while !running.line().starts_with("Saved") {}
    let saved = scratch.read(SCENE);
    client.update(json!({"nodes": {"p": {"name": "Pier", "parent": "c"}}}));
    client.expect("error");
    assert_snapshot!(running.end(client), @r"
    Disconnected
    [stderr]
    warning: a client was refused: the node `Pier` (id `p`): it is its own ancestor: its parents form a cycle
    [exit 1]
    ");
    assert_eq!(scratch.read(SCENE), saved);
}

#[cfg(feature = "gui")]
#[test]
fn the_renderer_answers_a_viewport_with_colour_and_depth() {
    let scratch = Scratch::empty();
    let (running, mut client) = Running::start(&scratch, &[]);
    for height in [0.0, 2.0] {
        send_dock(&mut client, height);
        let view = json!({
            "type": "view", "width": 32, "height": 32, "depth": true, "matrix": at(0.0, 0.0, 11.0),
            "orthographic": true,
            "left": -4, "right": 4, "bottom": -4, "top": 4, "near": 0, "far": 20,
        });
        client.send(&view, &[]);
        let (head, body) = client.receive();
        assert_eq!(head["problem"], Value::Null);
        let (colors, depths) = body.as_chunks::<4>().0.split_at(32 * 32);
        // From above, the green lid covers x and y from 0 to 2.
        for (at, is_lid) in [(12 * 32 + 20, true), (12 * 32 + 12, false), (20 * 32 + 20, false)] {
            let ([red, green, ..], depth) = (colors[at], f32::from_le_bytes(depths[at]));
            assert_eq!(green > red.saturating_add(100), is_lid, "{:?}", colors[at]);
            assert!((depth - if is_lid { (10.0 - height) / 20.0 } else { 1.0 }).abs() < 1e-3, "{depth}");
        }
    }
    running.end(client).ok();
}

#[test]
fn what_cannot_work_is_refused_before_it_listens() {
    let scratch = Scratch::sample();
    let refused = |args: &[&str]| Run::of(command(&scratch, args).env_remove("BUTAI_LINK_TOKEN"));
    assert_snapshot!(refused(&["link", "--host", "0.0.0.0", "--port", "0"]), @r"
    [stderr]
    error: other machines can reach 0.0.0.0:0, so the link needs a token
     hint: set BUTAI_LINK_TOKEN, and enter the same in the plug-in
    [exit 2]
    ");
    assert_eq!(refused(&["link", "--port", "0", "--save", "Assets/Scenes/Harbour.unity"]).status, 1);
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    assert!(refused(&["link", "--port", &taken.local_addr().unwrap().port().to_string()]).stderr.contains("--port"));
}

#[test]
fn a_plug_in_is_installed_with_its_core_and_replaces_only_itself() {
    let scratch = Scratch::empty();
    let install = |program, folder| butai(&scratch, &["link", "install", program, "--to", folder]);
    install("blender", "addons").ok();
    scratch.write("addons/butai_blender/older.py", "");
    install("blender", "addons").ok();
    install("maya", "modules").ok();
    let files = files_under(&scratch.root());
    let has = |path: &str| files.contains(&scratch.path(path));
    assert!(has("addons/butai_blender/__init__.py") && has("addons/butai_blender/core/wire.py"), "{files:?}");
    assert!(has("modules/butai/plug-ins/butai_live_link.py") && has("modules/butai/scripts/butai_maya/core/wire.py"));
    assert!(!files.iter().any(|it| it.ends_with("core.py") || it.ends_with("older.py")));
    assert!(scratch.read("modules/butai.mod").starts_with("+ butai "));

    scratch.write("mine/butai/notes.txt", "keep");
    assert_eq!((install("maya", "mine").status, scratch.read("mine/butai/notes.txt")), (1, "keep".into()));

    if cfg!(target_os = "linux") {
        ["2.93", "3.4", "4.10"]
            .iter()
            .for_each(|it| scratch.write(&format!("config/blender/{it}/config/userpref.blend"), ""));
        let mut usual = command(&scratch, &["link", "install", "blender", "--json"]);
        let run = Run::of(usual.env("XDG_CONFIG_HOME", scratch.path("config")).env_remove("BLENDER_USER_SCRIPTS")).ok();
        let expected =
            ["3.4", "4.10"].map(|it| scratch.path(&format!("config/blender/{it}/scripts/addons/butai_blender")));
        assert_eq!(run.json()["installed"], json!(expected));
    }
}
