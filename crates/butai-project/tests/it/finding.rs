//! Finding the project, its packages, and an asset by what people type.

use butai_project::{Area, ErrorKind, Filter, Project};
use butai_testkit::Scratch;
use butai_testkit::yaml::guid;

use crate::{open, options};

/// A repository whose project `Game` has an embedded, a `file:` and a downloaded package.
fn repository() -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("Game/ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.10f1\n");
    let manifest = r#"{"dependencies": {"com.our.tools": "file:../../tools", "com.their.ui": "2.0.0"}}"#;
    scratch.write("Game/Packages/manifest.json", format!("\u{feff}{manifest}"));
    scratch.write("Game/Packages/Kit/package.json", r#"{"name": "com.our.kit"}"#);
    scratch.asset("tools/package.json", 9, r#"{"name": "com.our.tools"}"#);
    scratch.asset("Game/Assets/Art/Own.png", 1, "");
    scratch.asset("Game/Packages/Kit/Embedded.png", 2, "");
    scratch.asset("tools/Assets/Local.png", 3, "");
    scratch.asset("Game/Library/PackageCache/com.their.ui@1.0.0/Cached.png", 4, "");
    scratch.asset("Game/Library/PackageCache/com.their.ui@2.0.0/Cached.png", 4, "");
    scratch.asset("Game/Library/PackageCache/com.our.kit@0.1.0/Embedded.png", 2, "");
    scratch
}

fn from(scratch: &Scratch, folder: &str) -> butai_project::Result<Project> {
    Project::open_with(scratch.path(folder), options(scratch))
}

fn listed(project: &Project, pattern: &str) -> Vec<String> {
    let mut filter = Filter::default();
    filter.pattern = Some(pattern.into());
    project.list(&filter).unwrap().iter().map(|it| it.name().into()).collect()
}

#[test]
fn packages_answer_to_their_real_path_and_to_unitys() {
    let scratch = repository();
    let project = open(&scratch);
    assert_eq!(project.problems(), []);
    for (number, real, unitys, area) in [
        (2, "Packages/Kit/Embedded.png", "Packages/com.our.kit/Embedded.png", Area::Package),
        (3, "../tools/Assets/Local.png", "Packages/com.our.tools/Assets/Local.png", Area::Package),
        (
            4,
            "Library/PackageCache/com.their.ui@2.0.0/Cached.png",
            "Packages/com.their.ui/Cached.png",
            Area::PackageCache,
        ),
    ] {
        for name in [real, unitys, &guid(number)] {
            let asset = project.find(name).unwrap();
            assert_eq!((asset.path().as_str(), asset.area()), (real, area));
        }
    }
    assert_eq!(listed(&project, "Packages/com.our.tools/Assets"), ["Local.png"]);
    assert_eq!(listed(&project, "Packages/com.their.ui/*.png"), ["Cached.png"]);
}

#[test]
fn the_projects_own_asset_keeps_a_guid_that_a_package_repeats() {
    let scratch = repository();
    scratch.asset("tools/Copy.png", 1, "");
    assert_eq!(open(&scratch).find(&guid(1)).unwrap().path(), "Assets/Art/Own.png");
}

#[test]
fn the_project_is_found_from_inside_above_and_beside() {
    let scratch = repository();
    for (folder, typed) in [
        ("", "Game/Assets/Art/Own.png"),
        ("Game", "./Assets/Art/Own.png"),
        ("Game/Assets/Art", "Own.png"),
        ("Game/Assets/Art", "Assets/Art/Own.png.meta"),
        ("Game/Packages/Kit", "../../Assets/Art/Own.png"),
        ("tools/Assets", scratch.path("Game/Assets/Art/Own.png").to_str().unwrap()),
    ] {
        assert_eq!(from(&scratch, folder).unwrap().find(typed).unwrap().path(), "Assets/Art/Own.png", "{folder}");
    }
    assert_eq!(listed(&from(&scratch, "Game/Assets/Art").unwrap(), "."), ["Own.png"]);
    scratch.write(".git/HEAD", "");
    scratch.write("docs/index.md", "");
    assert!(from(&scratch, "docs").unwrap().root().ends_with("Game"));
}

#[test]
fn several_projects_are_listed_and_indexed_apart() {
    let scratch = repository();
    scratch.write("Tests/Trial/ProjectSettings/ProjectVersion.txt", "");
    scratch.asset("Tests/Trial/Assets/Same.png", 1, "");
    let error = from(&scratch, "").unwrap_err();
    assert_eq!(
        (error.kind(), error.cause()),
        (ErrorKind::NoProject, "there are 2 projects here:\n  Game\n  Tests/Trial")
    );
    assert_eq!(from(&scratch, "Tests").unwrap().find(&guid(1)).unwrap().path(), "Assets/Same.png");
    assert_eq!(from(&scratch, "Game").unwrap().problems(), []);
}

#[test]
fn what_unity_ignores_is_ignored() {
    let scratch = Scratch::unity();
    let paths = [".git/A.png", ".A.png", "Samples~/A.png", "A.png~", "CVS/A.png", "A.tmp", "StreamingAssets/.A"];
    (1..).zip(paths).for_each(|(number, path)| scratch.asset(&format!("Assets/{path}"), number, ""));
    assert_eq!(open(&scratch).assets().map(|it| it.path()).collect::<Vec<_>>(), ["Assets/StreamingAssets/.A"]);
}

#[test]
fn a_near_miss_gets_a_suggestion_and_a_far_one_does_not() {
    let scratch = Scratch::sample();
    let project = open(&scratch);
    let suggestion = |typed| {
        let error = project.find(typed).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        error.hint().unwrap().strip_prefix("did you mean `").map(|rest| rest.trim_end_matches("`?").to_owned())
    };
    for (typed, meant) in [
        ("harbor", "harbour"),
        ("Boat", "boat"),
        ("Crate", "Assets/Prefabs/Crate.prefab"),
        ("Boat.fbx", "Assets/Models/Boat.fbx"),
        ("Assets/Prefabs/Baot.prefab", "Assets/Prefabs/Boat.prefab"),
        ("Assets/Prefabs/Boat.prefb", "Assets/Prefabs/Boat.prefab"),
        // The wrong letter case fails on every system, as it would once shipped.
        ("assets/prefabs/boat.prefab", "Assets/Prefabs/Boat.prefab"),
    ] {
        assert_eq!(suggestion(typed).as_deref(), Some(meant), "{typed}");
    }
    assert_eq!(suggestion("Assets/Prefabs/Zebra.prefab"), None);
    assert_eq!(suggestion(""), None);
}
