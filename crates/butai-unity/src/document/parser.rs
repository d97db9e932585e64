//! The grammar of one object: Unity's subset of YAML, with its departures from the standard.
//!
//! There are no comments, ` #` is content, keys repeat or are empty, a list sits at its key's indent, and a
//! quoted text may close in column 0. The parser only finds spans and hands them to a [`Sink`].

use std::ops::Range;

use memchr::memchr2;
use wide::u8x16;

use super::FileRef;
use crate::ReadError;

/// How a value is written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Syntax {
    /// Bare text on one line, or nothing.
    Plain,
    /// Bare text over several lines.
    Folded,
    Quoted,
    BlockMap,
    BlockList,
    FlowMap,
    FlowList,
}

/// Where a value's entry begins: at its key, or at the dash of a list item.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub start: u32,
    /// The end of the key, quotes included.
    pub key_end: u32,
    pub has_key: bool,
    pub line: u32,
}

/// Receives the values of an object in document order.
pub(crate) trait Sink {
    /// Whether references go to [`reference`](Self::reference) whole, rather than as maps.
    const REFERENCES: bool = false;

    fn scalar(&mut self, place: Place, syntax: Syntax, span: Range<usize>);
    fn open(&mut self, place: Place, syntax: Syntax, start: usize);
    fn close(&mut self, end: usize);
    fn reference(&mut self, _place: Place, _reference: FileRef) {}
}

/// Checks the syntax and keeps nothing.
impl Sink for () {
    fn scalar(&mut self, _: Place, _: Syntax, _: Range<usize>) {}
    fn open(&mut self, _: Place, _: Syntax, _: usize) {}
    fn close(&mut self, _: usize) {}
}

type Parsed<T = ()> = Result<T, ReadError>;

/// The indent after the last line, which closes everything.
const END: isize = -1;

/// Parses the single map of a meta, from `start` to the end of `text`.
pub(crate) fn parse_meta(text: &[u8], start: usize, depth: usize, sink: &mut impl Sink) -> Parsed {
    let mut parser = Parser::new(text, start, 1, depth, sink);
    parser.map(Place { start: start as u32, key_end: start as u32, has_key: false, line: parser.line })?;
    parser.finish()
}

/// Parses a class name and the map under it, from `start` on `line` to the end of `text`.
pub(crate) fn parse_object(text: &[u8], start: usize, line: u32, depth: usize, sink: &mut impl Sink) -> Parsed {
    let mut parser = Parser::new(text, start, line, depth, sink);
    let no_class = || ReadError::syntax(line, "expected a class name such as `GameObject:` under the header");
    let colon = parser.colon(parser.at).filter(|_| parser.indent == 0).ok_or_else(no_class)?;
    let place = Place { start: parser.at as u32, key_end: colon as u32, has_key: true, line: parser.line };
    let rest = parser.skip_blanks(colon + 1);
    if parser.byte(rest) == b'{' {
        parser.inline(place, rest, 0)?;
    } else if parser.byte(rest) == b'\n' {
        parser.end = colon + 1;
        parser.leave_line(rest);
        if parser.indent > 0 {
            parser.map(place)?;
        } else {
            parser.open(place, Syntax::BlockMap, colon + 1)?;
            parser.close(colon + 1);
        }
    } else {
        return Err(no_class());
    }
    parser.finish()
}

struct Parser<'a, S> {
    text: &'a [u8],
    sink: &'a mut S,
    /// The first byte of the next thing to read, and its column and line.
    at: usize,
    indent: isize,
    line: u32,
    /// The end of the last value read.
    end: usize,
    /// How many more levels may open, out of `depth`.
    room: usize,
    depth: usize,
}

impl<'a, S: Sink> Parser<'a, S> {
    fn new(text: &'a [u8], start: usize, line: u32, depth: usize, sink: &'a mut S) -> Self {
        // The map of an object's fields is not a level of any value.
        let room = depth.saturating_add(1);
        let mut parser = Parser { text, sink, at: start, indent: END, line, end: start, room, depth };
        parser.seek(start);
        parser
    }

    fn finish(&self) -> Parsed {
        if self.indent == END { Ok(()) } else { Err(self.misplaced()) }
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(b'\n')
    }

    /// The first of `stops` from `at` on, or else the end. Most runs are too short to be worth a call to `memchr`.
    #[inline(always)]
    fn find<const N: usize>(&self, mut at: usize, stops: &[u8; N]) -> usize {
        while let Some(block) = self.text[at..].first_chunk::<16>() {
            let block = u8x16::from(*block);
            let hits = stops.iter().fold(u8x16::splat(0), |hits, &stop| hits | block.simd_eq(u8x16::splat(stop)));
            match hits.to_bitmask() {
                0 => at += 16,
                hits => return at + hits.trailing_zeros() as usize,
            }
        }
        at + self.text[at..].iter().take_while(|byte| !stops.contains(byte)).count()
    }

    #[inline]
    fn line_end(&self, from: usize) -> usize {
        self.find(from, b"\n")
    }

