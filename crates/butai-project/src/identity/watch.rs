//! Syncing again whenever something changes. Events only say when to look; a rescan says what happened.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::{Project, Result, SyncOptions, SyncReport};

/// How long nothing must happen, so that a file and its meta are seen to arrive together.
const QUIET: Duration = Duration::from_millis(250);
/// How long a stream of events may put a rescan off.
const LONGEST_BURST: Duration = Duration::from_secs(10);
/// How often to look without an event, since network drives send none; and how often if there can be none.
pub(crate) const IDLE: Duration = Duration::from_secs(15);
pub(crate) const POLL: Duration = Duration::from_secs(2);

impl Project {
    /// Runs [`sync`](Self::sync) now and after each change, until `each` breaks.
    ///
    /// `each` gets every outcome, also those in which nothing was done. A failure, such as a half-typed
    /// `butai.toml`, does not end the watch.
    pub fn sync_on_change<T>(
        &self,
        options: &SyncOptions,
        mut each: impl FnMut(Result<SyncReport>) -> ControlFlow<T>,
    ) -> T {
        let (sender, hints) = mpsc::sync_channel(1);
        let mut folders = self.watched_folders();
        let mut watcher = watch(&folders, sender.clone());
        loop {
            let project = self.reopen();
            if let Some(now) = project.as_ref().ok().map(Self::watched_folders).filter(|now| *now != folders) {
                (watcher, folders) = (watch(&now, sender.clone()), now);
                // What happened before the new watch began was not heard.
                let _ = sender.try_send(());
            }
            if let ControlFlow::Break(value) = each(project.and_then(|project| project.sync(options))) {
                return value;
            }
            wait(&hints, if watcher.is_ok() { IDLE } else { POLL });
        }
    }

    fn watched_folders(&self) -> Folders {
        folders(self.root(), super::OwnRoots::of(self).0)
    }
}

/// A project's own folder, then some of its roots. The time of creation tells when one has been replaced.
pub(crate) type Folders = Vec<(PathBuf, Option<SystemTime>)>;

pub(crate) fn folders<'a>(project: &Path, roots: impl IntoIterator<Item = &'a str>) -> Folders {
    let roots = roots.into_iter().map(|root| project.join(root));
    let dated = |folder: PathBuf| folder.metadata().ok().map(|details| (folder, details.created().ok()));
    std::iter::once(project.to_owned()).chain(roots).filter_map(dated).collect()
}

pub(crate) fn watch(folders: &Folders, hints: SyncSender<()>) -> notify::Result<RecommendedWatcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // A rescan opens folders itself.
        if !event.is_ok_and(|event| event.kind.is_access()) {
            let _ = hints.try_send(());
        }
    })?;
    for (at, (folder, _)) in folders.iter().enumerate() {
        watcher.watch(folder, if at == 0 { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive })?;
    }
    Ok(watcher)
}

fn wait(hints: &Receiver<()>, longest: Duration) {
    if hints.recv_timeout(longest).is_ok() {
        let start = Instant::now();
        while start.elapsed() < LONGEST_BURST && hints.recv_timeout(QUIET).is_ok() {}
    }
}
