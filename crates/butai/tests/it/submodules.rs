//! Projects that have submodules, or lie in one.

use std::fs;

use butai_testkit::{Scratch, yaml};

use crate::git::butai;
use crate::merging::boat;
use crate::run::Run;

const KIT: &str = "Assets/Kit";
const PARTS: &str = "Assets/Kit/Parts";
const BOAT: &str = "Assets/Kit/Boat.prefab";
const RAFT: &str = "Assets/Kit/Parts/Raft.prefab";

pub fn git_in(scratch: &Scratch, folder: &str, arguments: &[&str]) -> String {
    scratch.git(&[&["-c", "protocol.file.allow=always", "-C", folder], arguments].concat())
}

/// Commits all in each of `folders` in turn, in a new repository if it has none.
pub fn commit(scratch: &Scratch, folders: &[&str]) {
    for folder in folders {
        git_in(scratch, folder, &["init", "--quiet"]);
        git_in(scratch, folder, &["add", "--all"]);
        git_in(scratch, folder, &["commit", "--quiet", "--allow-empty", "--message", "Change"]);
    }
}

/// Makes the files at `path` in the repository `outer` a submodule, with a remote of its own.
pub fn make_submodule(scratch: &Scratch, outer: &str, path: &str) {
    let (folder, remote) = (format!("{outer}/{path}"), scratch.cache().with_file_name(path.replace('/', "-")));
    let remote = remote.to_str().unwrap();
    commit(scratch, &[&folder]);
    git_in(scratch, &folder, &["clone", "--quiet", "--bare", ".", remote]);
    git_in(scratch, &folder, &["remote", "add", "origin", remote]);
    git_in(scratch, outer, &["init", "--quiet"]);
    git_in(scratch, outer, &["submodule", "--quiet", "add", remote, path]);
    git_in(scratch, outer, &["submodule", "--quiet", "absorbgitdirs"]);
}

fn material(texture: u32) -> String {
    yaml::file(&[yaml::object(21, "Material", 1, &format!("m_Texture: {}", yaml::external(texture, 2800000)))])
}

/// A scene that holds the boat of a submodule, which has a submodule itself.
fn project() -> Scratch {
    let scratch = Scratch::unity();
    scratch.asset("Assets/Harbour.unity", 1, yaml::file(&[yaml::instance(5, 2, 0, &[], "")]));
    scratch.asset(BOAT, 2, boat(1, 1, 1));
    scratch.asset(RAFT, 3, boat(1, 1, 1));
    scratch.asset("Assets/Kit/wood.png", 4, "wood");
    scratch.asset("Assets/wood.mat", 5, material(4));
    for (number, folder) in [(6, KIT), (7, PARTS)] {
        scratch.write(&format!("{folder}.meta"), yaml::meta(number) + "folderAsset: yes\n");
    }
    make_submodule(&scratch, KIT, "Parts");
    make_submodule(&scratch, ".", KIT);
    commit(&scratch, &["."]);
    scratch
}

/// Each change of `butai diff ARGS`, as its path, kind and new value.
pub fn changes(scratch: &Scratch, args: &[&str]) -> Vec<String> {
    let (files, mut lines) = (butai(scratch, &[&["diff", "--json"], args].concat()).ok().json(), Vec::new());
    for file in files.as_array().unwrap() {
        for change in file["changes"].as_array().unwrap() {
            let value = change["new"].as_str().filter(|_| !change["property"].is_null());
            let words = [file["path"].as_str(), change["kind"].as_str(), value];
            lines.push(words.into_iter().flatten().collect::<Vec<_>>().join(" "));
        }
    }
    lines
}

#[track_caller]
pub fn assert_says(run: &Run, status: i32, words: &str) {
    assert!(run.status == status && run.to_string().contains(words), "expected {status} and `{words}`:\n{run}");
}

/// Leaves the kit with its newest commit alone, as a shallow clone has it.
fn forget_history(scratch: &Scratch) {
    let folder = git_in(scratch, KIT, &["rev-parse", "--absolute-git-dir"]);
    fs::write(format!("{folder}/shallow"), git_in(scratch, KIT, &["rev-parse", "HEAD"]) + "\n").unwrap();
    git_in(scratch, KIT, &["reflog", "expire", "--expire=now", "--all"]);
    git_in(scratch, KIT, &["gc", "--quiet", "--prune=now"]);
}

