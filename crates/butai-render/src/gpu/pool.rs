//! Sharing what is on the device, for as long as anything uses it.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use parking_lot::Mutex;

pub(super) struct Pool<K, V>(Mutex<HashMap<K, Weak<V>>>);

impl<K, V> Default for Pool<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V> Pool<K, V> {
    /// The lock is not held meanwhile, so that one thread's upload does not stall another's picture.
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        if let Some(found) = self.0.lock().get(&key).and_then(Weak::upgrade) {
            return found;
        }
        let (made, mut all) = (Arc::new(make()), self.0.lock());
        if all.len() == all.capacity() {
            all.retain(|_, it| it.strong_count() > 0);
            let living = all.len();
            all.reserve(living);
        }
        all.insert(key, Arc::downgrade(&made));
        made
    }
}
