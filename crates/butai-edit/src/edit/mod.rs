//! What setting and restoring share: an [`Edit`] is worked out and checked first, and written afterwards.

mod edited;
pub(crate) mod mentions;
pub(crate) mod meta;
pub(crate) mod naming;
pub(crate) mod paths;
pub(crate) mod stubs;
mod undoing;

use butai_project::{Asset, Error, ErrorKind, Project, Result, Transaction};
use butai_unity::{Document, ReadError, Resolved, Splice, damage};
pub(crate) use edited::{Edited, splices_between};

/// One version of a scene, prefab or other text asset: as it is written, and as Unity would show it.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Version<'a> {
    pub(crate) document: &'a Document,
    pub(crate) resolved: &'a Resolved,
}

impl<'a> Version<'a> {
    /// `resolved` must have been made from `document`.
    pub fn new(document: &'a Document, resolved: &'a Resolved) -> Self {
        Self { document, resolved }
    }
}

/// New content for files of a project. Nothing changes until it is [written](Self::write).
#[derive(Debug)]
pub struct Edit {
    /// The files as they were when this was worked out: the disk, or unsaved changes to it.
    pub(crate) base: Transaction,
    files: Vec<EditedFile>,
    pub(crate) notes: Vec<String>,
}

/// One file of an [`Edit`].
#[derive(Debug)]
pub struct EditedFile {
    path: String,
    before: Option<Vec<u8>>,
    after: Vec<u8>,
    effects: Vec<Effect>,
}

/// What restoring does to one object.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Effect {
    /// What happens.
    pub kind: EffectKind,
    /// The object's path.
    pub object: String,
}

/// The sort of an [`Effect`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum EffectKind {
    /// It comes back, with all that it holds.
    Added,
    /// It goes, with all that it holds.
    Removed,
    /// It gets another parent, or another place among its siblings.
    Moved,
    /// It gets other values.
    Changed,
}

impl EditedFile {
    /// The path from the project's root.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The present content, unless the file is to be made.
    pub fn before(&self) -> Option<&[u8]> {
        self.before.as_deref()
    }

    /// The new content.
    pub fn after(&self) -> &[u8] {
        &self.after
    }

    /// What happens to the file's objects, where only part of it is restored.
    pub fn effects(&self) -> &[Effect] {
        &self.effects
    }
}

impl Edit {
    pub(crate) fn new(project: &Project) -> Result<Self> {
        Ok(Self { base: project.transaction()?, files: Vec::new(), notes: Vec::new() })
    }

    pub(crate) fn add(&mut self, path: String, before: Option<Vec<u8>>, after: Vec<u8>) {
        self.add_with(path, before, after, Vec::new());
    }

    pub(crate) fn add_with(&mut self, path: String, before: Option<Vec<u8>>, after: Vec<u8>, effects: Vec<Effect>) {
        if before.as_ref() != Some(&after) && self.files.iter().all(|file| file.path != path) {
            self.files.push(EditedFile { path, before, after, effects });
        }
    }

    /// The files that would change; none if all is as it was asked to be.
    pub fn files(&self) -> &[EditedFile] {
        &self.files
    }

    /// What the user should know of the result, such as a reference that had to be cleared.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Writes all the files or none. It fails if one has changed since it was read, or is read-only.
    ///
    /// Unless this process has the project [open to write](Project::open_to_write), it waits for other writers.
    pub fn write(&self) -> Result<()> {
        let description = match &self.files[..] {
            [first, others @ ..] if !others.is_empty() => format!("edit of {} and {} more", first.path, others.len()),
            files => format!("edit of {}", files.first().map_or("nothing", EditedFile::path)),
        };
        if !self.base.is_empty() || self.files.iter().any(|file| file.before.is_none()) {
            return self.to_transaction()?.commit(&description).map(drop);
        }
        // The commit looks at each file on disk, so they need not be read now.
        let mut transaction = self.base.clone();
        self.files.iter().try_for_each(|file| transaction.write_over(&file.path, file.before(), file.after.clone()))?;
        transaction.commit(&description).map(drop)
    }

    /// The [transaction](Project::transaction) of the project that this was worked out on, with this edit added.
    #[doc(hidden)]
    pub fn to_transaction(&self) -> Result<Transaction> {
        let mut transaction = self.base.clone();
        self.files.iter().try_for_each(|file| transaction.replace(&file.path, file.before(), file.after()))?;
        Ok(transaction)
    }
}

pub(crate) fn refusal(cause: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(ErrorKind::Refused, cause).with_hint(hint)
}

/// Why the work on one document stopped. The caller knows which file that is.
pub(crate) enum Failure {
    Unreadable(ReadError),
    Other(Error),
}

pub(crate) type Attempt<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    /// The same failure, at a line of `file`.
    pub fn at(self, file: Asset<'_>, line: u32) -> Self {
        match self {
            Self::Other(error) => error.in_file(file.path(), Some(line)).into(),
            unreadable => unreadable,
        }
    }

    /// The same failure, after the reason for which the work was tried.
    pub fn because(self, reason: &str) -> Self {
        match self {
            Self::Other(error) => {
                refusal(format!("{reason}, and {}", error.cause()), error.hint().unwrap_or_default()).into()
            }
            unreadable => unreadable,
        }
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Self::Unreadable(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// Does `work`, and names the file at `path` in any error that names none.
pub(crate) fn in_file<T>(path: &str, work: impl FnOnce() -> Attempt<T>) -> Result<T> {
    work().map_err(|failure| match failure {
        Failure::Unreadable(error) => Error::unreadable(path, &error),
        Failure::Other(error) if error.path().is_none() => error.in_file(path, None),
        Failure::Other(error) => error,
    })
}

/// Like [`Document::apply`], which copies the file even for no splices.
pub(crate) fn apply(file: &mut Document, splices: impl IntoIterator<Item = Splice>) -> Attempt {
    let splices = Vec::from_iter(splices);
    if !splices.is_empty() {
        file.apply(splices)?;
    }
    Ok(())
}

/// Resolves an edited version of the file at `path`.
pub(crate) fn resolve(project: &Project, path: &str, document: &Document) -> Attempt<Resolved> {
    Ok(project.resolver().resolve_document(path, project.at_path(path).and_then(Asset::guid), document)?)
}

/// Refuses a result with damage that none of `inputs` has.
pub(crate) fn require_sound(result: &Document, inputs: &[&Document], hint: &str) -> Attempt {
    match damage::new_faults(result, inputs)?.first() {
        Some(fault) => Err(refusal(format!("that would damage the file: {fault}"), hint).into()),
        None => Ok(()),
    }
}
