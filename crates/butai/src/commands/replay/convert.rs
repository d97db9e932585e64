//! `butai replay import`, `export` and `trim`

use std::io::Write;
use std::path::{Path, PathBuf};

use butai_api::replay::{self, Converted, Moment, Precision};

use super::wording;
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{PATH, count};

/// Make a recording from the pose JSON that Unity's JsonUtility writes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay import session.json -o session.replay --precision fine\n  \
    butai replay import session.json -o session.replay --role 0=head,1=left-hand,2=right-hand")]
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
    /// Name an object
    #[arg(long, value_name = "ID=NAME", value_parser = wording::sides, allow_hyphen_values = true)]
    name: Vec<(String, String)>,
    /// Say that an object is a head, left-hand or right-hand
    #[arg(long, value_name = "ID=ROLE", value_delimiter = ',', value_parser = wording::sides, allow_hyphen_values = true)]
    role: Vec<(String, String)>,
    /// The scene that was played: its path, GUID, address or name
    #[arg(long)]
    scene: Option<String>,
    /// Note anything, such as build=1.4.2
    #[arg(long, value_name = "KEY=TEXT", value_parser = wording::sides)]
    note: Vec<(String, String)>,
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

/// Write poses as JSON or glTF, many recordings as one table, or a clip to share
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay export playtest/*.replay -o playtest.parquet\n  \
    butai replay export host.replay client.replay --from 15 --to 20 -o bug.html")]
pub struct Export {
    /// The recording
    input: PathBuf,
    /// Others for the same table, or one other to overlay in a clip
    more: Vec<PathBuf>,
    /// The file to write: .json, .glb, .csv, .parquet, .gif or .html; or - for standard output
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// The format, if the extension does not tell
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Add events, names and notes to the CSV of one recording; that of several has them
    #[arg(long)]
    events: bool,
    /// Where a clip starts: seconds, or a share such as 25%
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    from: Option<Moment>,
    /// Where it ends
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    to: Option<Moment>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
    Csv,
    Glb,
    Parquet,
    Gif,
    Html,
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

/// Says what the new recording holds.
fn report(context: &mut Context, file: &Path, converted: &Converted) -> Outcome {
    if replay::is_standard_output(file) {
        return Ok(Answer::Yes);
    } else if context.json {
        context.out.json(converted)?;
    } else {
        let (contents, size) = (wording::contents(&converted.totals), wording::size(&converted.totals));
        writeln!(context.out, "{}: {contents}; {size}", PATH.of(file.display()))?;
    }
    Ok(Answer::Yes)
}

impl Import {
    pub fn run(self, context: &mut Context) -> Outcome {
        let mut request = replay::Import::default();
        (request.input, request.output, request.local) = (self.input, self.output, self.local);
        (request.names, request.roles) = (self.name.into_iter().collect(), self.role.into_iter().collect());
        (request.scene, request.notes) = (self.scene, self.note.into_iter().collect());
        request.precision = match self.precision {
            Closeness::Exact => Precision::Exact,
            Closeness::Fine => Precision::Fine,
            Closeness::Coarse => Precision::Coarse,
        };
        let converted = context.ask(&request)?;
        report(context, &request.output, converted)
    }
}

impl Export {
    pub fn run(self, context: &mut Context) -> Outcome {
        let mut request = replay::Export::default();
        (request.input, request.more, request.output) = (self.input, self.more, self.output);
        (request.events, request.from, request.to) = (self.events, self.from, self.to);
        request.format = self.format.map(|format| match format {
            Format::Json => replay::Format::Json,
            Format::Csv => replay::Format::Csv,
            Format::Glb => replay::Format::Glb,
            Format::Parquet => replay::Format::Parquet,
            Format::Gif => replay::Format::Gif,
            Format::Html => replay::Format::Html,
        });
        let exported = context.ask(&request)?;
        if replay::is_standard_output(&request.output) {
            return Ok(Answer::Yes);
        } else if context.json {
            context.out.json(exported)?;
        } else {
            let (frames, poses) = (count(exported.frames as usize, "frame"), count(exported.poses as usize, "pose"));
            writeln!(context.out, "{}: {frames}, {poses}", PATH.of(request.output.display()))?;
        }
        Ok(Answer::Yes)
    }
}

impl Trim {
    pub fn run(self, context: &mut Context) -> Outcome {
        let mut request = replay::Trim::default();
        (request.input, request.output, request.from, request.to) =
            (self.input, self.output, Some(self.from), Some(self.to));
        let converted = context.ask(&request)?;
        report(context, &request.output, converted)
    }
}
