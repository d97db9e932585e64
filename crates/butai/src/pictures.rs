//! Bringing a project's files to the renderer, for `render` and for the pictures of `diff --html`.

use std::sync::Arc;

use butai_project::{Asset, AssetType, Error, ErrorKind, Project, ProjectSource};
use butai_render::{Renderer, Settings, Stage};
use butai_review::diff::{FileDiff, Kind, Span};
use butai_runtime::{Assets, Source};
use butai_scene::{Color, NodeId, Scene};
use butai_unity::Resolved;

use crate::output::{self, count};

/// The most files of one diff that get pictures. Each takes time, and about half a megabyte of the page.
const MOST_FILES: usize = 24;
const SIZE: [u32; 2] = [800, 450];
/// A canvas of constant pixel size is made for a larger screen than that.
const SCREEN: [u32; 2] = [1600, 900];
/// More would crowd the page.
const MOST_NOTES: usize = 6;

/// A project, and the loader of its assets.
pub struct Shelf {
    source: Arc<ProjectSource>,
    assets: Assets,
}

/// What is drawn.
pub enum Subject {
    /// A scene or prefab. Unlike a game, a picture makes the best of a damaged one.
    Resolved(Box<Resolved>),
    Preview(Scene),
}

impl Shelf {
    pub fn new(project: Project) -> Result<Self, Error> {
        let source = Arc::new(ProjectSource::new(project));
        let mut options = butai_runtime::Options::default();
        // So that a model stays loaded between its preview and its stage.
        options.budget = 512 << 20;
        Ok(Self { assets: Assets::with_options(source.clone(), options)?, source })
    }

    pub fn project(&self) -> &Project {
        self.source.project()
    }

    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// With the project's kind of lights.
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.inverse_square_lights = butai_unity::objects::is_universal(self.project());
        settings
    }

    pub fn subject(&self, asset: Asset<'_>) -> Result<Subject, Error> {
        if matches!(asset.asset_type(), AssetType::Scene | AssetType::Prefab) {
            return Ok(Subject::Resolved(asset.resolve()?.into()));
        }
        let entry = self.source.catalog().find(&asset.path()).map_err(|_| {
            Error::new(ErrorKind::Invalid, "a folder cannot be drawn")
                .in_file(asset.path(), None)
                .with_hint("name a file")
        })?;
        butai_render::preview(&self.assets, entry.id()).map(Subject::Preview).map_err(explain)
    }
}

impl Subject {
    pub fn scene(&self) -> &Scene {
        match self {
            Self::Resolved(resolved) => resolved.scene(),
            Self::Preview(scene) => scene,
        }
    }

    /// The node that a typed name means, or whose component it means.
    pub fn node(&self, name: &str) -> Result<NodeId, Error> {
        let found = match self {
            Self::Resolved(resolved) => crate::names::object(resolved, name)?,
            Self::Preview(scene) => scene.find(name).map_err(|error| {
                Error::new(ErrorKind::NotFound, error.to_string()).with_hint("`butai tree` lists the objects")
            })?,
        };
        let node = found.node().map(|node| node.id());
        node.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("`{name}` has no place in the scene")))
    }

    /// With all that it shows loaded.
    pub fn stage(&self, renderer: &Renderer, shelf: &Shelf) -> Stage {
        let mut stage = Stage::new(renderer, Some(&shelf.assets));
        stage.set_scene(self.scene());
        stage.wait();
        stage
    }
}

pub fn explain(error: butai_render::Error) -> Error {
    let explained = match &error {
        butai_render::Error::Asset(error) => return error.clone().into(),
        butai_render::Error::NoAdapter(_) => Error::new(ErrorKind::Io, "there is no graphics adapter to draw with"),
        butai_render::Error::Size { .. } => Error::new(ErrorKind::Invalid, error.to_string()),
        _ => Error::new(ErrorKind::Io, error.to_string()),
    };
    error.hint().into_iter().fold(explained, Error::with_hint)
}

fn is_drawn(file: &FileDiff) -> bool {
    use AssetType::{Material, Model, Prefab, Scene};
    let path = file.path.strip_suffix(".meta").filter(|path| AssetType::of_name(path) == Model).unwrap_or(&file.path);
    file.is_edited()
        && (matches!(AssetType::of_name(path), Scene | Prefab | Model | Material) || path.ends_with(".effect"))
}

