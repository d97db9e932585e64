//! What the game is told, and what a client is told.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

/// The game asked for something that cannot be done. A client's faults are [events](crate::Event::Refused) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The address is taken, or is not one of this machine's.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    /// The address is open to other machines, and there is no token.
    #[error("other machines can reach {0}, so the link needs a token")]
    NeedsToken(SocketAddr),
    /// One of the folders for textures is not there.
    #[error("cannot open the folder {}: {}", .0.display(), .1)]
    Folder(PathBuf, io::Error),
    /// A frame is not of the size that was asked for.
    #[error("the frame has {given} values of {what}, but its size needs {needed}")]
    #[non_exhaustive]
    FrameSize {
        /// `colour` or `depth`.
        what: &'static str,
        /// How many there are.
        given: usize,
        /// How many there should be.
        needed: usize,
    },
}

/// Why a connection is ended. The codes are the protocol's.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub code: &'static str,
    pub message: String,
}

impl Refusal {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        let mut message = message.into();
        // It may quote the client, at any length.
        message.truncate(message.floor_char_boundary(2000));
        Self { code, message }
    }

    pub fn malformed(message: impl Into<String>) -> Self {
        Self::new("malformed", message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new("invalid", message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new("too-large", message)
    }

    /// Says which record is at fault.
    pub fn of(self, kind: &str, name: &str, id: &str) -> Self {
        Self::new(self.code, format!("the {kind} `{name:.100}` (id `{id:.100}`): {}", self.message))
    }
}
