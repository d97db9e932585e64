//! Finding the project from a folder in or above it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::{CONFIG_FILE, Config};
use crate::git::work_tree_of;
use crate::layout::{Layout, PACKAGE_FILE};
use crate::{Error, ErrorKind, Result, encoding, paths};

/// How far down a repository is searched, so that a command run in the wrong place ends soon.
const MOST_LEVELS: usize = 6;
const MOST_FOLDERS: usize = 20_000;

pub(crate) fn is_project(folder: &Path) -> bool {
    folder.join(CONFIG_FILE).is_file() || (folder.join("ProjectSettings").is_dir() && folder.join("Assets").is_dir())
}

/// The name of the Unity package that `folder` is. Those of npm have a `package.json` too, but no metas, and do not
/// name an editor.
pub(crate) fn package_name(folder: &Path) -> Option<String> {
    let manifest = encoding::json("", &fs::read(folder.join(PACKAGE_FILE)).ok()?, "").unwrap_or_default();
    let name = manifest["name"].as_str().map(Into::into).or_else(|| Some(folder.file_name()?.to_string_lossy().into()));
    let is_reverse_domain = name.as_deref().is_some_and(|name: &str| name.matches('.').count() > 1);
    let has_own_meta = folder.join(PACKAGE_FILE).with_extension("json.meta").is_file();
    name.filter(|_| has_own_meta || manifest["unity"].is_string() || (is_reverse_domain && holds_meta(folder)))
}

fn is_package(folder: &Path) -> bool {
    package_name(folder).is_some()
}

fn holds_meta(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| paths::has_extension(&entry.file_name().to_string_lossy(), &["meta"]))
}

/// Part of a Unity project, as a sparse checkout leaves it.
fn has_metas(folder: &Path) -> bool {
    holds_meta(&folder.join("Assets"))
}

/// The project that holds `path`, or else the package.
pub(crate) fn root_above(path: &Path) -> Option<&Path> {
    let above = |is_wanted: fn(&Path) -> bool| path.ancestors().find(|folder| is_wanted(folder));
    above(is_project).or_else(|| above(is_package))
}

/// The root of the project that `folder` is, or of the only one below it.
pub(crate) fn project_at(folder: &Path) -> Option<PathBuf> {
    if is_project(folder) || has_metas(folder) {
        return Some(folder.into());
    }
    let package = is_package(folder).then_some(folder);
    match &mut projects_beside(package, folder)[..] {
        [] => package.map(Into::into),
        [only] => Some(std::mem::take(only)),
        _ => None,
    }
}

/// The root of the project at or above `start`, or else of the only one below it or in its repository. A package is
/// a project where no other is found.
pub(crate) fn project_root(start: &Path) -> Result<PathBuf> {
    if let Some(root) = start.ancestors().find(|folder| is_project(folder)) {
        return Ok(root.into());
    }
    let (repository, package) = (work_tree_of(start), start.ancestors().find(|folder| is_package(folder)));
    // A download has no `.git`, but its projects still lie beside the `file:` packages that they use.
    let around = repository.or_else(|| package?.parent()).filter(|&top| top != start);
    let only = |find: &dyn Fn(&Path) -> Vec<PathBuf>| {
        let found = std::iter::once(start).chain(around).map(find).find(|roots| !roots.is_empty())?;
        Some(<[_; 1]>::try_from(found).map(|[only]| only).map_err(|several| several_projects(start, &several)))
    };
    // What merely lies beside a download is its project only if it uses it.
    let may_be_meant = |root: &PathBuf| repository.is_some() || package.is_none_or(|package| uses(root, package));
    only(&|top| projects_beside(package, top).into_iter().filter(may_be_meant).collect())
        .or_else(|| start.ancestors().find(|folder| has_metas(folder)).or(package).map(|root| Ok(root.into())))
        .or_else(|| only(&|top| below(top, is_package)))
        .unwrap_or_else(|| {
            let cause = format!("there is no project in, above or below {}", start.display());
            let hint = "go to a Unity project or name one with -C, or run `butai init` to make this folder a project";
            Err(Error::new(ErrorKind::NoProject, cause).with_hint(hint))
        })
}

/// Whether the project at `root` lies in `package`, or declares it.
fn uses(root: &Path, package: &Path) -> bool {
    let is_package = |path: &String| paths::relative(root, package).as_ref() == Some(path);
    root.starts_with(package)
        || Config::read(root)
            .is_ok_and(|config| Layout::read(root, &config).local_packages(root).iter().any(is_package))
}

/// The projects below `top`, without the samples and test projects that `package` hides from Unity with a `~`.
fn projects_beside(package: Option<&Path>, top: &Path) -> Vec<PathBuf> {
    let is_hidden = |root: &PathBuf| {
        let inside = package.and_then(|package| root.strip_prefix(package).ok());
        inside.is_some_and(|inside| inside.iter().any(|name| name.as_encoded_bytes().ends_with(b"~")))
    };
    projects_below(top).into_iter().filter(|root| !is_hidden(root)).collect()
}

fn several_projects(start: &Path, roots: &[PathBuf]) -> Error {
    let name = |root: &PathBuf| paths::relative(start, root).unwrap_or_else(|| root.display().to_string());
    let list: String = roots.iter().map(|root| format!("\n  {}", name(root))).collect();
    Error::new(ErrorKind::NoProject, format!("there are {} projects here:{list}", roots.len()))
        .with_hint(format!("choose one, as in `butai -C {}`", name(&roots[0])))
}

pub(crate) fn projects_below(top: &Path) -> Vec<PathBuf> {
    below(top, is_project)
}

fn below(top: &Path, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
    let (mut found, mut level, mut seen) = (Vec::new(), vec![top.to_owned()], 0);
    for _ in 0..MOST_LEVELS {
        let entries = level.iter().flat_map(fs::read_dir).flatten().flatten();
        let folders = entries.filter(|entry| {
            let name = entry.file_name();
            let is_skipped = name.as_encoded_bytes().starts_with(b".") || name == "node_modules" || name == "target";
            !is_skipped && entry.file_type().is_ok_and(|kind| kind.is_dir())
        });
        let (projects, others): (Vec<_>, Vec<_>) =
            folders.take(MOST_FOLDERS - seen).map(|entry| entry.path()).partition(|folder| is_wanted(folder));
        seen += projects.len() + others.len();
        found.extend(projects);
        level = others;
    }
    found.sort();
    found
}
