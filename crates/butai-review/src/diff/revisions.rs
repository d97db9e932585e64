//! Comparing a project at two revisions, or at one and on disk.

use std::collections::BTreeMap;

use butai_project::{
    Asset, AssetType, ChangedFiles, CheckReport, Content, Error, ErrorKind, Gap, Git, Project, Result,
};
use foldhash::HashSet;
use rayon::prelude::*;

use super::file::{self, Version};
use super::naming::World;
use super::{Difference, FileDiff, Kind, affected};
use crate::{Edit, EditedFile};

/// The live link keeps a copy of what it saves there, which would tell each change a second time.
const LINK_RECORDS: &str = "_linked/.link/";

/// The two states that are compared.
#[derive(Clone, Eq, Debug)]
pub struct Span {
    old: String,
    /// The revision whose tree that is, for messages.
    old_name: String,
    /// None for the working tree.
    new: Option<String>,
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        (&self.old, &self.new) == (&other.old, &other.new)
    }
}

impl Span {
    /// Reads revisions as `git diff` does: none, `A`, `A B`, `A..B`, or `A...B` for what `B` did since the two
    /// parted. With none, `HEAD` is compared with the working tree.
    pub fn parse(project: &Project, words: &[String]) -> Result<Self> {
        let git = project.git_for_revisions()?;
        let or_head = |name: &str| if name.is_empty() { "HEAD".to_owned() } else { name.to_owned() };
        let (old, new) = match words {
            [] => (git.head_tree()?, None),
            [range] if let Some((a, b)) = range.split_once("...") => {
                let (a, b) = (or_head(a), or_head(b));
                git.tree_of(&a).and(git.tree_of(&b))?;
                let base = git.text(["merge-base", "--end-of-options", &a, &b]).map_err(|_| {
                    Error::new(ErrorKind::Invalid, format!("`{a}` and `{b}` have no common ancestor"))
                        .with_hint("in a shallow clone, fetch more history")
                })?;
                (base, Some(b))
            }
            [range] if let Some((a, b)) = range.split_once("..") => (or_head(a), Some(or_head(b))),
            [old] => (old.clone(), None),
            [old, new] => (old.clone(), Some(new.clone())),
            _ => {
                let error = Error::new(ErrorKind::Invalid, "at most two revisions can be compared");
                return Err(error.with_hint("put `--` before paths"));
            }
        };
        let (tree, new) = (git.tree_of(&old)?, new.map(|it| git.tree_of(&it)).transpose()?);
        Ok(Self { old: tree, old_name: if words.is_empty() { head_name(&git, old) } else { old }, new })
    }

    /// From `revision`, or else `HEAD`, to what git would commit now.
    #[doc(hidden)]
    pub fn staged(project: &Project, revision: Option<&str>) -> Result<Self> {
        let git = project.git_for_revisions()?;
        let old = revision.map_or_else(|| git.head_tree(), |name| git.tree_of(name))?;
        let old_name = revision.map_or_else(|| head_name(&git, old.clone()), Into::into);
        Ok(Self { old, old_name, new: Some(git.staged_tree()?) })
    }

    /// The findings of `check` that the new end has, and the old one lacks.
    #[doc(hidden)]
    pub fn check(&self, project: &Project) -> Result<CheckReport> {
        match &self.new {
            Some(new) => project.check_between(&self.old_name, new),
            None => project.check_since(&self.old_name),
        }
    }

    /// `project` as it is at the old end, and at the new one.
    pub fn projects(&self, project: &Project) -> Result<[Project; 2]> {
        let at_new = || self.new.as_deref().map_or_else(|| project.reopen(), |it| project.at_revision(it));
        let (old, new) = rayon::join(|| project.at_revision(&self.old), at_new);
        Ok([old?, new?])
    }
}

/// Before the first commit there is only the empty `tree`.
fn head_name(git: &Git, tree: String) -> String {
    if git.tree_of("HEAD").is_ok() { "HEAD".into() } else { tree }
}

/// A file's old and new path.
type Paths<'a> = [Option<&'a str>; 2];

/// Every file of `project` that differs over `span`, sorted by path. Any `paths` narrow that down to files
/// and folders, each named by a path, a glob, a GUID or an address. A submodule's files are compared at the
/// commits that the revisions record.
pub fn revisions(project: &Project, span: &Span, paths: &[String]) -> Result<Vec<FileDiff>> {
    revisions_with_gaps(project, span, paths).map(|(files, _)| files)
}

