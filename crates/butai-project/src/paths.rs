//! Paths as the index spells them: relative to the project's root, with `/`.

use std::path::{Component, Path};

pub(crate) use butai_scene::tidy_path as tidy;

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { [folder, "/", name].concat() }
}

/// The folder and the name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// What is left of `path` below `folder`; empty for the folder itself.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if rest.is_empty() || folder.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// The path itself, and then each folder above it but the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| path.rsplit_once('/').map(|(folder, _)| folder))
}

/// `path` once `from` is at `to`.
pub(crate) fn rebase(path: &str, from: &str, to: &str) -> String {
    match below(path, from) {
        Some(rest) if from.is_empty() && !rest.is_empty() => join(to, rest),
        Some(_) => [to, &path[from.len()..]].concat(),
        None => path.into(),
    }
}

/// The name without its extension, and the extension.
pub(crate) fn split_extension(name: &str) -> (&str, &str) {
    name.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).unwrap_or((name, ""))
}

/// Whether the extension is one of these, in any letter case.
pub(crate) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let (_, own) = split_extension(path);
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}

/// The way from `root` to `target`, both absolute; `None` if they are on different drives.
pub(crate) fn relative(root: &Path, target: &Path) -> Option<String> {
    let shared = root.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    let up = root.components().skip(shared).map(|_| Some(".."));
    let down = target.components().skip(shared).map(|part: Component<'_>| part.as_os_str().to_str());
    let parts: Vec<_> = up.chain(down).collect::<Option<_>>()?;
    (shared > 0).then(|| tidy(&parts.join("/")))
}
