//! `butai label`

use std::io::Write;

use butai_project::Content;

use super::address::show_edit;
use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::names;
use crate::output::{self, Safe};

/// Show, add or remove the labels that group assets
///
/// A native project keeps them in the meta, and a Unity project in an Addressables group.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai label player preload hero\n  butai label player --remove preload\n  \
    butai ls --label hero")]
pub struct Args {
    /// A path, GUID or address
    asset: String,

    /// The labels to add
    #[arg(value_name = "LABEL")]
    labels: Vec<String>,

    /// Remove these labels instead
    #[arg(long, requires = "labels")]
    remove: bool,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let project = context.project_for(!self.labels.is_empty())?;
        let asset = names::asset(&project, &self.asset)?;
        if !self.labels.is_empty() {
            let changed = if self.remove { asset.remove_labels(&self.labels) } else { asset.add_labels(&self.labels) };
            let changed = changed?;
            if !self.remove && !project.is_unity() && asset.content() == Content::Folder {
                output::note("the files in a folder do not get its labels; label each one that a game is to load");
            }
            return show_edit(context, asset, &changed);
        }
        if context.json {
            context.out.json(&names::entry(asset))?;
        } else {
            asset.labels().try_for_each(|label| writeln!(context.out, "{}", Safe(label)))?;
        }
        Ok(Answer::Yes)
    }
}
