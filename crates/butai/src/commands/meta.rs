//! `butai meta`

use std::io::{self, IsTerminal, Write};

use serde_json::json;

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, count};

/// Work on all metas at once
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai meta clear")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove every meta, and with it every GUID
    ///
    /// It first says how many references that breaks. Other tools' metas, and packages outside the project, stay.
    #[command(after_help = "Examples:\n  butai meta clear\n  butai meta clear --yes")]
    Clear {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let Action::Clear { yes } = self.action;
        context.out.outlive_reader();
        let project = context.project_for(yes || io::stdin().is_terminal())?;
        let clearing = project.plan_meta_clearing()?;
        let (metas, references, addresses) = (clearing.metas(), clearing.references(), clearing.addresses());
        let kept = clearing.kept();
        if !metas.is_empty() {
            output::warn(format_args!(
                "removing {} breaks {}, and takes the address from {}",
                count(metas.len(), "meta"),
                count(references, "reference"),
                count(addresses, "asset")
            ));
        }
        if kept > 0 {
            output::note(format_args!("{} of other tools or outside the project will stay", count(kept, "meta")));
        }
        let is_agreed = yes || metas.is_empty() || ask();
        if is_agreed {
            clearing.carry_out()?;
        } else {
            output::note("nothing was removed; add --yes to go ahead");
        }
        if context.json {
            context.out.json(&json!({
                "done": is_agreed, "metas": metas, "references": references, "addresses": addresses, "kept": kept,
            }))?;
        } else if is_agreed {
            writeln!(context.out, "{} removed", count(metas.len(), "meta"))?;
        }
        Ok(if is_agreed { Answer::Yes } else { Answer::No })
    }
}

fn ask() -> bool {
    let mut reply = String::new();
    io::stdin().is_terminal()
        && io::stderr().is_terminal()
        && write!(io::stderr(), "Remove them? [y/N] ").and_then(|()| io::stdin().read_line(&mut reply)).is_ok()
        && matches!(reply.trim().to_lowercase().as_str(), "y" | "yes")
}
