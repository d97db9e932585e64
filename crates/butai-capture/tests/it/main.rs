//! Saving and recording what a client on a loopback port sends.

mod recording;
mod saving;
mod studio;