/// Gives pictures to the files of a diff over `span`. Where that fails, the diff is whole without them.
pub fn add_to_revisions(files: &mut [FileDiff], project: &Project, span: &Span) {
    // A model is drawn once, even if its meta changed too.
    let metas: Vec<_> = files.iter().filter(|it| is_drawn(it)).map(|it| format!("{}.meta", it.path)).collect();
    let mut files: Vec<_> = files.iter_mut().filter(|it| is_drawn(it) && !metas.contains(&it.path)).collect();
    if files.len() > MOST_FILES {
        let rest = count(files.len() - MOST_FILES, "more file");
        output::note(format_args!("the first {MOST_FILES} files have pictures; for {rest}, name paths after `--`"));
        files.truncate(MOST_FILES);
    }
    let draw = || {
        let renderer = Renderer::headless().map_err(explain)?;
        let [old, new] = span.projects(project)?.map(Shelf::new);
        let shelves = [old?, new?];
        for file in &mut files {
            let by_path = shelves.each_ref().map(|shelf| shelf.project().at_path(&file.path));
            let guid = by_path.iter().flatten().find_map(|asset| asset.guid());
            // Either side may be a file that cannot be read, which the diff says itself.
            let subject =
                |at: usize| shelves[at].subject(by_path[at].or_else(|| shelves[at].project().asset(guid?))?).ok();
            add(file, &renderer, [0, 1].map(subject), shelves.each_ref())?;
        }
        Ok(())
    };
    if !metas.is_empty() {
        without_failing(draw);
    }
}

/// The same for the diff of two loose files.
pub fn add_to_loose(file: &mut FileDiff, sides: [Vec<u8>; 2], project: Project) {
    if !(is_drawn(file) && matches!(AssetType::of_name(&file.path), AssetType::Scene | AssetType::Prefab)) {
        return;
    }
    let draw = || {
        let (renderer, shelf) = (Renderer::headless().map_err(explain)?, Shelf::new(project)?);
        let resolver = shelf.project().resolver();
        let subjects =
            sides.map(|bytes| Some(Subject::Resolved(resolver.resolve(&file.path, None, bytes).ok()?.into())));
        add(file, &renderer, subjects, [&shelf; 2])
    };
    without_failing(draw);
}

fn without_failing(draw: impl FnOnce() -> Result<(), Error>) {
    if let Err(error) = draw() {
        let hint = error.hint().unwrap_or("--no-pictures does without them").to_owned();
        output::warn_of(&Error::new(error.kind(), format!("the page lacks pictures: {error}")).with_hint(hint));
    }
}

fn add(
    file: &mut FileDiff,
    renderer: &Renderer,
    subjects: [Option<Subject>; 2],
    shelves: [&Shelf; 2],
) -> Result<(), Error> {
    let changed = match &subjects {
        [Some(Subject::Resolved(old)), Some(Subject::Resolved(new))] => file.changed_nodes(old, new),
        _ => Vec::new(),
    };
    // The page's legend has the same colours.
    let color = |kind| match kind {
        Kind::Added => [0x2e, 0xe0, 0x6a, 0xff],
        Kind::Removed => [0xff, 0x3b, 0x30, 0xff],
        _ => [0xff, 0xc4, 0x00, 0xff],
    };
    let mark = |(node, kind)| (node, Color::from_srgb(color(kind).map(|part: u8| f32::from(part) / 255.0)));
    let marks: Vec<_> = changed.into_iter().map(mark).collect();
    let stage = |at: usize| Some((at, subjects[at].as_ref()?.stage(renderer, shelves[at])));
    let (sides, mut stages): (Vec<_>, Vec<_>) = (0..2).filter_map(stage).unzip();
    stages.iter_mut().for_each(|stage| stage.set_screen_size(Some(SCREEN)));
    let views = butai_render::comparing_views(&stages, &marks, SIZE[0] as f32 / SIZE[1] as f32);
    let (has_content, mut warnings) = (stages.iter().any(|stage| stage.bounds(None).is_some()), Vec::new());
    for ((at, stage), view) in sides.into_iter().zip(&mut stages).zip(views) {
        let mut settings = shelves[at].settings();
        (settings.supersampling, settings.fog) = (true, false);
        stage.set_marks(marks.iter().copied());
        let picture = stage.capture(&view, if has_content { SIZE } else { [1; 2] }, &settings).map_err(explain)?;
        let reason = stage.why_blank(&picture, &view, &settings);
        file.pictures[at] = has_content.then(|| picture.to_png());
        let lead = if has_content { ["Before is blank", "After is blank"][at] } else { "There is no picture" };
        file.picture_notes.extend(reason.map(|reason| format!("{lead}: {reason}")));
        // Those of the newer side, if there is one.
        let scene = subjects[at].as_ref().map(Subject::scene);
        warnings = stage.problems().iter().filter_map(|it| Some(format!("warning: {}", it.in_scene(scene?)))).collect();
    }
    file.picture_notes.dedup();
    let more = warnings.len().checked_sub(MOST_NOTES + 1).map(|more| count(more + 1, "more warning"));
    let more = more.map(|more| format!("… and {more}, which `butai render` lists"));
    file.picture_notes.extend(warnings.into_iter().take(MOST_NOTES).chain(more));
    Ok(())
}
