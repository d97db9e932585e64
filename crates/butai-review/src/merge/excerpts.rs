//! Cutting long values down to the places where they differ.

use super::Versions;

/// The most bytes of a value that is shown whole.
const MOST_WHOLE: usize = 160;

/// How many bytes are shown before and after the start of a difference.
const BEFORE: usize = 30;
const AFTER: usize = 60;

/// The values, short enough for a line each. Two that differ still do.
pub(super) fn shorten(values: Versions<Option<String>>) -> Versions<Option<String>> {
    let first_difference = |(a, b): (&Option<String>, &Option<String>)| {
        let (a, b) = a.as_ref().zip(b.as_ref()).filter(|(a, b)| a != b)?;
        Some(a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count())
    };
    let pairs = [(&values.base, &values.ours), (&values.base, &values.theirs), (&values.ours, &values.theirs)];
    let mut places: Vec<_> = pairs.into_iter().filter_map(first_difference).collect();
    places.extend(places.is_empty().then_some(BEFORE));
    places.sort_unstable();
    values.map(|value| value.map(|text| if text.len() > MOST_WHOLE { around(&text, &places) } else { text }))
}

fn around(text: &str, places: &[usize]) -> String {
    let (mut excerpt, mut shown) = (String::new(), 0);
    for &place in places {
        let start = text.floor_char_boundary(place.saturating_sub(BEFORE)).max(shown);
        let end = text.floor_char_boundary(place + AFTER);
        if start > shown {
            excerpt.push('…');
        }
        excerpt += &text[start..end];
        shown = end;
    }
    if shown < text.len() {
        excerpt.push('…');
    }
    excerpt
}
