//! The engine's ids, which are hashes of the client's. So they are the same after either end restarts.

use butai_scene::{AssetId, NodeId, ObjectId, Reference};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128_with_seed};

use crate::error::Refusal;

/// A node's components. Their ids follow the node's own.
#[derive(Clone, Copy)]
pub enum Part {
    Transform = 1,
    Filter,
    Renderer,
    Light,
    Camera,
}

/// That of the scene's render settings, as in Unity. No node has one so low.
pub const SETTINGS: NodeId = NodeId::own(ObjectId(2));

pub fn check(key: &str) -> Result<(), Refusal> {
    if (1..=1024).contains(&key.len()) { Ok(()) } else { Err(Refusal::invalid("an id has from 1 to 1,024 bytes")) }
}

/// Positive, and with room for the components.
pub fn node(key: &str) -> NodeId {
    NodeId::own(ObjectId(((xxh3_64(key.as_bytes()) >> 1) & !7).max(8) as i64))
}

pub fn part(node: NodeId, part: Part) -> NodeId {
    NodeId::own(ObjectId(node.object().0 + part as i64))
}

/// One of the artist's own components. Its low bits are those of no node and no other part.
pub fn component(node: NodeId, name: &str) -> NodeId {
    let hash = xxh3_64_with_seed(name.as_bytes(), node.object().0 as u64);
    NodeId::own(ObjectId(((hash >> 2) | 7) as i64))
}

/// An asset of its own, whose object has the id that Unity gives to the main object of that `class`.
fn asset(key: &str, class: u16) -> Reference {
    let guid = xxh3_128_with_seed(key.as_bytes(), class.into()).to_be_bytes();
    Reference::Asset(AssetId::from_bytes(guid), ObjectId(i64::from(class) * 100_000))
}

pub fn mesh(key: &str) -> Reference {
    asset(key, 43)
}

pub fn material(key: &str) -> Reference {
    asset(key, 21)
}

pub fn texture(key: &str) -> Reference {
    asset(key, 28)
}

pub fn rig(key: &str) -> Reference {
    asset(key, 1)
}