#[test]
fn diff_follows_an_edit_from_the_disk_into_history() {
    let scratch = project();
    assert_eq!(butai(&scratch, &["diff", "--exit-code"]).to_string(), "");
    // Git's own diff would now be silent.
    scratch.git(&["config", "submodule.Assets/Kit.ignore", "all"]);
    scratch.write(BOAT, boat(5, 1, 1));
    scratch.write(RAFT, boat(7, 1, 1));
    scratch.write("Assets/Kit/Parts/new.txt", "new");
    let [mass, raft, new] =
        [format!("{BOAT} changed 5"), format!("{RAFT} changed 7"), format!("{PARTS}/new.txt added")];
    assert_eq!(changes(&scratch, &[]), [&*mass, &raft, &new]);
    assert_eq!(changes(&scratch, &["--", RAFT]), [&*raft]);
    assert_says(&butai(&scratch, &["diff"]), 0, "affects Assets/Harbour.unity");
    scratch.git(&["config", "--unset", "submodule.Assets/Kit.ignore"]);

    let all = ["Assets/Kit changed", &mass, "Assets/Kit/Parts changed", &raft, &new];
    commit(&scratch, &[PARTS, KIT]);
    assert_eq!(changes(&scratch, &[]), all);
    assert_eq!(changes(&scratch, &["--staged"]), [""; 0]);
    scratch.git(&["add", KIT]);
    scratch.write(BOAT, boat(9, 1, 1));
    assert_eq!(changes(&scratch, &["--staged"]), all);
    scratch.git(&["commit", "--quiet", "--message", "Update the kit"]);
    assert_eq!(changes(&scratch, &["HEAD~...HEAD"]), all);
    assert_says(&butai(&scratch, &["diff", "HEAD~", "HEAD"]), 0, "(submodule at ");
}

#[test]
fn diff_sees_a_submodule_move_go_and_become_a_folder() {
    let scratch = project();
    scratch.git(&["mv", "Assets/Kit.meta", "Assets/Set.meta"]);
    scratch.git(&["mv", KIT, "Assets/Set"]);
    let moved = changes(&scratch, &[]);
    commit(&scratch, &["."]);
    assert_eq!(changes(&scratch, &["HEAD~", "HEAD"]), moved);
    for file in ["Assets/Set/Boat.prefab moved", "Assets/Set/Parts/Raft.prefab moved"] {
        assert!(moved.contains(&file.into()), "{moved:?}");
    }
    scratch.git(&["rm", "--quiet", "--force", "Assets/Set"]);
    assert!(changes(&scratch, &[]).contains(&"Assets/Set/Parts/Raft.prefab removed".into()));

    scratch.asset("Assets/Set/Boat.prefab", 2, boat(5, 1, 1));
    commit(&scratch, &["."]);
    assert_eq!(changes(&scratch, &["HEAD~", "HEAD", "--", "*Boat*"]), ["Assets/Set/Boat.prefab changed 5"]);
    assert_eq!(changes(&scratch, &["HEAD", "HEAD~", "--", "*Boat*"]), ["Assets/Set/Boat.prefab changed 1"]);
}

#[test]
fn restore_takes_from_the_recorded_commit() {
    let scratch = project();
    scratch.write(BOAT, boat(5, 2, 1));
    scratch.write(RAFT, boat(7, 1, 1));
    commit(&scratch, &[PARTS, KIT, "."]);
    butai(&scratch, &["restore", "--from", "HEAD~", BOAT, "Boat", "Rigidbody.m_Mass"]).ok();
    assert_eq!(scratch.read(BOAT), boat(1, 2, 1));
    butai(&scratch, &["restore", "--from", "HEAD", BOAT]).ok();
    assert_eq!(scratch.read(BOAT), boat(5, 2, 1));
    git_in(&scratch, PARTS, &["rm", "--quiet", "Raft.prefab", "Raft.prefab.meta"]);
    butai(&scratch, &["restore", "--from", "HEAD~", RAFT]).ok();
    assert_eq!((scratch.read(RAFT), scratch.read(&format!("{RAFT}.meta"))), (boat(1, 1, 1), yaml::meta(3)));
}

