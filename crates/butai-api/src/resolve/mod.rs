//! Listing and settling the conflicts that a merge has left.

mod choices;
mod files;

use std::path::PathBuf;

use butai_review::driver::Resolution;
use butai_review::merge::{ConflictKind, ConflictReader};
use butai_review::words::count;
#[doc(hidden)]
pub use choices::is_numbers;
use choices::share_out;
use files::{Opener, is_rebasing};
use serde::{Deserialize, Serialize};

use crate::merge::{Conflict, Side};
use crate::{Call, Error, ErrorKind, Notice, Problem, Request, Result, Session};

/// Settles some conflicts, and lists those that are left.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Resolve {
    /// A file, its name alone, or a folder. Without it: all that git has as unmerged, or else all with markers in the
    /// session's folder.
    pub file: Option<PathBuf>,
    /// The side for some conflicts, each named by its numbers such as `1,3`, by an object with all that is below it, by
    /// a property, or as `OBJECT.PROPERTY`.
    #[serde(default)]
    pub choices: Vec<(String, Side)>,
    /// The side for all others.
    pub rest: Option<Side>,
    /// Only list, and write nothing.
    #[serde(default)]
    pub list: bool,
    /// Run `git add` on each file that has no conflict left.
    #[serde(default)]
    pub stage: bool,
    /// The common ancestor, where neither git nor a merge has kept it.
    pub base: Option<PathBuf>,
}

/// What is left to settle.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Remaining {
    /// File by file.
    pub conflicts: Vec<OpenConflict>,
    /// The files that were looked at.
    pub files: Vec<FileState>,
    /// What could not be opened, chosen or written. The rest has been done. It is not serialised.
    #[serde(skip)]
    pub problems: Vec<Problem>,
}

/// A conflict that is left.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OpenConflict {
    /// The conflict, whose fields are serialised as those of this.
    #[serde(flatten)]
    pub conflict: Conflict,
    /// By which the next request can choose it.
    pub number: usize,
    /// Its file.
    pub path: String,
}

/// How far one file is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileState {
    /// From the session's folder.
    pub path: String,
    /// Whether it has no conflict left, and is written.
    pub settled: bool,
    /// Whether git still has it as unmerged.
    pub unmerged: bool,
    /// How many conflicts it has.
    #[doc(hidden)]
    #[serde(skip)]
    pub open: usize,
    /// Whether they are known only by line.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_by_line: bool,
}

impl FileState {
    #[doc(hidden)]
    pub fn of(file: &Resolution<'_>) -> Self {
        Self {
            path: file.name().into(),
            settled: is_done(file),
            unmerged: file.is_unmerged(),
            open: file.conflicts().len(),
            is_by_line: file.is_by_line(),
        }
    }
}

fn is_done(file: &Resolution<'_>) -> bool {
    file.conflicts().is_empty() && !file.is_unsaved()
}

impl Request for Resolve {
    type Response = Remaining;

    fn answer(&self, call: &mut Call<'_>) -> Result<Remaining> {
        self.settle(call, &mut Unattended)
    }
}

/// Whoever is there while conflicts are settled.
#[doc(hidden)]
pub trait Attendant {
    /// What can go wrong with asking.
    type Error: From<Error>;

    /// Gets the notices so far, the last of which names the files that are not Unity's and are about to be settled.
    /// Tells whether they may be.
    fn allows_others(&mut self, notices: &mut Vec<Notice>) -> Result<bool, Self::Error>;

    /// Gets the notices so far, and may settle further conflicts.
    fn ask(
        &mut self,
        files: &mut [Resolution<'_>],
        reader: &ConflictReader<'_>,
        notices: &mut Vec<Notice>,
    ) -> Result<(), Self::Error>;
}

struct Unattended;

impl Attendant for Unattended {
    type Error = Error;

    fn allows_others(&mut self, _: &mut Vec<Notice>) -> Result<bool> {
        Ok(true)
    }

    fn ask(&mut self, _: &mut [Resolution<'_>], _: &ConflictReader<'_>, _: &mut Vec<Notice>) -> Result<()> {
        Ok(())
    }
}

impl Resolve {
    /// Lets `attendant` settle further conflicts, unless there has been a problem.
    #[doc(hidden)]
    pub fn run_asking<A: Attendant>(&self, session: &mut Session, attendant: &mut A) -> Result<Remaining, A::Error> {
        session.call(|call| self.settle(call, attendant))
    }

