//! What a build takes by its lists, its special folders, and the names of files.

use std::fs;

use butai_project::{PackingOptions, Root, Selection, Severity};
use butai_testkit::Scratch;
use butai_testkit::yaml::{external, file, guid, object};

use super::{NONE, causes, data, packed, relocate, removal, shipping, sorted_unused};
use crate::open;

/// A project with a profile that lists `Arena`, which uses `Flag`, and has `Spare` switched off.
fn with_profile(flag: &str) -> Scratch {
    let scratch = shipping("");
    let scenes = "- m_enabled: 1\n  m_path: Assets/Arena.unity\n- m_enabled: 0\n  m_path: Assets/Spare.unity";
    scratch.asset(
        "Assets/Server.asset",
        10,
        data(&format!("m_PlatformBuildProfile:\n  rid: -2\n{flag}m_Scenes:\n{scenes}")),
    );
    scratch.asset("Assets/Arena.unity", 11, data(&format!("flag: {}", external(12, 2800000))));
    scratch.asset("Assets/Flag.png", 12, "x");
    scratch.asset("Assets/Spare.unity", 13, data(""));
    scratch
}

#[test]
fn the_enabled_scenes_of_a_profile_ship() {
    // The first releases of Unity 6 have no flag.
    for flag in ["m_OverrideGlobalSceneList: 1\n", ""] {
        let scratch = with_profile(flag);
        assert_eq!(sorted_unused(&scratch), ["Spare.unity? the build lists it, switched off"]);
        assert_eq!(packed(&scratch).0, ["Arena.unity", "Flag.png", "Main.unity"]);
        let project = open(&scratch);
        let root = project.reach().why(project.find("Assets/Flag.png").unwrap()).unwrap().root;
        assert_eq!(root, Root::ProfileScene(project.find("Assets/Server.asset").unwrap()));
    }
}

#[test]
fn a_profile_that_takes_the_global_list_ships_none_of_its_own() {
    let scratch = with_profile("m_OverrideGlobalSceneList: 0\n");
    assert_eq!(packed(&scratch).0, ["Main.unity"]);
    assert_eq!(sorted_unused(&scratch)[0], "Arena.unity? the build lists it, switched off");
}

#[test]
fn the_paths_of_a_profile_are_references() {
    let scratch = with_profile("");
    assert_eq!(removal(&scratch, "Assets/Arena.unity").0, ["Assets/Server.asset:9"]);
    let before = scratch.read("Assets/Server.asset");
    relocate(&scratch, "Assets/Server.asset", "Assets/Profiles/Server.asset");
    relocate(&scratch, "Assets/Arena.unity", "Assets/Profiles/Pit.unity");
    assert_eq!(scratch.read("Assets/Profiles/Server.asset"), before.replace("Arena", "Profiles/Pit"));
}

#[test]
fn the_guid_in_a_profile_wins_over_its_path() {
    let scratch = with_profile("");
    scratch.replace("Assets/Server.asset", "Arena.unity\n", &format!("Arena.unity\n    m_guid: {}\n", guid(13)));
    assert_eq!(packed(&scratch).0, ["Main.unity", "Spare.unity"]);
}

#[test]
fn pack_reports_each_enabled_scene_that_is_missing() {
    let scratch = with_profile("");
    ["Main", "Arena", "Spare"]
        .iter()
        .for_each(|name| fs::remove_file(scratch.path(&format!("Assets/{name}.unity"))).unwrap());
    scratch.asset("Assets/Resources/a.txt", 20, "x");
    let expected = [
        "Assets/Server.asset: the build scene Assets/Arena.unity does not exist",
        "ProjectSettings/EditorBuildSettings.asset: the build scene Assets/Main.unity does not exist",
    ];
    assert_eq!(packed(&scratch).1, expected);
    let findings = open(&scratch).check().findings;
    let of_profile = findings.iter().filter(|finding| finding.path() == "Assets/Server.asset");
    assert_eq!(Vec::from_iter(of_profile.map(|finding| finding.severity())), [Severity::Error, Severity::Warning]);
    let mut all = PackingOptions::default();
    all.selection = Selection::All;
    let warnings = causes(&open(&scratch).pack(scratch.path("All"), &all).unwrap().warnings);
    assert!(expected.iter().all(|line| warnings.contains(&line.to_string())), "{warnings:?}");
}

#[test]
fn a_profile_that_cannot_be_read_hides_its_scenes_and_says_so() {
    let scratch = with_profile("");
    scratch.replace(
        "Assets/Server.asset",
        "  - m_enabled: 0\n",
        "<<<<<<< a\n  - m_enabled: 0\n=======\n  - m_enabled: 1\n>>>>>>> b\n",
    );
    assert_eq!(sorted_unused(&scratch)[0], "Arena.unity? Assets/Server.asset holds its name");
    assert!(packed(&scratch).1[0].starts_with("Assets/Server.asset: "));
}

