//! The drivers under real git, and `butai resolve` in a repository.

use butai_testkit::{Scratch, yaml};
use insta::assert_snapshot;

use crate::merging::{POINTER, boat};
use crate::run::{Run, command};

const FILE: &str = "Assets/Old boat's.prefab";

/// Runs Butai apart from the user's own git settings.
pub fn butai(scratch: &Scratch, args: &[&str]) -> Run {
    let mut command = command(scratch, args);
    command.env("GIT_CONFIG_GLOBAL", scratch.cache().with_file_name("no-config")).env("GIT_CONFIG_NOSYSTEM", "1");
    Run::of(command.env("XDG_CONFIG_HOME", scratch.cache()))
}

fn repository(attributes: &str) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write(".gitattributes", attributes);
    scratch.commit("Start");
    scratch
}

fn installed(attributes: &str) -> Scratch {
    let scratch = repository(attributes);
    butai(&scratch, &["git", "install"]).ok();
    scratch
}

/// Leaves `main` at ours, beside a branch `theirs`. An empty text is no file.
pub fn diverge(scratch: &Scratch, file: &str, [base, ours, theirs]: [String; 3]) {
    let commit = |text: String| {
        if text.is_empty() {
            let _ = std::fs::remove_file(scratch.path(file));
        } else {
            scratch.write(file, text);
        }
        scratch.commit("Edit");
    };
    commit(base);
    scratch.git(&["checkout", "--quiet", "-b", "theirs"]);
    commit(theirs);
    scratch.git(&["checkout", "--quiet", "main"]);
    commit(ours);
}

fn conflict(scratch: &Scratch, file: &str, versions: [String; 3]) {
    diverge(scratch, file, versions);
    assert!(!scratch.try_git(&["merge", "theirs"]).status.success());
}

fn apart() -> [String; 3] {
    [boat(1, 1, 1), boat(5, 1, 1), boat(1, 2, 1)]
}

fn rival() -> [String; 3] {
    [boat(1, 1, 1), boat(5, 1, 5), boat(7, 2, 7)]
}

#[test]
fn merge_rebase_and_cherry_pick_run_the_driver() {
    for operation in ["merge", "rebase", "cherry-pick"] {
        let scratch = installed("");
        diverge(&scratch, FILE, apart());
        scratch.git(&[operation, "theirs"]);
        assert_eq!(scratch.read(FILE), boat(5, 2, 1), "{operation}");

        let scratch = installed("");
        diverge(&scratch, FILE, rival());
        assert!(!scratch.try_git(&[operation, "theirs"]).status.success());
        assert_eq!(butai(&scratch, &["resolve", "--ours", "1"]).status, 1);
        butai(&scratch, &["resolve", "--theirs", "--stage"]).ok();
        scratch.git(&[operation, "--continue"]);
        // In a rebase, git calls the branch that is rebased onto ours.
        let expected = if operation == "rebase" { boat(7, 2, 5) } else { boat(5, 2, 7) };
        assert_eq!(scratch.git(&["show", &format!("HEAD:{FILE}")]), expected.trim_end(), "{operation}");
    }
}

#[test]
fn what_plain_git_left_is_merged_again() {
    for (attributes, is_recorded) in
        [("", true), ("", false), ("*.prefab text eol=crlf", true), ("*.prefab -merge", false)]
    {
        let scratch = repository(attributes);
        conflict(&scratch, FILE, apart());
        if !is_recorded {
            scratch.try_git(&["update-ref", "-d", "AUTO_MERGE"]);
        }
        let left = scratch.read(FILE);
        assert_eq!(butai(&scratch, &["resolve", "--list"]).status, 1);
        assert_eq!(scratch.read(FILE), left);
        let resolved = butai(&scratch, &["-C", "Assets", "resolve"]).ok();
        assert_eq!(resolved.stdout, "Old boat's.prefab: no conflict is left; `git add` it, or use --stage\n");
        let newline = if attributes.contains("crlf") { "\r\n" } else { "\n" };
        assert_eq!(scratch.read(FILE), boat(5, 2, 1).replace('\n', newline), "{attributes}");
    }
}

#[test]
fn hand_edits_to_what_plain_git_left_survive() {
    let scratch = repository("");
    conflict(&scratch, FILE, rival());
    scratch.replace(FILE, "m_Name: Boat", "m_Name: Ship");
    butai(&scratch, &["resolve", FILE, "--ours"]).ok();
    assert_eq!(scratch.read(FILE), boat(5, 2, 5).replace("Boat", "Ship"));
    scratch.write(FILE, boat(5, 1, 5));
    butai(&scratch, &["resolve", "--theirs"]).ok();
    assert_eq!(scratch.read(FILE), boat(5, 1, 5));
}

