//! What the rules on metas and GUIDs, and their repairs, ask of the index.

use butai_scene::AssetId;

use crate::identity::{is_in_bundle, is_reserved};
use crate::index::tables::{Note, NoteKind};
use crate::layout::MANIFESTS;
use crate::{Area, Asset, LinkKind, Project};

/// Whether the team can change it.
pub(super) fn is_own(asset: Asset<'_>) -> bool {
    asset.area() != Area::PackageCache
}

fn is_bundled(asset: Asset<'_>) -> bool {
    asset.project().is_unity() && is_in_bundle(asset)
}

pub(super) fn needs_meta(asset: Asset<'_>) -> bool {
    matches!(asset.area(), Area::Assets | Area::Package) && !is_bundled(asset)
}

/// Whether git has the file at `path`, and has left it off the disk. If git fails, the command warns of that.
pub(super) fn is_left_out(project: &Project, path: &str) -> bool {
    project.left_out().is_ok_and(|paths| paths.contains(path))
}

/// Whether an orphan meta is that of a folder. Old editors did not say so.
pub(super) fn is_folder(orphan: Asset<'_>) -> bool {
    let text = orphan.meta_path().and_then(|path| orphan.project().read(&path).ok()).unwrap_or_default();
    let holds = |part: &str| memchr::memmem::find(&text, part.as_bytes()).is_some();
    holds("folderAsset: yes") || (orphan.project().is_unity() && !orphan.name().contains('.') && !holds("Importer:"))
}

/// Each GUID that several files have, with those files. A reserved one belongs to none of them.
pub(super) fn shared_guids(project: &Project) -> impl Iterator<Item = (AssetId, Vec<Asset<'_>>)> {
    let shared = project.index.claims.chunk_by(|a, b| a.guid == b.guid).filter(|claims| claims.len() > 1);
    let guids = shared.map(|claims| AssetId::from_bytes(claims[0].guid)).filter(|&guid| !is_reserved(guid));
    let counts = |&asset: &Asset<'_>| !is_bundled(asset) && !is_leftover(asset);
    let holders = move |guid| project.holders(guid).filter(counts).collect::<Vec<_>>();
    guids.map(move |guid| (guid, holders(guid))).filter(|(_, holders)| holders.len() > 1)
}

/// Whether it lies in a download that the project no longer uses. Only a lock file lists all that it does use.
fn is_leftover(asset: Asset<'_>) -> bool {
    let project = asset.project();
    asset.area() == Area::PackageCache
        && asset.package().is_some_and(|package| !project.layout.declared.contains_key(package))
        && project.is_file(MANIFESTS[0])
}

/// The line on which the asset's meta states `guid`, or 0.
pub(super) fn claim_line(asset: Asset<'_>, guid: AssetId) -> u32 {
    notes(asset, NoteKind::Claim).find(|note| note.guid == guid.to_bytes()).map_or(0, |note| note.line)
}

/// The other assets that would notice if `guid` stopped leading to `holder`.
pub(super) fn users_of(guid: AssetId, holder: Asset<'_>) -> impl Iterator<Item = Asset<'_>> {
    let links = holder.project().index.links_to(guid);
    let by_guid = links.filter(|link| !matches!(link.kind(), LinkKind::Name | LinkKind::Folder));
    by_guid.map(move |link| Asset::new(holder.project(), link.asset)).filter(move |&user| user != holder)
}

/// What the index noted in the asset's meta.
pub(super) fn notes(asset: Asset<'_>, kind: NoteKind) -> impl Iterator<Item = &Note> {
    asset.project().index.notes_of(asset.row().meta).iter().filter(move |note| note.kind() == kind)
}

/// The folders at which the paths of an asset and its copy start to agree, or else the two paths.
pub(super) fn copied_folders(original: Asset<'_>, copy: Asset<'_>) -> [String; 2] {
    let whole = [original.path(), copy.path()];
    let [mut from, mut to] = whole.each_ref().map(String::as_str);
    while let (Some((above_from, a)), Some((above_to, b))) = (from.rsplit_once('/'), to.rsplit_once('/'))
        && a == b
    {
        (from, to) = (above_from, above_to);
    }
    [from.into(), to.into()]
}
