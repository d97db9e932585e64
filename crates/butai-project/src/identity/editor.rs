//! Small edits to a meta or an Addressables file, one after another, that leave every other byte alone.

use butai_unity::edit::Entry;
use butai_unity::{Document, Field, ReadError, Splice};

use crate::{Error, ErrorKind, Project, Result, Transaction};

/// Values are named by paths such as `m_SerializeEntries[2].m_Address`, in the first object that has them.
pub(super) struct Editor {
    file: String,
    document: Document,
    /// What the file held.
    before: Vec<u8>,
}

impl Editor {
    pub fn new(file: String, bytes: Vec<u8>) -> Result<Self> {
        match Document::parse(bytes).and_then(|document| document.validate().map(|()| document)) {
            Ok(document) => Ok(Self { file, before: document.bytes().into(), document }),
            Err(error) => Err(Error::unreadable(file, &error)),
        }
    }

    pub fn open(project: &Project, file: String) -> Result<Self> {
        let bytes = project.read(&file).map_err(|error| Error::io(&file, &error))?;
        Self::new(file, bytes)
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Adds the file to `transaction` if an edit changed it, and then gives its path.
    pub fn save(self, transaction: &mut Transaction) -> Result<Option<String>> {
        if self.document.bytes() == self.before {
            return Ok(None);
        }
        transaction.replace(&self.file, Some(&self.before), self.document.into_bytes()).map(|()| Some(self.file))
    }

    /// What `read` makes of the value at `path`. The empty path is the whole object.
    pub fn with<T>(&self, path: &str, read: impl FnOnce(Field<'_>) -> T) -> Option<T> {
        let mut trees = self.document.objects().flat_map(|object| object.parse());
        let tree = trees.find(|tree| path.is_empty() || tree.get(path).is_some())?;
        Some(read(if path.is_empty() { tree.root() } else { tree.get(path)? }))
    }

    pub fn text(&self, path: &str) -> Option<String> {
        self.with(path, |field| field.text().map(Into::into)).flatten()
    }

    /// The items of a list of texts.
    pub fn texts(&self, path: &str) -> Vec<String> {
        let texts = |list: Field<'_>| list.children().map(|item| item.text().unwrap_or_default().into()).collect();
        self.with(path, texts).unwrap_or_default()
    }

    pub fn set(&mut self, path: &str, text: &str) -> Result<()> {
        if self.text(path).as_deref() == Some(text) {
            return Ok(());
        }
        self.edit(path, |field| Ok(Some(field.set_text(text))))
    }

    /// Adds `entry` to the list or map at `path`, so that it has the position `at`.
    pub fn insert(&mut self, path: &str, at: usize, entry: Entry<'_>) -> Result<()> {
        self.edit(path, |field| field.insert(at, entry).map(Some))
    }

    /// Adds `entry` at the end of the list or map at `path`.
    pub fn push(&mut self, path: &str, entry: Entry<'_>) -> Result<()> {
        self.edit(path, |field| field.push(entry).map(Some))
    }

    /// Removes the child at the position `at` from the list or map at `path`.
    pub fn remove(&mut self, path: &str, at: usize) -> Result<()> {
        self.edit(path, |field| field.remove(at).map(Some))
    }

    /// Removes the texts that `is_unwanted` picks from the list at `path`.
    pub fn remove_texts(&mut self, path: &str, is_unwanted: impl Fn(&str) -> bool) -> Result<()> {
        self.edit(path, |list| list.retain(|item| !item.text().is_some_and(|text| is_unwanted(&text))))
    }

    /// The position of a top-level entry.
    pub fn position(&self, key: &str) -> Result<usize> {
        let position = self.with("", |root| root.children().position(|entry| entry.key().as_deref() == Some(key)));
        position.flatten().ok_or_else(|| self.unexpected(key))
    }

    /// Applies the splices that `change` makes for the value at `path`.
    pub fn edit<S: IntoIterator<Item = Splice>>(
        &mut self,
        path: &str,
        change: impl FnOnce(Field<'_>) -> Result<S, ReadError>,
    ) -> Result<()> {
        let splice = self.with(path, change).and_then(Result::ok).ok_or_else(|| self.unexpected(path))?;
        self.document.apply(splice).map(drop).map_err(|error| Error::unreadable(&self.file, &error))
    }

    fn unexpected(&self, path: &str) -> Error {
        Error::new(ErrorKind::Invalid, format!("`{path}` is missing, or is not as Unity writes it"))
            .in_file(&self.file, self.with(path, |field| field.line()))
            .with_hint("mend it, or restore the file from version control")
    }
}
