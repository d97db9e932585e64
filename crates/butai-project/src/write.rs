//! Writing users' files so that a crash or a full disk leaves either the old content or the new.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Replaces or creates the file at `path` in one step. It keeps the permissions of the file that was there,
/// and writes through a symbolic link.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let real = if path.is_symlink() { dunce::canonicalize(path)? } else { path.to_owned() };
    let file = stage(&real, bytes)?;
    if let Ok(old) = fs::metadata(&real) {
        // Perforce marks a file read-only until it is checked out, and a rename would slip past that.
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        file.as_file().set_permissions(old.permissions())?;
        // Without this, a power cut could leave an empty file where the old one was.
        file.as_file().sync_data()?;
    }
    file.persist(real).map(drop).map_err(|error| error.error)
}

/// Creates the file at `path` in one step, and fails if anything is there.
pub(crate) fn create_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.persist_noclobber(path).map(drop).map_err(|error| error.error)
}

/// The content in a file beside `path`, under a name that Unity and the index ignore.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.prefix(".butai-").suffix(".tmp").tempfile_in(folder)?;
    file.write_all(bytes)?;
    Ok(file)
}
