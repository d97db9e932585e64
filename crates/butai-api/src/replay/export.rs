//! Writing recordings in other formats.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use butai_replay::{Alignment, Recording, RelativeTo};
use serde::{Deserialize, Serialize};

use super::clip::{Clip, LEAST_RATE};
use super::output::{blame, keep_input, refuse_terminal, write};
use super::{Moment, damage, open, problem, table, warn_of_damage, which_failed, words};
use crate::{Call, Error, ErrorKind, Problem, Request, Result};

const LONGEST_GIF_SECONDS: f64 = 120.0;

/// Writes recordings in another format.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Export {
    /// The recording.
    pub input: PathBuf,
    /// Others for the same table, or one other to overlay in a clip.
    #[serde(default)]
    pub more: Vec<PathBuf>,
    /// The file to write, or `-` for standard output.
    pub output: PathBuf,
    /// The format, if the extension does not tell.
    pub format: Option<Format>,
    /// Give the CSV of one recording the rows and columns that it has for several.
    #[serde(default)]
    pub events: bool,
    /// Where a clip starts, unless that is the start.
    pub from: Option<Moment>,
    /// Where it ends, likewise.
    pub to: Option<Moment>,
}

/// What recordings can be written as.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// What [`Import`](super::Import) reads.
    Json,
    /// One row for each pose.
    Csv,
    /// An animated glTF.
    Glb,
    /// One row for each pose, event and note. It needs the feature `parquet`.
    Parquet,
    /// A clip as an animated picture.
    Gif,
    /// A clip as a page that plays it.
    Html,
}

/// What was exported.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// How many frames.
    pub frames: u64,
    /// How many poses.
    pub poses: u64,
    /// What was wrong with the recordings.
    pub warnings: Vec<Problem>,
}

/// What has been read of one recording.
struct Read {
    summary: butai_replay::Summary,
    damage: Vec<Error>,
}

impl Read {
    fn of(file: &Path, recording: &Recording) -> Self {
        Self { summary: recording.summary(), damage: damage(file, recording) }
    }
}

fn refusal(cause: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorKind::Invalid, cause.into()).with_hint(hint)
}

impl Request for Export {
    type Response = Exported;

    fn answer(&self, call: &mut Call<'_>) -> Result<Exported> {
        let inputs: Vec<_> = [&self.input].into_iter().chain(&self.more).map(|it| (&**it, call.path(it))).collect();
        inputs.iter().try_for_each(|(typed, _)| keep_input(call, typed, &self.output))?;
        let format = self.checked_format()?;
        if matches!(format, Format::Gif | Format::Html) {
            return self.clip(call, format);
        }
        let mut read = Vec::new();
        let (is_table, progress) =
            (format == Format::Parquet || self.events || inputs.len() > 1, call.options().progress.clone());
        let require_wanted = || progress.require_wanted();
        write(call, &self.output, |out| {
            read = match format {
                Format::Parquet => self.parquet(&inputs, &require_wanted, out)?,
                _ if is_table => self.csv(&inputs, &require_wanted, out)?,
                _ => vec![self.poses(&inputs[0].1, format, out)?],
            };
            Ok(())
        })?;
        if !is_table && read.iter().any(|it| it.summary.events > 0) {
            call.notices.note(match format {
                Format::Csv => "the events were left out; --events adds them",
                _ => "this format has no place for events; `butai replay info --events` lists them",
            });
        }
        let (frames, poses) = read.iter().fold((0, 0), |sum, it| (sum.0 + it.summary.frames, sum.1 + it.summary.poses));
        let warnings: Vec<_> = read.into_iter().flat_map(|it| it.damage).collect();
        call.notices.warn_of_all(&warnings);
        Ok(Exported { frames, poses, warnings: Problem::list(&warnings) })
    }
}

/// Each recording as it was typed, and where it is.
type Inputs<'a> = [(&'a Path, PathBuf)];
type Wanted<'a> = &'a (dyn Fn() -> Result<()> + Sync);

impl Export {
    fn checked_format(&self) -> Result<Format> {
        let by_extension = || serde_json::from_value(self.output.extension()?.to_str()?.to_lowercase().into()).ok();
        let Some(format) = self.format.or_else(by_extension) else {
            let hint = "use .json, .csv, .parquet, .glb, .gif, .html or --format";
            return Err(refusal("the extension does not tell the format", hint).in_file(self.output.display(), None));
        };
        let (is_clip, is_table) =
            (matches!(format, Format::Gif | Format::Html), matches!(format, Format::Csv | Format::Parquet));
        if !is_table && self.more.len() > usize::from(is_clip) {
            return Err(refusal(
                "this format cannot hold so many recordings",
                "a clip takes two, and .parquet or .csv any number",
            ));
        } else if !is_clip && (self.from.is_some() || self.to.is_some()) {
            return Err(refusal(
                "only a clip takes --from and --to",
                "cut the recording first, with `butai replay trim`",
            ));
        } else if !is_table && self.events {
            return Err(refusal("this format has no place for events", "use .parquet or .csv"));
        } else if matches!(format, Format::Glb | Format::Parquet | Format::Gif) {
            refuse_terminal(&self.output)?;
        }
        Ok(format)
    }

    fn unwritten(&self, error: io::Error) -> Error {
        Error::io(self.output.display(), &error)
    }

    fn poses(&self, path: &Path, format: Format, out: &mut dyn Write) -> Result<Read> {
        let failed = |error| blame(&self.input, &self.output, &error);
        let mut recording = Recording::open(path).map_err(failed)?;
        let written = match format {
            Format::Json => recording.export_json(out),
            Format::Csv => recording.export_csv(out),
            _ => recording.export_glb(out),
        };
        written.map_err(failed).map(|()| Read::of(&self.input, &recording))
    }

