//! An item of a list, reduced to what matching needs.

use std::borrow::Cow;

use butai_unity::schema::{field, infer};
use butai_unity::{Field, FieldKind, values};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

/// A value, or a field of a record.
#[derive(Clone)]
pub(crate) struct Part<'a> {
    pub key: Cow<'a, str>,
    /// Of the key and the value.
    pub hash: u128,
    /// Whether it says which thing is meant, and not how much of it there is.
    pub is_identifying: bool,
    pub is_reference: bool,
    pub is_blank: bool,
    /// The value, if it is a struct.
    fields: Option<Field<'a>>,
}

#[derive(Clone)]
pub(crate) struct Item<'a> {
    /// The item as one value.
    pub whole: Part<'a>,
    /// The fields of a record. A scalar or reference has none.
    pub parts: Vec<Part<'a>>,
    /// The key, if the item is a map with one entry.
    pub sole_key: Option<Cow<'a, str>>,
}

/// How two records compare in the fields that both have. Those that only one has come with a newer format.
#[derive(Default)]
pub(super) struct Likeness {
    pub equal: usize,
    pub changed: usize,
    /// Whether one of the changed fields is identifying.
    pub names_another: bool,
    /// Whether the only one is called like an id.
    pub has_another_id: bool,
}

impl<'a> Part<'a> {
    pub fn of(key: Cow<'a, str>, value: Field<'a>) -> Self {
        let (reference, text) = (value.reference(), value.text());
        let hashed = |bytes: &[u8]| xxh3_128_with_seed(bytes, xxh3_64(key.as_bytes()));
        let hash = match (reference, &text) {
            // The import type differs between editors.
            (Some(target), _) => {
                let asset = target.asset().map_or([0; 16], |asset| asset.to_bytes());
                hashed([asset, i128::from(target.object().0).to_le_bytes()].as_flattened())
            }
            (_, Some(text)) => hashed(text.as_bytes()),
            _ => hashed(&values::fingerprint(value).to_le_bytes()),
        };
        let is_blank = reference.map_or(text.is_some_and(|text| text.is_empty()), |target| target.is_null());
        let fields = Some(value).filter(|value| is_struct(*value));
        Self {
            key,
            hash,
            is_identifying: infer::is_identifying(value),
            is_reference: reference.is_some(),
            is_blank,
            fields,
        }
    }

    /// An element of an array of integers.
    pub fn of_digits(key: Cow<'a, str>, digits: &[u8]) -> Self {
        let hash = xxh3_128_with_seed(digits, xxh3_64(key.as_bytes()));
        Self::plain(key, hash)
    }

    /// The keys, from this part's own on, of each field in its structs whose name `is_wanted`.
    pub(super) fn nested_keys(&self, is_wanted: &impl Fn(&str) -> bool) -> Vec<Vec<Cow<'a, str>>> {
        let mut found = Vec::new();
        let mut pending: Vec<_> = self.fields.map(|fields| (vec![self.key.clone()], fields)).into_iter().collect();
        while let Some((keys, fields)) = pending.pop() {
            for (key, value) in fields.children().filter_map(|value| Some((value.key()?, value))) {
                let below = || keys.iter().cloned().chain([key.clone()]).collect();
                found.extend(is_wanted(&key).then(below));
                pending.extend(is_struct(value).then(|| (below(), value)));
            }
        }
        found
    }

    /// The field that `keys` lead to from this part.
    pub(super) fn nested(&self, keys: &[Cow<'_, str>]) -> Option<Self> {
        if keys.is_empty() {
            return Some(self.clone());
        }
        let value = keys.iter().try_fold(self.fields?, |fields, key| fields.field(key))?;
        Some(Self::of(value.key()?, value))
    }

    fn plain(key: Cow<'a, str>, hash: u128) -> Self {
        Self { key, hash, is_identifying: false, is_reference: false, is_blank: false, fields: None }
    }
}

fn is_struct(value: Field<'_>) -> bool {
    value.kind() == FieldKind::Map && value.is_block()
}

