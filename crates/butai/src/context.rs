//! What every command is given: the global options, and the way to its project.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use butai_project::{Asset, Error, Options, Project};
use butai_scene::AssetId;
use butai_unity::Limits;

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
        limits.iter().for_each(|limit| (limit.set)(&mut options.limits, limit.value));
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

/// One `--limit NAME=N`.
#[derive(Clone)]
pub struct Limit {
    set: Setter,
    value: u64,
}

type Setter = fn(&mut Limits, u64);

/// Each limit's name, the most that it can be, and its field.
const LIMITS: [(&str, u64, Setter); 4] = [
    ("file-bytes", u32::MAX as u64, |limits, value| limits.file_bytes = value),
    ("value-depth", 10_000, |limits, value| limits.value_depth = value as usize),
    ("prefab-depth", 1_000, |limits, value| limits.prefab_depth = value as usize),
    ("nodes", 1_000_000_000, |limits, value| limits.nodes = value as usize),
];

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("expected NAME=N, as in `nodes=10000000`")?;
        let names = || format!("the limits are {}", LIMITS.map(|(name, ..)| name).join(", "));
        let (_, most, set) = LIMITS.into_iter().find(|(known, ..)| *known == name).ok_or_else(names)?;
        let value = value.parse().ok().filter(|value| *value <= most);
        Ok(Self { set, value: value.ok_or_else(|| format!("`{name}` takes a whole number up to {most}"))? })
    }
}
