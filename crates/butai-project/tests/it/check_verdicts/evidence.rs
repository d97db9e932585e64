//! What tells a forgotten or lost asset from a package's: the change, the reference, the table and the history.

use butai_testkit::Scratch;
use butai_testkit::yaml::{external, file, guid, meta, object};

use super::{check, declare, declaring, remove, since, user, with_hero};
use crate::check_rules::lines;
use crate::open;

const TOOLS: &str = "com.example.tools";
const VIRTUAL_CAMERA: &str = "45e653bab7fb20e499bda25e1b646fea";

fn staged(scratch: &Scratch, since: Option<&str>) -> String {
    lines(&open(scratch).check_staged(since).unwrap().findings).replace("abcdefabcdefabcdefabcdef0000000", "#")
}

fn manifest(scratch: &Scratch, entries: &str) {
    scratch.write("Packages/manifest.json", format!("{{\"dependencies\": {{{entries}}}}}"));
}

fn lock(scratch: &Scratch, name: &str, fields: &str) {
    scratch.write("Packages/packages-lock.json", format!("{{\"dependencies\": {{\"{name}\": {{{fields}}}}}}}"));
}

/// The severity and the rule of each finding.
fn kinds(found: &str) -> String {
    found.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join(", ")
}

/// A committed project, in whose working tree a prefab has begun to use a script that is nowhere.
fn forgetting(scratch: Scratch) -> Scratch {
    scratch.commit("Start");
    scratch.asset("Assets/Hero.prefab", 1, user(""));
    scratch
}

fn commit_on_day(scratch: &Scratch, day: u64) {
    scratch.git(&["add", "--all"]);
    let tree = scratch.git(&["write-tree"]);
    let parent = scratch.git(&["rev-parse", "HEAD"]);
    let person = format!("Test <test@example.invalid> {} +0000", 4_000_000_000 + day * 86_400);
    let text = format!("tree {}\nparent {}\nauthor {person}\ncommitter {person}\n\nDay\n", tree.trim(), parent.trim());
    scratch.write(".git/dated", text);
    let commit = scratch.git(&["hash-object", "-w", "-t", "commit", ".git/dated"]);
    scratch.git(&["update-ref", "HEAD", commit.trim()]);
}

#[test]
fn a_new_use_of_what_is_nowhere_warns_once() {
    let scratch = forgetting(declaring(&[TOOLS]));
    scratch.git(&["add", "--all"]);
    let found = since(&scratch, "HEAD");
    insta::assert_snapshot!(found, @"warning missing-asset Assets/Hero.prefab:21 Hero:MonoBehaviour m_Script: the script #9 is not in this checkout; its use is new since HEAD, and no package came with it");
    assert_eq!([staged(&scratch, None), staged(&scratch, Some("HEAD"))], [&*found; 2]);
    assert_eq!(kinds(&check(&scratch)), "note unknown-asset");
    scratch.commit("Forget the script");
    assert_eq!(kinds(&since(&scratch, "HEAD^")), "warning missing-asset");
    scratch.asset("Assets/Rival.prefab", 2, user(""));
    assert_eq!(kinds(&since(&scratch, "HEAD")), "note unknown-asset");
}