#[test]
fn only_the_streaming_assets_at_the_top_ship_and_with_their_dot_folders() {
    let scratch = shipping("");
    for path in [".data/a.txt", ".data/.deep/.b", ".git/config", ".butai-0-0.tmp/c", "old~/d", "Mod/.git"] {
        scratch.write(&format!("Assets/StreamingAssets/{path}"), "x");
    }
    scratch.asset("Assets/Kit/StreamingAssets/e.txt", 3, "x");
    scratch.write("Assets/Kit/StreamingAssets/.data/f.txt", "x");
    let (names, warnings) = packed(&scratch);
    assert_eq!(names, [".b", "Main.unity", "a.txt"]);
    assert!(warnings[0].starts_with("Assets/Kit/StreamingAssets: Unity copies only"), "{warnings:?}");
    assert_eq!(sorted_unused(&scratch), ["e.txt? only Assets/StreamingAssets ships, but a build step may copy it"]);
    let report = open(&scratch).check();
    assert!(report.findings.iter().all(|finding| !finding.path().contains("/.")), "{report:?}");
}

#[test]
fn files_that_a_build_finds_by_name_are_kept_and_not_packed() {
    let scratch = shipping("");
    let found = [
        "Default.ruleset",
        "Code/Game.globalconfig",
        "Words.Checker.additionalfile",
        "PrivacyInfo.xcprivacy",
        "google-services.json",
        "GoogleService-Info.plist",
        "Ads/Editor/AdsDependencies.xml",
        "Kit.dll",
        "Kit.XML",
        "Kit.dll.config",
        "link.xml",
    ];
    (10..).zip(found).for_each(|(number, path)| scratch.asset(&format!("Assets/{path}"), number, "x"));
    let others = ["Other.xml", "Manual.pdf", "Messages.proto"];
    (30..).zip(others).for_each(|(number, path)| scratch.asset(&format!("Assets/{path}"), number, "x"));
    let foreign = "Messages.proto? Unity does not import it, and another tool may read it";
    assert_eq!(sorted_unused(&scratch), ["Manual.pdf", foreign, "Other.xml"]);
    assert_eq!(packed(&scratch).0, ["Main.unity"]);
    let warning = "Assets/google-services.json: it may be in use: the compiler or a build step reads it";
    assert_eq!(removal(&scratch, "Assets/google-services.json").1, [warning]);
}

#[test]
fn paths_in_the_player_settings_and_the_compilers_arguments_are_references_that_do_not_ship() {
    let scratch = shipping("");
    let fields = "AndroidKeystoreName: '{inproject}: Assets/user.keystore'\nmetroCertificatePath: Assets\\Test.pfx\n\
                  templateDefaultScene: Assets/Template.unity";
    scratch.write("ProjectSettings/ProjectSettings.asset", file(&[object(129, "PlayerSettings", 1, fields)]));
    let arguments = "-nowarn:1 -keyfile:Assets/Key.txt\r\n# -r:Assets/Old.txt\r\n-resource:\"Assets/My Words.txt\"\r\n";
    scratch.asset("Assets/csc.rsp", 3, arguments);
    let files = ["user.keystore", "Test.pfx", "Key.txt", "My Words.txt", "Old.txt"];
    (10..).zip(files).for_each(|(number, name)| scratch.asset(&format!("Assets/{name}"), number, "x"));
    scratch.asset("Assets/Template.unity", 20, data(""));
    assert_eq!(sorted_unused(&scratch), ["Old.txt", "Template.unity"]);
    assert_eq!(packed(&scratch).0, ["Main.unity"]);
    assert_eq!(removal(&scratch, "Assets/Test.pfx").0, ["ProjectSettings/ProjectSettings.asset:6"]);
    relocate(&scratch, "Assets/user.keystore", "Assets/Keys/user.keystore");
    relocate(&scratch, "Assets/Key.txt", "Assets/Keys/A Key.txt");
    assert!(scratch.read("ProjectSettings/ProjectSettings.asset").contains("'{inproject}: Assets/Keys/user.keystore'"));
    assert_eq!(scratch.read("Assets/csc.rsp"), arguments.replace("Assets/Key.txt", "\"Assets/Keys/A Key.txt\""));
}

#[test]
fn what_only_the_editor_loads_is_kept_and_does_not_ship() {
    let scratch = shipping(&format!("next: {}", external(3, 1)));
    scratch.asset("Assets/Next.asset", 3, data(&format!("icon: {}", external(4, 1))));
    scratch.asset("Assets/Gizmos/Both.png", 4, "x");
    scratch.asset("Assets/Editor/Resources/Tool.png", 5, "x");
    scratch.asset("Assets/Kit.bundle/Contents/Resources/Icon.png", 6, "x");
    assert_eq!(sorted_unused(&scratch), NONE);
    assert_eq!(packed(&scratch).0, ["Both.png", "Main.unity", "Next.asset"]);
    let project = open(&scratch);
    assert!(!project.reach().why(project.find("Assets/Editor/Resources/Tool.png").unwrap()).unwrap().ships);
}
