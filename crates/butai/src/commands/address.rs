//! `butai address`

use std::io::Write;

use butai_project::Asset;

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::names;
use crate::output::{self, DIM, Safe};

/// Show or set the address by which a game loads an asset
///
/// A native project keeps it in the meta, and a Unity project in an Addressables group. With --profile, the address
/// leads to this file only under that profile.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai address Assets/hero.png player\n  \
    butai address Assets/grey-box.png player --profile debug\n  butai address player --clear")]
pub struct Args {
    /// A path, GUID or address
    asset: String,

    /// The new address
    name: Option<String>,

    /// Take its address away
    #[arg(long, conflicts_with = "name")]
    clear: bool,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let project = context.project_for(self.name.is_some() || self.clear)?;
        let asset = names::asset(&project, &self.asset)?;
        let profile = asset.project().profile();
        match (self.name, asset.address()) {
            (Some(name), _) => return show_edit(context, asset, &asset.set_address(&name, profile)?),
            (None, _) if self.clear => return show_edit(context, asset, &asset.clear_address(profile)?),
            (None, _) if context.json => context.out.json(&names::entry(asset))?,
            (None, Some(address)) => {
                write!(context.out, "{}", Safe(address))?;
                asset.profiles().try_for_each(|it| write!(context.out, " {}", DIM.of(format_args!("[{it}]"))))?;
                writeln!(context.out)?;
            }
            (None, None) => {
                names::warn_of_gaps(&project);
                output::note("it has no address, and answers to its path");
                writeln!(context.out, "{}", Safe(asset.path()))?;
            }
        }
        Ok(Answer::Yes)
    }
}

/// Shows the asset as it is after `changed` were written.
pub fn show_edit(context: &mut Context, asset: Asset<'_>, changed: &[String]) -> Outcome {
    let project = asset.project().reopen()?;
    let asset = project.at_path(&asset.path()).unwrap_or(asset);
    if context.json {
        let mut entry = names::entry(asset);
        entry["changed"] = changed.into();
        context.out.json(&entry)?;
    } else {
        names::write_entry(&mut context.out, asset)?;
        changed.iter().try_for_each(|file| writeln!(context.out, "{}", DIM.of(format_args!("wrote {file}"))))?;
        if changed.is_empty() {
            writeln!(context.out, "Nothing was changed")?;
        }
    }
    Ok(Answer::Yes)
}
