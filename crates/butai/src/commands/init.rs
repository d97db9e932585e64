//! `butai init`

use std::io::Write;
use std::path::Path;

use butai_project::{InitOptions, Project};

use super::sync;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output;

/// Make this folder a native project, and give each asset a meta
///
/// It writes butai.toml and runs `sync`. A folder that is a project already, such as a Unity project, is only synced.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai init\n  butai init --root assets --meta-extension butai   # beside Bevy")]
pub struct Args {
    /// A folder that holds assets; may be repeated [default: Assets]
    #[arg(long = "root", value_name = "DIR")]
    roots: Vec<String>,

    /// The extension of metas, if another tool uses .meta
    #[arg(long, value_name = "EXT")]
    meta_extension: Option<String>,

    /// Only say what would be done
    #[arg(long, short = 'n')]
    dry_run: bool,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        context.out.outlive_reader();
        let mut options = InitOptions::default();
        (options.roots, options.meta_extension, options.dry_run) = (self.roots, self.meta_extension, self.dry_run);
        let report = Project::init(context.path(Path::new("")), &options, context.options.clone())?;
        let mut json = sync::to_json(&report.sync, self.dry_run);
        json["new_project"] = report.is_new.into();
        if context.json {
            context.out.json(&json)?;
        } else {
            let line = match (report.is_new, report.is_unity) {
                (true, _) if self.dry_run => "Would write butai.toml",
                (true, _) => "Wrote butai.toml",
                (false, true) => "This is a Unity project, which needs no butai.toml",
                (false, false) => "This is a project already, and keeps its butai.toml",
            };
            writeln!(context.out, "{line}")?;
            sync::write_changes(&mut context.out, &report.sync, self.dry_run)?;
        }
        let is_set_up = report.is_new && !self.dry_run && report.sync.problems.is_empty();
        if is_set_up && context.project()?.assets().next().is_none() {
            output::note("there are no assets yet; if they lie in another folder, set `roots` in butai.toml and sync");
        }
        sync::conclude(&mut context.out, &report.sync)
    }
}
