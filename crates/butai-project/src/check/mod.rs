//! Finding a project's faults, quietly enough to run on every change.
//!
//! An error must be provable from the checkout. Each of the [`rules`] hooks into one shared [`pass`], which goes
//! over the index and opens every text file, in parallel; [`subjects`] are what it shows them. Before that, each
//! GUID that no asset has gets one [`verdict`], from the declared [`packages`] and git's history, so that dead
//! [`references`] can be told from live ones. For [`since`], the same runs on a revision. [`settings`] has the last
//! word on what is reported, and on what [`fix`] repairs.

mod finding;
mod fix;
mod metas;
mod packages;
mod pass;
mod references;
mod rule;
mod rules;
pub(crate) mod settings;
mod since;
mod staged;
mod subjects;
mod targets;
mod verdict;

use butai_scene::AssetId;
pub use finding::Finding;
pub(crate) use fix::renewals::{LEGACY_REPAIR, unfinished_repair};
pub use fix::{FixOptions, FixReport, Repair};
use packages::Packages;
pub use rule::Severity;
pub use rules::Rule;
use staged::Unstaged;
use verdict::{Base, Judge};

use crate::git::TRY_AGAIN;
use crate::git::history::History;
use crate::{Error, ErrorKind, Gap, Git, Project, Result};

/// What a check found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckReport {
    /// The findings, sorted by path and line.
    pub findings: Vec<Finding>,
    /// How many commits were not searched for deleted assets, because time ran out. The next check goes on
    /// from there.
    pub commits_left: usize,
    /// Why git's history could not be searched, if git failed. Deleted assets may then be missed.
    pub git_failure: Option<Error>,
    /// The parts of the project that were taken from the disk, since git cannot tell how they are in the revision or
    /// in what is staged.
    #[doc(hidden)]
    pub gaps: Vec<Gap>,
}

impl CheckReport {
    fn new(findings: Vec<Finding>, history: &History) -> Self {
        let failure = |cause| {
            Error::new(ErrorKind::Io, format!("not all of git's history was searched for deleted assets: {cause}"))
                .with_hint(TRY_AGAIN)
        };
        Self {
            findings,
            commits_left: history.commits_left,
            git_failure: history.failure.as_ref().map(failure),
            gaps: Vec::new(),
        }
    }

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
        let (git, unstaged) = (git.as_ref(), &Unstaged::default());
        let judge = Judge { project: self, packages: &packages, git, history: &history, unstaged, base: None };
        CheckReport::new(findings(&judge, &unresolved), &history)
    }

    /// Like [`check`](Self::check), without the findings that the git `revision` has too.
    pub fn check_since(&self, revision: &str) -> Result<CheckReport> {
        let packages = Packages::new(self, |path| self.read(path).ok());
        self.check_state(self, &packages, &Unstaged::default(), Some(revision))
    }

    /// Checks what git would commit now, and not the working tree. With `since`, it leaves out the findings that
    /// this revision has too.
    pub fn check_staged(&self, since: Option<&str>) -> Result<CheckReport> {
        let tree = self.git_for_revisions()?.staged_tree()?;
        let (staged, packages) = self.at_tree(&tree)?;
        self.check_state(&staged, &packages, &staged::unstaged(self, &tree)?, since)
    }

    /// Checks `state`, which is this project on disk or as it is staged.
    fn check_state(
        &self,
        state: &Project,
        packages: &Packages,
        unstaged: &Unstaged,
        since: Option<&str>,
    ) -> Result<CheckReport> {
        let git = self.git()?;
        let old = since.map(|revision| self.at_tree(revision)).transpose()?;
        let unresolved = verdict::unresolved(state, packages);
        // With one history for both, a GUID that was gone already has the same verdict in both.
        let history = &self.history_for(&unresolved, Some(&git));
        let base = since.zip(old.as_ref()).map(|(name, (project, packages))| Base { name, project, packages });
        let judge = Judge { project: state, packages, git: Some(&git), history, unstaged, base };
        let mut new = findings(&judge, &unresolved);
        if let Some((project, packages)) = old.as_ref().filter(|_| !new.is_empty()) {
            let judge = Judge { project, packages, base: None, ..judge };
            since::drop_known(&mut new, findings(&judge, &verdict::unresolved(project, packages)));
        }
        let in_base = old.iter().flat_map(|(project, _)| project.gaps());
        let in_base = in_base.filter(|gap| !gap.is_absent() && !state.gaps().contains(gap));
        let gaps = state.gaps().iter().chain(in_base).cloned().collect();
        Ok(CheckReport { gaps, ..CheckReport::new(new, history) })
    }

    fn at_tree(&self, tree: &str) -> Result<(Project, Packages)> {
        let project = self.at_revision(tree)?;
        // With the submodule as it is now on both sides, all that its change broke would pass for old.
        if let Some(gap) = project.gaps().iter().find(|gap| gap.needs_fetch()) {
            return Err(gap.failure("so what its change breaks cannot be told"));
        }
        let packages = Packages::new(&project, |path| project.read(path).ok());
        Ok((project, packages))
    }

    fn history_for(&self, unresolved: &[AssetId], git: Option<&Git>) -> History {
        git.filter(|_| !unresolved.is_empty()).map(|git| History::read(self, git)).unwrap_or_default()
    }
}

fn findings(judge: &Judge<'_>, unresolved: &[AssetId]) -> Vec<Finding> {
    let project = judge.project;
    let mut findings = pass::run(project, judge.verdicts(unresolved));
    project.config.check.apply(&mut findings, &project.layout);
    findings.sort_by(|a, b| {
        (&a.path, a.line, a.rule, &a.property, &a.message).cmp(&(&b.path, b.line, b.rule, &b.property, &b.message))
    });
    findings.dedup();
    findings
}
