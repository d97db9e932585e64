//! Making git use Butai's drivers, and undoing that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use butai_project::{Error, ErrorKind, Git, Result};
use butai_unity::edit::HEADER_START;

use super::attributes::{self, DRIVER};
use super::submodules;

/// The name under which Unity's manual and most projects know UnityYAMLMerge.
const UNITY_DRIVER: &str = "unityyamlmerge";
/// Beside a driver that Butai stands in for, the command that it had; empty if it had none.
const REPLACED: &str = "butaireplaced";
/// A submodule's attributes, in git's own folder. Its `.gitattributes` may be another team's, and `info/attributes`
/// would win over what that says about LFS and binary files.
const PRIVATE_ATTRIBUTES: &str = "info/butai-attributes";
const ATTRIBUTES_KEY: &str = "core.attributesFile";

/// Whose settings are changed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Scope {
    /// The repository's configuration and the `.gitattributes` at its top, and the configuration of its submodules.
    Repository,
    /// The user's configuration and attributes, for every repository.
    Global,
}

/// One thing that [`install`] or [`uninstall`] did.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Change {
    /// This key of git's configuration was set.
    Set(String),
    /// This key was removed.
    Unset(String),
    /// Butai now runs wherever attributes name this other merge driver.
    StoodIn(String),
    /// This other merge driver is again what it was.
    Restored(String),
    /// This many patterns were added to this file of attributes.
    Added(PathBuf, usize),
    /// This many patterns were removed from it.
    Removed(PathBuf, usize),
    /// The settings of the submodule at this path from the top were changed, and none of its files.
    Submodule(String),
}

struct Settings {
    git: Git,
    scope: Scope,
    changes: Vec<Change>,
}

fn quoted(program: &Path) -> String {
    let program = program.to_string_lossy();
    let program = if cfg!(windows) { program.replace('\\', "/") } else { program.into_owned() };
    format!("'{}'", program.replace('\'', r"'\''"))
}

/// The shell command that git runs to merge. Statuses 0 and 1 are Butai's own answers. After any other, it may
/// never have started or been killed, so git's line merge against an empty base marks every difference.
fn merge_command(program: &Path) -> String {
    format!(
        "{} merge %O %A %B -o %A --marker-size %L --path=%P; s=$?; test $s -le 1 && exit $s; \
         grep -q -e '^<<<<<<<' -e '^version https://git-lfs' %A || \
         {{ : >%O; git merge-file -L ours -L base -L theirs --marker-size=%L %A %O %B; }}; exit 1",
        quoted(program).replace('%', "%%")
    )
}

fn own_keys(program: &Path) -> [(String, String); 3] {
    // Without `cat`, a missing Butai would break `git diff` and `git log -p`.
    let textconv = format!("show() {{ {} git textconv -- \"$1\" || cat -- \"$1\"; }}; show", quoted(program));
    [
        (format!("merge.{DRIVER}.driver"), merge_command(program)),
        (format!("diff.{DRIVER}.textconv"), textconv),
        (format!("diff.{DRIVER}.xfuncname"), format!("^{HEADER_START}[^#]*# (.*)$")),
    ]
}

/// Sets up the merge and diff drivers to run `program`. Doing it again changes nothing.
///
/// No existing attribute is edited. Where one names UnityYAMLMerge's driver, that name is pointed at Butai in
/// the configuration, which is not shared, so that colleagues keep what they have.
pub fn install(folder: &Path, scope: Scope, program: &Path) -> Result<Vec<Change>> {
    let mut settings = Settings::open(folder, scope)?;
    settings.edit_attributes(attributes::with_own_lines, Change::Added)?;
    settings.add_drivers(program)?;
    let submodules = if scope == Scope::Repository { submodules::with_unity_files(&settings.git)? } else { Vec::new() };
    settings.in_each(submodules, |inner| inner.add_private_attributes().and_then(|()| inner.add_drivers(program)))?;
    Ok(settings.changes)
}

