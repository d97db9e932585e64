//! Finding the project from a folder in or above it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::CONFIG_FILE;
use crate::{Error, ErrorKind, Result, paths};

/// How far down a repository is searched, so that a command run in the wrong place ends soon.
const MOST_LEVELS: usize = 6;
const MOST_FOLDERS: usize = 20_000;

pub(crate) fn is_project(folder: &Path) -> bool {
    folder.join(CONFIG_FILE).is_file() || (folder.join("ProjectSettings").is_dir() && folder.join("Assets").is_dir())
}

/// Part of a Unity project, as a sparse checkout leaves it.
fn has_metas(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder.join("Assets")).into_iter().flatten().flatten();
    entries.any(|entry| paths::has_extension(&entry.file_name().to_string_lossy(), &["meta"]))
}

/// The root of the project that `folder` is, or of the only one below it.
pub(crate) fn project_at(folder: &Path) -> Option<PathBuf> {
    if is_project(folder) || has_metas(folder) {
        return Some(folder.into());
    }
    <[_; 1]>::try_from(projects_below(folder)).ok().map(|[only]| only)
}

/// The root of the project at or above `start`, or else of the only one below it or in its repository.
pub(crate) fn project_root(start: &Path) -> Result<PathBuf> {
    if let Some(root) = start.ancestors().find(|folder| is_project(folder)) {
        return Ok(root.into());
    }
    let repository = start.ancestors().find(|folder| folder.join(".git").exists());
    // A download has no `.git`, but its projects still lie beside the `file:` packages that they use.
    let beside_package = || start.ancestors().find(|folder| folder.join("package.json.meta").is_file())?.parent();
    for top in std::iter::once(start).chain(repository.or_else(beside_package).filter(|&top| top != start)) {
        match &mut projects_below(top)[..] {
            [] => {}
            [only] => return Ok(std::mem::take(only)),
            several => return Err(several_projects(start, several)),
        }
    }
    start.ancestors().find(|folder| has_metas(folder)).map(Into::into).ok_or_else(|| {
        Error::new(ErrorKind::NoProject, format!("there is no project in, above or below {}", start.display()))
            .with_hint("go to a Unity project or name one with -C, or run `butai init` to make this folder a project")
    })
}

fn several_projects(start: &Path, roots: &[PathBuf]) -> Error {
    let name = |root: &PathBuf| paths::relative(start, root).unwrap_or_else(|| root.display().to_string());
    let list: String = roots.iter().map(|root| format!("\n  {}", name(root))).collect();
    Error::new(ErrorKind::NoProject, format!("there are {} projects here:{list}", roots.len()))
        .with_hint(format!("choose one, as in `butai -C {}`", name(&roots[0])))
}

pub(crate) fn projects_below(top: &Path) -> Vec<PathBuf> {
    let (mut found, mut level, mut seen) = (Vec::new(), vec![top.to_owned()], 0);
    for _ in 0..MOST_LEVELS {
        let entries = level.iter().flat_map(fs::read_dir).flatten().flatten();
        let folders = entries.filter(|entry| {
            let name = entry.file_name();
            let is_skipped = name.as_encoded_bytes().starts_with(b".") || name == "node_modules" || name == "target";
            !is_skipped && entry.file_type().is_ok_and(|kind| kind.is_dir())
        });
        let (projects, others): (Vec<_>, Vec<_>) =
            folders.take(MOST_FOLDERS - seen).map(|entry| entry.path()).partition(|folder| is_project(folder));
        seen += projects.len() + others.len();
        found.extend(projects);
        level = others;
    }
    found.sort();
    found
}
