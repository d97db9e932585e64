//! References that use a path or a name where others use a GUID.

use butai_formats::Format;
use butai_unity::{Document, Field};
use serde_json::Value;

use super::facts::Facts;
use super::tables::{Content, NoteKind};
use crate::{layout, paths};

const SHADER_SOURCES: [&str; 6] = ["shader", "cginc", "hlsl", "compute", "glslinc", "raytrace"];

pub(super) fn read(path: &str, bytes: &[u8], facts: &mut Facts) {
    if paths::has_extension(path, &["asmdef", "asmref"]) {
        assembly(bytes, facts);
    } else if paths::has_extension(path, &["uxml", "uss", "tss"]) {
        for_each_quoted(bytes, &["url(", "src=", "@import ", "resource("], facts, |opener, text| {
            // One that carries a GUID is found by that.
            let path = text.split(['?', '#']).next().filter(|_| !text.contains("guid="))?;
            let path = ["project://database/", "project:/"].iter().find_map(|it| path.strip_prefix(it)).unwrap_or(path);
            let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().replace("&amp;", "&");
            Some((if opener == "resource(" { NoteKind::Resource } else { NoteKind::Path }, path))
        });
    } else if paths::has_extension(path, &SHADER_SOURCES) {
        for_each_quoted(bytes, &["#include", "#include_with_pragmas"], facts, |_, text| {
            Some((NoteKind::Path, text.into()))
        });
    } else if path.eq_ignore_ascii_case("ProjectSettings/EditorBuildSettings.asset") {
        build_scenes(bytes, facts);
    }
}

pub(super) fn read_embedded(path: &str, bytes: &[u8], facts: &mut Facts) {
    let is_whole = matches!(facts.content, Content::Text | Content::Binary | Content::UnityBinary);
    match Format::of_name(path).filter(|_| is_whole).map(|format| format.embedded_paths(bytes)) {
        Some(Ok(found)) => {
            found.iter().for_each(|it| facts.note(NoteKind::Embedded, None, it.line().unwrap_or(0), it.path()));
        }
        Some(Err(error)) => {
            facts.problem(error.line(), &error.to_string(), "restore it from version control, or export it again");
        }
        None => {}
    }
}

fn assembly(bytes: &[u8], facts: &mut Facts) {
    let Ok(json) = layout::parse_json(bytes) else { return };
    if let Some(name) = json["name"].as_str() {
        facts.note(NoteKind::Assembly, None, 0, name);
    }
    let used = json["references"].as_array().into_iter().flatten().chain([&json["reference"]]);
    for name in used.filter_map(Value::as_str).filter(|name| !name.starts_with("GUID:")) {
        let at = memchr::memmem::find(bytes, format!("\"{name}\"").as_bytes()).unwrap_or(0);
        facts.note(NoteKind::UsesAssembly, None, 1 + memchr::memchr_iter(b'\n', &bytes[..at]).count() as u32, name);
    }
}

/// Unity falls back on a scene's path where its GUID is absent or dead.
fn build_scenes(bytes: &[u8], facts: &mut Facts) {
    let Ok(settings) = Document::parse(bytes) else { return };
    for tree in settings.objects().flat_map(|object| object.parse()) {
        for scene in tree.get("m_Scenes").into_iter().flat_map(Field::children) {
            if let Some(path) = scene.field("path") {
                let guid = scene.field("guid").and_then(Field::parse);
                facts.note(NoteKind::Path, guid, path.line(), path.text().unwrap_or_default());
            }
        }
    }
}

/// Notes what `read` makes of each quoted or bracketed text that follows one of `openers`.
fn for_each_quoted(
    bytes: &[u8],
    openers: &[&str],
    facts: &mut Facts,
    read: impl Fn(&str, &str) -> Option<(NoteKind, String)>,
) {
    for (line, text) in (1..).zip(String::from_utf8_lossy(bytes).lines()) {
        for (at, opener) in openers.iter().flat_map(|opener| text.match_indices(opener)) {
            let rest = text[at + opener.len()..].trim_start();
            let quote = ["\"", "'", "&quot;", "&apos;"].into_iter().find(|quote| rest.starts_with(quote));
            // The bound keeps a long line that never closes linear.
            let rest = &rest[quote.map_or(0, str::len)..];
            let inner = rest[..rest.floor_char_boundary(4096)].split_once(quote.unwrap_or(")"));
            let inner = inner.filter(|_| quote.is_some() || opener.ends_with('('));
            if let Some((kind, name)) = inner.and_then(|(inner, _)| read(opener, inner)) {
                facts.note(kind, None, line, name);
            }
        }
    }
}