/// Undoes [`install`].
pub fn uninstall(folder: &Path, scope: Scope) -> Result<Vec<Change>> {
    let mut settings = Settings::open(folder, scope)?;
    settings.edit_attributes(attributes::without_own_lines, Change::Removed)?;
    let undo = |settings: &mut Settings| settings.remove_private_attributes().and_then(|()| settings.remove_drivers());
    undo(&mut settings)?;
    let submodules = if scope == Scope::Repository { settings.git.submodules()? } else { Vec::new() };
    settings.in_each(submodules, undo)?;
    Ok(settings.changes)
}

/// Whether [`install`] wrote this merge command, for whatever program.
pub(super) fn is_own(command: &str) -> bool {
    command.contains(" merge %O %A %B -o %A --marker-size %L --path=%P;")
}

impl Settings {
    fn open(folder: &Path, scope: Scope) -> Result<Self> {
        let git = if scope == Scope::Global { Git::at(folder) } else { Git::discover(folder)? };
        Ok(Self { git, scope, changes: Vec::new() })
    }

    fn in_each(
        &mut self,
        submodules: Vec<(String, Option<Git>)>,
        edit: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<()> {
        for (path, git) in submodules.into_iter().filter_map(|(path, git)| Some((path, git?))) {
            let mut inner = Self { git, scope: self.scope, changes: Vec::new() };
            edit(&mut inner)
                .map_err(|error| if error.path().is_some() { error } else { error.in_file(&path, None) })?;
            self.changes.extend((!inner.changes.is_empty()).then_some(Change::Submodule(path)));
        }
        Ok(())
    }

    fn add_drivers(&mut self, program: &Path) -> Result<()> {
        for (key, value) in own_keys(program) {
            if self.set(&key, Some(&value))? {
                self.changes.push(Change::Set(key));
            }
        }
        for name in self.unity_drivers()? {
            let (key, replaced) = (format!("merge.{name}.driver"), format!("merge.{name}.{REPLACED}"));
            let old = self.get(&key).unwrap_or_default();
            if self.get(&replaced).is_none() || !is_own(&old) {
                self.set(&replaced, Some(&old))?;
            }
            if self.set(&key, Some(&merge_command(program)))? {
                self.changes.push(Change::StoodIn(name));
            }
        }
        Ok(())
    }

    fn remove_drivers(&mut self) -> Result<()> {
        for (key, _) in own_keys(Path::new("")) {
            if self.set(&key, None)? {
                self.changes.push(Change::Unset(key));
            }
        }
        for name in self.stood_in_for() {
            let (key, replaced) = (format!("merge.{name}.driver"), format!("merge.{name}.{REPLACED}"));
            if self.get(&key).is_some_and(|command| is_own(&command)) {
                self.set(&key, self.get(&replaced).as_deref().filter(|old| !old.is_empty()))?;
                self.changes.push(Change::Restored(name));
            }
            self.set(&replaced, None)?;
        }
        Ok(())
    }

    /// The setting names one file in place of the user's own, whose lines are therefore copied into it.
    fn add_private_attributes(&mut self) -> Result<()> {
        if self.get(ATTRIBUTES_KEY).is_some_and(|file| !file.ends_with(PRIVATE_ATTRIBUTES)) {
            return Ok(());
        }
        // Git reads it from the top of the work tree, and so the clone can be moved.
        let name = self.git.text(["rev-parse", "--path-format=relative", "--git-path", PRIVATE_ATTRIBUTES])?;
        let users = Self { git: self.git.clone(), scope: Scope::Global, changes: Vec::new() }.attributes_file();
        let users = users.ok().map(|file| read_attributes(&file)).transpose()?.unwrap_or_default();
        let (file, (text, patterns)) = (self.git.top().join(&name), attributes::with_own_lines(&users));
        if read_attributes(&file)? != text {
            write_attributes(&file, &text)?;
            self.changes.push(Change::Added(file, patterns));
        }
        if self.set(ATTRIBUTES_KEY, Some(&name))? {
            self.changes.push(Change::Set(ATTRIBUTES_KEY.into()));
        }
        Ok(())
    }

    fn remove_private_attributes(&mut self) -> Result<()> {
        let Some(name) = self.get(ATTRIBUTES_KEY).filter(|file| file.ends_with(PRIVATE_ATTRIBUTES)) else {
            return Ok(());
        };
        self.set(ATTRIBUTES_KEY, None)?;
        self.changes.push(Change::Unset(ATTRIBUTES_KEY.into()));
        let file = self.git.top().join(name);
        if file.exists() { write_attributes(&file, b"") } else { Ok(()) }
    }

    fn config(&self, arguments: &[&str]) -> Result<String> {
        let scope = if self.scope == Scope::Global { "--global" } else { "--local" };
        self.git.text(["config", scope].iter().chain(arguments))
    }

    fn get(&self, key: &str) -> Option<String> {
        self.config(&["--get", key]).ok()
    }

    /// Returns whether that changed anything.
    fn set(&self, key: &str, value: Option<&str>) -> Result<bool> {
        match value {
            _ if self.get(key).as_deref() == value => Ok(false),
            Some(value) => self.config(&["--replace-all", key, value]).map(|_| true),
            None => self.config(&["--unset-all", key]).map(|_| true),
        }
    }

    fn stood_in_for(&self) -> BTreeSet<String> {
        let keys =
            self.config(&["--name-only", "--get-regexp", &format!(r"^merge\..*\.{REPLACED}$")]).unwrap_or_default();
        keys.lines().filter_map(|key| Some(key.strip_prefix("merge.")?.rsplit_once('.')?.0.into())).collect()
    }

    /// The names by which attributes ask for UnityYAMLMerge.
    fn unity_drivers(&self) -> Result<BTreeSet<String>> {
        let mut names = match self.scope {
            Scope::Global => BTreeSet::from([UNITY_DRIVER.to_owned()]),
            Scope::Repository => attributes::groups(&self.git)?.into_iter().map(|it| it.attributes.merge).collect(),
        };
        names.retain(|name| {
            let command = self.git.text(["config", "--get", &format!("merge.{name}.driver")]).unwrap_or_default();
            name != DRIVER && format!("{name} {command}").to_lowercase().contains(UNITY_DRIVER)
        });
        names.append(&mut self.stood_in_for());
        Ok(names)
    }

    fn attributes_file(&self) -> Result<PathBuf> {
        if self.scope == Scope::Repository {
            return Ok(self.git.top().join(".gitattributes"));
        }
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let home = || Some(variable("HOME").or_else(env::home_dir)?.join(".config"));
        let chosen = self.config(&["--includes", "--type=path", "--get", ATTRIBUTES_KEY]).ok().map(PathBuf::from);
        chosen.or_else(|| Some(variable("XDG_CONFIG_HOME").or_else(home)?.join("git/attributes"))).ok_or_else(|| {
            Error::new(ErrorKind::Invalid, "there is no home folder").with_hint("set git's core.attributesFile")
        })
    }

    fn edit_attributes(
        &mut self,
        edit: fn(&[u8]) -> (Vec<u8>, usize),
        change: fn(PathBuf, usize) -> Change,
    ) -> Result<()> {
        let path = self.attributes_file()?;
        let old = read_attributes(&path)?;
        let (new, patterns) = edit(&old);
        if new != old {
            write_attributes(&path, &new)?;
            self.changes.push(change(path, patterns));
        }
        Ok(())
    }
}

/// A file that does not exist is empty.
fn read_attributes(path: &Path) -> Result<Vec<u8>> {
    let text = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|error| Error::io(path.display(), &error))?,
    };
    if super::is_binary(&text) {
        let error = Error::new(ErrorKind::Invalid, "git cannot read this file, which may be UTF-16");
        return Err(error.in_file(path.display(), None).with_hint("save it as UTF-8"));
    }
    Ok(text)
}

fn write_attributes(path: &Path, text: &[u8]) -> Result<()> {
    let written = if text.is_empty() && !path.is_symlink() {
        butai_project::retry::remove_file(path)
    } else {
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| butai_project::write_atomically(path, text))
    };
    written.map_err(|error| Error::io(path.display(), &error))
}
