//! The ids and the scene model that every other part of Butai speaks. This crate does no I/O.
//!
//! Three ids name things. An [`AssetId`] names a file wherever it moves, an [`ObjectId`] names an object
//! within a file, and a [`NodeId`] names an object of a resolved [`Scene`], where one prefab can stand many
//! times.
//!
//! A scene is a forest of [`Node`]s. A node and each of its components is an [`Object`] with
//! [`Properties`], and each [`Property`] knows the file and line that set it. Properties are packed into
//! shared, immutable blocks, so a thousand instances of a prefab hold one copy of what they leave unchanged.
//!
//! What a renderer or a game acts on has a typed view, such as [`Node::mesh`] and [`Node::light`]. A scene states
//! its [`Space`], and [`Scene::into_space`] takes it to the game's.
//!
//! A [`Patch`] is the difference between two scenes. Applying one returns the patch that undoes it. Both have a
//! stored form: see [`Scene::encode`].
//!
//! ```
//! use butai_scene::{NodeId, Object, ObjectId, ObjectType, PropertiesBuilder, SceneBuilder, Space};
//!
//! let mut fields = PropertiesBuilder::new("Harbour.unity".into());
//! fields.start(3);
//! fields.text("m_Name", 4, "Boat");
//! let boat = Object::new(NodeId::own(ObjectId(7)), ObjectType::new("GameObject"), fields.finish());
//!
//! let mut builder = SceneBuilder::new(Space::UNITY);
//! builder.add_node(0, boat, Vec::new(), None);
//! let scene = builder.finish();
//!
//! let name = scene.find("Boat")?.object().properties().get("m_Name").unwrap();
//! assert_eq!(name.origin().to_string(), "Harbour.unity:4");
//! # Ok::<(), butai_scene::FindError>(())
//! ```

mod color;
mod convert;
mod id;
mod mesh;
mod names;
mod object;
mod object_path;
mod pages;
mod patch;
mod properties;
mod property_path;
mod retry;
#[doc(hidden)]
pub mod rows;
mod scene;
#[doc(hidden)]
pub mod shaderlab;
mod shear;
mod space;
mod stored;
mod surface;
mod text;
mod transform;
#[doc(hidden)]
pub mod ui;
mod views;

pub use color::Color;
pub use id::{AssetId, NodeId, ObjectId, ParseIdError, Reference};
pub use mesh::Mesh;
// For Butai's other crates, and no promise to anyone else.
#[doc(hidden)]
pub use names::{closest, fold_name, is_windows_device_name, natural_order, tidy_path};
pub use object::{Instance, Object, ObjectType};
pub use object_path::FindError;
#[doc(hidden)]
pub use patch::align::longest_increasing;
pub use patch::{Change, Edit, Holder, Patch, PatchError, Place, Value};
pub use properties::{Children, Origin, Properties, PropertiesBuilder, Property, Shape};
pub use property_path::{Nested, PropertyPath, Step};
#[doc(hidden)]
pub use retry::{is_sharing_violation, retry_on_sharing_violation};
pub use scene::{Located, Node, Scene, SceneBuilder};
pub use space::{Axis, Conversion, Direction, Space};
pub use stored::DecodeError;
pub use surface::{Transparency, Wrap};
#[doc(hidden)]
pub use text::{Charset, Decoded, TextDecoder, decode_text};
pub use transform::Transform;
pub use views::{
    AudioView, CameraView, CellLayout, ColliderShape, ColliderView, EffectView, LightShape, LightView, MeshView,
    Projection, SpriteDrawing, SpriteView, TileView, TilemapView,
};