    fn csv(&self, inputs: &Inputs<'_>, require_wanted: Wanted<'_>, out: &mut dyn Write) -> Result<Vec<Read>> {
        let (mut table, mut read) = (table::Csv::new(out).map_err(|it| self.unwritten(it))?, Vec::new());
        for (typed, path) in inputs {
            let unread = |error| problem(typed, &error);
            let mut recording = Recording::open(path).map_err(unread)?;
            table
                .begin(typed.display().to_string(), recording.labels().map_err(unread)?)
                .map_err(|it| self.unwritten(it))?;
            for item in recording.items() {
                require_wanted()?;
                table.add(&item.map_err(unread)?).map_err(|it| self.unwritten(it))?;
            }
            read.push(Read::of(typed, &recording));
        }
        table.finish().map_err(|it| self.unwritten(it)).map(|()| read)
    }

    #[cfg(feature = "parquet")]
    fn parquet(&self, inputs: &Inputs<'_>, require_wanted: Wanted<'_>, out: &mut dyn Write) -> Result<Vec<Read>> {
        use rayon::prelude::*;

        let (mut table, layout) = table::Parquet::new().map_err(|it| self.unwritten(it))?;
        let (sender, groups) = std::sync::mpsc::sync_channel(2 * rayon::current_num_threads());
        let encode = move |(typed, path): &(&Path, PathBuf)| {
            let unread = |error| problem(typed, &error);
            let send = |group: &mut table::Group<'_>| {
                require_wanted()?;
                let sent = group
                    .take()
                    .and_then(|it| it.map_or(Ok(()), |it| sender.send(it).map_err(|_| io::ErrorKind::Other.into())));
                sent.map_err(|it| self.unwritten(it))
            };
            let mut recording = Recording::open(path).map_err(unread)?;
            let mut group =
                table::Group::new(&layout, typed.display().to_string(), recording.labels().map_err(unread)?);
            for item in recording.items() {
                if group.add(&item.map_err(unread)?) {
                    send(&mut group)?;
                }
            }
            send(&mut group).map(|()| Read::of(typed, &recording))
        };
        std::thread::scope(|scope| {
            let encoding = scope.spawn(move || inputs.par_iter().map(encode).collect::<Result<Vec<_>>>());
            let written = groups.into_iter().try_for_each(|group| table.add(group, out));
            let read = encoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            written.map_err(|it| self.unwritten(it))?;
            read.and_then(|read| table.finish(out).map_err(|it| self.unwritten(it)).map(|()| read))
        })
    }

    #[cfg(not(feature = "parquet"))]
    fn parquet(&self, _: &Inputs<'_>, _: Wanted<'_>, _: &mut dyn Write) -> Result<Vec<Read>> {
        Err(refusal("this build cannot write Parquet", "build it with the feature `parquet`, or use .csv"))
    }

    fn clip(&self, call: &mut Call<'_>, format: Format) -> Result<Exported> {
        let files: Vec<&Path> = [&self.input].into_iter().chain(&self.more).map(|it| &**it).collect();
        let mut recordings = files.iter().map(|file| open(call, file)).collect::<Result<Vec<_>>>()?;
        let (start, end) = (recordings[0].start(), recordings[0].end());
        let [from, to] = Moment::span(self.from, self.to, &recordings[0]);
        let span = [from.max(start), to.min(end)];
        if span[0] > span[1] || recordings[0].summary().poses == 0 {
            let [from, to, start, end] = [from, to, start, end].map(words::seconds);
            let cause = format!("no pose lies from {from} to {to}; the recording runs from {start} to {end}");
            return Err(refusal(cause, "choose a span that has poses, with --from before --to")
                .in_file(self.input.display(), None));
        }
        let (seconds, is_gif) = (span[1] - span[0], format == Format::Gif);
        let rate = Clip::rate(&recordings, seconds, if is_gif { 25.0 } else { 60.0 });
        if rate < LEAST_RATE || (is_gif && seconds > LONGEST_GIF_SECONDS) {
            let cause = format!("{} of this recording is too much for a clip", words::seconds(seconds.round()));
            return Err(refusal(cause, "choose a shorter span with --from and --to"));
        }
        let aligned = match &mut recordings[..] {
            [first, second] => {
                let found = first.align(second, &Alignment::default()).map_err(|it| which_failed(call, &files, &it))?;
                let cause = "the recordings share no motion, so they cannot be brought onto one clock";
                Some(found.ok_or_else(|| refusal(cause, "export each alone"))?)
            }
            _ => None,
        };
        if recordings[0].settings().relative_to != RelativeTo::World {
            call.notices.warn("the poses are local, and are drawn as if no object had a parent");
        }
        let titles = files.iter().map(|it| it.file_name().unwrap_or_default().to_string_lossy().into()).collect();
        let rate = if is_gif { 100.0 / (100.0 / rate).ceil() } else { rate };
        let clip = Clip::new(titles, &mut recordings, aligned.as_ref(), span, rate)
            .map_err(|it| which_failed(call, &files, &it))?;
        write(call, &self.output, |out| {
            if is_gif { clip.write_gif(out) } else { clip.write_page(out) }.map_err(|it| self.unwritten(it))
        })?;
        let warnings = files.iter().zip(&recordings).flat_map(|(file, it)| warn_of_damage(call, file, it)).collect();
        Ok(Exported { frames: clip.frames(), poses: clip.poses(), warnings })
    }
}
