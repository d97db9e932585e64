//! Where the files of a set of packs lie.

use std::ffi::OsStr;
use std::sync::Arc;

use super::PackOptions;
use super::folder::Folder;
use super::root::Root;
use crate::{Result, Wake, Watch};

pub(super) trait Store: Send + Sync {
    /// The name of one of its files, for errors.
    fn place(&self, file: &str) -> String;

    /// The root as it is now.
    fn root(&self) -> Result<Root>;

    /// Reads the block `at` of `root` into `stored`, and verifies it.
    fn block(&self, root: &Root, at: usize, stored: &mut Vec<u8>) -> Result<()>;

    /// Whether it costs next to nothing to fetch a block that nobody will need.
    fn is_near(&self) -> bool;

    /// Calls `wake` when the root may no longer have this checksum, and after each further change.
    fn watch(&self, checksum: u128, wake: Wake) -> Result<Option<Watch>>;

    /// Remembers a root for times when the store cannot be reached.
    fn keep_root(&self, _: &Root) {}

    /// The root that was last remembered.
    fn kept_root(&self) -> Option<Root> {
        None
    }
}

/// The location, if it is a URL.
pub(super) fn url(location: &OsStr) -> Option<&str> {
    let is_scheme = |scheme: &str| scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
    location.to_str().filter(|text| text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme)))
}

#[cfg_attr(not(feature = "http"), expect(unused_variables))]
pub(super) fn at(location: &OsStr, options: &PackOptions) -> Result<Arc<dyn Store>> {
    match url(location) {
        None => Ok(Arc::new(Folder::new(location.as_ref()))),
        #[cfg(feature = "http")]
        Some(url) => Ok(Arc::new(super::http::Server::new(url, options)?)),
        #[cfg(not(feature = "http"))]
        Some(_) => Err(crate::Error::invalid("this build cannot load from a URL")
            .with_hint("switch on the cargo feature `http` of butai-runtime")),
    }
}
