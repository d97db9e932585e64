//! Files that a checkout lacks, or that git does not watch, are never passed in silence.

use butai_testkit::{Scratch, yaml};

use crate::git::butai;
use crate::merging::boat;
use crate::submodules::{assert_says, changes};

const BOAT: &str = "Assets/Kit/Boat.prefab";

fn project() -> Scratch {
    let scratch = Scratch::unity();
    scratch.asset("Assets/Harbour.unity", 1, yaml::file(&[yaml::instance(5, 2, 0, &[], "")]));
    scratch.asset(BOAT, 2, boat(1, 1, 1));
    scratch.write("Assets/Kit.meta", yaml::meta(3) + "folderAsset: yes\n");
    scratch.commit("Start");
    scratch
}

#[test]
fn a_sparse_checkout_is_told_of() {
    let scratch = project();
    scratch.write(BOAT, boat(5, 1, 1));
    scratch.commit("Edit");
    butai(&scratch, &["git", "install"]).ok();
    scratch.git(&["sparse-checkout", "set", "--no-cone", "/*", "!/Assets/Kit/"]);
    for line in ["check", "check --since HEAD~", "index", "ls", "refs Assets/Harbour.unity", "sync", "git doctor"] {
        assert_says(&butai(&scratch, &line.split(' ').collect::<Vec<_>>()), 0, "outside the sparse checkout");
    }
    assert_says(&butai(&scratch, &["sync", "--prune"]), 0, "Every asset has its meta");
    assert!(scratch.path("Assets/Kit.meta").exists());
    // Git has what the disk lacks.
    assert_eq!(changes(&scratch, &["HEAD~", "HEAD"]), [format!("{BOAT} changed 5")]);
    assert_eq!(changes(&scratch, &["HEAD~", "--", BOAT]), [format!("{BOAT} changed 5")]);
    scratch.write("Assets/Harbour.unity", yaml::file(&[yaml::instance(5, 2, 0, &[(12, "m_Drag", "3")], "")]));
    assert_eq!(changes(&scratch, &["--", "Assets"]), ["Assets/Harbour.unity changed 3"]);
    assert_eq!(butai(&scratch, &["check", "--staged"]).to_string(), "0 errors, 0 warnings, 0 notes\n");
}

#[test]
fn a_meta_outside_the_checkout_is_not_replaced_and_no_folder_is_split() {
    let scratch = project();
    scratch.asset("Assets/Kit/Deep/Raft.prefab", 4, boat(1, 1, 1));
    scratch.write("Assets/Kit/Deep.meta", yaml::meta(5) + "folderAsset: yes\n");
    scratch.commit("Raft");
    scratch.git(&["sparse-checkout", "set", "--no-cone", "/*", "!/Assets/Kit.meta", "!Raft.prefab"]);
    assert_says(&butai(&scratch, &["check"]), 0, "0 errors, 0 warnings, 0 notes");
    butai(&scratch, &["sync", "--prune"]).ok();
    butai(&scratch, &["check", "--fix"]).ok();
    assert_says(&butai(&scratch, &["mv", "Assets/Kit/Deep", "Assets/Deep"]), 1, "would be left behind");
    assert_says(&butai(&scratch, &["rm", "--force", "Assets/Kit"]), 1, "would be left behind");
    assert!(!scratch.path("Assets/Kit.meta").exists() && scratch.path("Assets/Kit/Deep/Raft.prefab.meta").exists());
}

#[test]
fn a_repository_is_not_removed_and_a_submodule_not_moved() {
    let scratch = Scratch::unity();
    scratch.asset(BOAT, 2, boat(1, 1, 1));
    scratch.git(&["init", "--quiet", "Assets/Kit"]);
    assert_says(&butai(&scratch, &["rm", "--force", "Assets/Kit"]), 1, "a git repository of its own");
    butai(&scratch, &["mv", "Assets/Kit", "Assets/Own"]).ok();
    scratch.git(&["init", "--quiet", "--separate-git-dir", "history", "Assets/Own"]);
    assert_says(&butai(&scratch, &["mv", "Assets/Own", "Assets/Kit"]), 1, "use `git mv`");
}

#[test]
fn an_edit_that_git_overlooks_is_restored() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let scratch = project();
        scratch.git(&["update-index", flag, BOAT]);
        scratch.write(BOAT, boat(5, 1, 1));
        assert_says(&butai(&scratch, &["diff"]), 0, "Boat.prefab: git is told to overlook");
        butai(&scratch, &["restore", "--from", "HEAD", BOAT]).ok();
        assert_eq!(scratch.read(BOAT), boat(1, 1, 1));
    }
}

#[cfg(unix)]
#[test]
fn what_lies_behind_a_link_is_not_called_unchanged() {
    let scratch = project();
    scratch.asset("../Shared/Raft.prefab", 4, boat(1, 1, 1));
    std::os::unix::fs::symlink("../../Shared", scratch.path("Assets/Shared")).unwrap();
    scratch.commit("Link");
    assert_says(&butai(&scratch, &["diff"]), 0, "Assets/Shared: git holds only a link here");
    assert_says(&butai(&scratch, &["restore", "--from", "HEAD", "Assets/Shared/Raft.prefab"]), 1, "only a link");
}

#[test]
fn doctor_warns_of_binary_scenes() {
    let scratch = project();
    scratch.write("Assets/Harbour.unity", [&[0; 11][..], &[17], &[0; 8], b"2019.4.1f1\0"].concat());
    butai(&scratch, &["git", "install"]).ok();
    let findings = butai(&scratch, &["git", "doctor", "--json"]).ok().json();
    let passed = findings[0]["subjects"].as_array().unwrap();
    assert!(passed.contains(&"*.prefab".into()) && !passed.contains(&"*.unity".into()), "{findings}");
    assert_eq!(
        (&findings[1]["verdict"], &findings[1]["subjects"][0]),
        (&"warning".into(), &"Assets/Harbour.unity".into())
    );
    assert!(findings[1]["message"].as_str().unwrap().contains("binary serialisation"));
    assert_says(&butai(&scratch, &["restore", "--from", "HEAD", "--noise"]), 0, "left as it is: Assets/Harbour.unity");
}

#[test]
fn a_shallow_clone_is_told_of() {
    let scratch = project();
    scratch.git(&["rm", "--quiet", "-r", "Assets/Kit", "Assets/Kit.meta"]);
    let head = scratch.commit("Delete the boat");
    assert_says(&butai(&scratch, &["check"]), 1, "was deleted in commit");
    scratch.write(".git/shallow", head + "\n");
    assert!(butai(&scratch, &["check"]).stderr.contains("this clone is shallow"));
    assert_says(&butai(&scratch, &["diff", "HEAD~"]), 2, "in a shallow clone, fetch that revision first");
}
