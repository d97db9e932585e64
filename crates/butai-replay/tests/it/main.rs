//! Tests of the library.

mod damage;
mod exporting;
mod game;
mod importing;
mod playing;
mod precision;
mod recording;
mod seeking;