impl<'a> Item<'a> {
    pub fn of(item: Field<'a>) -> Self {
        let is_record = |value: &Field<'_>| value.kind() != FieldKind::Scalar && value.reference().is_none();
        if !is_record(&item) {
            return Self { whole: Part::of("".into(), item), parts: Vec::new(), sole_key: None };
        }
        let only = item.children().next().filter(|_| item.is_block() && item.children().nth(1).is_none());
        // A struct that only wraps another is as good as that one.
        let record = only.filter(is_record).unwrap_or(item);
        let part =
            |(at, value): (usize, Field<'a>)| Part::of(value.key().unwrap_or_else(|| at.to_string().into()), value);
        let mut item = Self::of_parts(record.children().enumerate().map(part).collect());
        item.sole_key = only.and_then(Field::key);
        item.whole.hash ^= item.sole_key.as_ref().map_or(0, |key| xxh3_64(key.as_bytes()).into());
        item
    }

    pub fn of_parts(parts: Vec<Part<'a>>) -> Self {
        let hash = parts.iter().map(|part| part.hash).fold(0, u128::wrapping_add);
        Self { whole: Part::plain("".into(), hash), parts, sole_key: None }
    }

    pub fn hash(&self) -> u128 {
        self.whole.hash
    }

    pub fn part(&self, key: &str) -> Option<&Part<'a>> {
        self.parts.iter().find(|part| part.key == key)
    }

    /// Each field that `later` has too, as it is in both.
    pub(super) fn beside<'s>(&'s self, later: &'s Self) -> impl Iterator<Item = (&'s Part<'a>, &'s Part<'a>)> {
        self.parts.iter().enumerate().filter(|(_, part)| part.key != field::VERSION).filter_map(|(at, part)| {
            let in_place = later.parts.get(at).filter(|other| other.key == part.key);
            Some((part, in_place.or_else(|| later.part(&part.key))?))
        })
    }

    pub(super) fn likeness(&self, later: &Self) -> Likeness {
        self.compare(later, usize::MAX)
    }

    /// Whether `later` is surely this record after an edit. It stops at the second difference.
    pub(super) fn has_become(&self, later: &Self) -> bool {
        self.compare(later, 2).is_edit()
    }

    fn compare(&self, later: &Self, enough: usize) -> Likeness {
        let mut likeness = Likeness::default();
        for (was, is) in self.beside(later) {
            match was.fields.zip(is.fields) {
                _ if likeness.changed >= enough => break,
                _ if was.hash == is.hash => likeness.equal += 1,
                Some((was, is)) => likeness.count_within(was, is, enough),
                None => likeness.count_change(&was.key, was.is_identifying),
            }
        }
        likeness
    }
}

impl Likeness {
    fn count_change(&mut self, key: &str, is_identifying: bool) {
        self.changed += 1;
        self.names_another |= is_identifying;
        self.has_another_id = self.changed == 1 && infer::names_id(key);
    }

    /// A struct within the record counts field by field.
    fn count_within(&mut self, was: Field<'_>, is: Field<'_>, enough: usize) {
        for (old, in_place) in was.children().zip(is.children().map(Some).chain(std::iter::repeat(None))) {
            let key = old.key().unwrap_or_default();
            match in_place.filter(|new| new.key().is_some_and(|own| own == key)).or_else(|| is.field(&key)) {
                _ if self.changed >= enough => return,
                Some(_) if key == field::VERSION => {}
                Some(new) if old.raw() != new.raw() && is_struct(old) && is_struct(new) => {
                    self.count_within(old, new, enough)
                }
                Some(new) if values::identical(old, new) => self.equal += 1,
                Some(_) => self.count_change(&key, infer::is_identifying(old)),
                None => {}
            }
        }
    }

    /// Whether the later record, which stands where the earlier stood, is surely that one after an edit. With
    /// two changed fields, or another name and little else to go by, it may as well be a replacement.
    pub fn is_edit(&self) -> bool {
        self.changed <= 1 && !self.has_another_id && self.equal > usize::from(self.names_another)
    }
}
