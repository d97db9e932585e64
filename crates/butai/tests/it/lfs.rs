//! Scenes and prefabs that real git-lfs keeps, with a folder for its server.

use std::fs;

use butai_testkit::Scratch;

use crate::git::{butai, diverge};
use crate::merging::{POINTER, boat};
use crate::submodules::{assert_says, changes, commit, git_in, make_submodule};

const SCENE: &str = "Assets/Yard.unity";
const ATTRIBUTES: &str = "*.unity filter=lfs diff=lfs merge=lfs -text\n*.png filter=lfs diff=lfs merge=lfs -text\n";

fn project() -> Scratch {
    let scratch = Scratch::unity();
    scratch.git(&["lfs", "install", "--skip-repo"]);
    scratch.write(".gitattributes", ATTRIBUTES);
    scratch.asset(SCENE, 1, boat(1, 1, 1));
    scratch.asset("Assets/wood.png", 2, "\0wood");
    scratch.commit("Start");
    assert!(scratch.git(&["show", &format!("HEAD:{SCENE}")]).starts_with(POINTER));
    scratch
}

/// Pushes all content to a server, and drops it from the clone.
fn keep_only_on_server(scratch: &Scratch) {
    let server = scratch.cache().with_file_name("server.git").display().to_string();
    scratch.git(&["init", "--quiet", "--bare", &server]);
    scratch.git(&["remote", "add", "origin", &format!("file://{server}")]);
    scratch.git(&["lfs", "push", "--all", "origin", "main"]);
    fs::remove_dir_all(scratch.path(".git/lfs/objects")).unwrap();
}

#[test]
fn a_conflicted_pointer_is_an_error_until_it_is_resolved() {
    let scratch = project();
    butai(&scratch, &["git", "install"]).ok();
    assert_says(&butai(&scratch, &["git", "doctor"]), 0, "in LFS, so git merges only pointers");
    diverge(&scratch, SCENE, [boat(1, 1, 1), boat(5, 1, 1), boat(1, 2, 1)]);
    assert!(!scratch.try_git(&["merge", "theirs"]).status.success());
    let checked = butai(&scratch, &["check"]);
    assert_says(
        &checked,
        1,
        "error[conflict-markers]: the Git LFS pointer holds conflict markers\n  Assets/Yard.unity:2",
    );
    assert_says(&checked, 1, "1 error, 0 warnings");
    assert_says(&checked, 1, "references in Assets/Yard.unity cannot all be seen");
    assert_says(&butai(&scratch, &["diff"]), 0, "the new side cannot be read");
    assert_says(&butai(&scratch, &["tree", SCENE]), 2, "conflict markers");

    butai(&scratch, &["resolve", "--stage"]).ok();
    assert_eq!(scratch.read(SCENE), boat(5, 2, 1));
    assert!(scratch.git(&["show", &format!(":{SCENE}")]).starts_with(POINTER));
    butai(&scratch, &["check", "--staged"]).ok();
}

#[test]
fn rival_edits_are_settled_by_property() {
    let scratch = project();
    diverge(&scratch, SCENE, [boat(1, 1, 1), boat(5, 1, 5), boat(7, 2, 1)]);
    assert!(!scratch.try_git(&["merge", "theirs"]).status.success());
    assert_says(&butai(&scratch, &["resolve"]), 1, "Boat:Rigidbody.m_Mass");
    butai(&scratch, &["resolve", "--theirs", "--stage"]).ok();
    assert_eq!(scratch.read(SCENE), boat(7, 2, 5));
}

