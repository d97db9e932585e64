//! The `butai` command: arguments and wording. The logic is in `butai-api` and the libraries below it.
//!
//! Each command has a file under [`commands`] with its arguments and a `run` function. It makes a request of them,
//! writes the result through [`output`] and ends in an [`Answer`](failure::Answer) or a [`Failure`](failure::Failure),
//! which decide the exit status.

mod cli;
#[cfg(feature = "gui")]
mod clips;
mod commands;
mod conflicts;
mod context;
mod failure;
mod names;
mod output;
#[cfg(feature = "gui")]
mod pictures;
mod progress_bar;
mod server;

use std::process::ExitCode;

/// Enough for values and prefabs that nest as deeply as `--limit` allows. Unused stack costs nothing.
const STACK_BYTES: usize = 64 << 20;

/// Mesa's layer for choosing among GPUs asks Wayland, which prints an error where no one has logged in, as in CI.
#[cfg(all(feature = "gui", target_os = "linux"))]
#[expect(unsafe_code)]
fn quieten_mesa() {
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"].iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: no other thread has been started, so none can be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn main() -> ExitCode {
    #[cfg(all(feature = "gui", target_os = "linux"))]
    quieten_mesa();
    let cli = cli::Cli::read();
    if cli.is_brief() {
        return failure::exit_code(cli.run());
    }
    if cli.has_window() {
        let _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global();
        return failure::exit_code(cli.run());
    }
    let run = || failure::exit_code(cli.run());
    match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() {
        // Its threads must not end while the process does: a graphics driver cleans up after both.
        Ok(pool) => std::mem::ManuallyDrop::new(pool).install(run),
        Err(_) => run(),
    }
}
