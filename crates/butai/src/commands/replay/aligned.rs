//! The text of `butai replay diff --align`

use std::io::{self, Write};

use butai_api::replay::{Align, Parted, paired_by};
use butai_replay::{Aligned, Id, PairedBy};

use super::wording::{self, metres};
use crate::output::{DIM, STRONG, Safe, count};

/// The most spans, absences and ids that are spelt out.
const SHOWN: usize = 20;

fn degrees(angle: f64) -> String {
    if angle.is_finite() { format!("{angle:.1}°") } else { "no number".into() }
}

pub fn write_text(out: &mut impl Write, request: &Align, parted: &Parted) -> io::Result<()> {
    let Some(aligned) = &parted.aligned else {
        writeln!(out, "{}", STRONG.of("nothing was compared: they share no motion from which to find the offset"))?;
        return writeln!(
            out,
            "  that is so if nothing moves, or their origins differ; if you know how their clocks relate, give --offset"
        );
    };
    let partings = aligned.spans.len() + aligned.absences.len() + aligned.omitted;
    let longest = parted.durations[0].max(parted.durations[1]);
    let headline = match partings {
        0 if aligned.seconds == 0.0 && aligned.pairs.is_empty() => {
            "nothing was compared: on that clock they share no moment".into()
        }
        0 if aligned.pairs.is_empty() => "nothing was compared: no objects could be paired; give --pair".into(),
        0 if parted.is_same() && aligned.seconds < 0.95 * longest => {
            format!(
                "their poses agree in the {:.1} s that both recorded; the rest of {longest:.1} s was not compared",
                aligned.seconds
            )
        }
        0 if parted.is_same() => "their poses agree".into(),
        0 => "the objects that could be paired agree".into(),
        _ => format!("they part in {}", count(partings, "span")),
    };
    writeln!(out, "{}", STRONG.of(headline))?;
    let name = |ids: [Id; 2]| {
        let other = if ids[0] == ids[1] { String::new() } else { format!(" = {}", ids[1]) };
        Safe(wording::object(format_args!("{}{other}", ids[0]), parted.name(ids)))
    };
    for it in aligned.spans.iter().take(SHOWN) {
        writeln!(
            out,
            "{:>10.3} s to {:.3} s  {:>9} {:>7}  {}",
            it.start,
            it.end,
            metres(it.metres),
            degrees(it.degrees),
            name(it.ids)
        )?;
    }
    for it in aligned.absences.iter().take(SHOWN) {
        let file = if it.is_in_first { &request.second } else { &request.first };
        writeln!(
            out,
            "{:>10.3} s to {:.3} s  {} is absent from {}",
            it.start,
            it.end,
            name(it.ids),
            Safe(file.display())
        )?;
    }
    let rest = partings - aligned.spans.len().min(SHOWN) - aligned.absences.len().min(SHOWN);
    if rest > 0 {
        writeln!(out, "  and {rest} more, which --json lists")?;
    }
    for (title, text) in method(request, aligned) {
        writeln!(out, "{} {}", DIM.of(format_args!("{title:<9}")), Safe(text))?;
    }
    Ok(())
}

/// How they were compared.
fn method(request: &Align, aligned: &Aligned) -> Vec<(&'static str, String)> {
    let (clock, [first, second]) = (aligned.clock, [&request.first, &request.second].map(|it| it.display()));
    let drift =
        if clock.drift == 0.0 { String::new() } else { format!(", drifting by {:+.1} ms a minute", clock.drift * 6e4) };
    let mut rows = vec![("clock", format!("{second} is {first} {:+.4} s{drift}", clock.offset))];
    if !aligned.pairs.is_empty() {
        let ways = [PairedBy::Map, PairedBy::Name, PairedBy::Id, PairedBy::Motion].into_iter().filter_map(|by| {
            let pairs = aligned.pairs.iter().filter(|it| it.by == by).count();
            (pairs > 0).then(|| format!("{pairs} by {}", paired_by(by)))
        });
        let pairs = count(aligned.pairs.len(), "pair");
        rows.push(("compared", format!("{:.1} s of {pairs}: {}", aligned.seconds, Vec::from_iter(ways).join(", "))));
        let [typical, allowed] =
            [aligned.typical, aligned.thresholds].map(|[a, b]| format!("{} and {}", metres(a), degrees(b)));
        let more = if request.metres.is_some() && request.degrees.is_some() { "" } else { ", more in fast motion" };
        rows.push(("allowed", format!("{allowed}{more}; they are typically {typical} apart")));
    }
    for (ids, file) in aligned.unpaired.iter().zip([first, second]).filter(|it| !it.0.is_empty()) {
        let shown = Vec::from_iter(ids.iter().take(SHOWN).map(Id::to_string)).join(", ");
        rows.push((
            "unpaired",
            format!("{} of {file}: {shown}{}", count(ids.len(), "object"), if ids.len() > SHOWN { ", …" } else { "" }),
        ));
    }
    rows
}
