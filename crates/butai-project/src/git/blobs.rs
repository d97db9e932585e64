//! Reading many files of any revision through one `git` process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use super::Git;

pub(super) struct Blobs {
    git: Git,
    /// Whether a partial clone may download what it lacks.
    may_fetch: bool,
    /// Started by the first read.
    process: Mutex<Option<(Child, BufReader<ChildStdout>)>>,
}

impl Blobs {
    pub fn new(git: Git) -> Self {
        Self { git, may_fetch: true, process: Mutex::new(None) }
    }

    /// Reads only what this clone has.
    pub fn local(git: Git) -> Self {
        Self { git, may_fetch: false, process: Mutex::new(None) }
    }

    pub fn read(&self, id: &str) -> io::Result<Vec<u8>> {
        self.ask(id).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe | io::ErrorKind::UnexpectedEof => {
                io::Error::other(format!("`git cat-file` ended before it gave the object {id}"))
            }
            _ => error,
        })
    }

    fn ask(&self, id: &str) -> io::Result<Vec<u8>> {
        let mut process = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        let (child, output) = match &mut *process {
            Some(running) => running,
            idle => {
                let mut command = self.git.command();
                command
                    .args(["cat-file", "--batch"])
                    .envs((!self.may_fetch).then_some(("GIT_NO_LAZY_FETCH", "1")))
                    .stdin(Stdio::piped())
                    .stdout(Stdio::piped())
                    .stderr(Stdio::null());
                let mut child = command.spawn()?;
                let output = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
                idle.insert((child, output))
            }
        };
        child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        if output.read_line(&mut header)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let size: Option<u64> = header.split_ascii_whitespace().nth(2).and_then(|size| size.parse().ok());
        let size = size.ok_or_else(|| io::Error::other(format!("git does not have the object {id}")))?;
        let mut bytes = Vec::new();
        // A line break follows the content.
        if output.take(size + 1).read_to_end(&mut bytes)? as u64 != size + 1 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        bytes.pop();
        Ok(bytes)
    }
}

impl Git {
    /// Gives the staged content of files by their paths from the top, as far as this clone has it.
    pub(crate) fn staged_reader(&self) -> impl Fn(&str) -> Option<Vec<u8>> + use<> {
        let blobs = Blobs::local(self.clone());
        // A line break would end the question, and leave the answers out of step.
        move |path| blobs.read(&format!(":0:{}", Some(path).filter(|path| !path.contains('\n'))?)).ok()
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        if let Some((mut child, output)) = self.process.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            drop((child.stdin.take(), output));
            let _ = child.wait();
        }
    }
}
