//! Bringing the metas in line with the files. What to do is decided in full before anything is written.

use butai_scene::AssetId;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::editor::Editor;
use super::{OwnRoots, first_address, follow, meta, new_guid, new_meta};
use crate::config::UNITY_META;
use crate::index::landmarks::{self, Landmarks};
use crate::index::pending::{self, Pending};
use crate::{Asset, Content, Error, Project, Result, Transaction, ignore, paths};

/// What [`Project::sync`] may do.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct SyncOptions {
    /// Only report what would be done.
    pub dry_run: bool,
    /// Delete the metas whose file is gone, unless a file might be theirs.
    pub prune: bool,
    /// Give new GUIDs to the files that may or may not have moved.
    pub assume_new: bool,
}

/// What [`Project::sync`] did and left. Each list is sorted by path.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct SyncReport {
    /// What was done to metas.
    pub changes: Vec<SyncChange>,
    /// The metas whose file is gone, and which were kept.
    pub orphans: Vec<String>,
    /// What someone must settle: an ambiguous move, a damaged or foreign meta, an address that was not given.
    pub problems: Vec<Error>,
    /// What else is amiss.
    pub warnings: Vec<Error>,
}

/// One thing that was done to a meta.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct SyncChange {
    /// What was done.
    pub kind: SyncChangeKind,
    /// The path of the asset.
    pub path: String,
    /// Where the meta was, if it was moved or removed.
    pub old_meta: Option<String>,
    /// The asset's GUID. A dry run gives none for a new meta.
    pub guid: Option<AssetId>,
    /// The asset's address.
    pub address: Option<String>,
}

/// The sort of a [`SyncChange`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum SyncChangeKind {
    /// The asset got a meta and a new GUID.
    Created,
    /// The meta was moved after its asset.
    Moved,
    /// The meta of an asset that is gone was deleted.
    Removed,
}

/// A change with the asset that it is for.
type Step<'p> = (Asset<'p>, SyncChange);

/// What is out of order.
#[derive(Default)]
struct Survey<'p> {
    bare: Vec<Asset<'p>>,
    orphans: Vec<Asset<'p>>,
    /// Those whose meta spells the name in another case or composition, which only some systems accept.
    misspelt: Vec<Asset<'p>>,
}

impl Project {
    /// Writes missing metas, and moves metas after the files and folders that moved without them.
    ///
    /// It never changes the content of a meta. A file that cannot be handled, such as a read-only meta, is reported,
    /// and the rest are changed all at once or not at all.
    /// Unless the project was [opened to write](Self::open_to_write), it is first opened again in that way.
    pub fn sync(&self, options: &SyncOptions) -> Result<SyncReport> {
        if options.dry_run {
            return self.sync_where(&mut self.transaction()?, options, |_| true);
        }
        self.exclusively(|project| {
            let mut transaction = project.transaction()?;
            let mut report = project.sync_where(&mut transaction, options, |_| true)?;
            report.warnings.extend(transaction.commit("sync")?);
            report.warnings.extend(project.notices.iter().filter(|_| self.lock.is_none()).cloned());
            Ok(report)
        })
    }

    /// Adds the changes that are `allowed` to `transaction`. The caller keeps other writers out.
    pub(crate) fn sync_where(
        &self,
        transaction: &mut Transaction,
        options: &SyncOptions,
        allowed: impl Fn(&SyncChange) -> bool,
    ) -> Result<SyncReport> {
        self.require_disk()?;
        let (own, mut report) = (OwnRoots::of(self), SyncReport::default());
        let is_own_meta = |path: &str| own.hold(path) && self.layout.asset_of_meta(path).is_some();
        report.problems = self.file_problems().into_iter().filter(|it| it.path().is_some_and(is_own_meta)).collect();
        let damaged: HashSet<_> = report.problems.iter().map(Error::path).collect();
        report.warnings = self.problems().into_iter().filter(|it| !damaged.contains(&it.path())).collect();

        let mut survey = self.survey(&own);
        if !survey.orphans.is_empty() || !survey.bare.is_empty() {
            // What git has left off the disk has neither moved nor gone, and the team still needs its GUID.
            let left_out = self.left_out()?;
            survey.orphans.retain(|orphan| !left_out.contains(&orphan.path()));
            survey.bare.retain(|bare| !left_out.contains(&self.layout.meta_of(&bare.path())));
        }
        let mut steps = self.plan(survey, options, &mut report)?;
        steps.retain(|(_, change)| allowed(change));
        let changes: Vec<_> = steps.iter().map(|(_, change)| change).collect();
        report.warnings.extend([self.replaced_metas(&changes), self.paths_left_behind(&changes)].concat());
        if !options.dry_run && !steps.is_empty() {
            // First, so that a kill leaves no meta whose file the index does not know.
            report.warnings.extend(pending::save(self, &self.pending(&steps)).err());
        }
        for (asset, mut change) in steps {
            // A dry run may well be made where nothing can be written.
            let paths = std::iter::once(&change.path).chain(&change.old_meta);
            let access = paths.filter(|_| !options.dry_run).try_for_each(|path| transaction.require_access(path));
            if let Err(error) = access.and_then(|()| self.add_change(transaction, asset, &change)) {
                report.problems.push(error);
                continue;
            }
            change.guid = change.guid.filter(|_| !options.dry_run || change.kind != SyncChangeKind::Created);
            report.changes.push(change);
        }
        report.changes.sort_by(|a, b| a.path.cmp(&b.path));
        report.orphans.sort();
        report.problems.sort_by(|a, b| a.path().cmp(&b.path()));
        report.warnings.sort_by(|a, b| a.path().cmp(&b.path()));
        Ok(report)
    }

