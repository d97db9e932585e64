//! `butai resolve`

mod asking;
mod listing;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use asking::Person;
use butai_api::merge::Side;
use butai_api::resolve::{Resolve, is_numbers};
use butai_project::{Error, ErrorKind};
use listing::write_list;

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output;

const AFTER_HELP: &str = "\
At a terminal, and with no side given, it asks about each conflict in turn. A CONFLICT is a number from the list, \
an object with all that is below it, a property, or OBJECT.PROPERTY.

Examples:
  butai resolve --list
  butai resolve Harbour.unity --theirs 2 Town/Dock   # theirs for these
  butai resolve --ours=1,3 --theirs --stage          # ours for two, theirs for the rest

Exit status: 0 no conflict is left; 1 some are; 2 the command could not run.";

/// List the conflicts that a merge has left, and settle them
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A file, its name alone, or a folder [default: all that git has as unmerged, or else all with markers in this folder]
    file: Option<PathBuf>,

    /// The conflicts that --ours or --theirs is to settle [default: all]
    #[arg(value_name = "CONFLICT")]
    which: Vec<String>,

    /// Take our side
    #[arg(long, value_name = "CONFLICT", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    ours: Vec<String>,

    /// Take their side
    #[arg(long, value_name = "CONFLICT", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    theirs: Vec<String>,

    /// Only list: ask nothing and write nothing
    #[arg(long, conflicts_with_all = ["ours", "theirs", "stage"])]
    list: bool,

    /// Run `git add` on each file that has no conflict left
    #[arg(long)]
    stage: bool,

    /// The common ancestor, where neither git nor `butai merge` has kept it
    #[arg(long, value_name = "FILE", requires = "file")]
    base: Option<PathBuf>,
}

impl Args {
    pub fn run(mut self, context: &mut Context) -> Outcome {
        // In `resolve --ours 2`, the number stands where a file would.
        let is_number = |file: &mut PathBuf| file.to_str().is_some_and(is_numbers) && !context.path(file).exists();
        self.which.extend(self.file.take_if(is_number).map(|number| number.display().to_string()));
        let request = self.request()?;
        let is_at_terminal = !context.json && io::stdin().is_terminal() && io::stdout().is_terminal();
        let is_asking = is_at_terminal && request.choices.is_empty() && request.rest.is_none() && !request.list;
        let mut person = Person { out: &mut context.out, is_at_terminal, is_choosing: is_asking };
        let left = request.run_asking(&mut context.session, &mut person);
        context.print_notices();
        let mut left = left?;

        let printed = if context.json { context.out.json(&left) } else { write_list(&mut context.out, &left) };
        let printed = printed.and_then(|()| context.out.flush());
        if let Some(last) = left.problems.pop() {
            left.problems.iter().for_each(|problem| output::error(&problem.into()));
            return Err(Error::from(&last).into());
        }
        if left.files.is_empty() {
            output::note("no file has conflicts");
        } else if !is_asking && !left.conflicts.is_empty() {
            output::note("choose with --ours or --theirs, for all or for some numbers or names");
        }
        Answer::of(left.files.iter().all(|file| file.settled)).after(printed)
    }

    /// A flag without a value is for the conflicts that follow the file, or else for the rest.
    fn request(self) -> Result<Resolve, Error> {
        let invalid = |cause: &str, hint: &str| Error::new(ErrorKind::Invalid, cause).with_hint(hint);
        let mut request = Resolve::default();
        (request.file, request.list, request.stage, request.base) = (self.file, self.list, self.stage, self.base);
        for (words, side) in [(self.ours, Side::Ours), (self.theirs, Side::Theirs)] {
            for word in words {
                if !word.is_empty() {
                    request.choices.push((word, side));
                } else if request.rest.replace(side).is_some_and(|other| other != side) {
                    return Err(invalid(
                        "both sides were asked to win",
                        "name the conflicts, as in `--ours=1,3 --theirs`",
                    ));
                }
            }
        }
        if !self.which.is_empty() {
            let side = request.rest.take();
            let side = side.ok_or_else(|| invalid("no side is given for these conflicts", "add --ours or --theirs"))?;
            request.choices.extend(self.which.into_iter().map(|word| (word, side)));
        }
        Ok(request)
    }
}
