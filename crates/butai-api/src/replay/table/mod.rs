//! Many recordings as one table, with a row for each pose, event and note.

mod csv;
#[cfg(feature = "parquet")]
mod parquet;

use butai_replay::{Event, EventKind, Id, Labels};

pub(super) use self::csv::Csv;
#[cfg(feature = "parquet")]
pub(super) use self::parquet::{Group, Parquet};
use super::words;

/// The first thirteen are those of a table of poses alone.
const COLUMNS: [&str; 21] = [
    "frame",
    "time",
    "id",
    "x",
    "y",
    "z",
    "qx",
    "qy",
    "qz",
    "qw",
    "sx",
    "sy",
    "sz",
    "recording",
    "kind",
    "name",
    "role",
    "text",
    "value",
    "value_y",
    "value_z",
];

/// A row that is not a pose.
#[derive(Default)]
struct Entry {
    time: Option<f64>,
    id: Option<Id>,
    kind: &'static str,
    name: Option<String>,
    text: Option<String>,
    values: [Option<f32>; 3],
}

impl Entry {
    fn of(Event { time, kind, .. }: &Event, labels: &Labels) -> Self {
        let (id, mut values) = (kind.object(), [None; 3]);
        let name = match kind {
            EventKind::Input(channel, value) => {
                values = [0, 1, 2].map(|at| value.numbers().get(at).copied());
                Some(channel.to_string())
            }
            _ => id.and_then(|id| labels.names.get(&id).cloned()),
        };
        let text = match kind {
            EventKind::Spawn(_, asset) => Some(asset.to_string()),
            EventKind::Patch(patch) => Some(words::changes(patch).join("\n")),
            EventKind::Marker(text) => Some(text.to_string()),
            EventKind::Dropped(frames, events) => Some(words::losses(*frames, *events)),
            _ => None,
        };
        Self { time: Some(*time), id, kind: words::event_name(kind), name, text, values }
    }

    fn notes(labels: &Labels) -> impl Iterator<Item = Self> {
        let note = |kind, name: Option<&String>, text: &String| Self {
            kind,
            name: name.cloned(),
            text: Some(text.clone()),
            ..Self::default()
        };
        let scene = labels.scene.iter().map(move |scene| note("scene", None, scene));
        scene.chain(labels.notes.iter().map(move |(key, text)| note("note", Some(key), text)))
    }
}
