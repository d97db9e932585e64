//! The GUIDs that a project once had, and the change that took each away.
//!
//! Every commit is examined once, for all GUIDs, and what it lost is kept in the cache folder. A run has a
//! budget of time, so on a huge repository the first few runs each get further back.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use butai_scene::AssetId;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::blobs::Blobs;
use super::{Git, records};
use crate::index::snapshot;
use crate::layout::{MANIFESTS, package_names};
use crate::{Project, paths};

/// How far back from `HEAD` commits are examined.
const MOST_COMMITS: usize = 20_000;
const TIME_BUDGET: Duration = Duration::from_secs(5);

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
    /// The packages that the same change began to declare.
    pub added_packages: Vec<String>,
    is_merge: bool,
}

#[derive(Default)]
pub(crate) struct History {
    /// The latest loss of each GUID. A move is a loss too, so ask only about GUIDs that nothing has.
    losses: HashMap<AssetId, Loss>,
    /// If time ran out, how many commits were not examined.
    pub commits_left: usize,
    /// How git failed, if it did. Then a loss that is not listed may still have happened.
    pub failure: Option<String>,
    pub has_commits: bool,
}

/// What is kept between runs.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    scope: Vec<String>,
    examined: BTreeSet<String>,
    losses: Vec<Loss>,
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

    pub fn read(project: &Project, git: &Git) -> Self {
        let most = format!("--max-count={MOST_COMMITS}");
        let listed = match git.text(["rev-list", "--parents", "--ignore-missing", &most, "HEAD", "--"]) {
            Ok(listed) if !listed.is_empty() => listed,
            other => return Self { failure: other.err().map(|error| error.cause().into()), ..Self::default() },
        };
        let mut scope = project.paths_in_git(git);
        // An embedded package that was deleted is no longer among the roots.
        scope.extend(git.path_from_top(project.root(), "Packages").filter(|_| project.is_unity()));
        let reader =
            || Changes { project, git, blobs: Blobs::local(git.clone()), guids: HashMap::default(), failure: None };
        let (mut on_disk, mut in_commits) = (reader(), reader());
        let (uncommitted, (committed, commits_left)) = rayon::join(
            || match git.run_on(&[&["diff-index"], &DIFF[..], &["HEAD"]].concat(), &scope) {
                Ok(changes) => on_disk.losses(&changes, None).unwrap_or_default(),
                Err(error) => {
                    on_disk.failure = Some(error.cause().into());
                    Vec::new()
                }
            },
            || committed(&mut in_commits, &listed, &scope),
        );
        let mut losses = HashMap::default();
        for loss in uncommitted.into_iter().chain(committed) {
            if let Ok(guid) = loss.guid.parse() {
                losses.entry(guid).or_insert(loss);
            }
        }
        Self { losses, commits_left, failure: on_disk.failure.or(in_commits.failure), has_commits: true }
    }

    pub fn loss(&self, guid: AssetId) -> Option<&Loss> {
        self.losses.get(&guid)
    }

    pub fn losses(&self) -> impl Iterator<Item = (AssetId, &Loss)> {
        self.losses.iter().map(|(guid, loss)| (*guid, loss))
    }
}

const DIFF: [&str; 6] = ["--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules", "--diff-filter=DM"];

/// The losses in the ancestry of `HEAD`, latest first, and how many commits there was no time for.
fn committed(changes: &mut Changes<'_>, listed: &str, scope: &[String]) -> (Vec<Loss>, usize) {
    let (project, git, deadline) = (changes.project, changes.git, Instant::now() + TIME_BUDGET);
    // The oldest commit of a shallow clone has no parents yet, so it must not count as examined.
    let commits: Vec<_> = listed.lines().filter_map(|line| line.split_once(' ')).collect();

    let file =
        project.options.cache.as_ref().map(|it| snapshot::location(it, project.root()).with_extension("history"));
    let mut key = [scope, &[project.layout.meta_of(env!("CARGO_PKG_VERSION"))]].concat();
    // A merge's losses were dropped in favour of its branches', which a shallower clone may no longer show.
    key.extend(listed.lines().filter(|line| !line.contains(' ')).map(String::from));
    let load = || serde_json::from_slice::<Stored>(&std::fs::read(file.as_ref()?).ok()?).ok();
    let mut stored = load().filter(|it| it.scope == key).unwrap_or(Stored { scope: key, ..Stored::default() });

    let new: Vec<_> = commits.iter().filter(|(commit, _)| !stored.examined.contains(*commit)).collect();
    let (mut rest, mut size, mut unfinished) = (&new[..], 16, Vec::new());
    while !rest.is_empty() && !scope.is_empty() {
        let (batch, later) = rest.split_at(size.min(rest.len()));
        let pairs =
            batch.iter().flat_map(|(commit, parents)| parents.split(' ').map(move |it| format!("{commit} {it}\n")));
        let output = diff_trees(git, pairs.collect(), scope, deadline);
        if output.is_none() && Instant::now() < deadline {
            changes.failure = Some("`git diff-tree` failed".into());
        }
        let Some(mut losses) = output.and_then(|output| changes.losses(&output, Some(deadline))) else { break };
        let merges: HashSet<_> = batch.iter().filter(|(_, parents)| parents.contains(' ')).map(|it| it.0).collect();
        losses.iter_mut().for_each(|it| it.is_merge = it.commit.as_deref().is_some_and(|id| merges.contains(id)));
        // Kept as examined, these commits would hide what they lost from every later run.
        if changes.failure.is_some() {
            unfinished = losses;
            break;
        }
        stored.losses.append(&mut losses);
        stored.examined.extend(batch.iter().map(|(commit, _)| commit.to_string()));
        (rest, size) = (later, (size * 2).min(1024));
    }
    if rest.len() < new.len() {
        // A merge repeats the losses of its branches. It is the cause only where no other commit is.
        let plain: HashSet<_> = stored.losses.iter().filter(|it| !it.is_merge).map(|it| it.guid.clone()).collect();
        stored.losses.retain(|loss| !loss.is_merge || !plain.contains(&loss.guid));
        if let (Some(file), Ok(bytes)) = (&file, serde_json::to_vec(&stored)) {
            // Without the file, the next run only takes as long as this one.
            let _ = crate::write_atomically(file, &bytes);
        }
    }
    stored.losses.append(&mut unfinished);
    let ages: HashMap<_, _> = commits.iter().map(|(commit, _)| *commit).zip(0isize..).collect();
    let age = |loss: &Loss| ages.get(loss.commit.as_deref()?).map(|&age| if loss.is_merge { -age } else { age });
    stored.losses.retain(|loss| age(loss).is_some());
    stored.losses.sort_by_key(age);
    (stored.losses, if Instant::now() < deadline { 0 } else { rest.len() })
}