#[test]
fn some_files_are_settled_only_whole() {
    let opaque = |start: &str| [1, 2, 3].map(|number| format!("{start}{number}\n"));
    let guids = [yaml::meta(1), yaml::meta(2), yaml::meta(3)];
    let added = [String::new(), boat(5, 1, 1), boat(7, 1, 1)];
    let deleted = [boat(1, 1, 1), boat(5, 1, 1), String::new()];
    for versions in [opaque("\0"), opaque(POINTER), guids, added, deleted] {
        let (scratch, theirs) = (installed(""), versions[2].clone());
        conflict(&scratch, "A.meta", versions);
        let listed = butai(&scratch, &["resolve", "--json"]);
        assert_eq!((listed.status, listed.json()["conflicts"][0]["kind"].as_str()), (1, Some("file")), "{listed}");
        assert!(butai(&scratch, &["resolve", "--theirs", "--stage"]).ok().stderr.contains("is taken whole"));
        assert_eq!(std::fs::read_to_string(scratch.path("A.meta")).unwrap_or_default(), theirs);
        assert_eq!(scratch.git(&["ls-files", "--unmerged"]), "");
    }
}

#[test]
fn settling_neither_writes_nor_deletes_a_read_only_file() {
    for theirs in [boat(7, 1, 1), String::new()] {
        let scratch = installed("");
        conflict(&scratch, FILE, [boat(1, 1, 1), boat(5, 1, 1), theirs]);
        let (left, mut permissions) = (scratch.read(FILE), scratch.path(FILE).metadata().unwrap().permissions());
        permissions.set_readonly(true);
        std::fs::set_permissions(scratch.path(FILE), permissions).unwrap();
        let refused = butai(&scratch, &["resolve", "--theirs"]);
        assert!(refused.status == 2 && refused.stderr.contains("the file is read-only"), "{refused}");
        assert_eq!(scratch.read(FILE), left);
    }
}

#[test]
fn an_asset_that_is_kept_keeps_its_meta() {
    const META: &str = "Assets/Old boat's.prefab.meta";
    for (operation, keep, edited) in [
        ("merge", "--ours", FILE),
        ("rebase", "--theirs", FILE),
        ("merge", "--ours", META),
        ("merge", "--theirs", FILE),
    ] {
        let scratch = installed("");
        scratch.asset(FILE, 1, boat(1, 1, 1));
        scratch.commit("Add");
        scratch.git(&["checkout", "--quiet", "-b", "theirs"]);
        scratch.git(&["rm", "--quiet", FILE, META]);
        scratch.commit("Delete");
        scratch.git(&["checkout", "--quiet", "main"]);
        scratch.write(edited, scratch.read(edited) + "  more: 1\n");
        let before = scratch.commit("Edit");
        assert!(!scratch.try_git(&[operation, "theirs"]).status.success());
        let resolved = butai(&scratch, &["resolve", keep, "--stage"]).ok();
        assert_eq!(resolved.stderr.contains("theirs is your own commit"), operation == "rebase", "{resolved}");
        let expected = if (operation, keep) == ("merge", "--theirs") { "theirs" } else { &before };
        assert_eq!(scratch.git(&["diff", "--cached", "--name-status", expected]), "", "{resolved}");
        assert_eq!(scratch.git(&["diff", "--name-status"]), "");
    }
}

