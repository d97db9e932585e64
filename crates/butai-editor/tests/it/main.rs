//! The editor, driven as a person would drive it, in one binary.

mod arranging;
mod assets;
mod changes;
mod driver;
#[path = "../../../../examples/rust/src/level.rs"]
mod game;
mod inspector;
mod level;
mod link;
mod making;
mod scene;
mod session;
mod timeline;

/// The example game's, in seconds.
const FRAME: f64 = 1.0 / 60.0;
