//! What the threads and slots of one [`Assets`](crate::Assets) have in common.

use std::any::TypeId;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use butai_scene::AssetId;
use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};

use super::data::Ref;
use super::idle::Idle;
use super::name::identity;
use super::queue::{End, Queue};
use super::run;
use super::slot::{AnySlot, Phase, Slot};
use crate::{Asset, Catalog, Entry, ErrorKind, Event, Options, Priority, Reload, Source};

pub(super) struct Shared {
    pub options: Options,
    /// The source, where it is never refreshed.
    pub fixed: Option<Arc<dyn Source>>,
    pub changing: RwLock<Arc<dyn Source>>,
    /// The first slot made for each entry of a fixed source. Finding it takes no hash and no lock.
    firsts: Box<[OnceLock<Weak<dyn AnySlot>>]>,
    /// All other slots.
    slots: Mutex<HashMap<(AssetId, TypeId), Weak<dyn AnySlot>>>,
    pub queue: Queue,
    pub idle: Idle,
    /// The sum of the sizes of all slots.
    pub memory: AtomicUsize,
    /// Held while an edge is added between slots.
    pub graph: Mutex<()>,
    /// Counts the reloads that gave a slot a new version.
    pub reloads: AtomicU64,
    pub refreshing: Mutex<()>,
    pub events: Mutex<VecDeque<Event>>,
}

impl Shared {
    pub fn new(source: Arc<dyn Source>, options: Options) -> Self {
        let fixed = (options.reload == Reload::Never).then(|| source.clone());
        let entries = fixed.as_ref().map_or(0, |source| source.catalog().entries().len());
        Self {
            fixed,
            firsts: (0..entries).map(|_| OnceLock::new()).collect(),
            changing: RwLock::new(source),
            options,
            slots: Mutex::default(),
            queue: Queue::default(),
            idle: Idle::default(),
            memory: AtomicUsize::new(0),
            graph: Mutex::default(),
            reloads: AtomicU64::new(0),
            refreshing: Mutex::default(),
            events: Mutex::default(),
        }
    }

    #[inline]
    pub fn source(&self) -> Ref<'_, dyn Source> {
        match &self.fixed {
            Some(source) => Ref::borrowed(&**source),
            None => Ref::shared(self.changing.read().clone()),
        }
    }

    /// The slot of an entry, which is queued if it is new.
    pub fn slot<T: Asset>(
        self: &Arc<Self>,
        catalog: &Catalog,
        entry: Entry<'_>,
        priority: Priority,
        end: End,
    ) -> Arc<Slot<T>> {
        let (slot, is_new) = self.find_or_make::<T>(catalog, entry, priority);
        let any: Arc<dyn AnySlot> = slot.clone();
        if is_new {
            self.queue.push(&any, priority, end);
        } else {
            self.ask_again(&any, priority, end);
        }
        slot
    }

    /// The slot, and whether it is new.
    fn find_or_make<T: Asset>(
        self: &Arc<Self>,
        catalog: &Catalog,
        entry: Entry<'_>,
        priority: Priority,
    ) -> (Arc<Slot<T>>, bool) {
        if let Some(first) = self.firsts.get(entry.position()) {
            let mut made = None;
            first.get_or_init(|| {
                Arc::<Slot<T>>::downgrade(made.insert(Slot::queued(self, entry.id(), entry, priority)))
            });
            // A first slot that is gone never comes back, so the table cannot come to hold its twin.
            if let Some(found) = made.map(|slot| (slot, true)).or_else(|| Some((self.first(entry)?, false))) {
                return found;
            }
        }
        let id = identity(catalog, entry);
        let mut slots = self.slots.lock();
        let known = slots.entry((id, TypeId::of::<T>())).or_insert_with(|| Weak::<Slot<T>>::new());
        if let Some(slot) = known.upgrade() {
            return (Slot::of_kind(slot).expect("the kind is part of the key"), false);
        }
        let slot = Slot::queued(self, id, entry, priority);
        *known = Arc::<Slot<T>>::downgrade(&slot);
        (slot, true)
    }

    #[inline]
    fn first<T: Asset>(&self, entry: Entry<'_>) -> Option<Arc<Slot<T>>> {
        Slot::of_kind(self.firsts.get(entry.position())?.get()?.upgrade()?)
    }

    /// A load that failed on the disk or the network gets another try.
    fn ask_again(&self, slot: &Arc<dyn AnySlot>, priority: Priority, end: End) {
        let mut state = slot.core().state.lock();
        if state.phase != Phase::Settled {
            let is_higher = priority > state.priority;
            drop(state);
            if is_higher {
                run::hasten(slot, priority);
            }
        } else if matches!(&state.outcome, Some(Err(error)) if error.kind() == ErrorKind::Io)
            // A refresh may be running this slot's loader, and tries such failures again itself.
            && let Some(_alone) = self.refreshing.try_lock()
        {
            (state.phase, state.priority) = (Phase::Queued, priority);
            drop(state);
            self.queue.push(slot, priority, end);
        }
    }

    /// The slot of an entry, if anything holds it.
    #[inline]
    pub fn existing<T: Asset>(&self, catalog: &Catalog, entry: Entry<'_>) -> Option<Arc<Slot<T>>> {
        self.first(entry).or_else(|| {
            let slot = self.slots.lock().get(&(identity(catalog, entry), TypeId::of::<T>()))?.upgrade();
            Slot::of_kind(slot?)
        })
    }

    /// Every slot of a changing source that anything holds, in an order that is the same on every run. Forgets the others.
    pub fn live(&self) -> Vec<Arc<dyn AnySlot>> {
        let mut live = Vec::new();
        self.slots.lock().retain(|_, slot| slot.upgrade().map(|slot| live.push(slot)).is_some());
        live.sort_unstable_by(|a, b| b.core().path.cmp(&a.core().path));
        live
    }
}
