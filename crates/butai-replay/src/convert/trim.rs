//! Cutting a part out of a recording.

use std::io::Write;

use crate::codec::Steps;
use crate::file::Writer;
use crate::play::Cursor;
use crate::record::Builder;
use crate::{Error, Item, Recording, Result};

impl Recording {
    /// Writes a recording of the frames and events from `from` to `to`, both included. It is an error if there is none.
    ///
    /// Times and poses stay as they are, and are not rounded again. What was spawned, set or pressed before `from`
    /// still holds in the part.
    pub fn trim(&mut self, from: f64, to: f64, out: impl Write) -> Result<()> {
        let mut builder = Builder::new(Steps::of(self.settings()).map(Steps::without_slack));
        let (mut writer, mut cursor) = (Writer::new(out, self.settings()), Cursor::new(self, from));
        writer.label(self.labels()?);
        while let Some(item) = cursor.next(self)?.filter(|item| (from..=to).contains(&item.time())) {
            let before = cursor.restart.take().and_then(|ledger| builder.restart(ledger));
            let closed = match item {
                Item::Frame(frame) => builder.listed_frame(frame.time, &frame.ids, &frame.poses),
                Item::Event(event) => builder.event(event),
            };
            before.iter().chain(&closed).try_for_each(|block| writer.add(block))?;
        }
        let Some(last) = builder.close() else {
            let (start, end) = (self.start(), self.end());
            let cause = format!("nothing lies from {from} s to {to} s; the recording runs from {start} s to {end} s");
            return Err(Error::invalid(cause, "choose times within it"));
        };
        writer.add(&last)?;
        writer.finish()
    }
}
