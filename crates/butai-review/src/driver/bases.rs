//! Keeping the inputs of a merge that left conflicts outside git, so that they can be found by name later.
//!
//! An entry is named for the file's path. Its first line holds the lengths of the inputs, and hashes of them, of
//! the result and of each marked place. It answers only for a file all of whose marked places are among those.
//! A cache may fail: without a base, conflicts are settled by line.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::merge::{Conflicted, Versions};

const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// What is known of the merge that wrote a file.
pub(super) struct Kept {
    pub base: Vec<u8>,
    /// Ours and theirs, if the file is still as they left it.
    pub sides: Option<[Vec<u8>; 2]>,
}

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

fn entry(cache: &Path, file: &Path) -> io::Result<PathBuf> {
    Ok(cache.join("merge-bases").join(hash(fs::canonicalize(file)?.as_os_str().as_encoded_bytes())))
}

/// Records the inputs of `file`, which now holds `marked`, and removes old entries. The sides may be left empty.
pub(super) fn keep(cache: &Path, file: &Path, marked: &[u8], inputs: Versions<&[u8]>) {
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
    let (inputs, places) = ([inputs.base, inputs.ours, inputs.theirs], Conflicted::places(marked));
    if !places.is_empty() {
        let lengths = inputs.iter().map(|input| input.len().to_string());
        let words: Vec<_> = lengths.chain(inputs.into_iter().chain([marked]).chain(places).map(hash)).collect();
        let _ = fs::create_dir_all(folder).and_then(|()| File::create_new(&entry)).and_then(|mut out| {
            out.write_all((words.join(" ") + "\n").as_bytes())?;
            inputs.iter().try_for_each(|input| out.write_all(input))
        });
    }
}

/// The inputs of the merge that wrote the markers in `marked` to `file`.
pub(super) fn find(cache: &Path, file: &Path, marked: &[u8]) -> Option<Kept> {
    let stored = fs::read(entry(cache, file).ok()?).ok()?;
    let (head, mut rest) = stored.split_at(memchr::memchr(b'\n', &stored)? + 1);
    let words: Vec<_> = str::from_utf8(head).ok()?.split_ascii_whitespace().collect();
    let (lengths, hashes) = words.split_at_checked(3)?;
    let mut input = |at: usize| {
        let bytes = rest.split_off(..lengths[at].parse::<usize>().ok()?)?;
        (hash(bytes) == *hashes.get(at)?).then(|| bytes.to_vec())
    };
    let (base, ours, theirs) = (input(0)?, input(1)?, input(2)?);
    let places: foldhash::HashSet<_> = hashes.get(4..)?.iter().copied().collect();
    let is_same_merge = Conflicted::places(marked).into_iter().all(|place| places.contains(&*hash(place)));
    let is_untouched = hashes[3] == hash(marked) && !ours.is_empty() && !theirs.is_empty();
    is_same_merge.then(|| Kept { base, sides: is_untouched.then_some([ours, theirs]) })
}
