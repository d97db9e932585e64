//! What a sync cannot mend, and warns of.

use super::history::History;
use super::{SyncChange, SyncChangeKind};
use crate::embedded::StrayPath;
use crate::{Error, ErrorKind, Project, paths};

impl Project {
    /// Warns where a new meta takes the place of one that was deleted, perhaps by accident.
    pub(super) fn replaced_metas(&self, changes: &[&SyncChange]) -> Vec<Error> {
        let created = changes.iter().filter(|change| change.kind == SyncChangeKind::Created);
        let metas: Vec<_> = created.map(|change| self.layout.meta_of(&change.path)).collect();
        let Some(git) = (!metas.is_empty()).then(|| History::of(self)).flatten() else { return Vec::new() };
        let warn = |meta: &String| {
            Error::new(ErrorKind::Invalid, "this meta was deleted, and the new one has another GUID")
                .in_file(meta, None)
                .with_hint("to keep the old GUID and all that uses it, take the meta back with `git restore`")
        };
        git.tracked(&metas).into_iter().map(warn).collect()
    }

    /// Warns of the embedded paths that a move has cut. They are not rewritten, since `sync` touches only metas.
    pub(super) fn paths_left_behind(&self, changes: &[&SyncChange]) -> Vec<Error> {
        let moved = changes.iter().filter(|change| change.kind == SyncChangeKind::Moved);
        let moves: Vec<_> =
            moved.filter_map(|it| Some((self.layout.asset_of_meta(it.old_meta.as_ref()?)?, &it.path))).collect();
        if moves.is_empty() {
            return Vec::new();
        }
        let warn = |stray: StrayPath<'_>| {
            let ends = [stray.place(), stray.user.path()];
            let covers = |folder: &str| ends.iter().any(|end| paths::below(end, folder).is_some());
            let (old, new) = moves.iter().find(|(old, new)| old != new && (covers(old) || covers(new)))?;
            let cause = format!("the embedded path `{}` leads nowhere, now that {old} is {new}", stray.path);
            let hint = "correct the path, or move the file back; `butai mv` takes care of such paths";
            Some(Error::new(ErrorKind::Invalid, cause).in_file(stray.user.path(), stray.line).with_hint(hint))
        };
        let strays = self.stray_paths().into_iter().filter(|it| it.other_case.is_none());
        strays.filter(|it| !(it.is_optional && self.is_unity())).filter_map(warn).collect()
    }
}
