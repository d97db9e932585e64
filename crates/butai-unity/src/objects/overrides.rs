//! One changed value of a prefab instance.

use std::borrow::Cow;

use crate::schema::field;
use crate::{Field, FileRef};

/// One changed value of a prefab instance.
#[derive(Clone, Debug)]
pub struct Override {
    pub(crate) target: FileRef,
    pub(crate) path: Box<str>,
    pub(crate) value: Box<str>,
    pub(crate) reference: FileRef,
    pub(crate) line: u32,
    /// The line of whichever of the value and the reference counts.
    pub(crate) value_line: u32,
}

impl Override {
    /// Reads one item of `m_Modifications`.
    pub fn read(item: Field<'_>) -> Option<Self> {
        let mut reader = OverrideReader::at(item.line());
        for part in item.children() {
            if let Some(reference) = part.reference() {
                reader.reference(&part.key_bytes(), reference, part.line());
            } else if let Some(text) = part.text() {
                reader.text(&part.key_bytes(), &text, part.line());
            }
        }
        reader.finish()
    }

    /// The target and path of one item of `m_Modifications`, without the cost of its value.
    pub(crate) fn subject(item: Field<'_>) -> Option<(FileRef, Cow<'_, [u8]>)> {
        Some((item.field(field::OVERRIDE_TARGET)?.reference()?, item.field(field::OVERRIDE_PATH)?.text_bytes()))
    }

    /// The changed object, by its id in the instance's source.
    pub fn target(&self) -> FileRef {
        self.target
    }

    /// The path in Unity's spelling, such as `m_Materials.Array.data[0]`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The path as Butai prints paths, such as `m_Materials[0]`.
    pub fn short_path(&self) -> String {
        self.path.replace(".Array.data[", "[")
    }

    /// The managed object that this adds, or gives a type.
    pub(crate) fn managed_object(&self) -> Option<i64> {
        crate::resolve::override_path::managed_id(&self.path).filter(|rid| *rid >= 0)
    }

    /// Whether `rest`, the end of a path after the name of an array, leads to its size.
    #[doc(hidden)]
    pub fn is_size(rest: &str) -> bool {
        rest == ".Array.size"
    }

    /// The element to which `rest`, the end of a path after the name of an array, leads; and what follows it.
    #[doc(hidden)]
    pub fn element(rest: &str) -> Option<(usize, &str)> {
        let (index, after) = rest.strip_prefix(".Array.data[")?.split_once(']')?;
        Some((index.parse().ok()?, after))
    }

    /// The new text; empty if a reference is set.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// The new reference; null if a text is set.
    pub fn reference(&self) -> FileRef {
        self.reference
    }

    /// The line on which the override starts.
    pub fn line(&self) -> u32 {
        self.line
    }
}

/// An override, as far as it has been read. It takes the fields one by one, so that the parser can feed it directly.
#[derive(Default)]
pub(crate) struct OverrideReader {
    line: u32,
    target: Option<FileRef>,
    path: Option<Box<str>>,
    value: Box<str>,
    value_line: Option<u32>,
    /// Unless it is null.
    reference: Option<(FileRef, u32)>,
}

impl OverrideReader {
    #[inline]
    pub fn at(line: u32) -> Self {
        Self { line, ..Self::default() }
    }

    #[inline]
    pub fn text(&mut self, key: &[u8], text: &str, line: u32) {
        if key == field::OVERRIDE_PATH.as_bytes() {
            self.path = Some(text.into());
        } else if key == field::OVERRIDE_VALUE.as_bytes() {
            (self.value, self.value_line) = (text.into(), Some(line));
        }
    }

    #[inline]
    pub fn reference(&mut self, key: &[u8], reference: FileRef, line: u32) {
        if key == field::OVERRIDE_TARGET.as_bytes() {
            self.target = Some(reference);
        } else if key == field::OVERRIDE_REFERENCE.as_bytes() && !reference.is_null() {
            self.reference = Some((reference, line));
        }
    }

    /// `None` without a target or a path.
    #[inline]
    pub fn finish(self) -> Option<Override> {
        let (reference, value_line) = self.reference.unwrap_or((FileRef::NULL, self.value_line.unwrap_or(self.line)));
        let (target, path, value) = (self.target?, self.path?, self.value);
        Some(Override { target, path, value, reference, line: self.line, value_line })
    }
}
