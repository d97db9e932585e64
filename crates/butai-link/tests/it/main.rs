//! The link's tests. Each has an engine and its clients on a loopback port of its own.

mod bad_clients;
mod components;
mod engine;
mod frames;
mod hierarchy;
mod meshes;
mod rigs;
mod sessions;
mod textures;
mod timed;
