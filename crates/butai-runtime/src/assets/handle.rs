//! A claim on an asset, which may still be loading.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll};

use butai_scene::AssetId;

use super::data::{Data, Ref};
use super::run;
use super::slot::{AnySlot, Slot, Value};
use crate::{Asset, Error, Follower, Priority, Result};

/// Keeps an asset loaded, and gives its newest data. Dropping the last handle frees the data, or cancels its load.
///
/// Poll it with [`get`](Self::get) or [`poll`](Self::poll), block with [`wait`](Self::wait), or `.await` it on any
/// executor. Handles of one asset and kind are equal, and cloning is cheap.
pub struct Handle<T: Asset>(Arc<Slot<T>>);

impl<T: Asset> Handle<T> {
    pub(super) fn new(slot: Arc<Slot<T>>) -> Self {
        Self(slot)
    }

    pub(super) fn slot(&self) -> Arc<dyn AnySlot> {
        self.0.clone()
    }

    #[inline]
    pub(super) fn fixed(&self) -> Option<&T> {
        self.0.fixed()
    }

    /// The data, unless it is loading or has failed.
    #[inline]
    pub fn get(&self) -> Option<Ref<'_, T>> {
        match self.fixed() {
            Some(data) => Some(Ref::borrowed(data)),
            None => self.changing().map(Ref::shared),
        }
    }

    #[inline(never)]
    fn changing(&self) -> Option<Arc<T>> {
        self.0.core.outcome(None)?.ok()?.downcast().ok()
    }

    /// The data or the failure, or `None` while it is loading.
    pub fn poll(&self) -> Option<Result<Data<T>>> {
        self.0.core.outcome(None).map(|outcome| self.typed(outcome))
    }

    /// Blocks until the asset and its dependencies have loaded. This thread does the work that none has begun.
    pub fn wait(&self) -> Result<Data<T>> {
        if self.fixed().is_some() {
            return Ok(Data::new(self.clone(), None));
        }
        loop {
            run::wait(&self.slot());
            // Another thread may have queued a failed load again.
            if let Some(outcome) = self.poll() {
                return outcome;
            }
        }
    }

    /// Why the asset has no data. A reload that fails leaves the old data, and is reported as an
    /// [`Event`](crate::Event) instead.
    pub fn error(&self) -> Option<Error> {
        self.0.core.outcome(None)?.err()
    }

    /// Moves the load and its dependencies forward in the queue, if this priority is higher than theirs.
    pub fn hasten(&self, priority: Priority) {
        run::hasten(&self.slot(), priority);
    }

    /// The asset's GUID, unless the name led to no asset.
    pub fn id(&self) -> Option<AssetId> {
        self.0.core.id
    }

    /// The asset's path when it was first asked for, or the name that led to none.
    pub fn path(&self) -> &str {
        &self.0.core.path
    }

    /// A number that is 0 until the first load ends, and grows with each reload.
    #[inline]
    pub fn version(&self) -> u64 {
        self.0.core.version()
    }

    /// Follows the asset from its present data through its reloads.
    pub fn follow(&self) -> Follower<T> {
        Follower::new(self.clone())
    }

    fn typed(&self, outcome: Result<Value>) -> Result<Data<T>> {
        Ok(Data::new(self.clone(), outcome?.downcast().ok()))
    }
}

impl<T: Asset> Future for Handle<T> {
    type Output = Result<Data<T>>;

    fn poll(self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Self::Output> {
        self.0.core.outcome(Some(context.waker())).map_or(Poll::Pending, |outcome| Poll::Ready(self.typed(outcome)))
    }
}

impl<T: Asset> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Asset> Drop for Handle<T> {
    #[inline]
    fn drop(&mut self) {
        let shared = &self.0.core.shared;
        // The list, a loading thread and an owner may each hold the slot without a handle.
        if shared.options.budget > 0 && Arc::strong_count(&self.0) <= 4 {
            shared.idle.keep(self.slot());
            shared.idle.trim(shared);
        }
    }
}

impl<T: Asset> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: Asset> Eq for Handle<T> {}

impl<T: Asset> std::hash::Hash for Handle<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl<T: Asset> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.path()).finish()
    }
}
