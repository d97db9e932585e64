//! Pairing files with their metas, and giving the assets their GUIDs, addresses and labels.

use butai_scene::{AssetId, fold_name};
use butai_unity::addressables;
use bytemuck::Zeroable;
use foldhash::HashMap;
use rayon::prelude::*;

use super::tables::{AssetRow, Claim, Content, Index, NONE, NoteKind, Run, order};
use super::{landmarks, naming};
use crate::layout::Layout;
use crate::paths;

pub(super) fn derive(index: &mut Index, layout: &Layout) {
    for folder in 0..index.folders.len() {
        pair(index, layout, folder);
    }
    let mut claims = Vec::with_capacity(index.assets.len());
    for (asset, row) in (0..).zip(&index.assets) {
        // A package's path may sort first, but the project's own asset is the one that is meant.
        let folder = index.folder_of(&index.files[row.any_file() as usize]);
        let remoteness = (layout.is_unity && folder.starts_with("Library/"), folder.starts_with(".."));
        let rank = |nth: usize| (row.file == NONE, nth > 0, remoteness);
        let claim = |(nth, guid): (usize, AssetId)| (order(guid.to_bytes()), rank(nth), asset);
        claims.extend(index.guids_of(asset).enumerate().map(claim));
    }
    claims.par_sort_unstable();
    index.claims = claims.into_iter().map(|(guid, _, asset)| Claim { guid: guid.to_be_bytes(), asset }).collect();
    if layout.is_unity {
        name(index)
    } else {
        naming::derive(index)
    }
    landmarks::derive(index);
}

fn pair(index: &mut Index, layout: &Layout, folder: usize) {
    let rows = index.folders[folder].files.rows();
    let named_by = |index: &'_ Index, row: usize| {
        let file = &index.files[row];
        layout.asset_of_meta(index.str(file.name)).filter(|_| file.content() != Content::Folder).map(str::len)
    };
    let (mut strays, first) = (Vec::new(), index.assets.len());
    for row in rows.clone() {
        let Some(length) = named_by(index, row) else {
            index.files[row].asset = index.assets.len() as u32;
            index.assets.push(AssetRow { file: row as u32, meta: NONE, ..AssetRow::zeroed() });
            continue;
        };
        // A file sorts before its meta, and nearly always right before it.
        let (name, before) = (&index.str(index.files[row].name)[..length], &index.files[rows.start..row]);
        let own = before
            .last()
            .filter(|file| index.str(file.name) == name)
            .or_else(|| before.binary_search_by(|file| index.str(file.name).cmp(name)).ok().map(|at| &before[at]));
        match own.map(|file| file.asset).filter(|&asset| asset != NONE && index.assets[asset as usize].meta == NONE) {
            Some(asset) => join(index, asset, row),
            None => strays.push((row, fold_name(name))),
        }
    }
    if strays.is_empty() {
        return;
    }
    // Windows and macOS pair names that differ in case or composition, so Unity there does too.
    let bare = (first as u32..).zip(&index.assets[first..]).filter(|(_, asset)| asset.meta == NONE);
    let mut bare: HashMap<_, _> =
        bare.map(|(at, asset)| (fold_name(index.str(index.files[asset.file as usize].name)), at)).collect();
    for (row, name) in strays {
        let asset = bare.remove(&name).unwrap_or_else(|| {
            index.assets.push(AssetRow { file: NONE, meta: NONE, ..AssetRow::zeroed() });
            index.assets.len() as u32 - 1
        });
        join(index, asset, row);
    }
}

fn join(index: &mut Index, asset: u32, meta: usize) {
    index.assets[asset as usize].meta = meta as u32;
    index.files[meta].asset = asset;
    if let Some(file) = index.file(index.assets[asset as usize].file) {
        index.files[meta].fingerprint = file.fingerprint;
    }
}

/// An address on a folder reaches the files below it that have none of their own, as in Addressables.
fn name(index: &mut Index) {
    let mut labels: HashMap<u32, Vec<Run>> = HashMap::default();
    let mut folders = Vec::new();
    for row in 0..index.notes.len() {
        let note = index.notes[row];
        if !matches!(note.kind(), NoteKind::Address | NoteKind::Label) {
            continue;
        }
        let Some(&Claim { asset, .. }) = index.claims_to(AssetId::from_bytes(note.guid)).first() else { continue };
        let AssetRow { address, file, .. } = index.assets[asset as usize];
        if note.kind() == NoteKind::Label {
            labels.entry(asset).or_default().push(note.text);
        } else if address.rows().is_empty() {
            index.assets[asset as usize].address = note.text;
            folders.extend(
                index.file(file).filter(|it| it.content() == Content::Folder).map(|it| (index.path_of(it), asset)),
            );
        }
    }
    // The innermost folder wins.
    folders.sort_by(|a, b| b.cmp(a));
    for (path, folder) in folders {
        for asset in index.assets_below(&path).collect::<Vec<_>>() {
            let AssetRow { address, file, .. } = index.assets[asset as usize];
            let Some(file) = index.file(file).filter(|it| it.content() != Content::Folder && address.rows().is_empty())
            else {
                continue;
            };
            let own = index.path_of(file);
            let inner = paths::below(&own, &path).unwrap_or(&own);
            if addressables::exclusion(inner).is_some() {
                continue;
            }
            let address = paths::join(index.str(index.assets[folder as usize].address), inner);
            index.assets[asset as usize].address = index.intern(&address);
            let inherited = labels.get(&folder).cloned().unwrap_or_default();
            labels.entry(asset).or_default().extend(inherited);
        }
    }
    let mut labels: Vec<_> = labels.into_iter().collect();
    labels.sort_unstable_by_key(|(asset, _)| *asset);
    for (asset, mut own) in labels {
        own.sort_by_key(|&label| index.str(label));
        own.dedup_by_key(|label| index.str(*label));
        index.assets[asset as usize].labels = Run::new(index.labels.len()..index.labels.len() + own.len());
        index.labels.extend(own);
    }
}
