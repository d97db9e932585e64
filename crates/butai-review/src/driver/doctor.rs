//! Finding out whether git really runs Butai for a repository's files.

use butai_project::{Git, Result};

use super::attributes::{self, DRIVER, Group};
use super::contents::Contents;
use super::{install, submodules, trial};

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

/// Tries the drivers that git would use for each of Unity's patterns, in a temporary repository, and likewise for each
/// submodule. It changes nothing in the given one, and starts no merge driver but Butai's. The gravest findings come
/// last.
pub fn diagnose(git: &Git) -> Result<Vec<Finding>> {
    let mut findings = Findings::default();
    examine(git, &attributes::groups(git)?, &mut findings)?;
    for (path, git) in submodules::with_unity_files(git)? {
        let Some(git) = git else {
            let message = "a submodule that is not checked out, and so was not examined";
            let hint = "run `git submodule update --init --recursive`, and then `butai git install`";
            findings.add(Verdict::Warning, path, message, hint);
            continue;
        };
        let mut inner = Findings::default();
        let examined = attributes::groups(&git).and_then(|mut groups| {
            groups.retain(|group| !group.paths.is_empty());
            examine(&git, &groups, &mut inner)
        });
        examined.map_err(|error| error.in_file(&path, None))?;
        for Finding { verdict, subjects, message, hint } in inner.0 {
            for subject in subjects {
                findings.add(verdict, format!("{path}/{subject}"), format!("in a submodule: {message}"), hint);
            }
        }
    }
    findings.0.sort_by_key(|finding| finding.verdict);
    Ok(findings.0)
}

fn examine(git: &Git, groups: &[Group], findings: &mut Findings) -> Result<()> {
    let contents = Contents::of(git, groups)?;
    let listed = git.text(["config", "-z", "--get-regexp", r"^(merge|mergetool|filter\.lfs)\."]).unwrap_or_default();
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

    let has_lfs = ["filter.lfs.process", "filter.lfs.clean"].iter().any(|key| config.contains_key(key));
    let mut own = Vec::new();
    for group in groups {
        let name = match &group.attributes.merge[..] {
            "unspecified" => config.get("merge.default").copied().unwrap_or("text"),
            name => name,
        };
        let (verdict, message, hint) = match (name, config.get(&*format!("merge.{name}.driver"))) {
            _ if group.attributes.filter == "lfs" && !has_lfs => (
                Verdict::Warning,
                "in LFS, which is not set up here, so a checkout gives pointers and a commit bypasses it".into(),
                "install git-lfs, and run `git lfs install` and `git lfs pull`",
            ),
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
                (true, true) if contents.is_all_serialised(group) => continue,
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

    let files = [
        (
            &contents.serialised,
            "in Unity's binary serialisation, so they are never merged or compared, and a conflict loses one side",
            "in Unity, set Project Settings > Editor > Asset Serialization to Force Text; terrain, lighting and \
             navigation data stay binary even then",
        ),
        (
            &contents.endangered,
            "binary, but `text` or `eol` makes git rewrite line endings, which damages them",
            "use `text=auto` for the pattern, or `binary` for these files",
        ),
        (
            &contents.unseen,
            "outside the sparse checkout or unreadable, so whether they are text was not seen",
            "run this in a full checkout",
        ),
    ];
    for (paths, message, hint) in files.into_iter().filter(|(paths, ..)| !paths.is_empty()) {
        let subjects = paths.iter().map(|&path| path.into()).collect();
        findings.0.push(Finding { verdict: Verdict::Warning, subjects, message: message.into(), hint });
    }
    let mut tools: Vec<_> = config.iter().filter(|(_, command)| command.to_lowercase().contains(DRIVER)).collect();
    tools.sort();
    for tool in tools.iter().filter_map(|(key, _)| key.strip_suffix(".cmd")) {
        if git.text(["config", "--type=bool", &format!("{tool}.trustExitCode")]).ok().as_deref() != Some("true") {
            let message = "`git mergetool` takes any changed file as merged, even with markers in it";
            findings.add(Verdict::Warning, tool.into(), message, "set its trustExitCode to true");
        }
    }
    Ok(())
}
