//! Limits, from both sides, through every command that walks what they bound.

use butai_testkit::{Scratch, yaml};

use crate::run::butai;

fn nested(levels: usize, mass: u32) -> String {
    let fields =
        format!("m_GameObject: {{fileID: 1}}\nm_Mass: {mass}\na: {}{mass}{}", "[".repeat(levels), "]".repeat(levels));
    yaml::file(&[yaml::node(1, "Crate", 0, &[], &[5]), yaml::object(54, "Rigidbody", 5, &fields)])
}

fn native() -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("butai.toml", "");
    scratch
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn values_of_the_greatest_depth_are_worked_on_and_deeper_ones_refused() {
    let lines = [
        "dump Assets/a.prefab --json",
        "show Assets/a.prefab Crate --json",
        "set Assets/a.prefab Crate m_Mass 3",
        "merge base Assets/a.prefab base -o out",
        "pack -o Build",
    ];
    for (levels, is_allowed) in [(256, true), (257, false)] {
        let scratch = native();
        scratch.write("base", nested(levels, 1));
        scratch.asset("Assets/a.prefab", 1, nested(levels, 2));
        for line in lines.into_iter().filter(|line| is_allowed || !line.starts_with("merge")) {
            let run = butai(&scratch, &words(line));
            assert_eq!(
                (run.status == 0, run.stderr.contains("past the limit of 256")),
                (is_allowed, !is_allowed),
                "{line}: {run}"
            );
        }
    }
}

#[test]
fn no_limit_can_be_raised_past_its_ceiling() {
    let scratch = Scratch::unity();
    for (name, most) in [
        ("file-bytes", u64::from(u32::MAX)),
        ("value-depth", 10_000),
        ("prefab-depth", 1_000),
        ("nodes", 1_000_000_000),
    ] {
        butai(&scratch, &["index", "--limit", &format!("{name}={most}")]).ok();
        let run = butai(&scratch, &["index", "--limit", &format!("{name}={}", most + 1)]);
        assert!(run.status == 2 && run.stderr.contains(&format!("up to {most}")), "{run}");
    }
}

#[test]
fn prefabs_at_their_ceiling_fit_the_stack() {
    let scratch = Scratch::unity();
    scratch.write("butai.toml", "[limits]\nprefab-depth = 1000");
    scratch.asset("Assets/0.prefab", 0, yaml::file(&[yaml::node(1, "Core", 0, &[], &[])]));
    for level in 1..=1001 {
        let variant = yaml::instance(i64::from(level) << 8, level - 1, 0, &[], "");
        scratch.asset(&format!("Assets/{level}.prefab"), level, yaml::file(&[variant]));
    }
    assert!(butai(&scratch, &["tree", "Assets/1000.prefab"]).ok().stdout.starts_with("Core"));
    assert!(butai(&scratch, &["tree", "Assets/1001.prefab"]).stderr.contains("past the limit of 1000"));
}

#[test]
fn a_model_may_nest_a_thousand_nodes() {
    let scratch = native();
    let tree = |nodes: usize| {
        let models: String =
            (1..=nodes).map(|id| format!("\tModel: {id}, \"Model::n{id}\", \"Null\" {{\n\t}}\n")).collect();
        let links: String = (1..=nodes).map(|id| format!("\tC: \"OO\",{id},{}\n", id - 1)).collect();
        let head = "; FBX 7.5.0 project file\nFBXHeaderExtension:  {\n\tFBXVersion: 7500\n}\n";
        scratch.asset("Assets/m.fbx", 1, format!("{head}Objects:  {{\n{models}}}\nConnections:  {{\n{links}}}\n"));
        butai(&scratch, &["tree", "Assets/m.fbx"])
    };
    assert!(tree(1000).ok().stdout.contains("n1000"));
    assert!(tree(1030).stderr.contains("past the limit of 1024"));
}

#[test]
fn files_that_people_type_cannot_overflow_the_stack() {
    let (scratch, deep) = (native(), "[".repeat(100_000));
    scratch.write("Assets/a.txt", "a");
    scratch.write("Assets/a.txt.kdfwmeta", &deep);
    assert!(butai(&scratch, &["sync"]).stderr.contains("a.txt.kdfwmeta:1: this is not JSON"));
    scratch.write("run.json", format!("{{\"extra\": {deep}"));
    assert_eq!(butai(&scratch, &words("replay import run.json -o run.replay")).status, 2);
    scratch.write("butai.toml", format!("ignore = {deep}"));
    assert!(butai(&scratch, &["ls"]).stderr.starts_with("error: butai.toml:1:"));
}

#[test]
fn more_frames_at_one_time_than_a_chunk_holds_are_all_kept() {
    let scratch = Scratch::empty();
    scratch.write("run.json", format!("{{\"frames\": [{}]}}", [r#"{"time": 0, "objectPoses": []}"#; 4097].join(",")));
    butai(&scratch, &words("replay import run.json -o run.replay")).ok();
    let info = butai(&scratch, &words("replay info run.replay --json")).ok().json();
    assert!(info["frames"] == 4097 && info["chunks"] == 2, "{info}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_leaves_no_room_for_its_meta_changes_nothing() {
    let scratch = native();
    scratch.asset("Assets/a.png", 1, "a");
    let (before, name) =
        (butai_testkit::files_under(&scratch.root()), |length| format!("Assets/{}.png", "n".repeat(length)));
    assert!(butai(&scratch, &["mv", "Assets/a.png", &name(247)]).stderr.contains("name too long"));
    assert_eq!(butai_testkit::files_under(&scratch.root()), before);
    butai(&scratch, &["mv", "Assets/a.png", &name(246)]).ok();
}
