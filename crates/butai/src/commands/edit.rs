//! `butai edit`

use crate::context::Context;
use crate::failure::Outcome;

/// Open the project, or recordings, in the desktop editor
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai edit\n  butai edit harbour\n  butai edit host.replay client.replay")]
pub struct Args {
    /// A path, GUID or address, or the file of a recording [default: what was open last, or else a scene]
    #[arg(value_name = "ASSET|RECORDING")]
    subject: Option<String>,

    /// A second recording, to lay over the first
    #[arg(value_name = "RECORDING")]
    second: Option<std::path::PathBuf>,
    /// Show what Maya or Blender sends, live [default port: 7431]
    #[arg(long, value_name = "PORT", conflicts_with = "subject")]
    link: Option<Option<u16>>,
}

impl Args {
    /// `None` unless recordings are named.
    #[cfg(feature = "gui")]
    fn recordings(&self, context: &Context) -> Result<Option<butai_editor::Start>, butai_api::Error> {
        use butai_editor::Start;

        let checked = |typed: &std::path::Path| {
            let file = context.path(typed);
            butai_replay::Recording::open(&file).map(|_| file).map_err(|error| super::replay::problem(typed, &error))
        };
        let Some(name) = &self.subject else { return Ok(None) };
        match (checked(name.as_ref()), &self.second) {
            (first, Some(second)) => Ok(Some(Start::Recordings(first?, checked(second)?))),
            (Err(_), None) if !name.ends_with(".replay") => Ok(None),
            (first, None) => first.map(|file| Some(Start::Recording(file))),
        }
    }

    #[cfg(feature = "gui")]
    pub fn run(self, context: &mut Context) -> Outcome {
        use butai_editor::Start;

        let recordings = self.recordings(context)?;
        let project = match context.project_for(false) {
            Err(error)
                if error.kind() == butai_project::ErrorKind::NoProject
                    && let Some(start) = recordings =>
            {
                butai_editor::run_alone(start)?;
                return Ok(crate::failure::Answer::Yes);
            }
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
        let start = match (recordings, &self.subject) {
            (Some(start), _) => start,
            (None, Some(name)) => Start::Asset(crate::names::asset(&project, name)?.path()),
            (None, None) => self.link.map_or(Start::Recent, Start::Link),
        };
        butai_editor::run(project, start)?;
        Ok(crate::failure::Answer::Yes)
    }

    #[cfg(not(feature = "gui"))]
    pub fn run(self, _: &mut Context) -> Outcome {
        Err(crate::failure::needs_gui("edit"))
    }
}
