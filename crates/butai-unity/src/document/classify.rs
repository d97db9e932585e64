//! Telling Unity's text from everything else, by content alone.

use crate::{ReadError, ReadErrorKind};

/// The two shapes of Unity's text.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Format {
    /// Directives, then objects with headers: a scene, prefab, material and so on.
    Objects,
    /// One map without a header: a `.meta` file.
    Meta,
}

const BOM: &[u8] = b"\xEF\xBB\xBF";

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM).unwrap_or(bytes)
}

/// The length of the `---` that YAML tools put before a meta which they rewrite, or 0.
pub(super) fn document_marker(text: &[u8]) -> usize {
    if text.starts_with(b"---\n") || text.starts_with(b"---\r\n") { 3 } else { 0 }
}

/// Whether `line` opens a conflict. Git lengthens its markers for nested merges and on request.
pub(crate) fn is_marker(line: &[u8], sign: u8) -> bool {
    let run = line.iter().take_while(|&&byte| byte == sign).count();
    run >= 7 && line.get(run).is_none_or(u8::is_ascii_whitespace)
}

pub(crate) fn conflict(line: u32) -> ReadError {
    let hint = "finish the merge: run `butai resolve` on the file, or keep one side of each conflict by hand";
    ReadError::new(ReadErrorKind::Conflict, Some(line), "the file holds conflict markers", hint)
}

/// Says from the first kilobyte or more of a file which format it has, or why it has neither.
///
/// Conflict markers further down are found by [`Document::parse`](crate::Document::parse).
pub fn classify(bytes: &[u8]) -> Result<Format, ReadError> {
    let head = &bytes[..bytes.len().min(1024)];
    let text = without_bom(head).trim_ascii_start();
    let refuse = |kind, cause: &str, hint| Err(ReadError::new(kind, None, cause, hint));
    let format = if text.starts_with(b"--- !u!") || (text.starts_with(b"%") && contains(text, b"!u!")) {
        Some(Format::Objects)
    } else {
        let keys = text[document_marker(text)..].trim_ascii_start();
        (keys.starts_with(b"fileFormatVersion:") || keys.starts_with(b"guid:")).then_some(Format::Meta)
    };
    match format {
        Some(_) if text.contains(&b'\r') && !text.contains(&b'\n') => {
            refuse(ReadErrorKind::Syntax, "the lines end in a lone carriage return", "convert them to LF or CRLF")
        }
        Some(format) => Ok(format),
        None if text.starts_with(b"%YAML") && !text.trim_ascii_end().contains(&b'\n') => {
            Err(ReadError::syntax(1, "the file ends within its first lines"))
        }
        None if is_marker(text, b'<') => Err(conflict(1)),
        None if text.starts_with(b"version https://git-lfs") => Err(lfs_pointer(text)),
        None if is_serialised(head) => refuse(
            ReadErrorKind::Binary,
            "the file is in Unity's binary serialisation",
            "in Unity, set Project Settings > Editor > Asset Serialization to Force Text",
        ),
        None if is_wide_text(head) => {
            refuse(ReadErrorKind::NotYaml, "the text is encoded as UTF-16 or UTF-32", "save it as UTF-8")
        }
        None if head.contains(&0) => {
            refuse(ReadErrorKind::Binary, "the file is binary", "name a scene, prefab or other text asset")
        }
        None if text.is_empty() => {
            refuse(ReadErrorKind::NotYaml, "the file is empty", "restore it from version control")
        }
        None => refuse(
            ReadErrorKind::NotYaml,
            "the file is not in Unity's text format",
            "name a scene, prefab or other text asset",
        ),
    }
}

/// Git merges two pointers by line, and keeps the first, which they share.
fn lfs_pointer(text: &[u8]) -> ReadError {
    match text.split(|&byte| byte == b'\n').zip(1..).find(|(line, _)| is_marker(line, b'<')) {
        Some((_, line)) => {
            let hint = "finish the merge: `butai resolve` merges the content, or takes one side";
            ReadError::new(ReadErrorKind::Conflict, Some(line), "the Git LFS pointer holds conflict markers", hint)
        }
        None => {
            let hint = "run `git lfs pull` to fetch the content";
            ReadError::new(ReadErrorKind::LfsPointer, None, "a Git LFS pointer stands in for the file", hint)
        }
    }
}

fn contains(text: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(text, part).is_some()
}

/// Whether the file starts like one in Unity's binary serialisation: a format number, then an editor version.
pub fn is_serialised(head: &[u8]) -> bool {
    let Some(&[0, 0, 0, format]) = head.get(8..12) else { return false };
    let version = head.get(if format >= 22 { 48 } else { 20 }..).unwrap_or_default();
    (9..64).contains(&format) && version.first().is_some_and(u8::is_ascii_digit)
}

fn is_wide_text(head: &[u8]) -> bool {
    let narrow: Vec<u8> = head.iter().take(96).copied().filter(|byte| !matches!(byte, 0 | 0xFE | 0xFF)).collect();
    narrow.starts_with(b"%YAML") || narrow.starts_with(b"fileFormatVersion")
}
