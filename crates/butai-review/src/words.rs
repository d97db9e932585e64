//! Wording that the reports, the command and the editor share.

/// `1 item` or `2 items`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether a character must be spelt out in a name. Control characters steer a terminal, and the others break lines
/// or turn the direction of writing, which can make one name look like another.
#[inline]
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}
