//! The example, run as its readers run it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use butai_project::{Options, PackingOptions, Project, Selection};
use butai_testkit::Scratch;

const OUTPUT: &str = "\
greeting: Hello, stage!
hero: 16 x 16 pixels
level1: 5 assets
crate: 2 meshes at x = -2
crate: 2 meshes at x = 0
crate: 2 meshes at x = 2
sparks: 24 particles
chime: peak 24%
";

fn project() -> Scratch {
    Scratch::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../game"))
}

fn game(scratch: &Scratch, location: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_example-game"));
    command.arg(location).env("BUTAI_CACHE", scratch.cache());
    command
}

#[test]
fn runs_from_the_project_and_sees_a_hot_reload() {
    let scratch = project();
    let mut child = game(&scratch, &scratch.root()).arg("--watch").stdout(Stdio::piped()).spawn().unwrap();
    let mut output = String::new();
    for line in BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap) {
        if line.starts_with("waiting") {
            butai_project::write_atomically(scratch.path("Assets/greeting.txt").as_path(), b"Encore!\n").unwrap();
        }
        output += &format!("{line}\n");
    }
    assert_eq!(output, format!("{OUTPUT}waiting for the greeting to change\ngreeting: Encore!\n"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn runs_the_same_from_packs() {
    let (scratch, shipped) = (project(), Scratch::empty());
    let (mut options, mut packing) = (Options::default(), PackingOptions::default());
    (options.cache, packing.selection) = (None, Selection::Reachable);
    let report = Project::open_with(scratch.root(), options).unwrap().pack(shipped.path("packs"), &packing).unwrap();
    assert_eq!(report.assets, 7, "the effect's texture and the crate's material ship too");
    drop(scratch);
    let output = game(&shipped, &shipped.path("packs")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), OUTPUT, "{output:?}");
    assert!(output.status.success());
}

#[test]
fn records_a_run_through_a_level() {
    let scratch = project();
    let (file, level) = (scratch.path("run.replay"), ["--level", "crate", "--record"]);
    let run = || game(&scratch, &scratch.root()).args(level).arg(&file).output().unwrap();
    assert!(String::from_utf8_lossy(&run().stderr).contains("no node called Player"));

    scratch.replace("Assets/crate.prefab", "m_Name: Crate", "m_Name: Player");
    let output = run();
    assert!(output.status.success() && output.stdout.starts_with(b"crate: 2 nodes, 2 meshes\n"), "{output:?}");
    let mut recording = butai_replay::Recording::open(&file).unwrap();
    let [start, halfway] = [0.0, 2.5].map(|time| recording.state_at(time).unwrap().poses()[0].position[2]);
    assert!((halfway - start - 4.0).abs() < 1e-3, "{start} {halfway}");
}

#[test]
fn names_the_asset_that_fails() {
    let scratch = project();
    scratch.replace("Assets/sparks.effect", "gravity", "gravty");
    let output = game(&scratch, &scratch.root()).output().unwrap();
    let wanted = "error: Assets/sparks.effect:11: there is no key `gravty` here\n hint: did you mean `gravity`?\n";
    assert_eq!((&*String::from_utf8_lossy(&output.stderr), output.status.code()), (wanted, Some(1)));
}
