//! A repository that is one Unity package.

use butai_testkit::{Scratch, yaml};

use crate::git::butai;
use crate::merging::boat;
use crate::submodules::{assert_says, changes};

/// The script of uGUI's `Image`.
const IMAGE: &str = "fe87c0e1cc204ed48ad3b37840f39efc";

fn package_in(folder: &str) -> Scratch {
    let scratch = Scratch::empty();
    let manifest = r#"{"name": "com.acme.kit", "dependencies": {"com.unity.ugui": "1.0.0"}}"#;
    scratch.asset(&format!("{folder}/package.json"), 1, manifest);
    scratch.write(&format!("{folder}/Runtime.meta"), yaml::meta(2) + "folderAsset: yes\n");
    scratch.asset(&format!("{folder}/Runtime/Boat.prefab"), 3, boat(1, 1, 1));
    let panel = yaml::file(&[yaml::node(1, "Panel", 0, &[], &[3]), yaml::script(3, 1, 9, "")]);
    scratch.asset(&format!("{folder}/Runtime/Panel.prefab"), 4, panel.replace(&yaml::guid(9), IMAGE));
    scratch.commit("Start");
    scratch
}

#[test]
fn check_knows_the_declared_dependencies() {
    for settings in [None, Some("[check]\n"), Some("roots = [\".\"]\n")] {
        let scratch = package_in(".");
        settings.inspect(|text| scratch.write("butai.toml", text));
        assert_eq!(butai(&scratch, &["check", "--json"]).ok().stdout.trim(), "[]", "{settings:?}");
        scratch.write("Runtime/Dial.cs", "");
        for line in ["check", "-C Runtime check --since HEAD"] {
            let run = butai(&scratch, &line.split(' ').collect::<Vec<_>>());
            assert_says(&run, 1, "  Runtime/Dial.cs\n");
            assert_says(&run, 1, "1 error, 0 warnings, 0 notes");
        }
        scratch.write("package.json", r#"{"name": "com.acme.kit"}"#);
        assert_says(&butai(&scratch, &["check", "--all"]), 1, "com.unity.ugui");
    }
}

#[test]
fn the_other_commands_work() {
    let scratch = package_in(".");
    assert_eq!(
        butai(&scratch, &["which", "Packages/com.acme.kit/Runtime/Boat.prefab"]).stdout,
        "Runtime/Boat.prefab\n"
    );
    assert_says(&butai(&scratch, &["tree", "Runtime/Panel.prefab"]), 0, "Image");
    butai(&scratch, &["set", "Runtime/Boat.prefab", "Boat", "Rigidbody.m_Mass", "5"]).ok();
    assert_eq!(changes(&scratch, &[]), ["Runtime/Boat.prefab changed 5"]);
    butai(&scratch, &["restore", "--from", "HEAD", "Runtime/Boat.prefab"]).ok();
    assert_eq!(butai(&scratch, &["unused", "--certain", "--json"]).ok().stdout.trim(), "[]");
    scratch.write("README.md", "");
    scratch.write("node_modules/tool/index.js", "");
    butai(&scratch, &["init"]).ok();
    butai(&scratch, &["mv", "Runtime/Boat.prefab", "Prefabs/Boat.prefab"]).ok();
    assert_eq!(butai(&scratch, &["check"]).to_string(), "0 errors, 0 warnings, 0 notes\n");
    assert!(scratch.path("README.md.meta").exists());
    assert!(["butai.toml", "Assets", "node_modules.meta"].iter().all(|path| !scratch.path(path).exists()));
}

#[test]
fn a_package_is_the_project_only_where_no_other_is() {
    let root_of = |scratch: &Scratch, folder| butai(scratch, &["-C", folder, "which", &yaml::guid(3)]).to_string();
    let scratch = package_in("src/kit");
    assert_eq!(root_of(&scratch, "."), "Runtime/Boat.prefab\n");
    scratch.asset("src/kit/Demo~/Assets/a.txt", 5, "");
    scratch.write("src/kit/Demo~/ProjectSettings/ProjectVersion.txt", "");
    assert_eq!(root_of(&scratch, "src/kit"), "Runtime/Boat.prefab\n");

    let scratch = package_in("kit");
    scratch.write("tools/package.json", r#"{"name": "build-tools"}"#);
    scratch.write("more/package.json", r#"{"name": "com.acme.more", "unity": "2022.3"}"#);
    assert_says(&butai(&scratch, &["ls"]), 2, "there are 2 projects here:\n  kit\n  more\n");
    scratch.asset("Game/Assets/a.txt", 5, "");
    scratch.write("Game/ProjectSettings/ProjectVersion.txt", "");
    scratch.write("Game/Packages/manifest.json", r#"{"dependencies": {"com.acme.kit": "file:../../kit"}}"#);
    assert_eq!(root_of(&scratch, "kit"), "../kit/Runtime/Boat.prefab\n");
}

#[test]
fn a_damaged_manifest_is_an_error() {
    let scratch = package_in(".");
    scratch.write("package.json", "{\n\"name\": }");
    assert_says(&butai(&scratch, &["check"]), 1, "package.json:2");
}

#[test]
fn the_dependencies_of_npm_excuse_no_missing_asset() {
    let scratch = package_in(".");
    scratch.write("butai.toml", "roots = [\".\"]\n");
    scratch.write("package.json", r#"{"name": "web-game", "dependencies": {"three": "0.160.0"}}"#);
    assert_says(&butai(&scratch, &["check"]), 1, "error[missing-asset]");
}

#[test]
fn a_destination_can_name_the_package() {
    let scratch = package_in(".");
    butai(&scratch, &["mv", "Runtime/Boat.prefab", "Packages/com.acme.kit/Runtime/Raft.prefab"]).ok();
    assert!(scratch.path("Runtime/Raft.prefab").exists() && !scratch.path("Packages").exists());
}

#[test]
fn a_test_project_sees_the_package_that_hides_it() {
    let scratch = package_in(".");
    scratch.write("Demo~/ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.0f1\n");
    scratch.write("Demo~/Packages/manifest.json", r#"{"dependencies": {"com.acme.kit": "file:../.."}}"#);
    scratch.asset("Demo~/Assets/Harbour.unity", 5, yaml::file(&[yaml::instance(5, 3, 0, &[], "")]));
    scratch.commit("Demo");
    assert_says(&butai(&scratch, &["-C", "Demo~", "deps", "Assets/Harbour.unity"]), 0, "../Runtime/Boat.prefab");
    scratch.write("Runtime/Boat.prefab", boat(5, 1, 1));
    assert_says(&butai(&scratch, &["-C", "Demo~", "diff"]), 0, "m_Mass");
    scratch.write("Runtime/Dial.cs", "");
    assert_says(&butai(&scratch, &["-C", "Demo~", "check", "--since", "HEAD"]), 1, "1 error, 0 warnings, 0 notes");
}
