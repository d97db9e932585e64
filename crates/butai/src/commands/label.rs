//! `butai label`

use std::collections::HashSet;
use std::io::Write;

use butai_project::{Asset, Content, Error, ErrorKind, Project};

use super::address::{one_or_list, show_edits, warn_of_entries};
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::names;
use crate::output::{self, Safe};

/// Show, add or remove the labels that group assets
///
/// A native project keeps them in the meta, and a Unity project in an Addressables group.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai label player preload hero\n  butai label Assets/Audio/*.wav sounds\n  \
    butai label player --remove preload\n  butai ls --label hero")]
pub struct Args {
    /// A path, GUID or address
    asset: String,

    /// The labels to add. One that holds a `/` and is the path of an asset is a further asset
    #[arg(value_name = "LABEL")]
    labels: Vec<String>,

    /// Remove these labels instead
    #[arg(long, requires = "labels")]
    remove: bool,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let project = context.project_for(!self.labels.is_empty())?;
        let (assets, labels) = self.assets_and_labels(&project)?;
        if self.remove && labels.is_empty() {
            let error = Error::new(ErrorKind::Invalid, "all of these are assets, and none is a label");
            return Err(error.with_hint("name the labels to remove after the assets").into());
        }
        if labels.is_empty() {
            return show(context, &assets);
        }
        if self.remove {
            return show_edits(context, &assets, &project.remove_labels(&assets, &labels)?);
        }
        labels.iter().try_for_each(|label| question_path(&project, label))?;
        let changed = project.add_labels(&assets, &labels)?;
        if !project.is_unity() && assets.iter().any(|asset| asset.content() == Content::Folder) {
            output::note("the files in a folder do not get its labels; label each one that a game is to load");
        }
        show_edits(context, &assets, &changed)
    }

    fn assets_and_labels<'p>(&self, project: &'p Project) -> Result<(Vec<Asset<'p>>, Vec<&str>), Error> {
        let (mut assets, mut labels) = (vec![names::asset(project, &self.asset)?], Vec::new());
        for word in &self.labels {
            match Some(word).filter(|word| word.contains(['/', '\\'])).and_then(|path| project.find_by_path(path)) {
                Some(asset) => assets.push(asset),
                None => labels.push(word.as_str()),
            }
        }
        // A shell's glob names each meta too.
        let mut seen = HashSet::new();
        assets.retain(|&asset| seen.insert(asset));
        Ok((assets, labels))
    }
}

/// A label that looks like a path is most likely a slip, or what else a glob has matched.
fn question_path(project: &Project, label: &str) -> Result<(), Error> {
    if !label.contains(['/', '\\']) {
        if project.find_by_path(label).is_some_and(|asset| asset.content() != Content::Folder) {
            output::warn(format_args!("`{label}` is taken as a label; for the file, write `./{label}`"));
        }
    } else if project.has_on_disk(label) {
        let error = Error::new(ErrorKind::Refused, "this is no asset, and is not taken as a label either");
        return Err(error.in_file(label, None).with_hint("leave it out: it is ignored, or a meta without a file"));
    } else if project.place_for(label).is_ok()
        && label.rsplit(['/', '\\']).next().is_some_and(|name| name.contains('.'))
    {
        output::warn(format_args!("`{label}` is taken as a label, since no asset has that path"));
    }
    Ok(())
}

fn show(context: &mut Context, assets: &[Asset<'_>]) -> Outcome {
    assets.iter().copied().for_each(warn_of_entries);
    match assets {
        _ if context.json => context.out.json(&one_or_list(assets.iter().copied().map(names::entry).collect()))?,
        [only] => only.labels().try_for_each(|label| writeln!(context.out, "{}", Safe(label)))?,
        _ => assets.iter().try_for_each(|&asset| names::write_entry(&mut context.out, asset))?,
    }
    Ok(Answer::Yes)
}
