//! From the numbers and names on the command line to a side for each conflict.

use butai_project::{Error, ErrorKind};
use butai_review::driver::Resolution;
use butai_review::merge::{Conflict, Side};

use crate::conflicts::title;

/// The sides that the command line chooses.
#[derive(Default)]
pub struct Wishes {
    named: Vec<(String, Side)>,
    pub rest: Option<Side>,
}

pub fn invalid(cause: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorKind::Invalid, cause).with_hint(hint)
}

pub fn is_numbers(word: &str) -> bool {
    word.split(',').all(|number| number.parse::<usize>().is_ok())
}

impl Wishes {
    /// `which` is what a flag without a value is to settle.
    pub fn read(ours: &[String], theirs: &[String], which: &[String]) -> Result<Self, Error> {
        let mut wishes = Self::default();
        for (words, side) in [(ours, Side::Ours), (theirs, Side::Theirs)] {
            for word in words {
                if !word.is_empty() {
                    wishes.add(word, side);
                } else if wishes.rest.replace(side).is_some_and(|other| other != side) {
                    return Err(invalid(
                        "both sides were asked to win",
                        "name the conflicts, as in `--ours=1,3 --theirs`",
                    ));
                }
            }
        }
        if !which.is_empty() {
            let side = wishes
                .rest
                .take()
                .ok_or_else(|| invalid("no side is given for these conflicts", "add --ours or --theirs"))?;
            which.iter().for_each(|word| wishes.add(word, side));
        }
        Ok(wishes)
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_none() && self.named.is_empty()
    }

    fn add(&mut self, word: &str, side: Side) {
        let words = if is_numbers(word) { word.split(',').collect() } else { vec![word] };
        self.named.extend(words.into_iter().map(|word| (word.into(), side)));
    }

    /// The choices for each file. Numbers run on from one file to the next.
    pub fn share_out(&self, files: &[Resolution<'_>]) -> Result<Vec<Vec<(Conflict, Side)>>, Error> {
        let all: Vec<_> =
            files.iter().enumerate().flat_map(|(at, file)| file.conflicts().iter().map(move |it| (at, it))).collect();
        let mut sides = vec![None; all.len()];
        for (word, side) in &self.named {
            let meant: Vec<_> = (0..all.len()).filter(|&at| means(word, at + 1, all[at].1)).collect();
            if meant.is_empty() {
                let error = Error::new(ErrorKind::NotFound, format!("there is no conflict `{word}`"));
                return Err(error.with_hint("`butai resolve --list` shows them"));
            }
            if let Some(at) = meant.into_iter().find(|&at| sides[at].replace(*side).is_some_and(|other| other != *side))
            {
                return Err(invalid(format!("conflict {} is given both sides", at + 1), "choose one"));
            }
        }
        let mut shares = vec![Vec::new(); files.len()];
        for ((file, conflict), side) in all.into_iter().zip(sides) {
            shares[file].extend(side.map(|side| (conflict.clone(), side)));
        }
        Ok(shares)
    }
}

fn means(word: &str, number: usize, conflict: &Conflict) -> bool {
    let is_below =
        conflict.object.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':']));
    word.parse()
        .map_or_else(|_| is_below || word == conflict.property || word == title(conflict), |it: usize| it == number)
}
