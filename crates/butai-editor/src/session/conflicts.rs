//! Choosing sides. Each choice is a step to undo until its file is marked as merged.

use std::path::Path;
use std::sync::Arc;

use butai_project::{Error, Project, Result};
use butai_review::assets::FileChanges;
use butai_review::draft::{Applied, Draft};
use butai_review::driver::Resolution;
use butai_review::merge::{self, Conflict, Side};

use super::history::Step;
use super::{FileId, Session};

const LABEL: &str = "Choose a side";

/// From the project's root.
fn name(project: &Project, file: &Path) -> String {
    file.strip_prefix(project.root()).unwrap_or(file).to_string_lossy().replace('\\', "/")
}

impl Session {
    /// Settles one conflict of an open file in memory, or with `None` all.
    pub fn settle(&mut self, id: FileId, conflict: Option<&Conflict>, side: Side) -> Result<()> {
        let Some(before) = self.files.iter().find(|it| it.id == id).and_then(|it| it.draft.clone()) else {
            return Ok(());
        };
        let earlier = self.history.take_choices(id);
        let settled = self.change(id, |draft, project| draft.settle(project, conflict, side));
        earlier.into_iter().for_each(|(label, step)| self.history.push(&label, step));
        settled.map(|_| self.history.push(LABEL, Step::Choice(id, before.into())))
    }

    /// Puts an open file back as it was before or after a choice, on disk too if it was saved meanwhile. It gives what
    /// the file was until now.
    pub(super) fn cross_choice(&mut self, id: FileId, wanted: &Draft) -> Result<Option<Step>> {
        let Some(now) = self.files.iter().find(|it| it.id == id).and_then(|it| it.draft.clone()) else {
            return Ok(None);
        };
        let exchange = |session: &mut Self| {
            session.change(id, |draft, _| {
                let mut applied = Applied::default();
                applied.patch = draft.resolved().scene().diff(wanted.resolved().scene());
                *draft = wanted.clone();
                Ok(applied)
            })
        };
        match now.on_disk().zip(wanted.on_disk()).filter(|(now, wanted)| now != wanted) {
            Some((from, to)) => self.write(|session, project| {
                FileChanges::of_file(now.path(), from.clone(), to.clone()).write(project)?;
                exchange(session)
            })?,
            None => exchange(self)?,
        };
        Ok(Some(Step::Choice(id, now.into())))
    }

    /// Settles one conflict of a file that is not open, and writes it.
    pub fn resolve(&mut self, file: &Path, conflict: Conflict, side: Side) -> Result<()> {
        let back = self.write(|_, project| {
            let (mut resolution, read) = (Self::resolution(project, file)?, || std::fs::read(file).map(Arc::from));
            let before = read();
            resolution.choose(&[(conflict, side)], None)?;
            resolution.save()?;
            // A file that one side deleted comes or goes together with its meta.
            Ok::<_, Error>(
                read()
                    .ok()
                    .zip(before.ok())
                    .map(|(now, before)| FileChanges::of_file(&name(project, file), now, before)),
            )
        })?;
        back.into_iter().for_each(|back| self.history.push(LABEL, Step::Files(back)));
        Ok(())
    }

    /// Writes a file that has no more conflicts, and tells git so.
    pub fn mark_as_merged(&mut self, file: &Path) -> Result<()> {
        let path = self.write(|_, project| {
            let mut resolution = Self::resolution(project, file)?;
            resolution.choose(&[], None)?;
            resolution.save()?;
            resolution.stage().map(|()| name(project, file))
        })?;
        let open = self.files.iter().find(|it| it.path == path).map(|it| it.id);
        self.history.forget_where(|label, step| match step {
            Step::Choice(id, _) => Some(*id) == open,
            Step::Files(files) => label == LABEL && files.paths().any(|own| own == path),
            _ => false,
        });
        Ok(())
    }

    pub fn resolution<'p>(project: &'p Project, file: &Path) -> Result<Resolution<'p>> {
        let mut merging = merge::Options::default();
        (merging.limits, merging.sources) = (project.limits(), project);
        Resolution::open(file, &name(project, file), None, project.options().cache.as_deref(), merging)
    }
}
