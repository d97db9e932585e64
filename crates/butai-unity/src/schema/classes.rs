//! Unity's classes: which are components, and which exclude each other on one GameObject.

use std::borrow::Cow;

use crate::RawObject;
use crate::class::{MONO_BEHAVIOUR, RECT_TRANSFORM, TRANSFORM};

/// The number of the class that every scene has, and no prefab.
pub const RENDER_SETTINGS: u32 = 104;

/// Each renderer's number and name.
const RENDERERS: [(u32, &str); 8] = [
    (23, "MeshRenderer"),
    (96, "TrailRenderer"),
    (120, "LineRenderer"),
    (137, "SkinnedMeshRenderer"),
    (212, "SpriteRenderer"),
    (227, "BillboardRenderer"),
    (483_693_784, "TilemapRenderer"),
    (1_971_053_207, "SpriteShapeRenderer"),
];

/// The behaviours that have, or once had, no fields of their own.
const BARE_BEHAVIOURS: [(u32, &str); 4] = [(81, "AudioListener"), (92, "GUILayer"), (122, "Halo"), (124, "FlareLayer")];

/// The class of a written object. Unity goes by the number in the header: above a class without fields of its own,
/// older editors wrote the name of the base class.
pub fn name_of(object: RawObject<'_>) -> Cow<'_, str> {
    let written = object.class();
    let derived: &[(u32, &str)] = match &*written {
        "Behaviour" => &BARE_BEHAVIOURS,
        "Renderer" => &RENDERERS,
        _ => &[],
    };
    derived.iter().find(|(id, _)| *id == object.class_id()).map_or(written, |(_, name)| (*name).into())
}

/// Rigidbody2D, Rigidbody and ArticulationBody.
const BODIES: [u32; 3] = [50, 54, 171_741_748];

/// Colliders, joints and audio sources.
#[rustfmt::skip]
const REPEATABLE: [u32; 25] = [
    58, 59, 60, 61, 64, 65, 68, 70, 82, 135, 136, 138, 144, 145, 153, 231, 232, 233, 234, 235, 250, 254, 255, 256,
    893_571_522,
];

/// The number that all classes share of which a GameObject can have only one, or `None` if it can have several.
pub fn exclusive_family(class_id: u32) -> Option<u32> {
    match class_id {
        _ if REPEATABLE.contains(&class_id) => None,
        _ if RENDERERS.iter().any(|(id, _)| *id == class_id) => Some(RENDERERS[0].0),
        _ if BODIES.contains(&class_id) => Some(BODIES[0]),
        RECT_TRANSFORM => Some(TRANSFORM),
        _ => Some(class_id),
    }
}

/// Whether a component that is added to an instance takes the place of its prefab's component of the same class.
pub(crate) fn replaces_inherited(class_id: u32) -> bool {
    exclusive_family(class_id).is_some_and(|family| !matches!(family, TRANSFORM | MONO_BEHAVIOUR))
}

/// Where no list gives the order of added components, Unity attaches them class by class, lowest turn first.
pub(crate) fn attaching_turn(class_id: u32) -> u8 {
    const COLLIDERS: [u32; 14] = [58, 60, 61, 64, 65, 66, 68, 70, 135, 136, 143, 146, 154, 19_719_996];
    const PARTICLE_SYSTEM: u32 = 198;
    match class_id {
        _ if BODIES.contains(&class_id) => 0,
        _ if COLLIDERS.contains(&class_id) => 1,
        PARTICLE_SYSTEM => 2,
        MONO_BEHAVIOUR => 4,
        _ => 3,
    }
}

/// The classes for which a row of the table holds.
#[derive(Clone, Copy, Debug)]
pub(super) enum Scope {
    /// Every class. The row is about all objects, or about a struct that any of them can hold.
    Any,
    /// These components, and so perhaps an override's unknown target.
    Components(&'static [&'static str]),
    /// Every renderer, and so perhaps an override's unknown target.
    Renderers,
    /// These classes, which are never part of a prefab.
    Assets(&'static [&'static str]),
    /// Metas.
    Importers,
}

impl Scope {
    pub fn covers(self, class: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Components(names) => class.is_empty() || names.contains(&class),
            Self::Renderers => {
                matches!(class, "" | "ParticleSystemRenderer" | "SpriteMask")
                    || RENDERERS.iter().any(|(_, name)| *name == class)
            }
            Self::Assets(names) => names.contains(&class),
            Self::Importers => class.is_empty(),
        }
    }
}
