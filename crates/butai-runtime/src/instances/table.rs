//! Generational handles to the rows of a dense list.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

/// Names one instance to its [`Manager`](crate::Manager). It owns nothing: dropping it lets the instance run on.
/// Once the instance has ended it is stale, and never names another.
pub struct Instance<K> {
    index: u32,
    generation: NonZeroU32,
    kind: PhantomData<fn() -> K>,
}

impl<K> Instance<K> {
    /// The handle as a number that is never 0, for a script or another language to hold.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation.get()) << 32 | u64::from(self.index)
    }

    /// The handle that [`to_bits`](Self::to_bits) gave. Any other number makes none, or a stale one.
    pub fn from_bits(bits: u64) -> Option<Self> {
        Some(Self { index: bits as u32, generation: NonZeroU32::new((bits >> 32) as u32)?, kind: PhantomData })
    }
}

impl<K> Clone for Instance<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Instance<K> {}

impl<K> PartialEq for Instance<K> {
    fn eq(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl<K> Eq for Instance<K> {}

impl<K> std::hash::Hash for Instance<K> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.to_bits().hash(state);
    }
}

impl<K> fmt::Debug for Instance<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Instance({}, {})", self.index, self.generation)
    }
}

/// Counted across managers, so that one manager's handle is stale in every other.
fn next_generation() -> NonZeroU32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    loop {
        if let Some(generation) = NonZeroU32::new(NEXT.fetch_add(1, Ordering::Relaxed)) {
            return generation;
        }
    }
}

#[derive(Default)]
pub(super) struct Table {
    cells: Vec<Cell>,
    /// The first cell of a chain of free ones. Freeing a cell thus never allocates.
    free: Option<u32>,
}

enum Cell {
    Used { generation: NonZeroU32, row: u32 },
    Free { next: Option<u32> },
}

impl Table {
    pub fn insert<K>(&mut self, row: usize) -> Instance<K> {
        let generation = next_generation();
        let used = Cell::Used { generation, row: row as u32 };
        let index = self.free.unwrap_or(self.cells.len() as u32);
        match self.cells.get_mut(index as usize) {
            Some(cell) => {
                if let Cell::Free { next } = std::mem::replace(cell, used) {
                    self.free = next;
                }
            }
            None => self.cells.push(used),
        }
        Instance { index, generation, kind: PhantomData }
    }

    pub fn row<K>(&self, instance: Instance<K>) -> Option<usize> {
        match *self.cells.get(instance.index as usize)? {
            Cell::Used { generation, row } if generation == instance.generation => Some(row as usize),
            _ => None,
        }
    }

    pub fn move_to<K>(&mut self, instance: Instance<K>, row: usize) {
        self.cells[instance.index as usize] = Cell::Used { generation: instance.generation, row: row as u32 };
    }

    pub fn remove<K>(&mut self, instance: Instance<K>) {
        self.cells[instance.index as usize] = Cell::Free { next: self.free.replace(instance.index) };
    }
}
