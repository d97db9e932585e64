//! `butai unused`

use std::io::Write;

use butai_project::Unused;
use serde_json::json;

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, DIM, Safe, count, size};

/// List the files that nothing shipped can reach, largest first
///
/// A file marked `?` is only a guess. `keep` under [unused] in butai.toml names what is used in other ways.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai unused\n  butai unused --certain --json")]
pub struct Args {
    /// Leave out the guesses
    #[arg(long)]
    certain: bool,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let reach = context.project()?.reach();
        let mut unused = reach.unused();
        // It hangs over every file, so it is said once.
        let shared = reach.shared_doubt().filter(|_| !unused.is_empty());
        unused.retain(|it| !self.certain || it.doubt.is_none());
        if context.json {
            let entry = |it: &Unused<'_>| {
                let (path, doubt) = (it.asset.path(), it.doubt.map(|doubt| doubt.to_string()));
                json!({"path": path, "bytes": it.asset.size(), "certain": doubt.is_none(), "doubt": doubt})
            };
            context.out.json(&unused.iter().map(entry).collect())?;
        } else {
            for it in &unused {
                let mark = if it.doubt.is_some() { '?' } else { ' ' };
                write!(context.out, "{:>8} {mark} {}", size(it.asset.size()), Safe(it.asset.path()))?;
                it.doubt
                    .iter()
                    .filter(|&&doubt| Some(doubt) != shared)
                    .try_for_each(|it| write!(context.out, "  {}", DIM.of(it)))?;
                writeln!(context.out)?;
            }
            let bytes = size(unused.iter().map(|it| it.asset.size()).sum());
            let guesses = match unused.iter().filter(|it| it.doubt.is_some()).count() {
                0 => String::new(),
                guesses => format!("; {guesses} marked ? may be used all the same"),
            };
            writeln!(context.out, "{}, {bytes}{guesses}", count(unused.len(), "unused file"))?;
        }
        context.out.flush()?;
        shared.inspect(|doubt| output::note(format_args!("every answer is a guess: {doubt}")));
        Ok(Answer::Yes)
    }
}
