//! The GUIDs that a project once had, the change that took each away, and the changes of its packages.
//!
//! Every commit is examined once, for all GUIDs, and what it changed is kept in the cache folder. The search is
//! bounded by a number of commits and never by time, so its result is the same on every machine.

mod changes;

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Stdio;

use butai_scene::AssetId;
use changes::{Changes, Found};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::Git;
use crate::index::snapshot;
use crate::{Project, paths};

/// How far back from `HEAD` commits are examined.
const MOST_COMMITS: usize = 20_000;
/// The cache is written after each batch, so an interrupted search loses no more.
const BATCH: usize = 1024;

/// A GUID that a meta stopped having.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Loss {
    guid: String,
    /// The asset's path from the project's root.
    pub path: String,
    /// The meta as it was.
    pub blob: String,
    /// `None` for the working tree.
    pub commit: Option<String>,
    /// Whether the meta stayed, with another GUID.
    pub is_replaced: bool,
    /// The packages that the same change added, or gave another version.
    pub changed_packages: Vec<String>,
    is_merge: bool,
}

/// What one commit did to the declared packages. A merge has none, since it only repeats its branches'.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PackageChange {
    /// `None` for the working tree.
    pub commit: Option<String>,
    /// Those that it added, or gave another version.
    pub changed: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Default)]
pub(crate) struct History {
    /// The latest loss of each GUID. A move is a loss too, so ask only about GUIDs that nothing has.
    losses: HashMap<AssetId, Loss>,
    pub package_changes: Vec<PackageChange>,
    /// When each commit was made, in seconds.
    times: HashMap<String, i64>,
    head_time: i64,
    /// How git failed, if it did. Then a loss that is not listed may still have happened.
    pub failure: Option<String>,
    pub has_commits: bool,
}

struct Commit<'a> {
    time: i64,
    id: &'a str,
    /// With spaces between them.
    parents: &'a str,
}

/// What is kept between runs.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    scope: Vec<String>,
    examined: BTreeSet<String>,
    found: Found,
}

impl History {
    /// A project outside any repository has no history, and neither has a repository without commits.
    pub fn of(project: &Project) -> Self {
        match project.git() {
            Ok(git) => Self::read(project, &git),
            Err(error) => {
                let is_in_repository = project.root().ancestors().any(|folder| folder.join(".git").exists());
                Self { failure: is_in_repository.then(|| error.cause().into()), ..Self::default() }
            }
        }
    }

    /// The history of `git`, which is the project's repository, and the losses of its submodules.
    pub fn read(project: &Project, git: &Git) -> Self {
        let (mut history, repositories) = (Self::of_repository(project, git), project.repositories(git));
        for submodule in repositories.iter().flatten().skip(1) {
            let inner = Self::of_repository(project, submodule);
            for (guid, loss) in inner.losses {
                history.losses.entry(guid).or_insert(loss);
            }
            history.times.extend(inner.times);
            history.failure = history.failure.or(inner.failure);
        }
        Self { failure: history.failure.or(repositories.err().map(|error| error.to_string())), ..history }
    }

    fn of_repository(project: &Project, git: &Git) -> Self {
        let most = format!("--max-count={MOST_COMMITS}");
        let listed = match git.text(["rev-list", "--timestamp", "--parents", "--ignore-missing", &most, "HEAD", "--"]) {
            Ok(listed) if !listed.is_empty() => listed,
            other => return Self { failure: other.err().map(|error| error.cause().into()), ..Self::default() },
        };
        let commits: Vec<_> = listed.lines().filter_map(Commit::parse).collect();
        let mut scope = project.paths_in_git(git);
        // An embedded package that was deleted is no longer among the roots.
        scope.extend(git.path_from_top(project.root(), "Packages").filter(|_| project.is_unity()));
        let (mut on_disk, mut in_commits) = (Changes::new(project, git), Changes::new(project, git));
        let (mut found, earlier) = rayon::join(
            || match git.run_on(&[&["diff-index"], &DIFF[..], &["HEAD"]].concat(), &scope) {
                Ok(output) => on_disk.read(&output),
                Err(error) => {
                    on_disk.failure = Some(error.cause().into());
                    Found::default()
                }
            },
            || committed(&mut in_commits, &commits, &scope),
        );
        found.append(earlier);
        let mut losses = HashMap::default();
        for loss in found.losses {
            if let Ok(guid) = loss.guid.parse() {
                losses.entry(guid).or_insert(loss);
            }
        }
        Self {
            losses,
            package_changes: found.package_changes,
            times: commits.iter().map(|commit| (commit.id.into(), commit.time)).collect(),
            head_time: commits.first().map_or(0, |head| head.time),
            failure: on_disk.failure.or(in_commits.failure),
            has_commits: true,
        }
    }

    pub fn loss(&self, guid: AssetId) -> Option<&Loss> {
        self.losses.get(&guid)
    }

    pub fn losses(&self) -> impl Iterator<Item = (AssetId, &Loss)> {
        self.losses.iter().map(|(guid, loss)| (*guid, loss))
    }

