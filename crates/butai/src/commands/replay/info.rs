//! `butai replay info`

use std::io::{self, Write};
use std::path::PathBuf;

use butai_api::replay::{Contents, Info, Space};

use super::wording::{self, seconds};
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{DIM, Safe, count};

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
        let mut request = Info::default();
        (request.file, request.events) = (self.file, self.events);
        let contents = context.ask(&request)?;
        if context.json {
            context.out.json(contents)?;
        } else {
            write_text(&mut context.out, contents)?;
        }
        Ok(Answer::Yes)
    }
}

fn write_text(out: &mut impl Write, contents: &Contents) -> io::Result<()> {
    let (totals, Space { poses, up, forward, left_handed, metres_per_unit, .. }) = (&contents.totals, &contents.space);
    let hand = if *left_handed { "left" } else { "right" };
    let labels = &contents.labels;
    let object = |id: &butai_replay::Id| match (labels.names.get(id), labels.roles.get(id)) {
        (Some(name), Some(role)) => format!("{name} ({id}, {})", role.name()),
        _ => wording::object(id, labels.name_of(*id)),
    };
    let ids: Vec<_> = contents.ids.iter().take(SHOWN_IDS).map(object).collect();
    let more = if contents.objects > SHOWN_IDS { ", …" } else { "" };
    let objects = format!("{}: {}{more}", count(contents.objects, "object"), ids.join(", "));
    let rows = [
        ("time", format!("{} to {} ({})", seconds(totals.start), seconds(totals.end), seconds(totals.duration))),
        ("scene", labels.scene.clone().unwrap_or_default()),
        ("notes", Vec::from_iter(labels.notes.iter().map(|(key, text)| format!("{key}={text}"))).join(", ")),
        ("holds", wording::contents(totals)),
        ("ids", objects.trim_end_matches(": ").into()),
        ("inputs", contents.channels.join(", ")),
        ("precision", totals.precision.into()),
        ("space", format!("{poses}, {hand}-handed, {up} up, {forward} forward, unit {metres_per_unit} m")),
        ("size", wording::size(totals)),
    ];
    for (name, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
        writeln!(out, "{} {}", DIM.of(format_args!("{name:<9}")), Safe(value))?;
    }
    for event in contents.timeline.as_ref().unwrap_or(&contents.markers) {
        writeln!(out, "{:>12}  {}", seconds(event.time), Safe(wording::event(&event.kind)))?;
    }
    Ok(())
}
