//! A diff for the terminal.

use std::fmt::Write;

use super::Options;
use super::folders::folded;
use super::wording::{self, Role, visible};
use crate::diff::{Difference, FileDiff, Kind};
use crate::words::count;

const WIDTH: usize = 100;
/// Past this many changes, a node's name is written once above them.
const MOST_UNGROUPED: usize = 2;
/// How many changes within one field are listed, such as the keys of a clip or the vertices of a mesh.
const MOST_IN_FIELD: usize = 40;

const BOLD: &str = "1";
const DIM: &str = "2";
const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";
const CYAN: &str = "36";

/// The diff as lines of text. It is empty if no file differs.
pub fn text(files: &[FileDiff], options: &Options) -> String {
    let mut page = Page { out: String::new(), options };
    folded(files, options).iter().for_each(|file| page.file(file));
    if !files.is_empty() {
        let hint = if options.all || files.iter().all(|it| it.noise() == 0) { "" } else { " (--all shows it)" };
        page.line("", DIM, &(wording::summary(files) + hint));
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

    fn file(&mut self, file: &FileDiff) {
        self.line("", BOLD, &file.path);
        for group in wording::by_node(file, self.options.all) {
            let is_grouped = group.len() > MOST_UNGROUPED && !group[0].node.is_empty();
            let indent = if is_grouped { "    " } else { "  " };
            if is_grouped {
                self.line("  ", CYAN, &group[0].node);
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
        file.notes.iter().for_each(|note| self.line("  ", YELLOW, &format!("note: {note}")));
        wording::noise(file).filter(|_| !self.options.all).inspect(|it| self.line("  ", DIM, it));
        file.affects.iter().for_each(|path| self.line("  ", DIM, &format!("affects {path}")));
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
            self.put(CYAN, &wording::node(change));
            self.out.push(':');
        }
        for (role, text) in wording::pieces(change, WIDTH) {
            self.out.push(' ');
            let colour = match role {
                Role::Old => RED,
                Role::New => GREEN,
                Role::Aside => DIM,
                Role::Word | Role::Name => "",
            };
            self.put(colour, &text);
        }
        self.out.push('\n');
    }
}
