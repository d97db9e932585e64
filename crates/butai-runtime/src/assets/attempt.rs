//! One run of a loader, and the record of what it read.

use std::sync::Arc;

use super::slot::{AnySlot, Inputs, Value, seen};
use crate::{Catalog, Context, Entry, Error, ErrorKind, Reload, Result};

/// What came of running a loader once.
pub(super) struct Attempt {
    pub outcome: Result<Value>,
    pub size: usize,
    pub inputs: Option<Box<Inputs>>,
    /// The loader gave up because nobody wanted the asset.
    pub was_abandoned: bool,
}

impl Attempt {
    pub fn failed(error: Error) -> Self {
        Self { outcome: Err(error), size: 0, inputs: None, was_abandoned: false }
    }

    /// Runs the slot's loader on the source as it is now.
    pub fn make(slot: &Arc<dyn AnySlot>) -> Self {
        let core = slot.core();
        let source = core.shared.source();
        let mut inputs = (core.shared.options.reload != Reload::Never).then(Box::<Inputs>::default);
        let Some(entry) = entry_of(slot, source.catalog()) else {
            let gone = Error::new(ErrorKind::NotFound, "the asset is gone").with_hint("restore it, with its meta");
            return Self { inputs, ..Self::failed(gone.in_asset(&*core.path)) };
        };
        let mut context = Context::new(slot, &*source, entry, inputs.as_deref_mut());
        let loaded = context.run();
        let was_abandoned = loaded.is_err() && context.saw_cancel();
        if let Some(inputs) = &mut inputs {
            (inputs.own, inputs.path) = (seen(Some(entry)), entry.path().into());
            inputs.may_pass = loaded.as_ref().is_err_and(|error| error.kind() == ErrorKind::Io);
            inputs.others.sort_unstable();
            inputs.others.dedup();
        }
        match loaded {
            Ok((value, size)) => Self { outcome: Ok(value), size, inputs, was_abandoned },
            Err(error) => Self { outcome: Err(error.or_in_asset(entry.path())), size: 0, inputs, was_abandoned },
        }
    }
}

/// The slot's asset wherever it has moved, or else the one at its path: a file gets a new GUID with its first meta.
pub(super) fn entry_of<'a>(slot: &Arc<dyn AnySlot>, catalog: &'a Catalog) -> Option<Entry<'a>> {
    let core = slot.core();
    match core.shared.fixed {
        Some(_) => catalog.entry(core.position),
        None => catalog.get(core.id?).or_else(|| catalog.lookup(&core.path)),
    }
}

pub(super) fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "its `Assets` was dropped before it had loaded")
        .with_hint("keep the `Assets` for as long as anything loads")
}
