//! Letting one writer at a time into a project.
//!
//! The lock is the system's, so it ends with its process however that ends. Readers do not take it.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::journal;
use crate::{Error, ErrorKind, Options, Project, Result, locate};

/// Used only where a folder cannot be locked itself, as on Windows and NFS.
const LOCK_FILE: &str = ".butai-lock";
const PATIENCE: Duration = Duration::from_secs(60);

/// One project's hold on the lock.
pub(crate) struct Lock {
    file: Arc<File>,
    /// Set once a plan has been carried out, since the index no longer shows the disk.
    is_spent: AtomicBool,
}

impl Lock {
    fn acquire(root: &Path) -> Result<Self> {
        let folder = File::open(root).ok().filter(|it| !matches!(it.try_lock(), Err(TryLockError::Error(_))));
        let lock_file = || File::options().write(true).create(true).truncate(false).open(root.join(LOCK_FILE));
        let file = folder.map_or_else(lock_file, Ok).map_err(|error| Error::io(LOCK_FILE, &error))?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { file: Arc::new(file), is_spent: false.into() }),
                Err(TryLockError::Error(error)) => return Err(Error::io(LOCK_FILE, &error)),
                Err(TryLockError::WouldBlock) if started.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                Err(TryLockError::WouldBlock) => {
                    let busy = Error::new(ErrorKind::Io, "another command has been changing this project for a minute");
                    return Err(busy.with_hint("try again when it has ended"));
                }
            }
        }
    }

    /// The same lock, for a fresh view of the project.
    pub fn renewed(&self) -> Self {
        Self { file: self.file.clone(), is_spent: false.into() }
    }
}

impl Project {
    /// Like [`open_with`](Self::open_with), but first waits for other writers, and finishes or undoes a change
    /// that was interrupted. Other writers wait until this project, and any [reopened](Self::reopen) from it, is
    /// dropped.
    pub fn open_to_write(folder: impl AsRef<Path>, options: Options) -> Result<Self> {
        let folder = folder.as_ref();
        let start = dunce::canonicalize(folder).map_err(|error| Error::io(folder.display(), &error))?;
        let root = locate::project_root(&start)?;
        let lock = Lock::acquire(&root)?;
        let notices = journal::recover(&root)?;
        let mut project = Self::open_with(if start.is_dir() { &start } else { &root }, options)?;
        (project.lock, project.notices) = (Some(lock), notices);
        Ok(project)
    }

    /// Runs `change` on the project as it is on disk, with other writers kept out and no change left unfinished.
    pub(crate) fn exclusively<T>(&self, change: impl FnOnce(&Project) -> Result<T>) -> Result<T> {
        self.require_disk()?;
        match &self.lock {
            Some(lock) if !lock.is_spent.swap(true, Ordering::Relaxed) => change(self),
            Some(_) => change(&self.reopen()?),
            None => change(&Self::open_to_write(self.root(), self.options.clone())?),
        }
    }

    /// Fails unless nothing has been written, by this process or another, since the project was opened.
    pub(super) fn spend_lock(&self) -> Result<()> {
        let cause = match &self.lock {
            Some(lock) if !lock.is_spent.swap(true, Ordering::Relaxed) => return Ok(()),
            Some(_) => "the project has changed since this was planned; reopen it and plan again",
            None => "the project was not opened for writing",
        };
        Err(Error::new(ErrorKind::Invalid, cause))
    }

    /// What the user should hear of an interrupted change: that there is one, or how opening settled it.
    pub fn notices(&self) -> &[Error] {
        &self.notices
    }
}
