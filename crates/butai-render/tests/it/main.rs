//! Pictures are checked for what they mean: which object is at a pixel, and in about which colour.
//!
//! The tests need a graphics adapter. `scripts/test` installs one that needs no GPU.

mod following;
mod interfaces;
mod lights;
mod particles;
mod real_projects;
mod set;
mod shaders;
mod sprites;
mod surfaces;
mod views;
