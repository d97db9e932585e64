//! One file for each command.

pub mod demo;
pub mod deps;
pub mod dump;
pub mod index;
pub mod ls;
pub mod refs;
pub mod show;
pub mod tree;
pub mod which;
