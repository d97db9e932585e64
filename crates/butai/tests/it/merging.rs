//! `butai merge` and `butai resolve` on loose files.

use std::process::{Command, Stdio};

use butai_testkit::{Scratch, yaml};
use insta::assert_snapshot;
use serde_json::json;

use crate::run::{Run, butai, command};

pub const POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:";
const MERGE: [&str; 6] = ["merge", "base", "ours", "theirs", "-o", "out"];

/// A boat whose three values stand on neighbouring lines.
pub fn boat(mass: u32, drag: u32, spin: u32) -> String {
    let body = format!("m_GameObject: {{fileID: 10}}\nm_Mass: {mass}\nm_Drag: {drag}\nm_AngularDrag: {spin}");
    yaml::file(&[yaml::node(10, "Boat", 0, &[], &[12]), yaml::object(54, "Rigidbody", 12, &body)])
}

fn sides(base: impl AsRef<[u8]>, ours: impl AsRef<[u8]>, theirs: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("base", base);
    scratch.write("ours", ours);
    scratch.write("theirs", theirs);
    scratch
}

fn apart() -> Scratch {
    sides(boat(1, 1, 1), boat(5, 1, 1), boat(1, 2, 1))
}

/// Two conflicts, and between them a change that merges.
fn rival() -> Scratch {
    sides(boat(1, 1, 1), boat(5, 1, 5), boat(7, 2, 7))
}

fn run(scratch: &Scratch, line: &str) -> Run {
    butai(scratch, &line.split(' ').collect::<Vec<_>>())
}

#[test]
fn merges_in_place() {
    let scratch = apart();
    assert_snapshot!(run(&scratch, "merge base ours theirs -o ours"), @"");
    assert_eq!(scratch.read("ours"), boat(5, 2, 1));
}

