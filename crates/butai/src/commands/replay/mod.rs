//! `butai replay`

mod at;
mod convert;
mod diff;
mod info;
mod tour;
mod wording;

use std::io::Write;
use std::path::Path;

use butai_project::{Error, ErrorKind};
use butai_replay::Recording;
pub use tour::record_sample;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output;

/// Convert, inspect, cut and compare recordings; needs no project
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay import session.json -o session.replay\n  \
    butai replay info session.replay\n  \
    butai replay diff host.replay client.replay")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Import(convert::Import),
    Export(convert::Export),
    Info(info::Args),
    At(at::Args),
    Trim(convert::Trim),
    Diff(diff::Args),
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        match self.action {
            Action::Import(args) => args.run(context),
            Action::Export(args) => args.run(context),
            Action::Info(args) => args.run(context),
            Action::At(args) => args.run(context),
            Action::Trim(args) => args.run(context),
            Action::Diff(args) => args.run(context),
        }
    }
}

/// The library's error, about the file as it was typed.
pub(super) fn problem(file: &Path, error: &butai_replay::Error) -> Error {
    use butai_replay::ErrorKind::{Read, Write};
    let kind = if matches!(error.kind(), Read | Write) { ErrorKind::Io } else { ErrorKind::Invalid };
    Error::new(kind, error.cause()).in_file(file.display(), error.line()).with_hint(error.hint())
}

fn open(context: &Context, file: &Path) -> Result<Recording, Error> {
    Recording::open(context.path(file)).map_err(|error| problem(file, &error))
}

/// Tells of the damage that was met while reading, and returns it.
fn warn_of_damage(file: &Path, recording: &Recording) -> Vec<Error> {
    let mut warnings: Vec<_> = recording.warnings().iter().map(|warning| problem(file, warning)).collect();
    if !recording.is_finished() {
        let cause = "the recording is unfinished: it is cut short, or still being written";
        let warning = Error::new(ErrorKind::Invalid, cause).in_file(file.display(), None);
        warnings.push(warning.with_hint("its whole chunks play as usual"));
    }
    warnings.iter().for_each(output::warn_of);
    warnings
}

/// Makes `output` from `input` in one step, so that a failure leaves what was there.
fn write<T>(
    context: &Context,
    (input, output): (&Path, &Path),
    fill: impl FnOnce(&mut dyn Write) -> butai_replay::Result<T>,
) -> Result<T, Error> {
    let mut filled = None;
    let written = butai_project::write_atomically_with(&context.path(output), true, |out| {
        filled.insert(fill(out)).as_ref().map(drop).map_err(|_| std::io::ErrorKind::Other.into())
    });
    match (filled, written) {
        (Some(Err(error)), _) if error.kind() == butai_replay::ErrorKind::Write => Err(problem(output, &error)),
        (Some(Err(error)), _) => Err(problem(input, &error)),
        (Some(Ok(value)), Ok(())) => Ok(value),
        (_, failed) => Err(Error::io(output.display(), &failed.expect_err("it succeeds only once filled"))),
    }
}

/// A time as typed: the game's seconds, or a share of the recording.
#[derive(Clone, Copy)]
enum Moment {
    Seconds(f64),
    Fraction(f64),
}

impl std::str::FromStr for Moment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let moment = match text.strip_suffix('%') {
            Some(share) => number(share).filter(|it| (0.0..=100.0).contains(it)).map(|it| Self::Fraction(it / 100.0)),
            None => number(text.strip_suffix('s').unwrap_or(text)).map(Self::Seconds),
        };
        moment.ok_or("give seconds, such as 12.5, or a share from 0% to 100%")
    }
}

impl Moment {
    fn within(self, recording: &Recording) -> f64 {
        let (start, end) = (recording.start(), recording.end());
        match self {
            Self::Seconds(seconds) => seconds,
            Self::Fraction(share) => (start * (1.0 - share) + end * share).max(start).min(end),
        }
    }
}
