//! An open recording, and the loading of its chunks.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ahead::Ahead;
use super::sample::Memo;
use crate::chunk::Chunk;
use crate::codec::{self, Steps, Undecodable};
use crate::file::{Block, Entry, HEAD_BYTES, HEADER_BYTES, Source};
use crate::{Error, Labels, Result, Settings};

/// Enough for a moment between two chunks, and a reader that is one further.
const CACHED_CHUNKS: usize = 3;
/// A chunk with fewer poses decodes in a small part of a frame.
const POSES_WORTH_A_THREAD: u32 = 1 << 13;
const REST_IS_FINE: &str = "the rest of the recording plays as usual";

/// A recording in a file or in memory. Chunks are read as they are needed, so memory does not grow with its length.
///
/// A damaged chunk is left out when it is first met, and [`warnings`](Self::warnings) then tells of it.
pub struct Recording {
    source: Source,
    path: Option<PathBuf>,
    settings: Settings,
    pub(crate) entries: Vec<Entry>,
    lost: BTreeSet<usize>,
    /// Where the next chunk will begin, unless the recording is finished.
    open_end: Option<u64>,
    bytes: u64,
    warnings: Vec<Error>,
    chunk_limit: usize,
    /// The most recently used is last.
    cache: Vec<(usize, Arc<Chunk>)>,
    ahead: Ahead,
    pub(super) memo: Memo,
}

/// The totals of a recording, without the chunks that are known to be damaged.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The length of the file.
    pub bytes: u64,
    /// The number of chunks.
    pub chunks: u64,
    /// The number of frames.
    pub frames: u64,
    /// The number of poses in all frames.
    pub poses: u64,
    /// The number of events.
    pub events: u64,
}

