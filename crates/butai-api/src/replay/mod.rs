//! Converting, inspecting, cutting and comparing recordings. None of it needs a project.

mod align;
mod at;
mod clip;
mod convert;
mod diff;
mod export;
#[doc(hidden)]
pub mod figure;
mod info;
mod output;
mod shapes;
mod stats;
mod table;
#[doc(hidden)]
pub mod words;

use std::path::Path;

pub use align::{Align, Parted, paired_by};
pub use at::{At, State};
use butai_replay::{Id, Recording};
pub use convert::{Converted, Import, Precision, Trim};
pub use diff::{Compare, Compared};
pub use export::{Export, Exported, Format};
pub use info::{Contents, Dropped, Info, Space};
#[doc(hidden)]
pub use output::is_standard_output;
use serde::{Deserialize, Serialize};
pub use stats::{Measured, Motion, Stats};

use crate::{Call, Error, ErrorKind, Problem, Result};

/// A time in a recording. It is parsed from `12.5` or `50%`.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Moment {
    /// The game's seconds.
    Seconds(f64),
    /// A share of the recording, from 0 to 1.
    Fraction(f64),
}

/// The size of a recording.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// Its first time, in seconds.
    pub start: f64,
    /// Its last.
    pub end: f64,
    /// The seconds between them.
    pub duration: f64,
    /// How many frames it holds.
    pub frames: u64,
    /// How many poses.
    pub poses: u64,
    /// How many events.
    pub events: u64,
    /// How many chunks.
    pub chunks: u64,
    /// The size of the file.
    pub bytes: u64,
    /// `exact`, `fine` or `coarse`.
    pub precision: &'static str,
}

impl Totals {
    fn of(recording: &Recording) -> Self {
        let (start, end, precision) = (recording.start(), recording.end(), recording.settings().precision.name());
        let butai_replay::Summary { frames, poses, events, chunks, bytes, .. } = recording.summary();
        Self { start, end, duration: end - start, frames, poses, events, chunks, bytes, precision }
    }
}

/// The start.
impl Default for Moment {
    fn default() -> Self {
        Self::Fraction(0.0)
    }
}

impl std::str::FromStr for Moment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let moment = match text.strip_suffix('%') {
            Some(share) => {
                number(share).filter(|share| (0.0..=100.0).contains(share)).map(|share| Self::Fraction(share / 100.0))
            }
            None => number(text.strip_suffix('s').unwrap_or(text)).map(Self::Seconds),
        };
        moment.ok_or_else(|| Error::new(ErrorKind::Invalid, "give seconds, such as 12.5, or a share from 0% to 100%"))
    }
}

impl Moment {
    /// From one moment to another, where none is the start or the end.
    fn span(from: Option<Self>, to: Option<Self>, recording: &Recording) -> [f64; 2] {
        [(from, 0.0), (to, 1.0)].map(|(moment, share)| moment.unwrap_or(Self::Fraction(share)).within(recording))
    }

    fn within(self, recording: &Recording) -> f64 {
        let (start, end) = (recording.start(), recording.end());
        match self {
            Self::Seconds(seconds) => seconds,
            Self::Fraction(share) => (start * (1.0 - share) + end * share).max(start).min(end),
        }
    }
}

/// The library's error, about the file as it was typed.
#[doc(hidden)]
pub fn problem(file: &Path, error: &butai_replay::Error) -> Error {
    use butai_replay::ErrorKind::{Read, Write};
    let kind = if matches!(error.kind(), Read | Write) { ErrorKind::Io } else { ErrorKind::Invalid };
    Error::new(kind, error.cause()).in_file(file.display(), error.line()).with_hint(error.hint())
}

fn open(call: &Call<'_>, file: &Path) -> Result<Recording> {
    Recording::open(call.path(file)).map_err(|error| problem(file, &error))
}

/// The library's error, about the one of several files that it names.
fn which_failed(call: &Call<'_>, files: &[&Path], error: &butai_replay::Error) -> Error {
    let named = files.iter().find(|file| error.path() == Some(&call.path(file)));
    problem(named.or(files.last()).unwrap_or(&Path::new("")), error)
}

fn parse_id(text: &str) -> Result<Id> {
    let refusal = |_| {
        Error::new(ErrorKind::Invalid, format!("`{text}` is not an id")).with_hint("`butai replay info` lists the ids")
    };
    text.trim().parse().map_err(refusal)
}

/// The damage that was met while reading.
fn damage(file: &Path, recording: &Recording) -> Vec<Error> {
    let mut warnings: Vec<_> = recording.warnings().iter().map(|warning| problem(file, warning)).collect();
    if !recording.is_finished() {
        let cause = "the recording is unfinished: it is cut short, or still being written";
        let warning = Error::new(ErrorKind::Invalid, cause).in_file(file.display(), None);
        warnings.push(warning.with_hint("its whole chunks play as usual"));
    }
    warnings
}

fn warn_of_damage(call: &mut Call<'_>, file: &Path, recording: &Recording) -> Vec<Problem> {
    let warnings = damage(file, recording);
    call.notices.warn_of_all(&warnings);
    Problem::list(&warnings)
}
