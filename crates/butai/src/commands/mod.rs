//! One file for each command.

pub mod address;
pub mod cat;
pub mod check;
pub mod demo;
pub mod deps;
pub mod diff;
pub mod dump;
pub mod git;
pub mod index;
pub mod init;
pub mod label;
pub mod ls;
pub mod merge;
pub mod meta;
pub mod pack;
pub mod refs;
pub mod relocate;
pub mod resolve;
pub mod restore;
pub mod set;
pub mod show;
pub mod sync;
pub mod tree;
pub mod unused;
pub mod which;
pub mod why;