/// The changes between each of `pairs` of commits, unless git fails or is still busy at the deadline.
fn diff_trees(git: &Git, pairs: String, scope: &[String], deadline: Instant) -> Option<Vec<u8>> {
    let mut command = git.command();
    command.args(["diff-tree", "--stdin", "-r"]).args(DIFF).arg("--").args(scope).env("GIT_NO_LAZY_FETCH", "1");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (mut input, mut output) = child.stdin.take().zip(child.stdout.take())?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || input.write_all(pairs.as_bytes()));
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(output.read_to_end(&mut bytes).ok().map(|_| bytes))
    });
    let bytes = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok().flatten();
    if bytes.is_none() {
        let _ = child.kill();
    }
    child.wait().ok().filter(|status| status.success()).and(bytes)
}

/// Reads git's raw lists of changed files.
struct Changes<'a> {
    project: &'a Project,
    git: &'a Git,
    blobs: Blobs,
    /// The GUIDs of each meta that has been read.
    guids: HashMap<String, Vec<AssetId>>,
    /// The first thing that git did not give.
    failure: Option<String>,
}

impl Changes<'_> {
    /// `None` if the deadline passes. Changes that follow no commit's id are those of the working tree.
    fn losses(&mut self, output: &[u8], deadline: Option<Instant>) -> Option<Vec<Loss>> {
        let (project, mut records) = (self.project, records(output));
        let (mut losses, mut added) = (Vec::new(), HashMap::<_, Vec<String>>::default());
        let mut commit = None;
        while let Some(record) = records.next() {
            let Some(details) = record.strip_prefix(':') else {
                commit = Some(record);
                continue;
            };
            let (Some(path), [_, _, old, new, status]) = (records.next(), &details.split(' ').collect::<Vec<_>>()[..])
            else {
                continue;
            };
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return None;
            }
            let Some(path) = paths::relative(project.root(), &self.git.top().join(path)) else { continue };
            if MANIFESTS.contains(&&*path) {
                let names = |bytes: Option<Vec<u8>>| package_names(&bytes?);
                let now = match commit {
                    _ if *status == "D" => None,
                    Some(_) => names(self.read(new)),
                    None => names(project.read(&path).ok()),
                };
                if let (Some(before), Some(now)) = (names(self.read(old)), now) {
                    added.entry(commit).or_default().extend(now.into_iter().filter(|name| !before.contains(name)));
                }
            }
            let is_hidden = || path.split('/').any(|part| part.ends_with('~'));
            let Some(asset) = project.layout.asset_of_meta(&path).filter(|_| !is_hidden()) else { continue };
            let is_replaced = *status == "M";
            let kept = match commit {
                _ if !is_replaced => Vec::new(),
                Some(_) => self.guids_in(new),
                None => {
                    project.index.file_at(&path).into_iter().flat_map(|it| project.index.guids_of(it.asset)).collect()
                }
            };
            let had = self.guids_in(old);
            if self.failure.is_some() {
                break;
            }
            losses.extend(had.into_iter().filter(|guid| !kept.contains(guid)).map(|guid| Loss {
                guid: guid.to_string(),
                path: asset.into(),
                blob: old.to_string(),
                commit: commit.map(Into::into),
                is_replaced,
                added_packages: Vec::new(),
                is_merge: false,
            }));
        }
        for loss in &mut losses {
            loss.added_packages = added.get(&loss.commit.as_deref()).cloned().unwrap_or_default();
        }
        Some(losses)
    }

    fn read(&mut self, blob: &str) -> Option<Vec<u8>> {
        self.blobs.read(blob).map_err(|error| self.failure.get_or_insert_with(|| error.to_string())).ok()
    }

    fn guids_in(&mut self, blob: &str) -> Vec<AssetId> {
        if let Some(known) = self.guids.get(blob) {
            return known.clone();
        }
        let claims = butai_unity::claimed_guids(&self.read(blob).unwrap_or_default());
        self.guids.entry(blob.into()).or_insert(claims.into_iter().map(|(guid, _)| guid).collect()).clone()
    }
}
