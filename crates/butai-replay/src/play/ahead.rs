//! Decoding one chunk on another thread, before a player's clock reaches it.

use std::thread::{self, JoinHandle};

use crate::chunk::Chunk;

/// The work may come to nothing. Whoever then needs the chunk decodes it, and learns what is wrong.
#[derive(Default)]
pub(super) struct Ahead {
    /// The position of the chunk that was last tried.
    at: Option<usize>,
    work: Option<JoinHandle<Option<Chunk>>>,
}

impl Ahead {
    /// Turns to this chunk, unless it has been tried or another is under way.
    pub fn turn_to(&mut self, at: usize) -> bool {
        let is_free = self.at != Some(at) && self.work.as_ref().is_none_or(JoinHandle::is_finished);
        if is_free {
            (self.at, self.work) = (Some(at), None);
        }
        is_free
    }

    pub fn begin(&mut self, decode: impl FnOnce() -> Option<Chunk> + Send + 'static) {
        self.work = thread::Builder::new().name("butai-decode".into()).spawn(decode).ok();
    }

    /// Waits for this chunk, if it is the one under way.
    pub fn take(&mut self, at: usize) -> Option<Chunk> {
        self.at.take_if(|tried| *tried == at)?;
        self.work.take()?.join().ok()?
    }
}

/// A host may unload the library next, so no thread is left behind.
impl Drop for Ahead {
    fn drop(&mut self) {
        drop(self.work.take().map(JoinHandle::join));
    }
}
