//! Builds the C++ programs in `tests/cpp`, and runs them under AddressSanitizer.

use butai_testkit::media::effect;
use butai_testkit::{Scratch, manual, yaml};

use crate::toolchain::{SANITIZE, compiler, game, here, libraries, program, run};

fn check(name: &str, flags: &[&str], projects: &[&Scratch]) {
    let built = Scratch::empty();
    let mut build = compiler("g++", "c++17");
    build.args(SANITIZE).args(flags).arg(here(&format!("tests/cpp/{name}.cpp"))).arg("-o").arg(built.path(name));
    run(build
        .arg("-L")
        .arg(libraries())
        .args(["-lbutai_c", "-pthread", "-Xlinker", "-rpath", "-Xlinker"])
        .arg(libraries()));
    let output = run(program(&built.path(name), &built).args(projects.iter().map(|project| project.root())));
    assert_eq!(output, "passed\n");
}

#[test]
fn misuse_is_refused_and_callbacks_cannot_deadlock() {
    check("misuse", &[], &[&game()]);
}

#[test]
fn each_kind_of_data_is_read_and_reloaded_without_exceptions() {
    let (game, whole) = (game(), effect(1710, &["hero.png", "gone.png"]));
    game.asset("Assets/whole.efkefc", 1, &whole);
    game.asset("Assets/cut.efkefc", 2, &whole[..whole.len() - 1]);
    check("data", &["-fno-exceptions", "-fno-rtti"], &[&game, &Scratch::sample()]);
}

#[test]
fn assets_are_looked_up_streamed_updated_and_animated() {
    let component =
        |number, class, id, fields| yaml::object(number, class, id, &format!("m_GameObject: {{fileID: 1}}\n{fields}"));
    let wall = [
        yaml::node(1, "Wall", 0, &[], &[3, 4, 5]),
        component(65, "BoxCollider", 3, "m_Size: {x: 1, y: 2, z: 3}"),
        component(68, "EdgeCollider2D", 4, "m_Points:\n- {x: 5, y: 6}"),
        component(1839735485, "Tilemap", 5, "m_Tiles:\n- first: {x: 3, y: 4, z: 0}\n  second:\n    m_TileIndex: 0"),
    ];
    let game = game();
    game.asset("Assets/Level/wall.prefab", 1, yaml::file(&wall));
    game.write("Assets/Level.meta", yaml::meta(2) + "folderAsset: yes\n");
    check("runtime", &[], &[&game, &Scratch::copy_of(&here("../../examples/window/addon"))]);
}

#[test]
fn play_is_recorded_and_played_back() {
    let folder = Scratch::empty();
    check("replay", &[], &[&folder]);
    let labels =
        |file: std::path::PathBuf| butai_replay::Recording::open(file).ok()?.labels().ok().filter(|it| !it.is_empty());
    let labels = butai_testkit::files_under(&folder.root()).into_iter().find_map(labels).unwrap();
    assert_eq!((labels.scene.as_deref(), labels.notes["build"].as_str()), (Some("Track"), "7"));
    assert!(labels.names.values().eq(["Car"]) && labels.roles.values().eq(&[butai_replay::Role::LeftHand]));
}

#[test]
fn a_linked_scene_is_mirrored_and_frames_go_back() {
    check("link", &[], &[&game()]);
}

#[test]
fn instances_play_and_the_game_adds_kinds() {
    check("instances", &[], &[&game()]);
}

#[test]
fn the_manuals_examples_run() {
    let folder = Scratch::empty();
    folder.copy_in("game", &here("../../examples/game"));
    folder.asset("game/Assets/other.prefab", 1, folder.read("game/Assets/crate.prefab").replace("Lid", "Top"));
    folder.replace("game/Assets/greeting.txt.meta", "address=greeting", "address=intro");
    let program = std::fs::read_to_string(here("tests/cpp/manual.cpp")).unwrap();
    for example in manual::examples(&["cpp"]).iter().filter(|it| !it.comment.starts_with("skip:")) {
        let name =
            format!("{}-{}.inc", example.page.trim_start_matches("docs/").trim_end_matches(".md"), example.number);
        assert!(program.contains(&name), "manual.cpp does not include {name}");
        folder.write(&name, example.code.replace("butai::Link::listen()", "Visited::listen()"));
    }
    check("manual", &["-I", folder.root().to_str().unwrap()], &[&folder]);
}
