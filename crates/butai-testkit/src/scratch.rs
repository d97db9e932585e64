//! A temporary project folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::yaml;

/// A project folder and a cache folder beside it, both removed on drop.
pub struct Scratch {
    folder: tempfile::TempDir,
}

impl Scratch {
    /// An empty folder.
    pub fn empty() -> Self {
        let scratch = Self { folder: tempfile::tempdir().expect("a temporary folder") };
        fs::create_dir(scratch.root()).expect("a temporary folder is writable");
        scratch
    }

    /// A Unity project without assets.
    pub fn unity() -> Self {
        let scratch = Self::empty();
        scratch.write("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.10f1\n");
        fs::create_dir(scratch.path("Assets")).expect("a temporary folder is writable");
        scratch
    }

    /// A copy of `folder`.
    pub fn copy_of(folder: &Path) -> Self {
        let scratch = Self::empty();
        scratch.copy_in("", folder);
        scratch
    }

    /// Copies the content of `folder` into the project's folder `relative`.
    pub fn copy_in(&self, relative: &str, folder: &Path) {
        for file in files_under(folder) {
            let copy = Path::new(relative).join(file.strip_prefix(folder).expect("it lies below"));
            self.write(&copy.to_string_lossy(), fs::read(&file).expect("the original is readable"));
        }
    }

    /// A copy of the sample project.
    pub fn sample() -> Self {
        Self::copy_of(&sample_folder())
    }

    /// The project's root.
    pub fn root(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    /// A folder for the index, outside the project.
    pub fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    /// The full path of a file of the project.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().expect("it has a folder")).expect("the folder can be made");
        fs::write(path, content).expect("the file can be written");
    }

    /// Writes a file and a meta that gives it the GUID [`yaml::guid`]`(number)`.
    pub fn asset(&self, relative: &str, number: u32, content: impl AsRef<[u8]>) {
        self.write(relative, content);
        self.write(&format!("{relative}.meta"), yaml::meta(number));
    }

    /// The text of a file.
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// Replaces the first `old` in a file, which must hold it.
    pub fn replace(&self, relative: &str, old: &str, new: &str) {
        let text = self.read(relative);
        assert!(text.contains(old), "{relative} does not hold `{old}`");
        self.write(relative, text.replacen(old, new, 1));
    }
}

/// Every file below `folder`, sorted. Git's own folder is left out.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder).expect("the folder is readable").flatten() {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() && entry.file_name() != ".git" => pending.push(entry.path()),
                Ok(kind) if kind.is_file() => files.push(entry.path()),
                _ => {}
            }
        }
    }
    files.sort();
    files
}

pub(crate) fn sample_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("butai").join("sample")
}
