//! Telling the runtime when to look again. Events are only hints: the rescan says what happened.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use butai_runtime::Wake;

use crate::config::Config;
use crate::identity::watch::{self, Folders, IDLE, POLL};
use crate::layout::Layout;
use crate::{Area, Error, Project, Result};

/// Ends the watch when it is dropped.
pub(super) struct Watching {
    is_over: Arc<AtomicBool>,
    hints: SyncSender<()>,
}

/// Whatever happens after this returns is heard.
pub(super) fn start(project: &Project, wake: Wake) -> Result<Watching> {
    let (sender, hints) = mpsc::sync_channel(1);
    let watching = Watching { is_over: Arc::default(), hints: sender.clone() };
    let (root, is_over) = (project.root().to_owned(), watching.is_over.clone());
    let mut folders = folders_of(&root, &project.layout);
    let mut watcher = watch::watch(&folders, sender.clone());
    let listen = move || {
        loop {
            let _ = hints.recv_timeout(if watcher.is_ok() { IDLE } else { POLL });
            if is_over.load(Ordering::Acquire) {
                return;
            }
            // A root may have come, or have been replaced as a whole.
            let now = Config::read(&root).map(|config| folders_of(&root, &Layout::read(&root, &config)));
            if let Some(now) = now.ok().filter(|now| *now != folders) {
                (watcher, folders) = (watch::watch(&now, sender.clone()), now);
            }
            wake();
        }
    };
    let thread = thread::Builder::new().name("butai-watch".into()).spawn(listen);
    thread.map(|_| watching).map_err(|error| Error::io(project.root().display(), &error))
}

/// Nobody edits a downloaded package, and they would take most of the system's watches.
fn folders_of(root: &Path, layout: &Layout) -> Folders {
    watch::folders(root, layout.roots.iter().filter(|it| it.area != Area::PackageCache).map(|it| it.path.as_str()))
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Release);
        let _ = self.hints.try_send(());
    }
}
