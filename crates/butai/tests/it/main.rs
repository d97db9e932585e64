//! The command, run as a user runs it. Most tests read as transcripts.

mod check;
mod demo;
mod diff;
mod diff_formats;
mod dump;
mod editing;
mod git;
mod identity;
mod merging;
mod packs;
mod reading;
mod relocate;
mod replay;
mod robustness;
mod run;
