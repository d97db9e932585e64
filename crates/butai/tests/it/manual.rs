//! The manual's commands and settings, each tried on a committed copy of the sample.
//!
//! A comment `<!-- test: SCRIPT -->` above a block runs first, with the block's text in the file `$EXAMPLE`. A block
//! under `<!-- skip: REASON -->` is left out.

use std::path::Path;
use std::process::Command;

use butai_testkit::Scratch;
use butai_testkit::manual::{Example, examples, repository};

use crate::run::Run;

/// What opens a window, listens or names a server only has its arguments checked.
const PRELUDE: &str = r#"
butai() {
    case "$*" in
        "link install "*) "$BUTAI" "$@" ;;
        edit* | link* | *://*) "$BUTAI" "$@" --help >/dev/null ;;
        *) "$BUTAI" "$@" ;;
    esac
}
"#;

fn run(example: &Example, commands: &str) -> Run {
    let (project, home) = (Scratch::sample(), Scratch::empty());
    project.commit("The sample");
    home.write("example", &example.code);
    home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n");
    let setup = example.comment.strip_prefix("test:").unwrap_or(":");
    let script = format!("set -e\n{PRELUDE}\n{{ {setup}\n}} >&2\nexec 2>&1\n{commands}");
    let mut shell = Command::new("bash");
    shell.args(["-c", &script]).current_dir(project.root()).stdin(std::process::Stdio::null());
    shell.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("HOME", home.root());
    shell.env("BUTAI", env!("CARGO_BIN_EXE_butai")).env("EXAMPLE", home.path("example"));
    Run::of(shell.env("REPOSITORY", repository()))
}

fn to_run(languages: &[&str]) -> Vec<Example> {
    let mut examples = examples(languages);
    examples.retain(|it| !it.comment.starts_with("skip:"));
    assert!(!examples.is_empty());
    examples
}

fn assert_no_faults(examples: &[Example], fault: impl Fn(&Example) -> Option<Run>) {
    let describe = |it: &Example| Some(format!("{}:\n{}gave\n{}", it.page, it.code, fault(it)?));
    let faults: Vec<_> = examples.iter().filter_map(describe).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// A ` …` at the end of a line stands for the rest of it.
fn is_like(shown: &str, printed: &str) -> bool {
    shown == printed || shown.strip_suffix(" …").is_some_and(|start| printed.starts_with(start))
}

/// A line of `…` stands for any lines.
fn shows(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        [gap, rest @ ..] if gap.trim() == "…" => (0..=printed.len()).any(|skip| shows(rest, &printed[skip..])),
        [line, rest @ ..] => printed.first().is_some_and(|it| is_like(line, it)) && shows(rest, &printed[1..]),
    }
}

#[test]
fn transcripts_are_what_is_printed() {
    assert_no_faults(&to_run(&["console"]), |example| {
        let (typed, shown): (Vec<_>, Vec<_>) = example.code.lines().partition(|line| line.starts_with("$ "));
        let run = run(example, &typed.iter().map(|line| format!("{}\n", &line[2..])).collect::<String>());
        (run.status > 1 || !shows(&shown, &run.stdout.lines().collect::<Vec<_>>())).then_some(run)
    });
}

#[test]
fn commands_succeed() {
    assert_no_faults(&to_run(&["sh"]), |example| Some(run(example, &example.code)).filter(|run| run.status != 0));
}

#[test]
fn settings_and_data_are_accepted() {
    assert_no_faults(&to_run(&["toml", "yaml", "json", "cmake"]), |example| {
        assert!(example.comment.starts_with("test:"), "{example:?} needs a comment that tests it");
        Some(run(example, "")).filter(|run| run.status != 0 || run.stderr.contains("warning:"))
    });
}

#[test]
fn no_block_escapes_for_want_of_a_language() {
    assert_eq!(format!("{:?}", examples(&["", "bash", "shell", "c", "c++", "yml"])), "[]");
}

#[test]
fn links_lead_to_pages_and_headings() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let mut pages = butai_testkit::files_under(&repository().join("docs"));
    pages.extend(["README.md", "README.ja.md", "ARCHITECTURE.md"].map(|name| repository().join(name)));
    let read = |path: &Path| std::fs::read_to_string(path).unwrap_or_default();
    let mut broken = Vec::new();
    for page in pages.iter().filter(|it| it.extension().is_some_and(|it| it == "md")) {
        let text = read(page);
        let prose = text.split("\n```").step_by(2).collect::<String>();
        for link in prose.split("](").skip(1).filter_map(|it| Some(it.split_once(')')?.0)) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !(link.contains("://") || target.exists() && (heading.is_empty() || has_heading())) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
