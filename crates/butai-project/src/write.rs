//! Writing users' files so that a crash or a full disk leaves either the old content or the new.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Replaces or creates the file at `path` in one step. It keeps the permissions of the file that was there,
/// and writes through a symbolic link.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_atomically_with(path, true, |out| out.write_all(bytes))
}

/// Like [`write_atomically`], with the content that `fill` writes. Unless `is_durable`, it does not wait for the
/// disk, which is safe against a crash but not against a power cut.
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
    file.persist(real).map(drop).map_err(|error| error.error)
}

/// Creates the file at `path` in one step, and fails if anything is there.
pub(crate) fn create_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, |out| out.write_all(bytes))?.persist_noclobber(path).map(drop).map_err(|error| error.error)
}

/// The content in a file beside `path`, under a name that Unity and the index ignore.
pub(crate) fn stage(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".butai-").suffix(".tmp").tempfile_in(folder)?;
    fill(&mut file)?;
    Ok(file)
}
