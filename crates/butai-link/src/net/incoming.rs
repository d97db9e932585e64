//! The bytes of one connection.

use std::io::{self, ErrorKind, Read};
use std::time::{Duration, Instant};

use super::Outbox;

/// How often a waiting read looks up.
const GLANCE: Duration = Duration::from_millis(200);

/// Reads until the connection is closed, or fails with `WouldBlock` past the deadline.
pub struct Incoming<'a> {
    pub outbox: &'a Outbox,
    pub deadline: Option<Instant>,
}

impl Read for Incoming<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut stream = &self.outbox.stream;
        // On Windows, closing does not wake a read. One that timed out might lose bytes there, so a peek waits.
        while cfg!(windows) || self.deadline.is_some() {
            if self.outbox.is_closed() {
                return Ok(0);
            } else if self.deadline.is_some_and(|it| Instant::now() > it) {
                return Err(ErrorKind::WouldBlock.into());
            }
            stream.set_read_timeout(Some(GLANCE))?;
            let peeked = stream.peek(&mut [0]);
            stream.set_read_timeout(None)?;
            if !peeked.is_err_and(|it| matches!(it.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)) {
                break;
            }
        }
        stream.read(bytes)
    }
}
