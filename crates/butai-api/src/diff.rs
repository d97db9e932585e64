//! What changed, by name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use butai_project::Project;
use butai_review::diff::{self, Difference, FileDiff, Span};
pub use butai_review::diff::{Kind, Noise};
use butai_review::report;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Call, Error, ErrorKind, Request, Result};

const NOT_COMPARED: &str = "so it was not compared";

/// Compares the project between revisions, or against the working tree.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Diff {
    /// None for HEAD against the working tree; or `A`, `A` and `B`, `A..B` or `A...B`, as for git.
    #[serde(default)]
    pub revisions: Vec<String>,
    /// Only these files, folders or globs.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Compare HEAD, or one revision, with what git would commit now.
    #[serde(default)]
    pub staged: bool,
    /// List save noise too.
    #[serde(default)]
    pub all: bool,
    /// Also check the change, so that Markdown and HTML open with the findings that it brings.
    #[serde(default)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub check: bool,
}

/// Compares two files. It needs neither git nor a project.
#[derive(Clone, Default, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DiffFiles {
    /// The earlier version.
    pub old: PathBuf,
    /// The later version.
    pub new: PathBuf,
    /// Where to take names and prefabs from, if no project holds either file.
    pub project: Option<PathBuf>,
    /// Take them from no project at all.
    #[serde(default)]
    pub no_project: bool,
    /// List save noise too.
    #[serde(default)]
    pub all: bool,
    /// Whether the result is to hold both files and their project, for drawing them.
    #[doc(hidden)]
    #[serde(skip)]
    pub keeps_sides: bool,
}

/// All that differs. It serialises as the list of its [`files`](Self::files).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Changes {
    /// What a report is made from.
    #[doc(hidden)]
    pub diffs: Vec<FileDiff>,
    #[doc(hidden)]
    pub report_options: report::Options,
    /// What pictures can be drawn from.
    #[doc(hidden)]
    pub sides: Option<(Arc<Project>, Sides)>,
}

/// The two things that were compared.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub enum Sides {
    Revisions(Span),
    Files([Vec<u8>; 2]),
}

/// All that differs in one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChangedFile {
    /// The new path, or the old one of a removed file.
    pub path: String,
    /// In the order of the hierarchy.
    pub changes: Vec<Change>,
    /// How many changes are save noise, whether or not they are listed.
    pub noise: usize,
    /// What else a reviewer should know.
    pub notes: Vec<String>,
    /// The scenes and prefabs that come out differently because of this prefab or model.
    pub affects: Vec<String>,
    /// If the asset is removed, the files that still use it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub still_used_by: Vec<String>,
}

/// One change, as a person would tell it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What happened.
    #[serde(serialize_with = "crate::json::text")]
    pub kind: Kind,
    /// The object's path. `None` for a whole file or a meta.
    pub object: Option<String>,
    /// The property, with the items of keyed lists under their keys.
    pub property: Option<String>,
    /// The value, name, path or position before.
    pub old: Option<String>,
    /// The same afterwards.
    pub new: Option<String>,
    /// The object's fileID.
    pub id: Option<String>,
    /// The property by position.
    pub property_path: Option<String>,
    /// A few more words, such as what an added object holds.
    pub detail: Option<String>,
    /// Why this is save noise, if it is.
    #[serde(serialize_with = "crate::json::optional_text")]
    pub noise: Option<Noise>,
    /// The values as the Inspector shows them, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readable: Option<Readable>,
    /// For an added object or file, the objects in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contents: Vec<Content>,
}

/// One object of something that was added, with the values that a new one of its class would not have.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Content {
    /// How far it lies within what was added.
    pub depth: usize,
    /// Its name or type. It is empty for the added object itself.
    pub title: String,
    /// Each property with its value, as the Inspector shows it.
    pub values: Vec<(String, String)>,
    /// The references that are null.
    pub unset: Vec<String>,
    /// Such as the prefab of which it is an instance.
    pub remarks: Vec<String>,
}

/// An easier reading of a change's values. That of a side without a value is empty.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Readable {
    /// Before.
    pub old: String,
    /// Afterwards.
    pub new: String,
}

impl Change {
    pub(crate) fn of(difference: &Difference) -> Self {
        let readable = difference.readable().map(|[old, new]| Readable { old: old.into(), new: new.into() });
        let Difference { kind, object, property, old, new, id, property_path, detail, noise, .. } = difference.clone();
        let content =
            |diff::Content { depth, title, values, unset, remarks }| Content { depth, title, values, unset, remarks };
        let contents = difference.contents().iter().cloned().map(content).collect();
        Self { kind, object, property, old, new, id, property_path, detail, noise, readable, contents }
    }
}

impl Changes {
    /// With `all`, save noise is listed.
    pub(crate) fn new(diffs: Vec<FileDiff>, all: bool) -> Self {
        let mut report_options = report::Options::default();
        report_options.all = all;
        Self { diffs, report_options, sides: None }
    }

