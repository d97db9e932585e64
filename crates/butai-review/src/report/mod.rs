//! A diff for people: on a terminal, in a pull request, or as a web page.
//!
//! All three say the same, in the words of `wording`. Names come from files that anyone may have written, so
//! control characters are spelt out in every format, and names never become markup.

mod findings;
mod folders;
mod html;
mod items;
mod likeness;
mod markdown;
mod outline;
mod text;
mod wording;

pub use html::html;
pub use markdown::markdown;
pub use text::text;

/// What a report holds.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Options {
    /// List save noise and the files of a moved folder too, shorten no run of changes, and join none.
    pub all: bool,
    /// Use a terminal's colours in [`text`].
    pub color: bool,
    /// What could not be compared. It stands in [`markdown`] and [`html`], which are read apart from any warning.
    #[doc(hidden)]
    pub gaps: Vec<String>,
    /// The findings that the change brings, if it was checked. They open those two reports.
    #[doc(hidden)]
    pub findings: Option<findings::Findings>,
}
