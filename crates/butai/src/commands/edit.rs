//! `butai edit`

use crate::context::Context;
use crate::failure::Outcome;

/// Open the project in the desktop editor
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai edit\n  butai edit harbour\n  butai edit match.replay")]
pub struct Args {
    /// A path, GUID or address, or the file of a recording [default: what was open last, or else a scene]
    #[arg(value_name = "ASSET|RECORDING")]
    subject: Option<String>,

    /// Show what Maya or Blender sends, live [default port: 7431]
    #[arg(long, value_name = "PORT", conflicts_with = "subject")]
    link: Option<Option<u16>>,
}

impl Args {
    #[cfg(feature = "gui")]
    pub fn run(self, context: &mut Context) -> Outcome {
        use butai_editor::Start;

        let project = match context.project_for(false) {
            Err(error)
                if error.kind() == butai_project::ErrorKind::NoProject
                    && self.subject.is_none()
                    && self.link.is_none()
                    && butai_editor::has_display() =>
            {
                let folder = context.path(".".as_ref());
                butai_editor::run_in(std::path::absolute(&folder).unwrap_or(folder), context.options.clone())?;
                return Ok(crate::failure::Answer::Yes);
            }
            opened => opened?,
        };
        let start = match &self.subject {
            None => self.link.map_or(Start::Recent, Start::Link),
            Some(name) => {
                let file = context.path(name.as_ref());
                match butai_replay::Recording::open(&file) {
                    Ok(_) => Start::Recording(file),
                    Err(error) if name.ends_with(".replay") => {
                        return Err(super::replay::problem(name.as_ref(), &error).into());
                    }
                    Err(_) => Start::Asset(crate::names::asset(&project, name)?.path()),
                }
            }
        };
        butai_editor::run(project, start)?;
        Ok(crate::failure::Answer::Yes)
    }

    #[cfg(not(feature = "gui"))]
    pub fn run(self, _: &mut Context) -> Outcome {
        Err(crate::failure::needs_gui("edit"))
    }
}
