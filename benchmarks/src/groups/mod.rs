//! The groups of jobs. To add one, give it a file and a line in [`GROUPS`].

mod check;
mod debugging;
mod editing;
mod editor;
mod index;
mod link;
mod link_saving;
mod merge;
mod queries;
mod render;
pub mod replay;
mod review;
pub mod runtime;

use crate::bench::Bench;

/// Jobs that the command line names together.
pub struct Group {
    pub name: &'static str,
    pub run: fn(&Bench),
}

/// Every group, in the order of the table.
pub const GROUPS: &[Group] = &[
    Group { name: "index", run: index::jobs },
    Group { name: "check", run: check::jobs },
    Group { name: "merge", run: merge::jobs },
    Group { name: "review", run: review::jobs },
    Group { name: "queries", run: queries::jobs },
    Group { name: "runtime", run: runtime::jobs },
    Group { name: "replay", run: replay::jobs },
    Group { name: "debugging", run: debugging::jobs },
    Group { name: "render", run: render::jobs },
    Group { name: "link", run: link::jobs },
    Group { name: "editing", run: editing::jobs },
    Group { name: "editor", run: editor::jobs },
];
