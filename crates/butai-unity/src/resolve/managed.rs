//! The table of `[SerializeReference]` objects, under an object's `references`.
//!
//! A field holds `rid: N` and the table is the list `RefIds`; in version 1 the field holds `id: N` and the
//! table is keyed by eight hex digits.

use butai_scene::{Object, Property};
use foldhash::HashMap;

use super::SkipReason;
use super::draft::{Body, Draft};

pub(super) const KEY: &str = "references";
pub(super) const NULL: i64 = -2;
/// Above the ids that old editors count out, which outer overrides may name, and within eight hex digits.
const FIRST_MADE_UP: i64 = 1 << 30;

pub(super) struct Table<'a> {
    source: Option<Property<'a>>,
    /// Made by the first change, so that most overrides leave the table shared.
    pub changed: Option<Draft<'a>>,
    is_version_1: bool,
    /// Where each object stands among the rows.
    positions: HashMap<i64, usize>,
    /// An id for an object that an older editor declares by its type alone.
    pub unused_id: i64,
}

impl<'a> Table<'a> {
    pub fn of(object: &'a Object) -> Self {
        let is_scripted = object.object_type().class() == "MonoBehaviour";
        let source = is_scripted.then(|| object.properties().field(KEY)).flatten();
        let is_version_1 = source.and_then(|table| table.field("version")?.text()) == Some("1");
        let rows = if is_version_1 { source } else { source.and_then(|table| table.field("RefIds")) };
        let id = |row: Property<'_>| match is_version_1 {
            true => i64::from_str_radix(row.key()?, 16).ok(),
            false => row.field("rid")?.text()?.parse().ok(),
        };
        let rows = rows.into_iter().flat_map(Property::children).enumerate();
        let positions = rows.filter_map(|(at, row)| Some((id(row).filter(|&rid| rid != NULL)?, at))).collect();
        let mut table = Self { source, changed: None, is_version_1, positions, unused_id: FIRST_MADE_UP };
        table.skip_used_ids();
        table
    }

    fn skip_used_ids(&mut self) {
        while self.has(self.unused_id) {
            self.unused_id += 1;
        }
    }

    /// The only key of a field that refers to one of the objects.
    pub fn id_key(&self) -> &'static str {
        if self.is_version_1 { "id" } else { "rid" }
    }

    pub fn has(&self, rid: i64) -> bool {
        self.positions.contains_key(&rid)
    }

    /// The fields of the object `rid`.
    pub fn data(&mut self, rid: i64, line: u32) -> Result<&mut Draft<'a>, SkipReason> {
        self.row(rid, line)?.entry("data".into(), line)
    }

    /// Gives the object `rid` the type `Assembly Namespace.Class`. It keeps its data if it has that type already.
    pub fn declare(&mut self, rid: i64, name: &'a str, line: u32) -> Result<(), SkipReason> {
        if rid == NULL {
            return Ok(());
        }
        if !self.has(rid) {
            self.add_row(rid, line)?;
        }
        let (row, parts) = (self.row(rid, line)?, split_type(name));
        let has = |(key, part)| row.get("type").and_then(|it| it.get(key)?.as_text()) == Some(part);
        if !parts.into_iter().all(has) {
            let parts = parts.map(|(key, part)| (key, Draft::text(line, part)));
            *row.entry("type".into(), line)? = Draft::map(line, parts);
            *row.entry("data".into(), line)? = Draft::set(line, Body::Blank);
        }
        Ok(())
    }

    fn rows(&mut self, line: u32) -> Result<&mut Body<'a>, SkipReason> {
        let empty = || {
            Draft::map(line, [("version", Draft::text(line, "2")), ("RefIds", Draft::set(line, Body::List(vec![])))])
        };
        // A script may have a field of its own under the table's name.
        if self.source.is_some_and(|table| table.field("version").is_none()) {
            return Err(SkipReason::OtherShape);
        }
        let table = self.changed.get_or_insert_with(|| self.source.map_or_else(empty, Draft::packed));
        let rows = if self.is_version_1 { Some(table) } else { table.get("RefIds") };
        rows.map(Draft::open).ok_or(SkipReason::OtherShape)
    }

    fn row(&mut self, rid: i64, line: u32) -> Result<&mut Draft<'a>, SkipReason> {
        let at = *self.positions.get(&rid).ok_or(SkipReason::TargetGone)?;
        match self.rows(line)? {
            Body::List(rows) => Ok(&mut rows[at]),
            Body::Map(rows) => Ok(&mut rows[at].1),
            _ => Err(SkipReason::OtherShape),
        }
    }

    fn add_row(&mut self, rid: i64, line: u32) -> Result<(), SkipReason> {
        let count = match self.rows(line)? {
            Body::List(rows) => {
                rows.push(Draft::map(line, [("rid", Draft::text(line, rid.to_string()))]));
                rows.len()
            }
            Body::Map(rows) => {
                rows.push((format!("{rid:08X}").into(), Draft::set(line, Body::Blank)));
                rows.len()
            }
            _ => return Err(SkipReason::OtherShape),
        };
        self.positions.insert(rid, count - 1);
        self.skip_used_ids();
        Ok(())
    }
}

/// The id that a field holds, if it is a managed reference.
pub(super) fn id_in(field: &mut Draft<'_>, id_key: &str) -> Option<i64> {
    match field.open() {
        Body::Map(entries) => match &mut entries[..] {
            [(key, id)] if key == id_key => id.as_text()?.parse().ok(),
            _ => None,
        },
        _ => None,
    }
}

fn split_type(name: &str) -> [(&'static str, &str); 3] {
    let (assembly, full) = name.split_once(' ').unwrap_or(("", name));
    // The arguments of a generic class hold dots of their own.
    let plain = &full[..full.find(['`', '[']).unwrap_or(full.len())];
    let (namespace, class) = plain.rfind('.').map_or(("", full), |dot| (&full[..dot], &full[dot + 1..]));
    [("class", class), ("ns", namespace), ("asm", assembly)]
}
