//! The repairs that cannot make anything worse. None changes what a reference leads to.
//!
//! Metas with [`two_guids`] are settled, and [`copies`] get GUIDs of their own once the [`original`] is known and the
//! [`seniority`] of their users shows that none means the copy. A file that clashes with one of the [`packages`]
//! takes its references along to its new GUID. A [`reserved`] GUID is replaced.
//! Metas that are missing or have no file go through `sync`, which recognises moves, unless git has the old one.

mod copies;
mod original;
mod packages;
pub(super) mod renewals;
mod reserved;
mod seniority;
mod two_guids;

use std::cell::LazyCell;
use std::rc::Rc;

use butai_scene::AssetId;
use foldhash::{HashMap, HashSet};

use self::original::Ages;
use super::{Rule, metas};
use crate::git::history::{History, Loss};
use crate::identity::OwnRoots;
use crate::{
    Area, Asset, AssetType, Content, Error, ErrorKind, Git, Project, Result, SyncChange, SyncChangeKind, SyncOptions,
    Transaction, paths,
};

/// What [`Project::fix`] may do.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct FixOptions {
    /// Only report what would be done.
    pub dry_run: bool,
    /// The paths of files, or of folders above them, that references mean where others have the same GUIDs.
    pub keep: Vec<String>,
}

/// What [`Project::fix`] did and left. Each list is sorted by path.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct FixReport {
    /// What was done.
    pub repairs: Vec<Repair>,
    /// The repairs that need a decision or that failed, each with the next step.
    pub left: Vec<Error>,
}

/// One change to one file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub struct Repair {
    /// The file that was written, moved there, or deleted.
    pub path: String,
    /// The rule whose finding it mends.
    pub rule: Rule,
    /// What was done, as an order such as "write a new meta".
    pub action: String,
}

struct Fixer<'p> {
    project: &'p Project,
    own: OwnRoots<'p>,
    git: Option<Git>,
    history: Rc<LazyCell<History, Box<dyn FnOnce() -> History + 'p>>>,
    dry_run: bool,
    /// Holds the repairs, also in a dry run.
    transaction: Transaction,
    /// The GUID that each meta with two was left with.
    settled: HashMap<Asset<'p>, AssetId>,
    /// The lost GUIDs that have been given back.
    restored: HashSet<AssetId>,
    report: FixReport,
}

impl Project {
    /// Makes the safe repairs all at once, for the rules and files that the settings do not ignore.
    /// [`reopen`](Self::reopen) shows the result.
    pub fn fix(&self, options: &FixOptions) -> Result<FixReport> {
        self.require_disk()?;
        let keep: Vec<_> = options.keep.iter().map(|path| self.kept_path(path)).collect::<Result<_>>()?;
        // An interrupted repair may have settled the very GUIDs that `keep` is about.
        if self.notices.is_empty() && renewals::unfinished_repair(self.root()).is_none() {
            copies::check_keep(self, &keep)?;
        }
        if options.dry_run { self.fix_now(&keep, true) } else { self.exclusively(|it| it.fix_now(&keep, false)) }
    }

    fn fix_now(&self, keep: &[String], dry_run: bool) -> Result<FixReport> {
        let mut fixer = Fixer {
            project: self,
            own: OwnRoots::of(self),
            git: self.git().ok(),
            history: Rc::new(LazyCell::new(Box::new(move || History::of(self)))),
            dry_run,
            transaction: self.transaction()?,
            settled: HashMap::default(),
            restored: HashSet::default(),
            report: FixReport::default(),
        };
        fixer.settle_two_guids();
        fixer.renew_copies(keep)?;
        fixer.yield_to_packages(keep)?;
        fixer.replace_reserved()?;
        fixer.mend_metas()?;
        let mut report = fixer.report;
        if !dry_run {
            report.left.extend(fixer.transaction.commit("repair")?);
        }
        report.repairs.sort();
        report.left.sort_by(|a, b| a.path().cmp(&b.path()));
        Ok(report)
    }

    fn kept_path(&self, typed: &str) -> Result<String> {
        let is_root = |path: &String| self.index.folder(path).is_some();
        self.spellings(typed).into_iter().find(is_root).map_or_else(|| self.find(typed).map(Asset::path), Ok)
    }
}

impl<'p> Fixer<'p> {
    fn may_mend(&self, rule: Rule, path: &str) -> bool {
        self.own.hold(path) && self.project.config.check.wants(rule, path, &self.project.layout)
    }

