//! Merging three files on disk into a fourth.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use butai_project::{Error, ErrorKind, Result};
use butai_unity::Limits;

use super::{HEAD_BYTES, bases, is_opaque};
use crate::merge::{self, Conflict, Options, Side, Versions};

/// One merge of files. It opens no project and starts no thread.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileMerge {
    /// The files to merge.
    pub inputs: Versions<PathBuf>,
    /// The file to replace or create, which may be one of the inputs.
    pub output: PathBuf,
    /// The side that settles every conflict, but for that of a whole text file.
    pub side: Option<Side>,
    /// Whether git holds the three versions, so that nothing need be kept safe here.
    pub is_in_git: bool,
    /// The cache folder, in which the base is kept for a [`Resolution`](super::Resolution).
    pub cache: Option<PathBuf>,
}

/// How a [`FileMerge`] ended.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The conflicts that are open.
    pub conflicts: Vec<Conflict>,
    /// The conflicts that [`FileMerge::side`] settled.
    pub settled: Vec<Conflict>,
    /// Whether the output is ours without markers, because a side is binary or an LFS pointer.
    pub is_left_whole: bool,
}

/// As much of an input as could, or might, be read.
#[derive(Default)]
struct Input {
    bytes: Vec<u8>,
    /// What follows `bytes` in a file that is too large to hold.
    rest: Option<File>,
    problem: Option<Error>,
    /// It exists, but its content is unknown.
    is_unreadable: bool,
}

impl Input {
    fn read(path: &Path, limits: Limits) -> Self {
        let read = || -> io::Result<Self> {
            let mut file = File::open(path)?;
            // A pipe has no size, so the bytes are counted too.
            let size = file.metadata()?.len();
            let most = if limits.check_size(size).is_ok() { limits.file_bytes.saturating_add(1) } else { 0 };
            let mut bytes = Vec::with_capacity(size.min(most) as usize);
            (&mut file).take(most.max(HEAD_BYTES as u64)).read_to_end(&mut bytes)?;
            let problem = limits.check_size(size.max(bytes.len() as u64)).err();
            let problem = problem.map(|error| Error::unreadable(path.display(), &error));
            Ok(Self { bytes, rest: problem.is_some().then_some(file), problem, is_unreadable: false })
        };
        read().unwrap_or_else(|error| Self {
            problem: Some(Error::io(path.display(), &error)),
            is_unreadable: error.kind() != io::ErrorKind::NotFound,
            ..Self::default()
        })
    }

    /// Returns whether what was written ends within a line.
    fn copy_to(&mut self, out: &mut dyn Write) -> io::Result<bool> {
        let mut is_open = false;
        while !self.bytes.is_empty() {
            out.write_all(&self.bytes)?;
            is_open = !self.bytes.ends_with(b"\n");
            self.bytes.clear();
            if let Some(rest) = &mut self.rest {
                rest.take(1 << 20).read_to_end(&mut self.bytes)?;
            }
        }
        // Not every file system of Windows can replace a file that is open.
        self.rest = None;
        Ok(is_open)
    }
}

impl FileMerge {
    /// A merge that leaves its conflicts open and keeps nothing.
    pub fn new(inputs: Versions<PathBuf>, output: PathBuf) -> Self {
        Self { inputs, output, side: None, is_in_git: false, cache: None }
    }

    /// Merges, and replaces the output in one step. After an error the output is one conflict between the whole
    /// of ours and the whole of theirs, or else the error says what it is.
    pub fn run(&self, options: &Options<'_>) -> Result<Report> {
        let inputs = self.read(options.limits);
        if let Some(problem) = [&inputs.ours, &inputs.theirs, &inputs.base].iter().find_map(|it| it.problem.clone()) {
            return Err(self.fail(inputs, problem, options.marker_size));
        }
        let files = inputs.as_ref().map(|input| &input.bytes[..]);
        let (mut merged, mut report) = (merge::merge(files, options), Report::default());
        if let Some(side) = self.side.filter(|_| !merged.conflicts.is_empty()) {
            let mut options = options.clone();
            options.choices.choose_rest(side);
            let settled = merge::merge(files, &options);
            if settled.conflicts.is_empty() {
                report.settled = std::mem::replace(&mut merged, settled).conflicts;
            }
        }
        // Waiting for the disk takes longer than the merge, and matters only if it replaces the sole copy of an input.
        let paths = [&self.inputs.base, &self.inputs.ours, &self.inputs.theirs];
        let is_sole_copy = !self.is_in_git && paths.iter().any(|path| self.is_output(path));
        self.write(is_sole_copy, |out| out.write_all(&merged.bytes))?;
        if !merged.conflicts.is_empty() {
            report.is_left_whole = merged.bytes == files.ours;
            if let Some(cache) = self.cache.as_ref().filter(|_| !self.is_in_git && !report.is_left_whole) {
                bases::keep(cache, &self.output, &merged.bytes, files);
            }
        }
        Ok(Report { conflicts: merged.conflicts, ..report })
    }

    /// Leaves a conflict without trying to merge, and returns `reason` with word of what the output now holds.
    pub fn refuse(&self, reason: Error, options: &Options<'_>) -> Error {
        self.fail(self.read(options.limits), reason, options.marker_size)
    }

    fn read(&self, limits: Limits) -> Versions<Input> {
        self.inputs.as_ref().map(|path| Input::read(path, limits))
    }

    fn is_output(&self, input: &Path) -> bool {
        fs::canonicalize(&self.output).is_ok_and(|output| fs::canonicalize(input).is_ok_and(|input| input == output))
    }

    fn write(&self, is_durable: bool, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        butai_project::write_atomically_with(&self.output, is_durable, fill).map_err(|error| {
            let hint = Error::io("", &error).hint().unwrap_or_default().to_owned();
            Error::new(ErrorKind::Io, format!("the result cannot be written, so nothing is merged: {error}"))
                .in_file(self.output.display(), None)
                .with_hint(hint)
        })
    }

    fn fail(&self, inputs: Versions<Input>, problem: Error, marker_size: usize) -> Error {
        let Versions { mut ours, mut theirs, .. } = inputs;
        let would_lose = |input: &Input, path| input.is_unreadable && self.is_output(path);
        let is_whole = is_opaque(&ours.bytes) || is_opaque(&theirs.bytes);
        let written = if would_lose(&ours, &self.inputs.ours) || would_lose(&theirs, &self.inputs.theirs) || is_whole {
            Ok("is as it was, and not merged")
        } else {
            let first_line = ours.bytes.split(|&byte| byte == b'\n').next();
            let newline = if first_line.is_some_and(|line| line.ends_with(b"\r")) { "\r\n" } else { "\n" };
            let marker = |is_open: bool, sign: &str, label: &str| {
                format!("{}{}{label}{newline}", if is_open { newline } else { "" }, sign.repeat(marker_size.max(7)))
            };
            let fill = |out: &mut dyn Write| {
                out.write_all(marker(false, "<", " ours").as_bytes())?;
                let is_open = ours.copy_to(out)?;
                out.write_all(marker(is_open, "=", "").as_bytes())?;
                let is_open = theirs.copy_to(out)?;
                out.write_all(marker(is_open, ">", " theirs").as_bytes())
            };
            self.write(true, fill).map(|()| "holds ours and theirs as one conflict")
        };
        let state =
            written.map_or_else(|error| error.to_string(), |state| format!("{} {state}", self.output.display()));
        let hint = problem.hint().map_or(String::new(), |hint| format!("{hint}; "));
        problem.with_hint(hint + &state)
    }
}
