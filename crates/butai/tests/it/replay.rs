//! `butai replay`

use butai_replay::{Id, Input, Pose, Recorder};
use butai_scene::AssetId;
use butai_testkit::Scratch;
use insta::assert_snapshot;
use serde_json::json;

use crate::run::butai;

/// Object 7 moves along x, to these places at 0, 1, 2… seconds.
fn poses(places: &[f32]) -> String {
    let frame = |(time, x)| {
        let pose = json!({"position": {"x": x, "y": 0.0, "z": 0.0}, "rotation": {"x": 0.0, "y": 0.0, "z": 0.0, "w": 1.0}, "id": 7});
        json!({"time": time as f64, "objectPoses": [pose]})
    };
    format!("{}\n", json!({"frames": places.iter().enumerate().map(frame).collect::<Vec<_>>()}))
}

fn imported(name: &str, places: &[f32], scratch: &Scratch) {
    scratch.write("in.txt", poses(places));
    butai(scratch, &["replay", "import", "in.txt", "-o", name]).ok();
}

#[test]
fn imports_samples_trims_and_exports() {
    let scratch = Scratch::empty();
    imported("run", &[0.0, 0.1, 2.0, 4.0], &scratch);
    butai(&scratch, &["replay", "export", "run", "-o", "out.JSON"]).ok();
    assert_eq!(scratch.read("out.JSON"), scratch.read("in.txt"));
    assert_snapshot!(butai(&scratch, &["replay", "at", "run", "2.5"]), @"
    at 2.5 s
    pose     7  position (3, 0, 0)  rotation (0, 0, 0, 1)
    ");
    let state = butai(&scratch, &["replay", "at", "run", "100%", "--json"]).ok().json();
    assert_eq!((&state["objects"][0]["id"], &state["objects"][0]["position"]["x"]), (&json!("7"), &json!(4.0)));

    let part = butai(&scratch, &["replay", "trim", "run", "--from", "2", "-o", "part", "--json"]).ok().json();
    assert_eq!((&part["start"], &part["frames"]), (&json!(2.0), &json!(2)));
    butai(&scratch, &["replay", "export", "part", "-o", "part.csv"]).ok();
    assert_snapshot!(scratch.read("part.csv"), @"
    frame,time,id,x,y,z,qx,qy,qz,qw,sx,sy,sz
    0,2.0,7,2.0,0.0,0.0,0.0,0.0,0.0,1.0,1.0,1.0,1.0
    1,3.0,7,4.0,0.0,0.0,0.0,0.0,0.0,1.0,1.0,1.0,1.0
    ");
}

#[test]
fn names_the_first_difference() {
    let scratch = Scratch::empty();
    imported("host", &[0.0, 1.0, 2.0, 3.0], &scratch);
    imported("client", &[0.0, 1.0, 2.5, 9.0], &scratch);
    assert_snapshot!(butai(&scratch, &["replay", "diff", "host", "client", "--exit-code"]), @"
    they part at 2 s: position of object 7, by 0.5 metres
      host  (2, 0, 0)
      client  (2.5, 0, 0)
    [exit 1]
    ");
    assert_eq!(butai(&scratch, &["replay", "diff", "host", "client", "--metres=1", "--json"]).ok().json()["time"], 3.0);
    assert_snapshot!(butai(&scratch, &["replay", "diff", "host", "host", "--exit-code"]), @"no difference");
}

#[test]
fn lists_events_and_warns_of_a_cut() {
    let scratch = Scratch::empty();
    let mut recorder = Recorder::create(scratch.path("run"), Default::default()).unwrap();
    recorder.spawn(1.0, Id::from(3), AssetId::from_bytes([0xab; 16]));
    recorder.frame(1.0, &[Id::from(3)], &[Pose::IDENTITY]).unwrap();
    recorder.input(1.5, "trigger", Input::Button(true));
    recorder.marker(2.0, "boss\u{1b}");
    recorder.stop().unwrap();
    let bytes = std::fs::read(scratch.path("run")).unwrap();
    scratch.write("run", &bytes[..bytes.len() - 5]);
    let info = butai(&scratch, &["replay", "info", "run", "--events"]).to_string();
    assert_snapshot!(info.lines().filter(|line| !line.starts_with("size")).collect::<Vec<_>>().join("\n"), @r"
    time      1 s to 2 s (1 s)
    holds     1 frame, 1 pose, 3 events
    ids       1 object: 3
    inputs    trigger
    precision exact
    space     world, left-handed, y up, +z forward, unit 1 m
             1 s  spawn 3 from abababababababababababababababab
           1.5 s  input trigger down
             2 s  marker boss\u{1b}
    [stderr]
    warning: run: the recording is unfinished: it is cut short, or still being written
      hint: its whole chunks play as usual
    ");
    let info = butai(&scratch, &["replay", "info", "run", "--json"]).ok().json();
    assert_eq!((&info["finished"], &info["markers"][0]["time"]), (&json!(false), &json!(2.0)));
}

#[test]
fn a_failure_says_what_to_do_and_leaves_files_alone() {
    let scratch = Scratch::empty();
    imported("run", &[0.0, 1.0], &scratch);
    let before = std::fs::read(scratch.path("run")).unwrap();
    scratch.write("in.txt", poses(&[0.0; 3]).replace(r#""time":2.0"#, r#""time":0.5"#));
    let commands = [
        "import in.txt -o run",
        "import in.txt -o ./in.txt",
        "info in.txt",
        "export run -o run.fbx",
        "at run 5",
        "at run 1 --id -4",
        "trim run --from 3 --to 4 -o part",
    ];
    let run =
        |words: &str| butai(&scratch, &["replay"].into_iter().chain(words.split(' ')).collect::<Vec<_>>()).to_string();
    assert_snapshot!(commands.map(run).concat().replace("[stderr]\n", ""), @"
    error: in.txt:1: frame 2: time runs backwards, from 1 s to 0.5 s
     hint: sort the frames, or split the file where its clock restarts
    [exit 2]
    error: ./in.txt: the output would replace the input
     hint: name another file
    [exit 2]
    error: in.txt: this is not a recording
     hint: convert pose JSON with `butai replay import`
    [exit 2]
    error: run.fbx: the extension does not tell the format
     hint: use .json, .csv, .parquet, .glb, .gif, .html or --format
    [exit 2]
    error: run: 5 s lies outside the recording
     hint: it runs from 0 s to 1 s
    [exit 1]
    error: run: there is no object -4 at 1 s
     hint: leave out --id to see all
    [exit 1]
    error: run: nothing lies from 3 s to 4 s; the recording runs from 0 s to 1 s
     hint: choose times within it
    [exit 2]
    ");
    assert_eq!(std::fs::read(scratch.path("run")).unwrap(), before);
    assert_eq!(butai_testkit::files_under(&scratch.root()).len(), 2);
}
