//! The engine's end of Butai's live link to Maya and Blender.
//!
//! A game makes a [`Link`], and polls it once a frame. It never sees the other program: it sees a [`Mirror`], which is
//! a `Scene` with its meshes, materials and textures, and the [`Changes`] since it last looked.
//!
//! A client describes state, never events, so nothing rests on the order or the number of its messages. All the
//! work is done on the link's own threads, in stages:
//!
//! 1. `net` reads messages, whose shapes are in `wire`.
//! 2. `mirror::state` applies an update to a copy of what the client has said so far, and checks the result. `mesh`
//!    welds and splits its arrays, and `texture` reads its files. Only a sound copy is kept.
//! 3. `mirror::nodes` makes a scene of it, in the game's axes.
//! 4. `inbox` compares that with the mirror that the game last took. It holds one mirror, the newest, so a slow game
//!    finds no queue.
//!
//! For a save, `mirror::still` takes back what `mirror::held` knows that time has changed, and adds each `rig`.
//!
//! Pictures go the other way: the game answers a [`ViewRequest`] with a [`Frame`].
//!
//! The feature `decode` adds `Mirror::decoded_material` and `Texture::decoded`, which give the kinds of `butai-
//! formats`.
//!
//! ```
//! use butai_link::{Event, Link, Options};
//!
//! let mut options = Options::default();
//! # options.address.set_port(0);
//! options.name = "Harbour".into();
//! let mut link = Link::listen(options)?;
//!
//! // Once a frame:
//! for event in link.poll() {
//!     if let Event::Changed(changes) = event {
//!         for &mesh in &changes.meshes {
//!             println!("upload or free {:?}", link.mirror().mesh(mesh).map(|it| it.size()));
//!         }
//!         println!("{} changes to the scene", changes.patch.changes().len());
//!     }
//! }
//! # Ok::<(), butai_link::Error>(())
//! ```

#[cfg(feature = "decode")]
mod decoded;
mod error;
#[cfg(feature = "decode")]
mod finish;
mod inbox;
mod keeper;
mod link;
mod material;
mod mesh;
mod mirror;
mod net;
mod options;
mod rig;
mod setting;
mod space;
mod texture;
mod view;
mod wire;

pub use butai_scene::{Transparency, Wrap};
pub use error::Error;
pub use inbox::Event;
pub use link::Link;
pub use material::{Map, Material};
#[doc(hidden)]
pub use mirror::Still;
pub use mirror::{Changes, Mirror, Time};
pub use options::Options;
#[doc(hidden)]
pub use rig::{Clip, Joint, Rig, Skin, Target};
pub use setting::{Setting, SettingValue};
pub use texture::Texture;
pub use view::{Frame, Frustum, ViewRequest};
