//! `butai completions`

use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;
use crate::context::Context;
use crate::failure::{Answer, Outcome};

/// Print the script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  butai completions bash > ~/.local/share/bash-completion/completions/butai
  butai completions fish > ~/.config/fish/completions/butai.fish
  butai completions powershell >> $PROFILE")]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        // The generator panics on a failed write, such as a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "butai", &mut script);
        context.out.write_all(&script)?;
        Ok(Answer::Yes)
    }
}
