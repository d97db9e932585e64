//! Keeping the base of a merge that left conflicts outside git, so that they can be found by name later.
//!
//! An entry is named for the file's path. Its first line holds a hash of the base and of each marked place,
//! and it answers only for a file all of whose marked places are among those. A cache may fail: without a base,
//! conflicts are settled by line.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::merge::Conflicted;

const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

fn entry(cache: &Path, file: &Path) -> io::Result<PathBuf> {
    Ok(cache.join("merge-bases").join(hash(fs::canonicalize(file)?.as_os_str().as_encoded_bytes())))
}

/// Records `base` for `file`, which now holds `marked`, and removes old entries.
pub(super) fn keep(cache: &Path, file: &Path, marked: &[u8], base: &[u8]) {
    let Ok(entry) = entry(cache, file) else { return };
    let folder = entry.parent().unwrap_or(cache);
    // Some file systems wait for the disk when a file is overwritten, but not when it is new.
    let _ = fs::remove_file(&entry);
    for other in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = other.metadata().and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > LIFETIME) {
            let _ = fs::remove_file(other.path());
        }
    }
    let hashes: Vec<_> = [base].into_iter().chain(Conflicted::places(marked)).map(hash).collect();
    if hashes.len() > 1 {
        let _ = fs::create_dir_all(folder).and_then(|()| File::create_new(&entry)).and_then(|mut out| {
            out.write_all((hashes.join(" ") + "\n").as_bytes())?;
            out.write_all(base)
        });
    }
}

/// The base of the merge that wrote the markers in `marked` to `file`.
pub(super) fn find(cache: &Path, file: &Path, marked: &[u8]) -> Option<Vec<u8>> {
    let mut head = fs::read(entry(cache, file).ok()?).ok()?;
    let base = head.split_off(memchr::memchr(b'\n', &head)? + 1);
    let (own, places) = str::from_utf8(&head).ok()?.split_once(' ')?;
    let places: foldhash::HashSet<_> = places.split_ascii_whitespace().collect();
    let is_same_merge = Conflicted::places(marked).into_iter().all(|place| places.contains(&*hash(place)));
    (is_same_merge && own == hash(&base)).then_some(base)
}
