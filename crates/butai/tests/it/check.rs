//! `check`, `unused` and `why`, as transcripts.

use std::fs;

use butai_testkit::Scratch;
use insta::assert_snapshot;
use serde_json::json;

use crate::run::{Run, butai, command};

/// The sample project, committed, with a material deleted afterwards.
fn without_material() -> Scratch {
    let scratch = Scratch::sample();
    scratch.commit("Start");
    for file in ["Assets/Materials/Wood.mat", "Assets/Materials/Wood.mat.meta"] {
        fs::remove_file(scratch.path(file)).unwrap();
    }
    scratch
}

#[test]
fn only_errors_fail() {
    let scratch = Scratch::sample();
    assert_eq!(butai(&scratch, &["check"]).to_string(), "0 errors, 0 warnings, 0 notes\n");
    fs::remove_file(scratch.path("Assets/Textures/OldSign.png")).unwrap();
    scratch.write("Assets/Empty.meta", butai_testkit::yaml::meta(1) + "folderAsset: yes\n");
    assert_snapshot!(butai(&scratch, &["check"]), @r"
    warning[orphan-meta]: the meta has no file
      Assets/Textures/OldSign.png.meta
      hint: commit the file if it exists, or run `butai check --fix`

    0 errors, 1 warning, 1 note (--all lists the notes)
    ");
    assert!(butai(&scratch, &["check", "--all"]).ok().stdout.contains("note[orphan-meta]"));
    assert_eq!(butai(&scratch, &["check", "--since", "HEAD"]).status, 2);
}

#[test]
fn a_rule_is_explained_outside_a_project() {
    let scratch = Scratch::empty();
    assert_snapshot!(butai(&scratch, &["check", "--explain", "stale-override"]), @r"
    note[stale-override]: Overrides of a prefab instance have no effect.

    What it finds
      Overrides without effect, once for each file.

    Why it matters
      Unity keeps an override after its prefab has lost the object or the field.
      That does no harm, unless the value was meant to carry over to what took its
      place.

    How to mend it
      In Unity, Remove Unused Overrides on the instance clears most of them.
    ");
    let explained = butai(&scratch, &["check", "--explain", "orphan-meta", "--json"]).json();
    assert_eq!((&explained["rule"], &explained["severity"]), (&json!("orphan-meta"), &json!("warning")));
    let unknown = butai(&scratch, &["check", "--explain", "missing_assets"]);
    assert!(unknown.status == 2 && unknown.stderr.contains("did you mean `missing-asset`?"), "{unknown}");
}

#[test]
fn findings_are_grouped_by_cause() {
    let scratch = without_material();
    assert_snapshot!(butai(&scratch, &["check", "--since", "HEAD"]), @r"
    error[missing-asset]: the asset Assets/Materials/Wood.mat (95ece800f20e7cb8614b2f287ce4d1f0) is deleted in the working tree
      Assets/Models/Boat.fbx.meta:31  ModelImporter.externalObjects[4].second
      Assets/Models/Props.fbx.meta:56  ModelImporter.externalObjects[9].second
      Assets/Prefabs/Crate.prefab:68  Crate:MeshRenderer  m_Materials[0]
      Assets/Scenes/Harbour.unity:1447  Town/Dock:MeshRenderer  m_Materials[0]
      hint: restore it and its meta from HEAD, or change what uses it

    New since HEAD: 4 errors, 0 warnings, 0 notes
    [exit 1]
    ");
    let first = &butai(&scratch, &["check", "--json"]).json()[0];
    assert_snapshot!(serde_json::to_string_pretty(first).unwrap(), @r#"
    {
      "rule": "missing-asset",
      "severity": "error",
      "path": "Assets/Models/Boat.fbx.meta",
      "line": 31,
      "message": "the asset Assets/Materials/Wood.mat (95ece800f20e7cb8614b2f287ce4d1f0) is deleted in the working tree",
      "object": null,
      "property": "ModelImporter.externalObjects[4].second",
      "guid": "95ece800f20e7cb8614b2f287ce4d1f0",
      "hint": "restore it and its meta from HEAD, or change what uses it"
    }
    "#);
}

#[test]
fn staged_checks_the_commit_and_not_the_disk() {
    const WOOD: &str = "Assets/Materials/Wood.mat";
    let scratch = Scratch::sample();
    scratch.git(&["init", "--quiet"]);
    scratch.git(&["add", "--all"]);
    scratch.write("Assets/scribble.txt", "no meta, and not for the commit");
    butai(&scratch, &["check", "--staged"]).ok();
    scratch.git(&["commit", "--quiet", "--message", "Start"]);
    let check = || butai(&scratch, &["check", "--staged", "--since", "HEAD"]);

    scratch.asset("Assets/Oak.png", 1, fs::read(scratch.path("Assets/Textures/Planks.png")).unwrap());
    let planks = butai(&scratch, &["which", "Assets/Textures/Planks.png", "--json"]).json();
    scratch.replace(WOOD, planks["guid"].as_str().unwrap(), &butai_testkit::yaml::guid(1));
    check().ok();
    for (added, said) in [(WOOD, "is on disk, but not in the commit"), ("Assets/Oak.png", "error[missing-meta]")] {
        scratch.git(&["add", added]);
        let run = check();
        assert!(run.status == 1 && run.stdout.contains(said), "{run}");
    }
    // Once that is committed it is an old fault.
    scratch.git(&["commit", "--quiet", "--message", "Half"]);
    check().ok();
    scratch.git(&["add", "Assets/Oak.png.meta"]);
    butai(&scratch, &["check", "--staged"]).ok();
}

#[test]
fn a_hook_finds_the_top_of_a_linked_work_tree() {
    let scratch = Scratch::empty();
    scratch.write("game/butai.toml", "");
    scratch.write("game/Assets/old fault.txt", "");
    scratch.commit("Start");
    scratch.git(&["worktree", "add", "--quiet", "linked"]);
    scratch.write("linked/game/Assets/new fault.txt", "");
    let mut hook = command(&scratch, &["-C", "linked/game", "check", "--since", "HEAD", "--json"]);
    let found = Run::of(hook.env("GIT_DIR", scratch.path(".git/worktrees/linked"))).json();
    assert_eq!((found.as_array().unwrap().len(), &found[0]["path"]), (1, &json!("Assets/new fault.txt")));
}

#[test]
fn annotations_have_escaped_paths_from_the_top() {
    let scratch = Scratch::empty();
    scratch.write("my game/ProjectSettings/ProjectVersion.txt", "");
    scratch.asset("my game/Assets/a,100%é.prefab", 1, "--- !u!21 &1\nMaterial:\n  m_Name: a{0}\n  b: {fileID: 2}\n");
    scratch.commit("Start");
    assert_snapshot!(butai(&scratch, &["check", "--format", "github"]), @r"
    ::error file=my game/Assets/a%2C100%25é.prefab,line=4,title=missing-object::a{0}:Material b: the file has no object &2%0Ahint: assign the field again, or clear it
    1 error, 0 warnings, 0 notes
    [exit 1]
    ");
    let sarif = butai(&scratch, &["check", "--format", "sarif"]).json();
    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    assert_eq!(run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"], result["ruleId"]);
    assert_snapshot!(serde_json::to_string_pretty(result).unwrap(), @r#"
    {
      "ruleId": "missing-object",
      "ruleIndex": 12,
      "level": "error",
      "message": {
        "text": "a{{0}}:Material b: the file has no object &2\nhint: assign the field again, or clear it"
      },
      "locations": [
        {
          "physicalLocation": {
            "artifactLocation": {
              "uri": "my%20game/Assets/a%2C100%25%C3%A9.prefab",
              "uriBaseId": "%SRCROOT%"
            },
            "region": {
              "startLine": 4
            }
          },
          "logicalLocations": [
            {
              "fullyQualifiedName": "a{0}:Material",
              "kind": "object"
            }
          ]
        }
      ],
      "partialFingerprints": {
        "butai/v1": "adc199a80a9f61cd:1"
      }
    }
    "#);
}

#[test]
fn fix_lists_its_repairs_and_then_checks() {
    let scratch = Scratch::sample();
    for name in ["Wood.mat", "Wood.mat.meta"] {
        scratch.write(&format!("Assets/{name}"), scratch.read(&format!("Assets/Materials/{name}")));
    }
    let asked = butai(&scratch, &["check", "--fix"]);
    assert!(asked.status == 1 && asked.stderr.contains("--keep PATH"), "{asked}");
    let fix = ["check", "--fix", "--keep", "Assets/Materials/Wood.mat"];
    let foretold = butai(&scratch, &[&fix[..], &["--dry-run", "--json"]].concat());
    assert!(foretold.json().as_array().unwrap().len() == 2 && foretold.stderr.contains("1 repair would be made"));
    assert_snapshot!(butai(&scratch, &fix), @r"
    Assets/Wood.mat.meta: give it a new GUID; Assets/Materials/Wood.mat keeps 95ece800f20e7cb8614b2f287ce4d1f0
    1 repair made

    0 errors, 0 warnings, 0 notes
    ");
}

#[test]
fn unused_and_why() {
    let scratch = Scratch::sample();
    assert_snapshot!(butai(&scratch, &["unused"]), @r"
       355 B   Assets/Textures/OldSign.png
    1 unused file, 355 B
    ");
    let entry = json!({"path": "Assets/Textures/OldSign.png", "bytes": 355, "certain": true, "doubt": null});
    assert_eq!(butai(&scratch, &["unused", "--json"]).json(), json!([entry]));
    assert_snapshot!(butai(&scratch, &["why", "Assets/Textures/Planks.png"]), @r"
    Assets/Scenes/Harbour.unity  ships: it is a scene of the build
        Town/Dock:MeshRenderer  m_Materials[0]  line 1447
    → Assets/Materials/Wood.mat
        Wood:Material  m_SavedProperties.m_TexEnvs[5]._MainTex.m_Texture  line 47
    → Assets/Textures/Planks.png
    ");
    assert_snapshot!(butai(&scratch, &["why", "Assets/Textures/OldSign.png"]), @r"
    Nothing that ships reaches Assets/Textures/OldSign.png
    [exit 1]
    ");
}

#[test]
fn a_closed_pipe_does_not_turn_a_no_into_a_yes() {
    let scratch = without_material();
    // More than any buffer holds.
    (0..600).for_each(|number| scratch.write(&format!("Assets/{number:0100}.txt"), "new"));
    scratch.write("Assets/Textures/Planks.png.meta", "damaged");
    for line in
        ["check --all", "check --json", "check --format sarif", "check --fix -n", "rm boat", "init -n", "sync -n"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(command(&scratch, &Vec::from_iter(line.split(' '))).stdout(writer));
        assert_eq!(run.status, 1, "{line}\n{run}");
    }
}

#[test]
fn a_clean_check_says_what_it_could_not_read() {
    let scratch = Scratch::sample();
    scratch.asset("Assets/Old.unity", 1, butai_testkit::media::unity_binary(&[]));
    assert_snapshot!(butai(&scratch, &["check"]), @r"
    0 errors, 0 warnings, 0 notes
    [stderr]
    note: references in Assets/Old.unity cannot all be seen (binary, LFS pointer or unreadable)
    ");
}

#[test]
fn a_forgotten_script_is_annotated() {
    use butai_testkit::yaml::{file, node, script};
    let scratch = Scratch::unity();
    scratch.write("Packages/manifest.json", r#"{"dependencies": {"com.example.tools": "1.0.0"}}"#);
    scratch.commit("Start");
    scratch.asset("Assets/Gate.prefab", 1, file(&[node(10, "Gate", 0, &[], &[20]), script(20, 10, 9, "")]));
    scratch.commit("Forget the script");
    let run = butai(&scratch, &["check", "--since", "HEAD^1", "--format", "github"]);
    assert!(run.stdout.starts_with("::warning file=Assets/Gate.prefab,line=21,title=missing-asset::"), "{run}");
    assert!(run.status == 0 && run.stdout.ends_with("New since HEAD^1: 0 errors, 1 warning, 0 notes\n"), "{run}");
}
