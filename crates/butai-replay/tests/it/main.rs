//! Tests of the library.

mod aligning;
mod damage;
mod exporting;
mod game;
mod importing;
mod labels;
mod playing;
mod precision;
mod recording;
mod seeking;
mod stats;