    /// Adds a file's new content, which was made from `before`, to the repair, and says whether that may be written.
    fn write(&mut self, rule: Rule, path: &str, before: Option<&[u8]>, after: Vec<u8>, action: String) -> bool {
        let outcome = self.require_access(path).and_then(|()| self.transaction.write_over(path, before, after));
        match &outcome {
            Ok(()) => self.report.repairs.push(Repair { path: path.into(), rule, action }),
            Err(error) => self.report.left.push(error.clone()),
        }
        outcome.is_ok()
    }

    /// A dry run may well be made where nothing can be written.
    fn require_access(&mut self, path: &str) -> Result<()> {
        if self.dry_run { Ok(()) } else { self.transaction.require_access(path) }
    }

    fn leave(&mut self, path: String, cause: impl Into<String>, hint: impl Into<String>) {
        self.report.left.push(Error::new(ErrorKind::Refused, cause).in_file(path, None).with_hint(hint));
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.transaction.read(path)?.ok_or_else(|| Error::io(path, &std::io::ErrorKind::NotFound.into()))
    }

    /// Whether it lies in a package that is not the project's to change.
    fn is_foreign(&self, asset: Asset<'_>) -> bool {
        asset.package().is_some() && !self.own.hold(asset.folder())
    }

    /// Whether git has answered all that it was asked. If not, that is reported for `holder`.
    fn trusts_git(&mut self, ages: Option<&Ages<'_>>, keep: &[String], holder: Asset<'_>) -> bool {
        let failure = self.history.failure.clone().or_else(|| ages?.failure.clone());
        // A partial clone never has all of the history, so there the user's word must do.
        let is_overruled = || !keep.is_empty() && self.git.as_ref().is_some_and(Git::is_partial);
        let Some(failure) = failure.filter(|_| !is_overruled()) else { return true };
        let cause = format!("it shares its GUID, and git could not tell whose that was: {failure}");
        self.leave(holder.path(), cause, "try again; in a partial clone, name the originals with --keep");
        false
    }

    /// The GUID that the asset had before its meta was overwritten, which it now gets back.
    fn former_guid(&mut self, asset: Asset<'_>, losses: &HashMap<String, Vec<(AssetId, Loss)>>) -> Option<AssetId> {
        let is_own = |(_, loss): &&(AssetId, Loss)| loss.is_replaced && loss.path == asset.path();
        let former = losses.get(asset.name())?.iter().find(is_own).map(|(guid, _)| *guid);
        self.restored.extend(former);
        former
    }

