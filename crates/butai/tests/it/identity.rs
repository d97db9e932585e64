//! `init`, `sync`, `address`, `label` and `meta clear`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use butai_testkit::{Scratch, files_under, yaml};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::run::{butai, command};

/// A native project with two assets of known GUIDs.
fn game() -> Scratch {
    let scratch = Scratch::empty();
    scratch.asset("Assets/hero.png", 1, "hero");
    scratch.asset("Assets/level.json", 2, format!("\"{}\"", yaml::guid(1)));
    butai(&scratch, &["init"]).ok();
    scratch
}

#[test]
fn an_address_outlives_a_move() {
    let scratch = Scratch::empty();
    scratch.write("Assets/art/hero@player.png", "hero");
    assert_eq!(butai(&scratch, &["init", "--dry-run", "--json"]).ok().json()["created"][1]["address"], "player");
    assert_eq!(files_under(&scratch.root()).len(), 1);
    assert_snapshot!(butai(&scratch, &["init"]), @"
    Wrote butai.toml
    created Assets/art
    created Assets/art/hero@player.png  @player
    2 metas created
    ");
    fs::rename(scratch.path("Assets/art/hero@player.png"), scratch.path("Assets/knight.png")).unwrap();
    assert_snapshot!(butai(&scratch, &["sync"]), @"
    moved   Assets/art/hero@player.png.meta after Assets/knight.png  @player
    1 meta moved
    ");
    assert_snapshot!(butai(&scratch, &["which", "player"]), @"Assets/knight.png");
    assert_snapshot!(butai(&scratch, &["init"]), @"
    This is a project already, and keeps its butai.toml
    Every asset has its meta
    ");
}

#[test]
fn an_ambiguous_move_is_left_to_the_user() {
    let scratch = game();
    fs::rename(scratch.path("Assets/hero.png"), scratch.path("Assets/a.png")).unwrap();
    scratch.write("Assets/b.png", "hero");
    assert_snapshot!(butai(&scratch, &["sync"]), @"
    Nothing was changed
    [stderr]
    warning: Assets/hero.png.meta: its file is gone
      hint: move the meta beside its file, or delete all such metas with `butai sync --prune`
    error: Assets/a.png: ambiguous: it may be Assets/hero.png moved; several files now have that content
     hint: if it is, move that meta beside it; if it is new, run `butai sync --new`
    error: Assets/b.png: ambiguous: it may be Assets/hero.png moved; several files now have that content
     hint: if it is, move that meta beside it; if it is new, run `butai sync --new`
    [exit 1]
    ");
}

#[test]
fn a_bevy_project_is_told_the_setting() {
    let scratch = Scratch::empty();
    scratch.write("assets/a.png", "a");
    scratch.write("assets/a.png.meta", "(meta_format_version: \"1.0\")");
    assert_snapshot!(butai(&scratch, &["init"]), @r#"
    Wrote butai.toml
    Nothing was changed
    [stderr]
    error: assets/a.png.meta: this meta is in another tool's format, so its asset has no GUID
     hint: if it is Bevy's or another tool's, set `meta-extension = "butai"` in butai.toml; if it is damaged, restore it
    [exit 1]
    "#);
    scratch.replace("butai.toml", "\"meta\"", "\"butai\"");
    butai(&scratch, &["sync"]).ok();
    assert!(scratch.read("assets/a.png.butai").starts_with("fileFormatVersion: 2\nguid: "));
}

#[test]
fn init_and_label_say_when_they_reach_no_file() {
    let scratch = Scratch::empty();
    scratch.write("data/sounds/coin.ogg", "coin");
    assert!(butai(&scratch, &["init"]).ok().stderr.contains("set `roots` in butai.toml"));
    scratch.replace("butai.toml", "[\"Assets\"]", "[\"data\"]");
    butai(&scratch, &["sync"]).ok();
    assert!(butai(&scratch, &["label", "data/sounds", "level1"]).ok().stderr.contains("do not get its labels"));
    assert_eq!(butai(&scratch, &["label", "data/sounds/coin.ogg", "level1"]).ok().stderr, "");
}

#[test]
fn init_does_not_hide_a_project_below() {
    let scratch = Scratch::empty();
    scratch.write("game/butai.toml", "");
    assert_snapshot!(butai(&scratch, &["init"]), @"
    [stderr]
    error: there is a project in game already
     hint: run `butai -C game init`, or name this folder's own assets with --root
    [exit 1]
    ");
}

#[test]
fn label_takes_what_a_glob_names() {
    let scratch = game();
    let glob = ["label", "Assets/hero.png", "Assets/hero.png.meta", "Assets/level.json", "Assets/level.json.meta"];
    let run = |rest: &[&str]| butai(&scratch, &[&glob, rest].concat());
    assert_snapshot!(run(&["boot", "ui/menu"]), @"
    abcdefabcdefabcdefabcdef00000001  Assets/hero.png #boot #ui/menu
    abcdefabcdefabcdefabcdef00000002  Assets/level.json #boot #ui/menu
    wrote Assets/hero.png.meta
    wrote Assets/level.json.meta
    ");
    butai(&scratch, &["label", "Assets/hero.png", "--remove", "boot"]).ok();
    let removed = run(&["--remove", "boot", "--json"]).json();
    assert_eq!([&removed[0]["changed"], &removed[1]["changed"]], [&json!([]), &json!(["Assets/level.json.meta"])]);
    assert_eq!(run(&["--json"]).json()[1]["labels"], json!(["ui/menu"]));
    assert!(run(&["--remove", "boot"]).stderr.contains("none of these assets has the label `boot`"));
    assert!(run(&["--remove"]).stderr.contains("none is a label"));

    scratch.write("Assets/hero.png~", "");
    assert!(run(&["Assets/hero.png~", "late"]).status == 1 && !scratch.read("Assets/hero.png.meta").contains("late"));
    assert!(run(&["Assets/slip.png"]).ok().stderr.contains("is taken as a label"));
}

#[test]
fn set_writes_no_name_that_addressables_rejects() {
    let scratch = Scratch::sample();
    let group = "Assets/AddressableAssetsData/AssetGroups/Harbour.asset";
    let set = |property, value| butai(&scratch, &["set", group, "&11400000", property, value]);
    for property in ["m_SerializeEntries[0].m_Address", "m_SerializeEntries[0].m_SerializedLabels[0]"] {
        let refused = set(property, "a[b]");
        assert!(refused.stderr.contains("sub-assets"), "{refused}");
    }
    set("m_GroupName", "a[b]").ok();
    scratch.write("Assets/Old.meta", butai_testkit::yaml::meta(900) + "folderAsset: yes\n");
    scratch.asset("Assets/Old/[x].txt", 901, "x");
    let folder = butai_testkit::yaml::guid(900);
    let refused = butai(&scratch, &["set", group, "&11400000", "m_SerializeEntries[0].m_GUID", &folder, "--text"]);
    assert!(refused.stderr.contains("[x].txt: it would get the address"), "{refused}");
}

#[test]
fn a_dry_run_shows_the_main_objects_new_name() {
    let scratch = Scratch::sample();
    let args = ["mv", "--dry-run", "Assets/Materials/Wood.mat", "Assets/Materials/Oak.mat"];
    let shown = butai(&scratch, &args).ok().stdout;
    assert!(
        shown.contains("would rename the main object in Assets/Materials/Oak.mat:") && shown.ends_with("Wood → Oak\n")
    );
    let renamed = &butai(&scratch, &[&args[..], &["--json"]].concat()).json()["renamed"][0];
    assert_eq!([&renamed["old"], &renamed["new"]], ["Wood", "Oak"]);
    assert!(scratch.read("Assets/Materials/Wood.mat").contains("m_Name: Wood"));
}

#[test]
fn addresses_profiles_and_labels() {
    let scratch = game();
    assert_snapshot!(butai(&scratch, &["address", "Assets/hero.png", "player"]), @"
    abcdefabcdefabcdefabcdef00000001  Assets/hero.png  @player
    wrote Assets/hero.png.meta
    ");
    assert_snapshot!(butai(&scratch, &["address", "Assets/level.json", "player"]), @"
    [stderr]
    error: the address `player` belongs to Assets/hero.png
     hint: choose another, free it with `butai address --clear`, or give each file its own --profile
    [exit 1]
    ");
    butai(&scratch, &["address", "Assets/level.json", "player", "--profile", "debug"]).ok();
    assert_snapshot!(butai(&scratch, &["--profile", "debug", "which", "player"]), @"Assets/level.json");
    assert_snapshot!(butai(&scratch, &["address", "Assets/level.json"]), @"player [debug]");
    assert_eq!(butai(&scratch, &["label", "player", "b", "a", "--json"]).json()["labels"], json!(["a", "b"]));
    butai(&scratch, &["label", "player", "--remove", "a"]).ok();
    assert_snapshot!(butai(&scratch, &["label", "player"]), @"b");
    butai(&scratch, &["address", "player", "--clear"]).ok();
    assert_snapshot!(butai(&scratch, &["which", "player"]), @"
    [stderr]
    error: no asset has the path, GUID or address `player`
     hint: that address holds only under debug; choose with --profile
    [exit 1]
    ");
}

#[test]
fn meta_clear_needs_a_yes() {
    let scratch = game();
    assert_snapshot!(butai(&scratch, &["meta", "clear"]), @"
    [stderr]
    warning: removing 2 metas breaks 1 reference, and takes the address from 0 assets
    note: nothing was removed; add --yes to go ahead
    [exit 1]
    ");
    assert_eq!(files_under(&scratch.path("Assets")).len(), 4);
    assert_eq!(butai(&scratch, &["meta", "clear", "--yes"]).ok().stdout, "2 metas removed\n");
    assert_eq!(files_under(&scratch.path("Assets")).len(), 2);
}

/// Ends the process, also when the test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn watching_follows_changes_and_outlives_bad_settings() {
    let scratch = game();
    let mut watch = command(&scratch, &["sync", "--watch", "--json"]);
    let mut watch = Running(watch.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let (sender, lines) = mpsc::channel();
    let streams: [Box<dyn std::io::Read + Send>; 2] =
        [Box::new(watch.0.stdout.take().unwrap()), Box::new(watch.0.stderr.take().unwrap())];
    for (stream, sender) in streams.into_iter().zip([sender.clone(), sender]) {
        std::thread::spawn(move || {
            BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
    }
    // The limit only keeps a failure from hanging.
    let next = || lines.recv_timeout(Duration::from_secs(120)).expect("the watch reports");
    let wait_for = |text: &str| std::iter::repeat_with(next).find(|line| line.contains(text)).unwrap();
    wait_for("\"created\":[]");

    scratch.write("Assets/new/deep/a@first.txt", "a");
    wait_for("\"address\":\"first\"");
    fs::rename(scratch.path("Assets/hero.png"), scratch.path("Assets/new/deep/b.png")).unwrap();
    let report: Value = serde_json::from_str(&wait_for("b.png")).unwrap();
    assert_eq!(report["moved"][0]["guid"], yaml::guid(1));

    scratch.write("butai.toml", "rots = []");
    wait_for("did you mean `roots`?");
    scratch.write("butai.toml", "roots = ['Assets', 'More']");
    scratch.write("More/c@second.txt", "c");
    wait_for("\"address\":\"second\"");
}
