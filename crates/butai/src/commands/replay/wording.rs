//! Totals, poses and events, as text and as JSON.

use butai_replay::{EventKind, Input, Recording};
use butai_scene::{Change, Edit, Patch, Property, Shape};
use serde_json::{Value, json};

use crate::output::count;

pub fn totals_json(recording: &Recording) -> Value {
    let (summary, start, end) = (recording.summary(), recording.start(), recording.end());
    json!({
        "start": start, "end": end, "duration": end - start,
        "frames": summary.frames, "poses": summary.poses, "events": summary.events, "chunks": summary.chunks,
        "bytes": summary.bytes, "precision": recording.settings().precision.name(),
    })
}

pub fn contents(recording: &Recording) -> String {
    let summary = recording.summary();
    let counts = [(summary.frames, "frame"), (summary.poses, "pose"), (summary.events, "event")];
    counts.map(|(number, noun)| count(number as usize, noun)).join(", ")
}

pub fn size(recording: &Recording) -> String {
    match recording.summary() {
        summary if summary.poses == 0 => format!("{} bytes", summary.bytes),
        summary => format!("{} bytes, {:.2} per pose", summary.bytes, summary.bytes as f64 / summary.poses as f64),
    }
}

/// To the microsecond.
pub fn seconds(time: f64) -> String {
    format!("{} s", format!("{time:.6}").trim_end_matches('0').trim_end_matches('.'))
}

pub fn vector(parts: &[f32]) -> String {
    format!("({})", parts.iter().map(f32::to_string).collect::<Vec<_>>().join(", "))
}

/// What JSON has no number for becomes a string.
pub fn number_json(number: f64) -> Value {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => number.into(),
    }
}

pub fn vector_json(parts: &[f32]) -> Value {
    ["x", "y", "z", "w"].into_iter().zip(parts).map(|(axis, &part)| (axis, number_json(part.into()))).collect()
}

pub fn input(value: Input) -> String {
    match value {
        Input::Button(is_down) => if is_down { "down" } else { "up" }.into(),
        Input::Axis(number) => number.to_string(),
        _ => vector(value.numbers()),
    }
}

pub fn input_json(value: Input) -> Value {
    match value {
        Input::Button(is_down) => is_down.into(),
        Input::Axis(number) => number_json(number.into()),
        _ => vector_json(value.numbers()),
    }
}

fn property(value: Property<'_>) -> String {
    let part = |child: Property<'_>| child.key().map_or(String::new(), |key| format!("{key}: ")) + &property(child);
    let parts = || value.children().map(part).collect::<Vec<_>>().join(", ");
    match value.shape() {
        Shape::Text(text) => text.into(),
        Shape::Reference(target) => match (target.local(), target.asset()) {
            (Some(id), _) => format!("&{id}"),
            (_, Some((asset, id))) => format!("{asset}&{id}"),
            _ => "none".into(),
        },
        Shape::Map => format!("{{{}}}", parts()),
        _ => format!("[{}]", parts()),
    }
}

/// One line for each change.
pub fn changes(patch: &Patch) -> Vec<String> {
    let what = |change: &Change| match change {
        Change::Edit(_, Edit::Set(path, old, new)) => {
            format!("{path} {} → {}", property(old.get()), property(new.get()))
        }
        Change::Edit(_, edit) => format!("entries of `{}` changed", edit.path()),
        Change::Add(object, _) => format!("added, a {}", object.object_type().name()),
        Change::Remove(_) => "removed".into(),
        Change::Move(..) => "moved".into(),
        _ => "changed".into(),
    };
    patch.changes().iter().map(|change| format!("{}  {}", change.id(), what(change))).collect()
}

/// An event in words, and as JSON.
pub fn event(kind: &EventKind) -> (String, Value) {
    let (name, text, mut fields) = match kind {
        EventKind::Spawn(id, asset) => {
            ("spawn", format!("{id} from {asset}"), json!({"id": id.to_string(), "guid": asset.to_string()}))
        }
        EventKind::Despawn(id) => ("despawn", id.to_string(), json!({"id": id.to_string()})),
        EventKind::Teleport(id) => ("teleport", id.to_string(), json!({"id": id.to_string()})),
        EventKind::Patch(patch) => ("patch", changes(patch).join("; "), json!({"changes": changes(patch)})),
        EventKind::Input(channel, value) => (
            "input",
            format!("{channel} {}", input(*value)),
            json!({"channel": **channel, "value": input_json(*value)}),
        ),
        EventKind::Marker(text) => ("marker", text.to_string(), json!({"text": **text})),
        EventKind::Pause => ("pause", String::new(), json!({})),
        EventKind::Resume => ("resume", String::new(), json!({})),
        EventKind::Dropped(frames, events) => {
            let text = format!("{} and {}", count(*frames as usize, "frame"), count(*events as usize, "event"));
            ("dropped", text, json!({"frames": frames, "events": events}))
        }
        _ => ("other", String::new(), json!({})),
    };
    fields["kind"] = name.into();
    (format!("{name} {text}").trim_end().into(), fields)
}
