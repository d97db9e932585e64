//! What a row of a list is known by, where nothing but its fields says so.
//!
//! This is part of the schema's inference. It lies here because a [`Patch`](crate::Patch) matches rows too.

use std::borrow::Cow;

use crate::{Nested, Property, Shape};

/// The fields that identify a row for good, so that rows which differ in them are never one.
pub const ID_FIELDS: [&str; 7] = ["first", "rid", "m_Id", "m_Key", "key", "Key", UNREADABLE_ID];
/// The fields that name a row, and may be edited.
pub const NAME_FIELDS: [&str; 7] = ["m_GUID", "m_Name", "name", "buildTarget", "m_BuildTarget", "path", "attribute"];
/// The references that tell which row of a blend tree or an override controller is which.
pub const REFERENCE_FIELDS: [&str; 2] = ["m_Motion", "m_OriginalClip"];
/// A sorting layer's id, which is random. People know such a row by its name.
const UNREADABLE_ID: &str = "uniqueID";

/// A value, whether resolved or as it is written.
pub trait Valued<'a>: Nested<'a> {
    /// The text, if this is a scalar.
    fn scalar(self) -> Option<Cow<'a, str>>;

    /// Whether this is a reference.
    fn is_reference(self) -> bool;

    /// Whether this is a list.
    fn is_list(self) -> bool;

    /// The first entry with this key.
    fn part(self, key: &str) -> Option<Self> {
        self.nested().find(|entry| entry.nested_key().as_deref() == Some(key))
    }
}

impl<'a> Valued<'a> for Property<'a> {
    fn scalar(self) -> Option<Cow<'a, str>> {
        self.text().map(Cow::Borrowed)
    }

    fn is_reference(self) -> bool {
        self.reference().is_some()
    }

    fn is_list(self) -> bool {
        self.shape() == Shape::List
    }

    fn part(self, key: &str) -> Option<Self> {
        self.field(key)
    }
}

/// The row's id: its only key, as in a material's tables, or the text of its first [id field](ID_FIELDS).
pub fn row_id<'a, T: Valued<'a>>(row: T) -> Option<Cow<'a, str>> {
    id_among(row, &ID_FIELDS)
}

fn id_among<'a, T: Valued<'a>>(row: T, fields: &[&str]) -> Option<Cow<'a, str>> {
    let only = |value: T| {
        let mut entries = value.nested().filter(|_| !value.is_reference());
        entries.next().filter(|_| entries.next().is_none())
    };
    if let Some(entry) = only(row) {
        return entry.nested_key();
    }
    let id = fields.iter().find_map(|key| row.part(key))?;
    id.scalar().or_else(|| only(id).filter(|_| !id.is_list())?.scalar())
}

/// What the row is called in a path: its id or else its names.
pub fn row_key<'a, T: Valued<'a>>(row: T) -> Option<String> {
    let names = || {
        let names = NAME_FIELDS.iter().filter_map(|key| row.part(key)?.scalar()).filter(|name| !name.is_empty());
        Some(names.collect::<Vec<_>>().join(" ")).filter(|names| !names.is_empty())
    };
    let readable = id_among(row, &ID_FIELDS[..ID_FIELDS.len() - 1]).map(String::from);
    readable.or_else(names).or_else(|| row_id(row).map(String::from))
}

/// Whether `typed`, as it stands between brackets in a path, is the row's key or id. A number is written `id 7`.
pub fn answers_to<'a, T: Valued<'a>>(row: T, typed: &str) -> bool {
    let is_meant = |key: &str| key == typed || typed.strip_prefix("id ") == Some(key);
    row_key(row).is_some_and(|key| is_meant(&key)) || row_id(row).is_some_and(|id| is_meant(&id))
}
