//! Changes by name that build on each other, and are written together or not at all.
//!
//! A [`Batch`] keeps the new content of each file in memory. A change to one hierarchy works on an `open` file, in
//! steps that are each checked by resolving the result: `create` makes objects, `graft` copies them, and
//! `hierarchy` and `overrides` have the commands. What a prefab loses is also taken from its `dependants`.
//! `replace` and `rename` rewrite many files at once.

mod create;
mod dependants;
pub(crate) mod graft;
mod hierarchy;
pub(crate) mod open;
mod overrides;
mod rename;
mod replace;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::sync::Arc;

use butai_project::{Area, Asset, AssetType, Content, Project, Result};
use butai_scene::ObjectId;
use butai_unity::{Document, Field, RawObject, Splice};
pub use hierarchy::Placement;
use open::Open;
use rayon::prelude::*;

use crate::Edit;
use crate::edit::{Attempt, in_file, refusal};
pub use crate::set::list::of_length as list_of_length;
use crate::set::{self, Setting};

/// Changes to a project, none of which is written. After an error it must be dropped.
pub struct Batch<'p> {
    base: &'p Project,
    view: View<'p>,
    /// The content of each changed file on disk, and now.
    files: BTreeMap<String, (Vec<u8>, Document)>,
    /// The files that have changed since the view was made, each with whether only values have.
    unseen: BTreeMap<String, bool>,
    notes: Vec<String>,
    renamed_paths: Vec<rename::RenamedPath>,
    renamed_fields: Vec<[String; 2]>,
    /// The objects that files have lost. A new one may get the same id.
    removed: BTreeSet<(String, ObjectId)>,
}

/// The project with the changes up to some point.
#[derive(Clone)]
enum View<'p> {
    Base(&'p Project),
    Changed(Arc<Project>),
}

impl Deref for View<'_> {
    type Target = Project;

    fn deref(&self) -> &Project {
        match self {
            Self::Base(project) => project,
            Self::Changed(project) => project,
        }
    }
}

/// An object that a change has made or moved.
#[derive(Clone, Debug)]
pub struct Made {
    /// The path of its file.
    pub path: String,
    /// Its own.
    pub object: String,
    /// Its fileID.
    pub id: String,
}

/// New content for a file, or for a meta.
struct Rewrite {
    path: String,
    before: Vec<u8>,
    after: Document,
    /// How many places have changed.
    count: usize,
}

impl<'p> Batch<'p> {
    /// A batch with no changes.
    pub fn new(project: &'p Project) -> Self {
        let (files, unseen, notes, renamed_paths, renamed_fields, removed) = Default::default();
        Self { base: project, view: View::Base(project), files, unseen, notes, renamed_paths, renamed_fields, removed }
    }

    /// Checks what only the whole batch can decide, and gives its files.
    pub fn finish(mut self) -> Result<Edit> {
        self.require_paths_followed()?;
        let mut edit = Edit::new(self.base)?;
        self.files.into_iter().for_each(|(path, (before, now))| edit.add(path, Some(before), now.into_bytes()));
        self.notes.dedup();
        edit.notes = self.notes;
        Ok(edit)
    }

    /// Like [`set::set`].
    pub fn set(
        &mut self,
        asset: &str,
        object: &str,
        property: &str,
        value: &str,
        options: &set::Options,
    ) -> Result<Setting> {
        let view = self.view_for(asset, true)?;
        let asset = view.find_or_named(asset)?;
        let setting = set::set_in(asset, self.unsaved(asset), object, property, value, options)?;
        for file in setting.edit.files() {
            let (path, before) = (file.path(), file.before().unwrap_or_default());
            let after = in_file(path, || Ok(Document::parse_with(file.after(), view.limits())?))?;
            self.put(path, before.into(), after, !property.ends_with(butai_unity::schema::field::NAME));
        }
        self.notes.extend_from_slice(setting.edit.notes());
        Ok(setting)
    }