/// What an edit that is not yet written would change in each of its files.
#[doc(hidden)]
pub fn edit(project: &Project, edit: &Edit) -> Result<Vec<FileDiff>> {
    let changed = project.with_changes(&edit.to_transaction()?)?;
    let worlds = [project, &changed].map(World::of);
    let may_inherit = edit.files().iter().any(|file| source_at(project, file.path()).is_some());
    let compare = |edited: &EditedFile| {
        let (path, mut file) = (edited.path(), FileDiff { path: edited.path().into(), ..FileDiff::default() });
        let version = |side: usize, bytes: &[u8]| Version { world: &worlds[side], path, bytes: bytes.into() };
        file::compare(
            [version(0, edited.before().unwrap_or_default()), version(1, edited.after())],
            may_inherit,
            &mut file,
        );
        (source_at(project, path).and_then(Asset::guid), file)
    };
    Ok(affected::with_affects(edit.files().par_iter().map(compare).collect(), [project, &changed], &worlds[1]))
}

/// Like [`revisions`], with the parts that could not be compared and that no file's note tells of.
#[doc(hidden)]
pub fn revisions_with_gaps(project: &Project, span: &Span, paths: &[String]) -> Result<(Vec<FileDiff>, Vec<Gap>)> {
    let changed = project.changed_files(&span.old, span.new.as_deref())?;
    let files = compare_all(project, span, paths, &changed)?;
    let is_asked = |gap: &Gap| {
        paths.is_empty()
            || paths.iter().any(|typed| {
                typed.contains(['*', '?']) || project.gap_holds(gap, typed) || project.path_test(typed)(gap.path())
            })
    };
    let is_untold = |gap: &&Gap| {
        is_asked(gap) && files.iter().all(|file| !file.notes.contains(&note(gap)) || file.path != gap.path())
    };
    let gaps = changed.gaps().iter().filter(is_untold).cloned().collect();
    Ok((files, gaps))
}

fn note(gap: &Gap) -> String {
    let error = gap.error("so not all of its changes are shown");
    format!("{}; {}", error.cause(), error.hint().unwrap_or_default())
}

fn compare_all(project: &Project, span: &Span, paths: &[String], changed: &ChangedFiles<'_>) -> Result<Vec<FileDiff>> {
    if changed.paths(0).chain(changed.paths(1)).next().is_none() {
        return Ok(Vec::new());
    }
    let at_new =
        || span.new.as_deref().map_or_else(|| changed.whole_work_tree(), |new| project.at_revision(new).map(Some));
    let (old, new) = rayon::join(|| project.at_revision(&span.old), at_new);
    let (old, new) = (old?, new?);
    let projects = [&old, new.as_ref().unwrap_or(project)];
    let worlds = projects.map(World::of);
    let may_inherit =
        [0, 1].into_iter().any(|side| changed.paths(side).any(|path| source_at(projects[side], path).is_some()));

    let tests: Vec<_> = paths.iter().map(|typed| project.path_test(typed)).collect();
    let mut pairs = pair_up(changed, projects);
    pairs.retain(|pair| tests.is_empty() || pair.iter().flatten().any(|path| tests.iter().any(|test| test(path))));
    pairs.retain(|pair| !pair.iter().flatten().all(|path| path.contains(LINK_RECORDS)));
    let listed: HashSet<_> = pairs.iter().map(|pair| pair.map(|path| path.map(String::from))).collect();

    let compare = |pair: &Paths<'_>| {
        let mut file = FileDiff { path: pair[1].or(pair[0]).unwrap_or_default().into(), ..FileDiff::default() };
        // A meta that comes, goes or moves with its asset is not worth a line of its own.
        let owners =
            [0, 1].map(|side| pair[side].map(|path| projects[side].at_path(path).map_or(path.into(), Asset::path)));
        let is_passenger = owners.each_ref().map(Option::as_deref) != *pair && listed.contains(&owners);
        file.changes.extend(journey(*pair).filter(|_| !is_passenger));
        let commits = [0, 1].map(|side| changed.commit(side, pair[side]?));
        if commits != [None; 2] {
            file.changes = vec![submodule(journey(*pair).unwrap_or_default(), commits)];
            file.notes.extend(changed.gaps().iter().filter(|gap| gap.path() == file.path).map(note));
        } else if let [Some(old), Some(new)] = *pair {
            let folder = |side: usize, meta| projects[side].at_path(meta).filter(|it| it.content() == Content::Folder);
            let folders = folder(0, old).zip(folder(1, new)).filter(|_| old != new);
            file.moved_folder = folders.map(|(old, new)| [old.path(), new.path()]);
            let read = |side: usize, path| {
                Ok::<_, Error>(Version { world: &worlds[side], path, bytes: changed.read(side, path)? })
            };
            match read(0, old).and_then(|old| Ok([old, read(1, new)?])) {
                Ok(versions) => file::compare(versions, may_inherit, &mut file),
                Err(error) => {
                    file.changes.push(Difference { detail: Some(error.cause().into()), ..Difference::default() })
                }
            }
        }

        match *pair {
            [None, Some(path)] if !is_passenger && commits == [None; 2] => {
                let contents = added_contents(path, projects[1], changed, &worlds);
                file.changes.first_mut().into_iter().zip([contents]).for_each(|(added, it)| added.contents = it);
            }
            [Some(path), None] if !is_passenger => file.still_used_by = remaining_users(path, projects),
            _ => {}
        }
        let source = pair[0].and_then(|path| source_at(projects[0], path)?.guid());
        (!file.changes.is_empty() || !file.notes.is_empty()).then_some((source, file))
    };
    let progress = project.progress();
    progress.begin("comparing", pairs.len());
    let files = pairs.par_iter().filter(|_| progress.step().is_ok()).filter_map(compare).collect();
    progress.require_wanted()?;
    let mut files = affected::with_affects(files, projects, &worlds[1]);
    progress.require_wanted()?;
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