    fn survey(&self, own: &OwnRoots<'_>) -> Survey<'_> {
        let (index, mut survey) = (&self.index, Survey::default());
        for asset in self.rows() {
            let list = match (asset.file(), asset.meta_file()) {
                (Some(file), Some(meta)) if index.str(meta.name).starts_with(index.str(file.name)) => continue,
                _ if !own.hold(asset.folder()) || (self.is_unity() && is_in_bundle(asset)) => continue,
                (Some(_), Some(_)) => &mut survey.misspelt,
                (Some(_), None) if self.is_unity() && is_temporary_file(asset) => continue,
                (Some(_), None) => &mut survey.bare,
                // The walk leaves out a broken link, which may be mended.
                (None, _) if asset.guid().is_none() || self.root().join(asset.path()).symlink_metadata().is_ok() => {
                    continue;
                }
                (None, _) => &mut survey.orphans,
            };
            list.push(asset);
        }
        survey
    }

    fn plan<'p>(&'p self, survey: Survey<'p>, options: &SyncOptions, report: &mut SyncReport) -> Result<Vec<Step<'p>>> {
        let step = |kind, asset: Asset<'p>, meta: Asset<'p>| {
            let (old_meta, address) = (meta.meta_path(), meta.address().map(Into::into));
            (asset, SyncChange { kind, path: asset.path(), old_meta, guid: meta.guid(), address })
        };
        let mut steps: Vec<_> = survey.misspelt.iter().map(|&it| step(SyncChangeKind::Moved, it, it)).collect();
        let (bare, renamed) = self.with_former_metas(survey.bare);
        steps.extend(renamed);

        let mut followed = follow::follow(self, &survey.orphans, bare);
        steps.extend(followed.moved.iter().map(|&(meta, file)| step(SyncChangeKind::Moved, file, meta)));
        for (asset, doubt) in followed.undecided {
            if options.assume_new { followed.new.push(asset) } else { report.problems.push(doubt) }
        }
        let claimed: HashSet<_> = followed.moved.iter().map(|&(meta, _)| meta).collect();
        for orphan in survey.orphans.into_iter().filter(|orphan| !claimed.contains(orphan)) {
            if options.prune && (options.assume_new || !followed.contested.contains(&orphan)) {
                steps.push(step(SyncChangeKind::Removed, orphan, orphan));
            } else {
                report.orphans.extend(orphan.meta_path());
            }
        }
        for (asset, address) in first_address::assign(self, followed.new, &followed.moved, &mut report.problems) {
            let (_, change) = step(SyncChangeKind::Created, asset, asset);
            steps.push((asset, SyncChange { guid: Some(new_guid()?), address, ..change }));
        }
        Ok(steps)
    }

    /// Takes out the files whose meta still has the extension from before `meta-extension` was changed.
    fn with_former_metas<'p>(&'p self, mut bare: Vec<Asset<'p>>) -> (Vec<Asset<'p>>, Vec<Step<'p>>) {
        // Those named `.meta` are not in the index; any others look like assets.
        let is_candidate = |asset: &&Asset<'_>| asset.content() == Content::UnityText;
        let listed: HashMap<_, _> = bare
            .iter()
            .filter(is_candidate)
            .map(|it| (paths::split_extension(&it.path()).0.to_owned(), it.path()))
            .collect();
        let has_own_extension = !self.layout.rules.meta_extension.eq_ignore_ascii_case(UNITY_META);
        let former = |&asset: &Asset<'p>| {
            let path = asset.path();
            let unlisted = has_own_extension.then(|| format!("{path}.{UNITY_META}"));
            listed.get(&path).cloned().into_iter().chain(unlisted).find_map(|old| {
                let bytes = self.root().join(&old).is_file().then(|| self.read(&old).ok())??;
                butai_unity::classify(&bytes).ok().filter(|format| *format == butai_unity::Format::Meta)?;
                let guid = Some(butai_unity::claimed_guids(&bytes).first()?.0);
                let naming = butai_unity::Document::parse(bytes).ok().and_then(|it| meta::read(&old, &it).ok());
                let (kind, address) = (SyncChangeKind::Moved, naming.and_then(|naming| naming.record.address));
                Some((asset, SyncChange { kind, path: path.clone(), old_meta: Some(old), guid, address }))
            })
        };
        let steps: Vec<_> = bare.par_iter().filter(|_| !self.is_unity()).filter_map(former).collect();
        let metas = steps.iter().filter_map(|(_, change)| self.at_path(change.old_meta.as_ref()?));
        let settled: HashSet<_> = steps.iter().map(|(asset, _)| *asset).chain(metas).collect();
        bare.retain(|asset| !settled.contains(asset));
        (bare, steps)
    }

    /// What the index would know of the metas that are about to be written, and of the folders around them.
    fn pending(&self, steps: &[Step<'_>]) -> Vec<Pending> {
        let placed = || steps.iter().filter(|(_, change)| change.kind != SyncChangeKind::Removed);
        let leaving = steps.iter().filter_map(|(_, change)| self.index.file_at(change.old_meta.as_ref()?));
        let mut guids: HashMap<_, _> = leaving.map(|meta| (Asset::new(self, meta.asset), None)).collect();
        guids.extend(placed().map(|(asset, change)| (*asset, change.guid)));
        let guid = |asset: Asset<'_>| guids.get(&asset).copied().unwrap_or(asset.guid());
        let folders = guids.keys().filter_map(|asset| self.at_path(asset.folder()));
        let assets: HashSet<_> = placed().map(|(asset, _)| *asset).chain(folders).collect();
        let entry = |asset: Asset<'_>| {
            let path = asset.path();
            let trace = match asset.content() {
                Content::Folder => landmarks::children(self, &path).filter_map(guid).collect::<Landmarks>().trace(),
                _ => asset.file()?.fingerprint,
            };
            Some(Pending::new(guid(asset)?, &self.layout.meta_of(&path), trace))
        };
        assets.into_iter().filter_map(entry).collect()
    }

    fn add_change(&self, transaction: &mut Transaction, asset: Asset<'_>, change: &SyncChange) -> Result<()> {
        let (path, old) = (self.layout.meta_of(&change.path), change.old_meta.as_deref().unwrap_or_default());
        match change.kind {
            SyncChangeKind::Created => {
                let guid = change.guid.map_or_else(new_guid, Ok)?;
                let mut text = new_meta(guid, asset.content() == Content::Folder);
                if let Some(address) = &change.address {
                    let mut file = Editor::new(path.clone(), text)?;
                    meta::set_address(&mut file, asset.name(), Some(address), &[])?;
                    text = file.document().bytes().into();
                }
                transaction.create(&path, text)
            }
            SyncChangeKind::Moved => transaction.rename_meta(old, &path),
            SyncChangeKind::Removed => transaction.remove(old),
        }
    }
}

/// Recent editors import such a folder as one asset, and older ones file by file.
pub(crate) fn is_in_bundle(asset: Asset<'_>) -> bool {
    const BUNDLES: [&str; 6] = ["bundle", "framework", "xcframework", "plugin", "androidlib", "androidpack"];
    asset.folder().split('/').skip(1).any(|folder| paths::has_extension(folder, &BUNDLES))
}

/// Unity would import these, but they are gone again before anything can use them.
pub(crate) fn is_temporary_file(asset: Asset<'_>) -> bool {
    // Names with a dot count only below StreamingAssets, whose files are loaded by path.
    asset.name().starts_with('.')
        || (ignore::is_streamed(asset.folder()) && asset.folder().contains("/."))
        || (asset.content() != Content::Folder && ignore::is_temporary_file(asset.name()))
}
