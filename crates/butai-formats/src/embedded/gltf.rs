//! The `uri` of each buffer and image of a glTF or GLB file.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::value::RawValue;

use super::{EmbeddedPath, span_of, take_u32, without_bom};
use crate::Error;

/// Raw values are slices of the file, which gives their places and spares decoding megabytes of `data:`.
type Members<'a> = BTreeMap<String, &'a RawValue>;

pub(super) fn paths(bytes: &[u8]) -> Result<Vec<EmbeddedPath>, Error> {
    let is_text = !bytes.starts_with(b"glTF");
    let json = match is_text {
        true => without_bom(bytes),
        false => json_chunk(bytes).ok_or_else(|| Error::new("the GLB file is cut short", None))?,
    };
    let document: Members<'_> = serde_json::from_slice(json).map_err(|error| {
        let line = u32::try_from(error.line()).ok().filter(|_| is_text);
        Error::new(format!("the glTF file's JSON cannot be read: {error}"), line)
    })?;
    let items = ["buffers", "images"].into_iter().filter_map(|key| document.get(key)).flat_map(|list| items(list));
    let uris = items.filter_map(|item| Some(members(item).get("uri")?.get()));
    let found = uris.filter(|uri| !uri.starts_with("\"data:")).filter_map(|written| {
        let uri: String = serde_json::from_str(written).ok()?;
        let span = is_text.then(|| span_of(written.as_bytes(), bytes));
        Some(EmbeddedPath::new(&percent_decode_str(local(&uri)?).decode_utf8_lossy(), span))
    });
    Ok(found.collect())
}

/// Both versions of the container give the length of the JSON at byte 12 and start it at byte 20.
pub(crate) fn json_chunk(bytes: &[u8]) -> Option<&[u8]> {
    let mut header = bytes.get(8..)?;
    let (total, length) = (take_u32(&mut header)?, take_u32(&mut header)?);
    let json = bytes.get(..total)?.get(20..)?.get(..length)?;
    // Some exporters pad with zeros where the standard asks for spaces.
    Some(&json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)])
}

fn members(object: &RawValue) -> Members<'_> {
    serde_json::from_str(object.get()).unwrap_or_default()
}

/// glTF 1 keeps in maps what glTF 2 keeps in arrays.
fn items(list: &RawValue) -> Vec<&RawValue> {
    serde_json::from_str(list.get()).unwrap_or_else(|_| members(list).into_values().collect())
}

/// The path, unless the URI has a scheme that leads elsewhere. One letter before a colon is a drive.
pub(crate) fn local(uri: &str) -> Option<&str> {
    let is_scheme = |it: &str| it.len() > 1 && it.bytes().all(|c| c.is_ascii_alphanumeric() || b"+-.".contains(&c));
    match uri.split_once(':').filter(|(scheme, _)| is_scheme(scheme)) {
        Some((scheme, rest)) => scheme.eq_ignore_ascii_case("file").then(|| rest.strip_prefix("//").unwrap_or(rest)),
        None => Some(uri),
    }
}

pub(super) fn spell(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~').remove(b'@');
    format!("\"{}\"", utf8_percent_encode(path, ESCAPED))
}
