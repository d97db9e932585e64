//! One list of steps to undo, across the open files and the project itself.

use butai_project::Result;
use butai_review::Edit;
use butai_review::assets::FileChanges;
use butai_review::draft::Draft;

use super::{Event, FileId, Notice, Session};

/// How to cross one step, in the direction of the list that it is in.
pub(super) enum Step {
    /// The draft keeps the edit itself.
    Draft(FileId),
    Write(Edit),
    Files(FileChanges),
    /// Of the component with this name.
    Declaration(String, FileChanges),
    /// A step of the draft that has changed a prefab too.
    DraftAndFiles(FileId, FileChanges),
    /// The draft as it is on the other side of a choice in a conflict.
    Choice(FileId, Box<Draft>),
    Move {
        from: String,
        to: String,
    },
}

#[derive(Default)]
pub(super) struct History {
    /// To undo, and to redo.
    lists: [Vec<(String, Step)>; 2],
}

impl History {
    pub fn labels(&self) -> [Option<String>; 2] {
        self.lists.each_ref().map(|list| list.last().map(|(label, _)| label.clone()))
    }

    pub fn push(&mut self, label: &str, step: Step) {
        self.lists[0].push((label.into(), step));
        self.lists[1].clear();
    }

    pub fn forget(&mut self, file: FileId) {
        self.forget_where(
            |_, step| matches!(step, Step::Draft(id) | Step::DraftAndFiles(id, _) | Step::Choice(id, _) if *id == file),
        );
    }

    pub fn forget_where(&mut self, is_meant: impl Fn(&str, &Step) -> bool) {
        self.lists.iter_mut().for_each(|list| list.retain(|(label, step)| !is_meant(label, step)));
    }

    /// Takes out the choices that can be undone in a file.
    pub fn take_choices(&mut self, file: FileId) -> Vec<(String, Step)> {
        self.lists[0].extract_if(.., |(_, step)| matches!(step, Step::Choice(id, _) if *id == file)).collect()
    }
}

impl Session {
    /// Undoes or redoes one step. A step on disk that no longer fits is dropped, so that earlier ones stay in reach.
    pub fn retrace(&mut self, is_redo: bool) -> Result<()> {
        let side = usize::from(is_redo);
        let Some((label, step)) = self.history.lists[side].pop() else { return Ok(()) };
        let back = match step {
            Step::Draft(id) => {
                if let Err(error) = self.change(id, if is_redo { Draft::redo } else { Draft::undo }) {
                    self.history.lists[side].push((label, step));
                    return Err(error);
                }
                self.events.push(Event::Show(id, Vec::new()));
                Some(step)
            }
            // The draft goes first when undoing, so that it never lacks its prefab.
            Step::DraftAndFiles(id, files) => {
                if !is_redo {
                    self.change(id, Draft::undo)?;
                }
                let back = self.cross_files(&files);
                if is_redo && back.is_ok() {
                    self.change(id, Draft::redo)?;
                }
                self.events.push(Event::Show(id, Vec::new()));
                match back {
                    Ok(back) => Some(back.map_or(Step::Draft(id), |back| Step::DraftAndFiles(id, back))),
                    // The prefab has changed since. The draft's half is left as a step of its own.
                    Err(error) => {
                        if !is_redo {
                            self.change(id, Draft::redo)?;
                        }
                        self.history.lists[side].push((label, Step::Draft(id)));
                        return Err(error);
                    }
                }
            }
            Step::Files(files) => self.cross_files(&files)?.map(Step::Files),
            Step::Declaration(name, _) if !is_redo && let Some(user) = self.saved_user(&name) => {
                self.tell(Notice::Note(format!("{name} stays declared, since {user} uses it as it is saved")));
                return Ok(());
            }
            Step::Declaration(name, files) => self.cross_files(&files)?.map(|back| Step::Declaration(name, back)),
            Step::Choice(id, draft) => self.cross_choice(id, &draft)?,
            Step::Write(edit) => self.write(|_, _| edit.write()).map(|()| edit.reversed().map(Step::Write))?,
            Step::Move { from, to } => self.relocate(&from, &to)?,
        };
        self.tell(Notice::Done(format!("{}: {label}", if is_redo { "Redone" } else { "Undone" })));
        self.history.lists[1 - side].extend(back.map(|step| (label, step)));
        Ok(())
    }
}
