//! A number for each asset that changes whenever any of its parts does.
//!
//! Stamps follow content, so saving a file unchanged reloads nothing, and a timestamp that is too recent to
//! trust does no harm: the index reads such a file again.

use std::fs;
use std::io::{BufRead, BufReader};

use butai_scene::AssetId;
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::reader::Sightings;
use crate::index::tables::{File, Link, NoteKind};
use crate::{Asset, AssetType, Content, LinkKind, Project, paths};

/// The id by which an instance names its source, whatever the file is called.
const PREFAB_ASSET: i64 = 100_100_000;

/// The stamp of each row of the index.
pub(super) fn of(project: &Project, sightings: &Sightings) -> Vec<u64> {
    let folders: Vec<_> =
        project.index.folders.iter().map(|it| xxh3_64(project.index.str(it.path).as_bytes())).collect();
    // The path counts, since resolved objects name the files that they come from.
    let own = |asset: Asset<'_>| {
        let Some(file) = asset.file() else { return 0 };
        let place = xxh3_64_with_seed(asset.name().as_bytes(), folders[file.folder as usize]);
        let meta = asset.meta_file();
        let meta_name = meta.map_or(0, |meta| xxh3_64(project.index.str(meta.name).as_bytes()));
        let own = mix(&[place, content(project, file), meta_name, meta.map_or(0, |meta| content(project, meta))]);
        // A model's slots refer to the materials that it finds by name.
        let is_slot = |link: &&Link| {
            link.kind() == LinkKind::Name && project.index.notes[link.via as usize].kind() == NoteKind::MaterialSlot
        };
        asset.links().iter().filter(is_slot).fold(own, |stamp, link| mix(&[stamp, xxh3_64(&link.guid)]))
    };
    let mut stamps: Vec<u64> = project.rows().map(own).collect();
    for (path, times) in sightings.surprises() {
        if let Some(asset) = project.at_path(&path) {
            stamps[asset.at as usize] = mix(&[stamps[asset.at as usize], times]);
        }
    }
    for image in project.files().filter(|_| project.config.textures.are_any()) {
        if let Some(options) = project.config.textures.options(&image.path(), project.profile()) {
            stamps[image.at as usize] = xxh3_64_with_seed(format!("{options:?}").as_bytes(), stamps[image.at as usize]);
        }
    }
    // A model takes its default material and some scripts from the render pipeline.
    let settings =
        ["GraphicsSettings", "QualitySettings"].map(|name| project.at_path(&format!("ProjectSettings/{name}.asset")));
    let packages = project.layout.declared.iter().filter(|(name, _)| name.starts_with("com.unity.render-pipelines."));
    let pipeline = settings.iter().flatten().map(|file| stamps[file.at as usize]);
    let pipeline: Vec<_> = pipeline.chain(packages.map(|(_, version)| xxh3_64(version.as_bytes()))).collect();
    for model in project.files().filter(|file| !pipeline.is_empty() && paths::has_extension(file.name(), &["fbx"])) {
        stamps[model.at as usize] = mix(&[stamps[model.at as usize], mix(&pipeline)]);
    }
    if let Ok(Some(declarations)) = project.declarations() {
        for file in project.files().filter(|file| matches!(file.asset_type(), AssetType::Scene | AssetType::Prefab)) {
            stamps[file.at as usize] = xxh3_64_with_seed(&declarations, stamps[file.at as usize]);
        }
    }
    let holders: Vec<_> =
        project.files().filter(|it| it.content() == Content::UnityText && !it.links().is_empty()).collect();
    follow_sources(&holders, &mut stamps);
    stamps
}

/// Mixes in what resolving takes from other files: prefabs and models at any depth, and the names of scripts.
fn follow_sources(holders: &[Asset<'_>], stamps: &mut [u64]) {
    let mut edges = vec![Vec::new(); holders.len()];
    // Kept apart until all are known, so that the order of the files does not matter.
    let mut leaves = vec![0; holders.len()];
    for (at, holder) in holders.iter().enumerate() {
        let is_reference = |kind| matches!(kind, LinkKind::Reference | LinkKind::Provenance);
        for link in holder.links().iter().filter(|link| link.file == holder.row().file && is_reference(link.kind())) {
            let Some(used) = holder.project().asset(AssetId::from_bytes(link.guid)) else { continue };
            let stamp = match used.asset_type() {
                AssetType::Script => xxh3_64(used.name().as_bytes()),
                AssetType::Plugin => stamps[used.at as usize],
                sort if matches!(sort, AssetType::Prefab | AssetType::Model) || link.object == PREFAB_ASSET => {
                    edges[at].extend(holders.binary_search_by_key(&used.at, |it| it.at));
                    stamps[used.at as usize]
                }
                _ => continue,
            };
            leaves[at] = mix(&[leaves[at], xxh3_64(&link.guid), stamp]);
        }
        edges[at].dedup();
    }
    let mut deep = vec![0; holders.len()];
    for group in butai_unity::strongly_connected(&edges) {
        let of_member = |&at: &usize| edges[at].iter().fold(leaves[at], |sum, &next| mix(&[sum, deep[next]]));
        let shared = group.iter().map(of_member).fold(0, u64::wrapping_add);
        group.into_iter().for_each(|at| deep[at] = shared);
    }
    for (holder, deep) in holders.iter().zip(deep) {
        stamps[holder.at as usize] = mix(&[stamps[holder.at as usize], deep]);
    }
}

fn content(project: &Project, file: &File) -> u64 {
    match (file.digest, file.stamp) {
        (0, 0) => hash_of_file(project, file).unwrap_or(0),
        (0, stamp) => stamp,
        (digest, _) => digest,
    }
}

/// For a file that the index read only in part, and whose timestamp cannot be trusted.
#[cold]
fn hash_of_file(project: &Project, file: &File) -> std::io::Result<u64> {
    let path = project.root().join(project.index.path_of(file));
    let (mut input, mut hash) = (BufReader::with_capacity(1 << 16, fs::File::open(path)?), Xxh3::new());
    while let bytes @ [_, ..] = input.fill_buf()? {
        hash.update(bytes);
        let length = bytes.len();
        input.consume(length);
    }
    Ok(hash.digest())
}

fn mix(numbers: &[u64]) -> u64 {
    xxh3_64(bytemuck::cast_slice(numbers))
}
