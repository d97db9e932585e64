//! Finding an asset in two versions of a project, and taking back whole files.

use butai_project::{Asset, Content, ErrorKind, Gap, Project, Result};
use butai_unity::edit::adopted;

use crate::Edit;
use crate::edit::refusal;

fn follow<'p>(asset: Asset<'_>, into: &'p Project) -> Option<Asset<'p>> {
    let in_place = into.at_path(&asset.path());
    match asset.guid() {
        Some(guid) => in_place.filter(|other| other.guids().any(|own| own == guid)).or_else(|| into.asset(guid)),
        None => None,
    }
}

/// The asset that `name` means in either version: as it was, and as it is unless it has been deleted.
pub(super) fn find<'a>(
    project: &'a Project,
    earlier: &'a Project,
    name: &str,
    notes: &mut Vec<String>,
) -> Result<(Asset<'a>, Option<Asset<'a>>)> {
    // In a gap the earlier version shows the disk, and so nothing would seem to have changed.
    let unknown = |gap: &Gap| gap.error("so nothing in it can be restored");
    if let Some(gap) = earlier.gaps().iter().find(|gap| project.gap_holds(gap, name)) {
        return Err(unknown(gap));
    }
    let (old, now) = match (earlier.find(name), project.find(name)) {
        (Err(_), Err(error)) => {
            let Some(gap) = earlier.gaps().first() else { return Err(error) };
            let gap = gap.error("so the asset may have been there");
            return Err(error.with_hint(format!("{gap}; {}", gap.hint().unwrap_or_default())));
        }
        (Ok(old), Err(_)) => (old, follow(old, project)),
        (named, Ok(now)) => match (follow(now, earlier), named.ok()) {
            (Some(old), None) => (old, Some(now)),
            (Some(old), Some(named)) if named == old => (old, Some(now)),
            // The meta was lost or made anew.
            (None, Some(named)) if follow(named, project).is_none() && named.path() == now.path() => (named, Some(now)),
            (_, Some(named)) => {
                let guid = |asset: Asset<'_>| asset.guid().map_or_else(|| asset.path(), |guid| guid.to_string());
                let hint = format!("name one by its GUID: {} had that name, and {} has it", guid(named), guid(now));
                return Err(refusal(format!("`{name}` was another asset at that revision"), hint));
            }
            (None, None) => {
                let error = butai_project::Error::new(ErrorKind::NotFound, "the asset did not exist at that revision");
                return Err(error
                    .in_file(now.path(), None)
                    .with_hint("choose a later revision, or remove it with `butai rm`"));
            }
        },
    };
    notes.extend(
        now.filter(|now| now.path() != old.path())
            .map(|now| format!("{} has moved, and stays at {}", old.path(), now.path())),
    );
    Ok((old, now))
}

/// `old` with the line endings of `now`, if both are text.
pub(super) fn with_endings(old: &[u8], now: &[u8]) -> Vec<u8> {
    let has_lines = |text: &[u8]| text.contains(&b'\n') && !text.contains(&0) && str::from_utf8(text).is_ok();
    if has_lines(old) && has_lines(now) { adopted(old, old, now).into_owned() } else { old.into() }
}

pub(super) fn whole(
    project: &Project,
    old: Asset<'_>,
    now: Option<Asset<'_>>,
    is_meta: bool,
    edit: &mut Edit,
) -> Result<()> {
    let Some(now) = now else {
        let (earlier, path) = (old.project(), old.path());
        let folders =
            path.match_indices('/').map(|(at, _)| &path[..at]).filter(|folder| project.at_path(folder).is_none());
        let all = folders.filter_map(|folder| earlier.at_path(folder)).chain([old]).chain(inside(old));
        let mut missing = all.filter(|&asset| follow(asset, project).is_none());
        return missing.try_for_each(|asset| bring_back(asset, &asset.path(), edit));
    };
    let own_meta = format!("{}.{}", now.path(), project.meta_extension());
    if !is_meta {
        if now.content() == Content::Folder {
            return fill_folder(old, now, edit);
        }
        let (before, mut after) = (now.read()?, content(old, now.content())?);
        if matches!(now.content(), Content::UnityText | Content::Conflicted | Content::Text) {
            after = with_endings(&after, &before);
        }
        edit.add(now.path(), Some(before), after);
    }
    if is_meta || now.guid().is_none() || follow(old, project) == Some(now) {
        meta(old, &now.path(), edit)?;
    } else {
        edit.notes.push(format!("the GUID has changed, so the meta stays; name {own_meta} to restore it too"));
    }
    Ok(())
}

