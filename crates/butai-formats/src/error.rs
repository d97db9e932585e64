//! Why a file cannot be read or rewritten.

use std::fmt;

/// A file is damaged, or cannot be changed as asked. It prints as its cause.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Error {
    cause: String,
    line: Option<u32>,
}

impl Error {
    pub(crate) fn new(cause: impl Into<String>, line: Option<u32>) -> Self {
        Self { cause: cause.into(), line }
    }

    /// The line at fault in a text format, from 1.
    pub fn line(&self) -> Option<u32> {
        self.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}
