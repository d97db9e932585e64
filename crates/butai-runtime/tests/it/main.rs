//! The runtime, as a game uses it.

mod kinds;
mod loading;
mod reloading;
mod stress;
