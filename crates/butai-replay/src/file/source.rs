//! Finding the chunks of a file: by its index, or else by walking through it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::layout::{
    self, Block, CHUNK_MAGIC, Entry, HEAD_BYTES, HEADER_BYTES, Head, INDEX_MAGIC, LABELS_HEAD_BYTES, LABELS_MAGIC,
    TRAILER_BYTES,
};
use crate::{Error, ErrorKind, Labels, Result, Settings};

pub(crate) enum Source {
    File(File),
    Memory(Vec<u8>),
}

const WINDOW: u64 = 64 << 10;
/// How far a copy of the header is looked for, which is past the end of the largest chunk of poses.
const SEARCHED_BYTES: u64 = 256 << 20;

impl Source {
    pub fn length(&self) -> Result<u64> {
        match self {
            Self::File(file) => Ok(file.metadata().map_err(Error::read)?.len()),
            Self::Memory(bytes) => Ok(bytes.len() as u64),
        }
    }

    /// Up to `count` bytes: fewer at the end of the file.
    fn read(&mut self, offset: u64, count: u64) -> Result<Vec<u8>> {
        let count = count.min(self.length()?.saturating_sub(offset));
        match self {
            Self::File(file) => {
                let mut bytes = Vec::with_capacity(count as usize);
                file.seek(SeekFrom::Start(offset)).map_err(Error::read)?;
                file.take(count).read_to_end(&mut bytes).map_err(Error::read)?;
                Ok(bytes)
            }
            Self::Memory(bytes) => Ok(bytes.get(offset as usize..).unwrap_or_default()[..count as usize].to_vec()),
        }
    }

    /// The first place in `range` that begins with `magic` and whose next `length` bytes `read` accepts.
    fn find<T>(
        &mut self,
        range: Range<u64>,
        magic: &[u8],
        length: usize,
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<Option<(u64, T)>> {
        for start in range.clone().step_by(WINDOW as usize) {
            let bytes = self.read(start, (range.end - start).min(WINDOW + length as u64))?;
            let accept = |at: usize| Some((start + at as u64, read(bytes.get(at..at + length)?)?));
            if let Some(found) = memchr::memmem::find_iter(&bytes, magic).find_map(accept) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The settings, and whether a copy of the header had to give them.
    pub fn settings(&mut self) -> Result<(Settings, bool)> {
        match layout::read_header(&self.read(0, HEADER_BYTES as u64)?) {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                let range = 0..self.length()?.min(SEARCHED_BYTES);
                let copy = self.find(range, layout::MAGIC, HEADER_BYTES, |bytes| layout::read_header(bytes).ok())?;
                copy.map(|(_, settings)| (settings, true)).ok_or(error)
            }
            other => other.map(|settings| (settings, false)),
        }
    }

    pub fn index(&mut self) -> Result<Option<Vec<Entry>>> {
        let trailer = self.read(self.length()?.saturating_sub(TRAILER_BYTES as u64), 8)?;
        let Ok(offset) = trailer.try_into().map(u64::from_le_bytes) else { return Ok(None) };
        if offset >= self.length()? || self.read(offset, 4)? != INDEX_MAGIC {
            return Ok(None);
        }
        Ok(layout::read_index(&self.read(offset, u64::MAX)?, offset))
    }

    /// The blocks of labels in `range`, with `None` for a damaged one. One that the file's end cuts is left out.
    pub fn labels(&mut self, mut range: Range<u64>) -> Result<Vec<Option<Labels>>> {
        let mut found = Vec::new();
        while let Some((at, length)) =
            self.find(range.clone(), LABELS_MAGIC, LABELS_HEAD_BYTES, layout::read_labels_head)?
        {
            range.start = at + LABELS_HEAD_BYTES as u64;
            let body = self.read(range.start, length.into())?;
            found.extend((body.len() == length as usize).then(|| layout::read_labels(&body)));
        }
        Ok(found)
    }

    /// The chunk of this entry, unless it is damaged.
    pub fn block(&mut self, entry: &Entry) -> Result<Option<Block>> {
        Ok(Block::read(self.read(entry.offset, entry.head.length())?).filter(|block| block.head == entry.head))
    }

    /// Finds the sound chunks from `offset` on that begin no earlier than `time`, and the end of the last one.
    pub fn scan(&mut self, mut offset: u64, mut time: f64) -> Result<(Vec<Entry>, u64)> {
        let (mut entries, mut end) = (Vec::new(), offset);
        // What a writer adds meanwhile is left out, or a chunk seen half-written would count as damage.
        let length = self.length()?;
        while offset < length {
            let entry = Head::read(&self.read(offset, HEAD_BYTES as u64)?).map(|head| Entry { offset, head });
            match entry.filter(|it| it.head.start >= time && offset + it.head.length() <= length) {
                Some(entry) if self.block(&entry)?.is_some() => {
                    entries.push(entry);
                    (offset, time) = (offset + entry.head.length(), entry.head.end);
                    end = offset;
                }
                _ => {
                    let found = self.find(offset + 1..length, CHUNK_MAGIC, HEAD_BYTES, Head::read)?;
                    offset = found.map_or(length, |(at, _)| at);
                }
            }
        }
        Ok((entries, end))
    }
}
