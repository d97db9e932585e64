//! Butai's desktop editor. [`run`] opens it in a window, and [`Editor`] shows it within any egui program.
//!
//! The editor decides nothing about files: edits, checks, diffs and merges are the libraries'. It is three kinds
//! of thread that share only values which never change:
//!
//! 1. The `session` owns the project and the open files. It runs commands in order, watches the disk, and
//!    publishes a snapshot after each.
//! 2. The window's thread draws the `panels` from the newest snapshot and their shared `ui_state`. It lays
//!    out only the rows that are in sight. Whatever grows with the project is a query in `work`, on a thread of
//!    its own.
//! 3. The `picture` threads draw the viewport and the thumbnails.
//!
//! Nothing polls. A thread asks for a frame when it has something new, so an idle editor draws nothing.

#![expect(clippy::type_complexity, reason = "a query's type spells out its key and its value")]

mod bars;
mod closing;
mod commands;
mod dialogs;
mod editor;
mod layout;
mod look;
mod menus;
mod panels;
mod picture;
mod session;
mod ui_state;
mod welcome;
mod window;
mod work;

use std::path::PathBuf;

pub use editor::Editor;
pub use eframe::egui;
#[doc(hidden)]
pub use welcome::Welcome;
pub use window::{has_display, run};
#[doc(hidden)]
pub use window::{run_alone, run_in};

/// What the editor shows first.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub enum Start {
    /// The file that it last showed of this project, or else a scene.
    #[default]
    Recent,
    /// The asset with this path, GUID or address.
    Asset(String),
    /// A recording, over the scene that has its objects.
    Recording(PathBuf),
    /// Two recordings over each other, on the clock of the first.
    Recordings(PathBuf, PathBuf),
    /// What Maya or Blender sends to this port of this computer, or else to the usual one.
    Link(Option<u16>),
}
