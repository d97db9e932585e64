//! The three versions that git keeps of a file that is not merged yet.

use std::fs;
use std::path::{Path, PathBuf};

use butai_project::{Error, ErrorKind, Git, Result};

use super::survivor::Survivor;
use crate::merge::{Conflicted, Versions};

/// The unmerged files at or below the absolute `path`, those in submodules too.
pub(super) fn unmerged(git: &Git, path: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = entries(git, path)?.into_iter().map(|entry| git.top().join(entry.path)).collect();
    for inner in
        git.submodules()?.into_iter().filter_map(|(_, inner)| inner.filter(|inner| inner.top().starts_with(path)))
    {
        paths.extend(entries(&inner, inner.top())?.into_iter().map(|entry| inner.top().join(entry.path)));
    }
    paths.dedup();
    Ok(paths)
}

struct Entry {
    is_file: bool,
    blob: String,
    stage: String,
    path: String,
}

fn entries(git: &Git, path: &Path) -> Result<Vec<Entry>> {
    let listed =
        git.text(["ls-files".as_ref(), "--unmerged".as_ref(), "-z".as_ref(), "--".as_ref(), path.as_os_str()])?;
    let entry = |record: &str| {
        let (details, path) = record.split_once('\t')?;
        let [mode, blob, stage] = details.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some(Entry { is_file: mode.starts_with("100"), blob: blob.into(), stage: stage.into(), path: path.into() })
    };
    Ok(listed.split('\0').filter_map(entry).collect())
}

pub(super) struct Stages {
    git: Git,
    path: String,
    blobs: Versions<Option<String>>,
    /// Each as a checkout would write it; `None` where that version has no such file.
    pub files: Versions<Option<Vec<u8>>>,
}

impl Stages {
    /// `None` unless git has `file` as unmerged.
    pub fn read(git: &Git, file: &Path) -> Result<Option<Self>> {
        let entries = entries(git, file)?;
        let Some(path) = entries.first().map(|entry| entry.path.clone()) else { return Ok(None) };
        if entries.iter().any(|entry| !entry.is_file || entry.path != path) {
            let error = Error::new(ErrorKind::Refused, "a version of this is a link, a folder or a submodule");
            return Err(error.in_file(path, None).with_hint("settle it with git"));
        }
        let blobs = Versions { base: "1", ours: "2", theirs: "3" }
            .map(|stage| entries.iter().find(|entry| entry.stage == stage).map(|entry| entry.blob.clone()));
        let mut stages = Self { git: git.clone(), path, blobs, files: Versions::default() };
        stages.files = stages
            .blobs
            .as_ref()
            .map(|blob| blob.as_ref().map(|blob| stages.checked_out(blob)).transpose())
            .transpose()?;
        Ok(Some(stages))
    }

    fn checked_out(&self, blob: &str) -> Result<Vec<u8>> {
        let filtered = self.git.run(["cat-file", "--filters", &format!("--path={}", self.path), blob]);
        Ok(self.git.through_lfs(filtered.or_else(|_| self.stored(blob))?, false))
    }

    fn stored(&self, blob: &str) -> Result<Vec<u8>> {
        self.git.run(["cat-file", "blob", blob])
    }

    /// Whether nobody has edited `text` since the merge, so that merging again loses nothing.
    pub fn is_untouched(&self, text: &[u8]) -> bool {
        // Recent versions of git record what they wrote.
        let written = self.git.text(["rev-parse", "--verify", "--quiet", &format!("AUTO_MERGE:{}", self.path)]).ok();
        let is_text = |other: Result<Vec<u8>>| other.is_ok_and(|other| same_lines(text, &other));
        if written.as_ref().is_some_and(|blob| is_text(self.stored(blob)) || is_text(self.checked_out(blob))) {
            return true;
        }
        match Conflicted::sides(text) {
            // Comparing the sides leaves out the style, size and labels of the markers.
            Some(sides) => {
                let has_sides = |marked: Vec<u8>| {
                    Conflicted::sides(&marked)
                        .is_some_and(|[a, b]| same_lines(&sides[0], &a) && same_lines(&sides[1], &b))
                };
                self.are_sides(&sides) || ["myers", "histogram"].iter().filter_map(|it| self.by_line(it)).any(has_sides)
            }
            None => {
                written.is_none()
                    && self.files.ours.as_ref().or(self.files.theirs.as_ref()).is_some_and(|it| it == text)
            }
        }
    }

    /// The file, if just one side has it.
    pub fn survivor(&self) -> Option<Survivor> {
        let blob = self.blobs.ours.clone().xor(self.blobs.theirs.clone())?;
        Some(Survivor { path: self.path.clone(), blob })
    }

    /// Whether the two are simply ours and theirs.
    pub fn are_sides(&self, sides: &[Vec<u8>; 2]) -> bool {
        let stages = [&self.files.ours, &self.files.theirs];
        sides.iter().zip(stages).all(|(side, stage)| stage.as_ref().is_some_and(|stage| same_lines(side, stage)))
    }

    /// What git's own merge makes of the stages.
    fn by_line(&self, algorithm: &str) -> Option<Vec<u8>> {
        let folder = tempfile::tempdir().ok()?;
        let mut command = self.git.command();
        command.args(["merge-file", "--stdout"]);
        // Older versions know only the default.
        command.args((algorithm != "myers").then(|| format!("--diff-algorithm={algorithm}")));
        for (name, blob) in [("ours", &self.blobs.ours), ("base", &self.blobs.base), ("theirs", &self.blobs.theirs)] {
            let bytes = blob.as_ref().map_or(Ok(Vec::new()), |blob| self.stored(blob)).ok()?;
            fs::write(folder.path().join(name), bytes).ok()?;
            command.arg(folder.path().join(name));
        }
        Some(command.output().ok()?.stdout)
    }
}

/// Equal but for line endings, which a checkout may convert, and for the last one, which a marker adds.
fn same_lines(a: &[u8], b: &[u8]) -> bool {
    fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        let lines = text.strip_suffix(b"\n").unwrap_or(text).split(|&byte| byte == b'\n');
        lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line))
    }
    a == b || (!super::is_binary(a) && lines(a).eq(lines(b)))
}
