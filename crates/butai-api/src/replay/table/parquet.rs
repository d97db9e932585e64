//! The table as Parquet. Any thread encodes groups of rows, and one joins them into the file.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use butai_replay::{Id, Item, Labels};
use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::writer::{ColumnCloseResult, get_column_writer, get_typed_column_writer};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::SchemaDescriptor;

use super::{COLUMNS, Entry};

const GROUP_ROWS: usize = 1 << 17;
const BATCH: usize = 1024;
const TEXTS: [&str; 6] = ["id", "recording", "kind", "name", "role", "text"];

#[derive(Clone)]
pub struct Layout {
    schema: Arc<SchemaDescriptor>,
    properties: Arc<WriterProperties>,
}

pub struct Encoded(Vec<(Bytes, ColumnCloseResult)>);

pub struct Parquet(SerializedFileWriter<Vec<u8>>);

impl Parquet {
    pub fn new() -> io::Result<(Self, Layout)> {
        let field = |name| match name {
            "frame" => "optional int64 frame;".into(),
            "time" => "optional double time;".into(),
            _ if TEXTS.contains(&name) => format!("optional binary {name} (STRING);"),
            _ => format!("optional float {name};"),
        };
        let schema = Arc::new(parse_message_type(&format!("message replay {{ {} }}", COLUMNS.map(field).join(" ")))?);
        let plain = WriterProperties::builder().set_compression(Compression::SNAPPY).set_dictionary_enabled(false);
        let plain = plain.set_statistics_enabled(EnabledStatistics::None).set_offset_index_disabled(true);
        let properties =
            TEXTS.into_iter().fold(plain, |all, name| all.set_column_dictionary_enabled(name.into(), true));
        let layout = Layout {
            schema: Arc::new(SchemaDescriptor::new(schema.clone())),
            properties: Arc::new(properties.build()),
        };
        Ok((Self(SerializedFileWriter::new(Vec::new(), schema, layout.properties.clone())?), layout))
    }

    pub fn add(&mut self, Encoded(columns): Encoded, out: &mut dyn Write) -> io::Result<()> {
        let mut group = self.0.next_row_group()?;
        columns.into_iter().try_for_each(|(bytes, column)| group.append_column(&bytes, column))?;
        group.close()?;
        out.write_all(self.0.inner()).map(|()| self.0.inner_mut().clear())
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.0.into_inner()?)
    }
}

#[derive(Default)]
struct Track {
    frames: Vec<i64>,
    times: Vec<f64>,
    poses: Vec<butai_replay::Pose>,
}

/// Some rows of one recording. Each object's poses stay together, which makes its id and name cost next to nothing.
pub struct Group<'a> {
    layout: &'a Layout,
    recording: String,
    labels: Labels,
    tracks: BTreeMap<Id, Track>,
    entries: Vec<Entry>,
    frames: i64,
    rows: usize,
}

/// What a column holds for all poses of an object.
enum Cells<'a, T> {
    Each(&'a [T]),
    Made(Vec<T>),
    Same(Option<T>),
}

impl<'a> Group<'a> {
    pub fn new(layout: &'a Layout, recording: String, labels: Labels) -> Self {
        let entries: Vec<_> = Entry::notes(&labels).collect();
        Self { layout, recording, labels, tracks: BTreeMap::new(), rows: entries.len(), entries, frames: 0 }
    }

    /// Returns whether the group is full.
    pub fn add(&mut self, item: &Item) -> bool {
        match item {
            Item::Frame(frame) => {
                for (id, pose) in frame.ids.iter().zip(&frame.poses) {
                    let track = self.tracks.entry(*id).or_default();
                    track.frames.push(self.frames);
                    track.times.push(frame.time);
                    track.poses.push(*pose);
                }
                (self.frames, self.rows) = (self.frames + 1, self.rows + frame.ids.len());
            }
            Item::Event(event) => {
                self.entries.push(Entry::of(event, &self.labels));
                self.rows += 1;
            }
            _ => {}
        }
        self.rows >= GROUP_ROWS
    }

