//! The files that are no assets: those of a native project, and the exception to Unity's rules.

use std::path::{Path, PathBuf};

use globset::GlobSet;

use crate::config::{self, CONFIG_FILE, FileRules};
use crate::paths;

/// The extension of the sidecars whose addresses are adopted.
pub(crate) const SIDECAR: &str = "kdfwmeta";

#[derive(Clone, Debug)]
pub(crate) struct Ignore {
    root: PathBuf,
    extensions: Vec<String>,
    files: GlobSet,
    folders: GlobSet,
}

impl Ignore {
    pub fn new(root: &Path, rules: &FileRules) -> Self {
        // The patterns were checked when the settings were read.
        let files = config::globs(rules.ignore.iter().filter(|it| !it.ends_with(['/', '\\']))).unwrap_or_default();
        let folders = config::globs(&rules.ignore).unwrap_or_default();
        Self { root: root.into(), extensions: rules.extensions.clone(), files, folders }
    }

    pub fn folder(&self, folder: &str, name: &str) -> bool {
        name == "__MACOSX" || matches(&self.folders, folder, name)
    }

    pub fn file(&self, folder: &str, name: &str) -> bool {
        let is_included = |extension: &String| {
            let dot = name.len().checked_sub(extension.len() + 1);
            let own = dot.and_then(|dot| name.get(dot..)?.strip_prefix('.'));
            own.is_some_and(|own| own.eq_ignore_ascii_case(extension))
        };
        is_temporary_file(name)
            || (folder.is_empty() && name == CONFIG_FILE)
            || !(self.extensions.is_empty() || self.extensions.iter().any(is_included))
            || matches(&self.files, folder, name)
    }

    /// Whether the meta of `name` is ignored. Its name does not say whether it is a folder's, so the rare one
    /// for which that matters costs a look at the disk.
    pub fn meta_of(&self, folder: &str, name: &str) -> bool {
        let path = || self.root.join(folder).join(name);
        match (self.file(folder, name), self.folder(folder, name)) {
            (true, false) => path().is_file(),
            (false, true) => path().is_dir(),
            (both, _) => both,
        }
    }
}

fn matches(globs: &GlobSet, folder: &str, name: &str) -> bool {
    !globs.is_empty() && globs.is_match(paths::join(folder, name))
}

/// Whether Unity copies the files in this folder into a build as they are. Only the one in `Assets` counts.
pub(crate) fn is_streamed(folder: &str) -> bool {
    paths::ancestors(folder).any(|above| above.eq_ignore_ascii_case("Assets/StreamingAssets"))
}

/// Whether Unity takes this file or folder although its name starts with a dot. The data of version control is no
/// part of any checkout, and neither is a folder that a transaction has set aside.
pub(crate) fn is_streamed_despite_dot(folder: &str, name: &str) -> bool {
    is_streamed(folder)
        && ![".git", ".svn", ".hg"].iter().any(|private| name.eq_ignore_ascii_case(private))
        && !paths::has_extension(name, &["tmp"])
}

/// What editors, browsers, file managers and merges leave beside a file, and other tools' sidecars.
pub(crate) fn is_temporary_file(name: &str) -> bool {
    let extension = paths::split_extension(name).1.as_bytes();
    let mut lower = [0; 12];
    let lower = lower.get_mut(..extension.len()).unwrap_or_default();
    lower.iter_mut().zip(extension).for_each(|(lower, byte)| *lower = byte.to_ascii_lowercase());
    let by_extension = match &*lower {
        b"swp" | b"swo" | b"swx" | b"temp" | b"bak" | b"orig" | b"rej" | b"kate-swp" | b"blend@" => true,
        b"crdownload" | b"part" | b"partial" | b"download" | b"meta" => true,
        b"db" => name.eq_ignore_ascii_case("Thumbs.db") || name.eq_ignore_ascii_case("ehthumbs.db"),
        b"ini" => name.eq_ignore_ascii_case("desktop.ini"),
        [b'b', b'l', b'e', b'n', b'd', number @ ..] => !number.is_empty() && number.iter().all(u8::is_ascii_digit),
        other => other == SIDECAR.as_bytes(),
    };
    // Emacs, Office, JetBrains' safe write, Vim's test of a folder, and the Finder's folder icon.
    by_extension
        || (name.starts_with('#') && name.ends_with('#'))
        || name.starts_with("~$")
        || name.ends_with("___jb_tmp___")
        || name.ends_with("___jb_old___")
        || matches!(name, "4913" | "Icon\r")
}