    /// Whether anything but `holder` names the GUID, or may do so where that cannot be seen.
    fn is_in_use(&self, guid: AssetId, holder: Asset<'p>) -> bool {
        // Unity's binary files list what they use, with the halves of each byte swapped.
        let swapped = guid.to_bytes().map(|byte| byte.rotate_left(4));
        let may_name = |file: Asset<'_>| match file.content() {
            Content::UnityBinary => file.read().map_or(true, |bytes| memchr::memmem::find(&bytes, &swapped).is_some()),
            _ => true,
        };
        metas::users_of(guid, holder).next().is_some()
            || self.opaque_files().any(|file| file != holder && may_name(file))
    }

    /// The project's files that may name GUIDs and cannot be read as text.
    fn opaque_files(&self) -> impl Iterator<Item = Asset<'p>> {
        let may_name = |file: &Asset<'_>| {
            file.content() == Content::UnityBinary
                || !matches!(file.asset_type(), AssetType::Model | AssetType::Effect | AssetType::Text)
        };
        self.project.files().filter(|file| file.is_opaque() && file.area() != Area::PackageCache).filter(may_name)
    }

    /// The GUIDs that git knows, that nothing has now and that are missed, by the name of the file that had each.
    fn losses(&self) -> HashMap<String, Vec<(AssetId, Loss)>> {
        let is_missed = |(guid, loss): &(AssetId, &Loss)| {
            self.project.claimants(*guid).next().is_none()
                && !self.restored.contains(guid)
                && (loss.commit.is_none() || self.project.index.links_to(*guid).next().is_some())
        };
        let mut losses: HashMap<String, Vec<_>> = HashMap::default();
        for (guid, loss) in self.history.losses().filter(is_missed) {
            losses.entry(paths::split(&loss.path).1.into()).or_default().push((guid, loss.clone()));
        }
        losses.values_mut().for_each(|alike| alike.sort_by_key(|(guid, loss)| (loss.commit.is_some(), *guid)));
        losses
    }

    fn mend_metas(&mut self) -> Result<()> {
        let project = self.project;
        let options = SyncOptions { dry_run: true, prune: true, ..SyncOptions::default() };
        let planned = project.sync(&options)?;
        let losses = if planned.changes.is_empty() { HashMap::default() } else { self.losses() };
        let allowed: HashSet<_> =
            planned.changes.iter().filter(|it| self.allows(it, &losses)).map(|it| &it.path).collect();
        // The findings say all that there is to say of damaged metas.
        let is_damage = |error: &Error| error.path().is_some_and(|path| project.layout.asset_of_meta(path).is_some());
        let options = SyncOptions { dry_run: self.dry_run, ..options };
        let done = project.sync_where(&mut self.transaction, &options, |change| allowed.contains(&change.path))?;
        self.report.left.extend(done.problems.into_iter().filter(|it| it.kind() == ErrorKind::Io || !is_damage(it)));
        self.report.repairs.extend(done.changes.into_iter().map(|change| {
            let (meta, old) = (project.layout.meta_of(&change.path), change.old_meta.unwrap_or_default());
            match change.kind {
                SyncChangeKind::Created => {
                    Repair { path: meta, rule: Rule::MissingMeta, action: "write a new meta".into() }
                }
                SyncChangeKind::Moved => {
                    Repair { path: meta, rule: Rule::MissingMeta, action: format!("move it here from {old}") }
                }
                SyncChangeKind::Removed => Repair {
                    path: old,
                    rule: Rule::OrphanMeta,
                    action: "delete it: its file is gone, and nothing uses it".into(),
                },
            }
        }));
        Ok(())
    }

    /// Whether `sync` may make the change. Where a better repair exists, that is made instead.
    fn allows(&mut self, change: &SyncChange, losses: &HashMap<String, Vec<(AssetId, Loss)>>) -> bool {
        let (project, path) = (self.project, &change.path);
        if change.kind == SyncChangeKind::Removed {
            let meta = change.old_meta.as_ref().and_then(|meta| project.index.file_at(meta));
            return self.may_mend(Rule::OrphanMeta, path)
                && meta.is_some_and(|it| self.is_unneeded(Asset::new(project, it.asset)));
        }
        let namesakes = losses.get(paths::split(path).1).into_iter().flatten().filter(|(_, loss)| !loss.is_replaced);
        let is_used = |guid| project.index.links_to(guid).next().is_some();
        let own = namesakes.clone().find(|(_, loss)| loss.path == *path);
        let moved = namesakes.clone().find(|(guid, loss)| is_used(*guid) && project.at_path(&loss.path).is_none());
        match (own, moved) {
            _ if !self.may_mend(Rule::MissingMeta, path) => {}
            _ if change.kind == SyncChangeKind::Moved => return true,
            (Some((guid, loss)), _) => {
                let repositories = self.git.iter().flat_map(|git| project.repositories(git)).flatten();
                match repositories.flat_map(|git| git.run(["cat-file", "blob", &loss.blob])).next() {
                    Some(bytes) => {
                        let action = format!("restore it from git, with the GUID {guid}");
                        self.write(Rule::MissingMeta, &project.layout.meta_of(path), None, bytes, action);
                    }
                    None => self.leave(
                        path.clone(),
                        "its meta was deleted, and git cannot give it back",
                        "restore the meta",
                    ),
                }
            }
            (None, Some((_, loss))) => self.leave(
                path.clone(),
                format!("it may be {} moved, whose deleted meta is still in use", loss.path),
                "if it is, restore that meta beside it; if it is new, run `butai sync`",
            ),
            (None, None) => {
                let Some(gap) = self.history.failure.clone() else { return true };
                self.leave(
                    path.clone(),
                    format!("git may have its meta, and could not be searched to the end: {gap}"),
                    "try again; if the file is new, run `butai sync`",
                );
            }
        }
        false
    }

    /// A teammate may have the empty folder, or the file that git ignores, and would lose its settings.
    fn is_unneeded(&self, orphan: Asset<'p>) -> bool {
        let is_ignored = |git: &Git| {
            let path = git.path_from_top(self.project.root(), &orphan.path()).unwrap_or_default();
            let mut command = std::process::Command::new("git");
            // This one command of git's takes no literal paths.
            command.current_dir(git.top()).args(["check-ignore", "--quiet", "--no-index", "--", &format!("./{path}")]);
            // Only a status of 1 says that it is not ignored.
            !command.output().is_ok_and(|output| output.status.code() == Some(1))
        };
        let is_needed =
            |guid| self.project.asset(guid).is_none() && (orphan.address().is_some() || self.is_in_use(guid, orphan));
        !metas::is_folder(orphan)
            && orphan.asset_type() != AssetType::Plugin
            && !orphan.guids().any(is_needed)
            && !self.git.as_ref().is_some_and(is_ignored)
    }
}
