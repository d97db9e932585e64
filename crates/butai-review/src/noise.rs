//! What a save changes by itself: rounding, derived fields and the bookkeeping of the format.

/// Whether the editor works out this field, or this override's, again from others.
pub(crate) fn is_derived(path: &str) -> bool {
    let field = path.split('.').next().unwrap_or(path);
    matches!(field, "m_RootOrder" | "m_LocalEulerAnglesHint" | "m_IndirectSpecularColor" | "m_EditorClassIdentifier")
}

/// Whether a newer editor renames or renumbers this field.
pub(crate) fn is_bookkeeping(key: &str) -> bool {
    matches!(
        key,
        "serializedVersion"
            | "m_PrefabParentObject"
            | "m_PrefabInternal"
            | "m_PrefabInstance"
            | "m_PrefabAsset"
            | "m_CorrespondingSourceObject"
    )
}

/// Whether two texts under `key` are one number, rounded differently.
pub(crate) fn is_rounding(key: &str, a: &str, b: &str) -> bool {
    // Files do not say which scalars are numbers, and version 1.10 is not version 1.1.
    let is_words = |part: &str| {
        key.len() >= part.len() && key[key.floor_char_boundary(key.len() - part.len())..].eq_ignore_ascii_case(part)
    };
    let is_fraction = |text: &str| text.contains('.') || text == "-0";
    let (Ok(x), Ok(y)) = (a.parse::<f64>(), b.parse::<f64>()) else { return false };
    // A coordinate is the end of a chain of transforms, so it drifts by a fixed amount even near zero.
    let drift = if matches!(key, "x" | "y" | "z" | "w") { 5e-5 } else { 1e-7 };
    let (drift, share) = if is_double(a, x) || is_double(b, y) { (1e-9, 1e-12) } else { (drift, 2e-6) };
    (is_fraction(a) || is_fraction(b))
        && !["name", "text", "version", "string", "label", "id"].into_iter().any(is_words)
        && x.is_finite()
        && y.is_finite()
        && (x - y).abs() <= f64::max(drift, share * x.abs().max(y.abs()))
}

/// Whether a number is more precise than a float can be, as a latitude or a time stamp is.
fn is_double(text: &str, number: f64) -> bool {
    let digits = text.bytes().take_while(|it| !matches!(it, b'e' | b'E')).filter(u8::is_ascii_digit);
    digits.skip_while(|&digit| digit == b'0').count() > 9 && f64::from(number as f32) != number
}
