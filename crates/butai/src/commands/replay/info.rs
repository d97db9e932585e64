//! `butai replay info`

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use butai_replay::{EventKind, Item, RelativeTo};
use serde_json::json;

use super::wording::{self, seconds};
use super::{open, problem, warn_of_damage};
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, DIM, Safe, count};

/// The most ids that are spelt out in text.
const SHOWN_IDS: usize = 12;

/// Say what a recording holds, and check all of it for damage
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay info session.replay\n  \
    butai replay info session.replay --events --json")]
pub struct Args {
    /// The recording
    file: PathBuf,
    /// List every event, and not only the markers
    #[arg(long)]
    events: bool,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let mut recording = open(context, &self.file)?;
        let (mut ids, mut channels, mut listed, mut dropped) =
            (BTreeSet::new(), BTreeSet::new(), Vec::new(), [0u64; 2]);
        for item in recording.items() {
            match item.map_err(|error| problem(&self.file, &error))? {
                Item::Frame(frame) => ids.extend(frame.ids),
                Item::Event(event) => {
                    match &event.kind {
                        EventKind::Spawn(id, _) => drop(ids.insert(*id)),
                        EventKind::Input(channel, _) => drop(channels.insert(channel.to_string())),
                        EventKind::Dropped(frames, events) => {
                            dropped = [dropped[0].saturating_add(*frames), dropped[1].saturating_add(*events)];
                        }
                        _ => {}
                    }
                    listed.extend(Some(event).filter(|it| self.events || matches!(it.kind, EventKind::Marker(_))));
                }
                _ => {}
            }
        }
        let warnings = warn_of_damage(&self.file, &recording);
        if dropped != [0; 2] {
            let (what, _) = wording::event(&EventKind::Dropped(dropped[0], dropped[1]));
            output::warn(format_args!("the recorder's writer lagged, and it {what}"));
        }
        let (settings, ids) = (*recording.settings(), ids.iter().map(ToString::to_string).collect::<Vec<_>>());
        let (space, relative_to) =
            (settings.space, if settings.relative_to == RelativeTo::World { "world" } else { "local" });
        let up = ["x", "y", "z"][space.up as usize];
        let forward = ["+x", "-x", "+y", "-y", "+z", "-z"][space.forward as usize];
        if context.json {
            let timeline = listed.iter().map(|event| {
                let (_, mut fields) = wording::event(&event.kind);
                fields["time"] = event.time.into();
                fields
            });
            let timeline: Vec<_> = timeline.collect();
            let mut info = wording::totals_json(&recording);
            info["objects"] = ids.len().into();
            info["ids"] = ids.into();
            info["channels"] = json!(channels);
            info["markers"] = timeline.iter().filter(|event| event["kind"] == "marker").cloned().collect();
            info["rate"] = settings.rate.into();
            info["space"] = json!({
                "poses": relative_to, "up": up, "forward": forward, "left_handed": space.left_handed,
                "metres_per_unit": space.metres_per_unit,
            });
            info["dropped"] = json!({"frames": dropped[0], "events": dropped[1]});
            info["finished"] = recording.is_finished().into();
            info["warnings"] = output::problems_json(&warnings);
            if self.events {
                info["timeline"] = timeline.into();
            }
            context.out.json(&info)?;
            return Ok(Answer::Yes);
        }
        let (start, end, hand) = (recording.start(), recording.end(), if space.left_handed { "left" } else { "right" });
        let more = if ids.len() > SHOWN_IDS { ", …" } else { "" };
        let objects = format!("{}: {}{more}", count(ids.len(), "object"), ids[..ids.len().min(SHOWN_IDS)].join(", "));
        let rows = [
            ("time", format!("{} to {} ({})", seconds(start), seconds(end), seconds(end - start))),
            ("holds", wording::contents(&recording)),
            ("ids", objects.trim_end_matches(": ").into()),
            ("inputs", Vec::from_iter(channels).join(", ")),
            ("precision", settings.precision.name().into()),
            (
                "space",
                format!("{relative_to}, {hand}-handed, {up} up, {forward} forward, unit {} m", space.metres_per_unit),
            ),
            ("size", wording::size(&recording)),
        ];
        for (name, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
            writeln!(context.out, "{} {}", DIM.of(format_args!("{name:<9}")), Safe(value))?;
        }
        for event in listed {
            writeln!(context.out, "{:>12}  {}", seconds(event.time), Safe(wording::event(&event.kind).0))?;
        }
        Ok(Answer::Yes)
    }
}
