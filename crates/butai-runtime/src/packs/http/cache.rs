//! Downloads on disk: a folder for each server, with a file for each block and for each URL's last catalog.
//!
//! Files appear by rename and are verified whenever they are read, so processes share the folder without a lock,
//! and whatever goes wrong here costs only another download.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_128;

use super::url::Url;
use crate::packs::block;
use crate::packs::root::{self, Block, Root};

/// How long a download is kept that no catalog names, for a game that still runs on an older one.
const GRACE: Duration = Duration::from_secs(7 * 86_400);

pub(super) struct Cache {
    folder: PathBuf,
    root: PathBuf,
    has_failed: AtomicBool,
}

impl Cache {
    /// Servers get a folder each, since the hash is no defence against one that forges another's blocks.
    pub fn new(cache: &Path, url: &Url) -> Self {
        let name = |text: &str| format!("{:032x}", xxh3_128(text.as_bytes()));
        let folder =
            std::path::absolute(cache).unwrap_or_else(|_| cache.into()).join("downloads").join(name(&url.origin));
        Self { root: folder.join(name(&url.path) + ".catalog"), folder, has_failed: AtomicBool::new(false) }
    }

    fn place(&self, block: Block) -> PathBuf {
        self.folder.join(format!("{:032x}.block", block.hash))
    }

    pub fn holds(&self, block: Block) -> bool {
        self.place(block).exists()
    }

    /// Whether the last write succeeded.
    pub fn is_writable(&self) -> bool {
        !self.has_failed.load(Ordering::Relaxed)
    }

    /// Reads a block into `stored`, if it is here and sound.
    pub fn block(&self, block: Block, stored: &mut Vec<u8>) -> bool {
        File::open(self.place(block)).and_then(|file| block::take(file, block, stored)).unwrap_or(false)
    }

    pub fn keep_block(&self, block: Block, stored: &[u8]) {
        self.has_failed.store(self.write(&self.place(block), stored).is_err(), Ordering::Relaxed);
    }

    pub fn root(&self) -> Option<Root> {
        read_root(&self.root)
    }

    pub fn keep_root(&self, root: &Root) {
        let is_new = self.root().is_none_or(|kept| kept.checksum != root.checksum);
        if is_new && self.is_writable() && self.write(&self.root, &root.bytes).is_ok() {
            self.sweep();
        }
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let create = || tempfile::Builder::new().suffix(".partial").tempfile_in(&self.folder);
        let mut file = create().or_else(|_| fs::create_dir_all(&self.folder).and_then(|()| create()))?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    }

    /// Removes the old blocks that no catalog of this server names, and what killed processes left.
    fn sweep(&self) {
        let files: Vec<_> = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
        let is = |path: &Path, extension: &str| path.extension().is_some_and(|own| own == extension);
        let roots = files.iter().filter(|path| is(path, "catalog")).filter_map(|path| read_root(path));
        let named: HashSet<_> = roots.flat_map(|root| root.blocks).map(|block| self.place(block)).collect();
        for path in files.iter().filter(|path| (is(path, "block") || is(path, "partial")) && !named.contains(*path)) {
            let age = path.metadata().and_then(|details| details.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(GRACE) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

fn read_root(path: &Path) -> Option<Root> {
    Root::parse(File::open(path).and_then(root::take).ok()?, "").ok()
}
