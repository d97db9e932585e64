//! How packs are opened.

use std::path::PathBuf;
use std::time::Duration;

/// How [`Packs`](super::Packs) are opened. All but the first matter only for a URL.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackOptions {
    /// The most bytes that one part of an asset may have. The default is 2 GiB.
    pub entry_bytes: u64,
    /// The folder below which downloads are kept, or `None` to keep none. The default is `BUTAI_CACHE`, or else
    /// `butai` in the user's cache folder.
    pub cache: Option<PathBuf>,
    /// How long a server may take to accept a connection, or to send its next bytes. The default is 10 seconds.
    pub timeout: Duration,
    /// How often a failed request is made again, each time after twice the pause. The default is 3.
    pub retries: u32,
    /// How often a watch asks the server for a new catalog, or `None` for never. The default is every minute.
    pub poll: Option<Duration>,
    /// The certificates to trust, as PEM, in place of Mozilla's.
    pub certificates: Option<Vec<u8>>,
}

impl Default for PackOptions {
    fn default() -> Self {
        let cache = std::env::var_os("BUTAI_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        #[cfg(feature = "http")]
        let cache = cache.or_else(|| Some(dirs::cache_dir()?.join("butai")));
        Self {
            entry_bytes: 2 << 30,
            cache,
            timeout: Duration::from_secs(10),
            retries: 3,
            poll: Some(Duration::from_secs(60)),
            certificates: None,
        }
    }
}
