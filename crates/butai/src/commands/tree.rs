//! `butai tree`

use std::io::{self, Write};

use butai_project::{Error, ErrorKind, Project};
use butai_scene::{Located, Node, Object};
use butai_unity::{Resolved, Warning};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::names;
use crate::output::{self, BAD, DIM, Output, PATH, PLAIN, PREFAB};

/// Print the hierarchy of a scene, prefab or model, as Unity shows it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai tree Assets/Scenes/Harbour.unity --depth 2\n  butai tree harbour Town/Dock")]
pub struct Args {
    /// A path, GUID or address
    asset: String,

    /// Print only this object and what is below it
    object: Option<String>,

    /// Print no more than this many levels
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,

    /// Print each object's id
    #[arg(long)]
    ids: bool,
}

/// Beyond this, a line gives its depth as a number, so that output stays linear in the size of the scene.
const MOST_INDENTS: usize = 64;

struct Printer<'a> {
    out: &'a mut Output,
    project: &'a Project,
    resolved: &'a Resolved,
    tops: Vec<Node<'a>>,
    levels: usize,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let asset = context.asset(&self.asset)?;
        let resolved = Box::leak(Box::new(names::resolve(asset)?));
        let tops = match &self.object {
            Some(object) => names::object(resolved, object)?.node().into_iter().collect(),
            None => resolved.scene().roots().collect(),
        };
        let levels = self.depth.map_or(usize::MAX, |depth| depth as usize);
        let mut printer = Printer { out: &mut context.out, project: asset.project(), resolved, tops, levels };
        if context.json {
            printer.json(self.object.is_none())?;
        } else {
            printer.text(self.ids)?;
            context.out.flush()?;
            resolved.warnings().into_iter().for_each(output::warn);
        }
        Ok(Answer::Yes)
    }
}

impl<'a> Printer<'a> {
    /// The nodes to print, each with its level.
    fn shown(&self) -> impl Iterator<Item = (Node<'a>, usize)> + use<'a> {
        let levels = self.levels;
        let below = |top: Node<'a>| top.subtree().map(move |node| (node, node.depth() - top.depth()));
        self.tops.clone().into_iter().flat_map(below).filter(move |(_, level)| *level < levels)
    }

    fn text(&mut self, ids: bool) -> io::Result<()> {
        // For each open level, whether more siblings follow.
        let mut rails: Vec<bool> = Vec::new();
        for (node, level) in self.shown() {
            let end = |node: Node<'_>| node.position() + node.subtree().len();
            rails.truncate(level);
            rails.push(node.parent().is_some_and(|parent| end(parent) > end(node)));
            let mut indent: String = rails[1.min(level)..level.min(MOST_INDENTS)]
                .iter()
                .map(|&more| if more { "│  " } else { "   " })
                .collect();
            match level {
                0 => {}
                1..=MOST_INDENTS => indent += if rails[level] { "├─ " } else { "└─ " },
                _ => indent += &format!("({level}) "),
            }
            write!(self.out, "{}", DIM.of(indent))?;
            self.line(node, ids, if level + 1 == self.levels { node.subtree().len() - 1 } else { 0 })?;
        }
        if self.resolved.scene().nodes().len() == 0 {
            for object in self.resolved.scene().loose_objects() {
                write!(self.out, "{}", PLAIN.of(object.path()))?;
                writeln!(
                    self.out,
                    "  {}",
                    DIM.of(format_args!("&{}", self.resolved.display_id(object.object().id())))
                )?;
            }
        }
        Ok(())
    }

    fn line(&mut self, node: Node<'_>, ids: bool, hidden: usize) -> io::Result<()> {
        let paint = if node.id().instance().is_some() { PREFAB } else { PLAIN };
        write!(self.out, "{}", if node.is_active() { paint } else { DIM }.of(node.label()))?;
        if node.name().is_empty() {
            write!(self.out, "{}", DIM.of("(no name)"))?;
        }
        if ids || node.name().is_empty() {
            write!(self.out, " {}", DIM.of(format_args!("&{}", self.resolved.display_id(node.id()))))?;
        }
        if !node.is_active() {
            write!(self.out, " {}", DIM.of("(inactive)"))?;
        }
        if let Some(instance) = node.instance() {
            let source = self
                .project
                .asset(instance.source())
                .map_or_else(|| instance.source().to_string(), |it| it.name().into());
            write!(self.out, " {}", PATH.of(format_args!("<{source}>")))?;
            if instance.problem().is_some() {
                write!(self.out, " {}", BAD.of("(placeholder)"))?;
            }
        }
        let types: Vec<_> =
            node.components().iter().map(|it| it.object_type().name()).filter(|&it| it != "Transform").collect();
        if !types.is_empty() {
            write!(self.out, "  {}", DIM.of(types.join(", ")))?;
        }
        if hidden > 0 {
            write!(self.out, "  {}", DIM.of(format_args!("(+{hidden} below)")))?;
        }
        writeln!(self.out)
    }

    /// Written as it goes, since a hierarchy may be deeper than any stack.
    fn json(&mut self, is_whole: bool) -> io::Result<()> {
        write!(self.out, r#"{{"roots":["#)?;
        let mut open = 0;
        for (node, level) in self.shown() {
            if level < open {
                write!(self.out, "{},", "]}".repeat(open - level))?;
            }
            open = level + 1;
            self.json_node(node)?;
        }
        write!(self.out, r#"{}],"objects":["#, "]}".repeat(open))?;
        self.json_objects(self.resolved.scene().loose_objects().filter(|_| is_whole).map(Located::object))?;
        let problem = |it: &Warning| Error::new(ErrorKind::Invalid, it.message()).in_file(it.file(), Some(it.line()));
        let warnings: Vec<_> = self.resolved.warnings().into_iter().map(problem).collect();
        write!(self.out, r#"],"warnings":"#)?;
        self.out.json_part(&output::problems_json(&warnings))?;
        writeln!(self.out, "}}")
    }

    /// Leaves the node and its list of children open.
    fn json_node(&mut self, node: Node<'_>) -> io::Result<()> {
        write!(self.out, r#"{{"id":"{}","name":"#, self.resolved.display_id(node.id()))?;
        self.out.json_string(node.name())?;
        write!(self.out, r#","active":{}"#, node.is_active())?;
        if let Some(instance) = node.instance() {
            let path = self.project.asset(instance.source()).map(|it| it.path());
            write!(self.out, r#","prefab":"#)?;
            self.out.json_part(&json!({"guid": instance.source().to_string(), "path": path}))?;
            if instance.problem().is_some() {
                write!(self.out, r#","placeholder":true"#)?;
            }
        }
        write!(self.out, r#","components":["#)?;
        self.json_objects(node.components().iter())?;
        write!(self.out, r#"],"children":["#)
    }

    fn json_objects<'o>(&mut self, objects: impl Iterator<Item = &'o Object>) -> io::Result<()> {
        for (index, object) in objects.enumerate() {
            write!(
                self.out,
                r#"{}{{"id":"{}","type":"#,
                if index == 0 { "" } else { "," },
                self.resolved.display_id(object.id())
            )?;
            self.out.json_string(object.object_type().name())?;
            if let Some((script, _)) = object.object_type().script() {
                write!(self.out, r#","script":"{script}""#)?;
            }
            write!(self.out, "}}")?;
        }
        Ok(())
    }
}
