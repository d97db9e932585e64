//! `butai replay stats`

use std::io::{self, Write};
use std::path::PathBuf;

use butai_api::replay::{Motion, Stats};
use butai_replay::ObjectStats;

use super::wording::{self, metres};
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{DIM, PATH, Safe, count};

/// Measure each object's path and top speed, and find gaps, jumps and frozen tracking
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay stats session.replay\n  butai replay stats playtest/*.replay --json")]
pub struct Args {
    /// The recordings
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let mut request = Stats::default();
        request.files = self.files;
        let measured = context.ask(&request)?;
        let printed = match context.json {
            true => context.out.json(measured),
            false => measured.recordings.iter().try_for_each(|motion| write_text(&mut context.out, motion)),
        };
        Answer::of(measured.unread.is_empty()).after(printed)
    }
}

/// How many there are, and the longest.
fn spans(spans: &[[f64; 2]], noun: &str) -> Option<String> {
    let [start, end] = spans.iter().max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
    Some(format!("{} (up to {:.2} s, at {start:.2} s)", count(spans.len(), noun), end - start))
}

fn faults(object: &ObjectStats) -> String {
    let longest = object.jumps.iter().max_by(|a, b| a.metres.total_cmp(&b.metres));
    let jumps = longest
        .map(|it| format!("{} (up to {}, at {:.2} s)", count(object.jumps.len(), "jump"), metres(it.metres), it.time));
    Vec::from_iter([spans(&object.gaps, "gap"), jumps, spans(&object.frozen, "freeze")].into_iter().flatten())
        .join(", ")
}

fn write_text(out: &mut impl Write, Motion { file, totals, labels, stats, .. }: &Motion) -> io::Result<()> {
    let gaps = spans(&stats.gaps, "gap").map_or(String::new(), |gaps| format!(", {gaps}"));
    let objects = count(stats.objects.len(), "object");
    writeln!(out, "{}: {:.1} s at {:.0} Hz, {objects}{gaps}", PATH.of(file.display()), totals.duration, stats.rate)?;
    let (moving, resting): (Vec<_>, Vec<_>) =
        stats.objects.iter().partition(|it| it.metres > 0.0 || !faults(it).is_empty());
    if !moving.is_empty() {
        writeln!(out, "{}", DIM.of(format_args!("{:>11} {:>11}  object", "path", "top speed")))?;
    }
    for object in moving {
        let (name, faults) = (wording::object(object.id, labels.name_of(object.id)), faults(object));
        let colon = if faults.is_empty() { "" } else { ": " };
        writeln!(out, "{:>9.2} m {:>7.2} m/s  {}{colon}{faults}", object.metres, object.top_speed, Safe(name))?;
    }
    if !resting.is_empty() {
        writeln!(out, "  {}", DIM.of(format_args!("{} stayed in place", count(resting.len(), "object"))))?;
    }
    Ok(())
}
