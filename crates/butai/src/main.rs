//! The `butai` command: arguments and wording. The logic is in the libraries.
//!
//! Each command has a file under [`commands`] with its arguments and a `run` function. It writes results
//! through [`output`] and ends in an [`Answer`](failure::Answer) or a [`Failure`](failure::Failure), which
//! decide the exit status.

mod cli;
mod commands;
mod context;
mod failure;
mod names;
mod output;

use std::process::ExitCode;

/// Enough for values and prefabs that nest as deeply as `--limit` allows. Unused stack costs nothing.
const STACK_BYTES: usize = 64 << 20;

fn main() -> ExitCode {
    let cli = cli::Cli::read();
    if cli.is_brief() {
        return failure::exit_code(cli.run());
    }
    let run = || failure::exit_code(cli.run());
    match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(run),
        Err(_) => run(),
    }
}
