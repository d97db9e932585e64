//! How a link listens, and what it accepts.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use butai_scene::Space;

use crate::Setting;

/// What [`Link::listen`](crate::Link::listen) takes.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// Where to listen: `127.0.0.1:7431`. With port 0 the system picks one.
    pub address: SocketAddr,
    /// What a client must say to be let in. It is required unless the address is a loopback one.
    pub token: Option<String>,
    /// The game's name, which the artist sees.
    pub name: String,
    /// The axes and unit in which the game wants everything: Unity's.
    pub space: Space,
    /// The folders in which textures may be read: none. Clients send all other images.
    pub folders: Vec<PathBuf>,
    /// The extension of the file beside a texture that holds its GUID: `meta`.
    pub meta_extension: String,
    /// Whether the game answers [`Event::View`](crate::Event::View): no.
    pub frames: bool,
    /// Whether clients are asked for skeletons, skins and clips, which only a save has a use for: no.
    pub rigs: bool,
    /// The parameters that the artist can set, besides `fxaa` and `exposure`.
    pub settings: Vec<Setting>,
    /// The most bytes of one message, and of one texture's file: 512 MiB.
    pub message_limit: usize,
    /// The most bytes of all arrays, of all meshes made of them, and of all textures' files: 8 GiB each.
    pub memory_limit: u64,
    /// The most nodes: 5 million.
    pub node_limit: usize,
    /// Called on one of the link's threads when there is something to poll, for a program that sleeps between events.
    pub wake: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl std::fmt::Debug for Options {
    /// Leaves out the token.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { address, name, folders, .. } = self;
        f.debug_struct("Options")
            .field("address", address)
            .field("name", name)
            .field("folders", folders)
            .finish_non_exhaustive()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, 7431).into(),
            token: None,
            name: "Butai".into(),
            space: Space::UNITY,
            folders: Vec::new(),
            meta_extension: "meta".into(),
            frames: false,
            rigs: false,
            settings: Vec::new(),
            message_limit: 512 << 20,
            memory_limit: 8 << 30,
            node_limit: 5_000_000,
            wake: None,
        }
    }
}
