//! Comparing names and paths the way people type them.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

/// The form in which two names are equal if they differ only in letter case or Unicode composition.
pub fn fold_name(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// The order of names in lower case, with each run of digits as one number: `axle_1`, `AXLES`, `Door2`, `Door12`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn keys(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|run| {
            // A number of any size is compared by its length first.
            let digits = &run[run.iter().take_while(|&&byte| byte == b'0').count()..];
            if run[0].is_ascii_digit() {
                (b'0', digits.len(), digits)
            } else {
                (run[0].to_ascii_lowercase(), 0, &[][..])
            }
        })
    }
    keys(a).cmp(keys(b))
}

/// Whether Windows takes a file of this name for a device, as it does `NUL` and `com1.txt`.
pub fn is_windows_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    let port = stem.strip_suffix(|last: char| last.is_ascii_digit() || "¹²³".contains(last));
    matches!(&*stem, "con" | "prn" | "aux" | "nul") || matches!(port, Some("com" | "lpt"))
}

/// Resolves `.`, `..`, backslashes and doubled slashes, without looking at the disk.
pub fn tidy_path(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The candidate that `typed` most probably misspells, if any comes close. The first of equals wins.
pub fn closest<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let typed = fold_name(typed);
    let length = typed.chars().count();
    let mut best = (length.div_ceil(3).min(6) + 1, None);
    for candidate in candidates {
        // The difference in length is a lower bound, and far cheaper.
        if candidate.as_ref().chars().count().abs_diff(length) < best.0 {
            let distance = strsim::osa_distance(&typed, &fold_name(candidate.as_ref()));
            if distance < best.0 {
                best = (distance, Some(candidate));
            }
        }
    }
    best.1
}

/// `name` in composed form, which is how keyboards produce it.
pub(crate) fn composed(name: &str) -> std::borrow::Cow<'_, str> {
    if unicode_normalization::is_nfc(name) { name.into() } else { name.nfc().collect::<String>().into() }
}
