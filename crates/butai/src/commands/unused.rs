//! `butai unused`

use std::io::Write;

use butai_project::{Doubt, Unused};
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
        let mut unused = context.project()?.reach().unused();
        let shared = unused.iter().filter_map(|it| it.doubt).find(is_shared);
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
                    .filter(|it| !is_shared(it))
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

/// Whether the doubt hangs over every file, so that it is said once.
fn is_shared(doubt: &Doubt<'_>) -> bool {
    matches!(doubt, Doubt::LoadedByPath | Doubt::Opaque(_) | Doubt::NoScenes)
}
