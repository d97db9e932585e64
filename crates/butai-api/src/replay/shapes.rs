//! How the recorder's own types are serialised.

use std::collections::BTreeSet;

use butai_replay::{Event, EventKind, Id, Input, Labels, Pose};
use butai_scene::AssetId;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::words::changes;

/// What JSON has no number for becomes a string.
pub fn number(number: f64) -> Value {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => number.into(),
    }
}

pub fn vector(parts: &[f32]) -> Value {
    ["x", "y", "z", "w"].into_iter().zip(parts).map(|(axis, &part)| (axis, number(part.into()))).collect()
}

fn input(value: Input) -> Value {
    match value {
        Input::Button(is_down) => is_down.into(),
        Input::Axis(amount) => number(amount.into()),
        _ => vector(value.numbers()),
    }
}

fn spawn(id: Id, asset: AssetId) -> Value {
    json!({"id": id.to_string(), "guid": asset.to_string()})
}

pub fn event(kind: &EventKind) -> Value {
    let mut fields = match kind {
        EventKind::Spawn(id, asset) => spawn(*id, *asset),
        EventKind::Despawn(id) | EventKind::Teleport(id) => json!({"id": id.to_string()}),
        EventKind::Patch(patch) => json!({"changes": changes(patch)}),
        EventKind::Input(channel, value) => json!({"channel": **channel, "value": input(*value)}),
        EventKind::Marker(text) => json!({"text": **text}),
        EventKind::Dropped(frames, events) => json!({"frames": frames, "events": events}),
        _ => json!({}),
    };
    fields["kind"] = super::words::event_name(kind).into();
    fields
}

pub fn events<S: Serializer>(events: &[Event], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(events.iter().map(|timed| {
        let mut fields = event(&timed.kind);
        fields["time"] = timed.time.into();
        fields
    }))
}

pub fn timeline<S: Serializer>(all: &Option<Vec<Event>>, serializer: S) -> Result<S::Ok, S::Error> {
    events(all.as_deref().unwrap_or_default(), serializer)
}

pub fn ids<S: Serializer>(ids: &[Id], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(ids.iter().map(ToString::to_string))
}

pub fn poses<S: Serializer>(poses: &[(Id, Pose)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(poses.iter().map(|(id, pose)| {
        let [position, rotation, scale] = [&pose.position[..], &pose.rotation, &pose.scale].map(vector);
        json!({"id": id.to_string(), "position": position, "rotation": rotation, "scale": scale})
    }))
}

pub fn spawns<S: Serializer>(spawns: &[(Id, AssetId)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(spawns.iter().map(|&(id, asset)| spawn(id, asset)))
}

pub fn inputs<S: Serializer>(inputs: &[(String, Input)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(inputs.iter().map(|(channel, value)| (channel, input(*value))))
}

/// The fields of one object, and then those of another.
pub fn joined(mut fields: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut fields, more) {
        fields.extend(more);
    }
    fields
}

pub fn label(labels: &Labels, id: Id) -> Value {
    json!({"id": id.to_string(), "name": labels.names.get(&id), "role": labels.roles.get(&id).map(|it| it.name())})
}

pub fn labels<S: Serializer>(labels: &Labels, serializer: S) -> Result<S::Ok, S::Error> {
    let ids: BTreeSet<_> = labels.names.keys().chain(labels.roles.keys()).collect();
    let objects: Value = ids.into_iter().map(|id| label(labels, *id)).collect();
    json!({"scene": labels.scene, "notes": labels.notes, "objects": objects}).serialize(serializer)
}
