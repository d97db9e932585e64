//! Why a callback that calls Butai cannot deadlock.
//!
//! A thread that is in no callback holds no lock of ours, and no load is waiting for it. So only such a thread may
//! wait for a lock, and only one that is in no loader may wait for a load. The others are refused.

use std::cell::Cell;
use std::thread::LocalKey;

use parking_lot::{Mutex, MutexGuard};

use super::{BUTAI_ERROR_BUSY, Failure, Result};

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
    static IN_LOADER: Cell<bool> = const { Cell::new(false) };
}

/// `callback` is C, which does not unwind.
fn within<R>(flag: &'static LocalKey<Cell<bool>>, callback: impl FnOnce() -> R) -> R {
    let before = flag.replace(true);
    let result = callback();
    flag.set(before);
    result
}

/// Runs the game's code.
pub(crate) fn in_callback<R>(callback: impl FnOnce() -> R) -> R {
    within(&IN_CALLBACK, callback)
}

/// Runs code of the game's that a load or a reload may be waiting for.
pub(crate) fn in_loader<R>(callback: impl FnOnce() -> R) -> R {
    in_callback(|| within(&IN_LOADER, callback))
}

pub(crate) fn is_in_callback() -> bool {
    IN_CALLBACK.get()
}

/// Comes before whatever waits for a load.
pub(crate) fn refuse_in_loader() -> Result {
    if IN_LOADER.get() {
        let failure = Failure::new(BUTAI_ERROR_BUSY, "the callbacks of a kind of asset cannot wait or refresh");
        return Err(failure.hint("use `butai_loading_require` for an asset that a loader needs"));
    }
    Ok(())
}

/// An object that one call uses at a time.
pub(crate) struct Exclusive<T>(Mutex<T>);

impl<T> Exclusive<T> {
    pub fn new(object: T) -> Self {
        Self(Mutex::new(object))
    }

    /// For an object under whose lock no other thread waits for anything.
    pub fn wait_for_lock(&self) -> MutexGuard<'_, T> {
        self.0.lock()
    }

    pub fn lock(&self) -> Result<MutexGuard<'_, T>> {
        if !is_in_callback() {
            return Ok(self.wait_for_lock());
        }
        self.0.try_lock().ok_or_else(|| {
            Failure::new(BUTAI_ERROR_BUSY, "a callback cannot use an object that is in the middle of a call")
                .hint("note what is to be done, and do it after that call has returned")
        })
    }
}
