//! Writing packed properties.

use std::sync::Arc;

use super::block::{self, ASSET, Block, KEYED, LIST, LOCAL, LONG, Layer, MAP, NULL, OTHER_FILE, OVERRIDE, TEXT};
use super::{Properties, Property};
use crate::Reference;

/// Builds [`Properties`] in document order, one object after another.
///
/// Call [`start`](Self::start), add values, then [`finish`](Self::finish). Inside a list, keys are ignored.
pub struct PropertiesBuilder {
    bytes: Vec<u8>,
    /// The first is the file that the builder was made for.
    files: Vec<Arc<str>>,
    /// The table of the previous object, which the next usually shares.
    shared_files: Arc<[Arc<str>]>,
    file: u16,
    flags: u8,
    /// Each open container's kind, and where its length goes.
    open: Vec<(u8, usize)>,
    has_local_references: bool,
}

/// Above this size the buffer is handed over, since a copy would double the peak.
const HAND_OVER: usize = 1 << 20;

impl PropertiesBuilder {
    /// A builder for objects that are written in `file`.
    pub fn new(file: Arc<str>) -> Self {
        Self {
            bytes: Vec::new(),
            shared_files: Arc::new([file.clone()]),
            files: vec![file],
            file: 0,
            flags: 0,
            open: Vec::new(),
            has_local_references: false,
        }
    }

    /// Begins an object that is written at `line`, dropping anything unfinished.
    pub fn start(&mut self, line: u32) {
        self.bytes.clear();
        self.open.clear();
        self.files.truncate(1);
        (self.file, self.flags, self.has_local_references) = (0, 0, false);
        self.open_map("", line);
    }

    /// Says which file the following values come from, and whether a prefab override set them.
    pub fn set_origin(&mut self, file: &Arc<str>, is_override: bool) {
        let known = self.files.iter().position(|other| Arc::ptr_eq(other, file) || other == file);
        let index = known.unwrap_or_else(|| {
            self.files.push(file.clone());
            self.files.len() - 1
        });
        // One file per level of prefab nesting, so this always fits.
        self.file = index.try_into().unwrap_or(0);
        self.flags = if is_override { OVERRIDE } else { 0 } | if self.file == 0 { 0 } else { OTHER_FILE };
    }

    /// Adds a scalar.
    #[inline]
    pub fn text(&mut self, key: &str, line: u32, text: &str) {
        self.head(TEXT, key.as_bytes(), line);
        self.sized(text.as_bytes());
    }

    /// Adds a map of `x`, `y`, `z` and `w`, as far as there are parts.
    pub fn vector(&mut self, key: &str, line: u32, parts: &[f32]) {
        self.open_map(key, line);
        ["x", "y", "z", "w"].iter().zip(parts).for_each(|(axis, part)| self.text(axis, line, &part.to_string()));
        self.close();
    }

    /// The bytes and the files of the object so far.
    pub(crate) fn extent(&self) -> (usize, usize) {
        (self.bytes.len(), self.files.len())
    }

    /// Adds a reference.
    pub fn reference(&mut self, key: &str, line: u32, reference: Reference) {
        self.put_reference(key.as_bytes(), line, reference);
    }

    fn put_reference(&mut self, key: &[u8], line: u32, reference: Reference) {
        match reference {
            Reference::Null => {
                self.head(NULL, key, line);
                self.sized(&[]);
            }
            Reference::Local(id) => {
                self.has_local_references = true;
                self.head(LOCAL, key, line);
                self.sized(&block::node_bytes(id));
            }
            Reference::Asset(asset, object) => {
                self.head(ASSET, key, line);
                self.bytes.push(24);
                self.bytes.extend_from_slice(&asset.to_bytes());
                self.bytes.extend_from_slice(&object.0.to_le_bytes());
            }
        }
    }

    /// Opens a map, which takes the following values until [`close`](Self::close).
    #[inline]
    pub fn open_map(&mut self, key: &str, line: u32) {
        self.open_container(MAP, key.as_bytes(), line);
    }

    /// Opens a list, which takes the following values until [`close`](Self::close).
    #[inline]
    pub fn open_list(&mut self, key: &str, line: u32) {
        self.open_container(LIST, key.as_bytes(), line);
    }

    /// Closes the innermost map or list.
    #[inline]
    pub fn close(&mut self) {
        if self.open.len() > 1 {
            self.close_any();
        }
    }

    /// Adds a value with all that it holds, keeping its origins. The builder's own origin is left at the
    /// last of them.
    pub fn copy(&mut self, key: &str, value: Property<'_>) {
        self.copy_as(key.as_bytes(), value);
    }

    /// Works on bytes, since checking them for UTF-8 again would take much of the time.
    fn copy_as(&mut self, key: &[u8], value: Property<'_>) {
        let origin = value.origin();
        self.set_origin(origin.file_ref(), origin.is_override());
        match (value.kind(), value.payload()) {
            (kind @ (MAP | LIST), _) => {
                self.open_container(kind, key, origin.line());
                value.children().for_each(|child| self.copy_as(child.key_bytes(), child));
                self.close();
            }
            (LOCAL, _) => self.put_reference(key, origin.line(), value.reference().unwrap_or(Reference::Null)),
            (kind, payload) => {
                self.head(kind, key, origin.line());
                self.sized(payload);
            }
        }
    }

    /// Ends the object, closing whatever is open.
    pub fn finish(&mut self) -> Properties {
        if self.open.is_empty() {
            self.start(0);
        }
        while !self.open.is_empty() {
            self.close_any();
        }
        if *self.shared_files != *self.files {
            self.shared_files = self.files.as_slice().into();
        }
        let bytes =
            if self.bytes.len() > HAND_OVER { std::mem::take(&mut self.bytes).into() } else { self.bytes[..].into() };
        let block = Block { files: self.shared_files.clone(), bytes, has_local_references: self.has_local_references };
        Properties { base: Arc::new(Layer::Own(block)), changed: None }
    }

    #[inline]
    fn open_container(&mut self, kind: u8, key: &[u8], line: u32) {
        self.head(kind, key, line);
        self.bytes.extend_from_slice(&[LONG, 0, 0, 0, 0]);
        self.open.push((kind, self.bytes.len() - 4));
    }

    #[inline]
    fn close_any(&mut self) {
        if let Some((_, at)) = self.open.pop() {
            let length = (self.bytes.len() - at - 4) as u32;
            self.bytes[at..at + 4].copy_from_slice(&length.to_le_bytes());
        }
    }

    #[inline(always)]
    fn head(&mut self, kind: u8, key: &[u8], line: u32) {
        let keyed = matches!(self.open.last(), Some((MAP, _)));
        let [a, b, c, d] = line.to_le_bytes();
        self.bytes.extend_from_slice(&[kind | self.flags | if keyed { KEYED } else { 0 }, a, b, c, d]);
        if self.flags & OTHER_FILE != 0 {
            self.bytes.extend_from_slice(&self.file.to_le_bytes());
        }
        if keyed {
            self.sized(key);
        }
    }

    #[inline]
    fn sized(&mut self, bytes: &[u8]) {
        match u8::try_from(bytes.len()) {
            Ok(length) if length < LONG => self.bytes.push(length),
            _ => {
                self.bytes.push(LONG);
                self.bytes.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
            }
        }
        self.bytes.extend_from_slice(bytes);
    }
}
