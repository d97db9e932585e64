//! Planning a copy: new GUIDs, and references inside the copy that lead to the copy.

use butai_scene::AssetId;
use foldhash::HashMap;

use super::destination::{self, Destination};
use super::{Operation, Plan, Source, addresses, tree};
use crate::identity::{first_address, is_reserved, meta, new_guid};
use crate::ignore::SIDECAR;
use crate::index::tables::NoteKind;
use crate::transaction::overlay::Kind;
use crate::{Area, Asset, Content, Error, Project, Result, paths};

/// Each old GUID's successor.
type Renewed = HashMap<AssetId, AssetId>;

impl<'p> Asset<'p> {
    /// Works out a copy of this file or folder, with new GUIDs and without the originals' addresses.
    ///
    /// References between the copied files lead to the copies; those to other assets stay. `destination` is as
    /// for [`plan_move`](Self::plan_move).
    pub fn plan_copy(self, destination: &str) -> Result<Plan<'p>> {
        Plan::of_copy(self.project, &[self], Destination::Any(destination))
    }
}

impl Project {
    /// Like [`Asset::plan_copy`], for several `sources` whose copies go into one folder and refer to each other.
    #[doc(hidden)]
    pub fn plan_copy_into<'p>(&'p self, sources: &[Asset<'p>], folder: &str) -> Result<Plan<'p>> {
        Plan::of_copy(self, sources, Destination::Folder(folder))
    }
}

impl<'p> Plan<'p> {
    fn of_copy(project: &'p Project, sources: &[Asset<'p>], destination: Destination<'_>) -> Result<Self> {
        project.require_present()?;
        let mut settings = sources.iter().copied().filter(|source| source.area() == Area::Settings);
        settings.try_for_each(destination::require_changeable)?;
        let mut plan = Self::towards(project, Operation::Copy, sources, destination)?;
        plan.rename_main_objects()?;
        plan.relink()?;
        plan.keep_addresses()?;
        let (sources, mut files) = (plan.sources.clone(), Vec::new());
        for source in &sources {
            files.extend(plan.list_copied(source)?);
        }

        let (mut own, mut shared) = (HashMap::<_, Renewed>::default(), Renewed::default());
        for (path, _) in files.iter().filter(|(path, _)| project.layout.asset_of_meta(path).is_some()) {
            let asset = project.at_path(path);
            for (old, _) in butai_unity::claimed_guids(&plan.read(path)?) {
                let new = new_guid()?;
                own.entry(path).or_default().insert(old, new);
                // Of two files with one GUID, references mean the one that answers to it.
                if !is_reserved(old) && project.asset(old).is_none_or(|holder| Some(holder) == asset) {
                    shared.insert(old, new);
                }
            }
        }
        for planned in &mut plan.assets {
            let renewed = project.at_path(&planned.from).and_then(|asset| own.get(&asset.meta_path()?));
            planned.guid = planned.guid.and_then(|old| renewed?.get(&old).copied());
        }
        for (path, copy) in &files {
            let new = |old: AssetId| own.get(path).and_then(|own| own.get(&old)).or(shared.get(&old)).copied();
            match plan.changed_copy(path, new)? {
                Some(bytes) => plan.transaction.copy_edited(path, copy, bytes)?,
                None => plan.transaction.copy(path, copy)?,
            }
        }
        sources.iter().for_each(|source| plan.warn_of_copies(&source.assets));
        Ok(plan.sorted())
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.project.read(path).map_err(|error| Error::io(path, &error))
    }

    /// Plans the folders, and lists the files with the paths of their copies.
    fn list_copied(&mut self, source: &Source<'_>) -> Result<Vec<(String, String)>> {
        let (project, mut files) = (self.project, Vec::new());
        for entry in tree::entries(source.asset, true)? {
            let (path, copy) = (&entry.path, self.after(&entry.path));
            if entry.kind == Kind::Folder || project.index.folder(path).is_some() {
                self.transaction.create_folder(&copy)?;
            } else if !project.is_file(path) {
                self.warn(path, "this is no regular file, and is not copied", "copy it yourself if it is needed");
            } else if project.index.file_at(path).is_none() || project.at_path(path).is_some() {
                // What is left out is a meta without a file, whose GUID may well be in use elsewhere.
                files.push((entry.path, copy));
            }
        }
        let with_copy = |sidecar: String| (sidecar.clone(), tree::sidecar_beside(&source.to, &sidecar));
        files.extend(tree::sidecars(source.asset).into_iter().map(with_copy));
        // Such a sidecar holds nothing but an address.
        files.retain(|(path, _)| project.is_unity() || !paths::has_extension(path, &[SIDECAR]));
        Ok(files)
    }

