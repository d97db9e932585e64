//! The index's file in the cache. It holds this machine's timestamps, so the input is a list of changes to a real
//! one: each is a `u16` that chooses a 32-bit word, and the `u32` to XOR it with. The checksum is then made anew.
#![no_main]

extern crate butai_fuzz;

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use butai_project::{Options, Project};
use butai_testkit::{Scratch, files_under};

static SOUND: LazyLock<(Scratch, PathBuf, Vec<u8>)> = LazyLock::new(|| {
    let scratch = Scratch::empty();
    open(&scratch);
    let file = files_under(&scratch.cache()).remove(0);
    let bytes = fs::read(&file).unwrap();
    assert_eq!(open(&scratch).files_read(), 0, "the snapshot is not used");
    (scratch, file, bytes)
});

fn open(scratch: &Scratch) -> Project {
    let mut options = Options::default();
    options.cache = Some(scratch.cache());
    Project::open_with(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/game"), options).unwrap()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (scratch, file, sound) = &*SOUND;
    let mut bytes = sound[..sound.len() - 8].to_vec();
    for [low, high, mask @ ..] in input.as_chunks::<6>().0 {
        // The tables follow a text of any length, so words count from the end.
        let word = usize::from(u16::from_le_bytes([*low, *high])) % (bytes.len() / 4);
        let at = bytes.len() - 4 * (word + 1);
        bytes[at..].iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
    }
    bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_ne_bytes());
    fs::write(file, bytes).unwrap();

    let project = open(scratch);
    black_box((project.problems(), project.reach().unused()));
    for asset in project.files() {
        black_box((asset.path(), asset.meta_path(), asset.address(), asset.labels().count()));
        black_box((asset.users(), asset.all_dependencies()));
    }
});
