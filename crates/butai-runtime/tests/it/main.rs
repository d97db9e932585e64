//! The runtime, as a game uses it.

mod instances;
mod kinds;
mod loading;
mod reloading;
mod stress;
