//! Takes a slot through its phases: running its loader, gathering its dependencies, and waiting for all that.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::Waker;

use foldhash::HashSet;

use super::attempt::{Attempt, cancelled};
use super::queue::End;
use super::slot::{AnySlot, Phase, address};
use crate::Priority;

/// Runs the slot's loader on this thread, unless another has begun it.
pub(super) fn attempt(slot: &Arc<dyn AnySlot>) {
    let (core, shared) = (slot.core(), &slot.core().shared);
    let mut state = core.state.lock();
    if state.phase != Phase::Queued {
        return;
    }
    state.phase = Phase::Running;
    // The needs of an abandoned attempt stay while they are counted as awaited.
    let earlier = ((state.awaited == 0).then(|| std::mem::take(&mut state.needs)), state.outcome.take());
    drop(state);
    drop(earlier);

    let attempt =
        if shared.queue.is_closed() { Attempt::failed(cancelled().in_asset(&*core.path)) } else { Attempt::make(slot) };
    let mut state = core.state.lock();
    if attempt.was_abandoned {
        // Somebody may have asked for the asset again since.
        state.phase = Phase::Queued;
        let priority = state.priority;
        drop(state);
        core.moved_on.notify_all();
        return shared.queue.push(slot, priority, End::Back);
    }
    shared.memory.fetch_add(attempt.size, Ordering::Relaxed);
    (state.phase, state.outcome, state.size) = (Phase::Gathering, Some(attempt.outcome), attempt.size);
    state.inputs = attempt.inputs;
    let is_whole = state.awaited == 0;
    drop(state);
    if is_whole {
        settle(slot);
    } else {
        core.moved_on.notify_all();
    }
    shared.idle.trim(shared);
}

/// Shows a slot's outcome to its handles, and that of each owner which waited only for it.
fn settle(slot: &Arc<dyn AnySlot>) {
    let mut whole = Vec::new();
    publish(slot, &mut whole);
    while let Some(owner) = whole.pop() {
        publish(&owner, &mut whole);
    }
}

fn publish(slot: &Arc<dyn AnySlot>, whole: &mut Vec<Arc<dyn AnySlot>>) {
    let core = slot.core();
    let mut state = core.state.lock();
    state.phase = Phase::Settled;
    slot.show();
    core.version.fetch_add(1, Ordering::Release);
    let (owners, wakers) = (std::mem::take(&mut state.owners), std::mem::take(&mut state.wakers));
    drop(state);
    core.moved_on.notify_all();
    wakers.into_iter().for_each(Waker::wake);
    for owner in owners.iter().filter_map(|owner| owner.upgrade()) {
        let mut state = owner.core().state.lock();
        state.awaited -= 1;
        if state.awaited == 0 && state.phase == Phase::Gathering {
            drop(state);
            whole.push(owner);
        }
    }
}

/// Blocks until the slot has settled, and meanwhile runs whatever it needs that no thread has begun.
///
/// It sleeps only behind a loader that is running, and dependencies have no cycle. So loaders can wait for each
/// other even on a pool of one thread.
pub(super) fn wait(slot: &Arc<dyn AnySlot>) {
    let mut path = Vec::new();
    loop {
        let current = path.last().unwrap_or(slot);
        let core = current.core();
        let mut state = core.state.lock();
        match state.phase {
            Phase::Settled => {
                drop(state);
                if path.pop().is_none() {
                    return;
                }
            }
            Phase::Queued => {
                drop(state);
                attempt(current);
            }
            Phase::Running => core.moved_on.wait(&mut state),
            Phase::Gathering => {
                drop(state);
                let mut open = core.needs();
                open.retain(|need| need.core().phase() != Phase::Settled);
                if open.is_empty() {
                    // Another thread is about to publish it.
                    std::thread::yield_now();
                }
                open.iter().for_each(|need| hasten(need, Priority::High));
                path.extend(open.into_iter().rev());
            }
        }
    }
}

/// Raises the priority of a load that has not settled, and of its dependencies.
pub(super) fn hasten(slot: &Arc<dyn AnySlot>, priority: Priority) {
    walk([slot.clone()], |slot| {
        let mut state = slot.core().state.lock();
        if state.phase == Phase::Settled || state.priority >= priority {
            return false;
        }
        state.priority = priority;
        if state.phase == Phase::Queued {
            drop(state);
            slot.core().shared.queue.push(slot, priority, End::Back);
        }
        true
    });
}

/// Visits each slot once, and goes on to its dependencies where `visit` says so.
pub(super) fn walk(from: impl IntoIterator<Item = Arc<dyn AnySlot>>, mut visit: impl FnMut(&Arc<dyn AnySlot>) -> bool) {
    let mut open: Vec<_> = from.into_iter().collect();
    let mut seen = HashSet::default();
    // Held, so that no address is used again meanwhile.
    let mut visited = Vec::new();
    while let Some(slot) = open.pop() {
        if seen.insert(address(&slot)) {
            if visit(&slot) {
                open.extend(slot.core().needs());
            }
            visited.push(slot);
        }
    }
}
