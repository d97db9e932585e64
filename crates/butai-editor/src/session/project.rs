//! The changes that go straight to the disk: addresses, labels, moves, repairs and restoring.

use butai_project::{Asset, FixOptions, Result};
use butai_review::Edit;
use butai_review::restore::{self, Part};

use super::files::find;
use super::history::Step;
use super::{Event, Notice, Session};

impl Session {
    /// Changes an asset's address or labels.
    pub fn identify(
        &mut self,
        label: &str,
        path: &str,
        change: impl FnOnce(Asset<'_>) -> Result<Vec<String>>,
    ) -> Result<()> {
        let back = self.write(|_, project| {
            let asset = find(project, path)?;
            Edit::undoing(asset, || change(asset))
        })?;
        if !back.files().is_empty() {
            let paths: Vec<_> = back.files().iter().map(|it| it.path()).collect();
            self.tell(Notice::Done(format!("Wrote {}", paths.join(", "))));
            self.history.push(label, Step::Write(back));
        }
        Ok(())
    }

    pub fn move_asset(&mut self, from: &str, to: &str) -> Result<()> {
        if let Some(back) = self.relocate(from, to)? {
            self.history.push("Move asset", back);
        }
        Ok(())
    }

    /// Moves an asset, and gives the step that moves it back.
    pub(super) fn relocate(&mut self, from: &str, to: &str) -> Result<Option<Step>> {
        let moved = self.write(|session, project| {
            let plan = find(project, from)?.plan_move(&project.root().join(to).to_string_lossy())?;
            let leftovers = plan.carry_out()?;
            session.note_all(&plan.warnings().iter().chain(&leftovers).map(ToString::to_string).collect::<Vec<_>>());
            Ok(plan.assets().first().and_then(|it| it.to.clone()))
        })?;
        Ok(moved.map(|now| {
            self.tell(Notice::Done(format!("Moved {from} to {now}")));
            self.events.push(Event::ShowAsset(now.clone()));
            Step::Move { from: now, to: from.into() }
        }))
    }

    pub fn fix(&mut self) -> Result<()> {
        let report = self.write(|_, project| project.fix(&FixOptions::default()))?;
        self.tell(Notice::Done(format!("Made {}", crate::look::count(report.repairs.len(), "repair"))));
        Ok(())
    }

    /// In an open file this is an unsaved edit like any other.
    pub fn restore(&mut self, revision: &str, path: &str, part: Part<'_>) -> Result<()> {
        let open =
            self.files.iter().find(|it| it.path == path && it.draft.as_ref().is_some_and(|it| it.clash().is_none()));
        if let Some(id) = open.map(|it| it.id) {
            let earlier = self.source.project().at_revision(revision)?;
            if self.change(id, |draft, project| draft.restore(project, &earlier, part))? {
                self.history.push("Restore", Step::Draft(id));
            }
            return Ok(());
        }
        let edit = self.write(|_, project| {
            let edit = restore::restore(project, &project.at_revision(revision)?, path, part)?;
            edit.write().map(|()| edit)
        })?;
        self.note_all(edit.notes());
        self.tell(Notice::Done(format!("Restored in {path}")));
        if let Some(back) = edit.reversed().filter(|it| !it.files().is_empty()) {
            self.history.push("Restore", Step::Write(back));
        }
        Ok(())
    }
}
