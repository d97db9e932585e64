//! Writing chunks one after another.

use std::io::{self, Write};

use super::layout::{self, Block, Entry};
use crate::{Error, Labels, Result, Settings};

/// A write that fails loses its own chunk. Later ones may succeed, and a reader finds them behind the stump.
pub(crate) struct Writer<W> {
    out: W,
    header: Vec<u8>,
    written: u64,
    entries: Vec<Entry>,
    labels: Labels,
    /// Those that the file does not hold yet.
    unwritten: Labels,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, settings: &Settings) -> Self {
        let (labels, unwritten) = Default::default();
        Self { out, header: layout::header(settings), written: 0, entries: Vec::new(), labels, unwritten }
    }

    pub fn label(&mut self, labels: Labels) {
        self.labels.update(labels.clone());
        self.unwritten.update(labels);
    }

    /// Labels wait for the first chunk, since a reader takes anything before that for damage.
    pub fn write_labels(&mut self) -> Result<()> {
        if !self.entries.is_empty() && !self.unwritten.is_empty() {
            self.write(&layout::labels(&self.unwritten))?;
            self.unwritten = Labels::default();
        }
        Ok(())
    }

    pub fn written(&self) -> u64 {
        self.written
    }

    /// Writes whatever is still missing of the header.
    pub fn begin(&mut self) -> Result<()> {
        match self.header.get(self.written as usize..) {
            None | Some([]) => Ok(()),
            Some(missing) => self.write(&Vec::from(missing)),
        }
    }

    pub fn add(&mut self, block: &Block) -> Result<()> {
        self.begin()?;
        // Without a header no chunk can be read. So it comes again before the second, the fourth, the eighth…
        if !self.entries.is_empty() && (self.entries.len() + 1).is_power_of_two() {
            self.write(&self.header.clone())?;
        }
        let offset = self.written;
        self.write(&block.bytes)?;
        self.entries.push(Entry { offset, head: block.head });
        // The chunk is safe whatever becomes of these, and they are tried again.
        drop(self.write_labels());
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.begin()?;
        if !self.labels.is_empty() {
            self.write(&layout::labels(&self.labels))?;
        }
        self.write(&layout::index(&self.entries, self.written))
    }

    /// Unlike `write_all`, it counts the bytes of a write that fails half-way.
    fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            match self.out.write(bytes) {
                Ok(0) => return Err(Error::write(io::ErrorKind::WriteZero.into())),
                Ok(count) => (bytes, self.written) = (&bytes[count..], self.written + count as u64),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::write(error)),
            }
        }
        self.out.flush().map_err(Error::write)
    }
}
