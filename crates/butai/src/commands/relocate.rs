//! `butai mv`, `butai cp` and `butai rm`

use std::io::{self, Write};

use butai_project::{Asset, Breakage, Error, Plan, Project, Rewrite};
use serde_json::{Value, json};

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, BAD, DIM, Output, PATH, Safe, count};

/// Move or rename a file or folder, keeping its GUID and address and the paths that name it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  butai mv boat Assets/Vehicles/\n  butai mv Assets/*.png Assets/Art/\n  butai mv --dry-run Assets/Art Assets/World/Art"
)]
pub struct Move {
    #[command(flatten)]
    ends: Ends,
}

/// Copy a file or folder, with new GUIDs and its inner references leading to the copy
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai cp Assets/Levels/Harbour Assets/Levels/NightHarbour")]
pub struct Copy {
    #[command(flatten)]
    ends: Ends,
}

/// Remove a file or folder with its meta, unless it is in use
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai rm --dry-run Assets/Textures/OldSign.png")]
pub struct Remove {
    /// Paths, GUIDs or addresses
    #[arg(required = true, value_name = "ASSET")]
    assets: Vec<String>,

    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
struct Ends {
    /// Paths, GUIDs or addresses
    #[arg(required = true)]
    from: Vec<String>,

    /// The new path, or a folder to put it in; with several sources, a folder. Missing folders are made
    to: String,

    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
struct Flags {
    /// Say what would happen, and change nothing
    #[arg(long, short = 'n')]
    dry_run: bool,

    /// Go ahead although references break. Nothing is ever overwritten
    #[arg(long, short)]
    force: bool,
}

/// A verb, and its past tense.
type Verb = [&'static str; 2];

const COPY: Verb = ["copy", "copied"];

impl Move {
    pub fn run(self, context: &mut Context) -> Outcome {
        let Ends { from, to, flags } = self.ends;
        flags.run(context, ["move", "moved"], &from, |project, sources| match sources {
            [source] => source.plan_move(&to),
            several => project.plan_move_into(several, &to),
        })
    }
}

impl Copy {
    pub fn run(self, context: &mut Context) -> Outcome {
        let Ends { from, to, flags } = self.ends;
        flags.run(context, COPY, &from, |project, sources| match sources {
            [source] => source.plan_copy(&to),
            several => project.plan_copy_into(several, &to),
        })
    }
}

impl Remove {
    pub fn run(self, context: &mut Context) -> Outcome {
        self.flags.run(context, ["remove", "removed"], &self.assets, |project, sources| {
            crate::gaps::note_opaque(project);
            project.plan_removal_of(sources)
        })
    }
}

impl Flags {
    fn run(
        &self,
        context: &mut Context,
        verb: Verb,
        names: &[String],
        plan: impl for<'p> FnOnce(&'p Project, &[Asset<'p>]) -> Result<Plan<'p>, Error>,
    ) -> Outcome {
        context.out.outlive_reader();
        let project = context.project_for(!self.dry_run)?;
        let sources = names.iter().map(|name| project.find_one(name)).collect::<Result<Vec<_>, _>>()?;
        let plan = plan(&project, &sources)?;
        let verdict = if self.force { Ok(()) } else { plan.require_harmless() };
        let is_done = verdict.is_ok() && !self.dry_run;
        let leftovers = if is_done { plan.force()? } else { Vec::new() };
        if context.json {
            let mut json = entry(&plan, is_done, verb != COPY || is_done);
            json["warnings"] = output::problems_json(plan.warnings().iter().chain(&leftovers));
            json["dry_run"] = self.dry_run.into();
            context.out.json(&json)?;
        } else if is_done || self.dry_run {
            write_folders(&mut context.out, &plan, is_done)?;
            write_plan(&mut context.out, &plan, verb, is_done)?;
        }
        if !context.json {
            plan.breakages()
                .iter()
                .try_for_each(|breakage| write_breakage(&mut context.out, breakage, verb, is_done))?;
        }
        context.out.flush()?;
        verdict?;
        plan.warnings().iter().chain(&leftovers).for_each(output::warn_of);
        Ok(Answer::Yes)
    }
}

/// The GUIDs of a copy that is not made are not the ones that it will get.
fn entry(plan: &Plan<'_>, is_done: bool, has_guids: bool) -> Value {
    let assets = plan.assets().iter().map(
        |asset| json!({"from": asset.from, "to": asset.to, "guid": asset.guid.filter(|_| has_guids).map(|guid| guid.to_string())}),
    );
    let written =
        |rewrite: &Rewrite| json!({"path": rewrite.file, "line": rewrite.line, "old": rewrite.old, "new": rewrite.new});
    let breakages = plan
        .breakages()
        .iter()
        .map(|breakage| json!({"path": breakage.file, "line": breakage.line, "target": breakage.target, "detail": breakage.detail}));
    let mut entry = json!({
        "done": is_done,
        "assets": Vec::from_iter(assets),
        "folders": plan.new_folders(),
        "rewritten": Vec::from_iter(plan.rewrites().iter().map(written)),
        "broken": Vec::from_iter(breakages),
    });
    if !plan.renamed_objects().is_empty() {
        entry["renamed"] = plan.renamed_objects().iter().map(written).collect();
    }
    entry
}

fn tense([present, past]: Verb, is_done: bool) -> String {
    if is_done { past.into() } else { format!("would {present}") }
}

fn write_folders(out: &mut Output, plan: &Plan<'_>, is_done: bool) -> io::Result<()> {
    plan.new_folders()
        .iter()
        .try_for_each(|folder| writeln!(out, "{} {}", tense(["make", "made"], is_done), PATH.of(folder)))
}

fn write_plan(out: &mut Output, plan: &Plan<'_>, verb: Verb, is_done: bool) -> io::Result<()> {
    for (top, inside) in plan.assets_by_source().filter_map(<[_]>::split_first) {
        write!(out, "{} {}", tense(verb, is_done), PATH.of(&top.from))?;
        top.to.iter().try_for_each(|to| write!(out, " → {}", PATH.of(to)))?;
        if !inside.is_empty() {
            write!(out, "{}", DIM.of(format_args!(", with {} in it", count(inside.len(), "asset"))))?;
        }
        writeln!(out)?;
    }
    for Rewrite { file, line, old, new, .. } in plan.renamed_objects() {
        let verb = tense(["rename", "renamed"], is_done);
        writeln!(out, "{verb} the main object in {}:{line}  {} → {}", PATH.of(file), Safe(old), Safe(new))?;
    }
    for rewrite in plan.rewrites() {
        write!(out, "{} {}:{}  ", tense(["rewrite", "rewrote"], is_done), PATH.of(&rewrite.file), rewrite.line)?;
        match rewrite.old.as_str() {
            "" => writeln!(out, "to keep `{}`", Safe(&rewrite.new))?,
            old => writeln!(out, "{} → {}", Safe(old), Safe(&rewrite.new))?,
        }
    }
    Ok(())
}

fn write_breakage(out: &mut Output, breakage: &Breakage, verb: Verb, is_done: bool) -> io::Result<()> {
    let which = if verb == COPY { "the copy of " } else { "" };
    write!(out, "{} {which}{}", BAD.of(tense(["break", "broke"], is_done)), PATH.of(&breakage.file))?;
    breakage.line.iter().try_for_each(|line| write!(out, ":{line}"))?;
    write!(out, ", which uses {}", Safe(&breakage.target))?;
    match breakage.detail.as_str() {
        "" => writeln!(out),
        detail => writeln!(out, "  {}", DIM.of(format_args!("({detail})"))),
    }
}
