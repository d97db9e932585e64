//! Draws a [`Scene`](butai_scene::Scene) with wgpu, on or off screen. It is a preview, with shaders of its own.
//!
//! A [`Renderer`] is a graphics device. A [`Stage`] holds one scene on it, loads what the scene refers to, and follows
//! its patches. A [`View`] says from where it is seen, and an [`Orbit`] is a view that a person moves.
//!
//! ```no_run
//! use butai_render::{Renderer, Settings, Stage};
//!
//! # fn draw(assets: &butai_runtime::Assets) -> Result<(), Box<dyn std::error::Error>> {
//! let scene = assets.load::<butai_scene::Scene>("harbour").wait()?;
//! let mut stage = Stage::new(&Renderer::headless()?, Some(assets));
//! stage.set_scene(&scene);
//! stage.wait();
//!
//! let view = stage.default_view(16.0 / 9.0);
//! let picture = stage.capture(&view, [1280, 720], &Settings::default())?;
//! std::fs::write("harbour.png", picture.to_png())?;
//! # Ok(()) }
//! ```
//!
//! A scene reaches the screen in three steps. `read` turns components into plain data. `stage` finds the assets for
//! that, keeps the result as pieces that each have a mesh, a material and a place, and for each picture chooses and
//! orders them. `gpu` holds the copies on the device, and runs the passes.

mod bounds;
mod compare;
mod error;
mod gpu;
#[cfg(feature = "link")]
mod linked;
mod orbit;
mod picture;
mod preview;
mod problem;
mod read;
mod settings;
mod stage;
mod view;

pub use bounds::Bounds;
pub use compare::compare;
#[doc(hidden)]
pub use compare::comparing_views;
pub use error::Error;
pub use gpu::Renderer;
#[cfg(feature = "link")]
pub use linked::LinkedStage;
pub use orbit::Orbit;
pub use picture::Picture;
pub use preview::preview;
pub use problem::Problem;
pub use settings::Settings;
pub use stage::Stage;
pub use view::View;
pub use wgpu;
