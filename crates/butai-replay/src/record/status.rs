//! What the worker tells the game.

use std::sync::atomic::AtomicUsize;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// How a recording is going.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The frames that were handed to the worker.
    pub frames: u64,
    /// The frames that were dropped because the worker lagged.
    pub dropped_frames: u64,
    /// The events that were dropped. They have twice the room of frames, so frames go first.
    pub dropped_events: u64,
    /// The poses that gave way to a later one for the same id in the same frame.
    pub duplicate_poses: u64,
    /// The bytes that wait for the worker.
    pub queued_bytes: usize,
    /// The bytes in the file so far, or those that a rolling recorder holds.
    pub stored_bytes: u64,
    /// The chunks that could not be written. The worker goes on trying with later ones.
    pub lost_chunks: u64,
    /// Why the first write failed.
    pub error: Option<Error>,
}

#[derive(Default, Debug)]
pub(super) struct Shared {
    pub queued_bytes: AtomicUsize,
    /// The worker's fields. It never holds the lock while it works.
    status: Mutex<Status>,
}

impl Shared {
    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The result of something that the worker has been asked to do. Dropping it does not cancel the work.
#[derive(Debug)]
#[must_use = "the work may fail"]
pub struct Pending<T> {
    answer: Receiver<Result<T>>,
    arrived: Option<Result<T>>,
}

pub(super) fn worker_is_gone() -> Error {
    Error::write(std::io::Error::other("the recorder's worker has ended"))
}

impl<T> Pending<T> {
    pub(super) fn new(answer: Receiver<Result<T>>) -> Self {
        Self { answer, arrived: None }
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_done(&mut self) -> bool {
        if self.arrived.is_none() {
            self.arrived = match self.answer.try_recv() {
                Ok(result) => Some(result),
                Err(TryRecvError::Empty) => None,
                Err(TryRecvError::Disconnected) => Some(Err(worker_is_gone())),
            };
        }
        self.arrived.is_some()
    }

    /// Blocks until the work is done.
    pub fn wait(self) -> Result<T> {
        self.arrived.or_else(|| self.answer.recv().ok()).unwrap_or_else(|| Err(worker_is_gone()))
    }
}
