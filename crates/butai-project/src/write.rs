//! Writing users' files so that a crash or a full disk leaves either the old content or the new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::held;

/// Replaces or creates the file at `path` in one step. It keeps the permissions of the file that was there,
/// and writes through a symbolic link.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_atomically_with(path, true, |out| out.write_all(bytes))
}

/// Like [`write_atomically`], with the content that `fill` writes. Unless `is_durable`, it does not wait for the
/// disk, which is safe against a crash but not against a power cut.
#[doc(hidden)]
pub fn write_atomically_with(
    path: &Path,
    is_durable: bool,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // A rename would put a file in the place of a device or a pipe.
    if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let real = if path.is_symlink() { dunce::canonicalize(path)? } else { path.to_owned() };
    let file = stage(&real, fill)?;
    if let Ok(old) = fs::metadata(&real) {
        // Perforce marks a file read-only until it is checked out, and a rename would slip past that.
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        file.as_file().set_permissions(old.permissions())?;
        if is_durable {
            // Without this, a power cut could leave an empty file where the old one was.
            file.as_file().sync_data()?;
        }
    }
    put_in_place(file, &real)
}

/// Renames a staged file. On Windows, `persist` would fail for a long path, and over a file that is being read.
pub(crate) fn put_in_place(file: NamedTempFile, path: &Path) -> io::Result<()> {
    let mut staged = file.into_temp_path();
    held::rename(&staged, path)?;
    staged.disable_cleanup(true);
    Ok(())
}

/// Creates the file at `path` in one step, and fails if anything is there.
pub(crate) fn create_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Only in its verbatim form may a path that goes to Windows directly exceed 260 characters.
    let path = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if cfg!(windows) => &fs::canonicalize(folder)?.join(name),
        _ => path,
    };
    held::patiently(|| stage(path, |out| out.write_all(bytes))?.persist_noclobber(path).map_err(|it| it.error))?;
    Ok(())
}

/// The content in a file beside `path`, under a name that Unity and the index ignore.
pub(crate) fn stage(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made like any other file, it has the usual permissions and attributes.
    let mut file =
        tempfile::Builder::new().prefix(".butai-").suffix(".tmp").make_in(folder, |it| File::create_new(it))?;
    fill(&mut file)?;
    Ok(file)
}
