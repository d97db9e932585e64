//! A value that overrides can change in place. Untouched parts stay packed.

use std::borrow::Cow;
use std::sync::Arc;

use butai_scene::{Origin, Properties, PropertiesBuilder, Property, Reference, Shape};

use super::{SkipReason, managed};

/// Where a value was set.
#[derive(Clone, Copy)]
pub(super) enum At<'a> {
    Source(Origin<'a>),
    /// A line of the file that holds the instance.
    Override(u32),
}

#[derive(Clone)]
pub(super) enum Body<'a> {
    Packed(Property<'a>),
    /// A new field or element, whose shape the first override decides.
    Blank,
    Text(Cow<'a, str>),
    Reference(Reference),
    Map(Vec<(Cow<'a, str>, Draft<'a>)>),
    List(Vec<Draft<'a>>),
}

#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub at: At<'a>,
    pub body: Body<'a>,
}

impl<'a> Draft<'a> {
    pub fn packed(value: Property<'a>) -> Self {
        Self { at: At::Source(value.origin()), body: Body::Packed(value) }
    }

    pub fn set(line: u32, body: Body<'a>) -> Self {
        Self { at: At::Override(line), body }
    }

    pub fn text(line: u32, text: impl Into<Cow<'a, str>>) -> Self {
        Self::set(line, Body::Text(text.into()))
    }

    pub fn map<const N: usize>(line: u32, entries: [(&'a str, Draft<'a>); N]) -> Self {
        Self::set(line, Body::Map(entries.map(|(key, value)| (key.into(), value)).into()))
    }

    /// The body, unpacked by one level.
    pub fn open(&mut self) -> &mut Body<'a> {
        if let Body::Packed(value) = self.body {
            let entry = |child: Property<'a>| (child.key().unwrap_or("").into(), Self::packed(child));
            self.body = match value.shape() {
                // A blank that an inner instance left was packed as empty text.
                Shape::Text("") if value.origin().is_override() => Body::Blank,
                Shape::Text(text) => Body::Text(text.into()),
                Shape::Reference(reference) => Body::Reference(reference),
                Shape::List => Body::List(value.children().map(Self::packed).collect()),
                _ => Body::Map(value.children().map(entry).collect()),
            };
        }
        &mut self.body
    }

    pub fn as_text(&mut self) -> Option<&str> {
        match self.open() {
            Body::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn get(&mut self, key: &str) -> Option<&mut Draft<'a>> {
        match self.open() {
            Body::Map(entries) => entries.iter_mut().find(|(other, _)| other == key).map(|(_, value)| value),
            _ => None,
        }
    }

    /// The entry `key`, which is added if it is absent: a source that an older editor saved lacks new fields.
    pub fn entry(&mut self, key: Cow<'a, str>, line: u32) -> Result<&mut Draft<'a>, SkipReason> {
        // Unity writes nothing after the key of an object without fields.
        if matches!(self.open(), Body::Blank) || self.as_text() == Some("") {
            self.body = Body::Map(Vec::new());
        }
        let Body::Map(entries) = &mut self.body else { return Err(SkipReason::OtherShape) };
        let index = entries.iter().position(|(other, _)| *other == key).unwrap_or_else(|| {
            entries.push((key, Self::set(line, Body::Blank)));
            entries.len() - 1
        });
        Ok(&mut entries[index].1)
    }

    /// Zeroes the value as the work of the override on `line`, and returns how many values are left. A text that
    /// reads as a number is taken for one. `id_key` is the key of a managed reference.
    pub fn zero(&mut self, line: u32, id_key: &'a str) -> usize {
        if managed::id_in(self, id_key).is_some() {
            *self = Self::map(line, [(id_key, Self::text(line, managed::NULL.to_string()))]);
            return 2;
        }
        self.at = At::Override(line);
        match self.open() {
            Body::Map(entries) => {
                return 1 + entries.iter_mut().map(|(_, value)| value.zero(line, id_key)).sum::<usize>();
            }
            Body::List(items) => items.clear(),
            Body::Text(text) => *text = if is_number(text) { "0" } else { "" }.into(),
            Body::Reference(reference) => *reference = Reference::Null,
            Body::Packed(_) | Body::Blank => {}
        }
        1
    }

    /// Packs the entries of this map. `file` holds the instance.
    pub fn pack(&self, builder: &mut PropertiesBuilder, file: &Arc<str>) -> Properties {
        builder.start(0);
        if let Body::Map(entries) = &self.body {
            entries.iter().for_each(|(key, value)| value.write(key, builder, file));
        }
        builder.finish()
    }

    /// What will be written, unless it is an opened map or list.
    fn shape(&self) -> Option<Shape<'_>> {
        match &self.body {
            Body::Packed(value) => Some(value.shape()),
            Body::Blank => Some(Shape::Text("")),
            Body::Text(text) => Some(Shape::Text(text)),
            Body::Reference(reference) => Some(Shape::Reference(*reference)),
            Body::Map(_) | Body::List(_) => None,
        }
    }

    fn write(&self, key: &str, builder: &mut PropertiesBuilder, file: &Arc<str>) {
        let line = match self.at {
            // It brings its own origin.
            _ if matches!(self.body, Body::Packed(_)) => 0,
            At::Source(origin) => {
                builder.set_origin(&origin.shared_file(), origin.is_override());
                origin.line()
            }
            At::Override(line) => {
                builder.set_origin(file, true);
                line
            }
        };
        match &self.body {
            Body::Packed(value) => builder.copy(key, *value),
            Body::Blank => builder.text(key, line, ""),
            Body::Text(text) => builder.text(key, line, text),
            Body::Reference(reference) => builder.reference(key, line, *reference),
            Body::Map(entries) => {
                builder.open_map(key, line);
                entries.iter().for_each(|(key, value)| value.write(key, builder, file));
                builder.close();
            }
            Body::List(items) => {
                builder.open_list(key, line);
                // An empty value is also how an override writes a null.
                let is_of_references = items.iter().any(|item| matches!(item.shape(), Some(Shape::Reference(_))));
                for item in items {
                    match is_of_references && item.shape() == Some(Shape::Text("")) {
                        true => Self { at: item.at, body: Body::Reference(Reference::Null) }.write("", builder, file),
                        false => item.write("", builder, file),
                    }
                }
                builder.close();
            }
        }
    }
}

/// Arrays in hex and GUIDs can be all digits too, but start with a zero or are longer than any number.
fn is_number(text: &str) -> bool {
    let is_padded = matches!(text.as_bytes(), [b'0', b'0'..=b'9' | b'a'..=b'f', ..]);
    !is_padded && text.len() < 32 && text.parse::<f64>().is_ok()
}