#[test]
fn check_since_sees_what_an_update_broke() {
    let scratch = project();
    scratch.write("Assets/Kit/old.txt", "no meta");
    commit(&scratch, &[KIT, "."]);
    scratch.write("Assets/Kit/Parts/new.txt", "no meta");
    git_in(&scratch, KIT, &["rm", "--quiet", "wood.png", "wood.png.meta"]);
    commit(&scratch, &[PARTS, KIT, "."]);
    let found = butai(&scratch, &["check", "--since", "HEAD~", "--json"]).json();
    let errors = found.as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    let paths: Vec<_> = errors.map(|finding| finding["path"].as_str().unwrap()).collect();
    assert_eq!(paths, ["Assets/Kit/Parts/new.txt", "Assets/wood.mat"]);
}

#[test]
fn check_staged_wants_the_submodule_committed_and_staged() {
    let scratch = project();
    scratch.asset("Assets/Kit/steel.png", 8, "steel");
    scratch.write("Assets/wood.mat", material(8));
    scratch.git(&["add", "Assets/wood.mat"]);
    let staged = || butai(&scratch, &["check", "--staged"]);
    assert_says(&staged(), 1, "is on disk, but not in the commit");
    commit(&scratch, &[KIT]);
    assert_says(&staged(), 1, "is on disk, but not in the commit");
    scratch.git(&["add", KIT]);
    staged().ok();
}

#[cfg(unix)]
#[test]
fn each_repositorys_hook_checks_its_own_commit() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = project();
    let hook = format!("#!/bin/sh\nexec '{}' check --staged\n", env!("CARGO_BIN_EXE_butai"));
    scratch.write("../hooks/pre-commit", hook);
    fs::set_permissions(scratch.path("../hooks/pre-commit"), PermissionsExt::from_mode(0o755)).unwrap();
    let hooks = format!("core.hooksPath={}", scratch.path("../hooks").display());
    let try_commit = |folder| scratch.try_git(&["-C", folder, "-c", &hooks, "commit", "--all", "--message", "Change"]);
    scratch.write(BOAT, boat(5, 1, 1));
    for folder in [KIT, "."] {
        let committed = try_commit(folder);
        assert!(committed.status.success(), "{committed:?}");
    }
    scratch.asset("Assets/Kit/steel.png", 8, "steel");
    git_in(&scratch, KIT, &["add", "steel.png"]);
    for folder in [KIT, "."] {
        let refused = try_commit(folder);
        assert!(String::from_utf8_lossy(&refused.stderr).contains("error[missing-meta]"), "{refused:?}");
        git_in(&scratch, KIT, &["commit", "--quiet", "--allow-empty", "--message", "Without the hook"]);
    }
}

