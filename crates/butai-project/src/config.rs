//! `butai.toml`: a project's settings. The file and each of its keys are optional.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;
use toml::Spanned;

use crate::{Error, ErrorKind, Limit, Result, check, encoding, paths};

/// The name of a project's settings file.
pub(crate) const CONFIG_FILE: &str = "butai.toml";
pub(crate) const DEFAULT_ROOT: &str = "Assets";
pub(crate) const UNITY_META: &str = "meta";

/// The newest format that is understood.
const VERSION: u32 = 1;
const BUILT_IN_PROFILES: [&str; 2] = ["debug", "release"];
/// The keys that are easily put into a table by mistake, by adding them at the end of the file.
const TOP_KEYS: [&str; 6] = ["version", "roots", "extensions", "ignore", "meta-extension", "profiles"];

/// The file as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    #[serde(rename = "version")]
    _version: Option<u32>,
    roots: Option<Spanned<Vec<Spanned<String>>>>,
    extensions: Vec<Spanned<String>>,
    ignore: Vec<Spanned<String>>,
    meta_extension: Option<Spanned<String>>,
    profiles: Vec<Spanned<String>>,
    limits: BTreeMap<String, Spanned<i64>>,
    diff: WrittenDiff,
    check: check::settings::Written,
    unused: WrittenUnused,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenDiff {
    noise: Vec<Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenUnused {
    keep: Vec<Spanned<String>>,
}

/// The settings, checked and with defaults filled in.
#[derive(Clone, Debug)]
pub(crate) struct Config {
    /// Whether the project has the file.
    pub exists: bool,
    pub files: FileRules,
    /// `debug`, `release`, and those that the file names.
    pub profiles: Vec<String>,
    pub limits: Vec<Limit>,
    /// Patterns of the form `Type.property`.
    pub noise: Vec<String>,
    pub check: check::settings::Settings,
    /// The assets that count as used, whatever the index says.
    pub keep: Patterns,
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
        let source = Source(text);
        source.check_version()?;
        let written: Written = toml::from_str(text).map_err(|error| source.explain(&error))?;
        let mut files = FileRules::default();
        if let Some(roots) = &written.roots {
            files.roots = source.roots(roots)?;
        }
        if let Some(extension) = &written.meta_extension {
            files.meta_extension = source.word(extension, "a meta extension", &['.'], &[])?;
        }
        for extension in &written.extensions {
            files.extensions.push(source.word(extension, "an extension", &['*', '.'], &['.'])?.to_lowercase());
        }
        source.patterns(&written.ignore)?;
        files.ignore = written.ignore.iter().map(|pattern| pattern.get_ref().clone()).collect();
        let mut profiles = Vec::from(BUILT_IN_PROFILES.map(String::from));
        for profile in &written.profiles {
            let name = source.word(profile, "the name of a profile", &[], &['.'])?;
            profiles.extend(Some(name).filter(|name| !profiles.contains(name)));
        }
        let noise = written.diff.noise.iter().map(|it| source.noise_pattern(it)).collect::<Result<_>>()?;
        let limits = written.limits.iter().map(|(name, value)| {
            Limit::new(name, u64::try_from(*value.get_ref()).ok())
                .map_err(|error| error.in_file(CONFIG_FILE, Some(source.line(value.span()))))
        });
        let (check, keep) =
            (check::settings::Settings::new(&written.check, source)?, source.patterns(&written.unused.keep)?);
        Ok(Self { exists: true, files, profiles, noise, limits: limits.collect::<Result<_>>()?, check, keep })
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

/// The text of the file, for placing errors.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a>(&'a str);

impl Source<'_> {
    fn line(self, span: Range<usize>) -> u32 {
        1 + self.0.bytes().take(span.start).filter(|&byte| byte == b'\n').count() as u32
    }

    pub fn invalid(self, span: Range<usize>, cause: impl Into<String>, hint: impl Into<String>) -> Error {
        Error::new(ErrorKind::Invalid, cause).in_file(CONFIG_FILE, Some(self.line(span))).with_hint(hint)
    }

    pub fn patterns(self, written: &[Spanned<String>]) -> Result<Patterns> {
        let hint = "use `*`, `**`, `?`, `[ab]` and `{a,b}`; `!` is not supported";
        for pattern in written {
            globs([pattern.get_ref()]).map_err(|error| self.invalid(pattern.span(), error.kind().to_string(), hint))?;
            if pattern.get_ref().starts_with('!') {
                return Err(self.invalid(pattern.span(), "a pattern cannot be negated", hint));
            }
        }
        Ok(Patterns(globs(written.iter().map(Spanned::get_ref)).unwrap_or_default()))
    }

    /// This comes first, since a newer file may have keys that are unknown here.
    fn check_version(self) -> Result<()> {
        #[derive(Deserialize)]
        struct Head {
            version: Spanned<u32>,
        }
        match toml::from_str(self.0) {
            Ok(Head { version }) if !(1..=VERSION).contains(version.get_ref()) => Err(self.invalid(
                version.span(),
                format!("the file has format {}, and this version of Butai reads {VERSION}", version.get_ref()),
                "update Butai",
            )),
            _ => Ok(()),
        }
    }

    fn explain(self, error: &toml::de::Error) -> Error {
        let (message, span) = (error.message(), error.span().unwrap_or_default());
        let line = self.0.lines().nth(self.line(span.clone()) as usize - 1).unwrap_or_default().trim();
        let key = line.split('=').next().unwrap_or_default().trim();
        if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
            return self.invalid(span, "the file holds conflict markers", "finish the merge");
        }
        let misplaced = format!("move `{key}` above the first [table]");
        // Serde quotes the unknown name, and then each that it knows.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let unknown = [("unknown field", "setting"), ("unknown variant", "value")]
            .into_iter()
            .find_map(|(start, noun)| message.starts_with(start).then_some(noun));
        if let (Some(noun), Some(name)) = (unknown, quoted.next()) {
            let known: Vec<_> = quoted.collect();
            let is_part = |known: &&&str| name.len() > 3 && (known.contains(name) || name.contains(**known));
            let hint = match butai_scene::closest(name, &known).or_else(|| known.iter().find(is_part)) {
                _ if TOP_KEYS.contains(&name) => misplaced,
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("use one of {}", known.join(", ")),
            };
            return self.invalid(span, format!("there is no {noun} `{name}`"), hint);
        }
        let value = self.0.get(span.clone()).unwrap_or_default();
        let (wanted, hint) = match message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid ")) {
            Some((_, "a sequence")) => ("a list", format!("put it in brackets: [{value}]")),
            Some((_, "a string")) => ("text", "put one value in quotes".into()),
            Some((_, "i64")) if TOP_KEYS.contains(&key) => ("a whole number", misplaced),
            Some((_, "i64" | "u32")) => ("a whole number", "write digits only, without quotes".into()),
            _ => return self.invalid(span, message, "mend the line; text goes in quotes, and paths use `/`"),
        };
        self.invalid(span, format!("expected {wanted} in `{line}`"), hint)
    }

    /// A name of letters, digits, `-`, `_` and `others`, after any of `leaders` are dropped.
    fn word(self, written: &Spanned<String>, what: &str, leaders: &[char], others: &[char]) -> Result<String> {
        let word = written.get_ref().trim().trim_start_matches(leaders);
        if word.is_empty() || !word.chars().all(|c| c.is_alphanumeric() || "-_".contains(c) || others.contains(&c)) {
            let cause = format!("`{}` cannot be {what}", written.get_ref());
            return Err(self.invalid(written.span(), cause, "use letters, digits, `-` and `_`"));
        }
        Ok(word.into())
    }

    fn noise_pattern(self, written: &Spanned<String>) -> Result<String> {
        let pattern = written.get_ref();
        if pattern.split_once('.').is_none_or(|(owner, property)| owner.is_empty() || property.is_empty()) {
            let hint = "write `Type.property`, such as `RectTransform.m_SizeDelta`; `*` stands for anything";
            return Err(self.invalid(written.span(), format!("`{pattern}` cannot be a noise rule"), hint));
        }
        Ok(pattern.clone())
    }

    fn roots(self, written: &Spanned<Vec<Spanned<String>>>) -> Result<Vec<String>> {
        let mut roots: Vec<String> = Vec::new();
        for root in written.get_ref() {
            let (typed, path) = (root.get_ref(), paths::tidy(root.get_ref()));
            if typed.starts_with(['/', '\\']) || typed.contains(':') || paths::below(&path, "..").is_some() {
                let hint = "give a path from the folder that holds this file";
                return Err(self.invalid(root.span(), format!("the root `{typed}` lies outside the project"), hint));
            }
            if roots.iter().any(|other| paths::below(&path, other).or(paths::below(other, &path)).is_some()) {
                let cause = format!("the root `{typed}` overlaps an earlier one");
                return Err(self.invalid(root.span(), cause, "keep only the outer one"));
            }
            roots.push(path);
        }
        if roots.is_empty() {
            return Err(self.invalid(written.span(), "there are no roots", format!("write [\"{DEFAULT_ROOT}\"]")));
        }
        Ok(roots)
    }
}
