//! Guesses at what a field means, from its name and values. Nothing else guesses.

pub use butai_scene::rows::{ID_FIELDS, NAME_FIELDS, Valued, answers_to, row_id, row_key};

use crate::{Field, FieldKind};

#[doc(hidden)]
impl<'a> Valued<'a> for Field<'a> {
    fn scalar(self) -> Option<std::borrow::Cow<'a, str>> {
        self.text()
    }

    fn is_reference(self) -> bool {
        self.reference().is_some()
    }

    fn is_list(self) -> bool {
        self.kind() == FieldKind::List
    }
}

/// The words of a field's name: `m_SortingLayerID` has `Sorting`, `Layer` and `ID`.
fn words(key: &str) -> impl Iterator<Item = &str> {
    // A property's backing field is `<Name>k__BackingField`.
    let name = key.strip_prefix('<').and_then(|rest| rest.split_once('>')).map_or(key, |(name, _)| name);
    let mut rest = name.strip_prefix("m_").unwrap_or(name);
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_alphanumeric());
        let mut after_small = false;
        let end = rest.find(|letter: char| {
            let is_end = !letter.is_alphanumeric() || (letter.is_uppercase() && after_small);
            after_small = letter.is_lowercase() || letter.is_numeric();
            is_end
        });
        let word;
        (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(word).filter(|word| !word.is_empty())
    })
}

fn is_one_of(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}

fn ends_in(key: &str, known: &[&str]) -> bool {
    words(key).last().is_some_and(|last| is_one_of(last, known))
}

pub(super) fn names_rotation(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ["rot", "orientation", "quat"].iter().any(|word| key.contains(word))
}

pub(super) fn names_scale(key: &str) -> bool {
    key.to_ascii_lowercase().contains("scale")
}

/// Whether the field holds words, even where they look like a number: version 1.10 is not version 1.1.
pub(super) fn names_text(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ["name", "text", "version", "string", "label", "id"].iter().any(|word| key.ends_with(word))
}

/// Whether a key starts with a word such as `is` or `use`.
pub(super) fn names_switch(key: &str) -> bool {
    const WORDS: [&str; 10] = ["is", "use", "has", "enable", "enabled", "loop", "mute", "play", "receive", "flip"];
    let name = key.strip_prefix("m_").unwrap_or(key);
    let end =
        name.char_indices().skip(1).find(|(_, letter)| !letter.is_ascii_lowercase()).map_or(name.len(), |(at, _)| at);
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(&name[..end]))
}

/// Whether the field is called like one that people fill with words. Unlike an id or a version, it is seldom a number.
pub(super) fn names_words(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ["name", "text", "string", "label", "labels", "userdata"].iter().any(|word| key.ends_with(word))
}

/// Whether a field of a list's items is called like an id, which stays the same while its item is edited.
pub fn names_id(key: &str) -> bool {
    ID_FIELDS.contains(&key) || ends_in(key, &["id", "guid", "uid", "uuid", "key"])
}

/// Whether a field of a list's items is called like the name by which people know an item.
pub fn names_name(key: &str) -> bool {
    ends_in(key, &["name", "title", "label", "address", "path"])
}

/// The field by which keyframes and events are sorted.
pub const TIME: &str = "time";

/// How far a field that differs in all items of a list can be trusted to tell which is which, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Identity {
    /// It is handed out and never edited.
    Id,
    /// It is typed, but an item under another key is another item.
    Key,
    /// The schema says that it is the key. It can be edited.
    Declared,
    /// It is called like an id or a name, and is words or a reference.
    Name,
    /// It is words or a reference.
    Words,
    /// It is a number that is called like an id, or a time. It may only count the items.
    Number,
}

