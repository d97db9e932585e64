//! Answering viewports, in a build that can draw.

use butai_link::{Link, Options, ViewRequest};

/// The renderer starts with the first request, so that a link that only saves needs no graphics driver.
#[derive(Default)]
pub struct Pictures {
    #[cfg(feature = "gui")]
    stage: Option<Result<butai_render::LinkedStage, String>>,
}

#[cfg(feature = "gui")]
impl Pictures {
    pub fn offer(options: &mut Options) {
        (options.frames, options.settings) = (true, butai_render::LinkedStage::declared_settings());
    }

    pub fn answer(&mut self, link: &Link, view: &ViewRequest) {
        let start = || {
            let renderer = butai_render::Renderer::headless().map_err(|it| it.to_string());
            renderer.inspect_err(|it| crate::output::warn(it)).map(|it| butai_render::LinkedStage::new(&it, None))
        };
        match self.stage.get_or_insert_with(start) {
            Ok(stage) => stage.answer(link, view),
            Err(problem) => link.decline(view, problem),
        }
    }
}

#[cfg(not(feature = "gui"))]
impl Pictures {
    pub fn offer(_: &mut Options) {}

    pub fn answer(&mut self, link: &Link, view: &ViewRequest) {
        link.decline(view, "this build of butai has no renderer");
    }
}
