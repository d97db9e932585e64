//! Other programs' formats for models and effects. This crate does no I/O.
//!
//! These formats know nothing of GUIDs: they name their textures, buffers and sounds by path. A project lists
//! those paths to count them as references, and rewrites them when a file moves. A rewrite splices bytes, so
//! the rest of the file stays as its exporter wrote it.
//!
//! ```
//! use butai_formats::Format;
//!
//! let library = b"newmtl Wood\nmap_Kd -s 2 2 old planks.png\n";
//! let format = Format::of_name("crate.mtl").unwrap();
//! assert_eq!(format.embedded_paths(library)?[0].path(), "old planks.png");
//!
//! let rewritten = format.rewrite_paths(library, |path| Some(format!("textures/{path}")))?;
//! assert_eq!(rewritten, b"newmtl Wood\nmap_Kd -s 2 2 textures/old planks.png\n");
//! # Ok::<(), butai_formats::Error>(())
//! ```

mod embedded;
mod error;
mod format;

pub use embedded::EmbeddedPath;
pub use error::Error;
pub use format::Format;
