//! The blocks that are in memory.
//!
//! Small assets share a block, and are handed out as ranges of it. A block stays as long as any of them does,
//! and the last few stay anyway, since a loader may drop its bytes before the neighbours are asked for.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::block::{self, Content};
use super::root::{self, Root};
use super::store::Store;
use super::table::Piece;
use crate::{Bytes, Result};

/// How many bytes of blocks are kept without a user.
const RECENT_BYTES: usize = 4 << 20;
/// How far a thread that would have to wait looks for other work.
const AHEAD: usize = 4;

pub(super) struct Shelf {
    pub store: Arc<dyn Store>,
    pub root: Root,
    /// Each is locked while its block is fetched, so that it is fetched once.
    slots: Vec<Mutex<Slot>>,
    recent: Mutex<(VecDeque<Arc<Vec<u8>>>, usize)>,
}

#[derive(Default)]
struct Slot {
    bytes: Weak<Vec<u8>>,
    start: usize,
}

impl Shelf {
    pub fn new(store: Arc<dyn Store>, root: Root) -> Self {
        Self { slots: root.blocks.iter().map(|_| Mutex::default()).collect(), store, root, recent: Mutex::default() }
    }

    pub fn piece(&self, piece: Piece) -> Result<Bytes> {
        let Content { bytes, start } = self.block(piece.block as usize)?;
        let start = start.saturating_add(piece.offset as usize);
        Bytes::within(bytes, start..start.saturating_add(piece.length as usize))
            .ok_or_else(|| root::damaged(&self.store.place(root::FILE)))
    }

    fn block(&self, at: usize) -> Result<Content> {
        let mut slot = self.slots[at].try_lock().unwrap_or_else(|_| self.wait_for(at));
        self.fill(at, &mut slot)
    }

    /// Threads that load neighbours all want one block. Instead of idling, the others fetch those that follow.
    #[cold]
    fn wait_for(&self, at: usize) -> std::sync::MutexGuard<'_, Slot> {
        // Most likely the other thread is only taking its share.
        for _ in 0..64 {
            std::hint::spin_loop();
            if let Ok(slot) = self.slots[at].try_lock() {
                return slot;
            }
        }
        let end = if self.store.is_near() { self.root.pack_of(at).blocks.end } else { at };
        for next in (at + 1..end).take(AHEAD) {
            if let Ok(mut slot) = self.slots[next].try_lock() {
                // A fault there is reported to whoever needs that block.
                let _ = self.fill(next, &mut slot);
            }
            if let Ok(slot) = self.slots[at].try_lock() {
                return slot;
            }
        }
        self.slots[at].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fill(&self, at: usize, slot: &mut Slot) -> Result<Content> {
        if let Some(bytes) = slot.bytes.upgrade() {
            return Ok(Content { bytes, start: slot.start });
        }
        let content = self.fetch(at)?;
        *slot = Slot { bytes: Arc::downgrade(&content.bytes), start: content.start };
        let (recent, size) = &mut *self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        recent.push_back(content.bytes.clone());
        *size += content.bytes.len();
        while *size > RECENT_BYTES {
            *size -= recent.pop_front().map_or(*size, |oldest| oldest.len());
        }
        Ok(content)
    }

    /// A block straight from the store.
    pub fn fetch(&self, at: usize) -> Result<Content> {
        // Fresh memory costs more than reading into it.
        thread_local!(static STORED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
        STORED.with_borrow_mut(|stored| {
            self.store.block(&self.root, at, stored)?;
            block::unpack(stored).ok_or_else(|| block::damaged(&self.store.place(&self.root.pack_of(at).file())))
        })
    }
}
