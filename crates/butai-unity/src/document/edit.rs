//! Editing by replacing spans, which leaves every other byte alone.

use std::ops::Range;

use super::emit::{Pen, WIDTH};
use super::parser::Syntax;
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

impl Field<'_> {
    /// The edit that makes this value the scalar `text`, quoted and folded as Unity would.
    pub fn set_text(self, text: &str) -> Splice {
        if self.text().as_deref() == Some(text) {
            return Splice::new(self.span(), self.raw());
        }
        self.replace(|pen| pen.scalar(text))
    }

    /// The edit that makes this value a reference. A long one wraps, unless the file keeps those on one line.
    pub fn set_reference(self, reference: FileRef) -> Splice {
        let object = self.tree.root().entry_span().start;
        let wraps = || wraps_references(self.tree.text, object).or_else(|| wraps_references(self.tree.text, 0));
        self.replace(|pen| {
            let wrapped = pen.reference(reference, true);
            if wrapped.contains('\n') && wraps() == Some(false) { pen.reference(reference, false) } else { wrapped }
        })
    }

    fn replace(self, write: impl FnOnce(Pen) -> String) -> Splice {
        let (text, entry) = (self.tree.text, self.entry());
        let flow = self.enclosing_flow();
        // The value may sit on a later line, or lack its space; then it is rewritten from the colon or dash.
        let after_sign = entry.key_end as usize + 1;
        let is_in_place = flow.is_some() || (!self.is_block() && text[after_sign..self.span().start] == *b" ");
        let (start, gap) = if is_in_place { (self.span().start, "") } else { (after_sign, " ") };
        let owner = flow.unwrap_or(self).entry().entry_start as usize;
        let pen = Pen {
            column: column(text, start) + gap.len(),
            indent: column(text, owner) + if flow.is_some() { 4 } else { 2 },
            newline: newline_near(text, start),
            in_flow: flow.is_some(),
            has_key: entry.has_key,
        };
        Splice::new(start..self.span().end, format!("{gap}{}", write(pen)))
    }

    /// The outermost bracketed value around this one.
    fn enclosing_flow(self) -> Option<Self> {
        let mut outer = self.tree.root();
        loop {
            if outer.at == self.at {
                return None;
            }
            if matches!(outer.entry().syntax, Syntax::FlowMap | Syntax::FlowList) {
                return Some(outer);
            }
            outer = outer.children().find(|child| child.entry().next > self.at)?;
        }
    }
}

fn column(text: &[u8], at: usize) -> usize {
    memchr::memrchr(b'\n', &text[..at]).map_or(at, |before| at - before - 1)
}

/// Whether the first reference after `from` that is long enough to wrap does so.
fn wraps_references(text: &[u8], from: usize) -> Option<bool> {
    memchr::memmem::find_iter(&text[from..], b"type: ").find_map(|offset| {
        let (before, at) = (text[..from + offset].trim_ascii_end(), from + offset);
        let guid = before.strip_suffix(b",")?.last_chunk::<38>()?;
        let is_wrapped = text[before.len()..at].contains(&b'\n');
        (guid.starts_with(b"guid: ") && (is_wrapped || column(text, before.len()) > WIDTH)).then_some(is_wrapped)
    })
}

/// The ending of the line at `at`, or of the one before if that has none.
fn newline_near(text: &[u8], at: usize) -> &'static str {
    let end = memchr::memchr(b'\n', &text[at..]).map(|offset| at + offset).or_else(|| memchr::memrchr(b'\n', text));
    if end.is_some_and(|end| text[..end].ends_with(b"\r")) { "\r\n" } else { "\n" }
}

impl Document {
    /// The line ending that new lines should have: that of the first line.
    pub fn newline(&self) -> &'static str {
        newline_near(&self.bytes, 0)
    }

    /// Makes all the edits or none, and returns the edits that undo them byte for byte.
    ///
    /// Spans refer to the document as it is now. Insertions at one place keep their order. It fails if spans
    /// overlap or if an edited object no longer parses.
    pub fn apply(&mut self, edits: impl IntoIterator<Item = Splice>) -> Result<Vec<Splice>, ReadError> {
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        if let Some(undo) = self.apply_in_place(&edits) {
            return Ok(undo);
        }
        let (bytes, undo) = spliced(&self.bytes, 0, &edits)
            .map_err(|at| ReadError::syntax(self.line_at(at), "two edits overlap, or one lies outside the file"))?;
        let edited = Document::parse_with(bytes, self.limits)?;
        for object in edited.objects() {
            let first = undo.partition_point(|edit| edit.span.end < object.span().start);
            if undo.get(first).is_some_and(|edit| edit.span.start <= object.span().end) {
                object.feed(&mut ())?;
            }
        }
        *self = edited;
        Ok(undo)
    }

    /// Sound edits within the body of one object need no new search for the others.
    fn apply_in_place(&mut self, edits: &[Splice]) -> Option<Vec<Splice>> {
        let first = edits.first().filter(|_| self.format == Format::Objects)?.span.start;
        let at = self.headers.partition_point(|header| header.body as usize <= first).checked_sub(1)?;
        let (old, span) = (self.headers[at], RawObject { document: self, at }.span());
        let (text, undo) = spliced(&self.bytes[..span.end], span.start, edits).ok()?;
        self.limits.check_size((self.bytes.len() - span.len() + text.len()) as u64).ok()?;
        let alone = Document::parse_with(text, self.limits).ok()?;
        let is_whole = matches!(alone.headers[..], [only] if only.body == old.body - old.start)
            && (alone.bytes.ends_with(b"\n") || span.end == self.bytes.len());
        if !is_whole || alone.validate().is_err() {
            return None;
        }
        if let Some(next) = self.headers.get(at + 1) {
            let breaks = memchr::memchr_iter(b'\n', &alone.bytes).count() as u32;
            let lines = (old.line + breaks).wrapping_sub(next.line);
            let bytes = (alone.bytes.len() as u32).wrapping_sub(span.len() as u32);
            for header in &mut self.headers[at + 1..] {
                (header.start, header.body) = (header.start.wrapping_add(bytes), header.body.wrapping_add(bytes));
                header.line = header.line.wrapping_add(lines);
            }
        }
        self.bytes.splice(span, alone.bytes);
        Some(undo)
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
