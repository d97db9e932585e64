//! Finding a project's faults, quietly enough to run on every change.
//!
//! An error must be provable from the checkout. [`metas`] and [`named`] need little more than the index. Each
//! GUID that no asset has gets one [`verdict`], from the declared [`packages`] and git's history. [`contents`]
//! then opens every text file, in parallel, and places the dead [`references`], [`local`] links and faults of the
//! [`hierarchy`]. For [`since`], the same runs on a revision. [`settings`] has the last word on what is reported,
//! and on what [`fix`] repairs.

mod contents;
mod finding;
mod fix;
mod hierarchy;
mod local;
mod metas;
mod named;
mod packages;
mod references;
mod rule;
pub(crate) mod settings;
mod since;
mod targets;
mod verdict;

use butai_scene::AssetId;
pub use finding::Finding;
pub use fix::{FixOptions, FixReport, Repair};
use packages::Packages;
pub use rule::{Rule, Severity};
use verdict::{Base, Judge};

use crate::git::history::History;
use crate::{ErrorKind, Git, Project, Result};

/// What a check found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckReport {
    /// The findings, sorted by path and line.
    pub findings: Vec<Finding>,
    /// How many commits were not searched for deleted assets, because time ran out. The next check goes on
    /// from there.
    pub commits_left: usize,
}

impl CheckReport {
    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

impl Project {
    /// Finds the project's faults, under the `[check]` settings of its `butai.toml`.
    pub fn check(&self) -> CheckReport {
        let git = self.git().ok();
        let packages = Packages::new(self, |path| self.read(path).ok());
        let unresolved = verdict::unresolved(self, &packages);
        let history = self.history_for(&unresolved, git.as_ref());
        let findings = findings(
            &Judge { project: self, packages: &packages, git: git.as_ref(), history: &history, base: None },
            &unresolved,
        );
        CheckReport { findings, commits_left: history.commits_left }
    }

    /// Like [`check`](Self::check), without the findings that the git `revision` has too.
    pub fn check_since(&self, revision: &str) -> Result<CheckReport> {
        let (git, old) = (self.git()?, self.at_revision(revision)?);
        let tree = git.tree_of(revision)?;
        let committed = |path: &str| {
            let name = format!("{tree}:{}", git.path_from_top(self.root(), path)?);
            // A lock file is often left out of git.
            git.run(["cat-file", "blob", &name]).ok().or_else(|| self.read(path).ok())
        };
        let packages = Packages::new(self, |path| self.read(path).ok());
        let old_packages = Packages::new(&old, committed);
        let (unresolved, old_unresolved) =
            (verdict::unresolved(self, &packages), verdict::unresolved(&old, &old_packages));
        // With one history for both, a GUID that was gone already has the same verdict in both.
        let history = &self.history_for(&unresolved, Some(&git));
        let base = Some(Base { name: revision, project: &old, packages: &old_packages });
        let mut new =
            findings(&Judge { project: self, packages: &packages, git: Some(&git), history, base }, &unresolved);
        if !new.is_empty() {
            let known = findings(
                &Judge { project: &old, packages: &old_packages, git: Some(&git), history, base: None },
                &old_unresolved,
            );
            since::drop_known(&mut new, known);
        }
        Ok(CheckReport { findings: new, commits_left: history.commits_left })
    }

    fn history_for(&self, unresolved: &[AssetId], git: Option<&Git>) -> History {
        git.filter(|_| !unresolved.is_empty()).map(|git| History::read(self, git)).unwrap_or_default()
    }
}

fn findings(judge: &Judge<'_>, unresolved: &[AssetId]) -> Vec<Finding> {
    let project = judge.project;
    let reader =
        contents::Reader { project, targets: targets::Targets::new(project), verdicts: judge.verdicts(unresolved) };
    let (mut findings, of_index) =
        rayon::join(|| reader.findings(), || [metas::findings(project), named::findings(project)]);
    reader.targets.release();
    findings.extend(of_index.into_iter().flatten());
    findings.extend(project.open_problems().map(|problem| {
        let path = problem.path().unwrap_or_default();
        let is_manifest = problem.kind() == ErrorKind::Invalid && crate::paths::has_extension(path, &["json"]);
        let text = if is_manifest { project.read(path).unwrap_or_default() } else { Vec::new() };
        match contents::conflict_line(&text) {
            Some(line) => Finding { path: path.into(), ..contents::conflict(line) },
            None if is_manifest => Finding::of_error(Rule::UnreadableFile, Severity::Error, problem),
            None => Finding::of_error(Rule::UnreadableFile, Severity::Warning, problem),
        }
    }));
    project.config.check.apply(&mut findings, &project.layout);
    findings.sort_by(|a, b| {
        (&a.path, a.line, a.rule, &a.property, &a.message).cmp(&(&b.path, b.line, b.rule, &b.property, &b.message))
    });
    findings.dedup();
    findings
}