    /// The files that differ, sorted by path.
    pub fn files(&self) -> impl Iterator<Item = ChangedFile> {
        self.diffs.iter().map(|file| ChangedFile {
            path: file.path.clone(),
            changes: file.shown(self.report_options.all).map(Change::of).collect(),
            noise: file.noise(),
            notes: file.notes.clone(),
            affects: file.affects.clone(),
            still_used_by: file.still_used_by.clone(),
        })
    }

    /// Whether nothing differs. Save noise counts only if it was asked for.
    pub fn is_empty(&self) -> bool {
        !self.diffs.iter().any(|file| self.report_options.all || file.shown(false).next().is_some())
    }

    /// As the command prints it, without colours.
    pub fn text(&self) -> String {
        report::text(&self.diffs, &self.report_options)
    }

    /// For a comment on a pull request.
    pub fn markdown(&self) -> String {
        report::markdown(&self.diffs, &self.report_options)
    }

    /// As a searchable web page.
    pub fn html(&self) -> String {
        report::html(&self.diffs, &self.report_options)
    }
}

impl Serialize for Changes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.files())
    }
}

impl Request for Diff {
    type Response = Changes;

    fn answer(&self, call: &mut Call<'_>) -> Result<Changes> {
        let project = call.project()?;
        self.revisions.iter().try_for_each(|revision| call.require_revision(revision))?;
        self.revisions.iter().chain(&self.paths).try_for_each(|typed| call.require_inside(&project, typed))?;
        let span = self.span(call, &project)?;
        let (files, gaps) = diff::revisions_with_gaps(&project, &span, &self.paths)?;
        for typed in self.paths.iter().filter(|_| files.is_empty()) {
            if !typed.contains('*') && !call.path(Path::new(typed)).exists() && project.find(typed).is_err() {
                call.notices.warn(format_args!("there is no `{typed}` in the working tree"));
            }
        }
        call.notices.follow_result();
        call.notices.warn_of_git_gaps(&gaps, NOT_COMPARED);
        let mut changes = Changes::new(files, self.all);
        changes.report_options.gaps = gaps.iter().map(|gap| gap.error(NOT_COMPARED).to_string()).collect();
        if self.check && !changes.diffs.is_empty() {
            let report = span.check(&project).inspect_err(|error| call.notices.warn_of(error));
            project.progress().require_wanted()?;
            let doubts = report.iter().flat_map(|report| &report.git_failure).map(Error::to_string);
            changes.report_options.gaps.extend(doubts);
            changes.report_options.findings =
                Some(report.map(|report| report.findings).map_err(|error| error.to_string()));
        }
        changes.sides = Some((project, Sides::Revisions(span)));
        Ok(changes)
    }
}

impl Diff {
    fn span(&self, call: &Call<'_>, project: &Project) -> Result<Span> {
        let span = match &self.revisions[..] {
            words if !self.staged => Span::parse(project, words),
            [] | [_] => Span::staged(project, self.revisions.first().map(String::as_str)),
            _ => Err(Error::new(ErrorKind::Invalid, "--staged takes at most one revision")
                .with_hint("put `--` before paths")),
        };
        span.map_err(|error| match self.revisions.iter().find(|word| call.path(Path::new(word)).exists()) {
            Some(path) if project.git().is_ok() => {
                error.with_hint(format!("put `--` before paths, as in `butai diff -- {path}`, or use --files"))
            }
            _ => error,
        })
    }
}

impl Request for DiffFiles {
    type Response = Changes;

    fn answer(&self, call: &mut Call<'_>) -> Result<Changes> {
        let [old, new] = [&self.old, &self.new].map(|typed| call.path(typed));
        let read = |path: &Path, typed: &Path| std::fs::read(path).map_err(|error| Error::io(typed.display(), &error));
        let (before, after) = rayon::join(|| read(&old, &self.old), || read(&new, &self.new));
        let (before, after) = (before?, after?);
        // A project that merely lies around the working folder may have nothing to do with these files.
        let near = [new, old].into_iter().chain(self.project.as_ref().map(|folder| call.path(folder)));
        let root = near.filter(|_| !self.no_project && before != after).find_map(|path| Project::root_above(&path));
        let opened = root.map(|root| Project::open_with(root, call.options().clone()));
        let project = opened.and_then(|opened| opened.inspect_err(|error| call.notices.warn_of(error)).ok());
        let sides = self.keeps_sides.then(|| Sides::Files([before.clone(), after.clone()]));
        let file = diff::files(&self.new.to_string_lossy(), before, after, project.as_ref(), call.options().limits);
        let files = Some(file).filter(|file| !file.changes.is_empty() || !file.notes.is_empty());
        Ok(Changes { sides: project.map(Arc::new).zip(sides), ..Changes::new(files.into_iter().collect(), self.all) })
    }
}
