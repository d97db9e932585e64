//! The crate's behaviour, through its public interface.

mod corpus;
mod editing;
mod oddities;
mod reading;
