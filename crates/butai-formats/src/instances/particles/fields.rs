//! Typed values from TOML, whose errors name the key and the line.

use std::fmt::Display;

use butai_runtime::{Error, Result};
use butai_scene::closest;
use glam::Vec3;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// No number is larger, so that no product of a few overflows.
pub(super) const LARGEST: f64 = 1e6;
const MOST_ITEMS: usize = 256;
const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    text: &'a str,
    start: usize,
    entries: &'a DeTable<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    text: &'a str,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

pub(super) fn parse(text: &str) -> Result<DeTable<'_>> {
    if text.len() > MOST_BYTES {
        return Err(Error::invalid("the file is over 1 MiB, too large for an effect").with_hint("check its name"));
    }
    DeTable::parse(text).map(Spanned::into_inner).map_err(|error| {
        let hint = "an effect is TOML: `key = value`, with texts in straight quotes and a point in decimals";
        error_at(text, error.span().map_or(0, |span| span.start), error.message(), hint)
    })
}

fn error_at(text: &str, at: usize, cause: impl Display, hint: impl Into<String>) -> Error {
    let line = 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
    Error::invalid(cause).at_line(line as u32).with_hint(hint)
}

fn suggest(typed: &str, known: &[&str]) -> String {
    match closest(typed, known) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use one of: {}", known.join(", ")),
    }
}

impl<'a> Table<'a> {
    pub fn root(text: &'a str, entries: &'a DeTable<'a>) -> Self {
        Self { text, start: 0, entries }
    }

    /// Fails at the first other key.
    pub fn allow(self, keys: &[&str]) -> Result<()> {
        let others = self.entries.keys().filter(|key| !keys.contains(&&**key.get_ref()));
        others.min_by_key(|key| key.span().start).map_or(Ok(()), |key| {
            let cause = format!("there is no key `{}` here", key.get_ref());
            Err(error_at(self.text, key.span().start, cause, suggest(key.get_ref(), keys)))
        })
    }

    pub fn get(self, key: &'a str) -> Option<Field<'a>> {
        self.entries.get(key).map(|value| Field { text: self.text, key, value })
    }

    pub fn need(self, key: &'a str) -> Result<Field<'a>> {
        self.get(key).ok_or_else(|| error_at(self.text, self.start, format_args!("`{key}` is missing"), "add it"))
    }

    pub fn or<T>(self, key: &'a str, default: T, read: impl FnOnce(Field<'a>) -> Result<T>) -> Result<T> {
        self.get(key).map_or(Ok(default), read)
    }
}

impl<'a> Field<'a> {
    /// `cause` follows the key's name.
    pub fn error(self, cause: impl Display, hint: impl Into<String>) -> Error {
        error_at(self.text, self.value.span().start, format_args!("`{}` {cause}", self.key), hint)
    }

    /// The value as it is written.
    pub fn source(self) -> &'a str {
        self.text.get(self.value.span()).unwrap_or_default()
    }

    pub fn text(self) -> Option<&'a str> {
        self.value.get_ref().as_str()
    }

    pub fn is_list(self) -> bool {
        self.value.get_ref().is_array()
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn number(self, min: f64, max: f64) -> Result<f64> {
        let number = match self.value.get_ref() {
            DeValue::Integer(it) => i64::from_str_radix(it.as_str(), it.radix()).map_or(f64::NAN, |it| it as f64),
            DeValue::Float(it) => it.as_str().parse().unwrap_or(f64::NAN),
            _ => return Err(self.error("must be a number", "write it without quotes or a unit, as in 1.5")),
        };
        match (min..=max).contains(&number) {
            true => Ok(number),
            false => Err(self.error(format_args!("cannot be {}", self.source()), format!("use {min} to {max}"))),
        }
    }

    pub fn whole(self, min: u32, max: u32) -> Result<u32> {
        match self.number(min.into(), max.into())? {
            number if number.fract() == 0.0 => Ok(number as u32),
            _ => Err(self.error("must be a whole number", "round it")),
        }
    }

    pub fn vector(self, min: f64) -> Result<Vec3> {
        let Some([x, y, z]) = self.value.get_ref().as_array().map(|items| &items[..]) else {
            return Err(self.error("must be a list of three numbers", "write [x, y, z], where y is up"));
        };
        let part = |value| Self { value, ..self }.number(min, LARGEST).map(|part| part as f32);
        Ok(Vec3::new(part(x)?, part(y)?, part(z)?))
    }

    pub fn choice(self, choices: &[&str]) -> Result<&'a str> {
        self.text().filter(|text| choices.contains(text)).ok_or_else(|| {
            self.error(format_args!("cannot be {}", self.source()), suggest(self.text().unwrap_or_default(), choices))
        })
    }

    /// A table with no other keys than these.
    pub fn table(self, keys: &[&str]) -> Result<Table<'a>> {
        let Some(entries) = self.value.get_ref().as_table() else {
            return Err(self.error("must be a table", format!("write {{ {} = … }}", keys.join(" = …, "))));
        };
        let table = Table { text: self.text, start: self.value.span().start, entries };
        table.allow(keys).map(|()| table)
    }

    /// The items of a list, or a single value as the only one.
    pub fn one_or_more<T>(self, read: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        let items = self.value.get_ref().as_array().map_or(std::slice::from_ref(self.value), |items| &items[..]);
        if !(1..=MOST_ITEMS).contains(&items.len()) {
            let hint = format!("give 1 to {MOST_ITEMS}, or remove the key");
            return Err(self.error(format_args!("has {} items", items.len()), hint));
        }
        items.iter().map(|value| read(Self { value, ..self })).collect()
    }
}
