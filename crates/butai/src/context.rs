//! What every command is given: the global options, and the way to its project.

use std::path::{Path, PathBuf};

use butai_project::{Asset, Error, Limit, Options, Project};
use butai_scene::AssetId;

use crate::output::{self, Output};

pub struct Context {
    folder: PathBuf,
    pub json: bool,
    pub options: Options,
    pub out: Output,
}

impl Context {
    pub fn new(folder: Option<PathBuf>, json: bool, limits: &[Limit]) -> Self {
        let mut options = Options::default();
        limits.iter().for_each(|limit| limit.apply(&mut options.limits));
        options.limit_overrides = limits.into();
        Self { folder: folder.unwrap_or_else(|| ".".into()), json, options, out: Output::new() }
    }

    /// The project lives until the process ends, since freeing it would only take time.
    pub fn project(&self) -> Result<&'static Project, Error> {
        Ok(Box::leak(Box::new(Project::open_with(&self.folder, self.options.clone())?)))
    }

    /// The asset that `name` means, with a warning if its GUID is not its alone.
    pub fn asset(&self, name: &str) -> Result<Asset<'static>, Error> {
        let project = self.project()?;
        let asset = project.find(name)?;
        let guid = name.parse::<AssetId>().ok().or(asset.guid());
        for other in guid.into_iter().flat_map(|guid| project.holders(guid)).filter(|&other| other != asset) {
            output::warn(format_args!("{} has the same GUID as {}", other.path(), asset.path()));
        }
        Ok(asset)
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