    /// Whether a change so far has removed this written object of the file at `path`.
    pub fn has_removed(&self, path: &str, id: ObjectId) -> bool {
        self.removed.contains(&(path.into(), id))
    }

    fn edit(&self) -> Result<Edit> {
        let mut edit = Edit::new(self.base)?;
        self.files
            .iter()
            .for_each(|(path, (before, now))| edit.add(path.clone(), Some(before.clone()), now.bytes().into()));
        Ok(edit)
    }

    fn put(&mut self, path: &str, before: Vec<u8>, after: Document, is_values: bool) {
        let before = self.files.remove(path).map_or(before, |(on_disk, _)| on_disk);
        self.files.insert(path.into(), (before, after));
        *self.unseen.entry(path.into()).or_insert(true) &= is_values;
    }

    fn unsaved(&self, asset: Asset<'_>) -> Option<&Document> {
        self.files.get(&asset.path()).map(|(_, now)| now)
    }

    /// The project with all the changes so far.
    fn view(&mut self) -> Result<View<'p>> {
        self.base.progress().require_wanted()?;
        if !self.unseen.is_empty() {
            self.view = View::Changed(self.view.with_changes(&self.edit()?.to_transaction()?)?.into());
            self.unseen.clear();
        }
        Ok(self.view.clone())
    }

    /// A view that will do for a change to one asset. Making one lists the whole project, so it is put off while
    /// the changes are only to that hierarchy itself or, for a change of values, to values that it does not inherit.
    fn view_for(&mut self, asset: &str, is_values: bool) -> Result<View<'p>> {
        self.base.progress().require_wanted()?;
        let asset = self.view.find_or_named(asset)?;
        if asset.area() == Area::PackageCache {
            let hint = "embed the package, or make a variant of the prefab";
            return Err(refusal("this belongs to a downloaded package", hint).in_file(asset.path(), None));
        }
        let (own, meta) = (asset.path(), asset.meta_path());
        let inherited = std::cell::LazyCell::new(|| asset.all_dependencies());
        let is_inherited = |path: &str| {
            self.unseen.contains_key(&own)
                || inherited.iter().any(|used| used.asset.is_some_and(|it| it.path() == path))
        };
        let matters = |(path, &has_only_values): (&String, &bool)| match self.view.at_path(path) {
            _ if Some(path) == meta.as_ref() => true,
            _ if *path == own => !is_hierarchy(asset),
            Some(other) if other.path() != *path => true,
            Some(other) if other.asset_type() == AssetType::Scene => false,
            _ => !(is_values && has_only_values) || is_inherited(path),
        };
        if self.unseen.iter().any(matters) { self.view() } else { Ok(self.view.clone()) }
    }

    /// Does `work` on one of Unity's text files.
    fn change<T>(
        &mut self,
        asset: &str,
        work: impl FnOnce(&mut Open<'_>, &mut Vec<String>) -> Attempt<T>,
    ) -> Result<T> {
        let view = self.view_for(asset, false)?;
        let asset = view.find_or_named(asset)?;
        let mut file = Open::new(asset, self.unsaved(asset))?;
        let (path, before) = (asset.path(), file.document.bytes().to_vec());
        let ids: Vec<_> = file.document.objects().map(RawObject::id).collect();
        let result = in_file(&path, || work(&mut file, &mut self.notes))?;
        self.removed
            .extend(ids.into_iter().filter(|&id| file.document.object(id).is_none()).map(|id| (path.clone(), id)));
        if file.document.bytes() != before {
            self.put(&path, before, Arc::unwrap_or_clone(file.document), false);
        }
        Ok(result)
    }

    /// Takes the new content of files, and says how many places have changed.
    fn take(&mut self, rewrites: Vec<Rewrite>) -> usize {
        let count = rewrites.iter().map(|rewrite| rewrite.count).sum();
        rewrites.into_iter().for_each(|rewrite| self.put(&rewrite.path, rewrite.before, rewrite.after, false));
        count
    }

    /// Says which files a change to the whole project could not look into.
    fn note_unread<'a>(&mut self, files: impl IntoIterator<Item = Asset<'a>>) {
        let is_unread = |file: &Asset<'_>| {
            is_hierarchy(*file)
                && file.area() != Area::PackageCache
                && !matches!(file.content(), Content::UnityText | Content::Empty)
        };
        let unread: Vec<_> = files.into_iter().filter(is_unread).map(Asset::path).collect();
        if !unread.is_empty() {
            self.notes.push(format!("{} cannot be read as Unity's text, and stayed the same", listed(&unread)));
        }
    }
}

