//! `butai index`

use std::io::Write;

use serde_json::json;

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, count};

/// Bring the index up to date and report files that cannot be read
///
/// Every command does this itself. The index is kept in the user's cache folder, or in BUTAI_CACHE.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai index\n  butai -C Game index --json")]
pub struct Args {}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let project = context.project()?;
        let problems = project.problems();
        problems.iter().for_each(output::warn_of);
        crate::gaps::note_opaque(project);
        crate::gaps::warn_of_absent(project, "so it was not indexed");
        let (assets, references, read) = (project.assets().count(), project.reference_count(), project.files_read());
        if context.json {
            let warnings = output::problems_json(&problems);
            context
                .out
                .json(&json!({"assets": assets, "references": references, "files_read": read, "warnings": warnings}))?;
        } else {
            writeln!(
                context.out,
                "{}, {}; {} read",
                count(assets, "asset"),
                count(references, "reference"),
                count(read, "file")
            )?;
        }
        Ok(Answer::Yes)
    }
}