impl Recording {
    /// Opens a file. It may be unfinished, after a crash or because it is still being written.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let open = || {
            if !std::fs::metadata(path).map_err(Error::read)?.is_file() {
                return Err(Error::invalid("this is not a regular file", "name a recording"));
            }
            Self::new(Source::File(File::open(path).map_err(Error::read)?), Some(path.to_owned()))
        };
        open().map_err(|error| error.in_file(Some(path)))
    }

    /// Opens the bytes of a file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::new(Source::Memory(bytes), None)
    }

    fn new(mut source: Source, path: Option<PathBuf>) -> Result<Self> {
        let (settings, is_from_copy) = source.settings()?;
        let mut recording = Self {
            settings,
            source,
            path,
            entries: Vec::new(),
            lost: BTreeSet::new(),
            open_end: Some(0),
            bytes: 0,
            warnings: Vec::new(),
            chunk_limit: 2 << 30,
            cache: Vec::new(),
            ahead: Ahead::default(),
            memo: Memo::default(),
        };
        if is_from_copy {
            recording.warn("the header is damaged, and a copy of it was used".into());
        }
        recording.refresh()?;
        Ok(recording)
    }

    /// Takes in the chunks that have been written since the file was opened. Returns whether there were any.
    pub fn refresh(&mut self) -> Result<bool> {
        let known = self.entries.len();
        self.find_chunks().map_err(|error| error.in_file(self.path.as_deref()))?;
        for at in known.max(1)..self.entries.len() {
            let (before, after) = (self.entries[at - 1].head, self.entries[at].head);
            if !before.is_followed_by(&after) {
                self.warn(format!("what lay between {:.3} s and {:.3} s is damaged or lost", before.end, after.start));
            }
        }
        if let Some(first) = self.entries.first().filter(|first| known == 0 && first.offset > HEADER_BYTES as u64) {
            self.warn(format!("what lay before {:.3} s is damaged or lost", first.head.start));
        }
        self.memo = Memo::default();
        Ok(self.entries.len() > known)
    }

    fn find_chunks(&mut self) -> Result<()> {
        let Some(offset) = self.open_end else { return Ok(()) };
        let index = self.source.index()?;
        self.bytes = self.source.length()?;
        let is_finished = index.is_some();
        match index {
            Some(entries) if self.entries.is_empty() => self.entries = entries,
            _ => {
                let (found, end) = self.source.scan(offset, self.entries.last().map_or(f64::MIN, |it| it.head.end))?;
                self.entries.extend(found);
                self.open_end = Some(end);
            }
        }
        self.open_end = self.open_end.filter(|_| !is_finished);
        Ok(())
    }

    fn warn(&mut self, cause: String) {
        self.warnings.push(Error::damaged(cause, REST_IS_FINE).in_file(self.path.as_deref()));
    }

    /// What the recording was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Its names, roles and notes. Many recordings have none.
    pub fn labels(&mut self) -> Result<Labels> {
        let ends = self.entries.iter().map(|it| it.offset + it.head.length());
        let starts = self.entries.iter().map(|it| it.offset).chain([self.bytes]);
        let (mut labels, mut is_whole) = (Labels::default(), true);
        for (from, to) in [0].into_iter().chain(ends).zip(starts).filter(|(from, to)| from < to) {
            for block in self.source.labels(from..to).map_err(|error| error.in_file(self.path.as_deref()))? {
                // A finished file ends with all of them again.
                is_whole = block.is_some() && (is_whole || self.is_finished());
                labels.update(block.unwrap_or_default());
            }
        }
        const CAUSE: &str = "some of its names, roles or notes may be lost to damage";
        if !is_whole && self.warnings.iter().all(|it| it.cause() != CAUSE) {
            self.warn(CAUSE.into());
        }
        Ok(labels)
    }

    /// The time of the first frame or event; 0 if there is none.
    pub fn start(&self) -> f64 {
        self.entries.first().map_or(0.0, |entry| entry.head.start)
    }

    /// The time of the last frame or event; 0 if there is none.
    pub fn end(&self) -> f64 {
        self.entries.last().map_or(0.0, |entry| entry.head.end)
    }

    /// Whether its recorder came to a proper stop. If not, it crashed or is still running, or the file is cut.
    pub fn is_finished(&self) -> bool {
        self.open_end.is_none()
    }

    /// The totals. They need no decoding.
    pub fn summary(&self) -> Summary {
        let mut summary = Summary { bytes: self.bytes, ..Summary::default() };
        for (_, Entry { head, .. }) in self.entries.iter().enumerate().filter(|(at, _)| !self.lost.contains(at)) {
            summary.chunks += 1;
            summary.frames += u64::from(head.frames);
            summary.poses += u64::from(head.poses);
            summary.events += u64::from(head.events);
        }
        summary
    }

    /// The damage that has been met so far.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// Sets the memory that one decoded chunk may take: 2 GiB by default. A larger chunk is an error.
    pub fn set_chunk_limit(&mut self, bytes: usize) {
        self.chunk_limit = bytes;
    }

    /// Whether something is known to be lost between two times.
    pub(super) fn has_hole(&self, from: f64, to: f64) -> bool {
        let chunks = self.chunks_begun(from).saturating_sub(1)..self.chunks_begun(to);
        self.lost.range(chunks.clone()).next().is_some()
            || !self.entries[chunks].is_sorted_by(|a, b| a.head.is_followed_by(&b.head))
    }

    /// The chunk at this position, unless it is damaged.
    pub(crate) fn chunk(&mut self, at: usize) -> Result<Option<Arc<Chunk>>> {
        if let Some(place) = self.cache.iter().position(|(cached, _)| *cached == at) {
            self.cache[place..].rotate_left(1);
        } else {
            if self.lost.contains(&at) {
                return Ok(None);
            }
            let Some(chunk) = self.decode(at).map_err(|error| error.in_file(self.path.as_deref()))? else {
                let head = self.entries[at].head;
                self.warn(format!("the chunk from {:.3} s to {:.3} s is damaged", head.start, head.end));
                self.lost.insert(at);
                return Ok(None);
            };
            self.cache.drain(..self.cache.len().saturating_sub(CACHED_CHUNKS - 1));
            self.cache.push((at, Arc::new(chunk)));
        }
        Ok(self.cache.last().map(|(_, chunk)| chunk.clone()))
    }

    /// Begins to decode a large chunk that will soon be needed.
    pub(super) fn read_ahead(&mut self, at: usize) {
        let is_known = self.lost.contains(&at) || self.cache.iter().any(|(cached, _)| *cached == at);
        if let Some(entry) = self.entries.get(at).filter(|it| !is_known && it.head.poses >= POSES_WORTH_A_THREAD)
            && self.ahead.turn_to(at)
            && let Ok(Some(block)) = self.source.block(entry)
        {
            let (settings, limit) = (self.settings, self.chunk_limit);
            self.ahead.begin(move || unpack(&block, &settings, limit).ok());
        }
    }

    fn decode(&mut self, at: usize) -> Result<Option<Chunk>> {
        if let Some(chunk) = self.ahead.take(at) {
            return Ok(Some(chunk));
        }
        let Some(block) = self.source.block(&self.entries[at])? else { return Ok(None) };
        let (head, limit) = (block.head, self.chunk_limit);
        match unpack(&block, &self.settings, limit) {
            Ok(chunk) => Ok(Some(chunk)),
            Err(Undecodable::Malformed) => Ok(None),
            Err(Undecodable::TooLarge) => {
                let cause = format!("the chunk at {:.3} s needs more than {limit} bytes of memory", head.start);
                Err(Error::invalid(cause, "raise the limit with `Recording::set_chunk_limit`"))
            }
        }
    }
}

fn unpack(block: &Block, settings: &Settings, limit: usize) -> Result<Chunk, Undecodable> {
    let (head, chunk) = (block.head, codec::decode(&block.bytes[HEAD_BYTES..], Steps::of(settings), limit)?);
    let agrees = chunk.span() == Some((head.start, head.end)) && chunk.times.len() == usize::from(head.frames);
    agrees.then_some(chunk).ok_or(Undecodable::Malformed)
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("path", &self.path).field("summary", &self.summary()).finish_non_exhaustive()
    }
}
