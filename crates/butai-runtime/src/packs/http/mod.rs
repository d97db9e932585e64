//! Packs on an HTTP server.
//!
//! Blocks are asked for by range and kept in the [`cache`] under their hash, so after an update only new ones
//! are downloaded, whichever pack they have moved to. The [`client`] knows about time-outs and retries.

mod cache;
mod client;
mod url;

use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use cache::Cache;
use client::{Client, Failure};
use foldhash::HashMap;
use url::Url;

use super::root::{self, Root};
use super::store::Store;
use super::{PackOptions, block, poll};
use crate::{Error, ErrorKind, Result, Wake, Watch};

/// After this many requests for one pack, a game is likely to want the rest of it.
const SINGLE_REQUESTS: u32 = 2;

pub(super) struct Server {
    url: Url,
    client: Client,
    cache: Option<Cache>,
    poll: Option<Duration>,
    /// How many requests each pack has had. It is locked during one, which may bring what others wait for.
    requests: Mutex<HashMap<u128, Arc<Mutex<u32>>>>,
}

impl Server {
    pub fn new(url: &str, options: &PackOptions) -> Result<Self> {
        let url = Url::parse(url)?;
        let cache = options.cache.as_ref().map(|folder| Cache::new(folder, &url));
        Ok(Self { client: Client::new(&url, options)?, url, cache, poll: options.poll, requests: Mutex::default() })
    }

    /// Downloads the first of `blocks` into `stored`, and as many others as arrive into the cache.
    fn download(&self, root: &Root, blocks: Range<usize>, stored: &mut Vec<u8>) -> Result<(), Failure> {
        let (at, pack) = (blocks.start, root.pack_of(blocks.start));
        let (first, last) = (root.blocks[at], root.blocks[blocks.end - 1]);
        let range = first.offset..last.offset + u64::from(last.length);
        let (mut body, is_range) = self.client.get(&self.url.of(&pack.file()), Some(range))?;
        // A server that ignores Range sends the whole pack, which is then best kept whole.
        let arriving = match is_range {
            true => blocks,
            false if self.cache.is_some() => pack.blocks.clone(),
            false => pack.blocks.start..at + 1,
        };
        let mut other = Vec::new();
        for next in arriving {
            let bytes = if next == at { &mut *stored } else { &mut other };
            match block::take(&mut body, root.blocks[next], bytes) {
                Ok(true) => self.cache.iter().for_each(|cache| cache.keep_block(root.blocks[next], bytes)),
                Ok(false) if next == at => return Err(Failure::Damaged),
                Ok(false) => {}
                Err(_) if next > at => return Ok(()),
                Err(error) => return Err(error.into()),
            }
        }
        // The connection is used again only once its end has been read.
        let _ = io::copy(&mut body.take(1), &mut io::sink());
        Ok(())
    }
}

impl Store for Server {
    fn place(&self, file: &str) -> String {
        self.url.shown(file)
    }

    fn root(&self) -> Result<Root> {
        let place = self.place(root::FILE);
        let bytes = self.client.persist(|| Ok(root::take(self.client.get(&self.url.of(root::FILE), None)?.0)?));
        match bytes {
            Ok(bytes) => Root::parse(bytes, &place),
            Err(Failure::Status(404 | 410)) => Err(Error::new(ErrorKind::NotFound, "the server has no catalog")
                .in_asset(place)
                .with_hint("give the URL of the folder that `butai pack -o` wrote")),
            Err(failure) => Err(Error::new(ErrorKind::Io, &failure).in_asset(place).with_hint(failure.hint())),
        }
    }

    fn block(&self, root: &Root, at: usize, stored: &mut Vec<u8>) -> Result<()> {
        let is_cached = |stored: &mut _| self.cache.as_ref().is_some_and(|cache| cache.block(root.blocks[at], stored));
        if is_cached(stored) {
            return Ok(());
        }
        let pack = root.pack_of(at);
        let turn = self.requests.lock().unwrap_or_else(PoisonError::into_inner).entry(pack.hash).or_default().clone();
        let mut requests = turn.lock().unwrap_or_else(PoisonError::into_inner);
        if is_cached(stored) {
            return Ok(());
        }
        let cache = self.cache.as_ref().filter(|cache| *requests >= SINGLE_REQUESTS && cache.is_writable());
        let is_wanted = |&next: &usize| cache.is_some_and(|cache| !cache.holds(root.blocks[next]));
        let end = at + 1 + (at + 1..pack.blocks.end).take_while(is_wanted).count();
        *requests = requests.saturating_add(1);
        self.client.persist(|| self.download(root, at..end, stored)).map_err(|failure| {
            let place = self.place(&pack.file());
            match failure {
                Failure::Damaged => block::damaged(&place),
                _ => Error::new(ErrorKind::Io, format!("{place}: {failure}")).with_hint(failure.hint()),
            }
        })
    }

    fn is_near(&self) -> bool {
        false
    }

    fn watch(&self, _: u128, wake: Wake) -> Result<Option<Watch>> {
        self.poll.map(|interval| poll::every(interval, move || wake())).transpose()
    }

    fn keep_root(&self, root: &Root) {
        self.cache.iter().for_each(|cache| cache.keep_root(root));
    }

    fn kept_root(&self) -> Option<Root> {
        self.cache.as_ref()?.root()
    }
}
