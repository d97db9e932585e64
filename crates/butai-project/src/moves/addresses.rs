//! Addresses that come from an Addressables group, where those of a folder's files follow from their paths.

use std::collections::BTreeMap;

use butai_scene::AssetId;
use butai_unity::addressables::{self, ADDRESS, ENTRIES, GUID};
use butai_unity::edit::{self, Map, Value};
use butai_unity::{Document, Field, ReadError, Splice};

use super::{Breakage, Operation, Plan, Rewrite};
use crate::identity::entries::{self, Entry};
use crate::{Content, Error, ErrorKind, Project, Result, paths};

/// The first entry of each asset, by its path.
fn by_path(project: &Project) -> BTreeMap<String, Entry<'_>> {
    let mut by_path = BTreeMap::new();
    for (asset, entry) in entries::all(project).filter_map(|entry| Some((project.asset(entry.guid)?, entry))) {
        by_path.entry(asset.path()).or_insert(entry);
    }
    by_path
}

/// The entry of the nearest folder above `path`, and the address that it gives to that.
fn inherited<'a, 'p>(path: &str, entry_at: impl Fn(&str) -> Option<&'a Entry<'p>>) -> Option<(&'a Entry<'p>, String)> {
    let (at, entry) = path.rmatch_indices('/').find_map(|(at, _)| Some((at, entry_at(&path[..at])?)))?;
    addressables::exclusion(&path[at..]).is_none().then(|| (entry, [entry.address, &path[at..]].concat()))
}

impl Plan<'_> {
    /// Gives an entry of its own to each moved file whose address would otherwise change with its path, and
    /// refuses a place at which a file would get the address of another, or one that Addressables rejects.
    pub(super) fn keep_addresses(&mut self) -> Result<()> {
        let (entries, is_move) = (by_path(self.project), self.operation == Operation::Move);
        let entry_after = |path: &str| match self.source_arriving_at(path) {
            Some(source) if paths::below(path, &source.to).is_some() => {
                entries.get(&paths::rebase(path, &source.to, &source.from)).filter(|_| is_move)
            }
            _ => entries.get(path),
        };
        let holders: BTreeMap<_, _> = entries.iter().rev().map(|(path, entry)| (entry.address, path)).collect();
        let (mut pins, mut warnings) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for asset in self.all_assets().into_iter().filter(|_| !entries.is_empty()) {
            let (path, Some(guid)) = (asset.path(), asset.guid()) else { continue };
            let after = self.after(&path);
            let exclusion = entries::exclusion(self.project, &after);
            if let Some(entry) = entries.get(&path).filter(|_| is_move) {
                if let Some(what) = exclusion.filter(|_| entries::exclusion(self.project, &path).is_none()) {
                    warnings.push((after, entry.address.to_owned(), format!("Addressables does not take {what}")));
                }
                continue;
            }
            if asset.content() == Content::Folder {
                continue;
            }
            let new = inherited(&after, entry_after).map(|(_, address)| address);
            if let Some((folder, old)) = inherited(&path, |path| entries.get(path)).filter(|_| is_move) {
                let obstacle = match exclusion {
                    _ if new.as_ref() == Some(&old) => continue,
                    Some(what) => format!("Addressables does not take {what}"),
                    None if addressables::rejects(&old) => addressables::REJECTION.into(),
                    None => {
                        pins.entry(folder.group.path()).or_default().push((folder, guid, old, path));
                        continue;
                    }
                };
                warnings.push((after.clone(), old, obstacle));
            }
            let Some(new) = new else { continue };
            let refusal = match holders.get(&*new) {
                Some(holder) => {
                    Error::new(ErrorKind::Refused, format!("here it would get the address `{new}`, which {holder} has"))
                }
                None if addressables::rejects(&new) => entries::refusal(&new),
                None => continue,
            };
            return Err(refusal.in_file(after, None).with_hint("choose another name"));
        }
        for (path, address, obstacle) in warnings {
            self.warn(&path, format!("it loses the address `{address}`: {obstacle}"), "change what loads it by that");
        }
        for (group, pins) in &pins {
            let additions: Vec<_> =
                pins.iter().map(|(folder, guid, address, _)| (folder.guid, *guid, &**address)).collect();
            let result = self.edit(group, |bytes| add_entries(bytes, &additions).map_err(|error| error.to_string()))?;
            for (folder, _, address, target) in pins {
                match &result {
                    Ok(()) => {
                        let (file, line) = (self.after(group), folder.line);
                        self.rewrites.push(Rewrite { file, line, old: String::new(), new: address.clone() });
                    }
                    Err(why) => {
                        let (file, line) = (group.clone(), Some(folder.line));
                        self.breakages.push(Breakage { file, line, target: target.clone(), detail: why.clone() });
                    }
                }
            }
        }
        Ok(())
    }
}

/// The `group` with the edit that `change` makes of each list of entries.
fn edit_lists(
    group: &[u8],
    change: impl Fn(Field<'_>) -> Result<Option<Splice>, ReadError>,
) -> Result<Vec<u8>, ReadError> {
    let (mut group, mut splices) = (Document::parse(group)?, Vec::new());
    for object in group.objects() {
        if let Some(list) = object.parse()?.get(ENTRIES) {
            splices.extend(change(list)?);
        }
    }
    group.apply(splices)?;
    Ok(group.into_bytes())
}

/// Each addition is a folder's GUID, a file's, and an address. The new entry is a copy of the folder's, so it has
/// the same labels and whatever other fields this version of Addressables writes.
fn add_entries(group: &[u8], additions: &[(AssetId, AssetId, &str)]) -> Result<Vec<u8>, ReadError> {
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    additions.iter().for_each(|&(folder, file, address)| by_folder.entry(folder).or_default().push((file, address)));
    edit_lists(group, |list| {
        let mut entries = Vec::new();
        for entry in list.children() {
            let files = entry.field(GUID).and_then(|guid| by_folder.get(&guid.parse()?));
            for &(file, address) in files.into_iter().flatten() {
                let fields = entry.children().map(|field| match field.key().unwrap_or_default() {
                    key if key == GUID => (key, Value::from(file)),
                    key if key == ADDRESS => (key, address.into()),
                    key => (key, field.into()),
                });
                entries.push(edit::Entry::item(Map::from_iter(fields)));
            }
            entries.push(entry.into());
        }
        list.set_entries(entries)
    })
}

/// The group with no entries, since an asset is in one group and an address has one asset.
pub(super) fn emptied_group(group: &[u8]) -> Result<Vec<u8>, ReadError> {
    edit_lists(group, |list| list.retain(|_| false))
}
