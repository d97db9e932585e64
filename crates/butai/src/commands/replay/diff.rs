//! `butai replay diff`

use std::io::{self, Write};
use std::path::PathBuf;

use butai_replay::{Comparison, Difference, Divergence};
use serde_json::{Value, json};

use super::wording::{self, number_json, seconds, vector, vector_json};
use super::{open, problem, warn_of_damage};
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{PATH, STRONG, Safe};

/// Find the first moment and object at which two recordings part
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay diff host.replay client.replay --metres 0.01 --degrees 1")]
pub struct Args {
    /// One recording
    first: PathBuf,
    /// The other
    second: PathBuf,
    /// How far apart positions may be [default: what the two precisions allow]
    #[arg(long, alias = "meters", value_name = "N", value_parser = tolerance)]
    metres: Option<f64>,
    /// How far apart rotations may be [default: what the two precisions allow]
    #[arg(long, value_name = "N", value_parser = tolerance)]
    degrees: Option<f64>,
    /// Leave out inputs, spawns, patches and markers
    #[arg(long)]
    poses_only: bool,
    /// Exit with 1 if they differ
    #[arg(long)]
    exit_code: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| *number >= 0.0).ok_or("give a number that is not negative")
}

/// The name of a difference, each side in words and as JSON, and how far apart they are in which unit.
type Told = (&'static str, [(String, Value); 2], Option<(f64, &'static str)>);

fn tell(difference: &Difference) -> Told {
    let numbers = |parts: &[f32]| (vector(parts), vector_json(parts));
    let time = |time: f64| (seconds(time), json!(time));
    let nothing = || ("nothing".into(), Value::Null);
    match difference {
        Difference::Position(sides, metres) => ("position", sides.map(|it| numbers(&it)), Some((*metres, "metres"))),
        Difference::Rotation(sides, degrees) => ("rotation", sides.map(|it| numbers(&it)), Some((*degrees, "degrees"))),
        Difference::Scale(sides) => ("scale", sides.map(|it| numbers(&it)), None),
        Difference::Presence(sides) => (
            "presence",
            sides.map(|is_there| (if is_there { "there" } else { "absent" }.into(), json!(is_there))),
            None,
        ),
        Difference::Event(sides) => {
            ("event", sides.each_ref().map(|it| it.as_ref().map_or_else(nothing, wording::event)), None)
        }
        Difference::Start(sides) => ("start", sides.map(time), None),
        Difference::End(sides) => ("end", sides.map(time), None),
        _ => ("other", [nothing(), nothing()], None),
    }
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let (mut first, mut second) = (open(context, &self.first)?, open(context, &self.second)?);
        let mut comparison = Comparison::default();
        (comparison.metres, comparison.degrees, comparison.is_poses_only) =
            (self.metres, self.degrees, self.poses_only);
        let found = first.first_difference(&mut second, comparison).map_err(|error| {
            problem(if error.path() == Some(&context.path(&self.first)) { &self.first } else { &self.second }, &error)
        })?;
        warn_of_damage(&self.first, &first);
        warn_of_damage(&self.second, &second);
        Answer::of(found.is_none() || !self.exit_code).after(self.print(context, found))
    }

    fn print(&self, context: &mut Context, found: Option<Divergence>) -> io::Result<()> {
        let out = &mut context.out;
        let Some(Divergence { time, object, difference, .. }) = found else {
            return if context.json { out.json(&json!({"same": true})) } else { writeln!(out, "no difference") };
        };
        let (kind, [first, second], apart) = tell(&difference);
        if context.json {
            let id = object.map(|id| id.to_string());
            let mut fields =
                json!({"same": false, "time": time, "id": id, "kind": kind, "first": first.1, "second": second.1});
            apart.inspect(|&(amount, unit)| fields[unit] = number_json(amount));
            return out.json(&fields);
        }
        let whose = object.map_or(String::new(), |id| format!(" of object {id}"));
        let amount = apart.map_or(String::new(), |(amount, unit)| format!(", by {} {unit}", amount as f32));
        let headline = match difference {
            Difference::Start(_) | Difference::End(_) => {
                format!("they agree wherever both run, but their {kind}s differ")
            }
            _ => format!("they part at {}: {kind}{whose}{amount}", seconds(time)),
        };
        writeln!(out, "{}", STRONG.of(headline))?;
        writeln!(out, "  {}  {}", PATH.of(self.first.display()), Safe(first.0))?;
        writeln!(out, "  {}  {}", PATH.of(self.second.display()), Safe(second.0))
    }
}
