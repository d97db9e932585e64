//! Reading: an open recording, its state at a time, its items in order, and a player with a clock.

mod ahead;
mod items;
mod placer;
mod player;
mod recording;
mod sample;
mod state;

pub(crate) use items::Cursor;
pub use items::{Frame, Item};
pub use placer::Placer;
pub use player::Player;
pub use recording::{Recording, Summary};
pub use state::State;
