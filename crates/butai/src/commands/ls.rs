//! `butai ls`

use std::collections::BTreeSet;

use butai_project::{Asset, Filter, Project};

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::{names, output};

/// List assets with their GUIDs, addresses and labels
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  butai ls boat\n  butai ls 'Assets/UI/*.png'\n  butai ls --type prefab --label props"
)]
pub struct Args {
    /// Part of a path or address, or a glob
    pattern: Option<String>,

    /// Only this type (scene, prefab, model, material, texture, audio, script, …) or extension
    #[arg(long = "type", value_name = "TYPE")]
    asset_type: Option<String>,

    /// Only assets with this label
    #[arg(long)]
    label: Option<String>,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let mut filter = Filter::default();
        (filter.pattern, filter.asset_type, filter.label) = (self.pattern, self.asset_type, self.label);
        let project = context.project()?;
        let assets = project.list(&filter)?;
        names::warn_of_gaps(project);
        crate::gaps::warn_of_absent(project, "so it is not listed");
        if assets.is_empty() && !context.json {
            note_empty(project, &filter);
        }
        if context.json {
            context.out.json(&assets.into_iter().map(names::entry).collect())?;
        } else {
            assets.into_iter().try_for_each(|asset| names::write_entry(&mut context.out, asset))?;
        }
        Ok(Answer::Yes)
    }
}

fn note_empty(project: &Project, filter: &Filter) {
    let labels: BTreeSet<_> = project.assets().flat_map(Asset::labels).collect();
    let unknown = filter.label.as_deref().filter(|label| !labels.contains(label));
    output::note(match unknown.map(|label| (label, butai_scene::closest(label, &labels))) {
        Some((label, Some(near))) => format!("no asset has the label `{label}`; did you mean `{near}`?"),
        Some((label, None)) => format!("no asset has the label `{label}`"),
        None => "no asset matches".into(),
    });
}
