//! The real inputs in `../shared/data`, unpacked once under `target/`.

use std::fs::{self, File};
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

/// Each real project's archive, and its root within it.
pub const PROJECTS: [(&str, &str); 6] = [
    ("mapbox", "sdkproject"),
    ("mrtk3", "UnityProjects/MRTKDevTemplate"),
    ("decentraland", "unity-renderer"),
    ("vmagicmirror", "VMagicMirror"),
    ("techdemos2d", ""),
    ("effekseer", "Dev/Plugin"),
];

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate lies two levels down")
}

/// The folder of real inputs. Without it this fails under CI, and otherwise says that the test is skipped.
pub fn data() -> Option<PathBuf> {
    let folder = checkout().with_file_name("shared").join("data");
    if folder.is_dir() {
        return Some(folder);
    }
    assert!(std::env::var_os("CI").is_none(), "CI needs the real inputs in {}", folder.display());
    // Written directly, since the test runner hides what a passing test prints with `eprintln!`.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    let _ = writeln!(std::io::stderr(), "skipped {test}: {} does not exist", folder.display());
    None
}

/// The unpacked content of an archive such as `projects/mapbox`. Tests share it, so they must not change it.
pub fn unpacked(archive: &str) -> Option<PathBuf> {
    let packed = data()?.join(format!("{archive}.tar.xz"));
    let name = archive.rsplit('/').next().unwrap_or(archive);
    let corpus = checkout().join("target/corpus");
    let done = corpus.join(format!("{name}-{}", fs::metadata(&packed).expect("the archive exists").len()));
    fs::create_dir_all(&corpus).expect("target/ is writable");
    let lock = File::create(corpus.join(format!("{name}.lock"))).expect("target/ is writable");
    lock.lock().expect("files can be locked");
    if !done.exists() {
        let mut tar = Vec::new();
        let mut input = BufReader::new(File::open(&packed).expect("the archive opens"));
        lzma_rs::xz_decompress(&mut input, &mut tar).expect("the archive is whole");
        let partial = tempfile::tempdir_in(&corpus).expect("target/ is writable");
        tar::Archive::new(&tar[..]).unpack(partial.path()).expect("the archive unpacks");
        fs::rename(partial.keep(), &done).expect("target/ is writable");
    }
    Some(done.join(name))
}

/// The root of one of the [`PROJECTS`].
pub fn project(name: &str) -> Option<PathBuf> {
    let (_, root) = PROJECTS.iter().find(|(known, _)| *known == name).expect("a known project");
    Some(unpacked(&format!("projects/{name}"))?.join(root))
}

/// The name and root of each real project; none if the inputs are absent.
pub fn projects() -> Vec<(&'static str, PathBuf)> {
    PROJECTS.iter().map_while(|(name, _)| Some((*name, project(name)?))).collect()
}
