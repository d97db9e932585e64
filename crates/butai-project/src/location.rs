//! Opening whatever source lies at a location.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use butai_runtime::{Error, PackOptions, Packs, Result, Source};

use crate::{Options, ProjectSource, locate};

/// Opens a project folder, a folder of packs or, with the cargo feature `http`, a URL. So one line of a game
/// serves development and release.
///
/// ```no_run
/// let location = std::env::args().nth(1).unwrap_or(".".into());
/// let source = butai_project::open_source(location)?;
/// let hero = source.catalog().find("hero")?;
/// # Ok::<(), butai_runtime::Error>(())
/// ```
pub fn open_source(location: impl AsRef<OsStr>) -> Result<Arc<dyn Source>> {
    open_source_with(location, Options::default(), &PackOptions::default())
}

/// Like [`open_source`], with options for either case. If `project` names a profile, packs must have been built
/// under it.
pub fn open_source_with(location: impl AsRef<OsStr>, project: Options, packs: &PackOptions) -> Result<Arc<dyn Source>> {
    let location = location.as_ref();
    // A mistyped folder of packs must not turn into the project that happens to lie above it.
    let is_packs = Packs::are_at(location) && !locate::is_project(Path::new(location));
    if let Some(root) = (!is_packs).then(|| locate::project_at(Path::new(location))).flatten() {
        return Ok(Arc::new(ProjectSource::open_with(root, project)?));
    }
    let opened = Packs::open_with(location, packs).map_err(|error| match is_packs {
        true => error,
        false => Error::new(error.kind(), "there is neither a project nor a catalog of packs")
            .in_asset(location.to_string_lossy())
            .with_hint(what_to_name(Path::new(location))),
    })?;
    match project.profile.filter(|wanted| opened.profile() != Some(wanted)) {
        None => Ok(Arc::new(opened)),
        Some(wanted) => {
            let built = opened.profile().map_or("no profile".into(), |built| format!("the profile `{built}`"));
            let cause = format!("the packs were built under {built}, and not `{wanted}`");
            Err(Error::invalid(cause).with_hint(format!("pack with `--profile {wanted}`, or ask for no profile")))
        }
    }
}

/// A game that is started from another folder is the usual cause.
fn what_to_name(location: &Path) -> String {
    let hint = "name a project's own folder, the folder that `butai pack -o` wrote, or its URL";
    match std::env::current_dir().ok().filter(|_| location.is_relative() && !location.exists()) {
        Some(here) => format!("{hint}; a relative path starts at {}", here.display()),
        None => hint.into(),
    }
}
