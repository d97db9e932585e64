//! Recording: the game's end, the worker, and the gathering of chunks.

mod builder;
mod recorder;
mod status;
mod worker;

pub(crate) use builder::Builder;
pub use recorder::Recorder;
pub use status::{Pending, Status};
