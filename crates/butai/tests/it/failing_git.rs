//! A git that fails is never taken for one that knows nothing.

use std::fs;

use butai_testkit::{Scratch, yaml};

use crate::run::{Run, butai, command};

const META: &str = "Assets/wood.png.meta";

/// Runs `butai ARGS` with a git that dies whenever it is given the word `fatal`.
fn with_failing(fatal: &str, scratch: &Scratch, args: &[&str]) -> Run {
    let (folder, path) = (scratch.cache().with_file_name("bin"), std::env::var("PATH").unwrap());
    fs::create_dir_all(&folder).unwrap();
    let script =
        format!("#!/bin/sh\ncase \" $* \" in *' {fatal} '*) exit 128;; esac\nPATH=${{PATH#*:}} exec git \"$@\"\n");
    // A file that this process had open for writing can still be busy in another thread's child.
    let mut writer = std::process::Command::new("sh");
    writer.args(["-c", "printf %s \"$1\" > git && chmod +x git", "sh", &script]).current_dir(&folder);
    assert!(writer.status().unwrap().success());
    Run::of(command(scratch, args).env("PATH", format!("{}:{path}", folder.display())))
}

fn committed() -> Scratch {
    let scratch = Scratch::unity();
    scratch.asset("Assets/wood.png", 1, "wood");
    let field = format!("m_Texture: {{fileID: 2800000, guid: {}, type: 3}}", yaml::guid(1));
    scratch.asset("Assets/wood.mat", 2, yaml::file(&[yaml::object(21, "Material", 1, &field)]));
    scratch.commit("Start");
    scratch
}

#[test]
fn a_deleted_meta_gets_no_new_guid() {
    for (is_committed, fatal) in [
        (false, "cat-file"),
        (false, "diff-index"),
        (false, "rev-parse"),
        (true, "cat-file"),
        (true, "diff-tree"),
        (true, "rev-list"),
    ] {
        let scratch = committed();
        fs::remove_file(scratch.path(META)).unwrap();
        if is_committed {
            scratch.commit("Lose the meta");
        }
        let refused = with_failing(fatal, &scratch, &["check", "--fix"]);
        assert!(!scratch.path(META).exists(), "{fatal}: {refused}");
        assert!(refused.status == 1 && refused.to_string().contains("git may have its meta"), "{fatal}: {refused}");
        // Nothing of the failure stays in the cache.
        butai(&scratch, &["check", "--fix"]).ok();
        assert_eq!(scratch.read(META), yaml::meta(1));
    }
}

#[test]
fn an_overwritten_meta_gets_no_new_guid() {
    for fatal in ["cat-file", "log"] {
        let scratch = committed();
        scratch.write(META, yaml::meta(2));
        let refused = with_failing(fatal, &scratch, &["check", "--fix"]);
        assert!(refused.to_string().contains("git could not tell whose"), "{fatal}: {refused}");
        butai(&scratch, &["check", "--fix"]).ok();
        assert_eq!(scratch.read(META), yaml::meta(1));
    }
}

#[test]
fn restore_and_check_say_that_git_failed() {
    let scratch = committed();
    scratch.write(META, yaml::meta(3));
    let failed = with_failing("cat-file", &scratch, &["restore", "--from", "HEAD", &yaml::guid(3)]);
    assert!(failed.status == 2 && failed.stderr.contains("`git cat-file` ended"), "{failed}");
    let checked = with_failing("cat-file", &scratch, &["check"]);
    assert!(checked.stderr.contains("not all of git's history was searched"), "{checked}");
    let checked = with_failing("rev-parse", &scratch, &["check"]);
    assert!(checked.stderr.contains("not all of git's history was searched"), "{checked}");
}

#[test]
fn a_repository_without_commits_is_no_failure() {
    let scratch = Scratch::unity();
    scratch.git(&["init", "--quiet"]);
    scratch.write("Assets/wood.png", "wood");
    butai(&scratch, &["check", "--fix"]).ok();
    assert!(scratch.path(META).exists());
}

#[test]
fn nothing_is_called_unchanged_or_merged() {
    let scratch = committed();
    scratch.write("Assets/wood.png", "oak");
    for fatal in ["rev-parse", "ls-files", "diff-index"] {
        for line in ["diff", "restore --from HEAD Assets/wood.png", "check --staged", "check --since HEAD"] {
            let failed = with_failing(fatal, &scratch, &line.split(' ').collect::<Vec<_>>());
            assert_eq!(failed.status, 2, "{line} without {fatal}: {failed}");
        }
    }
    for (fatal, line) in [("rev-parse", "resolve"), ("ls-files", "resolve"), ("ls-files", "git doctor")] {
        let failed = with_failing(fatal, &scratch, &line.split(' ').collect::<Vec<_>>());
        assert_eq!(failed.status, 2, "{line} without {fatal}: {failed}");
    }
}
