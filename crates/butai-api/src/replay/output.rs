//! Where the result of a conversion goes: into a file in one step, or to standard output.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use super::problem;
use crate::{Call, Error, ErrorKind, Result};

/// Whether an output is named `-`.
pub fn is_standard_output(output: &Path) -> bool {
    output.as_os_str() == "-"
}

pub(super) fn keep_input(call: &Call<'_>, input: &Path, output: &Path) -> Result<()> {
    let [input_file, output_file] = [input, output].map(|typed| dunce::canonicalize(call.path(typed)).ok());
    if input_file.is_some() && input_file == output_file && !is_standard_output(output) {
        let error = Error::new(ErrorKind::Invalid, "the output would replace the input");
        return Err(error.in_file(output.display(), None).with_hint("name another file"));
    }
    Ok(())
}

pub(super) fn refuse_terminal(output: &Path) -> Result<()> {
    if is_standard_output(output) && io::stdout().is_terminal() {
        let error = Error::new(ErrorKind::Invalid, "this format is not text, and standard output is a terminal");
        return Err(error.with_hint("name a file, or send the output into a pipe"));
    }
    Ok(())
}

/// The library's error, about the file that it was reading or writing.
pub(super) fn blame(input: &Path, output: &Path, error: &butai_replay::Error) -> Error {
    problem(if error.kind() == butai_replay::ErrorKind::Write { output } else { input }, error)
}

/// Standard output, which notes that its reader has gone.
struct Pipe {
    is_closed: bool,
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut out = io::stdout().lock();
        let written = out.write_all(bytes).and_then(|()| out.flush()).map(|()| bytes.len());
        written.inspect_err(|error| self.is_closed = error.kind() == io::ErrorKind::BrokenPipe)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A failure leaves the file that was there. A reader of standard output may stop early, as `head` does.
pub(super) fn write(call: &mut Call<'_>, output: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if is_standard_output(output) {
        let mut out = BufWriter::with_capacity(64 << 10, Pipe { is_closed: false });
        let filled = fill(&mut out).and_then(|()| out.flush().map_err(|error| Error::io("standard output", &error)));
        return if out.get_ref().is_closed { Ok(()) } else { filled };
    }
    call.start_writing()?;
    let mut failure = None;
    let written = butai_project::write_atomically_with(&call.path(output), true, |out| {
        failure = fill(out).err();
        failure.as_ref().map_or(Ok(()), |_| Err(io::ErrorKind::Other.into()))
    });
    failure.map_or_else(|| written.map_err(|error| Error::io(output.display(), &error)), Err)
}
