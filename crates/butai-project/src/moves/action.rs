//! The steps on disk. A kill may fall between any two, or inside one that writes under a temporary name.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use butai_scene::fold_name;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result, held, paths};

/// One step. Its paths are relative to the project's root.
#[derive(Debug)]
pub(super) enum Action {
    MakeFolder(String),
    /// Makes a new file. A durable one is on the disk before the next step.
    Write {
        path: String,
        bytes: Vec<u8>,
        is_durable: bool,
    },
    Copy {
        from: String,
        path: String,
    },
    /// Keeps a file's content under a second name, if it still has the `hash`.
    BackUp {
        path: String,
        backup: String,
        hash: u64,
    },
    /// Never overwrites.
    Rename {
        from: String,
        path: String,
    },
    /// Puts `from` in the place of `path`, with the permissions of that.
    Replace {
        from: String,
        path: String,
    },
    /// Removes a file or a whole folder, if it is there.
    Discard(String),
    /// Removes a folder if it is empty, and then its meta if that has the `hash`.
    UnmakeFolder {
        path: String,
        meta: String,
        hash: u64,
    },
}

impl Action {
    pub fn run(&self, root: &Path) -> Result<()> {
        let at = |path: &str| root.join(path);
        let (path, result) = match self {
            Self::MakeFolder(path) => (path, fs::create_dir(at(path))),
            Self::Write { path, bytes, is_durable } => (path, write(&at(path), bytes, *is_durable)),
            Self::Copy { from, path } => (from, fs::copy(at(from), at(path)).map(drop)),
            Self::BackUp { path, hash, .. } if hash_of(root, path) != Some(*hash) => {
                (path, Err(io::Error::other("the file has just been changed by another program")))
            }
            Self::BackUp { path, backup, .. } => {
                (path, fs::hard_link(at(path), at(backup)).or_else(|_| fs::copy(at(path), at(backup)).map(drop)))
            }
            Self::Rename { from, path } => (if is_temporary(path) { from } else { path }, rename(root, from, path)),
            Self::Replace { from, path } => (path, replace(&at(from), &at(path))),
            Self::Discard(path) => (path, discard(&at(path))),
            Self::UnmakeFolder { path, meta, hash } => {
                // It stays if someone has put a file into it.
                let _ = fs::remove_dir(at(path));
                let is_ours = !exists(root, path) && hash_of(root, meta) == Some(*hash);
                (meta, if is_ours { discard(&at(meta)) } else { Ok(()) })
            }
        };
        result.map_err(|error| match error.kind() {
            io::ErrorKind::CrossesDevices => Error::io(path, &error)
                .with_hint("across disks, close Unity and move the file and its meta with another tool"),
            // A temporary name would mean nothing to the user.
            _ if is_temporary(path) && !matches!(self, Self::Discard(_)) => {
                Error::io(path.split("/.butai-").next().unwrap_or(path), &error)
            }
            _ => Error::io(path, &error),
        })
    }
}

fn is_temporary(path: &str) -> bool {
    path.contains(".butai-") && path.contains(".tmp")
}

fn write(path: &Path, bytes: &[u8], is_durable: bool) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    if is_durable { file.sync_data() } else { Ok(()) }
}

fn replace(from: &Path, path: &Path) -> io::Result<()> {
    // Some file systems have no permissions to set.
    let _ = fs::set_permissions(from, fs::metadata(path)?.permissions());
    held::rename(from, path)
}

fn rename(root: &Path, from: &str, to: &str) -> io::Result<()> {
    if exists_apart_from(root, to, from) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    held::rename(root.join(from), root.join(to))?;
    // Some file systems take two such names for one, and report success without doing anything.
    if fold_name(from) == fold_name(to) && exists_apart_from(root, from, to) {
        return Err(io::Error::other("this disk cannot change letter case alone; move it by way of another name"));
    }
    Ok(())
}

fn discard(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => held::patiently(|| fs::remove_dir_all(path)),
        // Windows removes a link to a folder as a folder.
        Ok(_) => held::patiently(|| fs::remove_file(path).or_else(|error| fs::remove_dir(path).map_err(|_| error))),
        Err(_) => Ok(()),
    }
}

pub(super) fn exists(root: &Path, path: &str) -> bool {
    fs::symlink_metadata(root.join(path)).is_ok()
}

/// Whether `path` exists, and is not just `other` on a file system that ignores case.
pub(super) fn exists_apart_from(root: &Path, path: &str, other: &str) -> bool {
    if fold_name(path) != fold_name(other) {
        return exists(root, path);
    }
    let (folder, name) = paths::split(path);
    fs::read_dir(root.join(folder)).into_iter().flatten().flatten().any(|entry| entry.file_name() == name)
}

pub(super) fn hash_of(root: &Path, path: &str) -> Option<u64> {
    let path = Some(root.join(path)).filter(|path| path.is_file())?;
    Some(xxh3_64(&fs::read(path).ok()?))
}
