//! The record of the copies that are getting new GUIDs, in case the repair is interrupted.
//!
//! Once a copy has its own GUID, nothing else shows that references beside it should have followed.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result, held, write_atomically};

const FILE: &str = ".butai-repair";

#[derive(Serialize, Deserialize)]
pub(super) struct Renewal {
    /// The path of the file that keeps `old`.
    pub original: String,
    pub old: String,
    pub new: String,
}

pub(super) fn read(root: &Path) -> Result<Vec<Renewal>> {
    match fs::read(root.join(FILE)) {
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| {
            let damaged = Error::new(ErrorKind::Invalid, "this record of an unfinished repair is damaged");
            damaged.in_file(FILE, None).with_hint("delete it")
        }),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Error::io(FILE, &error)),
    }
}

/// With no renewals, it removes the record.
pub(super) fn write(root: &Path, renewals: &[Renewal]) -> Result<()> {
    let path = root.join(FILE);
    let written = match renewals {
        [] if !path.exists() => Ok(()),
        [] => held::remove_file(&path),
        _ => serde_json::to_vec(renewals).map_err(Into::into).and_then(|bytes| write_atomically(&path, &bytes)),
    };
    written.map_err(|error| Error::io(FILE, &error))
}

/// The warning for a reader, if there is a record.
pub(crate) fn unfinished_repair(root: &Path) -> Option<Error> {
    root.join(FILE).exists().then(|| {
        Error::new(ErrorKind::Io, "a repair of duplicate GUIDs was interrupted, or is still running")
            .with_hint("`butai check --fix` finishes it; until then, copies may refer to their originals")
    })
}
