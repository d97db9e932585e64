//! Running the binary on a [`Scratch`], with a cache of its own.

use std::fmt;
use std::process::{Command, Stdio};

use butai_testkit::Scratch;
use serde_json::Value;

/// What a command printed. It displays as a transcript: standard output, then any standard error and status.
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// `butai ARGS` in the project's root, not yet started.
pub fn command(scratch: &Scratch, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_butai"));
    command.args(args).current_dir(scratch.root()).stdin(Stdio::null());
    command.env("BUTAI_CACHE", scratch.cache()).env_remove("CLICOLOR_FORCE");
    command
}

/// Runs `butai ARGS` in the project's root. The root's path is replaced by `$ROOT` in what it prints.
pub fn butai(scratch: &Scratch, args: &[&str]) -> Run {
    let Run { status, stdout, stderr } = Run::of(&mut command(scratch, args));
    let root = scratch.root();
    let roots = [root.canonicalize().unwrap(), root].map(|root| root.display().to_string());
    let hide = |text: String| roots.iter().fold(text, |text, root| text.replace(root, "$ROOT"));
    let hide = |text| if cfg!(windows) { hide(text).replace(" .\\", " ./") } else { hide(text) };
    Run { status, stdout: hide(stdout), stderr: hide(stderr) }
}

impl Run {
    /// Runs `command` to its end, which must be neither a panic nor a signal.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the binary starts");
        let text = |bytes| String::from_utf8(bytes).expect("output is UTF-8");
        let run = Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        };
        assert!((0..=2).contains(&run.status), "{command:?} crashed:\n{run}");
        run
    }

    /// The same run, which must have succeeded.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{self}");
        self
    }

    /// Standard output, which must be one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("not JSON ({error}):\n{self}"),
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.stdout)?;
        if !self.stderr.is_empty() {
            write!(f, "[stderr]\n{}", self.stderr)?;
        }
        if self.status != 0 {
            writeln!(f, "[exit {}]", self.status)?;
        }
        Ok(())
    }
}
