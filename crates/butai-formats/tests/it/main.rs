//! The formats, on made-up files and on real exports.

mod embedded;
mod instances;
#[cfg(feature = "scenes")]
mod kinds;
