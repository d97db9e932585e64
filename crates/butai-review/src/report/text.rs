//! A diff for the terminal.

use std::fmt::Write;

use super::Options;
use super::folders::folded;
use super::outline::{Group, Section, sections};
use super::wording::{self, Pieces, Role, visible};
use crate::diff::{Difference, FileDiff, Kind};
use crate::words::count;

const WIDTH: usize = 100;
/// Past this many changes, a node's name is written once above them.
const MOST_UNGROUPED: usize = 2;
/// How many changes within one field are listed, such as the keys of a clip or the vertices of a mesh.
const MOST_IN_FIELD: usize = 40;
/// How many objects of one addition are listed, and how many places of one change.
const MOST_CONTENTS: usize = 60;
const MOST_PLACES: usize = 40;
/// Values and places go on to the next line past this column.
const LINE: usize = 120;

const BOLD: &str = "1";
const DIM: &str = "2";
const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";
const CYAN: &str = "36";

/// The diff as lines of text. It is empty if no file differs.
pub fn text(files: &[FileDiff], options: &Options) -> String {
    let mut page = Page { out: String::new(), options };
    let listed = folded(files, options);
    let sections = sections(&listed.iter().map(|file| &**file).collect::<Vec<_>>(), options.all, options.all);
    sections.iter().filter(|section| !section.is_told).for_each(|section| page.section(section));
    if !files.is_empty() {
        let hint = if options.all || files.iter().all(|it| it.noise() == 0) { "" } else { " (--all shows it)" };
        page.line("", DIM, &(wording::summary(files, options.all) + hint));
    }
    page.out
}

struct Page<'a> {
    out: String,
    options: &'a Options,
}

fn field(change: &Difference) -> (&str, Option<&str>) {
    (&change.component, change.property.as_deref().and_then(|it| it.split_once('[')).map(|(field, _)| field))
}

impl Page<'_> {
    fn put(&mut self, colour: &str, text: &str) {
        let _ = match self.options.color && !colour.is_empty() {
            true => write!(self.out, "\x1b[{colour}m{text}\x1b[0m"),
            false => self.out.write_str(text),
        };
    }

    fn line(&mut self, indent: &str, colour: &str, text: &str) {
        self.out += indent;
        self.put(colour, &visible(text));
        self.out.push('\n');
    }

    fn most(&self, usually: usize) -> usize {
        if self.options.all { usize::MAX } else { usually }
    }

    fn section(&mut self, section: &Section<'_>) {
        self.line("", BOLD, &section.title);
        for whole @ Group { places, changes: group } in &section.groups {
            let is_grouped = places.len() > 1 || (group.len() > MOST_UNGROUPED && !places[0].is_empty());
            let indent = if is_grouped { "    " } else { "  " };
            if places.len() > 1 {
                let names = whole.shortened().1;
                let more = names
                    .len()
                    .checked_sub(MOST_PLACES + 1)
                    .map(|more| format!("… {} more (--all shows them)", more + 1));
                let names = names.into_iter().take(MOST_PLACES).map(|name| (Role::Place, name.into()));
                self.wrapped(
                    "  ",
                    &whole.heading(),
                    names.chain(more.map(|more| (Role::Aside, more))).map(|piece| vec![piece]),
                );
            } else if is_grouped {
                self.line("  ", CYAN, &places[0]);
            }
            for run in group.chunk_by(|a, b| field(a) == field(b) && field(a).1.is_some()) {
                let listed = if self.options.all { run.len() } else { run.len().min(MOST_IN_FIELD) };
                run[..listed].iter().for_each(|change| self.change(indent, change, !is_grouped));
                if let (Some(rest), (_, Some(name))) = (run.get(listed..).filter(|it| !it.is_empty()), field(run[0])) {
                    self.line(
                        indent,
                        DIM,
                        &format!("… {} in {name} (--all shows them)", count(rest.len(), "more change")),
                    );
                }
            }
        }
        if let Some(file) = section.file {
            wording::still_used(file, self.most(MOST_PLACES), str::to_owned).inspect(|it| self.line("  ", RED, it));
            file.notes.iter().for_each(|note| self.line("  ", YELLOW, &format!("note: {note}")));
            wording::noise(file).filter(|_| !self.options.all).inspect(|it| self.line("  ", DIM, it));
        }
        wording::affects(&section.affects, self.options.all).iter().for_each(|line| self.line("  ", DIM, line));
        self.out.push('\n');
    }

    /// A title, and items that are parted by commas.
    fn wrapped(&mut self, indent: &str, title: &str, items: impl Iterator<Item = Pieces>) {
        self.out += indent;
        self.put(CYAN, title);
        let mut column = indent.len() + title.chars().count();
        for (at, item) in items.enumerate() {
            let width: usize = item.iter().map(|(_, text)| text.chars().count() + 1).sum();
            let is_remark = item[0].0 == Role::Aside;
            self.out += match at {
                _ if is_remark || (at == 0 && title.is_empty()) => "",
                0 => ":",
                _ => ",",
            };
            if at > 0 && column + width > LINE {
                let _ = write!(self.out, "\n{indent}   ");
                column = indent.len() + 3;
            }
            for (nth, (role, text)) in item.iter().enumerate() {
                self.out += if at + nth == 0 && title.is_empty() { "" } else { " " };
                self.put(colour_of(*role), text);
            }
            column += width + 1;
        }
        self.out.push('\n');
    }

    fn change(&mut self, indent: &str, change: &Difference, with_node: bool) {
        self.out += indent;
        let colour = match change.kind {
            Kind::Added => GREEN,
            Kind::Removed => RED,
            _ => YELLOW,
        };
        self.put(colour, &wording::sign(change.kind).to_string());
        if with_node && !change.node.is_empty() {
            self.out.push(' ');
            self.put(CYAN, &visible(&change.node));
            self.out.push(':');
        }
        for (role, text) in wording::pieces(change, WIDTH) {
            self.out.push(' ');
            self.put(colour_of(role), &text);
        }
        self.out.push('\n');
        let listed = change.contents.len().min(self.most(MOST_CONTENTS));
        for content in &change.contents[..listed] {
            let (title, items) = wording::content(content, WIDTH);
            self.wrapped(&format!("{indent}    {}", "  ".repeat(content.depth.min(20))), &title, items.into_iter());
        }
        if let rest @ 1.. = change.contents.len() - listed {
            self.line(&format!("{indent}    "), DIM, &format!("… {} (--all shows them)", count(rest, "more line")));
        }
    }
}

fn colour_of(role: Role) -> &'static str {
    match role {
        Role::Old => RED,
        Role::New => GREEN,
        Role::Aside => DIM,
        Role::Place => CYAN,
        Role::Word | Role::Name => "",
    }
}
