//! The images that a Collada file names.

use std::borrow::Cow;

use memchr::memmem;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use roxmltree::Document;

use super::{EmbeddedPath, span_of};
use crate::Error;

pub(super) fn paths(bytes: &[u8]) -> Result<Vec<EmbeddedPath>, Error> {
    let (mut found, mut rest) = (Vec::new(), bytes);
    // Nearly all of a file is numbers, so only the sources of its images are parsed.
    while let Some(image) = take_element(&mut rest, "image", bytes)? {
        let Some(source) = take_element(&mut { image }, "init_from", bytes)? else { continue };
        let (text, start) = (String::from_utf8_lossy(source), span_of(source, bytes).start);
        let tree = Document::parse(&text).map_err(|_| damaged(source, bytes))?;
        // Since version 1.5 the address stands in a `ref` within, and `hex` holds an image itself.
        let holder = tree.root_element().first_element_child().unwrap_or(tree.root_element());
        let Some(address) = holder.first_child().filter(|_| !holder.has_tag_name("hex")) else { continue };
        // Offsets into a text that had to be mended are not the file's.
        let span = matches!(text, Cow::Borrowed(_)).then(|| start + address.range().start..start + address.range().end);
        found.extend(address.text().and_then(file_of).map(|path| EmbeddedPath::new(&path, span)));
    }
    Ok(found)
}

/// The next element of this name that is not empty, with its tags.
fn take_element<'a>(rest: &mut &'a [u8], name: &str, whole: &[u8]) -> Result<Option<&'a [u8]>, Error> {
    let (opening, closing) = (format!("<{name}"), format!("</{name}>"));
    while let Some(start) = memmem::find(rest, opening.as_bytes()) {
        let element = &rest[start..];
        let tag = &element[..memchr::memchr(b'>', element).ok_or_else(|| damaged(element, whole))?];
        *rest = &element[tag.len()..];
        if tag.get(opening.len()).is_none_or(u8::is_ascii_whitespace) && !tag.ends_with(b"/") {
            let end = memmem::find(element, closing.as_bytes()).ok_or_else(|| damaged(element, whole))?;
            let (element, after) = element.split_at(end + closing.len());
            *rest = after;
            return Ok(Some(element));
        }
    }
    Ok(None)
}

fn damaged(part: &[u8], whole: &[u8]) -> Error {
    let line = 1 + memchr::memchr_iter(b'\n', &whole[..span_of(part, whole).start]).count() as u32;
    Error::new("an image of the Collada file is not well-formed", Some(line))
}

/// Exporters write `file://` before relative paths too.
fn file_of(address: &str) -> Option<Cow<'_, str>> {
    let address = address.trim();
    let path = address.strip_prefix("file://").or(address.strip_prefix("file:")).unwrap_or(address);
    (!path.contains("://") && !path.starts_with("data:")).then(|| percent_decode_str(path).decode_utf8_lossy())
}

pub(super) fn spell(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(path, ESCAPED).to_string()
}
