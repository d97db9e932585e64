//! Files as earlier versions wrote them, in `tests/frozen/`. Users keep such files, so each must open for ever, and
//! mean the same. If one of these tests fails, mend the reader: never write the files again.

mod journals;
mod link;
mod models;
mod packs;
mod project;
mod recordings;
mod scenes;

use std::path::{Path, PathBuf};

use butai_project::Options;
use butai_testkit::Scratch;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen").join(name)
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

fn options(scratch: &Scratch) -> Options {
    let mut options = Options::default();
    options.cache = Some(scratch.cache());
    options
}
