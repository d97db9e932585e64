//! The reading commands under bad input, limits, and one another.

use std::fs;
use std::process::Stdio;

use butai_testkit::{Scratch, files_under, yaml};
use insta::assert_snapshot;

use crate::run::{Run, butai, command};

const QUESTIONS: [&[&str]; 8] = [
    &["ls"],
    &["which", "--inside", "Assets/Sprites/Walker.png"],
    &["tree", "harbour"],
    &["show", "harbour", "Town/Dock/FestivalBoat"],
    &["dump", "Assets/Prefabs/Boat.prefab.meta"],
    &["refs", "--all", "Assets/Sprites/Walker.png"],
    &["refs", "--all", "Assets/Materials/Wood.mat"],
    &["deps", "--all", "harbour"],
];

fn answers(scratch: &Scratch) -> Vec<String> {
    QUESTIONS.iter().map(|args| butai(scratch, args).ok().to_string()).collect()
}

#[test]
fn the_way_in_which_text_was_saved_changes_no_answer() {
    let expected = answers(&Scratch::sample());
    let forms: [fn(&str) -> String; 4] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.lines().map(|line| format!("{}\n", line.trim_end())).collect(),
        |text| text.trim_end_matches('\n').into(),
    ];
    for (number, form) in forms.into_iter().enumerate() {
        let scratch = Scratch::sample();
        for file in files_under(&scratch.root()).into_iter().filter(|it| it.extension().is_some_and(|it| it != "fbx")) {
            if let Ok(text) = fs::read_to_string(&file) {
                fs::write(file, form(&text)).unwrap();
            }
        }
        assert_eq!(answers(&scratch), expected, "form {number}");
    }
}

#[test]
fn upper_case_extensions_change_no_answer() {
    let scratch = Scratch::sample();
    let extensions = [".prefab", ".fbx", ".mat", ".unity", ".png", ".anim", ".cs"];
    for file in files_under(&scratch.path("Assets")) {
        let name = file.file_name().unwrap().to_str().unwrap().to_owned();
        let loud = extensions.iter().fold(name, |name, it| name.replace(it, &it.to_uppercase()));
        fs::rename(&file, file.with_file_name(loud)).unwrap();
    }
    let quiet = |text: String| extensions.iter().fold(text, |text, it| text.replace(&it.to_uppercase(), it));
    let plain = Scratch::sample();
    for args in QUESTIONS.into_iter().filter(|args| args[0] != "dump") {
        assert_eq!(quiet(butai(&scratch, args).to_string()), butai(&plain, args).to_string());
    }
}

#[test]
fn reading_writes_nothing_into_the_project() {
    let scratch = Scratch::sample();
    fs::remove_file(scratch.path("Assets/Textures/OldSign.png.meta")).unwrap();
    let state = || {
        let files = files_under(&scratch.root());
        let time = |path: &std::path::Path| fs::metadata(path).unwrap().modified().unwrap();
        files
            .iter()
            .map(|it| (it.clone(), fs::read(it).unwrap(), time(it), time(it.parent().unwrap())))
            .collect::<Vec<_>>()
    };
    let before = (state(), fs::read_dir(scratch.root()).unwrap().count());
    butai(&scratch, &["index"]).ok();
    answers(&scratch);
    assert!(before == (state(), fs::read_dir(scratch.root()).unwrap().count()));
}

#[test]
fn commands_at_once_agree_and_leave_a_sound_cache() {
    let scratch = Scratch::sample();
    let question = ["refs", "--all", "Assets/Materials/Wood.mat"];
    let expected = butai(&Scratch::sample(), &question).ok().to_string();
    std::thread::scope(|scope| {
        for worker in 0..6 {
            let (scratch, expected) = (&scratch, &expected);
            scope.spawn(move || {
                for round in 0..5 {
                    // Each new file makes every command save the index.
                    scratch.write(&format!("Assets/{worker}-{round}.txt"), "");
                    assert_eq!(&butai(scratch, &question).to_string(), expected);
                }
            });
        }
    });
    assert_eq!(butai(&scratch, &question).to_string(), expected);
    assert!(files_under(&scratch.cache()).iter().all(|it| !it.to_string_lossy().contains("partial")));
}

