//! Taking typed values from the parsed `butai.toml`. Each error comes from the key or value at fault, and its span.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Source, unknown_name_hint};
use crate::{Error, Result, limit};

/// The keys of the top level, and of each table that has fixed ones.
const KEYS: [(&str, &[&str]); 7] = [
    (
        TOP,
        &[
            "version",
            "roots",
            "extensions",
            "ignore",
            "meta-extension",
            "profiles",
            "limits",
            "diff",
            "check",
            "unused",
            "textures",
        ],
    ),
    ("limits", &limit::NAMES),
    ("diff", &["noise"]),
    ("check", &["ignore", "ignore-guids", "ignore-by-rule", "severity", "silence"]),
    ("silence", &["rule", "path", "object", "property", "name", "reason"]),
    ("unused", &["keep"]),
    ("textures", &["profiles", "paths", "mips", "compression", "max-size", "usage"]),
];
const TOP: &str = "";

/// A table, which may be absent.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    source: Source<'a>,
    name: &'a str,
    entries: Option<&'a DeTable<'a>>,
}

/// A key and its value, or one item of its list.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    source: Source<'a>,
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Table<'a> {
    pub fn top(source: Source<'a>, entries: &'a DeTable<'a>) -> Self {
        Self { source, name: TOP, entries: Some(entries) }
    }

    pub fn get(self, key: &'a str) -> Option<Setting<'a>> {
        self.entries?.get(key).map(|value| Setting { source: self.source, key, value })
    }

    /// In the order of the file.
    pub fn settings(self) -> Vec<Setting<'a>> {
        let mut entries: Vec<_> = self.entries.into_iter().flatten().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        entries.into_iter().map(|(key, value)| Setting { source: self.source, key: key.get_ref(), value }).collect()
    }

    /// Fails at the first key that does not belong here.
    pub(super) fn refuse_unknown_keys(self) -> Result<()> {
        let Some((_, known)) = KEYS.into_iter().find(|(table, _)| *table == self.name) else { return Ok(()) };
        let Some(unknown) = self.settings().into_iter().find(|setting| !known.contains(&setting.key)) else {
            return Ok(());
        };
        let key = unknown.key;
        // A key that is added at the end of the file lands in whichever table is last.
        let hint = match KEYS.into_iter().find(|(_, keys)| keys.contains(&key)) {
            Some((TOP, _)) => format!("move `{key}` above the first [table]"),
            Some(("silence", _)) => format!("move `{key}` under [[check.silence]]"),
            Some(("textures", _)) => format!("move `{key}` under [[textures]]"),
            Some((table, _)) => format!("move `{key}` under [{table}]"),
            None => unknown_name_hint(key, known),
        };
        let noun = if self.name == "limits" { "limit" } else { "setting" };
        Err(unknown.invalid(format!("there is no {noun} `{key}`"), hint))
    }

    pub fn table(self, key: &'a str) -> Result<Self> {
        let entries = match self.get(key).map(|setting| (setting, setting.value.get_ref())) {
            Some((_, DeValue::Table(entries))) => Some(entries),
            Some((_, DeValue::Array(items))) if items.is_empty() => None,
            Some((setting, _)) => {
                let header = self.header(key);
                return Err(setting.expected("a table", format!("write [{header}], and its settings below that")));
            }
            None => None,
        };
        let table = Self { name: key, entries, ..self };
        table.refuse_unknown_keys().map(|()| table)
    }

    fn header(self, key: &str) -> String {
        if self.name == TOP { key.into() } else { format!("{}.{key}", self.name) }
    }

    /// Each `[[key]]`.
    pub fn tables(self, key: &'a str) -> Result<Vec<Setting<'a>>> {
        let Some(setting) = self.get(key) else { return Ok(Vec::new()) };
        let not_a_list = || setting.expected("a list of tables", format!("write [[{}]] above each", self.header(key)));
        let items = setting.value.get_ref().as_array().ok_or_else(not_a_list)?;
        Ok(items.iter().map(|value| Setting { value, ..setting }).collect())
    }

    /// The list at `key`, or an empty one.
    pub fn texts(self, key: &'a str) -> Result<Vec<Spanned<String>>> {
        self.get(key).map_or(Ok(Vec::new()), Setting::texts)
    }
}

impl<'a> Setting<'a> {
    /// One of the [`tables`](Table::tables).
    pub fn table(self) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table", "write `{ key = … }`"))?;
        let table = Table { source: self.source, name: self.key, entries: Some(entries) };
        table.refuse_unknown_keys().map(|()| table)
    }

    /// A table that may have any keys, if it is one.
    pub fn open_table(self) -> Option<Table<'a>> {
        Some(Table { source: self.source, name: self.key, entries: Some(self.value.get_ref().as_table()?) })
    }

    pub fn value(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    pub fn line(self) -> u32 {
        self.source.line(self.value.span())
    }

    /// Puts an error on the setting's line.
    pub fn place(self, error: Error) -> Error {
        self.source.place(error, self.value.span())
    }

    pub fn invalid(self, cause: impl Into<String>, hint: impl Into<String>) -> Error {
        self.source.invalid(self.value.span(), cause, hint)
    }

    fn expected(self, what: &str, hint: impl Into<String>) -> Error {
        self.invalid(format!("expected {what} in `{}`", self.source.line_text(self.value.span())), hint)
    }

    pub fn text(self) -> Result<Spanned<String>> {
        let text = self.value.get_ref().as_str().ok_or_else(|| self.expected("text", "put one value in quotes"))?;
        Ok(Spanned::new(self.value.span(), text.into()))
    }

    pub fn texts(self) -> Result<Vec<Spanned<String>>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| {
            let example = if self.value.get_ref().is_str() { &self.source.text[self.value.span()] } else { "\"…\"" };
            self.expected("a list", format!("put it in brackets: [{example}]"))
        })?;
        items.iter().map(|value| Setting { value, ..self }.text()).collect()
    }

    pub fn flag(self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false", "write it without quotes"))
    }

    /// `None` if it is negative or too large.
    pub fn whole_number(self) -> Result<Option<u64>> {
        let not_a_number = || self.expected("a whole number", "write digits only, without quotes");
        let integer = self.value.get_ref().as_integer().ok_or_else(not_a_number)?;
        Ok(i64::from_str_radix(integer.as_str(), integer.radix()).ok().and_then(|number| number.try_into().ok()))
    }

    /// Any finite number.
    pub fn number(self) -> Result<f64> {
        let number = match self.value() {
            DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|it| it as f64),
            DeValue::Float(real) => real.as_str().parse().ok(),
            _ => None,
        };
        number
            .filter(|it| it.is_finite())
            .ok_or_else(|| self.expected("a number", "write it without quotes, as in 1.5"))
    }

    pub fn numbers(self) -> Result<Vec<f64>> {
        let items =
            self.value().as_array().ok_or_else(|| self.expected("a list of numbers", "write it as [1, 2, 3]"))?;
        items.iter().map(|value| Setting { value, ..self }.number()).collect()
    }

    /// The value that goes with the text.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text()?.into_inner();
        choices.iter().find(|(name, _)| *name == text).map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            self.invalid(format!("there is no value `{text}`"), unknown_name_hint(&text, &names))
        })
    }
}
