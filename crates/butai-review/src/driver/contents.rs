//! What a repository's files hold that no set-up of drivers can make up for.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};

use butai_project::{Git, Result};
use foldhash::HashSet;
use rayon::prelude::*;

use super::attributes::Group;
use super::{HEAD_BYTES, is_binary};

/// The files of each sort, by their paths from the top. Metas are always text, and are not opened.
#[derive(Default)]
pub(super) struct Contents<'g> {
    /// In Unity's binary serialisation.
    pub serialised: BTreeSet<&'g str>,
    /// Binary, and yet git converts their line endings.
    pub endangered: BTreeSet<&'g str>,
    /// Unreadable, or left out by a sparse checkout.
    pub unseen: BTreeSet<&'g str>,
}

impl<'g> Contents<'g> {
    pub fn of(git: &Git, groups: &'g [Group]) -> Result<Self> {
        let listed = git.text(["ls-files", "-z", "-t"])?;
        let sparse: HashSet<_> = listed.split('\0').filter_map(|record| record.strip_prefix("S ")).collect();
        let look = |path: &String| -> io::Result<_> {
            let mut head = Vec::with_capacity(HEAD_BYTES);
            File::open(git.top().join(path))?.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
            Ok((is_binary(&head), butai_unity::is_binary_serialised(&head)))
        };
        let mut contents = Self::default();
        for group in groups.iter().filter(|group| group.extension != "meta") {
            for (path, found) in group.paths.iter().zip(group.paths.par_iter().map(look).collect::<Vec<_>>()) {
                match found {
                    Ok((is_binary, is_serialised)) => {
                        contents.serialised.extend(is_serialised.then_some(&**path));
                        contents.endangered.extend((is_binary && converts_line_endings(group)).then_some(&**path));
                    }
                    // It was deleted, and will not be merged either way.
                    Err(error) if error.kind() == io::ErrorKind::NotFound && !sparse.contains(&**path) => {}
                    Err(_) => contents.unseen.extend([&**path]),
                }
            }
        }
        Ok(contents)
    }

    /// Whether the group has files, and none that a driver could merge.
    pub fn is_all_serialised(&self, group: &Group) -> bool {
        !group.paths.is_empty() && group.paths.iter().all(|path| self.serialised.contains(&**path))
    }
}

/// Whether git does so without looking at the content.
fn converts_line_endings(group: &Group) -> bool {
    let attributes = &group.attributes;
    let has_eol = matches!(&attributes.eol[..], "lf" | "crlf");
    let is_forced = attributes.text == "set" || (attributes.text == "unspecified" && has_eol);
    is_forced && attributes.filter != "lfs"
}
