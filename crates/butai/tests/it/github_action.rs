//! The scripts of the GitHub Action, in a shallow clone and with a stand-in for `gh`.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use butai_testkit::Scratch;
use butai_testkit::manual::repository;

use crate::merging::boat;
use crate::run::Run;

/// It lists the ids in the file `earlier`, and logs every other request.
const GH: &str = r#"#!/bin/sh
case "$*" in *--paginate*) cat "$HOME/earlier" ;; *) echo "$*" >> "$HOME/requests"; [ -z "$IS_FORK" ] ;; esac
"#;

fn step(runner: &Scratch, script: &str, more: &[(&str, &str)]) -> Run {
    let mut command = Command::new(repository().join("integrations/github").join(script));
    let path = format!("{}:{}", runner.path("bin").display(), std::env::var("PATH").unwrap());
    command.current_dir(runner.path("work")).env("PATH", path).env("HOME", runner.root());
    command.env("BUTAI", env!("CARGO_BIN_EXE_butai")).env("BUTAI_CACHE", runner.cache());
    command.env("REPORTS", runner.path("reports")).env("GITHUB_STEP_SUMMARY", runner.path("summary"));
    command.envs([("PROJECT", "."), ("REVISIONS", "HEAD^1 HEAD"), ("PICTURES", "false"), ("NAME", "game")]);
    command.envs([("GITHUB_REPOSITORY", "team/game"), ("PULL_REQUEST", "7"), ("PAGE_URL", "page")]);
    Run::of(command.envs(more.iter().copied())).ok()
}

#[test]
fn a_pull_request_gets_one_comment_that_is_kept_up_to_date() {
    let (origin, runner) = (Scratch::unity(), Scratch::empty());
    origin.asset("Assets/Boat.prefab", 1, boat(1, 1, 1));
    origin.commit("Start");
    origin.write("Assets/Boat.prefab", boat(5, 1, 1));
    origin.commit("Heavier");
    let (url, clone) = (format!("file://{}", origin.root().display()), runner.path("work"));
    origin.git(&["clone", "--quiet", "--depth=1", &url, clone.to_str().unwrap()]);
    runner.write("bin/gh", GH);
    std::fs::set_permissions(runner.path("bin/gh"), PermissionsExt::from_mode(0o755)).unwrap();
    let requests = || {
        let all = runner.read("requests").replace(&runner.root().display().to_string(), "");
        runner.write("requests", "");
        all
    };

    runner.write("earlier", "");
    step(&runner, "report", &[]);
    step(&runner, "post", &[]);
    let body = runner.read("reports/body.md");
    assert!(body.starts_with("<!-- butai: game -->\n**1 change in 1 file**") && body.ends_with("](page)\n"), "{body}");
    assert!(runner.read("reports/review.html").contains("m_Mass") && runner.read("summary") == body);
    assert_eq!(
        requests(),
        "api --silent --method POST repos/team/game/issues/7/comments --field body=@/reports/body.md\n"
    );
    assert!(step(&runner, "post", &[("IS_FORK", "1")]).stdout.starts_with("::warning::"));
    requests();

    step(&runner, "report", &[("REVISIONS", "HEAD HEAD")]);
    step(&runner, "post", &[]);
    assert_eq!(requests(), "", "no news is not worth a comment");
    runner.write("earlier", "41\n42\n");
    step(&runner, "post", &[]);
    assert!(requests().starts_with("api --silent --method PATCH repos/team/game/issues/comments/41 "));
}
