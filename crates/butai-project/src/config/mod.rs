//! `butai.toml`: a project's settings. The file and each of its keys are optional.

mod noise;
mod source;
mod table;

use std::path::Path;
use std::{fs, io};

use globset::{GlobBuilder, GlobSet};
use noise::NoisePatterns;
pub(crate) use source::{Source, unknown_name_hint};
pub(crate) use table::{Setting, Table};

use crate::process::TextureRules;
use crate::{Error, ErrorKind, Limit, Result, check, encoding, paths};

/// The name of a project's settings file.
pub(crate) const CONFIG_FILE: &str = "butai.toml";
pub(crate) const DEFAULT_ROOT: &str = "Assets";
pub(crate) const UNITY_META: &str = "meta";

/// The newest format that is understood.
const VERSION: u64 = 1;
const BUILT_IN_PROFILES: [&str; 2] = ["debug", "release"];

/// The settings, checked and with defaults filled in.
#[derive(Clone, Debug)]
pub(crate) struct Config {
    /// Whether the project has the file.
    pub exists: bool,
    pub files: FileRules,
    /// `debug`, `release`, and those that the file names.
    pub profiles: Vec<String>,
    pub limits: Vec<Limit>,
    pub noise: NoisePatterns,
    pub check: check::settings::Settings,
    /// The assets that count as used, whatever the index says.
    pub keep: Patterns,
    pub textures: TextureRules,
}

/// Which files of a native project are assets.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct FileRules {
    /// Tidy paths, of which none holds another. The project's own folder is the empty one.
    pub roots: Vec<String>,
    /// In lower case, without the first dot. None means all.
    pub extensions: Vec<String>,
    pub ignore: Vec<String>,
    pub meta_extension: String,
}

impl Default for FileRules {
    fn default() -> Self {
        let (roots, meta_extension) = (vec![DEFAULT_ROOT.into()], UNITY_META.into());
        Self { roots, extensions: Vec::new(), ignore: Vec::new(), meta_extension }
    }
}

impl Config {
    /// The settings of the project at `root`.
    pub fn read(root: &Path) -> Result<Self> {
        match fs::read(root.join(CONFIG_FILE)) {
            Ok(bytes) => Self::parse(&encoding::decode(CONFIG_FILE, &bytes)?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self { exists: false, ..Self::parse("")? }),
            Err(error) => Err(Error::io(CONFIG_FILE, &error)),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let source = Source::new(CONFIG_FILE, text);
        let document = source.parse()?;
        let top = Table::top(source, &document);
        // This comes first, since a newer file may have keys that are unknown here.
        top.get("version").map_or(Ok(()), check_version)?;
        top.refuse_unknown_keys()?;
        let mut files = FileRules::default();
        if let Some(roots) = top.get("roots") {
            files.roots = source.roots(roots)?;
        }
        if let Some(extension) = top.get("meta-extension") {
            files.meta_extension = source.word(&extension.text()?, "a meta extension", &['.'], &[])?;
        }
        for extension in &top.texts("extensions")? {
            files.extensions.push(source.word(extension, "an extension", &['*', '.'], &['.'])?.to_lowercase());
        }
        let ignore = top.texts("ignore")?;
        source.patterns(&ignore)?;
        files.ignore = ignore.into_iter().map(toml::Spanned::into_inner).collect();
        let mut profiles = Vec::from(BUILT_IN_PROFILES.map(String::from));
        for profile in &top.texts("profiles")? {
            let name = source.word(profile, "the name of a profile", &[], &['.'])?;
            profiles.extend(Some(name).filter(|name| !profiles.contains(name)));
        }
        let limit = |setting: Setting<'_>| {
            Limit::new(setting.key, setting.whole_number()?).map_err(|error| setting.place(error))
        };
        Ok(Self {
            exists: true,
            files,
            textures: TextureRules::new(top, source, &profiles)?,
            profiles,
            noise: NoisePatterns::new(top.table("diff")?.texts("noise")?, source)?,
            limits: top.table("limits")?.settings().into_iter().map(limit).collect::<Result<_>>()?,
            check: check::settings::Settings::new(top.table("check")?, source)?,
            keep: source.patterns(&top.table("unused")?.texts("keep")?)?,
        })
    }

    /// Fails for a profile that the project does not have.
    pub fn require_profile(&self, name: &str) -> Result<()> {
        if self.profiles.iter().any(|known| known == name) {
            return Ok(());
        }
        let hint = match butai_scene::closest(name, &self.profiles) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("use {}, or add it to `profiles` in {CONFIG_FILE}", self.profiles.join(" or ")),
        };
        Err(Error::new(ErrorKind::Invalid, format!("the project has no profile `{name}`")).with_hint(hint))
    }
}

fn check_version(setting: Setting<'_>) -> Result<()> {
    match setting.whole_number()? {
        Some(1..=VERSION) => Ok(()),
        Some(version @ 1..) => {
            let cause = format!("the file has format {version}, and this version of Butai reads {VERSION}");
            Err(setting.invalid(cause, "update Butai"))
        }
        _ => Err(setting.invalid("there is no such format", format!("write `version = {VERSION}`"))),
    }
}

/// Matches paths from the root in any letter case. As in git, a pattern without an inner slash fits at any depth.
pub(crate) fn globs(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<GlobSet, globset::Error> {
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let pattern = pattern.as_ref().replace('\\', "/");
        let pattern = pattern.trim_end_matches('/');
        let pattern = if pattern.contains('/') { paths::tidy(pattern) } else { format!("**/{pattern}") };
        set.add(GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(true).build()?);
    }
    set.build()
}

/// [`globs`] that also cover what lies below the folders that they match.
#[derive(Clone, Debug)]
pub(crate) struct Patterns(GlobSet);

impl Patterns {
    pub fn cover(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        !self.0.is_empty() && folders.chain([path]).any(|path| self.0.is_match(path))
    }
}
