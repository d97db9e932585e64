//! The command line as a whole.

use std::io::Write;
use std::path::PathBuf;

use butai_project::Limit;
use clap::{Parser, Subcommand};

use crate::commands::{
    address, check, demo, deps, diff, dump, index, init, label, ls, merge, meta, refs, relocate, show, sync, tree,
    unused, which, why,
};
use crate::context::Context;
use crate::failure::Outcome;

const EXIT_STATUS: &str = "\
ASSET is a path, a GUID or an address. OBJECT is Root/Child, Root/Child:Component or &fileID.

Exit status: 0 success; 1 the answer is no; 2 the command could not run.";

#[derive(Parser)]
#[command(name = "butai", version, about, after_help = EXIT_STATUS)]
pub struct Cli {
    /// Run as if started in this folder
    #[arg(short = 'C', value_name = "DIR", global = true, display_order = 100)]
    folder: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long, global = true, display_order = 101)]
    json: bool,

    /// Change a limit on input: file-bytes, value-depth, prefab-depth or nodes
    #[arg(long = "limit", value_name = "NAME=N", global = true, display_order = 102)]
    limits: Vec<Limit>,

    /// The profile that chooses the file behind an address, such as debug or release
    #[arg(long, value_name = "NAME", global = true, display_order = 103)]
    profile: Option<String>,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Index(index::Args),
    Ls(ls::Args),
    Which(which::Args),
    Tree(tree::Args),
    Show(show::Args),
    Dump(dump::Args),
    Refs(refs::Args),
    Deps(deps::Args),
    Init(init::Args),
    Sync(sync::Args),
    Mv(relocate::Move),
    Cp(relocate::Copy),
    Rm(relocate::Remove),
    Address(address::Args),
    Label(label::Args),
    Meta(meta::Args),
    Diff(diff::Args),
    Merge(merge::Args),
    Check(check::Args),
    Unused(unused::Args),
    Why(why::Args),
}

impl Cli {
    pub fn run(self) -> Outcome {
        let context = &mut Context::new(self.folder, self.json, &self.limits);
        context.options.profile = self.profile;
        let outcome = match self.command {
            Command::Demo(args) => args.run(context),
            Command::Index(args) => args.run(context),
            Command::Ls(args) => args.run(context),
            Command::Which(args) => args.run(context),
            Command::Tree(args) => args.run(context),
            Command::Show(args) => args.run(context),
            Command::Dump(args) => args.run(context),
            Command::Refs(args) => args.run(context),
            Command::Deps(args) => args.run(context),
            Command::Init(args) => args.run(context),
            Command::Sync(args) => args.run(context),
            Command::Mv(args) => args.run(context),
            Command::Cp(args) => args.run(context),
            Command::Rm(args) => args.run(context),
            Command::Address(args) => args.run(context),
            Command::Label(args) => args.run(context),
            Command::Meta(args) => args.run(context),
            Command::Diff(args) => args.run(context),
            Command::Merge(args) => args.run(context),
            Command::Check(args) => args.run(context),
            Command::Unused(args) => args.run(context),
            Command::Why(args) => args.run(context),
        };
        context.out.flush().map_err(Into::into).and(outcome)
    }
}
