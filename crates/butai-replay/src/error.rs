//! The one error type: what went wrong, where, and what to do next.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The sort of an [`Error`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument or a file's content is not what it must be.
    Invalid,
    /// Part of a file is damaged or missing.
    Damaged,
    /// Reading failed.
    Read,
    /// Writing failed.
    Write,
}

/// A failure or a warning. It prints as `path:line: cause`, and [`hint`](Self::hint) gives the next step.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    line: Option<u32>,
    cause: String,
    hint: &'static str,
}

/// The result of anything that can fail here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn invalid(cause: impl Into<String>, hint: &'static str) -> Self {
        Self { kind: ErrorKind::Invalid, path: None, line: None, cause: cause.into(), hint }
    }

    pub(crate) fn damaged(cause: impl Into<String>, hint: &'static str) -> Self {
        Self { kind: ErrorKind::Damaged, ..Self::invalid(cause, hint) }
    }

    pub(crate) fn read(error: io::Error) -> Self {
        Self { kind: ErrorKind::Read, ..Self::invalid(error.to_string(), "check the path and its permissions") }
    }

    pub(crate) fn write(error: io::Error) -> Self {
        let hint = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some disk space",
            _ => "check the path and its permissions",
        };
        Self { kind: ErrorKind::Write, ..Self::invalid(error.to_string(), hint) }
    }

    pub(crate) fn in_file(self, path: Option<&Path>) -> Self {
        Self { path: path.map(Path::to_owned), ..self }
    }

    pub(crate) fn at_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn in_frame(self, number: u64) -> Self {
        Self { cause: format!("frame {number}: {}", self.cause), ..self }
    }

    /// The sort of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file at fault, if it was opened by its path.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line at fault, from 1.
    pub fn line(&self) -> Option<u32> {
        self.line
    }

    /// What went wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do next.
    pub fn hint(&self) -> &str {
        self.hint
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}:{line}: {}", path.display(), self.cause),
            (Some(path), None) => write!(f, "{}: {}", path.display(), self.cause),
            (None, Some(line)) => write!(f, "line {line}: {}", self.cause),
            (None, None) => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for Error {}