fn is_hierarchy(asset: Asset<'_>) -> bool {
    matches!(asset.asset_type(), AssetType::Scene | AssetType::Prefab)
}

/// Whether it is in Unity's text format, and the team's to change.
fn is_editable(file: &Asset<'_>) -> bool {
    file.content() == Content::UnityText && file.area() != Area::PackageCache
}

/// The first few, and how many more there are.
fn listed(names: &[String]) -> String {
    const SHOWN: usize = 3;
    match names.split_at_checked(SHOWN) {
        Some((first, rest)) if rest.len() > 1 => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

fn has(bytes: &[u8], needle: &str) -> bool {
    memchr::memmem::find(bytes, needle.as_bytes()).is_some()
}

impl Rewrite {
    fn new(path: String, document: Document, splices: Vec<Splice>) -> Attempt<Option<Self>> {
        let count = splices.len();
        let after = (count > 0).then(|| document.edited(splices)).transpose()?;
        Ok(after.map(|after| Self { path, before: document.into_bytes(), after, count }))
    }
}

/// The edits that `edit` gives for each object of `file` that `may_change`.
fn edits_in(
    file: &Document,
    may_change: impl Fn(RawObject<'_>) -> bool,
    mut edit: impl FnMut(RawObject<'_>, Field<'_>) -> Attempt<Vec<Splice>>,
) -> Attempt<Vec<Splice>> {
    let mut splices = Vec::new();
    for object in file.objects().filter(|&object| may_change(object)) {
        splices.extend(edit(object, object.parse()?.root())?);
    }
    Ok(splices)
}

/// Rewrites, on all cores, each of `files` whose bytes `may_change`.
fn rewrite_all(
    files: &[Asset<'_>],
    may_change: impl Fn(&[u8]) -> bool + Sync,
    edit: impl Fn(Asset<'_>, &Document) -> Attempt<Vec<Splice>> + Sync,
) -> Result<Vec<Rewrite>> {
    files.first().inspect(|file| file.project().progress().begin("rewriting", files.len()));
    let rewrite = |&file: &Asset<'_>| {
        file.project().progress().step()?;
        let Some(bytes) = Some(file.read()?).filter(|bytes| may_change(bytes)) else { return Ok(None) };
        in_file(&file.path(), || {
            let document = Document::parse_with(bytes, file.project().limits())?;
            let splices = edit(file, &document)?;
            Rewrite::new(file.path(), document, splices)
        })
    };
    // The first error by path is told, whichever thread is first.
    files.par_iter().map(rewrite).collect::<Vec<_>>().into_iter().filter_map(Result::transpose).collect()
}

/// The same for the meta of one asset.
fn rewrite_meta(
    asset: Asset<'_>,
    edit: impl FnMut(RawObject<'_>, Field<'_>) -> Attempt<Vec<Splice>>,
) -> Result<Option<Rewrite>> {
    let Some((meta, path)) = asset.meta()?.zip(asset.meta_path()) else { return Ok(None) };
    in_file(&path, || {
        let splices = edits_in(&meta, |_| true, edit)?;
        Rewrite::new(path.clone(), meta, splices)
    })
}