    fn settle<A: Attendant>(&self, call: &mut Call<'_>, attendant: &mut A) -> Result<Remaining, A::Error> {
        if self.list && (self.stage || self.rest.is_some() || !self.choices.is_empty()) {
            let both = Error::new(ErrorKind::Invalid, "`list` takes no sides and stages nothing");
            return Err(both.with_hint("leave it out").into());
        }
        let paths = self.paths(call)?;
        let opener = Opener::new(call, paths.first().map(|(_, path)| &**path), self.base.as_deref())?;
        let (mut files, mut opened, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for (name, path) in paths {
            match opener.open(&path, &name) {
                Ok(file) => {
                    opened.push(path);
                    files.push(file);
                }
                Err(problem) => problems.push(problem),
            }
        }
        if files.iter().any(|file| file.is_unmerged() && !file.conflicts().is_empty()) && is_rebasing(&opened[0]) {
            call.notices.note("in this rebase, ours is the branch that you rebase onto, and theirs is your own commit");
        }
        let spares_others = self.warn_of_others(call, &files) && !attendant.allows_others(&mut call.notices.list)?;
        self.choose(call, &mut files, spares_others, &mut problems)?;
        let reader = opener.reader();
        if problems.is_empty() {
            attendant.ask(&mut files, &reader, &mut call.notices.list)?;
        }
        // The next request starts from what is written now, and the list must show the numbers that it will take.
        for (file, path) in files.iter_mut().zip(&opened).filter(|(file, _)| !self.list && !is_done(file)) {
            if let Ok(again) = opener.open(path, file.name()) {
                *file = again;
            }
        }
        for file in files.iter().filter(|_| !self.list) {
            match file.restore_partner() {
                Ok(Some(path)) => {
                    call.notices.note(format_args!("{path} is back and staged, since {} stays", file.name()))
                }
                Ok(None) => {}
                Err(problem) => problems.push(problem),
            }
        }
        if self.stage {
            problems.extend(files.iter_mut().filter_map(|file| file.stage().err()));
        }
        let all = files.iter().flat_map(|file| file.conflicts().iter().map(move |conflict| (file, conflict)));
        let conflicts = all.zip(1..).map(|((file, conflict), number)| OpenConflict {
            conflict: Conflict::explained(conflict, file, &reader),
            number,
            path: file.name().into(),
        });
        let (conflicts, problems) = (conflicts.collect(), Problem::list(&problems));
        Ok(Remaining { conflicts, files: files.iter().map(FileState::of).collect(), problems })
    }

    /// A side that is given for no file by name reaches scripts and images too, which is easily overlooked. Tells
    /// whether it does.
    fn warn_of_others(&self, call: &mut Call<'_>, files: &[Resolution<'_>]) -> bool {
        let is_named = self.file.as_ref().is_some_and(|file| !call.path(file).is_dir());
        let others = files.iter().filter(|file| !file.is_unitys() && !file.conflicts().is_empty());
        let others: Vec<_> = others.map(Resolution::name).collect();
        let Some(side) = self.rest.filter(|_| !is_named && !others.is_empty()) else { return false };
        let (side, files) = (if side == Side::Ours { "our" } else { "their" }, count(others.len(), "other file"));
        let cause = format!("besides Unity's files, this takes {side} side in {files}: {}", others.join(", "));
        let hint = "to settle only some files, name each; `git checkout --merge FILE` brings a conflict back";
        call.notices.warn_of(&Error::new(ErrorKind::Invalid, cause).with_hint(hint));
        true
    }

    /// Takes the chosen sides, and saves the files that accept them. With `spares_others`, the side for the rest is
    /// only for Unity's files.
    fn choose(
        &self,
        call: &mut Call<'_>,
        files: &mut [Resolution<'_>],
        spares_others: bool,
        problems: &mut Vec<Error>,
    ) -> Result<()> {
        // A conflict that cannot be found may be in a file that could not be opened.
        let shares = share_out(&self.choices, files).map_err(|error| problems.drain(..).next().unwrap_or(error))?;
        let (mut accepted, mut taken_whole) = (Vec::new(), Vec::new());
        for (chosen, file) in shares.into_iter().zip(files) {
            let rest = self.rest.filter(|_| !spares_others || file.is_unitys());
            if !chosen.is_empty() || rest.is_some() {
                let is_whole = file.conflicts().iter().any(|conflict| conflict.kind == ConflictKind::File);
                if let Err(refusal) = file.choose(&chosen, rest.map(Side::for_merge)) {
                    problems.push(refusal);
                    continue;
                }
                taken_whole.extend(is_whole.then(|| file.name().to_owned()));
            }
            accepted.extend((!self.list).then_some(file));
        }
        call.start_writing()?;
        match Resolution::save_all(accepted) {
            Ok(warnings) => {
                call.notices.warn_of_all(&warnings);
                for name in taken_whole {
                    call.notices.warn(format_args!("{name} is taken whole, without any change of the other side"));
                }
            }
            Err(problem) => problems.push(problem),
        }
        Ok(())
    }
}
