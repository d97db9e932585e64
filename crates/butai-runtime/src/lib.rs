//! The part of Butai that a game links: assets by address, shared data, and instances of it.

mod assets;
mod bytes;
mod catalog;
mod error;
mod source;
mod spelling;

pub use assets::{
    Asset, Assets, Context, Data, Event, Follower, Group, Handle, Name, Options, Priority, Progress, Ref, Reload,
};
pub use bytes::Bytes;
pub use catalog::{Catalog, CatalogBuilder, Entry};
pub use error::{Error, ErrorKind, Result};
pub use source::{Part, Source, Wake, Watch};