#[test]
fn a_conflicted_pointer_that_was_committed_is_found_and_restored() {
    for (file, versions) in [
        (SCENE, [boat(1, 1, 1), boat(5, 1, 1), boat(1, 2, 1)]),
        ("Assets/wood.png", ["\0base", "\0ours", "\0theirs"].map(String::from)),
    ] {
        let (scratch, ours) = (project(), versions[1].clone());
        diverge(&scratch, file, versions);
        assert!(!scratch.try_git(&["merge", "theirs"]).status.success());
        scratch.git(&["add", "--all"]);
        assert_says(&butai(&scratch, &["check", "--staged"]), 1, "error[conflict-markers]");
        scratch.commit("Merge");
        assert_says(&butai(&scratch, &["check", "--since", "HEAD~"]), 1, "error[conflict-markers]");
        butai(&scratch, &["restore", "--from", "HEAD~", file]).ok();
        assert_eq!(scratch.read(file), ours);
        // The disk is sound again, and what is staged is not.
        assert_says(&butai(&scratch, &["check", "--staged"]), 1, "error[conflict-markers]");
    }
}

#[test]
fn old_content_is_fetched_for_diff_and_restore() {
    let scratch = project();
    scratch.write(SCENE, boat(5, 2, 1));
    scratch.write("Assets/wood.png", "\0oak");
    scratch.commit("Edit");
    keep_only_on_server(&scratch);
    let expected = ["Assets/Yard.unity changed 5", "Assets/Yard.unity changed 2", "Assets/wood.png changed"];
    assert_eq!(changes(&scratch, &["HEAD~", "HEAD"]), expected);
    assert_eq!(changes(&scratch, &[]), [""; 0]);
    butai(&scratch, &["restore", "--from", "HEAD~", SCENE, "Boat", "Rigidbody.m_Mass"]).ok();
    assert_eq!(scratch.read(SCENE), boat(1, 2, 1));

    let picture = || butai(&scratch, &["restore", "--from", "HEAD~", "Assets/wood.png"]);
    assert_says(&picture(), 1, "Git LFS has not fetched that version");
    scratch.git(&["lfs", "fetch", "origin", &scratch.git(&["rev-parse", "HEAD~"])]);
    picture().ok();
    assert_eq!(scratch.read("Assets/wood.png"), "\0wood");
}

#[test]
fn content_that_cannot_be_had_is_not_taken_for_no_change() {
    let scratch = project();
    scratch.write(SCENE, boat(5, 1, 1));
    scratch.commit("Edit");
    fs::remove_dir_all(scratch.path(".git/lfs/objects")).unwrap();
    assert_says(&butai(&scratch, &["diff", "HEAD~"]), 0, "kept in Git LFS, and the content is not here");
    assert_says(&butai(&scratch, &["restore", "--from", "HEAD~", SCENE]), 1, "has not fetched");
    assert_says(&butai(&scratch, &["restore", "--from", "HEAD~", "--noise"]), 0, "left as it is: Assets/Yard.unity");
    assert_eq!(scratch.read(SCENE), boat(5, 1, 1));
    scratch.git(&["lfs", "uninstall", "--skip-repo"]);
    assert_says(&butai(&scratch, &["git", "doctor"]), 1, "in LFS, which is not set up here");
}

#[test]
fn a_submodule_has_its_own_store() {
    let scratch = Scratch::unity();
    scratch.git(&["lfs", "install", "--skip-repo"]);
    scratch.write("Assets/Kit/.gitattributes", ATTRIBUTES);
    scratch.asset("Assets/Kit/Yard.unity", 1, boat(1, 1, 1));
    make_submodule(&scratch, ".", "Assets/Kit");
    commit(&scratch, &["."]);
    scratch.write("Assets/Kit/Yard.unity", boat(5, 1, 1));
    commit(&scratch, &["Assets/Kit", "."]);
    // As a checkout with GIT_LFS_SKIP_SMUDGE leaves it.
    scratch.write("Assets/Kit/Yard.unity", git_in(&scratch, "Assets/Kit", &["show", "HEAD:Yard.unity"]) + "\n");
    for revisions in [&["HEAD~", "HEAD"][..], &["HEAD~"]] {
        assert_eq!(changes(&scratch, revisions), ["Assets/Kit changed", "Assets/Kit/Yard.unity changed 5"]);
    }
}
