//! Taking in what others have written to a draft's file.
//!
//! That takes up to two steps, each of which may wait for choices. First the [`markers`] that git has left in the file
//! are settled, and then the unsaved edits are merged with the result.

use std::fs;
use std::io::ErrorKind::NotFound;
use std::sync::Arc;

use butai_project::{Error, ErrorKind, Project, Result};
use butai_unity::{Document, Resolved};

use super::markers::{self, MarkerChoices, Markers};
use super::{Applied, Draft};
use crate::merge::{self, Choices, Conflict, ConflictKind, Side, Versions};

/// An outside change that cannot be taken in. Until it is settled, neither the draft nor the file changes.
#[derive(Clone, Debug)]
pub struct Clash {
    obstacle: Obstacle,
    on_disk: Option<Arc<[u8]>>,
    choices: AllChoices,
}

#[derive(Clone, Debug)]
struct Obstacle {
    problem: Error,
    conflicts: Vec<Conflict>,
    is_between_branches: bool,
}

#[derive(Clone, Default, Debug)]
struct AllChoices {
    markers: MarkerChoices,
    edits: Choices,
}

impl From<Error> for Box<Obstacle> {
    fn from(problem: Error) -> Self {
        Box::new(Obstacle { problem, conflicts: Vec::new(), is_between_branches: false })
    }
}

impl Clash {
    /// What happened, and the next step.
    pub fn problem(&self) -> &Error {
        &self.obstacle.problem
    }

    /// Where the two disagree: ours is the draft, and theirs the file. Where git has left markers in the file, ours is
    /// the side that is more like the draft. None if the file is gone or unreadable.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.obstacle.conflicts
    }

    /// Whether the conflicts are those that git has left in the file, and not those of the unsaved edits.
    #[doc(hidden)]
    pub fn is_between_branches(&self) -> bool {
        self.obstacle.is_between_branches
    }

    /// Whether sides have been chosen, which only the draft holds while other conflicts are open.
    #[doc(hidden)]
    pub fn has_choices(&self) -> bool {
        !self.choices.markers.single.is_empty()
    }
}

impl Draft {
    /// The outside change that waits to be settled.
    pub fn clash(&self) -> Option<&Clash> {
        self.clash.as_deref()
    }

    /// Whether the file holds markers that are settled in the draft, so that a save would remove them.
    #[doc(hidden)]
    pub fn has_settled_markers(&self) -> bool {
        self.without_markers.is_some() && self.clash.is_none()
    }

    /// Follows `project`, which was opened again: the file's place, its prefabs and its content. Unsaved edits are
    /// merged with what others wrote. Nothing is written.
    pub fn refresh(&mut self, project: &Project) -> Result<Applied> {
        self.buffer.follow(project);
        let on_disk = match fs::read(project.root().join(self.path())) {
            Err(error) if error.kind() == NotFound => None,
            read => Some(Arc::from(read.map_err(|error| Error::io(self.path(), &error))?)),
        };
        if on_disk.as_ref() == self.buffer.saved() {
            self.clash = None;
            return self.buffer.resolve_again(project);
        }
        let same = self.clash().filter(|clash| clash.on_disk == on_disk);
        let choices = same.map(|clash| clash.choices.clone()).unwrap_or_default();
        self.take_in(project, on_disk, choices)
    }

    /// Settles one conflict of the [`clash`](Self::clash), or with `None` all. What either side has changed without a
    /// conflict is kept. For a file that is gone or unreadable, taking ours lets the next save replace it.
    pub fn settle(&mut self, project: &Project, conflict: Option<&Conflict>, side: Side) -> Result<Applied> {
        let Some(clash) = self.clash.clone() else { return Ok(Applied::default()) };
        if clash.conflicts().is_empty() {
            if side == Side::Theirs {
                return Err(clash.problem().clone());
            }
            self.buffer.supersede(clash.on_disk.clone());
            (self.clash, self.without_markers) = (None, None);
            return Ok(Applied::default());
        }
        let mut choices = clash.choices.clone();
        for conflict in conflict.map_or(clash.conflicts(), std::slice::from_ref) {
            match clash.is_between_branches() {
                true => choices.markers.single.push((conflict.clone(), side)),
                false => choices.edits.choose(conflict, side),
            }
        }
        if conflict.is_none() {
            choices.markers.rest.get_or_insert(side);
            choices.edits.choose_rest(side);
        }
        let applied = self.take_in(project, clash.on_disk.clone(), choices)?;
        // Choices that do not fit must not make the file look unreadable, since ours would then replace all of it.
        match self.clash.take_if(|next| next.conflicts().is_empty()) {
            Some(refusal) => {
                self.clash = Some(clash);
                Err(refusal.problem().clone())
            }
            None => Ok(applied),
        }
    }

