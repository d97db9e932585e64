//! Settling conflicts at a terminal.

use std::io::{self, Write};

use butai_api::Notice;
use butai_api::merge::Conflict;
use butai_api::resolve::{Attendant, FileState};
use butai_review::driver::Resolution;
use butai_review::merge::{ConflictReader, Side};

use super::listing::write_heading;
use crate::conflicts::write_conflict;
use crate::failure::Failure;
use crate::output::{self, Output};

/// Prints the notices as they come and, at a terminal, asks.
pub struct Person<'a> {
    pub out: &'a mut Output,
    pub is_at_terminal: bool,
    /// Whether no side was given, so that each conflict is a question.
    pub is_choosing: bool,
}

impl Attendant for Person<'_> {
    type Error = Failure;

    fn allows_others(&mut self, notices: &mut Vec<Notice>) -> Result<bool, Failure> {
        notices.drain(..).for_each(|notice| output::notice(&notice));
        if !self.is_at_terminal {
            return Ok(true);
        }
        write!(self.out, "Settle those too? [y/N] ")?;
        self.out.flush()?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        Ok(matches!(answer.trim(), "y" | "Y" | "yes"))
    }

    fn ask(
        &mut self,
        files: &mut [Resolution<'_>],
        reader: &ConflictReader<'_>,
        notices: &mut Vec<Notice>,
    ) -> Result<(), Failure> {
        notices.drain(..).for_each(|notice| output::notice(&notice));
        if self.is_choosing { ask(files, reader, self.out) } else { Ok(()) }
    }
}

/// Asks about each conflict, and saves after each answer.
fn ask(files: &mut [Resolution<'_>], reader: &ConflictReader<'_>, out: &mut Output) -> Result<(), Failure> {
    let mut number = 1;
    for file in files.iter_mut().filter(|file| !file.conflicts().is_empty()) {
        write_heading(out, &FileState::of(file))?;
        let mut skipped = 0;
        while let Some(conflict) = file.conflicts().get(skipped).cloned() {
            write_conflict(out, Some(number), &Conflict::explained(&conflict, file, reader))?;
            write!(out, "Take [o]urs or [t]heirs ([O], [T]: for the rest of the file), [s]kip or [q]uit? ")?;
            out.flush()?;
            let mut answer = String::new();
            let is_ended = io::stdin().read_line(&mut answer)? == 0;
            let (side, how_many) = match answer.trim() {
                "o" | "ours" => (Side::Ours, 1),
                "t" | "theirs" => (Side::Theirs, 1),
                "O" => (Side::Ours, usize::MAX),
                "T" => (Side::Theirs, usize::MAX),
                "s" | "skip" => (Side::Ours, 0),
                word if is_ended || matches!(word, "q" | "quit") => return Ok(writeln!(out)?),
                _ => continue,
            };
            let chosen: Vec<_> =
                file.conflicts()[skipped..].iter().take(how_many).map(|it| (it.clone(), side)).collect();
            match file.choose(&chosen, None) {
                Ok(()) => file.save()?,
                Err(refusal) => {
                    output::error(&refusal);
                    continue;
                }
            }
            skipped += usize::from(chosen.is_empty());
            number += chosen.len().max(1);
        }
        writeln!(out)?;
    }
    Ok(())
}
