//! Reviewing and merging changes to Unity's text files.
//!
//! [`merge`] works on three files and nothing else, because that is all that git hands a merge driver.

mod damage;
pub mod diff;
mod links;
pub mod merge;
mod noise;
mod sequence;
mod values;
