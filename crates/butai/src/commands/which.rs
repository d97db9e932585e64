//! `butai which`

use std::io::Write;

use serde_json::json;

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::names;
use crate::output::{DIM, Safe};

/// Print the path of an asset
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai which boat\n  butai which --inside Assets/Sprites/Walker.png")]
pub struct Args {
    /// A path, GUID or address
    asset: String,

    /// Also list the sprites, meshes and other named objects inside it
    #[arg(long)]
    inside: bool,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let asset = context.asset(&self.asset)?;
        let inside = self.inside.then(|| asset.sub_assets()).transpose()?;
        if context.json {
            let mut entry = names::entry(asset);
            if let Some(inside) = inside {
                entry["inside"] = inside.iter().map(|it| json!({"id": it.id.to_string(), "name": it.name})).collect();
            }
            context.out.json(&entry)?;
        } else {
            writeln!(context.out, "{}", Safe(asset.path()))?;
            for sub_asset in inside.into_iter().flatten() {
                writeln!(context.out, "  {}  {}", Safe(sub_asset.name), DIM.of(format_args!("&{}", sub_asset.id)))?;
            }
        }
        Ok(Answer::Yes)
    }
}