#[test]
fn lists_conflicts_by_name() {
    let scratch = rival();
    assert_snapshot!(run(&scratch, "merge base ours theirs -o out --marker-size 9"), @"
    out: 2 conflicts
      1. Boat:Rigidbody.m_Mass
           base    1
           ours    5
           theirs  7
      2. Boat:Rigidbody.m_AngularDrag
           base    1
           ours    5
           theirs  7
    [stderr]
    note: out holds conflict markers; settle them with `butai resolve`
    [exit 1]
    ");
    assert!(scratch.read("out").contains("<<<<<<<<< ours\n  m_Mass: 5\n=========\n"));
    let expected = json!({
        "kind": "value", "id": "12", "object": "Boat:Rigidbody", "property": "m_Mass",
        "base": "1", "ours": "5", "theirs": "7",
    });
    assert_eq!(run(&scratch, "merge base ours theirs -o out --json").json()["conflicts"][0], expected);
    run(&scratch, "merge base ours theirs -o out --ours").ok();
    assert_eq!(scratch.read("out"), boat(5, 2, 5));
}

#[test]
fn a_closed_pipe_does_not_hide_conflicts() {
    let scratch = rival();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = command(&scratch, &MERGE).stdout(writer).stderr(Stdio::null()).status().unwrap();
    assert_eq!(status.code(), Some(1));
}

#[test]
fn every_failure_leaves_a_conflict() {
    for line in [
        "merge absent ours theirs -o ours",
        "merge absent ours theirs -o ours --ours",
        "merge empty ours theirs -o ours",
        "merge . ours theirs -o ours",
        "merge base ours theirs -o ours --limit file-bytes=100",
        "merge base ours theirs -o ours --ours --theirs",
        "merge --shiny base ours theirs -o ours",
        "merge -p --shiny base theirs ours ours",
        "merge -p --rules rules.txt base theirs ours ours",
        "merge -i decisions.txt base theirs ours ours",
    ] {
        let scratch = apart();
        scratch.write("empty", "");
        assert_ne!(run(&scratch, line).status, 0, "{line}");
        let marked = scratch.read("ours");
        assert!(marked.contains("<<<<<<< ours\n"), "{line}");
        for (side, whole) in [("--ours", boat(5, 1, 1)), ("--theirs", boat(1, 2, 1))] {
            scratch.write("copy", &marked);
            butai(&scratch, &["resolve", "copy", side]).ok();
            assert_eq!(scratch.read("copy"), whole, "{line}");
        }
    }
}

#[test]
fn a_side_does_not_win_a_whole_text_unless_that_is_chosen() {
    let scratch = sides(boat(1, 1, 1).replace("m_Drag: 1", "m_Drag: {"), boat(5, 1, 1), boat(1, 2, 1));
    let merged = run(&scratch, "merge base ours theirs -o out --ours");
    assert!(merged.status == 1 && merged.stderr.contains("would drop all changes"), "{merged}");
    assert!(scratch.read("out").contains("<<<<<<< ours") && scratch.read("out").contains("m_Drag: 2"));

    let scratch = sides("\x001", "\x002", "\x003");
    run(&scratch, "merge base ours theirs -o out --theirs").ok();
    assert_eq!(scratch.read("out"), "\x003");
}

#[test]
fn binary_files_and_pointers_stay_whole() {
    for start in ["\0\0\0\0", POINTER] {
        let scratch = sides(format!("{start}1\n"), format!("{start}2\n"), format!("{start}3\n"));
        let merged = butai(&scratch, &MERGE);
        assert!(merged.status == 1 && merged.stderr.contains("NOT merged"), "{merged}");
        assert_eq!(scratch.read("out"), scratch.read("ours"));
        assert_eq!(run(&scratch, "merge absent ours theirs -o ours").status, 2);
        assert_eq!(scratch.read("out"), scratch.read("ours"));
    }
}

#[test]
fn a_failed_write_leaves_the_old_output() {
    let scratch = apart();
    let mut permissions = scratch.path("ours").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(scratch.path("ours"), permissions).unwrap();
    let merged = run(&scratch, "merge base ours theirs -o ours");
    assert!(merged.status == 2 && merged.stderr.contains("nothing is merged"), "{merged}");
    assert_eq!(scratch.read("ours"), boat(5, 1, 1));
}

#[cfg(unix)]
#[test]
fn being_killed_while_writing_leaves_the_old_output() {
    let scratch = apart();
    // The system ends a process that writes past this limit.
    let script = "ulimit -c 0; ulimit -f 0; exec \"$0\" merge base ours theirs -o ours";
    let mut shell = Command::new("sh");
    let ended = shell.args(["-c", script, env!("CARGO_BIN_EXE_butai")]).current_dir(scratch.root()).output().unwrap();
    assert!(!ended.status.success());
    assert_eq!(scratch.read("ours"), boat(5, 1, 1));
}

#[test]
fn takes_the_command_line_of_unity_yaml_merge() {
    let scratch = rival();
    for (line, result) in [
        ("merge -p -h --force --fallback none -r base theirs ours out", boat(5, 2, 5)),
        ("merge base theirs ours out -l --nomappinginoneline --typeInfo types.txt", boat(7, 2, 7)),
        ("merge -r -p base theirs ours out premerged-base premerged-ours", boat(5, 2, 5)),
    ] {
        run(&scratch, line).ok();
        assert_eq!(scratch.read("out"), result, "{line}");
    }
    assert_eq!(run(&scratch, "merge -h -o list --describe base theirs ours out").status, 1);
    assert!(scratch.read("list").contains("Boat:Rigidbody.m_Mass"));
    assert!(scratch.read("out").contains("<<<<<<< ours\n  m_Mass: 5\n"));
    // With three paths, `-o` and the order of the sides could each mean two things.
    assert_eq!(run(&scratch, "merge -p -o other base theirs ours").status, 2);
    assert!(!scratch.path("other").exists());
    assert!(run(&scratch, "merge -h").ok().stdout.contains("BASE OURS THEIRS"));
}

#[test]
fn settles_one_by_one_and_keeps_hand_edits() {
    let scratch = rival();
    butai(&scratch, &MERGE);
    scratch.replace("out", "m_Name: Boat", "m_Name: Ship");
    assert_snapshot!(run(&scratch, "resolve out --theirs 1"), @"
    out: 1 conflict
      1. Ship:Rigidbody.m_AngularDrag
           base    1
           ours    5
           theirs  7
    [stderr]
    note: choose with --ours or --theirs, for all or for some numbers or names
    [exit 1]
    ");
    assert!(run(&scratch, "resolve out --ours Raft").stderr.contains("there is no conflict `Raft`"));
    run(&scratch, "resolve out --ours Ship").ok();
    assert_eq!(scratch.read("out"), boat(7, 2, 5).replace("Boat", "Ship"));
}

#[test]
fn the_files_of_a_project_are_settled_all_or_none() {
    let merged = rival();
    butai(&merged, &MERGE);
    let (project, marked) = (Scratch::unity(), merged.read("out"));
    let names = ["Assets/A.prefab", "Assets/B.prefab"];
    names.iter().for_each(|name| project.write(name, &marked));
    // A merge can leave the settings unreadable too.
    project.write("butai.toml", "<<<<<<< ours\n");

    let writable = std::fs::metadata(project.path(names[1])).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    std::fs::set_permissions(project.path(names[1]), read_only).unwrap();
    let refused = run(&project, "resolve --theirs");
    assert!(refused.status == 2 && refused.stderr.contains("B.prefab: the file is read-only"), "{}", refused.stderr);
    assert_eq!(names.map(|name| project.read(name)), [marked.clone(), marked]);

    std::fs::set_permissions(project.path(names[1]), writable).unwrap();
    run(&project, "resolve --theirs").ok();
    assert_eq!(names.map(|name| project.read(name)), [boat(7, 2, 7), boat(7, 2, 7)]);
}

#[test]
fn a_number_means_the_conflict_that_was_last_listed_under_it() {
    // Read from its markers alone, this list is one conflict and not two.
    let list = |items: &str| {
        let items: String = items.chars().map(|item| format!("\n- {item}")).collect();
        yaml::file(&[yaml::object(114, "MonoBehaviour", 1, &format!("a: {}\nlist:{items}", items.len()))])
    };
    let scratch = sides(list("abcde"), list("aXcYe"), list("ace"));
    let names = |line: &str| {
        let listed = run(&scratch, line).json();
        listed["conflicts"].as_array().unwrap().iter().map(|it| it["property"].to_string()).collect::<Vec<_>>()
    };
    let first = names("merge base ours theirs -o out --marker-size 9 --json");
    assert_eq!(first.len(), 2);
    assert_eq!(names("resolve out --list --json"), first);
    assert_eq!(names("resolve out --ours=1 --json"), names("resolve out --list --json"));
    run(&scratch, "resolve out --theirs").ok();
    assert!(scratch.read("out").ends_with("- a\n  - X\n  - c\n  - e\n"));
}

#[test]
fn a_side_that_was_committed_with_markers_can_still_be_chosen() {
    let marked =
        boat(5, 1, 1).replace("  m_Drag: 1\n", "<<<<<<< HEAD\n  m_Drag: 1\n=======\n  m_Drag: 3\n>>>>>>> old\n");
    let scratch = sides(boat(1, 1, 1), marked, boat(1, 2, 1));
    assert_eq!(butai(&scratch, &MERGE).status, 1);
    scratch.write("copy", scratch.read("out"));
    run(&scratch, "resolve copy --theirs").ok();
    assert_eq!(scratch.read("copy"), boat(1, 2, 1));
}

#[test]
fn an_edit_between_markers_is_not_merged_away() {
    let scratch = rival();
    butai(&scratch, &MERGE);
    scratch.replace("out", "m_Mass: 5", "m_Mass: 1");
    run(&scratch, "resolve out --base base --ours=1 --theirs").ok();
    assert_eq!(scratch.read("out"), boat(1, 2, 7));
}

#[test]
fn a_kept_base_serves_only_its_own_merge() {
    let scratch = rival();
    butai(&scratch, &MERGE);
    scratch.write("other", boat(3, 3, 3));
    scratch.write("mine", boat(4, 3, 3));
    scratch.write("yours", boat(6, 3, 3));
    run(&scratch, "merge other mine yours -o elsewhere");
    scratch.write("out", scratch.read("elsewhere"));
    let first = |line| run(&scratch, line).json()["conflicts"][0].clone();
    assert_eq!(first("resolve out --json")["base"], json!(null));
    assert_eq!(first("resolve out --json --base other")["base"], "3");
}

/// Runs the judge of merges on the cases under `folder`, and returns how many were merged right.
fn judge(folder: &std::path::Path) -> usize {
    let script = butai_testkit::data().unwrap().with_file_name("tools").join("merge_judge.py");
    let program = env!("CARGO_BIN_EXE_butai").replace('\\', "/");
    let (scratch, mut python) = (Scratch::empty(), Command::new("python3"));
    python.arg("-B").arg(script).arg(folder).env("BUTAI_CACHE", scratch.cache());
    let judged = Run::of(python.arg(format!("\"{program}\" merge {{base}} {{ours}} {{theirs}} -o {{out}}"))).ok();
    let counts = judged.stdout.trim_end().strip_suffix(" merged right, 0 wrong").expect("a summary");
    counts.rsplit(' ').next().unwrap().parse().unwrap()
}

#[test]
fn real_merges_are_never_wrong_and_mostly_clean() {
    let Some(cases) = butai_testkit::unpacked("merges/real") else { return };
    let right = judge(&cases);
    assert!(right >= 175, "only {right} are merged");
}

#[test]
fn the_cases_for_each_rule_are_never_wrong() {
    let Some(data) = butai_testkit::data() else { return };
    assert!(judge(&data.join("merges/rules")) > 0);
}
