//! Faults of identity, which the index alone shows: metas, GUIDs, addresses and names.

use butai_scene::{AssetId, fold_name};
use foldhash::HashMap;

use super::finding::listed;
use super::{Finding, Rule, Severity};
use crate::find::same_text;
use crate::identity::{is_in_bundle, is_litter};
use crate::index::tables::{Note, NoteKind};
use crate::{Area, Asset, Content, LinkKind, Project};

pub(super) fn findings(project: &Project) -> Vec<Finding> {
    let mut findings = Vec::new();
    for asset in project.rows() {
        match (asset.file(), asset.meta_file()) {
            (Some(_), None) if needs_meta(asset) && !(project.is_unity() && is_litter(asset)) => {
                findings.push(missing_meta(asset))
            }
            (None, Some(_)) if needs_meta(asset) => findings.push(orphan_meta(asset)),
            (Some(_), Some(meta)) => {
                let named = project.layout.asset_of_meta(project.index.str(meta.name)).unwrap_or_default();
                findings.extend((!same_text(named, asset.name()) && is_own(asset)).then(|| misnamed_meta(asset)));
                findings.extend((asset.guids().count() > 1 && is_own(asset)).then(|| two_guids(asset)));
            }
            _ => {}
        }
    }
    duplicate_guids(project, &mut findings);
    duplicate_addresses(project, &mut findings);
    case_conflicts(project, &mut findings);
    findings
}

/// Whether the team can change it.
pub(super) fn is_own(asset: Asset<'_>) -> bool {
    asset.area() != Area::PackageCache
}

fn is_bundled(asset: Asset<'_>) -> bool {
    asset.project().is_unity() && is_in_bundle(asset)
}

fn needs_meta(asset: Asset<'_>) -> bool {
    matches!(asset.area(), Area::Assets | Area::Package) && !is_bundled(asset)
}

/// Whether an orphan meta is that of a folder. Old editors did not say so.
pub(super) fn is_folder(orphan: Asset<'_>) -> bool {
    let text = orphan.meta_path().and_then(|path| orphan.project().read(&path).ok()).unwrap_or_default();
    let holds = |part: &str| memchr::memmem::find(&text, part.as_bytes()).is_some();
    holds("folderAsset: yes") || (orphan.project().is_unity() && !orphan.name().contains('.') && !holds("Importer:"))
}

/// Each GUID that several files have, with those files.
pub(super) fn shared_guids(project: &Project) -> impl Iterator<Item = (AssetId, Vec<Asset<'_>>)> {
    let shared = project.index.claims.chunk_by(|a, b| a.guid == b.guid).filter(|claims| claims.len() > 1);
    let guids = shared.map(|claims| AssetId::from_bytes(claims[0].guid));
    let holders = |guid| project.holders(guid).filter(|it| !is_bundled(*it)).collect::<Vec<_>>();
    guids.map(move |guid| (guid, holders(guid))).filter(|(_, holders)| holders.len() > 1)
}

