//! Checking the values of `butai.toml`, and explaining a mistake with its line and a next step.

use std::ops::Range;

use toml::Spanned;
use toml::de::DeTable;

use super::{DEFAULT_ROOT, Patterns, Setting, globs};
use crate::{Error, ErrorKind, Result, encoding, paths};

/// The next step for a name that is none of `known`. A name that is like none may be a later release's.
pub(crate) fn unknown_name_hint(name: &str, known: &[&str]) -> String {
    let is_part = |known: &&&str| name.len() > 3 && (known.contains(name) || name.contains(**known));
    match butai_scene::closest(name, known).or_else(|| known.iter().find(is_part)) {
        Some(near) => format!("did you mean `{near}`?"),
        None if name.is_empty() => format!("use one of {}", known.join(", ")),
        None => format!("use one of {}; or update Butai, if a newer one knows `{name}`", known.join(", ")),
    }
}

/// The text of the file, for placing errors.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    name: &'static str,
    pub(super) text: &'a str,
}

impl<'a> Source<'a> {
    pub fn new(name: &'static str, text: &'a str) -> Self {
        Self { name, text }
    }

    pub fn parse(self) -> Result<DeTable<'a>> {
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let line = self.line_text(span.clone());
            if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
                return self.invalid(span, "the file holds conflict markers", "finish the merge");
            }
            match encoding::lookalike(line) {
                Some(cause) => self.invalid(span, cause, "type it again, with plain spaces and straight quotes"),
                None => self.invalid(span, error.message(), "mend the line; text goes in quotes, and paths use `/`"),
            }
        })
    }

    /// The line on which the span starts.
    pub(super) fn line_text(self, span: Range<usize>) -> &'a str {
        self.text.lines().nth(self.line(span) as usize - 1).unwrap_or_default().trim()
    }

    pub(super) fn line(self, span: Range<usize>) -> u32 {
        1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() as u32
    }

    pub fn place(self, error: Error, span: Range<usize>) -> Error {
        error.in_file(self.name, Some(self.line(span)))
    }

    pub fn invalid(self, span: Range<usize>, cause: impl Into<String>, hint: impl Into<String>) -> Error {
        self.place(Error::new(ErrorKind::Invalid, cause).with_hint(hint), span)
    }

    pub fn patterns(self, written: &[Spanned<String>]) -> Result<Patterns> {
        let hint = "use `*`, `**`, `?`, `[ab]` and `{a,b}`; `!` is not supported";
        for pattern in written {
            self.refuse_escapes(pattern)?;
            globs([pattern.get_ref()]).map_err(|error| self.invalid(pattern.span(), error.kind().to_string(), hint))?;
            if pattern.get_ref().starts_with('!') {
                return Err(self.invalid(pattern.span(), "a pattern cannot be negated", hint));
            }
        }
        Ok(Patterns(globs(written.iter().map(Spanned::get_ref)).unwrap_or_default()))
    }

    /// In double quotes, `Assets\temp` holds a tab, and would quietly fit nothing.
    fn refuse_escapes(self, path: &Spanned<String>) -> Result<()> {
        if !path.get_ref().contains(char::is_control) {
            return Ok(());
        }
        let cause = format!("in {}, a backslash starts an escape", self.text.get(path.span()).unwrap_or_default());
        Err(self.invalid(path.span(), cause, "write paths with `/`"))
    }

    /// A name of letters, digits, `-`, `_` and `others`, after any of `leaders` are dropped.
    pub(super) fn word(
        self,
        written: &Spanned<String>,
        what: &str,
        leaders: &[char],
        others: &[char],
    ) -> Result<String> {
        let word = written.get_ref().trim().trim_start_matches(leaders);
        if word.is_empty() || !word.chars().all(|c| c.is_alphanumeric() || "-_".contains(c) || others.contains(&c)) {
            let cause = format!("`{}` cannot be {what}", written.get_ref());
            return Err(self.invalid(written.span(), cause, "use letters, digits, `-` and `_`"));
        }
        Ok(word.into())
    }

    pub(super) fn roots(self, written: Setting<'_>) -> Result<Vec<String>> {
        let mut roots: Vec<String> = Vec::new();
        for root in &written.texts()? {
            self.refuse_escapes(root)?;
            let (typed, path) = (root.get_ref(), paths::tidy(root.get_ref()));
            if typed.starts_with(['/', '\\']) || typed.contains(':') || paths::below(&path, "..").is_some() {
                let hint = "give a path from the folder that holds this file";
                return Err(self.invalid(root.span(), format!("the root `{typed}` lies outside the project"), hint));
            }
            if roots.iter().any(|other| paths::below(&path, other).or(paths::below(other, &path)).is_some()) {
                let cause = format!("the root `{typed}` overlaps an earlier one");
                return Err(self.invalid(root.span(), cause, "keep only the outer one"));
            }
            roots.push(path);
        }
        if roots.is_empty() {
            return Err(written.invalid("there are no roots", format!("write [\"{DEFAULT_ROOT}\"]")));
        }
        Ok(roots)
    }
}
