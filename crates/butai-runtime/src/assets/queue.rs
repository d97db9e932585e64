//! The loads that wait for a thread. It holds them weakly, so dropping the last handle cancels one.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::{Condvar, Mutex};

use super::run;
use super::slot::AnySlot;
use crate::Priority;

#[derive(Default)]
pub(super) struct Queue {
    /// By priority, lowest first. A slot whose priority was raised stands in two.
    levels: Mutex<[VecDeque<Weak<dyn AnySlot>>; 3]>,
    filled: Condvar,
    closed: AtomicBool,
}

/// Where a load joins its level.
#[derive(Clone, Copy)]
pub(super) enum End {
    Back,
    /// For dependencies, so that owners are finished before more are begun.
    Front,
}

impl Queue {
    pub fn push(&self, slot: &Arc<dyn AnySlot>, priority: Priority, end: End) {
        let mut levels = self.levels.lock();
        if self.is_closed() {
            drop(levels);
            // This only marks it as cancelled.
            return run::attempt(slot);
        }
        match end {
            End::Back => levels[priority as usize].push_back(Arc::downgrade(slot)),
            End::Front => levels[priority as usize].push_front(Arc::downgrade(slot)),
        }
        drop(levels);
        self.filled.notify_one();
    }

    /// Blocks for the next load. Ends once the queue is closed and empty.
    pub fn pop(&self) -> Option<Arc<dyn AnySlot>> {
        let mut levels = self.levels.lock();
        loop {
            match levels.iter_mut().rev().find_map(VecDeque::pop_front).map(|slot| slot.upgrade()) {
                Some(Some(slot)) => return Some(slot),
                Some(None) => {}
                None if self.is_closed() => return None,
                None => self.filled.wait(&mut levels),
            }
        }
    }

    pub fn close(&self) {
        let _levels = self.levels.lock();
        self.closed.store(true, Ordering::Relaxed);
        self.filled.notify_all();
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }
}
