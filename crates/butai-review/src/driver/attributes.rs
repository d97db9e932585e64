//! Git's attributes: the lines that name Butai's drivers, and what applies to a repository's files.

use std::collections::BTreeMap;
use std::io::{Seek, Write};

use butai_project::{Error, ErrorKind, Git, Result};

/// The name of both drivers.
pub(super) const DRIVER: &str = "butai";

/// The extensions under which Unity writes its text format.
const EXTENSIONS: [&str; 26] = [
    "unity",
    "prefab",
    "asset",
    "meta",
    "mat",
    "anim",
    "controller",
    "overrideController",
    "mask",
    "playable",
    "signal",
    "physicMaterial",
    "physicsMaterial",
    "physicsMaterial2D",
    "mixer",
    "preset",
    "lighting",
    "giparams",
    "spriteatlas",
    "spriteatlasv2",
    "terrainlayer",
    "brush",
    "renderTexture",
    "flare",
    "guiskin",
    "fontsettings",
];

const HEADING: &str = "# Unity's text files, for `butai git install`. Lines further down win over these.";
const BOM: &[u8] = b"\xEF\xBB\xBF";

pub(super) fn extension_of(path: &str) -> Option<&'static str> {
    let (_, extension) = path.rsplit_once('.')?;
    EXTENSIONS.into_iter().find(|known| *known == extension)
}

fn own_lines() -> impl Iterator<Item = String> {
    EXTENSIONS.iter().map(|extension| format!("*.{extension} merge={DRIVER} diff={DRIVER}"))
}

fn split(text: &[u8]) -> (&[u8], Vec<&[u8]>) {
    let (bom, text) = text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 });
    (bom, text.split_inclusive(|&byte| byte == b'\n').collect())
}

/// `text` with the lines that it lacks, and their number. They go first, because a later line wins: whatever
/// the file said about LFS, binary files or other drivers still holds.
pub(super) fn with_own_lines(text: &[u8]) -> (Vec<u8>, usize) {
    let (bom, lines) = split(text);
    let lacks = |own: &String| lines.iter().all(|line| line.trim_ascii() != own.as_bytes());
    let missing: Vec<_> = own_lines().filter(lacks).collect();
    let newline = if lines.first().is_some_and(|line| line.ends_with(b"\r\n")) { "\r\n" } else { "\n" };
    let heading = Some(HEADING.to_owned()).filter(|heading| !missing.is_empty() && lacks(heading));
    let added: String = heading.iter().chain(&missing).map(|line| format!("{line}{newline}")).collect();
    ([bom, added.as_bytes(), &lines.concat()].concat(), missing.len())
}

/// `text` without the lines that [`with_own_lines`] adds, and the number of patterns among them.
pub(super) fn without_own_lines(text: &[u8]) -> (Vec<u8>, usize) {
    let (bom, mut lines) = split(text);
    lines.retain(|line| line.trim_ascii() != HEADING.as_bytes());
    let before = lines.len();
    lines.retain(|line| own_lines().all(|own| line.trim_ascii() != own.as_bytes()));
    ([bom, &lines.concat()].concat(), before - lines.len())
}

/// What `git check-attr` says of a path. Each is `unspecified`, `set`, `unset` or a value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Attributes {
    pub merge: String,
    pub diff: String,
    pub filter: String,
    pub text: String,
    pub eol: String,
}

/// The files of one extension that have the same attributes.
pub(super) struct Group {
    pub extension: &'static str,
    pub attributes: Attributes,
    /// Empty if the group stands for files that are yet to be made.
    pub paths: Vec<String>,
}

/// The paths of Unity's files that git tracks or would add.
pub(super) fn unity_files(git: &Git) -> Result<Vec<String>> {
    let listed = git.text(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let mut paths: Vec<_> = listed.split('\0').filter(|path| extension_of(path).is_some()).map(String::from).collect();
    paths.dedup();
    Ok(paths)
}

/// Unity's files in the repository by their attributes, with a group for each extension that has no file yet.
pub(super) fn groups(git: &Git) -> Result<Vec<Group>> {
    let mut paths = unity_files(git)?;
    let real = paths.len();
    // Attributes may be set in a project's own folder, so a new file is imagined beside the existing ones.
    let folder = paths.iter().find_map(|path| Some(&path[..path.find("Assets/")?])).unwrap_or_default();
    let unused = EXTENSIONS.iter().filter(|&&it| paths.iter().all(|path| extension_of(path) != Some(it)));
    let imagined: Vec<_> = unused.map(|extension| format!("{folder}Assets/New.{extension}")).collect();
    paths.extend(imagined);

    // Through a file, since git would fill its output while a pipe to it was still being written.
    let answer = tempfile::tempfile().and_then(|mut list| {
        list.write_all((paths.join("\0") + "\0").as_bytes())?;
        list.rewind()?;
        git.command()
            .args(["check-attr", "-z", "--stdin", "merge", "diff", "filter", "text", "eol"])
            .stdin(list)
            .output()
    });
    let answer = answer.map_err(|error| Error::io("git check-attr", &error))?;
    if !answer.status.success() {
        return Err(Error::new(
            ErrorKind::Invalid,
            format!("git says: {}", String::from_utf8_lossy(&answer.stderr).trim()),
        ));
    }
    let answer = String::from_utf8_lossy(&answer.stdout);
    let values: Vec<_> = answer.split('\0').skip(2).step_by(3).collect();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (number, (path, values)) in paths.into_iter().zip(values.as_chunks::<5>().0).enumerate() {
        let [merge, diff, filter, text, eol] = values.map(String::from);
        let place = EXTENSIONS.iter().position(|&it| Some(it) == extension_of(&path)).unwrap_or_default();
        groups
            .entry((place, Attributes { merge, diff, filter, text, eol }))
            .or_default()
            .extend((number < real).then_some(path));
    }
    Ok(groups
        .into_iter()
        .map(|((place, attributes), paths)| Group { extension: EXTENSIONS[place], attributes, paths })
        .collect())
}
