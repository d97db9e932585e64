//! Textures: the only files that a client can make the engine read.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use butai_scene::{AssetId, Wrap};

use crate::{Error, Options, wire};

/// A linked image.
#[derive(Clone)]
pub struct Texture {
    pub(crate) sent: wire::Texture,
    bytes: Result<Arc<Vec<u8>>, String>,
    revision: u64,
    asset: Option<AssetId>,
    /// The file and its meta, as they were just before they were read.
    stamps: [Option<Stamp>; 2],
    #[cfg(feature = "decode")]
    pub(crate) decoded: Arc<std::sync::OnceLock<butai_formats::Linked<butai_formats::Texture>>>,
    #[cfg(feature = "decode")]
    pub(crate) packed: crate::finish::Packed,
}

#[derive(Clone, PartialEq)]
struct Stamp {
    path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

impl Texture {
    /// The name.
    pub fn name(&self) -> &str {
        &self.sent.name
    }

    /// The path as the client gave it. It can be anything: use it for its extension, and open only [`Self::file`].
    pub fn path(&self) -> &str {
        &self.sent.path
    }

    /// The file, if the image was read in one of the link's folders.
    pub fn file(&self) -> Option<&Path> {
        self.stamps[0].as_ref().map(|it| it.path.as_path())
    }

    /// The GUID in that file's meta.
    pub fn asset(&self) -> Option<AssetId> {
        self.asset
    }

    /// The bytes of the image file, or why there are none.
    pub fn bytes(&self) -> Result<&[u8], &str> {
        self.bytes.as_ref().map(|it| it.as_slice()).map_err(String::as_str)
    }

    /// A hash of those bytes, which tells whether they need decoding again.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether the pixels are colours, and not data such as normals.
    pub fn is_srgb(&self) -> bool {
        self.sent.srgb.unwrap_or(true)
    }

    /// What lies beyond the edges, along u and along v.
    pub fn wrap(&self) -> [Wrap; 2] {
        self.sent.wrap.map(|it| match it {
            wire::Wrap::Repeat => Wrap::Repeat,
            wire::Wrap::Clamp => Wrap::Clamp,
            wire::Wrap::Mirror => Wrap::Mirror,
        })
    }

    /// Whether pixels are shown as sharp squares.
    pub fn is_nearest(&self) -> bool {
        self.sent.nearest
    }

    pub(crate) fn of_bytes(sent: wire::Texture, bytes: Result<Arc<Vec<u8>>, String>) -> Self {
        let revision = bytes.as_ref().map_or(0, |it| xxhash_rust::xxh3::xxh3_64(it));
        Self {
            sent,
            bytes,
            revision,
            asset: None,
            stamps: [None, None],
            #[cfg(feature = "decode")]
            decoded: Arc::default(),
            #[cfg(feature = "decode")]
            packed: Arc::default(),
        }
    }

    /// The memory that it takes besides the client's arrays.
    pub(crate) fn own_size(&self) -> u64 {
        self.file().and(self.bytes().ok()).map_or(0, |it| it.len() as u64)
    }

    /// Whether a game could tell them apart.
    pub(crate) fn differs(&self, other: &Self) -> bool {
        (&self.sent, self.revision, self.asset, self.file()) != (&other.sent, other.revision, other.asset, other.file())
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texture({:?}, {:?})", self.path(), self.bytes().map(<[u8]>::len))
    }
}

/// The folders that the game has opened to clients, with links followed.
pub(crate) struct Folders {
    paths: Vec<PathBuf>,
    meta_extension: String,
}

impl Folders {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let real = |it: &PathBuf| dunce::canonicalize(it).map_err(|error| Error::Folder(it.clone(), error));
        let paths = options.folders.iter().map(real).collect::<Result<_, _>>()?;
        Ok(Self { paths, meta_extension: options.meta_extension.replace(['/', '\\'], "") })
    }

    pub fn names(&self) -> Vec<String> {
        self.paths.iter().map(|it| it.to_string_lossy().into()).collect()
    }

    /// The plain file at `path`, if it lies within a folder.
    fn find(&self, path: &Path) -> Option<Stamp> {
        self.paths.iter().find_map(|folder| {
            let path = folder.join(path);
            // On Windows, merely resolving a path on a share logs in to that server.
            if let Some(Component::Prefix(prefix)) = path.components().next()
                && !matches!(prefix.kind(), std::path::Prefix::Disk(_))
                && !path.starts_with(folder)
            {
                return None;
            }
            let path =
                dunce::canonicalize(path).ok().filter(|it| self.paths.iter().any(|folder| it.starts_with(folder)))?;
            let facts = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
            Some(Stamp { path, length: facts.len(), modified: facts.modified().ok() })
        })
    }

    fn stamps(&self, path: &str) -> [Option<Stamp>; 2] {
        let file = self.find(Path::new(path));
        let meta = file.as_ref().and_then(|it| self.find(&it.path.with_added_extension(&self.meta_extension)));
        [file, meta]
    }

    /// Whether the texture's file or meta has changed, come or gone since it was read.
    pub fn is_stale(&self, texture: &Texture) -> bool {
        texture.sent.data.is_none() && self.stamps(texture.path()) != texture.stamps
    }

    /// Reads a texture's file, unless it has more than `limit` bytes.
    pub fn read(&self, sent: wire::Texture, limit: u64) -> Texture {
        let stamps = self.stamps(&sent.path);
        let bytes = match &stamps[0] {
            // One answer for both, so that a client learns nothing of what lies outside.
            None => Err("it is missing, or outside the folders that the engine may read".into()),
            Some(file) if file.length > limit => Err(format!("its {} bytes are past the engine's limit", file.length)),
            Some(file) => read_start(&file.path, limit).map(Arc::new).map_err(|it| it.to_string()),
        };
        let asset = stamps[1].as_ref().and_then(|meta| {
            let text = read_start(&meta.path, 4096).ok()?;
            let digits = text.split(|&it| it == b'\n').find_map(|line| line.strip_prefix(b"guid:"))?;
            AssetId::from_hex(digits.trim_ascii())
        });
        Texture { asset, stamps, ..Texture::of_bytes(sent, bytes) }
    }
}

fn read_start(path: &Path, limit: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    bytes.shrink_to_fit();
    Ok(bytes)
}