/// The other assets that would notice if `guid` stopped leading to `holder`.
pub(super) fn users_of(guid: AssetId, holder: Asset<'_>) -> impl Iterator<Item = Asset<'_>> {
    let links = holder.project().index.links_to(guid);
    let by_guid = links.filter(|link| !matches!(link.kind(), LinkKind::Name | LinkKind::Folder));
    by_guid.map(move |link| Asset::new(holder.project(), link.asset)).filter(move |&user| user != holder)
}

fn notes(asset: Asset<'_>, kind: NoteKind) -> impl Iterator<Item = &Note> {
    asset.project().index.notes_of(asset.row().meta).iter().filter(move |note| note.kind() == kind)
}

fn missing_meta(asset: Asset<'_>) -> Finding {
    let index = &asset.project().index;
    let has_files =
        || index.assets_below(&asset.path()).any(|it| Asset::new(asset.project(), it).content() != Content::Folder);
    let (severity, message) = match asset.content() {
        Content::Folder if has_files() => (Severity::Warning, "the folder has no meta"),
        Content::Folder => (Severity::Note, "the folder is empty, and has no meta"),
        _ => (Severity::Error, "the file has no meta, so it has no GUID that others can rely on"),
    };
    Finding::new(Rule::MissingMeta, severity, message, "commit the meta if one exists, or run `butai check --fix`")
        .in_asset(asset)
}

fn orphan_meta(asset: Asset<'_>) -> Finding {
    let (severity, message, hint) = match is_folder(asset) {
        true => (
            Severity::Note,
            "the meta has no folder",
            "git keeps no empty folders; put a file into it, or delete the meta",
        ),
        false => {
            (Severity::Warning, "the meta has no file", "commit the file if it exists, or run `butai check --fix`")
        }
    };
    let message = match asset.address().filter(|address| asset.project().addressed(address).next().is_none()) {
        Some(address) => format!("{message}, so the address `{address}` leads nowhere"),
        None => message.into(),
    };
    Finding::new(Rule::OrphanMeta, severity, message, hint).in_meta(asset)
}

fn misnamed_meta(asset: Asset<'_>) -> Finding {
    let message = format!("the meta's name differs in case from {}, so Linux does not pair them", asset.name());
    let hint = format!("rename it with `git mv` to {}", asset.project().layout.meta_of(asset.name()));
    Finding::new(Rule::CaseConflict, Severity::Warning, message, hint).in_meta(asset)
}

fn two_guids(asset: Asset<'_>) -> Finding {
    let described = asset.guids().map(|guid| match listed(users_of(guid, asset).map(Asset::path)) {
        users if users.is_empty() => format!("{guid}, which nothing uses"),
        users => format!("{guid}, used by {users}"),
    });
    let guids = described.collect::<Vec<_>>().join("; and ");
    let (rule, message) = match asset.meta_file().map(|meta| meta.content()) {
        Some(Content::Conflicted) => {
            (Rule::ConflictMarkers, format!("the meta holds conflict markers and two GUIDs: {guids}"))
        }
        _ => (Rule::AmbiguousGuid, format!("the meta has two GUIDs: {guids}")),
    };
    let hint = "keep one, and change what uses the other; `butai check --fix` does it if only one is in use";
    let line = notes(asset, NoteKind::Problem).next().map_or(0, |note| note.line);
    Finding::new(rule, Severity::Error, message, hint).in_meta(asset).on_line(line)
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

fn duplicate_guids(project: &Project, findings: &mut Vec<Finding>) {
    let mut copies: HashMap<_, Vec<_>> = HashMap::default();
    for (guid, holders) in shared_guids(project) {
        let folders = holders[1..].iter().flat_map(|&copy| copied_folders(holders[0], copy));
        copies.entry(listed(folders)).or_default().push((guid, holders));
    }
    for (folders, shared) in copies {
        let cause = (shared.len() > 1).then(|| format!("{folders} have {} GUIDs in common", shared.len()));
        for (guid, holders) in shared {
            let message = format!("the GUID {guid} belongs to {}", listed(holders.iter().map(|it| it.path())));
            let hint = "run `butai check --fix` to give each copy a GUID of its own";
            findings.extend(holders.into_iter().filter(|it| is_own(*it)).map(|asset| {
                let line = notes(asset, NoteKind::Claim).find(|it| it.guid == guid.to_bytes()).map_or(0, |it| it.line);
                let finding = Finding::new(Rule::DuplicateGuid, Severity::Error, &message, hint);
                Finding { cause: cause.clone(), ..finding.in_meta(asset).on_line(line).about(Some(guid)).keyed(guid) }
            }));
        }
    }
}

fn duplicate_addresses(project: &Project, findings: &mut Vec<Finding>) {
    let (index, sets) = (&project.index, project.duplicate_addresses());
    // In a Unity project an address is written in a group.
    let mut entries = HashMap::default();
    for file in index.files.iter().filter(|_| !sets.is_empty()) {
        let notes = index.notes[file.notes.rows()].iter().filter(|note| note.kind() == NoteKind::Address);
        entries.extend(notes.map(|note| (AssetId::from_bytes(note.guid), (file, note.line))));
    }
    // Addressables lets one address stand for several assets, to be loaded together or told apart by type.
    let severity = if project.is_unity() { Severity::Warning } else { Severity::Error };
    for holders in sets {
        let address = holders[0].address().unwrap_or_default();
        let message = format!("the address `{address}` belongs to {}", listed(holders.iter().map(|it| it.path())));
        // A meta that was copied brings its address along, and one repair mends both.
        let is_copy = holders.iter().all(|it| it.guid() == holders[0].guid());
        let hint = match is_copy {
            true => "run `butai check --fix`, which leaves each address with the original",
            false => "give one another with `butai address`",
        };
        let cause = is_copy.then(|| "copies have the addresses of their originals".into());
        let finding = Finding { cause, ..Finding::new(Rule::DuplicateAddress, severity, message, hint) };
        findings.extend(holders.into_iter().map(|holder| {
            let finding = finding.clone().in_meta(holder).keyed(address);
            match holder.guid().and_then(|guid| entries.get(&guid)) {
                Some(&(group, line)) => Finding { path: index.path_of(group), ..finding.on_line(line) },
                None => finding.on_line(notes(holder, NoteKind::OwnAddress).next().map_or(0, |note| note.line)),
            }
        }));
    }
}

fn case_conflicts(project: &Project, findings: &mut Vec<Finding>) {
    let files: Vec<_> = project.files().collect();
    for folder in files.chunk_by(|a, b| a.file().map(|it| it.folder) == b.file().map(|it| it.folder)) {
        let mut names: Vec<_> = folder.iter().map(|&asset| (fold_name(asset.name()), asset)).collect();
        names.sort_by(|a, b| a.0.cmp(&b.0));
        for alike in names.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1 && is_own(alike[0].1)) {
            let names = listed(alike.iter().map(|(_, asset)| asset.name().into()));
            let message = format!("{names} differ only in case, so Windows and macOS can hold just one");
            let finding = Finding::new(Rule::CaseConflict, Severity::Error, message, "rename one with `butai mv`");
            findings.extend(alike.iter().map(|&(_, asset)| finding.clone().in_asset(asset)));
        }
    }
}
