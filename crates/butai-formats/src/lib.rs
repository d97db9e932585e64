//! The built-in kinds of asset, and what a project must know of other programs' formats. This crate does no I/O.
//!
//! Each kind is loaded through `butai_runtime::Assets`, and comes in the axes that the game has chosen. Decoders
//! are large, so each group is a feature, and all but `device` are on by default.
//!
//! | Feature | Kinds |
//! |---|---|
//! | `images` | `Texture`, `GpuTexture`, `Sprites`, `Material`; `exr` and `basis` add decoders |
//! | `models` | `Model`, `AnimatedModel`, `Clip`, `Animations`, and `images`; `draco` and `meshopt` add decoders |
//! | `audio` | `Audio` |
//! | `scenes` | `SceneAsset`, all of the above, and the instances `Prefabs` |
//! | `particles` | `Effect`, those of `images`, and the instances `Particles` |
//! | `sounds` | `Audio`, and the instances `Sounds`; with `device` they can play on speakers |
//!
//! Models and effects know nothing of GUIDs: they name their textures, buffers and sounds by path. A project lists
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
mod instances;
mod kinds;
mod texture_options;

pub use butai_scene::{Transparency, Wrap};
pub use embedded::EmbeddedPath;
#[doc(hidden)]
pub use embedded::fbx::{FbxNames, MaterialSlot};
pub use error::Error;
pub use format::Format;
#[cfg(feature = "models")]
pub use instances::animations::{AnimationParameters, Animations, Animator};
pub use instances::effekseer::EffekseerEffect;
#[cfg(feature = "particles")]
pub use instances::particles::{Effect, Emitter, Particle, ParticleParameters, Particles};
#[cfg(feature = "scenes")]
pub use instances::prefabs::{PlacedMesh, Placement, PrefabParameters, Prefabs};
#[cfg(feature = "sounds")]
pub use instances::sounds::{Mixer, SoundParameters, Sounds, Voice};
#[cfg(feature = "models")]
#[doc(hidden)]
pub use kinds::animation::Skin;
#[cfg(feature = "models")]
pub use kinds::animation::{AnimatedMesh, AnimatedModel, Clip, Influences, MorphTarget, Pose, Rig};
#[cfg(feature = "audio")]
pub use kinds::audio::Audio;
#[cfg(feature = "models")]
pub use kinds::model::{Model, ModelMesh};
#[cfg(feature = "scenes")]
pub use kinds::scene::{SceneAsset, shapes::built_in_mesh};
#[cfg(feature = "images")]
pub use kinds::{
    linked::{Linked, Shared},
    material::{Material, MaterialValue, TextureSlot},
    sprites::{Sprite, Sprites},
    texture::{GpuImage, GpuTexture, PixelFormat, Sampling, Texture},
};
#[doc(hidden)]
pub use texture_options::{TextureCompression, TextureOptions, TextureUsage};

/// The nodes of a glTF model in Unity's space, from its JSON alone. `None` without the feature `models`.
#[doc(hidden)]
#[cfg_attr(not(feature = "models"), expect(unused_variables))]
pub fn gltf_hierarchy(
    asset: butai_scene::AssetId,
    path: &str,
    bytes: &[u8],
) -> Option<butai_runtime::Result<butai_scene::Scene>> {
    cfg_select! {
        feature = "models" => Some(kinds::model::gltf_hierarchy(asset, path, bytes)),
        _ => None,
    }
}
