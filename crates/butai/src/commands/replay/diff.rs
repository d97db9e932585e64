//! `butai replay diff`

use std::io::{self, Write};
use std::path::PathBuf;

use butai_api::replay::{Align, Compare, words};
use butai_replay::{Difference, Divergence};

use super::wording::{self, seconds, vector};
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{PATH, STRONG, Safe};

/// Find where two recordings part: the first moment, or with --align every span
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay diff host.replay client.replay --align\n  \
    butai replay diff host.replay client.replay --metres 0.01 --degrees 1")]
pub struct Args {
    /// One recording
    first: PathBuf,
    /// The other
    second: PathBuf,
    /// They come from two machines: find the clocks' offset and drift, pair the objects, and compare poses
    #[arg(long)]
    align: bool,
    /// The seconds to add to the first's times, in place of finding them
    #[arg(long, value_name = "SECONDS", requires = "align", allow_hyphen_values = true)]
    offset: Option<f64>,
    /// An id of the first and its id in the second; others are paired by name or motion
    #[arg(long, value_name = "ID=ID", requires = "align", value_delimiter = ',', value_parser = wording::sides, allow_hyphen_values = true)]
    pair: Vec<(String, String)>,
    /// How far apart positions may be [default: what the two precisions allow, or with --align their noise]
    #[arg(long, alias = "meters", value_name = "N", value_parser = tolerance)]
    metres: Option<f64>,
    /// How far apart rotations may be [default: likewise]
    #[arg(long, value_name = "N", value_parser = tolerance)]
    degrees: Option<f64>,
    /// Leave out inputs, spawns, patches and markers
    #[arg(long)]
    poses_only: bool,
    /// Exit with 1 if they differ, or if --align could compare nothing
    #[arg(long)]
    exit_code: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| *number >= 0.0).ok_or("give a number that is not negative")
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        if self.align {
            let mut request = Align::default();
            (request.first, request.second, request.pairs) = (self.first, self.second, self.pair);
            (request.offset, request.metres, request.degrees) = (self.offset, self.metres, self.degrees);
            let parted = context.ask(&request)?;
            let printed = match context.json {
                true => context.out.json(parted),
                false => super::aligned::write_text(&mut context.out, &request, parted),
            };
            return Answer::of(parted.is_same() || !self.exit_code).after(printed);
        }
        let mut request = Compare::default();
        (request.first, request.second) = (self.first, self.second);
        (request.metres, request.degrees, request.poses_only) = (self.metres, self.degrees, self.poses_only);
        let compared = context.ask(&request)?;
        let printed = match &compared.divergence {
            _ if context.json => context.out.json(compared),
            Some(divergence) => write_text(&mut context.out, &request, divergence, compared.compared),
            None if !compared.compared => writeln!(context.out, "nothing was compared: both are empty"),
            None => writeln!(context.out, "no difference"),
        };
        Answer::of(compared.divergence.is_none() || !self.exit_code).after(printed)
    }
}

fn write_text(out: &mut impl Write, request: &Compare, divergence: &Divergence, is_compared: bool) -> io::Result<()> {
    let Divergence { time, object, difference, .. } = divergence;
    let ((kind, apart), [first, second]) = (words::difference(difference), sides(difference));
    let whose = object.map_or(String::new(), |id| format!(" of object {id}"));
    let amount = apart.map_or(String::new(), |(amount, unit)| format!(", by {} {unit}", amount as f32));
    let headline = match difference {
        _ if !is_compared => {
            "nothing was compared: they share no moment; for other clocks, use --align. They start at".into()
        }
        Difference::Start(_) | Difference::End(_) => format!("they agree wherever both run, but their {kind}s differ"),
        _ => format!("they part at {}: {kind}{whose}{amount}", seconds(*time)),
    };
    writeln!(out, "{}", STRONG.of(headline))?;
    writeln!(out, "  {}  {}", PATH.of(request.first.display()), Safe(first))?;
    writeln!(out, "  {}  {}", PATH.of(request.second.display()), Safe(second))
}

fn sides(difference: &Difference) -> [String; 2] {
    let nothing = || "nothing".into();
    match difference {
        Difference::Position(sides, _) | Difference::Scale(sides) => sides.map(|side| vector(&side)),
        Difference::Rotation(sides, _) => sides.map(|side| vector(&side)),
        Difference::Presence(sides) => sides.map(|is_there| if is_there { "there" } else { "absent" }.into()),
        Difference::Event(sides) => sides.each_ref().map(|side| side.as_ref().map_or_else(nothing, wording::event)),
        Difference::Start(sides) | Difference::End(sides) => sides.map(seconds),
        _ => [nothing(), nothing()],
    }
}
