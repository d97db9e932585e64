//! `butai merge`

use std::io::Write;
use std::path::PathBuf;

use butai_project::Error;
use butai_review::merge::{self, Conflict, Options, Versions};
use serde_json::{Value, json};

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::Safe;

/// Merge two versions of a Unity text file with their common ancestor; needs no project
#[derive(clap::Args)]
pub struct Args {
    /// The common ancestor
    base: PathBuf,
    /// Our version
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
    /// Where to write the result
    #[arg(short, value_name = "OUT")]
    output: PathBuf,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let read =
            |path: &PathBuf| std::fs::read(context.path(path)).map_err(|error| Error::io(path.display(), &error));
        let files = Versions { base: &self.base, ours: &self.ours, theirs: &self.theirs }.map(read).transpose()?;
        let merged = merge::merge(files.as_ref().map(Vec::as_slice), &Options::default());
        butai_project::write_atomically(&context.path(&self.output), &merged.bytes)
            .map_err(|error| Error::io(self.output.display(), &error))?;
        if context.json {
            context.out.json(&json!({"conflicts": merged.conflicts.iter().map(entry).collect::<Vec<_>>()}))?;
        } else {
            merged
                .conflicts
                .iter()
                .try_for_each(|it| writeln!(context.out, "{} {}", Safe(&it.object), Safe(&it.property)))?;
        }
        Ok(if merged.conflicts.is_empty() { Answer::Yes } else { Answer::No })
    }
}

fn entry(conflict: &Conflict) -> Value {
    json!({
        "kind": conflict.kind.to_string(),
        "object": conflict.object,
        "property": conflict.property,
        "base": conflict.values.base,
        "ours": conflict.values.ours,
        "theirs": conflict.values.theirs,
    })
}
