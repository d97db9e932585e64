//! `butai replay`

mod aligned;
mod at;
mod convert;
mod diff;
mod info;
mod stats;
mod tour;
mod wording;

pub(super) use butai_api::replay::problem;
pub use tour::record_sample;

use crate::context::Context;
use crate::failure::Outcome;

/// Convert, inspect, cut and compare recordings; needs no project
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai replay import session.json -o session.replay\n  \
    butai replay info session.replay\n  \
    butai replay diff host.replay client.replay --align")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Import(convert::Import),
    Export(convert::Export),
    Info(info::Args),
    At(at::Args),
    Trim(convert::Trim),
    Diff(diff::Args),
    Stats(stats::Args),
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        match self.action {
            Action::Import(args) => args.run(context),
            Action::Export(args) => args.run(context),
            Action::Info(args) => args.run(context),
            Action::At(args) => args.run(context),
            Action::Trim(args) => args.run(context),
            Action::Stats(args) => args.run(context),
            Action::Diff(args) => args.run(context),
        }
    }
}
