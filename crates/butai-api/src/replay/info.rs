//! What a recording holds.

use std::collections::BTreeSet;
use std::path::PathBuf;

use butai_replay::{Event, EventKind, Id, Item, Labels, RelativeTo};
use serde::{Deserialize, Serialize};

use super::{Totals, open, problem, shapes, warn_of_damage, words};
use crate::{Call, Problem, Request, Result};

/// Reads a whole recording, and so checks all of it for damage.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Info {
    /// The recording.
    pub file: PathBuf,
    /// List every event, and not only the markers.
    #[serde(default)]
    pub events: bool,
}

/// What a recording holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Contents {
    /// Its size, whose fields are serialised as those of this.
    #[serde(flatten)]
    pub totals: Totals,
    /// How many objects it has.
    pub objects: usize,
    /// Their ids, sorted.
    #[serde(serialize_with = "shapes::ids")]
    pub ids: Vec<Id>,
    /// Its scene and notes, and the names and roles of objects.
    #[serde(skip_serializing_if = "Labels::is_empty", serialize_with = "shapes::labels")]
    pub labels: Labels,
    /// The channels of its inputs, sorted.
    pub channels: Vec<String>,
    /// The events that are markers.
    #[serde(serialize_with = "shapes::events")]
    pub markers: Vec<Event>,
    /// The recorder's limit on frames in a second.
    pub rate: f64,
    /// What its poses mean.
    pub space: Space,
    /// What was lost because the writer lagged.
    pub dropped: Dropped,
    /// False if it is cut short, or still being written.
    pub finished: bool,
    /// The damage that was found.
    pub warnings: Vec<Problem>,
    /// Every event, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "shapes::timeline")]
    pub timeline: Option<Vec<Event>>,
}

/// The axes and unit of a recording.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Space {
    /// `world`, or `local` for poses that are relative to the parent.
    pub poses: &'static str,
    /// `x`, `y` or `z`.
    pub up: &'static str,
    /// An axis with its sign, such as `+z`.
    pub forward: &'static str,
    /// As Unity is.
    pub left_handed: bool,
    /// The length of one unit.
    pub metres_per_unit: f64,
}

/// What a recorder had to leave out.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Dropped {
    /// How many frames.
    pub frames: u64,
    /// How many events.
    pub events: u64,
}

impl Request for Info {
    type Response = Contents;

    fn answer(&self, call: &mut Call<'_>) -> Result<Contents> {
        let mut recording = open(call, &self.file)?;
        let (mut ids, mut channels, mut listed) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        let (mut dropped, is_marker) =
            (Dropped { frames: 0, events: 0 }, |event: &Event| matches!(event.kind, EventKind::Marker(_)));
        for item in recording.items() {
            call.options().progress.require_wanted()?;
            match item.map_err(|error| problem(&self.file, &error))? {
                Item::Frame(frame) => ids.extend(frame.ids),
                Item::Event(event) => {
                    match &event.kind {
                        EventKind::Spawn(id, _) => drop(ids.insert(*id)),
                        EventKind::Input(channel, _) => drop(channels.insert(channel.to_string())),
                        EventKind::Dropped(frames, events) => {
                            dropped.frames = dropped.frames.saturating_add(*frames);
                            dropped.events = dropped.events.saturating_add(*events);
                        }
                        _ => {}
                    }
                    listed.extend(Some(event).filter(|event| self.events || is_marker(event)));
                }
                _ => {}
            }
        }
        let labels = recording.labels().map_err(|error| problem(&self.file, &error))?;
        let warnings = warn_of_damage(call, &self.file, &recording);
        if dropped.frames > 0 || dropped.events > 0 {
            let losses = words::losses(dropped.frames, dropped.events);
            call.notices.warn(format_args!("the recorder's writer lagged, and it dropped {losses}"));
        }
        let settings = recording.settings();
        Ok(Contents {
            totals: Totals::of(&recording),
            objects: ids.len(),
            ids: ids.into_iter().collect(),
            labels,
            channels: channels.into_iter().collect(),
            markers: listed.iter().filter(|event| is_marker(event)).cloned().collect(),
            rate: settings.rate,
            space: Space {
                poses: if settings.relative_to == RelativeTo::World { "world" } else { "local" },
                up: ["x", "y", "z"][settings.space.up as usize],
                forward: ["+x", "-x", "+y", "-y", "+z", "-z"][settings.space.forward as usize],
                left_handed: settings.space.left_handed,
                metres_per_unit: settings.space.metres_per_unit,
            },
            dropped,
            finished: recording.is_finished(),
            warnings,
            timeline: self.events.then_some(listed),
        })
    }
}
