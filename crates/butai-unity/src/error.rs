//! Why a file cannot be read.

use std::fmt::Display;

/// The sort of a [`ReadError`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The file holds the markers of an unfinished merge.
    Conflict,
    /// A Git LFS pointer stands in for the file.
    LfsPointer,
    /// The file is in Unity's binary serialisation, or is some other binary file.
    Binary,
    /// The file is text, but not Unity's.
    NotYaml,
    /// The file is Unity's text, and damaged.
    Syntax,
    /// The file is past one of the [`Limits`](crate::Limits).
    Limit,
}

/// A file's content cannot be read. It prints as the cause; the caller knows the path.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{}", .0.cause)]
pub struct ReadError(Box<Details>);

#[derive(Clone, PartialEq, Eq, Debug)]
struct Details {
    kind: ReadErrorKind,
    line: Option<u32>,
    cause: String,
    hint: String,
}

impl ReadError {
    pub(crate) fn new(kind: ReadErrorKind, line: Option<u32>, cause: impl Into<String>, hint: &str) -> Self {
        Self(Box::new(Details { kind, line, cause: cause.into(), hint: hint.into() }))
    }

    #[cold]
    pub(crate) fn syntax(line: u32, cause: impl Into<String>) -> Self {
        let hint = "mend that line, or restore the file from version control";
        Self::new(ReadErrorKind::Syntax, Some(line), cause, hint)
    }

    #[cold]
    pub(crate) fn limit(line: Option<u32>, name: &str, what: impl Display, most: impl Display) -> Self {
        let hint = format!("if the file is sound, raise the limit with `--limit {name}=N`");
        Self::new(ReadErrorKind::Limit, line, format!("{what}, past the limit of {most}"), &hint)
    }

    /// The same failure, met through `line` of a file further out.
    pub(crate) fn at(mut self, line: Option<u32>) -> Self {
        self.0.line = line;
        self
    }

    /// The same failure, naming the file that it is in for those further out.
    pub(crate) fn within(mut self, path: &str) -> Self {
        let line = self.0.line.map_or(String::new(), |line| format!(":{line}"));
        self.0.cause = format!("{path}{line}: {}", self.0.cause);
        self
    }

    /// The sort of failure.
    pub fn kind(&self) -> ReadErrorKind {
        self.0.kind
    }

    /// The line at fault, from 1, if there is one.
    pub fn line(&self) -> Option<u32> {
        self.0.line
    }

    /// What to do next.
    pub fn hint(&self) -> &str {
        &self.0.hint
    }
}
