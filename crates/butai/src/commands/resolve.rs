//! `butai resolve`

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use butai_project::{Error, ErrorKind, Project};
use butai_review::driver::{self, Resolution};
use butai_review::merge::{Conflict, Options, Side};
use serde_json::{Value, json};

use super::merge::{entry, title, write_conflict};
use crate::context::Context;
use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Output, PATH, count};

const AFTER_HELP: &str = "\
At a terminal, and with no side given, it asks about each conflict in turn. A CONFLICT is a number from the list,
an object with all that is below it, a property, or OBJECT.PROPERTY.

  butai resolve Harbour.unity --theirs 2 Town/Dock    theirs for these
  butai resolve --ours=1,3 --theirs                   ours for two, theirs for the rest

Exit status: 0 no conflict is left; 1 some are; 2 the command could not run.";

/// List the conflicts that a merge has left, and settle them
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A file or folder [default: all that git has as unmerged, or else all with markers in this folder]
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

/// The sides that the command line chooses.
#[derive(Default)]
struct Wishes {
    named: Vec<(String, Side)>,
    rest: Option<Side>,
}

fn invalid(cause: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorKind::Invalid, cause).with_hint(hint)
}

fn is_numbers(word: &str) -> bool {
    word.split(',').all(|number| number.parse::<usize>().is_ok())
}

