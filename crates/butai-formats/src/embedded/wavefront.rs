//! The material libraries of an OBJ file and the maps of an MTL file.
//!
//! Neither format can quote a name, yet exporters write names with spaces. So a name runs to the end of its line.

use super::{EmbeddedPath, span_of, without_bom};

pub(super) fn libraries(bytes: &[u8]) -> Vec<EmbeddedPath> {
    let text = without_bom(bytes);
    let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
    let starts_line = |&at: &usize| text[..at].iter().rev().find(|byte| !is_blank(byte)).is_none_or(is_line_end);
    let mut found = Vec::new();
    for at in memchr::memmem::find_iter(text, b"mtllib").filter(starts_line) {
        let (keyword, mut rest) = split_word(text[at..].split(is_line_end).next().unwrap_or_default());
        while keyword == b"mtllib" && !rest.is_empty() && !rest.starts_with(b"#") {
            // A line may list several, which only their extensions set apart.
            let is_last = |word: &&[u8]| unquoted_end(word).to_ascii_lowercase().ends_with(b".mtl");
            let last = rest.split(u8::is_ascii_whitespace).find(is_last);
            let (name, after) = rest.split_at(last.map_or(rest.len(), |word| span_of(word, rest).end));
            found.push(named(name, bytes));
            rest = after.trim_ascii();
        }
    }
    found
}

pub(super) fn maps(bytes: &[u8]) -> Vec<EmbeddedPath> {
    let statements = without_bom(bytes).split(is_line_end).map(split_word);
    let is_map = |keyword: &[u8]| match &keyword.to_ascii_lowercase()[..] {
        // This one switches anti-aliasing on or off.
        b"map_aat" => false,
        b"bump" | b"disp" | b"decal" | b"refl" | b"norm" => true,
        other => other.starts_with(b"map_"),
    };
    let names = statements.filter(|(keyword, _)| is_map(keyword)).map(|(_, rest)| without_comment(after_options(rest)));
    // Blender writes a lone dot for an image that has no file.
    names.filter(|name| *name != b".").map(|name| named(name, bytes)).collect()
}

fn after_options(mut rest: &[u8]) -> &[u8] {
    loop {
        let (option, after) = split_word(rest);
        let more_numbers = match &option.to_ascii_lowercase()[..] {
            b"-o" | b"-s" | b"-t" => 2,
            b"-mm" => 1,
            b"-blendu" | b"-blendv" | b"-bm" | b"-boost" | b"-cc" | b"-clamp" | b"-colorspace" | b"-imfchan"
            | b"-texres" | b"-type" => 0,
            _ => return rest,
        };
        rest = split_word(after).1;
        for _ in 0..more_numbers {
            let (word, after) = split_word(rest);
            if !after.is_empty() && str::from_utf8(word).is_ok_and(|word| word.parse::<f64>().is_ok()) {
                rest = after;
            }
        }
    }
}

/// A `#` starts a comment only after an extension, since `Material #25.png` is a usual name.
fn without_comment(name: &[u8]) -> &[u8] {
    let Some(dot) = name
        .iter()
        .enumerate()
        .position(|(at, &byte)| byte == b'.' && name.get(at + 1).is_some_and(u8::is_ascii_alphabetic))
    else {
        return name;
    };
    let comment = name[dot..].windows(2).position(|pair| pair[0].is_ascii_whitespace() && pair[1] == b'#');
    comment.map_or(name, |at| name[..dot + at].trim_ascii_end())
}

fn named(name: &[u8], bytes: &[u8]) -> EmbeddedPath {
    let name = name.strip_prefix(b"\"").map_or(name, unquoted_end);
    EmbeddedPath::new(&String::from_utf8_lossy(name), [span_of(name, bytes)])
}

fn unquoted_end(word: &[u8]) -> &[u8] {
    word.strip_suffix(b"\"").unwrap_or(word)
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The first word and the rest, both trimmed.
fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii();
    let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}