    /// Encodes the rows so far, if there are any, and goes on empty.
    pub fn take(&mut self) -> io::Result<Option<Encoded>> {
        if self.rows == 0 {
            return Ok(None);
        }
        let columns = (0..COLUMNS.len()).map(|at| self.column(at)).collect::<Result<_>>()?;
        (self.tracks, self.entries, self.rows) = Default::default();
        Ok(Some(Encoded(columns)))
    }

    fn column(&self, at: usize) -> Result<(Bytes, ColumnCloseResult)> {
        let texts = |of_pose: &dyn Fn(Id) -> Option<String>, of_entry: &dyn Fn(&Entry) -> Option<String>| {
            let text = |text: Option<String>| text.map(|it| ByteArray::from(it.into_bytes()));
            self.encode::<ByteArrayType>(at, |id, _| Cells::Same(text(of_pose(id))), |it| text(of_entry(it)))
        };
        match COLUMNS[at] {
            "frame" => self.encode::<Int64Type>(at, |_, it| Cells::Each(&it.frames), |_| None),
            "time" => self.encode::<DoubleType>(at, |_, it| Cells::Each(&it.times), |it| it.time),
            "id" => texts(&|id| Some(id.to_string()), &|it| it.id.as_ref().map(Id::to_string)),
            "recording" => texts(&|_| Some(self.recording.clone()), &|_| Some(self.recording.clone())),
            "kind" => texts(&|_| Some("pose".into()), &|it| Some(it.kind.into())),
            "name" => texts(&|id| self.labels.names.get(&id).cloned(), &|it| it.name.clone()),
            "role" => texts(&|id| self.labels.roles.get(&id).map(|it| it.name().into()), &|_| None),
            "text" => texts(&|_| None, &|it| it.text.clone()),
            "value" | "value_y" | "value_z" => {
                self.encode::<FloatType>(at, |_, _| Cells::Same(None), |it| it.values[at + 3 - COLUMNS.len()])
            }
            _ => {
                let part = |it: &butai_replay::Pose| match at - 3 {
                    part @ 0..3 => it.position[part],
                    part @ 3..7 => it.rotation[part - 3],
                    part => it.scale[part - 7],
                };
                self.encode::<FloatType>(at, |_, it| Cells::Made(it.poses.iter().map(part).collect()), |_| None)
            }
        }
    }

    fn encode<T: DataType>(
        &self,
        at: usize,
        of_track: impl Fn(Id, &Track) -> Cells<'_, T::T>,
        of_entry: impl Fn(&Entry) -> Option<T::T>,
    ) -> Result<(Bytes, ColumnCloseResult)> {
        let (Layout { schema, properties }, mut out) = (self.layout, TrackedWrite::new(Vec::new()));
        let pages = Box::new(SerializedPageWriter::new(&mut out));
        let mut writer = get_typed_column_writer::<T>(get_column_writer(schema.column(at), properties.clone(), pages));
        for (id, track) in &self.tracks {
            let (cells, rows) = (of_track(*id, track), track.frames.len());
            let same =
                if let Cells::Same(Some(cell)) = &cells { vec![cell.clone(); rows.min(BATCH / 8)] } else { vec![] };
            let step = if same.is_empty() { BATCH } else { same.len() };
            for range in (0..rows).step_by(step).map(|from| from..rows.min(from + step)) {
                let values = match &cells {
                    Cells::Each(all) => &all[range.clone()],
                    Cells::Made(all) => &all[range.clone()],
                    Cells::Same(_) => &same[..range.len().min(same.len())],
                };
                let levels = if values.is_empty() { &[0; BATCH] } else { &[1; BATCH] };
                writer.write_batch(values, Some(&levels[..range.len()]), None)?;
            }
        }
        let cells: Vec<_> = self.entries.iter().map(of_entry).collect();
        let levels: Vec<_> = cells.iter().map(|it| i16::from(it.is_some())).collect();
        writer.write_batch(&cells.into_iter().flatten().collect::<Vec<_>>(), Some(&levels), None)?;
        let column = writer.close()?;
        Ok((out.into_inner()?.into(), column))
    }
}