#[test]
fn only_a_package_that_may_hold_it_excuses_a_new_use() {
    let scratch = forgetting(declaring(&[TOOLS, "com.example.old"]));
    for (entries, expected) in [
        (r#""com.example.tools": "1.1.0""#, "note unknown-asset"),
        (r#""com.example.tools": "1.0.0", "com.example.new": "1.0.0""#, "note unknown-asset"),
        (r#""com.example.tools": "1.0.0", "com.unity.cinemachine": "99.0.0""#, "note unknown-asset"),
        (r#""com.example.tools": "1.0.0", "com.unity.cinemachine": "2.9.7""#, "warning missing-asset"),
        (r#""com.example.tools": "1.0.0", "com.unity.modules.ai": "1.0.0""#, "warning missing-asset"),
        (r#""com.example.tools": "1.0.0", "com.example.embedded": "file:embedded""#, "warning missing-asset"),
    ] {
        manifest(&scratch, entries);
        assert_eq!(kinds(&since(&scratch, "HEAD")), expected, "{entries}");
    }
}

#[test]
fn a_git_package_changes_with_its_locked_commit() {
    let scratch = Scratch::unity();
    manifest(&scratch, r#""a.b": "https://example.invalid/b.git""#);
    let lock_to =
        |hash| lock(&scratch, "a.b", &format!(r#""version": "https://example.invalid/b.git", "hash": "{hash}""#));
    lock_to("11");
    scratch.commit("Start");
    scratch.asset("Assets/Hero.prefab", 1, user(""));
    assert_eq!(kinds(&since(&scratch, "HEAD")), "warning missing-asset");
    lock_to("22");
    assert_eq!(kinds(&since(&scratch, "HEAD")), "note unknown-asset");
}

#[test]
fn a_file_that_is_only_on_disk_counts_once_its_use_is_in_git() {
    let scratch = forgetting(declaring(&[TOOLS]));
    scratch.asset("Assets/Hero.cs", 9, "");
    assert_eq!(since(&scratch, "HEAD"), "");
    scratch.git(&["add", "Assets/Hero.prefab", "Assets/Hero.prefab.meta"]);
    scratch.git(&["commit", "--quiet", "--message", "Forget the script"]);
    insta::assert_snapshot!(since(&scratch, "HEAD^"), @"error missing-asset Assets/Hero.prefab:21 Hero:MonoBehaviour m_Script: the script Assets/Hero.cs (#9) is on disk, but not in the commit");
    assert_eq!([since(&scratch, "HEAD"), check(&scratch)], ["", ""]);

    scratch.write(".git/info/exclude", "Hero.cs*");
    let found = since(&scratch, "HEAD^");
    insta::assert_snapshot!(found, @"warning missing-asset Assets/Hero.prefab:21 Hero:MonoBehaviour m_Script: the script Assets/Hero.cs (#9) is on disk, but git ignores it or its meta");
    assert_eq!(staged(&scratch, None), found);
    assert_eq!(staged(&scratch, Some("HEAD")), "");
    scratch.git(&["add", "--force", "Assets/Hero.cs.meta"]);
    assert_eq!(since(&scratch, "HEAD^"), found.replacen("warning", "error", 1));
    scratch.git(&["add", "--force", "Assets/Hero.cs"]);
    assert_eq!(since(&scratch, "HEAD^"), "");
}

#[test]
fn the_table_rules_out_the_packages_that_it_knows() {
    let scratch = Scratch::unity();
    scratch.asset("Assets/Hero.prefab", 1, user(""));
    manifest(&scratch, r#""com.unity.cinemachine": "2.9.7", "com.unity.ide.rider": "99.0.0""#);
    insta::assert_snapshot!(check(&scratch), @"warning missing-asset Assets/Hero.prefab:21 Hero:MonoBehaviour m_Script: the script #9 is not in this checkout, nor among the known assets of its packages");
    for entries in [r#""com.unity.cinemachine": "99.0.0""#, r#""com.unity.feature.2d": "2.0.0""#] {
        manifest(&scratch, entries);
        assert_eq!(kinds(&check(&scratch)), "note unknown-asset", "{entries}");
    }
    // What the table does not know is on disk.
    manifest(&scratch, r#""com.unity.cinemachine": "2.9.7", "a.b": "1.0.0""#);
    scratch.write("Library/PackageCache/a.b@1.0.0/package.json", "{}");
    assert_eq!(kinds(&check(&scratch)), "warning missing-asset");
}

#[test]
fn the_usual_leftovers_are_no_sign() {
    let scratch = Scratch::unity();
    manifest(&scratch, r#""com.unity.render-pipelines.universal": "17.0.4""#);
    let settings = |script: &str, fields: &str| {
        let fields = format!("m_Script: {{fileID: 11500000, guid: {script}, type: 3}}\n{fields}");
        file(&[object(114, "MonoBehaviour", 1, &fields)])
    };
    let renderer_data = "de640fe3d0db1804a85f9fc8f5cadab6";
    scratch.asset("Assets/Renderer.asset", 1, settings(renderer_data, &format!("debug: {}", external(5, 4800000))));
    scratch.asset("Assets/Game.asmdef", 2, format!(r#"{{"name": "Game", "references": ["GUID:{}"]}}"#, guid(6)));
    scratch.write("ProjectSettings/Tool.asset", settings(&guid(7), "m_Name: "));
    assert_eq!(kinds(&check(&scratch)), ["note unknown-asset"; 3].join(", "));
}

#[test]
fn an_old_fault_is_not_new_because_more_is_known() {
    let scratch = Scratch::unity();
    scratch.asset("Assets/Hero.prefab", 1, user(""));
    manifest(&scratch, r#""com.unity.cinemachine": "99.0.0""#);
    scratch.commit("Start");
    manifest(&scratch, r#""com.unity.cinemachine": "2.9.7""#);
    assert_eq!([kinds(&check(&scratch)), since(&scratch, "HEAD")], ["warning missing-asset", ""]);
    manifest(&scratch, r#""com.unity.ugui": "1.0.0""#);
    assert_eq!(kinds(&since(&scratch, "HEAD")), "warning missing-asset");
}

#[test]
fn the_table_knows_dependencies_versions_and_former_names() {
    let scratch = Scratch::unity();
    let using = |script| scratch.asset("Assets/Hero.prefab", 1, user("").replace(&guid(9), script));
    using(VIRTUAL_CAMERA);
    manifest(&scratch, r#""com.unity.cinemachine": "3.1.2""#);
    assert_eq!(check(&scratch), "");
    manifest(&scratch, r#""a.b": "1.0.0""#);
    assert_eq!(kinds(&check(&scratch)), "note unknown-asset");
    lock(&scratch, "a.b", r#""version": "1.0.0""#);
    assert_eq!(kinds(&check(&scratch)), "warning unknown-asset");
    manifest(&scratch, r#""a.cinemachine": "1.0.0""#);
    lock(&scratch, "a.cinemachine", r#""version": "1.0.0""#);
    assert_eq!(kinds(&check(&scratch)), "note unknown-asset");

    std::fs::remove_file(scratch.path("Packages/packages-lock.json")).unwrap();
    // `Volume` is in a package that the render pipeline depends on.
    using("172515602e62fb746b5d573b38a5fe58");
    manifest(&scratch, r#""com.unity.render-pipelines.universal": "14.0.8""#);
    assert_eq!(check(&scratch), "");
    // The default font has long been among the resources that a project imports.
    using("8f586378b4e144a9851e7b34d9b748ee");
    manifest(&scratch, r#""com.unity.textmeshpro": "3.0.6""#);
    let found = check(&scratch);
    assert!(found.starts_with("warning") && found.contains("is in com.unity.textmeshpro before 1."), "{found}");
}

#[test]
fn an_outdated_download_proves_nothing() {
    let scratch = Scratch::unity();
    scratch.asset("Assets/Hero.prefab", 1, user(""));
    scratch.write("Library/PackageCache/a.b@0123456789ab/package.json", r#"{"version": "1.0.0"}"#);
    for (version, expected) in [("1.0.0", "error missing-asset"), ("1.1.0", "note unknown-asset")] {
        manifest(&scratch, &format!(r#""a.b": "{version}""#));
        assert_eq!(kinds(&check(&scratch)), expected);
    }
}

#[test]
fn a_reference_can_tell_that_its_target_was_the_projects() {
    let scratch = declaring(&[TOOLS]);
    let of_class = |identifier| {
        scratch.asset("Assets/Hero.prefab", 1, user(&format!("m_EditorClassIdentifier: {identifier}")));
        check(&scratch)
    };
    insta::assert_snapshot!(of_class("Assembly-CSharp::Game.Hero"), @"warning missing-asset Assets/Hero.prefab:21 Hero:Hero m_Script: the script Game.Hero (#9) is not in this checkout, and was in the project's own assembly Assembly-CSharp");
    assert_eq!(kinds(&of_class("Game.Core::Hero")), "note unknown-asset");
    scratch.asset("Assets/Core.asmdef", 2, r#"{"name": "Game.Core"}"#);
    assert_eq!(kinds(&of_class("Game.Core::Hero")), "warning missing-asset");

    remove(&scratch, "Assets/Hero.prefab");
    let lighting = format!("m_LightingDataAsset: {}", external(5, 112000000));
    scratch.asset("Assets/Level.unity", 3, file(&[object(157, "LightmapSettings", 3, &lighting)]));
    assert!(check(&scratch).ends_with("the asset #5 is not in this checkout, and is a scene's own lighting data\n"));
}

#[test]
fn a_script_follows_its_package_to_a_successor() {
    let scratch = with_hero(declaring(&[TOOLS]), "");
    scratch.commit("Start");
    remove(&scratch, "Assets/Hero.cs");
    commit_on_day(&scratch, 1);
    assert_eq!(kinds(&check(&scratch)), "error missing-asset");
    let on_day = |day, packages: &[&str]| {
        declare(&scratch, &[&[TOOLS], packages].concat());
        commit_on_day(&scratch, day);
        check(&scratch)
    };
    assert!(on_day(1, &["a.preview"]).ends_with("may now be in a.preview\n"));
    assert!(on_day(40, &["a.preview", "a.audio"]).ends_with("may now be in a.preview\n"));
    assert!(on_day(90, &["a.released", "a.audio"]).ends_with("may now be in a.released\n"));
    assert_eq!(since(&scratch, "HEAD^"), "");
    assert_eq!(kinds(&on_day(99, &["a.audio"])), "error missing-asset");
    assert_eq!(kinds(&since(&scratch, "HEAD^")), "error missing-asset");
}

#[test]
fn a_script_may_move_with_an_update_but_not_into_a_known_package() {
    let scratch = with_hero(declaring(&[TOOLS]), "");
    scratch.commit("Start");
    remove(&scratch, "Assets/Hero.cs");
    manifest(&scratch, r#""com.example.tools": "1.1.0""#);
    assert!(since(&scratch, "HEAD").ends_with("may now be in com.example.tools\n"));
    for version in ["2.9.7", "99.0.0"] {
        manifest(&scratch, &format!(r#""com.example.tools": "1.0.0", "com.unity.cinemachine": "{version}""#));
        assert_eq!(kinds(&since(&scratch, "HEAD")), "error missing-asset");
    }
}

#[test]
fn art_does_not_move_into_what_unity_publishes() {
    let scratch = with_hero(declaring(&[]), &format!("icon: {}", external(2, 2800000)));
    scratch.asset("Assets/Icon.png", 2, "");
    scratch.commit("Start");
    remove(&scratch, "Assets/Icon.png");
    for (package, expected) in [("com.unity.future", "error missing-asset"), (TOOLS, "warning unknown-asset")] {
        declare(&scratch, &[package]);
        assert_eq!(kinds(&check(&scratch)), expected);
    }
}

#[test]
fn what_an_absent_submodule_may_hold_is_not_nowhere() {
    let scratch = declaring(&[]);
    let point_to = |digit: &str| {
        scratch.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},Assets/Kit", digit.repeat(40))]);
    };
    scratch.asset("Assets/Icon.png", 2, "");
    scratch.commit("Start");
    std::fs::create_dir(scratch.path("Assets/Kit")).unwrap();
    scratch.write("Assets/Kit.meta", meta(7) + "folderAsset: yes\n");
    point_to("1");
    scratch.commit("Add the submodule");
    scratch.asset("Assets/Hero.prefab", 1, user(&format!("icon: {}", external(2, 2800000))));
    assert_eq!(kinds(&since(&scratch, "HEAD~")), "note unknown-asset");
    insta::assert_snapshot!(since(&scratch, "HEAD"), @"warning unknown-asset Assets/Hero.prefab:21 Hero:MonoBehaviour m_Script: the script #9 is not in this checkout, where Assets/Kit is a submodule that is not checked out");
    let scenes = format!("m_Scenes:\n- enabled: 1\n  path: Assets/Kit/Level.unity\n  guid: {}", guid(8));
    scratch
        .write("ProjectSettings/EditorBuildSettings.asset", file(&[object(1045, "EditorBuildSettings", 1, &scenes)]));
    remove(&scratch, "Assets/Icon.png");
    assert_eq!(kinds(&check(&scratch)), "note unknown-asset, error missing-asset");
    point_to("2");
    assert!(check(&scratch).ends_with("may now be in the submodule Assets/Kit\n"));
}

#[test]
fn only_a_change_that_can_bring_the_asset_excuses_a_new_use() {
    let after = |before: &str, now: &str, patch: u8| {
        let scratch = Scratch::unity();
        let declare = |package: &str, patch: u8| {
            scratch.write("Packages/manifest.json", format!(r#"{{"dependencies": {{{package}}}}}"#));
            scratch.write("ProjectSettings/ProjectVersion.txt", format!("m_EditorVersion: 2022.3.{patch}f1\n"));
        };
        declare(before, 1);
        scratch.commit("Start");
        declare(now, patch);
        scratch.asset("Assets/Hero.prefab", 1, user(""));
        kinds(&since(&scratch, "HEAD"))
    };
    let [own, core] = [r#""com.unity.unheard-of": "1.0.0""#, r#""com.unity.shadergraph": "99.0.0""#];
    assert_eq!(after(own, own, 2), "warning missing-asset");
    assert_eq!(after(core, core, 2), "note unknown-asset");
    assert_eq!(after("", r#""com.acme.kit": "file:../Local/Kit""#, 1), "warning missing-asset");
    assert_eq!(after("", r#""com.acme.kit": "file:../../Kit""#, 1), "note unknown-asset");
}

#[test]
fn a_sparse_checkout_hides_only_what_git_has() {
    let scratch = with_hero(declaring(&[TOOLS]), "");
    scratch.commit("Start");
    remove(&scratch, "Assets/Hero.cs");
    scratch.asset("Assets/Moved.cs", 9, "");
    scratch.commit("Move the script");
    scratch.git(&["sparse-checkout", "set", "--no-cone", "/*", "!Moved.cs*"]);
    assert!(check(&scratch).ends_with("Assets/Moved.cs (#9) lies outside the sparse checkout\n"));
    scratch.write("Assets/Hero.prefab", user(&format!("icon: {}", external(2, 2800000))));
    assert_eq!(kinds(&since(&scratch, "HEAD")), "note unknown-asset, warning missing-asset");
}

#[test]
fn a_deletion_is_found_however_many_commits_follow() {
    let scratch = with_hero(declaring(&[TOOLS]), "");
    scratch.commit("Start");
    remove(&scratch, "Assets/Hero.cs");
    let deletion = scratch.commit("Delete");
    let commit = "commit refs/heads/main\ncommitter Test <test@example.invalid> 4000000000 +0000\ndata 0\n";
    let stream = format!("{commit}from {deletion}\n{}", commit.repeat(2500));
    scratch.write(".git/stream", stream);
    scratch.git(&["-c", "alias.import=!git fast-import --quiet < .git/stream", "import"]);
    for _ in 0..2 {
        let report = open(&scratch).check();
        assert!(lines(&report.findings).ends_with(&format!("was deleted in commit {}\n", &deletion[..10])));
        assert_eq!(report.commits_left, 0);
    }
}