/// What the field `key` of a list's items says about them. It `is_identifying` if that holds for each of its values.
pub fn identity(key: &str, is_identifying: bool) -> Option<Identity> {
    match key {
        "m_GUID" => Some(Identity::Id),
        _ if ID_FIELDS.contains(&key) => Some(if names_keys(key) { Identity::Key } else { Identity::Id }),
        _ if is_identifying && words(key).count() == 1 && names_id(key) => Some(Identity::Key),
        _ if is_identifying => Some(if names_id(key) || names_name(key) { Identity::Name } else { Identity::Words }),
        _ => (names_id(key) || key == TIME).then_some(Identity::Number),
    }
}

/// Whether a field is called like the keys of a dictionary.
pub fn names_keys(key: &str) -> bool {
    words(key).any(|word| is_one_of(word, &["key", "keys"]))
}

/// Whether two lists of one map are called like the keys and the values of one dictionary.
pub fn names_keys_and_values(keys: &str, values: &str) -> bool {
    let without = |key: &str, known: [&str; 2]| {
        let mut words: Vec<_> = words(key).map(str::to_lowercase).collect();
        words.remove(words.iter().position(|word| known.contains(&word.as_str()))?);
        Some(words)
    };
    without(keys, ["key", "keys"]).is_some_and(|stem| without(values, ["value", "values"]) == Some(stem))
}

/// Whether the value has the parts of a quaternion, and unit length.
pub fn is_unit_quaternion(value: Field<'_>) -> bool {
    let square = |axis| Some(value.field(axis)?.parse::<f64>()?.powi(2));
    ["x", "y", "z", "w"].into_iter().map(square).sum::<Option<f64>>().is_some_and(|sum| (sum - 1.0).abs() < 1e-3)
}

/// Whether the value says which thing is meant, as words and references do, and not how much of it there is.
pub fn is_identifying(value: Field<'_>) -> bool {
    match (value.reference(), value.text()) {
        (Some(reference), _) => !reference.is_null(),
        (_, Some(text)) => is_words(&text),
        _ => false,
    }
}

/// Whether a scalar is words, and no number or array of integers.
pub fn is_words(text: &str) -> bool {
    // A GUID has the length of four integers, and is far more common in a list's item.
    let is_array = text.len() != 32 && text.starts_with(|c: char| c.is_ascii_digit()) && is_hex_array(text);
    !text.is_empty() && text.parse::<f64>().is_err() && !is_array
}

/// Whether a scalar may be an array of integers, which Unity writes as little-endian hex. An empty one has no text.
pub fn is_hex_array(text: &str) -> bool {
    text.len().is_multiple_of(2) && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

/// Whether a scalar reads as an integer of 32 bits, in the only way in which Unity writes one.
pub fn is_decimal(text: &str) -> bool {
    text.parse::<i32>().is_ok_and(|number| number.to_string() == text)
}

/// The value of one element of an array of integers.
pub fn integer(digits: &[u8]) -> Option<i64> {
    let unused = 64_usize.checked_sub(4 * digits.len()).filter(|&bits| bits < 64)?;
    let value = u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()? << unused;
    Some((value.swap_bytes() << unused).cast_signed() >> unused)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_little_endian_and_signed() {
        let read = ["1e000000", "feffffff", "01", "0001000000000000"].map(|digits| integer(digits.as_bytes()));
        assert_eq!(read, [30, -2, 1, 256].map(Some));
    }

    #[test]
    fn names_are_judged_by_their_words() {
        for id in ["id", "m_Id", "itemID", "<Id>k__BackingField", "_guid", "Key"] {
            assert!(names_id(id), "{id}");
        }
        for other in ["grid", "valid", "monkey", "idle"] {
            assert!(!names_id(other), "{other}");
        }
        for (keys, values) in [("m_Keys", "m_Values"), ("_keyData", "_valueData"), ("lootKeys", "lootValues")] {
            assert!(names_keys_and_values(keys, values), "{keys}");
        }
        assert!(!names_keys_and_values("lootKeys", "shopValues") && !names_keys_and_values("monkeys", "values"));
    }
}