    /// When `commit` was made, in seconds. The working tree counts as `HEAD`, so that the clock has no say.
    pub fn time_of(&self, commit: Option<&str>) -> i64 {
        commit.and_then(|id| self.times.get(id)).copied().unwrap_or(self.head_time)
    }
}

impl<'a> Commit<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut parts = line.splitn(3, ' ');
        let time = parts.next()?.parse().unwrap_or_default();
        Some(Self { time, id: parts.next()?, parents: parts.next().unwrap_or_default() })
    }
}

const DIFF: [&str; 6] = ["--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules", "--diff-filter=DM"];

/// What `commits` changed, with the latest losses first.
fn committed(changes: &mut Changes<'_>, commits: &[Commit<'_>], scope: &[String]) -> Found {
    let project = changes.project;
    // The oldest commit of a shallow clone has no parents yet, so it must not count as examined.
    let (oldest, commits): (Vec<_>, Vec<_>) = commits.iter().partition(|commit| commit.parents.is_empty());
    let ages: HashMap<_, _> = commits.iter().map(|commit| commit.id).zip(0isize..).collect();
    let age = |commit: &Option<String>| ages.get(commit.as_deref()?).copied();

    let cache = project.options.cache.as_ref();
    // Paths are kept from the project's root, so two projects cannot share what they learn of one submodule.
    let submodule =
        paths::relative(project.root(), changes.git.top()).filter(|_| !project.root().starts_with(changes.git.top()));
    let owner = submodule.map_or_else(|| project.root().to_owned(), |path| project.root().join(path).join(".git"));
    let file = cache.map(|cache| snapshot::location(cache, &owner).with_extension("history"));
    let mut key = [scope, &[project.layout.meta_of(env!("CARGO_PKG_VERSION"))]].concat();
    // A merge's losses were dropped in favour of its branches', which a shallower clone may no longer show.
    key.extend(oldest.iter().map(|commit| commit.id.into()));
    let load = || serde_json::from_slice::<Stored>(&std::fs::read(file.as_ref()?).ok()?).ok();
    let mut stored = load().filter(|stored| stored.scope == key).unwrap_or(Stored { scope: key, ..Stored::default() });

    let new: Vec<_> = commits.iter().filter(|commit| !stored.examined.contains(commit.id)).collect();
    for batch in new.chunks(BATCH).filter(|_| !scope.is_empty()) {
        let pairs =
            batch.iter().flat_map(|commit| commit.parents.split(' ').map(|parent| format!("{} {parent}\n", commit.id)));
        let Some(output) = diff_trees(changes.git, pairs.collect(), scope) else {
            changes.failure = Some("`git diff-tree` failed".into());
            break;
        };
        let mut found = changes.read(&output);
        let merges: HashSet<_> =
            batch.iter().filter(|commit| commit.parents.contains(' ')).map(|commit| commit.id).collect();
        let is_merge = |commit: &Option<String>| commit.as_deref().is_some_and(|id| merges.contains(id));
        found.package_changes.retain(|change| !is_merge(&change.commit));
        found.losses.iter_mut().for_each(|loss| loss.is_merge = is_merge(&loss.commit));
        stored.found.append(found);
        // Kept as examined, these commits would hide what they lost from every later run.
        if changes.failure.is_some() {
            break;
        }
        stored.examined.extend(batch.iter().map(|commit| commit.id.into()));
        // A merge repeats the losses of its branches. Only an older commit of this history can be one of those.
        let mut first = HashMap::default();
        for loss in stored.found.losses.iter().filter(|loss| !loss.is_merge) {
            let oldest = first.entry(loss.guid.clone()).or_insert(None);
            *oldest = age(&loss.commit).max(*oldest);
        }
        let is_repeated = |loss: &Loss| age(&loss.commit).is_some_and(|own| first.get(&loss.guid) > Some(&Some(own)));
        stored.found.losses.retain(|loss| !loss.is_merge || !is_repeated(loss));
        if let (Some(file), Ok(bytes)) = (&file, serde_json::to_vec(&stored)) {
            // Without the file, the next run only takes as long as this one.
            let _ = crate::write_atomically(file, &bytes);
        }
    }
    let mut found = stored.found;
    found.package_changes.retain(|change| age(&change.commit).is_some());
    found.losses.retain(|loss| age(&loss.commit).is_some());
    // A merge is the cause only where no other commit is, and then the first that lost the GUID.
    found
        .losses
        .sort_by_key(|loss| (loss.is_merge, age(&loss.commit).map(|age| if loss.is_merge { -age } else { age })));
    found
}

/// The changes between each of `pairs` of commits, unless git fails.
fn diff_trees(git: &Git, pairs: String, scope: &[String]) -> Option<Vec<u8>> {
    let mut command = git.command();
    command.args(["diff-tree", "--stdin", "-r"]).args(DIFF).arg("--").args(scope).env("GIT_NO_LAZY_FETCH", "1");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut input = child.stdin.take()?;
    std::thread::spawn(move || input.write_all(pairs.as_bytes()));
    child.wait_with_output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
