//! Merging two versions of a Unity text file.

use std::path::PathBuf;

use butai_review::driver::{self, FileMerge, Resolution};
pub use butai_review::merge::ConflictKind;
use butai_review::merge::{self, ConflictReader, Options, Versions};
use butai_scene::ObjectId;
use serde::{Deserialize, Serialize};

use crate::{Call, Error, Request, Result};

/// Merges two versions with their common ancestor. It needs no project. If it fails, the output is one conflict.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Merge {
    /// The common ancestor.
    pub base: PathBuf,
    /// Our version.
    pub ours: PathBuf,
    /// Their version.
    pub theirs: PathBuf,
    /// Where to write the result, which may be `ours`.
    pub output: PathBuf,
    /// The side that wins every conflict.
    pub side: Option<Side>,
    /// The length of conflict markers, which is at least 7.
    #[serde(default)]
    pub marker_size: u16,
    /// Whether git runs this as its merge driver.
    #[serde(default)]
    pub in_git: bool,
    /// Why the merge must fail. It still has to leave a conflict, or git would take our version for the result.
    #[doc(hidden)]
    #[serde(skip)]
    pub objection: Option<Error>,
}

/// One of the two versions.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Side {
    /// The one that is merged into.
    Ours,
    /// The other.
    Theirs,
}

/// How a merge went.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Merged {
    /// Those that are left.
    pub conflicts: Vec<Conflict>,
    /// Those that the chosen side has won.
    pub settled: Vec<Conflict>,
    /// Whether the file cannot hold markers, so that the output is our version, whole and not merged. It is not
    /// serialised.
    #[serde(skip)]
    pub is_left_whole: bool,
}

/// One disagreement.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Conflict {
    /// What it is about.
    #[serde(serialize_with = "crate::json::text")]
    pub kind: ConflictKind,
    /// The object's fileID.
    #[serde(serialize_with = "crate::json::optional_text")]
    pub id: Option<ObjectId>,
    /// The object's path, or empty.
    pub object: String,
    /// The property, or empty. For a whole file, the cause.
    pub property: String,
    /// The value in the common ancestor.
    pub base: Option<String>,
    /// Our value.
    pub ours: Option<String>,
    /// Their value.
    pub theirs: Option<String>,
    /// The three values as a diff tells them, where that differs: with the names of assets, say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readable: Option<Readable>,
    /// The commit that made our side, where git can tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ours_by: Option<Maker>,
    /// The commit that made theirs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub theirs_by: Option<Maker>,
}

/// An easier reading of a conflict's values.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Readable {
    /// In the common ancestor.
    pub base: Option<String>,
    /// Ours.
    pub ours: Option<String>,
    /// Theirs.
    pub theirs: Option<String>,
}

/// The commit that made one side of a conflict.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Maker {
    /// The author's name.
    pub author: String,
    /// The commit's id.
    pub commit: String,
    /// The first line of its message.
    pub subject: String,
}

impl Side {
    pub(crate) fn for_merge(self) -> merge::Side {
        match self {
            Self::Ours => merge::Side::Ours,
            Self::Theirs => merge::Side::Theirs,
        }
    }
}

impl Conflict {
    #[doc(hidden)]
    pub fn of(conflict: &merge::Conflict) -> Self {
        let merge::Conflict { kind, object, property, values: Versions { base, ours, theirs }, .. } = conflict.clone();
        let (readable, ours_by, theirs_by) = (None, None, None);
        Self { kind, id: conflict.id(), object, property, base, ours, theirs, readable, ours_by, theirs_by }
    }

    /// The same with names and authors, for a conflict of `file`.
    #[doc(hidden)]
    pub fn explained(conflict: &merge::Conflict, file: &Resolution<'_>, reader: &ConflictReader<'_>) -> Self {
        let readable = reader.read(conflict).map(|Versions { base, ours, theirs }| Readable { base, ours, theirs });
        let maker = |driver::Maker { author, commit, subject }| Maker { author, commit, subject };
        let [ours_by, theirs_by] = file.makers(conflict).map(|side| side.map(maker));
        Self { readable, ours_by, theirs_by, ..Self::of(conflict) }
    }

    /// The name by which it is listed and chosen.
    pub fn title(&self) -> String {
        match (&self.object[..], &self.property[..]) {
            (_, cause) if self.kind == ConflictKind::File => format!("The whole file: {cause}"),
            (only, "") | ("", only) => only.into(),
            (object, property) => format!("{object}.{property}"),
        }
    }
}

impl Request for Merge {
    type Response = Merged;

    fn answer(&self, call: &mut Call<'_>) -> Result<Merged> {
        let inputs = Versions { base: &self.base, ours: &self.ours, theirs: &self.theirs };
        let mut job = FileMerge::new(inputs.map(|path| call.path(path)), call.path(&self.output));
        (job.side, job.is_in_git, job.cache) =
            (self.side.map(Side::for_merge), self.in_git, call.options().cache.clone());
        let mut options = Options::default();
        (options.marker_size, options.limits) =
            (options.marker_size.max(self.marker_size.into()), call.options().limits);
        call.start_writing()?;
        if let Some(objection) = &self.objection {
            return Err(job.refuse(objection.clone(), &options));
        }
        let report = job.run(&options)?;
        let [conflicts, settled] =
            [&report.conflicts, &report.settled].map(|all| all.iter().map(Conflict::of).collect());
        Ok(Merged { conflicts, settled, is_left_whole: report.is_left_whole })
    }
}