/// The objects of a new file in Unity's text, or else the import settings of a new asset.
fn added_contents(
    path: &str,
    project: &Project,
    changed: &ChangedFiles<'_>,
    worlds: &[World<'_>; 2],
) -> Vec<super::Content> {
    let Some(asset) = project.at_path(path).filter(|asset| asset.path() == path) else { return Vec::new() };
    let path = if asset.content() == Content::UnityText { Some(path.into()) } else { asset.meta_path() };
    let version =
        path.as_deref().and_then(|path| Some(Version { world: &worlds[1], path, bytes: changed.read(1, path).ok()? }));
    version.map(|version| file::contents_of(version, &worlds[0])).unwrap_or_default()
}

/// The files that use the asset which was at `path`, if no asset has its GUID now.
fn remaining_users(path: &str, [old, new]: [&Project; 2]) -> Vec<String> {
    let gone = old.at_path(path).and_then(Asset::guid).filter(|&guid| new.asset(guid).is_none());
    let mut users: Vec<_> = new.users_of(gone).into_iter().map(Asset::path).collect();
    users.sort();
    users
}

/// The prefab or model whose instances depend on the file at `path`. A model's meta says how it is imported.
fn source_at<'p>(project: &'p Project, path: &str) -> Option<Asset<'p>> {
    let is_source = |it: &Asset<'_>| match it.asset_type() {
        AssetType::Prefab => it.path() == path,
        other => other == AssetType::Model,
    };
    project.at_path(path).filter(is_source)
}

/// Pairs files by GUID where an asset has moved, and else by path.
fn pair_up<'c>(changed: &'c ChangedFiles<'_>, [old, new]: [&Project; 2]) -> Vec<Paths<'c>> {
    let mut free: BTreeMap<_, _> = changed.paths(1).map(|path| (path, path)).collect();
    let destination = |path: &str| {
        let asset = old.at_path(path)?;
        let guid = asset.guid().filter(|&guid| new.at_path(path).is_none_or(|now| now.guid() != Some(guid)))?;
        let is_meta = asset.path() != path;
        let mut places = new.holders(guid).filter(|it| is_meta || it.content() != Content::Folder);
        places.find_map(|it| if is_meta { it.meta_path() } else { Some(it.path()) }.filter(|it| changed.has(1, it)))
    };
    let mut pairs: Vec<_> =
        changed.paths(0).map(|path| [Some(path), destination(path).and_then(|it| free.remove(it.as_str()))]).collect();
    for [old, new] in &mut pairs {
        *new = new.or_else(|| free.remove((*old)?));
    }
    pairs.extend(free.into_values().map(|path| [None, Some(path)]));
    pairs
}

/// Adds to the change of a submodule's folder the commits that it is at.
fn submodule(change: Difference, commits: [Option<&str>; 2]) -> Difference {
    let short: Vec<_> = commits.into_iter().flatten().map(|commit| commit.get(..7).unwrap_or(commit)).collect();
    Difference { detail: Some(format!("submodule at {}", short.join(" → "))), ..change }
}

/// How a file came, went or moved.
pub(crate) fn journey(pair: Paths<'_>) -> Option<Difference> {
    let kind = match pair {
        [None, _] => Kind::Added,
        [_, None] => Kind::Removed,
        [old, new] if old == new => return None,
        [Some(old), Some(new)] if old.rsplit_once('/').map(|it| it.0) == new.rsplit_once('/').map(|it| it.0) => {
            Kind::Renamed
        }
        _ => Kind::Moved,
    };
    let [old, new] = pair.map(|path| path.map(String::from));
    Some(Difference { kind, old, new, ..Difference::default() })
}
