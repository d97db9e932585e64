//! `butai resolve`

mod asking;
mod listing;
mod wishes;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use asking::ask;
use butai_project::{Error, Git, Project};
use butai_review::driver::{self, Resolution};
use butai_review::merge::{ConflictKind, Options};
use listing::{as_json, is_done, write_list};
use wishes::{Wishes, invalid, is_numbers};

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
        let wishes = Wishes::read(&self.ours, &self.theirs, &self.which)?;
        let (paths, base) = (self.paths(context)?, self.base(context)?);
        let opener = Opener::new(context, paths.first().map(|(_, path)| &**path), base);
        let (mut files, mut opened, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for (name, path) in paths {
            match opener.open(&path, &name) {
                Ok(file) => {
                    opened.push(path);
                    files.push(file);
                }
                Err(problem) => problems.push(problem),
            }
        }
        let is_asking = wishes.is_empty() && !self.list && !context.json;
        let is_asking = is_asking && io::stdin().is_terminal() && io::stdout().is_terminal();

        if files.iter().any(|file| file.is_unmerged() && !file.conflicts().is_empty()) && is_rebasing(&opened[0]) {
            output::note("in this rebase, ours is the branch that you rebase onto, and theirs is your own commit");
        }
        // A conflict that cannot be found may be in a file that could not be opened.
        let shares = wishes.share_out(&files).map_err(|error| problems.drain(..).next().unwrap_or(error))?;
        let (mut accepted, mut taken_whole) = (Vec::new(), Vec::new());
        for (chosen, file) in shares.into_iter().zip(&mut files) {
            if !chosen.is_empty() || wishes.rest.is_some() {
                let is_whole = file.conflicts().iter().any(|conflict| conflict.kind == ConflictKind::File);
                if let Err(refusal) = file.choose(&chosen, wishes.rest) {
                    problems.push(refusal);
                    continue;
                }
                taken_whole.extend(is_whole.then(|| file.name().to_owned()));
            }
            accepted.extend((!self.list).then_some(file));
        }
        match Resolution::save_all(accepted) {
            Ok(warnings) => {
                warnings.iter().for_each(output::warn_of);
                for name in taken_whole {
                    output::warn(format_args!("{name} is taken whole, without any change of the other side"));
                }
            }
            Err(problem) => problems.push(problem),
        }
        if is_asking && problems.is_empty() {
            ask(&mut files, &mut context.out)?;
        }
        // The next command starts from what is written now, and the list must show the numbers that it will take.
        for (file, path) in files.iter_mut().zip(&opened).filter(|(file, _)| !self.list && !is_done(file)) {
            if let Ok(again) = opener.open(path, file.name()) {
                *file = again;
            }
        }
        for file in files.iter().filter(|_| !self.list) {
            match file.restore_partner() {
                Ok(Some(path)) => output::note(format_args!("{path} is back and staged, since {} stays", file.name())),
                Ok(None) => {}
                Err(problem) => problems.push(problem),
            }
        }
        if self.stage {
            problems.extend(files.iter_mut().filter_map(|file| file.stage().err()));
        }

        let printed =
            if context.json { context.out.json(&as_json(&files)) } else { write_list(&mut context.out, &files) };
        let printed = printed.and_then(|()| context.out.flush());
        let last = problems.pop();
        problems.iter().for_each(output::error);
        match last {
            Some(problem) => Err(problem.into()),
            None => {
                if files.is_empty() {
                    output::note("no file has conflicts");
                } else if !is_asking && files.iter().any(|file| !file.conflicts().is_empty()) {
                    output::note("choose with --ours or --theirs, for all or for some numbers or names");
                }
                Answer::of(files.iter().all(is_done)).after(printed)
            }
        }
    }

    /// The files, each with its name for messages.
    fn paths(&self, context: &Context) -> Result<Vec<(String, PathBuf)>, Error> {
        let start = context.path(self.file.as_deref().unwrap_or(Path::new(".")));
        let here = context.path(Path::new("."));
        let here = dunce::canonicalize(&here).unwrap_or(here);
        let named = |path: PathBuf| (path_from(&here, &path), path);
        Ok(match &self.file {
            Some(typed) if !start.is_dir() => {
                let mut found = if start.exists() { Vec::new() } else { driver::conflicted_files(&here, false)? };
                found.retain(|path| path.ends_with(typed));
                vec![<[_; 1]>::try_from(found).map_or((typed.display().to_string(), start), |[only]| named(only))]
            }
            _ if self.base.is_some() => return Err(invalid("--base is for one file", "name the file")),
            _ => driver::conflicted_files(&start, self.file.is_some())?.into_iter().map(named).collect(),
        })
    }

    fn base(&self, context: &Context) -> Result<Option<Vec<u8>>, Error> {
        let read = |base: &PathBuf| std::fs::read(context.path(base)).map_err(|it| Error::io(base.display(), &it));
        self.base.as_ref().map(read).transpose()
    }
}

/// What each file is opened with.
struct Opener {
    base: Option<Vec<u8>>,
    cache: Option<PathBuf>,
    options: Options<'static>,
}

impl Opener {
    fn new(context: &Context, first: Option<&Path>, base: Option<Vec<u8>>) -> Self {
        let mut options = Options::default();
        options.limits = context.options.limits;
        // A project only improves the names, so any trouble with it is no reason to stop.
        if let Some(project) = first.and_then(|path| Project::open_with(path.parent()?, context.options.clone()).ok()) {
            options.limits = project.limits();
            options.sources = Box::leak(Box::new(project));
        }
        Self { base, cache: context.options.cache.clone(), options }
    }

    fn open(&self, path: &Path, name: &str) -> Result<Resolution<'static>, Error> {
        Resolution::open(path, name, self.base.clone(), self.cache.as_deref(), self.options.clone())
    }
}

fn is_rebasing(file: &Path) -> bool {
    let git = file.ancestors().find(|it| it.is_dir()).and_then(|folder| Git::discover(folder).ok());
    git.is_some_and(|git| {
        let exists = |state| git.text(["rev-parse", "--git-path", state]).is_ok_and(|it| git.top().join(it).exists());
        exists("rebase-merge") || exists("rebase-apply/rebasing")
    })
}

/// The path to type in `here`.
fn path_from(here: &Path, path: &Path) -> String {
    let shared = here.ancestors().enumerate().find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    let (up, rest) = shared.unwrap_or((0, path));
    "../".repeat(up) + &rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
