//! The command, run as a user runs it. Most tests read as transcripts.

mod browser;
mod changing;
mod check;
mod checkouts;
#[cfg(target_os = "linux")]
mod completions;
mod demo;
mod diff;
mod diff_formats;
mod diff_words;
mod dump;
mod editing;
#[cfg(unix)]
mod failing_git;
mod field_names;
mod frozen;
mod git;
mod github_action;
mod identity;
#[cfg(target_os = "linux")]
mod interruptions;
mod lfs;
mod limits;
mod link;
#[cfg(all(feature = "gui", unix))]
mod manual;
mod merging;
mod native_paths;
mod package;
mod packs;
mod read_only;
mod reading;
mod relocate;
#[cfg(feature = "gui")]
mod render;
#[cfg(feature = "gui")]
mod render_characters;
mod replay;
mod replay_debugging;
mod robustness;
mod run;
mod saved_forms;
mod scripts;
mod searching;
mod submodules;
mod window;