#[test]
fn a_damaged_prefab_is_reported_and_the_rest_works() {
    let scratch = Scratch::sample();
    scratch.replace("Assets/Prefabs/Player.prefab", "  m_Name: Body", "<<<<<<< ours\n  m_Name: Body");
    let tree = butai(&scratch, &["tree", "harbour", "Player"]);
    assert_snapshot!(tree, @"
    Player <Player.prefab> (placeholder)
    [stderr]
    warning: Assets/Scenes/Harbour.unity:540: Assets/Prefabs/Player.prefab cannot be expanded: the file holds conflict markers (line 61)
    ");
    assert_snapshot!(butai(&scratch, &["tree", "player"]), @"
    [stderr]
    error: Assets/Prefabs/Player.prefab:61: the file holds conflict markers
     hint: finish the merge: run `butai resolve` on the file, or keep one side of each conflict by hand
    [exit 2]
    ");
    assert_snapshot!(butai(&scratch, &["refs", "Assets/Animation/Player.controller"]), @"
    Assets/Animation/Player.controller
    ← Assets/Prefabs/Player.prefab
        line 148
    [stderr]
    warning: Assets/Prefabs/Player.prefab:61: the file holds conflict markers
      hint: finish the merge: run `butai resolve` on the file, or keep one side of each conflict by hand
    ");
    assert!(butai(&scratch, &["index"]).ok().stderr.starts_with("warning: Assets/Prefabs/Player.prefab:"));
    butai(&scratch, &["show", "harbour", "Town/Dock/Boat"]).ok();
}

#[test]
fn refs_says_who_uses_each_guid_of_a_conflicted_meta() {
    let scratch = Scratch::unity();
    let (ours, theirs) = (yaml::guid(1), yaml::guid(2));
    scratch.write("Assets/Icon.png", "");
    scratch.write("Assets/Icon.png.meta", format!("<<<<<<< a\nguid: {ours}\n=======\nguid: {theirs}\n>>>>>>> b\n"));
    scratch.asset("Assets/User.txt", 3, theirs);
    assert_snapshot!(butai(&scratch, &["refs", "Assets/Icon.png"]), @"
    Assets/Icon.png
    ← Assets/User.txt
        line 1
    [stderr]
    warning: Assets/Icon.png.meta has several GUIDs, and the uses of all are listed:
      abcdefabcdefabcdefabcdef00000001 is not used
      abcdefabcdefabcdefabcdef00000002 is used by Assets/User.txt
    ");
}

#[test]
fn each_limit_refuses_by_name_and_can_be_changed() {
    let scratch = Scratch::sample();
    let limited = |limit| butai(&scratch, &["tree", "Assets/Scenes/Harbour.unity", "--limit", limit]);
    assert_snapshot!(limited("file-bytes=20000"), @"
    [stderr]
    error: Assets/Scenes/Harbour.unity: the file has 76049 bytes, past the limit of 20000
     hint: if the file is sound, raise the limit with `--limit file-bytes=N`
    [exit 2]
    ");
    assert_snapshot!(limited("value-depth=2"), @"
    [stderr]
    error: Assets/Scenes/Harbour.unity:130: values nest too deeply, past the limit of 2
     hint: if the file is sound, raise the limit with `--limit value-depth=N`
    [exit 2]
    ");
    assert_snapshot!(limited("prefab-depth=2"), @"
    [stderr]
    error: Assets/Scenes/Harbour.unity:2370: prefabs nest 3 levels deep, past the limit of 2
     hint: if the file is sound, raise the limit with `--limit prefab-depth=N`
    [exit 2]
    ");
    assert_snapshot!(limited("nodes=20"), @"
    [stderr]
    error: Assets/Scenes/Harbour.unity:380: it resolves to 24 nodes or more, past the limit of 20
     hint: if the file is sound, raise the limit with `--limit nodes=N`
    [exit 2]
    ");
    let mistyped = limited("node=20");
    assert!(mistyped.status == 2 && mistyped.stderr.contains("did you mean `nodes`?"), "{mistyped}");
    limited("nodes=1000").ok();
}

#[test]
fn input_past_the_default_limits_is_refused() {
    let scratch = Scratch::unity();
    let deep = |levels| format!("a: {}{}", "[".repeat(levels), "]".repeat(levels));
    scratch.asset("Assets/Deep.asset", 1000, yaml::file(&[yaml::object(114, "MonoBehaviour", 1, &deep(5000))]));
    scratch.asset("Assets/0.prefab", 0, yaml::file(&[yaml::node(1, "Core", 0, &[], &[])]));
    for level in 1..100 {
        let variant = yaml::instance(i64::from(level) << 8, level - 1, 0, &[], "");
        scratch.asset(&format!("Assets/{level}.prefab"), level, yaml::file(&[variant]));
    }
    for (path, name, raised) in [
        ("Assets/Deep.asset", "value-depth", "value-depth=6000"),
        ("Assets/99.prefab", "prefab-depth", "prefab-depth=200"),
    ] {
        let refusal = butai(&scratch, &["show", path]);
        assert!(refusal.status == 2 && refusal.stderr.contains(name), "{refusal}");
        butai(&scratch, &["show", path, "--limit", raised]).ok();
    }
    // A sparse file, which is refused before it is read.
    scratch.asset("Assets/Huge.unity", 1001, yaml::file(&[]).repeat(400));
    fs::File::options().write(true).open(scratch.path("Assets/Huge.unity")).unwrap().set_len(3 << 30).unwrap();
    for command in ["index", "tree", "dump"] {
        let args = if command == "index" { vec![command] } else { vec![command, "Assets/Huge.unity"] };
        assert!(butai(&scratch, &args).stderr.contains("file-bytes"), "{command}");
    }
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let scratch = Scratch::sample();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(command(&scratch, &["tree", "harbour"]).stdout(Stdio::from(writer)));
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}

#[test]
fn without_a_project_the_command_cannot_run() {
    assert_snapshot!(butai(&Scratch::empty(), &["ls"]), @"
    [stderr]
    error: there is no project in, above or below $ROOT
     hint: go to a Unity project or name one with -C, or run `butai init` to make this folder a project
    [exit 2]
    ");
}
