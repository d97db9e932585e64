//! The ways in which people write one path.

use std::borrow::Cow;

use butai_scene::tidy_path;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The form in which all spellings of a path are equal: with `/`, without `.` and `..`, composed, and with
/// the extension in lower case. Other letters keep their case, so that no file system changes an answer.
pub(crate) fn canonical(path: &str) -> Cow<'_, str> {
    let extension = |path: &str| path.rfind(['.', '/']).filter(|&at| path[at..].starts_with('.')).unwrap_or(path.len());
    let mut previous = b'/';
    let is_plain = path.bytes().all(|byte| {
        let follows_slash = std::mem::replace(&mut previous, byte) == b'/';
        byte != b'\\' && !(follows_slash && matches!(byte, b'.' | b'/'))
    });
    if is_plain
        && !path[extension(path)..].bytes().any(|byte| byte.is_ascii_uppercase())
        && (path.is_ascii() || is_nfc(path))
    {
        return path.into();
    }
    let mut path: String = tidy_path(path).nfc().collect();
    let at = extension(&path);
    path[at..].make_ascii_lowercase();
    path.into()
}
