//! The keys and scalars of one object.

use std::borrow::Cow;
use std::ops::Range;

use crate::RawObject;
use crate::document::parser::{Place, Syntax};
use crate::document::scalar;

/// Checks a whole object for UTF-8 once, which costs far less than checking each of its short texts.
#[derive(Clone, Copy)]
pub(super) struct Texts<'a> {
    file: &'a [u8],
    start: usize,
    /// Empty if the object is not UTF-8.
    checked: &'a str,
}

impl<'a> Texts<'a> {
    pub fn of(object: RawObject<'a>) -> Self {
        let checked = str::from_utf8(object.raw()).unwrap_or_default();
        Self { file: object.file_bytes(), start: object.span().start, checked }
    }

    #[inline]
    pub fn raw_key(&self, place: Place) -> &'a [u8] {
        &self.file[place.start as usize..place.key_end as usize]
    }

    #[inline(always)]
    pub fn key(&self, place: Place) -> Cow<'a, str> {
        let syntax = if matches!(self.raw_key(place), [b'\'' | b'"', ..]) { Syntax::Quoted } else { Syntax::Plain };
        self.scalar(syntax, place.start as usize..place.key_end as usize)
    }

    #[inline(always)]
    pub fn scalar(&self, syntax: Syntax, span: Range<usize>) -> Cow<'a, str> {
        match self.checked.get(span.start - self.start..span.end - self.start) {
            Some(text) if syntax == Syntax::Plain => text.into(),
            _ => self.decode(syntax, span),
        }
    }

    #[cold]
    fn decode(&self, syntax: Syntax, span: Range<usize>) -> Cow<'a, str> {
        scalar::decode(&self.file[span], syntax)
    }
}