#[test]
fn revisions_are_those_of_the_working_folder() {
    let scratch = Scratch::empty();
    scratch.write("Shop/Game/ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.10f1\n");
    scratch
        .write("Shop/Game/Packages/manifest.json", r#"{"dependencies": {"com.a.kit": "file:../../../Kit/Package"}}"#);
    scratch.asset("Shop/Game/Assets/Boat.prefab", 1, boat(1, 1, 1));
    scratch.asset("Kit/Package/Raft.prefab", 2, boat(1, 1, 1));
    scratch.write("Kit/Other.txt", "old");
    ["Shop", "Kit"].into_iter().for_each(|path| make_submodule(&scratch, ".", path));
    commit(&scratch, &["."]);
    scratch.write("Kit/Package/Raft.prefab", boat(7, 1, 1));
    scratch.write("Kit/Other.txt", "no part of the project");
    for mass in [2, 3] {
        scratch.write("Shop/Game/Assets/Boat.prefab", boat(mass, 1, 1));
        commit(&scratch, &["Shop"]);
    }
    commit(&scratch, &["Kit", "."]);
    let expected = ["../../Kit changed", "../../Kit/Package/Raft.prefab changed 7", "Assets/Boat.prefab changed 3"];
    assert_eq!(changes(&scratch, &["HEAD~", "HEAD"]), expected);
    assert_says(&butai(&scratch, &["diff", "HEAD~"]), 0, "m_Mass 1 → 3");
    let inside = butai(&scratch, &["-C", "Shop", "diff", "HEAD~"]);
    assert_says(&inside, 0, "m_Mass 2 → 3");
    assert_says(&inside, 0, "../../Kit/Package: this lies outside the repository");
    butai(&scratch, &["restore", "--from", "HEAD~", "Packages/com.a.kit/Raft.prefab"]).ok();
    assert_eq!(scratch.read("Kit/Package/Raft.prefab"), boat(1, 1, 1));

    let scratch = project();
    scratch.write(BOAT, boat(5, 1, 1));
    commit(&scratch, &[KIT]);
    assert_eq!(changes(&scratch, &["-C", KIT, "HEAD~"]), [format!("{BOAT} changed 5")]);
    assert_says(&butai(&scratch, &["-C", KIT, "diff"]), 0, "the rest of the project is not in them");
    assert_says(&butai(&scratch, &["-C", KIT, "restore", "--from", "HEAD", "../wood.mat"]), 1, "submodule");
}

#[test]
fn a_commit_that_was_not_fetched_is_not_taken_for_no_change() {
    let scratch = project();
    scratch.write(BOAT, boat(5, 1, 1));
    commit(&scratch, &[KIT, "."]);
    forget_history(&scratch);
    let words = "git cannot read commit";
    assert_eq!(changes(&scratch, &["HEAD~", "HEAD"]), ["Assets/Kit changed"]);
    assert_says(&butai(&scratch, &["diff", "HEAD~", "HEAD"]), 0, words);
    assert!(butai(&scratch, &["diff", "HEAD~", "--markdown", "--", BOAT]).stdout.contains(words));
    assert_says(&butai(&scratch, &["restore", "--from", "HEAD~", BOAT]), 1, words);
    assert_says(&butai(&scratch, &["restore", "--from", "HEAD~", "--noise"]), 0, words);
    let refused = butai(&scratch, &["check", "--since", "HEAD~"]);
    assert_says(&refused, 2, words);

    let advised: Vec<_> = refused.stderr.split('`').nth(1).unwrap().split(' ').skip(1).collect();
    git_in(&scratch, KIT, &advised);
    assert_eq!(changes(&scratch, &["HEAD~", "HEAD"]), ["Assets/Kit changed".into(), format!("{BOAT} changed 5")]);
}

#[test]
fn no_command_passes_over_a_submodule_that_is_not_checked_out() {
    let scratch = project();
    scratch.git(&["submodule", "--quiet", "deinit", "--force", KIT]);
    butai(&scratch, &["git", "install"]).ok();
    for (status, line) in [
        (0, "diff"),
        (0, "check"),
        (0, "check --staged"),
        (0, "check --since HEAD"),
        (0, "index"),
        (0, "ls"),
        (0, "refs Assets/wood.mat"),
        (0, "deps Assets/wood.mat"),
        (0, "sync"),
        (0, "git install"),
        (0, "git doctor"),
        (0, "restore --from HEAD --noise"),
        (1, "restore --from HEAD Assets/Kit/Boat.prefab"),
        (1, "restore --from HEAD Assets/Kit"),
        (1, "refs Assets/Kit/Boat.prefab"),
    ] {
        let run = butai(&scratch, &line.split(' ').collect::<Vec<_>>());
        assert!(run.status == status && run.to_string().matches("not checked out").count() == 1, "{line}: {run}");
    }
}

#[test]
fn a_damaged_submodule_is_an_error() {
    let scratch = project();
    scratch.write(".git/modules/Assets/Kit/index", "damaged");
    for line in ["diff", "restore --from HEAD Assets/Kit/Boat.prefab", "check --staged", "git doctor"] {
        assert_says(&butai(&scratch, &line.split(' ').collect::<Vec<_>>()), 2, "Assets/Kit: git says");
    }
}

#[test]
fn install_reaches_submodules_and_leaves_their_files_alone() {
    let scratch = project();
    scratch.write("Assets/Kit/.gitattributes", "Baked.prefab binary\n");
    scratch.write("Native/main.c", "");
    make_submodule(&scratch, ".", "Native");
    commit(&scratch, &[KIT, "."]);
    scratch.write("../cache/git/attributes", "*.cs diff=csharp\n");
    let settings = || [KIT, PARTS, "Native"].map(|folder| git_in(&scratch, folder, &["config", "--local", "--list"]));
    let before = settings();
    let unset = butai(&scratch, &["git", "doctor"]);
    assert_says(
        &unset,
        1,
        "in a submodule: merged line by line\n  Assets/Kit/*.prefab, Assets/Kit/*.meta, Assets/Kit/Parts/",
    );

    butai(&scratch, &["git", "install"]).ok();
    assert_eq!(butai(&scratch, &["git", "install"]).ok().stdout, "Already set up; nothing was changed.\n");
    assert_says(&butai(&scratch, &["git", "doctor"]), 0, "ok: in a submodule: the trial merge and diff ran");
    assert_eq!((scratch.git(&["status", "--short"]), &settings()[2]), ("?? .gitattributes".into(), &before[2]));
    let attribute = |name, path| git_in(&scratch, KIT, &["check-attr", name, path]);
    assert!(attribute("merge", "Baked.prefab").ends_with("unset") && attribute("diff", "A.cs").ends_with("csharp"));

    git_in(&scratch, PARTS, &["branch", "theirs"]);
    for (branch, text) in [("theirs", boat(1, 2, 1)), ("main", boat(5, 1, 1))] {
        git_in(&scratch, PARTS, &["checkout", "--quiet", branch]);
        scratch.write(RAFT, text);
        commit(&scratch, &[PARTS]);
    }
    git_in(&scratch, PARTS, &["merge", "theirs"]);
    assert_eq!(scratch.read(RAFT), boat(5, 2, 1));

    butai(&scratch, &["git", "uninstall"]).ok();
    assert_eq!(settings(), before);
}

#[test]
fn resolve_finds_a_conflict_without_markers_in_a_submodule() {
    let scratch = project();
    git_in(&scratch, KIT, &["branch", "theirs"]);
    for branch in ["theirs", "main"] {
        git_in(&scratch, KIT, &["checkout", "--quiet", branch]);
        scratch.write("Assets/Kit/wood.png", format!("\0{branch}"));
        commit(&scratch, &[KIT]);
    }
    assert!(!scratch.try_git(&["-C", KIT, "merge", "theirs"]).status.success());
    assert_says(&butai(&scratch, &["resolve", "--list"]), 1, "Assets/Kit/wood.png: 1 conflict");
    butai(&scratch, &["resolve", "--theirs", "--stage"]).ok();
    assert_eq!(git_in(&scratch, KIT, &["show", ":wood.png"]), "\0theirs");
}

#[test]
fn sync_learns_from_a_submodules_history_what_has_moved() {
    let scratch = project();
    fs::rename(scratch.path(RAFT), scratch.path("Assets/Kit/Parts/Float.prefab")).unwrap();
    butai(&scratch, &["sync"]).ok();
    assert_eq!(scratch.read("Assets/Kit/Parts/Float.prefab.meta"), yaml::meta(3));
}

#[test]
fn check_searches_a_submodules_history() {
    let scratch = project();
    git_in(&scratch, KIT, &["rm", "--quiet", "wood.png", "wood.png.meta"]);
    assert_says(&butai(&scratch, &["check"]), 1, "Assets/Kit/wood.png");
    commit(&scratch, &[KIT, "."]);
    let commit = git_in(&scratch, KIT, &["rev-parse", "--short=10", "HEAD"]);
    // The second answer comes from the cache.
    (0..2).for_each(|_| assert_says(&butai(&scratch, &["check"]), 1, &format!("was deleted in commit {commit}")));
}

#[test]
fn fix_keeps_the_guids_of_a_submodule() {
    let scratch = project();
    scratch.asset("Assets/Copy.prefab", 2, boat(1, 1, 1));
    commit(&scratch, &["."]);
    fs::remove_file(scratch.path("Assets/Kit/Parts/Raft.prefab.meta")).unwrap();
    assert_says(&butai(&scratch, &["check", "--fix"]), 1, "--keep");
    let metas = [BOAT, RAFT].map(|path| scratch.read(&format!("{path}.meta")));
    assert_eq!(metas, [yaml::meta(2), yaml::meta(3)]);
}
