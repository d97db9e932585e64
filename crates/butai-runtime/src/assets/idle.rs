//! Data that has lost its last handle, and stays while the memory budget allows.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::Shared;
use super::slot::AnySlot;

thread_local! {
    static IS_TRIMMING: Cell<bool> = const { Cell::new(false) };
}

/// Slots by the time at which a handle of theirs was last dropped. Some are still in use. Taking one of those off
/// the list frees nothing, and its last handle lists it again.
#[derive(Default)]
pub(super) struct Idle(Mutex<Listed>);

#[derive(Default)]
struct Listed {
    clock: u64,
    slots: BTreeMap<u64, Arc<dyn AnySlot>>,
}

impl Idle {
    /// Lists a slot that has data as the most recently used.
    pub fn keep(&self, slot: Arc<dyn AnySlot>) {
        let core = slot.core();
        if !matches!(core.outcome(None), Some(Ok(_))) {
            return;
        }
        let mut listed = self.0.lock();
        if !core.shared.queue.is_closed() {
            listed.clock += 1;
            let now = listed.clock;
            listed.slots.remove(&core.idle_since.swap(now, Relaxed));
            listed.slots.insert(now, slot.clone());
        }
    }

    /// Lets go of the least recently used until the budget holds.
    pub fn trim(&self, shared: &Shared) {
        let budget = shared.options.budget;
        // Freeing an owner drops handles, which would come back here.
        if budget == 0 || IS_TRIMMING.replace(true) {
            return;
        }
        while shared.memory.load(Relaxed) > budget {
            let oldest = self.0.lock().slots.pop_first();
            if oldest.is_none() {
                break;
            }
        }
        IS_TRIMMING.set(false);
    }

    /// Lets go of all.
    pub fn clear(&self) {
        // Freeing an owner lists its dependencies.
        loop {
            let slots = std::mem::take(&mut self.0.lock().slots);
            if slots.is_empty() {
                break;
            }
        }
    }
}
