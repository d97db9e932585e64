//! The repositories within a repository, and which of them a project's revisions belong to.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Environment, Git, records, work_tree_of};
use crate::{Project, Result, paths};

/// What git's index says of the paths that are no ordinary files.
#[derive(Default)]
pub(super) struct Tracked {
    pub submodules: BTreeSet<String>,
    pub links: Vec<String>,
    /// The files on disk that are marked `skip-worktree` or `assume-unchanged`, whose edits git does not report.
    pub unwatched: BTreeSet<String>,
    /// The files that a sparse checkout leaves out, each with its blob.
    pub sparse: Vec<(String, String)>,
}

impl Git {
    pub(super) fn tracked(&self, pathspecs: &[String]) -> Result<Tracked> {
        let (listed, mut tracked) = (self.run_on(&["ls-files", "-z", "-v", "--stage"], pathspecs)?, Tracked::default());
        for (details, path) in records(&listed).filter_map(|record| record.split_once('\t')) {
            let mut words = details.split(' ');
            let [tag, mode, id] = std::array::from_fn(|_| words.next().unwrap_or_default());
            match (tag, mode) {
                (_, "160000") => tracked.submodules.extend([path.into()]),
                (_, "120000") => tracked.links.push(path.into()),
                ("S" | "s" | "h", _) if self.top.join(path).is_file() => tracked.unwatched.extend([path.into()]),
                ("S" | "s", _) => tracked.sparse.push((path.into(), id.into())),
                _ => {}
            }
        }
        Ok(tracked)
    }

    /// Every submodule at any depth, by its path from the top, with its work tree if it is checked out.
    pub fn submodules(&self) -> Result<Vec<(String, Option<Git>)>> {
        let mut all = Vec::new();
        for path in self.tracked(&[".".into()])?.submodules {
            let git = self.submodule(&path);
            let inner = git.as_ref().map(|git| git.submodules().map_err(|error| in_submodule(error, &path)));
            let inner = inner.transpose()?.unwrap_or_default();
            all.push((path.clone(), git));
            all.extend(inner.into_iter().map(|(inner, git)| (paths::join(&path, &inner), git)));
        }
        Ok(all)
    }

    /// The submodule at `path` from the top, if it is checked out.
    pub(super) fn submodule(&self, path: &str) -> Option<Git> {
        let top = self.top.join(path);
        top.join(".git").exists().then_some(Self { top, environment: Environment::Submodule })
    }

    /// Whether `path`, from the top, lies in a submodule that is checked out.
    pub(crate) fn is_in_submodule(&self, path: &str) -> bool {
        paths::ancestors(path).any(|folder| self.submodule(folder).is_some())
    }

    /// What git still keeps of the submodule that `tree` has at `path`, after it was removed or moved.
    pub(super) fn former_submodule(&self, tree: &str, path: &str) -> Option<Git> {
        let file = format!("{tree}:.gitmodules");
        let listed = self.run(["config", "-z", "--blob", &file, "--get-regexp", r"^submodule\..*\.path$"]).ok()?;
        let (key, _) = records(&listed).filter_map(|record| record.split_once('\n')).find(|(_, own)| *own == path)?;
        let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
        // Git refuses such a name too, since it would lead out of its own folder.
        if name.split(['/', '\\']).any(|part| part == "..") {
            return None;
        }
        let top = self.top.join(self.text(["rev-parse", "--git-path", &format!("modules/{name}")]).ok()?);
        top.is_dir().then_some(Self { top, environment: Environment::NoWorkTree })
    }

    /// `folders`, from the top, as git can be asked about them: it matches no path that leads into a submodule.
    pub(super) fn pathspecs<'f>(&self, folders: impl IntoIterator<Item = &'f str>) -> Vec<String> {
        let pathspec = |folder: &'f str| {
            let outermost = paths::ancestors(folder).filter(|above| self.submodule(above).is_some()).last();
            if folder.is_empty() { ".".into() } else { outermost.unwrap_or(folder).to_owned() }
        };
        folders.into_iter().map(pathspec).collect()
    }

    /// Whether `inner` is the top of a submodule of this, at any depth.
    fn has_submodule(&self, inner: &Path) -> Result<bool> {
        let path = paths::relative(&self.top, inner).unwrap_or_default();
        let first = self.tracked(&self.pathspecs([&*path]))?.submodules.pop_first();
        match first.filter(|first| paths::below(&path, first).is_some()) {
            Some(first) if first != path => self.submodule(&first).map_or(Ok(false), |git| git.has_submodule(inner)),
            first => Ok(first.is_some()),
        }
    }
}

/// Says in which submodule git failed.
pub(super) fn in_submodule(error: crate::Error, path: &str) -> crate::Error {
    let path = error.path().map_or_else(|| path.into(), |inner| paths::join(path, inner));
    error.in_file(path, None).with_hint("`git status` in that submodule shows what is wrong")
}

impl Project {
    /// `own`, which is the project's repository, and after it each submodule that is checked out and holds some of
    /// the project. One that is nested comes after the one around it.
    pub(crate) fn repositories(&self, own: &Git) -> Result<Vec<Git>> {
        let submodules = if own.top.join(".gitmodules").exists() { own.submodules()? } else { Vec::new() };
        let inner = submodules.into_iter().filter_map(|(_, git)| git).filter(|git| !self.paths_in_git(git).is_empty());
        Ok(std::iter::once(own.clone()).chain(inner).collect())
    }

    /// The work tree in which the name of a revision is looked up. As for git, it is that of the working folder, which
    /// may be a superproject of the project's own, or a submodule of it.
    #[doc(hidden)]
    pub fn git_for_revisions(&self) -> Result<Git> {
        let own = self.git()?;
        match work_tree_of(&self.start).filter(|&top| Some(top) != work_tree_of(self.root())) {
            Some(top) if top.starts_with(own.top()) && own.has_submodule(top)? => Git::discover(top),
            Some(top) if own.top().starts_with(top) => {
                let outer = Git::discover(top)?;
                Ok(if outer.has_submodule(own.top())? { outer } else { own })
            }
            _ => Ok(own),
        }
    }
}
