//! Asking the user's own `git`, so that their settings, work trees and filters apply.

pub(crate) mod absent;
mod blobs;
pub(crate) mod changes;
mod comparison;
pub(crate) mod gap;
pub(crate) mod history;
mod lfs;
mod packages;
pub(crate) mod revision;
mod submodules;
pub(crate) mod timeline;
mod trees;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Error, ErrorKind, Result, paths};

/// Few enough paths for a command line on Windows.
pub(crate) const PATHS_AT_ONCE: usize = 100;

/// A git work tree.
#[derive(Clone, Debug)]
pub struct Git {
    top: PathBuf,
    environment: Environment,
}

/// Which repository the variables of a git process name. In a hook, they name the one that runs the hook.
#[derive(Clone, Copy, PartialEq, Debug)]
enum Environment {
    Inherited,
    /// None: git finds the repository from its working folder.
    Cleared,
    /// The `.git` at the top, as when git itself enters a submodule. A damaged one does not pass for the outer.
    Submodule,
    /// The top is git's own folder.
    NoWorkTree,
}

/// The variables that tie git to one repository.
const REPOSITORY_VARIABLES: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
    "GIT_PREFIX",
];

impl Git {
    /// The work tree that holds `folder`.
    pub fn discover(folder: &Path) -> Result<Self> {
        let environment = if is_hook_of_another(folder) { Environment::Cleared } else { Environment::Inherited };
        let asked = || Self { top: folder.into(), environment }.text(["rev-parse", "--show-toplevel"]);
        let top = top_in_hook(folder).map_or_else(asked, Ok).map_err(|error| match error.kind() {
            ErrorKind::Io => error,
            _ => error.with_hint("this needs a git repository; run it inside one"),
        })?;
        Ok(Self { top: dunce::canonicalize(&top).map_err(|error| Error::io(top, &error))?, environment })
    }

    /// Git as run in `folder`, which is taken for the top without asking and need not be in a repository yet.
    pub fn at(folder: &Path) -> Self {
        Self { top: folder.into(), environment: Environment::Inherited }
    }

    /// The top folder of the work tree.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// A command that runs at the top of the work tree, and takes paths literally.
    pub fn command(&self) -> Command {
        let mut command = Command::new("git");
        // Some reading commands would otherwise refresh git's own index.
        command.current_dir(&self.top).args(["--literal-pathspecs", "--no-optional-locks"]).stdin(Stdio::null());
        for name in REPOSITORY_VARIABLES.iter().filter(|_| self.environment != Environment::Inherited) {
            command.env_remove(name);
        }
        match self.environment {
            Environment::Inherited | Environment::Cleared => &mut command,
            Environment::Submodule => command.env("GIT_DIR", ".git"),
            // Its configuration still names a work tree, which may be gone.
            Environment::NoWorkTree => command.env("GIT_DIR", ".").env("GIT_WORK_TREE", "."),
        };
        command
    }

    /// What git prints for these arguments. If git fails, its message is the cause.
    pub fn run(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>> {
        let output = self.command().args(arguments).output().map_err(|error| not_run(&error))?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            let first = message.lines().next().unwrap_or("it failed without a message");
            return Err(Error::new(ErrorKind::Invalid, format!("git says: {}", first.trim_start_matches("fatal: "))));
        }
        Ok(output.stdout)
    }

    /// Like [`run`](Self::run), limited to these `paths` from the top. With none, git is not asked.
    pub(crate) fn run_on(&self, arguments: &[&str], paths: &[String]) -> Result<Vec<u8>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        self.run(arguments.iter().copied().chain(["--"]).chain(paths.iter().map(String::as_str)))
    }

    /// Like [`run`](Self::run), as text without the last line break.
    pub fn text(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim_end_matches(['\r', '\n']).into())
    }

    /// The id of the tree that `revision` names, such as `HEAD~2` or `origin/main`.
    pub fn tree_of(&self, revision: &str) -> Result<String> {
        let verify = |name: &str| self.text(["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
        let is_id = revision.len() >= 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
        let id = if is_id { Ok(revision.into()) } else { verify(revision) };
        id.and_then(|id| verify(&format!("{id}^{{tree}}"))).map_err(|_| {
            Error::new(ErrorKind::Invalid, format!("git knows no revision `{revision}`"))
                .with_hint("check the name with `git log`; in a shallow clone, fetch that revision first")
        })
    }

    /// The id of the tree that a commit would have now.
    pub fn staged_tree(&self) -> Result<String> {
        self.text(["write-tree"]).map_err(|error| error.with_hint("settle and stage any conflicts first"))
    }

    /// Whether the clone was made with a filter, and so lacks old objects by design.
    pub(crate) fn is_partial(&self) -> bool {
        self.run(["config", "--get-regexp", r"^remote\..*\.promisor$", "true"]).is_ok()
    }

    /// The path from the top of the work tree to `path` below the absolute `root`, unless it lies outside.
    pub fn path_from_top(&self, root: &Path, path: &str) -> Option<String> {
        // The work tree may lie below `root`, or beside it, where a path that begins with `..` enters it again.
        let path = paths::tidy(path);
        let ups = path.split('/').take_while(|&part| part == "..").count();
        let rest = path.splitn(ups + 1, '/').nth(ups).unwrap_or_default();
        let path = paths::relative(&self.top, &root.ancestors().nth(ups)?.join(rest))?;
        (path != ".." && !path.starts_with("../")).then_some(path)
    }
}

/// The nearest folder at or above the absolute `folder` that has a `.git`.
pub(crate) fn work_tree_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// Whether git has started this process for a submodule or a superproject of the repository that holds `folder`.
fn is_hook_of_another(folder: &Path) -> bool {
    let top = |folder: &Path| Some(work_tree_of(&dunce::canonicalize(folder).ok()?)?.to_owned());
    let are_nested =
        |(own, other): (PathBuf, PathBuf)| own != other && (own.starts_with(&other) || other.starts_with(&own));
    ["GIT_DIR", "GIT_INDEX_FILE"].iter().any(|name| std::env::var_os(name).is_some())
        && top(folder).zip(top(Path::new("."))).is_some_and(are_nested)
}

/// Git runs the hooks of a linked work tree with `GIT_DIR` set, and then takes any working folder for the top.
fn top_in_hook(folder: &Path) -> Option<String> {
    let named = std::env::var_os("GIT_DIR").filter(|_| std::env::var_os("GIT_WORK_TREE").is_none())?;
    let mut command = Git::at(folder).command();
    command.env_remove("GIT_DIR").args(["rev-parse", "--absolute-git-dir", "--show-toplevel"]);
    let printed = String::from_utf8(command.output().ok()?.stdout).ok()?;
    let mut lines = printed.lines();
    let is_same = dunce::canonicalize(lines.next()?).ok()? == dunce::canonicalize(named).ok()?;
    lines.next().filter(|_| is_same).map(Into::into)
}

/// The parts of what git prints under `-z`. One that is not UTF-8 is empty.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &str> {
    output.split(|&byte| byte == 0).map(|record| str::from_utf8(record).unwrap_or_default())
}

/// The next step when git fails at what it should be able to do.
pub(crate) const TRY_AGAIN: &str = "try again; if it fails again, `git fsck` shows what the repository lacks";

fn not_run(error: &std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("git cannot be run: {error}")).with_hint("install git, and put it on the PATH")
}
