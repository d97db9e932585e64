//! Saving and recording what a client on a loopback port sends.

mod animation;
mod components;
mod recording;
mod saving;
mod studio;
