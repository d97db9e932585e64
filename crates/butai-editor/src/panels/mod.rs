//! The panels. Each keeps only what it shows, and works that out on another thread from a snapshot.

pub(crate) mod assets;
pub(crate) mod changes;
pub(crate) mod hierarchy;
pub(crate) mod inspector;
pub(crate) mod problems;
pub(crate) mod search;
pub(crate) mod timeline;
pub(crate) mod viewport;