    /// What the file would be if `conflict` went to `side`, and all others that are open to ours.
    #[doc(hidden)]
    pub fn preview(&self, project: &Project, conflict: Option<&Conflict>, side: Side) -> Result<Arc<Resolved>> {
        let mut draft = self.clone();
        draft.settle(project, conflict, side)?;
        draft.settle(project, None, Side::Ours)?;
        Ok(draft.resolved().clone())
    }

    /// What the disk held when it was last read or written.
    #[doc(hidden)]
    pub fn on_disk(&self) -> Option<&Arc<[u8]>> {
        self.clash().map_or(self.buffer.saved(), |clash| clash.on_disk.as_ref())
    }

    fn take_in(&mut self, project: &Project, on_disk: Option<Arc<[u8]>>, choices: AllChoices) -> Result<Applied> {
        let combined = self.read(project, on_disk.as_deref(), &choices.markers).and_then(|theirs| {
            let content = self.with_edits(project, &theirs, &choices.edits)?;
            Ok((theirs, content))
        });
        let (theirs, content) = match combined {
            Ok(both) => both,
            Err(obstacle) => {
                self.clash = Some(Arc::new(Clash { obstacle: *obstacle, on_disk, choices }));
                return Ok(Applied::default());
            }
        };
        let mut applied = self.buffer.rebase(project, &theirs, content)?;
        (self.clash, self.without_markers) = (None, None);
        if on_disk.as_deref() != Some(theirs.bytes()) {
            self.buffer.supersede(on_disk);
            self.without_markers = Some(theirs.bytes().into());
            applied.notes.push(format!("git's conflicts in {} are settled; save to write that", self.path()));
        }
        Ok(applied)
    }

    /// What the unsaved edits started from.
    fn base(&self) -> &[u8] {
        self.without_markers.as_ref().or(self.buffer.saved()).map_or(&[], |bytes| bytes)
    }

    /// The file as it is on disk, with any markers settled.
    fn read(
        &self,
        project: &Project,
        on_disk: Option<&[u8]>,
        choices: &MarkerChoices,
    ) -> Result<Document, Box<Obstacle>> {
        let on_disk = on_disk.ok_or_else(|| {
            let gone = Error::new(ErrorKind::NotFound, "the file was deleted outside").in_file(self.path(), None);
            gone.with_hint("bring it back, or keep this version and save it")
        })?;
        let unreadable = match self.parse(project, on_disk) {
            Ok(document) => return Ok(document),
            Err(error) => error,
        };
        match markers::settle(project, self.path(), [on_disk, self.base()], choices)? {
            Some(Markers::Settled(bytes)) => Ok(self.parse(project, &bytes)?),
            Some(Markers::Open(conflicts)) => Err(self.disagreement(conflicts, true)),
            None => Err(unreadable.into()),
        }
    }

    /// `theirs` with the unsaved edits.
    fn with_edits(&self, project: &Project, theirs: &Document, choices: &Choices) -> Result<Document, Box<Obstacle>> {
        if self.bytes() == self.base() {
            return Ok(theirs.clone());
        }
        let options = merge::Options {
            choices: choices.clone(),
            limits: project.limits(),
            sources: project,
            ..merge::Options::default()
        };
        let merged = merge::merge(Versions { base: self.base(), ours: self.bytes(), theirs: theirs.bytes() }, &options);
        if !merged.conflicts.is_empty() {
            return Err(self.disagreement(merged.conflicts, false));
        }
        Ok(self.parse(project, &merged.bytes)?)
    }

    fn parse(&self, project: &Project, bytes: &[u8]) -> Result<Document> {
        let document = Document::parse_with(bytes, project.limits());
        let sound = document.and_then(|document| document.validate().map(|()| document));
        sound.map_err(|error| Error::unreadable(self.path(), &error))
    }

    fn disagreement(&self, conflicts: Vec<Conflict>, is_between_branches: bool) -> Box<Obstacle> {
        let cause = match is_between_branches {
            true => "git has left conflicts in the file",
            false => "the file was changed outside, in ways that disagree with the unsaved edits",
        };
        let hint = match conflicts.iter().any(|conflict| conflict.kind == ConflictKind::File) {
            true => "choose one version as a whole",
            false => "choose a side for each conflict",
        };
        let problem = Error::new(ErrorKind::Refused, cause).with_hint(hint).in_file(self.path(), None);
        Box::new(Obstacle { problem, conflicts, is_between_branches })
    }
}