    #[inline]
    fn skip_blanks(&self, mut at: usize) -> usize {
        while matches!(self.byte(at), b' ' | b'\t' | b'\r') {
            at += 1;
        }
        at
    }

    #[inline]
    fn trim_end(&self, start: usize, mut end: usize) -> usize {
        while end > start && matches!(self.text[end - 1], b' ' | b'\t' | b'\r' | b'\n') {
            end -= 1;
        }
        end
    }

    /// Moves to the first line with content, from the line that starts at `start`.
    #[inline]
    fn seek(&mut self, mut start: usize) {
        while start < self.text.len() {
            let at = start + self.text[start..].iter().take_while(|&&byte| byte == b' ').count();
            let content = self.skip_blanks(at);
            if self.byte(content) != b'\n' {
                (self.at, self.indent) = (at, (at - start) as isize);
                return;
            }
            self.line += 1;
            start = content + 1;
        }
        (self.at, self.indent) = (self.text.len(), END);
    }

    #[inline]
    fn leave_line(&mut self, line_end: usize) {
        self.line += 1;
        self.seek(line_end + 1);
    }

    #[inline]
    fn is_dash(&self, at: usize) -> bool {
        self.byte(at) == b'-' && self.byte(at + 1).is_ascii_whitespace()
    }

    #[cold]
    fn misplaced(&self) -> ReadError {
        ReadError::syntax(self.line, "the indent of this line fits nothing above it")
    }

    #[inline]
    fn open(&mut self, place: Place, syntax: Syntax, start: usize) -> Parsed {
        let Some(room) = self.room.checked_sub(1) else {
            return Err(ReadError::limit(Some(self.line), "value-depth", "values nest too deeply", self.depth));
        };
        self.room = room;
        self.sink.open(place, syntax, start);
        Ok(())
    }

    #[inline]
    fn close(&mut self, end: usize) {
        self.room += 1;
        self.sink.close(end);
    }

    /// The colon that ends the key at `at`, if a key stands there.
    #[inline]
    fn colon(&self, mut at: usize) -> Option<usize> {
        match self.byte(at) {
            b'{' | b'[' => None,
            b'\'' | b'"' => {
                let end = self.closing_quote(at)?;
                let is_key = self.byte(end) == b':' && self.byte(end + 1).is_ascii_whitespace();
                (is_key && !self.text[at..end].contains(&b'\n')).then_some(end)
            }
            _ => loop {
                at = self.find(at, b":\n");
                if self.byte(at) == b'\n' {
                    return None;
                }
                if self.byte(at + 1).is_ascii_whitespace() {
                    return Some(at);
                }
                at += 1;
            },
        }
    }

    fn map(&mut self, place: Place) -> Parsed {
        let indent = self.indent;
        self.open(place, Syntax::BlockMap, self.at)?;
        while self.indent == indent && indent != END {
            if self.byte(self.at) == b'\t' {
                return Err(ReadError::syntax(self.line, "this line is indented with a tab, not with spaces"));
            }
            if self.is_dash(self.at) {
                return Err(self.misplaced());
            }
            let colon = self.colon(self.at).ok_or_else(|| ReadError::syntax(self.line, "expected `key: value`"))?;
            let place = Place { start: self.at as u32, key_end: colon as u32, has_key: true, line: self.line };
            self.value(place, colon + 1, indent)?;
        }
        self.close(self.end);
        if self.indent > indent { Err(self.misplaced()) } else { Ok(()) }
    }

    fn list(&mut self, place: Place) -> Parsed {
        let indent = self.indent;
        self.open(place, Syntax::BlockList, self.at)?;
        while self.indent == indent && self.is_dash(self.at) {
            let dash = self.at;
            let place = Place { start: dash as u32, key_end: dash as u32, has_key: false, line: self.line };
            let content = self.skip_blanks(dash + 1);
            let is_list = self.is_dash(content);
            if is_list || self.colon(content).is_some() {
                (self.at, self.indent) = (content, indent + (content - dash) as isize);
                if is_list { self.list(place)? } else { self.map(place)? }
            } else {
                self.value(place, dash + 1, indent)?;
            }
        }
        self.close(self.end);
        if self.indent > indent { Err(self.misplaced()) } else { Ok(()) }
    }

    /// Reads what follows a colon or dash whose line has `indent`.
    #[inline]
    fn value(&mut self, place: Place, from: usize, indent: isize) -> Parsed {
        let start = self.skip_blanks(from);
        if self.byte(start) != b'\n' {
            return self.inline(place, start, indent);
        }
        self.leave_line(start);
        if self.indent >= indent + isize::from(!place.has_key) && self.is_dash(self.at) {
            self.list(place)
        } else if self.indent <= indent {
            self.end = from + usize::from(self.byte(from) == b' ');
            self.sink.scalar(place, Syntax::Plain, self.end..self.end);
            Ok(())
        } else if self.colon(self.at).is_some() {
            self.map(place)
        } else {
            self.inline(place, self.at, indent)
        }
    }

