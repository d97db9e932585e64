//! Turning a written scalar into its text.

use std::borrow::Cow;

use super::parser::Syntax;

/// The characters that have a letter of their own after a backslash.
pub(super) const ESCAPES: [(char, char); 13] = [
    ('\0', '0'),
    ('\x07', 'a'),
    ('\x08', 'b'),
    ('\t', 't'),
    ('\n', 'n'),
    ('\x0B', 'v'),
    ('\x0C', 'f'),
    ('\r', 'r'),
    ('\x1B', 'e'),
    ('\u{85}', 'N'),
    ('\u{A0}', '_'),
    ('\u{2028}', 'L'),
    ('\u{2029}', 'P'),
];

/// A byte that is not UTF-8 reads as in `<E9>`; the file keeps it. With U+FFFD for all, two names in Shift-JIS would
/// be equal, and a diff or merge would miss the change.
#[inline]
pub(crate) fn lossy(raw: &[u8]) -> Cow<'_, str> {
    str::from_utf8(raw).map_or_else(|_| with_bytes_spelt(raw).into(), Cow::Borrowed)
}

#[cold]
fn with_bytes_spelt(raw: &[u8]) -> String {
    let mut text = String::new();
    for chunk in raw.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("<{byte:02X}>")));
    }
    text
}

#[inline]
pub(crate) fn decode(raw: &[u8], syntax: Syntax) -> Cow<'_, str> {
    match (syntax, raw) {
        (Syntax::Folded, _) => unfold(&lossy(raw), None).into(),
        (Syntax::Quoted, [quote, inner @ .., _]) if inner.iter().any(|byte| matches!(byte, b'\n' | b'\\' | b'\'')) => {
            unfold(&lossy(inner), Some(char::from(*quote))).into()
        }
        (Syntax::Quoted, [_, inner @ .., _]) => lossy(inner),
        _ => lossy(raw),
    }
}

#[inline]
pub(crate) fn decode_key(raw: &[u8]) -> Cow<'_, str> {
    decode(raw, if matches!(raw.first(), Some(b'\'' | b'"')) { Syntax::Quoted } else { Syntax::Plain })
}

/// Joins lines and undoes the escapes of `quote`. Unlike in YAML, space before a line break is content.
fn unfold(mut rest: &str, quote: Option<char>) -> String {
    let escape = quote.map(|quote| if quote == '"' { '\\' } else { quote });
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.find(|c| c == '\n' || Some(c) == escape) {
        let (before, special) = rest.split_at(at);
        if special.starts_with('\n') {
            text += before.trim_end_matches('\r');
            rest = special.trim_start_matches([' ', '\t', '\r', '\n']);
            match special[1..special.len() - rest.len()].matches('\n').count() {
                0 => text.push(' '),
                blank_lines => text.extend(std::iter::repeat_n('\n', blank_lines)),
            }
        } else if let Some(after) = special.strip_prefix('\'') {
            text += &rest[..=at];
            rest = after.strip_prefix('\'').unwrap_or(after);
        } else {
            text += before;
            rest = unescape(&special[1..], &mut text);
        }
    }
    text + rest
}

/// Reads what follows a backslash, and returns the rest.
fn unescape<'a>(escaped: &'a str, text: &mut String) -> &'a str {
    let mut chars = escaped.chars();
    let Some(sign) = chars.next() else { return "" };
    let rest = chars.as_str();
    text.push(match sign {
        '\r' | '\n' => return escaped.trim_start_matches([' ', '\t', '\r', '\n']),
        'x' | 'u' | 'U' => match code_point(sign, rest) {
            Some((character, rest)) => {
                text.push(character);
                return rest;
            }
            None => sign,
        },
        _ => ESCAPES.iter().find(|(_, known)| *known == sign).map_or(sign, |(character, _)| *character),
    });
    rest
}

fn code_point(sign: char, digits: &str) -> Option<(char, &str)> {
    fn hex(text: &str, length: usize) -> Option<(u32, &str)> {
        let (digits, rest) = text.split_at_checked(length)?;
        Some((u32::from_str_radix(digits, 16).ok()?, rest))
    }
    let length = match sign {
        'x' => 2,
        'u' => 4,
        _ => 8,
    };
    let (mut code, mut rest) = hex(digits, length)?;
    if let (0xD800..0xDC00, Some((low @ 0xDC00..0xE000, after))) =
        (code, rest.strip_prefix("\\u").and_then(|low| hex(low, 4)))
    {
        (code, rest) = (0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00), after);
    }
    Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), rest))
}
