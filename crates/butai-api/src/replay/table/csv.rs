//! The table as CSV, in the order of recording.

use std::io::{self, Write};

use butai_replay::{Id, Item, Labels};

use super::{COLUMNS, Entry};

pub struct Csv<W: Write> {
    out: csv::Writer<W>,
    recording: String,
    labels: Labels,
    frames: u64,
}

impl<W: Write> Csv<W> {
    pub fn new(out: W) -> io::Result<Self> {
        let mut out = csv::WriterBuilder::new().has_headers(false).from_writer(out);
        out.write_record(COLUMNS)?;
        Ok(Self { out, recording: String::new(), labels: Labels::default(), frames: 0 })
    }

    pub fn begin(&mut self, recording: String, labels: Labels) -> io::Result<()> {
        let notes: Vec<_> = Entry::notes(&labels).collect();
        (self.recording, self.labels, self.frames) = (recording, labels, 0);
        notes.iter().try_for_each(|note| self.entry(note))
    }

    fn entry(&mut self, Entry { time, id, kind, name, text, values }: &Entry) -> io::Result<()> {
        let (start, pose) = (((), time, id.as_ref().map(Id::to_string)), [(); 10]);
        Ok(self.out.serialize((start, pose, &self.recording, kind, name, (), text, values))?)
    }

    pub fn add(&mut self, item: &Item) -> io::Result<()> {
        match item {
            Item::Event(event) => self.entry(&Entry::of(event, &self.labels))?,
            Item::Frame(frame) => {
                for (id, pose) in frame.ids.iter().zip(&frame.poses) {
                    let start = (self.frames, frame.time, id.to_string(), pose.position, pose.rotation, pose.scale);
                    let (name, role) = (self.labels.names.get(id), self.labels.roles.get(id).map(|it| it.name()));
                    self.out.serialize((start, &self.recording, "pose", name, role, [(); 4]))?;
                }
                self.frames += 1;
            }
            _ => {}
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }
}
