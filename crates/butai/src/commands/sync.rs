//! `butai sync`

use std::io::{self, Write};
use std::ops::ControlFlow;

use butai_project::{Error, ErrorKind, SyncChange, SyncChangeKind, SyncOptions, SyncReport};
use serde_json::{Value, json};

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, DIM, Output, PATH, Safe, count};

/// Write missing metas, and follow files that moved without theirs
///
/// A move is recognised by content. If that is ambiguous, nothing changes for those files and the exit status is 1.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai sync\n  butai sync --watch\n  butai sync --prune --dry-run")]
pub struct Args {
    /// Only say what would be done
    #[arg(long, short = 'n')]
    dry_run: bool,

    /// Keep running, and sync after each change
    #[arg(long, conflicts_with_all = ["prune", "new"])]
    watch: bool,

    /// Delete the metas whose file is gone
    #[arg(long)]
    prune: bool,

    /// Give new GUIDs to the files that may or may not have moved
    #[arg(long)]
    new: bool,
}

/// How many lines of one sort are shown. JSON has them all.
const SHOWN: usize = 20;

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let mut options = SyncOptions::default();
        (options.dry_run, options.prune, options.assume_new) = (self.dry_run, self.prune, self.new);
        // A watch takes the lock for each round only.
        let project = context.project_for(!self.dry_run && !self.watch)?;
        crate::gaps::warn_of_absent(&project, "so its metas were not looked at");
        if !self.watch {
            context.out.outlive_reader();
            return self.show(context, &project.sync(&options)?);
        }
        output::note("watching for changes; Ctrl+C ends it");
        let mut last = None;
        project.sync_on_change(&options, |outcome| {
            if last.as_ref() != Some(&outcome) {
                match outcome.as_ref().map(|report| self.show(context, report)) {
                    Ok(Err(failure)) => return ControlFlow::Break(Err(failure)),
                    Ok(Ok(_)) => {}
                    Err(error) => output::error(error),
                }
            }
            // The next look finds the changes made, and that alone is no news.
            last = Some(outcome.map(|mut report| {
                report.changes.retain(|_| self.dry_run);
                report
            }));
            ControlFlow::Continue(())
        })
    }

    fn show(&self, context: &mut Context, report: &SyncReport) -> Outcome {
        if context.json {
            context.out.json(&to_json(report, self.dry_run))?;
        } else {
            write_changes(&mut context.out, report, self.dry_run)?;
        }
        conclude(&mut context.out, report)
    }
}

const KINDS: [(SyncChangeKind, &str); 3] =
    [(SyncChangeKind::Created, "created"), (SyncChangeKind::Moved, "moved"), (SyncChangeKind::Removed, "removed")];

fn of_kind(report: &SyncReport, kind: SyncChangeKind) -> impl Iterator<Item = &SyncChange> {
    report.changes.iter().filter(move |change| change.kind == kind)
}

pub fn to_json(report: &SyncReport, dry_run: bool) -> Value {
    let change = |it: &SyncChange| {
        let guid = it.guid.map(|guid| guid.to_string());
        json!({"path": it.path, "guid": guid, "address": it.address, "old_meta": it.old_meta})
    };
    let mut json = json!({"dry_run": dry_run});
    KINDS.into_iter().for_each(|(kind, name)| json[name] = of_kind(report, kind).map(change).collect());
    json["orphans"] = json!(report.orphans);
    json["problems"] = output::problems_json(&report.problems);
    json["warnings"] = output::problems_json(&report.warnings);
    json
}

pub fn write_changes(out: &mut Output, report: &SyncReport, dry_run: bool) -> io::Result<()> {
    let mut totals = Vec::new();
    for (kind, verb) in KINDS {
        let number = of_kind(report, kind).count();
        // Only new metas come in thousands, and nothing is at stake with them.
        let shown = if kind == SyncChangeKind::Created && !dry_run { SHOWN } else { number };
        for change in of_kind(report, kind).take(shown) {
            match (kind, &change.old_meta) {
                (SyncChangeKind::Moved, Some(old)) => {
                    write!(out, "{verb:8}{} after {}", Safe(old), Safe(&change.path))?
                }
                (_, old) => write!(out, "{verb:8}{}", Safe(old.as_ref().unwrap_or(&change.path)))?,
            }
            change.address.iter().try_for_each(|it| write!(out, "  {}", PATH.of(format_args!("@{it}"))))?;
            writeln!(out)?;
        }
        if number > shown {
            writeln!(out, "{}", DIM.of(format_args!("        and {} more", number - shown)))?;
        }
        let tense = if dry_run { "would be " } else { "" };
        totals.extend((number > 0).then(|| format!("{} {tense}{verb}", count(number, "meta"))));
    }
    match (totals.is_empty(), report.problems.is_empty()) {
        (true, true) => writeln!(out, "Every asset has its meta"),
        (true, false) => writeln!(out, "Nothing was changed"),
        (false, _) => writeln!(out, "{}", totals.join(", ")),
    }
}

/// Says what is left for someone to look at.
pub fn conclude(out: &mut Output, report: &SyncReport) -> Outcome {
    out.flush()?;
    let orphan = |meta| {
        Error::new(ErrorKind::Invalid, "its file is gone")
            .in_file(meta, None)
            .with_hint("move the meta beside its file, or delete all such metas with `butai sync --prune`")
    };
    let orphans: Vec<_> = report.orphans.iter().map(orphan).collect();
    let lists: [(_, fn(&Error)); 3] =
        [(&orphans, output::warn_of), (&report.warnings, output::warn_of), (&report.problems, output::error)];
    for (list, say) in lists {
        list.iter().take(SHOWN).for_each(say);
        if list.len() > SHOWN {
            output::note(format_args!("and {} more, which --json lists", list.len() - SHOWN));
        }
    }
    match report.problems.iter().find(|problem| problem.kind() == ErrorKind::Io) {
        Some(_) => Err(Error::new(ErrorKind::Io, "not every meta could be written").into()),
        None => Ok(if report.problems.is_empty() { Answer::Yes } else { Answer::No }),
    }
}
