//! The diff and the conflicts as one list of rows.

use std::path::PathBuf;

use butai_project::{Project, Result};
use butai_review::diff::{self, Difference, FileDiff, Kind, Span};
use butai_review::driver::{Maker, conflicted_files};
use butai_review::merge::Conflict;

use crate::look;
use crate::session::{FileId, Session, Snapshot};
use crate::ui_state::ConflictKey;

/// Where a conflict is.
#[derive(Clone)]
pub(super) enum Dispute {
    /// Between an open file's unsaved edits and the disk.
    Draft(FileId),
    /// Left by git in an open file. The choices stay in memory until it is saved.
    OpenMerge(FileId),
    /// Left by git in any other file. Each choice is written at once.
    Merge(PathBuf),
}

pub(super) enum Row {
    Remark(String),
    File {
        path: String,
        remark: String,
        can_restore: bool,
    },
    Change {
        path: String,
        change: Difference,
    },
    Disputed {
        path: String,
        dispute: Dispute,
        left: usize,
    },
    /// With its file, and the commit that made each side where git can tell.
    Conflict(Dispute, String, Conflict, [Option<Maker>; 2]),
}

pub(super) fn rows(state: &Snapshot, revision: &str, shows_noise: bool) -> Vec<Row> {
    let mut rows = conflicts(state);
    let disputed: Vec<_> = rows
        .iter()
        .filter_map(|row| if let Row::Disputed { path, .. } = row { Some(path.clone()) } else { None })
        .collect();
    match diffs(state, revision) {
        Err(error) => rows.push(Row::Remark(look::explained(&error))),
        Ok(files) => {
            for file in files.into_iter().filter(|it| !disputed.contains(&it.path)) {
                let is_unsaved = state.files.iter().any(|it| it.path == file.path && it.is_unsaved());
                let noise = (file.noise() > 0 && !shows_noise)
                    .then(|| format!("{} of save noise", look::count(file.noise(), "change")));
                let affects =
                    (!file.affects.is_empty()).then(|| format!("affects {}", look::count(file.affects.len(), "file")));
                let remarks: Vec<_> = [is_unsaved.then(|| "unsaved".to_owned()), noise, affects]
                    .into_iter()
                    .flatten()
                    .chain(file.notes.clone())
                    .collect();
                let is_new = file
                    .changes
                    .iter()
                    .any(|it| it.kind == Kind::Added && it.object.is_none() && it.property.is_none());
                rows.push(Row::File { path: file.path.clone(), remark: remarks.join("; "), can_restore: !is_new });
                rows.extend(
                    file.shown(shows_noise)
                        .map(|change| Row::Change { path: file.path.clone(), change: change.clone() }),
                );
            }
        }
    }
    rows
}

fn conflicts(state: &Snapshot) -> Vec<Row> {
    let (project, mut rows) = (state.project(), Vec::new());
    let mut add = |path: &str, dispute: Dispute, conflicts: &[Conflict]| {
        rows.push(Row::Disputed { path: path.into(), dispute: dispute.clone(), left: conflicts.len() });
        let in_git = (!conflicts.is_empty() && !matches!(dispute, Dispute::Draft(_)))
            .then(|| Session::resolution(project, &project.root().join(path)).ok())
            .flatten();
        let makers = |conflict: &Conflict| {
            let own =
                in_git.as_ref()?.conflicts().iter().find(|it| ConflictKey::of(it) == ConflictKey::of(conflict))?;
            let [ours, theirs] = in_git.as_ref()?.makers(own);
            // In a rebase, an open file calls git's theirs ours.
            Some(if own.values.ours == conflict.values.ours { [ours, theirs] } else { [theirs, ours] })
        };
        rows.extend(
            conflicts
                .iter()
                .map(|it| Row::Conflict(dispute.clone(), path.into(), it.clone(), makers(it).unwrap_or_default())),
        );
    };
    let (mut problems, mut settled_in_memory) = (Vec::new(), Vec::new());
    for (file, draft) in state.files.iter().filter_map(|file| Some((file, file.draft.as_ref()?))) {
        match draft.clash() {
            Some(clash) if clash.conflicts().is_empty() => continue,
            Some(clash) if clash.is_between_branches() => {
                add(&file.path, Dispute::OpenMerge(file.id), clash.conflicts())
            }
            Some(clash) => add(&file.path, Dispute::Draft(file.id), clash.conflicts()),
            None if draft.has_settled_markers() => add(&file.path, Dispute::OpenMerge(file.id), &[]),
            None => continue,
        }
        settled_in_memory.push(project.root().join(&file.path));
    }
    for file in conflicted_files(project.root(), true).unwrap_or_default() {
        if settled_in_memory.contains(&file) {
            continue;
        }
        match Session::resolution(project, &file) {
            Ok(resolution) => add(resolution.name(), Dispute::Merge(file), resolution.conflicts()),
            Err(error) => problems.push(Row::Remark(look::explained(&error))),
        }
    }
    rows.extend(problems);
    rows
}

/// The files that differ from `revision`, with open files as they would be saved.
fn diffs(state: &Snapshot, revision: &str) -> Result<Vec<FileDiff>> {
    let project: &Project = state.project();
    let mut files = diff::revisions(project, &Span::parse(project, &[revision.into()])?, &[])?;
    let mut unsaved = state.files.iter().filter_map(|it| it.draft.as_ref().filter(|it| it.is_unsaved())).peekable();
    if unsaved.peek().is_some() {
        let earlier = project.at_revision(revision)?;
        for draft in unsaved {
            let diff = draft.diff(project, &earlier)?;
            files.retain(|it| it.path != draft.path());
            files.extend((!diff.changes.is_empty()).then_some(diff));
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
    }
    Ok(files)
}
