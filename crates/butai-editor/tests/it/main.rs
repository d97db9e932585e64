//! The editor, driven as a person would drive it, in one binary.

mod assets;
mod changes;
mod driver;
mod link;
mod scene;
mod session;
mod timeline;
