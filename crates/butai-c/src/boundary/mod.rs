//! What every function of the C interface shares.

mod callbacks;
mod failure;
mod handles;
mod pointers;

pub(crate) use callbacks::{Exclusive, in_callback, in_loader, is_in_callback, refuse_in_loader};
pub(crate) use failure::*;
pub(crate) use handles::{Owned, get, handle, insert};
pub(crate) use pointers::{Growing, Host, In, Items, Out, Text, list};
