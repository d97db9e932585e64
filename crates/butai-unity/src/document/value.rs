//! New content for a document, with no layout yet.

use std::borrow::Cow;

use butai_scene::AssetId;

use super::parser::Syntax;
use super::{Field, FileRef};

/// A value that is about to be written. Texts, integers, references, [`Map`]s and [`Field`]s convert into one.
#[derive(Clone, Debug)]
pub enum Value<'a> {
    /// A scalar, which is quoted only if it must be.
    Text(Cow<'a, str>),
    /// A scalar that is quoted in any case.
    Quoted(Cow<'a, str>),
    /// A reference.
    Reference(FileRef),
    /// A map with a line for each entry.
    Map(Map<'a>),
    /// A map in braces, as vectors and colours are written.
    Inline(Map<'a>),
    /// A list.
    List(Vec<Value<'a>>),
    /// What a document holds, be it this one or another. Under the same key it keeps its spelling, and only its
    /// indent and line endings follow the new place.
    Copy(Field<'a>),
}

/// Keys and their values, in order.
#[derive(Clone, Default, Debug)]
pub struct Map<'a>(pub(super) Vec<(Cow<'a, str>, Value<'a>)>);

/// An entry of a map, or an item of a list. A [`Field`] converts into a copy of itself.
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub(super) key: Option<Cow<'a, str>>,
    pub(super) value: Value<'a>,
}

impl<'a> Value<'a> {
    /// A list of these items.
    pub fn list(items: impl IntoIterator<Item = impl Into<Value<'a>>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// `[]`.
    pub const EMPTY_LIST: Value<'static> = Value::List(Vec::new());

    /// What `field` holds, apart from its document.
    pub fn owned(field: Field<'_>) -> Value<'static> {
        let entry = |child: Field<'_>| (child.key().unwrap_or_default().into_owned(), Self::owned(child));
        match (field.reference(), field.entry().syntax) {
            (Some(reference), _) => reference.into(),
            (_, Syntax::BlockMap) => Value::Map(field.children().map(entry).collect()),
            (_, Syntax::FlowMap) => Value::Inline(field.children().map(entry).collect()),
            (_, Syntax::BlockList | Syntax::FlowList) => Value::list(field.children().map(Self::owned)),
            _ => field.text().unwrap_or_default().into_owned().into(),
        }
    }

    /// The entry whose bytes stand for this value under `key`, outside brackets.
    pub(super) fn verbatim(&self, key: Option<&str>) -> Option<Field<'a>> {
        let Self::Copy(field) = *self else { return None };
        (!field.entry().in_flow && !field.is_meta_root() && field.key().as_deref() == key).then_some(field)
    }

    /// The outermost level of `field`, with copies below it.
    pub(super) fn unwrapped(field: Field<'a>) -> Self {
        let map = || field.children().map(|child| (child.key().unwrap_or_default(), child)).collect();
        match field.entry().syntax {
            Syntax::BlockMap => Self::Map(map()),
            Syntax::FlowMap => Self::Inline(map()),
            Syntax::BlockList | Syntax::FlowList => Self::list(field.children()),
            Syntax::Plain | Syntax::Folded | Syntax::Quoted => Self::Text(field.text().unwrap_or_default()),
        }
    }
}

impl<'a> Map<'a> {
    /// A map with no entries.
    pub fn new() -> Self {
        Self::default()
    }

    /// The map with one more entry at its end.
    #[must_use]
    pub fn with(mut self, key: impl Into<Cow<'a, str>>, value: impl Into<Value<'a>>) -> Self {
        self.0.push((key.into(), value.into()));
        self
    }

    /// Like [`with`](Self::with), if there is a value.
    #[must_use]
    pub fn with_some(self, key: impl Into<Cow<'a, str>>, value: Option<impl Into<Value<'a>>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    /// The map with all of `other` at its end.
    #[must_use]
    pub fn and(mut self, other: Map<'a>) -> Self {
        self.0.extend(other.0);
        self
    }

    /// The map with another value under `key`, if it has that key.
    #[must_use]
    pub fn replacing(mut self, key: &str, value: impl Into<Value<'a>>) -> Self {
        if let Some((_, present)) = self.0.iter_mut().find(|(own, _)| own == key) {
            *present = value.into();
        }
        self
    }

    /// The same with the values of `other` for the keys that both have, also within maps.
    #[must_use]
    pub fn overlaid(mut self, other: Map<'a>) -> Self {
        for (key, new) in other.0 {
            let Some((_, old)) = self.0.iter_mut().find(|(own, _)| *own == key) else { continue };
            match (old, new) {
                (Value::Map(old), Value::Map(new)) => *old = std::mem::take(old).overlaid(new),
                (old, new) => *old = new,
            }
        }
        self
    }

    /// The keys with their values, in order.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Value<'a>)> {
        self.0.iter().map(|(key, value)| (&**key, value))
    }

    /// The keys, in order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| &**key)
    }

    /// The same entries, in braces.
    pub fn inline(self) -> Value<'a> {
        Value::Inline(self)
    }
}

impl<'a, K: Into<Cow<'a, str>>, V: Into<Value<'a>>> FromIterator<(K, V)> for Map<'a> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }
}

impl<'a> Entry<'a> {
    /// An item for a list.
    pub fn item(value: impl Into<Value<'a>>) -> Self {
        Self { key: None, value: value.into() }
    }

    /// An entry for a map.
    pub fn keyed(key: impl Into<Cow<'a, str>>, value: impl Into<Value<'a>>) -> Self {
        Self { key: Some(key.into()), value: value.into() }
    }
}

impl<'a> From<Field<'a>> for Entry<'a> {
    fn from(field: Field<'a>) -> Self {
        Self { key: field.key(), value: Value::Copy(field) }
    }
}

impl<'a> From<Field<'a>> for Value<'a> {
    fn from(field: Field<'a>) -> Self {
        Self::Copy(field)
    }
}

impl<'a> From<Map<'a>> for Value<'a> {
    fn from(map: Map<'a>) -> Self {
        Self::Map(map)
    }
}

impl From<FileRef> for Value<'_> {
    fn from(reference: FileRef) -> Self {
        Self::Reference(reference)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

/// Unity writes 1 and 0.
impl From<bool> for Value<'_> {
    fn from(is_set: bool) -> Self {
        u8::from(is_set).into()
    }
}

macro_rules! from_display {
    ($($type:ty),*) => {$(
        impl From<$type> for Value<'_> {
            fn from(value: $type) -> Self {
                value.to_string().into()
            }
        }
    )*};
}

from_display!(u8, i32, u32, i64, usize, f32, AssetId);