    /// The content of the copy of the file at `path`, unless it is the same.
    fn changed_copy(&mut self, path: &str, new: impl Fn(AssetId) -> Option<AssetId>) -> Result<Option<Vec<u8>>> {
        let (project, index) = (self.project, &self.project.index);
        let listed = index.file_at(path);
        let size = project.files.overlay().size(project.root(), path).map_err(|error| Error::io(path, &error))?;
        let is_meta = project.layout.asset_of_meta(path).is_some();
        let may_be_text = listed.map_or(project.limits().check_size(size).is_ok(), |file| {
            matches!(file.content(), Content::UnityText | Content::Conflicted | Content::Text)
        });
        let relinked = self.relinked.remove(path);
        if !may_be_text && !is_meta && relinked.is_none() {
            return Ok(None);
        }
        let original = self.read(path)?;
        if listed.is_none() && original.contains(&0) {
            return Ok(None);
        }
        let mut bytes = remapped(relinked.as_ref().unwrap_or(&original), |old| new(old).filter(|_| !is_reserved(old)));
        if is_meta {
            bytes = reclaimed(&bytes, |old| new(old).filter(|_| is_reserved(old)));
        }
        let notes = listed.map_or(&[][..], |file| &index.notes[file.notes.rows()]);
        if is_meta {
            let has_address = project.at_path(path).is_some_and(|asset| asset.address().is_some());
            let address = self.address_of_copy(path);
            if !project.is_unity() && (has_address || address.is_some()) {
                bytes = meta::readdressed(path, bytes, address.as_deref())?;
            }
        } else if notes.iter().any(|note| note.kind() == NoteKind::Address) {
            bytes = addresses::emptied_group(&bytes).map_err(|error| Error::unreadable(path, &error))?;
            let hint = "give the copies addresses of their own with `butai address`";
            self.warn(&self.after(path), "the copy of this Addressables group has no entries", hint);
        }
        Ok((bytes != original).then_some(bytes))
    }

    /// Only the top of a copy can have a new name, and so a new `@` address.
    fn address_of_copy(&mut self, meta: &str) -> Option<String> {
        let original = self.project.at_path(meta).filter(|asset| self.by_path.contains_key(&asset.path()))?;
        let to = self.after(&original.path());
        first_address::of_copy(original, paths::split(&to).1).unwrap_or_else(|error| {
            self.warn(&to, error.cause(), "the copy gets no address; give it one with `butai address`");
            None
        })
    }

    fn warn_of_copies(&mut self, assets: &[Asset<'_>]) {
        for asset in assets {
            let copy = self.after(&asset.path());
            if asset.is_opaque() && self.assets.len() > 1 {
                let cause = "the references in this file cannot be read, so they still lead to the originals";
                let hint = match asset.content() {
                    Content::UnityBinary => "reassign them in Unity, or set Asset Serialization to Force Text first",
                    Content::LfsPointer => "run `git lfs pull` before copying",
                    _ => "reassign them in the copy",
                };
                self.warn(&copy, cause, hint);
            }
        }
        let is_assembly = |asset: &&Asset<'_>| {
            self.project.index.notes_of(asset.row().file).iter().any(|note| note.kind() == NoteKind::Assembly)
        };
        if let Some(first) = assets.iter().find(is_assembly) {
            let cause = "a copied assembly definition has the name of its original";
            self.warn(&self.after(&first.path()), cause, "rename each one in the copy, or Unity cannot compile");
        }
    }
}

/// Like [`remapped`] for a meta's own GUID alone. Elsewhere in it, a reserved GUID means nothing or a built-in asset.
pub(crate) fn reclaimed(meta: &[u8], new: impl Fn(AssetId) -> Option<AssetId>) -> Vec<u8> {
    let lines = meta.split_inclusive(|&byte| byte == b'\n');
    let is_claim = |line: &[u8]| !butai_unity::claimed_guids(line).is_empty();
    lines.flat_map(|line| if is_claim(line) { remapped(line, &new) } else { line.into() }).collect()
}

/// `text` with each GUID replaced for which `new` gives another, in the form in which it is written.
pub(crate) fn remapped(text: &[u8], new: impl Fn(AssetId) -> Option<AssetId>) -> Vec<u8> {
    let mut found = Vec::new();
    butai_unity::scan_mentions(text, |mention| found.extend(new(mention.asset).map(|guid| (mention.span, guid))));
    found.sort_by_key(|(span, _)| span.start);
    let (mut bytes, mut copied) = (Vec::with_capacity(text.len()), 0);
    for (span, guid) in found {
        let Some(kept) = text.get(copied..span.start) else { continue };
        bytes.extend_from_slice(kept);
        let old = &text[span.clone()];
        bytes.extend(match AssetId::from_hex(old) {
            Some(_) if old.iter().any(u8::is_ascii_uppercase) => guid.to_string().to_ascii_uppercase().into_bytes(),
            Some(_) => guid.to_string().into_bytes(),
            None => as_four_numbers(old, guid),
        });
        copied = span.end;
    }
    bytes.extend_from_slice(&text[copied..]);
    bytes
}

/// A subscene's `x`, `y`, `z` and `w`, each of which holds eight digits of the GUID in reverse.
fn as_four_numbers(old: &[u8], guid: AssetId) -> Vec<u8> {
    let bytes = guid.to_bytes().map(|byte| byte.rotate_left(4));
    let mut numbers = bytes.as_chunks().0.iter().map(|&part| u32::from_le_bytes(part).to_string());
    let runs = old.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let number_for =
        |run: &[u8]| run[0].is_ascii_digit().then(|| numbers.next()).flatten().map_or(run.into(), Vec::from);
    runs.flat_map(number_for).collect()
}
