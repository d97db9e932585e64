//! The values that a new object starts with, in any version of the editor, for telling them from what a person set.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use butai_scene::{Property, Reference, Shape};
use foldhash::HashMap;

use super::defaults::Defaults;
use crate::edit::{Map, Value};
use crate::values::join;

/// The first values of one class, by path. A vector's parts are joined by commas.
#[derive(Default, Debug)]
pub struct Usual(HashMap<String, BTreeSet<String>>);

impl Usual {
    /// Those of one of Unity's classes, or of a common package's.
    pub fn of(type_name: &str) -> Arc<Self> {
        static KNOWN: LazyLock<Mutex<HashMap<String, Arc<Usual>>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(type_name.into()).or_insert_with(|| Self::from_tables(type_name).into()).clone()
    }

    /// Those that a script's code gives.
    pub fn of_fields(fields: &Map<'_>) -> Self {
        let mut usual = Self::from_tables("MonoBehaviour");
        usual.add("", fields);
        usual
    }

    fn from_tables(type_name: &str) -> Self {
        let mut usual = Self::default();
        let defaults = Defaults::named(if type_name == "TextMeshPro" { "TextMeshProUGUI" } else { type_name });
        defaults.into_iter().flat_map(Defaults::in_each_version).for_each(|fields| usual.add("", &fields));
        let covers = |class| class == type_name || class == "*" || (class == "Renderer" && type_name.ends_with(class));
        for line in include_str!("usual.txt").lines() {
            let [class, start, values] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
            for (key, values) in values.split(' ').filter(|_| covers(class)).filter_map(|entry| entry.split_once('=')) {
                let known = usual.0.entry([start, key].concat()).or_default();
                known.extend(values.split('|').map(String::from));
                known.retain(|_| values != "!");
            }
        }
        usual
    }

    fn add(&mut self, path: &str, fields: &Map<'_>) {
        for (key, value) in fields.entries() {
            let (path, text) = (join(path, key), |value: &Value<'_>| match value {
                Value::Text(text) | Value::Quoted(text) => text.to_string(),
                Value::Reference(target) if !target.is_null() => format!("&{}", target.object()),
                Value::Reference(_) => "None".into(),
                Value::List(items) => format!("[{}]", items.len()),
                _ => String::new(),
            });
            let text = match value {
                Value::Map(inner) => {
                    self.add(&path, inner);
                    continue;
                }
                Value::Inline(parts) => parts.entries().map(|(_, part)| text(part)).collect::<Vec<_>>().join(","),
                Value::List(items) => {
                    items.iter().enumerate().for_each(|(at, item)| {
                        self.add("", &Map::new().with(format!("{path}[{at}]"), item.clone()));
                    });
                    text(value)
                }
                _ => text(value),
            };
            self.0.entry(path).or_default().insert(text);
        }
    }

    /// The paths whose first value is known, in no order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Whether a new object has this value at `path`; `None` where that is not known. A map of which only some parts
    /// are known counts by those, and by whether the others are blank.
    pub fn has(&self, path: &str, value: Property<'_>) -> Option<bool> {
        let is_usual = |known: &BTreeSet<String>, text: &str| known.iter().any(|usual| is_same(usual, text));
        let inner = |(at, part): (usize, Property<'_>)| {
            let path = part.key().map_or_else(|| format!("{path}[{at}]"), |key| join(path, key));
            self.has(&path, part).ok_or_else(|| is_blank(part))
        };
        let known = self.0.get(path);
        match value.shape() {
            Shape::Text(text) => Some(is_usual(known?, text)),
            Shape::Reference(Reference::Null) => Some(is_usual(known?, "None")),
            Shape::Reference(Reference::Asset(asset, id)) if asset.is_built_in() => {
                Some(is_usual(known?, &format!("&{id}")))
            }
            Shape::Reference(_) => Some(false),
            Shape::List => {
                let is_as_long = is_usual(known?, &format!("[{}]", value.children().count()));
                Some(is_as_long && value.children().enumerate().all(|item| inner(item).unwrap_or_else(|blank| blank)))
            }
            _ if let Some(known) = known => {
                Some(is_usual(known, &value.children().filter_map(Property::text).collect::<Vec<_>>().join(",")))
            }
            _ => {
                let parts = value.children().filter(|part| part.key() != Some(super::field::VERSION));
                let parts: Vec<_> = parts.enumerate().map(inner).collect();
                parts.iter().any(Result::is_ok).then(|| parts.iter().all(|part| part.unwrap_or_else(|blank| blank)))
            }
        }
    }
}

/// Whether a value holds only zeros, nulls and empty texts.
pub fn is_blank(value: Property<'_>) -> bool {
    crate::noise::Content::weight(value) == crate::noise::Weight::Blank
}

fn is_same(usual: &str, text: &str) -> bool {
    let is_part_same = |(a, b): (&str, &str)| {
        // Whole numbers are compared as they stand, since a float would drop the low bits of a mask.
        let is_fraction = [a, b].iter().any(|text| text.contains('.') || *text == "-0");
        a == b || (is_fraction && a.parse::<f32>().is_ok_and(|number| b.parse() == Ok(number)))
    };
    usual.split(',').count() == text.split(',').count() && usual.split(',').zip(text.split(',')).all(is_part_same)
}