    #[inline]
    fn inline(&mut self, place: Place, start: usize, indent: isize) -> Parsed {
        if !matches!(self.text[start], b'{' | b'[' | b'\'' | b'"') {
            return self.plain(place, start, indent);
        }
        self.end = self.flow(place, start)?;
        let rest = self.skip_blanks(self.end);
        if self.byte(rest) != b'\n' {
            return Err(ReadError::syntax(self.line, "text follows a closing quote or bracket"));
        }
        self.leave_line(rest);
        Ok(())
    }

    #[inline]
    fn plain(&mut self, place: Place, start: usize, indent: isize) -> Parsed {
        let (mut syntax, mut line_end) = (Syntax::Plain, self.line_end(start));
        self.leave_line(line_end);
        while self.indent > indent {
            // Unity quotes any text that holds `: `, so this is a key that has slipped.
            if !matches!(self.text[self.at], b'\'' | b'"') && self.colon(self.at).is_some() {
                return Err(self.misplaced());
            }
            (syntax, line_end) = (Syntax::Folded, self.line_end(self.at));
            self.leave_line(line_end);
        }
        self.end = self.trim_end(start, line_end);
        self.sink.scalar(place, syntax, start..self.end);
        Ok(())
    }

    /// The offset after the quote that closes the text opening at `start`.
    fn closing_quote(&self, start: usize) -> Option<usize> {
        let quote = self.text[start];
        let mut at = start + 1;
        loop {
            at += memchr2(quote, if quote == b'"' { b'\\' } else { quote }, self.text.get(at..)?)?;
            if self.text[at] == quote && (quote == b'"' || self.byte(at + 1) != quote) {
                return Some(at + 1);
            }
            at += 2;
        }
    }

    fn count_lines(&mut self, span: Range<usize>) {
        self.line += memchr::memchr_iter(b'\n', &self.text[span]).count() as u32;
    }

    /// Skips space and line breaks inside brackets.
    #[inline]
    fn skip_space(&mut self, mut at: usize) -> usize {
        while let Some(&byte @ (b' ' | b'\t' | b'\r' | b'\n')) = self.text.get(at) {
            self.line += u32::from(byte == b'\n');
            at += 1;
        }
        at
    }

    /// Reads a quoted or bracketed value, or a bare one inside brackets, and returns its end.
    #[inline(always)]
    fn flow(&mut self, place: Place, start: usize) -> Parsed<usize> {
        match self.byte(start) {
            b'{' | b'[' => self.bracketed(place, start),
            b'\'' | b'"' => self.quoted(place, start),
            _ => {
                let (mut stop, mut syntax) = (start, Syntax::Plain);
                loop {
                    stop = self.find(stop, b",}]:\n");
                    match self.text.get(stop) {
                        Some(b'\n') => (self.line, syntax) = (self.line + 1, Syntax::Folded),
                        // Another key can only mean that a comma or the closing bracket is missing.
                        Some(b':') if !self.byte(stop + 1).is_ascii_whitespace() => {}
                        _ => break,
                    }
                    stop += 1;
                }
                self.sink.scalar(place, syntax, start..self.trim_end(start, stop));
                Ok(stop)
            }
        }
    }

    fn quoted(&mut self, place: Place, start: usize) -> Parsed<usize> {
        let unclosed = || ReadError::syntax(self.line, "a quote opens here and never closes");
        let end = self.closing_quote(start).ok_or_else(unclosed)?;
        self.sink.scalar(place, Syntax::Quoted, start..end);
        self.count_lines(start..end);
        Ok(end)
    }

    fn bracketed(&mut self, place: Place, start: usize) -> Parsed<usize> {
        let is_map = self.text[start] == b'{';
        if S::REFERENCES
            && let Some((reference, length, lines)) = FileRef::scan(&self.text[start..])
        {
            self.sink.reference(place, reference);
            self.line += lines;
            return Ok(start + length);
        }
        let (closer, first_line) = (if is_map { b'}' } else { b']' }, self.line);
        let unclosed = || ReadError::syntax(first_line, format!("expected `,` or `{}`", char::from(closer)));
        self.open(place, if is_map { Syntax::FlowMap } else { Syntax::FlowList }, start)?;
        let mut at = self.skip_space(start + 1);
        while self.byte(at) != closer {
            let mut place = Place { start: at as u32, key_end: at as u32, has_key: is_map, line: self.line };
            if is_map {
                let colon = self.flow_colon(at).ok_or_else(unclosed)?;
                place.key_end = colon as u32;
                at = self.skip_space(colon + 1);
            }
            let end = self.flow(place, at)?;
            at = self.skip_space(end);
            match self.byte(at) {
                b',' => at = self.skip_space(at + 1),
                byte if byte == closer => {}
                _ => return Err(unclosed()),
            }
        }
        self.close(at + 1);
        Ok(at + 1)
    }

    #[inline]
    fn flow_colon(&self, start: usize) -> Option<usize> {
        let mut at = if matches!(self.byte(start), b'\'' | b'"') { self.closing_quote(start)? } else { start };
        while !matches!(self.byte(at), b':' | b',' | b'}' | b'\n') {
            at += 1;
        }
        (self.byte(at) == b':').then_some(at)
    }
}
