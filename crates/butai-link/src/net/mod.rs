//! Sockets. One thread listens, and each connection has one that reads and one that writes.

mod incoming;
mod listener;
mod outbox;
mod session;

pub use listener::Listener;
pub use outbox::{Message, Outbox};

const MAGIC: &[u8; 8] = b"BUTAILNK";
const VERSION: u32 = 1;
