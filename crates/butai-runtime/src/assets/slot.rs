//! The one place that holds an asset's data of one kind, which all its handles share.
//!
//! A thread holds the state of one slot at a time, and runs none of the game's code meanwhile.

use std::any::Any;
use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::task::Waker;

use butai_scene::AssetId;
use parking_lot::{Condvar, Mutex};

use super::Shared;
use crate::{Asset, Context, Entry, Error, Priority, Result};

/// The data, or `()` where that lies in the slot itself.
pub(super) type Value = Arc<dyn Any + Send + Sync>;

/// The order is kept, so that reading fixed data touches one cache line.
#[repr(C)]
pub(super) struct Slot<T> {
    is_shown: AtomicBool,
    /// The data, where it can never change.
    fixed: OnceLock<T>,
    pub core: Core,
}

/// A slot of any kind.
pub(super) trait AnySlot: Any + Send + Sync {
    fn core(&self) -> &Core;
    /// The data, and its size.
    fn load(&self, context: &mut Context<'_>) -> Result<(Value, usize)>;
    /// Lets handles see the fixed data, if there is any.
    fn show(&self);
}

pub(super) struct Core {
    pub shared: Arc<Shared>,
    /// Absent if the name led to no asset.
    pub id: Option<AssetId>,
    /// The entry's place in the catalog when it was first asked for.
    pub position: usize,
    /// The path when it was first asked for, or the name that led to none.
    pub path: Box<str>,
    /// Counts the outcomes that handles have shown.
    pub version: AtomicU64,
    /// The key among the idle slots, or 0.
    pub idle_since: AtomicU64,
    pub state: Mutex<State>,
    pub moved_on: Condvar,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) enum Phase {
    #[default]
    Queued,
    Running,
    /// The loader has returned, and dependencies are still on their way.
    Gathering,
    Settled,
}

#[derive(Default)]
pub(super) struct State {
    pub phase: Phase,
    pub priority: Priority,
    /// Handles see it only once the slot has settled.
    pub outcome: Option<Result<Value>>,
    pub size: usize,
    /// The edges of a graph that never has a cycle.
    pub needs: Vec<Need>,
    /// How many of the needs have yet to settle.
    pub awaited: usize,
    /// The slots that count this one as awaited.
    pub owners: Vec<Weak<dyn AnySlot>>,
    pub wakers: Vec<Waker>,
    /// What the last attempt read. Kept only where assets are reloaded.
    pub inputs: Option<Box<Inputs>>,
}

pub(super) struct Need {
    pub slot: Arc<dyn AnySlot>,
    /// The version that the owner was made with.
    pub version: u64,
}

/// An entry's GUID and stamp, or nothing if it was absent.
pub(super) type Seen = Option<(AssetId, u64)>;

pub(super) fn seen(entry: Option<Entry<'_>>) -> Seen {
    entry.map(|entry| (entry.id(), entry.stamp()))
}

#[derive(Default)]
pub(super) struct Inputs {
    pub own: Seen,
    /// The asset's path at that time.
    pub path: String,
    pub others: Vec<(String, Seen)>,
    /// The disk or network failed, so the same inputs may do better another time.
    pub may_pass: bool,
}

impl<T: Asset> Slot<T> {
    pub fn queued(shared: &Arc<Shared>, id: AssetId, entry: Entry<'_>, priority: Priority) -> Arc<Self> {
        Self::new(shared, Some(id), entry.position(), entry.path(), State { priority, ..State::default() })
    }

    pub fn failed(shared: &Arc<Shared>, name: &str, error: Error) -> Arc<Self> {
        let state = State { phase: Phase::Settled, outcome: Some(Err(error)), ..State::default() };
        Self::new(shared, None, usize::MAX, name, state)
    }

    fn new(shared: &Arc<Shared>, id: Option<AssetId>, position: usize, path: &str, state: State) -> Arc<Self> {
        let core = Core {
            shared: shared.clone(),
            id,
            position,
            path: path.into(),
            version: AtomicU64::new(0),
            idle_since: AtomicU64::new(0),
            state: Mutex::new(state),
            moved_on: Condvar::new(),
        };
        Arc::new(Self { is_shown: AtomicBool::new(false), fixed: OnceLock::new(), core })
    }

    /// The data, once it and its dependencies have loaded, where it can never change.
    #[inline]
    pub fn fixed(&self) -> Option<&T> {
        self.fixed.get().filter(|_| self.is_shown.load(Ordering::Acquire))
    }

    #[inline]
    pub fn of_kind(slot: Arc<dyn AnySlot>) -> Option<Arc<Self>> {
        (slot as Value).downcast().ok()
    }
}

impl<T: Asset> AnySlot for Slot<T> {
    fn core(&self) -> &Core {
        &self.core
    }

    fn load(&self, context: &mut Context<'_>) -> Result<(Value, usize)> {
        let data = T::load(context)?;
        let size = data.size();
        if self.core.shared.fixed.is_none() {
            return Ok((Arc::new(data), size));
        }
        self.fixed.get_or_init(|| data);
        Ok((Arc::new(()), size))
    }

    fn show(&self) {
        self.is_shown.store(self.fixed.get().is_some(), Ordering::Release);
    }
}

impl Core {
    #[inline]
    pub fn version(&self) -> u64 {
        self.version.load(Ordering::Acquire)
    }

    pub fn phase(&self) -> Phase {
        self.state.lock().phase
    }

    pub fn needs(&self) -> Vec<Arc<dyn AnySlot>> {
        self.state.lock().needs.iter().map(|need| need.slot.clone()).collect()
    }

    /// The outcome, or else a promise to wake `waker` when there is one.
    pub fn outcome(&self, waker: Option<&Waker>) -> Option<Result<Value>> {
        let mut state = self.state.lock();
        if state.phase == Phase::Settled {
            return state.outcome.clone();
        }
        if let Some(waker) = waker.filter(|waker| !state.wakers.iter().any(|known| known.will_wake(waker))) {
            state.wakers.push(waker.clone());
        }
        None
    }
}

/// Tells slots apart.
pub(super) fn address(slot: &Arc<dyn AnySlot>) -> usize {
    Arc::as_ptr(slot).addr()
}

thread_local! {
    /// The dependencies that this thread has yet to let go of, while it frees an owner.
    static RELEASING: RefCell<Option<Vec<Need>>> = const { RefCell::new(None) };
}

impl Drop for Core {
    fn drop(&mut self) {
        let state = self.state.get_mut();
        self.shared.memory.fetch_sub(state.size, Ordering::Relaxed);
        if state.needs.is_empty() {
            return;
        }
        // A long chain of dependencies is freed by a loop, since recursion could overflow the stack. The data goes
        // first, so that its handles are not the last ones.
        state.outcome = None;
        let needs = std::mem::take(&mut state.needs);
        let is_outermost = RELEASING.try_with(|list| {
            let mut list = list.borrow_mut();
            let is_outermost = list.is_none();
            list.get_or_insert_default().extend(needs);
            is_outermost
        });
        if is_outermost == Ok(true) {
            while let Some(need) = RELEASING.with_borrow_mut(|list| list.as_mut()?.pop()) {
                drop(need);
            }
            RELEASING.set(None);
        }
    }
}
