//! `butai diff`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use butai_api::diff::{Changes, Diff, DiffFiles, Sides};
use butai_project::{Error, write_atomically};

use crate::context::Context;
use crate::failure::{Answer, Outcome};
use crate::output;
#[cfg(feature = "gui")]
use crate::pictures;

/// A build without graphics draws none.
#[cfg(not(feature = "gui"))]
mod pictures {
    use butai_project::Project;
    use butai_review::diff::{FileDiff, Span};

    pub fn add_to_revisions(_: &mut [FileDiff], _: &Project, _: &Span) {}

    pub fn add_to_loose(_: &mut FileDiff, _: [Vec<u8>; 2], _: Project) {}
}

/// Show what changed, by name: between revisions, against the working tree, or between two files
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  butai diff\n  \
    butai diff origin/main...HEAD --markdown > comment.md\n  \
    butai diff HEAD~3 --html review.html -- Assets/Scenes\n  \
    butai diff --files Old.unity New.unity")]
pub struct Args {
    /// None for HEAD against the working tree; or A, A B, A..B or A...B, as for git
    #[arg(value_name = "REV")]
    revisions: Vec<String>,

    /// Only these files, folders or globs
    #[arg(value_name = "PATH", last = true)]
    paths: Vec<String>,

    /// Compare HEAD, or one REV, with what git would commit now
    #[arg(long, conflicts_with = "files")]
    staged: bool,

    /// Compare two files; needs neither git nor a project
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set, conflicts_with_all = ["revisions", "paths"])]
    files: Option<Vec<PathBuf>>,

    /// With --files, do not take names and prefabs from the project that holds them, or that -C names
    #[arg(long, requires = "files")]
    no_project: bool,

    /// List save noise too
    #[arg(long)]
    all: bool,

    /// Print Markdown for a pull-request comment
    #[arg(long, conflicts_with = "json")]
    markdown: bool,

    /// Write a searchable web page
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,

    /// Leave pictures of scenes, prefabs, models and materials out of that page
    #[arg(long, requires = "html")]
    no_pictures: bool,

    /// Do not open the comment or the page with the findings that the change brings
    #[arg(long)]
    no_check: bool,

    /// Exit with 1 if there are changes; save noise counts only with --all
    #[arg(long)]
    exit_code: bool,
}

impl Args {
    pub fn run(self, context: &mut Context) -> Outcome {
        let wants_pictures = cfg!(feature = "gui") && self.html.is_some() && !self.no_pictures;
        let changes = match self.files.as_deref() {
            Some([old, new]) => {
                let mut request = DiffFiles::default();
                (request.old, request.new, request.all) = (old.clone(), new.clone(), self.all);
                (request.project, request.no_project) = (context.named_folder().map(|_| ".".into()), self.no_project);
                request.keeps_sides = wants_pictures;
                context.ask(&request)?
            }
            _ => {
                let mut request = Diff::default();
                (request.revisions, request.paths) = (self.revisions, self.paths);
                (request.staged, request.all) = (self.staged, self.all);
                request.check = (self.markdown || self.html.is_some()) && !self.no_check;
                context.ask(&request)?
            }
        };
        if wants_pictures {
            add_pictures(changes);
        }
        changes.report_options.color = output::is_coloured();
        if let Some(page) = &self.html {
            let written = write_atomically(&context.path(page), changes.html().as_bytes());
            written.map_err(|error| Error::io(page.display(), &error))?;
            output::note(format_args!("wrote {}", page.display()));
        }
        let printed = if context.json {
            context.out.json(changes)
        } else if self.markdown {
            context.out.write_all(changes.markdown().as_bytes())
        } else if self.html.is_none() {
            context.out.write_all(changes.text().as_bytes())
        } else {
            Ok(())
        };
        Answer::of(!self.exit_code || changes.is_empty()).after(printed)
    }
}

fn add_pictures(changes: &mut Changes) {
    match changes.sides.take() {
        Some((project, Sides::Revisions(span))) => pictures::add_to_revisions(&mut changes.diffs, &project, &span),
        Some((project, Sides::Files(sides))) => {
            if let (Some(file), Some(project)) = (changes.diffs.first_mut(), Arc::into_inner(project)) {
                pictures::add_to_loose(file, sides, project);
            }
        }
        None => {}
    }
}
