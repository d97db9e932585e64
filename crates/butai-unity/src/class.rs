//! Unity's numbers for the classes that make up a hierarchy.

/// A node of a scene or prefab.
pub const GAME_OBJECT: u32 = 1;
/// A node's place in the hierarchy and in space.
pub const TRANSFORM: u32 = 4;
/// A script component or scriptable object.
pub const MONO_BEHAVIOUR: u32 = 114;
/// The Transform of a user-interface element.
pub const RECT_TRANSFORM: u32 = 224;
/// An instance of a prefab; in a legacy prefab, also the record of the asset itself.
pub const PREFAB_INSTANCE: u32 = 1001;
/// The ordered roots of a scene.
pub const SCENE_ROOTS: u32 = 1_660_057_539;

/// Whether the class is a Transform of either sort.
pub fn is_transform(class_id: u32) -> bool {
    matches!(class_id, TRANSFORM | RECT_TRANSFORM)
}
