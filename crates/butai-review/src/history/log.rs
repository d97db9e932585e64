//! The commits that changed an asset, an object or a value, each with its part of the diff.

use butai_edit::value_at;
use butai_project::{Asset, Commit, Project, Result, Timeline};
use butai_scene::{Located, PropertyPath};
use butai_unity::{Resolved, Sources};
use rayon::prelude::*;

use super::fingerprint::Subject;
use super::{Discoveries, sources, until_complete};
use crate::diff::file::{Version, compare_resolved};
use crate::diff::naming::{Names, World};
use crate::diff::revisions::journey;
use crate::diff::{Difference, FileDiff, Kind};

/// So many commits are compared at once. A limit on the entries is looked at in between.
const BATCH: usize = 32;

/// One commit, with what it did.
#[derive(Debug)]
pub struct Entry {
    /// The commit.
    pub commit: Commit,
    /// Its changes, under the path that the asset had then.
    pub file: FileDiff,
}

struct Walk<'a, 'p> {
    project: &'p Project,
    timeline: &'a Timeline<'p>,
    subject: Option<&'a Subject>,
    /// The value's name, as `set` takes it.
    property: Option<&'a str>,
    discoveries: &'a Discoveries,
}

fn overlap(a: &str, b: &str) -> bool {
    let is_within = |inner: &str, outer| {
        inner.strip_prefix(outer).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    is_within(a, b) || is_within(b, a)
}

impl Walk<'_, '_> {
    /// What the commit at `at` changed since `parent`.
    fn changes(&self, parent: Option<usize>, at: usize) -> FileDiff {
        let commits = [parent, Some(at)].map(|commit| commit.map(|commit| self.timeline.at(commit)));
        let guid = self.timeline.at(at).subject();
        let paths = commits.map(|commit| commit?.path(guid));
        let mut file =
            FileDiff { path: paths[1].clone().or(paths[0].clone()).unwrap_or_default(), ..FileDiff::default() };
        let moved = journey(paths.each_ref().map(Option::as_deref)).filter(|_| paths != [None, None]);
        let worlds =
            commits.each_ref().map(|commit| commit.as_ref().map(|commit| World::with_sources(self.project, commit)));
        let version = |side: usize, is_meta: bool| {
            let (commit, path) = (commits[side]?, paths[side].as_deref()?);
            let bytes = if is_meta { commit.read_meta(guid)? } else { commit.read(guid).ok()? };
            Some(Version { world: worlds[side].as_ref()?, path, bytes })
        };
        let resolve = |side: usize| {
            let Version { world, path, bytes } = version(side, false)?;
            world.resolver.resolve(path, Some(guid), bytes).ok().map(Box::new)
        };
        let ids = commits.map(|commit| commit.map(|commit| commit.versions(guid)).unwrap_or_default());
        let has_prefabs = self.timeline.at(at).others().next().is_some();
        let sides = match (paths.iter().all(Option::is_some), ids[0][0] != ids[1][0] || has_prefabs) {
            (true, true) if let [Some(old), Some(new)] = [0, 1].map(|side| version(side, false)) => {
                let sides = compare_resolved([old, new], false, &mut file);
                file.changes.retain(|change| change.object.is_some() || ids[0][0] != ids[1][0]);
                sides
            }
            (false, _) => [0, 1].map(resolve),
            _ => [None, None],
        };
        for (commit, side) in
            [parent, Some(at)].into_iter().zip(&sides).filter_map(|(commit, side)| commit.zip(side.as_ref()))
        {
            self.discoveries.note(self.timeline, commit, sources(side, self.subject.map(|subject| subject.id)));
        }
        match (
            self.subject,
            [0, 1].map(|side| version(side, true).filter(|_| self.subject.is_none() && ids[0][1] != ids[1][1])),
        ) {
            (Some(subject), _) => self.narrow(subject, &sides, worlds.each_ref().map(Option::as_ref), &mut file),
            (None, [Some(old), Some(new)]) => drop(compare_resolved([old, new], false, &mut file)),
            (None, _) => {}
        }
        file.changes.splice(..0, moved.filter(|_| self.subject.is_none()));
        file.notes.clear();
        file
    }

    /// Keeps the changes of `subject`, and tells of its coming or going even if that was part of a larger one.
    fn narrow(
        &self,
        subject: &Subject,
        sides: &[Option<Box<Resolved>>; 2],
        worlds: [Option<&World<'_>>; 2],
        file: &mut FileDiff,
    ) {
        let objects = sides.each_ref().map(|side| side.as_ref()?.scene().get(subject.id));
        let value = |object| value_at(self.project, object, self.property?);
        let places: Vec<_> = objects.iter().filter_map(|object| Some(value((*object)?)?.0.to_string())).collect();
        let is_about_value = |change: &Difference| {
            let mut spellings = [&change.property_path, &change.property].into_iter().flatten();
            self.property.is_none_or(|name| {
                spellings.any(|path| overlap(path, name) || places.iter().any(|place| overlap(path, place)))
            })
        };
        // A version that cannot be read is told as a change of the whole file.
        let is_opaque = |change: &Difference| change.object.is_none() && sides.iter().any(Option::is_none);
        let is_meant = |change: &Difference| {
            change.subject.iter().take(1 + usize::from(self.property.is_none())).any(|id| *id == subject.id)
        };
        if file.changes.iter().any(is_opaque) {
            return file.changes.retain(is_opaque);
        }
        let (side, kind) = match objects {
            [None, Some(_)] => (1, Kind::Added),
            [Some(_), None] => (0, Kind::Removed),
            _ => return file.changes.retain(|change| is_meant(change) && is_about_value(change)),
        };
        let told = |(object, world): (Located<'_>, &World<'_>)| {
            let names = Names::new(world, sides[side].as_deref());
            let own = self.property.and_then(|name| Some((name.to_owned(), value_at(self.project, object, name)?)));
            let (property, path, shown) =
                own.map_or((None, None, None), |(name, (path, value)): (_, (PropertyPath, _))| {
                    (Some(name), Some(path.to_string()), Some(names.value(value, true)))
                });
            let (old, new) = if side == 0 { (shown, None) } else { (None, shown) };
            Difference { kind, property, property_path: path, old, new, ..names.subject(object) }
        };
        file.changes = objects[side].zip(worlds[side]).map(told).into_iter().collect();
    }

    fn entries(&self, most: usize) -> Result<Vec<Entry>> {
        let (commits, progress) = (self.timeline.commits(), self.project.progress());
        let fingerprints: Vec<_> = commits.iter().map(|_| std::sync::OnceLock::new()).collect();
        let fingerprint = |at: usize| {
            self.subject.map(|subject| {
                *fingerprints[at].get_or_init(|| subject.fingerprint(self.project, self.timeline.at(at)).0)
            })
        };
        let entry = |at: usize| {
            progress.step()?;
            let parents = &commits[at].parents;
            if parents.iter().any(|&parent| fingerprint(at).is_some_and(|own| Some(own) == fingerprint(parent))) {
                return Ok(None);
            }
            let mut file = self.changes(parents.first().copied(), at);
            // A merge has done only what none of its parents had.
            for &other in parents.iter().skip(1) {
                let since_other = self.changes(Some(other), at).changes;
                let key = |change: &Difference| (change.id.clone(), change.property.clone(), change.new.clone());
                file.changes.retain(|change| since_other.iter().any(|same| key(same) == key(change)));
            }
            let is_told = file.shown(false).next().is_some();
            Ok(is_told.then(|| Entry { commit: commits[at].clone(), file }))
        };
        progress.begin("reading history", commits.len());
        let mut entries = Vec::new();
        for first in (0..commits.len()).step_by(BATCH) {
            if entries.len() < most {
                let batch = (first..commits.len().min(first + BATCH)).into_par_iter().map(entry);
                entries.extend(batch.collect::<Result<Vec<_>>>()?.into_iter().flatten());
            }
        }
        entries.truncate(most);
        Ok(entries)
    }
}

/// Up to `most` commits that changed `asset`, newest first. They may be narrowed down to an object of its present
/// `file`, and to the value with a name that [`value_at`] takes. Save noise alone makes no entry.
pub fn log(
    asset: Asset<'_>,
    file: Option<&Resolved>,
    object: Option<Located<'_>>,
    property: Option<&str>,
    most: usize,
) -> Result<Vec<Entry>> {
    let project = asset.project();
    let path = object.zip(property).and_then(|(object, name)| value_at(project, object, name)).map(|(path, _)| path);
    let subject = object.map(|object| Subject::new(project, object, path.as_ref()));
    let prefabs = file.map(|file| sources(file, subject.as_ref().map(|subject| subject.id))).unwrap_or_default();
    until_complete(asset.timeline(prefabs)?, |timeline, discoveries| {
        Walk { project, timeline, subject: subject.as_ref(), property, discoveries }.entries(most)
    })
}
