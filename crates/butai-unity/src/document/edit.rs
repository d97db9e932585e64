//! Editing by replacing spans, which leaves every other byte alone.

use std::ops::Range;

use super::emit::Emitter;
use super::layout::{Fragment, newline_of};
use super::split::Header;
use super::value::Value;
use super::{Document, Field, FileRef, Format, RawObject};
use crate::ReadError;

/// New bytes for one span of a file.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Splice {
    span: Range<usize>,
    bytes: Vec<u8>,
}

impl Splice {
    /// Replaces `span` with `bytes`. An empty span inserts.
    pub fn new(span: Range<usize>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { span, bytes: bytes.into() }
    }
}

impl<'a> Field<'a> {
    /// The edit that makes this value the scalar `text`, quoted and folded as Unity would.
    pub fn set_text(self, text: &str) -> Splice {
        if self.text().as_deref() == Some(text) {
            return Splice::new(self.span(), self.raw());
        }
        self.set(text)
    }

    /// Like [`set_text`](Self::set_text), but a text in single quotes stays so.
    #[doc(hidden)]
    pub fn respell(self, text: &str) -> Splice {
        if self.raw().starts_with(b"'") { self.set(Value::Quoted(text.into())) } else { self.set_text(text) }
    }

    /// The edit that gives this entry another key, which must need no quotes unless it is not ASCII.
    #[doc(hidden)]
    pub fn set_key(self, key: &str) -> Splice {
        let span = self.entry_span().start..self.entry().key_end as usize;
        let mut emitter = Emitter::at(self, span.start);
        emitter.entry(Some(key), &Value::EMPTY_LIST);
        let entry = emitter.finish();
        Splice::new(span, &entry[..entry.len() - ": []".len()])
    }

    /// The edit that makes this value a reference. A long one wraps, unless the file keeps those on one line.
    pub fn set_reference(self, reference: FileRef) -> Splice {
        self.set(reference)
    }

    /// The edit that replaces this value, whatever shape the two have.
    #[doc(hidden)]
    pub fn set<'v>(self, value: impl Into<Value<'v>>) -> Splice {
        let (value, text, entry) = (value.into(), self.tree.text, self.entry());
        if let Some(flow) = self.enclosing_flow() {
            let mut emitter = Emitter::at(self, self.span().start);
            emitter.flow(&value, flow.column() + 4, entry.has_key);
            return Splice::new(self.span(), emitter.finish());
        }
        if let Some(source) = value.verbatim(self.key().as_deref()).filter(|source| source.column() == self.column()) {
            return Splice::new(self.entry_span(), source.fragment_for(text).text);
        }
        if self.is_meta_root() {
            let mut emitter = Emitter::at(self, self.span().start);
            emitter.meta(&value);
            return Splice::new(self.span(), emitter.finish());
        }
        // The value may sit on a later line, or lack its space, so it is written from the colon or dash.
        let after_sign = entry.key_end as usize + 1;
        let mut emitter = Emitter::at(self, after_sign);
        emitter.after_sign(&value, self.column(), entry.has_key);
        let bytes = emitter.finish();
        let kept = usize::from(bytes.starts_with(b" ") && text[after_sign..self.span().start].starts_with(b" "));
        Splice::new(after_sign + kept..self.span().end, &bytes[kept..])
    }

    /// Whether this is the whole of a meta, which has neither a key nor a dash.
    pub(super) fn is_meta_root(self) -> bool {
        self.at == 0 && !self.entry().has_key
    }

    /// The outermost bracketed value around this one.
    fn enclosing_flow(self) -> Option<Self> {
        let before = self.entry().in_flow.then(|| &self.tree.entries[..self.at as usize])?;
        let at = before.iter().rposition(|entry| !entry.in_flow)?;
        Some(Field { tree: self.tree, at: at as u32 })
    }

    /// This entry with `edits` made, which must lie within it and not overlap.
    #[doc(hidden)]
    pub fn edited(self, edits: impl IntoIterator<Item = Splice>) -> Option<Fragment<'a>> {
        let span = self.entry_span();
        let (bytes, _) = spliced(&self.tree.text[..span.end], span.start, &sorted(edits)).ok()?;
        Some(Fragment::new(bytes, self.column()))
    }
}

fn sorted(edits: impl IntoIterator<Item = Splice>) -> Vec<Splice> {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    edits
}