#[test]
fn only_resolve_numbers_conflicts_and_it_takes_a_bare_name() {
    let scratch = installed("");
    diverge(&scratch, FILE, rival());
    let printed = String::from_utf8(scratch.try_git(&["merge", "theirs"]).stdout).unwrap();
    assert!(printed.contains("   - Boat:Rigidbody.m_Mass"), "{printed}");
    assert_snapshot!(butai(&scratch, &["resolve", "Raft.prefab", "--theirs", "1"]), @"
    [stderr]
    error: Raft.prefab: there is no such file
     hint: `butai resolve --list` shows the files that have conflicts
    [exit 2]
    ");
    butai(&scratch, &["resolve", "Old boat's.prefab", "--theirs"]).ok();
    assert_eq!(scratch.read(FILE), boat(7, 2, 7));
}

#[test]
fn scenes_in_lfs_are_merged_by_resolve() {
    let scratch = installed("*.prefab filter=lfs diff=lfs merge=lfs -text\n");
    let mut digits = '1'..;
    let pointers = apart().map(|content| {
        let id = digits.next().unwrap().to_string().repeat(64);
        scratch.write(&format!(".git/lfs/objects/{0}/{0}/{id}", &id[..2]), &content);
        format!("{POINTER}{id}\nsize {}\n", content.len())
    });
    conflict(&scratch, FILE, pointers);
    butai(&scratch, &["resolve"]).ok();
    assert_eq!(scratch.read(FILE), boat(5, 2, 1));
}

#[cfg(unix)]
#[test]
fn a_driver_that_is_missing_or_killed_leaves_markers() {
    use std::os::unix::fs::PermissionsExt;
    for script in [None, Some("#!/bin/sh\nkill -9 $$\n")] {
        let (scratch, program) = (repository(""), "../100% it's/butai");
        if let Some(script) = script {
            scratch.write(program, script);
            std::fs::set_permissions(scratch.path(program), PermissionsExt::from_mode(0o755)).unwrap();
        }
        butai(&scratch, &["git", "install", "--program", program]).ok();
        let doctor = butai(&scratch, &["git", "doctor"]);
        assert!(doctor.status == 1 && doctor.stdout.contains("the trial merge"), "{doctor}");
        conflict(&scratch, FILE, apart());
        assert!(scratch.read(FILE).contains("=======\n  m_Mass: 1\n  m_Drag: 2\n>>>>>>> theirs"));
        assert!(scratch.git(&["diff", "main", "theirs"]).contains("+  m_Drag: 2"));
        butai(&scratch, &["resolve"]).ok();
        assert_eq!(scratch.read(FILE), boat(5, 2, 1));
    }
}

#[test]
fn install_disturbs_nothing_and_can_be_undone() {
    let attributes = "[attr]yaml merge=unityyamlmerge eol=lf\r\n*.prefab yaml\r\n*.anim merge=mine\r\n\
                      *.asset filter=lfs diff=lfs merge=lfs -text\r\nBaked.mat binary";
    let scratch = repository(attributes);
    scratch.git(&["config", "merge.unityyamlmerge.driver", "UnityYAMLMerge merge -p %O %B %A %A"]);
    scratch.git(&["config", "merge.mine.driver", "false"]);
    let state = || (scratch.read(".gitattributes"), scratch.git(&["config", "--local", "--list"]));
    let others = || {
        scratch.git(&[
            "check-attr",
            "merge",
            "filter",
            "text",
            "eol",
            "--",
            "A.prefab",
            "A.anim",
            "A.asset",
            "Baked.mat",
        ])
    };
    let (before, others_before) = (state(), others());

    assert!(butai(&scratch, &["git", "install"]).ok().stdout.contains("merge=unityyamlmerge"));
    let after = state();
    assert!(after.0.ends_with(attributes) && after.0.contains("*.unity merge=butai diff=butai\r\n"));
    assert_eq!(others(), others_before);
    assert_eq!(butai(&scratch, &["git", "install"]).ok().stdout, "Already set up; nothing was changed.\n");
    let doctor = butai(&scratch, &["git", "doctor"]).ok();
    assert!(doctor.stdout.contains("*.unity, *.prefab,") && doctor.stdout.contains("in LFS"), "{doctor}");
    assert_eq!(state(), after);

    butai(&scratch, &["git", "uninstall"]).ok();
    assert_eq!(state(), before);
}

#[test]
fn install_can_be_global() {
    let scratch = repository("");
    butai(&scratch, &["-C", "..", "git", "install", "--global"]).ok();
    butai(&scratch, &["git", "doctor"]).ok();
    assert_eq!(scratch.git(&["status", "--short"]), "");
    butai(&scratch, &["git", "uninstall", "--global"]).ok();
    assert_eq!(butai(&scratch, &["git", "doctor"]).status, 1);
}

#[test]
fn doctor_finds_a_misspelt_driver_and_endangered_binaries() {
    let scratch = installed("*.prefab merge=butia\n*.asset text eol=lf\n");
    scratch.write("Assets/Terrain.asset", "\0\0\r\n");
    scratch.write("Assets/Text.asset", boat(1, 1, 1));
    let doctor = butai(&scratch, &["git", "doctor"]).to_string();
    assert_snapshot!(&doctor[doctor.find("warning").unwrap()..], @"
    warning: binary, but `text` or `eol` makes git rewrite line endings, which damages them
      Assets/Terrain.asset
      hint: use `text=auto` for the pattern, or `binary` for these files
    failure: the driver `butia` is not defined, so git silently merges line by line
      *.prefab
      hint: check its spelling in .gitattributes, and run `butai git install`
    [exit 1]
    ");
}

#[test]
fn diffs_name_the_object() {
    let scratch = installed("");
    diverge(&scratch, FILE, apart());
    assert!(scratch.git(&["log", "-1", "--patch", "--unified=1"]).contains("@@ Boat:Rigidbody\n"));
}
