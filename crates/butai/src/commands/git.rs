//! `butai git`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use butai_project::{Error, Git};
use butai_review::driver::{self, Change, Finding, Scope, Verdict};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, BAD, CHANGED, Output, STRONG, Safe, count};

/// How many patterns or files of one finding are named.
const MOST_SUBJECTS: usize = 30;

/// Set up git's merge and diff drivers, and prove that they run
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai git install\n  butai git doctor")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make git merge Unity's text files with Butai, and name their objects in diffs
    #[command(after_help = "Examples:\n  butai git install\n  butai git install --global --program butai")]
    Install {
        /// For all of your repositories, in your own configuration
        #[arg(long)]
        global: bool,
        /// How git is to start Butai [default: the full path of this program]
        #[arg(long, value_name = "PATH")]
        program: Option<PathBuf>,
    },
    /// Undo `install`
    #[command(after_help = "Examples:\n  butai git uninstall\n  butai git uninstall --global")]
    Uninstall {
        /// Undo `install --global`
        #[arg(long)]
        global: bool,
    },
    /// Prove the set-up by a trial merge in a temporary repository
    #[command(after_help = "Examples:\n  butai git doctor")]
    Doctor,
    /// Print a file with the name of each object, as the diff driver does
    #[command(after_help = "Examples:\n  butai git textconv Assets/Prefabs/Boat.prefab")]
    Textconv {
        /// A scene, prefab or other text asset
        file: PathBuf,
    },
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let folder = context.path(Path::new("."));
        let scope = |global| if global { Scope::Global } else { Scope::Repository };
        match self.action {
            Action::Install { global, program } => {
                let program = match program {
                    // A bare name is left for the PATH; git runs drivers from another folder than this.
                    Some(name) if name.components().count() == 1 => Ok(name),
                    Some(path) => std::path::absolute(context.path(&path)),
                    None => std::env::current_exe(),
                };
                let program = program.map_err(|error| Error::io("this program", &error))?;
                let changes = driver::install(&folder, scope(global), &program)?;
                report(context, &changes, "Already set up; nothing was changed.")?;
                if !global && changes.iter().any(|change| matches!(change, Change::Added(..))) {
                    output::note("commit .gitattributes; every clone needs `butai git install` once");
                }
                let submodules = if global { Vec::new() } else { Git::discover(&folder)?.submodules()? };
                for (path, _) in submodules.iter().filter(|(_, git)| git.is_none()) {
                    output::note(format_args!("the submodule {path} is not checked out; run this again once it is"));
                }
                output::note("`butai git doctor` proves the set-up, and shows which files it leaves out");
                Ok(Answer::Yes)
            }
            Action::Uninstall { global } => {
                report(context, &driver::uninstall(&folder, scope(global))?, "Not set up; nothing was changed.")?;
                Ok(Answer::Yes)
            }
            Action::Doctor => {
                let findings = driver::diagnose(&Git::discover(&folder)?)?;
                let entry = |it: &Finding| {
                    let hint = Some(it.hint).filter(|hint| !hint.is_empty());
                    json!({"verdict": verdict(it), "subjects": it.subjects, "message": it.message, "hint": hint})
                };
                let printed = match context.json {
                    true => context.out.json(&findings.iter().map(entry).collect()),
                    false => findings.iter().try_for_each(|finding| write_finding(&mut context.out, finding)),
                };
                Answer::of(findings.iter().all(|finding| finding.verdict != Verdict::Failure)).after(printed)
            }
            Action::Textconv { file } => {
                let text = std::fs::read(context.path(&file)).map_err(|error| Error::io(file.display(), &error))?;
                Answer::Yes.after(context.out.write_all(&driver::with_names(&text, context.options.limits)))
            }
        }
    }
}

fn report(context: &mut Context, changes: &[Change], if_none: &str) -> io::Result<()> {
    let describe = |change: &Change| match change {
        Change::Set(key) => format!("Set {key}"),
        Change::Unset(key) => format!("Removed {key}"),
        Change::StoodIn(name) => format!("Set merge.{name}.driver, so that Butai also merges files with merge={name}"),
        Change::Restored(name) => format!("Put merge.{name}.driver back as it was"),
        Change::Added(file, patterns) => format!("Added {} to {}", count(*patterns, "pattern"), file.display()),
        Change::Removed(file, patterns) => format!("Removed {} from {}", count(*patterns, "pattern"), file.display()),
        Change::Submodule(path) => format!("Did likewise in the submodule {path}, without changing its files"),
        other => format!("{other:?}"),
    };
    let lines: Vec<_> = changes.iter().map(describe).collect();
    match &lines[..] {
        _ if context.json => context.out.json(&json!({"changes": lines})),
        [] => writeln!(context.out, "{if_none}"),
        _ => lines.iter().try_for_each(|line| writeln!(context.out, "{}", Safe(line))),
    }
}

fn verdict(finding: &Finding) -> &'static str {
    match finding.verdict {
        Verdict::Proven => "ok",
        Verdict::Warning => "warning",
        _ => "failure",
    }
}

fn write_finding(out: &mut Output, finding: &Finding) -> io::Result<()> {
    let paint = match finding.verdict {
        Verdict::Proven => STRONG,
        Verdict::Warning => CHANGED,
        _ => BAD,
    };
    writeln!(out, "{}: {}", paint.of(verdict(finding)), Safe(&finding.message))?;
    let (named, others) = finding.subjects.split_at(finding.subjects.len().min(MOST_SUBJECTS));
    let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    writeln!(out, "  {}{more}", Safe(named.join(", ")))?;
    if finding.hint.is_empty() { Ok(()) } else { writeln!(out, "  hint: {}", finding.hint) }
}
