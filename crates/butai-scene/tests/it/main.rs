//! The crate's behaviour, through its public interface.

mod ids;
mod made_up;
mod object_paths;
mod patches;
mod properties;
mod stored;
mod transforms;