impl Args {
    pub fn run(mut self, context: &mut Context) -> Outcome {
        // In `resolve --ours 2`, the number stands where a file would.
        let is_number = |file: &mut PathBuf| file.to_str().is_some_and(is_numbers) && !context.path(file).exists();
        self.which.extend(self.file.take_if(is_number).map(|number| number.display().to_string()));
        let wishes = self.wishes()?;
        let (mut files, mut problems) = self.open(context)?;
        let is_asking = wishes.rest.is_none() && wishes.named.is_empty() && !self.list && !context.json;
        let is_asking = is_asking && io::stdin().is_terminal() && io::stdout().is_terminal();

        for (chosen, file) in wishes.share_out(&files)?.into_iter().zip(&mut files) {
            let mut settle = || {
                if !chosen.is_empty() || wishes.rest.is_some() {
                    file.choose(&chosen, wishes.rest)?;
                }
                if self.list { Ok(()) } else { file.save() }
            };
            problems.extend(settle().err());
        }
        if is_asking && problems.is_empty() {
            ask(&mut files, &mut context.out)?;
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

    fn wishes(&self) -> Result<Wishes, Error> {
        let mut wishes = Wishes::default();
        for (words, side) in [(&self.ours, Side::Ours), (&self.theirs, Side::Theirs)] {
            for word in words {
                if !word.is_empty() {
                    wishes.add(word, side);
                } else if wishes.rest.replace(side).is_some_and(|other| other != side) {
                    return Err(invalid(
                        "both sides were asked to win",
                        "name the conflicts, as in `--ours=1,3 --theirs`",
                    ));
                }
            }
        }
        if !self.which.is_empty() {
            let side = wishes
                .rest
                .take()
                .ok_or_else(|| invalid("no side is given for these conflicts", "add --ours or --theirs"))?;
            self.which.iter().for_each(|word| wishes.add(word, side));
        }
        Ok(wishes)
    }

    /// The files, and the problems of those that cannot be opened.
    fn open(&self, context: &Context) -> Result<(Vec<Resolution<'static>>, Vec<Error>), Error> {
        let start = context.path(self.file.as_deref().unwrap_or(Path::new(".")));
        let paths: Vec<(String, PathBuf)> = match &self.file {
            Some(typed) if !start.is_dir() => vec![(typed.display().to_string(), start)],
            _ if self.base.is_some() => return Err(invalid("--base is for one file", "name the file")),
            _ => {
                let here = context.path(Path::new("."));
                let here = dunce::canonicalize(&here).unwrap_or(here);
                let found = driver::conflicted_files(&start, self.file.is_some())?;
                found.into_iter().map(|path| (path_from(&here, &path), path)).collect()
            }
        };
        let base = self
            .base
            .as_ref()
            .map(|base| std::fs::read(context.path(base)).map_err(|it| Error::io(base.display(), &it)));
        let (mut base, mut options) = (base.transpose()?, Options::default());
        options.limits = context.options.limits;
        // A project only improves the names, so any trouble with it is no reason to stop.
        let project =
            paths.first().and_then(|(_, path)| Project::open_with(path.parent()?, context.options.clone()).ok());
        if let Some(project) = project {
            options.limits = project.limits();
            options.sources = Box::leak(Box::new(project));
        }
        let (mut files, mut problems) = (Vec::new(), Vec::new());
        for (name, path) in paths {
            match Resolution::open(&path, &name, base.take(), context.options.cache.as_deref(), options.clone()) {
                Ok(file) => files.push(file),
                Err(problem) => problems.push(problem),
            }
        }
        Ok((files, problems))
    }
}

/// The path to type in `here`.
fn path_from(here: &Path, path: &Path) -> String {
    let shared = here.ancestors().enumerate().find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    let (up, rest) = shared.unwrap_or((0, path));
    "../".repeat(up) + &rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Wishes {
    fn add(&mut self, word: &str, side: Side) {
        let words = if is_numbers(word) { word.split(',').collect() } else { vec![word] };
        self.named.extend(words.into_iter().map(|word| (word.into(), side)));
    }

    /// The choices for each file. Numbers run on from one file to the next.
    fn share_out(&self, files: &[Resolution<'_>]) -> Result<Vec<Vec<(Conflict, Side)>>, Error> {
        let all: Vec<_> =
            files.iter().enumerate().flat_map(|(at, file)| file.conflicts().iter().map(move |it| (at, it))).collect();
        let mut sides = vec![None; all.len()];
        for (word, side) in &self.named {
            let meant: Vec<_> = (0..all.len()).filter(|&at| means(word, at + 1, all[at].1)).collect();
            if meant.is_empty() {
                let error = Error::new(ErrorKind::NotFound, format!("there is no conflict `{word}`"));
                return Err(error.with_hint("`butai resolve --list` shows them"));
            }
            if let Some(at) = meant.into_iter().find(|&at| sides[at].replace(*side).is_some_and(|other| other != *side))
            {
                return Err(invalid(format!("conflict {} is given both sides", at + 1), "choose one"));
            }
        }
        let mut shares = vec![Vec::new(); files.len()];
        for ((file, conflict), side) in all.into_iter().zip(sides) {
            shares[file].extend(side.map(|side| (conflict.clone(), side)));
        }
        Ok(shares)
    }
}

fn means(word: &str, number: usize, conflict: &Conflict) -> bool {
    let is_below =
        conflict.object.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':']));
    word.parse()
        .map_or_else(|_| is_below || word == conflict.property || word == title(conflict), |it: usize| it == number)
}

/// Asks about each conflict, and saves after each answer.
fn ask(files: &mut [Resolution<'_>], out: &mut Output) -> Result<(), Failure> {
    let mut number = 1;
    for file in files.iter_mut().filter(|file| !file.conflicts().is_empty()) {
        write_heading(out, file)?;
        let mut skipped = 0;
        while let Some(conflict) = file.conflicts().get(skipped).cloned() {
            write_conflict(out, number, &conflict)?;
            write!(out, "Take [o]urs or [t]heirs ([O], [T]: for the rest of the file), [s]kip or [q]uit? ")?;
            out.flush()?;
            let mut answer = String::new();
            let is_ended = io::stdin().read_line(&mut answer)? == 0;
            let (side, how_many) = match answer.trim() {
                "o" | "ours" => (Side::Ours, 1),
                "t" | "theirs" => (Side::Theirs, 1),
                "O" => (Side::Ours, usize::MAX),
                "T" => (Side::Theirs, usize::MAX),
                "s" | "skip" => (Side::Ours, 0),
                word if is_ended || matches!(word, "q" | "quit") => return Ok(writeln!(out)?),
                _ => continue,
            };
            let chosen: Vec<_> =
                file.conflicts()[skipped..].iter().take(how_many).map(|it| (it.clone(), side)).collect();
            match file.choose(&chosen, None) {
                Ok(()) => file.save()?,
                Err(refusal) => {
                    output::error(&refusal);
                    continue;
                }
            }
            skipped += usize::from(chosen.is_empty());
            number += chosen.len().max(1);
        }
        writeln!(out)?;
    }
    Ok(())
}

fn is_done(file: &Resolution<'_>) -> bool {
    file.conflicts().is_empty() && !file.is_unsaved()
}

fn write_heading(out: &mut Output, file: &Resolution<'_>) -> io::Result<()> {
    let state = match file.conflicts().len() {
        0 if file.is_unsaved() => "no conflict is left, but that result is not written yet".into(),
        0 if file.is_unmerged() => "no conflict is left; `git add` it, or use --stage".into(),
        0 => "no conflict is left".into(),
        open if file.is_by_line() => format!("{}, known only by line", count(open, "conflict")),
        open => count(open, "conflict"),
    };
    writeln!(out, "{}: {state}", PATH.of(file.name()))
}

fn write_list(out: &mut Output, files: &[Resolution<'_>]) -> io::Result<()> {
    let mut numbers = 1..;
    files.iter().try_for_each(|file| {
        write_heading(out, file)?;
        file.conflicts()
            .iter()
            .zip(&mut numbers)
            .try_for_each(|(conflict, number)| write_conflict(out, number, conflict))
    })
}

fn as_json(files: &[Resolution<'_>]) -> Value {
    let all = files.iter().flat_map(|file| file.conflicts().iter().map(move |conflict| (file, conflict)));
    let numbered = all.zip(1..).map(|((file, conflict), number)| {
        let mut entry = entry(conflict);
        (entry["number"], entry["path"]) = (json!(number), json!(file.name()));
        entry
    });
    let state =
        |file: &Resolution<'_>| json!({"path": file.name(), "settled": is_done(file), "unmerged": file.is_unmerged()});
    json!({"conflicts": numbered.collect::<Vec<_>>(), "files": files.iter().map(state).collect::<Vec<_>>()})
}
