//! The tests of diff, restore and merge, in one binary.

mod drafts;
mod merge_laws;
mod merge_rules;
mod merging;
mod open_file;
mod patches;
mod restoring;
mod restoring_real;
mod setting;
