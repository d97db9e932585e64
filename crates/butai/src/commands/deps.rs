//! `butai deps`

use std::io::Write;

use butai_project::{Content, Dependency};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::names;
use crate::output::{self, DIM, PLAIN};

/// List what an asset uses
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai deps --all Assets/Prefabs/Boat.prefab")]
pub struct Args {
    /// A path, GUID or address
    asset: String,

    /// Follow the chain to what those use
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let asset = context.asset(&self.asset)?;
        let found = if self.all { asset.all_dependencies() } else { asset.dependencies() };
        if context.json {
            let entry = |it: &Dependency<'_>| json!({"guid": it.guid.to_string(), "path": it.asset.map(|it| it.path()), "used_by": it.user.path()});
            context.out.json(&found.iter().map(entry).collect())?;
        } else {
            for it in &found {
                let paint = if it.asset.is_some() { PLAIN } else { DIM };
                writeln!(context.out, "{}", paint.of(names::describe(asset.project(), it.guid)))?;
            }
        }
        context.out.flush()?;
        crate::gaps::warn_if_damaged(asset);
        if asset.content() == Content::Folder {
            output::note("this is what the folder itself uses, and not what the assets in it do");
        }
        let followed = found.iter().filter_map(|it| it.asset).filter(|_| self.all);
        for opaque in std::iter::once(asset).chain(followed).filter(|it| it.is_opaque()) {
            output::warn(format_args!(
                "what {} uses cannot all be seen (binary, LFS pointer or unreadable)",
                opaque.path()
            ));
        }
        if found.iter().any(|dependency| dependency.asset.is_none()) {
            crate::gaps::warn_of_absent(asset.project(), "so what is used there can be neither named nor followed");
        }
        Ok(Answer::Yes)
    }
}
