//! How a command ends, and the exit status for that.

use std::io;
use std::process::ExitCode;

use butai_project::{Error, ErrorKind};

use crate::output;

/// The end of a command that ran.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    /// Errors were found, or conflicts are left. The command has said so itself.
    No,
}

impl Answer {
    pub fn of(is_yes: bool) -> Self {
        if is_yes { Self::Yes } else { Self::No }
    }

    /// The answer, once it is printed. A reader that has left, such as `head`, does not turn a no into a yes.
    pub fn after(self, printed: io::Result<()>) -> Outcome {
        match printed {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(self),
        }
    }
}

pub enum Failure {
    Project(Error),
    /// Standard output could not be written.
    Output(io::Error),
}

pub type Outcome = Result<Answer, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Project(error)
    }
}

impl From<butai_runtime::Error> for Failure {
    fn from(error: butai_runtime::Error) -> Self {
        Self::Project(error.into())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// The failure of a command that this build leaves out.
#[cfg(not(feature = "gui"))]
pub fn needs_gui(command: &str) -> Failure {
    let error = Error::new(ErrorKind::Invalid, format!("`{command}` needs graphics, and this butai was built without"));
    error.with_hint("build it with the feature `gui`, as `cargo install --locked --path crates/butai` does").into()
}

/// Reports a failure, and gives the status.
pub fn exit_code(outcome: Outcome) -> ExitCode {
    let error = match outcome {
        Ok(answer) => return ExitCode::from(u8::from(answer == Answer::No)),
        // The reader, such as `head`, has all that it wants.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Err(Failure::Output(error)) => Error::io("standard output", &error).with_hint(
            "send it elsewhere; if the command changes files, it may have done so, so look before you repeat it",
        ),
        Err(Failure::Project(error)) => error,
    };
    output::error(&error);
    ExitCode::from(if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Refused) { 1 } else { 2 })
}
