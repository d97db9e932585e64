//! Totals, poses and events as text.

use butai_api::replay::Totals;
pub use butai_api::replay::words::seconds;
use butai_api::replay::words::{changes, event_name, losses};
use butai_replay::{EventKind, Input};

use crate::output::count;

pub fn contents(totals: &Totals) -> String {
    let counts = [(totals.frames, "frame"), (totals.poses, "pose"), (totals.events, "event")];
    counts.map(|(number, noun)| count(number as usize, noun)).join(", ")
}

pub fn size(&Totals { bytes, poses, .. }: &Totals) -> String {
    if poses == 0 {
        format!("{bytes} bytes")
    } else {
        format!("{bytes} bytes, {:.2} per pose", bytes as f64 / poses as f64)
    }
}

pub fn vector(parts: &[f32]) -> String {
    format!("({})", parts.iter().map(f32::to_string).collect::<Vec<_>>().join(", "))
}

pub fn input(value: Input) -> String {
    match value {
        Input::Button(is_down) => if is_down { "down" } else { "up" }.into(),
        Input::Axis(number) => number.to_string(),
        _ => vector(value.numbers()),
    }
}

pub fn event(kind: &EventKind) -> String {
    let text = match kind {
        EventKind::Spawn(id, asset) => format!("{id} from {asset}"),
        EventKind::Despawn(id) | EventKind::Teleport(id) => id.to_string(),
        EventKind::Patch(patch) => changes(patch).join("; "),
        EventKind::Input(channel, value) => format!("{channel} {}", input(*value)),
        EventKind::Marker(text) => text.to_string(),
        EventKind::Dropped(frames, events) => losses(*frames, *events),
        _ => String::new(),
    };
    format!("{} {text}", event_name(kind)).trim_end().into()
}

/// A length in the unit that suits it.
pub fn metres(length: f64) -> String {
    match length {
        _ if !length.is_finite() => "no number".into(),
        0.1.. => format!("{length:.2} m"),
        _ => format!("{:.1} mm", length * 1e3),
    }
}

pub fn object(id: impl std::fmt::Display, name: Option<&str>) -> String {
    name.map_or_else(|| id.to_string(), |name| format!("{name} ({id})"))
}

/// Parses an option's `LEFT=RIGHT`.
pub fn sides(text: &str) -> Result<(String, String), &'static str> {
    let (left, right) = text
        .split_once('=')
        .filter(|it| !it.0.is_empty() && !it.1.is_empty())
        .ok_or("give two parts, with `=` between them")?;
    Ok((left.into(), right.into()))
}