/// All that lies below `folder`.
fn inside(folder: Asset<'_>) -> impl Iterator<Item = Asset<'_>> {
    let prefix = folder.path() + "/";
    folder.project().files().filter(move |asset| asset.path().starts_with(&prefix))
}

/// Brings back the files and metas that a folder has lost. Files that are there may hold new work, and stay.
fn fill_folder(old: Asset<'_>, now: Asset<'_>, edit: &mut Edit) -> Result<()> {
    let (project, old_path, mut changed) = (now.project(), old.path(), Vec::new());
    for asset in [old].into_iter().chain(inside(old)) {
        let path = now.path() + &asset.path()[old_path.len()..];
        let Some(present) = follow(asset, project).or_else(|| project.at_path(&path)) else {
            bring_back(asset, &path, edit)?;
            continue;
        };
        if present.meta_path().is_none() {
            meta(asset, &path, edit)?;
        }
        let has_other_guid = present.guid().is_some() && present.guid() != asset.guid();
        if has_other_guid || present.size() != asset.size() || present.read().ok() != asset.read().ok() {
            changed.push(present.path());
        }
    }
    let notes = edit.notes.len();
    let inner = old.project().gaps().iter().filter(|gap| gap.path().starts_with(&format!("{old_path}/")));
    edit.notes.extend(inner.map(not_searched));
    let Some(first) = changed.first() else { return Ok(()) };
    let named = if changed.len() == 1 { first.clone() } else { format!("{first} and {} more", changed.len() - 1) };
    if edit.files().is_empty() {
        let own_meta = format!("{}.{}", now.path(), project.meta_extension());
        let hint =
            format!("name a file that has changed, such as {first}, or {own_meta} for the folder's own settings");
        let cause =
            ["this is a folder, and nothing in it is missing".into()].into_iter().chain(edit.notes.drain(notes..));
        return Err(refusal(cause.collect::<Vec<_>>().join("; but "), hint).in_file(now.path(), None));
    }
    edit.notes.push(format!("what has changed in the folder stays as it is: {named}; name a file to restore it"));
    Ok(())
}

/// The note on a gap in what was to be restored.
pub(super) fn not_searched(gap: &Gap) -> String {
    gap.error("so it was not looked at").to_string()
}

fn content(old: Asset<'_>, present: Content) -> Result<Vec<u8>> {
    if old.content() == Content::LfsPointer && present != Content::LfsPointer {
        let error =
            refusal("Git LFS has not fetched that version", "run `git lfs fetch` for that revision, and try again");
        return Err(error.in_file(old.path(), None));
    }
    old.read()
}

fn meta(old: Asset<'_>, asset_path: &str, edit: &mut Edit) -> Result<()> {
    let (Some(meta), Some(old_path)) = (old.meta()?, old.meta_path()) else { return Ok(()) };
    let path = format!("{asset_path}.{}", old_path.rsplit('.').next().unwrap_or_default());
    let before = edit.base.read(&path)?;
    let after = with_endings(meta.bytes(), before.as_deref().unwrap_or_default());
    edit.add(path, before, after);
    Ok(())
}

fn bring_back(old: Asset<'_>, path: &str, edit: &mut Edit) -> Result<()> {
    if edit.base.exists(path) {
        let hint = "move that one away with `butai mv`, and try again";
        return Err(refusal("another asset now stands where this one was", hint).in_file(path, None));
    }
    if old.content() != Content::Folder {
        edit.add(path.into(), None, content(old, Content::Unreadable)?);
    }
    meta(old, path, edit)
}
