//! `butai link`

mod alarm;
mod install;
mod pictures;
mod receive;

use std::net::IpAddr;
use std::path::PathBuf;

use crate::context::Context;
use crate::failure::Outcome;

const EXAMPLES: &str = "\
Examples:
  butai link install blender
  butai link --save Assets/Scenes/Dock.unity
  butai link --record session.replay --once";

/// Receive a scene from Maya or Blender as it is edited
///
/// It sends pictures back to their viewports. It saves a second after each burst of edits, and when the connection
/// ends.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    /// The port to listen on; with 0 the system picks one
    #[arg(long, value_name = "N", default_value_t = butai_link::Options::default().address.port())]
    port: u16,

    /// The address to listen on. Any but a loopback one needs a token
    #[arg(long, value_name = "IP", default_value_t = butai_link::Options::default().address.ip())]
    host: IpAddr,

    /// What a client must say to be let in. BUTAI_LINK_TOKEN also gives it, and keeps it out of the list of processes
    #[arg(long, value_name = "TEXT")]
    token: Option<String>,

    /// Also read textures in this folder, besides the project's
    #[arg(long = "textures", value_name = "DIR")]
    folders: Vec<PathBuf>,

    /// Save the scene in the project, with its models and materials
    #[arg(long, value_name = "SCENE")]
    save: Option<String>,

    /// Record the edits as a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// End when the first connection does
    #[arg(long)]
    once: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    Install(install::Args),
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        match self.action {
            Some(Action::Install(args)) => args.run(context),
            None => receive::run(&self, context),
        }
    }
}
