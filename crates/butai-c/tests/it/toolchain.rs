//! Running compilers and the programs that they make.

use std::path::{Path, PathBuf};
use std::process::Command;

use butai_testkit::Scratch;

pub const STRICT: [&str; 6] = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"];

pub const SANITIZE: [&str; 2] = ["-fsanitize=address", "-g1"];

/// A path from the crate's folder.
pub fn here(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// A compiler that finds the headers and refuses warnings.
pub fn compiler(program: &str, standard: &str) -> Command {
    let mut command = Command::new(program);
    command.arg(format!("-std={standard}")).args(STRICT).arg("-I").arg(here("include"));
    command
}

/// Runs a command that must succeed, and gives its output.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; scripts/test installs it"));
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {}\n{out}\n{err}", output.status);
    out.into_owned()
}

/// The folder in which cargo has built the static and the dynamic library for this run.
pub fn libraries() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().into()
}

/// A copy of the example games' project.
pub fn game() -> Scratch {
    Scratch::copy_of(&here("../../examples/game"))
}

/// A built program, which fails if it leaks.
pub fn program(path: &Path, scratch: &Scratch) -> Command {
    let mut command = Command::new(path);
    command.env("ASAN_OPTIONS", "detect_leaks=1").env("BUTAI_CACHE", scratch.cache());
    // Cargo's setting would hide a program that cannot find its library, or lead to an older one.
    command.env_remove("LD_LIBRARY_PATH");
    command
}
