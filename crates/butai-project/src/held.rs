//! Waiting for programs that hold a file open, which on Windows keeps others from renaming or removing it.

use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

/// Whether another program may be holding the file. Windows says "access denied" for a folder that has one inside.
pub(crate) fn is_held(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION))
}

/// Tries for two seconds, since virus scanners, search indexers and Unity open each changed file for a moment.
pub(crate) fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for doublings in 0..11 {
        match attempt() {
            Err(error) if is_held(&error) => thread::sleep(Duration::from_millis(1 << doublings)),
            result => return result,
        }
    }
    attempt()
}

pub(crate) fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    patiently(|| fs::rename(&from, &to))
}

pub(crate) fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    patiently(|| fs::remove_file(&path))
}
