//! What changed, by name.

#[allow(dead_code)]
pub(crate) mod noise_rules;

pub use noise_rules::Noise;
