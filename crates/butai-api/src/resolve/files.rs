//! Finding and opening the files with conflicts.

use std::path::{Path, PathBuf};

use butai_project::{Git, Project};
use butai_review::driver::{self, Resolution};
use butai_review::merge::{ConflictReader, Options};
use butai_unity::Limits;

use super::Resolve;
use crate::{Call, Error, ErrorKind, Result};

impl Resolve {
    /// The files, each with its name for messages.
    pub(super) fn paths(&self, call: &Call<'_>) -> Result<Vec<(String, PathBuf)>> {
        let start = call.path(self.file.as_deref().unwrap_or(Path::new(".")));
        let here = call.path(Path::new("."));
        let here = dunce::canonicalize(&here).unwrap_or(here);
        let named = |path: PathBuf| (path_from(&here, &path), path);
        Ok(match &self.file {
            Some(typed) if !start.is_dir() => {
                let mut found = if start.exists() { Vec::new() } else { driver::conflicted_files(&here, false)? };
                found.retain(|path| path.ends_with(typed));
                vec![<[_; 1]>::try_from(found).map_or((typed.display().to_string(), start), |[only]| named(only))]
            }
            _ if self.base.is_some() => {
                return Err(Error::new(ErrorKind::Invalid, "--base is for one file").with_hint("name the file"));
            }
            _ => driver::conflicted_files(&start, self.file.is_some())?.into_iter().map(named).collect(),
        })
    }
}

/// What each file is opened with.
pub(super) struct Opener {
    base: Option<Vec<u8>>,
    cache: Option<PathBuf>,
    limits: Limits,
    project: Option<Project>,
}

impl Opener {
    pub fn new(call: &Call<'_>, first: Option<&Path>, base: Option<&Path>) -> Result<Self> {
        let read = |base: &Path| std::fs::read(call.path(base)).map_err(|error| Error::io(base.display(), &error));
        let (base, options) = (base.map(read).transpose()?, call.options());
        // A project only improves the names, so any trouble with it is no reason to stop.
        let project = first.and_then(|path| Project::open_with(path.parent()?, options.clone()).ok());
        let limits = project.as_ref().map_or(options.limits, Project::limits);
        Ok(Self { base, cache: options.cache.clone(), limits, project })
    }

    pub fn reader(&self) -> ConflictReader<'_> {
        ConflictReader::new(self.project.as_ref())
    }

    pub fn open(&self, path: &Path, name: &str) -> Result<Resolution<'_>> {
        let mut options = Options::default();
        options.limits = self.limits;
        if let Some(project) = &self.project {
            options.sources = project;
        }
        Resolution::open(path, name, self.base.clone(), self.cache.as_deref(), options)
    }
}

pub(super) fn is_rebasing(file: &Path) -> bool {
    let git = file.ancestors().find(|above| above.is_dir()).and_then(|folder| Git::discover(folder).ok());
    git.is_some_and(|git| {
        let exists =
            |state| git.text(["rev-parse", "--git-path", state]).is_ok_and(|path| git.top().join(path).exists());
        exists("rebase-merge") || exists("rebase-apply/rebasing")
    })
}

/// The path to type in `here`.
fn path_from(here: &Path, path: &Path) -> String {
    let shared = here.ancestors().enumerate().find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    let (up, rest) = shared.unwrap_or((0, path));
    "../".repeat(up) + &rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
