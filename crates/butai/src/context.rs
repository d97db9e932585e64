//! What every command is given: the global options, and the way to its project.

use std::path::{Path, PathBuf};

use butai_project::{Asset, Error, Limit, Options, Project};

use crate::names;
use crate::output::{self, Output};

pub struct Context {
    folder: PathBuf,
    is_folder_named: bool,
    pub json: bool,
    pub options: Options,
    pub out: Output,
}

impl Context {
    pub fn new(folder: Option<PathBuf>, json: bool, limits: &[Limit]) -> Self {
        let mut options = Options::default();
        limits.iter().for_each(|limit| limit.apply(&mut options.limits));
        options.limit_overrides = limits.into();
        let is_folder_named = folder.is_some();
        Self { is_folder_named, folder: folder.unwrap_or_else(|| ".".into()), json, options, out: Output::new() }
    }

    /// The project lives until the process ends, since freeing it would only take time.
    pub fn project(&self) -> Result<&'static Project, Error> {
        Ok(Box::leak(Box::new(with_notices(Project::open_with(&self.folder, self.options.clone())?))))
    }

    /// The project with other writers kept out until it is dropped, and an interrupted change settled. If the
    /// command turns out not to write, as in a dry run, it is merely opened.
    pub fn project_for(&self, is_writing: bool) -> Result<Project, Error> {
        let open = if is_writing { Project::open_to_write } else { Project::open_with };
        open(&self.folder, self.options.clone()).map(with_notices)
    }

    /// The asset that `name` means, with a warning if its GUID is not its alone.
    pub fn asset(&self, name: &str) -> Result<Asset<'static>, Error> {
        names::asset(self.project()?, name)
    }

    /// The folder that `-C` names.
    pub fn named_folder(&self) -> Option<&Path> {
        self.is_folder_named.then_some(&self.folder)
    }

    /// Where a path that was typed leads. Backslashes separate folders unless a file has them in its name.
    pub fn path(&self, typed: &Path) -> PathBuf {
        let exact = self.folder.join(typed);
        match typed.to_str().filter(|typed| typed.contains('\\') && !exact.exists()) {
            Some(typed) => self.folder.join(typed.replace('\\', "/")),
            None => exact,
        }
    }
}

fn with_notices(project: Project) -> Project {
    project.notices().iter().for_each(output::warn_of);
    project
}
