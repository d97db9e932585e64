//! The table of `[SerializeReference]` objects, under an object's `references`.
//!
//! A field holds `rid: N` and the table is the list `RefIds`; in version 1 the field holds `id: N` and the
//! table is keyed by eight hex digits.

use super::SkipReason;
use super::draft::{Body, Draft};

pub(super) const TABLE: &str = "references";
pub(super) const NULL: i64 = -2;

/// The id that a field holds, if it is a managed reference.
pub(super) fn slot<'d, 'a>(field: &'d mut Draft<'a>, is_version_1: bool) -> Option<&'d mut Draft<'a>> {
    match field.open() {
        Body::Map(entries) => match &mut entries[..] {
            [(key, id)] if key == if is_version_1 { "id" } else { "rid" } => Some(id),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn is_version_1(root: &mut Draft<'_>) -> bool {
    root.get(TABLE).and_then(|table| table.get("version")?.as_text()) == Some("1")
}

pub(super) fn find<'d, 'a>(root: &'d mut Draft<'a>, rid: i64) -> Option<&'d mut Draft<'a>> {
    if is_version_1(root) {
        return root.get(TABLE)?.get(&format!("{rid:08X}"));
    }
    let Body::List(rows) = root.get(TABLE)?.get("RefIds")?.open() else { return None };
    let index =
        rows.iter_mut().position(|row| row.get("rid").and_then(|id| id.as_text()?.parse().ok()) == Some(rid))?;
    rows.get_mut(index)
}

/// Gives the object `rid` the type `Assembly Namespace.Class`. It keeps its data if it has that type already.
pub(super) fn declare<'a>(root: &mut Draft<'a>, rid: i64, name: &'a str, line: u32) -> Result<(), SkipReason> {
    let parts = split_type(name);
    if let Some(row) = find(root, rid) {
        let has =
            |row: &mut Draft<'_>, (key, part)| row.get("type").and_then(|it| it.get(key)?.as_text()) == Some(part);
        if parts.into_iter().all(|part| has(row, part)) {
            return Ok(());
        }
    }
    let is_version_1 = is_version_1(root);
    let row = match find(root, rid).is_some() {
        true => find(root, rid).ok_or(SkipReason::OtherShape)?,
        false if is_version_1 => root.entry(TABLE.into(), line)?.entry(format!("{rid:08X}").into(), line)?,
        false => add_row(root, rid, line)?,
    };
    *row.entry("type".into(), line)? = Draft::map(line, parts.map(|(key, part)| (key, Draft::text(line, part))));
    *row.entry("data".into(), line)? = Draft::set(line, Body::Blank);
    Ok(())
}

fn add_row<'d, 'a>(root: &'d mut Draft<'a>, rid: i64, line: u32) -> Result<&'d mut Draft<'a>, SkipReason> {
    let table = root.entry(TABLE.into(), line)?;
    if matches!(table.body, Body::Blank) {
        *table =
            Draft::map(line, [("version", Draft::text(line, "2")), ("RefIds", Draft::set(line, Body::List(vec![])))]);
    }
    let Some(Body::List(rows)) = table.get("RefIds").map(Draft::open) else { return Err(SkipReason::OtherShape) };
    rows.push(Draft::map(line, [("rid", Draft::text(line, rid.to_string()))]));
    rows.last_mut().ok_or(SkipReason::OtherShape)
}

/// An id for an object that an older editor declared by its type alone.
pub(super) fn unused_id(root: &mut Draft<'_>, line: u32) -> i64 {
    (i64::from(line)..).find(|&rid| find(root, rid).is_none()).unwrap_or(NULL)
}

fn split_type(name: &str) -> [(&'static str, &str); 3] {
    let (assembly, full) = name.split_once(' ').unwrap_or(("", name));
    // The arguments of a generic class hold dots of their own.
    let plain = &full[..full.find(['`', '[']).unwrap_or(full.len())];
    let (namespace, class) = plain.rfind('.').map_or(("", full), |dot| (&full[..dot], &full[dot + 1..]));
    [("class", class), ("ns", namespace), ("asm", assembly)]
}
