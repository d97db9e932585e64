//! Finding out whether git really runs Butai for a repository's files.

use std::fs::File;
use std::io::Read;

use butai_project::{Git, Result};

use super::attributes::{self, DRIVER, Group};
use super::{HEAD_BYTES, install, is_binary, trial};

/// How a [`Finding`] bears on the set-up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// A trial has shown that it works.
    Proven,
    /// It may be meant, but has a price.
    Warning,
    /// Butai does not run where it should.
    Failure,
}

/// One thing that holds for some patterns or files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// How it bears on the set-up.
    pub verdict: Verdict,
    /// The patterns, files or settings for which it holds.
    pub subjects: Vec<String>,
    /// What holds.
    pub message: String,
    /// What to do about it; empty if nothing.
    pub hint: &'static str,
}

const INSTALL: &str = "run `butai git install`";

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, verdict: Verdict, subject: String, message: impl Into<String>, hint: &'static str) {
        let message = message.into();
        match self.0.iter_mut().find(|finding| finding.message == message) {
            Some(finding) if finding.subjects.contains(&subject) => {}
            Some(finding) => finding.subjects.push(subject),
            None => self.0.push(Finding { verdict, subjects: vec![subject], message, hint }),
        }
    }
}

/// Tries the drivers that git would use for each of Unity's patterns, in a temporary repository. It changes
/// nothing in the given one, and starts no merge driver but Butai's. The gravest findings come last.
pub fn diagnose(git: &Git) -> Result<Vec<Finding>> {
    let (groups, mut findings) = (attributes::groups(git)?, Findings::default());
    let listed = git.text(["config", "-z", "--get-regexp", r"^(merge|mergetool)\."]).unwrap_or_default();
    let config: foldhash::HashMap<_, _> = listed.split('\0').filter_map(|entry| entry.split_once('\n')).collect();
    let subject = |group: &Group| {
        let is_rival =
            |other: &Group| other.extension == group.extension && other.attributes.merge != group.attributes.merge;
        match (&group.paths[..], groups.iter().any(is_rival)) {
            ([only], true) => only.clone(),
            ([first, ..], true) => format!("*.{} like {first}", group.extension),
            _ => format!("*.{}", group.extension),
        }
    };

    let mut own = Vec::new();
    for group in &groups {
        let name = match &group.attributes.merge[..] {
            "unspecified" => config.get("merge.default").copied().unwrap_or("text"),
            name => name,
        };
        let (verdict, message, hint) = match (name, config.get(&*format!("merge.{name}.driver"))) {
            _ if group.attributes.filter == "lfs" => (
                Verdict::Warning,
                "in LFS, so git merges only pointers".into(),
                "after a conflict, `butai resolve` merges the content",
            ),
            (_, Some(command))
                if name == DRIVER || install::is_own(command) || command.to_lowercase().contains(DRIVER) =>
            {
                own.push(group);
                continue;
            }
            (_, Some(_)) => (
                Verdict::Warning,
                format!("merged by the driver `{name}`, which was not tried"),
                "to use Butai, set `merge=butai`",
            ),
            ("unset" | "binary", None) => (Verdict::Warning, "marked as binary, so git never merges them".into(), ""),
            ("set" | "text" | "union", None) => (
                Verdict::Failure,
                "merged line by line".into(),
                "run `butai git install`, and remove any `merge` attribute that overrides it",
            ),
            (_, None) => (
                Verdict::Failure,
                format!("the driver `{name}` is not defined, so git silently merges line by line"),
                if name == DRIVER {
                    INSTALL
                } else {
                    "check its spelling in .gitattributes, and run `butai git install`"
                },
            ),
        };
        findings.add(verdict, subject(group), message, hint);
    }

    if !own.is_empty() {
        let (results, complaint) = trial::run(git, &own)?;
        for (group, tried) in own.iter().zip(results) {
            let (verdict, message, hint) = match (tried.merges, tried.names) {
                (true, true) => (Verdict::Proven, "the trial merge and diff ran through Butai".into(), ""),
                (true, false) if group.attributes.diff != DRIVER => (
                    Verdict::Warning,
                    "the trial merge ran through Butai, but diffs do not".into(),
                    "to see names, set `diff=butai`",
                ),
                (true, false) => (Verdict::Failure, "the trial diff did not run through Butai".into(), INSTALL),
                (false, _) if complaint.is_empty() => {
                    (Verdict::Failure, "the trial merge gave a wrong result".into(), INSTALL)
                }
                // The shell begins with the whole command.
                (false, _) => {
                    let cause = complaint.rsplit_once("exit 1: ").map_or(&*complaint, |(_, cause)| cause);
                    (Verdict::Failure, format!("the trial merge failed: {cause}"), INSTALL)
                }
            };
            findings.add(verdict, subject(group), message, hint);
        }
    } else if findings.0.iter().all(|finding| finding.verdict != Verdict::Failure) {
        findings.add(Verdict::Failure, "*".into(), "no file is merged by Butai", INSTALL);
    }

    for path in groups.iter().filter(|group| converts_line_endings(group)).flat_map(|group| &group.paths) {
        let mut head = Vec::new();
        let read =
            File::open(git.top().join(path)).and_then(|file| file.take(HEAD_BYTES as u64).read_to_end(&mut head));
        if read.is_ok() && is_binary(&head) {
            let message = "binary, but `text` or `eol` makes git rewrite line endings, which damages them";
            findings.add(
                Verdict::Warning,
                path.clone(),
                message,
                "use `text=auto` for the pattern, or `binary` for these files",
            );
        }
    }
    let mut tools: Vec<_> = config.iter().filter(|(_, command)| command.to_lowercase().contains(DRIVER)).collect();
    tools.sort();
    for tool in tools.iter().filter_map(|(key, _)| key.strip_suffix(".cmd")) {
        if git.text(["config", "--type=bool", &format!("{tool}.trustExitCode")]).ok().as_deref() != Some("true") {
            let message = "`git mergetool` takes any changed file as merged, even with markers in it";
            findings.add(Verdict::Warning, tool.into(), message, "set its trustExitCode to true");
        }
    }
    findings.0.sort_by_key(|finding| finding.verdict);
    Ok(findings.0)
}

/// Whether git does so without looking at the content. Metas are always text.
fn converts_line_endings(group: &Group) -> bool {
    let attributes = &group.attributes;
    let has_eol = matches!(&attributes.eol[..], "lf" | "crlf");
    let is_forced = attributes.text == "set" || (attributes.text == "unspecified" && has_eol);
    is_forced && attributes.filter != "lfs" && group.extension != "meta"
}
