//! `butai address`

use std::collections::HashSet;
use std::io::Write;

use butai_project::Asset;
use serde_json::Value;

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
        if self.name.is_none() && !self.clear {
            warn_of_entries(asset);
        }
        match (self.name, asset.address()) {
            (Some(name), _) => return show_edits(context, &[asset], &[asset.set_address(&name, profile)?]),
            (None, _) if self.clear => return show_edits(context, &[asset], &[asset.clear_address(profile)?]),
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

/// With several entries, the address and labels that are shown need not be those that Addressables takes.
pub fn warn_of_entries(asset: Asset<'_>) {
    let entries = asset.entries();
    if entries.len() > 1 {
        let places: Vec<_> =
            entries.iter().map(|(group, address)| format!("`{address}` in {}", group.path())).collect();
        output::warn(format_args!("{} has several Addressables entries: {}", asset.path(), places.join(" and ")));
    }
}

/// The JSON for one asset is its entry, and that for several a list.
pub fn one_or_list(entries: Vec<Value>) -> Value {
    <[Value; 1]>::try_from(entries).map_or_else(Value::Array, |[only]| only)
}

/// Shows the assets as they are now. `changed` has the files that were written for each.
pub fn show_edits(context: &mut Context, assets: &[Asset<'_>], changed: &[Vec<String>]) -> Outcome {
    let Some(first) = assets.first() else { return Ok(Answer::Yes) };
    let project = first.project().reopen()?;
    let assets: Vec<_> = assets.iter().map(|&asset| project.at_path(&asset.path()).unwrap_or(asset)).collect();
    assets.iter().copied().for_each(warn_of_entries);
    if context.json {
        let entry = |(&asset, changed): (&Asset<'_>, &Vec<String>)| {
            let mut entry = names::entry(asset);
            entry["changed"] = changed.as_slice().into();
            entry
        };
        context.out.json(&one_or_list(assets.iter().zip(changed).map(entry).collect()))?;
        return Ok(Answer::Yes);
    }
    assets.iter().try_for_each(|&asset| names::write_entry(&mut context.out, asset))?;
    let mut written = HashSet::new();
    for file in changed.iter().flatten().filter(|file| written.insert(*file)) {
        writeln!(context.out, "{}", DIM.of(format_args!("wrote {file}")))?;
    }
    if written.is_empty() {
        writeln!(context.out, "Nothing was changed")?;
    }
    Ok(Answer::Yes)
}
