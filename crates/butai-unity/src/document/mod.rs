//! A file as it is written: its bytes, and spans into them.
//!
//! `split`, `parser` and `tree` read. An operation changes nothing itself and gives a [`Splice`]: `edit` replaces a
//! value, `entries` changes what a list or map holds, and `objects` adds and removes objects. All new text comes from
//! `emit`, and all copied text through `layout`.

pub(crate) mod classify;
mod compare;
mod edit;
mod emit;
mod entries;
pub(crate) mod file_ref;
pub(crate) mod layout;
pub(crate) mod objects;
pub(crate) mod parser;
mod quote;
pub(crate) mod scalar;
pub(crate) mod split;
mod tree;
pub(crate) mod value;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use butai_scene::ObjectId;
pub use classify::{Format, classify};
pub use compare::ObjectChange;
pub use edit::Splice;
pub use file_ref::FileRef;
use foldhash::HashMap;
use split::Header;
use tree::Tape;
pub use tree::{Field, FieldKind, Tree};

use crate::{Limits, ReadError};

/// A Unity text file or meta. It keeps the original bytes, so writing it back loses nothing.
///
/// Opening one only finds its objects; each is parsed when asked for.
///
/// ```
/// # use butai_scene::ObjectId;
/// # use butai_unity::Document;
/// let text = "--- !u!54 &7\nRigidbody:\n  m_Mass: 1\n  m_Drag: .5\n";
/// let mut document = Document::parse(text)?;
///
/// let body = document.object(ObjectId(7)).unwrap().parse()?;
/// let edit = body.get("m_Mass").unwrap().set_text("5");
/// let undo = document.apply([edit])?;
/// assert_eq!(document.bytes(), text.replace("Mass: 1", "Mass: 5").as_bytes());
///
/// document.apply(undo)?;
/// assert_eq!(document.bytes(), text.as_bytes());
/// # Ok::<(), butai_unity::ReadError>(())
/// ```
pub struct Document {
    bytes: Vec<u8>,
    format: Format,
    headers: Vec<Header>,
    by_id: OnceLock<Arc<HashMap<ObjectId, u32>>>,
    limits: Limits,
}

/// One object of a [`Document`], not yet parsed. A meta is a single object without an id.
#[derive(Clone, Copy)]
pub struct RawObject<'a> {
    document: &'a Document,
    at: usize,
}

impl Document {
    /// Classifies `bytes` and splits them into objects, under the default limits.
    pub fn parse(bytes: impl Into<Vec<u8>>) -> Result<Self, ReadError> {
        Self::parse_with(bytes, Limits::default())
    }

    /// Like [`parse`](Self::parse), under other limits.
    pub fn parse_with(bytes: impl Into<Vec<u8>>, limits: Limits) -> Result<Self, ReadError> {
        let bytes = bytes.into();
        let format = classify(&bytes)?;
        limits.check_size(bytes.len() as u64)?;
        let headers = split::split(&bytes, format)?;
        Ok(Self { bytes, format, headers, by_id: OnceLock::new(), limits })
    }

    /// The file's content.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The file's content, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Whether this is a file of objects or a meta.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The objects in file order, those with a repeated id included.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = RawObject<'_>> + DoubleEndedIterator + Clone {
        (0..self.headers.len()).map(|at| RawObject { document: self, at })
    }

    /// The first object with this id.
    pub fn object(&self, id: ObjectId) -> Option<RawObject<'_>> {
        let table = || Arc::new(self.objects().rev().map(|object| (object.id(), object.at as u32)).collect());
        let by_id = self.by_id.get_or_init(table);
        by_id.get(&id).map(|&at| RawObject { document: self, at: at as usize })
    }

    /// Parses every object and keeps nothing: the first error in the file, if it has one.
    pub fn validate(&self) -> Result<(), ReadError> {
        self.objects().try_for_each(|object| object.feed(&mut ()))
    }

    /// The line, from 1, that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> u32 {
        let offset = offset.min(self.bytes.len());
        let before = &self.headers[..self.headers.partition_point(|header| header.start as usize <= offset)];
        let (start, line) = before.last().map_or((0, 1), |header| (header.start as usize, header.line));
        line + memchr::memchr_iter(b'\n', &self.bytes[start..offset]).count() as u32
    }
}

impl Clone for Document {
    fn clone(&self) -> Self {
        // A copy is made to be edited, and growing it by a few lines should not copy it again.
        let mut bytes = Vec::with_capacity(self.bytes.len() + self.bytes.len() / 256);
        bytes.extend_from_slice(&self.bytes);
        Self { bytes, headers: self.headers.clone(), by_id: self.by_id.clone(), ..*self }
    }
}

impl std::fmt::Debug for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Document({} objects, {} bytes)", self.headers.len(), self.bytes.len())
    }
}

impl<'a> RawObject<'a> {
    fn header(self) -> &'a Header {
        &self.document.headers[self.at]
    }

    /// The fileID; 0 in a meta.
    pub fn id(self) -> ObjectId {
        self.header().id
    }

    /// Unity's number for the class; 0 in a meta.
    pub fn class_id(self) -> u32 {
        self.header().class_id
    }

    /// The class name, such as `Transform`; empty in a meta.
    pub fn class(self) -> Cow<'a, str> {
        let body = &self.document.bytes[self.header().body as usize..self.span().end];
        let name = body.trim_ascii_start().split(|byte| matches!(byte, b':' | b'\n')).next();
        name.filter(|_| self.document.format == Format::Objects).map_or("".into(), scalar::lossy)
    }

    /// Whether this is only a stub that stands for an object of a prefab instance.
    pub fn is_stripped(self) -> bool {
        self.header().stripped
    }

    /// The line of the header, from 1.
    pub fn line(self) -> u32 {
        self.header().line
    }

    /// The position among the file's objects.
    pub fn position(self) -> usize {
        self.at
    }

    /// The bytes within the file, from the header up to the next one.
    pub fn span(self) -> Range<usize> {
        let next = self.document.headers.get(self.at + 1);
        self.header().start as usize..next.map_or(self.document.bytes.len(), |next| next.start as usize)
    }

    /// The object exactly as it is written, header included.
    pub fn raw(self) -> &'a [u8] {
        &self.document.bytes[self.span()]
    }

    /// Parses the object's values.
    pub fn parse(self) -> Result<Tree<'a>, ReadError> {
        let mut tape = Tape::default();
        // Real files have a value for every 20 bytes or so, but a blob is one long value.
        tape.entries.reserve((self.span().len() / 16).min(1 << 16));
        self.feed(&mut tape)?;
        Ok(Tree { text: &self.document.bytes, entries: tape.entries })
    }

    pub(crate) fn feed(self, sink: &mut impl parser::Sink) -> Result<(), ReadError> {
        let (document, header) = (self.document, self.header());
        let text = &document.bytes[..self.span().end];
        let (start, depth) = (header.body as usize, document.limits.value_depth);
        match document.format {
            Format::Meta => parser::parse_meta(text, start, depth, sink),
            Format::Objects => parser::parse_object(text, start, header.line + 1, depth, sink),
        }
    }

    pub(crate) fn file_bytes(self) -> &'a [u8] {
        &self.document.bytes
    }
}

impl std::fmt::Debug for RawObject<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} &{}", self.class(), self.id())
    }
}
