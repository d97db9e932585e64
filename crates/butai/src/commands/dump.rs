//! `butai dump`

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use butai_project::{Error, ErrorKind};
use butai_unity::{Document, Field, FieldKind, Format, ReadError, ReadErrorKind};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, DIM, Output, STRONG, Safe};

/// Print a Unity text file or meta as it is written; needs no project
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai dump --json Assets/Prefabs/Boat.prefab")]
pub struct Args {
    /// The file
    file: PathBuf,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let (path, shown, limits) = (context.path(&self.file), self.file.display(), context.options.limits);
        let unreadable = |error: &ReadError| Error::unreadable(&shown, error);
        let details = std::fs::metadata(&path).map_err(|error| Error::io(&shown, &error))?;
        if details.is_dir() {
            let folder = Error::new(ErrorKind::Invalid, "this is a folder").in_file(&shown, None);
            return Err(folder.with_hint("name a file").into());
        }
        limits.check_size(details.len()).map_err(|error| unreadable(&error))?;
        // A pipe has no size to check first.
        let mut bytes = Vec::with_capacity(details.len() as usize);
        let read = File::open(&path).and_then(|file| file.take(limits.file_bytes + 1).read_to_end(&mut bytes));
        read.map_err(|error| Error::io(&shown, &error))?;
        let guids: Vec<_> = butai_unity::claimed_guids(&bytes).iter().map(|(guid, _)| guid.to_string()).collect();
        let error =
            match Document::parse_with(bytes, limits).and_then(|document| document.validate().map(|()| document)) {
                Ok(document) => {
                    write_document(&mut context.out, &document, context.json)?;
                    return Ok(Answer::Yes);
                }
                Err(error) => error,
            };
        let status = match error.kind() {
            ReadErrorKind::Conflict => "conflict",
            ReadErrorKind::LfsPointer => "lfs-pointer",
            ReadErrorKind::Binary => "binary",
            ReadErrorKind::NotYaml => "not-yaml",
            _ => return Err(unreadable(&error).into()),
        };
        output::warn_of(&unreadable(&error));
        if context.json {
            context.out.json(&json!({"status": status, "objects": [], "guids": guids}))?;
        } else {
            writeln!(context.out, "{status}")?;
        }
        Ok(Answer::Yes)
    }
}

/// The document has been validated, so every object parses.
fn write_document(out: &mut Output, document: &Document, as_json: bool) -> io::Result<()> {
    let is_meta = document.format() == Format::Meta;
    write!(out, "{}", if as_json { r#"{"status":"text","objects":["# } else { "" })?;
    for (object, tree) in document.objects().filter_map(|object| Some((object, object.parse().ok()?))) {
        if as_json {
            let (id, class) =
                if is_meta { (None, None) } else { (Some(object.id().to_string()), Some(object.class())) };
            let head = json!({"id": id, "class": class, "class_id": class.as_ref().map(|_| object.class_id()), "stripped": object.is_stripped(), "line": object.line()});
            let head = head.to_string();
            write!(out, r#"{}{},"fields":"#, if object.position() == 0 { "" } else { "," }, &head[..head.len() - 1])?;
            write_json(out, tree.root())?;
            write!(out, "}}")?;
        } else {
            if !is_meta {
                let place = format!(
                    "&{}{}  line {}",
                    object.id(),
                    if object.is_stripped() { " stripped" } else { "" },
                    object.line()
                );
                writeln!(out, "{} {}", STRONG.of(object.class()), DIM.of(place))?;
            }
            write_text(out, tree.root(), usize::from(!is_meta))?;
        }
    }
    write!(out, "{}", if as_json { "]}\n" } else { "" })
}

fn write_json(out: &mut Output, field: Field<'_>) -> io::Result<()> {
    if let Some(text) = field.text() {
        return out.json_string(&text);
    }
    let brackets = if field.kind() == FieldKind::Map { b"{}" } else { b"[]" };
    out.write_all(&brackets[..1])?;
    let mut repeats = HashMap::new();
    for (index, child) in field.children().enumerate() {
        out.write_all(if index == 0 { b"" } else { b"," })?;
        if let Some(key) = child.key() {
            match *repeats.entry(key.clone()).and_modify(|count| *count += 1).or_insert(0) {
                0 => out.json_string(&key)?,
                nth => out.json_string(&format!("{key}#{nth}"))?,
            }
            out.write_all(b":")?;
        }
        write_json(out, child)?;
    }
    out.write_all(&brackets[1..])
}

/// One line for each value, with folds and escapes undone.
fn write_text(out: &mut Output, parent: Field<'_>, level: usize) -> io::Result<()> {
    for (index, child) in parent.children().enumerate() {
        let key = child.key().unwrap_or_else(|| format!("[{index}]").into());
        write!(out, "{:indent$}{}:", "", Safe(key), indent = level * 2)?;
        if child.is_block() {
            writeln!(out)?;
            write_text(out, child, level + 1)?;
        } else {
            writeln!(out, " {}", Safe(inline(child)))?;
        }
    }
    Ok(())
}

fn inline(field: Field<'_>) -> String {
    let part = |child: Field<'_>| child.key().map_or(String::new(), |key| format!("{key}: ")) + &inline(child);
    let parts = || field.children().map(part).collect::<Vec<_>>().join(", ");
    match field.kind() {
        FieldKind::Scalar => field.text().unwrap_or_default().into(),
        FieldKind::Map => format!("{{{}}}", parts()),
        FieldKind::List => format!("[{}]", parts()),
    }
}
