//! Reading the small text files that people write by hand, however their editor saved them.

use crate::{Error, ErrorKind, Result};

/// The text of the file at `path`, from UTF-8 or UTF-16, with LF line ends and no byte order mark.
pub(crate) fn decode(path: &str, bytes: &[u8]) -> Result<String> {
    let wide = |unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks();
        let units: Vec<_> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| rest.is_empty()).ok_or(None)
    };
    let line_at = |at: usize| Some(1 + memchr::memchr_iter(b'\n', &bytes[..at]).count() as u32);
    let text = match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => wide(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => wide(u16::from_be_bytes),
        _ => str::from_utf8(bytes).map(Into::into).map_err(|error| line_at(error.valid_up_to())),
    };
    let text = text.and_then(|text| if text.contains('\0') { Err(None) } else { Ok(text) }).map_err(|line| {
        Error::new(ErrorKind::Invalid, "the text is neither UTF-8 nor UTF-16")
            .in_file(path, line)
            .with_hint("save it as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n"))
}
