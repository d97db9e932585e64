//! Pictures, which are drawn off the window's thread on a device of their own and handed over as pixels. So no
//! upload or heavy scene ever holds up a panel.

mod ghosts;
mod handle;
mod questions;
mod thumbnails;
mod worker;

use std::sync::OnceLock;

use butai_render::Renderer;
pub(crate) use ghosts::{Ghost, Ghosts};
pub(crate) use handle::{Eye, Placed, RenderHandle, Replayed, Shot, Shown, Subject, Trouble};
pub(crate) use questions::{Answer, Question, Surfaces};
pub(crate) use thumbnails::Thumbnails;

/// The process's renderer, which the first thread that needs it starts.
pub(crate) fn renderer() -> Result<&'static Renderer, String> {
    static RENDERER: OnceLock<Result<Renderer, String>> = OnceLock::new();
    RENDERER.get_or_init(|| Renderer::headless().map_err(|error| error.to_string())).as_ref().map_err(Clone::clone)
}
