//! Carrying out a plan.

use butai_scene::fold_name;
use xxhash_rust::xxh3::xxh3_64;

use super::action::Action;
use super::journal::{DRAFT, JOURNAL, Journal, Operation, VERSION, shifted};
use super::{Piece, Plan};
use crate::identity::{new_guid, new_meta};
use crate::{Error, ErrorKind, Result, paths};

impl Plan<'_> {
    /// Fails if the plan has [`breakages`](Self::breakages).
    pub fn require_harmless(&self) -> Result<()> {
        let mut files: Vec<_> = self.breakages.iter().map(|it| it.file.as_str()).collect();
        files.dedup();
        let named = match files[..] {
            [] => return Ok(()),
            [_, _, _, _, ..] => format!("{} and {} more", files[..3].join(", "), files.len() - 3),
            _ => files.join(", "),
        };
        let (cause, hint) = match self.operation {
            Operation::Remove => (format!("it is in use by {named}"), "remove those uses first, or pass --force"),
            Operation::Copy => (
                format!("the paths in the copy of {named} would lead nowhere"),
                "copy a folder that holds both files, or pass --force and mend the paths afterwards",
            ),
            _ => (
                format!("this would break the paths in {named}"),
                "take a folder that holds both files, or pass --force and mend the paths afterwards",
            ),
        };
        Err(Error::new(ErrorKind::Refused, cause).in_file(&self.from, None).with_hint(hint))
    }

    /// Makes the change, unless it breaks a reference. If it fails, the project is left as it was.
    ///
    /// The project must have been opened with [`Project::open_to_write`](crate::Project::open_to_write), and is
    /// out of date afterwards. The result lists the temporary files that could not be removed.
    pub fn carry_out(&self) -> Result<Vec<Error>> {
        self.require_harmless()?;
        self.force()
    }

    /// Like [`carry_out`](Self::carry_out), whatever breaks.
    pub fn force(&self) -> Result<Vec<Error>> {
        self.project.spend_lock()?;
        let root = self.project.root();
        let (journal, actions) = self.actions()?;
        let made = actions.iter().try_for_each(|action| action.run(root));
        let settled = Action::Discard(DRAFT.into()).run(root).and_then(|()| journal.settle(root));
        made.and(settled.map_err(|error| error.with_hint("mend that, and run `butai sync` to finish the change")))
    }

    /// The journal, and the steps from writing it up to the deciding rename.
    pub(super) fn actions(&self) -> Result<(Journal, Vec<Action>)> {
        let mut journal = Journal {
            version: VERSION,
            id: xxh3_64(&new_guid()?.to_bytes()) as u32,
            operation: self.operation,
            from: self.from.clone(),
            to: self.to.clone(),
            folders: Vec::new(),
            sidecars: self.sidecars.clone(),
            created: Vec::new(),
            edited: Vec::new(),
        };
        let mut actions = Vec::new();
        let read = |path: &str| self.project.read(path).map_err(|error| Error::io(path, &error));
        for folder in &self.folders {
            let (meta, text) = (self.project.layout.meta_of(folder), new_meta(new_guid()?, true));
            journal.folders.push((folder.clone(), meta.clone(), xxh3_64(text.as_bytes())));
            actions.extend(create(journal.draft(&meta), &meta, text.into()));
            actions.push(Action::MakeFolder(folder.clone()));
        }
        // The index pairs names that differ only in case, so such a sidecar can simply follow its file.
        for (old, new) in self.sidecars.iter().filter(|(old, new)| !new.is_empty() && fold_name(old) != fold_name(new))
        {
            actions.extend(create(journal.draft(new), new, read(old)?));
        }
        for (path, piece) in &self.pieces {
            let hidden = shifted(path, &self.to, &journal.hidden());
            let is_sidecar = paths::below(path, &self.to).is_none();
            match piece {
                Piece::Folder => actions.push(Action::MakeFolder(hidden)),
                Piece::Same(from) if !is_sidecar => actions.push(Action::Copy { from: from.clone(), path: hidden }),
                Piece::Changed(bytes) if !is_sidecar => {
                    actions.push(Action::Write { path: hidden, bytes: bytes.clone(), is_durable: false });
                }
                Piece::Same(from) => actions.extend(create_sidecar(&mut journal, path, read(from)?)),
                Piece::Changed(bytes) => actions.extend(create_sidecar(&mut journal, path, bytes.clone())),
            }
        }
        // Last, because these paths lead nowhere until the rename.
        for (nth, (path, edit)) in self.edits.iter().enumerate() {
            journal.edited.push((path.clone(), xxh3_64(&edit.bytes)));
            actions.extend([
                Action::Write { path: journal.draft(path), bytes: edit.bytes.clone(), is_durable: true },
                Action::BackUp { path: path.clone(), backup: journal.backup(nth, path), hash: edit.original },
                Action::Replace { from: journal.draft(path), path: path.clone() },
            ]);
        }
        let (from, path) = journal.pivot();
        actions.push(Action::Rename { from, path });
        let text = serde_json::to_vec(&journal).map_err(|error| Error::io(JOURNAL, &error.into()))?;
        actions.splice(..0, create(DRAFT.into(), JOURNAL, text));
        Ok((journal, actions))
    }
}

fn create(draft: String, path: &str, bytes: Vec<u8>) -> [Action; 2] {
    [Action::Write { path: draft.clone(), bytes, is_durable: true }, Action::Rename { from: draft, path: path.into() }]
}

fn create_sidecar(journal: &mut Journal, path: &str, bytes: Vec<u8>) -> [Action; 2] {
    journal.created.push((path.into(), xxh3_64(&bytes)));
    create(journal.draft(path), path, bytes)
}
