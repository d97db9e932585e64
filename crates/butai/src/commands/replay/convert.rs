//! `butai replay import`, `export` and `trim`

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use butai_project::{Error, ErrorKind};
use butai_replay::{Precision, RelativeTo, Settings};
use serde_json::json;

use super::{Moment, open, problem, warn_of_damage, wording, write};
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, PATH, count};

/// Make a recording from the pose JSON that Unity's JsonUtility writes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay import session.json -o session.replay --precision fine")]
pub struct Import {
    /// The JSON, under any extension
    input: PathBuf,
    /// The recording to write
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// How closely poses are kept
    #[arg(long, value_enum, default_value = "exact")]
    precision: Closeness,
    /// State that the poses are relative to each object's parent, and not to the world
    #[arg(long)]
    local: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Closeness {
    /// Bit for bit
    Exact,
    /// Within 0.1 mm and 0.01°
    Fine,
    /// Within 1 mm and 0.1°
    Coarse,
}

/// Write a recording's poses as JSON, CSV or an animated glTF
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay export session.replay -o session.glb")]
pub struct Export {
    /// The recording
    input: PathBuf,
    /// The file to write: .json, .csv or .glb
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// The format, if the extension does not tell
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
    Csv,
    Glb,
}

/// Cut a part out of a recording; its times and poses stay as they are
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay trim session.replay --from 80 --to 95 -o bug.replay")]
pub struct Trim {
    /// The recording
    input: PathBuf,
    /// The recording to write
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// The first time to keep: seconds, or a share such as 25%
    #[arg(long, value_name = "TIME", default_value = "0%", allow_hyphen_values = true)]
    from: Moment,
    /// The last time to keep
    #[arg(long, value_name = "TIME", default_value = "100%", allow_hyphen_values = true)]
    to: Moment,
}

fn keep_input(context: &Context, input: &Path, output: &Path) -> Result<(), Error> {
    let [input_file, output_file] = [input, output].map(|typed| dunce::canonicalize(context.path(typed)).ok());
    if input_file.is_some() && input_file == output_file {
        let error = Error::new(ErrorKind::Invalid, "the output would replace the input");
        return Err(error.in_file(output.display(), None).with_hint("name another file"));
    }
    Ok(())
}

/// Says what the new recording holds.
fn report(context: &mut Context, file: &Path, warnings: &[Error]) -> Outcome {
    let recording = open(context, file)?;
    if context.json {
        let mut totals = wording::totals_json(&recording);
        totals["warnings"] = output::problems_json(warnings);
        context.out.json(&totals)?;
    } else {
        let (contents, size) = (wording::contents(&recording), wording::size(&recording));
        writeln!(context.out, "{}: {contents}; {size}", PATH.of(file.display()))?;
    }
    Ok(Answer::Yes)
}

impl Import {
    pub fn run(self, context: &mut Context) -> Outcome {
        keep_input(context, &self.input, &self.output)?;
        let json = File::open(context.path(&self.input)).map_err(|error| Error::io(self.input.display(), &error))?;
        let mut settings = Settings::default();
        settings.relative_to = if self.local { RelativeTo::Parent } else { RelativeTo::World };
        settings.precision = match self.precision {
            Closeness::Exact => Precision::Exact,
            Closeness::Fine => Precision::Fine,
            Closeness::Coarse => Precision::Coarse,
        };
        let done = write(context, (&self.input, &self.output), |out| butai_replay::import_json(json, out, settings))?;
        let warnings: Vec<_> = done.warnings.iter().map(|warning| problem(&self.input, warning)).collect();
        warnings.iter().for_each(output::warn_of);
        report(context, &self.output, &warnings)
    }
}

impl Export {
    pub fn run(self, context: &mut Context) -> Outcome {
        keep_input(context, &self.input, &self.output)?;
        let by_extension = || clap::ValueEnum::from_str(self.output.extension()?.to_str()?, true).ok();
        let Some(format) = self.format.or_else(by_extension) else {
            let error = Error::new(ErrorKind::Invalid, "the extension does not tell the format");
            return Err(error
                .in_file(self.output.display(), None)
                .with_hint("use .json, .csv, .glb or --format")
                .into());
        };
        let mut recording = open(context, &self.input)?;
        write(context, (&self.input, &self.output), |out| match format {
            Format::Json => recording.export_json(out),
            Format::Csv => recording.export_csv(out),
            Format::Glb => recording.export_glb(out),
        })?;
        let (warnings, summary) = (warn_of_damage(&self.input, &recording), recording.summary());
        if summary.events > 0 {
            output::note("this format has no place for events; `butai replay info --events` lists them");
        }
        if context.json {
            let warnings = output::problems_json(&warnings);
            context.out.json(&json!({"frames": summary.frames, "poses": summary.poses, "warnings": warnings}))?;
        } else {
            let (frames, poses) = (count(summary.frames as usize, "frame"), count(summary.poses as usize, "pose"));
            writeln!(context.out, "{}: {frames}, {poses}", PATH.of(self.output.display()))?;
        }
        Ok(Answer::Yes)
    }
}

impl Trim {
    pub fn run(self, context: &mut Context) -> Outcome {
        keep_input(context, &self.input, &self.output)?;
        let mut recording = open(context, &self.input)?;
        let (from, to) = (self.from.within(&recording), self.to.within(&recording));
        write(context, (&self.input, &self.output), |out| recording.trim(from, to, out))?;
        report(context, &self.output, &warn_of_damage(&self.input, &recording))
    }
}
