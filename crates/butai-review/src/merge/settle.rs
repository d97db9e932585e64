//! Picking up a file that holds conflict markers.
//!
//! Taking ours everywhere, and theirs everywhere, gives two files that differ only in what is still open.
//! Merging those again finds the same conflicts by name, and keeps whatever was edited by hand since.

use butai_project::{Error, ErrorKind, Result};
use butai_scene::ObjectId;
use butai_unity::Document;

use super::conflict::{Conflict, ConflictKind, Referee};
use super::markers::{self, Hunk};
use super::{Merged, Options, Side, Versions};

/// A file with conflict markers, whether Butai or git wrote them.
pub struct Conflicted {
    path: String,
    text: Vec<u8>,
    hunks: Vec<Hunk>,
    /// The three files, if they can be merged by object.
    files: Option<Versions<Vec<u8>>>,
}

impl Conflicted {
    /// Reads the markers in `text`, the content of `path`. Without a `base` from the caller or from markers in
    /// git's `diff3` style, each marked place is one conflict, known only by its line.
    pub fn read(path: &str, text: Vec<u8>, base: Option<Vec<u8>>) -> Result<Self> {
        let hunks = markers::read(&text).map_err(|line| {
            Error::new(ErrorKind::Invalid, "this conflict marker has lost its partners")
                .in_file(path, Some(line))
                .with_hint("mend the markers, or start again with `git checkout --merge FILE`")
        })?;
        let marked_base = || {
            hunks
                .iter()
                .all(|hunk| hunk.base.is_some())
                .then(|| markers::extract(&text, &hunks, |hunk| hunk.base.clone().unwrap_or(0..0)))
        };
        let [ours, theirs] = Side::BOTH.map(|side| markers::extract(&text, &hunks, |hunk| hunk.side(side)));
        let files = base.or_else(marked_base).map(|base| Versions { base, ours, theirs });
        let is_readable = |file: &[u8]| Document::parse(file).is_ok_and(|file| file.validate().is_ok());
        let files =
            files.filter(|files| !hunks.is_empty() && files.as_ref().all().into_iter().all(|file| is_readable(file)));
        Ok(Self { path: path.into(), text, hunks, files })
    }

    /// Whether the text holds any markers.
    pub fn has_markers(&self) -> bool {
        !self.hunks.is_empty()
    }

    /// The file with the choices of `options` made, and the conflicts that are left. It fails if choices that
    /// were made line by line would damage the file.
    pub fn settle(&self, options: &Options<'_>) -> Result<Merged> {
        if let Some(files) = &self.files {
            return Ok(super::merge(files.as_ref().map(Vec::as_slice), options));
        }
        let mut referee = Referee::new(&options.choices, Side::Ours);
        let bytes = markers::extract(&self.text, &self.hunks, |hunk| {
            let open = referee.open.len();
            let brief = |part: std::ops::Range<usize>| crate::values::brief_text(&self.text[part]);
            let values = hunk.parts().map(|part| part.filter(|part| !part.is_empty()).map(brief));
            let side =
                referee.ask(Conflict::new(ConflictKind::Value, ObjectId(0), format!("line {}", hunk.line), values));
            if referee.open.len() > open { hunk.span.clone() } else { hunk.side(side) }
        });
        if referee.open.is_empty() {
            self.check(&bytes)?;
        }
        Ok(Merged { bytes, conflicts: referee.open })
    }

    /// Refuses a mixture that has damage which neither side has alone.
    fn check(&self, result: &[u8]) -> Result<()> {
        let sides =
            Side::BOTH.map(|side| Document::parse(markers::extract(&self.text, &self.hunks, |hunk| hunk.side(side))));
        let [Ok(ours), Ok(theirs)] = &sides else { return Ok(()) };
        if ours.validate().is_err() || theirs.validate().is_err() {
            return Ok(());
        }
        let faults = Document::parse(result).and_then(|result| crate::damage::new_faults(&result, &[ours, theirs]));
        match faults.map_or_else(|error| Some(error.to_string()), |faults| faults.first().map(ToString::to_string)) {
            Some(fault) => Err(Error::new(ErrorKind::Refused, format!("with these choices, {fault}"))
                .in_file(&self.path, None)
                .with_hint("take the same side for the places that belong together")),
            None => Ok(()),
        }
    }
}
