//! `butai show`

use std::io::{self, Write};

use butai_api::show::{Object, Property, Rect, Show, Value};

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{CHANGED, DIM, PLAIN, STRONG, Safe};

/// Print an object's resolved properties, and the file and line that set each
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  butai show harbour Town/Dock/Boat\n  butai show harbour Town/Dock/Boat:Rigidbody m_Mass\n  \
                        butai show Assets/Materials/Wood.mat\n  butai show Boat.prefab --all"
)]
pub struct Args {
    /// A path, GUID, address or unique file name
    asset: String,

    /// Root/Child, Root/Child:Component or &fileID [default: the roots, or all of an asset that has none]
    object: Option<String>,

    /// Print only this property, such as m_LocalPosition or m_Materials[0]
    property: Option<String>,

    /// Print every object of the file, or OBJECT with all that is below it
    #[arg(long)]
    all: bool,
}

/// A longer text is cut, except in JSON or when it is asked for by name.
const MOST_CHARACTERS: usize = 200;

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let mut request = Show::new(self.asset);
        (request.object, request.property) = (self.object, self.property);
        (request.all, request.grouped) = (self.all, !context.json);
        let shown = context.ask(&request)?;
        if context.json {
            context.out.json(shown)?;
        } else {
            for (index, object) in shown.objects.iter().enumerate() {
                write!(context.out, "{}", if index == 0 { "" } else { "\n" })?;
                write_object(&mut context.out, &shown.path, object, request.property.is_some())?;
            }
        }
        Ok(Answer::Yes)
    }
}

/// `is_whole` if the property was asked for by name.
fn write_object(out: &mut impl Write, asset: &str, object: &Object, is_whole: bool) -> io::Result<()> {
    write_heading(out, object)?;
    let lines: Vec<_> = object.properties.iter().map(|row| assignment(row, is_whole)).collect();
    let width = lines.iter().map(|line| line.chars().count()).filter(|&width| width <= 72).max().unwrap_or(0);
    for (row, line) in object.properties.iter().zip(lines) {
        let (paint, note) = if row.is_override { (CHANGED, " (override)") } else { (PLAIN, "") };
        let field = row.field.as_ref().map_or(String::new(), |field| {
            let key = row.property.rsplit('.').next().and_then(|last| last.split('[').next()).unwrap_or_default();
            let is_former = key != field.name && !key.starts_with(&format!("<{}>", field.name));
            format!("  {}{}", field.type_name, if is_former { format!(", now {}", field.name) } else { String::new() })
        });
        let origin = place(&row.file, row.line);
        writeln!(
            out,
            "  {}  {}",
            paint.of(format_args!("{line:width$}")),
            DIM.of(format_args!("{origin}{note}{field}"))
        )?;
    }
    write_footing(out, asset, object, is_whole)
}

pub fn write_heading(out: &mut impl Write, object: &Object) -> io::Result<()> {
    let origin = place(&object.file, object.line);
    writeln!(out, "{}  {}", STRONG.of(&object.object), DIM.of(format_args!("&{}  {origin}", object.id)))?;
    for (source, file, line) in &object.sources {
        writeln!(out, "  {}", DIM.of(format_args!("instance of {source}  {file}:{line}")))?;
    }
    Ok(())
}

pub fn write_footing(out: &mut impl Write, asset: &str, object: &Object, is_whole: bool) -> io::Result<()> {
    if let Some([.., x, y, z, _]) = object.world.filter(|_| !is_whole).map(|matrix| matrix.map(|part| part as f32)) {
        writeln!(out, "  {}", DIM.of(format_args!("world position ({x}, {y}, {z})")))?;
    }
    if let Some(Rect { x, y, width, height, .. }) = object.rect {
        writeln!(
            out,
            "  {}",
            DIM.of(format_args!("laid out {width} × {height}, at ({x}, {y}) from its parent's lower left"))
        )?;
    }
    for skipped in &object.skipped {
        let line = format!("skipped override of {}: {}  {asset}:{}", skipped.property, skipped.reason, skipped.line);
        writeln!(out, "  {}", DIM.of(line))?;
    }
    Ok(())
}

/// A model has no lines.
pub fn place(file: &str, line: u32) -> String {
    if line == 0 { file.into() } else { format!("{file}:{line}") }
}

/// As in `m_Mass: 5`.
pub fn assignment(row: &Property, is_whole: bool) -> String {
    Safe(format_args!("{}: {}", row.property, shown(&row.value, row.readable.as_deref(), is_whole))).to_string()
}

/// A value in words. Unless it `is_whole`, a long text is cut.
pub fn shown(value: &Value, readable: Option<&str>, is_whole: bool) -> String {
    let cut = |text: &str| match text.char_indices().nth(MOST_CHARACTERS).filter(|_| !is_whole) {
        Some((cut, _)) => format!("{}… ({} bytes)", &text[..cut], text.len()),
        None => text.into(),
    };
    match value {
        Value::Text(text) => cut(readable.unwrap_or(text)),
        Value::Local { object: Some(path), .. } => format!("→ {path}"),
        Value::Local { id, .. } => format!("→ &{id} (not found)"),
        Value::Asset { description, object: Some(inner), .. } => format!("→ {description} ({inner})"),
        Value::Asset { description, .. } => format!("→ {description}"),
        Value::EmptyList => "[]".into(),
        Value::Parts(parts) => {
            let parts: Vec<_> = parts.iter().map(|(key, text)| format!("{key}: {}", cut(text))).collect();
            format!("{{{}}}", parts.join(", "))
        }
        _ => "None".into(),
    }
}
