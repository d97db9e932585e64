//! `butai refs`

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use butai_project::{Asset, Project, Use, UseKind};
use serde_json::{Value, json};

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output::{self, DIM, Output, PATH, STRONG, Safe, count};

/// List who uses an asset: the file, object, component and property
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  butai refs Assets/Materials/Wood.mat\n  butai refs --all Assets/Sprites/Walker.png Walker_2"
)]
pub struct Args {
    /// A path, GUID or address
    asset: String,

    /// Only uses of this sprite, mesh or other object inside the asset, by name or &fileID
    inside: Option<String>,

    /// Follow the chain to the users' users, and into the instances of prefabs
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let asset = context.asset(&self.asset)?;
        let objects = self.inside.map(|name| asset.find_sub_asset(&name)).transpose()?.unwrap_or_default();
        let uses = if self.all { asset.all_uses(&objects) } else { asset.uses(&objects) };
        if context.json {
            context.out.json(&uses.iter().map(entry).collect())?;
        } else {
            write_chain(&mut context.out, asset, &uses)?;
        }
        context.out.flush()?;
        if asset.guid().is_none() {
            output::note(format_args!("{} has no GUID, so nothing can point at it", asset.path()));
        } else if uses.is_empty() && !context.json {
            output::note(format_args!("no asset names {}; code may still load it by path or address", asset.path()));
        }
        note_opaque(asset.project());
        Ok(Answer::Yes)
    }
}

/// Says that some references cannot be seen, if that is so.
pub fn note_opaque(project: &Project) {
    let mut opaque = project.files().filter(|asset| asset.is_opaque());
    if let Some(first) = opaque.next() {
        let others = Some(opaque.count())
            .filter(|&it| it > 0)
            .map_or(String::new(), |it| format!(" and {}", count(it, "more file")));
        output::note(format_args!(
            "references in {}{others} cannot be seen (binary, LFS pointer or unreadable)",
            first.path()
        ));
    }
}

fn kind(place: &Use<'_>) -> &'static str {
    match place.kind {
        UseKind::Override => "override",
        UseKind::Instance => "instance",
        UseKind::Inherited => "inherited",
        UseKind::Folder => "folder",
        UseKind::Undecidable => "undecidable",
        UseKind::Stale => "stale",
        UseKind::Disconnected => "disconnected",
        _ => "reference",
    }
}

fn entry(place: &Use<'_>) -> Value {
    json!({
        "path": place.user.path(),
        "object": place.object,
        "property": place.property,
        "kind": kind(place),
        "target": place.target.path(),
        "file": place.file,
        "line": place.line,
    })
}

/// Each user stands under what it uses, and is unfolded the first time that it appears.
fn write_chain(out: &mut Output, asset: Asset<'_>, uses: &[Use<'_>]) -> io::Result<()> {
    let mut users_of: HashMap<_, Vec<_>> = HashMap::new();
    uses.iter().for_each(|place| users_of.entry(place.target).or_default().push(place));
    let groups = |target, level: usize| {
        let places = users_of.get(&target).map_or(&[][..], Vec::as_slice);
        places.chunk_by(|a, b| a.user == b.user).rev().map(move |places| (places, level))
    };
    writeln!(out, "{}", STRONG.of(asset.path()))?;
    let (mut pending, mut unfolded): (Vec<_>, _) = (groups(asset, 0).collect(), HashSet::from([asset]));
    while let Some((places, level)) = pending.pop() {
        let (user, indent) = (places[0].user, "  ".repeat(level.min(40)));
        writeln!(out, "{indent}← {}", PATH.of(user.path()))?;
        for place in places {
            let what: Vec<_> = [&place.object, &place.property]
                .into_iter()
                .filter(|it| !it.is_empty())
                .map(|it| format!("{it}  "))
                .collect();
            writeln!(out, "{indent}    {}{}", Safe(what.concat()), DIM.of(source(place)))?;
        }
        if places.iter().any(|place| place.kind.is_live()) && unfolded.insert(user) {
            pending.extend(groups(user, level + 1));
        }
    }
    Ok(())
}

fn source(place: &Use<'_>) -> String {
    let line = match (place.file == place.user.path(), place.line) {
        (true, 0) => "in its data".into(),
        (false, 0) => place.file.clone(),
        (true, line) => format!("line {line}"),
        (false, line) => format!("{}:{line}", place.file),
    };
    match place.kind {
        UseKind::Reference => line,
        UseKind::Inherited => format!("inherited from {line}"),
        UseKind::Folder => format!("through its folder, {line}"),
        UseKind::Stale => format!("stale override, {line}"),
        UseKind::Undecidable => format!("override inside a placeholder, {line}"),
        _ => format!("{}, {line}", kind(place)),
    }
}
