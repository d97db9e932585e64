//! Finding a project's faults, quietly enough to run on every change.
//!
//! An error must be provable from the checkout. Each of the [`rules`] hooks into one shared [`pass`], which goes
//! over the index and opens every text file, in parallel; [`subjects`] are what it shows them. Before that, each
//! GUID that no asset has gets one [`verdict`], from the declared [`packages`], what is [`unseen`], git's history and
//! the [`heirs`] of what it lost, so that dead [`references`] can be told from live ones. The place of a reference can
//! add a [`suspicion`], or show it to be in one of a material's unused [`slots`]. For [`since`], the same runs on a
//! revision. [`settings`] has the last word on what is reported, and on what [`fix`] repairs.
//!
//! The rules on code and data see each file's resolved [`objects`]. Some faults show only when all files have been
//! seen: [`omissions`] that no instance makes good, and what no player of an [`animation`] has. [`names`] are those
//! that the code gives to Unity, and [`renames`] guesses what a lost name has become.

mod animation;
mod finding;
mod fix;
mod heirs;
pub(crate) mod manifest;
mod metas;
mod missing_scripts;
mod names;
mod objects;
mod omissions;
mod packages;
mod pass;
mod references;
mod renames;
mod rule;
mod rules;
pub(crate) mod settings;
mod since;
mod slots;
mod sound;
mod staged;
mod subjects;
mod suspicion;
mod targets;
mod unseen;
mod verdict;

use butai_scene::AssetId;
pub use finding::Finding;
pub(crate) use fix::renewals::{LEGACY_REPAIR, unfinished_repair};
pub use fix::{FixOptions, FixReport, Repair};
use packages::Packages;
pub use rule::Severity;
pub use rules::Rule;
use staged::Unstaged;
use unseen::Unseen;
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
    /// Always 0. The search of history once had a time limit, and this counted the commits beyond it.
    pub commits_left: usize,
    /// Why git could not be asked, if it failed. Assets that were deleted or never added may then be missed.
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
        Self { findings, commits_left: 0, git_failure: history.failure.as_ref().map(failure), gaps: Vec::new() }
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
        let (history, unseen) = self.ask_git(&unresolved, git.as_ref());
        let judge =
            Judge { project: self, packages: &packages, history: &history, unseen: &unseen, disk: None, base: None };
        let findings = findings(&judge, &unresolved, None);
        self.keep_scripts();
        CheckReport::new(findings, &history)
    }

    /// Like [`check`](Self::check), without the findings that the git `revision` has too.
    ///
    /// It also finds an asset that is only on disk, while a use of it is committed or staged.
    pub fn check_since(&self, revision: &str) -> Result<CheckReport> {
        let packages = Packages::new(self, |path| self.read(path).ok());
        let mut report = self.check_state(self, &packages, None, Some(revision))?;
        if !since::git_may_lack_used_assets(self, &self.git()?)? {
            return Ok(report);
        }
        match self.check_staged(Some(revision)) {
            Ok(staged) => {
                let is_left_out = |finding: &Finding| {
                    finding.rule == Rule::MissingAsset && finding.guid.is_some_and(|guid| self.asset(guid).is_some())
                };
                report.findings.extend(staged.findings.into_iter().filter(is_left_out));
                sort(&mut report.findings);
            }
            Err(error) => {
                let cause = format!("whether git has the files that are used was not checked: {}", error.cause());
                let hint = error.hint().unwrap_or(TRY_AGAIN);
                report.git_failure.get_or_insert(Error::new(error.kind(), cause).with_hint(hint));
            }
        }
        Ok(report)
    }

    /// Checks what git would commit now, and not the working tree. With `since`, it leaves out the findings that
    /// this revision has too.
    pub fn check_staged(&self, since: Option<&str>) -> Result<CheckReport> {
        let tree = self.git_for_revisions()?.staged_tree()?;
        let (staged, packages) = self.at_tree(&tree)?;
        self.check_state(&staged, &packages, Some(&staged::unstaged(self, &tree)?), since)
    }

    /// The findings of the revision `new` that `old` does not have too.
    #[doc(hidden)]
    pub fn check_between(&self, old: &str, new: &str) -> Result<CheckReport> {
        let (state, packages) = self.at_tree(new)?;
        self.check_state(&state, &packages, None, Some(old))
    }

    /// Checks `state`, which is this project on disk, as it is staged or at a revision.
    fn check_state(
        &self,
        state: &Project,
        packages: &Packages,
        unstaged: Option<&Unstaged>,
        since: Option<&str>,
    ) -> Result<CheckReport> {
        let git = self.git()?;
        let unresolved = verdict::unresolved(state, packages);
        let old = match since {
            Some(revision) => Some(self.at_tree(revision)?),
            // What is staged is a change of `HEAD`, if there is a commit yet.
            None => (!unresolved.is_empty()).then(|| self.at_tree("HEAD").ok()).flatten(),
        };
        // With one history for both, a GUID that was gone already has the same verdict in both.
        let (history, unseen) = &self.ask_git(&unresolved, Some(&git));
        let base = old.as_ref().map(|(project, packages)| Base { name: since.unwrap_or("HEAD"), project, packages });
        let disk = unstaged.map(|unstaged| (self, unstaged));
        let judge = Judge { project: state, packages, history, unseen, disk, base };
        let mut new = findings(&judge, &unresolved, base.filter(|_| since.is_some()).map(|base| base.project));
        state.keep_scripts();
        if let Some(base @ Base { project, packages, .. }) = base.filter(|_| since.is_some()) {
            new.retain(|finding| !since::is_old_doubt(finding, &judge, base));
            if !new.is_empty() {
                let judge = Judge { project, packages, base: None, ..judge };
                since::drop_known(&mut new, findings(&judge, &verdict::unresolved(project, packages), None));
            }
            new.iter_mut().filter(|it| it.matters_when_new).for_each(|it| it.severity = Severity::Warning);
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

    fn ask_git<'g>(&self, unresolved: &[AssetId], git: Option<&'g Git>) -> (History, Unseen<'g>) {
        if unresolved.is_empty() {
            return Default::default();
        }
        rayon::join(|| git.map_or_else(|| History::of(self), |git| History::read(self, git)), || Unseen::new(self, git))
    }
}

/// `before` is the project at the revision of `--since`.
fn findings(judge: &Judge<'_>, unresolved: &[AssetId], before: Option<&Project>) -> Vec<Finding> {
    let project = judge.project;
    let mut findings = pass::run(project, before, judge.verdicts(unresolved));
    project.config.check.apply(&mut findings, &project.layout);
    sort(&mut findings);
    findings
}

fn sort(findings: &mut Vec<Finding>) {
    findings.sort_by(|a, b| {
        (&a.path, a.line, a.rule, &a.property, &a.message).cmp(&(&b.path, b.line, b.rule, &b.property, &b.message))
    });
    findings.dedup();
}