impl Document {
    /// The line ending that new lines should have: that of the first line.
    pub fn newline(&self) -> &'static str {
        newline_of(&self.bytes)
    }

    /// Makes all the edits or none, and returns the edits that undo them byte for byte.
    ///
    /// Spans refer to the document as it is now. Insertions at one place keep their order. It fails if spans
    /// overlap or if an edited object no longer parses.
    pub fn apply(&mut self, edits: impl IntoIterator<Item = Splice>) -> Result<Vec<Splice>, ReadError> {
        let edits = sorted(edits);
        if let Some(Revision { at, span, text, undo }) = self.revision(&edits) {
            shift_headers(&mut self.headers, at, &span, &text);
            self.bytes.splice(span, text);
            return Ok(undo);
        }
        let undo;
        (*self, undo) = self.rebuilt(&edits)?;
        Ok(undo)
    }

    /// The document that [`apply`](Self::apply) would make of this, which stays as it is.
    #[doc(hidden)]
    pub fn edited(&self, edits: impl IntoIterator<Item = Splice>) -> Result<Self, ReadError> {
        let edits = sorted(edits);
        let Some(Revision { at, span, text, .. }) = self.revision(&edits) else { return Ok(self.rebuilt(&edits)?.0) };
        let (bytes, mut headers) =
            ([&self.bytes[..span.start], &text, &self.bytes[span.end..]].concat(), self.headers.clone());
        shift_headers(&mut headers, at, &span, &text);
        Ok(Self { bytes, headers, by_id: self.by_id.clone(), ..*self })
    }

    fn rebuilt(&self, edits: &[Splice]) -> Result<(Self, Vec<Splice>), ReadError> {
        let (bytes, undo) = spliced(&self.bytes, 0, edits)
            .map_err(|at| ReadError::syntax(self.line_at(at), "two edits overlap, or one lies outside the file"))?;
        let edited = Document::parse_with(bytes, self.limits)?;
        for object in edited.objects() {
            let first = undo.partition_point(|edit| edit.span.end < object.span().start);
            if undo.get(first).is_some_and(|edit| edit.span.start <= object.span().end) {
                object.feed(&mut ())?;
            }
        }
        Ok((edited, undo))
    }

    /// Sound edits within the body of one object need no new search for the others.
    fn revision(&self, edits: &[Splice]) -> Option<Revision> {
        let first = edits.first().filter(|_| self.format == Format::Objects)?.span.start;
        let at = self.headers.partition_point(|header| header.body as usize <= first).checked_sub(1)?;
        let (old, span) = (self.headers[at], RawObject { document: self, at }.span());
        let (text, undo) = spliced(&self.bytes[..span.end], span.start, edits).ok()?;
        self.limits.check_size((self.bytes.len() - span.len() + text.len()) as u64).ok()?;
        let alone = Document::parse_with(text, self.limits).ok()?;
        let is_whole = matches!(alone.headers[..], [only] if only.body == old.body - old.start)
            && (alone.bytes.ends_with(b"\n") || span.end == self.bytes.len());
        (is_whole && alone.validate().is_ok()).then_some(Revision { at, span, text: alone.bytes, undo })
    }
}

/// The new text of the object at a position.
struct Revision {
    at: usize,
    span: Range<usize>,
    text: Vec<u8>,
    undo: Vec<Splice>,
}

/// Moves the headers after the one `at`, whose object had this `span` and is to be `text`.
fn shift_headers(headers: &mut [Header], at: usize, span: &Range<usize>, text: &[u8]) {
    let Some(next) = headers.get(at + 1) else { return };
    let lines = (headers[at].line + memchr::memchr_iter(b'\n', text).count() as u32).wrapping_sub(next.line);
    let bytes = (text.len() as u32).wrapping_sub(span.len() as u32);
    for header in &mut headers[at + 1..] {
        (header.start, header.body) = (header.start.wrapping_add(bytes), header.body.wrapping_add(bytes));
        header.line = header.line.wrapping_add(lines);
    }
}

/// `text` from `start` on with the sorted `edits` made, and the edits that undo them. The error is where they fail.
fn spliced(text: &[u8], start: usize, edits: &[Splice]) -> Result<(Vec<u8>, Vec<Splice>), usize> {
    let (mut bytes, mut undo, mut copied) = (Vec::with_capacity(text.len() - start + 256), Vec::new(), start);
    for edit in edits {
        let (kept, old) = text.get(copied..edit.span.start).zip(text.get(edit.span.clone())).ok_or(copied)?;
        bytes.extend_from_slice(kept);
        undo.push(Splice::new(start + bytes.len()..start + bytes.len() + edit.bytes.len(), old));
        bytes.extend_from_slice(&edit.bytes);
        copied = edit.span.end;
    }
    bytes.extend_from_slice(&text[copied..]);
    Ok((bytes, undo))
}
